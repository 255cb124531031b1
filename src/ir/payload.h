/* The elements of tensors of any size, read or cast in memory that does not grow with them. */
#ifndef ORW_IR_PAYLOAD_H
#define ORW_IR_PAYLOAD_H

#include "ir/bulk_cast.h"
#include "ir/model.h"

typedef struct orw_pieces {
    orw_bytes loaded; /* what is left in memory */
    orw_span span;    /* what is left in a file */
    char *room;
    bool has_failed; /* the tensor is sparse, faulty, of strings, of the wrong size or unreadable */
} orw_pieces;

/* Starts reading the tensor's raw layout. One that is stored as varints is loaded whole. */
orw_pieces orw_pieces_of(orw_arena *scratch, const orw_tensor *tensor);
/* Gives whole, aligned elements, which last until the next call. Returns false at the end and at a failure. */
bool orw_pieces_next(orw_pieces *pieces, orw_bytes *piece);

/* The tensor with its elements cast, for as long as the model lives. If it lies in a file, nothing is read now: the
 * result is a span that is computed whenever it is read or written. It keeps the tensor's name, doc string and place
 * inside or outside the model. NULL for a tensor that orw_tensor_load() would refuse. */
const orw_tensor *orw_tensor_cast_lazily(orw_model *model, const orw_tensor *tensor, orw_cast cast);

#endif

/* Constant tensors. A tensor never changes once it is shared, and a large one stays in its file until it is needed. */
#ifndef ORW_IR_TENSOR_H
#define ORW_IR_TENSOR_H

#include "ir/origin.h"
#include "ir/type.h"

/* What a tensor says about its side file. */
typedef struct orw_external {
    const char *location; /* as written */
    int64_t offset;       /* as written, or 0 */
    int64_t length;       /* as written, or ORW_UNKNOWN */
    bool linked;          /* the side file is a symbolic link */
} orw_external;

/* Why a payload cannot be read, as a diagnostic for `check`. */
typedef struct orw_tensor_fault {
    const char *code, *message, *help;
} orw_tensor_fault;

typedef struct orw_tensor {
    const char *name; /* of an attribute's tensor, or NULL. An initializer has its value's name */
    orw_dtype dtype;
    int rank;
    int64_t *dims;

    /* The payload is in `data` or in `span`, unless the tensor is sparse or has a fault. */
    void *data;  /* laid out as raw_data; for strings, an array of orw_bytes */
    size_t size; /* of `data` in bytes. In an invalid model it disagrees with `dims` */
    orw_span span;
    bool varints; /* `span` holds packed int32_data, int64_data or uint64_data instead of the raw layout */
    const orw_external *external;
    const orw_tensor_fault *fault;
    const struct orw_tensor *sparse_values, *sparse_indices;
    orw_origin origin;
} orw_tensor;

/* A zeroed tensor in memory. Returns NULL if a dimension is negative or the size overflows. */
orw_tensor *orw_tensor_new(orw_arena *arena, orw_dtype dtype, int rank, const int64_t *dims);
/* A tensor of rank 0, and one of rank 1. `data` is copied, and may be NULL for zeros. */
orw_tensor *orw_tensor_scalar(orw_arena *arena, orw_dtype dtype, const void *data);
orw_tensor *orw_tensor_vector(orw_arena *arena, orw_dtype dtype, size_t count, const void *data);
/* A deep copy of what is in memory; spans are shared. */
orw_tensor *orw_tensor_copy(orw_arena *arena, const orw_tensor *tensor);

/* The elements, and the bytes of their raw layout, that `dims` calls for; negative if `dims` is invalid. */
int64_t orw_tensor_count(const orw_tensor *tensor);
int64_t orw_tensor_bytes(const orw_tensor *tensor);
const orw_type *orw_tensor_type(orw_arena *arena, const orw_tensor *tensor);

/* The tensor with `data` of the right size: itself, or one read into `arena`.
 * NULL if it is NULL, sparse, faulty, of the wrong size or unreadable. */
const orw_tensor *orw_tensor_load(orw_arena *arena, const orw_tensor *tensor);
/* Whether type, shape and bits are equal. False if either cannot be loaded. */
bool orw_tensor_equal(orw_arena *arena, const orw_tensor *a, const orw_tensor *b);

/* Element access for loaded tensors of an ordinary type. Integers wrap; a float that is read or stored as an
 * integer loses its fraction and saturates, and NaN becomes 0. */
double orw_tensor_get_double(const orw_tensor *tensor, size_t index);
int64_t orw_tensor_get_int(const orw_tensor *tensor, size_t index);
void orw_tensor_set_double(orw_tensor *tensor, size_t index, double number);
void orw_tensor_set_int(orw_tensor *tensor, size_t index, int64_t number);

/* How many bits of the raw layout one entry of int32_data, int64_data or uint64_data fills. */
int orw_varint_bits(orw_dtype dtype);
/* Stores entry number `index` of such a field into a zeroed raw layout. */
void orw_varint_store(void *raw, orw_dtype dtype, size_t index, uint64_t entry);

#endif

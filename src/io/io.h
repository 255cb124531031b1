/* Reading and writing models in the protobuf encoding. */
#ifndef ORW_IO_IO_H
#define ORW_IO_IO_H

#include "base/diag.h"
#include "ir/model.h"

/* The `path` of a model that was read from standard input. Its side files are in the working folder. */
#define ORW_STANDARD_INPUT "<stdin>"

/* Reads the file at `path`, or standard input for "-", into a new child of `parent`. */
orw_status orw_read_binary(orw_model **out, orw_arena *parent, const char *path, orw_diags *diags);

/* Gives a tensor that has `external` its span, or a fault. For readers of other formats. */
void orw_resolve_external(orw_model *model, orw_tensor *tensor);

/* Says that the model was parsed from `file`, so that a change to that is noticed. The model takes over its
 * descriptor. For readers of other formats. */
void orw_model_watch(orw_model *model, orw_file *file);
/* Says that the model takes parts of `other`, which outlives it, so that the files of both are guarded. */
void orw_model_borrow(orw_model *model, orw_model *other);
/* Says that the model takes weights from this file, so that it is guarded like a side file. */
void orw_model_draw_on(orw_model *model, orw_file *file);
/* Whether `path` leads to a file that the model is read from: its own, a side file or one that it borrows. */
bool orw_model_reads(orw_model *model, const char *path);

typedef enum orw_data_placement {
    ORW_DATA_AS_IS,
    ORW_DATA_EXTERNAL,
    ORW_DATA_EMBEDDED
} orw_data_placement;

/* Reports why the model could not go to `path`, as far as that does not depend on its nodes. */
orw_status orw_check_destination(orw_model *model, const char *path, orw_data_placement placement, orw_diags *diags);
/* Writes the model atomically to `path`, or to standard output for "-". */
orw_status orw_write_binary(orw_model *model, const char *path, orw_data_placement placement, orw_diags *diags);

typedef orw_status orw_producer(orw_buffer *out, void *closure);

/* Writes what `produce` puts into the buffer, atomically, to `path` or to standard output for "-". */
orw_status orw_write_file(orw_arena *arena, const char *path, orw_producer *produce, void *closure, orw_diags *diags);
/* The same for a model in another format, whose inputs are guarded as orw_write_binary() guards them. */
orw_status orw_write_model_as(orw_model *model, const char *path, orw_producer *produce, void *closure,
                              orw_diags *diags);

#endif

/* Reading and writing models in the protobuf encoding. */
#ifndef ORW_IO_IO_H
#define ORW_IO_IO_H

#include "base/diag.h"
#include "ir/model.h"

/* The `path` of a model that was read from standard input. Its side files are in the working folder. */
#define ORW_STANDARD_INPUT "<stdin>"

/* Reads the file at `path`, or standard input for "-", into a new child of `parent`. */
orw_status orw_read_binary(orw_model **out, orw_arena *parent, const char *path, orw_diags *diags);

/* Copies a stream to a temporary file, stopping once that is too large to be a model. Returns 0 or an errno value. */
int orw_spool(orw_file **out, orw_arena *arena, int descriptor);

/* Gives a tensor that has `external` its span, or a fault. For readers of other formats. */
void orw_resolve_external(orw_model *model, orw_tensor *tensor);

typedef enum orw_data_placement {
    ORW_DATA_AS_IS,
    ORW_DATA_EXTERNAL,
    ORW_DATA_EMBEDDED
} orw_data_placement;

/* Writes the model atomically to `path`, or to standard output for "-". */
orw_status orw_write_binary(orw_model *model, const char *path, orw_data_placement placement, orw_diags *diags);

/* Fails if a file that the model reads from has changed, or a read of it has failed. Writers of other formats call
 * this at the end of `produce`. */
orw_status orw_verify_inputs(orw_model *model, orw_diags *diags);

/* Writes what `produce` puts into the buffer, atomically, to `path` or to standard output for "-". */
orw_status orw_write_file(orw_arena *arena, const char *path, orw_status (*produce)(orw_buffer *out, void *context),
                          void *context, orw_diags *diags);

#endif

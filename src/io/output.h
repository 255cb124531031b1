/* A file that is being written and has not taken its place yet, or a stream.
 *
 * Until it lands, nothing of it outlives its arena or the process. The first failure is kept, later calls do nothing,
 * and orw_output_finish() reports it. */
#ifndef ORW_IO_OUTPUT_H
#define ORW_IO_OUTPUT_H

#include "base/diag.h"
#include "io/wire.h"

typedef struct orw_output orw_output;

/* Reports what shows without trying, such as a missing folder, so that no work is done in vain. */
orw_status orw_check_output(const char *path, orw_diags *diags);

/* Progress is told if `size` is large. */
orw_output *orw_output_open(orw_arena *arena, const char *path, uint64_t size, orw_diags *diags);
orw_buffer *orw_output_buffer(orw_output *output);
void orw_output_put(orw_output *output, const void *data, size_t size);
/* A failed read is left in the `error` of the span's file. */
void orw_output_copy(orw_output *output, orw_span span);
/* Gives it the permissions of the file at `path`, if there is one. Opening does this for the file that it will replace.
 */
void orw_output_inherit(orw_output *output, const char *path);
/* Ends the writing. A durable file is synced now, and its folder when it lands. */
orw_status orw_output_finish(orw_output *output, bool durable);

/* Puts a finished file at `path`, in the folder that it was opened for. */
orw_status orw_output_land(orw_output *output, const char *path);

/* An output that writes nothing, and only compares what it is given with the file. */
orw_output *orw_output_against(orw_arena *arena, orw_file *file);
bool orw_output_is_equal(orw_output *output);

#endif

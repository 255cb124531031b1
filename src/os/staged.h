/* A staged file: one that is being written and has not taken its place yet. A stream is written to at once.
 *
 * Until it lands, nothing of it outlives its arena or the process. Functions return 0 or an errno value. */
#ifndef ORW_OS_STAGED_H
#define ORW_OS_STAGED_H

#include "os/file.h"

typedef struct orw_staged orw_staged;

/* `path` is where it will land, and `size` a hint. It gets the permissions of a file that is there now. */
int orw_staged_open(orw_staged **out, orw_arena *arena, const char *path, uint64_t size);
/* Gives it the permissions of the file at `path`, if there is one. */
void orw_staged_inherit(orw_staged *file, const char *path);

int orw_staged_write(orw_staged *file, const void *data, size_t size);
/* Has the kernel copy the start of the span. Returns the number of bytes, which is 0 if it cannot. Whatever went
 * wrong then shows again, with its cause, when they are read and written. */
size_t orw_staged_copy(orw_staged *file, orw_span span);
/* Whether a signal to end the program waits for the file to be discarded. */
bool orw_staged_is_interrupted(const orw_staged *file);

/* Ends the writing. A durable file is synced now, and its folder when it lands. */
int orw_staged_finish(orw_staged *file, bool is_durable);
/* Puts a finished file at `path`, in the folder that it was opened for, in place of any other. */
int orw_staged_land(orw_staged *file, const char *path);

#endif

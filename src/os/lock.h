/* Locks by which our own processes take turns in a folder. They leave no file, and end with the process. */
#ifndef ORW_OS_LOCK_H
#define ORW_OS_LOCK_H

#include "base/arena.h"

/* Each waits for its turn, which lasts until the arena is freed. On a file system without locks it goes ahead. */

/* For choosing names and renaming files in the folder of `path`. */
void orw_lock_folder(orw_arena *arena, const char *path);
/* For reading the file at `path` and then replacing it. Take this one first. */
void orw_lock_name(orw_arena *arena, const char *path);

#endif

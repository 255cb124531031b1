/* Finding installed programs and libraries, and loading a library's code. */
#ifndef ORW_OS_PROGRAMS_H
#define ORW_OS_PROGRAMS_H

#include "base/vec.h"

/* Adds the paths below `folder` that match a glob. Only `pattern` has wildcards. */
void orw_add_globbed_paths(orw_strings *found, orw_arena *arena, const char *folder, const char *pattern);
bool orw_is_executable(const char *path);
/* The path of the running program, or NULL if the system does not tell. */
const char *orw_own_program(orw_arena *arena);

/* Loads a shared library, which is never closed, and looks up a symbol, leaving NULL in `out` if it has none.
 * Returns NULL, or why the library does not load. */
const char *orw_load_symbol(void **out, orw_arena *arena, const char *path, const char *symbol);

#endif

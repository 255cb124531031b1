/* Making and listing folders. Functions return 0 or an errno value. */
#ifndef ORW_OS_FOLDER_H
#define ORW_OS_FOLDER_H

#include "base/vec.h"

/* With any folders above it that are missing. One that exists is no error. */
int orw_folder_make(orw_arena *arena, const char *path);
/* The names in it, sorted, without "." and "..". */
int orw_folder_list(orw_strings *out, orw_arena *arena, const char *path);

/* $TMPDIR, or /tmp. */
const char *orw_folder_for_temporaries(void);
/* Makes a private folder there. It goes with the arena, or just after the process, however that ends. */
int orw_folder_temporary(const char **out, orw_arena *arena);

#endif

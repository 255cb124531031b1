/* A temporary folder for files that the runtime must find by name. */
#ifndef ORW_RUNTIME_FOLDER_H
#define ORW_RUNTIME_FOLDER_H

#include "base/diag.h"

/* Makes a private folder in $TMPDIR. It goes with the arena, or just after the process, however that ends. */
orw_status orw_temporary_folder(const char **out, orw_arena *arena, orw_diags *diags);

#endif

/* Saving the values of a run as .npy files. */
#ifndef ORW_RUNTIME_SAVE_H
#define ORW_RUNTIME_SAVE_H

#include "runtime/session.h"

/* Makes the folder if need be. A file is named after its value, with `_` for each character that is unsafe in a file's
 * name, and with a number after a name that repeats. A sequence or map gives a file for each of its tensors.
 * The files in `spared` are never replaced: their names count as taken. */
orw_status orw_save_data(orw_arena *arena, const orw_data *data, const char *folder, const orw_strings *spared,
                         orw_diags *diags);
/* Writes one .npz, under the keys in/NAME, out/NAME and hook/NAME. Refuses to replace a file in `spared`. */
orw_status orw_save_archive(orw_arena *arena, const orw_outcome *outcome, const char *path, const orw_strings *spared,
                            orw_diags *diags);

#endif

/* The files that pass between us and a runner. Private to fit/. */
#ifndef ORW_FIT_FILES_H
#define ORW_FIT_FILES_H

#include "ir/model.h"
#include "runtime/datum.h"

/* A temporary folder with an absolute path. It goes with the arena, whatever it then holds. */
orw_status orw_scratch_folder(const char **out, orw_arena *arena, orw_diags *diags);
/* Says nothing unless it fails. */
orw_status orw_write_quietly(orw_model *model, const char *path, orw_diags *diags);
orw_status orw_write_bytes(orw_arena *arena, const char *path, orw_bytes content, orw_diags *diags);
/* The content of an .npz file. */
orw_status orw_pack_inputs(orw_bytes *out, orw_arena *arena, const orw_data *inputs, orw_diags *diags);

#endif

/* Saving models in either format. command.h declares the loading. */
#ifndef ORW_COMMAND_PIPELINE_FILES_H
#define ORW_COMMAND_PIPELINE_FILES_H

#include "command/command.h"
#include "io/io.h"

bool orw_is_text_path(const char *path);
bool orw_is_model_path(const char *path);
/* Whether the two paths lead to one file, or would once it is written. */
bool orw_is_same_file(orw_arena *arena, const char *a, const char *b);

/* Reports what would stop the saving whatever is done to the model first. */
orw_status orw_check_saving(orw_context *context, orw_model *model, const char *path, orw_data_placement placement);
/* Writes the model, unless `path` is NULL, and the context's side files. If one cannot be written, none is. */
orw_status orw_save_model(orw_context *context, orw_model *model, const char *path, orw_data_placement placement);

#endif

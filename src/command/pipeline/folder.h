/* The models that an operand stands for. */
#ifndef ORW_COMMAND_PIPELINE_FOLDER_H
#define ORW_COMMAND_PIPELINE_FOLDER_H

#include "command/command.h"

typedef struct orw_listed_model {
    const char *path;
    const char *relative; /* to the folder; of a lone file, its name */
} orw_listed_model;

typedef ORW_VEC(orw_listed_model) orw_listed_models;

/* Adds the file itself, or the models in a folder at any depth, of which there must be one. Leaves out what is hidden,
 * links to folders, and the folder `skipped`, which may be NULL. */
orw_status orw_list_models(orw_listed_models *into, orw_context *context, const char *operand, const char *skipped);

#endif

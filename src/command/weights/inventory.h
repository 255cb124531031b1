/* A model's weights under the names that files and flags know them by, and the things that `weights` does with them. */
#ifndef ORW_COMMAND_WEIGHTS_INVENTORY_H
#define ORW_COMMAND_WEIGHTS_INVENTORY_H

#include "command/command.h"

typedef struct orw_weight {
    const char *name; /* its value's, with "#2", "#3", ... if one in an earlier graph has that name too */
    orw_value *value; /* an initializer, or the output of a Constant node */
    const orw_tensor *tensor;
    bool is_minor; /* a small Constant, such as a shape, which is left out unless it is asked for */
} orw_weight;

typedef struct orw_inventory {
    ORW_VEC(orw_weight *) weights; /* in the order of the graphs */
    orw_map by_name;
} orw_inventory;

orw_inventory orw_take_inventory(orw_arena *arena, const orw_model *model);

/* Whether the job's --name and --exclude let this name through. */
bool orw_weight_is_wanted(const orw_job *job, const char *name);
/* Narrows the list to what the job's flags choose. Fails if a --name matches nothing. */
orw_status orw_choose_weights(orw_inventory *inventory, const orw_job *job, const orw_model *model);

/* The name of its .npy file in a folder. */
const char *orw_weight_file_name(orw_arena *arena, const char *name);
/* "float[2,3]". */
const char *orw_weight_type(orw_arena *arena, const orw_tensor *tensor);

orw_status orw_export_weights(const orw_job *job, orw_model *model, const orw_inventory *inventory, const char *path);
/* Does each --replace of the job. */
orw_status orw_replace_weights(const orw_job *job, orw_model *model);

#endif

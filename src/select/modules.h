/* Which module of the source framework each node came from. Users call that its scope. */
#ifndef ORW_SELECT_MODULES_H
#define ORW_SELECT_MODULES_H

#include "ir/model.h"

typedef struct orw_modules {
    orw_map of_node;
    orw_strings names; /* every module and each one around it, once, in the order of their first nodes */
} orw_modules;

/* Reads dynamo's metadata, or else the path in a node's name. A node with neither, such as one that a rewrite added,
 * belongs to the innermost module that holds all its readers. Needs topological order. */
orw_modules orw_model_modules(orw_arena *arena, const orw_model *model);
/* The name that PyTorch's named_modules() gives, such as "encoder.layer.0.attention". "" is the model itself. */
const char *orw_node_module(const orw_modules *modules, const orw_node *node);

/* A glob over modules from one that a user gave, which may also be a path as in "/encoder/layer.0/". */
const char *orw_module_glob(orw_arena *arena, const char *given);
/* The outermost module that the glob matches, of `module` and those around it; or NULL. */
const char *orw_module_matching(orw_arena *arena, const char *glob, const char *module);

#endif

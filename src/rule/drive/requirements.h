/* Checking a model against requirements: the `require` of a rule file. A target is such a file, given to --target. */
#ifndef ORW_RULE_DRIVE_REQUIREMENTS_H
#define ORW_RULE_DRIVE_REQUIREMENTS_H

#include "rule/rule.h"

/* Why the node, which must have been inferred, is not allowed ("is a Gelu, which ..."), or NULL. Ignores its opset. */
const char *orw_node_obstacle(orw_arena *arena, orw_context *context, const orw_requirements *require, orw_node *node);

/* The first element type of the node that `types` does not allow, or ORW_UNDEFINED. */
orw_dtype orw_refused_dtype(const orw_requirements *require, const orw_node *node);

/* The nodes of the first denied pattern that matches at `root`, which comes first; or none. */
orw_nodes orw_denied_nodes(orw_arena *arena, orw_context *context, const orw_requirements *require, orw_node *root);

/* Reports every obstacle, and refuses if there is one. With the target's `name`, it suggests `convert`. */
orw_status orw_check_requirements(orw_context *context, orw_model *model, const orw_requirements *require,
                                  const char *name);
/* The part of that which reports graph inputs of a dynamic shape. Returns whether there is none. */
bool orw_check_static_inputs(orw_context *context, const orw_model *model);

/* Reads a target, which is a built-in one's name or a path. It must have `require`. */
orw_status orw_load_target(const orw_rule_file **out, orw_context *context, const char *target);
orw_status orw_check_target(orw_context *context, orw_model *model, const char *target);

/* Errors about nodes, of which those with the same message are grouped. Start with `{.diags = ..., .code = ...}`. */
typedef struct orw_obstacles {
    orw_diags *diags;
    const char *code;
    orw_map seen;
} orw_obstacles;

/* Returns the diagnostic, or NULL for a repeat. */
orw_diag *orw_obstacles_add(orw_obstacles *obstacles, const orw_node *node, const char *message);

#endif

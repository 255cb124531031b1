/* Hooks: nodes that hand another node's inputs or outputs to a callback, as onnxruntime-extensions names them. */
#ifndef ORW_SCHEMA_HOOKS_H
#define ORW_SCHEMA_HOOKS_H

#include "ir/model.h"

#define ORW_HOOK_DOMAIN "ai.onnx.contrib"

/* A hook's own values are named after the hooked ones, which is how the two sides are told apart. */
#define ORW_AFTER_HOOK "_hkd"
#define ORW_BEFORE_HOOK "_raw"

/* Each output of a hook has the element type of the input in its place. */
bool orw_node_is_hook(const orw_node *node);
bool orw_hook_is_on_outputs(const orw_node *hook);
/* The name that the hook's value at `index` had before it was hooked. */
const char *orw_hooked_name(const orw_node *hook, size_t index);

#endif

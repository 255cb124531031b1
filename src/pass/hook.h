/* Hooks: nodes that hand another node's inputs or outputs to a callback, as onnxruntime-extensions names them. */
#ifndef ORW_PASS_HOOK_H
#define ORW_PASS_HOOK_H

#include "rule/action.h"

#define ORW_HOOK_DOMAIN "ai.onnx.contrib"

extern const orw_action orw_action_hook;

bool orw_node_is_hook(const orw_node *node);
/* The name that the hook's value at `index` had before it was hooked. */
const char *orw_hooked_name(const orw_node *hook, size_t index);

/* A Python module that registers every hook of the model with onnxruntime-extensions. */
orw_bytes orw_hooks_in_python(orw_arena *arena, orw_model *model, orw_diags *diags);

#endif

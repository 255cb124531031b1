/* Adding hooks to a model, and the Python that serves them. */
#ifndef ORW_PASS_HOOK_HOOK_H
#define ORW_PASS_HOOK_HOOK_H

#include "rule/action.h"
#include "schema/hooks.h"

extern const orw_action orw_action_hook;

/* A Python module that registers every hook of the model with onnxruntime-extensions. */
orw_bytes orw_hooks_in_python(orw_arena *arena, orw_model *model, orw_diags *diags);

#endif

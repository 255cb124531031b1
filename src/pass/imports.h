/* Keeping the imports and the IR version in step with a rewrite. What was amiss before the rewrite stays as it was. */
#ifndef ORW_PASS_IMPORTS_H
#define ORW_PASS_IMPORTS_H

#include "rule/rule.h"

typedef struct orw_import_use orw_import_use;

/* Records which domains the model and each function use, and the IR version that they need. */
orw_import_use *orw_imports_before(orw_arena *arena, const orw_model *model);

/* Runtimes read a function's body at the model's opset. Converts to that opset each function with a new node that would
 * mean something else there. */
orw_status orw_imports_align_functions(orw_context *context, orw_model *model, const orw_import_use *before);

/* Drops the imports that were used before and are not now, except the model's ai.onnx. Gives the model those that its
 * functions have come to need, and raises the IR version for features that are new. */
void orw_imports_settle(orw_model *model, const orw_import_use *before);

#endif

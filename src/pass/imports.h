/* Keeping the imports and the IR version in step with a rewrite. What was amiss before the rewrite stays as it was. */
#ifndef ORW_PASS_IMPORTS_H
#define ORW_PASS_IMPORTS_H

#include "ir/model.h"

typedef struct orw_import_use orw_import_use;

/* Records which domains the model and each function use, and the IR version that they need. */
orw_import_use *orw_imports_before(orw_arena *arena, const orw_model *model);

/* Drops the imports that were used before and are not now, except the model's ai.onnx. Gives the model those that its
 * functions have come to need, and raises the IR version for features that are new. */
void orw_imports_settle(orw_model *model, const orw_import_use *before);

#endif

/* Where to cut a model in order to keep some of its modules. */
#ifndef ORW_PASS_MODULE_BORDER_H
#define ORW_PASS_MODULE_BORDER_H

#include "base/diag.h"
#include "ir/model.h"

typedef struct orw_border {
    orw_strings inputs, outputs; /* names of values of the main graph */
} orw_border;

/* What enters and what leaves the modules that the globs match. A value that is computed from weights alone is no
 * input, so a cut keeps the nodes that give it. Needs topological order. */
orw_status orw_module_border(orw_border *out, orw_arena *arena, const orw_model *model, orw_strings globs,
                             orw_diags *diags);

#endif

/* The repairs that cannot change a model's results. */
#ifndef ORW_PASS_FIX_H
#define ORW_PASS_FIX_H

#include "base/diag.h"
#include "ir/model.h"

/* Repairs imports, names of nodes and graphs, declarations and the IR version, with a note for each.
 * Needs topological order. */
void orw_fix_model(orw_model *model, orw_diags *diags);

/* Repairs, in the result of a rewrite, the errors that it has from `input` and that runtimes overlook. `input` is
 * edited too, and may be the model itself. */
void orw_fix_inherited(orw_model *model, orw_model *input, orw_diags *diags);

#endif

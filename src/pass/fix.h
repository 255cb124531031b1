/* The repairs that cannot change a model's results. */
#ifndef ORW_PASS_FIX_H
#define ORW_PASS_FIX_H

#include "base/diag.h"
#include "ir/model.h"

/* Repairs imports, names of nodes and graphs, stale value_info and the IR version, with a note for each.
 * Needs topological order. */
void orw_fix_model(orw_model *model, orw_diags *diags);

#endif

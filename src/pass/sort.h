/* Putting nodes in topological order. */
#ifndef ORW_PASS_SORT_H
#define ORW_PASS_SORT_H

#include "base/diag.h"
#include "ir/model.h"

/* Sorts every graph stably, and says so. Touches nothing that is in order. Refuses a cycle. */
orw_status orw_sort_model(orw_model *model, orw_diags *diags);

#endif

/* Cutting a part out of a model. */
#ifndef ORW_PASS_EXTRACT_EXTRACT_H
#define ORW_PASS_EXTRACT_EXTRACT_H

#include "base/diag.h"
#include "ir/model.h"

/* Keeps what computes `outputs` from `inputs`. An entry is the name of a value or a node, a glob, or several with
 * commas between. They may lie in one subgraph, and `is_inner` says whether they do.
 * No outputs means the model's, and no inputs means those of the model's that are needed.
 * Needs topological order. After a refusal the model must not be written. */
orw_status orw_extract(orw_model *model, orw_strings inputs, orw_strings outputs, bool *is_inner, orw_diags *diags);

#endif

/* Making the declarations of a model say what it computes. */
#ifndef ORW_PASS_REDECLARE_H
#define ORW_PASS_REDECLARE_H

#include "base/diag.h"
#include "ir/model.h"

/* Removes stale and wrong value_info, and completes and corrects the types of outputs, with notes. */
void orw_redeclare(orw_model *model, orw_diags *diags);

/* The same for the result of a rewrite, but only where `input` had the flaw, and only for flaws that runtimes overlook.
 * What the rewrite itself broke stays, for the check to find. `input` is edited too, and may be the model itself. */
void orw_redeclare_inherited(orw_model *model, orw_model *input, orw_diags *diags);

#endif

/* Running two models on the same inputs and comparing their results. */
#ifndef ORW_RUN_VERIFY_H
#define ORW_RUN_VERIFY_H

#include "base/diag.h"
#include "base/options.h"
#include "ir/model.h"

/* For `--verify`, where a command may have changed the interface on purpose. Leaves a note if the results agree, and
 * gives ORW_REFUSED if they do not, or ORW_FAILED if there is no runtime or `before` does not run. Of `options` it
 * reads seed, dim, input, ops-library, rtol and atol. Neither model changes. */
orw_status orw_verify_rewrite(orw_model *before, orw_model *after, const orw_options *options, orw_diags *diags);

#endif

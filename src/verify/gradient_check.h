/* Checking a model's gradients against finite differences. */
#ifndef ORW_VERIFY_GRADIENT_CHECK_H
#define ORW_VERIFY_GRADIENT_CHECK_H

#include "verify/verify.h"

/* `backward` is what `grad` made of `forward`, by its inputs. Gives ORW_REFUSED if a gradient disagrees or only
 * `forward` runs, and ORW_FAILED if that does not, or is too coarse for finite differences. Sets only `first_ran` in
 * `out`. */
orw_status orw_check_gradients(orw_verdict *out, orw_arena *arena, orw_model *forward, orw_model *backward,
                               const orw_run_options *options, orw_diags *diags);

#endif

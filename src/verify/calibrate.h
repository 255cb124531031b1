/* Running a model to learn which of its nodes a narrower type would harm. */
#ifndef ORW_VERIFY_CALIBRATE_H
#define ORW_VERIFY_CALIBRATE_H

#include "pass/retype/retype.h"
#include "runtime/run_options.h"

/* Fills in the `magnitudes` and `imprecise` of the retyping, so that on the given inputs no value overflows, and no
 * output is off by more than `tolerance` of its Euclidean norm. Refuses if that cannot be reached. */
orw_status orw_calibrate(orw_retyping *retyping, orw_context *context, orw_model *model, const orw_run_options *options,
                         double tolerance);

#endif

/* Which operators on constants fold, and which weight a result is an edit of. Private to rule/. */
#ifndef ORW_RULE_BUILD_FOLDING_H
#define ORW_RULE_BUILD_FOLDING_H

#include "rule/build/build.h"

/* Each takes a call whose inputs are all constant. */

/* False within unfolded(...), unless the inputs are plain numbers. */
bool orw_wants_folding(const orw_call *call);
/* Further bytes by which the evaluator may let a result outgrow the inputs. */
uint64_t orw_fold_allowance(const orw_builder *builder, const orw_call *call);
/* The term for one of the call's results. */
const orw_term *orw_folded_term(orw_builder *builder, const orw_call *call, const orw_tensor *result, bool is_untyped);
/* Sets `builder->too_large` if the size of this output is why the call became a node. */
void orw_note_unfolded(orw_builder *builder, const orw_call *call, const orw_term *output);

#endif

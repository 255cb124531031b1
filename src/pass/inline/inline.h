/* Replacing calls of local functions by their bodies. Needs topological order, in functions too, and keeps it.
 * After a refusal the model must not be written. */
#ifndef ORW_PASS_INLINE_INLINE_H
#define ORW_PASS_INLINE_INLINE_H

#include "rule/action.h"

extern const orw_action orw_action_inline;

/* Inlines every call at any depth, and removes every function. Leaves the summary to the caller. */
orw_status orw_inline_all(orw_context *context, orw_model *model);
/* The same for these functions only. */
orw_status orw_inline_functions(orw_context *context, orw_model *model, orw_function *const *functions, size_t count);

#endif

/* Element types inside local functions, which depend on the calls. */
#ifndef ORW_PASS_BODIES_H
#define ORW_PASS_BODIES_H

#include "rule/action.h"

/* Infers the model, and then the element types in each called function from its calls. A function is inlined if its
 * calls disagree, leave a type open, or pass a number that a narrow type lacks. Adds their number to `inlined`.
 * Needs topological order, and keeps it. The types in functions hold until the model is next inferred. */
orw_status orw_type_bodies(orw_context *context, orw_model *model, size_t *inlined);

/* The element type at the bottom of a tensor, sequence or optional. Accepts NULL. */
orw_dtype orw_innermost_dtype(const orw_type *type);

/* A value's name, after the path of its function if it has one. It finds the value again in a copy of the model. */
const char *orw_value_key(orw_arena *arena, const orw_value *value);

#endif

/* What a function's calls say about its body. A rewrite there must hold for every one of them. */
#ifndef ORW_RULE_BUILD_CALLERS_H
#define ORW_RULE_BUILD_CALLERS_H

#include "rule/action.h"

/* The answers are remembered in `context->callers`, which the driver clears whenever it starts. */

/* Whether the function's attribute has a value in every call. */
bool orw_attribute_is_supplied(orw_context *context, const orw_function *function, const char *name);
/* Whether the value is a function's input that some call leaves out. */
bool orw_input_may_be_omitted(orw_context *context, const orw_value *value);
/* A bit for each element type that the value has in some call, or 0 if that is not known. */
uint64_t orw_possible_dtypes(orw_context *context, const orw_value *value);
/* Whether calling `from` runs `to`. */
bool orw_function_reaches(orw_arena *arena, const orw_function *from, const orw_function *to);

#endif

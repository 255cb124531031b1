/* Params: from their declarations and a caller's values to the options and selectors that they stand in. */
#ifndef ORW_RULE_PARAMS_H
#define ORW_RULE_PARAMS_H

#include "rule/rule.h"

/* Adds to `out` the value of each param that `declared` (a map, or NULL) names: those in `given`, or the default.
 * Reports a required one that is missing. `owner` names the rule or file. */
orw_status orw_bind_params(orw_options *out, orw_arena *arena, const orw_yaml *declared, const orw_options *given,
                           const char *owner, orw_diags *diags);

/* The entries of a map (or NULL) as options. A list repeats its key, and `$name` stands for that param's values. */
orw_options orw_expand_options(orw_arena *arena, const orw_yaml *map, const orw_options *params);
orw_selector orw_expand_selector(orw_arena *arena, const orw_yaml *select, const orw_options *params);

/* The param that a scalar such as `$node` names, or NULL. */
const char *orw_param_reference(const orw_yaml *node);

#endif

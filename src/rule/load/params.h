/* Params: from their declarations and a caller's values to the options and selectors that they stand in. */
#ifndef ORW_RULE_LOAD_PARAMS_H
#define ORW_RULE_LOAD_PARAMS_H

#include "rule/rule.h"

/* Adds to `out` the value of each param that `declared` (a map, or NULL) names: those in `given`, or the default.
 * Reports a required one that is missing. `owner` names the rule or file. */
orw_status orw_bind_params(orw_options *out, orw_arena *arena, const orw_yaml *declared, const orw_options *given,
                           const char *owner, orw_diags *diags);

/* The entries of a map (or NULL) as options. A list repeats its key, and `$name` stands for that param's values. */
orw_options orw_expand_options(orw_arena *arena, const orw_yaml *map, const orw_options *params);
orw_selector orw_expand_selector(orw_arena *arena, const orw_yaml *select, const orw_options *params);

enum {
    ORW_EXPECT_ANY = -1,
    ORW_EXPECT_SOME = -2
};

/* Reads the value of `expect`, which may be NULL, as a count or one of those two. */
orw_status orw_read_expectation(int64_t *out, const orw_yaml *node, orw_diags *diags);

/* The param that a scalar such as `$node` names, or NULL. */
const char *orw_param_reference(const orw_yaml *node);

/* A copy in which each `$name` is that param's value, or a list of its values. NULL stays NULL. */
const orw_yaml *orw_substitute_params(orw_arena *arena, const orw_yaml *node, const orw_options *params);
bool orw_mentions_params(const orw_yaml *node);

#endif

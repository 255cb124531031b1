/* Trying a rule on one of its examples. */
#ifndef ORW_COMMAND_RULES_EXAMPLE_H
#define ORW_COMMAND_RULES_EXAMPLE_H

#include "rule/rule.h"
#include "runtime/run_options.h"

/* Returns the number of opsets and element types at which the example passed, or reports its failure and returns 0. */
size_t orw_try_example(orw_context *context, const orw_rule *rule, const orw_example *example,
                       const orw_run_options *settings);

#endif

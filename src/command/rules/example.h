/* Trying a rule on one of its examples. */
#ifndef ORW_COMMAND_RULES_EXAMPLE_H
#define ORW_COMMAND_RULES_EXAMPLE_H

#include "rule/rule.h"
#include "runtime/run_options.h"

/* A variant is an example at one opset and with one element type. Those that prove nothing are dropped. */
typedef struct orw_variant_counts {
    size_t passed;
    size_t invalid;   /* dropped: the example is no valid model there */
    size_t not_fired; /* dropped: the rule leaves it alone */
    size_t not_run;   /* dropped: the runtime cannot run it, or cannot run its result */
} orw_variant_counts;

void orw_add_variant_counts(orw_variant_counts *total, orw_variant_counts part);

/* None has passed if the example failed, which is then reported. Under `explain`, so is each dropped variant. */
orw_variant_counts orw_try_example(orw_context *context, const orw_rule *rule, const orw_example *example,
                                   const orw_run_options *run_options);

#endif

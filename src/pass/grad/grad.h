/* Reverse-mode differentiation of the main graph. Needs topological order and keeps it.
 * After a refusal the model must not be written. */
#ifndef ORW_PASS_GRAD_GRAD_H
#define ORW_PASS_GRAD_GRAD_H

#include "rule/rule.h"

typedef struct orw_differentiation {
    orw_strings wrt;     /* comma-separated names or globs of inputs and initializers; none means the float inputs */
    orw_rule_list rules; /* derivatives, and replacements that open a node; tried before the built-in ones */
    orw_options with;    /* values for their params */
    size_t fired;        /* out: how often `rules` did */
} orw_differentiation;

/* Adds an input `Y_grad` for each float output, and an output `X_grad` for each value of `wrt`. */
orw_status orw_differentiate(orw_context *context, orw_model *model, orw_differentiation *request);

/* The same for the float inputs, with one rule before the built-in ones. Says how often it fired. */
orw_status orw_apply_derivative(size_t *fired, orw_context *context, orw_model *model, const orw_rule *rule,
                                const orw_options *with);

#endif

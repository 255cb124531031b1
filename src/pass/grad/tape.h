/* The state of one differentiation. Private to the pass. */
#ifndef ORW_PASS_GRAD_TAPE_H
#define ORW_PASS_GRAD_TAPE_H

#include "pass/grad/grad.h"
#include "rule/drive/rewrite.h"
#include "rule/drive/tally.h"

typedef struct orw_tape_rule {
    orw_bound_rule bound;
    orw_tally tally;
    bool is_given;     /* by the caller */
    orw_map *selected; /* the nodes that it may have as its root; NULL for all */
} orw_tape_rule;

typedef ORW_VEC(orw_tape_rule *) orw_tape_rules;

typedef struct orw_tape {
    orw_context *context;
    orw_graph *graph;
    orw_arena *arena, *scratch;
    orw_values variables; /* what the gradients are taken with respect to */
    orw_tape_rules rules;
    orw_map by_operator;      /* orw_tape_rules */
    orw_map active;           /* the values that may vary smoothly with a variable */
    orw_map gradients;        /* for a value, the sum of the contributions so far */
    orw_map complaints;       /* a diagnostic for each kind of node that has no derivative */
    orw_map fills;            /* the value that Expand gives for each type, element and shape */
    const orw_firing *firing; /* of every backward node */
} orw_tape;

/* rules.c */

orw_status orw_tape_load_rules(orw_tape *tape, const orw_differentiation *request);
/* The rules whose root may be the node, in the order to try them; either derivatives or replacements. */
orw_tape_rules orw_tape_rules_for(const orw_tape *tape, const orw_node *node, bool derivatives);
/* Tells what the rules did, and checks their `expect`. */
orw_status orw_tape_report_rules(const orw_tape *tape, orw_differentiation *request);

/* paths.c */

/* The active values that the node reads, also from within its subgraphs. */
orw_values orw_tape_active_reads(const orw_tape *tape, const orw_node *node);
/* Opens the compound nodes without a derivative between the variables and the outputs. Leaves the model inferred,
 * and `active` filled. */
void orw_tape_open(orw_tape *tape);

/* fills.c */

/* Has the draft read each of its large constants of one value from an Expand node, which all drafts share. */
void orw_tape_expand_fills(orw_tape *tape, orw_graph *draft);

/* backward.c */

/* Carries `gradients` from the outputs back to the variables. Refuses, naming each operator that has no derivative. */
orw_status orw_tape_backward(orw_tape *tape);
/* A value of zeros with the type and shape of `like`, or NULL if the opset cannot express it. */
orw_value *orw_tape_zeros(orw_tape *tape, orw_value *like);

#endif

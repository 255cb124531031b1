/* What the parts of the inliner share.
 *
 * Calls are expanded from the outside in, and a function that stays is edited only after all that call it. So a body
 * is unchanged whenever it is copied, and every call of a function is known by the time that it is edited. */
#ifndef ORW_PASS_INLINE_INLINER_H
#define ORW_PASS_INLINE_INLINER_H

#include "ir/clone.h"
#include "rule/action.h"

/* The attribute of a function that stays, under which an inlined body reads a forwarded attribute. */
typedef struct orw_forwarding {
    const char *given, *read_as;
    const orw_attribute *fallback;
} orw_forwarding;

/* A function, as the inliner sees it. */
typedef struct orw_callee {
    orw_function *function;
    bool is_wanted;  /* by `only` and `keep` */
    bool is_called;  /* before inlining */
    bool is_needed;  /* even if no call of it is left */
    bool may_stay;   /* some call of it is not chosen */
    double size;     /* the nodes that one call makes, without those of the graphs that it passes */
    double *copies;  /* for each attribute, how many copies one call makes of it */
    orw_nodes calls; /* those that stay */
    size_t expansions;
    const orw_imports *fitted_to;
    ORW_VEC(orw_forwarding) forwardings;
} orw_callee;

/* What a function's value_info says about a value of one of its copies. */
typedef struct orw_type_claim {
    orw_value *value;
    const orw_type *type;
    const orw_callee *callee;
    size_t expansion;
    bool is_argument;
} orw_type_claim;

typedef struct orw_inliner {
    orw_context *context;
    orw_model *model;
    orw_arena *arena;
    orw_arena *scratch; /* reset after each call */
    const orw_firing *firing;
    orw_map callees;
    ORW_VEC(orw_callee *) order; /* each function after those that it calls */
    bool must_convert;           /* some nodes were written for another opset */
    bool is_selective;
    orw_map selected; /* if selective, the calls to inline, and their copies */
    ORW_VEC(orw_type_claim) claims;
    size_t expansions;
} orw_inliner;

/* plan.c */

orw_callee *orw_inliner_callee(orw_inliner *inliner, orw_function *function);
/* The callee, if the node is a call that is to be inlined. */
orw_callee *orw_inliner_chosen(orw_inliner *inliner, const orw_node *node);
/* The body, and the graphs that are defaults of attributes. */
orw_graphs orw_inliner_graphs(orw_arena *arena, const orw_function *function);
/* Orders the functions, and refuses recursion or a result that is too large. Edits nothing. */
orw_status orw_inliner_plan(orw_inliner *inliner);

/* expand.c */

orw_status orw_inliner_expand(orw_inliner *inliner, orw_node *call, orw_callee *callee);

/* forward.c */

/* The name by which the function around `call` gives `argument`, a reference, or else `fallback`. NULL if refused. */
const char *orw_inliner_forward(orw_inliner *inliner, const orw_node *call, const orw_attribute *argument,
                                const orw_attribute *fallback);

/* opsets.c */

/* Makes the callee's nodes mean the same under the imports that govern `call`, and adds those that they need. */
orw_status orw_inliner_fit_opsets(orw_inliner *inliner, const orw_node *call, orw_callee *callee);

/* types.c */

/* Clears the symbols in a copied subgraph's declarations, which meant something only within one call. */
void orw_inliner_forget_symbols(orw_graph *graph);
void orw_inliner_collect_claims(orw_inliner *inliner, const orw_callee *callee, const orw_cloner *cloner);
/* Turns the claims into value_info, as far as they hold for the call that they were copied to. */
void orw_inliner_settle_claims(orw_inliner *inliner);

#endif

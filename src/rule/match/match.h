/* Matching a rule's pattern at a node. */
#ifndef ORW_RULE_MATCH_MATCH_H
#define ORW_RULE_MATCH_MATCH_H

#include "rule/build/build.h"

/* A rule with values for its params. */
typedef struct orw_bound_rule {
    const orw_rule *rule;
    orw_options params;
} orw_bound_rule;

typedef struct orw_match {
    orw_builder builder;
    orw_node *root;
    orw_nodes nodes;    /* the root first; a node that the pattern names twice is there twice */
    orw_scope bindings; /* in the order of the rule's variables */

    /* Set by the driver. Without it, a rule may not change types or replace more than the root's outputs. */
    struct orw_node_order *order;
    size_t searched; /* nodes, in looking for cycles */

    bool explains; /* starts as the context's `explain` */

    /* The attempt that came closest. */
    const char *miss; /* NULL unless it `explains` or the whole pattern fitted */
    size_t progress;
    bool is_unsure;    /* the pattern fitted, but `where` had no known answer */
    bool was_declined; /* `where` held, but `accept` declined */
    bool is_spent;     /* set by `accept` to end the search */
} orw_match;

/* Decides on one way in which the pattern and `where` hold. Returns NULL to take it, or why not. */
typedef const char *orw_accept(orw_match *match, void *closure);

bool orw_match_has_node(const orw_match *match, const orw_node *node);
/* Whether the value is pinned, a graph's output, or read by a node outside the match. */
bool orw_match_exposes(const orw_match *match, const orw_value *value);

/* Whether the node has the operator of the pattern's root. Cheap, and needs no types. */
bool orw_rule_may_match(const orw_rule *rule, const orw_node *node);
/* False if the operators that feed it rule a match out. As cheap, but leaves no miss to explain. */
bool orw_inputs_may_match(const orw_rule *rule, const orw_node *root);

/* Prepares a match at `root`, whose model must have been inferred. Everything is allocated in `arena`. */
orw_match orw_match_start(orw_arena *arena, orw_context *context, const orw_bound_rule *bound, orw_node *root);
/* Tries each way of matching until `accept` (which may be NULL) takes one. The model does not change. */
bool orw_match_run(orw_match *match, orw_accept *accept, void *closure);

#endif

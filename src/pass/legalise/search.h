/* Searching the rules for the cheapest way to make one node legal. */
#ifndef ORW_PASS_LEGALISE_SEARCH_H
#define ORW_PASS_LEGALISE_SEARCH_H

#include "pass/legalise/legalise.h"
#include "rule/drive/rewrite.h"

/* A node is legal when it has no `opset` of its own and the requirements allow it. */
typedef struct orw_search {
    orw_context *context;
    orw_arena *arena;
    const orw_conversion *conversion;
    const orw_requirements *require;
    const orw_requirements *pitfalls;
    bool has_rules;
    orw_map rules, last_resorts; /* root operator -> its rules, loaded when first needed */
    /* For the node at hand. */
    size_t attempts;
    bool allows_approximate, passed_approximate;
} orw_search;

/* The first rewrite of the cheapest chain. */
typedef struct orw_plan {
    const char *name;     /* of the rule or the built-in move; NULL if there is no chain */
    const orw_rule *rule; /* NULL for a built-in move */
    orw_rewrite rewrite;
    const char *dead_end; /* how far the most promising rule got, if there is no chain; may be NULL */
} orw_plan;

/* For an illegal node. The plan lives in `scratch`. */
orw_status orw_search_plan(orw_plan *out, orw_search *search, orw_arena *scratch, orw_node *node);

/* The first rule of `last-resort` that applies, whether or not the nodes that it makes are legal. */
orw_status orw_search_last_resort(orw_plan *out, orw_search *search, orw_arena *scratch, orw_node *node);

/* obstacles.c */

/* Drops the node's own opset if it means the same without. Returns why it is still illegal, or NULL. */
const char *orw_search_obstacle(orw_search *search, orw_arena *scratch, orw_node *node);
/* Whether the same operator, written for the graph's opset, could be legal. */
bool orw_may_move_parameters(const orw_search *search, orw_arena *scratch, orw_node *node);

/* pitfalls.c */

orw_status orw_load_pitfalls(orw_search *search);
/* Why runtimes would not load the node at its graph's opset, or NULL. */
const char *orw_pitfall(const orw_search *search, orw_arena *scratch, orw_node *node);

/* moves.c: the rewrites that need no rule. Each returns NULL, or why it does not apply. */

typedef const char *orw_move(orw_rewrite *out, orw_builder *builder, orw_node *node);

/* The same operator in the form of the graph's opset. */
const char *orw_move_version(orw_rewrite *out, orw_builder *builder, orw_node *node);
/* The results themselves, if the inputs are constant. */
const char *orw_move_fold(orw_rewrite *out, orw_builder *builder, orw_node *node);
/* The same operator on a wider type, between Casts, where that gives the same results. */
const char *orw_move_through(orw_rewrite *out, orw_builder *builder, orw_node *node, orw_dtype wider);

#endif

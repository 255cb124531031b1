/* What a model costs to run: multiply-adds, weights and activation memory, by operator and by scope. */
#ifndef ORW_REPORT_COST_COST_H
#define ORW_REPORT_COST_COST_H

#include "op/shape/amount.h"

/* Of a group of nodes. */
typedef struct orw_cost {
    const char *name;
    int depth; /* of a scope, from 1 */
    size_t nodes;
    orw_amount multiply_adds;
    size_t uncounted;                  /* nodes whose multiply-adds are unknown */
    uint64_t parameters, weight_bytes; /* a shared weight counts for its first reader */
    orw_amount peak;                   /* the most bytes of activations that are alive while one of the nodes runs */
    const orw_node *peak_node;
} orw_cost;

typedef ORW_VEC(orw_cost *) orw_cost_list;

typedef struct orw_costs {
    orw_cost total;
    orw_cost_list operators; /* the dearest first */
    orw_cost_list scopes;    /* each before those inside it, which it includes */
    size_t unsized;          /* activations that are missing from the peaks */
} orw_costs;

/* Of the main graph, run in the order of its nodes. A call counts as an unknown operator, so inline first. */
orw_costs *orw_count_costs(orw_arena *arena, orw_model *model, bool has_scopes);

/* Shows only the first rows, the outer scopes and the largest term in each cell, unless `is_complete`. */
void orw_put_costs(orw_buffer *out, const orw_costs *costs, bool is_complete);
void orw_put_costs_json(orw_buffer *out, const orw_costs *costs);

#endif

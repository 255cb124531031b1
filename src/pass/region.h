/* Sets of nodes of one graph, and the values that cross their borders. */
#ifndef ORW_PASS_REGION_H
#define ORW_PASS_REGION_H

#include "ir/model.h"

/* Start with `(orw_region){.arena = arena}`. A node brings its subgraphs with it. */
typedef struct orw_region {
    orw_arena *arena;
    orw_nodes nodes;
    orw_map members;
} orw_region;

/* A node that is a member already is left alone. */
void orw_region_add(orw_region *region, orw_node *node);
/* Whether the node is a member, or lies in a subgraph of one. Accepts NULL. */
bool orw_region_holds(const orw_region *region, const orw_node *node);

/* Each lists its values once, in the order of the nodes: those that come from outside, and those needed there. */
orw_values orw_region_inputs(const orw_region *region);
orw_values orw_region_outputs(const orw_region *region);

#endif

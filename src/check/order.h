/* The topological order of a graph's nodes. */
#ifndef ORW_CHECK_ORDER_H
#define ORW_CHECK_ORDER_H

#include "base/diag.h"
#include "ir/model.h"

/* The nodes, with each producer brought forward to just before its first reader; none if they are in order already.
 * What a subgraph captures counts as read by its node. Refuses cycles, naming their nodes. Holds node marks. */
orw_status orw_graph_order(orw_nodes *out, orw_arena *arena, const orw_graph *graph, orw_diags *diags);

#endif

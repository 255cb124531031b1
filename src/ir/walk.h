/* Visiting every node or graph, and saying where a node is. */
#ifndef ORW_IR_WALK_H
#define ORW_IR_WALK_H

#include "base/diag.h"
#include "ir/model.h"

/* Every node: the main graph's, then each function's, with a node's subgraphs straight after it.
 *     for (orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) */
orw_node *orw_model_first(const orw_model *model);
orw_node *orw_model_next(const orw_node *node);
/* The same order, within one graph and its subgraphs. Start from `graph->first`. */
orw_node *orw_graph_next(const orw_graph *graph, const orw_node *node);

/* Every graph, each before its subgraphs. */
orw_graphs orw_model_graphs(orw_arena *arena, const orw_model *model);
size_t orw_model_node_count(const orw_model *model);

/* The node of `graph` that is, or holds, `node`. NULL if there is none. */
orw_node *orw_node_within(const orw_node *node, const orw_graph *graph);

/* Its name, or else "<op_type>_<index>". */
const char *orw_node_label(orw_arena *arena, const orw_node *node);
/* "Loop_2/body/Selu_0", and in a function "lib.Act/Relu_0". The main graph's path is "". */
const char *orw_node_path(orw_arena *arena, const orw_node *node);
const char *orw_graph_path(orw_arena *arena, const orw_graph *graph);
/* "Relu", "com.acme.Swish" or "lib.Op:overload". */
const char *orw_operator_label(orw_arena *arena, const char *domain, const char *op_type, const char *overload);

/* A diagnostic whose place is the node, which is also the subject of the message: "uses domain 'x', which ...". */
orw_diag *orw_node_report(orw_diags *diags, orw_severity severity, const char *code, const orw_node *node,
                          const char *pattern, ...) ORW_PRINTF(5, 6);

#endif

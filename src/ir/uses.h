/* The upkeep of use lists, and nodes in the making. Private to ir/. */
#ifndef ORW_IR_USES_H
#define ORW_IR_USES_H

#include "ir/graph.h"

/* Each enters or withdraws a use, or a declaration, in the lists of the value that it holds. */
void orw_use_attach(orw_use *use);
void orw_use_detach(orw_use *use);

/* Like orw_graph_add_node(), for a canonical domain and an operator whose texts the graph keeps already. */
orw_node *orw_graph_add_interned(orw_graph *graph, orw_node *before, const char *domain, const char *op_type,
                                 size_t input_count, size_t output_count);

#endif

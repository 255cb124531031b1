/* Giving a value a second name. */
#ifndef ORW_IR_IDENTITY_H
#define ORW_IR_IDENTITY_H

#include "ir/graph.h"

/* Adds `output = Identity(source)` before `before`, or else last, and imports ai.onnx if the graph lacks it.
 * The node takes `output` from its former producer. */
orw_node *orw_graph_add_identity(orw_graph *graph, orw_node *before, orw_value *source, orw_value *output);

#endif

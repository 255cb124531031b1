/* What one inferred node costs, by the formulas in its row. */
#ifndef ORW_INFER_COST_H
#define ORW_INFER_COST_H

#include "op/shape/known.h"

/* Without those of its subgraphs. Unknown for an operator that we cannot infer. */
orw_element orw_node_multiply_adds(orw_arena *arena, orw_node *node);
/* How often it runs a subgraph at most. The symbol "turns" stands for a count that only a run tells. */
orw_element orw_node_turns(orw_arena *arena, orw_node *node);
/* Of a dense tensor. */
orw_element orw_value_bytes(orw_arena *arena, const orw_value *value);

#endif

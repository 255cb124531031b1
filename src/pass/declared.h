/* Deriving the types that a pass declares from those that it finds. Results may share parts of the arguments. */
#ifndef ORW_PASS_DECLARED_H
#define ORW_PASS_DECLARED_H

#include "ir/graph.h"

typedef orw_dim orw_dim_map(orw_dim dim, void *closure);

/* The type with each dimension mapped: the same pointer if none changes. */
const orw_type *orw_type_map_dims(orw_arena *arena, const orw_type *type, orw_dim_map *map, void *closure);
/* Does that to the graph's inputs, outputs and value_info, but not to its subgraphs. */
void orw_graph_map_dims(orw_graph *graph, orw_dim_map *map, void *closure);
/* The inputs, the outputs and then the value_info. */
orw_declarations orw_graph_declarations(orw_arena *arena, const orw_graph *graph);

/* Whether it says enough to be declared: an element type, at least. */
bool orw_type_has_elements(const orw_type *type);
/* `first`, with what it leaves open taken from `second`. A number replaces a symbol. */
const orw_type *orw_type_merge(orw_arena *arena, const orw_type *first, const orw_type *second);

#endif

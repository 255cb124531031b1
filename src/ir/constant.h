/* Constants in graphs: recognising them, adding them, and clearing away what a rewrite orphans. */
#ifndef ORW_IR_CONSTANT_H
#define ORW_IR_CONSTANT_H

#include "ir/model.h"

/* The tensor, perhaps not yet loaded, of a dense initializer that callers cannot override or of a Constant node.
 * NULL for any other value, and for NULL. */
const orw_tensor *orw_value_constant(orw_value *value);

/* A copy that lives as long as the model. A large payload goes to a temporary file, not to memory. */
const orw_tensor *orw_model_keep_tensor(orw_model *model, const orw_tensor *tensor);

/* A value of `graph` that holds a copy of the tensor: an initializer, but a Constant node at the graph's start in
 * functions and at IR version 3. Equal small ones are shared. Its name derives from `hint`. */
orw_value *orw_graph_constant(orw_graph *graph, const orw_tensor *tensor, const char *hint);
/* Defines `value` in the same way, in place of its producer or tensor. The caller removes a former producer. */
void orw_value_make_constant(orw_value *value, const orw_tensor *tensor);
/* Whether that takes a Constant node, because an initializer cannot define the value. */
bool orw_constant_needs_node(const orw_value *value);

/* Adds every value that the node reads, also within its subgraphs, as often as it does. */
void orw_node_add_reads(orw_arena *arena, orw_values *read, const orw_node *node);
/* Whether it is still in its graph, though none of its outputs is used. */
bool orw_node_is_unread(const orw_node *node);
/* Leaves one that callers can override. At IR version 3 its listing as an input goes too. */
bool orw_initializer_remove_if_unused(orw_value *value);
/* Removes a node whose outputs are unused or taken over, and then each node and initializer that only it needed. */
void orw_node_remove_with_orphans(orw_arena *scratch, orw_node *node);

#endif

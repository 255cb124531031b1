/* From names to links, for readers, and back, before writing.
 *
 * A reader makes the values that inputs, initializers and node outputs define. Wherever the model only mentions a
 * name (a node's input, a graph's output, value_info) it calls orw_use_name(), and it ends with orw_model_link(). */
#ifndef ORW_IR_LINK_H
#define ORW_IR_LINK_H

#include "ir/model.h"

/* The empty name is an omitted input. For a declaration, add it with a NULL value and pass `&declaration->use`. */
void orw_use_name(orw_model *model, orw_use *use, const char *name);

/* Each is interned, and none is empty but for the name and the domain, which is canonical. */
typedef struct orw_node_names {
    const char *name, *domain, *op_type;
    const orw_bytes *inputs, *outputs;
    size_t input_count, output_count;
} orw_node_names;

/* Adds a node last, with its outputs and the names of its inputs, in one step. */
orw_node *orw_graph_add_unlinked(orw_graph *graph, const orw_node_names *names);

/* Resolves each name to its first definition in the innermost scope that has one, in or out of order. A name without
 * one gets an undefined value. An input and an initializer of one name become one value. Marks nothing as edited. */
void orw_model_link(orw_model *model);

/* Renames the values of subgraphs that edits have made to hide an outer value, so that the written names mean what
 * the links do. Needs topological order. */
void orw_model_unshadow(orw_model *model);

#endif

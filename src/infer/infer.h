/* Inferring element types and shapes into `value->type`. Unknown is an acceptable answer; wrong is not.
 *
 * Inference never edits the model and accepts invalid ones. In a function body it finds only what holds for every
 * possible call. */
#ifndef ORW_INFER_INFER_H
#define ORW_INFER_INFER_H

#include "schema/schema.h"

/* Infers every value, unless nothing has changed since the last time. Needs topological order. */
void orw_infer_model(orw_model *model);

/* Infers one node's outputs, and its subgraphs, from what its inputs already have. The node may be in a draft, and is
 * read at orw_node_opset(). Allocates in `node->graph->arena`. */
void orw_infer_node(orw_node *node);

/* What is known of each element of an integer tensor of rank 0 or 1, such as a constant or a result of Shape, Gather
 * and Concat. An element is a number (which may be negative), a symbol, or unknown. */
typedef struct orw_element {
    enum {
        ORW_ELEMENT_UNKNOWN,
        ORW_ELEMENT_NUMBER,
        ORW_ELEMENT_SYMBOL
    } kind;
    int64_t number;
    const char *symbol;
} orw_element;

/* NULL if not even their count is known. */
const orw_element *orw_value_elements(orw_arena *arena, orw_value *value, size_t *count);

#endif

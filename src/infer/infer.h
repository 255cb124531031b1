/* Inferring element types and shapes into `value->type`. Unknown is an acceptable answer; wrong is not.
 *
 * Inference never edits the model and accepts invalid ones. In a function body it finds only what holds for every
 * possible call. Declarations fill in what it cannot find; where one contradicts it, `value->type` is what it found.
 *
 * A size that has no name in the file gets an internal symbol, so that orw_dim_same() sees where it recurs. */
#ifndef ORW_INFER_INFER_H
#define ORW_INFER_INFER_H

#include "infer/situation.h"
#include "op/shape/known.h"

/* Infers every value, unless nothing has changed since the last time. Needs topological order. */
void orw_infer_model(orw_model *model);

/* Infers one node's outputs, and its subgraphs, from what its inputs already have. The node may be in a draft, and is
 * read at orw_node_opset(). Allocates in `node->graph->arena`. */
void orw_infer_node(orw_node *node);
/* The same for several nodes of one graph, in turn. Accepts NULL for `situations`. */
void orw_infer_nodes(orw_node *const *nodes, size_t count, orw_situations *situations);

/* For a value that a rewrite has just defined anew and inferred. If a custom operator now hides its `former` type, adds
 * that as value_info, for later inference and for other tools. */
void orw_declare_lost_type(orw_value *value, const orw_type *former);

/* Why the node, as last inferred, certainly cannot run, or NULL. The node is the subject: "cannot broadcast ...".
 * In a subgraph that may be harmless, as exporters write branches that the shapes at hand never take. */
const char *orw_infer_fault(const orw_node *node);

#endif

/* Inserts an Identity node. */
#include "ir/identity.h"

#include "ir/model.h"

#include <assert.h>

orw_node *orw_graph_add_identity(orw_graph *graph, orw_node *before, orw_value *source, orw_value *output)
{
    assert(source && output && source != output);
    if (!orw_graph_opset(graph, "")) {
        int64_t opset = orw_graph_opset(graph->model->graph, "");
        orw_graph_set_opset(graph, "", opset ? opset : 1);
    }
    orw_node *node = orw_graph_add_node(graph, before, "", "Identity", 1, 1);
    orw_node_set_input(node, 0, source);
    orw_node_set_output(node, 0, output);
    return node;
}

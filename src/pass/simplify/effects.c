/* Finds what a node does besides computing its outputs from its inputs. */
#include "pass/simplify/sweep.h"

#include "base/limits.h"
#include "op/row.h"

/* The map of functions points into this. */
static const orw_effect effects[] = {ORW_PURE, ORW_UNIQUE, ORW_OPAQUE};

static orw_effect node_effect(orw_sweep *sweep, const orw_node *node, int depth);

static orw_effect worse(orw_effect first, orw_effect second)
{
    return first > second ? first : second;
}

static orw_effect graph_effect(orw_sweep *sweep, const orw_graph *graph, int depth)
{
    if (depth > ORW_MAX_NESTING) {
        return ORW_OPAQUE;
    }
    orw_effect effect = ORW_PURE;
    for (const orw_node *node = graph->first; node && effect != ORW_OPAQUE; node = node->next) {
        effect = worse(effect, node_effect(sweep, node, depth));
    }
    return effect;
}

static orw_effect function_effect(orw_sweep *sweep, const orw_function *function, int depth)
{
    const orw_effect *known = orw_map_get_pointer(&sweep->effects, function);
    if (known) {
        return *known;
    }
    orw_effect effect = graph_effect(sweep, function->body, depth);
    for (size_t i = 0; i < function->attributes.count; i++) {
        orw_graph *const *defaults;
        for (size_t k = orw_attribute_graphs(&function->attributes.items[i], &defaults); k-- > 0;) {
            effect = worse(effect, graph_effect(sweep, defaults[k], depth));
        }
    }
    *orw_map_slot_pointer(sweep->arena, &sweep->effects, function) = (void *)&effects[effect];
    return effect;
}

/* A runtime's own operator is known if its row gives its shapes, and a standard one only at a version that the opset
 * has. */
static orw_effect operator_effect(const orw_node *node)
{
    const orw_op_row *row = orw_node_row(node);
    bool is_known = orw_node_schema(node) || (row && !orw_node_operator(node) && (row->shape || row->pattern));
    if (!is_known) {
        return ORW_OPAQUE;
    }
    if (row->traits & (ORW_RANDOM | ORW_QUANTIZES)) {
        return ORW_UNIQUE;
    }
    return ORW_PURE;
}

static orw_effect node_effect(orw_sweep *sweep, const orw_node *node, int depth)
{
    const orw_function *callee = orw_node_callee(node);
    orw_effect effect = callee ? function_effect(sweep, callee, depth + 1) : operator_effect(node);
    for (size_t i = 0; orw_node_subgraph(node, i); i++) {
        effect = worse(effect, graph_effect(sweep, orw_node_subgraph(node, i), depth + 1));
    }
    /* A graph that comes by reference may hold anything. */
    for (size_t i = 0; i < node->attribute_count; i++) {
        if (node->attributes[i].reference && node->attributes[i].type == ORW_ATTRIBUTE_GRAPH) {
            return ORW_OPAQUE;
        }
    }
    return effect;
}

orw_effect orw_node_effect(orw_sweep *sweep, const orw_node *node)
{
    return node_effect(sweep, node, 0);
}

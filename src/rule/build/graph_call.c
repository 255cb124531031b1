/* call(G, L): the nodes of a matched subgraph, copied into the draft with the items of L as its inputs. */
#include "rule/build/graph_call.h"

#include "base/limits.h"
#include "infer/infer.h"
#include "ir/clone.h"
#include "ir/constant.h"
#include "ir/walk.h"
#include "op/traits.h"

/* A node with a seed goes on to new numbers at each turn of a loop, while each of its copies would start again. */
static bool has_seed(const orw_graph *graph)
{
    for (const orw_node *node = graph->first; node; node = orw_graph_next(graph, node)) {
        if (orw_operator_is(orw_node_operator(node), ORW_RANDOM) && orw_node_attribute(node, "seed")) {
            return true;
        }
    }
    return false;
}

static bool is_small(const orw_tensor *tensor)
{
    return tensor && tensor->data && tensor->size <= ORW_SMALL_TENSOR;
}

static void map_constant(orw_builder *builder, orw_cloner *cloner, const orw_value *value, const orw_tensor *tensor)
{
    /* All the calls share one copy of a weight, however many small constants have come since. */
    orw_value *earlier = is_small(tensor) ? NULL : builder->draft->first_initializer;
    for (; earlier; earlier = earlier->next_initializer) {
        if (earlier->tensor == tensor) {
            orw_clone_map(cloner, value, earlier);
            return;
        }
    }
    orw_clone_map(cloner, value, orw_term_place(builder, orw_term_constant(builder->arena, tensor, false)));
}

/* Returns an unknown term, or NULL. */
static const orw_term *map_sources(orw_builder *builder, orw_cloner *cloner, const orw_graph *graph, orw_terms inputs)
{
    for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        if (value->tensor->sparse_values) {
            return orw_term_unknown(builder->arena, "the subgraph has a sparse initializer");
        }
        map_constant(builder, cloner, value, value->tensor);
    }
    for (size_t i = 0; i < inputs.count; i++) {
        const orw_term *input = orw_as_tensor(builder, inputs.items[i]);
        if (input->kind != ORW_TERM_CONSTANT && input->kind != ORW_TERM_VALUE) {
            return orw_term_unknown(builder->arena, "input %zu of the subgraph is %s", i,
                                    orw_term_describe(builder->arena, input));
        }
        orw_clone_map(cloner, graph->inputs.items[i]->use.value, orw_term_place(builder, input));
    }
    return NULL;
}

/* Counters and conditions fold. Weights do not, since each call would get its own copy of the result. */
static bool fold_small(orw_builder *builder, orw_cloner *cloner, const orw_node *node)
{
    orw_call call = orw_call_of_node(builder->arena, node);
    if (!call.schema || node->output_count != 1 || !node->outputs[0] || orw_node_subgraph(node, 0)) {
        return false;
    }
    for (size_t i = 0; i < node->input_count; i++) {
        orw_value *input = orw_clone_lookup(cloner, node->inputs[i].value);
        if (input && !is_small(orw_value_constant(input))) {
            return false;
        }
        call.inputs.items[i] = orw_term_value(builder->arena, input);
    }
    const orw_tensor *result = orw_term_tensor(orw_apply(builder, &call));
    if (!is_small(result)) {
        return false;
    }
    map_constant(builder, cloner, node->outputs[0], result);
    return true;
}

static void copy_node(orw_builder *builder, orw_cloner *cloner, const orw_node *node)
{
    orw_value *output = orw_node_output(node, 0);
    builder->work++;
    if (orw_value_constant(output)) {
        map_constant(builder, cloner, output, orw_value_constant(output));
    } else if (orw_node_is(node, "Identity") && output && orw_node_input(node, 0)) {
        orw_clone_map(cloner, output, orw_clone_lookup(cloner, orw_node_input(node, 0)));
    } else if (!fold_small(builder, cloner, node)) {
        orw_infer_node(orw_clone_node(cloner, node, builder->graph, NULL));
    }
}

const orw_term *orw_ask_call(orw_builder *builder, const orw_term *const *arguments, size_t count)
{
    (void)count;
    const orw_attribute *attribute = arguments[0]->attribute;
    if (!attribute || attribute->type != ORW_ATTRIBUTE_GRAPH || attribute->reference) {
        return orw_term_unknown(builder->arena, "%s is not a graph", orw_term_describe(builder->arena, arguments[0]));
    }
    const orw_graph *graph = attribute->graph;
    const orw_term *inputs = orw_as_list(builder, arguments[1]);
    if (inputs->kind != ORW_TERM_LIST || inputs->items.count != graph->inputs.count) {
        return orw_term_unknown(builder->arena, "the subgraph takes a list of %zu inputs", graph->inputs.count);
    }
    if (has_seed(graph)) {
        return orw_term_unknown(builder->arena, "the subgraph draws numbers from a seed");
    }
    orw_cloner cloner = {.arena = builder->arena};
    const orw_term *failure = map_sources(builder, &cloner, graph, inputs->items);
    if (failure) {
        return failure;
    }
    for (const orw_node *node = graph->first; node; node = node->next) {
        copy_node(builder, &cloner, node);
    }
    orw_terms outputs = {0};
    for (size_t i = 0; i < graph->outputs.count; i++) {
        orw_value *output = orw_clone_lookup(&cloner, graph->outputs.items[i]->use.value);
        ORW_PUSH(builder->arena, &outputs, orw_term_value(builder->arena, output));
    }
    return orw_term_list(builder->arena, outputs);
}

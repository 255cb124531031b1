/* Replaces an If whose condition is constant by the branch that it takes. */
#include "pass/simplify/sweep.h"

#include "ir/clone.h"
#include "ir/constant.h"
#include "ir/identity.h"
#include "ir/names.h"

#include <assert.h>

/* False unless the value is a constant with one element. */
static bool read_condition(bool *out, orw_arena *scratch, orw_value *value)
{
    const orw_tensor *tensor = orw_value_constant(value);
    if (!tensor || orw_tensor_count(tensor) != 1 || !orw_dtype_of(tensor->dtype)->ordinary) {
        return false;
    }
    tensor = orw_tensor_load(scratch, tensor);
    *out = tensor && orw_tensor_get_int(tensor, 0) != 0;
    return tensor != NULL;
}

static const orw_graph *taken_branch(orw_sweep *sweep, const orw_node *node)
{
    bool condition;
    if (!orw_node_is(node, "If") || !read_condition(&condition, sweep->scratch, orw_node_input(node, 0))) {
        return NULL;
    }
    const orw_attribute *branch = orw_node_attribute(node, condition ? "then_branch" : "else_branch");
    if (!branch || branch->type != ORW_ATTRIBUTE_GRAPH) {
        return NULL;
    }
    const orw_graph *graph = branch->graph;
    if (!graph || graph->inputs.count > 0 || graph->outputs.count != node->output_count) {
        return NULL;
    }
    for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        if (!orw_value_constant(value)) {
            return NULL;
        }
    }
    return graph;
}

/* The nodes that compute the branch's outputs take over the If's, which so keep their names. */
static void map_values(orw_cloner *cloner, const orw_graph *branch, const orw_node *node)
{
    for (orw_value *value = branch->first_initializer; value; value = value->next_initializer) {
        orw_value *copy = orw_value_new(node->graph, orw_fresh_name(branch->model, ORW_VALUE_NAME, value->name));
        orw_define_by_copy(copy, value->tensor);
        orw_clone_map(cloner, value, copy);
    }
    for (size_t i = 0; i < node->output_count; i++) {
        orw_value *result = branch->outputs.items[i]->use.value;
        if (node->outputs[i] && result->graph == branch && orw_clone_lookup(cloner, result) == result) {
            orw_clone_map(cloner, result, node->outputs[i]);
        }
    }
}

/* Runtimes need the declared types of what custom operators give. */
static void copy_infos(const orw_cloner *cloner, const orw_graph *branch, orw_graph *into)
{
    for (const orw_declaration *info = branch->first_info; info; info = info->next) {
        orw_value *copy = orw_clone_lookup(cloner, info->use.value);
        if (copy != info->use.value && !copy->declarations) {
            orw_graph_add_info(into, copy, info->type);
        }
    }
}

/* Makes an output of the If stand for `source`: for its readers, or through an Identity if its name must stay. */
static void forward_value(orw_value *output, orw_value *source, orw_node *node)
{
    assert(source);
    if (output == source) {
        return;
    }
    if (orw_value_is_public(output)) {
        orw_graph_add_identity(node->graph, node, source, output);
    } else {
        orw_value_redirect(output, source);
    }
}

bool orw_choose_branch(orw_sweep *sweep, orw_node *node)
{
    const orw_graph *branch = taken_branch(sweep, node);
    if (!branch) {
        return false;
    }
    orw_cloner cloner = {.arena = sweep->scratch};
    map_values(&cloner, branch, node);
    orw_clone_nodes(&cloner, branch, node->graph, node);
    copy_infos(&cloner, branch, node->graph);
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i]) {
            forward_value(node->outputs[i], orw_clone_lookup(&cloner, branch->outputs.items[i]->use.value), node);
        }
    }
    orw_node_remove(node);
    sweep->counts[ORW_CHOSEN_BRANCH]++;
    return true;
}

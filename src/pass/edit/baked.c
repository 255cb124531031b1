/* Finds where a graph holds on to a batch of 1 without failing, by comparing shapes before and after a change. */
#include "pass/edit/edit.h"

#include "infer/infer.h"
#include "ir/walk.h"

#include <string.h>

orw_map orw_remember_types(orw_arena *arena, orw_model *model)
{
    orw_map types = {0};
    orw_infer_model(model);
    for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        const orw_value *ends[] = {orw_node_input(node, 0), orw_node_output(node, 0)};
        for (size_t i = 0; i < ORW_COUNT(ends); i++) {
            if (ends[i] && ends[i]->type) {
                *orw_map_slot_pointer(arena, &types, ends[i]) = orw_type_copy(arena, ends[i]->type);
            }
        }
    }
    return types;
}

/* Sizes or indices. Axes say nothing of how long they are. */
static bool takes_sizes(const orw_node *node)
{
    const orw_schema *schema = orw_node_schema(node);
    for (size_t i = 1; schema && i < node->input_count; i++) {
        const orw_value *input = node->inputs[i].value;
        const orw_formal *formal = orw_schema_input(schema, i);
        orw_dtype dtype = input ? orw_type_dtype(input->type) : ORW_UNDEFINED;
        if ((dtype == ORW_INT64 || dtype == ORW_INT32) && formal && formal->variable != schema->inputs[0].variable &&
            strncmp(formal->name, "ax", 2) != 0) {
            return true;
        }
    }
    return false;
}

static bool keeps_size(const orw_type *before, const orw_type *after, int axis)
{
    return before->dims[axis].size >= 0 && before->dims[axis].size == after->dims[axis].size;
}

static bool ignores_batch(const orw_node *node, const orw_map *former)
{
    const orw_value *input = orw_node_input(node, 0);
    const orw_value *output = orw_node_output(node, 0);
    if (!input || !output || !takes_sizes(node)) {
        return false;
    }
    const orw_type *taken = orw_map_get_pointer(former, input);
    const orw_type *given = orw_map_get_pointer(former, output);
    if (orw_type_rank(taken) < 1 || orw_type_rank(input->type) != taken->rank || orw_type_rank(given) < 0 ||
        orw_type_rank(output->type) != given->rank) {
        return false;
    }
    bool has_grown = taken->dims[0].size >= 0 && input->type->dims[0].size >= 0 && !keeps_size(taken, input->type, 0);
    bool keeps_all = true;
    for (int axis = 0; axis < given->rank; axis++) {
        keeps_all &= keeps_size(given, output->type, axis);
    }
    bool stays_single = given->rank > 0 && given->dims[0].size == 1 && keeps_size(given, output->type, 0);
    return has_grown && (keeps_all || stays_single);
}

const orw_node *orw_find_baked_batch(orw_model *model, const orw_map *former)
{
    orw_infer_model(model);
    const orw_node *node = model->graph->first;
    while (node && !ignores_batch(node, former)) {
        node = orw_graph_next(model->graph, node);
    }
    return node;
}

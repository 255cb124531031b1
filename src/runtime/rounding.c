/* On a CPU the runtime computes float16 nodes in float, and drops the Casts between two of them, so that nothing
 * rounds or overflows. It leaves two Identity nodes in a row alone, where it would widen a lone one too. */
#include "runtime/rounding.h"

#include "infer/infer.h"
#include "ir/identity.h"
#include "ir/names.h"
#include "ir/walk.h"
#include "schema/hooks.h"

static bool is_float16(const orw_value *value)
{
    return value && orw_type_dtype(value->type) == ORW_FLOAT16;
}

bool orw_may_compute_in_float16(orw_model *model)
{
    orw_infer_model(model);
    for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        for (size_t i = 0; i < node->output_count; i++) {
            if (is_float16(node->outputs[i])) {
                return true;
            }
        }
        for (size_t i = 0; i < node->input_count; i++) {
            if (is_float16(node->inputs[i].value)) {
                return true;
            }
        }
    }
    return false;
}

static orw_value *new_value_like(const orw_value *value)
{
    return orw_value_new(value->graph, orw_fresh_name(value->graph->model, ORW_VALUE_NAME, value->name));
}

static void round_output(orw_node *node, size_t index)
{
    orw_value *value = node->outputs[index];
    orw_value *wide = new_value_like(value);
    orw_value *narrow = new_value_like(value);
    orw_node *next = node->next;
    orw_node_set_output(node, index, wide);
    orw_graph_add_identity(node->graph, next, wide, narrow);
    orw_graph_add_identity(node->graph, next, narrow, value);
}

void orw_round_float16(orw_model *model)
{
    orw_arena *scratch = orw_arena_new(model->arena);
    orw_nodes nodes = {0};
    for (orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        if (!orw_node_is(node, "Constant") && !orw_node_is_hook(node)) {
            ORW_PUSH(scratch, &nodes, node);
        }
    }
    for (size_t i = 0; i < nodes.count; i++) {
        for (size_t k = 0; k < nodes.items[i]->output_count; k++) {
            if (is_float16(nodes.items[i]->outputs[k])) {
                round_output(nodes.items[i], k);
            }
        }
    }
    orw_arena_free(scratch);
}

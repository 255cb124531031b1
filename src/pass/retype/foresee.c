/* Computes what small constants alone decide, to find the results that do not fit the new type without a run. */
#include "pass/retype/plan.h"

#include "eval/eval.h"
#include "ir/constant.h"
#include "pass/retype/constants.h"

/* NULL unless the value is a small constant or is among the `results`. */
static const orw_tensor *known_tensor(const orw_map *results, orw_value *value)
{
    const orw_tensor *tensor = orw_value_constant(value);
    if (!tensor) {
        return orw_map_get_pointer(results, value);
    }
    return orw_is_weight(tensor) ? NULL : tensor;
}

/* NULL unless the node has one result, which known tensors decide. */
static const orw_tensor *evaluate(orw_arena *arena, const orw_map *results, const orw_node *node)
{
    if (node->input_count == 0 || node->output_count != 1 || !node->outputs[0]) {
        return NULL;
    }
    const orw_tensor **inputs = ORW_ARRAY(arena, const orw_tensor *, node->input_count);
    for (size_t i = 0; i < node->input_count; i++) {
        orw_value *input = node->inputs[i].value;
        inputs[i] = input ? known_tensor(results, input) : NULL;
        if (input && !inputs[i]) {
            return NULL;
        }
    }
    const orw_tensor *result = NULL;
    const orw_evaluation evaluation = {
        .arena = arena,
        .schema = orw_node_schema(node),
        .attributes = node->attributes,
        .attribute_count = node->attribute_count,
        .inputs = inputs,
        .input_count = node->input_count,
        .outputs = &result,
        .output_count = 1,
    };
    return orw_evaluate(&evaluation) ? result : NULL;
}

static void foresee_node(const orw_type_plan *plan, orw_map *results, const orw_node *node)
{
    orw_arena *scratch = orw_arena_new(plan->arena);
    const orw_tensor *result = evaluate(scratch, results, node);
    orw_flow *flow = result ? orw_flow_of(plan, node->outputs[0]) : NULL;
    if (flow && !flow->constant) {
        double magnitude = orw_constant_magnitude(scratch, result);
        flow->magnitude = magnitude > orw_range_of(plan->to)->largest ? magnitude : -1;
    }
    if (result && !orw_is_weight(result)) {
        *orw_map_slot_pointer(plan->arena, results, node->outputs[0]) = (void *)orw_tensor_copy(plan->arena, result);
    }
    orw_arena_free(scratch);
}

void orw_foresee_overflows(orw_type_plan *plan)
{
    orw_map results = {0};
    for (size_t i = 0; i < plan->graphs.count; i++) {
        for (const orw_node *node = plan->graphs.items[i]->first; node; node = node->next) {
            foresee_node(plan, &results, node);
        }
    }
}

/* Tells data, which wants the new type, from sizes and positions, which do not. */
#include "pass/retype/plan.h"

#include "op/row.h"
#include "pass/bodies.h"

static bool has(const orw_map *set, const orw_value *value)
{
    return value && orw_map_get_pointer(set, value);
}

static void mark_source(orw_type_plan *plan, orw_value *value)
{
    *orw_map_slot_pointer(plan->arena, &plan->inputs, value) = value;
    if (!orw_dtype_is_float(plan->from) || !orw_dtype_is_integer(orw_innermost_dtype(value->type))) {
        *orw_map_slot_pointer(plan->arena, &plan->data, value) = value;
    }
}

static void pass_dependence(orw_type_plan *plan, orw_map *set, const orw_node *node)
{
    const orw_op_row *row = orw_node_row(node);
    bool depends = !row || row->bodies || row->traits & ORW_RANDOM;
    for (size_t i = 0; !depends && i < node->input_count; i++) {
        bool is_unread = i < 2 && row->kernel.unread >> i & 1;
        depends = !is_unread && has(set, node->inputs[i].value);
    }
    for (size_t i = 0; depends && i < node->output_count; i++) {
        if (node->outputs[i]) {
            *orw_map_slot_pointer(plan->arena, set, node->outputs[i]) = node->outputs[i];
        }
    }
}

static void find_data(orw_type_plan *plan)
{
    for (size_t i = 0; i < plan->flows.count; i++) {
        if (orw_is_weight(plan->flows.items[i]->constant)) {
            mark_source(plan, plan->flows.items[i]->value);
        }
    }
    for (size_t i = 0; i < plan->graphs.count; i++) {
        const orw_graph *graph = plan->graphs.items[i];
        for (size_t k = 0; k < graph->inputs.count; k++) {
            mark_source(plan, graph->inputs.items[k]->use.value);
        }
        for (const orw_node *node = graph->first; node; node = node->next) {
            pass_dependence(plan, &plan->data, node);
            pass_dependence(plan, &plan->inputs, node);
        }
    }
}

static bool any_is_data(const orw_type_plan *plan, const orw_flows *flows)
{
    for (size_t i = 0; i < flows->count; i++) {
        if (has(&plan->data, flows->items[i]->value)) {
            return true;
        }
    }
    return false;
}

/* Integers that hold only sizes take whichever type saves Casts, and so do floats that are only moved. */
static bool wants_new(const orw_type_plan *plan, const orw_group *group)
{
    if (!group->node || group->numeric & (ORW_CASTS | ORW_FILLS)) {
        return false;
    }
    if (!orw_dtype_is_float(plan->from)) {
        return any_is_data(plan, &group->read);
    }
    for (size_t i = 0; i < group->read.count; i++) {
        if (orw_is_weight(group->read.items[i]->constant)) {
            return true;
        }
    }
    return !(group->numeric & ORW_MOVES);
}

void orw_find_wants(orw_type_plan *plan)
{
    find_data(plan);
    for (size_t i = 0; i < plan->groups.count; i++) {
        plan->groups.items[i]->wants_new |= wants_new(plan, plan->groups.items[i]);
    }
}

static bool casts_to_integer(const orw_group *group)
{
    const orw_value *result = group->numeric & ORW_CASTS ? orw_node_output(group->node, 0) : NULL;
    return result && orw_dtype_is_integer(orw_type_dtype(result->type));
}

static void add_positions(orw_type_plan *plan, orw_flows *pending, const orw_flows *flows)
{
    for (size_t i = 0; i < flows->count; i++) {
        orw_flow *flow = flows->items[i];
        if (!flow->is_position && !has(&plan->data, flow->value)) {
            flow->is_position = true;
            ORW_PUSH(plan->arena, pending, flow);
        }
    }
}

/* Floats that stand for sizes, scales and angles must be exact all the way from the integers that they come from. */
void orw_hold_positions(orw_type_plan *plan)
{
    orw_flows pending = {0};
    for (size_t i = 0; i < plan->groups.count; i++) {
        orw_group *group = plan->groups.items[i];
        if (!group->node) {
            continue;
        }
        bool is_parameter = group->hold == ORW_HELD_QUIETLY;
        bool needs_exact = group->numeric & ORW_NEEDS_EXACT || casts_to_integer(group) || is_parameter;
        if (needs_exact && !any_is_data(plan, &group->read)) {
            orw_group_hold(group, ORW_HELD_FOR_POSITIONS, NULL);
            add_positions(plan, &pending, &group->read);
        }
    }
    while (pending.count > 0) {
        orw_group *maker = pending.items[--pending.count]->maker;
        if (maker->node) {
            orw_group_hold(maker, ORW_HELD_FOR_POSITIONS, NULL);
            add_positions(plan, &pending, &maker->read);
        }
        if (maker->node && maker->numeric & ORW_CASTS && orw_flow_of(plan, orw_node_input(maker->node, 0))) {
            orw_group *source = orw_reader_at(plan, maker->node->inputs);
            orw_group_hold(source, ORW_HELD_FOR_POSITIONS, NULL);
            add_positions(plan, &pending, &source->read);
        }
    }
}

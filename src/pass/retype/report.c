/* Says what a plan changed, and what kept its type and why. */
#include "pass/retype/plan.h"

#include "base/escape.h"
#include "ir/constant.h"
#include "pass/bodies.h"

enum {
    NAMED_NODES = 3 /* for each reason, unless the user asks for them all */
};

static const char *const reasons[ORW_HOLD_COUNT] = {
    [ORW_HELD_BY_USER] = "as asked",
    [ORW_HELD_BY_SIGNATURE] = "since the operator is not known to take the new type",
    [ORW_HELD_FOR_QUANTIZATION] = "since runtimes compute on the quantised inputs",
    [ORW_HELD_FOR_POSITIONS] = "to keep sizes and positions exact",
    [ORW_HELD_FOR_CONSTANT] = "for a constant that is too large or too small",
    [ORW_HELD_FOR_RANGE] = "for values that were measured too large",
    [ORW_HELD_FOR_PRECISION] = "where rounding was measured to cost too much",
    [ORW_HELD_ON_SUSPICION] = "for powers, sums or counts that may overflow",
};

static const char *describe(orw_arena *arena, const orw_group *group)
{
    const char *path = orw_node_path(arena, group->node);
    const orw_flow *culprit = group->culprit;
    if (group->hold == ORW_HELD_FOR_CONSTANT && culprit) {
        return orw_format(arena, "%s ('%s' is %.3g)", path, culprit->value->name, culprit->magnitude);
    }
    if (group->hold == ORW_HELD_FOR_RANGE && culprit) {
        return orw_format(arena, "%s ('%s' reaches %.3g)", path, culprit->value->name, culprit->magnitude);
    }
    return path;
}

static bool is_first_of_node(orw_arena *arena, orw_map *seen, const orw_group *group)
{
    if (!group->node || group->read.count + group->made.count == 0) {
        return false;
    }
    void **slot = orw_map_slot_pointer(arena, seen, group->node);
    bool is_first = !*slot;
    *slot = group->node;
    return is_first;
}

static void report_hold(const orw_type_plan *plan, orw_map *seen, orw_hold hold)
{
    orw_buffer names = {.arena = plan->arena};
    size_t most = plan->context->explain ? SIZE_MAX : NAMED_NODES;
    size_t count = 0;
    for (size_t i = 0; i < plan->groups.count; i++) {
        const orw_group *group = plan->groups.items[i];
        if (group->hold == hold && is_first_of_node(plan->arena, seen, group) && count++ < most) {
            orw_buffer_printf(&names, "%s%s", count > 1 ? ", " : "", describe(plan->arena, group));
        }
    }
    if (count > most) {
        orw_buffer_printf(&names, " and %zu more, which --explain lists", count - most);
    }
    if (count > 0) {
        orw_note(plan->context->diags, "retype", "kept %zu node%s in %s %s: %s", count, orw_plural(count),
                 orw_dtype_name(plan->from), reasons[hold], orw_buffer_text(&names));
    }
}

static void warn_of_ports(const orw_type_plan *plan, const orw_declarations *ports, const char *side)
{
    for (size_t i = 0; i < ports->count; i++) {
        const orw_declaration *port = ports->items[i];
        if (orw_innermost_dtype(port->type) == plan->from && !orw_value_constant(port->use.value)) {
            orw_warning(plan->context->diags, "type-kept", plan->model->path,
                        "%s '%s' stays %s, since it may not fit %s", side, port->use.value->name,
                        orw_dtype_name(plan->from), orw_dtype_name(plan->to));
        }
    }
}

static size_t count_changed_nodes(const orw_type_plan *plan)
{
    orw_map seen = {0};
    size_t count = 0;
    for (size_t i = 0; i < plan->groups.count; i++) {
        count += plan->groups.items[i]->is_new && is_first_of_node(plan->arena, &seen, plan->groups.items[i]);
    }
    return count;
}

void orw_report_types(const orw_type_plan *plan)
{
    orw_diags *diags = plan->context->diags;
    size_t nodes = count_changed_nodes(plan);
    orw_note(diags, "retype", "%s to %s: %zu node%s and %zu constant%s; %zu Cast%s added, %zu removed",
             orw_dtype_name(plan->from), orw_dtype_name(plan->to), nodes, orw_plural(nodes), plan->converted_constants,
             orw_plural(plan->converted_constants), plan->added_casts, orw_plural(plan->added_casts),
             plan->removed_casts);
    if (plan->clamped_constants > 0) {
        orw_note(diags, "retype", "clamped %zu constant%s of masks and open bounds", plan->clamped_constants,
                 orw_plural(plan->clamped_constants));
    }
    orw_map seen = {0};
    for (orw_hold hold = ORW_HELD_BY_USER; hold < ORW_HOLD_COUNT && !plan->retyping->is_weights_only; hold++) {
        report_hold(plan, &seen, hold);
    }
    if (plan->retyping->changes_interface) {
        warn_of_ports(plan, &plan->model->graph->inputs, "input");
        warn_of_ports(plan, &plan->model->graph->outputs, "output");
    }
}

/* Holds the groups at the old type where values would, or might, leave the range of the new. */
#include "pass/retype/plan.h"

#include "ir/constant.h"
#include "op/row.h"
#include "pass/bodies.h"
#include "pass/retype/constants.h"

/* What was measured must fit this many times over, since other inputs will give other values. */
#define HEADROOM 2
/* An integer factor from here on, as in a hash, takes ordinary token numbers out of int32. */
#define LARGE_FACTOR 0x1p16

static bool is_widening(const orw_type_plan *plan)
{
    return orw_dtype_of(plan->to)->bits > orw_dtype_of(plan->from)->bits;
}

static orw_status refuse_unfit_integer(const orw_type_plan *plan, const orw_flow *flow)
{
    for (const orw_use *use = flow->value->uses; use; use = use->next) {
        const orw_group *reader = orw_reader_at(plan, use);
        if (!reader->hold && reader->node) {
            orw_diag *diag = orw_node_report(plan->context->diags, ORW_ERROR, "cannot-retype", reader->node,
                                             "reads '%s', whose magnitude %.0f does not fit %s", flow->value->name,
                                             flow->magnitude, orw_dtype_name(plan->to));
            orw_diag_help(diag, "--keep-node keeps it, and what it feeds, in %s", orw_dtype_name(plan->from));
            return ORW_REFUSED;
        }
    }
    return ORW_OK;
}

static bool squares(const orw_group *group)
{
    return orw_node_is(group->node, "Mul") && group->read.count == 2 && group->read.items[0] == group->read.items[1];
}

static bool casts_large_number(const orw_type_plan *plan, const orw_group *group)
{
    orw_value *source = group->numeric & ORW_CASTS ? orw_node_input(group->node, 0) : NULL;
    orw_dtype dtype = source ? orw_type_dtype(source->type) : ORW_BOOL;
    if (dtype == plan->from || orw_dtype_of(dtype)->bits < 32) {
        return false;
    }
    const orw_tensor *constant = orw_value_constant(source);
    if (constant) {
        return orw_constant_magnitude(plan->arena, constant) > orw_range_of(plan->to)->largest;
    }
    return orw_dtype_is_float(dtype) || !orw_map_get_pointer(&plan->inputs, source); /* a size, or a product of sizes */
}

static bool has_large_factor(const orw_group *group)
{
    for (size_t i = 0; orw_node_is(group->node, "Mul") && i < group->read.count; i++) {
        if (group->read.items[i]->constant && group->read.items[i]->magnitude >= LARGE_FACTOR) {
            return true;
        }
    }
    return false;
}

/* Of the floats, only float16 has so narrow a range that ordinary models leave it. */
static bool is_suspect(const orw_type_plan *plan, const orw_flow *flow)
{
    const orw_group *maker = flow->maker;
    if (plan->retyping->is_thorough || !maker->node) {
        return false;
    }
    if (plan->to != ORW_FLOAT16) {
        return plan->to == ORW_INT32 && flow->magnitude < 0 && has_large_factor(maker);
    }
    if (maker->numeric & ORW_COUNTS || casts_large_number(plan, maker)) {
        return true;
    }
    return flow->magnitude < 0 && (maker->numeric & ORW_GROWS || squares(maker));
}

static void judge_computed(orw_type_plan *plan, orw_flow *flow)
{
    const char *key = orw_value_key(plan->arena, flow->value);
    const double *measured = orw_map_get(&plan->retyping->magnitudes, key);
    if (measured) {
        flow->magnitude = *measured;
    }

    if (flow->is_sentinel) {
        return;
    }
    if (flow->magnitude * HEADROOM > orw_range_of(plan->to)->largest) {
        flow->risk = ORW_UNFIT;
        orw_group_hold(flow->maker, ORW_HELD_FOR_RANGE, flow);
    } else if (is_suspect(plan, flow)) {
        flow->risk = ORW_SUSPECT;
        orw_group_hold(flow->maker, ORW_HELD_ON_SUSPICION, flow);
    }
}

/* Dividing by a constant tames nothing for certain. */
static bool tames(const orw_type_plan *plan, const orw_group *group)
{
    for (size_t i = 0; i < group->read.count; i++) {
        if (group->read.items[i]->constant && orw_operator_is(orw_node_operator(group->node), ORW_ELEMENTWISE)) {
            return false;
        }
    }
    return group->numeric & ORW_TAMES && orw_dtype_is_float(plan->from);
}

/* A measurement clears a flow that a large value feeds, but not one whose size depends on what was not measured. */
static void pass_risk(orw_type_plan *plan, orw_flows *pending, orw_group *reader, const orw_flow *flow)
{
    const orw_flow *culprit = flow->constant || !flow->maker->culprit ? flow : flow->maker->culprit;
    orw_hold hold = flow->risk == ORW_UNFIT ? ORW_HELD_FOR_RANGE : ORW_HELD_ON_SUSPICION;
    hold = culprit->constant ? ORW_HELD_FOR_CONSTANT : hold;
    orw_group_hold(reader, hold, hold == ORW_HELD_FOR_RANGE && flow->magnitude >= 0 ? flow : culprit);
    const orw_flows *results = orw_group_results(reader);
    for (size_t i = 0; reader->node && !tames(plan, reader) && i < results->count; i++) {
        orw_flow *result = results->items[i];
        if (result->risk < flow->risk && (flow->risk == ORW_SUSPECT || result->magnitude < 0)) {
            result->risk = flow->risk;
            orw_group_hold(result->maker, hold, culprit);
            ORW_PUSH(plan->arena, pending, result);
        }
    }
}

/* A mere suspicion ends at a product or an output, or one sum would hold all the rest of the model. */
static void spread_risks(orw_type_plan *plan)
{
    orw_flows pending = {0};
    for (size_t i = plan->flows.count; i-- > 0;) {
        if (plan->flows.items[i]->risk) {
            ORW_PUSH(plan->arena, &pending, plan->flows.items[i]);
        }
    }
    while (pending.count > 0) {
        const orw_flow *flow = pending.items[--pending.count];
        for (const orw_use *use = flow->value->uses; use; use = use->next) {
            orw_group *reader = orw_reader_at(plan, use);
            bool ends_suspicion = !reader->node || reader->numeric & ORW_MULTIPLIES;
            if (!orw_ignores_elements(reader, use) && (flow->risk == ORW_UNFIT || flow->constant || !ends_suspicion)) {
                pass_risk(plan, &pending, reader, flow);
            }
        }
    }
}

static orw_status judge_flows(orw_type_plan *plan)
{
    for (size_t i = 0; i < plan->flows.count; i++) {
        orw_flow *flow = plan->flows.items[i];
        if (flow->constant) {
            orw_judge_constant(plan, flow);
        }
        if (flow->constant && flow->risk) {
            orw_group_hold(flow->maker, ORW_HELD_FOR_CONSTANT, flow);
        }
        if (flow->risk == ORW_UNFIT && !orw_dtype_is_float(plan->to) && !plan->retyping->is_weights_only) {
            ORW_TRY(refuse_unfit_integer(plan, flow));
        }
    }
    for (size_t i = 0; i < plan->flows.count; i++) {
        if (!plan->flows.items[i]->constant) {
            judge_computed(plan, plan->flows.items[i]);
        }
    }
    return ORW_OK;
}

/* Runtimes fuse such a node with those around it into one on integers, which a Cast between them would prevent. */
static bool reads_only_dequantized(const orw_group *group)
{
    bool found = false;
    for (size_t i = 0; i < group->read.count; i++) {
        const orw_node *producer = group->read.items[i]->value->producer;
        bool is_dequantized = producer && orw_operator_is(orw_node_operator(producer), ORW_QUANTIZES);
        if (!is_dequantized && !group->read.items[i]->constant) {
            return false;
        }
        found |= is_dequantized;
    }
    return found;
}

static void hold_quantized(const orw_type_plan *plan)
{
    for (size_t i = 0; i < plan->groups.count; i++) {
        orw_group *group = plan->groups.items[i];
        if (group->node && !(group->numeric & (ORW_MOVES | ORW_CASTS)) && reads_only_dequantized(group)) {
            orw_group_hold(group, ORW_HELD_FOR_QUANTIZATION, NULL);
        }
    }
}

static void hold_imprecise(const orw_type_plan *plan)
{
    orw_map imprecise = {0};
    for (size_t i = 0; i < plan->retyping->imprecise.count; i++) {
        *orw_map_slot_pointer(plan->arena, &imprecise, plan->retyping->imprecise.items[i]) = &imprecise;
    }
    for (size_t i = 0; i < plan->groups.count; i++) {
        orw_group *group = plan->groups.items[i];
        if (group->node && orw_map_get_pointer(&imprecise, group->node)) {
            orw_group_hold(group, ORW_HELD_FOR_PRECISION, NULL);
        }
    }
}

orw_status orw_find_hazards(orw_type_plan *plan)
{
    if (is_widening(plan)) {
        for (size_t i = 0; i < plan->groups.count; i++) {
            plan->groups.items[i]->wants_new = true;
        }
        return ORW_OK;
    }
    orw_find_wants(plan);
    if (orw_dtype_of(plan->to)->bits == 16 && !plan->retyping->is_thorough) {
        orw_hold_positions(plan);
        hold_quantized(plan);
    }
    orw_foresee_overflows(plan);
    ORW_TRY(judge_flows(plan));
    if (!plan->retyping->is_weights_only) {
        spread_risks(plan);
    }
    hold_imprecise(plan);
    return ORW_OK;
}

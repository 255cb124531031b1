/* Finds the groups that want the new type, and holds those where it would overflow or ruin a position. */
#include "pass/retype/plan.h"

#include "ir/constant.h"
#include "op/row.h"
#include "pass/bodies.h"
#include "pass/retype/constants.h"

#include <float.h>
#include <math.h>

/* What was measured must fit this many times over, since other inputs will give other values. */
#define HEADROOM 2

typedef struct number_range {
    orw_dtype dtype;
    double largest;
    double smallest; /* below it, rounding errs by more than about 1% */
    double mask;     /* the size of a mask constant: two of them and a score still add up to a finite number */
} number_range;

static const number_range ranges[] = {
    {ORW_FLOAT16, 65504, 0x1p-18, 28672},
    {ORW_BFLOAT16, 0x1.FEp127, 0x1p-127, 0x1p126},
    {ORW_FLOAT, FLT_MAX, 0x1p-143, 0x1p126},
    {ORW_INT32, INT32_MAX, 0, 0},
};

static const number_range *range_of(const orw_type_plan *plan)
{
    size_t i = 0;
    while (i + 1 < ORW_COUNT(ranges) && ranges[i].dtype != plan->to) {
        i++;
    }
    return &ranges[i];
}

static bool is_widening(const orw_type_plan *plan)
{
    return orw_dtype_of(plan->to)->bits > orw_dtype_of(plan->from)->bits;
}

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
static void hold_positions(orw_type_plan *plan)
{
    orw_flows pending = {0};
    for (size_t i = 0; i < plan->groups.count; i++) {
        orw_group *group = plan->groups.items[i];
        bool is_parameter = group->node && group->hold == ORW_HELD_QUIETLY;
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

static const orw_flows *results_of(const orw_group *group)
{
    return group->cast_result ? &group->cast_result->made : &group->made;
}

static bool ignores_elements(const orw_group *group, const orw_use *use)
{
    const orw_op_row *row = use->node ? orw_node_row(use->node) : NULL;
    size_t index = use->node ? (size_t)(use - use->node->inputs) : 0;
    const orw_value *result = group->numeric & ORW_CASTS ? orw_node_output(group->node, 0) : NULL;
    return (row && index < 2 && row->kernel.unread >> index & 1) ||
           (result && orw_type_dtype(result->type) == ORW_BOOL);
}

/* The flows that a huge constant reaches, if it ends only in bounds or, with `is_mask`, in operators that absorb it. */
static bool trace_sentinel(orw_type_plan *plan, orw_flows *reached, orw_flow *constant, bool is_mask)
{
    unsigned passing = ORW_MOVES | (is_mask ? ORW_CARRIES_MASK : 0);
    constant->visit = ++plan->visits;
    ORW_PUSH(plan->arena, reached, constant);
    for (size_t i = 0; i < reached->count; i++) {
        for (const orw_use *use = reached->items[i]->value->uses; use; use = use->next) {
            const orw_group *reader = orw_reader_at(plan, use);
            bool is_bound = reader->numeric & ORW_TAKES_BOUNDS && use != use->node->inputs;
            if (is_bound || ignores_elements(reader, use) || (is_mask && reader->numeric & ORW_ABSORBS_MASK)) {
                continue;
            }
            const orw_flows *results = results_of(reader);
            if (results->count == 0 || !(reader->numeric & passing || reader->cast_result)) {
                return false;
            }
            for (size_t k = 0; k < results->count; k++) {
                if (results->items[k]->visit != plan->visits) {
                    results->items[k]->visit = plan->visits;
                    ORW_PUSH(plan->arena, reached, results->items[k]);
                }
            }
        }
    }
    return true;
}

static bool clamp_if_sentinel(orw_type_plan *plan, orw_flow *flow, bool is_mask)
{
    orw_flows reached = {0};
    if (!trace_sentinel(plan, &reached, flow, is_mask)) {
        return false;
    }
    if (is_mask && !orw_constant_is_mask(plan->arena, flow->constant, range_of(plan)->mask)) {
        return false;
    }
    for (size_t i = 0; i < reached.count; i++) {
        reached.items[i]->is_sentinel = true;
    }
    flow->limit = is_mask ? range_of(plan)->mask : range_of(plan)->largest;
    return true;
}

static bool fits(const orw_type_plan *plan, const orw_flow *flow)
{
    if (flow->magnitude == -(double)INT32_MIN && plan->to == ORW_INT32) {
        return orw_constant_is_mask(plan->arena, flow->constant, INT32_MAX); /* only the negative one fits */
    }
    return flow->magnitude <= range_of(plan)->largest;
}

/* An epsilon that became 0 would no longer guard its division. A bias that is all but 0 does no harm. */
static bool vanishes(const orw_type_plan *plan, const orw_flow *flow)
{
    bool is_bias = flow->constant->rank == 1 && flow->constant->dims[0] > 1;
    return flow->magnitude > 0 && flow->magnitude < range_of(plan)->smallest && !is_bias;
}

static void judge_constant(orw_type_plan *plan, orw_flow *flow)
{
    flow->magnitude = orw_constant_magnitude(plan->arena, flow->constant);
    if (flow->magnitude < 0) {
        orw_group_hold(flow->maker, ORW_HELD_QUIETLY, NULL); /* it is faulty, which the check will report */
    } else if (fits(plan, flow)) {
        flow->risk = vanishes(plan, flow) ? ORW_SUSPECT : ORW_SAFE;
    } else if (!clamp_if_sentinel(plan, flow, false) &&
               !(orw_dtype_is_float(plan->to) && clamp_if_sentinel(plan, flow, true))) {
        flow->risk = ORW_UNFIT;
    }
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
        return orw_constant_magnitude(plan->arena, constant) > range_of(plan)->largest;
    }
    return orw_dtype_is_float(dtype) || !has(&plan->inputs, source); /* a size, or a product of sizes */
}

/* Only float16 has so narrow a range that ordinary models leave it. */
static bool is_suspect(const orw_type_plan *plan, const orw_flow *flow)
{
    const orw_group *maker = flow->maker;
    if (plan->to != ORW_FLOAT16 || plan->retyping->is_thorough || !maker->node) {
        return false;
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
    flow->magnitude = measured ? *measured : -1;

    if (flow->is_sentinel) {
        return;
    }
    if (flow->magnitude * HEADROOM > range_of(plan)->largest) {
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
    const orw_flows *results = results_of(reader);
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
            if (!ignores_elements(reader, use) && (flow->risk == ORW_UNFIT || flow->constant || !ends_suspicion)) {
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
            judge_constant(plan, flow);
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
    find_data(plan);
    for (size_t i = 0; i < plan->groups.count; i++) {
        plan->groups.items[i]->wants_new |= is_widening(plan) || wants_new(plan, plan->groups.items[i]);
    }
    if (is_widening(plan)) {
        return ORW_OK;
    }
    if (orw_dtype_of(plan->to)->bits == 16 && !plan->retyping->is_thorough) {
        hold_positions(plan);
    }
    ORW_TRY(judge_flows(plan));
    if (!plan->retyping->is_weights_only) {
        spread_risks(plan);
    }
    hold_imprecise(plan);
    return ORW_OK;
}

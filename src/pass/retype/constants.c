/* Judges whether each constant fits the new type, or may be clamped to it. A large one is read piece by piece. */
#include "pass/retype/constants.h"

#include "ir/payload.h"
#include "op/row.h"

#include <assert.h>
#include <float.h>
#include <math.h>

static const orw_number_range ranges[] = {
    {ORW_FLOAT16, 65504, 0x1p-18, 28672},
    {ORW_BFLOAT16, 0x1.FEp127, 0x1p-127, 0x1p126},
    {ORW_FLOAT, FLT_MAX, 0x1p-143, 0x1p126},
    {ORW_INT32, INT32_MAX, 0, 0},
};

const orw_number_range *orw_range_of(orw_dtype dtype)
{
    size_t i = 0;
    while (i + 1 < ORW_COUNT(ranges) && ranges[i].dtype != dtype) {
        i++;
    }
    assert(ranges[i].dtype == dtype);
    return &ranges[i];
}

static size_t count_in(orw_bytes piece, orw_dtype dtype)
{
    return piece.size / (size_t)(orw_dtype_of(dtype)->bits / 8);
}

double orw_constant_magnitude(orw_arena *arena, const orw_tensor *tensor)
{
    orw_arena *scratch = orw_arena_new(arena);
    orw_pieces pieces = orw_pieces_of(scratch, tensor);
    double largest = 0;
    for (orw_bytes piece; orw_pieces_next(&pieces, &piece);) {
        largest = fmax(largest, orw_bulk_magnitude(piece.data, count_in(piece, tensor->dtype), tensor->dtype));
    }
    orw_arena_free(scratch);
    return pieces.has_failed ? -1 : largest;
}

/* Whether all its finite elements beyond `limit` are negative. */
static bool exceeds_only_below(orw_arena *arena, const orw_tensor *tensor, double limit)
{
    orw_arena *scratch = orw_arena_new(arena);
    orw_pieces pieces = orw_pieces_of(scratch, tensor);
    bool is_mask = true;
    for (orw_bytes piece; is_mask && orw_pieces_next(&pieces, &piece);) {
        const orw_tensor part = {.dtype = tensor->dtype, .data = (void *)piece.data};
        for (size_t i = 0, count = count_in(piece, tensor->dtype); i < count; i++) {
            double element = orw_tensor_get_double(&part, i);
            is_mask &= !(element > limit && isfinite(element));
        }
    }
    orw_arena_free(scratch);
    return is_mask;
}

const orw_flows *orw_group_results(const orw_group *group)
{
    return group->cast_result ? &group->cast_result->made : &group->made;
}

bool orw_ignores_elements(const orw_group *group, const orw_use *use)
{
    const orw_op_row *row = use->node ? orw_node_row(use->node) : NULL;
    size_t index = use->node ? (size_t)(use - use->node->inputs) : 0;
    const orw_value *result = group->numeric & ORW_CASTS ? orw_node_output(group->node, 0) : NULL;
    return (row && index < 2 && row->kernel.unread >> index & 1) ||
           (result && orw_type_dtype(result->type) == ORW_BOOL);
}

/* A bound on positions is open at either end, but a minimum only if it is low, and a maximum only if it is high. */
static bool is_open_bound(const orw_group *reader, const orw_use *use, bool is_negative)
{
    if (!(reader->numeric & ORW_TAKES_BOUNDS) || use == use->node->inputs) {
        return false;
    }
    bool is_minimum = use == use->node->inputs + 1;
    return reader->numeric & ORW_MOVES || is_minimum == is_negative;
}

/* The flows that a huge constant reaches, if it ends only in bounds or, with `is_mask`, in operators that absorb it. */
static bool trace_sentinel(orw_type_plan *plan, orw_flows *reached, orw_flow *constant, bool is_mask)
{
    unsigned passing = ORW_MOVES | (is_mask ? ORW_CARRIES_MASK : 0);
    bool is_negative = exceeds_only_below(plan->arena, constant->constant, orw_range_of(plan->to)->largest);
    constant->visit = ++plan->visits;
    ORW_PUSH(plan->arena, reached, constant);
    for (size_t i = 0; i < reached->count; i++) {
        for (const orw_use *use = reached->items[i]->value->uses; use; use = use->next) {
            const orw_group *reader = orw_reader_at(plan, use);
            bool is_bound = is_open_bound(reader, use, is_negative);
            if (is_bound || orw_ignores_elements(reader, use) || (is_mask && reader->numeric & ORW_ABSORBS_MASK)) {
                continue;
            }
            const orw_flows *results = orw_group_results(reader);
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
    if (is_mask && !exceeds_only_below(plan->arena, flow->constant, orw_range_of(plan->to)->mask)) {
        return false;
    }
    for (size_t i = 0; i < reached.count; i++) {
        reached.items[i]->is_sentinel = true;
    }
    flow->limit = is_mask ? orw_range_of(plan->to)->mask : orw_range_of(plan->to)->largest;
    return true;
}

static bool fits(const orw_type_plan *plan, const orw_flow *flow)
{
    if (flow->magnitude == -(double)INT32_MIN && plan->to == ORW_INT32) {
        return exceeds_only_below(plan->arena, flow->constant, INT32_MAX); /* only the negative one fits */
    }
    return flow->magnitude <= orw_range_of(plan->to)->largest;
}

/* An epsilon that became 0 would no longer guard its division. A bias that is all but 0 does no harm. */
static bool vanishes(const orw_type_plan *plan, const orw_flow *flow)
{
    bool is_bias = flow->constant->rank == 1 && flow->constant->dims[0] > 1;
    return flow->magnitude > 0 && flow->magnitude < orw_range_of(plan->to)->smallest && !is_bias;
}

void orw_judge_constant(orw_type_plan *plan, orw_flow *flow)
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

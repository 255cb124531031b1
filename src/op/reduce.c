/* Operators that combine the elements along axes. */
#include "op/row.h"

#include "op/kernel/cursor.h"
#include "op/kernel/scalar.h"

#include <assert.h>
#include <math.h>

static orw_list without_axes(orw_site *site, orw_list shape, orw_list axes)
{
    bool keeps = orw_site_int(site, "keepdims", 1);
    if (axes.count < 0) {
        if (!keeps) {
            return ORW_NO_LIST;
        }
        return orw_list_filled(site->arena, shape.count, orw_unknown());
    }
    bool is_reduced[ORW_MAX_RANK] = {false};
    for (int i = 0; i < axes.count; i++) {
        assert(axes.items[i].number >= 0 && axes.items[i].number < shape.count);
        is_reduced[axes.items[i].number] = true;
    }
    int kept = 0;
    for (int i = 0; i < shape.count; i++) {
        if (keeps || !is_reduced[i]) {
            shape.items[kept++] = is_reduced[i] ? orw_number(1) : shape.items[i];
        }
    }
    return orw_list_part(shape, 0, kept);
}

static void infer_reduce(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    if (orw_site_has(site, "axes") && orw_site_list(site, "axes").count != 0) {
        /* Runtimes let a scalar pass whatever the axes. */
        orw_give_shape(site, 0, shape.count == 0 ? shape : without_axes(site, shape, orw_site_axes(site, shape.count)));
    } else if (orw_site_int(site, "noop_with_empty_axes", 0)) {
        orw_keep_shape(site);
    } else {
        orw_give_shape(
            site, 0, orw_list_filled(site->arena, orw_site_int(site, "keepdims", 1) ? shape.count : 0, orw_number(1)));
    }
}

/* Exporters count a tensor's elements as the product of its shape. */
static void infer_reduce_product(orw_site *site)
{
    infer_reduce(site);
    orw_give_elements(site, ORW_LIST(orw_list_product(site->arena, orw_site_elements(site, 0))));
}

static void infer_reduce_to_index(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    int axis = orw_site_main_axis(site, shape.count);
    orw_give_shape(site, 0, without_axes(site, shape, axis < 0 ? ORW_NO_LIST : ORW_LIST(orw_number(axis))));
}

/* Those from L2 on take only floats here, since the specification does not say how they round. */
enum reduction {
    SUM,
    MEAN,
    PRODUCT,
    MAX,
    MIN,
    L1,
    SUM_SQUARE,
    L2,
    LOG_SUM,
    LOG_SUM_EXP
};

/* The elements that make one result: `count` steps of `cursor`, from `base` on. */
typedef struct group {
    const orw_tensor *input;
    orw_cursor cursor;
    size_t base, count;
} group;

static size_t next_member(group *members)
{
    return members->base + orw_cursor_next(&members->cursor);
}

/* NaN if a member is. */
static double real_extreme(group *members, bool largest)
{
    double best = largest ? -INFINITY : INFINITY;
    for (size_t i = 0; i < members->count; i++) {
        best = orw_combine_reals(largest ? ORW_DO_MAX : ORW_DO_MIN, best,
                                 orw_real_at(members->input, next_member(members)));
    }
    return best;
}

static double term(enum reduction reduction, double x, double shift)
{
    switch (reduction) {
    case L1:
        return fabs(x);
    case SUM_SQUARE:
    case L2:
        return x * x;
    case LOG_SUM_EXP:
        return exp(x - shift);
    default:
        return x;
    }
}

static double reduce_reals(enum reduction reduction, group *members)
{
    if (reduction == MAX || reduction == MIN) {
        return real_extreme(members, reduction == MAX);
    }
    double shift = 0;
    if (reduction == LOG_SUM_EXP) {
        shift = real_extreme(members, true);
    }
    if (!isfinite(shift)) {
        shift = 0;
    }
    double total = reduction == PRODUCT;
    for (size_t i = 0; i < members->count; i++) {
        double x = term(reduction, orw_real_at(members->input, next_member(members)), shift);
        if (reduction == PRODUCT) {
            total *= x;
        } else {
            total += x;
        }
    }
    switch (reduction) {
    case MEAN:
        return total / (double)members->count;
    case L2:
        return sqrt(total);
    case LOG_SUM:
    case LOG_SUM_EXP:
        return log(total) + shift;
    default:
        return total;
    }
}

/* The position of the extreme among members, of which there must be one. */
static size_t find_extreme(size_t *offset, group *members, bool largest, bool last)
{
    const orw_tensor *input = members->input;
    orw_operation beats = largest ? ORW_DO_GREATER : ORW_DO_LESS;
    orw_operation beats_or_ties = ORW_DO_LESS_OR_EQUAL;
    if (largest) {
        beats_or_ties = ORW_DO_GREATER_OR_EQUAL;
    }
    orw_operation test = last ? beats_or_ties : beats;
    size_t position = 0;
    assert(members->count > 0);
    *offset = next_member(members);
    for (size_t i = 1; i < members->count; i++) {
        size_t at = next_member(members);
        int64_t wins = orw_combine_reals(test, orw_real_at(input, at), orw_real_at(input, *offset)) != 0;
        if (!orw_dtype_is_float(input->dtype)) {
            orw_combine_integers(&wins, test, input->dtype, orw_tensor_get_int(input, at),
                                 orw_tensor_get_int(input, *offset));
        }
        if (wins) {
            position = i;
        }
        if (wins) {
            *offset = at;
        }
    }
    return position;
}

static void integer_extreme(orw_tensor *result, size_t index, group *members, bool largest)
{
    if (members->count > 0) {
        size_t offset;
        find_extreme(&offset, members, largest, false);
        orw_copy_elements(result, index, members->input, offset, 1);
    } else if (result->dtype == ORW_BOOL) {
        orw_tensor_set_int(result, index, !largest);
    } else {
        orw_tensor_set_double(result, index, largest ? -INFINITY : INFINITY); /* which saturates */
    }
}

/* Refuses an overflow, at which some runtimes wrap and others saturate. */
static bool integer_total(orw_tensor *result, size_t index, enum reduction reduction, group *members)
{
    if (reduction >= L2 || !orw_real_fits(result->dtype, reduce_reals(reduction == MEAN ? SUM : reduction, members))) {
        return false;
    }
    uint64_t total = reduction == PRODUCT;
    for (size_t i = 0; i < members->count; i++) {
        size_t at = next_member(members);
        uint64_t x = (uint64_t)orw_tensor_get_int(members->input, at);
        if (reduction == L1 && orw_real_at(members->input, at) < 0) {
            x = 0 - x;
        }
        if (reduction == SUM_SQUARE) {
            x *= x;
        }
        if (reduction == PRODUCT) {
            total *= x;
        } else {
            total += x;
        }
    }
    int64_t number;
    int64_t divisor = reduction == MEAN ? (int64_t)members->count : 1;
    if (!orw_combine_integers(&number, ORW_DO_DIVIDE, result->dtype, (int64_t)total, divisor)) {
        return false;
    }
    orw_tensor_set_int(result, index, number);
    return true;
}

static bool reduce_group(orw_tensor *result, size_t index, enum reduction reduction, group *members)
{
    bool is_extreme = reduction == MAX || reduction == MIN;
    if (orw_dtype_is_float(result->dtype)) {
        double number = reduce_reals(reduction, members);
        orw_real_put(result, index, number);
        /* Runtimes differ on whether a NaN wins, and on the mean of nothing. */
        return !isnan(number) || (!is_extreme && members->count > 0);
    }
    if (!is_extreme) {
        return integer_total(result, index, reduction, members);
    }
    integer_extreme(result, index, members, reduction == MAX);
    return true;
}

/* Divides the input's axes between `members` and `bases`, which visits the groups. Returns the result's shape. */
static orw_shape form_groups(group *members, orw_cursor *bases, const orw_operands *call, uint64_t axes)
{
    const orw_tensor *input = call->inputs[0];
    bool keeps = orw_operand_int(call, "keepdims", 1);
    orw_shape shape = {0};
    members->input = input;
    members->count = 1;
    orw_cursor_start(&members->cursor, 0);
    orw_cursor_start(bases, 0);
    for (int i = 0; i < input->rank; i++) {
        bool reduced = axes >> i & 1;
        orw_cursor_add(reduced ? &members->cursor : bases, input->dims[i], orw_extent(input, i + 1, input->rank));
        members->count *= reduced ? (size_t)input->dims[i] : 1;
        if (keeps || !reduced) {
            shape.dims[shape.rank++] = reduced ? 1 : input->dims[i];
        }
    }
    return shape;
}

static bool compute_reduce(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    uint64_t axes;
    if (!orw_resolve_axes(&axes, orw_operand_list(call, "axes"), input->rank)) {
        return false;
    }
    group members;
    orw_cursor bases;
    bool all = !axes && !orw_operand_int(call, "noop_with_empty_axes", 0);
    orw_shape shape = form_groups(&members, &bases, call, all ? UINT64_MAX : axes);
    orw_tensor *result = orw_new_output(call, input->dtype, &shape);
    if (!result) {
        return false;
    }
    for (size_t i = 0, count = orw_element_count(result); i < count; i++) {
        members.base = orw_cursor_next(&bases);
        if (!reduce_group(result, i, (enum reduction)call->kernel->variant, &members)) {
            return false;
        }
    }
    return result;
}

static bool compute_locate_extreme(const orw_operands *call)
{
    int axis;
    if (!orw_resolve_axis(&axis, orw_operand_int(call, "axis", 0), call->inputs[0]->rank)) {
        return false;
    }
    group members;
    orw_cursor bases;
    orw_shape shape = form_groups(&members, &bases, call, UINT64_C(1) << axis);
    bool last = orw_operand_int(call, "select_last_index", 0);
    orw_tensor *result = NULL;
    if (members.count > 0) {
        result = orw_new_output(call, ORW_INT64, &shape);
    }
    if (!result) {
        return false;
    }
    for (size_t i = 0, count = orw_element_count(result); i < count; i++) {
        size_t offset;
        members.base = orw_cursor_next(&bases);
        if (isnan(real_extreme(&members, true))) {
            return false;
        }
        orw_tensor_set_int(result, i, (int64_t)find_extreme(&offset, &members, call->kernel->variant == MAX, last));
    }
    return result;
}

const orw_op_row orw_reduce_rows[] = {
    {"ArgMax", infer_reduce_to_index, {compute_locate_extreme, MAX}, .traits = ORW_SELECTS},
    {"ArgMin", infer_reduce_to_index, {compute_locate_extreme, MIN}, .traits = ORW_SELECTS},
    {"ReduceL1", infer_reduce, {compute_reduce, L1}, .numeric = ORW_GROWS},
    {"ReduceL2", infer_reduce, {compute_reduce, L2}},
    {"ReduceLogSum", infer_reduce, {compute_reduce, LOG_SUM}},
    {"ReduceLogSumExp", infer_reduce, {compute_reduce, LOG_SUM_EXP}},
    {"ReduceMax", infer_reduce, {compute_reduce, MAX}, .traits = ORW_SELECTS | ORW_USES_LIMITS},
    {"ReduceMean", infer_reduce, {compute_reduce, MEAN}},
    {"ReduceMin", infer_reduce, {compute_reduce, MIN}, .traits = ORW_SELECTS | ORW_USES_LIMITS},
    {"ReduceProd", infer_reduce_product, {compute_reduce, PRODUCT}, .numeric = ORW_GROWS},
    {"ReduceSum", infer_reduce, {compute_reduce, SUM}, .numeric = ORW_GROWS},
    {"ReduceSumSquare", infer_reduce, {compute_reduce, SUM_SQUARE}, .numeric = ORW_GROWS},
    {0},
};

const orw_op_row orw_microsoft_reduce_rows[] = {
    {"QLinearReduceMean", infer_reduce, .dtypes = "A"},
    {0},
};

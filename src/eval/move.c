/* Kernels that rearrange, repeat or cut out elements in a regular pattern. */
#include "eval/cursor.h"

static int64_t stride_of(const orw_tensor *tensor, int axis)
{
    return orw_extent(tensor, axis + 1, tensor->rank);
}

static bool copy_result(const orw_operands *call, const orw_shape *shape, orw_cursor *cursor)
{
    orw_tensor *result = orw_new_output(call, call->inputs[0]->dtype, shape);
    if (result) {
        orw_copy_strided(result, call->inputs[0], cursor);
    }
    return result;
}

static bool transpose(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    orw_int_list order = orw_operand_list(call, "perm");
    orw_shape shape = {.rank = input->rank};
    uint64_t seen;
    if (order.items && (order.count != (size_t)input->rank || !orw_resolve_axes(&seen, order, input->rank))) {
        return false;
    }
    orw_cursor cursor;
    orw_cursor_start(&cursor, 0);
    for (int i = 0; i < input->rank; i++) {
        int axis = order.items ? (int)order.items[i] : input->rank - 1 - i;
        if (axis < 0) {
            return false;
        }
        shape.dims[i] = input->dims[axis];
        orw_cursor_add(&cursor, shape.dims[i], stride_of(input, axis));
    }
    return copy_result(call, &shape, &cursor);
}

static bool expand(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    orw_shape shape;
    if (!orw_shape_from_list(&shape, orw_operand_list(call, "shape")) ||
        !orw_shape_broadcast(&shape, input->rank, input->dims)) {
        return false;
    }
    orw_cursor cursor;
    orw_cursor_broadcast(&cursor, &shape, input->rank, input->dims);
    return copy_result(call, &shape, &cursor);
}

static bool tile(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    orw_int_list repeats = orw_operand_list(call, "repeats");
    orw_shape shape = {.rank = input->rank};
    if (repeats.count != (size_t)input->rank) {
        return false;
    }
    orw_cursor cursor;
    orw_cursor_start(&cursor, 0);
    for (int i = 0; i < input->rank; i++) {
        if (repeats.items[i] < 0 || __builtin_mul_overflow(repeats.items[i], input->dims[i], &shape.dims[i])) {
            return false;
        }
        orw_cursor_add(&cursor, repeats.items[i], 0);
        orw_cursor_add(&cursor, input->dims[i], stride_of(input, i));
    }
    return copy_result(call, &shape, &cursor);
}

/* The part of one axis that a slice takes. */
typedef struct window {
    int64_t start, step, count;
} window;

static int64_t clamp_index(int64_t index, int64_t size, int64_t low, int64_t high)
{
    index = index < 0 ? index + size : index;
    index = index < low ? low : index;
    return index > high ? high : index;
}

static bool find_window(window *out, int64_t size, int64_t start, int64_t end, int64_t step)
{
    /* Going backwards, some runtimes read the largest number as "to the first element". */
    if (step == 0 || (step < 0 && (end == INT64_MAX || end == INT32_MAX))) {
        return false;
    }
    int64_t last = step > 0 ? size : size - 1;
    start = clamp_index(start, size, 0, last);
    end = clamp_index(end, size, step > 0 ? 0 : -1, last);
    int64_t distance = step > 0 ? end - start : start - end;
    int64_t further = distance > 0 ? (distance - 1) / step : 0;
    *out = (window){start, further ? step : 1, distance > 0 ? 1 + (further < 0 ? -further : further) : 0};
    return true;
}

static void whole_windows(window *windows, const orw_tensor *input)
{
    for (int i = 0; i < input->rank; i++) {
        windows[i] = (window){0, 1, input->dims[i]};
    }
}

static const orw_tensor *cut(const orw_operands *call, const window *windows)
{
    const orw_tensor *input = call->inputs[0];
    orw_shape shape = {.rank = input->rank};
    orw_cursor cursor;
    orw_cursor_start(&cursor, 0);
    for (int i = 0; i < input->rank; i++) {
        shape.dims[i] = windows[i].count;
        cursor.offset += windows[i].count ? windows[i].start * stride_of(input, i) : 0;
        orw_cursor_add(&cursor, windows[i].count, windows[i].step * stride_of(input, i));
    }
    return copy_result(call, &shape, &cursor) ? call->evaluation->outputs[0] : NULL;
}

static bool slice(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    orw_int_list starts = orw_operand_list(call, "starts");
    orw_int_list ends = orw_operand_list(call, "ends");
    orw_int_list axes = orw_operand_list(call, "axes");
    orw_int_list steps = orw_operand_list(call, "steps");
    uint64_t seen;
    if (ends.count != starts.count || (axes.items && axes.count != starts.count) ||
        (steps.items && steps.count != starts.count) || !orw_resolve_axes(&seen, axes, input->rank)) {
        return false;
    }
    window windows[ORW_EVAL_RANK] = {0};
    whole_windows(windows, input);
    for (size_t i = 0; i < starts.count; i++) {
        int axis;
        if (!orw_resolve_axis(&axis, axes.items ? axes.items[i] : (int64_t)i, input->rank) ||
            !find_window(&windows[axis], input->dims[axis], starts.items[i], ends.items[i],
                         steps.items ? steps.items[i] : 1)) {
            return false;
        }
    }
    return cut(call, windows);
}

/* The sizes of the parts, one for each output, or NULL. */
static const int64_t *split_sizes(const orw_operands *call, int64_t total)
{
    int64_t count = (int64_t)call->evaluation->output_count;
    orw_int_list given = orw_operand_list(call, "split");
    int64_t asked = orw_operand_int(call, "num_outputs", 0);
    if (given.items) {
        return given.count == (size_t)count && !asked ? given.items : NULL;
    }
    if (asked ? asked != count : total % count != 0) {
        return NULL;
    }
    int64_t *sizes = ORW_ARRAY(call->arena, int64_t, (size_t)count);
    int64_t each = total / count + (total % count != 0);
    for (int64_t i = 0; i < count; i++) {
        sizes[i] = i + 1 < count ? each : total - i * each;
    }
    return sizes;
}

static bool split(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    int axis;
    if (!orw_resolve_axis(&axis, orw_operand_int(call, "axis", 0), input->rank)) {
        return false;
    }
    const int64_t *sizes = split_sizes(call, input->dims[axis]);
    window windows[ORW_EVAL_RANK] = {0};
    whole_windows(windows, input);
    int64_t rest = input->dims[axis];
    /* Backwards, since cut() leaves each part in the first output. */
    for (size_t i = call->evaluation->output_count; sizes && i-- > 0;) {
        if (sizes[i] < 0 || sizes[i] > rest) {
            return false;
        }
        rest -= sizes[i];
        windows[axis] = (window){rest, 1, sizes[i]};
        call->evaluation->outputs[i] = cut(call, windows);
    }
    return sizes && rest == 0;
}

static bool join_shape(orw_shape *shape, const orw_tensor *part, int axis)
{
    for (int i = 0; i < part->rank && part->rank == shape->rank; i++) {
        if (i != axis && part->dims[i] != shape->dims[i]) {
            return false;
        }
    }
    return part->rank == shape->rank &&
           !__builtin_add_overflow(shape->dims[axis], part->dims[axis], &shape->dims[axis]);
}

static bool concat(const orw_operands *call)
{
    orw_shape shape = orw_shape_of(call->inputs[0]);
    int axis;
    bool fits = orw_resolve_axis(&axis, orw_operand_int(call, "axis", 1), shape.rank);
    for (size_t i = 1; fits && i < call->input_count; i++) {
        fits = join_shape(&shape, call->inputs[i], axis);
    }
    orw_tensor *result = fits ? orw_new_output(call, call->inputs[0]->dtype, &shape) : NULL;
    for (size_t row = 0, to = 0, count = result ? orw_element_count(result) : 0; to < count; row++) {
        for (size_t i = 0; i < call->input_count; i++) {
            size_t length = (size_t)orw_extent(call->inputs[i], axis, shape.rank);
            orw_copy_run(result, to, call->inputs[i], row * length, length);
            to += length;
        }
    }
    return result;
}

static bool trilu(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    orw_int_list given = orw_operand_list(call, "k");
    orw_shape shape = orw_shape_of(input);
    if (shape.rank < 2 || (given.items && given.count != 1)) {
        return false;
    }
    int64_t k = given.items ? given.items[0] : 0;
    int64_t rows = shape.dims[shape.rank - 2];
    int64_t columns = shape.dims[shape.rank - 1];
    bool upper = orw_operand_int(call, "upper", 1);
    orw_tensor *result = orw_new_output(call, input->dtype, &shape);
    for (int64_t i = 0, count = result ? orw_tensor_count(result) : 0; i < count; i++) {
        int64_t diagonal = i % columns - i / columns % rows;
        if (upper ? diagonal >= k : diagonal <= k) {
            orw_copy_run(result, (size_t)i, input, (size_t)i, 1);
        }
    }
    return result;
}

const orw_kernel orw_move_kernels[] = {
    {"Concat", concat},         {"Expand", expand},       {"Slice", slice}, {"Split", split},
    {"Tile", tile, .since = 6}, {"Transpose", transpose}, {"Trilu", trilu}, {0},
};

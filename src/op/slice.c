/* Operators that cut a tensor up along its axes. */
#include "op/row.h"

#include "op/kernel/cursor.h"

#include <inttypes.h>

/* Exporters write this or more for "to the end", so no axis is taken to be longer. */
static const int64_t far_end = INT32_MAX;

/* A bound of a forward slice, as a position from 0 to `size`. */
static orw_element clamp_position(orw_arena *arena, orw_element bound, orw_element size)
{
    if (!orw_is_number(size) && orw_is_number(bound) && (bound.number >= far_end || bound.number <= -far_end)) {
        if (bound.number > 0) {
            return size;
        }
        return orw_number(0);
    }
    if (orw_size_is_natural(bound)) {
        return orw_size_min(arena, bound, size);
    }
    if (!orw_is_number(bound)) {
        return orw_unknown();
    }
    return orw_size_max(arena, orw_size_add(arena, size, bound), orw_number(0));
}

typedef struct cut {
    orw_element first, count;
} cut;

static cut cut_forwards(orw_arena *arena, orw_element size, orw_element start, orw_element end, int64_t step)
{
    orw_element first = clamp_position(arena, start, size);
    orw_element span =
        orw_size_max(arena, orw_size_subtract(arena, clamp_position(arena, end, size), first), orw_number(0));
    return (cut){first, orw_size_divide_up(arena, span, orw_number(step))};
}

/* Going backwards is going forwards through the mirror image, in which position p is -1 - p. ONNX Runtime takes
 * the far end for the near one here, and the two clamp a start before the first element differently from NumPy. */
static cut cut_backwards(orw_arena *arena, orw_element size, orw_element start, orw_element end, int64_t step)
{
    if (!orw_is_number(start) || !orw_is_number(end) || end.number >= far_end || step == INT64_MIN ||
        (start.number < -1 && !orw_size_is_natural(orw_size_add(arena, size, start)))) {
        return (cut){orw_unknown(), orw_unknown()};
    }
    cut mirrored = cut_forwards(arena, size, orw_number(-1 - start.number), orw_number(-1 - end.number), -step);
    orw_element last = orw_size_subtract(arena, size, orw_number(1));
    return (cut){orw_size_subtract(arena, last, mirrored.first), mirrored.count};
}

static cut cut_axis(orw_site *site, orw_element size, orw_element start, orw_element end, orw_element step)
{
    if (orw_is_exactly(step, 0)) {
        orw_give_fault(site, "has a step of 0");
    }
    if (!orw_is_number(step) || step.number == 0) {
        return (cut){orw_unknown(), orw_unknown()};
    }
    if (step.number > 0) {
        return cut_forwards(site->arena, size, start, end, step.number);
    }
    return cut_backwards(site->arena, size, start, end, step.number);
}

/* For a cut along the first axis. */
static orw_list cut_rows(orw_site *site, cut made, orw_element step)
{
    orw_list data = orw_site_cells(site, 0);
    if (data.count < 0 || !orw_is_number(made.first) || !orw_is_number(made.count)) {
        return ORW_NO_LIST;
    }
    orw_list shape = orw_site_shape(site, 0);
    int64_t width = shape.count == 2 ? shape.items[1].number : 1;
    orw_list picked = {0};
    for (int64_t i = 0; i < made.count.number; i++) {
        int64_t start = (made.first.number + i * step.number) * width;
        picked = orw_list_join(site->arena, picked, orw_list_part(data, start, start + width));
    }
    return picked;
}

static void infer_slice(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    orw_list starts = orw_site_list(site, "starts");
    orw_list ends = orw_site_list(site, "ends");
    orw_list axes = orw_site_axes(site, shape.count);
    if (!orw_site_has(site, "axes") && starts.count >= 0) {
        axes = orw_list_part(axes, 0, starts.count);
    }
    orw_list steps = orw_site_list_or(site, "steps", axes.count, 1);
    orw_list elements = ORW_NO_LIST;
    for (int i = 0; i < axes.count; i++) {
        orw_element *size = &shape.items[axes.items[i].number];
        cut made = cut_axis(site, *size, orw_list_at(starts, i), orw_list_at(ends, i), orw_list_at(steps, i));
        *size = made.count;
        if (axes.count == 1 && size == shape.items) {
            elements = cut_rows(site, made, orw_list_at(steps, i));
        } else {
            elements = ORW_NO_LIST;
        }
    }
    if (axes.count < 0) {
        shape = orw_list_filled(site->arena, shape.count, orw_unknown());
    }
    orw_give_shape(site, 0, shape);
    orw_give_elements(site, elements);
}

static void infer_split(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    int axis = orw_site_main_axis(site, shape.count);
    int64_t count = site->node->output_count;
    if (axis < 0 || count == 0) {
        return;
    }
    orw_element whole = shape.items[axis];
    orw_list sizes = orw_site_list(site, "split");
    bool is_even = !orw_site_has(site, "split") || sizes.count == 0;
    if (!is_even && sizes.count >= 0 &&
        (sizes.count != count || orw_size_differs(orw_list_sum(site->arena, sizes), whole))) {
        orw_give_fault(site, "cannot split axis %d of %s into %" PRId64 " parts of sizes %s", axis,
                       orw_list_describe(site->arena, shape), count, orw_list_describe(site->arena, sizes));
    }
    if (is_even && site->schema->since < 18 && orw_is_number(whole) && whole.number % count != 0) {
        orw_give_fault(site, "cannot split axis %d of %s into %" PRId64 " equal parts", axis,
                       orw_list_describe(site->arena, shape), count);
    }
    orw_element part = orw_size_divide_up(site->arena, whole, orw_number(count));
    orw_element last = part;
    if (site->schema->since >= 18) {
        last = orw_size_subtract(site->arena, whole, orw_size_multiply(site->arena, part, orw_number(count - 1)));
    }
    for (int64_t i = 0; i < count; i++) {
        orw_element even = i + 1 < count ? part : last;
        shape.items[axis] = is_even ? even : orw_list_at(sizes, i);
        orw_give_shape(site, (size_t)i, shape);
    }
}

/* The part of one axis that a slice takes. */
typedef struct window {
    int64_t start, step, count;
} window;

static int64_t clamp_index(int64_t index, int64_t size, int64_t low, int64_t high)
{
    if (index < 0) {
        index += size;
    }
    if (index < low) {
        index = low;
    }
    return index > high ? high : index;
}

static bool find_window(window *out, int64_t size, int64_t start, int64_t end, int64_t step)
{
    /* Going backwards, some runtimes read the largest number as "to the first element". */
    if (step == 0 || (step < 0 && (end == INT64_MAX || end == INT32_MAX))) {
        return false;
    }
    if (step > 0) {
        start = clamp_index(start, size, 0, size);
        end = clamp_index(end, size, 0, size);
    } else {
        start = clamp_index(start, size, 0, size - 1);
        end = clamp_index(end, size, -1, size - 1);
    }
    int64_t distance = step > 0 ? end - start : start - end;
    *out = (window){start, 1, 0};
    if (distance > 0) {
        out->count = 1 + imaxabs((distance - 1) / step);
    }
    if (out->count > 1) {
        out->step = step; /* otherwise it may be so large that a stride would overflow */
    }
    return true;
}

static void whole_windows(window *windows, const orw_tensor *input)
{
    for (int i = 0; i < input->rank; i++) {
        windows[i] = (window){0, 1, input->dims[i]};
    }
}

static const orw_tensor *copy_windows(const orw_operands *call, const window *windows)
{
    const orw_tensor *input = call->inputs[0];
    orw_shape shape = {.rank = input->rank};
    orw_cursor cursor;
    orw_cursor_start(&cursor, 0);
    for (int i = 0; i < input->rank; i++) {
        shape.dims[i] = windows[i].count;
        cursor.offset += windows[i].count ? windows[i].start * orw_stride_of(input, i) : 0;
        orw_cursor_add(&cursor, windows[i].count, windows[i].step * orw_stride_of(input, i));
    }
    if (!orw_copy_output(call, &shape, &cursor)) {
        return NULL;
    }
    return call->evaluation->outputs[0];
}

static bool compute_slice(const orw_operands *call)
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
    return copy_windows(call, windows);
}

/* The sizes of the parts, one for each output, or NULL. */
static const int64_t *split_sizes(const orw_operands *call, int64_t total)
{
    int64_t count = (int64_t)call->evaluation->output_count;
    orw_int_list given = orw_operand_list(call, "split");
    int64_t asked = orw_operand_int(call, "num_outputs", 0);
    if (given.items) {
        if (given.count == (size_t)count && !asked) {
            return given.items;
        }
        return NULL;
    }
    if ((asked && asked != count) || (!asked && total % count != 0)) {
        return NULL;
    }
    int64_t *sizes = ORW_ARRAY(call->arena, int64_t, (size_t)count);
    int64_t each = total / count + (total % count != 0);
    for (int64_t i = 0; i < count; i++) {
        sizes[i] = i + 1 < count ? each : total - i * each;
    }
    return sizes;
}

static bool compute_split(const orw_operands *call)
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
    /* Backwards, since copy_windows() leaves each part in the first output. */
    for (size_t i = call->evaluation->output_count; sizes && i-- > 0;) {
        if (sizes[i] < 0 || sizes[i] > rest) {
            return false;
        }
        rest -= sizes[i];
        windows[axis] = (window){rest, 1, sizes[i]};
        call->evaluation->outputs[i] = copy_windows(call, windows);
    }
    return sizes && rest == 0;
}

static const char *split_conflict(const orw_node *node, const orw_schema *schema)
{
    const orw_attribute *count = orw_node_attribute(node, "num_outputs");
    if (!orw_schema_attribute(schema, "num_outputs") || (count && count->reference)) {
        return NULL;
    }
    if (!count == !orw_node_input(node, 1)) {
        return "either input 'split' or attribute 'num_outputs'";
    }
    if (count && count->i < node->output_count) {
        return "a 'num_outputs' that covers its outputs";
    }
    return NULL;
}

const orw_op_row orw_slice_rows[] = {
    {"Slice",
     infer_slice,
     {compute_slice},
     .ranks = ORW_RANKS({"starts", 1, 1}, {"ends", 1, 1}),
     .numeric = ORW_MOVES | ORW_TAKES_BOUNDS},
    {"Split",
     infer_split,
     {compute_split},
     .conflict = split_conflict,
     .limits = ORW_LIMITS({"num_outputs", .least = 1, .most = INT64_MAX}),
     .numeric = ORW_MOVES},
    {0},
};

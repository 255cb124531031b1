/* Operators that join tensors along an axis. */
#include "op/row.h"

#include "op/kernel/cursor.h"

/* ONNX Runtime skips empty inputs whatever their other sizes, and exporters rely on it. */
static void concat_onto(orw_site *site, orw_list shape, orw_list next, int axis)
{
    bool is_skipped = orw_list_contains(shape, 0) || orw_list_contains(next, 0);
    bool fits = next.count < 0 || next.count == shape.count;
    for (int i = 0; fits && i < shape.count; i++) {
        fits = i == axis || !orw_size_differs(shape.items[i], orw_list_at(next, i));
    }
    if (!fits && is_skipped) {
        site->is_uncertain = true;
    } else if (!fits) {
        orw_give_fault(site, "cannot join shapes %s and %s along axis %d", orw_list_describe(site->arena, shape),
                       orw_list_describe(site->arena, next), axis);
    }
    for (int i = 0; i < shape.count; i++) {
        orw_element size = orw_list_at(next, i);
        if (i == axis) {
            shape.items[i] = orw_size_add(site->arena, shape.items[i], size);
        } else {
            shape.items[i] = orw_size_either(shape.items[i], size);
        }
    }
}

/* Joins the inputs at `from`, `from + stride`, ... */
static void give_joined(orw_site *site, size_t from, size_t stride)
{
    size_t ranked = from;
    while (ranked < site->node->input_count && orw_site_shape(site, ranked).count < 0) {
        ranked += stride;
    }
    orw_list shape = orw_site_shape(site, ranked);
    int axis = orw_site_main_axis(site, shape.count);
    if (axis < 0) {
        return;
    }
    for (size_t i = from; i < site->node->input_count; i += stride) {
        if (i != ranked) {
            concat_onto(site, shape, orw_site_shape(site, i), axis);
        }
    }
    orw_give_shape(site, 0, shape);
}

static void infer_concat(orw_site *site)
{
    give_joined(site, 0, 1);
    orw_list elements = {0};
    for (size_t i = 0; elements.count >= 0 && i < site->node->input_count; i++) {
        elements = orw_list_join(site->arena, elements, orw_site_elements(site, i));
    }
    orw_give_elements(site, elements);
}

/* The result's scale and zero point come first, and each part has its own after it. */
static void infer_quantized_concat(orw_site *site)
{
    give_joined(site, 2, 3);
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

static bool compute_concat(const orw_operands *call)
{
    orw_shape shape = orw_shape_of(call->inputs[0]);
    int axis;
    bool fits = orw_resolve_axis(&axis, orw_operand_int(call, "axis", 1), shape.rank);
    for (size_t i = 1; fits && i < call->input_count; i++) {
        fits = join_shape(&shape, call->inputs[i], axis);
    }
    if (!fits) {
        return false;
    }
    orw_tensor *result = orw_new_output(call, call->inputs[0]->dtype, &shape);
    if (!result) {
        return false;
    }
    for (size_t row = 0, to = 0, count = orw_element_count(result); to < count; row++) {
        for (size_t i = 0; i < call->input_count; i++) {
            size_t length = (size_t)orw_extent(call->inputs[i], axis, shape.rank);
            orw_copy_elements(result, to, call->inputs[i], row * length, length);
            to += length;
        }
    }
    return result;
}

const orw_op_row orw_concat_rows[] = {
    {"Concat", infer_concat, {compute_concat}, .numeric = ORW_MOVES},
    {0},
};

const orw_op_row orw_microsoft_concat_rows[] = {
    {"QLinearConcat", infer_quantized_concat, .dtypes = "B"},
    {0},
};

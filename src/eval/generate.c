/* Kernels that make a tensor from attributes, a shape or a few numbers. */
#include "eval/cursor.h"

#include <math.h>

static const orw_tensor *load_attribute(const orw_operands *call, const orw_attribute *attribute)
{
    const orw_tensor *tensor = orw_tensor_load(call->arena, orw_attribute_tensor(call->arena, attribute));
    return tensor && tensor->rank <= ORW_EVAL_RANK ? tensor : NULL;
}

static bool constant(const orw_operands *call)
{
    const orw_evaluation *evaluation = call->evaluation;
    const orw_tensor *value = evaluation->attribute_count == 1 ? load_attribute(call, evaluation->attributes) : NULL;
    if (!value) {
        return false;
    }
    orw_shape shape = orw_shape_of(value);
    return orw_output_view(call, value, &shape);
}

static bool constant_of_shape(const orw_operands *call)
{
    const orw_attribute *given = orw_operand_attribute(call, "value");
    const orw_tensor *value = given ? load_attribute(call, given) : orw_tensor_scalar(call->arena, ORW_FLOAT, NULL);
    orw_shape shape;
    if (!value || orw_element_count(value) != 1 || orw_dtype_of(value->dtype)->bits % 8 != 0 ||
        !orw_shape_from_list(&shape, orw_operand_list(call, "input"))) {
        return false;
    }
    orw_tensor *result = orw_new_output(call, value->dtype, &shape);
    for (size_t i = 0, count = result ? orw_element_count(result) : 0; i < count; i++) {
        orw_copy_run(result, i, value, 0, 1);
    }
    return result;
}

static int64_t clamp_axis(int64_t axis, int rank)
{
    if (axis < 0) {
        return axis < -rank ? 0 : axis + rank;
    }
    return axis < rank ? axis : rank;
}

static bool shape_of(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    int64_t start = clamp_axis(orw_operand_int(call, "start", 0), input->rank);
    int64_t end = clamp_axis(orw_operand_int(call, "end", input->rank), input->rank);
    call->evaluation->outputs[0] =
        start < end ? orw_tensor_vector(call->arena, ORW_INT64, (size_t)(end - start), input->dims + start)
                    : orw_tensor_vector(call->arena, ORW_INT64, 0, NULL);
    return true;
}

static bool size_of(const orw_operands *call)
{
    int64_t count = orw_tensor_count(call->inputs[0]);
    call->evaluation->outputs[0] = orw_tensor_scalar(call->arena, ORW_INT64, &count);
    return true;
}

static bool eye_like(const orw_operands *call)
{
    orw_shape shape = orw_shape_of(call->inputs[0]);
    int64_t dtype = orw_operand_int(call, "dtype", call->inputs[0]->dtype);
    int64_t k = orw_operand_int(call, "k", 0);
    bool fits = shape.rank == 2 && dtype > 0 && dtype < ORW_DTYPE_COUNT && orw_dtype_of((orw_dtype)dtype)->ordinary;
    orw_tensor *result = fits ? orw_new_output(call, (orw_dtype)dtype, &shape) : NULL;
    for (int64_t i = 0, count = result ? orw_tensor_count(result) : 0; i < count; i++) {
        orw_tensor_set_int(result, (size_t)i, i % shape.dims[1] - i / shape.dims[1] == k);
    }
    return result;
}

static bool integer_range(const orw_operands *call)
{
    int64_t start = orw_tensor_get_int(call->inputs[0], 0);
    int64_t delta = orw_tensor_get_int(call->inputs[2], 0);
    int64_t span;
    if (delta == 0 || __builtin_sub_overflow(orw_tensor_get_int(call->inputs[1], 0), start, &span) ||
        span == INT64_MIN) {
        return false;
    }
    int64_t count = (span < 0) == (delta < 0) ? span / delta + (span % delta != 0) : 0;
    orw_tensor *result = orw_new_output(call, call->inputs[0]->dtype, &(orw_shape){1, {count}});
    for (int64_t i = 0; result && i < count; i++) {
        orw_tensor_set_int(result, (size_t)i, start + i * delta);
    }
    return result;
}

/* Runtimes count in float or in double, and multiply or add up. The result stands only if none of that matters. */
static bool real_range(const orw_operands *call)
{
    double start = orw_real_at(call->inputs[0], 0);
    double limit = orw_real_at(call->inputs[1], 0);
    double delta = orw_real_at(call->inputs[2], 0);
    bool narrow = call->inputs[0]->dtype != ORW_DOUBLE;
    double steps = ceil((limit - start) / delta);
    if (!isfinite(steps) || steps > INT32_MAX || (narrow && steps != ceil((float)(limit - start) / delta))) {
        return false;
    }
    int64_t count = steps > 0 ? (int64_t)steps : 0;
    orw_tensor *result = orw_new_output(call, call->inputs[0]->dtype, &(orw_shape){1, {count}});
    double sum = start;
    for (int64_t i = 0; result && i < count; i++) {
        double number = start + (double)i * delta;
        if (fabs(sum - number) > 1e-6 * fmax(fabs(start), fabs(limit))) {
            return false;
        }
        orw_real_put(result, (size_t)i, number);
        sum = narrow ? (float)(sum + delta) : sum + delta;
    }
    return result;
}

static bool range(const orw_operands *call)
{
    for (size_t i = 0; i < call->input_count; i++) {
        if (orw_element_count(call->inputs[i]) != 1) {
            return false;
        }
    }
    return orw_dtype_is_float(call->inputs[0]->dtype) ? real_range(call) : integer_range(call);
}

const orw_kernel orw_generate_kernels[] = {
    {"Constant", constant},
    {"ConstantOfShape", constant_of_shape},
    {"EyeLike", eye_like, .unread = 1},
    {"Range", range},
    {"Shape", shape_of, .unread = 1},
    {"Size", size_of, .unread = 1},
    {0},
};

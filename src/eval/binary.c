/* Kernels that combine several tensors position by position, with broadcasting. */
#include "eval/cursor.h"
#include "eval/scalar.h"

#include <math.h>

typedef struct pairing {
    orw_operation operation;
    const orw_tensor *a, *b;
    orw_cursor in_a, in_b;
    orw_tensor *result;
    size_t count;
} pairing;

static bool pair_reals(pairing *pair)
{
    bool truncates = orw_dtype_is_integer(pair->result->dtype);
    for (size_t i = 0; i < pair->count; i++) {
        double a = orw_real_at(pair->a, orw_cursor_next(&pair->in_a));
        double b = orw_real_at(pair->b, orw_cursor_next(&pair->in_b));
        double number = orw_combine_reals(pair->operation, a, b);
        if (truncates && !orw_real_fits(pair->result->dtype, number)) {
            return false;
        }
        orw_real_put(pair->result, i, number);
    }
    return true;
}

static bool pair_integers(pairing *pair)
{
    for (size_t i = 0; i < pair->count; i++) {
        int64_t a = orw_tensor_get_int(pair->a, orw_cursor_next(&pair->in_a));
        int64_t b = orw_tensor_get_int(pair->b, orw_cursor_next(&pair->in_b));
        int64_t number;
        if (!orw_combine_integers(&number, pair->operation, pair->a->dtype, a, b)) {
            return false;
        }
        orw_tensor_set_int(pair->result, i, number);
    }
    return true;
}

/* Only Equal takes strings. */
static bool pair_strings(pairing *pair)
{
    for (size_t i = 0; i < pair->count; i++) {
        orw_bytes a = ((const orw_bytes *)pair->a->data)[orw_cursor_next(&pair->in_a)];
        orw_bytes b = ((const orw_bytes *)pair->b->data)[orw_cursor_next(&pair->in_b)];
        orw_tensor_set_int(pair->result, i, a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0));
    }
    return true;
}

/* The result becomes the first output. NULL to refuse. */
static const orw_tensor *combine(const orw_operands *call, orw_operation operation, const orw_tensor *a,
                                 const orw_tensor *b)
{
    orw_shape shape = orw_shape_of(a);
    pairing pair;
    pair.result = orw_shape_broadcast(&shape, b->rank, b->dims)
                      ? orw_new_output(call, operation >= ORW_DO_EQUAL ? ORW_BOOL : a->dtype, &shape)
                      : NULL;
    if (!pair.result) {
        return NULL;
    }
    pair.operation = operation;
    pair.a = a;
    pair.b = b;
    pair.count = orw_element_count(pair.result);
    orw_cursor_broadcast(&pair.in_a, &shape, a->rank, a->dims);
    orw_cursor_broadcast(&pair.in_b, &shape, b->rank, b->dims);
    if (orw_dtype_is_float(a->dtype) || orw_dtype_is_float(b->dtype)) {
        return pair_reals(&pair) ? pair.result : NULL;
    }
    return (a->dtype == ORW_STRING ? pair_strings(&pair) : pair_integers(&pair)) ? pair.result : NULL;
}

static bool binary(const orw_operands *call)
{
    /* Before opset 7 an `axis` chose another way of broadcasting. */
    return !orw_operand_attribute(call, "axis") &&
           combine(call, (orw_operation)call->variant, call->inputs[0], call->inputs[1]);
}

static bool modulo(const orw_operands *call)
{
    orw_operation operation = orw_operand_int(call, "fmod", 0) ? ORW_DO_REMAINDER : ORW_DO_MODULO;
    return combine(call, operation, call->inputs[0], call->inputs[1]);
}

static bool bit_shift(const orw_operands *call)
{
    bool left = orw_operand_says(call, "direction", "LEFT");
    const orw_tensor *places = call->inputs[1];
    /* Opset 28 gave a meaning to shifting by the type's width or more. */
    for (size_t i = 0, count = orw_element_count(places); call->evaluation->schema->since < 28 && i < count; i++) {
        if (orw_real_at(places, i) >= orw_dtype_of(places->dtype)->bits) {
            return false;
        }
    }
    return (left || orw_operand_says(call, "direction", "RIGHT")) &&
           combine(call, left ? ORW_DO_SHIFT_LEFT : ORW_DO_SHIFT_RIGHT, call->inputs[0], places);
}

static bool variadic(const orw_operands *call)
{
    const orw_tensor *total = call->inputs[0];
    orw_shape shape = orw_shape_of(total);
    bool done = orw_output_view(call, total, &shape);
    for (size_t i = 1; done && i < call->input_count; i++) {
        const orw_tensor *partial = total;
        total = combine(call, (orw_operation)call->variant, partial, call->inputs[i]);
        done = total != NULL;
        if (i > 1) {
            orw_discard(call->arena, partial->data, partial->size);
        }
    }
    return done;
}

static bool mean(const orw_operands *call)
{
    const orw_tensor *count = orw_tensor_scalar(call->arena, ORW_DOUBLE, &(double){(double)call->input_count});
    return variadic(call) && combine(call, ORW_DO_DIVIDE, call->evaluation->outputs[0], count);
}

static bool holds_infinity(const orw_tensor *tensor, double infinity)
{
    for (size_t i = 0, count = orw_element_count(tensor); i < count; i++) {
        if (orw_real_at(tensor, i) == infinity) {
            return true;
        }
    }
    return false;
}

static const orw_tensor *clip_side(const orw_operands *call, const orw_tensor *tensor, const char *name, bool upper)
{
    const orw_attribute *attribute = orw_operand_attribute(call, name);
    const orw_tensor *bound = attribute ? orw_attribute_tensor(call->arena, attribute) : orw_operand_input(call, name);
    if (!bound) {
        /* Runtimes differ on whether a missing bound is infinite or the largest finite number. */
        return holds_infinity(tensor, upper ? INFINITY : -INFINITY) ? NULL : tensor;
    }
    bool is_number = orw_element_count(bound) == 1 && !isnan(orw_real_at(bound, 0));
    return is_number ? combine(call, upper ? ORW_DO_MIN : ORW_DO_MAX, tensor, bound) : NULL;
}

static bool clip(const orw_operands *call)
{
    orw_shape shape = orw_shape_of(call->inputs[0]);
    const orw_tensor *raised = clip_side(call, call->inputs[0], "min", false);
    const orw_tensor *clipped = raised ? clip_side(call, raised, "max", true) : NULL;
    return clipped && orw_output_view(call, clipped, &shape);
}

static bool where(const orw_operands *call)
{
    const orw_tensor *const *inputs = call->inputs;
    orw_shape shape = orw_shape_of(inputs[0]);
    bool fits = orw_shape_broadcast(&shape, inputs[1]->rank, inputs[1]->dims) &&
                orw_shape_broadcast(&shape, inputs[2]->rank, inputs[2]->dims);
    orw_tensor *result = fits ? orw_new_output(call, inputs[1]->dtype, &shape) : NULL;
    if (!result) {
        return false;
    }
    orw_cursor cursors[3];
    for (size_t i = 0; i < ORW_COUNT(cursors); i++) {
        orw_cursor_broadcast(&cursors[i], &shape, inputs[i]->rank, inputs[i]->dims);
    }
    for (size_t i = 0, count = orw_element_count(result); i < count; i++) {
        size_t at[] = {orw_cursor_next(&cursors[0]), orw_cursor_next(&cursors[1]), orw_cursor_next(&cursors[2])};
        size_t chosen = orw_tensor_get_int(inputs[0], at[0]) ? 1 : 2;
        orw_copy_run(result, i, inputs[chosen], at[chosen], 1);
    }
    return true;
}

const orw_kernel orw_binary_kernels[] = {
    {"Add", binary, ORW_DO_ADD},
    {"And", binary, ORW_DO_AND},
    {"BitShift", bit_shift},
    {"BitwiseAnd", binary, ORW_DO_AND},
    {"BitwiseOr", binary, ORW_DO_OR},
    {"BitwiseXor", binary, ORW_DO_XOR},
    {"Clip", clip},
    {"Div", binary, ORW_DO_DIVIDE},
    {"Equal", binary, ORW_DO_EQUAL},
    {"Greater", binary, ORW_DO_GREATER},
    {"GreaterOrEqual", binary, ORW_DO_GREATER_OR_EQUAL},
    {"Less", binary, ORW_DO_LESS},
    {"LessOrEqual", binary, ORW_DO_LESS_OR_EQUAL},
    {"Max", variadic, ORW_DO_MAX},
    {"Mean", mean, ORW_DO_ADD},
    {"Min", variadic, ORW_DO_MIN},
    {"Mod", modulo},
    {"Mul", binary, ORW_DO_MULTIPLY},
    {"Or", binary, ORW_DO_OR},
    {"PRelu", binary, ORW_DO_LEAK, .since = 7},
    {"Pow", binary, ORW_DO_POWER},
    {"Sub", binary, ORW_DO_SUBTRACT},
    {"Sum", variadic, ORW_DO_ADD},
    {"Where", where},
    {"Xor", binary, ORW_DO_XOR},
    {0},
};

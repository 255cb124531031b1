/* Kernels that change the element type. */
#include "eval/cursor.h"
#include "eval/scalar.h"

static bool convert(orw_tensor *result, const orw_tensor *input)
{
    bool is_real = orw_dtype_is_float(input->dtype);
    bool truncates = is_real && orw_dtype_is_integer(result->dtype);
    bool keeps_top_bit = input->dtype == ORW_UINT64 && orw_dtype_is_float(result->dtype);
    for (size_t i = 0, count = orw_element_count(input); i < count; i++) {
        if (truncates && !orw_real_fits(result->dtype, orw_real_at(input, i))) {
            return false;
        }
        if (is_real || keeps_top_bit) {
            orw_real_put(result, i, orw_real_at(input, i));
        } else {
            orw_tensor_set_int(result, i, orw_tensor_get_int(input, i));
        }
    }
    return true;
}

static bool cast_to(const orw_operands *call, orw_dtype dtype)
{
    const orw_tensor *input = call->inputs[0];
    orw_shape shape = orw_shape_of(input);
    if (dtype == input->dtype) {
        return orw_output_view(call, input, &shape);
    }
    if (!orw_dtype_of(dtype)->ordinary || !orw_dtype_of(input->dtype)->ordinary) {
        return false;
    }
    orw_tensor *result = orw_new_output(call, dtype, &shape);
    return result && convert(result, input);
}

static bool cast(const orw_operands *call)
{
    int64_t to = orw_operand_int(call, "to", ORW_UNDEFINED);
    return to > ORW_UNDEFINED && to < ORW_DTYPE_COUNT && cast_to(call, (orw_dtype)to);
}

static bool cast_like(const orw_operands *call)
{
    return cast_to(call, call->inputs[1]->dtype);
}

const orw_kernel orw_cast_kernels[] = {
    {"Cast", cast},
    {"CastLike", cast_like, .unread = 2},
    {0},
};

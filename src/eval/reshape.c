/* Kernels that give the same elements another shape. */
#include "eval/kernel.h"

static bool identity(const orw_operands *call)
{
    orw_shape shape = orw_shape_of(call->inputs[0]);
    return orw_output_view(call, call->inputs[0], &shape);
}

static bool reshape(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    bool zero_copies = !orw_operand_int(call, "allowzero", 0);
    orw_shape shape;
    if (!orw_shape_from_list(&shape, orw_operand_list(call, "shape"))) {
        return false;
    }
    int64_t *open = NULL;
    int64_t known = 1;
    for (int i = 0; i < shape.rank; i++) {
        int64_t *size = &shape.dims[i];
        if (*size == -1 && !open) {
            open = size;
            continue;
        }
        if (*size == 0 && zero_copies) {
            *size = i < input->rank ? input->dims[i] : ORW_UNKNOWN;
        }
        if (*size < 0 || __builtin_mul_overflow(known, *size, &known)) {
            return false;
        }
    }
    if (open && known > 0) {
        *open = orw_tensor_count(input) / known;
    }
    return orw_output_view(call, input, &shape);
}

static bool flatten(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    int64_t given = orw_operand_int(call, "axis", 1);
    int axis = input->rank;
    if (given != input->rank && !orw_resolve_axis(&axis, given, input->rank)) {
        return false;
    }
    return orw_output_view(call, input,
                           &(orw_shape){2, {orw_extent(input, 0, axis), orw_extent(input, axis, input->rank)}});
}

static bool squeeze(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    orw_int_list axes = orw_operand_list(call, "axes");
    uint64_t chosen;
    if (!orw_resolve_axes(&chosen, axes, input->rank)) {
        return false;
    }
    orw_shape shape = {0};
    for (int i = 0; i < input->rank; i++) {
        bool is_one = input->dims[i] == 1;
        bool goes = axes.items ? chosen >> i & 1 : is_one;
        /* Runtimes differ on whether an empty list means every axis or none. */
        if (is_one ? axes.items && !axes.count : goes) {
            return false;
        }
        if (!goes) {
            shape.dims[shape.rank++] = input->dims[i];
        }
    }
    return orw_output_view(call, input, &shape);
}

static bool unsqueeze(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    orw_int_list axes = orw_operand_list(call, "axes");
    if (axes.count > (size_t)(ORW_EVAL_RANK - input->rank)) {
        return false;
    }
    orw_shape shape = {.rank = input->rank + (int)axes.count};
    uint64_t added;
    if (!orw_resolve_axes(&added, axes, shape.rank)) {
        return false;
    }
    for (int i = 0, next = 0; i < shape.rank; i++) {
        shape.dims[i] = added >> i & 1 ? 1 : input->dims[next++];
    }
    return orw_output_view(call, input, &shape);
}

const orw_kernel orw_reshape_kernels[] = {
    {"Flatten", flatten}, {"Identity", identity},   {"Reshape", reshape},
    {"Squeeze", squeeze}, {"Unsqueeze", unsqueeze}, {0},
};

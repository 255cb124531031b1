/* The kernel of Pad. */
#include "eval/cursor.h"

typedef enum pad_mode {
    CONSTANT,
    EDGE,
    REFLECT,
    WRAP,
    MODE_COUNT
} pad_mode;

typedef struct padding {
    pad_mode mode;
    int64_t before[ORW_EVAL_RANK], after[ORW_EVAL_RANK];
} padding;

static pad_mode read_mode(const orw_operands *call)
{
    static const char *const words[MODE_COUNT] = {"constant", "edge", "reflect", "wrap"};
    int mode = 0;
    while (mode < MODE_COUNT && !orw_operand_says(call, "mode", words[mode])) {
        mode++;
    }
    return (pad_mode)mode;
}

static bool read_padding(padding *out, const orw_operands *call)
{
    int rank = call->inputs[0]->rank;
    orw_int_list pads = orw_operand_list(call, "pads");
    orw_int_list axes = orw_operand_list(call, "axes");
    size_t count = axes.items ? axes.count : (size_t)rank;
    uint64_t seen;
    *out = (padding){.mode = read_mode(call)};
    if (out->mode == MODE_COUNT || pads.count != 2 * count || !orw_resolve_axes(&seen, axes, rank)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        size_t axis = axes.items ? (size_t)((axes.items[i] + rank) % rank) : i;
        out->before[axis] = pads.items[i];
        out->after[axis] = pads.items[count + i];
    }
    return true;
}

/* Runtimes differ on cropping in the modes that copy, and on reflecting more than once. */
static bool is_agreed(pad_mode mode, int64_t amount, int64_t size)
{
    if (mode == CONSTANT || amount == 0) {
        return amount >= -size && amount <= INT32_MAX;
    }
    return amount > 0 && size > 0 && amount <= (mode == REFLECT ? size - 1 : INT32_MAX);
}

/* The coordinate that an outside one copies, or a negative number for the constant. */
static int64_t copied_index(pad_mode mode, int64_t index, int64_t size)
{
    switch (mode) {
    case EDGE:
        return index < 0 ? 0 : size - 1;
    case REFLECT:
        return index < 0 ? -index : 2 * (size - 1) - index;
    case WRAP:
        return (index % size + size) % size;
    default:
        return -1;
    }
}

static int64_t source_offset(const padding *pads, const orw_tensor *input, const orw_shape *shape, int64_t position)
{
    int64_t offset = 0;
    int64_t stride = 1;
    for (int axis = shape->rank; axis-- > 0; position /= shape->dims[axis]) {
        int64_t size = input->dims[axis];
        int64_t index = position % shape->dims[axis] - pads->before[axis];
        index = index >= 0 && index < size ? index : copied_index(pads->mode, index, size);
        if (index < 0) {
            return -1;
        }
        offset += index * stride;
        stride *= size;
    }
    return offset;
}

static const orw_tensor *read_filler(const orw_operands *call)
{
    const orw_tensor *given = orw_operand_input(call, "constant_value");
    if (given) {
        return orw_element_count(given) == 1 ? given : NULL;
    }
    orw_tensor *filler = orw_temporary(call, call->inputs[0]->dtype, &(orw_shape){0});
    if (orw_operand_attribute(call, "value")) {
        orw_real_put(filler, 0, orw_operand_float(call, "value", 0));
    }
    return filler;
}

static bool pad(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    const orw_tensor *filler = read_filler(call);
    orw_shape shape = orw_shape_of(input);
    padding pads;
    bool fits = filler && read_padding(&pads, call);
    for (int i = 0; fits && i < shape.rank; i++) {
        fits = input->dims[i] <= INT32_MAX && is_agreed(pads.mode, pads.before[i], input->dims[i]) &&
               is_agreed(pads.mode, pads.after[i], input->dims[i]);
        shape.dims[i] += fits ? pads.before[i] + pads.after[i] : 0;
    }
    orw_tensor *result = fits ? orw_result(call, input->dtype, &shape) : NULL;
    for (int64_t i = 0, count = result ? orw_tensor_count(result) : 0; i < count; i++) {
        int64_t offset = source_offset(&pads, input, &shape, i);
        orw_copy_run(result, (size_t)i, offset < 0 ? filler : input, offset < 0 ? 0 : (size_t)offset, 1);
    }
    return result;
}

const orw_kernel orw_pad_kernels[] = {
    {"Pad", pad, .since = 2},
    {0},
};

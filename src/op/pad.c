/* Operators that add or remove a border. */
#include "op/row.h"

#include "op/kernel/cursor.h"

#include <inttypes.h>

static void infer_pad(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    orw_list axes = orw_site_axes(site, shape.count);
    orw_list pads = orw_site_list(site, "pads");
    if (axes.count >= 0 && pads.count >= 0 && pads.count != 2 * axes.count) {
        orw_give_fault(site, "has pads %s, but needs two for each of %d axes", orw_list_describe(site->arena, pads),
                       axes.count);
    }
    for (int i = 0; i < axes.count; i++) {
        orw_element *size = &shape.items[axes.items[i].number];
        orw_element added = orw_size_add(site->arena, orw_list_at(pads, i), orw_list_at(pads, axes.count + i));
        *size = orw_size_add(site->arena, *size, added);
        if (orw_is_number(*size) && size->number < 0) {
            orw_give_fault(site, "has pads %s, which cut more from axis %" PRId64 " than it has",
                           orw_list_describe(site->arena, pads), axes.items[i].number);
        }
    }
    if (axes.count < 0) {
        shape = orw_list_filled(site->arena, shape.count, orw_unknown());
    }
    orw_give_shape(site, 0, shape);
}

static void infer_center_crop_pad(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    orw_list axes = orw_site_axes(site, shape.count);
    orw_list sizes = orw_site_list(site, "shape");
    for (int i = 0; i < axes.count; i++) {
        shape.items[axes.items[i].number] = orw_list_at(sizes, i);
    }
    if (axes.count >= 0) {
        orw_give_shape(site, 0, shape);
    }
}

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
        size_t axis = i;
        if (axes.items) {
            axis = (size_t)((axes.items[i] + rank) % rank);
        }
        out->before[axis] = pads.items[i];
        out->after[axis] = pads.items[count + i];
    }
    return true;
}

/* What a negative amount cuts off, which happens before anything is added. */
static int64_t cropped(int64_t amount)
{
    return amount < 0 ? -amount : 0;
}

/* There must be something to copy, and runtimes differ on reflecting more than once. */
static bool is_agreed(const padding *pads, int axis, int64_t size)
{
    int64_t before = pads->before[axis];
    int64_t after = pads->after[axis];
    int64_t most = before > after ? before : after;
    if (size > INT32_MAX || most > INT32_MAX || before < INT32_MIN || after < INT32_MIN) {
        return false;
    }
    int64_t kept = size - cropped(before) - cropped(after);
    return pads->mode == CONSTANT || most <= 0 || kept > (pads->mode == REFLECT ? most : 0);
}

/* The coordinate that an outside one copies. */
static int64_t copied_index(pad_mode mode, int64_t index, int64_t size)
{
    switch (mode) {
    case EDGE:
        return index < 0 ? 0 : size - 1;
    case REFLECT:
        if (index < 0) {
            return -index;
        }
        return 2 * (size - 1) - index;
    default:
        return (index % size + size) % size;
    }
}

/* Negative where the result holds the constant. */
static int64_t source_offset(const padding *pads, const orw_tensor *input, const orw_shape *shape, int64_t position)
{
    int64_t offset = 0;
    int64_t stride = 1;
    for (int axis = shape->rank; axis-- > 0; position /= shape->dims[axis]) {
        int64_t size = input->dims[axis];
        int64_t index = position % shape->dims[axis] - pads->before[axis];
        int64_t first = cropped(pads->before[axis]);
        int64_t end = size - cropped(pads->after[axis]);
        if (index < first || index >= end) {
            if (pads->mode == CONSTANT) {
                return -1;
            }
            index = first + copied_index(pads->mode, index - first, end - first);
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
        if (orw_element_count(given) != 1) {
            return NULL;
        }
        return given;
    }
    orw_tensor *filler = orw_temporary(call, call->inputs[0]->dtype, &(orw_shape){0});
    if (orw_operand_attribute(call, "value")) {
        orw_real_put(filler, 0, orw_operand_float(call, "value", 0));
    }
    return filler;
}

static bool compute_pad(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    const orw_tensor *filler = read_filler(call);
    orw_shape shape = orw_shape_of(input);
    padding pads;
    bool fits = filler && read_padding(&pads, call);
    for (int i = 0; fits && i < shape.rank; i++) {
        fits = is_agreed(&pads, i, input->dims[i]);
        shape.dims[i] += fits ? pads.before[i] + pads.after[i] : 0;
    }
    if (!fits) {
        return false;
    }
    orw_tensor *result = orw_new_output(call, input->dtype, &shape);
    if (!result) {
        return false;
    }
    for (int64_t i = 0, count = orw_tensor_count(result); i < count; i++) {
        int64_t offset = source_offset(&pads, input, &shape, i);
        if (offset < 0) {
            orw_copy_elements(result, (size_t)i, filler, 0, 1);
        } else {
            orw_copy_elements(result, (size_t)i, input, (size_t)offset, 1);
        }
    }
    return result;
}

const orw_op_row orw_pad_rows[] = {
    {"CenterCropPad", infer_center_crop_pad, .numeric = ORW_MOVES},
    {"Pad",
     infer_pad,
     {compute_pad, .since = 2},
     .traits = ORW_SELECTS,
     .demands = ORW_DEMANDS({"constant_value", orw_demand_single, 11}),
     .limits = ORW_LIMITS({"mode", "constant, reflect, edge, wrap"}),
     .numeric = ORW_MOVES},
    {0},
};

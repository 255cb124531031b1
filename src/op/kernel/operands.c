/* Kernels' parameters, shapes and results. */
#include "op/kernel/operands.h"

#include "ir/bulk_cast.h"

#include <assert.h>
#include <string.h>

const orw_attribute *orw_operand_attribute(const orw_operands *call, const char *name)
{
    const orw_evaluation *evaluation = call->evaluation;
    for (size_t i = 0; i < evaluation->attribute_count; i++) {
        if (strcmp(evaluation->attributes[i].name, name) == 0) {
            return &evaluation->attributes[i];
        }
    }
    const orw_attribute_spec *spec = orw_schema_attribute(evaluation->schema, name);
    if (spec && spec->has_default) {
        return &spec->value;
    }
    return NULL;
}

int64_t orw_operand_int(const orw_operands *call, const char *name, int64_t absent)
{
    const orw_attribute *attribute = orw_operand_attribute(call, name);
    if (attribute && attribute->type == ORW_ATTRIBUTE_INT) {
        return attribute->i;
    }
    return absent;
}

double orw_operand_float(const orw_operands *call, const char *name, double absent)
{
    const orw_attribute *attribute = orw_operand_attribute(call, name);
    if (!attribute) {
        return absent;
    }
    return attribute->f;
}

bool orw_operand_says(const orw_operands *call, const char *name, const char *word)
{
    const orw_attribute *attribute = orw_operand_attribute(call, name);
    return attribute && attribute->s.size == strlen(word) && memcmp(attribute->s.data, word, attribute->s.size) == 0;
}

const orw_tensor *orw_operand_input(const orw_operands *call, const char *name)
{
    int position = orw_schema_input_named(call->evaluation->schema, name);
    if (position < 0) {
        return NULL;
    }
    return call->inputs[position];
}

orw_int_list orw_operand_list(const orw_operands *call, const char *name)
{
    const orw_tensor *input = orw_operand_input(call, name);
    const orw_attribute *attribute = input ? NULL : orw_operand_attribute(call, name);
    if (attribute) {
        input = orw_attribute_tensor(call->arena, attribute);
    }
    if (!input) {
        return (orw_int_list){0};
    }
    size_t count = (size_t)orw_tensor_count(input);
    int64_t *items = ORW_ARRAY(call->arena, int64_t, count + 1);
    for (size_t i = 0; i < count; i++) {
        items[i] = orw_tensor_get_int(input, i);
    }
    return (orw_int_list){items, count};
}

bool orw_resolve_axis(int *out, int64_t axis, int rank)
{
    if (axis < -rank || axis >= rank) {
        return false;
    }
    *out = (int)(axis < 0 ? axis + rank : axis);
    return true;
}

bool orw_resolve_axes(uint64_t *mask, orw_int_list axes, int rank)
{
    *mask = 0;
    for (size_t i = 0; i < axes.count; i++) {
        int axis;
        if (!orw_resolve_axis(&axis, axes.items[i], rank) || (*mask >> axis & 1)) {
            return false;
        }
        *mask |= UINT64_C(1) << axis;
    }
    return true;
}

orw_shape orw_shape_of(const orw_tensor *tensor)
{
    assert(tensor->rank <= ORW_EVAL_RANK);
    orw_shape shape = {.rank = tensor->rank};
    for (int i = 0; i < tensor->rank; i++) {
        shape.dims[i] = tensor->dims[i];
    }
    return shape;
}

bool orw_shape_from_list(orw_shape *out, orw_int_list list)
{
    if (!list.items || list.count > ORW_EVAL_RANK) {
        return false;
    }
    out->rank = (int)list.count;
    memcpy(out->dims, list.items, list.count * sizeof *list.items);
    return true;
}

bool orw_shape_broadcast(orw_shape *shape, int rank, const int64_t *dims)
{
    int added = rank - shape->rank;
    if (added > 0) {
        memmove(shape->dims + added, shape->dims, (size_t)shape->rank * sizeof *dims);
        memcpy(shape->dims, dims, (size_t)added * sizeof *dims);
        shape->rank = rank;
    }
    int64_t *tail = shape->dims + shape->rank - rank;
    for (int i = 0; i < rank; i++) {
        if (tail[i] == 1) {
            tail[i] = dims[i];
        } else if (dims[i] != 1 && dims[i] != tail[i]) {
            return false;
        }
    }
    return true;
}

int64_t orw_extent(const orw_tensor *tensor, int first, int end)
{
    assert(first >= 0 && end <= tensor->rank);
    int64_t product = 1;
    for (int i = first; i < end; i++) {
        product *= tensor->dims[i];
    }
    return product;
}

void orw_convert_into(orw_tensor *result, const orw_tensor *tensor)
{
    assert(orw_tensor_count(result) == orw_tensor_count(tensor));
    orw_bulk_cast(result->data, tensor->data, (size_t)orw_tensor_count(tensor),
                  (orw_cast){tensor->dtype, result->dtype});
}

orw_tensor *orw_converted(orw_arena *arena, const orw_tensor *tensor, orw_dtype dtype)
{
    orw_tensor *result = orw_tensor_new(arena, dtype, tensor->rank, tensor->dims);
    if (!result) {
        orw_out_of_memory(arena); /* its size overflows */
    }
    orw_convert_into(result, tensor);
    return result;
}

static orw_tensor header(const orw_operands *call, orw_dtype dtype, const orw_shape *shape)
{
    int64_t *dims = orw_copy(call->arena, shape->dims, (size_t)shape->rank * sizeof *dims);
    return (orw_tensor){.dtype = dtype, .rank = shape->rank, .dims = dims};
}

orw_tensor *orw_temporary(const orw_operands *call, orw_dtype dtype, const orw_shape *shape)
{
    orw_tensor tensor = header(call, dtype, shape);
    int64_t bytes = orw_tensor_bytes(&tensor);
    if (bytes < 0 || (uint64_t)bytes > call->budget) {
        return NULL;
    }
    tensor.size = (size_t)bytes;
    tensor.data = orw_alloc(call->arena, tensor.size, 1);
    for (size_t i = 0; dtype == ORW_STRING && i < tensor.size / sizeof(orw_bytes); i++) {
        ((orw_bytes *)tensor.data)[i].data = "";
    }
    return orw_copy(call->arena, &tensor, sizeof tensor);
}

orw_tensor *orw_new_output(const orw_operands *call, orw_dtype dtype, const orw_shape *shape)
{
    orw_tensor *result = orw_temporary(call, dtype, shape);
    call->evaluation->outputs[0] = result;
    return result;
}

bool orw_output_view(const orw_operands *call, const orw_tensor *tensor, const orw_shape *shape)
{
    orw_tensor view = header(call, tensor->dtype, shape);
    view.data = tensor->data;
    view.size = tensor->size;
    call->evaluation->outputs[0] = orw_copy(call->arena, &view, sizeof view);
    return orw_tensor_count(&view) == orw_tensor_count(tensor);
}

/* Cursors, and copying by them. */
#include "op/kernel/cursor.h"

#include "op/kernel/transpose.h"

#include <assert.h>

void orw_cursor_start(orw_cursor *cursor, int64_t offset)
{
    cursor->offset = offset;
    cursor->rank = 0;
}

void orw_cursor_add(orw_cursor *cursor, int64_t size, int64_t stride)
{
    struct orw_cursor_axis *outer = NULL;
    if (cursor->rank > 0) {
        outer = &cursor->axes[cursor->rank - 1];
    }
    int64_t length;
    int64_t merged;
    if (size == 1) {
        return;
    }
    if (outer && !__builtin_mul_overflow(size, stride, &length) && outer->stride == length &&
        !__builtin_mul_overflow(outer->size, size, &merged)) {
        *outer = (struct orw_cursor_axis){merged, stride, 0};
    } else {
        assert((size_t)cursor->rank < ORW_COUNT(cursor->axes));
        cursor->axes[cursor->rank++] = (struct orw_cursor_axis){size, stride, 0};
    }
}

void orw_cursor_broadcast(orw_cursor *cursor, const orw_shape *shape, int rank, const int64_t *dims)
{
    int64_t strides[ORW_EVAL_RANK];
    int64_t stride = 1;
    for (int i = shape->rank, own = rank; i-- > 0;) {
        int64_t size = own > 0 ? dims[--own] : 1;
        strides[i] = size == 1 ? 0 : stride;
        stride *= size;
    }
    orw_cursor_start(cursor, 0);
    for (int i = 0; i < shape->rank; i++) {
        orw_cursor_add(cursor, shape->dims[i], strides[i]);
    }
}

static size_t element_size(const orw_tensor *tensor)
{
    if (tensor->dtype == ORW_STRING) {
        return sizeof(orw_bytes);
    }
    return (size_t)orw_dtype_of(tensor->dtype)->bits / 8;
}

size_t orw_element_count(const orw_tensor *tensor)
{
    return (size_t)orw_tensor_count(tensor);
}

void orw_copy_elements(orw_tensor *into, size_t to, const orw_tensor *source, size_t from, size_t count)
{
    size_t size = element_size(into);
    assert(into->dtype == source->dtype && (to + count) * size <= into->size);
    memcpy((char *)into->data + to * size, (const char *)source->data + from * size, count * size);
}

static void copy_row(char *to, const char *from, int64_t count, int64_t stride, int64_t size)
{
    if (stride == 1) {
        memcpy(to, from, (size_t)(count * size));
    } else if (size == sizeof(float)) {
        for (int64_t i = 0; i < count; i++) {
            memcpy(to + i * size, from + i * stride * size, sizeof(float)); /* a fixed size needs no call */
        }
    } else {
        for (int64_t i = 0; i < count; i++) {
            memcpy(to + i * size, from + i * stride * size, (size_t)size);
        }
    }
}

/* Transposes each matrix whose columns are the cursor's axis `adjacent`, and whose rows are its last. */
static void copy_transposed(orw_tensor *into, const orw_tensor *source, const orw_cursor *cursor, int adjacent)
{
    const struct orw_cursor_axis *last = &cursor->axes[cursor->rank - 1];
    size_t size = element_size(into);
    orw_transposition matrix = {(size_t)last->size, (size_t)cursor->axes[adjacent].size, (size_t)last->stride, 0, size};
    orw_cursor from;
    orw_cursor to;
    orw_cursor_start(&from, cursor->offset);
    orw_cursor_start(&to, 0);
    int64_t stride = orw_tensor_count(into);
    for (int i = 0; i < cursor->rank - 1; i++) {
        stride /= cursor->axes[i].size;
        if (i == adjacent) {
            matrix.to_stride = (size_t)stride;
        } else {
            orw_cursor_add(&from, cursor->axes[i].size, cursor->axes[i].stride);
            orw_cursor_add(&to, cursor->axes[i].size, stride);
        }
    }
    for (size_t left = orw_element_count(into); left > 0; left -= matrix.rows * matrix.columns) {
        orw_transpose((char *)into->data + orw_cursor_next(&to) * size,
                      (const char *)source->data + orw_cursor_next(&from) * size, &matrix);
    }
}

void orw_copy_strided(orw_tensor *into, const orw_tensor *source, orw_cursor *cursor)
{
    int64_t count = orw_tensor_count(into);
    int64_t size = (int64_t)element_size(into);
    struct orw_cursor_axis row = {1, 1, 0};
    if (cursor->rank > 0) {
        row = cursor->axes[cursor->rank - 1];
    }
    for (int i = 0; count > 0 && row.stride > 1 && i < cursor->rank; i++) {
        if (cursor->axes[i].stride == 1) {
            copy_transposed(into, source, cursor, i);
            return;
        }
    }
    cursor->rank -= cursor->rank > 0;
    for (int64_t to = 0; to < count; to += row.size) {
        int64_t from = (int64_t)orw_cursor_next(cursor);
        copy_row((char *)into->data + to * size, (const char *)source->data + from * size, row.size, row.stride, size);
    }
}

int64_t orw_stride_of(const orw_tensor *tensor, int axis)
{
    return orw_extent(tensor, axis + 1, tensor->rank);
}

bool orw_copy_output(const orw_operands *call, const orw_shape *shape, orw_cursor *cursor)
{
    orw_tensor *result = orw_new_output(call, call->inputs[0]->dtype, shape);
    if (result) {
        orw_copy_strided(result, call->inputs[0], cursor);
    }
    return result;
}

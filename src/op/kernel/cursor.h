/* Visiting and copying the elements of tensors by strides. */
#ifndef ORW_OP_KERNEL_CURSOR_H
#define ORW_OP_KERNEL_CURSOR_H

#include "op/kernel/operands.h"

#include <string.h>

/* Counts through a shape in row-major order, and follows along in a tensor. */
typedef struct orw_cursor {
    int64_t offset; /* in elements */
    int rank;
    struct orw_cursor_axis {
        int64_t size, stride, index;
    } axes[2 * ORW_EVAL_RANK];
} orw_cursor;

void orw_cursor_start(orw_cursor *cursor, int64_t offset);
/* Adds an innermost axis. */
void orw_cursor_add(orw_cursor *cursor, int64_t size, int64_t stride);
/* Starts a cursor over `shape` in a tensor of these dimensions, which must broadcast to it. */
void orw_cursor_broadcast(orw_cursor *cursor, const orw_shape *shape, int rank, const int64_t *dims);

/* Returns the offset and moves on. After the last element it is at the first again. */
static inline size_t orw_cursor_next(orw_cursor *cursor)
{
    int64_t offset = cursor->offset;
    for (int i = cursor->rank; i-- > 0;) {
        struct orw_cursor_axis *axis = &cursor->axes[i];
        if (++axis->index < axis->size) {
            cursor->offset += axis->stride;
            break;
        }
        cursor->offset -= (axis->size - 1) * axis->stride;
        axis->index = 0;
    }
    return (size_t)offset;
}

/* Of a loaded tensor. */
size_t orw_element_count(const orw_tensor *tensor);
void orw_copy_elements(orw_tensor *into, size_t to, const orw_tensor *source, size_t from, size_t count);
/* Fills `into` with the elements that the cursor visits, which uses the cursor up. */
void orw_copy_strided(orw_tensor *into, const orw_tensor *source, orw_cursor *cursor);
/* The same from the first input into a new first output. False if that is over the budget. */
bool orw_copy_output(const orw_operands *call, const orw_shape *shape, orw_cursor *cursor);
/* In elements. */
int64_t orw_stride_of(const orw_tensor *tensor, int axis);

/* Like orw_tensor_get_double() and orw_tensor_set_double(), without a call for the type of most weights. */
static inline double orw_real_at(const orw_tensor *tensor, size_t index)
{
    return tensor->dtype == ORW_FLOAT ? ((const float *)tensor->data)[index] : orw_tensor_get_double(tensor, index);
}

static inline void orw_real_put(orw_tensor *tensor, size_t index, double number)
{
    if (tensor->dtype == ORW_FLOAT) {
        ((float *)tensor->data)[index] = (float)number;
    } else {
        orw_tensor_set_double(tensor, index, number);
    }
}

#endif

/* Reading and writing single elements of tensors. */
#include "ir/tensor.h"

#include <math.h>
#include <string.h>

static int64_t saturated(double number, int bits)
{
    int64_t most = (int64_t)(UINT64_MAX >> (65 - bits));
    if (isnan(number)) {
        return 0;
    }
    if (fabs(number) >= ldexp(1, bits - 1)) {
        return number > 0 ? most : -most - 1;
    }
    return (int64_t)number;
}

double orw_tensor_get_double(const orw_tensor *tensor, size_t index)
{
    switch (tensor->dtype) {
    case ORW_FLOAT:
        return ((const float *)tensor->data)[index];
    case ORW_DOUBLE:
        return ((const double *)tensor->data)[index];
    case ORW_FLOAT16:
    case ORW_BFLOAT16:
        return orw_half_decode(tensor->dtype, ((const uint16_t *)tensor->data)[index]);
    case ORW_UINT64:
        return (double)((const uint64_t *)tensor->data)[index];
    default:
        if (orw_dtype_of(tensor->dtype)->ordinary) {
            return (double)orw_tensor_get_int(tensor, index);
        }
        return 0;
    }
}

int64_t orw_tensor_get_int(const orw_tensor *tensor, size_t index)
{
    switch (tensor->dtype) {
    case ORW_INT64:
    case ORW_UINT64:
        return ((const int64_t *)tensor->data)[index];
    case ORW_INT32:
        return ((const int32_t *)tensor->data)[index];
    case ORW_UINT32:
        return ((const uint32_t *)tensor->data)[index];
    case ORW_INT16:
        return ((const int16_t *)tensor->data)[index];
    case ORW_UINT16:
        return ((const uint16_t *)tensor->data)[index];
    case ORW_INT8:
        return ((const int8_t *)tensor->data)[index];
    case ORW_UINT8:
        return ((const uint8_t *)tensor->data)[index];
    case ORW_BOOL:
        return ((const uint8_t *)tensor->data)[index] != 0;
    default:
        return saturated(orw_tensor_get_double(tensor, index), 64);
    }
}

static void set_integer(orw_tensor *tensor, size_t index, uint64_t number)
{
    size_t size = (size_t)orw_dtype_of(tensor->dtype)->bits / 8;
    memcpy((char *)tensor->data + index * size, &number, size < sizeof number ? size : sizeof number);
}

void orw_tensor_set_double(orw_tensor *tensor, size_t index, double number)
{
    const orw_dtype_info *info = orw_dtype_of(tensor->dtype);
    if (tensor->dtype == ORW_FLOAT) {
        ((float *)tensor->data)[index] = (float)number;
    } else if (tensor->dtype == ORW_DOUBLE) {
        ((double *)tensor->data)[index] = number;
    } else if (tensor->dtype == ORW_FLOAT16 || tensor->dtype == ORW_BFLOAT16) {
        ((uint16_t *)tensor->data)[index] = orw_half_encode(tensor->dtype, number);
    } else if (info->class == ORW_CLASS_SIGNED) {
        set_integer(tensor, index, (uint64_t)saturated(number, info->bits));
    } else if (info->class == ORW_CLASS_BOOL) {
        set_integer(tensor, index, number != 0);
    } else if (number >= ldexp(1, info->bits)) {
        set_integer(tensor, index, UINT64_MAX);
    } else {
        set_integer(tensor, index, number > 0 ? (uint64_t)number : 0);
    }
}

void orw_tensor_set_int(orw_tensor *tensor, size_t index, int64_t number)
{
    if (tensor->dtype == ORW_FLOAT) {
        ((float *)tensor->data)[index] = (float)number; /* through a double it would round twice */
    } else if (orw_dtype_is_integer(tensor->dtype)) {
        set_integer(tensor, index, (uint64_t)number);
    } else {
        orw_tensor_set_double(tensor, index, (double)number);
    }
}

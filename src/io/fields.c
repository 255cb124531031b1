/* Which field holds which kind of value. */
#include "io/fields.h"

uint32_t orw_attribute_field(orw_attribute_type type)
{
    static const uint8_t fields[ORW_ATTRIBUTE_TYPE_COUNT] = {
        [ORW_ATTRIBUTE_FLOAT] = 2,          [ORW_ATTRIBUTE_INT] = 3,
        [ORW_ATTRIBUTE_STRING] = 4,         [ORW_ATTRIBUTE_TENSOR] = 5,
        [ORW_ATTRIBUTE_GRAPH] = 6,          [ORW_ATTRIBUTE_FLOATS] = 7,
        [ORW_ATTRIBUTE_INTS] = 8,           [ORW_ATTRIBUTE_STRINGS] = 9,
        [ORW_ATTRIBUTE_TENSORS] = 10,       [ORW_ATTRIBUTE_GRAPHS] = 11,
        [ORW_ATTRIBUTE_TYPE] = 14,          [ORW_ATTRIBUTE_TYPES] = 15,
        [ORW_ATTRIBUTE_SPARSE_TENSOR] = 22, [ORW_ATTRIBUTE_SPARSE_TENSORS] = 23,
    };
    return (unsigned)type < ORW_COUNT(fields) ? fields[type] : 0;
}

uint32_t orw_tensor_field(orw_dtype dtype)
{
    switch (dtype) {
    case ORW_FLOAT:
    case ORW_COMPLEX64:
        return TENSOR_FLOATS;
    case ORW_DOUBLE:
    case ORW_COMPLEX128:
        return TENSOR_DOUBLES;
    case ORW_INT64:
        return TENSOR_INT64S;
    case ORW_UINT32:
    case ORW_UINT64:
        return TENSOR_UINT64S;
    case ORW_STRING:
        return TENSOR_STRINGS;
    default:
        return orw_dtype_of(dtype)->bits ? TENSOR_INT32S : 0;
    }
}

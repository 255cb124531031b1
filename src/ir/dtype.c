/* The table of element types, and the 16-bit floats. */
#include "ir/dtype.h"

#include <math.h>
#include <string.h>

static const orw_dtype_info dtypes[ORW_DTYPE_COUNT] = {
    {"undefined", 0, ORW_CLASS_OTHER, 1, false},      {"float", 32, ORW_CLASS_FLOAT, 1, true},
    {"uint8", 8, ORW_CLASS_UNSIGNED, 1, true},        {"int8", 8, ORW_CLASS_SIGNED, 1, true},
    {"uint16", 16, ORW_CLASS_UNSIGNED, 1, true},      {"int16", 16, ORW_CLASS_SIGNED, 1, true},
    {"int32", 32, ORW_CLASS_SIGNED, 1, true},         {"int64", 64, ORW_CLASS_SIGNED, 1, true},
    {"string", 0, ORW_CLASS_OTHER, 1, false},         {"bool", 8, ORW_CLASS_BOOL, 1, true},
    {"float16", 16, ORW_CLASS_FLOAT, 1, true},        {"double", 64, ORW_CLASS_FLOAT, 1, true},
    {"uint32", 32, ORW_CLASS_UNSIGNED, 1, true},      {"uint64", 64, ORW_CLASS_UNSIGNED, 1, true},
    {"complex64", 64, ORW_CLASS_OTHER, 1, false},     {"complex128", 128, ORW_CLASS_OTHER, 1, false},
    {"bfloat16", 16, ORW_CLASS_FLOAT, 4, true},       {"float8e4m3fn", 8, ORW_CLASS_FLOAT, 9, false},
    {"float8e4m3fnuz", 8, ORW_CLASS_FLOAT, 9, false}, {"float8e5m2", 8, ORW_CLASS_FLOAT, 9, false},
    {"float8e5m2fnuz", 8, ORW_CLASS_FLOAT, 9, false}, {"uint4", 4, ORW_CLASS_UNSIGNED, 10, false},
    {"int4", 4, ORW_CLASS_SIGNED, 10, false},         {"float4e2m1", 4, ORW_CLASS_FLOAT, 11, false},
    {"float8e8m0", 8, ORW_CLASS_FLOAT, 12, false},    {"uint2", 2, ORW_CLASS_UNSIGNED, 13, false},
    {"int2", 2, ORW_CLASS_SIGNED, 13, false},         {"float6e2m3", 6, ORW_CLASS_FLOAT, 14, false},
    {"float6e3m2", 6, ORW_CLASS_FLOAT, 14, false},
};

const orw_dtype_info *orw_dtype_of(orw_dtype dtype)
{
    return &dtypes[dtype > 0 && dtype < ORW_DTYPE_COUNT ? dtype : ORW_UNDEFINED];
}

const char *orw_dtype_name(orw_dtype dtype)
{
    return orw_dtype_of(dtype)->name;
}

orw_dtype orw_dtype_named(const char *name)
{
    for (orw_dtype dtype = 1; dtype < ORW_DTYPE_COUNT; dtype++) {
        if (name[0] == dtypes[dtype].name[0] && strcmp(name, dtypes[dtype].name) == 0) {
            return dtype;
        }
    }
    return ORW_UNDEFINED;
}

bool orw_dtype_is_float(orw_dtype dtype)
{
    return orw_dtype_of(dtype)->class == ORW_CLASS_FLOAT;
}

bool orw_dtype_is_integer(orw_dtype dtype)
{
    orw_dtype_class class = orw_dtype_of(dtype)->class;
    return class == ORW_CLASS_SIGNED || class == ORW_CLASS_UNSIGNED;
}

/* ldexp() and ilogb() would take most of the time of work on 16-bit weights. */
enum {
    DOUBLE_FRACTION_BITS = 52,
    DOUBLE_BIAS = 1023
};

static double power_of_two(int exponent)
{
    uint64_t bits = (uint64_t)(exponent + DOUBLE_BIAS) << DOUBLE_FRACTION_BITS;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

static int exponent_of(double size)
{
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    return (int)(bits >> DOUBLE_FRACTION_BITS) - DOUBLE_BIAS;
}

double orw_half_decode(orw_dtype dtype, uint16_t bits)
{
    int fraction_bits = dtype == ORW_FLOAT16 ? 10 : 7;
    int top = 0x7fff >> fraction_bits;
    int exponent = (bits & 0x7fff) >> fraction_bits;
    int fraction = bits & ((1 << fraction_bits) - 1);
    double size;
    if (exponent == top) {
        size = fraction ? NAN : INFINITY;
    } else if (exponent == 0) {
        size = fraction * power_of_two(1 - top / 2 - fraction_bits);
    } else {
        size = (fraction + (1 << fraction_bits)) * power_of_two(exponent - top / 2 - fraction_bits);
    }
    return copysign(size, (int16_t)bits); /* without a branch, which the signs of weights would mislead */
}

uint16_t orw_half_encode(orw_dtype dtype, double number)
{
    int fraction_bits = dtype == ORW_FLOAT16 ? 10 : 7;
    int top = 0x7fff >> fraction_bits;
    int infinity = top << fraction_bits;
    int sign = !!signbit(number) << 15;
    if (!isfinite(number)) {
        return (uint16_t)(sign | infinity | (isnan(number) ? 1 << (fraction_bits - 1) : 0));
    }
    int lowest = 1 - top / 2;
    int exponent = exponent_of(fabs(number));
    if (exponent < lowest) {
        exponent = lowest;
    }
    /* The leading bit, and a carry out of the rounding, both add themselves to the exponent's field. */
    int bits =
        ((exponent - lowest) << fraction_bits) + (int)lrint(fabs(number) * power_of_two(fraction_bits - exponent));
    return (uint16_t)(sign | (bits < infinity ? bits : infinity));
}

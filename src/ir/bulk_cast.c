/* Casts arrays: common pairs of types in loops of their own, and the others element by element. */
#include "ir/bulk_cast.h"

#include "ir/bulk_cast_vector.h"
#include "ir/tensor.h"

#include <assert.h>
#include <math.h>

enum {
    FLOAT_INFINITY = 0x7f800000,
    FLOAT_QUIET = 0x400000,
    FLOAT16_INFINITY = 0x7c00,
    FLOAT16_QUIET = 0x200,
    EXTRA_BITS = 13,              /* of a float's fraction over a float16's */
    EXTRA_BIAS = (127 - 15) << 23 /* the same for the exponent, in its place in a float */
};

static uint32_t bits_of(float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static float float_of(uint32_t bits)
{
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* Drops the lowest bits, rounding to the nearest and ties to even. */
static uint32_t round_off(uint32_t bits, int dropped)
{
    return (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

static uint16_t encode_float16(float number)
{
    uint32_t sign = bits_of(number) >> 16 & 0x8000;
    float size = fabsf(number);
    if (isnan(number)) {
        return (uint16_t)(sign | FLOAT16_INFINITY | FLOAT16_QUIET | (bits_of(number) >> EXTRA_BITS & 0x3ff));
    }
    if (size >= 0x1p16F) {
        return (uint16_t)(sign | FLOAT16_INFINITY);
    }
    if (size < 0x1p-14F) {
        /* The last bit of 0.5 is worth a subnormal's step, so the sum does the rounding. */
        return (uint16_t)(sign | (bits_of(size + 0.5F) - bits_of(0.5F)));
    }
    return (uint16_t)(sign | round_off(bits_of(size) - EXTRA_BIAS, EXTRA_BITS));
}

static float decode_float16(uint16_t bits)
{
    uint32_t sign = (uint32_t)(bits & 0x8000) << 16;
    uint32_t size = bits & 0x7fff;
    if (size >= FLOAT16_INFINITY) {
        return float_of(sign | FLOAT_INFINITY | size << EXTRA_BITS | (size > FLOAT16_INFINITY ? FLOAT_QUIET : 0));
    }
    if (size < 0x400) {
        return float_of(sign | bits_of((float)size * 0x1p-24F));
    }
    return float_of(sign | ((size << EXTRA_BITS) + EXTRA_BIAS));
}

static uint16_t encode_bfloat16(float number)
{
    uint32_t bits = bits_of(number);
    return (uint16_t)(isnan(number) ? (bits | FLOAT_QUIET) >> 16 : round_off(bits, 16));
}

static float decode_bfloat16(uint16_t bits)
{
    return float_of((uint32_t)bits << 16);
}

static bool is_beyond(double number, double limit)
{
    return limit > 0 && isfinite(number) && fabs(number) > limit;
}

static float clamped(float number, double limit)
{
    return is_beyond(number, limit) ? copysignf((float)limit, number) : number;
}

static void cast_each(void *out, const void *in, size_t count, orw_cast cast)
{
    const orw_tensor source = {.dtype = cast.from, .data = (void *)in};
    orw_tensor result = {.dtype = cast.to, .data = out};
    /* A large uint64 would read as a negative integer, which is right only where it wraps. */
    bool is_integer = !orw_dtype_is_float(cast.from) && (cast.from != ORW_UINT64 || orw_dtype_is_integer(cast.to));
    for (size_t i = 0; i < count; i++) {
        double number = orw_tensor_get_double(&source, i);
        if (is_beyond(number, cast.limit)) {
            orw_tensor_set_double(&result, i, copysign(cast.limit, number));
        } else if (is_integer) {
            orw_tensor_set_int(&result, i, orw_tensor_get_int(&source, i));
        } else {
            orw_tensor_set_double(&result, i, number);
        }
    }
}

/* Returns from the caller after casting, if the cast is between these types. `expression` reads `element`. */
#define CAST_PAIR(from_dtype, from_type, to_dtype, to_type, expression) \
    if (cast.from == (from_dtype) && cast.to == (to_dtype)) { \
        for (size_t i = 0; i < count; i++) { \
            from_type element = ((const from_type *)in)[i]; \
            ((to_type *)out)[i] = (to_type)(expression); \
        } \
        return; \
    }

static void cast_without_limit(void *out, const void *in, size_t count, orw_cast cast)
{
    CAST_PAIR(ORW_FLOAT16, uint16_t, ORW_FLOAT, float, decode_float16(element))
    CAST_PAIR(ORW_FLOAT16, uint16_t, ORW_BFLOAT16, uint16_t, encode_bfloat16(decode_float16(element)))
    CAST_PAIR(ORW_BFLOAT16, uint16_t, ORW_FLOAT, float, decode_bfloat16(element))
    CAST_PAIR(ORW_FLOAT, float, ORW_DOUBLE, double, element)
    CAST_PAIR(ORW_DOUBLE, double, ORW_FLOAT, float, element)
    CAST_PAIR(ORW_INT64, int64_t, ORW_INT32, int32_t, element)
    CAST_PAIR(ORW_INT32, int32_t, ORW_INT64, int64_t, element)
    CAST_PAIR(ORW_INT64, int64_t, ORW_FLOAT, float, element)
    CAST_PAIR(ORW_INT32, int32_t, ORW_FLOAT, float, element)
    CAST_PAIR(ORW_INT8, int8_t, ORW_FLOAT, float, element)
    CAST_PAIR(ORW_UINT8, uint8_t, ORW_FLOAT, float, element)
    cast_each(out, in, count, cast);
}

void orw_bulk_cast_portably(void *out, const void *in, size_t count, orw_cast cast)
{
    assert(orw_dtype_of(cast.from)->ordinary && orw_dtype_of(cast.to)->ordinary && cast.limit >= 0);
    CAST_PAIR(ORW_FLOAT, float, ORW_FLOAT16, uint16_t, encode_float16(clamped(element, cast.limit)))
    CAST_PAIR(ORW_FLOAT, float, ORW_BFLOAT16, uint16_t, encode_bfloat16(clamped(element, cast.limit)))
    CAST_PAIR(ORW_BFLOAT16, uint16_t, ORW_FLOAT16, uint16_t,
              encode_float16(clamped(decode_bfloat16(element), cast.limit)))
    if (cast.limit > 0) {
        cast_each(out, in, count, cast);
    } else {
        cast_without_limit(out, in, count, cast);
    }
}

static size_t bytes_of(size_t count, orw_dtype dtype)
{
    return count * (size_t)(orw_dtype_of(dtype)->bits / 8);
}

void orw_bulk_cast(void *out, const void *in, size_t count, orw_cast cast)
{
    size_t done = orw_vector_cast(out, in, count, cast);
    if (done < count) {
        orw_bulk_cast_portably((char *)out + bytes_of(done, cast.to), (const char *)in + bytes_of(done, cast.from),
                               count - done, cast);
    }
}

double orw_bulk_magnitude(const void *in, size_t count, orw_dtype dtype)
{
    const orw_tensor source = {.dtype = dtype, .data = (void *)in};
    float leading = 0;
    size_t done = dtype == ORW_FLOAT ? orw_vector_magnitude(&leading, in, count) : 0;
    double largest = leading;
    for (size_t i = done; i < count; i++) {
        double size = fabs(orw_tensor_get_double(&source, i));
        if (size > largest && isfinite(size)) {
            largest = size;
        }
    }
    return largest;
}

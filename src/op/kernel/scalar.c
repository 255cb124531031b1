/* Arithmetic on single numbers. Computing in double and rounding once gives the narrower floats' own results. */
#include "op/kernel/scalar.h"

#include <math.h>

static double real_modulo(double a, double b)
{
    double rest = fmod(a, b);
    if (rest == 0) {
        return copysign(0, b);
    }
    if ((rest < 0) != (b < 0)) {
        return rest + b;
    }
    return rest;
}

double orw_combine_reals(orw_operation operation, double a, double b)
{
    switch (operation) {
    case ORW_DO_ADD:
        return a + b;
    case ORW_DO_SUBTRACT:
        return a - b;
    case ORW_DO_MULTIPLY:
        return a * b;
    case ORW_DO_DIVIDE:
        return a / b;
    case ORW_DO_MODULO:
        return real_modulo(a, b);
    case ORW_DO_REMAINDER:
        return fmod(a, b);
    case ORW_DO_POWER:
        return pow(a, b);
    case ORW_DO_MAX:
        return a > b || isnan(a) ? a : b;
    case ORW_DO_MIN:
        return a < b || isnan(a) ? a : b;
    case ORW_DO_LEAK:
        return a < 0 ? a * b : a;
    case ORW_DO_EQUAL:
        return a == b;
    case ORW_DO_LESS:
        return a < b;
    case ORW_DO_LESS_OR_EQUAL:
        return a <= b;
    case ORW_DO_GREATER:
        return a > b;
    case ORW_DO_GREATER_OR_EQUAL:
        return a >= b;
    default:
        return NAN; /* the schemas allow no floats in bit operations */
    }
}

bool orw_real_fits(orw_dtype dtype, double number)
{
    const orw_dtype_info *info = orw_dtype_of(dtype);
    if (info->class == ORW_CLASS_SIGNED) {
        return trunc(number) >= -ldexp(1, info->bits - 1) && number < ldexp(1, info->bits - 1);
    }
    return info->class != ORW_CLASS_UNSIGNED || (number > -1 && number < ldexp(1, info->bits));
}

static bool is_less(orw_dtype dtype, int64_t a, int64_t b)
{
    if (dtype == ORW_UINT64) {
        return (uint64_t)a < (uint64_t)b;
    }
    return a < b;
}

static bool divide(int64_t *out, orw_operation operation, orw_dtype dtype, int64_t a, int64_t b)
{
    if (b == 0) {
        return false;
    }
    if (dtype == ORW_UINT64) {
        *out = (int64_t)(operation == ORW_DO_DIVIDE ? (uint64_t)a / (uint64_t)b : (uint64_t)a % (uint64_t)b);
        return true;
    }
    if (b == -1 && (a == INT64_MIN || (dtype != ORW_INT64 && !orw_real_fits(dtype, -(double)a)))) {
        return false;
    }
    int64_t rest = a % b;
    bool wraps = operation == ORW_DO_MODULO && rest != 0 && (rest < 0) != (b < 0);
    if (operation == ORW_DO_DIVIDE) {
        *out = a / b;
    } else {
        *out = rest + (wraps ? b : 0);
    }
    return true;
}

/* Some runtimes go through double, so they agree with the others only where that is exact. */
static bool power(int64_t *out, orw_dtype dtype, int64_t base, int64_t exponent)
{
    double estimate = pow((double)base, (double)exponent);
    if (exponent < 0 || exponent > INT32_MAX || fabs(estimate) > 0x1p53 || !orw_real_fits(dtype, estimate)) {
        return false;
    }
    uint64_t product = 1;
    for (uint64_t square = (uint64_t)base; exponent > 0; exponent /= 2, square *= square) {
        product *= exponent % 2 ? square : 1;
    }
    *out = (int64_t)product;
    return true;
}

static int64_t shift_right(orw_dtype dtype, int64_t number, int64_t places)
{
    uint64_t sign = is_less(dtype, number, 0) ? UINT64_MAX : 0;
    return (int64_t)((uint64_t)places < 64 ? (((uint64_t)number ^ sign) >> places) ^ sign : sign);
}

static int64_t combine_always(orw_operation operation, orw_dtype dtype, int64_t a, int64_t b)
{
    switch (operation) {
    case ORW_DO_ADD:
        return (int64_t)((uint64_t)a + (uint64_t)b);
    case ORW_DO_SUBTRACT:
        return (int64_t)((uint64_t)a - (uint64_t)b);
    case ORW_DO_MULTIPLY:
        return (int64_t)((uint64_t)a * (uint64_t)b);
    case ORW_DO_MAX:
        return is_less(dtype, a, b) ? b : a;
    case ORW_DO_MIN:
        return is_less(dtype, a, b) ? a : b;
    case ORW_DO_LEAK:
        if (is_less(dtype, a, 0)) {
            return (int64_t)((uint64_t)a * (uint64_t)b);
        }
        return a;
    case ORW_DO_AND:
        return a & b;
    case ORW_DO_OR:
        return a | b;
    case ORW_DO_XOR:
        return a ^ b;
    case ORW_DO_SHIFT_LEFT:
        if ((uint64_t)b < 64) {
            return (int64_t)((uint64_t)a << b);
        }
        return 0;
    case ORW_DO_SHIFT_RIGHT:
        return shift_right(dtype, a, b);
    case ORW_DO_LESS:
        return is_less(dtype, a, b);
    case ORW_DO_LESS_OR_EQUAL:
        return !is_less(dtype, b, a);
    case ORW_DO_GREATER:
        return is_less(dtype, b, a);
    case ORW_DO_GREATER_OR_EQUAL:
        return !is_less(dtype, a, b);
    default:
        return a == b;
    }
}

bool orw_combine_integers(int64_t *out, orw_operation operation, orw_dtype dtype, int64_t a, int64_t b)
{
    if (operation == ORW_DO_DIVIDE || operation == ORW_DO_MODULO || operation == ORW_DO_REMAINDER) {
        return divide(out, operation, dtype, a, b);
    }
    if (operation == ORW_DO_POWER) {
        return power(out, dtype, a, b);
    }
    *out = combine_always(operation, dtype, a, b);
    return true;
}

bool orw_accumulate(orw_operation operation, orw_tensor *into, size_t to, const orw_tensor *source, size_t from)
{
    if (orw_dtype_is_float(into->dtype)) {
        double a = orw_tensor_get_double(into, to);
        orw_tensor_set_double(into, to, orw_combine_reals(operation, a, orw_tensor_get_double(source, from)));
        return true;
    }
    int64_t number;
    if (!orw_combine_integers(&number, operation, into->dtype, orw_tensor_get_int(into, to),
                              orw_tensor_get_int(source, from))) {
        return false;
    }
    orw_tensor_set_int(into, to, number);
    return true;
}

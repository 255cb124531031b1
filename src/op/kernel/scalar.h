/* Operations on two numbers. */
#ifndef ORW_OP_KERNEL_SCALAR_H
#define ORW_OP_KERNEL_SCALAR_H

#include "ir/tensor.h"

typedef enum orw_operation {
    ORW_DO_ADD,
    ORW_DO_SUBTRACT,
    ORW_DO_MULTIPLY,
    ORW_DO_DIVIDE,
    ORW_DO_MODULO,    /* takes the divisor's sign */
    ORW_DO_REMAINDER, /* takes the dividend's sign */
    ORW_DO_POWER,
    ORW_DO_MAX,
    ORW_DO_MIN,
    ORW_DO_LEAK, /* the first, times the second if it is negative */
    ORW_DO_AND,
    ORW_DO_OR,
    ORW_DO_XOR,
    ORW_DO_SHIFT_LEFT,
    ORW_DO_SHIFT_RIGHT,
    /* Comparisons come last, and give 0 or 1. */
    ORW_DO_EQUAL,
    ORW_DO_LESS,
    ORW_DO_LESS_OR_EQUAL,
    ORW_DO_GREATER,
    ORW_DO_GREATER_OR_EQUAL
} orw_operation;

double orw_combine_reals(orw_operation operation, double a, double b);
/* For numbers as orw_tensor_get_int() reads them from `dtype`. Sums and products wrap. False if there is no result
 * that runtimes agree on, as for a division by zero. */
bool orw_combine_integers(int64_t *out, orw_operation operation, orw_dtype dtype, int64_t a, int64_t b);
/* Combines an element of `into` with one of `source`, which has the same ordinary type, in place. */
bool orw_accumulate(orw_operation operation, orw_tensor *into, size_t to, const orw_tensor *source, size_t from);

/* Whether the type holds the number once its fraction is dropped. Only integer types refuse any. */
bool orw_real_fits(orw_dtype dtype, double number);

#endif

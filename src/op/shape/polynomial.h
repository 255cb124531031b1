/* The inside of a symbolic size, for the files that compute with it and describe it.
 *
 * After ORW_INTERNAL_SYMBOL comes a form. A sum lists its terms, each a scale, its factors and ';'. What a polynomial
 * cannot say, such as a minimum, is a new factor that lists its two operands. Factors and operands are written as
 * "*length:text", and no factor is ever negative. An operand that is a number follows ORW_INTERNAL_SYMBOL. */
#ifndef ORW_OP_SHAPE_POLYNOMIAL_H
#define ORW_OP_SHAPE_POLYNOMIAL_H

#include "op/shape/symbols.h"

enum {
    MAX_TERMS = 6,
    MAX_FACTORS = 6
};

typedef enum form {
    FORM_FRESH = '#',
    FORM_SUM = '+',
    FORM_QUOTIENT = '/',
    FORM_MIN = '<',
    FORM_CAPPED = '^', /* the minimum of a symbol and a positive number */
    FORM_MAX = '>',
    FORM_BROADCAST = '|'
} form;

typedef struct term {
    int64_t scale;
    int count;
    orw_bytes factors[MAX_FACTORS]; /* sorted */
} term;

typedef struct polynomial {
    int count;
    term terms[MAX_TERMS]; /* sorted by their factors; no scale is 0 */
} polynomial;

/* False for an unknown size. */
bool orw_size_expand(polynomial *out, orw_element a);
/* Reads the "*length:text" at the cursor, and moves past it. */
orw_bytes orw_read_factor(const char **cursor);

#endif

/* Totals of many sizes, to be shown as formulas in the names of the open sizes. */
#ifndef ORW_OP_SHAPE_AMOUNT_H
#define ORW_OP_SHAPE_AMOUNT_H

#include "base/vec.h"
#include "op/shape/known.h"

enum {
    ORW_SAMPLE_SIZE = 100 /* what each open size is taken to be where amounts are compared */
};

typedef struct orw_amount_term {
    int64_t scale;
    const char *factors; /* such as "batch*length", or "" */
    double sample;       /* of the factors */
} orw_amount_term;

/* A zeroed amount is 0. It must always grow in the same arena. */
typedef ORW_VEC(orw_amount_term) orw_amount;

/* Makes `out` the size. False if that is not known in terms of named sizes. */
bool orw_amount_of(orw_amount *out, orw_arena *arena, orw_element size);
/* Adds `sign` times `added`. False, with nothing added, if the total would overflow or have too many terms. */
bool orw_amount_add(orw_arena *arena, orw_amount *total, const orw_amount *added, int sign);
double orw_amount_sample(const orw_amount *amount);
/* False if it depends on an open size. */
bool orw_amount_number(int64_t *out, const orw_amount *amount);
/* Only the term that is largest at the sample size, or none for 0. It shares the memory of `amount`. */
orw_amount orw_amount_leading(const orw_amount *amount);
/* Writes "3*batch*length + 8", the largest term first, with each number by `put_number`. Names are not escaped. */
void orw_put_amount(orw_buffer *out, const orw_amount *amount, void (*put_number)(orw_buffer *, uint64_t));
void orw_put_digits(orw_buffer *out, uint64_t number);

#endif

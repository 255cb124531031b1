/* Arithmetic on sizes that are numbers, symbols or unknown.
 *
 * A symbolic result is an internal symbol whose text is a canonical form of the expression, so that `batch * 4` is the
 * same size however it was reached. Overflow, and an expression that grows too long, give unknown. */
#ifndef ORW_OP_SHAPE_SYMBOLS_H
#define ORW_OP_SHAPE_SYMBOLS_H

#include "op/shape/known.h"

static inline orw_element orw_unknown(void)
{
    return (orw_element){.kind = ORW_ELEMENT_UNKNOWN};
}

static inline orw_element orw_number(int64_t number)
{
    return (orw_element){.kind = ORW_ELEMENT_NUMBER, .number = number};
}

static inline orw_element orw_symbol(const char *symbol)
{
    return (orw_element){.kind = symbol ? ORW_ELEMENT_SYMBOL : ORW_ELEMENT_UNKNOWN, .symbol = symbol};
}

static inline bool orw_is_number(orw_element a)
{
    return a.kind == ORW_ELEMENT_NUMBER;
}

static inline bool orw_is_exactly(orw_element a, int64_t number)
{
    return orw_is_number(a) && a.number == number;
}

/* A symbol that equals no other in the model. */
const char *orw_symbol_new(orw_arena *arena, orw_model *model);

/* Each is true only if it is certain. */
bool orw_size_same(orw_element a, orw_element b);
bool orw_size_differs(orw_element a, orw_element b);
bool orw_size_is_natural(orw_element a); /* not negative */
/* Whether it is above 0 as long as no tensor is empty, of which `sizes` are those of one. */
bool orw_size_is_positive(orw_element a, const orw_element *sizes, int count);

typedef orw_element orw_size_operation(orw_arena *arena, orw_element a, orw_element b);

orw_element orw_size_add(orw_arena *arena, orw_element a, orw_element b);
orw_element orw_size_subtract(orw_arena *arena, orw_element a, orw_element b);
orw_element orw_size_multiply(orw_arena *arena, orw_element a, orw_element b);
/* Rounds towards zero. */
orw_element orw_size_divide(orw_arena *arena, orw_element a, orw_element b);
/* Rounds up, for `a` that is not negative and `b` that is positive. */
orw_element orw_size_divide_up(orw_arena *arena, orw_element a, orw_element b);
orw_element orw_size_min(orw_arena *arena, orw_element a, orw_element b);
orw_element orw_size_max(orw_arena *arena, orw_element a, orw_element b);
/* The size that two sizes broadcast to, if they do. */
orw_element orw_size_broadcast(orw_arena *arena, orw_element a, orw_element b);
/* The remainder, where nothing is negative. */
orw_element orw_size_modulo(orw_arena *arena, orw_element a, orw_element b);
/* Each gives 1, 0 or unknown. */
orw_element orw_size_equal(orw_arena *arena, orw_element a, orw_element b);
orw_element orw_size_less(orw_arena *arena, orw_element a, orw_element b);
orw_element orw_size_greater(orw_arena *arena, orw_element a, orw_element b);
orw_element orw_size_at_most(orw_arena *arena, orw_element a, orw_element b);
orw_element orw_size_at_least(orw_arena *arena, orw_element a, orw_element b);
/* The more telling of two sizes that must be equal. */
orw_element orw_size_either(orw_element a, orw_element b);

#endif

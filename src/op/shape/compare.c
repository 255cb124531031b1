/* Comparing sizes, and taking their remainder, as exporters do when they compute a shape. */
#include "op/shape/symbols.h"

orw_element orw_size_at_most(orw_arena *arena, orw_element a, orw_element b)
{
    orw_element difference = orw_size_subtract(arena, b, a);
    if (orw_size_is_natural(difference)) {
        return orw_number(1);
    }
    if (!orw_size_is_natural(orw_size_subtract(arena, orw_number(-1), difference))) {
        return orw_unknown();
    }
    return orw_number(0);
}

orw_element orw_size_at_least(orw_arena *arena, orw_element a, orw_element b)
{
    return orw_size_at_most(arena, b, a);
}

orw_element orw_size_greater(orw_arena *arena, orw_element a, orw_element b)
{
    return orw_size_subtract(arena, orw_number(1), orw_size_at_most(arena, a, b));
}

orw_element orw_size_less(orw_arena *arena, orw_element a, orw_element b)
{
    return orw_size_greater(arena, b, a);
}

orw_element orw_size_equal(orw_arena *arena, orw_element a, orw_element b)
{
    if (orw_size_same(a, b)) {
        return orw_number(1);
    }
    bool differs = orw_is_exactly(orw_size_less(arena, a, b), 1) || orw_is_exactly(orw_size_greater(arena, a, b), 1);
    if (!differs) {
        return orw_unknown();
    }
    return orw_number(0);
}

/* The two kinds of remainder agree where nothing is negative. */
orw_element orw_size_modulo(orw_arena *arena, orw_element a, orw_element b)
{
    orw_element whole = orw_size_multiply(arena, orw_size_divide(arena, a, b), b);
    if (orw_size_is_natural(a) && orw_size_is_natural(b)) {
        return orw_size_subtract(arena, a, whole);
    }
    return orw_unknown();
}

/* Casts many elements at once, with vector instructions where the processor has them. */
#ifndef ORW_IR_BULK_CAST_H
#define ORW_IR_BULK_CAST_H

#include "ir/dtype.h"

#include <stddef.h>

/* Floats round to the nearest, ties to even, and overflow to infinity. Integers wrap. A float that becomes an integer
 * loses its fraction and saturates, and NaN becomes 0. */
typedef struct orw_cast {
    orw_dtype from, to; /* any two ordinary types */
    double limit;       /* unless 0, finite elements are first clamped to -limit..limit; it must be exact in `from` */
} orw_cast;

/* The arrays must not overlap, and each must be aligned for its elements. */
void orw_bulk_cast(void *out, const void *in, size_t count, orw_cast cast);
/* The same without vector instructions, which gives the same bits. */
void orw_bulk_cast_portably(void *out, const void *in, size_t count, orw_cast cast);

/* The largest magnitude among the finite elements of an ordinary type, or 0. */
double orw_bulk_magnitude(const void *in, size_t count, orw_dtype dtype);

#endif

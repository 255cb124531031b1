/* What an operator does to the range and precision of numbers, which decides the types that it can run in. */
#ifndef ORW_OP_NUMERIC_H
#define ORW_OP_NUMERIC_H

typedef enum orw_numeric_trait {
    ORW_MOVES = 1,          /* it copies elements and computes nothing, so no type is faster or more precise */
    ORW_CASTS = 2,          /* its first input may have another type than its output */
    ORW_FILLS = 4,          /* its attribute `value`, or else a float 0, gives the type and value of every element */
    ORW_MULTIPLIES = 8,     /* it is a product with weights, where a narrow type gains the most */
    ORW_GROWS = 16,         /* its result is often far larger than its inputs */
    ORW_TAMES = 32,         /* it brings large inputs back to an ordinary size */
    ORW_NEEDS_EXACT = 64,   /* a small relative error in a position or size ruins its result */
    ORW_COUNTS = 128,       /* its result holds positions, which may be large */
    ORW_CARRIES_MASK = 256, /* a hugely negative input gives a hugely negative result, or has no effect */
    ORW_ABSORBS_MASK = 512, /* all hugely negative inputs give the same result */
    ORW_TAKES_BOUNDS = 1024 /* its inputs after the first are bounds, where all huge numbers mean "none" */
} orw_numeric_trait;

#endif

/* The smaller and the larger of two sizes. */
#ifndef ORW_BASE_BOUNDS_H
#define ORW_BASE_BOUNDS_H

#include <stdint.h>

static inline uint64_t orw_smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t orw_larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

#endif

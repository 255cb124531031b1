/* Measuring constants of any size. Private to pass/retype/. */
#ifndef ORW_PASS_RETYPE_CONSTANTS_H
#define ORW_PASS_RETYPE_CONSTANTS_H

#include "ir/tensor.h"

/* The largest among its finite elements; negative if it cannot be read. */
double orw_constant_magnitude(orw_arena *arena, const orw_tensor *tensor);
/* Whether all its finite elements beyond `limit` are negative. */
bool orw_constant_is_mask(orw_arena *arena, const orw_tensor *tensor, double limit);

#endif

/* Which constants fit a type. Private to pass/retype/. */
#ifndef ORW_PASS_RETYPE_CONSTANTS_H
#define ORW_PASS_RETYPE_CONSTANTS_H

#include "pass/retype/plan.h"

typedef struct orw_number_range {
    orw_dtype dtype;
    double largest;
    double smallest; /* below it, rounding errs by more than about 1% */
    double mask;     /* the size of a mask constant: two of them and a score still add up to a finite number */
} orw_number_range;

/* For a type that a model can be changed to. */
const orw_number_range *orw_range_of(orw_dtype dtype);

/* The largest among its finite elements; negative if it cannot be read. */
double orw_constant_magnitude(orw_arena *arena, const orw_tensor *tensor);
/* Sets the flow's magnitude and then its risk or its limit, and marks the flows that hold it as a sentinel. */
void orw_judge_constant(orw_type_plan *plan, orw_flow *flow);

/* The flows that a value passes on to when the group reads it. */
const orw_flows *orw_group_results(const orw_group *group);
/* Whether the reader takes only the value's shape, or whether its elements are 0. */
bool orw_ignores_elements(const orw_group *group, const orw_use *use);

#endif

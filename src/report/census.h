/* Counts of what a model holds, in every graph and function. Private to report/. */
#ifndef ORW_REPORT_CENSUS_H
#define ORW_REPORT_CENSUS_H

#include "ir/model.h"

typedef struct orw_operator_count {
    const orw_node *example;
    const char *label;
    size_t count;
} orw_operator_count;

/* Of initializers and of tensors in attributes. The sums saturate. */
typedef struct orw_weight_count {
    uint64_t tensors, parameters, bytes;
} orw_weight_count;

typedef struct orw_census {
    size_t nodes, subgraphs;
    ORW_VEC(orw_operator_count *) operators; /* the most frequent first */
    orw_weight_count weights, by_dtype[ORW_DTYPE_COUNT];
    orw_strings side_files;
} orw_census;

orw_census *orw_take_census(orw_arena *arena, const orw_model *model);

#endif

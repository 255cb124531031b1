/* How far the values of a weight have moved. Private to report/. */
#ifndef ORW_REPORT_DIFF_DRIFT_H
#define ORW_REPORT_DIFF_DRIFT_H

#include "ir/tensor.h"

typedef struct orw_drift {
    size_t count, differing;
    double largest; /* infinite if only one of two values is finite */
} orw_drift;

/* All zero unless both are readable tensors of ordinary numbers, and of one shape. Their types may differ. */
orw_drift orw_measure_drift(orw_arena *arena, const orw_tensor *before, const orw_tensor *after);

#endif

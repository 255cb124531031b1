/* How large the values of a run get, measured without keeping them. */
#ifndef ORW_RUNTIME_MAGNITUDES_H
#define ORW_RUNTIME_MAGNITUDES_H

#include "base/map.h"
#include "ir/tensor.h"

/* The caller sets the first two fields. */
typedef struct orw_magnitudes {
    orw_arena *arena;
    bool takes_integers; /* int32 and int64, rather than the floats */
    orw_map by_key;      /* see orw_value_key(): a double, the largest finite magnitude in all turns and runs */
} orw_magnitudes;

bool orw_magnitudes_take(const orw_magnitudes *magnitudes, orw_dtype dtype);
/* For a loaded tensor. One of a type that they do not take is passed over. */
void orw_magnitudes_add(orw_magnitudes *magnitudes, const char *key, const orw_tensor *tensor);

#endif

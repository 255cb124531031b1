/* Keeps the largest magnitude of each value. */
#include "runtime/magnitudes.h"

#include "ir/bulk_cast.h"

#include <math.h>

bool orw_magnitudes_take(const orw_magnitudes *magnitudes, orw_dtype dtype)
{
    if (magnitudes->takes_integers) {
        return dtype == ORW_INT32 || dtype == ORW_INT64;
    }
    return orw_dtype_is_float(dtype) && orw_dtype_of(dtype)->ordinary;
}

void orw_magnitudes_add(orw_magnitudes *magnitudes, const char *key, const orw_tensor *tensor)
{
    if (!orw_magnitudes_take(magnitudes, tensor->dtype)) {
        return;
    }
    double *largest = orw_map_get(&magnitudes->by_key, key);
    if (!largest) {
        largest = ORW_NEW(magnitudes->arena, double);
        *orw_map_slot(magnitudes->arena, &magnitudes->by_key, orw_strdup(magnitudes->arena, key)) = largest;
    }
    *largest = fmax(*largest, orw_bulk_magnitude(tensor->data, (size_t)orw_tensor_count(tensor), tensor->dtype));
}

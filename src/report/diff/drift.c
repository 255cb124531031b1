/* Compares two weights element by element, with only those two in memory. */
#include "report/diff/drift.h"

#include <math.h>
#include <string.h>

static bool are_comparable(const orw_tensor *a, const orw_tensor *b)
{
    return a && b && orw_dtype_of(a->dtype)->ordinary && orw_dtype_of(b->dtype)->ordinary && a->rank == b->rank &&
           (a->rank == 0 || memcmp(a->dims, b->dims, (size_t)a->rank * sizeof *a->dims) == 0);
}

static void add_pair(orw_drift *drift, double before, double after)
{
    drift->count++;
    if (before != after && !(isnan(before) && isnan(after))) {
        double distance = fabs(after - before);
        drift->differing++;
        drift->largest = fmax(drift->largest, isnan(distance) ? INFINITY : distance);
    }
}

orw_drift orw_measure_drift(orw_arena *arena, const orw_tensor *before, const orw_tensor *after)
{
    orw_drift drift = {0};
    if (!are_comparable(before, after)) {
        return drift;
    }
    orw_arena *scratch = orw_arena_new(arena);
    const orw_tensor *a = orw_tensor_load(scratch, before);
    const orw_tensor *b = orw_tensor_load(scratch, after);
    for (size_t i = 0, count = a && b ? (size_t)orw_tensor_count(a) : 0; i < count; i++) {
        add_pair(&drift, orw_tensor_get_double(a, i), orw_tensor_get_double(b, i));
    }
    orw_arena_free(scratch);
    return drift;
}

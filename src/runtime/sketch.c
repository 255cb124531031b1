/* Takes and compares sketches of values. */
#include "runtime/sketch.h"

#include "ir/bulk_cast.h"

#include <math.h>

enum {
    MOST_SAMPLES = 1024,
    MASKED = -10000
};

/* A prime stride, unlike a round one, does not keep to one channel. */
#define STRIDE 2654435761U

static orw_sketch *sketch_of(orw_sketches *sketches, const char *key)
{
    orw_sketch *sketch = orw_map_get(&sketches->by_key, key);
    if (!sketch) {
        sketch = ORW_NEW(sketches->arena, orw_sketch);
        sketch->key = orw_strdup(sketches->arena, key);
        *orw_map_slot(sketches->arena, &sketches->by_key, sketch->key) = sketch;
        ORW_PUSH(sketches->arena, &sketches->list, sketch);
    }
    return sketch;
}

bool orw_sketches_take(const orw_sketches *sketches, orw_dtype dtype)
{
    if (sketches->takes_integers) {
        return dtype == ORW_INT32 || dtype == ORW_INT64;
    }
    return orw_dtype_is_float(dtype) && orw_dtype_of(dtype)->ordinary;
}

void orw_sketches_add(orw_sketches *sketches, const char *key, const orw_tensor *tensor)
{
    if (!orw_sketches_take(sketches, tensor->dtype)) {
        return;
    }
    orw_sketch *sketch = sketch_of(sketches, key);
    size_t count = (size_t)orw_tensor_count(tensor);
    size_t samples = count < MOST_SAMPLES ? count : MOST_SAMPLES;
    if (samples > sketch->sample_count) {
        sketch->samples = ORW_ARRAY(sketches->arena, double, samples);
    }
    sketch->magnitude = fmax(sketch->magnitude, orw_bulk_magnitude(tensor->data, count, tensor->dtype));
    sketch->count = (int64_t)count;
    sketch->sample_count = samples;
    for (size_t i = 0; i < samples; i++) {
        sketch->samples[i] = orw_tensor_get_double(tensor, (size_t)((uint64_t)i * STRIDE % count));
    }
}

double orw_sketch_error(const orw_sketch *expected, const orw_sketch *actual)
{
    if (expected->count != actual->count) {
        return INFINITY;
    }
    double error = 0;
    double size = 0;
    for (size_t i = 0; i < expected->sample_count; i++) {
        double wanted = expected->samples[i];
        double found = actual->samples[i];
        if (isfinite(wanted) && !(wanted < MASKED && found < MASKED)) {
            error += isfinite(found) ? (found - wanted) * (found - wanted) : INFINITY;
            size += wanted * wanted;
        }
    }
    return error > 0 ? sqrt(error / size) : 0;
}

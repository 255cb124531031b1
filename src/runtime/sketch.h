/* A few numbers for each inner value of a run, so that all of them can be measured in little memory. */
#ifndef ORW_RUNTIME_SKETCH_H
#define ORW_RUNTIME_SKETCH_H

#include "base/map.h"
#include "base/vec.h"
#include "ir/tensor.h"

typedef struct orw_sketch {
    const char *key;  /* see orw_value_key() */
    double magnitude; /* the largest of a finite element, over all turns of a loop and all runs */
    int64_t count;    /* of the elements when it was last seen */
    double *samples;  /* of those, at places that depend only on `count` */
    size_t sample_count;
} orw_sketch;

/* The caller sets the first two fields. */
typedef struct orw_sketches {
    orw_arena *arena;
    bool takes_integers; /* int32 and int64, rather than the floats */
    orw_map by_key;
    ORW_VEC(orw_sketch *) list; /* in the order first seen */
} orw_sketches;

bool orw_sketches_take(const orw_sketches *sketches, orw_dtype dtype);
/* For a loaded tensor. One of a type that they do not take is passed over. */
void orw_sketches_add(orw_sketches *sketches, const char *key, const orw_tensor *tensor);

/* The Euclidean norm of the samples' difference, as a share of that of the expected ones. It leaves out those that
 * are huge and negative in both, as masks are. Infinite if the sizes differ or only the expected are finite. */
double orw_sketch_error(const orw_sketch *expected, const orw_sketch *actual);

#endif

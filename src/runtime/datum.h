/* The values that go into a run and come out of it, copied from and to the runtime's. */
#ifndef ORW_RUNTIME_DATUM_H
#define ORW_RUNTIME_DATUM_H

#include "base/map.h"
#include "ir/tensor.h"
#include "runtime/runtime.h"

typedef enum orw_datum_kind {
    ORW_DATUM_TENSOR,
    ORW_DATUM_SEQUENCE,
    ORW_DATUM_MAP,  /* its items are the keys and the values */
    ORW_DATUM_NONE, /* an optional that holds nothing */
    ORW_DATUM_UNREADABLE
} orw_datum_kind;

typedef struct orw_datum {
    const char *name; /* an item's is "Y[0]" or "Y[0].keys" */
    orw_datum_kind kind;
    const orw_tensor *tensor;
    struct orw_datum *items;
    size_t count;
    const char *hook; /* the path of the hook that saw it, or NULL */
    size_t call;      /* of that hook in the run, from 1 */
} orw_datum;

typedef ORW_VEC(orw_datum) orw_data;

const orw_datum *orw_data_find(const orw_data *data, const char *name);
/* Enters each datum under its name, in place of any earlier one. */
void orw_data_index(orw_arena *arena, orw_map *map, const orw_data *data);
/* A tensor, or the tensors of a sequence, in another type. It stays as it is unless both types are ordinary. */
orw_datum orw_datum_cast(orw_arena *arena, const orw_datum *datum, orw_dtype dtype);
/* "float[2,3]", "sequence of 4" and so on. */
const char *orw_datum_describe(orw_arena *arena, const orw_datum *datum);

/* Each returns false if the runtime complains. Reading fills in all of `out` but its name. */
bool orw_datum_read(orw_datum *out, orw_arena *arena, orw_runtime *runtime, orw_ort value);
bool orw_datum_make(orw_ort *out, orw_arena *scratch, orw_runtime *runtime, const orw_datum *datum);
/* Copies the elements into a tensor of the runtime's that has the same type and shape. */
bool orw_datum_fill(orw_ort value, orw_arena *scratch, orw_runtime *runtime, const orw_tensor *tensor);

typedef struct orw_statistics {
    double min, max, mean; /* of the finite elements; NaN if there are none */
    size_t finite, nans, infinities;
} orw_statistics;

/* All counts are 0 for a tensor whose type is not an ordinary one. */
orw_statistics orw_tensor_statistics(const orw_tensor *tensor);

#endif

/* Comparing one result with another. */
#ifndef ORW_VERIFY_COMPARE_H
#define ORW_VERIFY_COMPARE_H

#include "ir/model.h"
#include "runtime/datum.h"

/* Two elements agree if |actual - expected| <= atol + rtol * |expected|, or if both are NaN or the same infinity. */
typedef struct orw_tolerance {
    double rtol, atol;  /* negative: by type, where atol is in proportion to the result's magnitude */
    orw_dtype coarsest; /* the least precise type that the model computes in */
    bool only_finite;   /* skip the elements that are expected to be NaN or infinite */
    bool mixes_types;   /* numbers may differ in type, and are then held to the less precise */
} orw_tolerance;

/* Adds up over several comparisons. */
typedef struct orw_difference {
    const char *name, *type;
    const char *mismatch;               /* the first, as in "is 2 at [0,1], not 3"; NULL if all agree */
    double absolute, relative;          /* the largest errors; infinite if only one of two elements is finite */
    double squared_error, squared_size; /* sums, over the elements that are expected to be finite and unmasked */
    size_t compared, differing;
    size_t not_finite;                   /* agreed on as NaN or infinity */
    bool is_unreadable, is_incomparable; /* the second: they differ in more than their numbers */
} orw_difference;

/* The Euclidean norm of the error as a share of that of the expected value. Infinite if even the shapes differ. */
double orw_difference_share(const orw_difference *difference);

/* The least precise of `dtype` and the types that the model takes, stores or casts to. */
orw_dtype orw_coarsest_type(const orw_model *model, orw_dtype dtype);
void orw_compare(orw_difference *difference, orw_arena *arena, const orw_datum *expected, const orw_datum *actual,
                 const orw_tolerance *tolerance);

#endif

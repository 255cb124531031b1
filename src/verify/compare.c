/* Measures how far two results are apart. */
#include "verify/compare.h"

#include "ir/constant.h"
#include "ir/walk.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Larger numbers are fill values for masked places, and say nothing about the size of rounding errors. */
#define LARGEST_SCALE 1e8

typedef struct precision {
    orw_dtype dtype;
    double rtol, atol;
    int digits;
} precision;

/* Finest first. A double gets no less than this because its operators' attributes are floats. */
static const precision precisions[] = {
    {ORW_DOUBLE, 1e-6, 1e-7, 12},
    {ORW_FLOAT, 1e-4, 1e-5, 7},
    {ORW_FLOAT16, 1e-2, 4e-3, 4},
    {ORW_BFLOAT16, 5e-2, 3e-2, 3},
};

typedef struct tensor_comparison {
    orw_difference *difference;
    orw_arena *arena;
    const orw_tolerance *tolerance;
    const orw_tensor *expected, *actual;
    const char *item; /* "", or the item of a sequence or map in words */
    double rtol, atol;
} tensor_comparison;

static const precision *precision_of(orw_dtype dtype)
{
    for (size_t i = 0; i < ORW_COUNT(precisions); i++) {
        if (precisions[i].dtype == dtype) {
            return &precisions[i];
        }
    }
    return precisions;
}

static orw_dtype coarser(orw_dtype a, orw_dtype b)
{
    return precision_of(b) > precision_of(a) ? b : a;
}

orw_dtype orw_coarsest_type(const orw_model *model, orw_dtype dtype)
{
    for (size_t i = 0; i < model->graph->inputs.count; i++) {
        dtype = coarser(dtype, orw_type_dtype(model->graph->inputs.items[i]->type));
    }
    for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        const orw_attribute *to = orw_node_is(node, "Cast") ? orw_node_attribute(node, "to") : NULL;
        if (to && to->type == ORW_ATTRIBUTE_INT) {
            dtype = coarser(dtype, (orw_dtype)to->i);
        }
        for (size_t i = 0; i < node->input_count; i++) {
            const orw_tensor *constant = orw_value_constant(node->inputs[i].value);
            if (constant) {
                dtype = coarser(dtype, constant->dtype);
            }
        }
    }
    return dtype;
}

static double scale_of(const orw_tensor *tensor)
{
    double scale = 0;
    for (size_t i = 0, count = (size_t)orw_tensor_count(tensor); i < count; i++) {
        double size = fabs(orw_tensor_get_double(tensor, i));
        if (size > scale && size < LARGEST_SCALE) {
            scale = size;
        }
    }
    return scale > 0 ? scale : 1;
}

static void choose_tolerance(tensor_comparison *comparison)
{
    if (orw_dtype_is_float(comparison->expected->dtype)) {
        orw_dtype of_results = coarser(comparison->expected->dtype, comparison->actual->dtype);
        const precision *usual = precision_of(coarser(of_results, comparison->tolerance->coarsest));
        comparison->rtol = usual->rtol;
        comparison->atol = usual->atol * scale_of(comparison->expected);
    }
    if (comparison->tolerance->rtol >= 0) {
        comparison->rtol = comparison->tolerance->rtol;
    }
    if (comparison->tolerance->atol >= 0) {
        comparison->atol = comparison->tolerance->atol;
    }
}

static const char *element_text(orw_arena *arena, const orw_tensor *tensor, size_t index)
{
    if (tensor->dtype == ORW_STRING) {
        return orw_format(arena, "\"%.60s\"", ((const orw_bytes *)tensor->data)[index].data);
    }
    if (tensor->dtype == ORW_UINT64) {
        return orw_format(arena, "%" PRIu64, (uint64_t)orw_tensor_get_int(tensor, index));
    }
    if (!orw_dtype_is_float(tensor->dtype)) {
        return orw_format(arena, "%" PRId64, orw_tensor_get_int(tensor, index));
    }
    double number = orw_tensor_get_double(tensor, index);
    return isnan(number) ? "NaN" : orw_format(arena, "%.*g", precision_of(tensor->dtype)->digits, number);
}

static const char *position_text(orw_arena *arena, const orw_tensor *tensor, size_t index)
{
    const char *text = "";
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        text = orw_format(arena, "%zu%s%s", index % (size_t)tensor->dims[axis], *text ? "," : "", text);
        index /= (size_t)tensor->dims[axis];
    }
    return *text ? orw_format(arena, " at [%s]", text) : "";
}

static void record_mismatch(const tensor_comparison *comparison, size_t index)
{
    comparison->difference->differing++;
    if (!comparison->difference->mismatch) {
        comparison->difference->mismatch = orw_format(
            comparison->arena, "is %s%s%s, not %s", element_text(comparison->arena, comparison->actual, index),
            position_text(comparison->arena, comparison->actual, index), comparison->item,
            element_text(comparison->arena, comparison->expected, index));
    }
}

static double error_at(const tensor_comparison *comparison, size_t index, double expected)
{
    double actual = orw_tensor_get_double(comparison->actual, index);
    if (!orw_dtype_is_float(comparison->actual->dtype) && !orw_dtype_is_float(comparison->expected->dtype)) {
        /* Large integers that differ may be the same double. */
        bool same = orw_tensor_get_int(comparison->actual, index) == orw_tensor_get_int(comparison->expected, index);
        return same ? 0 : fmax(fabs(actual - expected), 1);
    }
    if (actual == expected || (isnan(actual) && isnan(expected))) {
        return 0;
    }
    return isfinite(actual) && isfinite(expected) ? fabs(actual - expected) : INFINITY;
}

static void compare_numbers(tensor_comparison *comparison)
{
    orw_difference *difference = comparison->difference;
    choose_tolerance(comparison);
    for (size_t i = 0, count = (size_t)orw_tensor_count(comparison->expected); i < count; i++) {
        double expected = orw_tensor_get_double(comparison->expected, i);
        if (comparison->tolerance->only_finite && !isfinite(expected)) {
            continue;
        }
        double error = error_at(comparison, i, expected);
        if (fabs(expected) < LARGEST_SCALE) {
            difference->squared_error += error * error;
            difference->squared_size += expected * expected;
        }
        difference->compared++;
        difference->not_finite += error == 0 && !isfinite(expected);
        difference->absolute = fmax(difference->absolute, error);
        if (error > 0 && expected != 0) {
            difference->relative = fmax(difference->relative, isinf(error) ? error : error / fabs(expected));
        }
        if (isinf(error) || error > comparison->atol + comparison->rtol * fabs(expected)) {
            record_mismatch(comparison, i);
        }
    }
}

static void compare_strings(const tensor_comparison *comparison)
{
    const orw_bytes *expected = comparison->expected->data;
    const orw_bytes *actual = comparison->actual->data;
    for (size_t i = 0, count = (size_t)orw_tensor_count(comparison->expected); i < count; i++) {
        comparison->difference->compared++;
        if (expected[i].size != actual[i].size || memcmp(expected[i].data, actual[i].data, actual[i].size) != 0) {
            record_mismatch(comparison, i);
        }
    }
}

static void record_other(const tensor_comparison *comparison, const char *actual, const char *expected)
{
    comparison->difference->is_incomparable = true;
    if (!comparison->difference->mismatch) {
        comparison->difference->mismatch =
            orw_format(comparison->arena, "is %s%s, not %s", actual, comparison->item, expected);
    }
}

static void compare_tensors(tensor_comparison *comparison)
{
    assert(orw_tensor_count(comparison->expected) == orw_tensor_count(comparison->actual));
    if (comparison->expected->dtype == ORW_STRING) {
        compare_strings(comparison);
    } else if (orw_dtype_of(comparison->expected->dtype)->ordinary) {
        compare_numbers(comparison);
    } else {
        comparison->difference->compared += (size_t)orw_tensor_count(comparison->expected);
        if (!orw_tensor_equal(comparison->arena, comparison->expected, comparison->actual)) {
            record_other(comparison, "other bytes", "the same");
        }
    }
}

double orw_difference_share(const orw_difference *difference)
{
    if (difference->is_incomparable) {
        return INFINITY;
    }
    return difference->squared_error > 0 ? sqrt(difference->squared_error / difference->squared_size) : 0;
}

static bool differ_only_in_type(const orw_tensor *expected, const orw_tensor *actual)
{
    if (!expected || !actual || expected->rank != actual->rank) {
        return false;
    }
    for (int i = 0; i < expected->rank; i++) {
        if (expected->dims[i] != actual->dims[i]) {
            return false;
        }
    }
    return orw_dtype_of(expected->dtype)->ordinary && orw_dtype_of(actual->dtype)->ordinary;
}

void orw_compare(orw_difference *difference, orw_arena *arena, const orw_datum *expected, const orw_datum *actual,
                 const orw_tolerance *tolerance)
{
    bool is_item = strcmp(expected->name, difference->name) != 0;
    const char *item = is_item ? orw_format(arena, " in %s", expected->name) : "";
    tensor_comparison comparison = {difference, arena, tolerance, expected->tensor, actual->tensor, item, 0, 0};
    const char *wanted = orw_datum_describe(arena, expected);
    const char *found = orw_datum_describe(arena, actual);
    if (!difference->type) {
        difference->type = wanted;
    }
    difference->is_unreadable |= expected->kind == ORW_DATUM_UNREADABLE;
    if (strcmp(wanted, found) != 0 &&
        !(tolerance->mixes_types && differ_only_in_type(expected->tensor, actual->tensor))) {
        record_other(&comparison, found, wanted);
    } else if (expected->tensor) {
        compare_tensors(&comparison);
    } else {
        for (size_t i = 0; i < expected->count; i++) {
            orw_compare(difference, arena, &expected->items[i], &actual->items[i], tolerance);
        }
    }
}

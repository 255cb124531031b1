/* Measures how far two results are apart. */
#include "verify/compare.h"

#include "ir/walk.h"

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

typedef struct comparison {
    orw_difference *difference;
    orw_arena *arena;
    const orw_tolerance *tolerance;
    const orw_tensor *expected, *actual;
    const char *item; /* "", or the item of a sequence or map in words */
    double rtol, atol;
} comparison;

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

orw_dtype orw_coarsest_type(const orw_model *model)
{
    orw_dtype dtype = ORW_DOUBLE;
    for (size_t i = 0; i < model->graph->inputs.count; i++) {
        dtype = coarser(dtype, orw_type_dtype(model->graph->inputs.items[i]->type));
    }
    for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        const orw_attribute *to = orw_node_is(node, "Cast") ? orw_node_attribute(node, "to") : NULL;
        if (to && to->type == ORW_ATTRIBUTE_INT) {
            dtype = coarser(dtype, (orw_dtype)to->i);
        }
    }
    return dtype;
}

static double scale_of(const orw_tensor *tensor)
{
    double scale = 0;
    for (size_t i = 0, count = (size_t)orw_tensor_count(tensor); i < count; i++) {
        double size = fabs(orw_tensor_get_double(tensor, i));
        scale = size > scale && size < LARGEST_SCALE ? size : scale;
    }
    return scale > 0 ? scale : 1;
}

static void choose_tolerance(comparison *c)
{
    if (orw_dtype_is_float(c->expected->dtype)) {
        const precision *usual = precision_of(coarser(c->expected->dtype, c->tolerance->coarsest));
        c->rtol = usual->rtol;
        c->atol = usual->atol * scale_of(c->expected);
    }
    c->rtol = c->tolerance->rtol < 0 ? c->rtol : c->tolerance->rtol;
    c->atol = c->tolerance->atol < 0 ? c->atol : c->tolerance->atol;
}

static const char *element_text(orw_arena *arena, const orw_tensor *tensor, size_t index)
{
    if (tensor->dtype == ORW_STRING) {
        return orw_format(arena, "\"%.60s\"", ((const orw_bytes *)tensor->data)[index].data);
    }
    if (!orw_dtype_is_float(tensor->dtype)) {
        int64_t number = orw_tensor_get_int(tensor, index);
        return tensor->dtype == ORW_UINT64 ? orw_format(arena, "%" PRIu64, (uint64_t)number)
                                           : orw_format(arena, "%" PRId64, number);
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

static void record_mismatch(const comparison *c, size_t index)
{
    c->difference->differing++;
    if (!c->difference->mismatch) {
        c->difference->mismatch =
            orw_format(c->arena, "is %s%s%s, not %s", element_text(c->arena, c->actual, index),
                       position_text(c->arena, c->actual, index), c->item, element_text(c->arena, c->expected, index));
    }
}

static double error_at(const comparison *c, size_t index, double expected)
{
    double actual = orw_tensor_get_double(c->actual, index);
    if (!orw_dtype_is_float(c->actual->dtype)) {
        /* Large integers that differ may be the same double. */
        bool same = orw_tensor_get_int(c->actual, index) == orw_tensor_get_int(c->expected, index);
        return same ? 0 : fmax(fabs(actual - expected), 1);
    }
    if (actual == expected || (isnan(actual) && isnan(expected))) {
        return 0;
    }
    return isfinite(actual) && isfinite(expected) ? fabs(actual - expected) : INFINITY;
}

static void compare_numbers(comparison *c)
{
    orw_difference *difference = c->difference;
    choose_tolerance(c);
    for (size_t i = 0, count = (size_t)orw_tensor_count(c->expected); i < count; i++) {
        double expected = orw_tensor_get_double(c->expected, i);
        if (c->tolerance->only_finite && !isfinite(expected)) {
            continue;
        }
        double error = error_at(c, i, expected);
        difference->compared++;
        difference->not_finite += error == 0 && !isfinite(expected);
        difference->absolute = fmax(difference->absolute, error);
        if (error > 0 && expected != 0) {
            difference->relative = fmax(difference->relative, isinf(error) ? error : error / fabs(expected));
        }
        if (isinf(error) || error > c->atol + c->rtol * fabs(expected)) {
            record_mismatch(c, i);
        }
    }
}

static void compare_strings(const comparison *c)
{
    const orw_bytes *expected = c->expected->data;
    const orw_bytes *actual = c->actual->data;
    for (size_t i = 0, count = (size_t)orw_tensor_count(c->expected); i < count; i++) {
        c->difference->compared++;
        if (expected[i].size != actual[i].size || memcmp(expected[i].data, actual[i].data, actual[i].size) != 0) {
            record_mismatch(c, i);
        }
    }
}

static void record_other(const comparison *c, const char *actual, const char *expected)
{
    if (!c->difference->mismatch) {
        c->difference->mismatch = orw_format(c->arena, "is %s%s, not %s", actual, c->item, expected);
    }
}

static void compare_tensors(comparison *c)
{
    if (c->expected->dtype == ORW_STRING) {
        compare_strings(c);
    } else if (orw_dtype_of(c->expected->dtype)->ordinary) {
        compare_numbers(c);
    } else {
        c->difference->compared += (size_t)orw_tensor_count(c->expected);
        if (!orw_tensor_equal(c->arena, c->expected, c->actual)) {
            record_other(c, "other bytes", "the same");
        }
    }
}

void orw_compare(orw_difference *difference, orw_arena *arena, const orw_datum *expected, const orw_datum *actual,
                 const orw_tolerance *tolerance)
{
    bool is_item = strcmp(expected->name, difference->name) != 0;
    const char *item = is_item ? orw_format(arena, " in %s", expected->name) : "";
    comparison c = {difference, arena, tolerance, expected->tensor, actual->tensor, item, 0, 0};
    const char *wanted = orw_datum_describe(arena, expected);
    const char *found = orw_datum_describe(arena, actual);
    difference->type = difference->type ? difference->type : wanted;
    difference->is_unreadable |= expected->kind == ORW_DATUM_UNREADABLE;
    if (strcmp(wanted, found) != 0) {
        record_other(&c, found, wanted);
    } else if (expected->tensor) {
        compare_tensors(&c);
    } else {
        for (size_t i = 0; i < expected->count; i++) {
            orw_compare(difference, arena, &expected->items[i], &actual->items[i], tolerance);
        }
    }
}

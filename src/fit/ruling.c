/* Compares a runner's values with the reference's. */
#include "fit/ruling.h"

#include "ir/constant.h"
#include "ir/walk.h"
#include "op/traits.h"
#include "verify/compare.h"

#include <float.h>
#include <math.h>

static const double float_share = 1e-3;
static const double half_share = 2e-2;
static const double quantised_share = 5e-2;
/* Larger numbers fill masked places, and say nothing about the size of rounding errors. */
static const double largest_scale = 1e8;
/* An output that should be all zeros may hold rounding errors. */
static const double smallest_scale = 1e-4;

static bool quantises_at_run_time(const orw_model *model)
{
    for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        if (orw_operator_is(orw_node_operator(node), ORW_QUANTIZES) && !orw_value_constant(orw_node_input(node, 0))) {
            return true;
        }
    }
    return false;
}

orw_leeway orw_leeway_of(const orw_model *model, const orw_run_options *options, bool is_single_node)
{
    orw_leeway leeway = {float_share, options->rtol, options->atol};
    orw_dtype coarsest = orw_coarsest_type(model, ORW_DOUBLE);
    if (coarsest == ORW_FLOAT16 || coarsest == ORW_BFLOAT16) {
        leeway.share = half_share;
    }
    if (!is_single_node && quantises_at_run_time(model)) {
        leeway.share = quantised_share;
    }
    return leeway;
}

static void add_tensors(orw_arena *arena, orw_data *all, const orw_datum *datum)
{
    if (datum->tensor) {
        ORW_PUSH(arena, all, *datum);
    }
    for (size_t i = 0; i < datum->count; i++) {
        add_tensors(arena, all, &datum->items[i]);
    }
}

orw_data orw_flattened(orw_arena *arena, const orw_data *data)
{
    orw_data all = {0};
    for (size_t i = 0; i < data->count; i++) {
        add_tensors(arena, &all, &data->items[i]);
    }
    return all;
}

static int next_long_axis(const orw_tensor *tensor, int axis)
{
    while (axis < tensor->rank && tensor->dims[axis] == 1) {
        axis++;
    }
    return axis;
}

static bool shapes_agree(const orw_tensor *expected, const orw_tensor *actual)
{
    int ours = next_long_axis(expected, 0);
    int theirs = next_long_axis(actual, 0);
    while (ours < expected->rank && theirs < actual->rank && expected->dims[ours] == actual->dims[theirs]) {
        ours = next_long_axis(expected, ours + 1);
        theirs = next_long_axis(actual, theirs + 1);
    }
    bool are_empty = orw_tensor_count(expected) == 0 && orw_tensor_count(actual) == 0;
    return are_empty || (ours == expected->rank && theirs == actual->rank);
}

static double scale_of(const orw_tensor *tensor)
{
    double scale = smallest_scale;
    for (size_t i = 0, count = (size_t)orw_tensor_count(tensor); i < count; i++) {
        double size = fabs(orw_tensor_get_double(tensor, i));
        if (size > scale && size < largest_scale) {
            scale = size;
        }
    }
    return scale;
}

static double allowed_error(orw_leeway leeway, orw_dtype dtype, double scale, double expected)
{
    if (leeway.rtol >= 0 || leeway.atol >= 0) {
        return fmax(leeway.atol, 0) + fmax(leeway.rtol, 0) * fabs(expected);
    }
    if (orw_dtype_is_float(dtype)) {
        return leeway.share * fmax(scale, fabs(expected));
    }
    if (dtype == ORW_INT8 || dtype == ORW_UINT8) {
        return fmax(1, leeway.share * scale); /* quantised values round either way */
    }
    return 0;
}

static double distance_at(const orw_tensor *expected, const orw_tensor *actual, size_t index)
{
    double ours = orw_tensor_get_double(expected, index);
    double theirs = orw_tensor_get_double(actual, index);
    if (!orw_dtype_is_float(expected->dtype) && !orw_dtype_is_float(actual->dtype) &&
        orw_tensor_get_int(expected, index) != orw_tensor_get_int(actual, index)) {
        return fmax(1, fabs(theirs - ours)); /* large integers that differ may be the same double */
    }
    if (ours == theirs || (isnan(ours) && isnan(theirs))) {
        return 0;
    }
    return isfinite(ours) && isfinite(theirs) ? fabs(theirs - ours) : INFINITY;
}

static bool is_saturated(double expected, double actual)
{
    return isinf(expected) && fabs(actual) >= FLT_MAX && (expected < 0) == (actual < 0);
}

static orw_ruling rule_on_numbers(orw_arena *arena, const orw_datum *expected, const orw_tensor *actual,
                                  orw_leeway leeway)
{
    const orw_tensor *wanted = expected->tensor;
    double scale = scale_of(wanted);
    orw_ruling ruling = {ORW_RIGHT};
    size_t worst = 0;
    for (size_t i = 0, count = (size_t)orw_tensor_count(wanted); i < count; i++) {
        double error = distance_at(wanted, actual, i);
        if (leeway.may_saturate && is_saturated(orw_tensor_get_double(wanted, i), orw_tensor_get_double(actual, i))) {
            continue;
        }
        if (error > 0 && isfinite(error)) {
            error /= allowed_error(leeway, wanted->dtype, scale, orw_tensor_get_double(wanted, i));
        }
        if (error > ruling.error) {
            ruling.error = error;
            worst = i;
        }
    }
    if (ruling.error > 1) {
        ruling.kind = ORW_WRONG;
        ruling.reason = orw_format(arena, "gives %.4g for %.4g in '%s'", orw_tensor_get_double(actual, worst),
                                   orw_tensor_get_double(wanted, worst), expected->name);
    }
    return ruling;
}

static orw_ruling rule_on_tensor(orw_arena *arena, const orw_datum *expected, const orw_datum *actual,
                                 orw_leeway leeway)
{
    if (!actual) {
        return (orw_ruling){ORW_REJECTED, orw_format(arena, "gives no output '%s'", expected->name)};
    }
    orw_ruling wrong = {.kind = ORW_WRONG, .error = INFINITY};
    if (!shapes_agree(expected->tensor, actual->tensor)) {
        wrong.reason = orw_format(arena, "gives '%s' as %s, not %s", expected->name, orw_datum_describe(arena, actual),
                                  orw_datum_describe(arena, expected));
        return wrong;
    }
    if (orw_dtype_of(expected->tensor->dtype)->ordinary && orw_dtype_of(actual->tensor->dtype)->ordinary) {
        return rule_on_numbers(arena, expected, actual->tensor, leeway);
    }
    wrong.reason = orw_format(arena, "gives other values in '%s'", expected->name);
    return orw_tensor_equal(arena, expected->tensor, actual->tensor) ? (orw_ruling){ORW_RIGHT} : wrong;
}

orw_ruling orw_rule_on_values(orw_arena *arena, const orw_data *expected, const orw_data *actual, orw_leeway leeway)
{
    orw_data tensors = orw_flattened(arena, expected);
    orw_ruling worst = {ORW_RIGHT};
    for (size_t i = 0; i < tensors.count; i++) {
        const orw_datum *wanted = &tensors.items[i];
        orw_ruling ruling = rule_on_tensor(arena, wanted, orw_data_find(actual, wanted->name), leeway);
        if (ruling.kind == ORW_REJECTED) {
            return ruling;
        }
        if (ruling.error > worst.error) {
            worst = ruling;
        }
    }
    return worst;
}

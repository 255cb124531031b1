/* Resizing a constant, one axis at a time. */
#include "op/kernel/resample.h"

#include "op/kernel/cursor.h"

#include <math.h>

enum {
    LONGEST_AXIS = 1 << 20 /* beyond it, a float no longer tells positions apart */
};

/* In the order of their names. */
typedef enum filter {
    NEAREST,
    LINEAR,
    CUBIC
} filter;

typedef enum alignment {
    HALF_PIXEL,
    SYMMETRIC,
    PYTORCH,
    CORNERS,
    ASYMMETRIC
} alignment;

typedef enum rounding {
    PREFER_FLOOR,
    PREFER_CEIL,
    FLOOR,
    CEIL
} rounding;

static const char *const filters[] = {"nearest", "linear", "cubic", NULL};
static const char *const alignments[] = {"half_pixel",    "half_pixel_symmetric", "pytorch_half_pixel",
                                         "align_corners", "asymmetric",           NULL};
static const char *const roundings[] = {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil", NULL};

typedef struct scaling {
    int64_t before, after;
    double scale;
} scaling;

typedef struct resampling {
    int filter, alignment, rounding; /* negative for a word that is not listed */
    bool antialiases, excludes_outside;
    double cubic_a;
    scaling axes[ORW_EVAL_RANK];
} resampling;

static int read_word(const orw_operands *call, const char *name, const char *const *words)
{
    for (int i = 0; words[i]; i++) {
        if (orw_operand_says(call, name, words[i])) {
            return i;
        }
    }
    return -1;
}

static bool size_by_scale(scaling *axis, const resampling *how, double scale)
{
    double exact = (double)axis->before * scale;
    if (!(exact >= 1 && exact <= LONGEST_AXIS) || floor(exact) != floorf((float)exact)) {
        return false;
    }
    *axis = (scaling){axis->before, (int64_t)exact, scale};
    /* Runtimes differ on whether the fraction that was dropped still counts. */
    bool needs_whole =
        how->alignment == CORNERS || axis->after == axis->before || (how->alignment == PYTORCH && axis->after == 1);
    return !needs_whole || exact == floor(exact);
}

static bool read_scalings(resampling *how, const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    const orw_tensor *scales = orw_operand_input(call, "scales");
    orw_int_list sizes = orw_operand_list(call, "sizes");
    orw_int_list axes = orw_operand_list(call, "axes");
    size_t count = axes.items ? axes.count : (size_t)input->rank;
    size_t scale_count = scales ? orw_element_count(scales) : 0;
    uint64_t seen;
    bool fits = orw_resolve_axes(&seen, axes, input->rank) && sizes.count + scale_count == count &&
                (sizes.count == 0 || scale_count == 0);
    for (int i = 0; i < input->rank; i++) {
        how->axes[i] = (scaling){input->dims[i], input->dims[i], 1};
        fits = fits && input->dims[i] > 0 && input->dims[i] <= LONGEST_AXIS;
    }
    for (size_t i = 0; fits && i < count; i++) {
        scaling *axis = &how->axes[axes.items ? (size_t)((axes.items[i] + input->rank) % input->rank) : i];
        if (sizes.count > 0) {
            *axis = (scaling){axis->before, sizes.items[i], (double)sizes.items[i] / (double)axis->before};
            fits = axis->after > 0 && axis->after <= LONGEST_AXIS;
        } else {
            fits = size_by_scale(axis, how, orw_real_at(scales, i));
        }
    }
    return fits;
}

static bool read_resampling(resampling *how, const orw_operands *call)
{
    *how = (resampling){
        .filter = read_word(call, "mode", filters),
        .alignment = read_word(call, "coordinate_transformation_mode", alignments),
        .rounding = read_word(call, "nearest_mode", roundings),
        .antialiases = orw_operand_int(call, "antialias", 0),
        .excludes_outside = orw_operand_int(call, "exclude_outside", 0),
        .cubic_a = orw_operand_float(call, "cubic_coeff_a", 0),
    };
    bool stretches = !orw_operand_attribute(call, "keep_aspect_ratio_policy") ||
                     orw_operand_says(call, "keep_aspect_ratio_policy", "stretch");
    return stretches && how->filter >= 0 && how->alignment >= 0 && how->rounding >= 0 && read_scalings(how, call);
}

static double as_double(double number)
{
    return number;
}

static double as_float(double number)
{
    return (float)number;
}

/* Where a position of the result lies in the input. `narrow` gives the precision of the arithmetic. */
static double source_position(const resampling *how, const scaling *axis, int64_t index, double (*narrow)(double))
{
    double scale = narrow(axis->scale);
    double centred = narrow(narrow(((double)index + 0.5) / scale) - 0.5);
    if (axis->after == 1 && (how->alignment == PYTORCH || how->alignment == CORNERS)) {
        return 0;
    }
    switch (how->alignment) {
    case SYMMETRIC:
        return narrow(centred + ((double)axis->before - narrow((double)axis->after / scale)) / 2);
    case CORNERS:
        return narrow((double)(index * (axis->before - 1)) / (double)(axis->after - 1));
    case ASYMMETRIC:
        return narrow((double)index / scale);
    default:
        return centred;
    }
}

static int64_t clamp_to_axis(const scaling *axis, double position)
{
    return (int64_t)fmin(fmax(position, 0), (double)axis->before - 1);
}

static int64_t nearest_index(const resampling *how, const scaling *axis, double position)
{
    switch (how->rounding) {
    case PREFER_FLOOR:
        return clamp_to_axis(axis, ceil(position - 0.5));
    case PREFER_CEIL:
        return clamp_to_axis(axis, floor(position + 0.5));
    case FLOOR:
        return clamp_to_axis(axis, floor(position));
    default:
        return clamp_to_axis(axis, ceil(position));
    }
}

/* The index that each position copies, or NULL if the precision of a runtime would decide. */
static const int64_t *nearest_indices(orw_arena *arena, const resampling *how, const scaling *axis)
{
    int64_t *indices = ORW_ARRAY(arena, int64_t, (size_t)axis->after);
    for (int64_t i = 0; i < axis->after; i++) {
        indices[i] = nearest_index(how, axis, source_position(how, axis, i, as_double));
        if (indices[i] != nearest_index(how, axis, source_position(how, axis, i, as_float))) {
            return NULL;
        }
    }
    return indices;
}

static bool copy_nearest(const orw_operands *call, const resampling *how, orw_tensor *result)
{
    /* Runtimes arrange the symmetric formula in ways that round differently. */
    if (how->antialiases || how->alignment == SYMMETRIC) {
        return false;
    }
    const int64_t *indices[ORW_EVAL_RANK];
    for (int axis = 0; axis < result->rank; axis++) {
        indices[axis] = nearest_indices(call->arena, how, &how->axes[axis]);
        if (!indices[axis]) {
            return false;
        }
    }
    for (int64_t i = 0, count = orw_tensor_count(result); i < count; i++) {
        int64_t offset = 0;
        int64_t rest = i;
        for (int axis = result->rank; axis-- > 0; rest /= result->dims[axis]) {
            offset += indices[axis][rest % result->dims[axis]] * orw_stride_of(call->inputs[0], axis);
        }
        orw_copy_elements(result, (size_t)i, call->inputs[0], (size_t)offset, 1);
    }
    return true;
}

static double weight_at(const resampling *how, double distance)
{
    double a = how->cubic_a;
    if (how->filter == LINEAR) {
        return fmax(1 - distance, 0);
    }
    if (distance <= 1) {
        return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
    }
    return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
}

/* Blends rows of `length` numbers into one. Antialiasing widens the filter by as much as the axis shrinks. */
static void blend(double *out, const double *rows, size_t length, const resampling *how, const scaling *axis,
                  double position)
{
    double width = how->antialiases ? fmax(1 / axis->scale, 1) : 1;
    double reach = how->filter == CUBIC ? 2 * width : width;
    double total = 0;
    for (int64_t at = (int64_t)ceil(position - reach); (double)at <= position + reach; at++) {
        if (how->excludes_outside && (at < 0 || at >= axis->before)) {
            continue;
        }
        double weight = weight_at(how, fabs((double)at - position) / width);
        const double *row = rows + (size_t)clamp_to_axis(axis, (double)at) * length;
        for (size_t i = 0; i < length; i++) {
            out[i] += weight * row[i];
        }
        total += weight;
    }
    for (size_t i = 0; i < length; i++) {
        out[i] /= total;
    }
}

static orw_tensor *interpolate_axis(orw_arena *arena, const resampling *how, const orw_tensor *from, int which)
{
    const scaling *axis = &how->axes[which];
    orw_shape shape = orw_shape_of(from);
    shape.dims[which] = axis->after;
    orw_tensor *to = orw_tensor_new(arena, ORW_DOUBLE, shape.rank, shape.dims);
    size_t length = (size_t)orw_stride_of(from, which);
    double *out = to->data;
    for (int64_t outer = 0; outer < orw_extent(from, 0, which); outer++) {
        const double *rows = (const double *)from->data + (size_t)(outer * axis->before) * length;
        for (int64_t i = 0; i < axis->after; i++, out += length) {
            blend(out, rows, length, how, axis, source_position(how, axis, i, as_double));
        }
    }
    orw_discard(arena, from->data, from->size);
    return to;
}

/* Refuses what is not finite, as runtimes differ on whether a weight of 0 passes it on. */
static bool interpolate(const orw_operands *call, const resampling *how, orw_tensor *result)
{
    const orw_tensor *wide = orw_converted(call->arena, call->inputs[0], ORW_DOUBLE);
    for (size_t i = 0, count = orw_element_count(wide); i < count; i++) {
        if (!isfinite(orw_real_at(wide, i))) {
            return false;
        }
    }
    /* Shrinking first keeps every stage within the size of the input or of the result. */
    for (int axis = 0; axis < result->rank; axis++) {
        if (how->axes[axis].after < how->axes[axis].before) {
            wide = interpolate_axis(call->arena, how, wide, axis);
        }
    }
    for (int axis = 0; axis < result->rank; axis++) {
        if (how->axes[axis].after > how->axes[axis].before) {
            wide = interpolate_axis(call->arena, how, wide, axis);
        }
    }
    orw_convert_into(result, wide);
    return true;
}

bool orw_resample(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    resampling how;
    if (!read_resampling(&how, call) || (how.filter != NEAREST && !orw_dtype_is_float(input->dtype))) {
        return false;
    }
    orw_shape shape = {.rank = input->rank};
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.dims[axis] = how.axes[axis].after;
    }
    orw_tensor *result = orw_new_output(call, input->dtype, &shape);
    if (!result) {
        return false;
    }
    return how.filter == NEAREST ? copy_nearest(call, &how, result) : interpolate(call, &how, result);
}

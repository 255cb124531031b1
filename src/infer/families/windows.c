/* Operators that slide a window over, or resample, the axes after batch and channel. */
#include "infer/family.h"

#include <inttypes.h>
#include <math.h>

/* A window along one axis. */
typedef struct window {
    orw_element extent; /* with its dilation */
    orw_element stride, before, after;
} window;

/* The windows along all spatial axes. */
typedef struct windows {
    int count;
    bool is_same, is_valid; /* by auto_pad */
    window along[ORW_MAX_RANK];
} windows;

static orw_list per_axis(orw_site *site, const char *name, int count, int64_t fallback)
{
    orw_list list = orw_site_list_or(site, name, count, fallback);
    if (list.count > 0 && list.count != count) {
        orw_give_fault(site, "has %s %s, but its input calls for %d of them", name,
                       orw_list_describe(site->arena, list), count);
    }
    return list;
}

static bool pads_to_same(orw_site *site)
{
    return orw_site_string_is(site, "auto_pad", "SAME_UPPER") || orw_site_string_is(site, "auto_pad", "SAME_LOWER");
}

/* False if the number of spatial axes is unknown. */
static bool read_windows(orw_site *site, windows *out, orw_list input, orw_list kernel)
{
    orw_arena *arena = site->arena;
    out->count = input.count >= 0 ? input.count - 2 : kernel.count;
    if (input.count >= 0 && kernel.count >= 0 && kernel.count != out->count) {
        orw_give_fault(site, "has a kernel of shape %s, which does not fit an input of shape %s",
                       orw_list_describe(arena, kernel), orw_list_describe(arena, input));
    }
    if (out->count < 0 || out->count > ORW_MAX_RANK) {
        return false;
    }
    out->is_same = pads_to_same(site);
    out->is_valid = orw_site_string_is(site, "auto_pad", "VALID");
    orw_list dilations = per_axis(site, "dilations", out->count, 1);
    orw_list strides = per_axis(site, "strides", out->count, 1);
    orw_list pads = out->is_valid ? orw_list_filled(arena, 2 * (int64_t)out->count, orw_number(0))
                                  : per_axis(site, "pads", 2 * out->count, 0);
    for (int i = 0; i < out->count; i++) {
        orw_element gaps = orw_size_subtract(arena, orw_list_at(kernel, i), orw_number(1));
        orw_element extent =
            orw_size_add(arena, orw_size_multiply(arena, gaps, orw_list_at(dilations, i)), orw_number(1));
        out->along[i] =
            (window){extent, orw_list_at(strides, i), orw_list_at(pads, i), orw_list_at(pads, out->count + i)};
    }
    return true;
}

/* How many windows fit. Rounding up adds one that hangs over the end, unless it would start in the padding. */
static orw_element count_windows(orw_arena *arena, orw_element size, const window *each, bool rounds_up)
{
    orw_element start_limit = orw_size_add(arena, size, each->before);
    orw_element room = orw_size_subtract(arena, orw_size_add(arena, start_limit, each->after), each->extent);
    if (orw_is_number(room) && room.number < 0) {
        return orw_unknown();
    }
    orw_element span = orw_size_add(arena, room, each->stride);
    if (!orw_is_exactly(each->stride, 1)) {
        span = orw_size_max(arena, span, orw_number(0));
    }
    if (!rounds_up) {
        return orw_size_divide(arena, span, each->stride);
    }
    return orw_size_min(arena, orw_size_divide_up(arena, span, each->stride),
                        orw_size_divide_up(arena, start_limit, each->stride));
}

static orw_list slide(orw_site *site, orw_list kernel, orw_element channels)
{
    orw_list input = orw_site_shape(site, 0);
    windows all;
    if (!read_windows(site, &all, input, kernel)) {
        return ORW_NO_LIST;
    }
    bool rounds_up = orw_site_int(site, "ceil_mode", 0);
    orw_list sizes = orw_list_filled(site->arena, all.count, orw_unknown());
    for (int i = 0; i < all.count; i++) {
        orw_element size = orw_list_at(input, i + 2);
        const window *each = &all.along[i];
        sizes.items[i] = all.is_same ? orw_size_divide_up(site->arena, size, each->stride)
                                     : count_windows(site->arena, size, each, rounds_up);
        /* Runtimes disagree on whether VALID ever rounds up. */
        if (all.is_valid && rounds_up &&
            !orw_size_same(sizes.items[i], count_windows(site->arena, size, each, false))) {
            sizes.items[i] = orw_unknown();
        }
    }
    return orw_list_join(site->arena, ORW_LIST(orw_list_at(input, 0), channels), sizes);
}

static orw_list kernel_of(orw_site *site, orw_list weights)
{
    return orw_site_has(site, "kernel_shape") ? orw_site_list(site, "kernel_shape")
                                              : orw_list_part(weights, 2, weights.count);
}

static void require_channels(orw_site *site, orw_element wanted)
{
    orw_element channels = orw_list_at(orw_site_shape(site, 0), 1);
    if (orw_size_differs(channels, wanted)) {
        orw_give_fault(site, "has an input of %" PRId64 " channels, but weights for %" PRId64, channels.number,
                       wanted.number);
    }
}

static void convolve(orw_site *site, orw_list weights)
{
    require_channels(
        site, orw_size_multiply(site->arena, orw_list_at(weights, 1), orw_number(orw_site_int(site, "group", 1))));
    orw_give_shape(site, 0, slide(site, kernel_of(site, weights), orw_list_at(weights, 0)));
}

static void convolution(orw_site *site)
{
    convolve(site, orw_site_shape(site, 1));
}

static void quantized_convolution(orw_site *site)
{
    convolve(site, orw_site_shape(site, 3));
}

static bool is_dilated(orw_site *site)
{
    return orw_site_has(site, "dilations") &&
           !orw_is_exactly(orw_list_product(site->arena, orw_site_list(site, "dilations")), 1);
}

static void pool(orw_site *site)
{
    orw_list shape = slide(site, orw_site_list(site, "kernel_shape"), orw_list_at(orw_site_shape(site, 0), 1));
    /* ONNX Runtime pads as if the window were not dilated, unlike the specification. */
    if (is_dilated(site) && pads_to_same(site)) {
        shape = orw_list_join(site->arena, orw_list_part(shape, 0, 2),
                              orw_list_filled(site->arena, shape.count - 2, orw_unknown()));
    }
    orw_give_shape(site, 0, shape);
    orw_give_shape(site, 1, shape);
}

static void global_pool(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    for (int i = 2; i < shape.count; i++) {
        shape.items[i] = orw_number(1);
    }
    orw_give_shape(site, 0, shape);
}

/* The size that the windows cover. With SAME, runtimes disagree where the padding would have to be negative. */
static orw_element cover(orw_arena *arena, orw_element count, const window *each, orw_element extra, bool is_same)
{
    orw_element strided = orw_size_multiply(arena, count, each->stride);
    orw_element overhang = orw_size_add(arena, orw_size_subtract(arena, each->extent, each->stride), extra);
    if (is_same) {
        return orw_size_is_natural(overhang) && orw_is_exactly(extra, 0) ? strided : orw_unknown();
    }
    return orw_size_add(arena, strided,
                        orw_size_subtract(arena, overhang, orw_size_add(arena, each->before, each->after)));
}

static void spread(orw_site *site, orw_list kernel, orw_element channels)
{
    orw_list input = orw_site_shape(site, 0);
    windows all;
    if (!read_windows(site, &all, input, kernel)) {
        return;
    }
    orw_list extra = orw_site_list_or(site, "output_padding", all.count, 0);
    orw_list given = orw_site_list(site, "output_shape");
    bool is_given = orw_site_has(site, "output_shape");
    orw_list sizes = orw_list_filled(site->arena, all.count, orw_unknown());
    for (int i = 0; i < all.count; i++) {
        sizes.items[i] =
            is_given ? orw_list_at(given, i - all.count)
                     : cover(site->arena, orw_list_at(input, i + 2), &all.along[i], orw_list_at(extra, i), all.is_same);
    }
    orw_give_shape(site, 0, orw_list_join(site->arena, ORW_LIST(orw_list_at(input, 0), channels), sizes));
}

static void transposed_convolution(orw_site *site)
{
    orw_list weights = orw_site_shape(site, 1);
    require_channels(site, orw_list_at(weights, 0));
    spread(site, kernel_of(site, weights),
           orw_size_multiply(site->arena, orw_list_at(weights, 1), orw_number(orw_site_int(site, "group", 1))));
}

static void unpool(orw_site *site)
{
    spread(site, orw_site_list(site, "kernel_shape"), orw_list_at(orw_site_shape(site, 0), 1));
}

static void columns_to_image(orw_site *site)
{
    orw_list input = orw_site_shape(site, 0);
    orw_element block = orw_list_product(site->arena, orw_site_list(site, "block_shape"));
    orw_element channels = orw_size_divide(site->arena, orw_list_at(input, 1), block);
    orw_give_shape(
        site, 0,
        orw_list_join(site->arena, ORW_LIST(orw_list_at(input, 0), channels), orw_site_list(site, "image_shape")));
}

/* Unknown where rounding decides, as runtimes multiply at different precisions. */
static orw_element scale_size(orw_arena *arena, orw_element size, double scale)
{
    if (!(scale > 0 && scale < 0x1p24)) {
        return orw_unknown();
    }
    if (scale == floor(scale)) {
        return orw_size_multiply(arena, size, orw_number((int64_t)scale));
    }
    int exponent;
    if (frexp(scale, &exponent) == 0.5 && exponent > -24) {
        return orw_size_divide(arena, size, orw_number((int64_t)(1 / scale)));
    }
    double exact = (double)size.number * scale;
    bool is_clear = orw_is_number(size) && exact < 0x1p24 && floor(exact) == floorf((float)exact);
    return is_clear ? orw_number((int64_t)exact) : orw_unknown();
}

static const orw_tensor *scales_of(orw_site *site)
{
    int index = orw_schema_input_named(site->schema, "scales");
    const orw_attribute *attribute = index < 0 ? orw_site_attribute(site, "scales", ORW_ATTRIBUTE_FLOATS) : NULL;
    if (attribute) {
        return orw_attribute_tensor(site->arena, attribute);
    }
    /* Runtimes disagree on whether the region of interest counts. */
    bool crops = orw_site_string_is(site, "coordinate_transformation_mode", "tf_crop_and_resize");
    return index < 0 || crops ? NULL : orw_site_constant(site, (size_t)index);
}

/* Turns the wanted sizes into those that one scale for all axes gives. */
static void keep_aspect_ratio(orw_list sizes, orw_list shape, orw_list axes, bool is_upper_bound)
{
    double scale = is_upper_bound ? INFINITY : 0;
    bool is_known = orw_list_is_numbers(sizes);
    for (int i = 0; is_known && i < axes.count; i++) {
        int64_t size = shape.items[axes.items[i].number].number;
        is_known = size > 0;
        scale = is_known ? (is_upper_bound ? fmin : fmax)(scale, (double)sizes.items[i].number / (double)size) : 0;
    }
    for (int i = 0; i < axes.count; i++) {
        double exact = scale * (double)shape.items[axes.items[i].number].number;
        bool is_clear = is_known && fabs(exact) < 0x1p20 && round(exact * (1 - 1e-6)) == round(exact * (1 + 1e-6));
        sizes.items[i] = is_clear ? orw_number((int64_t)round(exact)) : orw_unknown();
    }
}

static void resize(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    orw_list sizes = orw_site_list(site, "sizes");
    if (shape.count < 0 && sizes.count > 0 && !orw_site_has(site, "axes")) {
        shape = orw_list_filled(site->arena, sizes.count, orw_unknown());
    }
    orw_list axes = orw_site_axes(site, shape.count);
    if (sizes.count > 0 && axes.count >= 0 && sizes.count != axes.count) {
        orw_give_fault(site, "needs a size for each of %d axes, but has %d", axes.count, sizes.count);
    }
    const orw_tensor *scales = scales_of(site);
    bool is_upper_bound = orw_site_string_is(site, "keep_aspect_ratio_policy", "not_larger");
    if (sizes.count == axes.count &&
        (is_upper_bound || orw_site_string_is(site, "keep_aspect_ratio_policy", "not_smaller"))) {
        keep_aspect_ratio(sizes, shape, axes, is_upper_bound);
        /* ONNX Runtime misreads negative axes here. */
        orw_list written = orw_site_list(site, "axes");
        for (int i = 0; i < written.count; i++) {
            sizes = written.items[i].number < 0 ? orw_list_filled(site->arena, axes.count, orw_unknown()) : sizes;
        }
    }
    for (int i = 0; i < axes.count; i++) {
        orw_element *size = &shape.items[axes.items[i].number];
        if (sizes.count == axes.count) {
            *size = sizes.items[i];
        } else {
            bool is_scaled = scales && orw_tensor_count(scales) == axes.count;
            *size =
                is_scaled ? scale_size(site->arena, *size, orw_tensor_get_double(scales, (size_t)i)) : orw_unknown();
        }
    }
    orw_give_shape(site, 0, axes.count >= 0 ? shape : ORW_NO_LIST);
}

const orw_family orw_window_families[] = {
    {"Conv", convolution},
    {"ConvInteger", convolution},
    {"QLinearConv", quantized_convolution},
    {"DeformConv", convolution},
    {"ConvTranspose", transposed_convolution},
    {"AveragePool", pool},
    {"LpPool", pool},
    {"MaxPool", pool},
    {"MaxUnpool", unpool},
    {"GlobalAveragePool", global_pool},
    {"GlobalLpPool", global_pool},
    {"GlobalMaxPool", global_pool},
    {"Col2Im", columns_to_image},
    {"Resize", resize},
    {"Upsample", resize},
    {"GridSample", .pattern = "A[0] A[1] B[1:-1]"},
    {"MaxRoiPool", .pattern = "B[0] A[1] $pooled_shape"},
    {"RoiAlign", .pattern = "B[0] A[1] $output_height $output_width"},
    {0},
};

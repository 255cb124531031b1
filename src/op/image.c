/* Operators that decode, resample or crop images. */
#include "op/row.h"

#include "op/kernel/resample.h"

#include <math.h>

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
    if (!is_clear) {
        return orw_unknown();
    }
    return orw_number((int64_t)exact);
}

static const orw_tensor *scales_of(orw_site *site)
{
    int index = orw_schema_input_named(site->schema, "scales");
    const orw_attribute *attribute = NULL;
    if (index < 0) {
        attribute = orw_site_attribute(site, "scales", ORW_ATTRIBUTE_FLOATS);
    }
    if (attribute) {
        return orw_attribute_tensor(site->arena, attribute);
    }
    /* Runtimes disagree on whether the region of interest counts. */
    bool crops = orw_site_string_is(site, "coordinate_transformation_mode", "tf_crop_and_resize");
    if (index < 0 || crops) {
        return NULL;
    }
    return orw_site_constant(site, (size_t)index);
}

/* Turns the wanted sizes into those that one scale for all axes gives. */
static void keep_aspect_ratio(orw_list sizes, orw_list shape, orw_list axes, bool is_upper_bound)
{
    double scale = is_upper_bound ? INFINITY : 0;
    bool is_known = orw_list_is_numbers(sizes);
    for (int i = 0; is_known && i < axes.count; i++) {
        int64_t size = shape.items[axes.items[i].number].number;
        is_known = size > 0;
        if (is_known) {
            scale = (is_upper_bound ? fmin : fmax)(scale, (double)sizes.items[i].number / (double)size);
        } else {
            scale = 0;
        }
    }
    for (int i = 0; i < axes.count; i++) {
        double exact = scale * (double)shape.items[axes.items[i].number].number;
        bool is_clear = is_known && fabs(exact) < 0x1p20 && round(exact * (1 - 1e-6)) == round(exact * (1 + 1e-6));
        if (is_clear) {
            sizes.items[i] = orw_number((int64_t)round(exact));
        } else {
            sizes.items[i] = orw_unknown();
        }
    }
}

static void infer_resize(orw_site *site)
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
            if (written.items[i].number < 0) {
                sizes = orw_list_filled(site->arena, axes.count, orw_unknown());
            }
        }
    }
    for (int i = 0; i < axes.count; i++) {
        orw_element *size = &shape.items[axes.items[i].number];
        if (sizes.count == axes.count) {
            *size = sizes.items[i];
        } else {
            bool is_scaled = scales && orw_tensor_count(scales) == axes.count;
            if (is_scaled) {
                *size = scale_size(site->arena, *size, orw_tensor_get_double(scales, (size_t)i));
            } else {
                *size = orw_unknown();
            }
        }
    }
    if (axes.count >= 0) {
        orw_give_shape(site, 0, shape);
    }
}

static void infer_affine_grid(orw_site *site)
{
    orw_list size = orw_site_list(site, "size");
    orw_list positions = orw_list_splice(site->arena, size, 1, 2, (orw_list){0});
    orw_give_shape(site, 0, orw_list_join(site->arena, positions, ORW_LIST(orw_number(size.count - 2))));
}

static bool is_empty(const orw_value *value)
{
    return !value || (orw_type_rank(value->type) == 1 && value->type->dims[0].size == 0);
}

static bool is_filled(const orw_value *value)
{
    return value && orw_type_rank(value->type) == 1 && value->type->dims[0].size > 0;
}

static const char *resize_conflict(const orw_node *node, const orw_schema *schema)
{
    const orw_value *scales = orw_node_input(node, 2);
    const orw_value *sizes = orw_node_input(node, 3);
    bool conflicts = (is_empty(scales) && is_empty(sizes)) || (is_filled(scales) && is_filled(sizes));
    if (schema->input_count > 3 && conflicts) {
        return "either 'scales' or 'sizes'";
    }
    return NULL;
}

static const char *demand_coordinates(const orw_subject *subject)
{
    const char *wanted = orw_demand_same_rank(subject);
    if (wanted) {
        return wanted;
    }
    return orw_demand_size(subject, -1, orw_known_rank(subject->value) - 2);
}

const orw_op_row orw_image_rows[] = {
    {"AffineGrid", infer_affine_grid, .ranks = ORW_RANKS({"theta", 3, 3}, {"size", 1, 1})},
    {"GridSample", .pattern = "A[0] A[1] B[1:-1]",
     .ranks = ORW_RANKS({"X", 3, ORW_ANY_RANK, "N"}, {"grid", 3, ORW_ANY_RANK, "N"}),
     .demands = ORW_DEMANDS({"grid", demand_coordinates}),
     .limits = ORW_LIMITS({"padding_mode", "zeros, border, reflection"})},
    {"ImageDecoder", .pattern = "? ? ?", .ranks = ORW_RANKS({"encoded_stream", 1, 1})},
    {"MaxRoiPool", .pattern = "B[0] A[1] $pooled_shape"},
    {"Resize",
     infer_resize,
     {orw_resample, .since = 11},
     .conflict = resize_conflict,
     .ranks = ORW_RANKS({"sizes", 1, 1}),
     .limits = ORW_LIMITS(
         {"coordinate_transformation_mode",
          "half_pixel, half_pixel_symmetric, pytorch_half_pixel, align_corners, asymmetric, tf_half_pixel_for_nn, "
          "tf_crop_and_resize"},
         {"keep_aspect_ratio_policy", "stretch, not_larger, not_smaller"}, {"mode", "nearest, linear, cubic"},
         {"nearest_mode", "round_prefer_floor, round_prefer_ceil, floor, ceil"})},
    {"RoiAlign", .pattern = "B[0] A[1] $output_height $output_width",
     .ranks = ORW_RANKS({"X", 4, 4}, {"rois", 2, 2, "R4"}, {"batch_indices", 1, 1, "R"}),
     .limits = ORW_LIMITS({"mode", "avg, max"})},
    {"Upsample", infer_resize},
    {0},
};

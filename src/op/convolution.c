/* Operators that slide a window over the axes after batch and channel: convolutions and pooling. */
#include "op/row.h"

#include <inttypes.h>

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
    if (input.count >= 0) {
        out->count = input.count - 2;
    } else {
        out->count = kernel.count;
    }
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

/* Some operators of com.microsoft can have their channels last. These two hide that. */
static orw_list image_shape(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    if (site->schema || !orw_site_int(site, "channels_last", 0)) {
        return shape;
    }
    return orw_list_splice(site->arena, orw_list_part(shape, 0, -1), 1, 1, ORW_LIST(orw_list_at(shape, -1)));
}

static void give_image(orw_site *site, orw_list shape)
{
    if (!site->schema && orw_site_int(site, "channels_last", 0)) {
        orw_list others = orw_list_splice(site->arena, shape, 1, 2, (orw_list){0});
        shape = orw_list_join(site->arena, others, orw_list_part(shape, 1, 2));
    }
    orw_give_shape(site, 0, shape);
}

static orw_list slide(orw_site *site, orw_list kernel, orw_element channels)
{
    orw_list input = image_shape(site);
    windows all;
    if (!read_windows(site, &all, input, kernel)) {
        return ORW_NO_LIST;
    }
    bool rounds_up = orw_site_int(site, "ceil_mode", 0);
    orw_list sizes = orw_list_filled(site->arena, all.count, orw_unknown());
    for (int i = 0; i < all.count; i++) {
        orw_element size = orw_list_at(input, i + 2);
        const window *each = &all.along[i];
        if (all.is_same) {
            sizes.items[i] = orw_size_divide_up(site->arena, size, each->stride);
        } else {
            sizes.items[i] = count_windows(site->arena, size, each, rounds_up);
        }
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
    if (orw_site_has(site, "kernel_shape")) {
        return orw_site_list(site, "kernel_shape");
    }
    return orw_list_part(weights, 2, weights.count);
}

static void require_channels(orw_site *site, orw_element wanted)
{
    orw_element channels = orw_list_at(image_shape(site), 1);
    if (orw_size_differs(channels, wanted)) {
        orw_give_fault(site, "has an input of %" PRId64 " channels, but weights for %" PRId64, channels.number,
                       wanted.number);
    }
}

static void convolve(orw_site *site, orw_list weights)
{
    require_channels(
        site, orw_size_multiply(site->arena, orw_list_at(weights, 1), orw_number(orw_site_int(site, "group", 1))));
    give_image(site, slide(site, kernel_of(site, weights), orw_list_at(weights, 0)));
}

static void infer_convolution(orw_site *site)
{
    convolve(site, orw_site_shape(site, 1));
}

static void infer_quantized_convolution(orw_site *site)
{
    convolve(site, orw_site_shape(site, 3));
}

static bool is_dilated(orw_site *site)
{
    return orw_site_has(site, "dilations") &&
           !orw_is_exactly(orw_list_product(site->arena, orw_site_list(site, "dilations")), 1);
}

static void infer_pool(orw_site *site)
{
    orw_list shape = slide(site, orw_site_list(site, "kernel_shape"), orw_list_at(image_shape(site), 1));
    /* ONNX Runtime pads as if the window were not dilated, unlike the specification. */
    if (is_dilated(site) && pads_to_same(site)) {
        shape = orw_list_join(site->arena, orw_list_part(shape, 0, 2),
                              orw_list_filled(site->arena, shape.count - 2, orw_unknown()));
    }
    give_image(site, shape);
    orw_give_shape(site, 1, shape);
}

static void infer_global_pool(orw_site *site)
{
    orw_list shape = image_shape(site);
    for (int i = 2; i < shape.count; i++) {
        shape.items[i] = orw_number(1);
    }
    give_image(site, shape);
}

/* The size that the windows cover. With SAME, runtimes disagree where the padding would have to be negative. */
static orw_element cover(orw_arena *arena, orw_element count, const window *each, orw_element extra, bool is_same)
{
    orw_element strided = orw_size_multiply(arena, count, each->stride);
    orw_element overhang = orw_size_add(arena, orw_size_subtract(arena, each->extent, each->stride), extra);
    if (is_same) {
        if (orw_size_is_natural(overhang) && orw_is_exactly(extra, 0)) {
            return strided;
        }
        return orw_unknown();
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
        if (is_given) {
            sizes.items[i] = orw_list_at(given, i - all.count);
        } else {
            sizes.items[i] =
                cover(site->arena, orw_list_at(input, i + 2), &all.along[i], orw_list_at(extra, i), all.is_same);
        }
    }
    orw_give_shape(site, 0, orw_list_join(site->arena, ORW_LIST(orw_list_at(input, 0), channels), sizes));
}

static void infer_transposed_convolution(orw_site *site)
{
    orw_list weights = orw_site_shape(site, 1);
    require_channels(site, orw_list_at(weights, 0));
    spread(site, kernel_of(site, weights),
           orw_size_multiply(site->arena, orw_list_at(weights, 1), orw_number(orw_site_int(site, "group", 1))));
}

static void infer_unpool(orw_site *site)
{
    spread(site, orw_site_list(site, "kernel_shape"), orw_site_size(site, 0, 1));
}

static void infer_columns_to_image(orw_site *site)
{
    orw_list input = orw_site_shape(site, 0);
    orw_element block = orw_list_product(site->arena, orw_site_list(site, "block_shape"));
    orw_element channels = orw_size_divide(site->arena, orw_list_at(input, 1), block);
    orw_give_shape(
        site, 0,
        orw_list_join(site->arena, ORW_LIST(orw_list_at(input, 0), channels), orw_site_list(site, "image_shape")));
}

static const char *demand_per_filter(const orw_subject *subject)
{
    return orw_demand_one_for_each(subject, orw_subject_input_size(subject, 1, 0));
}

static const char *demand_per_transposed_filter(const orw_subject *subject)
{
    int64_t groups;
    int64_t each = orw_subject_input_size(subject, 1, 1);
    if (orw_subject_int(&groups, subject, "group") && each > 0 && groups <= INT64_MAX / each) {
        return orw_demand_one_for_each(subject, each * groups);
    }
    return NULL;
}

static const char *demand_like_weights(const orw_subject *subject)
{
    const orw_attribute *kernel = orw_node_attribute(subject->node, subject->formal);
    for (size_t i = 0; kernel && !kernel->reference && i < kernel->count; i++) {
        int64_t size = orw_subject_input_size(subject, 1, (int64_t)i + 2);
        if (size > 0 && size != kernel->ints[i]) {
            return orw_format(subject->arena, "the size %" PRId64 " of its weights, not %" PRId64, size,
                              kernel->ints[i]);
        }
    }
    return NULL;
}

/* Exporters write pads of zero beside an auto_pad, which means only one thing. */
static const char *padding_conflict(const orw_node *node, const orw_schema *schema)
{
    const orw_attribute *mode = orw_attribute_or_default(node, schema, "auto_pad");
    const orw_attribute *pads = orw_node_attribute(node, "pads");
    bool is_automatic = mode && !mode->reference && mode->s.size > 0 && !orw_is_among(mode->s, "NOTSET");
    for (size_t i = 0; is_automatic && pads && !pads->reference && i < pads->count; i++) {
        if (pads->ints[i] != 0) {
            return "either 'auto_pad' or 'pads'";
        }
    }
    return NULL;
}

const orw_op_row orw_convolution_rows[] = {
    {"AveragePool", infer_pool, .limits = ORW_LIMITS({"pads", .least = 0, .most = INT64_MAX})},
    {"Col2Im", infer_columns_to_image,
     .ranks = ORW_RANKS({"input", 3, 3}, {"image_shape", 1, 1, "D"}, {"block_shape", 1, 1, "D"})},
    {"Conv", infer_convolution, .conflict = padding_conflict, .ranks = ORW_RANKS({"B", 1, 1}),
     .demands = ORW_DEMANDS({"B", demand_per_filter}, {"kernel_shape", demand_like_weights}),
     .limits = ORW_LIMITS({"pads", .least = 0, .most = INT64_MAX}), .cost_pattern = "Y B[1:]",
     .numeric = ORW_MULTIPLIES},
    {"ConvInteger", infer_convolution, .cost_pattern = "Y B[1:]"},
    {"ConvTranspose", infer_transposed_convolution, .conflict = padding_conflict, .ranks = ORW_RANKS({"B", 1, 1}),
     .demands = ORW_DEMANDS({"B", demand_per_transposed_filter}, {"kernel_shape", demand_like_weights}),
     .limits = ORW_LIMITS({"pads", .least = 0, .most = INT64_MAX}), .cost_pattern = "A B[1:]",
     .numeric = ORW_MULTIPLIES},
    {"DeformConv", infer_convolution, .cost_pattern = "Y B[1:]", .numeric = ORW_MULTIPLIES},
    {"GlobalAveragePool", infer_global_pool},
    {"GlobalLpPool", infer_global_pool},
    {"GlobalMaxPool", infer_global_pool},
    {"LpPool", infer_pool},
    {"MaxPool", infer_pool, .traits = ORW_SELECTS, .limits = ORW_LIMITS({"pads", .least = 0, .most = INT64_MAX})},
    {"MaxUnpool", infer_unpool},
    {"QLinearConv", infer_quantized_convolution, .cost_pattern = "Y D[1:]"},
    {0},
};

const orw_op_row orw_microsoft_convolution_rows[] = {
    {"FusedConv", infer_convolution, .dtypes = "A", .cost_pattern = "Y B[1:]"},
    {"QLinearAveragePool", infer_pool, .dtypes = "A"},
    {"QLinearConv", infer_quantized_convolution, .dtypes = "H", .cost_pattern = "Y D[1:]"},
    {"QLinearGlobalAveragePool", infer_global_pool, .dtypes = "A"},
    {0},
};

/* Operators that pick elements by position or by value. */
#include "infer/family.h"

/* Exporters write this or more for "to the end", so no axis is taken to be longer. */
static const int64_t far_end = INT32_MAX;

static void gather(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    int axis = orw_site_main_axis(site, shape.count);
    if (axis < 0) {
        return;
    }
    orw_give_shape(site, 0, orw_list_splice(site->arena, shape, axis, axis + 1, orw_site_shape(site, 1)));
    orw_list data = orw_site_elements(site, 0);
    orw_list picked = data.count >= 0 ? orw_site_elements(site, 1) : ORW_NO_LIST;
    for (int i = 0; i < picked.count; i++) {
        picked.items[i] = orw_is_number(picked.items[i]) ? orw_list_at(data, picked.items[i].number) : orw_unknown();
    }
    orw_give_elements(site, picked);
}

static void gather_nd(orw_site *site)
{
    orw_list data = orw_site_shape(site, 0);
    orw_list indices = orw_site_shape(site, 1);
    orw_element depth =
        orw_size_add(site->arena, orw_list_at(indices, -1), orw_number(orw_site_int(site, "batch_dims", 0)));
    if (orw_is_number(depth) && data.count >= 0 && depth.number > data.count) {
        orw_give_fault(site, "has indices of shape %s, which address more axes than %s has",
                       orw_list_describe(site->arena, indices), orw_list_describe(site->arena, data));
    } else if (orw_is_number(depth)) {
        orw_give_shape(
            site, 0,
            orw_list_join(site->arena, orw_list_part(indices, 0, -1), orw_list_part(data, depth.number, data.count)));
    }
}

/* A bound of a forward slice, as a position from 0 to `size`. */
static orw_element position(orw_arena *arena, orw_element bound, orw_element size)
{
    if (!orw_is_number(size) && orw_is_number(bound) && (bound.number >= far_end || bound.number <= -far_end)) {
        return bound.number > 0 ? size : orw_number(0);
    }
    if (orw_size_is_natural(bound)) {
        return orw_size_min(arena, bound, size);
    }
    return orw_is_number(bound) ? orw_size_max(arena, orw_size_add(arena, size, bound), orw_number(0)) : orw_unknown();
}

typedef struct cut {
    orw_element first, count;
} cut;

static cut cut_forwards(orw_arena *arena, orw_element size, orw_element start, orw_element end, int64_t step)
{
    orw_element first = position(arena, start, size);
    orw_element span = orw_size_max(arena, orw_size_subtract(arena, position(arena, end, size), first), orw_number(0));
    return (cut){first, orw_size_divide_up(arena, span, orw_number(step))};
}

/* Going backwards is going forwards through the mirror image, in which position p is -1 - p. ONNX Runtime takes
 * the far end for the near one here, and the two clamp a start before the first element differently from NumPy. */
static cut cut_backwards(orw_arena *arena, orw_element size, orw_element start, orw_element end, int64_t step)
{
    if (!orw_is_number(start) || !orw_is_number(end) || end.number >= far_end || step == INT64_MIN ||
        (start.number < -1 && !orw_size_is_natural(orw_size_add(arena, size, start)))) {
        return (cut){orw_unknown(), orw_unknown()};
    }
    cut mirrored = cut_forwards(arena, size, orw_number(-1 - start.number), orw_number(-1 - end.number), -step);
    orw_element last = orw_size_subtract(arena, size, orw_number(1));
    return (cut){orw_size_subtract(arena, last, mirrored.first), mirrored.count};
}

static cut cut_axis(orw_site *site, orw_element size, orw_element start, orw_element end, orw_element step)
{
    if (orw_is_exactly(step, 0)) {
        orw_give_fault(site, "has a step of 0");
    }
    if (!orw_is_number(step) || step.number == 0) {
        return (cut){orw_unknown(), orw_unknown()};
    }
    return (step.number > 0 ? cut_forwards : cut_backwards)(site->arena, size, start, end, step.number);
}

/* For a cut along the first axis. */
static orw_list cut_rows(orw_site *site, cut made, orw_element step)
{
    orw_list data = orw_site_cells(site, 0);
    if (data.count < 0 || !orw_is_number(made.first) || !orw_is_number(made.count)) {
        return ORW_NO_LIST;
    }
    orw_list shape = orw_site_shape(site, 0);
    int64_t width = shape.count == 2 ? shape.items[1].number : 1;
    orw_list picked = {0};
    for (int64_t i = 0; i < made.count.number; i++) {
        int64_t start = (made.first.number + i * step.number) * width;
        picked = orw_list_join(site->arena, picked, orw_list_part(data, start, start + width));
    }
    return picked;
}

static void slice(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    orw_list starts = orw_site_list(site, "starts");
    orw_list ends = orw_site_list(site, "ends");
    orw_list axes = orw_site_axes(site, shape.count);
    if (!orw_site_has(site, "axes") && starts.count >= 0) {
        axes = orw_list_part(axes, 0, starts.count);
    }
    orw_list steps = orw_site_list_or(site, "steps", axes.count, 1);
    orw_list elements = ORW_NO_LIST;
    for (int i = 0; i < axes.count; i++) {
        orw_element *size = &shape.items[axes.items[i].number];
        cut made = cut_axis(site, *size, orw_list_at(starts, i), orw_list_at(ends, i), orw_list_at(steps, i));
        *size = made.count;
        elements = axes.count == 1 && size == shape.items ? cut_rows(site, made, orw_list_at(steps, i)) : ORW_NO_LIST;
    }
    orw_give_shape(site, 0, axes.count >= 0 ? shape : orw_list_filled(site->arena, shape.count, orw_unknown()));
    orw_give_elements(site, elements);
}

/* The first input's shape with another size along `axis`. */
static orw_list resized(orw_site *site, orw_element size)
{
    orw_list shape = orw_site_shape(site, 0);
    int axis = orw_site_main_axis(site, shape.count);
    return axis < 0 ? ORW_NO_LIST : orw_list_splice(site->arena, shape, axis, axis + 1, ORW_LIST(size));
}

static void top_k(orw_site *site)
{
    orw_list shape = resized(site, orw_list_at(orw_site_list(site, site->schema->since < 10 ? "k" : "K"), 0));
    orw_give_shape(site, 0, shape);
    orw_give_shape(site, 1, shape);
}

static void compress(orw_site *site)
{
    orw_give_shape(site, 0, orw_site_has(site, "axis") ? resized(site, orw_unknown()) : ORW_LIST(orw_unknown()));
}

static void unique(orw_site *site)
{
    compress(site);
    for (size_t i = 1; i < site->node->output_count; i++) {
        orw_give_shape(site, i, ORW_LIST(orw_unknown()));
    }
}

/* Runtimes disagree on a scalar. */
static void non_zero(orw_site *site)
{
    int rank = orw_site_shape(site, 0).count;
    orw_give_shape(site, 0, ORW_LIST(rank > 0 ? orw_number(rank) : orw_unknown(), orw_unknown()));
}

static void one_hot(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    int axis = shape.count < 0 ? ORW_UNKNOWN : orw_site_main_axis(site, shape.count + 1);
    const orw_tensor *constant = orw_site_constant(site, 1);
    orw_element depth = constant && orw_tensor_count(constant) == 1 ? orw_number(orw_tensor_get_int(constant, 0))
                                                                    : orw_list_at(orw_site_elements(site, 1), 0);
    if (axis >= 0) {
        orw_give_shape(site, 0, orw_list_splice(site->arena, shape, axis, axis, ORW_LIST(depth)));
    }
}

/* The bits of the highest number that a group of codes can spell. */
static orw_element group_bits(int64_t radix, int64_t group_size)
{
    int64_t combinations = 1;
    for (int64_t i = 0; i < group_size; i++) {
        if (radix < 2 || __builtin_mul_overflow(combinations, radix, &combinations)) {
            return orw_unknown();
        }
    }
    return combinations > 1 ? orw_number(64 - __builtin_clzll((uint64_t)combinations - 1)) : orw_unknown();
}

static void pack(orw_site *site)
{
    orw_arena *arena = site->arena;
    orw_list shape = orw_site_shape(site, 0);
    int64_t group_size = orw_site_int(site, "group_size", 1);
    orw_element bits = orw_site_has(site, "bits") ? orw_number(orw_site_int(site, "bits", 0))
                                                  : group_bits(orw_site_int(site, "radix", 0), group_size);
    orw_element groups =
        orw_size_divide_up(arena, orw_list_at(shape, orw_site_int(site, "axis", -1)), orw_number(group_size));
    orw_element word = orw_number(orw_dtype_of(orw_type_dtype(site->results[0].type))->bits);
    orw_give_shape(site, 0, resized(site, orw_size_divide_up(arena, orw_size_multiply(arena, groups, bits), word)));
}

static void unpack(orw_site *site)
{
    orw_give_shape(site, 0, resized(site, orw_list_at(orw_site_list(site, "count"), 0)));
}

const orw_family orw_indexing_families[] = {
    {"Gather", gather},
    {"GatherND", gather_nd},
    {"GatherElements", .pattern = "B"},
    {"Slice", slice},
    {"Scatter", orw_keep_shape},
    {"ScatterElements", orw_keep_shape},
    {"ScatterND", orw_keep_shape},
    {"TensorScatter", orw_keep_shape},
    {"TopK", top_k},
    {"Compress", compress},
    {"Unique", unique},
    {"NonZero", non_zero},
    {"NonMaxSuppression", .pattern = "? 3"},
    {"OneHot", one_hot},
    {"Pack", pack, .dtype_attribute = "output_type"},
    {"Unpack", unpack},
    {0},
};

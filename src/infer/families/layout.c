/* Operators that rearrange, repeat or cut up a tensor by its shape. */
#include "infer/family.h"

#include <inttypes.h>

/* Gives the shape of an output that has the elements of the first input. */
static void give_view(orw_site *site, orw_list shape)
{
    orw_give_shape(site, 0, shape);
    orw_give_elements(site, orw_site_cells(site, 0));
}

/* The size that -1 stands for. Cancelling equal sizes first keeps sums and unknowns out of the division. */
static orw_element remaining_size(orw_arena *arena, orw_list input, orw_list others)
{
    for (int i = 0; i < others.count; i++) {
        for (int k = 0; k < input.count && others.items[i].symbol; k++) {
            if (orw_size_same(others.items[i], input.items[k])) {
                others.items[i] = input.items[k] = orw_number(1);
            }
        }
    }
    return orw_size_divide(arena, orw_list_product(arena, input), orw_list_product(arena, others));
}

static void reshape(orw_site *site)
{
    orw_list input = orw_site_shape(site, 0);
    orw_list shape = orw_site_list(site, "shape");
    bool copies_zeros = !orw_site_int(site, "allowzero", 0);
    int open = ORW_UNKNOWN;
    for (int i = 0; i < shape.count; i++) {
        orw_element size = shape.items[i];
        if (orw_is_exactly(size, -1) && open < 0) {
            open = i;
        } else if (orw_is_exactly(size, 0) && copies_zeros) {
            shape.items[i] = orw_list_at(input, i);
        } else if (copies_zeros ? !orw_size_is_positive(size, input.items, input.count) : !orw_size_is_natural(size)) {
            shape.items[i] = orw_unknown();
        }
        if (orw_is_number(size) && size.number < 0 && open != i) {
            orw_give_fault(site, "has shape %s, in which only one size may be negative, and only -1",
                           orw_list_describe(site->arena, orw_site_list(site, "shape")));
        }
    }
    if (open >= 0) {
        orw_list others = orw_list_splice(site->arena, shape, open, open + 1, (orw_list){0});
        shape.items[open] = remaining_size(site->arena, orw_site_shape(site, 0), others);
    }
    if (orw_list_is_numbers(input) &&
        orw_size_differs(orw_list_product(site->arena, input), orw_list_product(site->arena, shape))) {
        orw_give_fault(site, "cannot reshape %s to %s, as the numbers of elements differ",
                       orw_list_describe(site->arena, input),
                       orw_list_describe(site->arena, orw_site_list(site, "shape")));
    }
    give_view(site, shape);
}

static void flatten(orw_site *site)
{
    orw_list input = orw_site_shape(site, 0);
    int64_t axis = orw_site_int(site, "axis", 1);
    if (axis != input.count) {
        orw_site_axis(site, orw_number(axis), input.count);
    }
    orw_element rows = axis == 0 ? orw_number(1) : orw_list_product(site->arena, orw_list_part(input, 0, axis));
    orw_element columns = orw_list_product(site->arena, orw_list_part(input, axis, input.count));
    orw_give_shape(site, 0, ORW_LIST(rows, columns));
}

static bool contains(orw_list list, int64_t number)
{
    for (int i = 0; i < list.count; i++) {
        if (orw_is_exactly(list.items[i], number)) {
            return true;
        }
    }
    return false;
}

static void squeeze(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    orw_list axes = orw_site_axes(site, shape.count);
    bool is_given = orw_site_has(site, "axes");
    /* Runtimes disagree on whether an empty list means no axis or all. */
    if (axes.count < 0 || (is_given ? axes.count == 0 : !orw_list_is_numbers(shape))) {
        return;
    }
    int kept = 0;
    for (int i = 0; i < shape.count; i++) {
        if (is_given ? !contains(axes, i) : shape.items[i].number != 1) {
            shape.items[kept++] = shape.items[i];
        } else if (orw_size_differs(shape.items[i], orw_number(1))) {
            orw_give_fault(site, "cannot squeeze axis %d, whose size is %" PRId64, i, shape.items[i].number);
        }
    }
    give_view(site, orw_list_part(shape, 0, kept));
}

static void unsqueeze(orw_site *site)
{
    orw_list input = orw_site_shape(site, 0);
    int added = orw_site_list(site, "axes").count;
    if (input.count < 0 || added < 0) {
        return;
    }
    orw_list shape = orw_list_filled(site->arena, input.count + added, orw_unknown());
    orw_list axes = orw_site_axes(site, shape.count);
    int taken = 0;
    for (int i = 0; axes.count >= 0 && i < shape.count; i++) {
        shape.items[i] = contains(axes, i) ? orw_number(1) : orw_list_at(input, taken++);
    }
    if (taken > input.count) {
        orw_give_fault(site, "repeats an axis in %s", orw_list_describe(site->arena, axes));
    }
    give_view(site, shape);
}

static orw_list transpose_cells(orw_site *site, orw_list shape)
{
    orw_list cells = orw_site_cells(site, 0);
    orw_list moved =
        orw_list_filled(site->arena, orw_list_is_numbers(shape) ? cells.count : ORW_UNKNOWN, orw_unknown());
    for (int i = 0; i < moved.count; i++) {
        int64_t rows = shape.items[0].number;
        moved.items[i] = orw_list_at(cells, i % rows * shape.items[1].number + i / rows);
    }
    return moved;
}

static void transpose(orw_site *site)
{
    orw_list input = orw_site_shape(site, 0);
    orw_list order = orw_site_list(site, "perm");
    int rank = input.count >= 0 ? input.count : order.count;
    orw_list shape = orw_list_filled(site->arena, rank, orw_unknown());
    bool is_valid = order.count < 0 || order.count == rank;
    for (int i = 0; i < rank; i++) {
        is_valid = is_valid && (order.count < 0 || contains(order, i));
        shape.items[i] = orw_list_at(input, order.count < 0 ? rank - 1 - i : orw_list_at(order, i).number);
    }
    if (!is_valid) {
        orw_give_fault(site, "has perm %s, which does not list each of %d axes once",
                       orw_list_describe(site->arena, order), rank);
    }
    orw_give_shape(site, 0, shape);
    if (input.count == 2 && !orw_is_exactly(orw_list_at(order, 0), 0)) {
        orw_give_elements(site, transpose_cells(site, input));
    }
}

/* ONNX Runtime skips empty inputs whatever their other sizes, and exporters rely on it. */
static void concat_onto(orw_site *site, orw_list shape, orw_list next, int axis)
{
    bool is_skipped = contains(shape, 0) || contains(next, 0);
    bool fits = next.count < 0 || next.count == shape.count;
    for (int i = 0; fits && i < shape.count; i++) {
        fits = i == axis || !orw_size_differs(shape.items[i], orw_list_at(next, i));
    }
    if (!fits && is_skipped) {
        site->is_uncertain = true;
    } else if (!fits) {
        orw_give_fault(site, "cannot join shapes %s and %s along axis %d", orw_list_describe(site->arena, shape),
                       orw_list_describe(site->arena, next), axis);
    }
    for (int i = 0; i < shape.count; i++) {
        orw_element size = orw_list_at(next, i);
        shape.items[i] =
            i == axis ? orw_size_add(site->arena, shape.items[i], size) : orw_size_either(shape.items[i], size);
    }
}

static void concat(orw_site *site)
{
    orw_list shape = ORW_NO_LIST;
    size_t first = 0;
    while (shape.count < 0 && first < site->node->input_count) {
        shape = orw_site_shape(site, first++);
    }
    int axis = orw_site_main_axis(site, shape.count);
    if (axis < 0) {
        return;
    }
    orw_list elements = {0};
    for (size_t i = 0; i < site->node->input_count; i++) {
        if (i + 1 != first) {
            concat_onto(site, shape, orw_site_shape(site, i), axis);
        }
        elements = elements.count < 0 ? elements : orw_list_join(site->arena, elements, orw_site_elements(site, i));
    }
    orw_give_shape(site, 0, shape);
    orw_give_elements(site, elements);
}

static void split(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    int axis = orw_site_main_axis(site, shape.count);
    int64_t count = site->node->output_count;
    if (axis < 0 || count == 0) {
        return;
    }
    orw_element whole = shape.items[axis];
    orw_list sizes = orw_site_list(site, "split");
    bool is_even = !orw_site_has(site, "split") || sizes.count == 0;
    if (!is_even && sizes.count >= 0 &&
        (sizes.count != count || orw_size_differs(orw_list_sum(site->arena, sizes), whole))) {
        orw_give_fault(site, "cannot split axis %d of %s into %" PRId64 " parts of sizes %s", axis,
                       orw_list_describe(site->arena, shape), count, orw_list_describe(site->arena, sizes));
    }
    if (is_even && site->schema->since < 18 && orw_is_number(whole) && whole.number % count != 0) {
        orw_give_fault(site, "cannot split axis %d of %s into %" PRId64 " equal parts", axis,
                       orw_list_describe(site->arena, shape), count);
    }
    orw_element part = orw_size_divide_up(site->arena, whole, orw_number(count));
    orw_element last =
        site->schema->since < 18
            ? part
            : orw_size_subtract(site->arena, whole, orw_size_multiply(site->arena, part, orw_number(count - 1)));
    for (int64_t i = 0; i < count; i++) {
        orw_element even = i + 1 < count ? part : last;
        shape.items[axis] = is_even ? even : orw_list_at(sizes, i);
        orw_give_shape(site, (size_t)i, shape);
    }
}

static void expand(orw_site *site)
{
    orw_list target = orw_site_list(site, "shape");
    for (int i = 0; i < target.count; i++) {
        target.items[i] = orw_size_is_natural(target.items[i]) ? target.items[i] : orw_unknown();
    }
    orw_list shape = orw_site_broadcast(site, orw_site_shape(site, 0), target);
    orw_list elements = orw_site_elements(site, 0);
    if (elements.count == 1 && shape.count == 1 && orw_is_number(shape.items[0])) {
        elements = orw_list_filled(site->arena, shape.items[0].number, elements.items[0]);
    }
    orw_give_shape(site, 0, shape);
    orw_give_elements(site, elements);
}

static void tile(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    orw_list repeats = orw_site_list(site, "repeats");
    if (shape.count >= 0 && repeats.count >= 0 && shape.count != repeats.count) {
        orw_give_fault(site, "has repeats %s for an input of rank %d", orw_list_describe(site->arena, repeats),
                       shape.count);
    }
    for (int i = 0; i < shape.count; i++) {
        shape.items[i] = orw_size_multiply(site->arena, shape.items[i], orw_list_at(repeats, i));
    }
    orw_give_shape(site, 0, shape.count >= 0 ? shape : orw_list_filled(site->arena, repeats.count, orw_unknown()));
}

static void pad(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    orw_list axes = orw_site_axes(site, shape.count);
    orw_list pads = orw_site_list(site, "pads");
    if (axes.count >= 0 && pads.count >= 0 && pads.count != 2 * axes.count) {
        orw_give_fault(site, "has pads %s, but needs two for each of %d axes", orw_list_describe(site->arena, pads),
                       axes.count);
    }
    for (int i = 0; i < axes.count; i++) {
        orw_element *size = &shape.items[axes.items[i].number];
        orw_element added = orw_size_add(site->arena, orw_list_at(pads, i), orw_list_at(pads, axes.count + i));
        *size = orw_size_add(site->arena, *size, added);
        if (orw_is_number(*size) && size->number < 0) {
            orw_give_fault(site, "has pads %s, which cut more from axis %" PRId64 " than it has",
                           orw_list_describe(site->arena, pads), axes.items[i].number);
        }
    }
    orw_give_shape(site, 0, axes.count >= 0 ? shape : orw_list_filled(site->arena, shape.count, orw_unknown()));
}

static void center_crop_pad(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    orw_list axes = orw_site_axes(site, shape.count);
    orw_list sizes = orw_site_list(site, "shape");
    for (int i = 0; i < axes.count; i++) {
        shape.items[axes.items[i].number] = orw_list_at(sizes, i);
    }
    orw_give_shape(site, 0, axes.count >= 0 ? shape : ORW_NO_LIST);
}

typedef orw_element (*scaling)(orw_arena *arena, orw_element size, orw_element by);

static void move_blocks(orw_site *site, scaling depth, scaling space)
{
    orw_arena *arena = site->arena;
    orw_list input = orw_site_shape(site, 0);
    orw_element block = orw_number(orw_site_int(site, "blocksize", 0));
    orw_element channels = depth(arena, orw_list_at(input, 1), orw_size_multiply(arena, block, block));
    orw_element height = space(arena, orw_list_at(input, 2), block);
    orw_element width = space(arena, orw_list_at(input, 3), block);
    orw_give_shape(site, 0, ORW_LIST(orw_list_at(input, 0), channels, height, width));
}

static void depth_to_space(orw_site *site)
{
    move_blocks(site, orw_size_divide, orw_size_multiply);
}

static void space_to_depth(orw_site *site)
{
    move_blocks(site, orw_size_multiply, orw_size_divide);
}

const orw_family orw_layout_families[] = {
    {"Reshape", reshape},
    {"Flatten", flatten},
    {"Squeeze", squeeze},
    {"Unsqueeze", unsqueeze},
    {"Transpose", transpose},
    {"Concat", concat},
    {"Split", split},
    {"Expand", expand},
    {"Tile", tile},
    {"Pad", pad},
    {"CenterCropPad", center_crop_pad},
    {"DepthToSpace", depth_to_space},
    {"SpaceToDepth", space_to_depth},
    {0},
};

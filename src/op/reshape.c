/* Operators that give the same elements another shape. */
#include "op/row.h"

#include <inttypes.h>

static void infer_identity(orw_site *site)
{
    site->results[0] = orw_site_forward(site, 0);
}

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

static void infer_reshape(orw_site *site)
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
        } else if (!orw_size_is_natural(size) ||
                   (copies_zeros && !orw_size_is_positive(size, input.items, input.count))) {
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

static void infer_flatten(orw_site *site)
{
    orw_list input = orw_site_shape(site, 0);
    int64_t axis = orw_site_int(site, "axis", 1);
    if (axis != input.count) {
        orw_site_axis(site, orw_number(axis), input.count);
    }
    orw_element rows = orw_number(1);
    if (axis != 0) {
        rows = orw_list_product(site->arena, orw_list_part(input, 0, axis));
    }
    orw_element columns = orw_list_product(site->arena, orw_list_part(input, axis, input.count));
    orw_give_shape(site, 0, ORW_LIST(rows, columns));
}

static void infer_squeeze(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    orw_list axes = orw_site_axes(site, shape.count);
    bool is_given = orw_site_has(site, "axes");
    site->results[0].facts.rank_varies = !is_given || orw_site_list(site, "axes").count == 0;
    /* Runtimes disagree on whether an empty list means no axis or all. */
    if (axes.count < 0 || (is_given && axes.count == 0) || (!is_given && !orw_list_is_numbers(shape))) {
        return;
    }
    int kept = 0;
    for (int i = 0; i < shape.count; i++) {
        if (is_given ? !orw_list_contains(axes, i) : shape.items[i].number != 1) {
            shape.items[kept++] = shape.items[i];
        } else if (orw_size_differs(shape.items[i], orw_number(1))) {
            orw_give_fault(site, "cannot squeeze axis %d, whose size is %" PRId64, i, shape.items[i].number);
        }
    }
    give_view(site, orw_list_part(shape, 0, kept));
}

static void infer_unsqueeze(orw_site *site)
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
        if (orw_list_contains(axes, i)) {
            shape.items[i] = orw_number(1);
        } else {
            shape.items[i] = orw_list_at(input, taken++);
        }
    }
    if (taken > input.count) {
        orw_give_fault(site, "repeats an axis in %s", orw_list_describe(site->arena, axes));
    }
    give_view(site, shape);
}

static bool compute_identity(const orw_operands *call)
{
    orw_shape shape = orw_shape_of(call->inputs[0]);
    return orw_output_view(call, call->inputs[0], &shape);
}

static bool compute_reshape(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    bool zero_copies = !orw_operand_int(call, "allowzero", 0);
    orw_shape shape;
    if (!orw_shape_from_list(&shape, orw_operand_list(call, "shape"))) {
        return false;
    }
    int64_t *open = NULL;
    int64_t known = 1;
    for (int i = 0; i < shape.rank; i++) {
        int64_t *size = &shape.dims[i];
        if (*size == -1 && !open) {
            open = size;
            continue;
        }
        if (*size == 0 && zero_copies) {
            if (i < input->rank) {
                *size = input->dims[i];
            } else {
                *size = ORW_UNKNOWN;
            }
        }
        if (*size < 0 || __builtin_mul_overflow(known, *size, &known)) {
            return false;
        }
    }
    if (open && known > 0) {
        *open = orw_tensor_count(input) / known;
    }
    return orw_output_view(call, input, &shape);
}

static bool compute_flatten(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    int64_t given = orw_operand_int(call, "axis", 1);
    int axis = input->rank;
    if (given != input->rank && !orw_resolve_axis(&axis, given, input->rank)) {
        return false;
    }
    return orw_output_view(call, input,
                           &(orw_shape){2, {orw_extent(input, 0, axis), orw_extent(input, axis, input->rank)}});
}

static bool compute_squeeze(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    orw_int_list axes = orw_operand_list(call, "axes");
    uint64_t chosen;
    if (!orw_resolve_axes(&chosen, axes, input->rank)) {
        return false;
    }
    orw_shape shape = {0};
    for (int i = 0; i < input->rank; i++) {
        bool is_one = input->dims[i] == 1;
        bool goes = axes.items ? chosen >> i & 1 : is_one;
        /* Runtimes differ on whether an empty list means every axis or none. */
        if ((is_one && axes.items && !axes.count) || (goes && !is_one)) {
            return false;
        }
        if (!goes) {
            shape.dims[shape.rank++] = input->dims[i];
        }
    }
    return orw_output_view(call, input, &shape);
}

static bool compute_unsqueeze(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    orw_int_list axes = orw_operand_list(call, "axes");
    if (axes.count > (size_t)(ORW_EVAL_RANK - input->rank)) {
        return false;
    }
    orw_shape shape = {.rank = input->rank + (int)axes.count};
    uint64_t added;
    if (!orw_resolve_axes(&added, axes, shape.rank)) {
        return false;
    }
    for (int i = 0, next = 0; i < shape.rank; i++) {
        shape.dims[i] = added >> i & 1 ? 1 : input->dims[next++];
    }
    return orw_output_view(call, input, &shape);
}

const orw_op_row orw_reshape_rows[] = {
    {"Flatten", infer_flatten, {compute_flatten}, .traits = ORW_SELECTS, .numeric = ORW_MOVES},
    {"Identity", infer_identity, {compute_identity}, .numeric = ORW_MOVES},
    {"Reshape", infer_reshape, {compute_reshape}, .ranks = ORW_RANKS({"shape", 1, 1}), .numeric = ORW_MOVES},
    {"Squeeze", infer_squeeze, {compute_squeeze}, .numeric = ORW_MOVES},
    {"Unsqueeze", infer_unsqueeze, {compute_unsqueeze}, .numeric = ORW_MOVES},
    {0},
};

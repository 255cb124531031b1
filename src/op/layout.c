/* Operators that rearrange or repeat elements in a regular pattern. */
#include "op/row.h"

#include "op/kernel/cursor.h"

#include <inttypes.h>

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

static void infer_transpose(orw_site *site)
{
    orw_list input = orw_site_shape(site, 0);
    orw_list order = orw_site_list(site, "perm");
    int rank = input.count >= 0 ? input.count : order.count;
    orw_list shape = orw_list_filled(site->arena, rank, orw_unknown());
    bool is_valid = order.count < 0 || order.count == rank;
    for (int i = 0; i < rank; i++) {
        is_valid = is_valid && (order.count < 0 || orw_list_contains(order, i));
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

static void infer_expand(orw_site *site)
{
    orw_list wanted = orw_site_list(site, "shape");
    for (int i = 0; i < wanted.count; i++) {
        if (!orw_size_is_natural(wanted.items[i])) {
            wanted.items[i] = orw_unknown();
        }
    }
    orw_list shape = orw_site_broadcast(site, orw_site_shape(site, 0), wanted);
    orw_list elements = orw_site_elements(site, 0);
    if (elements.count == 1 && shape.count == 1 && orw_is_number(shape.items[0])) {
        elements = orw_list_filled(site->arena, shape.items[0].number, elements.items[0]);
    }
    orw_give_shape(site, 0, shape);
    orw_give_elements(site, elements);
}

static void infer_tile(orw_site *site)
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
    if (shape.count < 0) {
        shape = orw_list_filled(site->arena, repeats.count, orw_unknown());
    }
    orw_give_shape(site, 0, shape);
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

static void infer_depth_to_space(orw_site *site)
{
    move_blocks(site, orw_size_divide, orw_size_multiply);
}

static void infer_space_to_depth(orw_site *site)
{
    move_blocks(site, orw_size_multiply, orw_size_divide);
}

static bool compute_transpose(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    orw_int_list order = orw_operand_list(call, "perm");
    orw_shape shape = {.rank = input->rank};
    uint64_t seen;
    if (order.items && (order.count != (size_t)input->rank || !orw_resolve_axes(&seen, order, input->rank))) {
        return false;
    }
    orw_cursor cursor;
    orw_cursor_start(&cursor, 0);
    for (int i = 0; i < input->rank; i++) {
        int axis = order.items ? (int)order.items[i] : input->rank - 1 - i;
        if (axis < 0) {
            return false;
        }
        shape.dims[i] = input->dims[axis];
        orw_cursor_add(&cursor, shape.dims[i], orw_stride_of(input, axis));
    }
    return orw_copy_output(call, &shape, &cursor);
}

static bool compute_expand(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    orw_shape shape;
    if (!orw_shape_from_list(&shape, orw_operand_list(call, "shape")) ||
        !orw_shape_broadcast(&shape, input->rank, input->dims)) {
        return false;
    }
    orw_cursor cursor;
    orw_cursor_broadcast(&cursor, &shape, input->rank, input->dims);
    return orw_copy_output(call, &shape, &cursor);
}

static bool compute_tile(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    orw_int_list repeats = orw_operand_list(call, "repeats");
    orw_shape shape = {.rank = input->rank};
    if (repeats.count != (size_t)input->rank) {
        return false;
    }
    orw_cursor cursor;
    orw_cursor_start(&cursor, 0);
    for (int i = 0; i < input->rank; i++) {
        if (repeats.items[i] < 0 || __builtin_mul_overflow(repeats.items[i], input->dims[i], &shape.dims[i])) {
            return false;
        }
        orw_cursor_add(&cursor, repeats.items[i], 0);
        orw_cursor_add(&cursor, input->dims[i], orw_stride_of(input, i));
    }
    return orw_copy_output(call, &shape, &cursor);
}

static bool compute_trilu(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    orw_int_list given = orw_operand_list(call, "k");
    orw_shape shape = orw_shape_of(input);
    if (shape.rank < 2 || (given.items && given.count != 1)) {
        return false;
    }
    int64_t k = given.items ? given.items[0] : 0;
    int64_t rows = shape.dims[shape.rank - 2];
    int64_t columns = shape.dims[shape.rank - 1];
    bool upper = orw_operand_int(call, "upper", 1);
    orw_tensor *result = orw_new_output(call, input->dtype, &shape);
    if (!result) {
        return false;
    }
    for (int64_t i = 0, count = orw_tensor_count(result); i < count; i++) {
        int64_t diagonal = i % columns - i / columns % rows;
        if (upper ? diagonal >= k : diagonal <= k) {
            orw_copy_elements(result, (size_t)i, input, (size_t)i, 1);
        }
    }
    return result;
}

static const char *multiple_at(const orw_subject *subject, int axis, int64_t factor)
{
    int64_t size = orw_known_size(subject->value, axis);
    if (size > 0 && factor > 0 && size % factor != 0) {
        return orw_format(subject->arena, "a multiple of %" PRId64 " on axis %d, not %" PRId64, factor, axis, size);
    }
    return NULL;
}

static const char *demand_blocks_in_depth(const orw_subject *subject)
{
    int64_t side;
    if (orw_subject_int(&side, subject, "blocksize") && side > 0 && side <= INT32_MAX) {
        return multiple_at(subject, 1, side * side);
    }
    return NULL;
}

static const char *demand_blocks_in_space(const orw_subject *subject)
{
    int64_t side;
    if (!orw_subject_int(&side, subject, "blocksize")) {
        return NULL;
    }
    const char *wanted = multiple_at(subject, 2, side);
    if (wanted) {
        return wanted;
    }
    return multiple_at(subject, 3, side);
}

const orw_op_row orw_layout_rows[] = {
    {"DepthToSpace", infer_depth_to_space, .ranks = ORW_RANKS({"input", 4, 4}),
     .demands = ORW_DEMANDS({"input", demand_blocks_in_depth}), .limits = ORW_LIMITS({"mode", "DCR, CRD"}),
     .numeric = ORW_MOVES},
    {"Expand", infer_expand, {compute_expand}, .ranks = ORW_RANKS({"shape", 1, 1}), .numeric = ORW_MOVES},
    {"ReverseSequence", orw_keep_shape, .ranks = ORW_RANKS({"input", 2, ORW_ANY_RANK}, {"sequence_lens", 1, 1}),
     .numeric = ORW_MOVES},
    {"SpaceToDepth", infer_space_to_depth, .ranks = ORW_RANKS({"input", 4, 4}),
     .demands = ORW_DEMANDS({"input", demand_blocks_in_space}), .numeric = ORW_MOVES},
    {"Tile", infer_tile, {compute_tile, .since = 6}, .ranks = ORW_RANKS({"repeats", 1, 1}), .numeric = ORW_MOVES},
    {"Transpose", infer_transpose, {compute_transpose}, .numeric = ORW_MOVES},
    {"Trilu",
     orw_keep_shape,
     {compute_trilu},
     .traits = ORW_SELECTS,
     .ranks = ORW_RANKS({"input", 2, ORW_ANY_RANK}),
     .numeric = ORW_MOVES},
    {0},
};

/* Goes between the joined and the stacked form of a batched value. */
#include "pass/batch/batcher.h"

#include "ir/clone.h"

#include <assert.h>

enum {
    OPSET_WITH_ALLOWZERO = 14
};

const orw_type *orw_joined_type(orw_arena *arena, const orw_type *single, orw_dim size)
{
    int rank = orw_type_rank(single);
    if (rank < 0) {
        return single;
    }
    orw_type *type = orw_type_tensor(arena, single->dtype, rank + (rank == 0));
    for (int i = 1; i < rank; i++) {
        type->dims[i] = single->dims[i];
    }
    int64_t rows = rank == 0 ? 1 : single->dims[0].size;
    int64_t total;
    if (rows == 1) {
        type->dims[0] = size;
    } else if (rows >= 0 && size.size >= 0 && !__builtin_mul_overflow(rows, size.size, &total)) {
        type->dims[0].size = total;
    }
    return type;
}

static const orw_type *stacked_type(orw_arena *arena, const orw_type *single, orw_dim size)
{
    orw_type *type = orw_type_tensor(arena, single->dtype, single->rank + 1);
    type->dims[0] = size;
    for (int i = 0; i < single->rank; i++) {
        type->dims[i + 1] = single->dims[i];
    }
    return type;
}

static const orw_term *number(orw_builder *builder, int64_t value)
{
    return orw_term_int(builder->arena, value, false);
}

static const orw_term *vector_of_one(orw_builder *builder, int64_t value)
{
    return orw_term_constant(builder->arena, orw_tensor_vector(builder->arena, ORW_INT64, 1, &value), false);
}

static const orw_term *stand_in(orw_stacking *stacking, orw_value *original)
{
    orw_builder *builder = stacking->builder;
    orw_value *value = orw_value_new(builder->draft, original->name);
    value->type = orw_joined_type(builder->arena, original->type, stacking->batcher->request->size);
    orw_graph_add_input(builder->draft, value, value->type);
    ORW_PUSH(builder->arena, &stacking->stand_ins, value);
    ORW_PUSH(builder->arena, &stacking->originals, original);
    return orw_term_value(builder->arena, value);
}

static const orw_term *size_of(orw_builder *builder, const orw_term *term, int axis)
{
    if (term->kind == ORW_TERM_VALUE && axis < orw_term_rank(term) && term->value->type->dims[axis].size >= 0) {
        return number(builder, term->value->type->dims[axis].size);
    }
    return orw_index(builder, ORW_APPLY(builder, "Shape", term), number(builder, axis));
}

static const orw_term *batch_size(orw_stacking *stacking)
{
    return size_of(stacking->builder, stand_in(stacking, stacking->batcher->anchor), 0);
}

/* Gives the term the sizes `leading`, followed by its own from `axis` on. */
static const orw_term *regroup(orw_builder *builder, const orw_term *term, orw_terms leading, int axis)
{
    for (; axis < orw_term_rank(term); axis++) {
        ORW_PUSH(builder->arena, &leading, size_of(builder, term, axis));
    }
    const orw_term *inputs[] = {term, orw_join_list(builder, leading, NULL)};
    if (orw_graph_opset(builder->host, "") < OPSET_WITH_ALLOWZERO) {
        return orw_apply_named(builder, "Reshape", inputs, 2, NULL, NULL);
    }
    return orw_apply_named(builder, "Reshape", inputs, 2, "allowzero", number(builder, 1));
}

/* Whether the sizes from `axis` on are positive numbers, which lets Reshape work out the one before them. */
static bool is_fixed_from(const orw_type *type, int axis)
{
    while (axis < orw_type_rank(type) && type->dims[axis].size > 0) {
        axis++;
    }
    return orw_type_rank(type) >= 0 && axis >= type->rank;
}

static const orw_term *reshape_to_fixed(orw_builder *builder, const orw_term *term, const orw_type *type, int axis)
{
    ORW_VEC(int64_t) sizes = {0};
    ORW_PUSH(builder->arena, &sizes, -1);
    for (; axis < type->rank; axis++) {
        ORW_PUSH(builder->arena, &sizes, type->dims[axis].size);
    }
    const orw_tensor *shape = orw_tensor_vector(builder->arena, ORW_INT64, sizes.count, sizes.items);
    return ORW_APPLY(builder, "Reshape", term, orw_term_constant(builder->arena, shape, false));
}

static const orw_term *take_apart(orw_stacking *stacking, const orw_term *joined, const orw_type *single)
{
    orw_builder *builder = stacking->builder;
    if (single->rank == 0) {
        return joined;
    }
    if (single->dims[0].size == 1) {
        return ORW_APPLY(builder, "Unsqueeze", joined, vector_of_one(builder, 1));
    }
    if (is_fixed_from(single, 0)) {
        return reshape_to_fixed(builder, joined, single, 0);
    }
    const orw_term *items = batch_size(stacking);
    orw_terms leading = {0};
    ORW_PUSH(builder->arena, &leading, items);
    ORW_PUSH(builder->arena, &leading, ORW_APPLY(builder, "Div", size_of(builder, joined, 0), items));
    return regroup(builder, joined, leading, 1);
}

static const orw_term *repeat(orw_stacking *stacking, const orw_term *term)
{
    orw_builder *builder = stacking->builder;
    orw_terms sizes = {0};
    ORW_PUSH(builder->arena, &sizes, batch_size(stacking));
    for (int i = 0; i < orw_term_rank(term); i++) {
        ORW_PUSH(builder->arena, &sizes, number(builder, 1));
    }
    return ORW_APPLY(builder, "Expand", term, orw_join_list(builder, sizes, NULL));
}

const orw_term *orw_stack(orw_stacking *stacking, const orw_term *term)
{
    orw_arena *arena = stacking->builder->arena;
    if (orw_term_rank(term) < 0) {
        return orw_term_unknown(arena, "the rank of %s is unknown", orw_term_describe(arena, term));
    }
    if (term->kind != ORW_TERM_VALUE || !orw_is_batched(stacking->batcher, term->value)) {
        return repeat(stacking, term);
    }
    const orw_type *single = term->value->type;
    const orw_term *stacked = take_apart(stacking, stand_in(stacking, term->value), single);
    if (stacked->kind == ORW_TERM_VALUE) {
        stacked->value->type = stacked_type(arena, single, stacking->batcher->request->size);
    }
    return stacked;
}

static bool only_reshapes(const orw_node *node)
{
    return orw_node_is(node, "Reshape") || orw_node_is(node, "Unsqueeze") || orw_node_is(node, "Squeeze");
}

/* The earliest term of the draft that has the same elements in the same order. */
static const orw_term *before_reshaping(orw_builder *builder, const orw_term *term)
{
    while (term->kind == ORW_TERM_VALUE && term->value->graph == builder->draft && term->value->producer &&
           only_reshapes(term->value->producer)) {
        term = orw_term_value(builder->arena, orw_node_input(term->value->producer, 0));
    }
    return term;
}

/* It always makes a node, so that the result is a value of its own, with its own type for one item. */
const orw_term *orw_join_items(orw_stacking *stacking, const orw_term *stacked, const orw_type *single)
{
    orw_builder *builder = stacking->builder;
    int rank = orw_term_rank(stacked);
    if (stacked->kind == ORW_TERM_UNKNOWN) {
        return stacked;
    }
    if (rank == 0 || (rank > 0 && orw_type_rank(single) >= 0 && rank != single->rank + 1)) {
        return orw_term_unknown(builder->arena, "a stacked result must have one axis more than the node's");
    }
    if (is_fixed_from(single, 1)) {
        return reshape_to_fixed(builder, before_reshaping(builder, stacked), single, 1);
    }
    if (orw_type_rank(single) > 0 && single->dims[0].size == 1) {
        return ORW_APPLY(builder, "Squeeze", stacked, vector_of_one(builder, 1));
    }
    if (rank < 0) {
        return orw_term_unknown(builder->arena, "the rank of its result is unknown");
    }
    if (rank == 1) {
        return ORW_APPLY(builder, "Reshape", stacked, vector_of_one(builder, -1));
    }
    orw_terms leading = {0};
    ORW_PUSH(builder->arena, &leading,
             ORW_APPLY(builder, "Mul", size_of(builder, stacked, 0), size_of(builder, stacked, 1)));
    return regroup(builder, stacked, leading, 2);
}

const orw_term *orw_joined(orw_stacking *stacking, const orw_term *term)
{
    if (term->kind == ORW_TERM_VALUE && orw_is_batched(stacking->batcher, term->value)) {
        return stand_in(stacking, term->value);
    }
    return orw_join_items(stacking, orw_stack(stacking, term), term->value ? term->value->type : NULL);
}

orw_value *orw_stacking_insert(orw_stacking *stacking, const orw_term *term, orw_node *before, const char *stem)
{
    orw_builder *builder = stacking->builder;
    if (term->kind == ORW_TERM_UNKNOWN) {
        return NULL;
    }
    orw_value *result = orw_term_place(builder, term);
    orw_graph_add_output(builder->draft, result, NULL);
    orw_draft_prune(builder->draft);
    orw_cloner cloner = {.arena = builder->arena};
    for (size_t i = 0; i < stacking->stand_ins.count; i++) {
        orw_clone_map(&cloner, stacking->stand_ins.items[i], stacking->originals.items[i]);
    }
    orw_draft_insert(&cloner, builder->draft, builder->host, before, stem);
    return orw_clone_lookup(&cloner, result);
}

orw_value *orw_spread(orw_batcher *batcher, orw_value *value, orw_graph *graph, orw_node *before)
{
    assert(!orw_is_batched(batcher, value));
    orw_builder builder = orw_builder_start(batcher->scratch, batcher->context, graph);
    orw_stacking stacking = {.batcher = batcher, .builder = &builder};
    return orw_stacking_insert(&stacking, orw_joined(&stacking, orw_term_value(builder.arena, value)), before,
                               value->name);
}

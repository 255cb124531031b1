/* The lower-case functions that rules can ask. */
#include "rule/build/build.h"

#include "rule/build/graph_call.h"

/* Saves building a Shape node only for inference to give the same answer. NULL unless every size is a number. */
static const orw_tensor *fixed_dims(orw_arena *arena, const orw_type *type)
{
    if (!orw_type_is_static(type)) {
        return NULL;
    }
    orw_tensor *dims = orw_tensor_vector(arena, ORW_INT64, (size_t)type->rank, NULL);
    for (int i = 0; i < type->rank; i++) {
        orw_tensor_set_int(dims, (size_t)i, type->dims[i].size);
    }
    return dims;
}

static const orw_term *ask_dims(orw_builder *builder, const orw_term *const *arguments, size_t count)
{
    (void)count;
    const orw_term *term = orw_as_tensor(builder, arguments[0]);
    const orw_tensor *tensor = orw_term_tensor(term);
    if (tensor) {
        return orw_term_constant(
            builder->arena, orw_tensor_vector(builder->arena, ORW_INT64, (size_t)tensor->rank, tensor->dims), false);
    }
    const orw_tensor *dims = term->kind == ORW_TERM_VALUE ? fixed_dims(builder->arena, term->value->type) : NULL;
    if (dims) {
        return orw_term_constant(builder->arena, dims, false);
    }
    return ORW_APPLY(builder, "Shape", term);
}

static const orw_term *ask_dim(orw_builder *builder, const orw_term *const *arguments, size_t count)
{
    int64_t axis;
    const orw_term *shape = ask_dims(builder, arguments, count);
    /* Before opset 11, Gather takes no negative index. */
    if (orw_term_rank(arguments[0]) < 0 && orw_term_as_int(builder->arena, arguments[1], &axis) && axis < 0 &&
        orw_graph_opset(builder->host, "") < 11) {
        return orw_index(builder, shape, ORW_APPLY(builder, "Add", ORW_APPLY(builder, "Size", shape), arguments[1]));
    }
    return orw_index(builder, shape, arguments[1]);
}

static const orw_term *ask_rank(orw_builder *builder, const orw_term *const *arguments, size_t count)
{
    int rank = orw_term_rank(arguments[0]);
    if (rank >= 0) {
        return orw_term_int(builder->arena, rank, false);
    }
    return ORW_APPLY(builder, "Size", ask_dims(builder, arguments, count));
}

static const orw_term *ask_len(orw_builder *builder, const orw_term *const *arguments, size_t count)
{
    if (arguments[0]->kind == ORW_TERM_LIST) {
        return orw_term_int(builder->arena, (int64_t)arguments[0]->items.count, false);
    }
    return orw_index(builder, ask_dims(builder, arguments, count), orw_term_int(builder->arena, 0, false));
}

static const orw_term *ask_dtype(orw_builder *builder, const orw_term *const *arguments, size_t count)
{
    (void)count;
    const orw_term *term = orw_as_tensor(builder, arguments[0]);
    if (orw_term_dtype(term)) {
        return orw_term_int(builder->arena, orw_term_dtype(term), true);
    }
    orw_term *unknown = ORW_NEW(builder->arena, orw_term);
    *unknown =
        *orw_term_unknown(builder->arena, "the element type of %s is unknown", orw_term_describe(builder->arena, term));
    unknown->value = term->value;
    return unknown;
}

static const orw_term *ask_is_float(orw_builder *builder, const orw_term *const *arguments, size_t count)
{
    orw_dtype dtype = orw_term_dtype(arguments[0]);
    (void)count;
    if (dtype) {
        return orw_term_bool(builder->arena, orw_dtype_is_float(dtype));
    }
    return orw_term_unknown(builder->arena, "an element type is unknown");
}

static const orw_term *ask_is_const(orw_builder *builder, const orw_term *const *arguments, size_t count)
{
    (void)count;
    bool all = arguments[0]->kind == ORW_TERM_LIST || orw_term_tensor(arguments[0]);
    for (size_t i = 0; i < arguments[0]->items.count; i++) {
        all = all && orw_term_tensor(arguments[0]->items.items[i]);
    }
    return orw_term_bool(builder->arena, all);
}

static const orw_term *ask_has(orw_builder *builder, const orw_term *const *arguments, size_t count)
{
    (void)count;
    return orw_term_bool(builder->arena, arguments[0]->kind != ORW_TERM_ABSENT);
}

static const orw_term *ask_uses(orw_builder *builder, const orw_term *const *arguments, size_t count)
{
    (void)count;
    const orw_value *value = arguments[0]->value;
    return orw_term_int(builder->arena, value ? value->use_count + value->is_pinned : 0, true);
}

static const orw_term *ask_opset(orw_builder *builder, const orw_term *const *arguments, size_t count)
{
    (void)arguments;
    (void)count;
    return orw_term_int(builder->arena, orw_graph_opset(builder->host, ""), true);
}

static const orw_term *ask_range(orw_builder *builder, const orw_term *const *arguments, size_t count)
{
    const orw_term *one = orw_term_int(builder->arena, 1, true);
    if (count == 1) {
        return ORW_APPLY(builder, "Range", orw_term_int(builder->arena, 0, true), arguments[0], one);
    }
    return ORW_APPLY(builder, "Range", arguments[0], arguments[1], count > 2 ? arguments[2] : one);
}

/* Looks among the items, or the elements, for one with this truth. */
static const orw_term *find_truth(orw_builder *builder, const orw_term *term, orw_truth wanted)
{
    const orw_tensor *tensor = orw_term_dtype(term) == ORW_BOOL ? orw_term_load(builder->arena, term) : NULL;
    bool found = false;
    bool unsure = !tensor && term->kind != ORW_TERM_LIST;
    for (size_t i = 0; tensor && i < tensor->size && !found; i++) {
        found = orw_tensor_get_int(tensor, i) == (wanted == ORW_TRUE);
    }
    for (size_t i = 0; i < term->items.count && !found; i++) {
        orw_truth truth = orw_term_truth(builder, term->items.items[i]);
        found = truth == wanted;
        unsure |= truth == ORW_MAYBE;
    }
    if (!found && unsure) {
        return orw_term_unknown(builder->arena, "it depends on %s", orw_term_describe(builder->arena, term));
    }
    return orw_term_bool(builder->arena, found == (wanted == ORW_TRUE));
}

static const orw_term *ask_all(orw_builder *builder, const orw_term *const *arguments, size_t count)
{
    (void)count;
    return find_truth(builder, arguments[0], ORW_FALSE);
}

static const orw_term *ask_any(orw_builder *builder, const orw_term *const *arguments, size_t count)
{
    (void)count;
    return find_truth(builder, arguments[0], ORW_TRUE);
}

static const orw_term *ask_product(orw_builder *builder, const orw_term *const *arguments, size_t count)
{
    (void)count;
    const orw_term *list = orw_as_list(builder, arguments[0]);
    if (list->kind != ORW_TERM_LIST) {
        return orw_apply_named(builder, "ReduceProd", arguments, 1, "keepdims", orw_term_int(builder->arena, 0, true));
    }
    const orw_term *constant = orw_term_int(builder->arena, 1, true);
    const orw_term *varying = NULL;
    for (size_t i = 0; i < list->items.count; i++) {
        const orw_term *item = list->items.items[i];
        if (orw_term_tensor(item)) {
            constant = ORW_APPLY(builder, "Mul", constant, item);
        } else if (varying) {
            varying = ORW_APPLY(builder, "Mul", varying, item);
        } else {
            varying = item;
        }
    }
    if (!varying) {
        return constant;
    }
    if (orw_terms_equal(builder, constant, orw_term_int(builder->arena, 1, true)) == ORW_TRUE) {
        return varying;
    }
    return ORW_APPLY(builder, "Mul", varying, constant);
}

static const orw_term *ask_letters(orw_builder *builder, const orw_term *const *arguments, size_t count)
{
    (void)count;
    const orw_tensor *tensor = orw_term_dtype(arguments[0]) == ORW_STRING ? orw_term_tensor(arguments[0]) : NULL;
    if (tensor && orw_tensor_count(tensor) == 1) {
        tensor = orw_tensor_load(builder->arena, tensor);
    } else {
        tensor = NULL;
    }
    if (!tensor) {
        return orw_term_unknown(builder->arena, "%s is not a known text",
                                orw_term_describe(builder->arena, arguments[0]));
    }
    const orw_bytes *text = tensor->data;
    orw_terms letters = {0};
    for (size_t i = 0; i < text->size; i++) {
        orw_bytes letter = {orw_strndup(builder->arena, text->data + i, 1), 1};
        ORW_PUSH(builder->arena, &letters,
                 orw_term_constant(builder->arena, orw_tensor_scalar(builder->arena, ORW_STRING, &letter), false));
    }
    return orw_join_list(builder, letters, NULL);
}

static const orw_term *ask_previous(orw_builder *builder, const orw_term *const *arguments, size_t count)
{
    (void)count;
    return builder->previous ? builder->previous : arguments[0];
}

/* For a question whose traits do the work, while its argument is evaluated. */
static const orw_term *ask_itself(orw_builder *builder, const orw_term *const *arguments, size_t count)
{
    (void)builder;
    (void)count;
    return arguments[0];
}

const orw_question orw_questions[] = {
    {"rank", 1, 1, ask_rank, ORW_CACHEABLE},
    {"dims", 1, 1, ask_dims, ORW_CACHEABLE},
    {"dim", 2, 2, ask_dim, ORW_CACHEABLE},
    {"dtype", 1, 1, ask_dtype, ORW_CACHEABLE},
    {"is_float", 1, 1, ask_is_float, ORW_CACHEABLE},
    {"is_const", 1, 1, ask_is_const, ORW_CACHEABLE},
    {"known", 1, 1, ask_is_const, ORW_CACHEABLE | ORW_TAKES_UNKNOWN},
    {"has", 1, 1, ask_has, ORW_CACHEABLE},
    {"uses", 1, 1, ask_uses, ORW_CACHEABLE},
    {"opset", 0, 0, ask_opset, ORW_CACHEABLE},
    {"len", 1, 1, ask_len, ORW_CACHEABLE},
    {"range", 1, 3, ask_range, ORW_CACHEABLE},
    {"all", 1, 1, ask_all, ORW_CACHEABLE},
    {"any", 1, 1, ask_any, ORW_CACHEABLE},
    {"product", 1, 1, ask_product, ORW_CACHEABLE},
    {"letters", 1, 1, ask_letters, ORW_CACHEABLE},
    {"previous", 1, 1, ask_previous, ORW_CACHEABLE},
    {"call", 2, 2, orw_ask_call, 0},
    {"folded", 1, 1, ask_itself, ORW_CACHEABLE | ORW_FOLDS},
    {"unfolded", 1, 1, ask_itself, ORW_CACHEABLE | ORW_UNFOLDS},
    {0},
};

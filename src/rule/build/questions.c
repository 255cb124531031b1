/* The lower-case functions that rules can ask. */
#include "rule/build/build.h"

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

static const orw_term *ask_dims(orw_builder *b, const orw_term *const *arguments, size_t count)
{
    (void)count;
    const orw_term *term = orw_as_tensor(b, arguments[0]);
    const orw_tensor *tensor = orw_term_tensor(term);
    if (tensor) {
        return orw_term_constant(b->arena, orw_tensor_vector(b->arena, ORW_INT64, (size_t)tensor->rank, tensor->dims),
                                 false);
    }
    const orw_tensor *dims = term->kind == ORW_TERM_VALUE ? fixed_dims(b->arena, term->value->type) : NULL;
    return dims ? orw_term_constant(b->arena, dims, false) : ORW_APPLY(b, "Shape", term);
}

static const orw_term *ask_dim(orw_builder *b, const orw_term *const *arguments, size_t count)
{
    int64_t axis;
    const orw_term *shape = ask_dims(b, arguments, count);
    /* Before opset 11, Gather takes no negative index. */
    if (orw_term_rank(arguments[0]) < 0 && orw_term_as_int(b->arena, arguments[1], &axis) && axis < 0 &&
        orw_graph_opset(b->host, "") < 11) {
        return orw_index(b, shape, ORW_APPLY(b, "Add", ORW_APPLY(b, "Size", shape), arguments[1]));
    }
    return orw_index(b, shape, arguments[1]);
}

static const orw_term *ask_rank(orw_builder *b, const orw_term *const *arguments, size_t count)
{
    int rank = orw_term_rank(arguments[0]);
    return rank >= 0 ? orw_term_int(b->arena, rank, false) : ORW_APPLY(b, "Size", ask_dims(b, arguments, count));
}

static const orw_term *ask_len(orw_builder *b, const orw_term *const *arguments, size_t count)
{
    if (arguments[0]->kind == ORW_TERM_LIST) {
        return orw_term_int(b->arena, (int64_t)arguments[0]->items.count, false);
    }
    return orw_index(b, ask_dims(b, arguments, count), orw_term_int(b->arena, 0, false));
}

static const orw_term *ask_dtype(orw_builder *b, const orw_term *const *arguments, size_t count)
{
    (void)count;
    const orw_term *term = orw_as_tensor(b, arguments[0]);
    if (orw_term_dtype(term)) {
        return orw_term_int(b->arena, orw_term_dtype(term), true);
    }
    orw_term *unknown = ORW_NEW(b->arena, orw_term);
    *unknown = *orw_term_unknown(b->arena, "the element type of %s is unknown", orw_term_describe(b->arena, term));
    unknown->value = term->value;
    return unknown;
}

static const orw_term *ask_is_float(orw_builder *b, const orw_term *const *arguments, size_t count)
{
    orw_dtype dtype = orw_term_dtype(arguments[0]);
    (void)count;
    return dtype ? orw_term_bool(b->arena, orw_dtype_is_float(dtype))
                 : orw_term_unknown(b->arena, "an element type is unknown");
}

static const orw_term *ask_is_const(orw_builder *b, const orw_term *const *arguments, size_t count)
{
    (void)count;
    bool all = arguments[0]->kind == ORW_TERM_LIST || orw_term_tensor(arguments[0]);
    for (size_t i = 0; i < arguments[0]->items.count; i++) {
        all = all && orw_term_tensor(arguments[0]->items.items[i]);
    }
    return orw_term_bool(b->arena, all);
}

static const orw_term *ask_has(orw_builder *b, const orw_term *const *arguments, size_t count)
{
    (void)count;
    return orw_term_bool(b->arena, arguments[0]->kind != ORW_TERM_ABSENT);
}

static const orw_term *ask_uses(orw_builder *b, const orw_term *const *arguments, size_t count)
{
    (void)count;
    const orw_value *value = arguments[0]->value;
    return orw_term_int(b->arena, value ? value->use_count + value->is_pinned : 0, true);
}

static const orw_term *ask_opset(orw_builder *b, const orw_term *const *arguments, size_t count)
{
    (void)arguments;
    (void)count;
    return orw_term_int(b->arena, orw_graph_opset(b->host, ""), true);
}

static const orw_term *ask_range(orw_builder *b, const orw_term *const *arguments, size_t count)
{
    const orw_term *start = count > 1 ? arguments[0] : orw_term_int(b->arena, 0, true);
    return ORW_APPLY(b, "Range", start, arguments[count > 1],
                     count > 2 ? arguments[2] : orw_term_int(b->arena, 1, true));
}

/* Looks among the items, or the elements, for one with this truth. */
static const orw_term *find_truth(orw_builder *b, const orw_term *term, orw_truth wanted)
{
    const orw_tensor *tensor =
        orw_term_dtype(term) == ORW_BOOL ? orw_tensor_load(b->arena, orw_term_tensor(term)) : NULL;
    bool found = false;
    bool unsure = !tensor && term->kind != ORW_TERM_LIST;
    for (size_t i = 0; tensor && i < tensor->size && !found; i++) {
        found = orw_tensor_get_int(tensor, i) == (wanted == ORW_TRUE);
    }
    for (size_t i = 0; i < term->items.count && !found; i++) {
        orw_truth truth = orw_term_truth(b, term->items.items[i]);
        found = truth == wanted;
        unsure |= truth == ORW_MAYBE;
    }
    if (!found && unsure) {
        return orw_term_unknown(b->arena, "it depends on %s", orw_term_describe(b->arena, term));
    }
    return orw_term_bool(b->arena, found == (wanted == ORW_TRUE));
}

static const orw_term *ask_all(orw_builder *b, const orw_term *const *arguments, size_t count)
{
    (void)count;
    return find_truth(b, arguments[0], ORW_FALSE);
}

static const orw_term *ask_any(orw_builder *b, const orw_term *const *arguments, size_t count)
{
    (void)count;
    return find_truth(b, arguments[0], ORW_TRUE);
}

static const orw_term *ask_product(orw_builder *b, const orw_term *const *arguments, size_t count)
{
    (void)count;
    const orw_term *list = orw_as_list(b, arguments[0]);
    if (list->kind != ORW_TERM_LIST) {
        return orw_apply_named(b, "ReduceProd", arguments, 1, "keepdims", orw_term_int(b->arena, 0, true));
    }
    const orw_term *constant = orw_term_int(b->arena, 1, true);
    const orw_term *varying = NULL;
    for (size_t i = 0; i < list->items.count; i++) {
        const orw_term *item = list->items.items[i];
        if (orw_term_tensor(item)) {
            constant = ORW_APPLY(b, "Mul", constant, item);
        } else {
            varying = varying ? ORW_APPLY(b, "Mul", varying, item) : item;
        }
    }
    if (!varying) {
        return constant;
    }
    return orw_terms_equal(b, constant, orw_term_int(b->arena, 1, true)) == ORW_TRUE
               ? varying
               : ORW_APPLY(b, "Mul", varying, constant);
}

static const orw_term *ask_letters(orw_builder *b, const orw_term *const *arguments, size_t count)
{
    (void)count;
    const orw_tensor *tensor = orw_term_dtype(arguments[0]) == ORW_STRING ? orw_term_tensor(arguments[0]) : NULL;
    tensor = tensor && orw_tensor_count(tensor) == 1 ? orw_tensor_load(b->arena, tensor) : NULL;
    if (!tensor) {
        return orw_term_unknown(b->arena, "%s is not a known text", orw_term_describe(b->arena, arguments[0]));
    }
    const orw_bytes *text = tensor->data;
    orw_terms letters = {0};
    for (size_t i = 0; i < text->size; i++) {
        orw_bytes letter = {orw_strndup(b->arena, text->data + i, 1), 1};
        ORW_PUSH(b->arena, &letters,
                 orw_term_constant(b->arena, orw_tensor_scalar(b->arena, ORW_STRING, &letter), false));
    }
    return orw_join_list(b, letters, NULL);
}

const orw_question orw_questions[] = {
    {"rank", 1, 1, ask_rank, false},
    {"dims", 1, 1, ask_dims, false},
    {"dim", 2, 2, ask_dim, false},
    {"dtype", 1, 1, ask_dtype, false},
    {"is_float", 1, 1, ask_is_float, false},
    {"is_const", 1, 1, ask_is_const, false},
    {"known", 1, 1, ask_is_const, true},
    {"has", 1, 1, ask_has, false},
    {"uses", 1, 1, ask_uses, false},
    {"opset", 0, 0, ask_opset, false},
    {"len", 1, 1, ask_len, false},
    {"range", 1, 3, ask_range, false},
    {"all", 1, 1, ask_all, false},
    {"any", 1, 1, ask_any, false},
    {"product", 1, 1, ask_product, false},
    {"letters", 1, 1, ask_letters, false},
    {0},
};

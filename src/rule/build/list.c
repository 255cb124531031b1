/* Lists, and their passage to and from vectors. */
#include "rule/build/build.h"

#include "infer/infer.h"
#include "rule/build/callers.h"

enum {
    LONGEST_LIST = 1 << 16
};

static const orw_term *int_vector(orw_builder *builder, const int64_t *numbers, size_t count)
{
    return orw_term_constant(builder->arena, orw_tensor_vector(builder->arena, ORW_INT64, count, numbers), false);
}

static const orw_term *concat(orw_builder *builder, orw_terms vectors)
{
    if (vectors.count == 1) {
        return vectors.items[0];
    }
    return orw_apply_named(builder, "Concat", vectors.items, vectors.count, "axis",
                           orw_term_int(builder->arena, 0, true));
}

/* Neighbouring elements of one run-time vector are one Gather, or the vector itself. */
static const orw_term *gather_together(orw_builder *builder, const orw_terms *items, size_t *index)
{
    const orw_term *vector = items->items[*index]->vector;
    ORW_VEC(int64_t) positions = {0};
    bool in_order = true;
    for (;
         *index < items->count && items->items[*index]->vector && items->items[*index]->vector->value == vector->value;
         ++*index) {
        in_order = in_order && items->items[*index]->position == (int64_t)positions.count;
        ORW_PUSH(builder->arena, &positions, items->items[*index]->position);
    }
    if (in_order && vector->value->type->dims[0].size == (int64_t)positions.count) {
        return vector;
    }
    return ORW_APPLY(builder, "Gather", vector, int_vector(builder, positions.items, positions.count));
}

static const orw_term *as_vector_of_one(orw_builder *builder, const orw_term *item)
{
    item = orw_as_tensor(builder, item);
    const orw_tensor *tensor = item->kind == ORW_TERM_CONSTANT ? item->tensor : NULL;
    if (tensor && tensor->rank == 0 && tensor->data) {
        return orw_term_constant(builder->arena, orw_tensor_vector(builder->arena, tensor->dtype, 1, tensor->data),
                                 item->is_untyped);
    }
    if (item->kind == ORW_TERM_ABSENT) {
        return orw_term_unknown(builder->arena, "a list with an absent item is not a tensor");
    }
    return ORW_APPLY(builder, "Unsqueeze", item, int_vector(builder, &(int64_t){0}, 1));
}

static const orw_term *list_as_vector(orw_builder *builder, const orw_terms *items)
{
    orw_terms vectors = {0};
    for (size_t i = 0; i < items->count;) {
        if (items->items[i]->vector) {
            ORW_PUSH(builder->arena, &vectors, gather_together(builder, items, &i));
        } else {
            ORW_PUSH(builder->arena, &vectors, as_vector_of_one(builder, items->items[i++]));
        }
    }
    if (vectors.count) {
        return concat(builder, vectors);
    }
    return orw_term_constant(builder->arena, orw_tensor_vector(builder->arena, ORW_INT64, 0, NULL), true);
}

static const orw_term *reference_as_constant(orw_builder *builder, const orw_term *term)
{
    static const char *const forms[ORW_ATTRIBUTE_TYPE_COUNT] = {
        [ORW_ATTRIBUTE_FLOAT] = "value_float",   [ORW_ATTRIBUTE_INT] = "value_int",
        [ORW_ATTRIBUTE_STRING] = "value_string", [ORW_ATTRIBUTE_FLOATS] = "value_floats",
        [ORW_ATTRIBUTE_INTS] = "value_ints",     [ORW_ATTRIBUTE_STRINGS] = "value_strings",
        [ORW_ATTRIBUTE_TENSOR] = "value",
    };
    const orw_attribute *attribute = term->attribute;
    if (!attribute->reference || (unsigned)attribute->type >= ORW_COUNT(forms) || !forms[attribute->type]) {
        return orw_term_unknown(builder->arena, "%s is not a tensor", orw_term_describe(builder->arena, term));
    }
    if (!orw_attribute_is_supplied(builder->context, builder->host->function, attribute->reference)) {
        return orw_term_unknown(builder->arena, "some call does not supply %s",
                                orw_term_describe(builder->arena, term));
    }
    const char *form = forms[attribute->type];
    orw_argument argument = {form, term, attribute->type};
    orw_call call = {"", "Constant", orw_schema_newest(orw_operator_find("", "Constant")), {0}, {&argument, 1, 1}, 1};
    const orw_term *outputs = orw_emit(builder, &call);
    if (outputs->kind != ORW_TERM_LIST) {
        return outputs;
    }
    orw_term *value = orw_copy(builder->arena, outputs->items.items[0], sizeof *value);
    value->is_untyped = term->is_untyped;
    return value;
}

const orw_term *orw_as_tensor(orw_builder *builder, const orw_term *term)
{
    switch (term->kind) {
    case ORW_TERM_LIST:
        return list_as_vector(builder, &term->items);
    case ORW_TERM_ATTRIBUTE:
        return reference_as_constant(builder, term);
    case ORW_TERM_REST:
        return orw_term_unknown(builder->arena, "captured attributes are not a tensor");
    default:
        return term;
    }
}

static const orw_term *constant_as_list(orw_builder *builder, const orw_tensor *tensor, bool is_untyped)
{
    orw_terms items = {0};
    size_t size = tensor->dims[0] ? tensor->size / (size_t)tensor->dims[0] : 0;
    for (size_t i = 0; i < (size_t)tensor->dims[0]; i++) {
        const orw_tensor *item =
            orw_tensor_scalar(builder->arena, tensor->dtype, (const char *)tensor->data + i * size);
        ORW_PUSH(builder->arena, &items, orw_term_constant(builder->arena, item, is_untyped));
    }
    return orw_term_list(builder->arena, items);
}

static const orw_term *element_of(orw_builder *builder, const orw_term *vector, size_t position)
{
    const orw_term *gathered =
        ORW_APPLY(builder, "Gather", vector, orw_term_int(builder->arena, (int64_t)position, false));
    if (gathered->kind != ORW_TERM_VALUE) {
        return gathered;
    }
    orw_term *element = orw_copy(builder->arena, gathered, sizeof *element);
    element->vector = vector;
    element->position = (int64_t)position;
    return element;
}

const orw_term *orw_as_list(orw_builder *builder, const orw_term *term)
{
    if (term->kind == ORW_TERM_LIST || term->kind == ORW_TERM_UNKNOWN) {
        return term;
    }
    const orw_tensor *tensor = orw_term_tensor(term);
    int64_t length = ORW_UNKNOWN;
    if (orw_term_rank(term) == 1) {
        length = tensor ? tensor->dims[0] : term->value->type->dims[0].size;
    }
    if (length < 0 || length > LONGEST_LIST) {
        return orw_term_unknown(builder->arena, "%s is not a list of known length",
                                orw_term_describe(builder->arena, term));
    }
    builder->work += (size_t)length;
    if (tensor && (tensor->dtype == ORW_STRING || orw_dtype_of(tensor->dtype)->ordinary)) {
        tensor = orw_tensor_load(builder->arena, tensor);
        if (tensor) {
            return constant_as_list(builder, tensor, term->is_untyped);
        }
    }
    orw_terms items = {0};
    for (size_t i = 0; i < (size_t)length; i++) {
        ORW_PUSH(builder->arena, &items, element_of(builder, term, i));
    }
    return orw_term_list(builder->arena, items);
}

static int list_depth(const orw_term *term)
{
    int deepest = 0;
    for (size_t i = 0; i < term->items.count; i++) {
        int depth = list_depth(term->items.items[i]);
        if (depth > deepest) {
            deepest = depth;
        }
    }
    return deepest + (term->kind == ORW_TERM_LIST);
}

const orw_term *orw_join_list(orw_builder *builder, orw_terms parts, const bool *is_spread)
{
    enum {
        DEEPEST_ITEM = 1
    };
    orw_terms items = {0};
    orw_terms vectors = {0};
    for (size_t i = 0; i < parts.count; i++) {
        const orw_term *part = parts.items[i];
        const orw_term *list = is_spread && is_spread[i] ? orw_as_list(builder, part) : NULL;
        if (part->kind == ORW_TERM_UNKNOWN ||
            (list && list->kind == ORW_TERM_UNKNOWN && part->kind != ORW_TERM_VALUE)) {
            return list ? list : part;
        }
        if (items.count > LONGEST_LIST || (!list && list_depth(part) > DEEPEST_ITEM)) {
            return orw_term_unknown(builder->arena, "a list is past the limit of its length or nesting");
        }
        if (list && list->kind == ORW_TERM_UNKNOWN) {
            if (items.count > 0) {
                ORW_PUSH(builder->arena, &vectors, list_as_vector(builder, &items));
            }
            ORW_PUSH(builder->arena, &vectors, part);
            items = (orw_terms){0};
            continue;
        }
        orw_terms joined = list ? list->items : (orw_terms){&part, 1, 1};
        for (size_t k = 0; k < joined.count; k++) {
            ORW_PUSH(builder->arena, &items, joined.items[k]);
            builder->work++;
        }
    }
    if (vectors.count > 0 && items.count > 0) {
        ORW_PUSH(builder->arena, &vectors, list_as_vector(builder, &items));
    }
    if (vectors.count) {
        return concat(builder, vectors);
    }
    return orw_term_list(builder->arena, items);
}

static bool as_position(orw_builder *builder, const orw_term *term, int64_t *out)
{
    return orw_term_rank(term) == 0 && orw_term_as_int(builder->arena, term, out);
}

const orw_term *orw_index(orw_builder *builder, const orw_term *list, const orw_term *index)
{
    int64_t position;
    const orw_term *items = as_position(builder, index, &position) ? orw_as_list(builder, list) : NULL;
    if (!items || items->kind != ORW_TERM_LIST) {
        return ORW_APPLY(builder, "Gather", list, index);
    }
    int64_t count = (int64_t)items->items.count;
    if (position < -count || position >= count) {
        return orw_term_unknown(builder->arena, "%s has no item %s", orw_term_describe(builder->arena, list),
                                orw_term_describe(builder->arena, index));
    }
    return items->items.items[position < 0 ? position + count : position];
}

static size_t clamped(int64_t position, size_t count)
{
    if (position < 0) {
        position += (int64_t)count;
    }
    if (position < 0) {
        return 0;
    }
    if ((uint64_t)position < count) {
        return (size_t)position;
    }
    return count;
}

const orw_term *orw_slice(orw_builder *builder, const orw_term *list, const orw_term *start, const orw_term *end)
{
    int64_t first;
    int64_t last;
    if (start->kind == ORW_TERM_ABSENT) {
        start = orw_term_int(builder->arena, 0, false);
    }
    if (end->kind == ORW_TERM_ABSENT) {
        end = orw_term_int(builder->arena, INT64_MAX, false);
    }
    const orw_term *items =
        as_position(builder, start, &first) && as_position(builder, end, &last) ? orw_as_list(builder, list) : NULL;
    if (!items || items->kind != ORW_TERM_LIST) {
        return ORW_APPLY(builder, "Slice", list, as_vector_of_one(builder, start), as_vector_of_one(builder, end));
    }
    size_t from = clamped(first, items->items.count);
    size_t to = clamped(last, items->items.count);
    return orw_term_list(builder->arena, orw_terms_from((orw_terms){items->items.items, to, to}, from));
}

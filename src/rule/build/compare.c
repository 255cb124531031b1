/* Truth and equality of terms, in three values. */
#include "rule/build/build.h"

#include <math.h>
#include <string.h>

orw_truth orw_truth_of(bool holds)
{
    return holds ? ORW_TRUE : ORW_FALSE;
}

orw_truth orw_term_truth(orw_builder *builder, const orw_term *term)
{
    const orw_tensor *tensor = orw_term_tensor(term);
    if (!tensor || tensor->dtype != ORW_BOOL || orw_tensor_count(tensor) != 1) {
        return ORW_MAYBE;
    }
    tensor = orw_tensor_load(builder->arena, tensor);
    if (!tensor) {
        return ORW_MAYBE;
    }
    return orw_truth_of(*(const uint8_t *)tensor->data);
}

static bool same_numbers(const orw_tensor *a, const orw_tensor *b)
{
    bool integers = !orw_dtype_is_float(a->dtype) && !orw_dtype_is_float(b->dtype);
    for (size_t i = 0, count = (size_t)orw_tensor_count(a); i < count; i++) {
        double left = orw_tensor_get_double(a, i);
        double right = orw_tensor_get_double(b, i);
        if ((left != right && !(isnan(left) && isnan(right))) ||
            (integers && orw_tensor_get_int(a, i) != orw_tensor_get_int(b, i))) {
            return false;
        }
    }
    return true;
}

static bool same_shape(const orw_tensor *a, const orw_tensor *b)
{
    if (a->rank == 0 || b->rank == 0) {
        return orw_tensor_count(a) == orw_tensor_count(b);
    }
    return a->rank == b->rank && memcmp(a->dims, b->dims, (size_t)a->rank * sizeof *a->dims) == 0;
}

/* A float attribute is untyped too, but a literal must meet it at its own precision. */
static bool adapts_to(const orw_term *term, const orw_term *other)
{
    return term->is_untyped && (!other->is_untyped || orw_term_dtype(other) == ORW_FLOAT);
}

static orw_truth constants_equal(orw_builder *builder, const orw_term *x, const orw_term *y)
{
    if (!same_shape(orw_term_tensor(x), orw_term_tensor(y))) {
        return ORW_FALSE;
    }
    if (!orw_dtype_of(orw_term_dtype(x))->ordinary || !orw_dtype_of(orw_term_dtype(y))->ordinary) {
        if (orw_term_dtype(x) != ORW_STRING && orw_term_dtype(y) != ORW_STRING) {
            return ORW_MAYBE;
        }
        return orw_truth_of(orw_tensor_equal(builder->arena, orw_term_tensor(x), orw_term_tensor(y)));
    }
    if (adapts_to(x, y)) {
        x = orw_literal_as(builder, x, orw_term_dtype(y));
    } else if (adapts_to(y, x)) {
        y = orw_literal_as(builder, y, orw_term_dtype(x));
    }
    if (x->kind == ORW_TERM_UNKNOWN || y->kind == ORW_TERM_UNKNOWN) {
        return ORW_FALSE;
    }
    const orw_tensor *left = orw_term_load(builder->arena, x);
    const orw_tensor *right = orw_term_load(builder->arena, y);
    if (!left || !right) {
        return ORW_MAYBE;
    }
    return orw_truth_of(same_numbers(left, right));
}

static orw_truth lists_equal(orw_builder *builder, const orw_term *x, const orw_term *y)
{
    if (x->kind != ORW_TERM_LIST || y->kind != ORW_TERM_LIST) {
        return ORW_MAYBE;
    }
    orw_truth all = orw_truth_of(x->items.count == y->items.count);
    for (size_t i = 0; i < x->items.count && all != ORW_FALSE; i++) {
        orw_truth one = orw_terms_equal(builder, x->items.items[i], y->items.items[i]);
        if (one != ORW_TRUE) {
            all = one;
        }
    }
    return all;
}

orw_truth orw_terms_equal(orw_builder *builder, const orw_term *x, const orw_term *y)
{
    if (x->kind == y->kind &&
        ((x->value && x->value == y->value) || (x->symbol && y->symbol && strcmp(x->symbol, y->symbol) == 0))) {
        return ORW_TRUE;
    }
    if (x->kind == ORW_TERM_UNKNOWN || y->kind == ORW_TERM_UNKNOWN) {
        return ORW_MAYBE;
    }
    if (x->kind == ORW_TERM_ABSENT || y->kind == ORW_TERM_ABSENT) {
        return orw_truth_of(x->kind == y->kind);
    }
    if (x->kind == ORW_TERM_ATTRIBUTE || y->kind == ORW_TERM_ATTRIBUTE) {
        if (x->kind == y->kind && orw_attribute_equal(builder->arena, x->attribute, y->attribute)) {
            return ORW_TRUE;
        }
        return ORW_MAYBE;
    }
    if (orw_term_tensor(x) && orw_term_tensor(y)) {
        return constants_equal(builder, x, y);
    }
    if (orw_term_rank(x) == 1 && orw_term_rank(y) == 1) {
        return lists_equal(builder, orw_as_list(builder, x), orw_as_list(builder, y));
    }
    bool has_list = x->kind == ORW_TERM_LIST || y->kind == ORW_TERM_LIST;
    if (has_list && orw_term_rank(x) >= 0 && orw_term_rank(y) >= 0) {
        return ORW_FALSE;
    }
    return ORW_MAYBE;
}

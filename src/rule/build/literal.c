/* How untyped numbers get their types. */
#include "rule/build/build.h"

#include "rule/build/callers.h"

#include <math.h>

static const char *loss(const orw_tensor *from, const orw_tensor *to, size_t index)
{
    double before = orw_tensor_get_double(from, index);
    double after = orw_tensor_get_double(to, index);
    if (!orw_dtype_is_float(to->dtype)) {
        bool same = before == after &&
                    (from->dtype != ORW_INT64 || orw_tensor_get_int(from, index) == orw_tensor_get_int(to, index));
        return same ? NULL : "cannot be held exactly";
    }
    if (after == 0 && before != 0) {
        return "would become 0";
    }
    if (isinf(after) && !isinf(before)) {
        return "would become infinite";
    }
    return NULL;
}

static const orw_term *convert_constant(orw_builder *builder, const orw_term *term, orw_dtype dtype)
{
    const orw_tensor *from = term->tensor;
    if (!orw_dtype_of(dtype)->ordinary) {
        return orw_term_unknown(builder->arena, "%s cannot be written as %s", orw_term_describe(builder->arena, term),
                                orw_dtype_name(dtype));
    }
    orw_tensor *to = orw_tensor_new(builder->arena, dtype, from->rank, from->dims);
    for (size_t i = 0, count = (size_t)orw_tensor_count(from); i < count; i++) {
        if (from->dtype == ORW_INT64) {
            orw_tensor_set_int(to, i, orw_tensor_get_int(from, i));
        } else {
            orw_tensor_set_double(to, i, orw_tensor_get_double(from, i));
        }
        const char *problem = loss(from, to, i);
        if (problem) {
            return orw_term_unknown(builder->arena, "%s %s as %s", orw_term_describe(builder->arena, term), problem,
                                    orw_dtype_name(dtype));
        }
    }
    return orw_term_constant(builder->arena, to, false);
}

static const orw_term *typed(orw_builder *builder, const orw_term *term)
{
    orw_term *copy = orw_copy(builder->arena, term, sizeof *term);
    copy->is_untyped = false;
    copy->attribute = NULL;
    return copy;
}

const orw_term *orw_cast(orw_builder *builder, const orw_term *term, orw_dtype dtype)
{
    return orw_apply_named(builder, "Cast", &term, 1, "to", orw_term_int(builder->arena, dtype, true));
}

const orw_term *orw_literal_as(orw_builder *builder, const orw_term *term, orw_dtype dtype)
{
    if (orw_term_dtype(term) == dtype) {
        return typed(builder, term);
    }
    if (term->kind == ORW_TERM_CONSTANT) {
        return convert_constant(builder, term, dtype);
    }
    if (orw_dtype_is_float(orw_term_dtype(term)) && !orw_dtype_is_float(dtype)) {
        return orw_term_unknown(builder->arena, "a number that is only known at run time could lose its fraction as %s",
                                orw_dtype_name(dtype));
    }
    return orw_cast(builder, typed(builder, term), dtype);
}

/* The narrowest of float and double that holds every element exactly, so that a later cast rounds only once. */
static const orw_term *for_any_type(orw_builder *builder, const orw_term *term, uint64_t possible)
{
    for (orw_dtype dtype = 1; dtype < ORW_DTYPE_COUNT; dtype++) {
        if (!(possible >> dtype & 1)) {
            continue;
        }
        const orw_term *trial = orw_literal_as(builder, term, dtype);
        if (trial->kind == ORW_TERM_UNKNOWN) {
            return trial;
        }
    }
    bool fits_float = term->kind == ORW_TERM_CONSTANT;
    bool whole = term->kind == ORW_TERM_CONSTANT || !orw_dtype_is_float(orw_term_dtype(term));
    for (size_t i = 0; term->kind == ORW_TERM_CONSTANT && i < (size_t)orw_tensor_count(term->tensor); i++) {
        double number = orw_tensor_get_double(term->tensor, i);
        fits_float = fits_float && (double)(float)number == number;
        whole = whole && isfinite(number) && number == floor(number);
    }
    if (!possible && builder->may_be_integer && !whole) {
        return orw_term_unknown(builder->arena, "%s could lose its fraction, as the element type is unknown",
                                orw_term_describe(builder->arena, term));
    }
    if (fits_float && orw_dtype_is_float(orw_term_dtype(term))) {
        return orw_literal_as(builder, term, ORW_FLOAT);
    }
    return typed(builder, term);
}

const orw_term *orw_cast_like(orw_builder *builder, const orw_term *term, const orw_term *like)
{
    orw_dtype dtype = orw_term_dtype(like);
    if (like->is_untyped) {
        if (term->is_untyped) {
            return term;
        }
        return orw_cast(builder, term, dtype == ORW_INT64 ? ORW_INT64 : ORW_FLOAT);
    }
    uint64_t possible = 0;
    if (!dtype && like->value) {
        possible = orw_possible_dtypes(builder->context, like->value);
    }
    /* Without CastLike, a function can only be written for the one type that its calls have. */
    if (possible && !(possible & (possible - 1)) &&
        !orw_schema_at(orw_operator_find("", "CastLike"), orw_graph_opset(builder->host, ""))) {
        dtype = __builtin_ctzll(possible);
    }
    if (dtype) {
        if (term->is_untyped) {
            return orw_literal_as(builder, term, dtype);
        }
        return orw_cast(builder, term, dtype);
    }
    if (term->kind == ORW_TERM_VALUE && term->value == like->value) {
        return term;
    }
    if (term->is_untyped) {
        term = for_any_type(builder, term, possible);
    }
    if (term->kind == ORW_TERM_UNKNOWN) {
        return term;
    }
    const orw_term *inputs[] = {term, like};
    orw_call call = {"", "CastLike", orw_schema_newest(orw_operator_find("", "CastLike")), {inputs, 2, 2}, {0}, 1};
    const orw_term *outputs = orw_emit(builder, &call);
    return orw_first_output(outputs);
}

static bool is_tensor(const orw_term *term)
{
    return term->kind == ORW_TERM_VALUE || term->kind == ORW_TERM_CONSTANT;
}

static bool are_tied(const orw_call *call, size_t a, size_t b)
{
    const orw_formal *left = orw_call_formal(call, a);
    const orw_formal *right = orw_call_formal(call, b);
    return a == b || (left && right && left->is_tied && right->is_tied && left->variable == right->variable);
}

/* The typed input that the signature ties this one to, if possible one whose type is known. */
static const orw_term *partner(const orw_call *call, size_t index, bool *has_fraction)
{
    const orw_term *found = NULL;
    for (size_t i = 0; i < call->inputs.count && !(found && orw_term_dtype(found)); i++) {
        const orw_term *other = call->inputs.items[i];
        if (is_tensor(other) && are_tied(call, index, i)) {
            *has_fraction |= orw_dtype_is_float(orw_term_dtype(other));
            if (!other->is_untyped) {
                found = other;
            }
        }
    }
    return found;
}

static bool allows(const orw_type_set *set, orw_dtype dtype)
{
    return !set || (dtype > 0 && dtype < ORW_DTYPE_COUNT && (set->tensors >> dtype & 1));
}

/* `alpha <= 0.2` must hold for an alpha of 0.2, which as a float is a little more. */
static bool compares_attribute(const orw_call *call)
{
    return call->schema && orw_type_set_only(&call->schema->types[call->schema->outputs[0].variable]) == ORW_BOOL &&
           (orw_term_dtype(orw_call_input(call, 0)) == ORW_FLOAT ||
            orw_term_dtype(orw_call_input(call, 1)) == ORW_FLOAT);
}

static const orw_term *type_input(orw_builder *builder, const orw_call *call, size_t index, bool for_folding,
                                  uint32_t *untyped)
{
    const orw_term *term = call->inputs.items[index];
    const orw_term *first = call->inputs.items[0];
    const orw_formal *formal = orw_call_formal(call, index);
    const orw_type_set *set = formal ? &call->schema->types[formal->variable] : NULL;
    bool has_fraction = false;
    const orw_term *like = partner(call, index, &has_fraction);
    if (like) {
        return orw_cast_like(builder, term, like);
    }
    if (set && orw_type_set_only(set)) {
        return orw_literal_as(builder, term, orw_type_set_only(set));
    }
    /* Indices, sizes and a loop's carried values have types of their own; an exponent or a ratio follows the data. */
    bool follows_first = is_tensor(first) && !first->is_untyped && allows(set, ORW_FLOAT) &&
                         (!formal || formal->is_tied) && (!set || !allows(set, ORW_BOOL));
    if (follows_first && (!orw_term_dtype(first) || allows(set, orw_term_dtype(first)))) {
        const orw_term *adapted = orw_cast_like(builder, term, first);
        if (adapted->kind != ORW_TERM_UNKNOWN || !set) {
            return adapted;
        }
    }
    if (formal && formal->is_tied) {
        *untyped |= 1U << formal->variable;
    }
    if ((!has_fraction || !allows(set, ORW_FLOAT)) && allows(set, ORW_INT64)) {
        return orw_literal_as(builder, term, ORW_INT64);
    }
    if (for_folding && allows(set, ORW_DOUBLE) && !compares_attribute(call)) {
        return orw_literal_as(builder, term, ORW_DOUBLE);
    }
    return orw_literal_as(builder, term, ORW_FLOAT);
}

const orw_term *orw_type_inputs(orw_builder *builder, orw_call *call, bool for_folding, uint32_t *untyped)
{
    const orw_term **inputs = orw_copy(builder->arena, call->inputs.items, call->inputs.count * sizeof(orw_term *));
    *untyped = 0;
    for (size_t i = 0; i < call->inputs.count; i++) {
        if (!inputs[i]->is_untyped) {
            continue;
        }
        inputs[i] = type_input(builder, call, i, for_folding, untyped);
        if (inputs[i]->kind == ORW_TERM_UNKNOWN) {
            return inputs[i];
        }
    }
    call->inputs = (orw_terms){inputs, call->inputs.count, call->inputs.count};
    return NULL;
}

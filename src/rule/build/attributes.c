/* From terms to attributes. */
#include "rule/build/build.h"

#include <string.h>

static orw_attribute_type natural_type(const orw_term *term)
{
    const orw_tensor *tensor = orw_term_tensor(term);
    if (term->attribute) {
        return term->attribute->type;
    }
    if (!tensor || tensor->rank > 1 || (term->kind == ORW_TERM_VALUE && tensor->rank > 0)) {
        return ORW_ATTRIBUTE_TENSOR;
    }
    if (tensor->dtype == ORW_STRING) {
        if (tensor->rank) {
            return ORW_ATTRIBUTE_STRINGS;
        }
        return ORW_ATTRIBUTE_STRING;
    }
    if (orw_dtype_is_float(tensor->dtype)) {
        if (tensor->rank) {
            return ORW_ATTRIBUTE_FLOATS;
        }
        return ORW_ATTRIBUTE_FLOAT;
    }
    if (tensor->rank) {
        return ORW_ATTRIBUTE_INTS;
    }
    return ORW_ATTRIBUTE_INT;
}

static orw_dtype element_type(orw_attribute_type type)
{
    static const orw_dtype dtypes[ORW_ATTRIBUTE_TYPE_COUNT] = {
        [ORW_ATTRIBUTE_FLOAT] = ORW_FLOAT, [ORW_ATTRIBUTE_FLOATS] = ORW_FLOAT,  [ORW_ATTRIBUTE_INT] = ORW_INT64,
        [ORW_ATTRIBUTE_INTS] = ORW_INT64,  [ORW_ATTRIBUTE_STRING] = ORW_STRING, [ORW_ATTRIBUTE_STRINGS] = ORW_STRING,
    };
    if ((unsigned)type < ORW_COUNT(dtypes)) {
        return dtypes[type];
    }
    return ORW_UNDEFINED;
}

/* A number may round to float, but a tensor's value must survive exactly. */
static const orw_tensor *converted(orw_builder *builder, const orw_term *term, orw_dtype dtype)
{
    const orw_tensor *tensor = orw_term_load(builder->arena, term);
    if (!tensor || tensor->dtype == dtype || !orw_dtype_of(tensor->dtype)->ordinary) {
        if (tensor && (tensor->dtype == dtype || tensor->size == 0)) {
            return tensor;
        }
        return NULL;
    }
    const orw_term *result = orw_literal_as(builder, orw_term_constant(builder->arena, tensor, true), dtype);
    bool is_kept = term->is_untyped ||
                   orw_terms_equal(builder, result, orw_term_constant(builder->arena, tensor, false)) == ORW_TRUE;
    return is_kept ? result->tensor : NULL;
}

static bool fill_numbers(orw_builder *builder, orw_attribute *out, const orw_term *term)
{
    orw_dtype dtype = element_type(out->type);
    bool is_list = out->type >= ORW_ATTRIBUTE_FLOATS;
    if (!dtype) {
        return false;
    }
    const orw_tensor *tensor = converted(builder, term, dtype);
    if (!tensor || (is_list && tensor->rank != 1) || (!is_list && orw_tensor_count(tensor) != 1)) {
        return false;
    }
    if (is_list) {
        out->count = (uint32_t)tensor->dims[0];
        out->ints = tensor->data; /* the lists share their place in the union */
    } else {
        memcpy(&out->s, tensor->data, tensor->size);
    }
    return true;
}

static bool fill(orw_builder *builder, orw_attribute *out, const orw_term *term)
{
    if (term->attribute && term->attribute->type == out->type) {
        const char *name = out->name;
        *out = *term->attribute;
        out->name = name;
        out->origin.edited = true;
        return true;
    }
    if (out->type != ORW_ATTRIBUTE_TENSOR) {
        return fill_numbers(builder, out, term);
    }
    if (term->is_untyped && orw_term_dtype(term) == ORW_DOUBLE) {
        term = orw_literal_as(builder, term, ORW_FLOAT);
    }
    out->tensor = orw_term_load(builder->arena, term);
    if (out->tensor) {
        out->tensor = orw_copy(builder->arena,
                               &(orw_tensor){.dtype = out->tensor->dtype,
                                             .rank = out->tensor->rank,
                                             .dims = out->tensor->dims,
                                             .data = out->tensor->data,
                                             .size = out->tensor->size},
                               sizeof(orw_tensor));
    }
    return out->tensor;
}

orw_attribute *orw_call_attributes(orw_builder *builder, const orw_call *call, const orw_term **failure)
{
    orw_attribute *attributes = ORW_ARRAY(builder->arena, orw_attribute, call->attributes.count);
    for (size_t i = 0; i < call->attributes.count; i++) {
        orw_argument argument = call->attributes.items[i];
        const orw_attribute_spec *spec = orw_call_attribute_spec(call, argument.name);
        const orw_term *term = argument.term;
        if (term->kind == ORW_TERM_LIST) {
            term = orw_as_tensor(builder, term);
        }
        attributes[i].name = argument.name;
        const orw_attribute *declared = spec ? &spec->value : orw_callee_default(call, argument.name);
        if (declared) {
            attributes[i].type = declared->type;
        } else if (argument.type) {
            attributes[i].type = argument.type;
        } else {
            attributes[i].type = natural_type(term);
        }
        if (call->schema && !spec) {
            *failure = orw_term_unknown(builder->arena, "%s has no attribute '%s'", call->op_type, argument.name);
            return NULL;
        }
        if (term->kind == ORW_TERM_UNKNOWN || !fill(builder, &attributes[i], term)) {
            if (term->kind == ORW_TERM_UNKNOWN) {
                *failure = term;
            } else {
                *failure = orw_term_unknown(builder->arena, "%s's '%s' must be a constant of type %s here, but is %s",
                                            call->op_type, argument.name, orw_attribute_type_name(attributes[i].type),
                                            orw_term_describe(builder->arena, term));
            }
            return NULL;
        }
    }
    return attributes;
}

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
        return tensor->rank ? ORW_ATTRIBUTE_STRINGS : ORW_ATTRIBUTE_STRING;
    }
    if (orw_dtype_is_float(tensor->dtype)) {
        return tensor->rank ? ORW_ATTRIBUTE_FLOATS : ORW_ATTRIBUTE_FLOAT;
    }
    return tensor->rank ? ORW_ATTRIBUTE_INTS : ORW_ATTRIBUTE_INT;
}

static orw_dtype element_type(orw_attribute_type type)
{
    static const orw_dtype dtypes[ORW_ATTRIBUTE_TYPE_COUNT] = {
        [ORW_ATTRIBUTE_FLOAT] = ORW_FLOAT, [ORW_ATTRIBUTE_FLOATS] = ORW_FLOAT,  [ORW_ATTRIBUTE_INT] = ORW_INT64,
        [ORW_ATTRIBUTE_INTS] = ORW_INT64,  [ORW_ATTRIBUTE_STRING] = ORW_STRING, [ORW_ATTRIBUTE_STRINGS] = ORW_STRING,
    };
    return (unsigned)type < ORW_COUNT(dtypes) ? dtypes[type] : ORW_UNDEFINED;
}

/* A number may round to float, but a tensor's value must survive exactly. */
static const orw_tensor *converted(orw_builder *b, const orw_term *term, orw_dtype dtype)
{
    const orw_tensor *tensor = orw_tensor_load(b->arena, orw_term_tensor(term));
    if (!tensor || tensor->dtype == dtype || !orw_dtype_of(tensor->dtype)->ordinary) {
        return tensor && (tensor->dtype == dtype || tensor->size == 0) ? tensor : NULL;
    }
    const orw_term *result = orw_literal_as(b, orw_term_constant(b->arena, tensor, true), dtype);
    bool is_kept =
        term->is_untyped || orw_terms_equal(b, result, orw_term_constant(b->arena, tensor, false)) == ORW_TRUE;
    return is_kept ? result->tensor : NULL;
}

static bool fill_numbers(orw_builder *b, orw_attribute *out, const orw_term *term)
{
    orw_dtype dtype = element_type(out->type);
    bool is_list = out->type >= ORW_ATTRIBUTE_FLOATS;
    const orw_tensor *tensor = dtype ? converted(b, term, dtype) : NULL;
    if (!tensor || (is_list ? tensor->rank != 1 : orw_tensor_count(tensor) != 1)) {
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

static bool fill(orw_builder *b, orw_attribute *out, const orw_term *term)
{
    if (term->attribute && term->attribute->type == out->type) {
        const char *name = out->name;
        *out = *term->attribute;
        out->name = name;
        out->origin.edited = true;
        return true;
    }
    if (out->type != ORW_ATTRIBUTE_TENSOR) {
        return fill_numbers(b, out, term);
    }
    term = term->is_untyped && orw_term_dtype(term) == ORW_DOUBLE ? orw_literal_as(b, term, ORW_FLOAT) : term;
    out->tensor = orw_tensor_load(b->arena, orw_term_tensor(term));
    if (out->tensor) {
        out->tensor = orw_copy(b->arena,
                               &(orw_tensor){.dtype = out->tensor->dtype,
                                             .rank = out->tensor->rank,
                                             .dims = out->tensor->dims,
                                             .data = out->tensor->data,
                                             .size = out->tensor->size},
                               sizeof(orw_tensor));
    }
    return out->tensor;
}

orw_attribute *orw_call_attributes(orw_builder *b, const orw_call *call, const orw_term **failure)
{
    orw_attribute *attributes = ORW_ARRAY(b->arena, orw_attribute, call->attributes.count);
    for (size_t i = 0; i < call->attributes.count; i++) {
        orw_argument argument = call->attributes.items[i];
        const orw_attribute_spec *spec = call->schema ? orw_schema_attribute(call->schema, argument.name) : NULL;
        const orw_term *term = argument.term->kind == ORW_TERM_LIST ? orw_as_tensor(b, argument.term) : argument.term;
        attributes[i].name = argument.name;
        const orw_attribute *declared = spec ? &spec->value : orw_callee_default(call, argument.name);
        attributes[i].type = declared ? declared->type : argument.type ? argument.type : natural_type(term);
        if (call->schema && !spec) {
            *failure = orw_term_unknown(b->arena, "%s has no attribute '%s'", call->op_type, argument.name);
            return NULL;
        }
        if (term->kind == ORW_TERM_UNKNOWN || !fill(b, &attributes[i], term)) {
            *failure = term->kind == ORW_TERM_UNKNOWN
                           ? term
                           : orw_term_unknown(b->arena, "%s's '%s' must be a constant of type %s here, but is %s",
                                              call->op_type, argument.name, orw_attribute_type_name(attributes[i].type),
                                              orw_term_describe(b->arena, term));
            return NULL;
        }
    }
    return attributes;
}

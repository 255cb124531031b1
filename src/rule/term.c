/* Making and inspecting terms. */
#include "rule/term.h"

#include "base/number.h"
#include "ir/constant.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

enum {
    MOST_DESCRIBED = 8
};

const orw_term orw_absent = {.kind = ORW_TERM_ABSENT};

static orw_term *new_term(orw_arena *arena, orw_term_kind kind)
{
    orw_term *term = ORW_NEW(arena, orw_term);
    term->kind = kind;
    return term;
}

const orw_term *orw_term_unknown(orw_arena *arena, const char *pattern, ...)
{
    orw_term *term = new_term(arena, ORW_TERM_UNKNOWN);
    va_list arguments;
    va_start(arguments, pattern);
    term->reason = orw_vformat(arena, pattern, arguments);
    va_end(arguments);
    return term;
}

const orw_term *orw_term_constant(orw_arena *arena, const orw_tensor *tensor, bool is_untyped)
{
    orw_term *term = new_term(arena, ORW_TERM_CONSTANT);
    term->tensor = tensor;
    term->is_untyped = is_untyped;
    return term;
}

const orw_term *orw_term_value(orw_arena *arena, orw_value *value)
{
    if (!value) {
        return &orw_absent;
    }
    orw_term *term = new_term(arena, ORW_TERM_VALUE);
    term->value = value;
    return term;
}

const orw_term *orw_term_attribute(orw_arena *arena, const orw_attribute *attribute)
{
    const orw_tensor *tensor = orw_attribute_tensor(arena, attribute);
    orw_term *term = new_term(arena, tensor ? ORW_TERM_CONSTANT : ORW_TERM_ATTRIBUTE);
    term->attribute = attribute;
    term->tensor = tensor;
    term->is_untyped = attribute->type == ORW_ATTRIBUTE_INT || attribute->type == ORW_ATTRIBUTE_INTS ||
                       attribute->type == ORW_ATTRIBUTE_FLOAT || attribute->type == ORW_ATTRIBUTE_FLOATS;
    return term;
}

const orw_term *orw_term_list(orw_arena *arena, orw_terms items)
{
    orw_term *term = new_term(arena, ORW_TERM_LIST);
    term->items = items;
    return term;
}

const orw_term *orw_term_int(orw_arena *arena, int64_t number, bool is_untyped)
{
    return orw_term_constant(arena, orw_tensor_scalar(arena, ORW_INT64, &number), is_untyped);
}

const orw_term *orw_term_bool(orw_arena *arena, bool truth)
{
    static const int64_t no_dims[1];
    static const orw_tensor truths[] = {{.dtype = ORW_BOOL, .dims = (int64_t *)no_dims, .data = "\0", .size = 1},
                                        {.dtype = ORW_BOOL, .dims = (int64_t *)no_dims, .data = "\1", .size = 1}};
    return orw_term_constant(arena, &truths[truth], false);
}

const orw_tensor *orw_term_tensor(const orw_term *term)
{
    if (term->kind == ORW_TERM_VALUE) {
        return orw_value_constant(term->value);
    }
    return term->tensor;
}

const orw_tensor *orw_term_load(orw_arena *arena, const orw_term *term)
{
    return orw_tensor_load(arena, orw_term_tensor(term));
}

const char *orw_term_reference(const orw_term *term)
{
    return term->attribute ? term->attribute->reference : NULL;
}

const orw_term *orw_first_output(const orw_term *outputs)
{
    if (outputs->kind != ORW_TERM_LIST) {
        return outputs;
    }
    assert(outputs->items.count > 0);
    return outputs->items.items[0];
}

orw_terms orw_terms_from(orw_terms terms, size_t start)
{
    if (start >= terms.count) {
        return (orw_terms){0};
    }
    return (orw_terms){terms.items + start, terms.count - start, terms.count - start};
}

bool orw_term_as_int(orw_arena *arena, const orw_term *term, int64_t *out)
{
    const orw_tensor *tensor = orw_term_tensor(term);
    if (tensor && orw_tensor_count(tensor) == 1) {
        tensor = orw_tensor_load(arena, tensor);
    } else {
        tensor = NULL;
    }
    if (!tensor || !orw_dtype_of(tensor->dtype)->ordinary) {
        return false;
    }
    *out = orw_tensor_get_int(tensor, 0);
    return (double)*out == orw_tensor_get_double(tensor, 0);
}

orw_dtype orw_term_dtype(const orw_term *term)
{
    const orw_tensor *tensor = orw_term_tensor(term);
    if (tensor) {
        return tensor->dtype;
    }
    if (term->kind == ORW_TERM_VALUE) {
        return orw_type_dtype(term->value->type);
    }
    return ORW_UNDEFINED;
}

int orw_term_rank(const orw_term *term)
{
    const orw_tensor *tensor = orw_term_tensor(term);
    if (tensor) {
        return tensor->rank;
    }
    if (term->kind == ORW_TERM_VALUE) {
        return orw_type_rank(term->value->type);
    }
    return term->kind == ORW_TERM_LIST ? 1 : ORW_UNKNOWN;
}

static void put_element(orw_buffer *out, const orw_tensor *tensor, size_t index)
{
    if (tensor->dtype == ORW_STRING) {
        const orw_bytes *text = (const orw_bytes *)tensor->data + index;
        orw_buffer_printf(out, "\"%.*s\"", (int)text->size, text->data);
    } else if (tensor->dtype == ORW_DOUBLE) {
        orw_put_double(out, orw_tensor_get_double(tensor, index));
    } else if (orw_dtype_is_float(tensor->dtype)) {
        orw_put_float(out, (float)orw_tensor_get_double(tensor, index));
    } else {
        orw_buffer_printf(out, "%" PRId64, orw_tensor_get_int(tensor, index));
    }
}

static const char *describe_tensor(orw_arena *arena, const orw_tensor *stored)
{
    const orw_tensor *tensor = NULL;
    if (stored->rank <= 1 && orw_tensor_count(stored) <= MOST_DESCRIBED) {
        tensor = orw_tensor_load(arena, stored);
    }
    if (!tensor || !(tensor->dtype == ORW_STRING || orw_dtype_of(tensor->dtype)->ordinary)) {
        return orw_format(arena, "a constant %s", orw_type_describe(arena, orw_tensor_type(arena, stored)));
    }
    orw_buffer out = {.arena = arena};
    for (size_t i = 0; i < (size_t)orw_tensor_count(tensor); i++) {
        orw_buffer_put(&out, i ? ", " : "");
        put_element(&out, tensor, i);
    }
    if (tensor->rank == 0) {
        return orw_buffer_text(&out);
    }
    return orw_format(arena, "[%s]", orw_buffer_text(&out));
}

const char *orw_term_describe(orw_arena *arena, const orw_term *term)
{
    orw_buffer out = {.arena = arena};
    if (orw_term_tensor(term)) {
        return describe_tensor(arena, orw_term_tensor(term));
    }
    switch (term->kind) {
    case ORW_TERM_VALUE:
        if (orw_graph_is_draft(term->value->graph)) {
            return "a run-time value";
        }
        return orw_format(arena, "'%s'", term->value->name);
    case ORW_TERM_LIST:
        for (size_t i = 0; i < term->items.count && i < MOST_DESCRIBED; i++) {
            orw_buffer_printf(&out, "%s%s", i ? ", " : "", orw_term_describe(arena, term->items.items[i]));
        }
        return orw_format(arena, "[%s%s]", orw_buffer_text(&out), term->items.count > MOST_DESCRIBED ? ", ..." : "");
    case ORW_TERM_ATTRIBUTE:
        if (term->attribute->reference) {
            return orw_format(arena, "@%s", term->attribute->reference);
        }
        return orw_format(arena, "a %s", orw_attribute_type_name(term->attribute->type));
    case ORW_TERM_REST:
        return "a set of attributes";
    default:
        if (term->kind == ORW_TERM_ABSENT) {
            return "absent";
        }
        return "unknown";
    }
}

orw_call orw_call_of_node(orw_arena *arena, const orw_node *node)
{
    orw_call call = {node->domain, node->op_type,      orw_node_schema(node), {0},
                     {0},          node->output_count, orw_node_callee(node)};
    for (size_t i = 0; i < node->input_count; i++) {
        ORW_PUSH(arena, &call.inputs, orw_term_value(arena, node->inputs[i].value));
    }
    for (size_t i = 0; i < node->attribute_count; i++) {
        const orw_attribute *attribute = &node->attributes[i];
        ORW_PUSH(arena, &call.attributes,
                 (orw_argument){attribute->name, orw_term_attribute(arena, attribute), attribute->type});
    }
    return call;
}

const orw_term *orw_call_input(const orw_call *call, size_t index)
{
    if (index < call->inputs.count) {
        return call->inputs.items[index];
    }
    return &orw_absent;
}

const orw_term *orw_call_attribute(const orw_call *call, const char *name)
{
    for (size_t i = 0; i < call->attributes.count; i++) {
        if (strcmp(call->attributes.items[i].name, name) == 0) {
            return call->attributes.items[i].term;
        }
    }
    return &orw_absent;
}

const orw_formal *orw_call_formal(const orw_call *call, size_t input)
{
    return call->schema ? orw_schema_input(call->schema, input) : NULL;
}

const orw_attribute_spec *orw_call_attribute_spec(const orw_call *call, const char *name)
{
    return call->schema ? orw_schema_attribute(call->schema, name) : NULL;
}

const orw_attribute *orw_callee_default(const orw_call *call, const char *name)
{
    const orw_attribute *formal = call->callee ? orw_function_attribute(call->callee, name) : NULL;
    if (formal && formal->type != ORW_ATTRIBUTE_UNDEFINED) {
        return formal;
    }
    return NULL;
}

void orw_call_set_input(orw_arena *arena, orw_call *call, size_t index, const orw_term *term)
{
    while (call->inputs.count <= index) {
        ORW_PUSH(arena, &call->inputs, &orw_absent);
    }
    call->inputs.items[index] = term;
}

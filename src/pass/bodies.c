/* Carries element types from calls into the bodies of local functions. */
#include "pass/bodies.h"

#include "infer/infer.h"
#include "pass/inline/inline.h"

#include <math.h>

#define LARGEST_HALF 65504

typedef struct body_typer {
    orw_arena *arena;
    orw_map typed, listed; /* by function */
    ORW_VEC(orw_function *) pending;
    ORW_VEC(orw_function *) ambiguous;
} body_typer;

orw_dtype orw_innermost_dtype(const orw_type *type)
{
    while (type && (type->kind == ORW_TYPE_SEQUENCE || type->kind == ORW_TYPE_OPTIONAL)) {
        type = type->element;
    }
    return orw_type_dtype(type);
}

const char *orw_value_key(orw_arena *arena, const orw_value *value)
{
    const orw_function *function = value->graph->function;
    return function ? orw_format(arena, "%s/%s", orw_graph_path(arena, function->body), value->name) : value->name;
}

static void list_ambiguous(body_typer *typer, orw_function *function)
{
    void **listed = orw_map_slot_pointer(typer->arena, &typer->listed, function);
    if (!*listed) {
        *listed = function;
        ORW_PUSH(typer->arena, &typer->ambiguous, function);
    }
}

/* An attribute of the call may choose a type, as the `to` of a Cast or the `value` of a Constant. */
static bool takes_type_from_call(const orw_node *node)
{
    const orw_value *output = orw_node_output(node, 0);
    for (size_t i = 0; output && i < node->attribute_count; i++) {
        const orw_attribute *attribute = &node->attributes[i];
        if (attribute->reference && (!orw_innermost_dtype(output->type) || attribute->type == ORW_ATTRIBUTE_TENSOR)) {
            return true;
        }
    }
    return false;
}

/* Such a number decides which types the body can compute in, and the body alone does not show it. */
static bool has_large_number(orw_arena *arena, const orw_attribute *attributes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const orw_attribute *attribute = &attributes[i];
        bool is_plain = !attribute->reference && !attribute->fault && attribute->type != ORW_ATTRIBUTE_TENSOR;
        const orw_tensor *numbers = is_plain ? orw_attribute_tensor(arena, attribute) : NULL;
        if (!numbers || !numbers->data || (numbers->dtype != ORW_FLOAT && numbers->dtype != ORW_INT64)) {
            continue;
        }
        double limit = numbers->dtype == ORW_FLOAT ? LARGEST_HALF : INT32_MAX;
        for (size_t k = 0; k < (size_t)orw_tensor_count(numbers); k++) {
            if (fabs(orw_tensor_get_double(numbers, k)) > limit) {
                return true;
            }
        }
    }
    return false;
}

static void visit_call(body_typer *typer, const orw_node *call, orw_function *function)
{
    bool is_first = !orw_map_get_pointer(&typer->typed, function);
    const orw_graph *body = function->body;
    for (size_t i = 0; i < body->inputs.count; i++) {
        orw_value *formal = body->inputs.items[i]->use.value;
        const orw_value *actual = orw_node_input(call, i);
        const orw_type *type = actual ? actual->type : NULL;
        if (is_first) {
            formal->type = orw_type_believed(body->arena, type, ORW_TRUST_ELEMENT_TYPE);
        } else if (actual && orw_innermost_dtype(type) != orw_innermost_dtype(formal->type)) {
            list_ambiguous(typer, function);
        }
    }
    if (has_large_number(typer->arena, call->attributes, call->attribute_count) ||
        has_large_number(typer->arena, function->attributes.items, function->attributes.count)) {
        list_ambiguous(typer, function);
    }
    if (is_first) {
        *orw_map_slot_pointer(typer->arena, &typer->typed, function) = function;
        ORW_PUSH(typer->arena, &typer->pending, function);
    }
}

static void visit_graph(body_typer *typer, const orw_graph *graph)
{
    for (const orw_node *node = graph->first; node; node = orw_graph_next(graph, node)) {
        orw_function *callee = orw_node_callee(node);
        if (callee) {
            visit_call(typer, node, callee);
        }
        if (graph->function && takes_type_from_call(node)) {
            list_ambiguous(typer, graph->function);
        }
    }
}

static void type_called_bodies(body_typer *typer, orw_model *model)
{
    orw_infer_model(model);
    visit_graph(typer, model->graph);
    for (size_t i = 0; i < typer->pending.count; i++) {
        const orw_graph *body = typer->pending.items[i]->body;
        for (orw_node *node = body->first; node; node = node->next) {
            orw_infer_node(node);
        }
        visit_graph(typer, body);
        model->inferred_at = 0;
    }
}

orw_status orw_type_bodies(orw_context *context, orw_model *model, size_t *inlined)
{
    if (model->function_count == 0) {
        orw_infer_model(model);
        return ORW_OK;
    }
    for (;;) {
        body_typer typer = {.arena = context->arena};
        type_called_bodies(&typer, model);
        if (typer.ambiguous.count == 0) {
            return ORW_OK;
        }
        *inlined += typer.ambiguous.count;
        ORW_TRY(orw_inline_functions(context, model, typer.ambiguous.items, typer.ambiguous.count));
    }
}

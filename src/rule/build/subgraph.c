/* Building a graph literal, such as a Loop's body. */
#include "rule/build/build.h"

/* The inputs of the bodies of Loop, Scan and SequenceMap line up with the node's own. Shapes do not carry over. */
static const orw_type *input_type(orw_builder *builder, const orw_assignee *port, const orw_call *call, size_t index)
{
    const orw_term *outer = orw_as_tensor(builder, orw_call_input(call, index));
    const orw_formal *formal = orw_call_formal(call, index);
    orw_dtype fixed = formal ? orw_type_set_only(&call->schema->types[formal->variable]) : ORW_UNDEFINED;
    orw_dtype dtype = orw_term_dtype(outer);
    if (port->type || fixed) {
        if (port->type) {
            return port->type;
        }
        return orw_type_tensor(builder->arena, fixed, 0);
    }
    if (outer->is_untyped && dtype == ORW_DOUBLE) {
        dtype = ORW_FLOAT;
    }
    if (!dtype) {
        return NULL;
    }
    return orw_type_tensor(builder->arena, dtype, ORW_UNKNOWN);
}

static const orw_term *add_output(orw_builder *builder, const orw_scope *scope, const orw_assignee *port)
{
    const orw_term *term = orw_as_tensor(builder, orw_scope_lookup(builder, scope, port->name));
    if (term->is_untyped && orw_type_dtype(port->type)) {
        term = orw_literal_as(builder, term, port->type->dtype);
    }
    /* Each output must come from a node of this graph, and be listed once. */
    orw_value *value = term->kind == ORW_TERM_VALUE ? term->value : NULL;
    if (term->kind != ORW_TERM_UNKNOWN &&
        (!value || value->graph != builder->graph || !value->producer || orw_value_is_output(value))) {
        const orw_schema *identity = orw_schema_newest(orw_operator_find("", "Identity"));
        orw_call call = {"", "Identity", identity, {&term, 1, 1}, {0}, 1};
        const orw_term *failure = orw_type_inputs(builder, &call, false, &(uint32_t){0});
        term = failure ? failure : orw_first_output(orw_emit(builder, &call));
    }
    if (term->kind == ORW_TERM_VALUE) {
        orw_dtype dtype = orw_term_dtype(term);
        const orw_type *type = port->type;
        if (!type && dtype) {
            type = orw_type_tensor(builder->arena, dtype, ORW_UNKNOWN);
        }
        orw_graph_add_output(builder->graph, term->value, type);
    }
    return term;
}

const orw_term *orw_build_subgraph(orw_builder *builder, const orw_scope *outer, const orw_expr *literal,
                                   const orw_call *call)
{
    orw_graph *graph = orw_graph_new(builder->graph, literal->name);
    orw_arguments names = {0};
    for (size_t i = 0; i < literal->inputs.count; i++) {
        const orw_assignee *port = &literal->inputs.items[i];
        orw_value *value = orw_value_new(graph, port->name);
        value->type = input_type(builder, port, call, i);
        orw_graph_add_input(graph, value, value->type);
        ORW_PUSH(builder->arena, &names, (orw_argument){port->name, orw_term_value(builder->arena, value), 0});
    }
    orw_graph *enclosing = builder->graph;
    builder->graph = graph;
    orw_scope *scope = orw_scope_of_block(builder, outer, literal->body);
    scope->names = names;
    const orw_term *last = &orw_absent;
    for (size_t i = 0; i < literal->outputs.count && last->kind != ORW_TERM_UNKNOWN; i++) {
        last = add_output(builder, scope, &literal->outputs.items[i]);
    }
    builder->graph = enclosing;
    orw_attribute *attribute = ORW_NEW(builder->arena, orw_attribute);
    *attribute = (orw_attribute){.type = ORW_ATTRIBUTE_GRAPH, .graph = graph};
    if (last->kind == ORW_TERM_UNKNOWN) {
        return last;
    }
    return orw_term_attribute(builder->arena, attribute);
}

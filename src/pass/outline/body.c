/* Moves a region into a function's body, and calls that in its place. */
#include "ir/clone.h"
#include "ir/constant.h"
#include "ir/names.h"
#include "ir/walk.h"
#include "pass/outline/outliner.h"

#include <assert.h>

enum {
    LONGEST_INNER_CONSTANT = 64 /* in elements */
};

typedef struct mover {
    const orw_region *region;
    const orw_parameters *parameters;
    orw_function *function;
    orw_cloner cloner;
    orw_values arguments;
    ORW_VEC(orw_attribute) attributes; /* of the call */
} mover;

/* A body serves many calls, so its names say nothing of the first. */
static const char *name_value(orw_cloner *cloner, const orw_value *original)
{
    (void)cloner;
    return original->producer ? original->producer->op_type : "value";
}

static const char *name_node(orw_cloner *cloner, const orw_node *original)
{
    (void)cloner;
    (void)original;
    return "";
}

/* Has the call give `value`, and returns the reference by which the body reads it. */
static orw_attribute pass_attribute(mover *m, const char *name, orw_attribute value)
{
    orw_arena *arena = m->function->body->arena;
    orw_attribute reference = {.name = value.name, .reference = orw_strdup(arena, name), .type = value.type};
    if (!orw_function_attribute(m->function, name)) {
        ORW_PUSH(arena, &m->function->attributes, (orw_attribute){.name = reference.reference});
        value.name = reference.reference;
        value.origin = (orw_origin){0};
        ORW_PUSH(m->region->arena, &m->attributes, value);
    }
    return reference;
}

static const char *parameter_for(const mover *m, const orw_attribute *attribute)
{
    orw_graph *const *graphs;
    for (size_t i = 0; i < m->parameters->count; i++) {
        if (m->parameters->items[i].attribute == attribute && orw_attribute_graphs(attribute, &graphs) == 0) {
            return m->parameters->items[i].name;
        }
    }
    return NULL;
}

/* An attribute that the pattern binds is the call's, as is one that refers to the function around the region. */
static void finish_copy(orw_cloner *cloner, const orw_node *original, orw_node *copy)
{
    mover *m = cloner->closure;
    copy->origin = (orw_origin){0};
    for (size_t i = 0; i < original->attribute_count; i++) {
        const orw_attribute *attribute = &original->attributes[i];
        const char *name = parameter_for(m, attribute);
        if (attribute->reference) {
            name = orw_format(cloner->arena, "outer_%s", attribute->reference);
        }
        if (name) {
            orw_attribute reference = pass_attribute(m, name, *attribute);
            orw_node_set_attribute(copy, &reference);
        }
    }
}

static void add_input(mover *m, orw_value *argument, const char *name)
{
    orw_graph *body = m->function->body;
    orw_value *input = orw_value_new(body, orw_fresh_name(body->model, ORW_VALUE_NAME, name));
    orw_graph_add_input(body, input, NULL);
    orw_clone_map(&m->cloner, argument, input);
    ORW_PUSH(m->region->arena, &m->arguments, argument);
}

/* Scalars, shapes and axes say what is computed. Any other constant is a weight, which each call brings. */
static bool belongs_in_body(const orw_tensor *constant)
{
    return constant && orw_tensor_count(constant) <= LONGEST_INNER_CONSTANT &&
           (constant->rank == 0 || constant->dtype == ORW_INT64);
}

static void add_inputs(mover *m, const orw_values *read)
{
    for (size_t i = 0; i < m->parameters->count; i++) {
        const orw_parameter *parameter = &m->parameters->items[i];
        if (parameter->value && !orw_region_holds(m->region, parameter->value->producer)) {
            add_input(m, parameter->value, parameter->name);
        }
    }
    for (size_t i = 0; i < read->count; i++) {
        orw_value *value = read->items[i];
        const orw_tensor *constant = orw_value_constant(value);
        if (orw_clone_lookup(&m->cloner, value) != value) {
            continue;
        }
        if (belongs_in_body(constant)) {
            orw_clone_map(&m->cloner, value, orw_graph_constant(m->function->body, constant, "constant"));
        } else {
            add_input(m, value, constant ? "weight" : "input");
        }
    }
}

static void import_domains(orw_graph *body, const orw_graph *host)
{
    for (const orw_node *node = body->first; node; node = orw_graph_next(body, node)) {
        const orw_graph *importer = orw_graph_has_import(host, node->domain) ? host : host->model->graph;
        orw_graph_set_opset(body, node->domain, orw_graph_opset(importer, node->domain));
    }
}

static void fill_body(mover *m, const orw_values *outputs)
{
    orw_graph *body = m->function->body;
    orw_values read = orw_region_inputs(m->region);
    add_inputs(m, &read);
    for (size_t i = 0; i < m->region->nodes.count; i++) {
        orw_clone_node(&m->cloner, m->region->nodes.items[i], body, NULL);
    }
    for (size_t i = 0; i < outputs->count; i++) {
        orw_graph_add_output(body, orw_clone_lookup(&m->cloner, outputs->items[i]), NULL);
    }
    import_domains(body, m->region->nodes.items[0]->graph);
}

static orw_node *add_call(const mover *m, const orw_values *outputs)
{
    const orw_function *function = m->function;
    orw_node *last = m->region->nodes.items[m->region->nodes.count - 1];
    orw_node *call =
        orw_graph_add_node(last->graph, last, function->domain, function->name, m->arguments.count, outputs->count);
    for (size_t i = 0; i < m->arguments.count; i++) {
        orw_node_set_input(call, i, m->arguments.items[i]);
    }
    for (size_t i = 0; i < outputs->count; i++) {
        orw_node_set_output(call, i, outputs->items[i]);
    }
    orw_node_set_attributes(call, m->attributes.items, m->attributes.count);
    return call;
}

/* The last node's come first, since they are the result that the others lead to. */
static orw_values ordered_outputs(const orw_region *region)
{
    const orw_node *last = region->nodes.items[region->nodes.count - 1];
    orw_values all = orw_region_outputs(region);
    size_t start = all.count;
    while (start > 0 && all.items[start - 1]->producer == last) {
        start--;
    }
    orw_values ordered = {0};
    for (size_t i = 0; i < all.count; i++) {
        ORW_PUSH(region->arena, &ordered, all.items[(start + i) % all.count]);
    }
    return ordered;
}

/* What the nodes pass is then defined before their subgraphs, which may have values of the same names. */
static void move_after(orw_node *call, const orw_nodes *nodes)
{
    orw_node *next = call->next;
    if (nodes->count == 0) {
        return;
    }
    for (orw_node *passed = nodes->items[0]; passed != next; passed = passed->next) {
        for (size_t i = 0; i < passed->output_count; i++) {
            if (passed->outputs[i]) {
                passed->outputs[i]->is_renamed = true;
            }
        }
    }
    for (size_t i = 0; i < nodes->count; i++) {
        orw_node_move(nodes->items[i], next);
    }
}

orw_node *orw_region_to_call(const orw_region *region, const orw_nodes *delayed, const orw_parameters *parameters,
                             orw_function *function)
{
    assert(region->nodes.count > 0 && function->body->node_count == 0);
    mover m = {.region = region, .parameters = parameters, .function = function};
    m.cloner = (orw_cloner){
        .arena = region->arena, .closure = &m, .value_name = name_value, .node_name = name_node, .copied = finish_copy};
    orw_values outputs = ordered_outputs(region);
    fill_body(&m, &outputs);
    orw_node *call = add_call(&m, &outputs);
    move_after(call, delayed);
    for (size_t i = region->nodes.count; i-- > 0;) {
        if (!region->nodes.items[i]->is_removed) {
            orw_node_remove_with_orphans(region->arena, region->nodes.items[i]);
        }
    }
    return call;
}

/* Verifies a model's lists of nodes, uses and declarations. */
#include "ir/invariants.h"

#include <stdio.h>
#include <stdlib.h>

/* Each use that the graphs hold is in its value's list. If the lists are no longer than that, they hold no dead use. */
typedef struct audit {
    orw_breach breach;
    size_t held_uses, listed_uses;
} audit;

#define REQUIRE(audit, holds, where) \
    do { \
        if (!(holds) && !(audit)->breach.condition) { \
            (audit)->breach = (orw_breach){#holds, (where)}; \
        } \
    } while (0)

static bool sees(const orw_graph *graph, const orw_value *value)
{
    while (graph != value->graph && graph->parent) {
        graph = graph->parent->graph;
    }
    return graph == value->graph;
}

static void audit_use(audit *state, const orw_use *use, const orw_graph *graph)
{
    const orw_value *value = use->value;
    if (value) {
        REQUIRE(state, use->link && *use->link == use, value->name);
        REQUIRE(state, !value->is_removed, value->name);
        REQUIRE(state, sees(graph, value), value->name);
        state->held_uses += orw_value_is_defined(value);
    }
}

static void audit_definition(audit *state, const orw_value *value)
{
    size_t count = 0;
    for (const orw_use *use = value->uses; use; use = use->next, count++) {
        REQUIRE(state, use->value == value, value->name);
        REQUIRE(state, !use->node || !use->node->is_removed, value->name);
    }
    REQUIRE(state, count == value->use_count, value->name);
    state->listed_uses += count;
}

static void audit_declaration(audit *state, const orw_graph *graph, const orw_declaration *declaration)
{
    const orw_declaration *listed = declaration->use.value->declarations;
    while (listed && listed != declaration) {
        listed = listed->sibling;
    }
    REQUIRE(state, listed && declaration->graph == graph, declaration->use.value->name);
}

static void audit_graph(audit *state, const orw_graph *graph);

static void audit_node(audit *state, const orw_graph *graph, const orw_node *node)
{
    REQUIRE(state, node->graph == graph && !node->is_removed, node->op_type);
    REQUIRE(state, (node->next ? node->next->prev : graph->last) == node, node->op_type);
    for (size_t i = 0; i < node->input_count; i++) {
        REQUIRE(state, node->inputs[i].node == node, node->op_type);
        audit_use(state, &node->inputs[i], graph);
    }
    for (size_t i = 0; i < node->output_count; i++) {
        const orw_value *value = node->outputs[i];
        if (value) {
            REQUIRE(state, value->producer == node && value->graph == graph, value->name);
            audit_definition(state, value);
        }
    }
    const orw_model *model = graph->model;
    REQUIRE(state, (!*node->domain || model->may_have_domains) && (!*node->overload || model->may_have_overloads),
            node->op_type);
    for (size_t i = 0; i < node->attribute_count; i++) {
        const orw_tensor *const *tensors;
        REQUIRE(state, orw_attribute_tensors(&node->attributes[i], &tensors) == 0 || model->may_have_attribute_tensors,
                node->op_type);
    }
    const orw_graph *inner;
    for (size_t i = 0; (inner = orw_node_subgraph(node, i)); i++) {
        REQUIRE(state, model->may_have_subgraphs, node->op_type);
        REQUIRE(state, inner->parent == node && inner->function == graph->function, node->op_type);
        audit_graph(state, inner);
    }
}

static void audit_interface(audit *state, const orw_graph *graph)
{
    for (size_t i = 0; i < graph->inputs.count; i++) {
        const orw_value *value = graph->inputs.items[i]->use.value;
        REQUIRE(state, value->is_input, value->name);
        audit_declaration(state, graph, graph->inputs.items[i]);
        audit_definition(state, value);
    }
    for (size_t i = 0; i < graph->outputs.count; i++) {
        audit_use(state, &graph->outputs.items[i]->use, graph);
        audit_declaration(state, graph, graph->outputs.items[i]);
    }
}

static void audit_graph(audit *state, const orw_graph *graph)
{
    size_t count = 0;
    for (const orw_node *node = graph->first; node; node = node->next, count++) {
        audit_node(state, graph, node);
    }
    REQUIRE(state, count == graph->node_count, graph->name);
    audit_interface(state, graph);
    for (const orw_declaration *info = graph->first_info; info; info = info->next) {
        audit_declaration(state, graph, info);
    }
    for (const orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        REQUIRE(state, value->is_initializer && value->tensor && value->graph == graph, value->name);
        if (!value->is_input) {
            audit_definition(state, value);
        }
    }
}

orw_breach orw_find_breach(const orw_model *model)
{
    audit state = {0};
    audit_graph(&state, model->graph);
    for (const orw_function *function = model->first_function; function; function = function->next) {
        audit_graph(&state, function->body);
    }
    REQUIRE(&state, state.listed_uses == state.held_uses, model->graph->name);
    return state.breach;
}

void orw_assert_invariants(const orw_model *model, const char *pass)
{
    orw_breach breach = ORW_CHECK_INVARIANTS ? orw_find_breach(model) : (orw_breach){0};
    if (breach.condition) {
        fprintf(stderr, "onnxrw: after %s, at '%s': %s does not hold\n", pass, breach.place, breach.condition);
        abort();
    }
}

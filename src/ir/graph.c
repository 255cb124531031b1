/* Graphs, their declarations and their initializers. */
#include "ir/graph.h"

#include "ir/model.h"
#include "ir/uses.h"

#include <assert.h>
#include <string.h>

orw_graph *orw_graph_draft(orw_arena *arena, const orw_graph *host)
{
    orw_graph *graph = ORW_NEW(arena, orw_graph);
    graph->name = "";
    graph->model = host->model;
    graph->function = host->function;
    graph->arena = arena;
    graph->is_draft = arena != host->model->arena;
    return graph;
}

orw_graph *orw_graph_new(orw_graph *outer, const char *name)
{
    orw_graph *graph = orw_graph_draft(outer->arena, outer);
    graph->name = orw_strdup(outer->arena, name);
    return graph;
}

void orw_graph_touch(orw_graph *graph)
{
    if (orw_graph_is_draft(graph)) {
        return;
    }
    orw_model_touch(graph->model);
    if (graph->function) {
        graph->function->origin.edited = true;
    }
    for (; graph->parent; graph = graph->parent->graph) {
        graph->origin.edited = true;
        graph->parent->origin.edited = true;
    }
    graph->origin.edited = true;
}

static orw_declaration *declare(orw_graph *graph, orw_value *value, const orw_type *type)
{
    orw_declaration *declaration = ORW_NEW(graph->arena, orw_declaration);
    declaration->graph = graph;
    declaration->type = type;
    declaration->use.value = value;
    orw_graph_touch(graph);
    return declaration;
}

orw_declaration *orw_graph_add_input(orw_graph *graph, orw_value *value, const orw_type *type)
{
    orw_declaration *declaration = declare(graph, value, type);
    declaration->role = ORW_DECLARES_INPUT;
    value->is_input = true;
    orw_use_attach(&declaration->use);
    ORW_PUSH(graph->arena, &graph->inputs, declaration);
    return declaration;
}

orw_declaration *orw_graph_add_output(orw_graph *graph, orw_value *value, const orw_type *type)
{
    orw_declaration *declaration = declare(graph, value, type);
    declaration->role = ORW_DECLARES_OUTPUT;
    orw_use_attach(&declaration->use);
    ORW_PUSH(graph->arena, &graph->outputs, declaration);
    return declaration;
}

orw_declaration *orw_graph_add_info(orw_graph *graph, orw_value *value, const orw_type *type)
{
    orw_declaration *declaration = declare(graph, value, type);
    declaration->role = ORW_DECLARES_INFO;
    orw_use_attach(&declaration->use);
    declaration->prev = graph->last_info;
    if (graph->last_info) {
        graph->last_info->next = declaration;
    } else {
        graph->first_info = declaration;
    }
    graph->last_info = declaration;
    return declaration;
}

void orw_declaration_set_type(orw_declaration *declaration, const orw_type *type)
{
    declaration->type = type;
    declaration->origin.edited = true;
    orw_graph_touch(declaration->graph);
}

static void remove_from(orw_declarations *list, const orw_declaration *declaration)
{
    size_t index = list->count - 1;
    while (list->items[index] != declaration) {
        index--;
    }
    list->count--;
    memmove(&list->items[index], &list->items[index + 1], (list->count - index) * sizeof(orw_declaration *));
}

void orw_declaration_remove(orw_declaration *declaration)
{
    orw_graph *graph = declaration->graph;
    orw_use_detach(&declaration->use);
    if (declaration->role == ORW_DECLARES_INFO) {
        if (declaration->prev) {
            declaration->prev->next = declaration->next;
        } else {
            graph->first_info = declaration->next;
        }
        if (declaration->next) {
            declaration->next->prev = declaration->prev;
        } else {
            graph->last_info = declaration->prev;
        }
    } else if (declaration->role == ORW_DECLARES_INPUT) {
        declaration->use.value->is_input = false;
        remove_from(&graph->inputs, declaration);
    } else {
        remove_from(&graph->outputs, declaration);
    }
    orw_graph_touch(graph);
}

void orw_graph_set_initializer(orw_graph *graph, orw_value *value, const orw_tensor *tensor)
{
    if (!value->is_initializer) {
        value->is_initializer = true;
        value->is_removed = false;
        value->graph = graph;
        value->prev_initializer = graph->last_initializer;
        value->next_initializer = NULL;
        if (graph->last_initializer) {
            graph->last_initializer->next_initializer = value;
        } else {
            graph->first_initializer = value;
        }
        graph->last_initializer = value;
    }
    value->tensor = tensor;
    orw_graph_touch(graph);
}

void orw_graph_remove_initializer(orw_value *value)
{
    assert(value->is_initializer);
    orw_graph *graph = value->graph;
    orw_value *prev = value->prev_initializer;
    orw_value *next = value->next_initializer;
    if (prev) {
        prev->next_initializer = next;
    } else {
        graph->first_initializer = next;
    }
    if (next) {
        next->prev_initializer = prev;
    } else {
        graph->last_initializer = prev;
    }
    value->is_initializer = false;
    value->tensor = NULL;
    if (!value->is_input) {
        orw_value_retire(value);
    }
    orw_graph_touch(graph);
}

/* Walks without recursion, and paths. */
#include "ir/walk.h"

#include "ir/names.h"

static orw_node *first_in_subgraphs(const orw_node *node, const orw_graph *after)
{
    for (size_t i = 0; i < node->attribute_count; i++) {
        orw_graph *const *graphs;
        for (size_t k = 0, count = orw_attribute_graphs(&node->attributes[i], &graphs); k < count; k++) {
            if (!after && graphs[k]->first) {
                return graphs[k]->first;
            }
            if (graphs[k] == after) {
                after = NULL;
            }
        }
    }
    return NULL;
}

orw_node *orw_graph_next(const orw_graph *graph, const orw_node *node)
{
    orw_node *inner = node->is_removed ? NULL : first_in_subgraphs(node, NULL);
    while (!inner && !node->next && node->graph != graph && node->graph->parent) {
        inner = first_in_subgraphs(node->graph->parent, node->graph);
        node = node->graph->parent;
    }
    return inner ? inner : node->next;
}

static orw_node *first_from(const orw_function *function)
{
    while (function && !function->body->first) {
        function = function->next;
    }
    return function ? function->body->first : NULL;
}

orw_node *orw_model_first(const orw_model *model)
{
    if (model->graph->first) {
        return model->graph->first;
    }
    return first_from(model->first_function);
}

orw_node *orw_model_next(const orw_node *node)
{
    const orw_graph *graph = node->graph;
    orw_node *next = orw_graph_next(NULL, node);
    return next ? next : first_from(graph->function ? graph->function->next : graph->model->first_function);
}

static void collect_graphs(orw_arena *arena, orw_graphs *graphs, orw_graph *graph)
{
    ORW_PUSH(arena, graphs, graph);
    for (const orw_node *node = graph->first; node && graph->model->may_have_subgraphs; node = node->next) {
        orw_graph *inner;
        for (size_t i = 0; (inner = orw_node_subgraph(node, i)); i++) {
            collect_graphs(arena, graphs, inner);
        }
    }
}

orw_graphs orw_model_graphs(orw_arena *arena, const orw_model *model)
{
    orw_graphs graphs = {0};
    collect_graphs(arena, &graphs, model->graph);
    for (const orw_function *function = model->first_function; function; function = function->next) {
        collect_graphs(arena, &graphs, function->body);
    }
    return graphs;
}

static size_t count_nodes(const orw_graph *graph)
{
    size_t count = graph->node_count;
    for (const orw_node *node = graph->first; node && graph->model->may_have_subgraphs; node = node->next) {
        const orw_graph *inner;
        for (size_t i = 0; (inner = orw_node_subgraph(node, i)); i++) {
            count += count_nodes(inner);
        }
    }
    return count;
}

size_t orw_model_node_count(const orw_model *model)
{
    size_t count = count_nodes(model->graph);
    for (const orw_function *function = model->first_function; function; function = function->next) {
        count += count_nodes(function->body);
    }
    return count;
}

orw_node *orw_node_within(const orw_node *node, const orw_graph *graph)
{
    while (node && node->graph != graph) {
        node = node->graph->parent;
    }
    return (orw_node *)node;
}

const char *orw_node_label(orw_arena *arena, const orw_node *node)
{
    if (*node->name) {
        return node->name;
    }
    size_t size = strlen(node->op_type);
    char *label = orw_alloc(arena, size + ORW_SUFFIX_ROOM, 1);
    memcpy(label, node->op_type, size + 1);
    orw_put_suffix(label + size, "_", node->index);
    return label;
}

const char *orw_operator_label(orw_arena *arena, const char *domain, const char *op_type, const char *overload)
{
    return orw_format(arena, "%s%s%s%s%s", domain, *domain ? "." : "", op_type, *overload ? ":" : "", overload);
}

static const char *attribute_holding(const orw_graph *graph)
{
    for (size_t i = 0; i < graph->parent->attribute_count; i++) {
        orw_graph *const *graphs;
        for (size_t k = 0, count = orw_attribute_graphs(&graph->parent->attributes[i], &graphs); k < count; k++) {
            if (graphs[k] == graph) {
                return graph->parent->attributes[i].name;
            }
        }
    }
    return graph->name;
}

const char *orw_graph_path(orw_arena *arena, const orw_graph *graph)
{
    const orw_function *function = graph->function;
    if (graph->parent) {
        return orw_format(arena, "%s/%s", orw_node_path(arena, graph->parent), attribute_holding(graph));
    }
    if (!function) {
        return "";
    }
    return orw_operator_label(arena, function->domain, function->name, function->overload);
}

const char *orw_node_path(orw_arena *arena, const orw_node *node)
{
    const char *outer = orw_graph_path(arena, node->graph);
    const char *label = orw_node_label(arena, node);
    return orw_format(arena, "%s%s%s", outer, *outer && *label != '/' ? "/" : "", label);
}

orw_diag *orw_node_report(orw_diags *diags, orw_severity severity, const char *code, const orw_node *node,
                          const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    const char *file = severity == ORW_NOTE ? NULL : node->graph->model->path;
    orw_diag *diag = orw_vreport(diags, severity, code, file, pattern, arguments);
    va_end(arguments);
    diag->place = orw_node_path(diags->arena, node);
    return diag;
}

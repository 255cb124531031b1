/* Removes dead code. */
#include "pass/prune.h"

#include "ir/constant.h"
#include "ir/marks.h"
#include "ir/walk.h"

typedef struct pruner {
    bool (*keeps)(void *closure, const orw_node *node);
    void *closure;
    orw_pruned pruned;
} pruner;

/* Going backwards clears a dead chain in one sweep. */
static void prune_graph(pruner *pass, orw_graph *graph)
{
    for (orw_node *node = graph->last; node; node = node->prev) {
        if (orw_node_is_unread(node) && !(pass->keeps && pass->keeps(pass->closure, node))) {
            orw_node_remove(node);
            pass->pruned.nodes++;
            continue;
        }
        orw_graph *inner;
        for (size_t i = 0; (inner = orw_node_subgraph(node, i)); i++) {
            prune_graph(pass, inner);
        }
    }
    for (orw_value *value = graph->first_initializer, *next; value; value = next) {
        next = value->next_initializer;
        pass->pruned.initializers += orw_initializer_remove_if_unused(value);
    }
}

static void reach_callees(orw_arena *arena, orw_graphs *pending, const orw_graph *graph)
{
    for (const orw_node *node = graph->first; node; node = orw_graph_next(graph, node)) {
        orw_function *callee = orw_node_callee(node);
        if (callee && !callee->mark) {
            callee->mark = 1;
            ORW_PUSH(arena, pending, callee->body);
            for (size_t i = 0; i < callee->attributes.count; i++) {
                orw_graph *const *defaults;
                for (size_t k = orw_attribute_graphs(&callee->attributes.items[i], &defaults); k-- > 0;) {
                    ORW_PUSH(arena, pending, defaults[k]);
                }
            }
        }
    }
}

static size_t prune_functions(orw_model *model)
{
    orw_arena *scratch = orw_arena_new(model->arena);
    orw_graphs pending = {0};
    orw_marks_hold(model, ORW_FUNCTION_MARKS, "prune"); /* 1: some call reaches it */
    for (orw_function *function = model->first_function; function; function = function->next) {
        function->mark = 0;
    }
    ORW_PUSH(scratch, &pending, model->graph);
    while (pending.count > 0) {
        reach_callees(scratch, &pending, pending.items[--pending.count]);
    }
    orw_arena_free(scratch);
    size_t before = model->function_count;
    for (orw_function *function = model->first_function, *next; function; function = next) {
        next = function->next;
        if (!function->mark) {
            orw_model_remove_function(model, function);
        }
    }
    orw_marks_release(model, ORW_FUNCTION_MARKS);
    return before - model->function_count;
}

orw_pruned orw_prune_except(orw_model *model, bool (*keeps)(void *closure, const orw_node *node), void *closure)
{
    pruner pass = {.keeps = keeps, .closure = closure};
    prune_graph(&pass, model->graph);
    for (orw_function *function = model->first_function; function; function = function->next) {
        prune_graph(&pass, function->body);
    }
    /* The graphs of training_info, which we do not read, may call any function. */
    if (model->first_function && !model->has_training_info) {
        pass.pruned.functions = prune_functions(model);
    }
    return pass.pruned;
}

orw_pruned orw_prune_model(orw_model *model)
{
    return orw_prune_except(model, NULL, NULL);
}

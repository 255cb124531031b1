/* Drives one sweep: each node is simplified with what is known once the nodes before it have been. */
#include "pass/simplify/sweep.h"

#include "infer/infer.h"
#include "ir/invariants.h"
#include "ir/marks.h"
#include "pass/prune.h"

enum {
    VISITED = 1 /* a node's mark, which is 0 for a new one */
};

static bool is_opaque(void *sweep, const orw_node *node)
{
    return orw_node_effect(sweep, node) == ORW_OPAQUE;
}

static void prune(orw_sweep *sweep, orw_model *model)
{
    if (sweep->skips[ORW_DEAD_NODE]) {
        return;
    }
    orw_pruned pruned = orw_prune_except(model, is_opaque, sweep);
    sweep->counts[ORW_DEAD_NODE] += pruned.nodes;
    sweep->counts[ORW_DEAD_INITIALIZER] += pruned.initializers;
    sweep->counts[ORW_DEAD_FUNCTION] += pruned.functions;
}

/* Returns whether other nodes, which are still to be visited, have taken its place. */
static bool visit(orw_sweep *sweep, orw_node *node)
{
    const orw_schema *schema = orw_node_schema(node);
    const orw_model *model = node->graph->model;
    if (schema && orw_fold_node(sweep, node, schema)) {
        return false;
    }
    if (schema && !sweep->skips[ORW_CHOSEN_BRANCH] && orw_choose_branch(sweep, node)) {
        return true;
    }
    if (schema && !sweep->skips[ORW_FIXED_SHAPE]) {
        orw_fix_reshape(sweep, node);
    }
    bool merges = !sweep->skips[ORW_MERGED_NODE];
    if (merges && orw_merge_node(sweep, node)) {
        return false;
    }
    if (model->edits != model->inferred_at) {
        orw_infer_node(node);
    }
    bool is_folded = !sweep->skips[ORW_FOLDED_NODE] && orw_fold_elements(sweep, node);
    if (merges && !is_folded) {
        orw_merge_elements(sweep, node);
    }
    return false;
}

/* The start of the nodes that were just added before `next`. */
static orw_node *first_unvisited(const orw_graph *graph, orw_node *next)
{
    orw_node *first = next;
    orw_node *before = next ? next->prev : graph->last;
    for (; before && before->mark != VISITED; before = before->prev) {
        first = before;
    }
    return first;
}

static void sweep_graph(orw_sweep *sweep, orw_graph *graph)
{
    for (orw_value *value = graph->first_initializer, *next; value; value = next) {
        next = value->next_initializer;
        orw_arena_reset(sweep->scratch);
        orw_merge_constant(sweep, value);
    }
    for (orw_node *node = graph->first, *next; node; node = next) {
        next = node->next;
        node->mark = VISITED;
        orw_arena_reset(sweep->scratch);
        if (visit(sweep, node)) {
            next = first_unvisited(graph, next);
        }
        for (size_t i = 0; !node->is_removed && orw_node_subgraph(node, i); i++) {
            sweep_graph(sweep, orw_node_subgraph(node, i));
        }
    }
}

bool orw_simplify_once(orw_model *model, orw_simplifier *simplifier)
{
    uint64_t edits = model->edits;
    orw_sweep sweep = {.arena = orw_arena_new(model->arena),
                       .counts = simplifier->counts,
                       .skips = simplifier->skips,
                       .spares_layers = simplifier->sweeps++ == 0};
    sweep.shared.arena = orw_arena_new(sweep.arena);
    sweep.scratch = orw_arena_new(sweep.arena);
    prune(&sweep, model);
    orw_infer_model(model);
    orw_marks_hold(model, ORW_NODE_MARKS, "simplify");
    sweep_graph(&sweep, model->graph);
    for (orw_function *function = model->first_function; function; function = function->next) {
        sweep_graph(&sweep, function->body);
    }
    orw_marks_release(model, ORW_NODE_MARKS);
    orw_fold_waiting(&sweep);
    orw_fold_growing(&sweep);
    if (model->edits != model->inferred_at) {
        prune(&sweep, model);
    }
    orw_arena_free(sweep.arena);
    orw_assert_invariants(model, "simplify");
    return model->edits != edits || sweep.has_spared;
}

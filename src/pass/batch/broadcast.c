/* Batches the operators that broadcast their inputs against each other. */
#include "pass/batch/batcher.h"

/* Whether the items' rows meet only each other, and what is the same for every row. */
static bool broadcasts_by_row(const orw_batcher *batcher, const orw_node *node)
{
    const orw_value *first = NULL;
    for (size_t i = 0; !first && i < node->input_count; i++) {
        first = orw_is_batched(batcher, node->inputs[i].value) ? node->inputs[i].value : NULL;
    }
    int rank = first ? orw_type_rank(first->type) : ORW_UNKNOWN;
    for (size_t i = 0; i < node->input_count; i++) {
        const orw_value *input = node->inputs[i].value;
        if (!input || input == first) {
            continue;
        }
        int own = orw_type_rank(input->type);
        bool fits;
        if (orw_is_batched(batcher, input)) {
            fits = own == rank && (own == 0 || (own > 0 && orw_dim_same(input->type->dims[0], first->type->dims[0])));
        } else {
            fits = own == 0 || (own > 0 && (own < rank || (own == rank && input->type->dims[0].size == 1)));
        }
        if (!fits) {
            return false;
        }
    }
    return true;
}

static const orw_term *stack_to_rank(orw_stacking *stacking, const orw_term *input, int rank)
{
    orw_builder *builder = stacking->builder;
    orw_terms axes = {0};
    for (int axis = 1; axis <= rank - orw_term_rank(input); axis++) {
        ORW_PUSH(builder->arena, &axes, orw_term_int(builder->arena, axis, false));
    }
    const orw_term *stacked = orw_stack(stacking, input);
    if (axes.count == 0) {
        return stacked;
    }
    return ORW_APPLY(builder, "Unsqueeze", stacked, orw_term_list(builder->arena, axes));
}

orw_status orw_batch_broadcast(orw_batcher *batcher, orw_node *node)
{
    if (broadcasts_by_row(batcher, node)) {
        orw_set_outputs_batched(batcher, node);
        return ORW_OK;
    }
    orw_builder builder = orw_builder_start(batcher->scratch, batcher->context, node->graph);
    orw_stacking stacking = {.batcher = batcher, .builder = &builder};
    orw_rewrite rewrite;
    orw_call call = orw_call_of_node(builder.arena, node);
    int rank = 0;
    for (size_t i = 0; i < call.inputs.count; i++) {
        int own = orw_term_rank(call.inputs.items[i]);
        if (own < 0) {
            return orw_refuse_batch(batcher, node, "the rank of an input is unknown");
        }
        rank = own > rank ? own : rank;
    }
    for (size_t i = 0; i < call.inputs.count; i++) {
        if (orw_is_batched(batcher, orw_node_input(node, i))) {
            call.inputs.items[i] = stack_to_rank(&stacking, call.inputs.items[i], rank);
        }
    }
    const char *problem = orw_batch_draft(&rewrite, &stacking, node, orw_apply(&builder, &call), ORW_BATCH_STACKED);
    if (problem) {
        return orw_refuse_batch(batcher, node, problem);
    }
    orw_batch_commit(batcher, &rewrite, "batch-broadcast", false);
    return ORW_OK;
}

/* Replaces a node by what computes its results for the whole batch. */
#include "pass/batch/batcher.h"

void orw_set_outputs_batched(orw_batcher *batcher, const orw_node *node)
{
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i]) {
            orw_set_batched(batcher, node->outputs[i]);
        }
    }
}

static bool reads_own_result(const orw_rewrite *rewrite)
{
    for (const orw_node *node = rewrite->draft->first; node; node = orw_graph_next(rewrite->draft, node)) {
        for (size_t i = 0; i < node->input_count; i++) {
            if (node->inputs[i].value && node->inputs[i].value->producer == rewrite->root) {
                return true;
            }
        }
    }
    return false;
}

const char *orw_batch_draft(orw_rewrite *rewrite, orw_stacking *stacking, orw_node *node, const orw_term *results,
                            orw_batch_form form)
{
    orw_builder *builder = stacking->builder;
    bool is_list = results->kind == ORW_TERM_LIST && (form != ORW_BATCH_COMMON || node->output_count > 1);
    orw_terms terms = is_list ? results->items : (orw_terms){&results, 1, 1};
    *rewrite = (orw_rewrite){.root = node, .draft = builder->draft};
    rewrite->results = ORW_ARRAY(builder->arena, orw_value *, node->output_count);
    for (size_t i = 0; i < node->output_count; i++) {
        ORW_PUSH(builder->arena, &rewrite->outputs, node->outputs[i]);
        if (!orw_value_is_used(node->outputs[i])) {
            continue;
        }
        if (i >= terms.count || terms.items[i]->kind == ORW_TERM_ABSENT) {
            return results->reason ? results->reason : "it does not give every output";
        }
        const orw_term *term = orw_as_tensor(builder, terms.items[i]);
        if (form == ORW_BATCH_STACKED) {
            term = orw_join_items(stacking, term, node->outputs[i]->type);
        }
        if (term->kind == ORW_TERM_UNKNOWN) {
            return term->reason;
        }
        if (form == ORW_BATCH_JOINED &&
            !(term->value && term->value->graph == builder->draft && term->value->producer)) {
            term = ORW_APPLY(builder, "Identity", term);
        }
        rewrite->results[i] = orw_term_place(builder, term);
        if (rewrite->results[i]->producer == node) {
            return "it needs the very value that it replaces";
        }
    }
    for (size_t i = 0; i < node->output_count; i++) {
        if (rewrite->results[i]) {
            orw_graph_add_output(builder->draft, rewrite->results[i], NULL);
        }
    }
    orw_draft_prune(builder->draft);
    rewrite->originals = stacking->stand_ins;
    rewrite->counterparts = stacking->originals;
    ORW_PUSH(builder->arena, &rewrite->matched, node);
    return reads_own_result(rewrite) ? "it needs the very value that it replaces" : NULL;
}

void orw_batch_commit(orw_batcher *batcher, const orw_rewrite *rewrite, const char *name, bool is_common)
{
    const orw_node *node = rewrite->root;
    size_t count = node->output_count;
    orw_value **outputs = orw_copy(batcher->scratch, node->outputs, count * sizeof(orw_value *));
    orw_value *former = ORW_ARRAY(batcher->scratch, orw_value, count);
    for (size_t i = 0; i < count; i++) {
        if (outputs[i]) {
            former[i] = *outputs[i];
        }
    }
    if (!is_common) {
        orw_set_outputs_batched(batcher, node);
    }
    orw_rewrite_commit(batcher->scratch, rewrite, name);
    for (size_t i = 0; i < count; i++) {
        if (outputs[i]) {
            outputs[i]->type = former[i].type;
            outputs[i]->facts = former[i].facts;
        }
    }
    batcher->rewritten++;
}

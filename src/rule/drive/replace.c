/* Building a replacement, and checking that it can stand in for the matched node. */
#include "rule/drive/rewrite.h"

#include "infer/infer.h"
#include "ir/constant.h"
#include "ir/walk.h"

static void drop_optional_outputs(orw_node *node)
{
    const orw_schema *schema = node->output_count > 1 ? orw_node_schema(node) : NULL;
    for (size_t i = node->output_count; schema && i-- > 1;) {
        const orw_value *output = node->outputs[i];
        if (output && output->mark && !orw_value_is_used(output) &&
            orw_schema_output(schema, i)->arity == ORW_OPTIONAL) {
            orw_node_set_output(node, i, NULL);
        }
        if (!node->outputs[i] && i + 1 == node->output_count) {
            orw_node_resize(node, node->input_count, i);
        }
    }
}

void orw_draft_prune(orw_graph *draft)
{
    for (orw_node *node = draft->last; node; node = node->prev) {
        if (orw_node_is_unread(node)) {
            orw_node_remove(node);
            continue;
        }
        drop_optional_outputs(node);
        for (size_t i = 0; orw_node_subgraph(node, i); i++) {
            orw_draft_prune(orw_node_subgraph(node, i));
        }
    }
}

static const char *place_result(orw_value **out, orw_builder *builder, orw_value *output, const orw_term *term)
{
    term = orw_as_tensor(builder, term);
    if (term->is_untyped && term->kind == ORW_TERM_CONSTANT && orw_type_rank(output->type) < 0) {
        return orw_format(builder->arena, "a number cannot stand for '%s', whose shape is unknown",
                          output->name ? output->name : "a value");
    }
    if (term->is_untyped) {
        term = orw_cast_like(builder, term, orw_term_value(builder->arena, output));
    }
    if (term->kind == ORW_TERM_UNKNOWN || term->kind == ORW_TERM_ABSENT) {
        if (term->reason) {
            return term->reason;
        }
        return "the replacement is absent";
    }
    *out = orw_term_place(builder, term);
    if (orw_types_conflict(output->type, (*out)->type)) {
        return orw_format(builder->arena, "the replacement gives %s, but the matched value is %s",
                          orw_type_describe(builder->arena, (*out)->type),
                          orw_type_describe(builder->arena, output->type));
    }
    return NULL;
}

static bool reads_output_of(const orw_graph *draft, const orw_node *root)
{
    for (const orw_node *node = draft->first; node; node = orw_graph_next(draft, node)) {
        for (size_t i = 0; i < node->input_count; i++) {
            if (node->inputs[i].value && node->inputs[i].value->producer == root) {
                return true;
            }
        }
    }
    for (size_t i = 0; i < draft->outputs.count; i++) {
        if (draft->outputs.items[i]->use.value->producer == root) {
            return true;
        }
    }
    return false;
}

const char *orw_rewrite_finish(orw_rewrite *out, orw_builder *builder, orw_node *root, const orw_term *const *results)
{
    orw_graph *draft = builder->draft;
    *out = (orw_rewrite){
        .root = root, .draft = draft, .results = ORW_ARRAY(builder->arena, orw_value *, root->output_count)};
    for (size_t i = 0; i < root->output_count; i++) {
        bool is_given = results[i] && results[i]->kind != ORW_TERM_ABSENT;
        if (root->outputs[i] && (is_given || orw_value_is_used(root->outputs[i]))) {
            const char *problem =
                place_result(&out->results[i], builder, root->outputs[i], is_given ? results[i] : &orw_absent);
            if (problem) {
                return problem;
            }
        }
    }
    for (size_t i = 0; i < root->output_count; i++) {
        if (out->results[i]) {
            orw_graph_add_output(draft, out->results[i], NULL);
        }
    }
    orw_draft_prune(draft);
    if (!reads_output_of(draft, root)) {
        return NULL;
    }
    return "the replacement needs the very value that it replaces, perhaps for its shape or type";
}

static const char *collect_results(const orw_term **results, orw_match *match, const orw_scope *scope)
{
    orw_builder *builder = &match->builder;
    const orw_assignees *assignees = scope->roots;
    const orw_node *root = match->root;
    const orw_block *block = scope->block;
    bool last_is_first =
        assignees->count == 0 || block->statements.items[block->statements.count - 1].assignees.count == 0;
    for (size_t i = 0; i < root->output_count && (i == 0 || i < assignees->count); i++) {
        const orw_assignee *assignee = i < assignees->count ? &assignees->items[i] : NULL;
        if (assignee && !assignee->is_list &&
            (assignee->variable < 0 || (i > 0 && !orw_value_is_used(root->outputs[i])) ||
             match->bindings.names.items[assignee->variable].term->kind == ORW_TERM_ABSENT)) {
            continue;
        }
        if (!assignee || (i == 0 && last_is_first)) {
            results[i] = orw_scope_result(builder, scope);
        } else {
            results[i] = orw_scope_lookup(builder, scope, assignee->name);
        }
        if (assignee && assignee->is_list) {
            const orw_term *list = orw_as_list(builder, results[i]);
            if (list->kind != ORW_TERM_LIST || list->items.count != root->output_count - i) {
                if (list->reason) {
                    return list->reason;
                }
                return "the replacement has another number of outputs";
            }
            for (size_t k = 0; k < list->items.count; k++) {
                results[i + k] = list->items.items[k];
            }
        }
    }
    return NULL;
}

const char *orw_build_replacement(orw_match *match, void *closure)
{
    orw_builder *builder = &match->builder;
    orw_rewrite *rewrite = closure;
    const orw_term **results = ORW_ARRAY(builder->arena, const orw_term *, match->root->output_count);
    orw_scope *scope = orw_scope_of_block(builder, &match->bindings, builder->rule->replace);
    scope->roots = &orw_rule_root(builder->rule)->assignees;
    const char *problem = collect_results(results, match, scope);
    if (!problem) {
        problem = orw_rewrite_finish(rewrite, builder, match->root, results);
    }
    /* Once pruned, a draft cannot serve another way of matching. */
    match->is_spent = builder->draft->outputs.count > 0;
    rewrite->matched = match->nodes;
    return problem;
}

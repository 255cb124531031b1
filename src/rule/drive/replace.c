/* Building a replacement, and checking that it can stand in for the matched node. */
#include "rule/drive/rewrite.h"

#include "infer/infer.h"
#include "ir/constant.h"
#include "ir/walk.h"

#include <assert.h>

static void drop_optional_outputs(orw_node *node)
{
    const orw_schema *schema = node->output_count > 1 ? orw_node_schema(node) : NULL;
    for (size_t i = node->output_count; schema && i-- > 1;) {
        const orw_value *output = node->outputs[i];
        if (output && output->is_droppable && !orw_value_is_used(output) &&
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
    bool retypes = builder->rule && builder->rule->retypes;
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
    if (!retypes && orw_types_conflict(output->type, (*out)->type)) {
        builder->would_retype = true;
        return orw_format(builder->arena, "the replacement gives %s, but the matched value is %s",
                          orw_type_describe(builder->arena, (*out)->type),
                          orw_type_describe(builder->arena, output->type));
    }
    return NULL;
}

/* What the replacement gives each value that it replaces. */
typedef struct results {
    orw_values outputs;
    orw_terms terms; /* absent for none */
} results;

static void add_result(orw_arena *arena, results *all, orw_value *output, const orw_term *term)
{
    ORW_PUSH(arena, &all->outputs, output);
    ORW_PUSH(arena, &all->terms, term ? term : &orw_absent);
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

static const char *finish(orw_rewrite *out, orw_builder *builder, orw_node *root, const results *all)
{
    orw_graph *draft = builder->draft;
    assert(all->outputs.count >= root->output_count);
    *out = (orw_rewrite){.root = root,
                         .draft = draft,
                         .outputs = all->outputs,
                         .results = ORW_ARRAY(builder->arena, orw_value *, all->outputs.count)};
    for (size_t i = 0; i < all->outputs.count; i++) {
        orw_value *output = all->outputs.items[i];
        if (output && (all->terms.items[i]->kind != ORW_TERM_ABSENT || orw_value_is_used(output))) {
            const char *problem = place_result(&out->results[i], builder, output, all->terms.items[i]);
            if (problem) {
                return problem;
            }
        }
    }
    for (size_t i = 0; i < all->outputs.count; i++) {
        if (out->results[i]) {
            orw_graph_add_output(draft, out->results[i], NULL);
        }
    }
    orw_draft_prune(draft);
    if (reads_output_of(draft, root)) {
        return "the replacement needs the very value that it replaces, perhaps for its shape or type";
    }
    return NULL;
}

const char *orw_rewrite_finish(orw_rewrite *out, orw_builder *builder, orw_node *root, const orw_term *const *terms)
{
    results all = {0};
    for (size_t i = 0; i < root->output_count; i++) {
        add_result(builder->arena, &all, root->outputs[i], terms[i]);
    }
    return finish(out, builder, root, &all);
}

static const char *as_outputs(orw_terms *out, orw_builder *builder, const orw_term *term, size_t count)
{
    const orw_term *list = orw_as_list(builder, term);
    if (list->kind != ORW_TERM_LIST || list->items.count != count) {
        return list->reason ? list->reason : "the replacement has another number of outputs";
    }
    *out = list->items;
    return NULL;
}

static bool needs_result(const orw_match *match, const orw_assignee *assignee, size_t output)
{
    if (assignee->is_list) {
        return true;
    }
    return assignee->variable >= 0 && (output == 0 || orw_value_is_used(match->root->outputs[output])) &&
           match->bindings.names.items[assignee->variable].term->kind != ORW_TERM_ABSENT;
}

static const char *collect_root_results(results *all, orw_match *match, const orw_scope *scope)
{
    orw_builder *builder = &match->builder;
    const orw_assignees *assignees = scope->roots;
    const orw_node *root = match->root;
    bool ends_in_lone_expression =
        scope->block->statements.items[scope->block->statements.count - 1].assignees.count == 0;
    for (size_t i = 0; i < root->output_count; i++) {
        add_result(builder->arena, all, root->outputs[i], NULL);
    }
    if (assignees->count == 0 && root->output_count > 0) {
        all->terms.items[0] = orw_scope_result(builder, scope);
    }
    for (size_t i = 0; i < root->output_count && i < assignees->count; i++) {
        const orw_assignee *assignee = &assignees->items[i];
        if (!needs_result(match, assignee, i)) {
            continue;
        }
        const orw_term *term = i == 0 && ends_in_lone_expression ? orw_scope_result(builder, scope)
                                                                 : orw_scope_lookup(builder, scope, assignee->name);
        orw_terms terms = {&term, 1, 1};
        const char *problem = assignee->is_list ? as_outputs(&terms, builder, term, root->output_count - i) : NULL;
        if (problem) {
            return problem;
        }
        for (size_t k = 0; k < terms.count; k++) {
            all->terms.items[i + k] = terms.items[k];
        }
    }
    return NULL;
}

/* A value that only the match reads goes with it, and one that stands in for a missing optional node stays. */
static bool is_replaced(const results *all, const orw_match *match, const orw_value *value)
{
    if (!value || !orw_match_has_node(match, value->producer)) {
        return false;
    }
    for (size_t i = 0; i < all->outputs.count; i++) {
        if (all->outputs.items[i] == value) {
            return false;
        }
    }
    return orw_match_exposes(match, value);
}

static const char *collect_further_result(results *all, orw_match *match, const orw_scope *scope, orw_argument bound)
{
    orw_builder *builder = &match->builder;
    bool is_list = bound.term->kind == ORW_TERM_LIST;
    orw_terms matched = is_list ? bound.term->items : (orw_terms){&bound.term, 1, 1};
    for (size_t i = 0; i < matched.count; i++) {
        if (!is_replaced(all, match, matched.items[i]->value)) {
            continue;
        }
        const orw_term *term = orw_scope_lookup(builder, scope, bound.name);
        orw_terms terms = {&term, 1, 1};
        const char *problem = is_list ? as_outputs(&terms, builder, term, matched.count) : NULL;
        if (problem) {
            return problem;
        }
        add_result(builder->arena, all, matched.items[i]->value, terms.items[i]);
    }
    return NULL;
}

static int64_t largest_constant(const orw_arguments *bindings)
{
    int64_t most = 0;
    for (size_t i = 0; i < bindings->count; i++) {
        const orw_tensor *tensor = orw_term_tensor(bindings->items[i].term);
        if (tensor && orw_tensor_bytes(tensor) > most) {
            most = orw_tensor_bytes(tensor);
        }
    }
    return most;
}

/* Whether the draft reads the weight at the place where a matched node read its source, as a Conv does its bias. */
static bool takes_place_of_source(const orw_match *match, orw_edited_weight weight)
{
    const orw_use *fresh = weight.value->uses;
    for (size_t i = 0; fresh && fresh->node && i < match->nodes.count; i++) {
        const orw_node *node = match->nodes.items[i];
        if (strcmp(node->op_type, fresh->node->op_type) == 0 &&
            orw_node_input(node, (size_t)(fresh - fresh->node->inputs)) == weight.source) {
            return true;
        }
    }
    return false;
}

/* A bias that is made of a mean and a shift is no edit of either. */
static orw_edited_weights edited_weights(const orw_match *match)
{
    orw_edited_weights kept = {0};
    for (size_t i = 0; i < match->builder.edited_weights.count; i++) {
        orw_edited_weight weight = match->builder.edited_weights.items[i];
        if (!weight.has_several_sources || takes_place_of_source(match, weight)) {
            ORW_PUSH(match->builder.arena, &kept, weight);
        }
    }
    return kept;
}

static const char *build_rewrite(orw_rewrite *out, orw_match *match)
{
    orw_builder *builder = &match->builder;
    const orw_rule *rule = builder->rule;
    orw_scope *scope = orw_scope_of_block(builder, &match->bindings, rule->replace);
    scope->roots = &orw_rule_root(rule)->assignees;
    /* `convert` and `grad` leave a large weight as small as it was stored. */
    if (match->order) {
        builder->largest_constant = largest_constant(&match->bindings.names);
    }
    results all = {0};
    const char *problem = collect_root_results(&all, match, scope);
    for (size_t i = 0; !problem && rule->has_further_results && i < rule->variables.count; i++) {
        if (rule->variables.items[i].is_result) {
            problem = collect_further_result(&all, match, scope, match->bindings.names.items[i]);
        }
    }
    if (problem) {
        return problem;
    }
    bool has_further = all.outputs.count > match->root->output_count;
    if ((has_further || rule->retypes) && !match->order) {
        return "only `apply` runs a rule that retypes, or that replaces the outputs of several nodes";
    }
    problem = finish(out, builder, match->root, &all);
    if (problem && builder->would_retype && match->order && !(rule->file && rule->file->is_builtin)) {
        return orw_format(builder->arena, "%s; if that is meant, add %s", problem,
                          rule->file ? "`retypes: true`" : "--retypes");
    }
    if (problem || !has_further) {
        return problem;
    }
    return orw_plan_placement(&out->placement, match, &out->outputs);
}

static void start_again(orw_builder *builder)
{
    builder->draft = orw_graph_draft(builder->arena, builder->host);
    builder->graph = builder->draft;
    builder->edited_weights = (orw_edited_weights){0};
    builder->too_large = NULL;
    builder->would_retype = false;
}

const char *orw_build_replacement(orw_match *match, void *closure)
{
    orw_rewrite *rewrite = closure;
    orw_builder *builder = &match->builder;
    bool starts_empty = !builder->draft->first && !builder->draft->first_initializer;
    const char *problem = build_rewrite(rewrite, match);
    rewrite->matched = match->nodes;
    rewrite->retypes = builder->rule->retypes;
    rewrite->edited_weights = edited_weights(match);
    if (problem && starts_empty) {
        start_again(builder);
    }
    /* Once pruned, a draft cannot serve another way of matching, and a bound term may lie in this one. */
    match->is_spent = builder->draft->outputs.count > 0;
    return problem;
}

/* Batches one node: by a rule, by broadcasting, or by opening it. */
#include "pass/batch/batcher.h"

#include "base/limits.h"
#include "op/traits.h"

enum {
    OPSET_WITH_BROADCASTING = 8
};

/* One way to batch a node. */
typedef struct attempt {
    orw_stacking stacking;
    const orw_batch_rule *rule;
    orw_values listed; /* the node's inputs that the rule lists, with repeats */
    orw_rewrite rewrite;
} attempt;

static void list_values(orw_arena *arena, orw_values *listed, const orw_term *term)
{
    if (term->kind == ORW_TERM_VALUE) {
        ORW_PUSH(arena, listed, term->value);
    }
    for (size_t i = 0; i < term->items.count; i++) {
        list_values(arena, listed, term->items.items[i]);
    }
}

/* For each listed value, how often the node reads it where the rule does not list it. */
static orw_map count_unlisted(orw_arena *arena, const orw_node *node, const orw_values *listed)
{
    orw_map counts = {0};
    for (size_t i = 0; i < listed->count; i++) {
        void **slot = orw_map_slot_pointer(arena, &counts, listed->items[i]);
        if (!*slot) {
            *slot = ORW_NEW(arena, int64_t);
        }
        --*(int64_t *)*slot;
    }
    for (size_t i = 0; i < node->input_count; i++) {
        int64_t *count = node->inputs[i].value ? orw_map_get_pointer(&counts, node->inputs[i].value) : NULL;
        if (count) {
            ++*count;
        }
    }
    return counts;
}

/* A node that stays gets a listed input repeated wherever it reads it, so that too must be listed everywhere. */
static const char *unlisted_input(const attempt *way, orw_arena *arena, const orw_node *node)
{
    orw_map unlisted = count_unlisted(arena, node, &way->listed);
    for (size_t i = 0; i < node->input_count; i++) {
        const orw_value *input = node->inputs[i].value;
        const int64_t *count = input ? orw_map_get_pointer(&unlisted, input) : NULL;
        bool is_batched = orw_is_batched(way->stacking.batcher, input);
        if ((is_batched && !count) || (count && *count != 0 && (is_batched || !way->rule->body))) {
            return orw_format(arena, "its input '%s' differs between the items", input->name);
        }
    }
    return NULL;
}

/* A pattern that only finds nodes passes over the outputs that it does not name. */
static bool has_unseen_output(const orw_rule *rule, const orw_node *node)
{
    const orw_assignees *named = &orw_rule_root(rule)->assignees;
    if (named->count > 0 && named->items[named->count - 1].is_list) {
        return false;
    }
    for (size_t i = named->count + (named->count == 0); i < node->output_count; i++) {
        if (orw_value_is_used(node->outputs[i])) {
            return true;
        }
    }
    return false;
}

static const orw_term *in_form(orw_stacking *stacking, const orw_term *term, orw_batch_form form)
{
    if (term->kind == ORW_TERM_ABSENT) {
        return term;
    }
    if (term->kind != ORW_TERM_LIST) {
        return form == ORW_BATCH_JOINED ? orw_joined(stacking, term) : orw_stack(stacking, term);
    }
    orw_terms items = {0};
    for (size_t i = 0; i < term->items.count; i++) {
        ORW_PUSH(stacking->builder->arena, &items, in_form(stacking, term->items.items[i], form));
    }
    return orw_term_list(stacking->builder->arena, items);
}

static const char *build_body(attempt *way, orw_match *match)
{
    orw_builder *builder = &match->builder;
    orw_scope *stacked = ORW_NEW(builder->arena, orw_scope);
    stacked->outer = &match->bindings;
    for (size_t i = 0; i < way->rule->inputs.count; i++) {
        orw_argument input = match->bindings.names.items[way->rule->inputs.items[i]];
        input.term = in_form(&way->stacking, input.term, way->rule->form);
        ORW_PUSH(builder->arena, &stacked->names, input);
    }
    const orw_term *results = orw_scope_result(builder, orw_scope_of_block(builder, stacked, way->rule->body));
    match->is_spent = true;
    return orw_batch_draft(&way->rewrite, &way->stacking, match->root, results, way->rule->form);
}

static const char *accept(orw_match *match, void *closure)
{
    attempt *way = closure;
    orw_arena *arena = match->builder.arena;
    if (match->nodes.count > 1 || has_unseen_output(match->builder.rule, match->root)) {
        return "the pattern must be one node, with every output that is used";
    }
    way->stacking.builder = &match->builder;
    way->listed = (orw_values){0};
    for (size_t i = 0; i < way->rule->inputs.count; i++) {
        list_values(arena, &way->listed, match->bindings.names.items[way->rule->inputs.items[i]].term);
    }
    const char *problem = unlisted_input(way, arena, match->root);
    if (problem || !way->rule->body) {
        return problem;
    }
    return build_body(way, match);
}

static orw_status keep(orw_batcher *batcher, orw_node *node, const orw_values *listed)
{
    for (size_t k = 0; k < listed->count; k++) {
        orw_value *value = listed->items[k];
        if (orw_is_batched(batcher, value)) {
            continue;
        }
        orw_value *spread = orw_spread(batcher, value, node->graph, node);
        if (!spread) {
            return orw_refuse_batch(batcher, node,
                                    orw_format(batcher->scratch, "'%s' cannot be repeated", value->name));
        }
        for (size_t i = 0; i < node->input_count; i++) {
            if (node->inputs[i].value == value) {
                orw_node_set_input(node, i, spread);
            }
        }
    }
    orw_set_outputs_batched(batcher, node);
    return ORW_OK;
}

static orw_status take(orw_batcher *batcher, orw_node *node, const attempt *way, orw_node **next)
{
    const orw_batch_rule *rule = way->rule;
    batcher->request->fired += rule->is_given;
    if (rule->opens) {
        orw_nodes parts = orw_rewrite_commit(batcher->scratch, &way->rewrite, rule->bound.rule->name);
        for (size_t i = parts.count; i-- > 0;) {
            if (!parts.items[i]->is_removed) {
                *next = parts.items[i];
            }
        }
        return ORW_OK;
    }
    if (!rule->body) {
        return keep(batcher, node, &way->listed);
    }
    orw_batch_commit(batcher, &way->rewrite, rule->bound.rule->name, rule->form == ORW_BATCH_COMMON);
    return ORW_OK;
}

/* Choosing */

static bool fits(attempt *way, orw_match *match)
{
    if (!way->rule->opens) {
        return orw_match_run(match, accept, way);
    }
    const orw_firing *firing = match->root->firing;
    return (!firing || firing->depth < ORW_MAX_REWRITE_DEPTH) &&
           orw_match_run(match, orw_build_replacement, &way->rewrite) && !orw_rewrite_changes_nothing(&way->rewrite);
}

orw_status orw_batch_node(orw_batcher *batcher, orw_node *node, orw_node **next)
{
    bool broadcasts = orw_operator_is(orw_node_operator(node), ORW_ELEMENTWISE) &&
                      orw_node_opset(node) >= OPSET_WITH_BROADCASTING - (node->input_count == 2);
    const orw_batch_rules *rules = orw_batcher_rules_for(batcher, node);
    const char *reason = NULL;
    for (size_t i = 0; i < rules->count; i++) {
        attempt way = {.stacking.batcher = batcher, .rule = rules->items[i]};
        const orw_rule *rule = way.rule->bound.rule;
        if (!orw_rule_may_match(rule, node) || (broadcasts && way.rule->opens)) {
            continue;
        }
        orw_match match = orw_match_start(batcher->scratch, batcher->context, &way.rule->bound, node);
        match.explains = true;
        if (fits(&way, &match)) {
            return take(batcher, node, &way, next);
        }
        if (match.miss && !way.rule->opens) {
            reason = orw_format(batcher->scratch, "'%s' does not fit: %s", rule->name, match.miss);
        }
    }
    if (broadcasts) {
        return orw_batch_broadcast(batcher, node);
    }
    if (!reason) {
        reason = orw_format(batcher->scratch, "there is no rule for %s",
                            orw_operator_label(batcher->scratch, node->domain, node->op_type, node->overload));
    }
    return orw_refuse_batch(batcher, node, reason);
}

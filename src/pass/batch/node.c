/* Batches one node: by a rule, by broadcasting, or by opening it. */
#include "pass/batch/batcher.h"

#include "base/limits.h"
#include "schema/traits.h"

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

static void set_outputs_batched(orw_batcher *batcher, const orw_node *node)
{
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i]) {
            orw_set_batched(batcher, node->outputs[i]);
        }
    }
}

/* Replacing */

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

/* `results` is a term for each output, or else the first. Returns NULL, or why they cannot replace the node. */
static const char *draft_rewrite(attempt *way, orw_node *node, const orw_term *results, orw_batch_form form)
{
    orw_builder *builder = way->stacking.builder;
    bool is_list = results->kind == ORW_TERM_LIST && (form != ORW_BATCH_COMMON || node->output_count > 1);
    orw_terms terms = is_list ? results->items : (orw_terms){&results, 1, 1};
    orw_rewrite *rewrite = &way->rewrite;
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
            term = orw_join_items(&way->stacking, term, node->outputs[i]->type);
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
    rewrite->originals = way->stacking.stand_ins;
    rewrite->counterparts = way->stacking.originals;
    ORW_PUSH(builder->arena, &rewrite->matched, node);
    return reads_own_result(rewrite) ? "it needs the very value that it replaces" : NULL;
}

/* The outputs keep what was inferred for one item. */
static void commit(orw_batcher *batcher, const orw_rewrite *rewrite, const char *name, bool is_common)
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
        set_outputs_batched(batcher, node);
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

/* Rules */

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
    return draft_rewrite(way, match->root, results, way->rule->form);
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
    set_outputs_batched(batcher, node);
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
    commit(batcher, &way->rewrite, rule->bound.rule->name, rule->form == ORW_BATCH_COMMON);
    return ORW_OK;
}

/* Broadcasting */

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

static orw_status broadcast(orw_batcher *batcher, orw_node *node)
{
    if (broadcasts_by_row(batcher, node)) {
        set_outputs_batched(batcher, node);
        return ORW_OK;
    }
    orw_builder builder = orw_builder_start(batcher->scratch, batcher->context, node->graph);
    attempt way = {.stacking = {.batcher = batcher, .builder = &builder}};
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
            call.inputs.items[i] = stack_to_rank(&way.stacking, call.inputs.items[i], rank);
        }
    }
    const char *problem = draft_rewrite(&way, node, orw_apply(&builder, &call), ORW_BATCH_STACKED);
    if (problem) {
        return orw_refuse_batch(batcher, node, problem);
    }
    commit(batcher, &way.rewrite, "batch-broadcast", false);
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
        return broadcast(batcher, node);
    }
    if (!reason) {
        reason = orw_format(batcher->scratch, "there is no rule for %s",
                            orw_operator_label(batcher->scratch, node->domain, node->op_type, node->overload));
    }
    return orw_refuse_batch(batcher, node, reason);
}

/* A depth-first search over rules, each level on a draft of its own, as a compiler legalises instructions. */
#include "pass/legalise/search.h"

#include "rule/load/params.h"

#include <assert.h>
#include <string.h>

enum {
    DEEPEST_CHAIN = 8,
    LONGEST_CHAIN = 200,
    MOST_ATTEMPTS = 20000
};

/* Compared field by field. */
typedef struct cost {
    size_t approximations, assumptions, nodes, rewrites;
} cost;

static const cost impossible = {SIZE_MAX, 0, 0, 0};

typedef struct chain {
    const struct chain *outer;
    const orw_rule *rule;
    size_t root_inputs;
    int depth, length;
} chain;

typedef ORW_VEC(orw_bound_rule) candidates;

/* The best so far for one node. */
typedef struct contest {
    orw_search *search;
    orw_arena *arena;
    orw_node *node;
    const chain *outer;
    orw_plan plan;
    orw_arena *plan_arena;
    cost cost;
    size_t progress; /* of the rule that gave the plan's dead end */
} contest;

static bool is_cheaper(cost a, cost b)
{
    const size_t left[] = {a.approximations, a.assumptions, a.nodes, a.rewrites};
    const size_t right[] = {b.approximations, b.assumptions, b.nodes, b.rewrites};
    size_t i = 0;
    while (i + 1 < ORW_COUNT(left) && left[i] == right[i]) {
        i++;
    }
    return left[i] < right[i];
}

static orw_status index_rule(orw_search *search, orw_map *index, const orw_rule *rule)
{
    if (!rule->replace || rule->select) {
        return ORW_OK;
    }
    orw_bound_rule bound = {.rule = rule};
    ORW_TRY(orw_bind_params(&bound.params, search->arena, rule->params, NULL, rule->name, search->context->diags));
    ORW_TRY(
        orw_bind_params(&bound.params, search->arena, rule->file->params, NULL, rule->name, search->context->diags));
    orw_strings op_types = orw_rule_root_operators(search->arena, rule);
    if (strcmp(op_types.items[0], ORW_ANY_OPERATOR) == 0) {
        orw_note(search->context->diags, rule->name, "left out: `convert` runs only rules that name their operators");
        return ORW_OK;
    }
    for (size_t i = 0; i < op_types.count; i++) {
        void **slot = orw_map_slot(search->arena, index, op_types.items[i]);
        if (!*slot) {
            *slot = ORW_NEW(search->arena, candidates);
        }
        candidates *list = *slot;
        ORW_PUSH(search->arena, list, bound);
    }
    return ORW_OK;
}

static orw_status index_file(orw_search *search, orw_map *index, const orw_rule_file *file)
{
    for (size_t i = 0; file && i < file->rules.count; i++) {
        ORW_TRY(index_rule(search, index, file->rules.items[i]));
    }
    return ORW_OK;
}

static orw_status index_builtin(orw_search *search, orw_map *index, const char *name)
{
    orw_found builtin;
    ORW_TRY(orw_library_builtin(&builtin, search->context->library, name, search->context->diags));
    return index_file(search, index, builtin.file);
}

static orw_status load_rules(orw_search *search)
{
    search->has_rules = true;
    if (search->conversion->preferred) {
        ORW_TRY(index_rule(search, &search->rules, search->conversion->preferred));
    }
    ORW_TRY(index_file(search, &search->rules, search->conversion->target));
    ORW_TRY(index_builtin(search, &search->rules, "lowering"));
    return index_builtin(search, &search->last_resorts, "last-resort");
}

static void hold_contest(contest *race);

/* Keeps the first of the rules that got furthest. */
static void note_dead_end(contest *race, const char *name, const char *reason, size_t progress)
{
    if (reason && (!race->plan.dead_end || progress > race->progress)) {
        race->progress = progress;
        race->plan.dead_end = orw_format(race->arena, "%s: %s", name, reason);
    }
}

static cost cost_of_draft(contest *race, orw_arena *arena, const orw_graph *draft, const chain *link, cost total)
{
    for (orw_node *node = draft->first; node && is_cheaper(total, race->cost); node = orw_graph_next(draft, node)) {
        const char *obstacle = orw_search_obstacle(race->search, arena, node);
        contest inner = {race->search, arena, node, link, {0}, NULL, obstacle ? impossible : (cost){.nodes = 1}, 0};
        if (obstacle && link) {
            hold_contest(&inner);
            orw_arena_free(inner.plan_arena);
        }
        if (!is_cheaper(inner.cost, impossible)) {
            if (link) {
                note_dead_end(race, link->rule->name, orw_format(arena, "a node that it makes %s", obstacle), SIZE_MAX);
            }
            return impossible;
        }
        total = (cost){total.approximations + inner.cost.approximations, total.assumptions + inner.cost.assumptions,
                       total.nodes + inner.cost.nodes, total.rewrites + inner.cost.rewrites};
    }
    return total;
}

/* Takes over `arena`, in which the entry lives. Its new nodes may be rewritten further only if it has a `link`. */
static void enter(contest *race, orw_arena *arena, orw_plan entry, const chain *link)
{
    cost own = {entry.rule && entry.rule->is_approximate, entry.rule && entry.rule->assumes, 0, 1};
    cost total = entry.name ? cost_of_draft(race, arena, entry.rewrite.draft, link, own) : impossible;
    if (!is_cheaper(total, race->cost)) {
        orw_arena_free(arena);
        return;
    }
    orw_arena_free(race->plan_arena);
    race->plan = entry;
    race->plan_arena = arena;
    race->cost = total;
}

/* A rule comes once in a chain, except while it whittles down a list of inputs, which does not count as depth. */
static bool extend_chain(chain *out, const contest *race, const orw_rule *rule)
{
    const chain *outer = race->outer;
    bool whittles = outer && outer->rule == rule && race->node->input_count < outer->root_inputs;
    *out =
        (chain){.outer = outer, .rule = rule, .root_inputs = race->node->input_count, .depth = !whittles, .length = 1};
    if (outer) {
        out->depth += outer->depth;
        out->length += outer->length;
    }
    for (; outer && !whittles; outer = outer->outer) {
        if (outer->rule == rule) {
            return false;
        }
    }
    return out->depth <= DEEPEST_CHAIN && out->length <= LONGEST_CHAIN;
}

/* A version step may lead away from the opset, towards the rules for another version, but never back over the same
 * ground. */
static bool can_take_version_step(const orw_rule *rule, const orw_node *node)
{
    const orw_schema *schema = orw_node_schema(node);
    if (rule->version_from > rule->version_to) {
        return orw_node_opset(node) > rule->version_to;
    }
    return orw_node_opset(node) < rule->version_to || (schema && schema->is_deprecated);
}

static void try_rule(contest *race, const orw_bound_rule *bound)
{
    const orw_rule *rule = bound->rule;
    chain link;
    if (!orw_rule_may_match(rule, race->node) || (rule->version_from && !can_take_version_step(rule, race->node)) ||
        !extend_chain(&link, race, rule) || ++race->search->attempts > MOST_ATTEMPTS) {
        return;
    }
    if (rule->is_approximate && !race->search->allows_approximate) {
        race->search->passed_approximate = true;
        return;
    }
    orw_arena *arena = orw_arena_new(race->arena);
    orw_plan entry = {.rule = rule};
    orw_match match = orw_match_start(arena, race->search->context, bound, race->node);
    match.builder.keeps_versions = true;
    match.explains = !race->outer;
    if (orw_match_run(&match, orw_build_replacement, &entry.rewrite)) {
        entry.name = orw_rewrite_changes_nothing(&entry.rewrite) ? NULL : rule->name;
    } else {
        note_dead_end(race, rule->name, match.miss, match.progress);
    }
    enter(race, arena, entry, &link);
}

static void try_move(contest *race, const char *name, orw_move *move, orw_dtype wider)
{
    orw_arena *arena = orw_arena_new(race->arena);
    orw_builder builder = orw_builder_start(arena, race->search->context, race->node->graph);
    orw_plan entry = {0};
    assert(!move == (wider != ORW_UNDEFINED));
    const char *problem = move ? move(&entry.rewrite, &builder, race->node)
                               : orw_move_through(&entry.rewrite, &builder, race->node, wider);
    if (!problem) {
        entry.name = name;
    }
    enter(race, arena, entry, NULL);
}

static void try_moving_parameters(contest *race)
{
    if (orw_may_move_parameters(race->search, race->arena, race->node)) {
        try_move(race, "move-parameters", orw_move_version, ORW_UNDEFINED);
    }
}

static void hold_contest(contest *race)
{
    static const orw_dtype wider[] = {ORW_UINT8, ORW_INT32, ORW_INT64, ORW_FLOAT, ORW_DOUBLE};
    const candidates *list = orw_map_get(&race->search->rules, race->node->op_type);
    bool is_standard = orw_node_schema(race->node);
    size_t next = 0;
    if (list && list->items[0].rule == race->search->conversion->preferred) {
        try_rule(race, &list->items[next++]);
    }
    if (!race->plan.name) {
        try_moving_parameters(race);
    }
    if (!race->plan.name && is_standard) {
        try_move(race, "fold-constants", orw_move_fold, ORW_UNDEFINED);
    }
    if (race->plan.name) {
        return;
    }
    for (; list && next < list->count; next++) {
        try_rule(race, &list->items[next]);
    }
    for (size_t i = 0; is_standard && i < ORW_COUNT(wider); i++) {
        try_move(race, "through-cast", NULL, wider[i]);
    }
}

static const char *approximate_way(orw_search *search, orw_arena *scratch, orw_node *node)
{
    contest race = {search, scratch, node, NULL, {0}, NULL, impossible, 0};
    search->attempts = 0;
    search->allows_approximate = true;
    hold_contest(&race);
    search->allows_approximate = false;
    return race.plan.name ? orw_format(scratch, "%s, which needs --allow-approximate here", race.plan.name) : NULL;
}

orw_status orw_search_plan(orw_plan *out, orw_search *search, orw_arena *scratch, orw_node *node)
{
    contest race = {search, scratch, node, NULL, {0}, NULL, impossible, 0};
    search->attempts = 0;
    search->allows_approximate = search->conversion->allows_approximate;
    search->passed_approximate = false;
    /* Most nodes only move a parameter, which spares parsing the library. */
    if (!search->has_rules && !search->conversion->preferred) {
        try_moving_parameters(&race);
    }
    if (!race.plan.name) {
        if (!search->has_rules) {
            ORW_TRY(load_rules(search));
        }
        hold_contest(&race);
    }
    *out = race.plan;
    if (!out->name && search->passed_approximate) {
        const char *way = approximate_way(search, scratch, node);
        out->dead_end = way ? way : out->dead_end;
    }
    return ORW_OK;
}

orw_status orw_search_last_resort(orw_plan *out, orw_search *search, orw_arena *scratch, orw_node *node)
{
    if (!search->has_rules) {
        ORW_TRY(load_rules(search));
    }
    const candidates *list = orw_map_get(&search->last_resorts, node->op_type);
    for (size_t i = 0; list && i < list->count && !out->name; i++) {
        const orw_rule *rule = list->items[i].rule;
        orw_match match = orw_match_start(scratch, search->context, &list->items[i], node);
        match.builder.keeps_versions = true;
        if (orw_rule_may_match(rule, node) && orw_match_run(&match, orw_build_replacement, &out->rewrite)) {
            out->name = rule->name;
            out->rule = rule;
        }
    }
    return ORW_OK;
}

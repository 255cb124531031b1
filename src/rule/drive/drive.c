/* Sweeping a model with rules until none matches, and running actions between. */
#include "rule/drive/drive.h"

#include "base/escape.h"
#include "base/limits.h"
#include "infer/infer.h"
#include "ir/invariants.h"
#include "ir/names.h"
#include "rule/drive/draft_cache.h"
#include "rule/drive/find.h"
#include "rule/drive/retype.h"
#include "rule/drive/tally.h"
#include "rule/load/params.h"

#include <inttypes.h>
#include <string.h>

typedef struct rule_entry {
    const orw_bound_rule *bound;
    orw_tally tally;
    orw_map *selected; /* the nodes that it may have as its root; NULL for all */
} rule_entry;

/* In file order. */
typedef ORW_VEC(rule_entry *) rule_entries;

typedef struct rule_driver {
    orw_drive *drive;
    orw_arena *arena, *scratch;
    rule_entries entries;
    orw_map by_operator;           /* an interned op_type -> the rule_entries that may have it as their root */
    ORW_VEC(rule_entries *) lists; /* those of that map */
    rule_entries for_any_operator;
    orw_draft_cache cache;
    orw_node_order order;
    orw_retyping retyping;
    bool is_inferred;
    bool has_fired, has_retyped; /* in this sweep */
    orw_status status;
} rule_driver;

static bool limits(const orw_selector *selector)
{
    return selector && !orw_selector_is_empty(selector);
}

/* The nodes that both selectors choose, or NULL if neither limits anything. */
static orw_map *select_nodes(rule_driver *driver, const orw_selector *first, const orw_selector *second)
{
    const orw_selector *selectors[] = {first, second};
    orw_map *chosen = NULL;
    for (size_t i = 0; i < ORW_COUNT(selectors); i++) {
        if (!limits(selectors[i])) {
            continue;
        }
        orw_nodes nodes = orw_select(driver->arena, driver->drive->model, selectors[i]);
        orw_map *narrower = ORW_NEW(driver->arena, orw_map);
        for (size_t k = 0; k < nodes.count; k++) {
            if (!chosen || orw_map_get_pointer(chosen, nodes.items[k])) {
                *orw_map_slot_pointer(driver->arena, narrower, nodes.items[k]) = nodes.items[k];
            }
        }
        chosen = narrower;
    }
    return chosen;
}

static void add_entry(rule_driver *driver, const orw_bound_rule *bound)
{
    rule_entry *added = ORW_NEW(driver->arena, rule_entry);
    orw_selector own = orw_expand_selector(driver->arena, bound->rule->select, &bound->params);
    *added = (rule_entry){bound, {.rule = bound->rule}, select_nodes(driver, driver->drive->selector, &own)};
    added->tally.is_selective = added->selected;

    ORW_PUSH(driver->arena, &driver->entries, added);
}

static rule_entries *entries_for(rule_driver *driver, const char *op_type)
{
    void **slot = orw_map_slot_pointer(driver->arena, &driver->by_operator,
                                       orw_intern(driver->drive->model, op_type, strlen(op_type)));
    if (!*slot) {
        rule_entries *entries = ORW_NEW(driver->arena, rule_entries);
        for (size_t i = 0; i < driver->for_any_operator.count; i++) {
            ORW_PUSH(driver->arena, entries, driver->for_any_operator.items[i]);
        }
        ORW_PUSH(driver->arena, &driver->lists, entries);
        *slot = entries;
    }
    return *slot;
}

static void index_entry(rule_driver *driver, rule_entry *entry)
{
    orw_strings op_types = orw_rule_root_operators(driver->arena, entry->bound->rule);
    if (strcmp(op_types.items[0], ORW_ANY_OPERATOR) == 0) {
        ORW_PUSH(driver->arena, &driver->for_any_operator, entry);
        for (size_t i = 0; i < driver->lists.count; i++) {
            ORW_PUSH(driver->arena, driver->lists.items[i], entry);
        }
        return;
    }
    for (size_t i = 0; i < op_types.count; i++) {
        rule_entries *entries = entries_for(driver, op_types.items[i]);
        ORW_PUSH(driver->arena, entries, entry);
    }
}

static void refuse_endless(rule_driver *driver, const orw_node *node)
{
    orw_buffer names = {.arena = driver->scratch};
    orw_map seen = {0};
    for (const orw_firing *firing = node->firing; firing; firing = firing->earlier) {
        void **slot = orw_map_slot(driver->scratch, &seen, firing->rule);
        if (!*slot) {
            orw_buffer_printf(&names, "%s'%s'", names.size ? ", " : "", firing->rule);
            *slot = driver;
        }
    }
    orw_diag *diag = orw_node_report(driver->drive->context->diags, ORW_ERROR, "endless-rules", node,
                                     "is past the limit of %d rewrites of rewrites, by %s", ORW_MAX_REWRITE_DEPTH,
                                     orw_buffer_text(&names));
    orw_diag_help(diag,
                  "rules that undo each other never end; put them into separate `steps`, or limit one with `where`");
    driver->status = ORW_REFUSED;
}

/* What a selected node becomes is selected too. */
static void pass_selection_on(rule_driver *driver, const orw_node *root, const orw_nodes *added)
{
    for (size_t i = 0; i < driver->entries.count; i++) {
        orw_map *selected = driver->entries.items[i]->selected;
        for (size_t k = 0; selected && k < added->count && orw_map_get_pointer(selected, root); k++) {
            *orw_map_slot_pointer(driver->arena, selected, added->items[k]) = added->items[k];
        }
    }
}

static bool is_worth_trying(const rule_driver *driver, const rule_entry *entry, const orw_node *node)
{
    const orw_rule *rule = entry->bound->rule;
    /* A further root may lie ahead of the sweep, where a change of type has not yet arrived. */
    if (driver->has_retyped && rule->further_roots.count > 0) {
        return false;
    }
    return (driver->drive->context->explain || orw_inputs_may_match(rule, node)) && orw_rule_may_match(rule, node) &&
           (!entry->selected || orw_map_get_pointer(entry->selected, node));
}

static bool is_rewritten(rule_driver *driver, rule_entry *entry, orw_node *node, orw_attempt *attempt)
{
    if (!driver->is_inferred) {
        orw_infer_model(driver->drive->model);
        driver->is_inferred = true;
    }
    orw_arena_reset(driver->scratch);
    orw_match match = orw_match_start(driver->scratch, driver->drive->context, entry->bound, node);
    match.order = &driver->order;
    if (!orw_match_run(&match, orw_build_or_recall, attempt)) {
        orw_tally_miss(&entry->tally, driver->arena, &match);
        return false;
    }
    if (orw_rewrite_changes_nothing(&attempt->rewrite)) {
        match.miss = match.explains ? "it keeps the name of an output" : NULL;
        orw_tally_miss(&entry->tally, driver->arena, &match);
        return false;
    }
    if (match.builder.too_large) {
        entry->tally.unfolded++;
        entry->tally.unfolded_operator = match.builder.too_large;
    }
    return true;
}

static void start_retyping(rule_driver *driver, const orw_rewrite *rewrite)
{
    driver->has_retyped = true;
    for (size_t i = 0; i < rewrite->outputs.count; i++) {
        if (rewrite->results[i]) {
            orw_retyping_add(&driver->retyping, driver->scratch, rewrite->outputs.items[i], rewrite->results[i]);
        }
    }
}

static orw_node *first_kept(orw_node *node)
{
    while (node && node->is_removed) {
        node = node->next;
    }
    return node;
}

/* Returns the node to look at next. Going back to new nodes far above the root could take quadratic time, so those
 * wait for the next sweep, unless the types after them have changed. */
static orw_node *commit(rule_driver *driver, rule_entry *entry, const orw_attempt *attempt)
{
    const orw_rewrite *rewrite = &attempt->rewrite;
    if (orw_draft_cache_keep(attempt)) {
        driver->scratch = orw_arena_new(driver->arena);
    }
    orw_nodes added = orw_rewrite_commit(driver->scratch, rewrite, entry->bound->rule->name);
    entry->tally.fired++;
    driver->has_fired = true;
    pass_selection_on(driver, rewrite->root, &added);
    if (rewrite->retypes) {
        start_retyping(driver, rewrite);
    }
    if (rewrite->placement.before && !rewrite->retypes) {
        return first_kept(rewrite->root);
    }
    if (added.count > 0 && !added.items[0]->is_removed) {
        return added.items[0];
    }
    return first_kept(rewrite->placement.before ? rewrite->placement.before : rewrite->root);
}

/* Returns the node to look at next. */
static orw_node *rewrite_node(rule_driver *driver, orw_node *node)
{
    const rule_entries *entries = orw_map_get_pointer(&driver->by_operator, node->op_type);
    if (!entries) {
        entries = &driver->for_any_operator;
    }
    for (size_t i = 0; i < entries->count; i++) {
        if (!is_worth_trying(driver, entries->items[i], node)) {
            continue;
        }
        orw_attempt attempt = {.cache = &driver->cache};
        if (!is_rewritten(driver, entries->items[i], node, &attempt)) {
            continue;
        }
        if (node->firing && node->firing->depth >= ORW_MAX_REWRITE_DEPTH) {
            refuse_endless(driver, node);
            break;
        }
        return commit(driver, entries->items[i], &attempt);
    }
    return node->next;
}

static void sweep_graph(rule_driver *driver, orw_graph *graph)
{
    for (orw_node *node = graph->first; node && driver->status == ORW_OK; node = rewrite_node(driver, node)) {
        for (size_t i = 0; node->attribute_count > 0 && orw_node_subgraph(node, i); i++) {
            sweep_graph(driver, orw_node_subgraph(node, i));
        }
        if (driver->retyping.changed.count > 0) {
            orw_arena_reset(driver->scratch);
            driver->has_fired |= orw_retyping_visit(&driver->retyping, driver->scratch, node);
        }
    }
}

/* New nodes are looked at straight away, so a further sweep only finds what a removed reader has freed. */
static orw_status replace_until_settled(rule_driver *driver)
{
    orw_model *model = driver->drive->model;
    driver->is_inferred = false;
    driver->cache = (orw_draft_cache){.arena = driver->arena};
    driver->order = (orw_node_order){.arena = driver->arena};
    driver->retyping = (orw_retyping){.arena = driver->arena};
    driver->drive->context->supplies = NULL;
    for (driver->has_fired = driver->entries.count > 0; driver->has_fired && driver->status == ORW_OK;) {
        driver->has_fired = false;
        driver->has_retyped = false;
        for (size_t i = 0; i < driver->entries.count; i++) {
            orw_tally_forget_misses(&driver->entries.items[i]->tally);
        }
        sweep_graph(driver, model->graph);
        for (orw_function *function = model->first_function; function; function = function->next) {
            sweep_graph(driver, function->body);
        }
        orw_assert_invariants(model, "a sweep of rules");
    }
    return driver->status;
}

orw_status orw_check_expectation(orw_context *context, const orw_model *model, const char *name, const orw_yaml *source,
                                 const orw_options *params, size_t count)
{
    int64_t expected;
    ORW_TRY(orw_read_expectation(&expected, orw_substitute_params(context->arena, source, params), context->diags));
    if (expected == ORW_EXPECT_ANY || (expected == ORW_EXPECT_SOME && count > 0) || expected == (int64_t)count) {
        return ORW_OK;
    }
    const char *wanted = expected == ORW_EXPECT_SOME ? "some" : orw_format(context->arena, "%" PRId64, expected);
    orw_diag *diag =
        orw_yaml_error(context->diags, source, "unmet-expectation", "%s matched %zu time%s in %s, but expects %s", name,
                       count, orw_plural(count), model->path, wanted);
    if (!context->explain) {
        orw_diag_help(diag, "--explain shows the nearest misses");
    }
    return ORW_REFUSED;
}

static orw_status check_rule_expectation(const rule_driver *driver, const orw_bound_rule *bound, size_t count)
{
    driver->drive->context->matches += count;
    return orw_check_expectation(driver->drive->context, driver->drive->model, bound->rule->name, bound->rule->expect,
                                 &bound->params, count);
}

static orw_nodes nodes_for_action(rule_driver *driver, const orw_bound_rule *bound, const orw_selector *own)
{
    orw_context *context = driver->drive->context;
    const orw_map *selected = select_nodes(driver, driver->drive->selector, own);
    orw_nodes found = bound->rule->match ? orw_find(context, driver->drive->model, bound).roots
                                         : orw_select(driver->arena, driver->drive->model, &(orw_selector){0});
    size_t kept = 0;
    for (size_t i = 0; i < found.count; i++) {
        if (!selected || orw_map_get_pointer(selected, found.items[i])) {
            found.items[kept++] = found.items[i];
        }
    }
    found.count = kept;
    return found;
}

static orw_status run_action(rule_driver *driver, const orw_bound_rule *bound)
{
    const orw_rule *rule = bound->rule;
    orw_context *context = driver->drive->context;
    orw_selector own = orw_expand_selector(driver->arena, rule->select, &bound->params);
    const orw_selector *outer = driver->drive->selector;
    orw_action_call call = {.context = context, .model = driver->drive->model, .rule = rule->name, .selector = &own};
    if (outer && !limits(&own)) {
        call.selector = outer;
    }
    call.options = orw_expand_options(context->arena, rule->action_options, &bound->params);
    /* With `expect`, the count is the judge of an empty selection. */
    bool selects_itself = rule->action->selects_itself && !rule->match && !(limits(&own) && limits(outer)) &&
                          (!rule->expect || !limits(call.selector));
    if (!selects_itself) {
        call.nodes = nodes_for_action(driver, bound, &own);
    }
    if (selects_itself || call.nodes.count > 0 || !rule->action->selects_itself) {
        ORW_TRY(rule->action->run(&call));
    } else if (!context->explain) {
        orw_note(context->diags, rule->name, "matched nothing");
    }
    return check_rule_expectation(driver, bound, call.count);
}

static orw_status drive_all(rule_driver *driver)
{
    orw_drive *drive = driver->drive;
    for (const orw_bound_rule *bound = drive->rules.items; bound < drive->rules.items + drive->rules.count; bound++) {
        if (bound->rule->action) {
            ORW_TRY(replace_until_settled(driver));
            ORW_TRY(run_action(driver, bound));
        } else if (bound->rule->replace && !bound->rule->step_from) {
            add_entry(driver, bound);
            index_entry(driver, driver->entries.items[driver->entries.count - 1]);
        }
    }
    ORW_TRY(replace_until_settled(driver));
    orw_status status = ORW_OK;
    for (size_t i = 0; i < driver->entries.count; i++) {
        const orw_tally *tally = &driver->entries.items[i]->tally;
        orw_tally_report(tally, drive->context, drive->names_each);
        orw_status met = check_rule_expectation(driver, driver->entries.items[i]->bound, tally->fired);
        if (met > status) {
            status = met;
        }
    }
    return status;
}

orw_status orw_drive_rules(orw_drive *drive)
{
    rule_driver driver = {.drive = drive, .arena = orw_arena_new(drive->context->arena)};
    driver.scratch = orw_arena_new(driver.arena);
    orw_status status = drive->rules.count ? drive_all(&driver) : ORW_OK;
    orw_arena_free(driver.arena);
    return status;
}

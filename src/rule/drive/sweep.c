/* Sweeping a model with rules until none matches. */
#include "rule/drive/sweep.h"

#include "base/limits.h"
#include "infer/infer.h"
#include "ir/invariants.h"
#include "ir/names.h"

#include <string.h>

static orw_rule_entries *entries_for(orw_driver *driver, const char *op_type)
{
    void **slot = orw_map_slot_pointer(driver->arena, &driver->by_operator,
                                       orw_intern(driver->drive->model, op_type, strlen(op_type)));
    if (!*slot) {
        orw_rule_entries *entries = ORW_NEW(driver->arena, orw_rule_entries);
        for (size_t i = 0; i < driver->for_any_operator.count; i++) {
            ORW_PUSH(driver->arena, entries, driver->for_any_operator.items[i]);
        }
        ORW_PUSH(driver->arena, &driver->lists, entries);
        *slot = entries;
    }
    return *slot;
}

void orw_index_entry(orw_driver *driver, orw_rule_entry *entry)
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
        orw_rule_entries *entries = entries_for(driver, op_types.items[i]);
        ORW_PUSH(driver->arena, entries, entry);
    }
}

static void refuse_endless(orw_driver *driver, const orw_node *node)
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
static void pass_selection_on(orw_driver *driver, const orw_node *root, const orw_nodes *added)
{
    for (size_t i = 0; i < driver->entries.count; i++) {
        orw_map *selected = driver->entries.items[i]->selected;
        for (size_t k = 0; selected && k < added->count && orw_map_get_pointer(selected, root); k++) {
            *orw_map_slot_pointer(driver->arena, selected, added->items[k]) = added->items[k];
        }
    }
}

static bool is_worth_trying(const orw_driver *driver, const orw_rule_entry *entry, const orw_node *node)
{
    const orw_rule *rule = entry->bound->rule;
    /* A further root may lie ahead of the sweep, where a change of type has not yet arrived. */
    if (driver->has_retyped && rule->further_roots.count > 0) {
        return false;
    }
    return (driver->drive->context->explain || orw_inputs_may_match(rule, node)) && orw_rule_may_match(rule, node) &&
           (!entry->selected || orw_map_get_pointer(entry->selected, node));
}

static bool is_rewritten(orw_driver *driver, orw_rule_entry *entry, orw_node *node, orw_cached_build *attempt)
{
    if (!driver->is_inferred) {
        orw_infer_model(driver->drive->model);
        driver->is_inferred = true;
        driver->situations = orw_situations_new(driver->arena, driver->drive->model);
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

static void start_retyping(orw_driver *driver, const orw_rewrite *rewrite)
{
    driver->has_retyped = true;
    for (size_t i = 0; i < rewrite->outputs.count; i++) {
        if (rewrite->results[i]) {
            orw_type_changes_add(&driver->retyping, driver->scratch, rewrite->outputs.items[i], rewrite->results[i]);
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
static orw_node *commit(orw_driver *driver, orw_rule_entry *entry, orw_cached_build *attempt)
{
    orw_rewrite *rewrite = &attempt->rewrite;
    rewrite->situations = driver->situations;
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
static orw_node *rewrite_node(orw_driver *driver, orw_node *node)
{
    const orw_rule_entries *entries = orw_map_get_pointer(&driver->by_operator, node->op_type);
    if (!entries) {
        entries = &driver->for_any_operator;
    }
    for (size_t i = 0; i < entries->count; i++) {
        if (!is_worth_trying(driver, entries->items[i], node)) {
            continue;
        }
        orw_cached_build attempt = {.cache = &driver->cache};
        if (!is_rewritten(driver, entries->items[i], node, &attempt)) {
            continue;
        }
        if (node->firing && node->firing->depth >= ORW_MAX_REWRITE_DEPTH) {
            refuse_endless(driver, node);
            break;
        }
        return commit(driver, entries->items[i], &attempt);
    }
    return orw_node_step(node);
}

static void sweep_graph(orw_driver *driver, orw_graph *graph)
{
    for (orw_node *node = graph->first; node && driver->status == ORW_OK; node = rewrite_node(driver, node)) {
        for (size_t i = 0; node->attribute_count > 0 && orw_node_subgraph(node, i); i++) {
            sweep_graph(driver, orw_node_subgraph(node, i));
        }
        if (driver->retyping.changed.count > 0) {
            orw_arena_reset(driver->scratch);
            driver->has_fired |= orw_type_changes_visit(&driver->retyping, driver->scratch, node);
        }
    }
}

/* New nodes are looked at straight away, so a further sweep only finds what a removed reader has freed. */
orw_status orw_sweep_until_settled(orw_driver *driver)
{
    orw_model *model = driver->drive->model;
    driver->is_inferred = false;
    driver->cache = (orw_draft_cache){.arena = driver->arena};
    driver->order = (orw_node_order){.arena = driver->arena};
    driver->retyping = (orw_type_changes){.arena = driver->arena};
    driver->drive->context->callers = NULL;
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

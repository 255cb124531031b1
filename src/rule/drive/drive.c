/* Sweeping a model with rules until none matches, and running actions between. */
#include "rule/drive/drive.h"

#include "base/limits.h"
#include "infer/infer.h"
#include "ir/names.h"
#include "rule/drive/draft_cache.h"
#include "rule/drive/find.h"
#include "rule/drive/tally.h"
#include "rule/load/params.h"

#include <inttypes.h>
#include <string.h>

typedef struct entry {
    const orw_bound_rule *bound;
    orw_tally tally;
    orw_map *selected;  /* the nodes that it may have as its root; NULL for all */
    struct entry *next; /* with the same root operator, in file order */
} entry;

typedef struct driver {
    orw_drive *drive;
    orw_arena *arena, *scratch;
    ORW_VEC(entry *) entries;
    orw_map by_operator; /* interned */
    orw_precedents precedents;
    bool is_inferred, has_fired;
    orw_status status;
} driver;

static bool limits(const orw_selector *selector)
{
    return selector && !orw_selector_is_empty(selector);
}

/* The nodes that both selectors choose, or NULL if neither limits anything. */
static orw_map *select_nodes(driver *d, const orw_selector *first, const orw_selector *second)
{
    const orw_selector *selectors[] = {first, second};
    orw_map *chosen = NULL;
    for (size_t i = 0; i < ORW_COUNT(selectors); i++) {
        if (!limits(selectors[i])) {
            continue;
        }
        orw_nodes nodes = orw_select(d->arena, d->drive->model, selectors[i]);
        orw_map *narrower = ORW_NEW(d->arena, orw_map);
        for (size_t k = 0; k < nodes.count; k++) {
            if (!chosen || orw_map_get_pointer(chosen, nodes.items[k])) {
                *orw_map_slot_pointer(d->arena, narrower, nodes.items[k]) = nodes.items[k];
            }
        }
        chosen = narrower;
    }
    return chosen;
}

static void add_entry(driver *d, const orw_bound_rule *bound)
{
    entry *added = ORW_NEW(d->arena, entry);
    orw_selector own = orw_expand_selector(d->arena, bound->rule->select, &bound->params);
    *added = (entry){bound, {.rule = bound->rule}, select_nodes(d, d->drive->selector, &own), NULL};
    added->tally.is_selective = added->selected;
    const char *op_type = orw_rule_root(bound->rule)->value->name;
    void **first =
        orw_map_slot_pointer(d->arena, &d->by_operator, orw_intern(d->drive->model, op_type, strlen(op_type)));
    entry *last = *first;
    while (last && last->next) {
        last = last->next;
    }
    if (last) {
        last->next = added;
    } else {
        *first = added;
    }
    ORW_PUSH(d->arena, &d->entries, added);
}

static void refuse_endless(driver *d, const orw_node *node)
{
    orw_buffer names = {.arena = d->scratch};
    orw_map seen = {0};
    for (const orw_firing *firing = node->firing; firing; firing = firing->earlier) {
        void **slot = orw_map_slot(d->scratch, &seen, firing->rule);
        if (!*slot) {
            orw_buffer_printf(&names, "%s'%s'", names.size ? ", " : "", firing->rule);
            *slot = d;
        }
    }
    orw_diag *diag = orw_node_report(d->drive->context->diags, ORW_ERROR, "endless-rules", node,
                                     "is past the limit of %d rewrites of rewrites, by %s", ORW_MAX_REWRITE_DEPTH,
                                     orw_buffer_text(&names));
    orw_diag_help(diag,
                  "rules that undo each other never end; put them into separate `steps`, or limit one with `where`");
    d->status = ORW_REFUSED;
}

/* What a selected node becomes is selected too. */
static void pass_selection_on(driver *d, const orw_node *root, const orw_nodes *added)
{
    for (size_t i = 0; i < d->entries.count; i++) {
        orw_map *selected = d->entries.items[i]->selected;
        for (size_t k = 0; selected && k < added->count && orw_map_get_pointer(selected, root); k++) {
            *orw_map_slot_pointer(d->arena, selected, added->items[k]) = added->items[k];
        }
    }
}

static bool is_worth_trying(const driver *d, const entry *e, const orw_node *node)
{
    const orw_rule *rule = e->bound->rule;
    return (d->drive->context->explain || orw_inputs_may_match(rule, node)) && orw_rule_may_match(rule, node) &&
           (!e->selected || orw_map_get_pointer(e->selected, node));
}

/* Returns the node to look at next. */
static orw_node *rewrite_node(driver *d, orw_node *node)
{
    orw_node *next = node->next;
    for (entry *e = orw_map_get_pointer(&d->by_operator, node->op_type); e; e = e->next) {
        if (!is_worth_trying(d, e, node)) {
            continue;
        }
        if (!d->is_inferred) {
            orw_infer_model(d->drive->model);
            d->is_inferred = true;
        }
        orw_arena_reset(d->scratch);
        orw_attempt attempt = {.precedents = &d->precedents};
        orw_match match = orw_match_start(d->scratch, d->drive->context, e->bound, node);
        if (!orw_match_run(&match, orw_build_or_recall, &attempt)) {
            orw_tally_miss(&e->tally, d->arena, &match);
            continue;
        }
        if (orw_rewrite_changes_nothing(&attempt.rewrite)) {
            match.miss = match.explains ? "it keeps the name of an output" : NULL;
            orw_tally_miss(&e->tally, d->arena, &match);
            continue;
        }
        if (node->firing && node->firing->depth >= ORW_MAX_REWRITE_DEPTH) {
            refuse_endless(d, node);
            break;
        }
        if (orw_keep_precedent(&attempt)) {
            d->scratch = orw_arena_new(d->arena);
        }
        orw_nodes added = orw_rewrite_commit(d->scratch, &attempt.rewrite, e->bound->rule->name);
        e->tally.fired++;
        d->has_fired = true;
        pass_selection_on(d, node, &added);

        return added.count > 0 && !added.items[0]->is_removed ? added.items[0] : next;
    }
    return next;
}

static void sweep_graph(driver *d, orw_graph *graph)
{
    for (orw_node *node = graph->first; node && d->status == ORW_OK; node = rewrite_node(d, node)) {
        orw_graph *inner;
        for (size_t i = 0; node->attribute_count > 0 && (inner = orw_node_subgraph(node, i)); i++) {
            sweep_graph(d, inner);
        }
    }
}

/* New nodes are looked at straight away, so a further sweep only finds what a removed reader has freed. */
static orw_status replace_until_settled(driver *d)
{
    orw_model *model = d->drive->model;
    d->is_inferred = false;
    d->precedents = (orw_precedents){.arena = d->arena};
    d->drive->context->supplies = NULL;
    for (d->has_fired = d->entries.count > 0; d->has_fired && d->status == ORW_OK;) {
        d->has_fired = false;
        for (size_t i = 0; i < d->entries.count; i++) {
            orw_tally_forget_misses(&d->entries.items[i]->tally);
        }
        sweep_graph(d, model->graph);
        for (orw_function *function = model->first_function; function; function = function->next) {
            sweep_graph(d, function->body);
        }
    }
    return d->status;
}

orw_status orw_check_expectation(orw_context *context, const orw_model *model, const char *name, const orw_yaml *source,
                                 const orw_options *params, size_t count)
{
    int64_t expected;
    ORW_TRY(orw_read_expectation(&expected, orw_substitute_params(context->arena, source, params), context->diags));
    if (expected == ORW_EXPECT_ANY || (expected == ORW_EXPECT_SOME ? count > 0 : count == (size_t)expected)) {
        return ORW_OK;
    }
    const char *wanted = expected == ORW_EXPECT_SOME ? "some" : orw_format(context->arena, "%" PRId64, expected);
    orw_diag *diag =
        orw_yaml_error(context->diags, source, "unmet-expectation", "%s matched %zu time%s in %s, but expects %s", name,
                       count, count == 1 ? "" : "s", model->path, wanted);
    if (!context->explain) {
        orw_diag_help(diag, "--explain shows the nearest misses");
    }
    return ORW_REFUSED;
}

static orw_status check_rule_expectation(const driver *d, const orw_bound_rule *bound, size_t count)
{
    d->drive->context->matches += count;
    return orw_check_expectation(d->drive->context, d->drive->model, bound->rule->name, bound->rule->expect,
                                 &bound->params, count);
}

static orw_nodes nodes_for_action(driver *d, const orw_bound_rule *bound, const orw_selector *own)
{
    orw_context *context = d->drive->context;
    const orw_map *selected = select_nodes(d, d->drive->selector, own);
    orw_nodes found = bound->rule->match ? orw_find(context, d->drive->model, bound).roots
                                         : orw_select(d->arena, d->drive->model, &(orw_selector){0});
    size_t kept = 0;
    for (size_t i = 0; i < found.count; i++) {
        if (!selected || orw_map_get_pointer(selected, found.items[i])) {
            found.items[kept++] = found.items[i];
        }
    }
    found.count = kept;
    return found;
}

static orw_status run_action(driver *d, const orw_bound_rule *bound)
{
    const orw_rule *rule = bound->rule;
    orw_context *context = d->drive->context;
    orw_selector own = orw_expand_selector(d->arena, rule->select, &bound->params);
    const orw_selector *outer = d->drive->selector;
    orw_action_call call = {.context = context,
                            .model = d->drive->model,
                            .rule = rule->name,
                            .selector = limits(&own) || !outer ? &own : outer};
    call.options = orw_expand_options(context->arena, rule->action_options, &bound->params);
    /* With `expect`, the count is the judge of an empty selection. */
    bool selects_itself = rule->action->selects_itself && !rule->match && !(limits(&own) && limits(outer)) &&
                          (!rule->expect || !limits(call.selector));
    if (!selects_itself) {
        call.nodes = nodes_for_action(d, bound, &own);
    }
    if (selects_itself || call.nodes.count > 0 || !rule->action->selects_itself) {
        ORW_TRY(rule->action->run(&call));
    } else if (!context->explain) {
        orw_note(context->diags, rule->name, "matched nothing");
    }
    return check_rule_expectation(d, bound, call.count);
}

static orw_status drive_all(driver *d)
{
    orw_drive *drive = d->drive;
    for (const orw_bound_rule *bound = drive->rules.items; bound < drive->rules.items + drive->rules.count; bound++) {
        if (bound->rule->action) {
            ORW_TRY(replace_until_settled(d));
            ORW_TRY(run_action(d, bound));
        } else if (bound->rule->replace && !bound->rule->step_from) {
            add_entry(d, bound);
        }
    }
    ORW_TRY(replace_until_settled(d));
    orw_status status = ORW_OK;
    for (size_t i = 0; i < d->entries.count; i++) {
        const orw_tally *tally = &d->entries.items[i]->tally;
        orw_tally_report(tally, drive->context, drive->names_each);
        orw_status met = check_rule_expectation(d, d->entries.items[i]->bound, tally->fired);
        status = met > status ? met : status;
    }
    return status;
}

orw_status orw_drive_rules(orw_drive *drive)
{
    driver d = {.drive = drive, .arena = orw_arena_new(drive->context->arena)};
    d.scratch = orw_arena_new(d.arena);
    orw_status status = drive->rules.count ? drive_all(&d) : ORW_OK;
    orw_arena_free(d.arena);
    return status;
}

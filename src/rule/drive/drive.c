/* Running a list of rules: sweeps for those that replace, and the actions between them. */
#include "rule/drive/drive.h"

#include "base/escape.h"
#include "rule/drive/find.h"
#include "rule/drive/sweep.h"
#include "rule/load/params.h"

#include <inttypes.h>

static bool limits(const orw_selector *selector)
{
    return selector && !orw_selector_is_empty(selector);
}

/* The nodes that both selectors choose, or NULL if neither limits anything. */
static orw_map *select_nodes(orw_driver *driver, const orw_selector *first, const orw_selector *second)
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

static void add_entry(orw_driver *driver, const orw_bound_rule *bound)
{
    orw_rule_entry *added = ORW_NEW(driver->arena, orw_rule_entry);
    orw_selector own = orw_expand_selector(driver->arena, bound->rule->select, &bound->params);
    *added = (orw_rule_entry){bound, {.rule = bound->rule}, select_nodes(driver, driver->drive->selector, &own)};
    added->tally.is_selective = added->selected;

    ORW_PUSH(driver->arena, &driver->entries, added);
    orw_index_entry(driver, added);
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

static orw_status check_rule_expectation(const orw_driver *driver, const orw_bound_rule *bound, size_t count)
{
    driver->drive->context->matches += count;
    return orw_check_expectation(driver->drive->context, driver->drive->model, bound->rule->name, bound->rule->expect,
                                 &bound->params, count);
}

static orw_nodes nodes_for_action(orw_driver *driver, const orw_bound_rule *bound, const orw_selector *own)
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

static orw_status run_action(orw_driver *driver, const orw_bound_rule *bound)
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

static orw_status drive_all(orw_driver *driver)
{
    orw_drive *drive = driver->drive;
    for (const orw_bound_rule *bound = drive->rules.items; bound < drive->rules.items + drive->rules.count; bound++) {
        if (bound->rule->action) {
            ORW_TRY(orw_sweep_until_settled(driver));
            ORW_TRY(run_action(driver, bound));
        } else if (bound->rule->replace && !bound->rule->version_from) {
            add_entry(driver, bound);
        }
    }
    ORW_TRY(orw_sweep_until_settled(driver));
    orw_status status = ORW_OK;
    for (size_t i = 0; i < driver->entries.count; i++) {
        orw_tally *tally = &driver->entries.items[i]->tally;
        tally->tells_declined = drive->tells_declined;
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
    orw_driver driver = {.drive = drive, .arena = orw_arena_new(drive->context->arena)};
    driver.scratch = orw_arena_new(driver.arena);
    orw_status status = drive->rules.count ? drive_all(&driver) : ORW_OK;
    orw_arena_free(driver.arena);
    return status;
}

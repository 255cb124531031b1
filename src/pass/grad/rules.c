/* The rules of a differentiation: the caller's, then the built-in derivatives and decompositions. */
#include "base/escape.h"
#include "pass/grad/tape.h"
#include "rule/drive/drive.h"
#include "rule/load/params.h"

static orw_map *select_roots(const orw_tape *tape, const orw_bound_rule *bound)
{
    orw_selector selector = orw_expand_selector(tape->arena, bound->rule->select, &bound->params);
    if (orw_selector_is_empty(&selector)) {
        return NULL;
    }
    orw_nodes nodes = orw_select(tape->arena, tape->graph->model, &selector);
    orw_map *selected = ORW_NEW(tape->arena, orw_map);
    for (size_t i = 0; i < nodes.count; i++) {
        *orw_map_slot_pointer(tape->arena, selected, nodes.items[i]) = nodes.items[i];
    }
    return selected;
}

/* `with` is NULL for a built-in rule. */
static orw_status add_rule(orw_tape *tape, const orw_rule *rule, const orw_options *with)
{
    orw_diags *diags = tape->context->diags;
    if (!rule->is_derivative && (!rule->replace || rule->version_from || rule->is_approximate)) {
        if (with) {
            orw_note(diags, rule->name, "left out: `grad` runs only derivatives and exact replacements");
        }
        return ORW_OK;
    }
    orw_strings op_types = orw_rule_root_operators(tape->arena, rule);
    if (strcmp(op_types.items[0], ORW_ANY_OPERATOR) == 0) {
        orw_note(diags, rule->name, "left out: `grad` runs only rules that name their operators");
        return ORW_OK;
    }
    orw_tape_rule *added = ORW_NEW(tape->arena, orw_tape_rule);
    *added = (orw_tape_rule){.bound.rule = rule, .tally.rule = rule, .is_given = with != NULL};
    if (!with) {
        with = ORW_NEW(tape->arena, orw_options);
    }
    ORW_TRY(orw_bind_params(&added->bound.params, tape->arena, rule->params, with, rule->name, diags));
    ORW_TRY(orw_bind_params(&added->bound.params, tape->arena, rule->file->params, with, rule->name, diags));
    added->selected = select_roots(tape, &added->bound);
    for (size_t i = 0; i < op_types.count; i++) {
        void **slot = orw_map_slot(tape->arena, &tape->by_operator, op_types.items[i]);
        if (!*slot) {
            *slot = ORW_NEW(tape->arena, orw_tape_rules);
        }
        orw_tape_rules *alike = *slot;
        ORW_PUSH(tape->arena, alike, added);
    }
    ORW_PUSH(tape->arena, &tape->rules, added);
    return ORW_OK;
}

orw_status orw_tape_load_rules(orw_tape *tape, const orw_differentiation *request)
{
    static const char *const packs[] = {"derivatives", "decompose", "einsum"};
    for (size_t i = 0; i < request->rules.count; i++) {
        ORW_TRY(add_rule(tape, request->rules.items[i], &request->with));
    }
    for (size_t i = 0; i < ORW_COUNT(packs); i++) {
        orw_found pack;
        ORW_TRY(orw_library_builtin(&pack, tape->context->library, packs[i], tape->context->diags));
        for (size_t k = 0; pack.file && k < pack.file->rules.count; k++) {
            ORW_TRY(add_rule(tape, pack.file->rules.items[k], NULL));
        }
    }
    return ORW_OK;
}

orw_tape_rules orw_tape_rules_for(const orw_tape *tape, const orw_node *node, bool derivatives)
{
    const orw_tape_rules *alike = orw_map_get(&tape->by_operator, node->op_type);
    orw_tape_rules found = {0};
    for (size_t i = 0; alike && i < alike->count; i++) {
        orw_tape_rule *entry = alike->items[i];
        if (entry->bound.rule->is_derivative == derivatives && orw_rule_may_match(entry->bound.rule, node) &&
            (!entry->selected || orw_map_get_pointer(entry->selected, node))) {
            ORW_PUSH(tape->scratch, &found, entry);
        }
    }
    return found;
}

static void report_rule(const orw_tape *tape, const orw_tape_rule *entry)
{
    const orw_rule *rule = entry->bound.rule;
    size_t fired = entry->tally.fired;
    if (rule->is_derivative && fired > 0 && (entry->is_given || rule->assumes || tape->context->explain)) {
        orw_note(tape->context->diags, rule->name, "differentiated %zu node%s%s%s", fired, orw_plural(fired),
                 rule->assumes ? ", assuming that " : "", rule->assumes ? rule->assumes : "");
    }
    if (entry->is_given || fired > 0 || entry->tally.missed > 0) {
        orw_tally_report(&entry->tally, tape->context, entry->is_given && !rule->file->is_builtin);
    }
}

orw_status orw_tape_report_rules(const orw_tape *tape, orw_differentiation *request)
{
    orw_status status = ORW_OK;
    for (size_t i = 0; i < tape->rules.count; i++) {
        const orw_tape_rule *entry = tape->rules.items[i];
        const orw_rule *rule = entry->bound.rule;
        report_rule(tape, entry);
        request->fired += entry->is_given ? entry->tally.fired : 0;
        if (orw_check_expectation(tape->context, tape->graph->model, rule->name, rule->expect, &entry->bound.params,
                                  entry->tally.fired) != ORW_OK) {
            status = ORW_REFUSED;
        }
    }
    return status;
}

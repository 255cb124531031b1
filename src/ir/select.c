/* Selectors. */
#include "ir/select.h"

#include "base/suggest.h"

#include <fnmatch.h>
#include <string.h>

typedef enum field {
    NODE,
    OP,
    DOMAIN,
    VALUE,
    FIELD_COUNT
} field;

typedef struct entry {
    field field;
    const char *text;
    bool is_exact, matched;
} entry;

typedef ORW_VEC(entry) entries;

bool orw_selector_is_empty(const orw_selector *selector)
{
    return selector->nodes.count + selector->ops.count + selector->domains.count + selector->values.count == 0;
}

bool orw_glob_matches(const char *pattern, const char *name)
{
    return strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
}

/* The names that a node answers to in a field, by index, and then NULL. */
static const char *answer(orw_arena *scratch, const orw_node *node, field which, size_t index)
{
    if (which == VALUE) {
        if (index >= node->output_count) {
            return NULL;
        }
        return node->outputs[index] ? node->outputs[index]->name : "";
    }
    if (index == 0) {
        if (which == NODE) {
            return orw_node_label(scratch, node);
        }
        return which == OP ? node->op_type : orw_domain_label(node->domain);
    }
    if (index == 1 && which == NODE && (node->graph->parent || node->graph->function)) {
        return orw_node_path(scratch, node);
    }
    if (index == 1 && which == OP && *node->domain) {
        return orw_operator_label(scratch, node->domain, node->op_type, "");
    }
    return NULL;
}

static bool entry_matches(orw_arena *scratch, const entry *wanted, const orw_node *node, bool exactly)
{
    const char *name;
    for (size_t i = 0; (name = answer(scratch, node, wanted->field, i)); i++) {
        if (*name && (exactly ? strcmp(wanted->text, name) == 0 : orw_glob_matches(wanted->text, name))) {
            return true;
        }
    }
    return false;
}

static entries prepare(orw_arena *arena, orw_arena *scratch, const orw_model *model, const orw_selector *selector)
{
    const orw_strings *lists[FIELD_COUNT] = {&selector->nodes, &selector->ops, &selector->domains, &selector->values};
    entries all = {0};
    for (field which = NODE; which < FIELD_COUNT; which++) {
        for (size_t i = 0; i < lists[which]->count; i++) {
            const char *text = lists[which]->items[i];
            entry wanted = {which, which == DOMAIN ? orw_domain_label(text) : text, !strpbrk(text, "*?[\\"), false};
            for (orw_node *node = orw_model_first(model); node && !wanted.is_exact; node = orw_model_next(node)) {
                wanted.is_exact = entry_matches(scratch, &wanted, node, true);
                orw_arena_reset(scratch);
            }
            ORW_PUSH(arena, &all, wanted);
        }
    }
    return all;
}

static orw_nodes choose(orw_arena *arena, const orw_model *model, const orw_selector *selector, entries *all)
{
    orw_arena *scratch = orw_arena_new(arena);
    orw_nodes chosen = {0};
    *all = prepare(arena, scratch, model, selector);
    for (orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        unsigned asked = 0;
        unsigned met = 0;
        for (size_t i = 0; i < all->count; i++) {
            entry *wanted = &all->items[i];
            asked |= 1U << wanted->field;
            if (entry_matches(scratch, wanted, node, wanted->is_exact)) {
                met |= 1U << wanted->field;
                wanted->matched = true;
            }
        }
        if (met == asked) {
            ORW_PUSH(arena, &chosen, node);
        }
        orw_arena_reset(scratch);
    }
    orw_arena_free(scratch);
    return chosen;
}

orw_nodes orw_select(orw_arena *arena, const orw_model *model, const orw_selector *selector)
{
    entries all;
    return choose(arena, model, selector, &all);
}

static void report_unmatched(orw_arena *arena, const orw_model *model, const entry *wanted, orw_diags *diags)
{
    static const char *const phrases[FIELD_COUNT] = {"no node is named", "no node has the operator",
                                                     "no node is in domain", "no node has an output named"};
    orw_nearest nearest = {.typed = wanted->text};
    for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        const char *name;
        for (size_t i = 0; (name = answer(arena, node, wanted->field, i)); i++) {
            orw_nearest_offer(&nearest, name);
        }
    }
    orw_diag *diag = orw_error(diags, "no-such-node", model->path, "%s '%s'", phrases[wanted->field], wanted->text);
    orw_diag_help(diag, "`onnxrw print` shows every node");
    orw_diag_suggest(diag, nearest.best);
}

orw_status orw_select_strictly(orw_nodes *out, orw_arena *arena, const orw_model *model, const orw_selector *selector,
                               orw_diags *diags)
{
    entries all;
    orw_status status = ORW_OK;
    *out = choose(arena, model, selector, &all);
    for (size_t i = 0; i < all.count; i++) {
        if (!all.items[i].matched) {
            report_unmatched(arena, model, &all.items[i], diags);
            status = ORW_REFUSED;
        }
    }
    if (status == ORW_OK && out->count == 0) {
        orw_error(diags, "no-such-node", model->path, "no node meets all parts of the selection at once");
        status = ORW_REFUSED;
    }
    return status;
}

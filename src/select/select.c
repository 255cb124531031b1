/* Finds the nodes that a selector chooses, and says which of its entries choose none. */
#include "select/select.h"

#include "base/suggest.h"
#include "os/words.h"
#include "select/modules.h"

#include <string.h>

typedef enum field {
    NODE,
    OP,
    DOMAIN,
    VALUE,
    SCOPE
} field;

typedef struct entry {
    field field;
    const char *text;
    bool is_exact, matched;
} entry;

typedef struct entries {
    entry *items;
    size_t count, capacity;
    orw_modules modules; /* empty unless an entry is a scope */
} entries;

bool orw_selector_is_empty(const orw_selector *selector)
{
    return selector->nodes.count + selector->ops.count + selector->domains.count + selector->values.count +
               selector->scopes.count ==
           0;
}

bool orw_glob_matches(const char *pattern, const char *name)
{
    return strcmp(pattern, name) == 0 || orw_fits_glob(pattern, name);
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
    const orw_strings *lists[SCOPE] = {&selector->nodes, &selector->ops, &selector->domains, &selector->values};
    entries all = {0};
    for (field which = NODE; which < SCOPE; which++) {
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
    for (size_t i = 0; i < selector->scopes.count; i++) {
        ORW_PUSH(arena, &all, (entry){.field = SCOPE, .text = orw_module_glob(arena, selector->scopes.items[i])});
    }
    if (selector->scopes.count > 0) {
        all.modules = orw_model_modules(arena, model);
    }
    return all;
}

static bool entry_chooses(orw_arena *scratch, const entries *all, const entry *wanted, const orw_node *node)
{
    if (wanted->field == SCOPE) {
        return orw_module_matching(scratch, wanted->text, orw_node_module(&all->modules, node)) != NULL;
    }
    return entry_matches(scratch, wanted, node, wanted->is_exact);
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
            if (entry_chooses(scratch, all, wanted, node)) {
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
    static const char *const phrases[SCOPE] = {"no node is named", "no node has the operator", "no node is in domain",
                                               "no node has an output named"};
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

static void report_unknown_scope(orw_arena *arena, const orw_model *model, const orw_strings *names, const char *glob,
                                 orw_diags *diags)
{
    orw_diag *diag = orw_error(diags, "no-such-node", model->path, "no node is in the scope '%s'", glob);
    if (names->count == 0) {
        orw_diag_help(diag, "the model has no scopes: its nodes have neither paths as names nor dynamo's metadata");
        return;
    }
    orw_diag_help(diag, "`onnxrw info --cost` lists the scopes, such as '%s'", names->items[names->count / 2]);
    const char *anywhere = orw_format(arena, "*.%s", glob);
    orw_nearest nearest = {.typed = glob};
    for (size_t i = 0; i < names->count; i++) {
        if (orw_glob_matches(anywhere, names->items[i])) {
            orw_diag_suggest(diag, anywhere);
            return;
        }
        orw_nearest_offer(&nearest, names->items[i]);
    }
    orw_diag_suggest(diag, nearest.best);
}

orw_status orw_select_strictly(orw_nodes *out, orw_arena *arena, const orw_model *model, const orw_selector *selector,
                               orw_diags *diags)
{
    entries all;
    orw_status status = ORW_OK;
    *out = choose(arena, model, selector, &all);
    for (size_t i = 0; i < all.count; i++) {
        const entry *wanted = &all.items[i];
        if (wanted->matched) {
            continue;
        }
        if (wanted->field == SCOPE) {
            report_unknown_scope(arena, model, &all.modules.names, wanted->text, diags);
        } else {
            report_unmatched(arena, model, wanted, diags);
        }
        status = ORW_REFUSED;
    }
    if (status == ORW_OK && out->count == 0) {
        orw_error(diags, "no-such-node", model->path, "no node meets all parts of the selection at once");
        status = ORW_REFUSED;
    }
    return status;
}

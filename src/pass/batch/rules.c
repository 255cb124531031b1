/* The rules of batching: the caller's, then the built-in ones, then replacements that open a compound node. */
#include "pass/batch/batcher.h"

#include "rule/load/action_block.h"
#include "rule/load/params.h"

static orw_status run_batch(orw_action_call *call)
{
    orw_note(call->context->diags, call->rule, "left out: only `edit --batch` runs it");
    return ORW_OK;
}

/* The bodies come first, in the order of orw_batch_form. */
static const char *const keys[] = {"stacked", "joined", "common", "inputs", NULL};

const orw_action orw_action_batch = {.name = "batch", .keys = keys, .run = run_batch};

static orw_status load_inputs(const orw_batcher *batcher, orw_batch_rule *entry)
{
    const orw_rule *rule = entry->bound.rule;
    const orw_yaml *inputs = orw_yaml_get(rule->action_options, "inputs");
    orw_diags *diags = batcher->context->diags;
    if (!rule->match || orw_yaml_count(inputs) == 0 || rule->select) {
        orw_yaml_error(diags, rule->source, "bad-rule", "a `batch` rule has a `match` and `inputs`, and no `select`");
        return ORW_FAILED;
    }
    for (size_t i = 0; i < orw_yaml_count(inputs); i++) {
        const orw_yaml *name = orw_yaml_item(inputs, i);
        int variable = orw_rule_variable(rule, name->text);
        bool is_repeated = false;
        for (size_t k = 0; k < entry->inputs.count; k++) {
            is_repeated |= entry->inputs.items[k] == variable;
        }
        if (variable < 0 || rule->variables.items[variable].statement) {
            orw_yaml_error(diags, name, "unbound-name", "`match` has no input '%s'", name->text);
            return ORW_FAILED;
        }
        if (!is_repeated) {
            ORW_PUSH(batcher->arena, &entry->inputs, variable);
        }
    }
    return ORW_OK;
}

/* A rule with a body builds the node anew, so it matches as a replacement does, which drops nothing unseen. */
static orw_status load_body(const orw_batcher *batcher, orw_batch_rule *entry)
{
    orw_context *context = batcher->context;
    const orw_yaml *body = NULL;
    for (orw_batch_form form = ORW_BATCH_STACKED; form <= ORW_BATCH_COMMON; form++) {
        const orw_yaml *option = orw_yaml_get(entry->bound.rule->action_options, keys[form]);
        if (option && body) {
            orw_yaml_error(context->diags, option->key, "bad-rule",
                           "`batch` takes one of `stacked`, `joined` and `common`");
            return ORW_FAILED;
        }
        if (option) {
            body = option;
            entry->form = form;
        }
    }
    if (!body) {
        return ORW_OK;
    }
    orw_rule *rule = orw_copy(batcher->arena, entry->bound.rule, sizeof *rule);
    rule->variables.items =
        orw_copy(batcher->arena, rule->variables.items, rule->variables.count * sizeof *rule->variables.items);
    ORW_TRY(orw_load_action_block(&entry->body, context->library, rule, body, context->diags));
    rule->action = NULL;
    rule->replace = entry->body;
    entry->bound.rule = rule;
    return ORW_OK;
}

static orw_status add_rule(orw_batcher *batcher, const orw_rule *rule, bool is_given)
{
    orw_diags *diags = batcher->context->diags;
    bool opens = rule->replace && !rule->version_from && !rule->is_approximate && !rule->select && !rule->retypes &&
                 rule->match->statements.count == 1;
    if (rule->action != &orw_action_batch && !opens) {
        if (is_given) {
            orw_note(diags, rule->name, "left out: --batch runs only `batch` rules and exact replacements of one node");
        }
        return ORW_OK;
    }
    orw_batch_rule *entry = ORW_NEW(batcher->arena, orw_batch_rule);
    *entry = (orw_batch_rule){.bound.rule = rule, .is_given = is_given, .opens = opens};
    ORW_TRY(orw_bind_params(&entry->bound.params, batcher->arena, rule->params, NULL, rule->name, diags));
    ORW_TRY(orw_bind_params(&entry->bound.params, batcher->arena, rule->file->params, NULL, rule->name, diags));
    if (!opens) {
        ORW_TRY(load_inputs(batcher, entry));
        ORW_TRY(load_body(batcher, entry));
    }
    ORW_PUSH(batcher->arena, &batcher->rules, entry);
    return ORW_OK;
}

orw_status orw_batcher_load_rules(orw_batcher *batcher)
{
    static const char *const packs[] = {"batching", "decompose", "einsum"};
    for (size_t i = 0; i < batcher->request->rules.count; i++) {
        ORW_TRY(add_rule(batcher, batcher->request->rules.items[i], true));
    }
    for (size_t i = 0; i < ORW_COUNT(packs); i++) {
        orw_found pack;
        ORW_TRY(orw_library_builtin(&pack, batcher->context->library, packs[i], batcher->context->diags));
        for (size_t k = 0; pack.file && k < pack.file->rules.count; k++) {
            ORW_TRY(add_rule(batcher, pack.file->rules.items[k], false));
        }
    }
    return ORW_OK;
}

const orw_batch_rules *orw_batcher_rules_for(orw_batcher *batcher, const orw_node *node)
{
    orw_batch_rules *found = orw_map_get(&batcher->by_operator, node->op_type);
    if (found) {
        return found;
    }
    found = ORW_NEW(batcher->arena, orw_batch_rules);
    *orw_map_slot(batcher->arena, &batcher->by_operator, node->op_type) = found;
    int64_t opset = orw_graph_opset(batcher->model->graph, "");
    for (size_t i = 0; i < batcher->rules.count; i++) {
        const orw_rule *rule = batcher->rules.items[i]->bound.rule;
        if (rule->highest_opset && rule->highest_opset < opset) {
            continue; /* it cannot fit, and a refusal would give that as the reason */
        }
        orw_strings roots = orw_rule_root_operators(batcher->scratch, rule);
        if (orw_strings_have(&roots, node->op_type) || orw_strings_have(&roots, ORW_ANY_OPERATOR)) {
            ORW_PUSH(batcher->arena, found, batcher->rules.items[i]);
        }
    }
    return found;
}

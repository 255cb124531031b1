/* Loading one rule. */
#include "rule/load/load.h"

#include "rule/load/params.h"
#include "rule/load/parser.h"

#include <string.h>

/* `opset` is the one whose operators the block means, or 0 for the highest at which the rule holds. */
static orw_resolver resolver_for(const orw_loader *loader, orw_rule *rule, int64_t opset)
{
    orw_resolver resolver = orw_loader_resolver(loader);
    resolver.rule = rule;
    resolver.opset = opset ? opset : rule->highest_opset;
    return resolver;
}

static orw_rule *new_rule(const orw_loader *loader)
{
    orw_rule *rule = ORW_NEW(loader->arena, orw_rule);
    rule->file = loader->file;

    return rule;
}

/* What a pattern that only finds nodes has in place of an action. */
static const orw_action finding = {.name = "find"};

static orw_status load_match(const orw_loader *loader, orw_rule *rule, const orw_yaml *match, const orw_yaml *where)
{
    orw_resolver resolver = resolver_for(loader, rule, rule->version_from);
    orw_block *block;
    ORW_TRY(orw_load_block(&block, loader, match));
    ORW_TRY(orw_resolve_pattern(&resolver, block));
    if (where) {
        resolver.opset = 0;
        ORW_TRY(orw_load_block(&block, loader, where));
        ORW_TRY(orw_resolve_value(&resolver, block, NULL));
        rule->where = block;
    }
    return ORW_OK;
}

orw_status orw_load_pattern(const orw_rule **out, const orw_loader *loader, const orw_yaml *match,
                            const orw_yaml *where)
{
    orw_rule *rule = new_rule(loader);
    rule->name = match->text;
    rule->action = &finding;
    *out = rule;
    return load_match(loader, rule, match, where);
}

static orw_status load_opsets(const orw_loader *loader, orw_rule *rule)
{
    static const char *const keys[] = {"from", "to", NULL};
    const orw_yaml *range = orw_yaml_get(rule->source, "opset");
    const orw_yaml *step = orw_yaml_get(rule->source, "step");
    int64_t *bounds[] = {&rule->lowest_opset, &rule->highest_opset};
    for (size_t i = 0; i < orw_yaml_count(range) && i < ORW_COUNT(bounds); i++) {
        const orw_yaml *bound = orw_yaml_item(range, i);
        if (bound->kind != ORW_YAML_NULL) {
            ORW_TRY(orw_yaml_count_value(bounds[i], bound, loader->diags));
        }
    }
    if (range && (orw_yaml_count(range) != 2 || (rule->highest_opset && rule->highest_opset < rule->lowest_opset))) {
        orw_yaml_error(loader->diags, range, "bad-value",
                       "`opset` takes the lowest and the highest, as in [13, 17] or [13, null]");
        return ORW_FAILED;
    }
    if (!step) {
        return ORW_OK;
    }
    ORW_TRY(orw_yaml_expect_map(step, "`step`", keys, loader->diags));
    ORW_TRY(orw_yaml_count_value(&rule->version_from, orw_yaml_get(step, "from"), loader->diags));
    ORW_TRY(orw_yaml_count_value(&rule->version_to, orw_yaml_get(step, "to"), loader->diags));
    if (!rule->version_from || !rule->version_to || !orw_yaml_get(rule->source, "replace")) {
        orw_yaml_error(loader->diags, step, "bad-value", "a version step needs `from`, `to` and a `replace`");
        return ORW_FAILED;
    }
    return ORW_OK;
}

static orw_status load_imports(const orw_loader *loader, orw_rule *rule, const orw_yaml *node)
{
    if (node) {
        ORW_TRY(orw_yaml_expect(node, ORW_YAML_MAP, loader->diags));
    }
    for (size_t i = 0; node && i < node->items.count; i++) {
        orw_import import = {.domain = orw_canonical_domain(node->items.items[i]->key->text)};
        ORW_TRY(orw_yaml_count_value(&import.version, node->items.items[i], loader->diags));
        ORW_PUSH(loader->arena, &rule->imports, import);
    }
    return ORW_OK;
}

static orw_status load_model_text(const orw_text **out, const orw_loader *loader, const orw_yaml *node)
{
    if (node) {
        ORW_TRY(orw_yaml_expect(node, ORW_YAML_SCALAR, loader->diags));
        *out = orw_yaml_source(loader->arena, node);
    }
    return ORW_OK;
}

static orw_status load_example(const orw_loader *loader, orw_rule *rule, const orw_yaml *node)
{
    static const char *const keys[] = {"model", "fires", "opset", "same_as", "with", NULL};
    orw_example example = {.fires = true};
    const orw_yaml *model = orw_yaml_get(node, "model");
    if (node->kind == ORW_YAML_MAP) {
        ORW_TRY(orw_yaml_expect_map(node, "an example", keys, loader->diags));
    }
    ORW_TRY(load_model_text(&example.model, loader, model ? model : node));
    ORW_TRY(load_model_text(&example.expected, loader, orw_yaml_get(node, "same_as")));
    ORW_TRY(orw_yaml_bool(&example.fires, orw_yaml_get(node, "fires"), loader->diags));
    ORW_TRY(orw_yaml_count_value(&example.opset, orw_yaml_get(node, "opset"), loader->diags));
    ORW_TRY(orw_load_options(loader, orw_yaml_get(node, "with"), NULL));
    example.with = orw_expand_options(loader->arena, orw_yaml_get(node, "with"), NULL);
    ORW_PUSH(loader->arena, &rule->examples, example);
    return ORW_OK;
}

static orw_status load_derivatives(const orw_loader *loader, orw_rule *rule, const orw_yaml *node)
{
    const orw_assignees *outputs = &orw_rule_root(rule)->assignees;
    orw_resolver resolver = resolver_for(loader, rule, 0);
    orw_strings gradients = {0};
    for (size_t i = 0; i < outputs->count; i++) {
        ORW_PUSH(loader->arena, &gradients, orw_format(loader->arena, "%s_grad", outputs->items[i].name));
    }
    ORW_TRY(orw_yaml_expect(node, ORW_YAML_MAP, loader->diags));
    for (size_t i = 0; i < node->items.count; i++) {
        const orw_yaml *entry = node->items.items[i];
        int variable = orw_rule_variable(rule, entry->key->text);
        if (variable < 0 || rule->variables.items[variable].statement) {
            orw_yaml_error(loader->diags, entry->key, "unbound-name", "`match` has no input '%s'", entry->key->text);
            return ORW_FAILED;
        }
        orw_block *block;
        ORW_TRY(orw_load_block(&block, loader, entry));
        ORW_TRY(orw_resolve_value(&resolver, block, &gradients));
        ORW_PUSH(loader->arena, &rule->derivatives, (orw_derivative){variable, block});
    }
    rule->is_derivative = true;
    return ORW_OK;
}

static orw_status load_action_options(const orw_loader *loader, orw_rule *rule, const orw_yaml *node)
{
    bool enabled = true;
    if (node->kind == ORW_YAML_MAP) {
        rule->action_options = node;
        ORW_TRY(orw_yaml_expect_map(node, orw_format(loader->arena, "`%s`", node->key->text), rule->action->keys,
                                    loader->diags));
        return orw_load_options(loader, node, rule->params);
    }
    ORW_TRY(orw_yaml_bool(&enabled, node, loader->diags));
    if (!enabled) {
        orw_yaml_error(loader->diags, node, "bad-value",
                       "`%s` takes true or a map of options; remove the rule to turn it off", node->key->text);
        return ORW_FAILED;
    }
    return ORW_OK;
}

static orw_status find_action(const orw_yaml **out, const orw_loader *loader, orw_rule *rule)
{
    static const char *const plain_keys[] = {"name",   "aliases", "retypes", "doc",      "params",  "match",
                                             "where",  "select",  "opset",   "step",     "imports", "approximate",
                                             "shared", "assumes", "expect",  "examples", "replace", "grad"};
    enum {
        FIRST_ACTION = ORW_COUNT(plain_keys) - 2
    };
    orw_strings keys = {0};
    for (size_t i = 0; i < ORW_COUNT(plain_keys); i++) {
        ORW_PUSH(loader->arena, &keys, plain_keys[i]);
    }
    for (const orw_action *const *action = loader->library->actions; *action; action++) {
        ORW_PUSH(loader->arena, &keys, (*action)->name);
        if (orw_yaml_get(rule->source, (*action)->name)) {
            rule->action = *action;
        }
    }
    ORW_PUSH(loader->arena, &keys, NULL);
    ORW_TRY(orw_yaml_expect_map(rule->source, "a rule", keys.items, loader->diags));
    *out = NULL;
    for (const char **key = keys.items + FIRST_ACTION; *key; key++) {
        const orw_yaml *node = orw_yaml_get(rule->source, *key);
        if (node && *out) {
            orw_yaml_error(loader->diags, node->key, "bad-rule", "a rule has one action, but this has `%s` and `%s`",
                           (*out)->key->text, *key);
            return ORW_FAILED;
        }
        if (node) {
            *out = node;
        }
    }
    return ORW_OK;
}

static orw_status load_details(const orw_loader *loader, orw_rule *rule)
{
    const orw_yaml *node = rule->source;
    const orw_yaml *examples = orw_yaml_get(node, "examples");
    rule->doc = orw_yaml_text(node, "doc");
    rule->params = orw_yaml_get(node, "params");
    rule->select = orw_yaml_get(node, "select");
    ORW_TRY(orw_yaml_string(&rule->name, orw_yaml_get(node, "name"), loader->diags));
    ORW_TRY(orw_yaml_string(&rule->assumes, orw_yaml_get(node, "assumes"), loader->diags));
    ORW_TRY(orw_yaml_bool(&rule->is_approximate, orw_yaml_get(node, "approximate"), loader->diags));
    ORW_TRY(orw_yaml_bool(&rule->allows_shared, orw_yaml_get(node, "shared"), loader->diags));
    ORW_TRY(orw_yaml_bool(&rule->retypes, orw_yaml_get(node, "retypes"), loader->diags));
    ORW_TRY(orw_yaml_names(&rule->aliases, loader->arena, orw_yaml_get(node, "aliases"), loader->diags));
    ORW_TRY(orw_load_params(loader, rule->params));
    ORW_TRY(orw_load_select(loader, rule->select, rule->params));
    rule->expect = orw_yaml_get(node, "expect");
    ORW_TRY(orw_load_expect(loader, rule->expect, rule->params));
    ORW_TRY(load_imports(loader, rule, orw_yaml_get(node, "imports")));
    for (size_t i = 0; i < orw_yaml_count(examples); i++) {
        ORW_TRY(load_example(loader, rule, orw_yaml_item(examples, i)));
    }
    return load_opsets(loader, rule);
}

orw_status orw_load_rule(const orw_rule **out, const orw_loader *loader, const orw_yaml *node)
{
    orw_rule *rule = new_rule(loader);
    const orw_yaml *match = orw_yaml_get(node, "match");
    const orw_yaml *where = orw_yaml_get(node, "where");
    const orw_yaml *action;
    *out = rule;
    rule->source = node;
    ORW_TRY(find_action(&action, loader, rule));
    ORW_TRY(load_details(loader, rule));
    if (!rule->name || !action || (!match && (where || !rule->action))) {
        const char *missing = action ? "`match`" : "an action, such as `replace`";
        orw_yaml_error(loader->diags, node, "missing-key", "this rule needs %s", rule->name ? missing : "a `name`");
        return ORW_FAILED;
    }
    if (match) {
        ORW_TRY(load_match(loader, rule, match, where));
    }
    if (rule->action) {
        return load_action_options(loader, rule, action);
    }
    if (action == orw_yaml_get(node, "grad")) {
        return load_derivatives(loader, rule, action);
    }
    orw_block *replace;
    orw_resolver resolver = resolver_for(loader, rule, rule->version_to);
    ORW_TRY(orw_load_block(&replace, loader, action));
    return orw_resolve_replacement(&resolver, replace);
}

static orw_status parse_part(orw_block **out, const orw_loader *loader, const orw_text *whole, size_t start, size_t end)
{
    uint32_t *offsets = ORW_ARRAY(loader->arena, uint32_t, end - start + 1);
    for (size_t i = start; i <= end; i++) {
        offsets[i - start] = (uint32_t)i;
    }
    orw_text *text = ORW_NEW(loader->arena, orw_text);
    *text = (orw_text){{whole->content.data + start, end - start}, whole->file, whole->content, offsets};
    orw_lexer lexer = orw_lexer_start(loader->arena, text, loader->diags);
    *out = orw_parse_block(&lexer);
    return *out ? ORW_OK : ORW_FAILED;
}

orw_status orw_rule_parse_line(const orw_rule **out, orw_library *library, const char *label, const char *line,
                               bool replaces, orw_diags *diags)
{
    orw_loader loader = {library->arena, library, diags, NULL};
    orw_text text = {.content = {orw_strdup(loader.arena, line), strlen(line)},
                     .file = orw_strdup(loader.arena, label)};
    size_t size = text.content.size;
    orw_token arrow = {.offset = size};
    orw_token where = {.offset = size};
    orw_lexer lexer = orw_lexer_start(loader.arena, &text, diags);
    for (; lexer.token.kind != ORW_TOKEN_END; orw_lexer_next(&lexer)) {
        if (replaces && lexer.token.kind == ORW_TOKEN_ARROW && !arrow.size) {
            arrow = lexer.token;
        }
        if (orw_lexer_at_word(&lexer, "where") && !where.size && orw_lexer_peek(&lexer, 1).kind != ORW_TOKEN_END) {
            where = lexer.token;
        }
    }
    if (replaces && !arrow.size) {
        orw_diag_help(orw_lexer_error(&lexer, size, "syntax", "a one-line rule needs '->' and a replacement"),
                      "write it as in 'Relu(X) -> Max(X, 0)'");
    }
    if (lexer.failed) {
        return ORW_FAILED;
    }
    orw_rule *rule = new_rule(&loader);
    orw_resolver resolver = resolver_for(&loader, rule, 0);
    orw_block *block;
    *out = rule;
    rule->name = text.content.data;
    rule->action = replaces ? NULL : &finding;
    ORW_TRY(parse_part(&block, &loader, &text, 0, where.offset < arrow.offset ? where.offset : arrow.offset));
    ORW_TRY(orw_resolve_pattern(&resolver, block));
    if (where.size) {
        ORW_TRY(parse_part(&block, &loader, &text, where.offset + where.size,
                           where.offset < arrow.offset ? arrow.offset : size));
        ORW_TRY(orw_resolve_value(&resolver, block, NULL));
        rule->where = block;
    }
    if (!replaces) {
        return ORW_OK;
    }
    ORW_TRY(parse_part(&block, &loader, &text, arrow.offset + arrow.size,
                       arrow.offset < where.offset ? where.offset : size));
    return orw_resolve_replacement(&resolver, block);
}

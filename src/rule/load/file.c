/* Loading the top level of a rule file: includes, macros, params, steps. */
#include "rule/load/load.h"

#include "os/file.h"
#include "rule/load/params.h"
#include "rule/load/parser.h"

#include <inttypes.h>
#include <string.h>

enum {
    FORMAT_VERSION = 1
};

orw_resolver orw_loader_resolver(const orw_loader *loader)
{
    return (orw_resolver){
        .arena = loader->arena, .diags = loader->diags, .questions = loader->library->questions, .file = loader->file};
}

orw_status orw_load_block(orw_block **out, const orw_loader *loader, const orw_yaml *node)
{
    ORW_TRY(orw_yaml_expect(node, ORW_YAML_SCALAR, loader->diags));
    orw_lexer lexer = orw_lexer_start(loader->arena, orw_yaml_source(loader->arena, node), loader->diags);
    *out = orw_parse_block(&lexer);
    return *out ? ORW_OK : ORW_FAILED;
}

static orw_status load_option_value(const orw_loader *loader, const orw_yaml *value, const orw_yaml *params)
{
    const char *text;
    const char *name = orw_param_reference(value);
    ORW_TRY(orw_yaml_string(&text, value, loader->diags));
    if (name && !orw_yaml_get(params, name) && !orw_yaml_get(loader->file->params, name)) {
        orw_diag_help(orw_yaml_error(loader->diags, value, "unknown-param", "there is no param '%s' here", name),
                      "declare it, as in `params: {%s: null}`", name);
        return ORW_FAILED;
    }
    return ORW_OK;
}

orw_status orw_load_options(const orw_loader *loader, const orw_yaml *node, const orw_yaml *params)
{
    if (!node) {
        return ORW_OK;
    }
    ORW_TRY(orw_yaml_expect(node, ORW_YAML_MAP, loader->diags));
    for (size_t i = 0; i < node->items.count; i++) {
        const orw_yaml *entry = node->items.items[i];
        if (entry->kind == ORW_YAML_NULL || entry->kind == ORW_YAML_SCALAR) {
            ORW_TRY(load_option_value(loader, entry, params));
        }
        for (size_t k = 0; k < entry->items.count; k++) {
            ORW_TRY(load_option_value(loader, entry->items.items[k], params));
        }
    }
    return ORW_OK;
}

orw_status orw_load_params(const orw_loader *loader, const orw_yaml *node)
{
    if (!node) {
        return ORW_OK;
    }
    ORW_TRY(orw_yaml_expect(node, ORW_YAML_MAP, loader->diags));
    for (size_t i = 0; i < node->items.count; i++) {
        ORW_TRY(orw_yaml_names(&(orw_strings){0}, loader->arena, node->items.items[i], loader->diags));
    }
    return ORW_OK;
}

orw_status orw_load_select(const orw_loader *loader, const orw_yaml *node, const orw_yaml *params)
{
    static const char *const keys[] = {"node", "op", "domain", "value", "scope", NULL};
    if (node) {
        ORW_TRY(orw_yaml_expect_map(node, "`select`", keys, loader->diags));
    }
    return orw_load_options(loader, node, params);
}

orw_status orw_load_expect(const orw_loader *loader, const orw_yaml *node, const orw_yaml *params)
{
    if (node && orw_param_reference(node)) {
        return load_option_value(loader, node, params);
    }
    return orw_read_expectation(&(int64_t){0}, node, loader->diags);
}

static void add_macro(const orw_loader *loader, const orw_macro *macro)
{
    void **slot = orw_map_slot(loader->arena, &loader->file->macros, macro->name);
    if (*slot != macro) {
        *slot = (void *)macro;
        ORW_PUSH(loader->arena, &loader->file->macro_list, macro);
    }
}

/* Loads the file, or the built-in, that a `use` or `include` names. Finding no such built-in is not an error. */
static orw_status load_other(orw_found *out, const orw_loader *loader, const orw_yaml *name)
{
    const char *text = "";
    ORW_TRY(orw_yaml_string(&text, name, loader->diags));
    *out = (orw_found){0};
    if (orw_looks_like_path(text)) {
        const char *path = orw_path_beside(loader->arena, loader->file, text);
        if (orw_library_read(&out->file, loader->library, path, loader->diags) != ORW_OK) {
            orw_yaml_error(loader->diags, name, "bad-use", "cannot use '%s'", text);
            return ORW_FAILED;
        }
    } else {
        ORW_TRY(orw_library_builtin(out, loader->library, text, loader->diags));
    }
    for (size_t i = 0; out->file && i < out->file->macro_list.count; i++) {
        add_macro(loader, out->file->macro_list.items[i]);
    }
    return ORW_OK;
}

static void add_rule(const orw_loader *loader, orw_map *seen, const orw_rule *rule)
{
    void **slot = orw_map_slot_pointer(loader->arena, seen, rule);
    if (!*slot) {
        *slot = (void *)rule;
        ORW_PUSH(loader->arena, &loader->file->rules, rule);
    }
}

static orw_status load_includes(const orw_loader *loader, const orw_yaml *node)
{
    orw_map seen = {0};
    for (size_t i = 0; i < orw_yaml_count(node); i++) {
        const orw_yaml *name = orw_yaml_item(node, i);
        orw_found found;
        ORW_TRY(load_other(&found, loader, name));
        if (!found.file) {
            orw_nearest nearest = {.typed = name->text};
            orw_library_offer_names(&nearest);
            orw_diag_suggest(orw_yaml_error(loader->diags, name, "unknown-rule",
                                            "there is no built-in rule or pack '%s'", name->text),
                             nearest.best);
            return ORW_FAILED;
        }
        if (found.rule) {
            add_rule(loader, &seen, found.rule);
            continue;
        }
        for (size_t k = 0; k < found.file->rules.count; k++) {
            add_rule(loader, &seen, found.file->rules.items[k]);
        }
    }
    return ORW_OK;
}

static orw_status load_macro(const orw_loader *loader, const orw_yaml *entry)
{
    orw_block *header;
    orw_block *body;
    ORW_TRY(orw_load_block(&header, loader, entry->key));
    const orw_expr *call = header->statements.items[0].value;
    orw_macro *macro = ORW_NEW(loader->arena, orw_macro);
    bool is_header = call->kind == ORW_EXPR_FUNCTION && header->statements.items[0].assignees.count == 0;
    for (size_t i = 0; is_header && i < call->operands.count; i++) {
        is_header = call->operands.items[i]->kind == ORW_EXPR_NAME;
        ORW_PUSH(loader->arena, &macro->parameters, call->operands.items[i]->name);
    }
    if (!is_header) {
        orw_yaml_error(loader->diags, entry->key, "bad-macro",
                       "a macro's key is a lower-case name and its parameters, as in \"square(X)\"");
        return ORW_FAILED;
    }
    ORW_TRY(orw_load_block(&body, loader, entry));
    orw_resolver resolver = orw_loader_resolver(loader);
    macro->name = call->name;
    ORW_TRY(orw_resolve_macro(&resolver, macro, body));
    add_macro(loader, macro);
    return ORW_OK;
}

static orw_status load_step(const orw_loader *loader, const orw_yaml *node)
{
    static const char *const keys[] = {"use", "with", "select", "expect", NULL};
    ORW_TRY(orw_yaml_expect_map(node, "a step", keys, loader->diags));
    orw_step step = {orw_yaml_get(node, "use"), orw_yaml_get(node, "with"), orw_yaml_get(node, "select"),
                     orw_yaml_get(node, "expect"), NULL};
    if (!step.use) {
        orw_yaml_error(loader->diags, node, "missing-key", "a step needs `use`, with a rule, a command or a file");
        return ORW_FAILED;
    }
    orw_found found;
    ORW_TRY(load_other(&found, loader, step.use));
    if (orw_looks_like_path(step.use->text)) {
        step.file = found.file;
    }
    ORW_TRY(orw_load_options(loader, step.with, NULL));
    ORW_TRY(orw_load_select(loader, step.select, NULL));
    ORW_TRY(orw_load_expect(loader, step.expect, NULL));
    ORW_PUSH(loader->arena, &loader->file->steps, step);
    return ORW_OK;
}

static orw_status load_own_rule(const orw_loader *loader, const orw_yaml *node)
{
    const orw_rule *rule;
    ORW_TRY(orw_load_rule(&rule, loader, node));
    ORW_PUSH(loader->arena, &loader->file->own_rules, rule);
    ORW_PUSH(loader->arena, &loader->file->rules, rule);
    return ORW_OK;
}

static orw_status load_each(const orw_loader *loader, const char *key, orw_yaml_kind kind,
                            orw_status (*load)(const orw_loader *, const orw_yaml *))
{
    const orw_yaml *node = orw_yaml_get(loader->file->root, key);
    if (node) {
        ORW_TRY(orw_yaml_expect(node, kind, loader->diags));
    }
    for (size_t i = 0; node && i < node->items.count; i++) {
        ORW_TRY(load(loader, node->items.items[i]));
    }
    return ORW_OK;
}

static orw_status take_name(const orw_loader *loader, orw_map *seen, const char *name, const orw_yaml *source)
{
    void **slot = orw_map_slot(loader->arena, seen, name);
    if (*slot) {
        orw_yaml_error(loader->diags, source, "repeated-name", "two rules are named '%s'", name);
        return ORW_FAILED;
    }
    *slot = (void *)source;
    return ORW_OK;
}

static orw_status check_names_differ(const orw_loader *loader)
{
    orw_map seen = {0};
    for (size_t i = 0; i < loader->file->own_rules.count; i++) {
        const orw_rule *rule = loader->file->own_rules.items[i];
        ORW_TRY(take_name(loader, &seen, rule->name, orw_yaml_get(rule->source, "name")));
        for (size_t k = 0; k < rule->aliases.count; k++) {
            ORW_TRY(take_name(loader, &seen, rule->aliases.items[k], orw_yaml_get(rule->source, "aliases")));
        }
    }
    return ORW_OK;
}

static orw_status check_version(const orw_loader *loader, const orw_yaml *node)
{
    int64_t version = FORMAT_VERSION;
    ORW_TRY(orw_yaml_count_value(&version, node, loader->diags));
    if (version != FORMAT_VERSION) {
        orw_diag_help(orw_yaml_error(loader->diags, node, "rule-version",
                                     "this file has rule format version %" PRId64 ", and this onnxrw reads version %d",
                                     version, FORMAT_VERSION),
                      "use a newer onnxrw");
        return ORW_FAILED;
    }
    return ORW_OK;
}

static orw_status check_references(const orw_loader *loader, const orw_yaml *node)
{
    for (size_t i = 0; i < node->items.count; i++) {
        ORW_TRY(check_references(loader, node->items.items[i]));
    }
    if (!orw_param_reference(node)) {
        return ORW_OK;
    }
    return load_option_value(loader, node, NULL);
}

static orw_status load_default_requirements(const orw_loader *loader, const orw_yaml *node)
{
    orw_options defaults = {0};
    if (orw_mentions_params(node)) {
        ORW_TRY(check_references(loader, node));
        if (orw_bind_params(&defaults, loader->arena, loader->file->params, NULL, "",
                            &(orw_diags){.arena = loader->arena}) != ORW_OK) {
            return ORW_OK;
        }
    }
    return orw_load_requirements(&loader->file->require, loader, orw_substitute_params(loader->arena, node, &defaults));
}

orw_status orw_file_requirements(const orw_requirements **out, orw_library *library, const orw_rule_file *file,
                                 const orw_options *with, orw_diags *diags)
{
    const orw_yaml *node = orw_yaml_get(file->root, "require");
    orw_options params = {0};
    *out = file->require;
    if (!orw_mentions_params(node)) {
        return ORW_OK;
    }
    ORW_TRY(orw_bind_params(&params, library->arena, file->params, with, file->path, diags));
    orw_loader loader = {library->arena, library, diags, orw_copy(library->arena, file, sizeof *file)};
    return orw_load_requirements(out, &loader, orw_substitute_params(library->arena, node, &params));
}

static orw_status load_top(const orw_loader *loader, const orw_yaml *root)
{
    static const char *const keys[] = {"versions", "version", "doc",   "include", "params",
                                       "define",   "rules",   "steps", "require", NULL};
    orw_rule_file *file = loader->file;
    ORW_TRY(check_version(loader, orw_yaml_get(root, "version")));
    /* Only the built-in table of version steps has the first key. */
    ORW_TRY(orw_yaml_expect_map(root, "a rule file", keys + (strcmp(file->path, "versions.yaml") != 0), loader->diags));
    file->doc = orw_yaml_text(root, "doc");
    file->params = orw_yaml_get(root, "params");
    ORW_TRY(orw_load_params(loader, file->params));
    ORW_TRY(load_includes(loader, orw_yaml_get(root, "include")));
    ORW_TRY(load_each(loader, "steps", ORW_YAML_LIST, load_step));
    ORW_TRY(load_each(loader, "define", ORW_YAML_MAP, load_macro));
    ORW_TRY(load_each(loader, "rules", ORW_YAML_LIST, load_own_rule));
    ORW_TRY(check_names_differ(loader));
    return load_default_requirements(loader, orw_yaml_get(root, "require"));
}

orw_status orw_rule_file_parse(orw_rule_file **out, orw_library *library, const char *path, orw_bytes content,
                               orw_diags *diags)
{
    orw_rule_file *file = *out = ORW_NEW(library->arena, orw_rule_file);
    const char *name = orw_path_name(path);
    const char *dot = strrchr(name, '.');
    file->path = orw_strdup(library->arena, path);
    file->stem = orw_strndup(library->arena, name, dot ? (size_t)(dot - name) : strlen(name));
    ORW_TRY(orw_yaml_parse(&file->root, library->arena, path, content, diags));
    return load_top(&(orw_loader){library->arena, library, diags, file}, file->root);
}

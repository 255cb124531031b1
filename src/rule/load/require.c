/* Loading `require`. */
#include "rule/load/load.h"

#include "op/row.h"

#include <string.h>

static orw_status load_operator(orw_strings *out, const orw_loader *loader, const orw_yaml *node)
{
    const char *name = "";
    ORW_TRY(orw_yaml_string(&name, node, loader->diags));
    if (strncmp(name, "ai.onnx.", 8) == 0 && !strchr(name + 8, '.')) {
        name += 8;
    }
    if (name == node->text && !strpbrk(name, ".*?[") && !orw_op_row_find("", name)) {
        orw_diag *diag = orw_yaml_error(loader->diags, node, "unknown-operator", "ai.onnx has no operator '%s'", name);
        orw_diag_help(diag, "write an operator of another domain as com.acme.%s", name);
        orw_diag_suggest(diag, orw_operator_nearest("", name));
        return ORW_FAILED;
    }
    ORW_PUSH(loader->arena, out, name);
    return ORW_OK;
}

static orw_status load_denial(orw_requirements *require, const orw_loader *loader, const orw_yaml *node)
{
    static const char *const keys[] = {"match", "where", "doc", NULL};
    if (node->kind != ORW_YAML_MAP && !strchr(node->text, '(')) {
        return load_operator(&require->denied_ops, loader, node);
    }
    if (node->kind == ORW_YAML_MAP) {
        ORW_TRY(orw_yaml_expect_map(node, "an entry of `deny`", keys, loader->diags));
    }
    const orw_yaml *match = orw_yaml_get(node, "match");
    const orw_rule *rule;
    ORW_TRY(orw_load_pattern(&rule, loader, match ? match : node, orw_yaml_get(node, "where")));
    ORW_PUSH(loader->arena, &require->denied_patterns, rule);
    return ORW_OK;
}

static orw_status load_type(orw_requirements *require, const orw_loader *loader, const orw_yaml *node)
{
    orw_dtype dtype = orw_dtype_named(node->text);
    if (!dtype) {
        orw_nearest nearest = {.typed = strcmp(node->text, "float32") == 0 ? "float" : node->text};
        for (orw_dtype other = 1; other < ORW_DTYPE_COUNT; other++) {
            orw_nearest_offer(&nearest, orw_dtype_name(other));
        }
        orw_diag_suggest(orw_yaml_error(loader->diags, node, "bad-value", "'%s' is not an element type", node->text),
                         nearest.best);
        return ORW_FAILED;
    }
    require->types |= UINT64_C(1) << dtype;
    return ORW_OK;
}

static orw_status load_allowed(orw_requirements *require, const orw_loader *loader, const orw_yaml *node)
{
    return load_operator(&require->ops, loader, node);
}

static orw_status load_domain(orw_requirements *require, const orw_loader *loader, const orw_yaml *node)
{
    return orw_yaml_names(&require->domains, loader->arena, node, loader->diags);
}

static orw_status load_lists(orw_requirements *require, const orw_loader *loader, const orw_yaml *node)
{
    static const struct {
        const char *key;
        orw_status (*load)(orw_requirements *, const orw_loader *, const orw_yaml *);
    } lists[] = {{"deny", load_denial}, {"ops", load_allowed}, {"domains", load_domain}, {"types", load_type}};
    for (size_t i = 0; i < ORW_COUNT(lists); i++) {
        const orw_yaml *list = orw_yaml_get(node, lists[i].key);
        if (list && i > 0 && orw_yaml_count(list) == 0) {
            orw_yaml_error(loader->diags, list->key, "bad-value", "`%s` lists all that is allowed, but is empty",
                           lists[i].key);
            return ORW_FAILED;
        }
        for (size_t k = 0; k < orw_yaml_count(list); k++) {
            ORW_TRY(lists[i].load(require, loader, orw_yaml_item(list, k)));
        }
    }
    return ORW_OK;
}

static orw_status load_avoided(orw_requirements *require, const orw_loader *loader, const orw_yaml *node)
{
    const orw_yaml *list = orw_yaml_get(node, "avoid");
    if (orw_yaml_count(list) == 0) {
        return ORW_OK;
    }
    orw_requirements *preferred = orw_copy(loader->arena, require, sizeof *require);
    preferred->denied_ops = (orw_strings){0};
    preferred->denied_patterns = (orw_rule_list){0};
    require->preferred = preferred;
    const orw_yaml *lists[] = {orw_yaml_get(node, "deny"), list};
    for (size_t i = 0; i < ORW_COUNT(lists); i++) {
        for (size_t k = 0; k < orw_yaml_count(lists[i]); k++) {
            ORW_TRY(load_denial(preferred, loader, orw_yaml_item(lists[i], k)));
        }
    }
    return ORW_OK;
}

orw_status orw_load_requirements(const orw_requirements **out, const orw_loader *loader, const orw_yaml *node)
{
    static const char *const keys[] = {"opset", "ir_version",    "domains",  "ops",   "deny", "functions",
                                       "types", "static_shapes", "max_rank", "avoid", NULL};
    if (!node) {
        return ORW_OK;
    }
    orw_requirements *require = ORW_NEW(loader->arena, orw_requirements);
    bool functions = true;
    *out = require;
    ORW_TRY(orw_yaml_expect_map(node, "`require`", keys, loader->diags));
    ORW_TRY(orw_yaml_count_value(&require->opset, orw_yaml_get(node, "opset"), loader->diags));
    ORW_TRY(orw_yaml_count_value(&require->ir_version, orw_yaml_get(node, "ir_version"), loader->diags));
    ORW_TRY(orw_yaml_count_value(&require->max_rank, orw_yaml_get(node, "max_rank"), loader->diags));
    ORW_TRY(orw_yaml_bool(&functions, orw_yaml_get(node, "functions"), loader->diags));
    ORW_TRY(orw_yaml_bool(&require->needs_static_shapes, orw_yaml_get(node, "static_shapes"), loader->diags));
    require->forbids_functions = !functions;
    ORW_TRY(load_lists(require, loader, node));
    return load_avoided(require, loader, node);
}

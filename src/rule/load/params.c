/* Binding and expanding params. */
#include "rule/load/params.h"

#include <string.h>

const char *orw_param_reference(const orw_yaml *node)
{
    const char *name = node->text + 1;
    bool is_reference = node->text[0] == '$' && *name &&
                        !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")];
    return is_reference ? name : NULL;
}

static size_t add_values(orw_arena *arena, orw_options *out, const char *key, const orw_options *from, const char *name)
{
    size_t before = out->count;
    for (size_t i = 0; from && i < from->count; i++) {
        if (strcmp(from->items[i].name, name) == 0) {
            ORW_PUSH(arena, out, (orw_option){key, from->items[i].value});
        }
    }
    return out->count - before;
}

static void add_item(orw_arena *arena, orw_options *out, const char *key, const orw_yaml *item,
                     const orw_options *params)
{
    if (params && orw_param_reference(item)) {
        add_values(arena, out, key, params, orw_param_reference(item));
    } else {
        ORW_PUSH(arena, out, (orw_option){key, item->text});
    }
}

static void add_entry(orw_arena *arena, orw_options *out, const orw_yaml *entry, const orw_options *params)
{
    if (entry->kind != ORW_YAML_MAP) {
        for (size_t i = 0; i < orw_yaml_count(entry); i++) {
            add_item(arena, out, entry->key->text, orw_yaml_item(entry, i), params);
        }
        return;
    }
    /* A map is a list of NAME=VALUE, as flags such as --dim take them. */
    for (size_t i = 0; i < entry->items.count; i++) {
        const orw_yaml *item = entry->items.items[i];
        size_t first = out->count;
        add_item(arena, out, entry->key->text, item, params);
        for (; first < out->count; first++) {
            out->items[first].value = orw_format(arena, "%s=%s", item->key->text, out->items[first].value);
        }
    }
}

orw_status orw_bind_params(orw_options *out, orw_arena *arena, const orw_yaml *declared, const orw_options *given,
                           const char *owner, orw_diags *diags)
{
    size_t bound = out->count; /* a map's own keys differ, so only these can hide one */
    for (size_t i = 0; declared && i < declared->items.count; i++) {
        const orw_yaml *param = declared->items.items[i];
        const char *name = param->key->text;
        if (orw_options_get(&(orw_options){out->items, bound, 0}, name) ||
            add_values(arena, out, name, given, name) > 0) {
            continue;
        }
        if (param->kind == ORW_YAML_NULL) {
            orw_diag_help(orw_yaml_error(diags, param->key, "missing-param", "%s needs a value for '%s'", owner, name),
                          "give it with `--set %s=VALUE`, or in a step's `with`", name);
            return ORW_FAILED;
        }
        add_entry(arena, out, param, NULL);
    }
    return ORW_OK;
}

orw_options orw_expand_options(orw_arena *arena, const orw_yaml *map, const orw_options *params)
{
    orw_options options = {0};
    for (size_t i = 0; map && map->kind == ORW_YAML_MAP && i < map->items.count; i++) {
        add_entry(arena, &options, map->items.items[i], params);
    }
    return options;
}

orw_selector orw_expand_selector(orw_arena *arena, const orw_yaml *select, const orw_options *params)
{
    orw_options options = orw_expand_options(arena, select, params);
    return (orw_selector){
        .nodes = orw_options_all(arena, &options, "node"),
        .ops = orw_options_all(arena, &options, "op"),
        .domains = orw_options_all(arena, &options, "domain"),
        .values = orw_options_all(arena, &options, "value"),
        .scopes = orw_options_all(arena, &options, "scope"),
    };
}

bool orw_mentions_params(const orw_yaml *node)
{
    bool mentions = node && orw_param_reference(node);
    for (size_t i = 0; node && !mentions && i < node->items.count; i++) {
        mentions = orw_mentions_params(node->items.items[i]);
    }
    return mentions;
}

static void add_scalars(orw_arena *arena, orw_yaml *list, const orw_yaml *reference, const orw_options *params)
{
    orw_strings values = orw_options_all(arena, params, orw_param_reference(reference));
    for (size_t i = 0; i < values.count; i++) {
        orw_yaml *scalar = orw_copy(arena, reference, sizeof *reference);
        scalar->text = values.items[i];
        ORW_PUSH(arena, &list->items, scalar);
    }
}

const orw_yaml *orw_substitute_params(orw_arena *arena, const orw_yaml *node, const orw_options *params)
{
    if (!orw_mentions_params(node)) {
        return node;
    }
    orw_yaml *copy = orw_copy(arena, node, sizeof *node);
    memset(&copy->items, 0, sizeof copy->items);
    if (orw_param_reference(node)) {
        copy->kind = ORW_YAML_LIST;
        copy->text = "";
        add_scalars(arena, copy, node, params);
        if (copy->items.count == 1) {
            return copy->items.items[0];
        }
        return copy;
    }
    for (size_t i = 0; i < node->items.count; i++) {
        const orw_yaml *item = node->items.items[i];
        if (node->kind == ORW_YAML_LIST && orw_param_reference(item)) {
            add_scalars(arena, copy, item, params);
        } else {
            ORW_PUSH(arena, &copy->items, orw_substitute_params(arena, item, params));
        }
    }
    return copy;
}

orw_status orw_read_expectation(int64_t *out, const orw_yaml *node, orw_diags *diags)
{
    if (node && strcmp(node->text, "some") == 0) {
        *out = ORW_EXPECT_SOME;
    } else {
        *out = ORW_EXPECT_ANY;
    }
    if (*out == ORW_EXPECT_ANY && orw_yaml_count_value(out, node, diags) != ORW_OK) {
        orw_diag_help(diags->list.items[diags->list.count - 1], "`expect` takes a count, or `some`");
        return ORW_FAILED;
    }
    return ORW_OK;
}

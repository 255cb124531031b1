/* Reading values out of a YAML tree, with errors that point into the file. */
#include "rule/yaml.h"

#include "base/buffer.h"
#include "base/number.h"
#include "base/suggest.h"
#include "os/words.h"

#include <string.h>

const orw_yaml *orw_yaml_get(const orw_yaml *map, const char *key)
{
    for (size_t i = 0; map && map->kind == ORW_YAML_MAP && i < map->items.count; i++) {
        if (strcmp(map->items.items[i]->key->text, key) == 0) {
            return map->items.items[i];
        }
    }
    return NULL;
}

const char *orw_yaml_text(const orw_yaml *map, const char *key)
{
    const orw_yaml *entry = orw_yaml_get(map, key);
    return entry ? entry->text : NULL;
}

size_t orw_yaml_count(const orw_yaml *node)
{
    if (!node || node->kind == ORW_YAML_NULL) {
        return 0;
    }
    if (node->kind == ORW_YAML_LIST) {
        return node->items.count;
    }
    return 1;
}

const orw_yaml *orw_yaml_item(const orw_yaml *node, size_t index)
{
    if (node->kind == ORW_YAML_LIST) {
        return node->items.items[index];
    }
    return node;
}

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t';
}

/* YAML drops indentation, quotes and line ends from a scalar, so each visible byte is the next like it in the file. */
const orw_text *orw_yaml_source(orw_arena *arena, const orw_yaml *scalar)
{
    const char *raw = scalar->file->content.data;
    size_t size = strlen(scalar->text);
    uint32_t *offsets = ORW_ARRAY(arena, uint32_t, size + 1);
    char *content = orw_strdup(arena, scalar->text);
    size_t at = scalar->start;
    if (raw[at] == '|' || raw[at] == '>') {
        at += strcspn(raw + at, "\r\n");
    } else if (!scalar->is_plain) {
        at++;
    }
    bool in_comment = false;
    for (size_t i = 0; i < size; i++) {
        size_t found = at;
        while (!is_blank(content[i]) && found < scalar->end && raw[found] != content[i]) {
            found++;
        }
        /* A folded line end must still end a comment. */
        if (in_comment && content[i] == ' ' && at < scalar->end && strchr("\r\n", raw[at + strspn(raw + at, " ")])) {
            content[i] = '\n';
        }
        in_comment = content[i] == '#' || (in_comment && content[i] != '\n');
        offsets[i] = (uint32_t)(found < scalar->end ? found : at);
        if (!is_blank(content[i]) && found < scalar->end) {
            at = found + 1;
        }
    }
    offsets[size] = (uint32_t)at;
    orw_text *text = ORW_NEW(arena, orw_text);
    *text = (orw_text){{content, size}, scalar->file->file, scalar->file->content, offsets};
    return text;
}

orw_diag *orw_yaml_error(orw_diags *diags, const orw_yaml *node, const char *code, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    orw_diag *diag = orw_vreport(diags, ORW_ERROR, code, node->file->file, pattern, arguments);
    va_end(arguments);
    orw_diag_locate(diag, node->file->content, node->start);
    return diag;
}

orw_status orw_yaml_expect(const orw_yaml *node, orw_yaml_kind kind, orw_diags *diags)
{
    static const char *const forms[] = {"nothing", "a single value", "a list", "a map of keys"};
    if (node->kind == kind) {
        return ORW_OK;
    }
    orw_diag *diag = node->key ? orw_yaml_error(diags, node, "bad-value", "`%s` takes %s, but has %s", node->key->text,
                                                forms[kind], forms[node->kind])
                               : orw_yaml_error(diags, node, "bad-value", "expected %s, but found %s", forms[kind],
                                                forms[node->kind]);
    if (kind == ORW_YAML_LIST) {
        orw_diag_help(diag, "start each entry with '- '");
    } else if (kind == ORW_YAML_SCALAR && node->kind != ORW_YAML_NULL) {
        orw_diag_help(diag, "quote a value that starts with a bracket or holds ': '");
    } else if (node->kind == ORW_YAML_SCALAR) {
        orw_diag_help(diag, "write `key: value`, with a space after the colon");
    }
    return ORW_FAILED;
}

static bool has_typographic_start(const char *text)
{
    return strncmp(text, "\xe2\x80", 2) == 0 || strncmp(text, "\xc2\xa0", 2) == 0;
}

static orw_status unknown_key(const orw_yaml *key, const char *what, const char *const *keys, orw_diags *diags)
{
    orw_diag *diag = orw_yaml_error(diags, key, "unknown-key", "%s has no key '%s'", what, key->text);
    orw_nearest nearest = {.typed = key->text};
    orw_buffer all = {.arena = diags->arena};
    for (const char *const *known = keys; *known; known++) {
        orw_nearest_offer(&nearest, *known);
        orw_buffer_printf(&all, "%s%s", known == keys ? "" : ", ", *known);
    }
    if (strchr(key->text, ')')) {
        orw_diag_help(diag, "inside { }, a comma ends a value unless the value is quoted");
    } else if (has_typographic_start(key->text)) {
        orw_diag_help(diag, "it starts with a curly quote, a dash or a no-break space; use the plain character");
    } else {
        orw_diag_help(diag, "its keys are %s", orw_buffer_text(&all));
        orw_diag_suggest(diag, nearest.best);
    }
    return ORW_FAILED;
}

orw_status orw_yaml_expect_map(const orw_yaml *node, const char *what, const char *const *keys, orw_diags *diags)
{
    ORW_TRY(orw_yaml_expect(node, ORW_YAML_MAP, diags));
    for (size_t i = 0; i < node->items.count; i++) {
        const orw_yaml *key = node->items.items[i]->key;
        const char *const *known = keys;
        while (*known && strcmp(*known, key->text) != 0) {
            known++;
        }
        if (!*known) {
            return unknown_key(key, what, keys, diags);
        }
    }
    return ORW_OK;
}

orw_status orw_yaml_string(const char **out, const orw_yaml *node, orw_diags *diags)
{
    if (!node) {
        return ORW_OK;
    }
    ORW_TRY(orw_yaml_expect(node, ORW_YAML_SCALAR, diags));
    if (node->is_plain && has_typographic_start(node->text)) {
        orw_diag_help(
            orw_yaml_error(diags, node, "bad-value", "this value starts with a curly quote or a no-break space"),
            "use straight quotes and ordinary spaces");
        return ORW_FAILED;
    }
    *out = node->text;
    return ORW_OK;
}

orw_status orw_yaml_bool(bool *out, const orw_yaml *node, orw_diags *diags)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    if (!node) {
        return ORW_OK;
    }
    for (size_t i = 0; i < ORW_COUNT(words); i++) {
        if (orw_same_letters(node->text, words[i], SIZE_MAX)) {
            *out = i % 2;
            return ORW_OK;
        }
    }
    orw_yaml_error(diags, node, "bad-value", "expected true or false");
    return ORW_FAILED;
}

orw_status orw_yaml_count_value(int64_t *out, const orw_yaml *node, orw_diags *diags)
{
    if (node && (!orw_parse_int(node->text, out) || *out < 0 || *out > INT32_MAX)) {
        orw_yaml_error(diags, node, "bad-value", "expected a whole number, 0 or more");
        return ORW_FAILED;
    }
    return ORW_OK;
}

orw_status orw_yaml_names(orw_strings *out, orw_arena *arena, const orw_yaml *node, orw_diags *diags)
{
    for (size_t i = 0; i < orw_yaml_count(node); i++) {
        const char *name = "";
        ORW_TRY(orw_yaml_string(&name, orw_yaml_item(node, i), diags));
        ORW_PUSH(arena, out, name);
    }
    return ORW_OK;
}

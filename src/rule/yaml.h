/* YAML as a tree whose nodes know their place in the file. */
#ifndef ORW_RULE_YAML_H
#define ORW_RULE_YAML_H

#include "text/lexer.h"

typedef enum orw_yaml_kind {
    ORW_YAML_NULL,
    ORW_YAML_SCALAR,
    ORW_YAML_LIST,
    ORW_YAML_MAP
} orw_yaml_kind;

typedef struct orw_yaml {
    orw_yaml_kind kind;
    const char *text;           /* of a scalar; otherwise "" */
    bool is_plain;              /* a scalar without quotes */
    const struct orw_yaml *key; /* of a map's entry */
    ORW_VEC(const struct orw_yaml *) items;
    const orw_text *file;
    size_t start, end; /* byte offsets in the file */
    size_t weight;     /* its bytes and nodes, with aliases expanded */
} orw_yaml;

/* Reads one document in UTF-8 or UTF-16. Refuses tags, repeated keys, and nesting or aliases past the limits. */
orw_status orw_yaml_parse(const orw_yaml **out, orw_arena *arena, const char *path, orw_bytes content,
                          orw_diags *diags);

/* The entry of a map, or NULL. Accepts NULL. */
const orw_yaml *orw_yaml_get(const orw_yaml *map, const char *key);
/* The text of that entry, or NULL. */
const char *orw_yaml_text(const orw_yaml *map, const char *key);
/* A list's items, or the node itself as the only one. NULL and null have none. */
size_t orw_yaml_count(const orw_yaml *node);
const orw_yaml *orw_yaml_item(const orw_yaml *node, size_t index);
/* A scalar as text for the lexer, whose errors then point into the file. */
const orw_text *orw_yaml_source(orw_arena *arena, const orw_yaml *scalar);

orw_diag *orw_yaml_error(orw_diags *diags, const orw_yaml *node, const char *code, const char *pattern, ...)
    ORW_PRINTF(4, 5);

/* Each reports a node of another form. `keys` ends with NULL, and `what` names the map in messages. */
orw_status orw_yaml_expect_map(const orw_yaml *node, const char *what, const char *const *keys, orw_diags *diags);
orw_status orw_yaml_expect(const orw_yaml *node, orw_yaml_kind kind, orw_diags *diags);
/* Each leaves `out` as it is for NULL. */
orw_status orw_yaml_string(const char **out, const orw_yaml *node, orw_diags *diags);
orw_status orw_yaml_bool(bool *out, const orw_yaml *node, orw_diags *diags);
orw_status orw_yaml_count_value(int64_t *out, const orw_yaml *node, orw_diags *diags);
/* One name or a list of them. */
orw_status orw_yaml_names(orw_strings *out, orw_arena *arena, const orw_yaml *node, orw_diags *diags);

#endif

/* Finding rules by name: the built-in ones, which are parsed on demand, and users' files. */
#ifndef ORW_RULE_LOAD_LIBRARY_H
#define ORW_RULE_LOAD_LIBRARY_H

#include "base/suggest.h"
#include "rule/question.h"
#include "rule/rule.h"

typedef struct orw_library {
    orw_arena *arena;
    const orw_action *const *actions;
    const orw_question *questions;
    orw_map files; /* by real path, or by built-in stem */
    int depth;
    const orw_map *operators;           /* if set, it has only the built-in rules for these; see narrow.h */
    struct orw_version_table *versions; /* private to versions.c */
} orw_library;

/* A whole file, or one rule of it. */
typedef struct orw_found {
    const orw_rule_file *file; /* NULL: nothing has the name */
    const orw_rule *rule;
} orw_found;

/* `actions` ends with NULL. The library is freed with `arena`. */
orw_library *orw_library_new(orw_arena *arena, const orw_action *const *actions);

/* Looks for a built-in rule, then for a built-in pack. Finding none is not an error. */
orw_status orw_library_builtin(orw_found *out, orw_library *library, const char *name, orw_diags *diags);
orw_status orw_library_read(const orw_rule_file **out, orw_library *library, const char *path, orw_diags *diags);
bool orw_library_has_read(const orw_library *library, const char *path);
/* A built-in name or else a path, as a user gives it. Reports a name that is neither. */
orw_status orw_library_find(orw_found *out, orw_library *library, const char *name, orw_diags *diags);
/* Every built-in rule, once. */
orw_status orw_library_all(orw_rule_list *out, orw_library *library, orw_diags *diags);
void orw_library_offer_names(orw_nearest *nearest);

/* Whether a name in `use` or `include` is meant as a file. */
bool orw_looks_like_path(const char *name);
/* `path`, as seen from the folder of `file`. */
const char *orw_path_beside(orw_arena *arena, const orw_rule_file *file, const char *path);

/* Parses and checks a rule file. `path` names it in messages and anchors its relative paths. */
orw_status orw_rule_file_parse(orw_rule_file **out, orw_library *library, const char *path, orw_bytes content,
                               orw_diags *diags);
/* The file's `require`, or NULL, with these values for its params. */
orw_status orw_file_requirements(const orw_requirements **out, orw_library *library, const orw_rule_file *file,
                                 const orw_options *with, orw_diags *diags);
/* Parses "MATCH -> REPLACE", or a lone pattern; `where CONDITION` may follow either. `label` stands for the file. */
orw_status orw_rule_parse_line(const orw_rule **out, orw_library *library, const char *label, const char *line,
                               bool replaces, orw_diags *diags);

#endif

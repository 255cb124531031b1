/* What a rule can do to the nodes that it finds, other than replacing them. command/ holds the table. */
#ifndef ORW_RULE_ACTION_H
#define ORW_RULE_ACTION_H

#include "base/options.h"
#include "ir/select.h"

/* A file that is written only if the model is. */
typedef struct orw_side_file {
    const char *path;
    orw_bytes content;
} orw_side_file;

/* What every step of one run shares. */
typedef struct orw_context {
    orw_arena *arena; /* lasts until the model is written */
    orw_diags *diags;
    struct orw_library *library; /* the built-in rules, parsed on demand */
    ORW_VEC(orw_side_file) side_files;
    bool explain;                      /* say why rules did not fire */
    size_t matches;                    /* of all rules so far */
    orw_map *totals;                   /* if set, a rule that runs again adds to its earlier note */
    struct orw_supply_cache *supplies; /* private to rule/ */
} orw_context;

typedef struct orw_action_call {
    orw_context *context;
    orw_model *model;
    const char *rule;             /* its name, for notes and firings */
    const orw_selector *selector; /* the rule's `select` */
    orw_nodes nodes;              /* what `select`, `match` and `where` found */
    orw_options options;          /* the keys under the action */
    size_t count;                 /* out: how many nodes it acted on */
} orw_action_call;

typedef struct orw_action {
    const char *name;
    const char *const *keys; /* ends with NULL */
    /* The engine leaves `nodes` empty for a rule with only `select`, since the action selects for itself. */
    bool selects_itself;
    orw_status (*run)(orw_action_call *call);
} orw_action;

#endif

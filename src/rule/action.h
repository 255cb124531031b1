/* What a rule can do to the nodes that it finds, other than replacing them. command/ holds the table. */
#ifndef ORW_RULE_ACTION_H
#define ORW_RULE_ACTION_H

#include "base/options.h"
#include "rule/context.h"
#include "select/select.h"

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

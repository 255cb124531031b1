/* Choosing nodes by name, operator, domain and module. */
#ifndef ORW_SELECT_SELECT_H
#define ORW_SELECT_SELECT_H

#include "ir/walk.h"

/* A node must match one entry of each list that is not empty. An entry is an exact name if anything in the model
 * has that name, and otherwise a glob. */
typedef struct orw_selector {
    orw_strings nodes, ops, domains;
    orw_strings values; /* names of its outputs */
    orw_strings scopes; /* globs over the modules around it (see modules.h) */
} orw_selector;

bool orw_selector_is_empty(const orw_selector *selector);
/* Whether `name` is `pattern` or matches it as a glob, in which `*` also crosses slashes. */
bool orw_glob_matches(const char *pattern, const char *name);

/* The nodes that match, in the order of orw_model_next(). */
orw_nodes orw_select(orw_arena *arena, const orw_model *model, const orw_selector *selector);
/* Refuses, with the nearest name, if some entry matches nothing or no node matches them all. */
orw_status orw_select_strictly(orw_nodes *out, orw_arena *arena, const orw_model *model, const orw_selector *selector,
                               orw_diags *diags);

#endif

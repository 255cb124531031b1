/* What every command and step of one job shares. */
#ifndef ORW_RULE_CONTEXT_H
#define ORW_RULE_CONTEXT_H

#include "base/diag.h"
#include "base/map.h"

/* A file that is written only if the model is. */
typedef struct orw_side_file {
    const char *path;
    orw_bytes content;
} orw_side_file;

typedef struct orw_context {
    orw_arena *arena; /* lasts until the model is written */
    orw_diags *diags;
    struct orw_library *library; /* the built-in rules, parsed on demand */
    ORW_VEC(orw_side_file) side_files;
    bool explain;                      /* say why rules did not fire */
    size_t matches;                    /* of all rules so far */
    orw_map *totals;                   /* if set, a rule that runs again adds to its earlier note */
    struct orw_callers_cache *callers; /* private to rule/ */
} orw_context;

#endif

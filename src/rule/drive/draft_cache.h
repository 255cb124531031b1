/* Models repeat their layers, so a replacement is built once and then serves every match that a rule could not tell
 * from the first. */
#ifndef ORW_RULE_DRIVE_DRAFT_CACHE_H
#define ORW_RULE_DRIVE_DRAFT_CACHE_H

#include "rule/drive/rewrite.h"

/* Zero it but for the arena. It holds only as long as the model's functions and opsets stay as they are. */
typedef struct orw_precedents {
    orw_arena *arena;
    orw_map by_key;
} orw_precedents;

typedef struct orw_attempt {
    orw_precedents *precedents;
    orw_rewrite rewrite;
    orw_bytes key;    /* empty, unless the rewrite is new and its match can be compared with others */
    orw_values bound; /* the model's values that the match names, each once */
} orw_attempt;

/* An orw_accept like orw_build_replacement(), for the orw_attempt at `closure`. */
const char *orw_build_or_recall(orw_match *match, void *closure);
/* Keeps an accepted attempt, if it can serve again. The match's arena must then live as long as the precedents. */
bool orw_keep_precedent(const orw_attempt *attempt);

#endif

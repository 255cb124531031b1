/* The draft cache. Models repeat their layers, so a replacement that was built for one match is copied at later
 * matches whose types and numbers are the same. */
#ifndef ORW_RULE_DRIVE_DRAFT_CACHE_H
#define ORW_RULE_DRIVE_DRAFT_CACHE_H

#include "rule/drive/rewrite.h"

/* Zero it but for the arena. It holds only as long as the model's functions and opsets stay as they are. */
typedef struct orw_draft_cache {
    orw_arena *arena;
    orw_map by_key;
} orw_draft_cache;

typedef struct orw_cached_build {
    orw_draft_cache *cache;
    orw_rewrite rewrite;
    orw_bytes key;    /* empty, unless the rewrite is new and its match can be compared with others */
    orw_values bound; /* the model's values that the match names, each once */
} orw_cached_build;

/* An orw_accept like orw_build_replacement(), for the orw_cached_build at `closure`. */
const char *orw_build_or_recall(orw_match *match, void *closure);
/* Keeps an accepted attempt, if it can serve again. The match's arena must then live as long as the cache. */
bool orw_draft_cache_keep(const orw_cached_build *attempt);

#endif

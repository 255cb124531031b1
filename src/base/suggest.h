/* Finds the name that a user probably meant. */
#ifndef ORW_BASE_SUGGEST_H
#define ORW_BASE_SUGGEST_H

#include <stddef.h>

/* Start with `(orw_nearest){.typed = name}` and offer every candidate. `best` stays NULL if none is close. */
typedef struct orw_nearest {
    const char *typed;
    const char *best;
    size_t distance;
} orw_nearest;

void orw_nearest_offer(orw_nearest *nearest, const char *candidate);

#endif

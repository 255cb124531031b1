/* Finding the few nodes whose rounding causes most of a model's error, with few runs. Private to verify/. */
#ifndef ORW_VERIFY_CULPRITS_H
#define ORW_VERIFY_CULPRITS_H

#include "base/diag.h"
#include "ir/graph.h"

typedef struct orw_culprit_search {
    orw_arena *arena;
    orw_nodes candidates; /* in the model's order */
    double tolerance;
    /* Gives the model's error when these candidates do not round, and the others do. */
    orw_status (*measure)(void *closure, const orw_nodes *exact, double *error);
    void *closure;
    /* At the start, no nodes and the error with all rounding. At the end, the nodes that were found and the error
     * without their rounding, which is within the tolerance unless they are all the candidates. */
    orw_nodes culprits;
    double error;
} orw_culprit_search;

orw_status orw_find_culprits(orw_culprit_search *search);

#endif

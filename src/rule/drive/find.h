/* Finding the nodes at which a pattern matches. */
#ifndef ORW_RULE_DRIVE_FIND_H
#define ORW_RULE_DRIVE_FIND_H

#include "rule/match/match.h"

typedef struct orw_finding {
    orw_nodes roots;
    orw_nodes nodes; /* all that the matches cover; one may be there several times */
} orw_finding;

/* In the context's arena. Under --explain it notes the nearest misses. */
orw_finding orw_find(orw_context *context, orw_model *model, const orw_bound_rule *bound);

/* Every node of every match of a pattern from the command line. */
orw_status orw_find_pattern(orw_nodes *out, orw_context *context, orw_model *model, const char *pattern);

#endif

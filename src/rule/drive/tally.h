/* What one rule did to a model, and where it came close, for the summary and --explain. */
#ifndef ORW_RULE_DRIVE_TALLY_H
#define ORW_RULE_DRIVE_TALLY_H

#include "rule/match/match.h"

enum {
    ORW_NEAREST_MISSES = 3
};

typedef struct orw_miss {
    const char *place, *reason;
    size_t progress;
} orw_miss;

typedef struct orw_tally {
    const orw_rule *rule;
    bool is_selective;   /* a `select` limits it */
    bool tells_declined; /* even if the user did not name the rule */
    size_t fired;
    size_t unfolded;               /* of those, how many left constants unfolded for their size */
    const char *unfolded_operator; /* the latest such */
    size_t missed, declined;       /* nodes of the root's operator, in the latest sweep */
    orw_miss nearest[ORW_NEAREST_MISSES];
} orw_tally;

void orw_tally_forget_misses(orw_tally *tally);
void orw_tally_miss(orw_tally *tally, orw_arena *arena, const orw_match *match);
/* Notes the firings, and the misses that the user should hear of. */
void orw_tally_report(const orw_tally *tally, orw_context *context, bool is_named);

#endif

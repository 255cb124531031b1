/* Running rules on a model. */
#ifndef ORW_RULE_DRIVE_DRIVE_H
#define ORW_RULE_DRIVE_DRIVE_H

#include "rule/match/match.h"

typedef ORW_VEC(orw_bound_rule) orw_bound_rules;

typedef struct orw_drive {
    orw_context *context;
    orw_model *model;
    orw_bound_rules rules;
    const orw_selector *selector; /* limits all the rules; may be NULL */
    bool names_each;              /* the user named these rules, so one that does nothing is worth a note */
    bool tells_declined;          /* even if not, a match that could not be replaced is */
} orw_drive;

/* Runs the rules that replace, together, until none matches; and each action once, in its turn.
 * Version steps and derivatives are left to `convert` and `grad`. */
orw_status orw_drive_rules(orw_drive *drive);

/* Refuses a count that is not the expected one. `source` is the value of `expect`, or NULL. */
orw_status orw_check_expectation(orw_context *context, const orw_model *model, const char *name, const orw_yaml *source,
                                 const orw_options *params, size_t count);

#endif

/* Turning groups of nodes into calls of local functions. Needs topological order and keeps it. */
#ifndef ORW_PASS_OUTLINE_OUTLINE_H
#define ORW_PASS_OUTLINE_OUTLINE_H

#include "rule/rule.h"

/* `name` is "domain.Name" or "Name", or NULL for one that is made up. Groups with equal bodies share a function. */

/* One call for each outermost module that a glob matches. */
orw_status orw_outline_modules(orw_context *context, orw_model *model, const orw_strings *globs, const char *name);
/* One call for each match of the pattern whose root the selector chooses. */
orw_status orw_outline_matches(orw_context *context, orw_model *model, const char *pattern,
                               const orw_selector *selector, const char *name);

#endif

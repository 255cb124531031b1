/* Writing a pattern for a part of a model. */
#ifndef ORW_RULE_DRIVE_SUGGEST_H
#define ORW_RULE_DRIVE_SUGGEST_H

#include "ir/model.h"
#include "rule/context.h"

enum {
    ORW_MOST_SUGGESTED = 100 /* nodes */
};

/* A pattern, one statement a line, that matches at `root`. It takes in the nearest nodes that lead only to the root,
 * up to `most` in all. The model must be sorted. */
const char *orw_suggest_pattern(orw_context *context, orw_node *root, size_t most);

#endif

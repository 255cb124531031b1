/* Where the new nodes go when a rewrite replaces the outputs of several nodes. */
#ifndef ORW_RULE_DRIVE_PLACEMENT_H
#define ORW_RULE_DRIVE_PLACEMENT_H

#include "rule/match/match.h"

/* Numbers that rise along each graph, given out when first asked for. Zero it but for the arena. While it is in use,
 * only Constant nodes may move, other than by orw_make_room(). */
typedef struct orw_node_order {
    orw_arena *arena;
    orw_map positions;
} orw_node_order;

typedef struct orw_insertion {
    orw_node *before;  /* the root, or the first reader of a replaced value if that comes earlier */
    orw_nodes hoisted; /* what the new nodes need but which may come later than that, in order */
    orw_node_order *order;
} orw_insertion;

/* Plans for the match's pruned draft, which replaces `outputs`. Returns NULL, or why there may be a cycle. */
const char *orw_plan_placement(orw_insertion *out, orw_match *match, const orw_values *outputs);
/* Moves the hoisted nodes. */
void orw_make_room(const orw_insertion *placement);

#endif

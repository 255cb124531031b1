/* The state of the driver, and its sweeps. Private to rule/. */
#ifndef ORW_RULE_DRIVE_SWEEP_H
#define ORW_RULE_DRIVE_SWEEP_H

#include "rule/drive/draft_cache.h"
#include "rule/drive/drive.h"
#include "rule/drive/retype.h"
#include "rule/drive/tally.h"

typedef struct orw_rule_entry {
    const orw_bound_rule *bound;
    orw_tally tally;
    orw_map *selected; /* the nodes that it may have as its root; NULL for all */
} orw_rule_entry;

/* In file order. */
typedef ORW_VEC(orw_rule_entry *) orw_rule_entries;

typedef struct orw_driver {
    orw_drive *drive;
    orw_arena *arena, *scratch;
    orw_rule_entries entries;
    orw_map by_operator;               /* an interned op_type -> the orw_rule_entries that may have it as their root */
    ORW_VEC(orw_rule_entries *) lists; /* those of that map */
    orw_rule_entries for_any_operator;
    orw_draft_cache cache;
    orw_situations *situations;
    orw_node_order order;
    orw_type_changes retyping;
    bool is_inferred;
    bool has_fired, has_retyped; /* in this sweep */
    orw_status status;
} orw_driver;

/* Has the sweeps try the entry, after those before it, at each node that it may have as its root. */
void orw_index_entry(orw_driver *driver, orw_rule_entry *entry);
orw_status orw_sweep_until_settled(orw_driver *driver);

#endif

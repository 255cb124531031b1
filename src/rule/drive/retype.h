/* Carrying a deliberate change of type or shape through what follows it. */
#ifndef ORW_RULE_DRIVE_RETYPE_H
#define ORW_RULE_DRIVE_RETYPE_H

#include "ir/model.h"

/* Zero it but for the arena. */
typedef struct orw_type_changes {
    orw_arena *arena;
    orw_map changed; /* the values, and the functions, whose readers must be inferred again */
} orw_type_changes;

/* Takes note that a committed rewrite has given `output` this result. */
void orw_type_changes_add(orw_type_changes *retyping, orw_arena *scratch, orw_value *output, orw_value *result);
/* If the node reads what has changed, infers it again and corrects its outputs' declarations. Call it on each node in
 * order. Returns whether a function has now changed, whose calls a further sweep must visit. */
bool orw_type_changes_visit(orw_type_changes *retyping, orw_arena *scratch, orw_node *node);

#endif

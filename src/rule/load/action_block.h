/* Expressions among the options of an action. */
#ifndef ORW_RULE_LOAD_ACTION_BLOCK_H
#define ORW_RULE_LOAD_ACTION_BLOCK_H

#include "rule/load/library.h"

/* Loads one option of the rule's action as a block that sees the names of `match` and the file's macros. */
orw_status orw_load_action_block(const orw_block **out, orw_library *library, orw_rule *rule, const orw_yaml *option,
                                 orw_diags *diags);

#endif

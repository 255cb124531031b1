/* `rules test`: runs each rule's examples before and after the rule, and compares the results. */
#ifndef ORW_COMMAND_RULES_RULE_TESTS_H
#define ORW_COMMAND_RULES_RULE_TESTS_H

#include "command/command.h"

/* The operands are rule files or built-in names. Without any, it tests every built-in rule. */
orw_status orw_test_rules(orw_job *job);

#endif

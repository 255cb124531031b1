/* Looking into a loaded rule. */
#include "rule/rule.h"

#include <assert.h>
#include <string.h>

const orw_statement *orw_rule_root(const orw_rule *rule)
{
    assert(rule->match);
    return &rule->match->statements.items[rule->match->statements.count - 1];
}

int orw_rule_variable(const orw_rule *rule, const char *name)
{
    for (size_t i = 0; rule && i < rule->variables.count; i++) {
        if (strcmp(rule->variables.items[i].name, name) == 0) {
            return (int)i;
        }
    }
    return -1;
}

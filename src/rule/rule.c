/* Looking into a loaded rule. */
#include "rule/rule.h"

#include <assert.h>
#include <string.h>

const orw_statement *orw_rule_root(const orw_rule *rule)
{
    assert(rule->match);
    return &rule->match->statements.items[rule->match->statements.count - 1];
}

orw_strings orw_rule_root_operators(orw_arena *arena, const orw_rule *rule)
{
    orw_strings op_types = {0};
    for (size_t i = 0; i < rule->root_calls.count; i++) {
        const char *op_type = rule->root_calls.items[i]->name;
        if (!op_type) {
            op_types.count = 0;
            ORW_PUSH(arena, &op_types, ORW_ANY_OPERATOR);
            break;
        }
        if (!orw_strings_have(&op_types, op_type)) {
            ORW_PUSH(arena, &op_types, op_type);
        }
    }
    return op_types;
}

const orw_schema *orw_schema_meant(const orw_operator *op, int64_t opset)
{
    const orw_schema *schema = opset && !*op->domain ? orw_schema_at(op, opset) : NULL;
    return schema ? schema : orw_schema_newest(op);
}

bool orw_rule_is_named(const orw_rule *rule, const char *name)
{
    return strcmp(rule->name, name) == 0 || orw_strings_have(&rule->aliases, name);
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

/* Ruling a match out cheaply, by operators alone. */
#include "rule/match/matcher.h"

#include <string.h>

enum {
    LEVELS = 3 /* each doubles the worst case */
};

bool orw_has_operator(const orw_expr *call, const orw_node *node)
{
    return !call->name || (call->name[0] == node->op_type[0] && strcmp(call->name, node->op_type) == 0 &&
                           strcmp(call->domain, node->domain) == 0);
}

bool orw_rule_may_match(const orw_rule *rule, const orw_node *node)
{
    for (size_t i = 0; i < rule->root_calls.count; i++) {
        if (orw_has_operator(rule->root_calls.items[i], node)) {
            return true;
        }
    }
    return false;
}

static bool node_may_match(const orw_rule *rule, const orw_expr *call, const orw_node *node, int levels);

static bool input_may_match(const orw_rule *rule, const orw_expr *pattern, const orw_value *input, int levels)
{
    if (pattern->kind == ORW_EXPR_NAME && !pattern->is_optional && rule->variables.items[pattern->variable].statement) {
        pattern = rule->variables.items[pattern->variable].statement->value;
        /* Choices between names could otherwise branch without end. */
        if (pattern->kind == ORW_EXPR_CHOICE && --levels < 0) {
            return true;
        }
    }
    if (pattern->kind == ORW_EXPR_CALL) {
        return input && input->producer && node_may_match(rule, pattern, input->producer, levels - 1);
    }
    if (pattern->kind != ORW_EXPR_CHOICE) {
        return true;
    }
    for (size_t i = 0; i < pattern->operands.count; i++) {
        if (input_may_match(rule, pattern->operands.items[i], input, levels)) {
            return true;
        }
    }
    return false;
}

/* Any operator is taken to commute here. */
static bool node_may_match(const orw_rule *rule, const orw_expr *call, const orw_node *node, int levels)
{
    if (!orw_has_operator(call, node)) {
        return false;
    }
    for (size_t i = 0; levels > 0 && i < call->operands.count; i++) {
        const orw_expr *operand = call->operands.items[i];
        if (operand->kind == ORW_EXPR_SPREAD) {
            break; /* what follows has no fixed position */
        }
        if (!input_may_match(rule, operand, orw_node_input(node, i), levels) &&
            !(i < 2 && input_may_match(rule, operand, orw_node_input(node, 1 - i), levels))) {
            return false;
        }
    }
    return true;
}

bool orw_inputs_may_match(const orw_rule *rule, const orw_node *root)
{
    for (size_t i = 0; i < rule->root_calls.count; i++) {
        if (node_may_match(rule, rule->root_calls.items[i], root, LEVELS)) {
            return true;
        }
    }
    return false;
}

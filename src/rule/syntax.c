/* Looking into the syntax tree. */
#include "rule/syntax.h"

#include <string.h>

size_t orw_statement_offset(const orw_statement *statement)
{
    if (statement->assignees.count > 0) {
        return statement->assignees.items[0].offset;
    }
    return statement->value->offset;
}

bool orw_ends_in_spread(const orw_expr *expr)
{
    return expr->operands.count > 0 && expr->operands.items[expr->operands.count - 1]->kind == ORW_EXPR_SPREAD;
}

const orw_attribute_expr *orw_find_attribute_expr(const orw_expr *call, const char *name)
{
    for (size_t i = 0; i < call->attributes.count; i++) {
        const char *other = call->attributes.items[i].name;
        if (name == other || (name && other && strcmp(other, name) == 0)) {
            return &call->attributes.items[i];
        }
    }
    return NULL;
}

bool orw_names_one_value(const orw_statement *statement)
{
    return statement->assignees.count == 1 && !statement->assignees.items[0].is_list;
}

bool orw_always_calls(const orw_expr *pattern)
{
    if (pattern->kind != ORW_EXPR_CHOICE) {
        return pattern->kind == ORW_EXPR_CALL;
    }
    for (size_t i = 0; i < pattern->operands.count; i++) {
        if (!orw_always_calls(pattern->operands.items[i])) {
            return false;
        }
    }
    return true;
}

orw_expr *orw_copy_expr(orw_arena *arena, const orw_expr *expr)
{
    orw_expr *copy = orw_copy(arena, expr, sizeof *expr);
    memset(&copy->operands, 0, sizeof copy->operands);
    memset(&copy->attributes, 0, sizeof copy->attributes);
    for (size_t i = 0; i < expr->operands.count; i++) {
        ORW_PUSH(arena, &copy->operands, orw_copy_expr(arena, expr->operands.items[i]));
    }
    for (size_t i = 0; i < expr->attributes.count; i++) {
        orw_attribute_expr written = expr->attributes.items[i];
        written.value = orw_copy_expr(arena, written.value);
        ORW_PUSH(arena, &copy->attributes, written);
    }
    if (expr->operator_variable) {
        copy->operator_variable = orw_copy_expr(arena, expr->operator_variable);
    }
    return copy;
}

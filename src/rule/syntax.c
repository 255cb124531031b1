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

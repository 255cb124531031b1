/* Checking a pattern, and numbering the names that it binds. */
#include "rule/load/resolve.h"

#include <string.h>

/* The matcher recurses once for each part. */
enum {
    MOST_PARTS = 1000
};

typedef struct pattern_resolver {
    orw_resolver *base;
    orw_rule *rule;
    orw_block *block;
    size_t parts;
} pattern_resolver;

static orw_status count_part(pattern_resolver *pattern, size_t offset)
{
    if (++pattern->parts > MOST_PARTS) {
        orw_resolver_error(pattern->base, offset, "limit", "this pattern is past the limit of %d parts", MOST_PARTS);
        return ORW_FAILED;
    }
    return ORW_OK;
}

static void resolve_name(pattern_resolver *pattern, orw_expr *name)
{
    name->variable = orw_rule_variable(pattern->rule, name->name);
    if (name->variable < 0) {
        name->variable = (int)pattern->rule->variables.count;
        ORW_PUSH(pattern->base->arena, &pattern->rule->variables, (orw_variable){.name = name->name});
    }
    const orw_statement *statement = pattern->rule->variables.items[name->variable].statement;
    if (statement) {
        pattern->block->statements.items[statement - pattern->block->statements.items].is_read = true;
    }
}

static orw_status resolve_part(pattern_resolver *pattern, orw_expr *expr, size_t output_count);

static orw_status resolve_gatherer(pattern_resolver *pattern, orw_expr *name, bool is_last)
{
    if (!is_last || (name->kind != ORW_EXPR_NAME && name->kind != ORW_EXPR_ANY)) {
        orw_resolver_error(pattern->base, name->offset, "bad-pattern",
                           "in a pattern, `...` comes last and takes a name or `_`");
        return ORW_FAILED;
    }
    return resolve_part(pattern, name, 1);
}

static orw_status resolve_children(pattern_resolver *pattern, orw_expr *expr)
{
    for (size_t i = 0; i < expr->attributes.count; i++) {
        orw_attribute_expr *written = &expr->attributes.items[i];
        ORW_TRY(written->name ? resolve_part(pattern, written->value, 1)
                              : resolve_gatherer(pattern, written->value, true));
        if (!written->name && written->value->kind == ORW_EXPR_NAME) {
            pattern->rule->variables.items[written->value->variable].is_rest = true;
        }
    }
    for (size_t i = 0; i < expr->operands.count; i++) {
        orw_expr *operand = expr->operands.items[i];
        ORW_TRY(operand->kind == ORW_EXPR_SPREAD
                    ? resolve_gatherer(pattern, operand->operands.items[0], i + 1 == expr->operands.count)
                    : resolve_part(pattern, operand, 1));
    }
    return ORW_OK;
}

static orw_status resolve_part(pattern_resolver *pattern, orw_expr *expr, size_t output_count)
{
    ORW_TRY(count_part(pattern, expr->offset));
    switch (expr->kind) {
    case ORW_EXPR_LITERAL:
    case ORW_EXPR_NONE:
    case ORW_EXPR_ANY:
        return ORW_OK;
    case ORW_EXPR_PARAM:
        return orw_resolve_param(pattern->base, expr);
    case ORW_EXPR_NAME:
        resolve_name(pattern, expr);
        return ORW_OK;
    case ORW_EXPR_CALL:
        ORW_TRY(orw_resolve_call(pattern->base, expr, output_count, true));
        return resolve_children(pattern, expr);
    case ORW_EXPR_LIST:
        return resolve_children(pattern, expr);
    default:
        break;
    }
    orw_diag *diag = orw_resolver_error(pattern->base, expr->offset, "bad-pattern",
                                        "a pattern holds only operators, names and constants");
    orw_diag_help(diag, "bind a name here, and test it in `where`");
    if (expr->kind == ORW_EXPR_FUNCTION) {
        orw_diag_suggest(diag, orw_operator_nearest("", expr->name));
    }
    return ORW_FAILED;
}

static orw_status resolve_assignees(pattern_resolver *pattern, orw_statement *statement)
{
    for (size_t i = 0; i < statement->assignees.count; i++) {
        orw_assignee *assignee = &statement->assignees.items[i];
        ORW_TRY(count_part(pattern, assignee->offset));
        if (orw_rule_variable(pattern->rule, assignee->name) >= 0) {
            orw_diag_help(orw_resolver_error(pattern->base, assignee->offset, "repeated-name",
                                             "'%s' already has a meaning above", assignee->name),
                          "assign each name once, before it is used");
            return ORW_FAILED;
        }
        if (strcmp(assignee->name, "_") == 0) {
            assignee->variable = -1;
        } else {
            assignee->variable = (int)pattern->rule->variables.count;
        }
        if (assignee->variable >= 0) {
            ORW_PUSH(pattern->base->arena, &pattern->rule->variables,
                     (orw_variable){assignee->name, statement, i, false, false});
        }
    }
    return ORW_OK;
}

orw_status orw_resolve_pattern(orw_resolver *resolver, orw_block *match)
{
    pattern_resolver pattern = {resolver, resolver->rule, match, 0};
    resolver->text = match->text;
    resolver->rule->match = match;
    for (size_t i = 0; i < match->statements.count; i++) {
        orw_statement *statement = &match->statements.items[i];
        ORW_TRY(resolve_part(&pattern, statement->value, statement->assignees.count));
        if (statement->value->kind != ORW_EXPR_CALL) {
            orw_diag_help(orw_resolver_error(resolver, statement->value->offset, "bad-pattern",
                                             "a pattern's statement must call an operator"),
                          "write it as in `Y = Relu(X)`, or `Conv(..._)` for any inputs");
            return ORW_FAILED;
        }
        ORW_TRY(resolve_assignees(&pattern, statement));
    }
    for (size_t i = 0; i + 1 < match->statements.count; i++) {
        if (!match->statements.items[i].is_read) {
            orw_resolver_error(resolver, match->statements.items[i].assignees.items[0].offset, "unused-name",
                               "this statement does not lead to the last one, which is the pattern's root");
            return ORW_FAILED;
        }
    }
    return ORW_OK;
}

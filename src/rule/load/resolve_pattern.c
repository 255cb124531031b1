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

const orw_statement *orw_rule_root(const orw_rule *rule)
{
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

static orw_status count_part(pattern_resolver *r, size_t offset)
{
    if (++r->parts > MOST_PARTS) {
        orw_resolver_error(r->base, offset, "limit", "this pattern is past the limit of %d parts", MOST_PARTS);
        return ORW_FAILED;
    }
    return ORW_OK;
}

static void resolve_name(pattern_resolver *r, orw_expr *name)
{
    name->variable = orw_rule_variable(r->rule, name->name);
    if (name->variable < 0) {
        name->variable = (int)r->rule->variables.count;
        ORW_PUSH(r->base->arena, &r->rule->variables, (orw_variable){.name = name->name});
    }
    const orw_statement *statement = r->rule->variables.items[name->variable].statement;
    if (statement) {
        r->block->statements.items[statement - r->block->statements.items].is_read = true;
    }
}

static orw_status resolve_part(pattern_resolver *r, orw_expr *expr, size_t output_count);

static orw_status resolve_gatherer(pattern_resolver *r, orw_expr *name, bool is_last)
{
    if (!is_last || (name->kind != ORW_EXPR_NAME && name->kind != ORW_EXPR_ANY)) {
        orw_resolver_error(r->base, name->offset, "bad-pattern",
                           "in a pattern, `...` comes last and takes a name or `_`");
        return ORW_FAILED;
    }
    return resolve_part(r, name, 1);
}

static orw_status resolve_children(pattern_resolver *r, orw_expr *expr)
{
    for (size_t i = 0; i < expr->settings.count; i++) {
        orw_setting *setting = &expr->settings.items[i];
        ORW_TRY(setting->name ? resolve_part(r, setting->value, 1) : resolve_gatherer(r, setting->value, true));
        if (!setting->name && setting->value->kind == ORW_EXPR_NAME) {
            r->rule->variables.items[setting->value->variable].is_rest = true;
        }
    }
    for (size_t i = 0; i < expr->operands.count; i++) {
        orw_expr *operand = expr->operands.items[i];
        ORW_TRY(operand->kind == ORW_EXPR_SPREAD
                    ? resolve_gatherer(r, operand->operands.items[0], i + 1 == expr->operands.count)
                    : resolve_part(r, operand, 1));
    }
    return ORW_OK;
}

static orw_status resolve_part(pattern_resolver *r, orw_expr *expr, size_t output_count)
{
    ORW_TRY(count_part(r, expr->offset));
    switch (expr->kind) {
    case ORW_EXPR_LITERAL:
    case ORW_EXPR_NONE:
    case ORW_EXPR_ANY:
        return ORW_OK;
    case ORW_EXPR_PARAM:
        return orw_resolve_param(r->base, expr);
    case ORW_EXPR_NAME:
        resolve_name(r, expr);
        return ORW_OK;
    case ORW_EXPR_CALL:
        ORW_TRY(orw_resolve_call(r->base, expr, output_count, true));
        return resolve_children(r, expr);
    case ORW_EXPR_LIST:
        return resolve_children(r, expr);
    default:
        break;
    }
    orw_diag *diag =
        orw_resolver_error(r->base, expr->offset, "bad-pattern", "a pattern holds only operators, names and constants");
    orw_diag_help(diag, "bind a name here, and test it in `where`");
    if (expr->kind == ORW_EXPR_FUNCTION) {
        orw_diag_suggest(diag, orw_operator_nearest("", expr->name));
    }
    return ORW_FAILED;
}

static orw_status resolve_targets(pattern_resolver *r, orw_statement *statement)
{
    for (size_t i = 0; i < statement->assignees.count; i++) {
        orw_assignee *target = &statement->assignees.items[i];
        ORW_TRY(count_part(r, target->offset));
        if (orw_rule_variable(r->rule, target->name) >= 0) {
            orw_diag_help(orw_resolver_error(r->base, target->offset, "repeated-name",
                                             "'%s' already has a meaning above", target->name),
                          "assign each name once, before it is used");
            return ORW_FAILED;
        }
        target->variable = strcmp(target->name, "_") == 0 ? -1 : (int)r->rule->variables.count;
        if (target->variable >= 0) {
            ORW_PUSH(r->base->arena, &r->rule->variables, (orw_variable){target->name, statement, i, false, false});
        }
    }
    return ORW_OK;
}

orw_status orw_resolve_pattern(orw_resolver *resolver, orw_block *match)
{
    pattern_resolver r = {resolver, resolver->rule, match, 0};
    resolver->text = match->text;
    resolver->rule->match = match;
    for (size_t i = 0; i < match->statements.count; i++) {
        orw_statement *statement = &match->statements.items[i];
        ORW_TRY(resolve_part(&r, statement->value, statement->assignees.count));
        if (statement->value->kind != ORW_EXPR_CALL) {
            orw_diag_help(orw_resolver_error(resolver, statement->value->offset, "bad-pattern",
                                             "a pattern's statement must call an operator"),
                          "write it as in `Y = Relu(X)`, or `Conv(..._)` for any inputs");
            return ORW_FAILED;
        }
        ORW_TRY(resolve_targets(&r, statement));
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

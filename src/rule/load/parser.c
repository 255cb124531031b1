/* Taking tokens and making tree nodes, for the rule grammar. */
#include "rule/load/parser.h"

#include "base/limits.h"

#include <string.h>

int orw_token_ahead(const orw_rule_parser *p, size_t ahead)
{
    return ahead ? orw_lexer_peek(p->lexer, ahead).kind : p->lexer->token.kind;
}

bool orw_line_has_ended(const orw_rule_parser *p)
{
    return p->lexer->token.starts_line && p->brackets == 0;
}

bool orw_accept_word(orw_rule_parser *p, const char *word)
{
    return orw_lexer_at_word(p->lexer, word) && orw_lexer_accept(p->lexer, ORW_TOKEN_NAME);
}

void orw_expect_word(orw_rule_parser *p, const char *word)
{
    if (!orw_accept_word(p, word)) {
        orw_lexer_unexpected(p->lexer, orw_format(p->arena, "'%s'", word));
    }
}

const char *orw_take_text(orw_rule_parser *p)
{
    return orw_token_text(p->lexer, orw_lexer_next(p->lexer)).data;
}

const char *orw_expect_name(orw_rule_parser *p)
{
    static const char *const reserved[] = {"if", "then", "else", "and", "or", "not", "for", "in"};
    bool is_name = orw_token_ahead(p, 0) == ORW_TOKEN_NAME;
    for (size_t i = 0; i < ORW_COUNT(reserved); i++) {
        is_name = is_name && !orw_lexer_at_word(p->lexer, reserved[i]);
    }
    if (!is_name) {
        orw_lexer_unexpected(p->lexer, "a name");
        return "_";
    }
    return orw_take_text(p);
}

orw_expr *orw_new_expr(orw_rule_parser *p, orw_expr_kind kind)
{
    orw_expr *expr = ORW_NEW(p->arena, orw_expr);
    expr->kind = kind;
    expr->offset = p->lexer->token.offset;
    return expr;
}

void orw_report_too_deep(orw_rule_parser *p)
{
    orw_diag_help(orw_lexer_error(p->lexer, p->lexer->token.offset, "limit",
                                  "this expression is nested past the limit of %d levels", ORW_MAX_NESTING),
                  "split it into several statements");
}

orw_expr *orw_add_operand(orw_rule_parser *p, orw_expr *expr, orw_expr *operand)
{
    ORW_PUSH(p->arena, &expr->operands, operand);
    if (operand->depth >= expr->depth && (expr->depth = operand->depth + 1) > ORW_MAX_NESTING) {
        orw_report_too_deep(p);
    }
    return expr;
}

orw_rule_parser orw_inside_brackets(const orw_rule_parser *p)
{
    return (orw_rule_parser){p->lexer, p->arena, p->depth, p->brackets + 1, false};
}

const orw_setting *orw_find_setting(const orw_expr *call, const char *name)
{
    for (size_t i = 0; i < call->settings.count; i++) {
        const char *other = call->settings.items[i].name;
        if (name && other ? strcmp(other, name) == 0 : name == other) {
            return &call->settings.items[i];
        }
    }
    return NULL;
}

/* Taking tokens and making tree nodes, for the rule grammar. */
#include "rule/load/parser.h"

#include "base/limits.h"

#include <string.h>

int orw_token_ahead(const orw_rule_parser *parser, size_t ahead)
{
    if (ahead) {
        return orw_lexer_peek(parser->lexer, ahead).kind;
    }
    return parser->lexer->token.kind;
}

bool orw_line_has_ended(const orw_rule_parser *parser)
{
    return parser->lexer->token.starts_line && parser->brackets == 0;
}

bool orw_accept_word(orw_rule_parser *parser, const char *word)
{
    return orw_lexer_at_word(parser->lexer, word) && orw_lexer_accept(parser->lexer, ORW_TOKEN_NAME);
}

void orw_expect_word(orw_rule_parser *parser, const char *word)
{
    if (!orw_accept_word(parser, word)) {
        orw_lexer_unexpected(parser->lexer, orw_format(parser->arena, "'%s'", word));
    }
}

const char *orw_take_text(orw_rule_parser *parser)
{
    return orw_token_text(parser->lexer, orw_lexer_next(parser->lexer)).data;
}

const char *orw_expect_name(orw_rule_parser *parser)
{
    static const char *const reserved[] = {"if", "then", "else", "and", "or", "not", "for", "in"};
    bool is_name = orw_token_ahead(parser, 0) == ORW_TOKEN_NAME;
    for (size_t i = 0; i < ORW_COUNT(reserved); i++) {
        is_name = is_name && !orw_lexer_at_word(parser->lexer, reserved[i]);
    }
    if (!is_name) {
        orw_lexer_unexpected(parser->lexer, "a name");
        return "_";
    }
    return orw_take_text(parser);
}

orw_expr *orw_new_expr(orw_rule_parser *parser, orw_expr_kind kind)
{
    orw_expr *expr = ORW_NEW(parser->arena, orw_expr);
    expr->kind = kind;
    expr->offset = parser->lexer->token.offset;
    return expr;
}

void orw_report_too_deep(orw_rule_parser *parser)
{
    orw_diag_help(orw_lexer_error(parser->lexer, parser->lexer->token.offset, "limit",
                                  "this expression is nested past the limit of %d levels", ORW_MAX_NESTING),
                  "split it into several statements");
}

orw_expr *orw_add_operand(orw_rule_parser *parser, orw_expr *expr, orw_expr *operand)
{
    ORW_PUSH(parser->arena, &expr->operands, operand);
    if (operand->depth >= expr->depth) {
        expr->depth = operand->depth + 1;
    }
    if (expr->depth > ORW_MAX_NESTING) {
        orw_report_too_deep(parser);
    }
    return expr;
}

orw_rule_parser orw_inside_brackets(const orw_rule_parser *parser)
{
    return (orw_rule_parser){parser->lexer, parser->arena, parser->depth, parser->brackets + 1, false};
}

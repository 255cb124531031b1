/* The grammar of statements and infix operators. */
#include "rule/load/parser.h"

#include "base/limits.h"

typedef enum level {
    DISJUNCTION,
    CONJUNCTION,
    NEGATION,
    COMPARISON,
    SUM,
    PRODUCT,
    UNARY
} level;

typedef struct infix_form {
    const char *word, *op_type;
    int token;
    level level;
    orw_infix infix;
} infix_form;

static const infix_form infix_forms[] = {
    {"or", "Or", ORW_TOKEN_NAME, DISJUNCTION, ORW_OR},
    {"and", "And", ORW_TOKEN_NAME, CONJUNCTION, ORW_AND},
    {"not", NULL, ORW_TOKEN_NAME, COMPARISON, ORW_PREFIX},
    {"in", NULL, ORW_TOKEN_NAME, COMPARISON, ORW_PREFIX},
    {NULL, "Equal", ORW_TOKEN_EQUAL, COMPARISON, ORW_EQUALS},
    {NULL, "Equal", ORW_TOKEN_UNEQUAL, COMPARISON, ORW_EQUALS},
    {NULL, "Less", '<', COMPARISON, ORW_PREFIX},
    {NULL, "Greater", '>', COMPARISON, ORW_PREFIX},
    {NULL, "LessOrEqual", ORW_TOKEN_AT_MOST, COMPARISON, ORW_PREFIX},
    {NULL, "GreaterOrEqual", ORW_TOKEN_AT_LEAST, COMPARISON, ORW_PREFIX},
    {NULL, "Add", '+', SUM, ORW_PREFIX},
    {NULL, "Sub", '-', SUM, ORW_PREFIX},
    {NULL, "Mul", '*', PRODUCT, ORW_PREFIX},
    {NULL, "Div", '/', PRODUCT, ORW_DIVIDES},
};

static orw_expr *parse_level(orw_rule_parser *p, level lowest);

static orw_expr *new_call(orw_rule_parser *p, const char *op_type, orw_infix infix)
{
    orw_expr *call = orw_new_expr(p, ORW_EXPR_CALL);
    call->name = op_type;
    call->infix = infix;
    return call;
}

static orw_expr *parse_if(orw_rule_parser *p, orw_expr *expr)
{
    orw_rule_parser inner = orw_inside_brackets(p);
    orw_add_operand(p, expr, orw_parse_expression(&inner));
    orw_expect_word(p, "then");
    orw_add_operand(p, expr, orw_parse_expression(&inner));
    orw_expect_word(p, "else");
    return orw_add_operand(p, expr, orw_parse_expression(p));
}

static orw_expr *parse_prefixed(orw_rule_parser *p)
{
    orw_expr *expr = orw_new_expr(p, ORW_EXPR_IF);
    if (orw_accept_word(p, "if")) {
        return parse_if(p, expr);
    }
    if (orw_accept_word(p, "not")) {
        expr = new_call(p, "Not", ORW_NOT);
        return orw_add_operand(p, expr, parse_level(p, NEGATION));
    }
    if (!orw_lexer_accept(p->lexer, '-')) {
        return orw_parse_subscripts(p, orw_parse_primary(p));
    }
    if (orw_at_number(p)) {
        return orw_parse_number(p, "-");
    }
    expr = new_call(p, "Neg", ORW_PREFIX);
    return orw_add_operand(p, expr, parse_level(p, UNARY));
}

static const infix_form *infix_at(const orw_rule_parser *p, level lowest)
{
    for (const infix_form *form = infix_forms; form < infix_forms + ORW_COUNT(infix_forms); form++) {
        /* No statement starts with `and` or `or`, so they may continue the line above. */
        if (form->token == orw_token_ahead(p, 0) && form->level >= lowest &&
            !(p->in_settings && form->level == COMPARISON) &&
            (!form->word || orw_lexer_at_word(p->lexer, form->word)) &&
            (form->level < COMPARISON || !orw_line_has_ended(p))) {
            return form;
        }
    }
    return NULL;
}

static orw_expr *parse_level(orw_rule_parser *p, level lowest)
{
    if (++p->depth > ORW_MAX_NESTING) {
        orw_report_too_deep(p);
        return orw_new_expr(p, ORW_EXPR_NONE);
    }
    orw_expr *left = parse_prefixed(p);
    bool compared = false;
    for (const infix_form *form; (form = infix_at(p, lowest));) {
        if (compared && form->level == COMPARISON) {
            orw_diag_help(orw_lexer_error(p->lexer, p->lexer->token.offset, "syntax", "comparisons do not chain"),
                          "join them with `and`");
        }
        compared = form->level == COMPARISON;
        left = orw_add_operand(
            p, form->op_type ? new_call(p, form->op_type, form->infix) : orw_new_expr(p, ORW_EXPR_IN), left);
        bool is_negated = orw_accept_word(p, "not");
        if (is_negated) {
            orw_expect_word(p, "in");
        } else {
            orw_lexer_next(p->lexer);
        }
        orw_add_operand(p, left, parse_level(p, form->level + 1));
        if (form->token == ORW_TOKEN_UNEQUAL || is_negated) {
            left = orw_add_operand(p, new_call(p, "Not", ORW_NOT), left);
        }
    }
    p->depth--;
    return left;
}

orw_expr *orw_parse_expression(orw_rule_parser *p)
{
    return parse_level(p, DISJUNCTION);
}

static bool at_targets(const orw_rule_parser *p)
{
    size_t next = orw_token_ahead(p, 1) == '?' ? 2 : 1;
    return orw_token_ahead(p, 0) == ORW_TOKEN_ELLIPSIS ||
           (orw_token_ahead(p, 0) == ORW_TOKEN_NAME &&
            (orw_token_ahead(p, next) == '=' || orw_token_ahead(p, next) == ','));
}

static void parse_targets(orw_rule_parser *p, orw_assignees *targets)
{
    orw_assignee target;
    do {
        target = (orw_assignee){.is_list = orw_lexer_accept(p->lexer, ORW_TOKEN_ELLIPSIS)};
        target.offset = p->lexer->token.offset;
        target.name = orw_expect_name(p);
        target.is_optional = orw_lexer_accept(p->lexer, '?');
        ORW_PUSH(p->arena, targets, target);
    } while (!target.is_list && orw_lexer_accept(p->lexer, ','));
    orw_lexer_expect(p->lexer, '=');
}

orw_block *orw_parse_statements(orw_rule_parser *p, int end)
{
    orw_block *block = ORW_NEW(p->arena, orw_block);
    block->text = p->lexer->text;
    for (bool more = true; more;) {
        orw_statement statement = {0};
        if (at_targets(p)) {
            parse_targets(p, &statement.assignees);
        }
        statement.start = p->lexer->token.offset;
        statement.value = orw_parse_expression(p);
        ORW_PUSH(p->arena, &block->statements, statement);
        bool ended = orw_lexer_accept(p->lexer, ';') || p->lexer->token.starts_line || at_targets(p);
        more = orw_token_ahead(p, 0) != end && orw_token_ahead(p, 0) != ORW_TOKEN_END;
        if (more && !ended) {
            orw_lexer_unexpected(p->lexer, "an operator or the end of the statement");
        } else if (more && statement.assignees.count == 0) {
            orw_diag_help(orw_lexer_error(p->lexer, statement.value->offset, "syntax",
                                          "only the last statement may be a lone expression"),
                          "name it, as in `T = ...`; to continue a line, end it with the operator");
        }
    }
    return block;
}

orw_block *orw_parse_block(orw_lexer *lexer)
{
    orw_block *block = orw_parse_statements(&(orw_rule_parser){.lexer = lexer, .arena = lexer->arena}, ORW_TOKEN_END);
    return lexer->failed ? NULL : block;
}

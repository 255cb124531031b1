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

static orw_expr *parse_level(orw_rule_parser *parser, level lowest);

static orw_expr *new_call(orw_rule_parser *parser, const char *op_type, orw_infix infix)
{
    orw_expr *call = orw_new_expr(parser, ORW_EXPR_CALL);
    call->name = op_type;
    call->infix = infix;
    return call;
}

static orw_expr *parse_if(orw_rule_parser *parser)
{
    orw_expr *expr = orw_new_expr(parser, ORW_EXPR_IF);
    orw_expect_word(parser, "if");
    orw_rule_parser inner = orw_inside_brackets(parser);
    orw_add_operand(parser, expr, orw_parse_expression(&inner));
    orw_expect_word(parser, "then");
    orw_add_operand(parser, expr, orw_parse_expression(&inner));
    orw_expect_word(parser, "else");
    return orw_add_operand(parser, expr, orw_parse_expression(parser));
}

static orw_expr *parse_prefixed(orw_rule_parser *parser)
{
    if (orw_lexer_at_word(parser->lexer, "if")) {
        return parse_if(parser);
    }
    if (orw_accept_word(parser, "not")) {
        orw_expr *expr = new_call(parser, "Not", ORW_NOT);
        return orw_add_operand(parser, expr, parse_level(parser, NEGATION));
    }
    if (!orw_lexer_accept(parser->lexer, '-')) {
        return orw_parse_subscripts(parser, orw_parse_primary(parser));
    }
    if (orw_at_number(parser)) {
        return orw_parse_number(parser, "-");
    }
    orw_expr *expr = new_call(parser, "Neg", ORW_PREFIX);
    return orw_add_operand(parser, expr, parse_level(parser, UNARY));
}

static const infix_form *infix_at(const orw_rule_parser *parser, level lowest)
{
    int token = orw_token_ahead(parser, 0);
    for (const infix_form *form = infix_forms; form < infix_forms + ORW_COUNT(infix_forms); form++) {
        /* No statement starts with `and` or `or`, so they may continue the line above. */
        if (form->token == token && form->level >= lowest && !(parser->in_attributes && form->level == COMPARISON) &&
            (!form->word || orw_lexer_at_word(parser->lexer, form->word)) &&
            (form->level < COMPARISON || !orw_line_has_ended(parser))) {
            return form;
        }
    }
    return NULL;
}

static orw_expr *parse_level(orw_rule_parser *parser, level lowest)
{
    if (++parser->depth > ORW_MAX_NESTING) {
        orw_report_too_deep(parser);
        return orw_new_expr(parser, ORW_EXPR_NONE);
    }
    orw_expr *left = parse_prefixed(parser);
    bool compared = false;
    for (const infix_form *form = infix_at(parser, lowest); form; form = infix_at(parser, lowest)) {
        if (compared && form->level == COMPARISON) {
            orw_diag_help(
                orw_lexer_error(parser->lexer, parser->lexer->token.offset, "syntax", "comparisons do not chain"),
                "join them with `and`");
        }
        compared = form->level == COMPARISON;
        orw_expr *call =
            form->op_type ? new_call(parser, form->op_type, form->infix) : orw_new_expr(parser, ORW_EXPR_IN);
        left = orw_add_operand(parser, call, left);
        bool is_negated = orw_accept_word(parser, "not");
        if (is_negated) {
            orw_expect_word(parser, "in");
        } else {
            orw_lexer_next(parser->lexer);
        }
        orw_add_operand(parser, left, parse_level(parser, form->level + 1));
        if (form->token == ORW_TOKEN_UNEQUAL || is_negated) {
            left = orw_add_operand(parser, new_call(parser, "Not", ORW_NOT), left);
        }
    }
    parser->depth--;
    return left;
}

/* No statement starts with `|`, so it may continue the line above. */
orw_expr *orw_parse_expression(orw_rule_parser *parser)
{
    orw_expr *first = parse_level(parser, DISJUNCTION);
    if (orw_token_ahead(parser, 0) != '|') {
        return first;
    }
    orw_expr *choice = orw_add_operand(parser, orw_new_expr(parser, ORW_EXPR_CHOICE), first);
    while (orw_lexer_accept(parser->lexer, '|')) {
        orw_add_operand(parser, choice, parse_level(parser, DISJUNCTION));
    }
    return choice;
}

static bool at_assignees(const orw_rule_parser *parser)
{
    if (orw_token_ahead(parser, 0) != ORW_TOKEN_NAME) {
        return orw_token_ahead(parser, 0) == ORW_TOKEN_ELLIPSIS;
    }
    int next = orw_token_ahead(parser, 1);
    if (next == '?') {
        next = orw_token_ahead(parser, 2);
    }
    return next == '=' || next == ',';
}

static void parse_assignees(orw_rule_parser *parser, orw_assignees *assignees)
{
    orw_assignee assignee;
    do {
        assignee = (orw_assignee){.is_list = orw_lexer_accept(parser->lexer, ORW_TOKEN_ELLIPSIS)};
        assignee.offset = parser->lexer->token.offset;
        assignee.name = orw_expect_name(parser);
        assignee.is_optional = orw_lexer_accept(parser->lexer, '?');
        ORW_PUSH(parser->arena, assignees, assignee);
    } while (!assignee.is_list && orw_lexer_accept(parser->lexer, ','));
    orw_lexer_expect(parser->lexer, '=');
}

orw_block *orw_parse_statements(orw_rule_parser *parser, int end)
{
    orw_block *block = ORW_NEW(parser->arena, orw_block);
    block->text = parser->lexer->text;
    for (bool more = true; more;) {
        orw_statement statement = {0};
        if (at_assignees(parser)) {
            parse_assignees(parser, &statement.assignees);
        }
        statement.start = parser->lexer->token.offset;
        statement.value = orw_parse_expression(parser);
        ORW_PUSH(parser->arena, &block->statements, statement);
        bool ended = orw_lexer_accept(parser->lexer, ';') || parser->lexer->token.starts_line || at_assignees(parser);
        more = orw_token_ahead(parser, 0) != end && orw_token_ahead(parser, 0) != ORW_TOKEN_END;
        if (more && !ended) {
            orw_lexer_unexpected(parser->lexer, "an operator or the end of the statement");
        } else if (more && statement.assignees.count == 0) {
            orw_diag_help(orw_lexer_error(parser->lexer, statement.value->offset, "syntax",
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

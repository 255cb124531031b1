/* The grammar of operands: literals, names, lists, calls and graphs. */
#include "rule/load/parser.h"

#include "base/number.h"
#include "text/text.h"

#include <string.h>

static orw_expr *parse_item(orw_rule_parser *parser)
{
    if (orw_token_ahead(parser, 0) != ORW_TOKEN_ELLIPSIS) {
        return orw_parse_expression(parser);
    }
    orw_expr *spread = orw_new_expr(parser, ORW_EXPR_SPREAD);
    orw_lexer_next(parser->lexer);
    return orw_add_operand(parser, spread, orw_parse_expression(parser));
}

/* The items after an opening bracket, and the closing one. */
static orw_expr *parse_items(orw_rule_parser *outer, orw_expr *expr, int close)
{
    orw_rule_parser parser = orw_inside_brackets(outer);
    for (bool more = true; more && orw_token_ahead(&parser, 0) != close; more = orw_lexer_accept(parser.lexer, ',')) {
        orw_add_operand(&parser, expr, parse_item(&parser));
        if (expr->kind == ORW_EXPR_LIST && expr->operands.count == 1 && orw_accept_word(&parser, "for")) {
            expr->kind = ORW_EXPR_EACH;
            expr->name = orw_expect_name(&parser);
            orw_expect_word(&parser, "in");
            orw_add_operand(&parser, expr, orw_parse_expression(&parser));
            if (orw_accept_word(&parser, "if")) {
                orw_add_operand(&parser, expr, orw_parse_expression(&parser));
            }
            break;
        }
    }
    orw_lexer_expect(parser.lexer, close);
    return expr;
}

static orw_expr *literal(orw_rule_parser *parser, orw_dtype dtype, const void *data)
{
    orw_expr *expr = orw_new_expr(parser, ORW_EXPR_LITERAL);
    expr->tensor = orw_tensor_scalar(parser->arena, dtype, data);
    expr->is_untyped = dtype == ORW_INT64 || dtype == ORW_DOUBLE;
    orw_lexer_next(parser->lexer);
    return expr;
}

bool orw_at_number(const orw_rule_parser *parser)
{
    return orw_token_ahead(parser, 0) == ORW_TOKEN_INTEGER || orw_token_ahead(parser, 0) == ORW_TOKEN_REAL ||
           orw_lexer_at_word(parser->lexer, "inf") || orw_lexer_at_word(parser->lexer, "nan");
}

orw_expr *orw_parse_number(orw_rule_parser *parser, const char *sign)
{
    orw_token token = parser->lexer->token;
    const char *text = orw_format(parser->arena, "%s%s", sign, orw_token_text(parser->lexer, token).data);
    int64_t integer = 0;
    double real = 0;
    if (token.kind == ORW_TOKEN_INTEGER && orw_parse_int(text, &integer)) {
        return literal(parser, ORW_INT64, &integer);
    }
    if (token.kind == ORW_TOKEN_INTEGER || !orw_parse_double(text, &real)) {
        orw_lexer_error(parser->lexer, token.offset, "syntax", "the number %s is out of range", text);
    }
    return literal(parser, ORW_DOUBLE, &real);
}

static orw_expr *parse_tensor(orw_rule_parser *parser)
{
    orw_expr *expr = orw_new_expr(parser, ORW_EXPR_LITERAL);
    const orw_type *type = orw_parse_type(parser->lexer);
    if (type) {
        expr->tensor = orw_parse_tensor_data(parser->lexer, type);
    }
    if (expr->tensor && !orw_tensor_load(parser->arena, expr->tensor)) {
        orw_lexer_error(parser->lexer, expr->offset, "syntax", "this tensor's values do not fill its shape");
    }
    return expr;
}

static void parse_graph_ports(orw_rule_parser *parser, orw_assignees *ports)
{
    orw_lexer_expect(parser->lexer, '(');
    for (bool more = true; more && orw_token_ahead(parser, 0) != ')'; more = orw_lexer_accept(parser->lexer, ',')) {
        orw_assignee port = {0};
        if (orw_at_type(parser->lexer)) {
            port.type = orw_parse_type(parser->lexer);
        }
        port.offset = parser->lexer->token.offset;
        port.name = orw_expect_name(parser);
        ORW_PUSH(parser->arena, ports, port);
    }
    orw_lexer_expect(parser->lexer, ')');
}

static bool at_graph(const orw_rule_parser *parser)
{
    orw_lexer ahead = *parser->lexer;
    ahead.diags = &(orw_diags){.arena = parser->arena};
    orw_lexer_accept(&ahead, ORW_TOKEN_NAME);
    for (int open = 0; open > 0 || ahead.token.kind == '(';) {
        int kind = orw_lexer_next(&ahead).kind;
        open += (kind == '(') - (kind == ')');
        if (open == 0 || kind == ORW_TOKEN_END) {
            return ahead.token.kind == ORW_TOKEN_RETURNS;
        }
    }
    return false;
}

static orw_expr *parse_graph(orw_rule_parser *outer)
{
    orw_rule_parser parser = {outer->lexer, outer->arena, outer->depth + 1, 0, false};
    orw_expr *graph = orw_new_expr(&parser, ORW_EXPR_GRAPH);
    if (orw_token_ahead(&parser, 0) == ORW_TOKEN_NAME) {
        graph->name = orw_take_text(&parser);
    } else {
        graph->name = "body";
    }
    parse_graph_ports(&parser, &graph->inputs);
    orw_lexer_expect(parser.lexer, ORW_TOKEN_RETURNS);
    parse_graph_ports(&parser, &graph->outputs);
    orw_lexer_expect(parser.lexer, '{');
    graph->body = orw_parse_statements(&parser, '}');
    orw_lexer_expect(parser.lexer, '}');
    return graph;
}

static orw_attribute_type parse_attribute_type(orw_rule_parser *parser)
{
    for (int type = 1; type < ORW_ATTRIBUTE_TYPE_COUNT; type++) {
        if (orw_accept_word(parser, orw_attribute_type_name((orw_attribute_type)type))) {
            return (orw_attribute_type)type;
        }
    }
    orw_lexer_unexpected(parser->lexer, "an attribute type, such as int or floats,");
    return ORW_ATTRIBUTE_UNDEFINED;
}

static bool at_attributes(const orw_rule_parser *parser, size_t ahead)
{
    if (orw_token_ahead(parser, ahead) != '<') {
        return false;
    }
    int first = orw_token_ahead(parser, ahead + 1);
    int second = orw_token_ahead(parser, ahead + 2);
    return first == ORW_TOKEN_ELLIPSIS || (first == ORW_TOKEN_NAME && (second == '=' || second == ':'));
}

static void parse_attributes(orw_rule_parser *outer, orw_expr *call)
{
    orw_rule_parser parser = orw_inside_brackets(outer);
    parser.in_attributes = true;
    orw_lexer_next(parser.lexer);
    do {
        orw_attribute_expr written = {.offset = parser.lexer->token.offset};
        if (!orw_lexer_accept(parser.lexer, ORW_TOKEN_ELLIPSIS)) {
            written.name = orw_expect_name(&parser);
            if (orw_lexer_accept(parser.lexer, ':')) {
                written.type = parse_attribute_type(&parser);
            } else {
                written.type = ORW_ATTRIBUTE_UNDEFINED;
            }
            orw_lexer_expect(parser.lexer, '=');
        }
        if (at_graph(&parser)) {
            written.value = parse_graph(&parser);
        } else {
            written.value = orw_parse_expression(&parser);
        }
        ORW_PUSH(parser.arena, &call->attributes, written);
    } while (orw_lexer_accept(parser.lexer, ','));
    orw_lexer_expect(parser.lexer, '>');
}

static orw_expr *parse_operator(orw_rule_parser *parser)
{
    orw_expr *call = orw_new_expr(parser, ORW_EXPR_CALL);
    call->name = orw_token_ahead(parser, 0) == ORW_TOKEN_STRING ? orw_take_text(parser) : orw_expect_name(parser);
    while (orw_lexer_accept(parser->lexer, '.')) {
        call->domain = call->domain ? orw_format(parser->arena, "%s.%s", call->domain, call->name) : call->name;
        call->name = orw_token_ahead(parser, 0) == ORW_TOKEN_STRING ? orw_take_text(parser) : orw_expect_name(parser);
    }
    return call;
}

/* `F` or `F[Relu | Tanh]`, after the `@`. */
static orw_expr *parse_operator_variable(orw_rule_parser *parser)
{
    orw_expr *call = orw_new_expr(parser, ORW_EXPR_CALL);
    orw_expr *variable = orw_new_expr(parser, ORW_EXPR_NAME);
    variable->name = orw_expect_name(parser);
    if (strcmp(variable->name, "_") == 0) {
        variable->kind = ORW_EXPR_ANY;
    }
    call->operator_variable = variable;
    if (orw_lexer_accept(parser->lexer, '[')) {
        do {
            ORW_PUSH(parser->arena, &call->operator_set, parse_operator(parser));
        } while (orw_lexer_accept(parser->lexer, '|') || orw_lexer_accept(parser->lexer, ','));
        orw_lexer_expect(parser->lexer, ']');
    }
    return call;
}

static orw_expr *parse_call(orw_rule_parser *parser)
{
    orw_expr *call = orw_lexer_accept(parser->lexer, '@') ? parse_operator_variable(parser) : parse_operator(parser);
    if (call->name && !call->domain && (call->name[0] < 'A' || call->name[0] > 'Z')) {
        call->kind = ORW_EXPR_FUNCTION;
    }
    call->is_optional = orw_lexer_accept(parser->lexer, '?');
    if (at_attributes(parser, 0)) {
        parse_attributes(parser, call);
    }
    call->is_optional |= orw_lexer_accept(parser->lexer, '?');
    orw_lexer_expect(parser->lexer, '(');
    parse_items(parser, call, ')');
    if (call->attributes.count == 0 && at_attributes(parser, 0)) {
        parse_attributes(parser, call);
    }
    return call;
}

static orw_expr *parse_word(orw_rule_parser *parser)
{
    const char *word = orw_token_text(parser->lexer, parser->lexer->token).data;
    int64_t dtype = orw_dtype_named(word);
    if (dtype) {
        if (orw_token_ahead(parser, 1) == '{' || orw_token_ahead(parser, 1) == '[') {
            return parse_tensor(parser);
        }
        return literal(parser, ORW_INT64, &dtype);
    }
    if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0) {
        return literal(parser, ORW_BOOL, &(uint8_t){word[0] == 't'});
    }
    orw_expr *expr = orw_new_expr(parser, ORW_EXPR_NAME);
    expr->name = orw_expect_name(parser);
    expr->is_optional = orw_lexer_accept(parser->lexer, '?');
    if (strcmp(word, "_") == 0) {
        expr->kind = ORW_EXPR_ANY;
    } else if (strcmp(word, "none") == 0) {
        expr->kind = ORW_EXPR_NONE;
    }
    return expr;
}

static bool at_call(const orw_rule_parser *parser)
{
    int kind = orw_token_ahead(parser, 0);
    if (kind == '@' || ((kind == ORW_TOKEN_NAME || kind == ORW_TOKEN_STRING) && orw_token_ahead(parser, 1) == '.')) {
        return true;
    }
    size_t ahead = orw_token_ahead(parser, 1) == '?' ? 2 : 1;
    orw_token after = orw_lexer_peek(parser->lexer, ahead);
    bool opens = after.kind == '(' && (!after.starts_line || parser->brackets > 0);
    return kind == ORW_TOKEN_NAME && (opens || at_attributes(parser, ahead));
}

orw_expr *orw_parse_primary(orw_rule_parser *parser)
{
    int kind = orw_token_ahead(parser, 0);
    if (orw_at_number(parser)) {
        return orw_parse_number(parser, "");
    }
    if (at_call(parser)) {
        return parse_call(parser);
    }
    if (kind == ORW_TOKEN_NAME) {
        return parse_word(parser);
    }
    if (kind == ORW_TOKEN_STRING) {
        orw_bytes text = orw_token_text(parser->lexer, parser->lexer->token);
        return literal(parser, ORW_STRING, &text);
    }
    orw_expr *expr = orw_new_expr(parser, ORW_EXPR_LIST);
    if (orw_lexer_accept(parser->lexer, '[')) {
        parse_items(parser, expr, ']');
    } else if (orw_lexer_accept(parser->lexer, '$')) {
        expr->kind = ORW_EXPR_PARAM;
        expr->name = orw_expect_name(parser);
    } else if (orw_lexer_accept(parser->lexer, '(')) {
        orw_rule_parser inner = orw_inside_brackets(parser);
        expr = orw_parse_expression(&inner);
        expr->is_grouped = true;
        orw_lexer_expect(parser->lexer, ')');
    } else {
        orw_lexer_unexpected(parser->lexer, "a value");
    }
    return expr;
}

/* An end of a slice, which is left out if `closer` comes next. */
static orw_expr *parse_bound(orw_rule_parser *parser, int closer)
{
    if (orw_token_ahead(parser, 0) == closer) {
        return orw_new_expr(parser, ORW_EXPR_NONE);
    }
    return orw_parse_expression(parser);
}

orw_expr *orw_parse_subscripts(orw_rule_parser *outer, orw_expr *list)
{
    orw_rule_parser parser = orw_inside_brackets(outer);
    while (orw_token_ahead(&parser, 0) == '[' && !orw_line_has_ended(outer)) {
        list = orw_add_operand(&parser, orw_new_expr(&parser, ORW_EXPR_INDEX), list);
        orw_lexer_next(parser.lexer);
        orw_add_operand(&parser, list, parse_bound(&parser, ':'));
        if (orw_lexer_accept(parser.lexer, ':')) {
            list->kind = ORW_EXPR_SLICE;
            orw_add_operand(&parser, list, parse_bound(&parser, ']'));
        }
        orw_lexer_expect(parser.lexer, ']');
    }
    return list;
}

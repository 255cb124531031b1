/* The grammar of operands: literals, names, lists, calls and graphs. */
#include "rule/load/parser.h"

#include "base/number.h"
#include "text/text.h"

#include <string.h>

static orw_expr *parse_item(orw_rule_parser *p)
{
    if (orw_token_ahead(p, 0) != ORW_TOKEN_ELLIPSIS) {
        return orw_parse_expression(p);
    }
    orw_expr *spread = orw_new_expr(p, ORW_EXPR_SPREAD);
    orw_lexer_next(p->lexer);
    return orw_add_operand(p, spread, orw_parse_expression(p));
}

/* The items after an opening bracket, and the closing one. */
static orw_expr *parse_items(orw_rule_parser *outer, orw_expr *expr, int close)
{
    orw_rule_parser p = orw_inside_brackets(outer);
    for (bool more = true; more && orw_token_ahead(&p, 0) != close; more = orw_lexer_accept(p.lexer, ',')) {
        orw_add_operand(&p, expr, parse_item(&p));
        if (expr->kind == ORW_EXPR_LIST && expr->operands.count == 1 && orw_accept_word(&p, "for")) {
            expr->kind = ORW_EXPR_EACH;
            expr->name = orw_expect_name(&p);
            orw_expect_word(&p, "in");
            orw_add_operand(&p, expr, orw_parse_expression(&p));
            if (orw_accept_word(&p, "if")) {
                orw_add_operand(&p, expr, orw_parse_expression(&p));
            }
            break;
        }
    }
    orw_lexer_expect(p.lexer, close);
    return expr;
}

static orw_expr *literal(orw_rule_parser *p, orw_dtype dtype, const void *data)
{
    orw_expr *expr = orw_new_expr(p, ORW_EXPR_LITERAL);
    expr->tensor = orw_tensor_scalar(p->arena, dtype, data);
    expr->is_untyped = dtype == ORW_INT64 || dtype == ORW_DOUBLE;
    orw_lexer_next(p->lexer);
    return expr;
}

bool orw_at_number(const orw_rule_parser *p)
{
    return orw_token_ahead(p, 0) == ORW_TOKEN_INTEGER || orw_token_ahead(p, 0) == ORW_TOKEN_REAL ||
           orw_lexer_at_word(p->lexer, "inf") || orw_lexer_at_word(p->lexer, "nan");
}

orw_expr *orw_parse_number(orw_rule_parser *p, const char *sign)
{
    orw_token token = p->lexer->token;
    const char *text = orw_format(p->arena, "%s%s", sign, orw_token_text(p->lexer, token).data);
    int64_t integer = 0;
    double real = 0;
    if (token.kind == ORW_TOKEN_INTEGER ? !orw_parse_int(text, &integer) : !orw_parse_double(text, &real)) {
        orw_lexer_error(p->lexer, token.offset, "syntax", "the number %s is out of range", text);
    }
    return token.kind == ORW_TOKEN_INTEGER ? literal(p, ORW_INT64, &integer) : literal(p, ORW_DOUBLE, &real);
}

static orw_expr *parse_tensor(orw_rule_parser *p)
{
    orw_expr *expr = orw_new_expr(p, ORW_EXPR_LITERAL);
    const orw_type *type = orw_parse_type(p->lexer);
    expr->tensor = type ? orw_parse_tensor_data(p->lexer, type) : NULL;
    if (expr->tensor && !orw_tensor_load(p->arena, expr->tensor)) {
        orw_lexer_error(p->lexer, expr->offset, "syntax", "this tensor's values do not fill its shape");
    }
    return expr;
}

static void parse_graph_ports(orw_rule_parser *p, orw_assignees *ports)
{
    orw_lexer_expect(p->lexer, '(');
    for (bool more = true; more && orw_token_ahead(p, 0) != ')'; more = orw_lexer_accept(p->lexer, ',')) {
        orw_assignee port = {.type = orw_at_type(p->lexer) ? orw_parse_type(p->lexer) : NULL};
        port.offset = p->lexer->token.offset;
        port.name = orw_expect_name(p);
        ORW_PUSH(p->arena, ports, port);
    }
    orw_lexer_expect(p->lexer, ')');
}

static bool at_graph(const orw_rule_parser *p)
{
    orw_lexer ahead = *p->lexer;
    ahead.diags = &(orw_diags){.arena = p->arena};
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
    orw_rule_parser p = {outer->lexer, outer->arena, outer->depth + 1, 0, false};
    orw_expr *graph = orw_new_expr(&p, ORW_EXPR_GRAPH);
    graph->name = orw_token_ahead(&p, 0) == ORW_TOKEN_NAME ? orw_take_text(&p) : "body";
    parse_graph_ports(&p, &graph->inputs);
    orw_lexer_expect(p.lexer, ORW_TOKEN_RETURNS);
    parse_graph_ports(&p, &graph->outputs);
    orw_lexer_expect(p.lexer, '{');
    graph->body = orw_parse_statements(&p, '}');
    orw_lexer_expect(p.lexer, '}');
    return graph;
}

static orw_attribute_type parse_attribute_type(orw_rule_parser *p)
{
    for (int type = 1; type < ORW_ATTRIBUTE_TYPE_COUNT; type++) {
        if (orw_accept_word(p, orw_attribute_type_name((orw_attribute_type)type))) {
            return (orw_attribute_type)type;
        }
    }
    orw_lexer_unexpected(p->lexer, "an attribute type, such as int or floats,");
    return ORW_ATTRIBUTE_UNDEFINED;
}

static bool at_settings(const orw_rule_parser *p, size_t ahead)
{
    if (orw_token_ahead(p, ahead) != '<') {
        return false;
    }
    int first = orw_token_ahead(p, ahead + 1);
    int second = orw_token_ahead(p, ahead + 2);
    return first == ORW_TOKEN_ELLIPSIS || (first == ORW_TOKEN_NAME && (second == '=' || second == ':'));
}

static void parse_settings(orw_rule_parser *outer, orw_expr *call)
{
    orw_rule_parser p = orw_inside_brackets(outer);
    p.in_settings = true;
    orw_lexer_next(p.lexer);
    do {
        orw_setting setting = {.offset = p.lexer->token.offset};
        if (!orw_lexer_accept(p.lexer, ORW_TOKEN_ELLIPSIS)) {
            setting.name = orw_expect_name(&p);
            setting.type = orw_lexer_accept(p.lexer, ':') ? parse_attribute_type(&p) : ORW_ATTRIBUTE_UNDEFINED;
            orw_lexer_expect(p.lexer, '=');
        }
        setting.value = at_graph(&p) ? parse_graph(&p) : orw_parse_expression(&p);
        ORW_PUSH(p.arena, &call->settings, setting);
    } while (orw_lexer_accept(p.lexer, ','));
    orw_lexer_expect(p.lexer, '>');
}

static orw_expr *parse_call(orw_rule_parser *p)
{
    orw_expr *call = orw_new_expr(p, ORW_EXPR_CALL);
    call->name = orw_take_text(p);
    while (orw_lexer_accept(p->lexer, '.')) {
        call->domain = call->domain ? orw_format(p->arena, "%s.%s", call->domain, call->name) : call->name;
        call->name = orw_token_ahead(p, 0) == ORW_TOKEN_STRING ? orw_take_text(p) : orw_expect_name(p);
    }
    if (!call->domain && (call->name[0] < 'A' || call->name[0] > 'Z')) {
        call->kind = ORW_EXPR_FUNCTION;
    }
    if (at_settings(p, 0)) {
        parse_settings(p, call);
    }
    orw_lexer_expect(p->lexer, '(');
    parse_items(p, call, ')');
    if (call->settings.count == 0 && at_settings(p, 0)) {
        parse_settings(p, call);
    }
    return call;
}

static orw_expr *parse_word(orw_rule_parser *p)
{
    const char *word = orw_token_text(p->lexer, p->lexer->token).data;
    int64_t dtype = orw_dtype_named(word);
    if (dtype) {
        return orw_token_ahead(p, 1) == '{' || orw_token_ahead(p, 1) == '[' ? parse_tensor(p)
                                                                            : literal(p, ORW_INT64, &dtype);
    }
    if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0) {
        return literal(p, ORW_BOOL, &(uint8_t){word[0] == 't'});
    }
    orw_expr *expr = orw_new_expr(p, ORW_EXPR_NAME);
    expr->name = orw_expect_name(p);
    expr->is_optional = orw_lexer_accept(p->lexer, '?');
    if (strcmp(word, "_") == 0 || strcmp(word, "none") == 0) {
        expr->kind = word[0] == '_' ? ORW_EXPR_ANY : ORW_EXPR_NONE;
    }
    return expr;
}

orw_expr *orw_parse_primary(orw_rule_parser *p)
{
    int kind = orw_token_ahead(p, 0);
    orw_token after = orw_lexer_peek(p->lexer, 1);
    bool opens = after.kind == '(' && (!after.starts_line || p->brackets > 0);
    if (orw_at_number(p)) {
        return orw_parse_number(p, "");
    }
    if ((kind == ORW_TOKEN_NAME && (opens || at_settings(p, 1))) ||
        ((kind == ORW_TOKEN_NAME || kind == ORW_TOKEN_STRING) && after.kind == '.')) {
        return parse_call(p);
    }
    if (kind == ORW_TOKEN_NAME) {
        return parse_word(p);
    }
    if (kind == ORW_TOKEN_STRING) {
        orw_bytes text = orw_token_text(p->lexer, p->lexer->token);
        return literal(p, ORW_STRING, &text);
    }
    orw_expr *expr = orw_new_expr(p, ORW_EXPR_LIST);
    if (orw_lexer_accept(p->lexer, '[')) {
        parse_items(p, expr, ']');
    } else if (orw_lexer_accept(p->lexer, '$')) {
        expr->kind = ORW_EXPR_PARAM;
        expr->name = orw_expect_name(p);
    } else if (orw_lexer_accept(p->lexer, '(')) {
        orw_rule_parser inner = orw_inside_brackets(p);
        expr = orw_parse_expression(&inner);
        expr->is_grouped = true;
        orw_lexer_expect(p->lexer, ')');
    } else {
        orw_lexer_unexpected(p->lexer, "a value");
    }
    return expr;
}

orw_expr *orw_parse_subscripts(orw_rule_parser *outer, orw_expr *list)
{
    orw_rule_parser p = orw_inside_brackets(outer);
    while (orw_token_ahead(&p, 0) == '[' && !orw_line_has_ended(outer)) {
        list = orw_add_operand(&p, orw_new_expr(&p, ORW_EXPR_INDEX), list);
        orw_lexer_next(p.lexer);
        orw_add_operand(&p, list,
                        orw_token_ahead(&p, 0) == ':' ? orw_new_expr(&p, ORW_EXPR_NONE) : orw_parse_expression(&p));
        if (orw_lexer_accept(p.lexer, ':')) {
            list->kind = ORW_EXPR_SLICE;
            orw_add_operand(&p, list,
                            orw_token_ahead(&p, 0) == ']' ? orw_new_expr(&p, ORW_EXPR_NONE) : orw_parse_expression(&p));
        }
        orw_lexer_expect(p.lexer, ']');
    }
    return list;
}

/* The grammar of the expression language. */
#include "rule/syntax.h"

#include "base/limits.h"
#include "base/number.h"
#include "text/text.h"

#include <math.h>
#include <string.h>

typedef struct parser {
    orw_lexer *lexer;
    orw_arena *arena;
    int depth;
    int brackets;     /* inside any, a line's end means nothing */
    bool in_settings; /* where '>' closes the attributes */
} parser;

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

static orw_expr *parse_expression(parser *p);
static orw_expr *parse_level(parser *p, level lowest);
static orw_block *parse_statements(parser *p, int end);

static int kind_at(const parser *p, size_t ahead)
{
    return ahead ? orw_lexer_peek(p->lexer, ahead).kind : p->lexer->token.kind;
}

static bool line_has_ended(const parser *p)
{
    return p->lexer->token.starts_line && p->brackets == 0;
}

static bool accept_word(parser *p, const char *word)
{
    return orw_lexer_at_word(p->lexer, word) && orw_lexer_accept(p->lexer, ORW_TOKEN_NAME);
}

static void expect_word(parser *p, const char *word)
{
    if (!accept_word(p, word)) {
        orw_lexer_unexpected(p->lexer, orw_format(p->arena, "'%s'", word));
    }
}

static const char *take_text(parser *p)
{
    return orw_token_text(p->lexer, orw_lexer_next(p->lexer)).data;
}

static const char *expect_name(parser *p)
{
    static const char *const reserved[] = {"if", "then", "else", "and", "or", "not", "for", "in"};
    bool is_name = kind_at(p, 0) == ORW_TOKEN_NAME;
    for (size_t i = 0; i < ORW_COUNT(reserved); i++) {
        is_name = is_name && !orw_lexer_at_word(p->lexer, reserved[i]);
    }
    if (!is_name) {
        orw_lexer_unexpected(p->lexer, "a name");
        return "_";
    }
    return take_text(p);
}

static orw_expr *new_expr(parser *p, orw_expr_kind kind)
{
    orw_expr *expr = ORW_NEW(p->arena, orw_expr);
    expr->kind = kind;
    expr->offset = p->lexer->token.offset;
    return expr;
}

static void too_deep(parser *p)
{
    orw_diag_help(orw_lexer_error(p->lexer, p->lexer->token.offset, "limit",
                                  "this expression is nested past the limit of %d levels", ORW_MAX_NESTING),
                  "split it into several statements");
}

static orw_expr *add_operand(parser *p, orw_expr *expr, orw_expr *operand)
{
    ORW_PUSH(p->arena, &expr->operands, operand);
    if (operand->depth >= expr->depth && (expr->depth = operand->depth + 1) > ORW_MAX_NESTING) {
        too_deep(p);
    }
    return expr;
}

static orw_expr *new_call(parser *p, const char *op_type, orw_infix infix)
{
    orw_expr *call = new_expr(p, ORW_EXPR_CALL);
    call->name = op_type;
    call->infix = infix;
    return call;
}

static parser inside_brackets(const parser *p)
{
    return (parser){p->lexer, p->arena, p->depth, p->brackets + 1, false};
}

static orw_expr *parse_item(parser *p)
{
    if (kind_at(p, 0) != ORW_TOKEN_ELLIPSIS) {
        return parse_expression(p);
    }
    orw_expr *spread = new_expr(p, ORW_EXPR_SPREAD);
    orw_lexer_next(p->lexer);
    return add_operand(p, spread, parse_expression(p));
}

/* The items after an opening bracket, and the closing one. */
static orw_expr *parse_items(parser *outer, orw_expr *expr, int close)
{
    parser p = inside_brackets(outer);
    for (bool more = true; more && kind_at(&p, 0) != close; more = orw_lexer_accept(p.lexer, ',')) {
        add_operand(&p, expr, parse_item(&p));
        if (expr->kind == ORW_EXPR_LIST && expr->operands.count == 1 && accept_word(&p, "for")) {
            expr->kind = ORW_EXPR_EACH;
            expr->name = expect_name(&p);
            expect_word(&p, "in");
            add_operand(&p, expr, parse_expression(&p));
            if (accept_word(&p, "if")) {
                add_operand(&p, expr, parse_expression(&p));
            }
            break;
        }
    }
    orw_lexer_expect(p.lexer, close);
    return expr;
}

static orw_expr *literal(parser *p, orw_dtype dtype, const void *data)
{
    orw_expr *expr = new_expr(p, ORW_EXPR_LITERAL);
    expr->tensor = orw_tensor_scalar(p->arena, dtype, data);
    expr->is_untyped = dtype == ORW_INT64 || dtype == ORW_DOUBLE;
    orw_lexer_next(p->lexer);
    return expr;
}

static bool at_number(const parser *p)
{
    return kind_at(p, 0) == ORW_TOKEN_INTEGER || kind_at(p, 0) == ORW_TOKEN_REAL ||
           orw_lexer_at_word(p->lexer, "inf") || orw_lexer_at_word(p->lexer, "nan");
}

static orw_expr *parse_number(parser *p, const char *sign)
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

static orw_expr *parse_tensor(parser *p)
{
    orw_expr *expr = new_expr(p, ORW_EXPR_LITERAL);
    const orw_type *type = orw_parse_type(p->lexer);
    expr->tensor = type ? orw_parse_tensor_data(p->lexer, type) : NULL;
    if (expr->tensor && !orw_tensor_load(p->arena, expr->tensor)) {
        orw_lexer_error(p->lexer, expr->offset, "syntax", "this tensor's values do not fill its shape");
    }
    return expr;
}

static void parse_graph_ports(parser *p, orw_targets *ports)
{
    orw_lexer_expect(p->lexer, '(');
    for (bool more = true; more && kind_at(p, 0) != ')'; more = orw_lexer_accept(p->lexer, ',')) {
        orw_target port = {.type = orw_at_type(p->lexer) ? orw_parse_type(p->lexer) : NULL};
        port.offset = p->lexer->token.offset;
        port.name = expect_name(p);
        ORW_PUSH(p->arena, ports, port);
    }
    orw_lexer_expect(p->lexer, ')');
}

static bool at_graph(const parser *p)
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

static orw_expr *parse_graph(parser *outer)
{
    parser p = {outer->lexer, outer->arena, outer->depth + 1, 0, false};
    orw_expr *graph = new_expr(&p, ORW_EXPR_GRAPH);
    graph->name = kind_at(&p, 0) == ORW_TOKEN_NAME ? take_text(&p) : "body";
    parse_graph_ports(&p, &graph->inputs);
    orw_lexer_expect(p.lexer, ORW_TOKEN_RETURNS);
    parse_graph_ports(&p, &graph->outputs);
    orw_lexer_expect(p.lexer, '{');
    graph->body = parse_statements(&p, '}');
    orw_lexer_expect(p.lexer, '}');
    return graph;
}

static orw_attribute_type parse_attribute_type(parser *p)
{
    for (int type = 1; type < ORW_ATTRIBUTE_TYPE_COUNT; type++) {
        if (accept_word(p, orw_attribute_type_name((orw_attribute_type)type))) {
            return (orw_attribute_type)type;
        }
    }
    orw_lexer_unexpected(p->lexer, "an attribute type, such as int or floats,");
    return ORW_ATTRIBUTE_UNDEFINED;
}

static bool at_settings(const parser *p, size_t ahead)
{
    if (kind_at(p, ahead) != '<') {
        return false;
    }
    int first = kind_at(p, ahead + 1);
    int second = kind_at(p, ahead + 2);
    return first == ORW_TOKEN_ELLIPSIS || (first == ORW_TOKEN_NAME && (second == '=' || second == ':'));
}

static void parse_settings(parser *outer, orw_expr *call)
{
    parser p = inside_brackets(outer);
    p.in_settings = true;
    orw_lexer_next(p.lexer);
    do {
        orw_setting setting = {.offset = p.lexer->token.offset};
        if (!orw_lexer_accept(p.lexer, ORW_TOKEN_ELLIPSIS)) {
            setting.name = expect_name(&p);
            setting.type = orw_lexer_accept(p.lexer, ':') ? parse_attribute_type(&p) : ORW_ATTRIBUTE_UNDEFINED;
            orw_lexer_expect(p.lexer, '=');
        }
        setting.value = at_graph(&p) ? parse_graph(&p) : parse_expression(&p);
        ORW_PUSH(p.arena, &call->settings, setting);
    } while (orw_lexer_accept(p.lexer, ','));
    orw_lexer_expect(p.lexer, '>');
}

static orw_expr *parse_call(parser *p)
{
    orw_expr *call = new_expr(p, ORW_EXPR_CALL);
    call->name = take_text(p);
    while (orw_lexer_accept(p->lexer, '.')) {
        call->domain = call->domain ? orw_format(p->arena, "%s.%s", call->domain, call->name) : call->name;
        call->name = kind_at(p, 0) == ORW_TOKEN_STRING ? take_text(p) : expect_name(p);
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

static orw_expr *parse_word(parser *p)
{
    const char *word = orw_token_text(p->lexer, p->lexer->token).data;
    int64_t dtype = orw_dtype_named(word);
    if (dtype) {
        return kind_at(p, 1) == '{' || kind_at(p, 1) == '[' ? parse_tensor(p) : literal(p, ORW_INT64, &dtype);
    }
    if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0) {
        return literal(p, ORW_BOOL, &(uint8_t){word[0] == 't'});
    }
    orw_expr *expr = new_expr(p, ORW_EXPR_NAME);
    expr->name = expect_name(p);
    expr->is_optional = orw_lexer_accept(p->lexer, '?');
    if (strcmp(word, "_") == 0 || strcmp(word, "none") == 0) {
        expr->kind = word[0] == '_' ? ORW_EXPR_ANY : ORW_EXPR_NONE;
    }
    return expr;
}

static orw_expr *parse_primary(parser *p)
{
    int kind = kind_at(p, 0);
    orw_token after = orw_lexer_peek(p->lexer, 1);
    bool opens = after.kind == '(' && (!after.starts_line || p->brackets > 0);
    if (at_number(p)) {
        return parse_number(p, "");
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
    orw_expr *expr = new_expr(p, ORW_EXPR_LIST);
    if (orw_lexer_accept(p->lexer, '[')) {
        parse_items(p, expr, ']');
    } else if (orw_lexer_accept(p->lexer, '$')) {
        expr->kind = ORW_EXPR_PARAM;
        expr->name = expect_name(p);
    } else if (orw_lexer_accept(p->lexer, '(')) {
        parser inner = inside_brackets(p);
        expr = parse_expression(&inner);
        expr->is_grouped = true;
        orw_lexer_expect(p->lexer, ')');
    } else {
        orw_lexer_unexpected(p->lexer, "a value");
    }
    return expr;
}

static orw_expr *parse_subscripts(parser *outer, orw_expr *list)
{
    parser p = inside_brackets(outer);
    while (kind_at(&p, 0) == '[' && !line_has_ended(outer)) {
        list = add_operand(&p, new_expr(&p, ORW_EXPR_INDEX), list);
        orw_lexer_next(p.lexer);
        add_operand(&p, list, kind_at(&p, 0) == ':' ? new_expr(&p, ORW_EXPR_NONE) : parse_expression(&p));
        if (orw_lexer_accept(p.lexer, ':')) {
            list->kind = ORW_EXPR_SLICE;
            add_operand(&p, list, kind_at(&p, 0) == ']' ? new_expr(&p, ORW_EXPR_NONE) : parse_expression(&p));
        }
        orw_lexer_expect(p.lexer, ']');
    }
    return list;
}

static orw_expr *parse_if(parser *p, orw_expr *expr)
{
    parser inner = inside_brackets(p);
    add_operand(p, expr, parse_expression(&inner));
    expect_word(p, "then");
    add_operand(p, expr, parse_expression(&inner));
    expect_word(p, "else");
    return add_operand(p, expr, parse_expression(p));
}

static orw_expr *parse_prefixed(parser *p)
{
    orw_expr *expr = new_expr(p, ORW_EXPR_IF);
    if (accept_word(p, "if")) {
        return parse_if(p, expr);
    }
    if (accept_word(p, "not")) {
        expr = new_call(p, "Not", ORW_NOT);
        return add_operand(p, expr, parse_level(p, NEGATION));
    }
    if (!orw_lexer_accept(p->lexer, '-')) {
        return parse_subscripts(p, parse_primary(p));
    }
    if (at_number(p)) {
        return parse_number(p, "-");
    }
    expr = new_call(p, "Neg", ORW_PREFIX);
    return add_operand(p, expr, parse_level(p, UNARY));
}

static const infix_form *infix_at(const parser *p, level lowest)
{
    for (const infix_form *form = infix_forms; form < infix_forms + ORW_COUNT(infix_forms); form++) {
        /* No statement starts with `and` or `or`, so they may continue the line above. */
        if (form->token == kind_at(p, 0) && form->level >= lowest && !(p->in_settings && form->level == COMPARISON) &&
            (form->word ? orw_lexer_at_word(p->lexer, form->word) : !line_has_ended(p))) {
            return form;
        }
    }
    return NULL;
}

static orw_expr *parse_level(parser *p, level lowest)
{
    if (++p->depth > ORW_MAX_NESTING) {
        too_deep(p);
        return new_expr(p, ORW_EXPR_NONE);
    }
    orw_expr *left = parse_prefixed(p);
    bool compared = false;
    for (const infix_form *form; (form = infix_at(p, lowest));) {
        if (compared && form->level == COMPARISON) {
            orw_diag_help(orw_lexer_error(p->lexer, p->lexer->token.offset, "syntax", "comparisons do not chain"),
                          "join them with `and`");
        }
        compared = form->level == COMPARISON;
        left = add_operand(p, form->op_type ? new_call(p, form->op_type, form->infix) : new_expr(p, ORW_EXPR_IN), left);
        orw_lexer_next(p->lexer);
        add_operand(p, left, parse_level(p, form->level + 1));
        if (form->token == ORW_TOKEN_UNEQUAL) {
            left = add_operand(p, new_call(p, "Not", ORW_NOT), left);
        }
    }
    p->depth--;
    return left;
}

static orw_expr *parse_expression(parser *p)
{
    return parse_level(p, DISJUNCTION);
}

static bool at_targets(const parser *p)
{
    size_t next = kind_at(p, 1) == '?' ? 2 : 1;
    return kind_at(p, 0) == ORW_TOKEN_ELLIPSIS ||
           (kind_at(p, 0) == ORW_TOKEN_NAME && (kind_at(p, next) == '=' || kind_at(p, next) == ','));
}

static void parse_targets(parser *p, orw_targets *targets)
{
    orw_target target;
    do {
        target = (orw_target){.is_list = orw_lexer_accept(p->lexer, ORW_TOKEN_ELLIPSIS)};
        target.offset = p->lexer->token.offset;
        target.name = expect_name(p);
        target.is_optional = orw_lexer_accept(p->lexer, '?');
        ORW_PUSH(p->arena, targets, target);
    } while (!target.is_list && orw_lexer_accept(p->lexer, ','));
    orw_lexer_expect(p->lexer, '=');
}

static orw_block *parse_statements(parser *p, int end)
{
    orw_block *block = ORW_NEW(p->arena, orw_block);
    block->text = p->lexer->text;
    for (bool more = true; more;) {
        orw_statement statement = {0};
        if (at_targets(p)) {
            parse_targets(p, &statement.targets);
        }
        statement.start = p->lexer->token.offset;
        statement.value = parse_expression(p);
        ORW_PUSH(p->arena, &block->statements, statement);
        bool ended = orw_lexer_accept(p->lexer, ';') || p->lexer->token.starts_line || at_targets(p);
        more = kind_at(p, 0) != end && kind_at(p, 0) != ORW_TOKEN_END;
        if (more && !ended) {
            orw_lexer_unexpected(p->lexer, "an operator or the end of the statement");
        } else if (more && statement.targets.count == 0) {
            orw_diag_help(orw_lexer_error(p->lexer, statement.value->offset, "syntax",
                                          "only the last statement may be a lone expression"),
                          "name it, as in `T = ...`; to continue a line, end it with the operator");
        }
    }
    return block;
}

orw_block *orw_parse_block(orw_lexer *lexer)
{
    orw_block *block = parse_statements(&(parser){.lexer = lexer, .arena = lexer->arena}, ORW_TOKEN_END);
    return lexer->failed ? NULL : block;
}

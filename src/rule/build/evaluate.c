/* Evaluating expressions. */
#include "rule/build/evaluate.h"

#include "base/number.h"
#include "rule/build/callers.h"
#include "schema/traits.h"

#include <string.h>

/* These bound the stack and the time that lazy statements and macros can take. */
enum {
    DEEPEST = 600,
    MOST_WORK = 200000
};

const orw_term *orw_value_of(orw_builder *b, const orw_expr *expr, const orw_scope *scope)
{
    return orw_evaluate_expr(b, expr, (orw_request){scope, false, 1});
}

orw_builder orw_builder_start(orw_arena *arena, orw_context *context, orw_graph *host)
{
    orw_graph *draft = orw_graph_draft(arena, host);
    return (orw_builder){.arena = arena, .context = context, .host = host, .draft = draft, .graph = draft};
}

static const orw_term *literal_from_text(orw_builder *b, const char *text)
{
    int64_t integer = orw_dtype_named(text);
    double real;
    if (integer || orw_parse_int(text, &integer)) {
        return orw_term_int(b->arena, integer, true);
    }
    if (orw_parse_double(text, &real)) {
        return orw_term_constant(b->arena, orw_tensor_scalar(b->arena, ORW_DOUBLE, &real), true);
    }
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0) {
        return orw_term_bool(b->arena, text[0] == 't');
    }
    return orw_term_constant(b->arena, orw_tensor_scalar(b->arena, ORW_STRING, &(orw_bytes){text, strlen(text)}),
                             false);
}

/* On the command line, a list may also be one value: [0,-1]. */
static const orw_term *list_from_text(orw_builder *b, const char *text)
{
    orw_terms items = {0};
    for (size_t size; *(text += strspn(text, "[], ")); text += size) {
        size = strcspn(text, "[], ");
        ORW_PUSH(b->arena, &items, literal_from_text(b, orw_strndup(b->arena, text, size)));
    }
    return orw_term_list(b->arena, items);
}

const orw_term *orw_param_term(orw_builder *b, const char *name)
{
    const orw_yaml *declared = orw_yaml_get(b->rule->params, name);
    declared = declared ? declared : orw_yaml_get(b->rule->file->params, name);
    orw_strings values = b->params ? orw_options_all(b->arena, b->params, name) : (orw_strings){0};
    if (values.count == 1) {
        const char *text = values.items[0];
        return declared->kind == ORW_YAML_LIST || *text == '[' ? list_from_text(b, text) : literal_from_text(b, text);
    }
    orw_terms items = {0};
    for (size_t i = 0; i < values.count; i++) {
        ORW_PUSH(b->arena, &items, literal_from_text(b, values.items[i]));
    }
    return orw_term_list(b->arena, items);
}

static const orw_term *add_inputs(orw_builder *b, orw_call *call, const orw_expr *operand, const orw_scope *scope)
{
    if (operand->kind != ORW_EXPR_SPREAD) {
        ORW_PUSH(b->arena, &call->inputs, orw_value_of(b, operand, scope));
        return call->inputs.items[call->inputs.count - 1];
    }
    const orw_term *list = orw_as_list(b, orw_value_of(b, operand->operands.items[0], scope));
    for (size_t i = 0; i < list->items.count; i++) {
        ORW_PUSH(b->arena, &call->inputs, list->items.items[i]);
    }
    return list;
}

/* An attribute that the matched node left out must be spelled out for an operator with another default. */
static void add_differing_defaults(orw_builder *b, orw_call *call, const orw_expr *expr, const orw_term *rest)
{
    for (size_t i = 0; i < rest->rest_of->attribute_count; i++) {
        const orw_attribute_spec *old = &rest->rest_of->attributes[i];
        const char *name = old->value.name;
        if (old->has_default && orw_schema_attribute(call->schema, name) &&
            !orw_attribute_is_default(b->arena, call->schema, &old->value) && !orw_find_setting(expr, name) &&
            !orw_find_setting(rest->rest_pattern, name) &&
            orw_call_attribute(&(orw_call){.attributes = rest->rest}, name)->kind == ORW_TERM_ABSENT) {
            ORW_PUSH(b->arena, &call->attributes,
                     (orw_argument){name, orw_term_attribute(b->arena, &old->value), old->value.type});
        }
    }
}

static const orw_term *add_rest(orw_builder *b, orw_call *call, const orw_expr *expr, const orw_term *rest)
{
    if (rest->kind != ORW_TERM_REST) {
        return rest->kind == ORW_TERM_UNKNOWN
                   ? rest
                   : orw_term_unknown(b->arena, "`...` among attributes takes what `...` captured there");
    }
    bool is_same_operator = call->schema && rest->rest_of && call->schema->op == rest->rest_of->op;
    if (!is_same_operator && call->schema && rest->rest_of) {
        add_differing_defaults(b, call, expr, rest);
    }
    for (size_t i = 0; i < rest->rest.count; i++) {
        orw_argument argument = rest->rest.items[i];
        const char *reference = argument.term->attribute ? argument.term->attribute->reference : NULL;
        if (reference && !is_same_operator && !orw_attribute_is_supplied(b->context, b->host->function, reference)) {
            return orw_term_unknown(b->arena, "some call does not supply @%s", reference);
        }
        int position = call->schema && !orw_schema_attribute(call->schema, argument.name)
                           ? orw_schema_input_named(call->schema, argument.name)
                           : -1;
        if (position >= 0 && orw_call_input(call, (size_t)position)->kind == ORW_TERM_ABSENT) {
            orw_call_set_input(b->arena, call, (size_t)position, argument.term);
        } else if (position < 0 && !orw_find_setting(expr, argument.name)) {
            ORW_PUSH(b->arena, &call->attributes, argument);
        }
    }
    return rest;
}

static const orw_term *add_setting(orw_builder *b, orw_call *call, const orw_expr *expr, const orw_setting *setting,
                                   const orw_scope *scope)
{
    const orw_term *term = setting->value->kind == ORW_EXPR_GRAPH ? orw_build_subgraph(b, scope, setting->value, call)
                                                                  : orw_value_of(b, setting->value, scope);
    if (!setting->name) {
        return add_rest(b, call, expr, term);
    }
    if (term->kind != ORW_TERM_ABSENT) {
        ORW_PUSH(b->arena, &call->attributes, (orw_argument){setting->name, term, setting->type});
    }
    /* An unknown element type may still serve, as Cast's `to`. */
    return term->kind == ORW_TERM_UNKNOWN && term->value ? &orw_absent : term;
}

/* Numbers divide as on paper. Only typed integers truncate, which `1 / dim(X, 1)` cannot mean. */
static const orw_term *divide(orw_builder *b, orw_call *call)
{
    const orw_term *top = call->inputs.items[0] = orw_as_tensor(b, call->inputs.items[0]);
    const orw_term *bottom = call->inputs.items[1] = orw_as_tensor(b, call->inputs.items[1]);
    int64_t numerator;
    int64_t denominator = 0;
    if (top->is_untyped && bottom->is_untyped) {
        const orw_term *one = orw_term_constant(b->arena, orw_tensor_scalar(b->arena, ORW_DOUBLE, &(double){1}), true);
        const orw_term **widened = &call->inputs.items[orw_term_tensor(bottom) ? 1 : 0];
        *widened = ORW_APPLY(b, "Mul", *widened, one);
    } else if (top->is_untyped && !bottom->is_untyped && orw_dtype_is_integer(orw_term_dtype(bottom)) &&
               orw_term_as_int(b->arena, top, &numerator) &&
               (orw_term_as_int(b->arena, bottom, &denominator) ? denominator > 1 && numerator % denominator != 0
                                                                : numerator == 1)) {
        return orw_term_unknown(
            b->arena, "dividing %s by an integer drops the fraction; use CastLike on the divisor, or Div to truncate",
            orw_term_describe(b->arena, top));
    }
    return orw_apply(b, call);
}

static const orw_term *evaluate_call(orw_builder *b, const orw_expr *expr, orw_request r)
{
    orw_call call = {expr->domain, expr->name, expr->schema, {0}, {0}, r.output_count};
    for (size_t i = 0; i < expr->operands.count + expr->settings.count; i++) {
        const orw_term *part =
            i < expr->operands.count
                ? add_inputs(b, &call, expr->operands.items[i], r.scope)
                : add_setting(b, &call, expr, &expr->settings.items[i - expr->operands.count], r.scope);
        if (part->kind == ORW_TERM_UNKNOWN) {
            return part;
        }
    }
    return expr->infix == ORW_DIVIDES && call.inputs.count == 2 ? divide(b, &call) : orw_apply(b, &call);
}

static const orw_term *evaluate_function(orw_builder *b, const orw_expr *expr, orw_request r)
{
    const orw_question *question = expr->question;
    const orw_term **arguments = ORW_ARRAY(b->arena, const orw_term *, expr->operands.count);
    for (size_t i = 0; i < expr->operands.count; i++) {
        /* In `all(W == 0)` the comparison is by element, but each item of `all([a == b for ...])` is a condition. */
        orw_expr_kind kind = expr->operands.items[i]->kind;
        bool is_condition =
            r.is_condition && question && (question->takes_unknown || kind == ORW_EXPR_EACH || kind == ORW_EXPR_LIST);
        arguments[i] = orw_evaluate_expr(b, expr->operands.items[i], (orw_request){r.scope, is_condition, 1});
        if (question && !question->takes_unknown && arguments[i]->kind == ORW_TERM_UNKNOWN) {
            return arguments[i];
        }
    }
    if (question) {
        return question->answer(b, arguments, expr->operands.count);
    }
    orw_scope *scope = orw_scope_of_block(b, NULL, expr->macro->body);
    for (size_t i = 0; i < expr->operands.count; i++) {
        ORW_PUSH(b->arena, &scope->names, (orw_argument){expr->macro->parameters.items[i], arguments[i], 0});
    }
    r.scope = scope;
    return orw_last_value(b, r);
}

typedef struct parts {
    orw_terms terms;
    ORW_VEC(bool) is_spread;
} parts;

static void add_part(orw_builder *b, parts *all, const orw_expr *item, orw_request r)
{
    bool is_spread = item->kind == ORW_EXPR_SPREAD;
    ORW_PUSH(b->arena, &all->is_spread, is_spread);
    ORW_PUSH(
        b->arena, &all->terms,
        orw_evaluate_expr(b, is_spread ? item->operands.items[0] : item, (orw_request){r.scope, r.is_condition, 1}));
}

static const orw_term *evaluate_each(orw_builder *b, const orw_expr *expr, orw_request r)
{
    const orw_term *list = orw_as_list(b, orw_value_of(b, expr->operands.items[1], r.scope));
    parts all = {0};
    for (size_t i = 0; i < list->items.count; i++) {
        orw_argument name = {expr->name, list->items.items[i], 0};
        orw_scope scope = {.outer = r.scope, .names = {&name, 1, 1}};
        const orw_term *filter = expr->operands.count > 2
                                     ? orw_evaluate_expr(b, expr->operands.items[2], (orw_request){&scope, true, 1})
                                     : NULL;
        orw_truth kept = filter ? orw_term_truth(b, filter) : ORW_TRUE;
        if (filter && kept == ORW_MAYBE) {
            return orw_truth_term(b, kept, filter, filter);
        }
        if (kept == ORW_TRUE) {
            add_part(b, &all, expr->operands.items[0], (orw_request){&scope, r.is_condition, 1});
        }
    }
    return list->kind == ORW_TERM_LIST ? orw_join_list(b, all.terms, all.is_spread.items) : list;
}

static const orw_term *evaluate_list(orw_builder *b, const orw_expr *expr, orw_request r)
{
    parts all = {0};
    for (size_t i = 0; i < expr->operands.count; i++) {
        add_part(b, &all, expr->operands.items[i], r);
    }
    return orw_join_list(b, all.terms, all.is_spread.items);
}

static const orw_term *evaluate_subscript(orw_builder *b, const orw_expr *expr, orw_request r)
{
    const orw_term *list = orw_value_of(b, expr->operands.items[0], r.scope);
    const orw_term *first = orw_value_of(b, expr->operands.items[1], r.scope);
    return expr->kind == ORW_EXPR_INDEX ? orw_index(b, list, first)
                                        : orw_slice(b, list, first, orw_value_of(b, expr->operands.items[2], r.scope));
}

static const orw_term *dispatch(orw_builder *b, const orw_expr *expr, orw_request r)
{
    switch (expr->kind) {
    case ORW_EXPR_LITERAL:
        return orw_term_constant(b->arena, expr->tensor, expr->is_untyped);
    case ORW_EXPR_NAME:
        return orw_lookup(b, r.scope, expr->name, r.is_condition);
    case ORW_EXPR_PARAM:
        return orw_param_term(b, expr->name);
    case ORW_EXPR_CALL:
        return r.is_condition && expr->infix != ORW_PREFIX && expr->infix != ORW_DIVIDES
                   ? orw_evaluate_logic(b, expr, r)
                   : evaluate_call(b, expr, r);
    case ORW_EXPR_FUNCTION:
        return evaluate_function(b, expr, r);
    case ORW_EXPR_IF:
        return orw_evaluate_if(b, expr, r);
    case ORW_EXPR_IN:
        return orw_evaluate_in(b, expr, r);
    case ORW_EXPR_LIST:
        return evaluate_list(b, expr, r);
    case ORW_EXPR_EACH:
        return evaluate_each(b, expr, r);
    case ORW_EXPR_INDEX:
    case ORW_EXPR_SLICE:
        return evaluate_subscript(b, expr, r);
    default:
        return &orw_absent;
    }
}

const orw_term *orw_evaluate_expr(orw_builder *b, const orw_expr *expr, orw_request r)
{
    static const orw_term exhausted = {.kind = ORW_TERM_UNKNOWN,
                                       .reason = "the rule is past the limit of nesting or of work for one match"};
    if (b->depth >= DEEPEST || ++b->work > MOST_WORK) {
        return &exhausted;
    }
    b->depth++;
    const orw_term *result = dispatch(b, expr, r);
    b->depth--;
    return result;
}

/* Evaluating expressions. */
#include "rule/build/evaluate.h"

#include "base/number.h"
#include "rule/build/callers.h"
#include "schema/traits.h"

#include <assert.h>
#include <string.h>

/* These bound the stack and the time that lazy statements and macros can take. */
enum {
    DEEPEST = 600,
    MOST_WORK = 200000
};

const orw_term *orw_value_of(orw_builder *builder, const orw_expr *expr, const orw_scope *scope)
{
    return orw_evaluate_expr(builder, expr, (orw_request){scope, false, 1});
}

orw_builder orw_builder_start(orw_arena *arena, orw_context *context, orw_graph *host)
{
    orw_graph *draft = orw_graph_draft(arena, host);
    return (orw_builder){.arena = arena, .context = context, .host = host, .draft = draft, .graph = draft};
}

static const orw_term *literal_from_text(orw_builder *builder, const char *text)
{
    int64_t integer = orw_dtype_named(text);
    double real;
    if (integer || orw_parse_int(text, &integer)) {
        return orw_term_int(builder->arena, integer, true);
    }
    if (orw_parse_double(text, &real)) {
        return orw_term_constant(builder->arena, orw_tensor_scalar(builder->arena, ORW_DOUBLE, &real), true);
    }
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0) {
        return orw_term_bool(builder->arena, text[0] == 't');
    }
    return orw_term_constant(builder->arena,
                             orw_tensor_scalar(builder->arena, ORW_STRING, &(orw_bytes){text, strlen(text)}), false);
}

/* On the command line, a list may also be one value: [0,-1]. */
static const orw_term *list_from_text(orw_builder *builder, const char *text)
{
    orw_terms items = {0};
    for (text += strspn(text, "[], "); *text; text += strspn(text, "[], ")) {
        size_t size = strcspn(text, "[], ");
        ORW_PUSH(builder->arena, &items, literal_from_text(builder, orw_strndup(builder->arena, text, size)));
        text += size;
    }
    return orw_term_list(builder->arena, items);
}

const orw_term *orw_param_term(orw_builder *builder, const char *name)
{
    const orw_yaml *declared = orw_yaml_get(builder->rule->params, name);
    if (!declared) {
        declared = orw_yaml_get(builder->rule->file->params, name);
    }
    assert(declared);
    orw_strings values = {0};
    if (builder->params) {
        values = orw_options_all(builder->arena, builder->params, name);
    }
    if (values.count == 1) {
        const char *text = values.items[0];
        if (declared->kind == ORW_YAML_LIST || *text == '[') {
            return list_from_text(builder, text);
        }
        return literal_from_text(builder, text);
    }
    orw_terms items = {0};
    for (size_t i = 0; i < values.count; i++) {
        ORW_PUSH(builder->arena, &items, literal_from_text(builder, values.items[i]));
    }
    return orw_term_list(builder->arena, items);
}

static const orw_term *add_inputs(orw_builder *builder, orw_call *call, const orw_expr *operand, const orw_scope *scope)
{
    if (operand->kind != ORW_EXPR_SPREAD) {
        ORW_PUSH(builder->arena, &call->inputs, orw_value_of(builder, operand, scope));
        return call->inputs.items[call->inputs.count - 1];
    }
    const orw_term *list = orw_as_list(builder, orw_value_of(builder, operand->operands.items[0], scope));
    for (size_t i = 0; i < list->items.count; i++) {
        ORW_PUSH(builder->arena, &call->inputs, list->items.items[i]);
    }
    return list;
}

/* An attribute that the matched node left out must be spelled out for an operator with another default. */
static void add_differing_defaults(orw_builder *builder, orw_call *call, const orw_expr *expr, const orw_term *rest)
{
    for (size_t i = 0; i < rest->rest_of->attribute_count; i++) {
        const orw_attribute_spec *old = &rest->rest_of->attributes[i];
        const char *name = old->value.name;
        if (old->has_default && orw_schema_attribute(call->schema, name) &&
            !orw_attribute_is_default(builder->arena, call->schema, &old->value) &&
            !orw_find_attribute_expr(expr, name) && !orw_find_attribute_expr(rest->rest_pattern, name) &&
            orw_call_attribute(&(orw_call){.attributes = rest->rest}, name)->kind == ORW_TERM_ABSENT) {
            ORW_PUSH(builder->arena, &call->attributes,
                     (orw_argument){name, orw_term_attribute(builder->arena, &old->value), old->value.type});
        }
    }
}

static const orw_term *add_rest(orw_builder *builder, orw_call *call, const orw_expr *expr, const orw_term *rest)
{
    if (rest->kind == ORW_TERM_ABSENT) {
        return rest; /* its node was optional, or in another alternative */
    }
    if (rest->kind != ORW_TERM_REST) {
        if (rest->kind == ORW_TERM_UNKNOWN) {
            return rest;
        }
        return orw_term_unknown(builder->arena, "`...` among attributes takes what `...` captured there");
    }
    bool is_same_operator = call->schema && rest->rest_of && call->schema->op == rest->rest_of->op;
    if (!is_same_operator && call->schema && rest->rest_of) {
        add_differing_defaults(builder, call, expr, rest);
    }
    for (size_t i = 0; i < rest->rest.count; i++) {
        orw_argument argument = rest->rest.items[i];
        const char *reference = orw_term_reference(argument.term);
        if (reference && !is_same_operator &&
            !orw_attribute_is_supplied(builder->context, builder->host->function, reference)) {
            return orw_term_unknown(builder->arena, "some call does not supply @%s", reference);
        }
        int position = -1;
        if (call->schema && !orw_schema_attribute(call->schema, argument.name)) {
            position = orw_schema_input_named(call->schema, argument.name);
        }
        if (position >= 0 && orw_call_input(call, (size_t)position)->kind == ORW_TERM_ABSENT) {
            orw_call_set_input(builder->arena, call, (size_t)position, argument.term);
        } else if (position < 0 && !orw_find_attribute_expr(expr, argument.name)) {
            ORW_PUSH(builder->arena, &call->attributes, argument);
        }
    }
    return rest;
}

static const orw_term *add_attribute(orw_builder *builder, orw_call *call, const orw_expr *expr,
                                     const orw_attribute_expr *written, const orw_scope *scope)
{
    const orw_term *term;
    if (written->value->kind == ORW_EXPR_GRAPH) {
        term = orw_build_subgraph(builder, scope, written->value, call);
    } else {
        term = orw_value_of(builder, written->value, scope);
    }
    if (!written->name) {
        return add_rest(builder, call, expr, term);
    }
    /* Only now is it known whether the operator that a variable stands for takes this as an input. */
    if (expr->operator_variable && call->schema && !orw_schema_attribute(call->schema, written->name)) {
        int position = orw_schema_input_named(call->schema, written->name);
        if (position >= 0) {
            orw_call_set_input(builder->arena, call, (size_t)position, term);
            return term;
        }
    }
    if (term->kind != ORW_TERM_ABSENT) {
        ORW_PUSH(builder->arena, &call->attributes, (orw_argument){written->name, term, written->type});
    }
    /* An unknown element type may still serve, as Cast's `to`. */
    if (term->kind == ORW_TERM_UNKNOWN && term->value) {
        return &orw_absent;
    }
    return term;
}

/* Whether a number is divided by a typed integer, and plainly leaves a remainder. */
static bool drops_fraction(orw_builder *builder, const orw_term *top, const orw_term *bottom)
{
    int64_t numerator;
    int64_t denominator;
    if (!top->is_untyped || !orw_dtype_is_integer(orw_term_dtype(bottom)) ||
        !orw_term_as_int(builder->arena, top, &numerator)) {
        return false;
    }
    if (!orw_term_as_int(builder->arena, bottom, &denominator)) {
        return numerator == 1;
    }
    return denominator > 1 && numerator % denominator != 0;
}

/* Numbers divide as on paper. Only typed integers truncate, which `1 / dim(X, 1)` cannot mean. */
static const orw_term *divide(orw_builder *builder, orw_call *call)
{
    const orw_term *top = orw_as_tensor(builder, call->inputs.items[0]);
    const orw_term *bottom = orw_as_tensor(builder, call->inputs.items[1]);
    call->inputs.items[0] = top;
    call->inputs.items[1] = bottom;
    if (top->is_untyped && bottom->is_untyped) {
        const orw_term *one =
            orw_term_constant(builder->arena, orw_tensor_scalar(builder->arena, ORW_DOUBLE, &(double){1}), true);
        const orw_term **widened = &call->inputs.items[orw_term_tensor(bottom) ? 1 : 0];
        *widened = ORW_APPLY(builder, "Mul", *widened, one);
    } else if (drops_fraction(builder, top, bottom)) {
        return orw_term_unknown(
            builder->arena,
            "dividing %s by an integer drops the fraction; use CastLike on the divisor, or Div to truncate",
            orw_term_describe(builder->arena, top));
    }
    return orw_apply(builder, call);
}

/* Gives the call the operator that a text such as "Relu" or "com.acme.Swish" names. */
static const orw_term *set_operator(orw_builder *builder, orw_call *call, const orw_term *label)
{
    const orw_tensor *text = orw_term_load(builder->arena, label);
    if (label->kind == ORW_TERM_UNKNOWN) {
        return label;
    }
    if (!text || text->dtype != ORW_STRING || text->rank != 0) {
        return orw_term_unknown(builder->arena, "`@` takes the name of an operator, not %s",
                                orw_term_describe(builder->arena, label));
    }
    const orw_bytes *bytes = text->data;
    char *name = orw_strndup(builder->arena, bytes->data, bytes->size);
    char *dot = strrchr(name, '.');
    call->domain = "";
    call->op_type = name;
    if (dot) {
        *dot = '\0';
        call->domain = orw_canonical_domain(name);
        call->op_type = dot + 1;
    }
    const orw_operator *op = orw_operator_find(call->domain, call->op_type);
    if (!op && orw_newest_opset(call->domain)) {
        return orw_term_unknown(builder->arena, "%s has no operator '%s'", orw_domain_label(call->domain),
                                call->op_type);
    }
    if (op) {
        call->schema = orw_schema_meant(op, builder->rule ? builder->rule->highest_opset : 0);
    }
    return label;
}

static const orw_term *evaluate_call(orw_builder *builder, const orw_expr *expr, orw_request request)
{
    orw_call call = {expr->domain, expr->name, expr->schema, {0}, {0}, request.output_count};
    call.folding = builder->folding;
    if (expr->operator_variable) {
        const orw_term *label =
            set_operator(builder, &call, orw_value_of(builder, expr->operator_variable, request.scope));
        if (label->kind == ORW_TERM_UNKNOWN) {
            return label;
        }
    }
    for (size_t i = 0; i < expr->operands.count; i++) {
        const orw_term *input = add_inputs(builder, &call, expr->operands.items[i], request.scope);
        if (input->kind == ORW_TERM_UNKNOWN) {
            return input;
        }
    }
    for (size_t i = 0; i < expr->attributes.count; i++) {
        builder->folding = ORW_FOLD_IF_SMALL;
        const orw_term *attribute = add_attribute(builder, &call, expr, &expr->attributes.items[i], request.scope);
        builder->folding = call.folding;
        if (attribute->kind == ORW_TERM_UNKNOWN) {
            return attribute;
        }
    }
    if (expr->infix == ORW_DIVIDES && call.inputs.count == 2) {
        return divide(builder, &call);
    }
    return orw_apply(builder, &call);
}

static orw_folding folding_within(const orw_question *question)
{
    if (question->traits & ORW_FOLDS) {
        return ORW_FOLD_ALWAYS;
    }
    return question->traits & ORW_UNFOLDS ? ORW_FOLD_ONLY_NUMBERS : ORW_FOLD_IF_SMALL;
}

static const orw_term *ask_question(orw_builder *builder, const orw_expr *expr, orw_request request)
{
    const orw_question *question = expr->question;
    bool takes_unknown = question->traits & ORW_TAKES_UNKNOWN;
    const orw_term **arguments = ORW_ARRAY(builder->arena, const orw_term *, expr->operands.count);
    for (size_t i = 0; i < expr->operands.count; i++) {
        /* In `all(W == 0)` the comparison is by element, but each item of `all([a == b for ...])` is a condition. */
        orw_expr_kind kind = expr->operands.items[i]->kind;
        bool is_condition = request.is_condition && (takes_unknown || kind == ORW_EXPR_EACH || kind == ORW_EXPR_LIST);
        orw_folding outer = builder->folding;
        builder->folding = folding_within(question);
        arguments[i] =
            orw_evaluate_expr(builder, expr->operands.items[i], (orw_request){request.scope, is_condition, 1});
        builder->folding = outer;
        if (!takes_unknown && arguments[i]->kind == ORW_TERM_UNKNOWN) {
            return arguments[i];
        }
    }
    builder->asked_uncacheable |= !(question->traits & ORW_CACHEABLE);
    return question->answer(builder, arguments, expr->operands.count);
}

static const orw_term *call_macro(orw_builder *builder, const orw_expr *expr, orw_request request)
{
    assert(expr->operands.count == expr->macro->parameters.count);
    orw_scope *scope = orw_scope_of_block(builder, NULL, expr->macro->body);
    for (size_t i = 0; i < expr->operands.count; i++) {
        const orw_term *argument = orw_value_of(builder, expr->operands.items[i], request.scope);
        ORW_PUSH(builder->arena, &scope->names, (orw_argument){expr->macro->parameters.items[i], argument, 0});
    }
    request.scope = scope;
    return orw_last_value(builder, request);
}

typedef struct parts {
    orw_terms terms;
    ORW_VEC(bool) is_spread;
} parts;

static void add_part(orw_builder *builder, parts *all, const orw_expr *item, orw_request request)
{
    bool is_spread = item->kind == ORW_EXPR_SPREAD;
    ORW_PUSH(builder->arena, &all->is_spread, is_spread);
    ORW_PUSH(builder->arena, &all->terms,
             orw_evaluate_expr(builder, is_spread ? item->operands.items[0] : item,
                               (orw_request){request.scope, request.is_condition, 1}));
}

static const orw_term *evaluate_each(orw_builder *builder, const orw_expr *expr, orw_request request)
{
    const orw_term *list = orw_as_list(builder, orw_value_of(builder, expr->operands.items[1], request.scope));
    builder->previous = NULL;
    parts all = {0};
    for (size_t i = 0; i < list->items.count; i++) {
        orw_argument name = {expr->name, list->items.items[i], 0};
        orw_scope scope = {.outer = request.scope, .names = {&name, 1, 1}};
        orw_truth kept = ORW_TRUE;
        if (expr->operands.count > 2) {
            const orw_term *filter =
                orw_evaluate_expr(builder, expr->operands.items[2], (orw_request){&scope, true, 1});
            kept = orw_term_truth(builder, filter);
            if (kept == ORW_MAYBE) {
                return orw_truth_term(builder, kept, filter, filter);
            }
        }
        if (kept == ORW_TRUE) {
            add_part(builder, &all, expr->operands.items[0], (orw_request){&scope, request.is_condition, 1});
            builder->previous = all.terms.items[all.terms.count - 1];
        }
    }
    if (list->kind == ORW_TERM_LIST) {
        return orw_join_list(builder, all.terms, all.is_spread.items);
    }
    return list;
}

static const orw_term *evaluate_comprehension(orw_builder *builder, const orw_expr *expr, orw_request request)
{
    const orw_term *outer_previous = builder->previous;
    const orw_term *list = evaluate_each(builder, expr, request);
    builder->previous = outer_previous;
    return list;
}

static const orw_term *evaluate_list(orw_builder *builder, const orw_expr *expr, orw_request request)
{
    parts all = {0};
    for (size_t i = 0; i < expr->operands.count; i++) {
        add_part(builder, &all, expr->operands.items[i], request);
    }
    return orw_join_list(builder, all.terms, all.is_spread.items);
}

static const orw_term *evaluate_subscript(orw_builder *builder, const orw_expr *expr, orw_request request)
{
    const orw_term *list = orw_value_of(builder, expr->operands.items[0], request.scope);
    const orw_term *first = orw_value_of(builder, expr->operands.items[1], request.scope);
    if (expr->kind == ORW_EXPR_INDEX) {
        return orw_index(builder, list, first);
    }
    return orw_slice(builder, list, first, orw_value_of(builder, expr->operands.items[2], request.scope));
}

static const orw_term *dispatch(orw_builder *builder, const orw_expr *expr, orw_request request)
{
    switch (expr->kind) {
    case ORW_EXPR_LITERAL:
        return orw_term_constant(builder->arena, expr->tensor, expr->is_untyped);
    case ORW_EXPR_NAME:
        return orw_lookup(builder, request.scope, expr->name, request.is_condition);
    case ORW_EXPR_PARAM:
        return orw_param_term(builder, expr->name);
    case ORW_EXPR_CALL:
        if (request.is_condition && expr->infix != ORW_PREFIX && expr->infix != ORW_DIVIDES) {
            return orw_evaluate_logic(builder, expr, request);
        }
        return evaluate_call(builder, expr, request);
    case ORW_EXPR_FUNCTION:
        if (expr->question) {
            return ask_question(builder, expr, request);
        }
        return call_macro(builder, expr, request);
    case ORW_EXPR_IF:
        return orw_evaluate_if(builder, expr, request);
    case ORW_EXPR_IN:
        return orw_evaluate_in(builder, expr, request);
    case ORW_EXPR_LIST:
        return evaluate_list(builder, expr, request);
    case ORW_EXPR_EACH:
        return evaluate_comprehension(builder, expr, request);
    case ORW_EXPR_INDEX:
    case ORW_EXPR_SLICE:
        return evaluate_subscript(builder, expr, request);
    default:
        return &orw_absent;
    }
}

const orw_term *orw_evaluate_expr(orw_builder *builder, const orw_expr *expr, orw_request request)
{
    static const orw_term exhausted = {.kind = ORW_TERM_UNKNOWN,
                                       .reason = "the rule is past the limit of nesting or of work for one match"};
    if (builder->depth >= DEEPEST || ++builder->work > MOST_WORK) {
        return &exhausted;
    }
    orw_folding outer = builder->folding;
    if (request.is_condition && outer == ORW_FOLD_ONLY_NUMBERS) {
        builder->folding = ORW_FOLD_IF_SMALL;
    }
    builder->depth++;
    const orw_term *result = dispatch(builder, expr, request);
    builder->folding = outer;
    builder->depth--;
    return result;
}

/* Evaluating expressions. */
#include "rule/build/evaluate.h"

#include "base/number.h"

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

/* A question needs the values of its arguments even within unfolded(), and may have large ones within folded(). */
static orw_folding folding_within(const orw_question *question, orw_folding outer)
{
    if (question->traits & ORW_UNFOLDS) {
        return ORW_FOLD_ONLY_NUMBERS;
    }
    return (question->traits & ORW_FOLDS) || outer == ORW_FOLD_ALWAYS ? ORW_FOLD_ALWAYS : ORW_FOLD_IF_SMALL;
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
        builder->folding = folding_within(question, outer);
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
        return orw_evaluate_call(builder, expr, request);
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

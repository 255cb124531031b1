/* Evaluating statements and expressions. */
#include "rule/build.h"

#include "base/number.h"

#include <string.h>

/* These bound the stack and the time that lazy statements and macros can take. */
enum {
    DEEPEST = 600,
    MOST_WORK = 200000
};

typedef struct request {
    const orw_scope *scope;
    bool is_condition;   /* `==` compares whole values, and `and` and `or` short-circuit */
    size_t output_count; /* more than one gives a list; 0 is a list whose length the call decides */
} request;

static const orw_term *evaluate(orw_builder *b, const orw_expr *expr, request r);

static const orw_term *value_of(orw_builder *b, const orw_expr *expr, const orw_scope *scope)
{
    return evaluate(b, expr, (request){scope, false, 1});
}

orw_builder orw_builder_start(orw_arena *arena, orw_run *run, orw_graph *host)
{
    orw_graph *draft = orw_graph_draft(arena, host);
    return (orw_builder){.arena = arena, .run = run, .host = host, .draft = draft, .graph = draft};
}

orw_scope *orw_scope_of_block(orw_builder *b, const orw_scope *outer, const orw_block *block)
{
    orw_scope *scope = ORW_NEW(b->arena, orw_scope);
    *scope = (orw_scope){.outer = outer, .block = block, .visible = block->statements.count, .graph = b->graph};
    scope->results = ORW_ARRAY(b->arena, const orw_term *, 2 * block->statements.count);
    return scope;
}

static size_t outputs_wanted(orw_builder *b, const orw_scope *scope, const orw_targets *targets)
{
    const orw_target *last = targets->count ? &targets->items[targets->count - 1] : NULL;
    if (!last || !last->is_list) {
        return last ? targets->count : 1;
    }
    const orw_term *matched = scope->roots ? orw_scope_lookup(b, scope->outer, last->name) : NULL;
    return matched && matched->kind == ORW_TERM_LIST ? targets->count - 1 + matched->items.count : 0;
}

/* An optional output that ends up unused is left out of its node. */
static void mark_droppable(const orw_builder *b, const orw_scope *scope, const orw_targets *targets,
                           const orw_term *list)
{
    for (size_t i = 1; i < targets->count && i < list->items.count; i++) {
        const orw_term *item = list->items.items[i];
        bool optional = targets->items[i].is_optional;
        for (size_t k = 0; scope->roots && k < scope->roots->count; k++) {
            optional |=
                scope->roots->items[k].is_optional && strcmp(scope->roots->items[k].name, targets->items[i].name) == 0;
        }
        if (optional && item->kind == ORW_TERM_VALUE && item->value->graph->arena == b->arena) {
            item->value->mark = 1;
        }
    }
}

static const orw_term *run_statement(orw_builder *b, const orw_scope *scope, size_t index, bool is_condition,
                                     size_t count)
{
    const orw_statement *statement = &scope->block->statements.items[index];
    const orw_term **result = &scope->results[2 * index + is_condition];
    if (!*result) {
        orw_scope above = *scope;
        orw_graph *graph = b->graph;
        above.visible = index;
        b->graph = scope->graph;
        count = statement->targets.count ? outputs_wanted(b, scope, &statement->targets) : count;
        *result = evaluate(b, statement->value, (request){&above, is_condition, count});
        b->graph = graph;
        mark_droppable(b, scope, &statement->targets, *result);
    }
    return *result;
}

static const orw_term *target_value(orw_builder *b, const orw_scope *scope, size_t index, size_t position,
                                    bool is_condition)
{
    const orw_targets *targets = &scope->block->statements.items[index].targets;
    const orw_term *result = run_statement(b, scope, index, is_condition, 1);
    bool is_list = targets->items[position].is_list;
    if (result->kind == ORW_TERM_UNKNOWN || (targets->count == 1 && (!is_list || result->kind == ORW_TERM_LIST))) {
        return result;
    }
    if (targets->count == 1) {
        return orw_join_list(b, (orw_terms){&result, 1, 1}, NULL);
    }
    result = orw_as_list(b, result);
    if (result->kind == ORW_TERM_LIST && !targets->items[targets->count - 1].is_list &&
        result->items.count != targets->count) {
        return orw_term_unknown(b->arena, "%zu values cannot be assigned to %zu names", result->items.count,
                                targets->count);
    }
    const orw_term *at = orw_term_int(b->arena, (int64_t)position, true);
    return is_list ? orw_slice(b, result, at, &orw_absent) : orw_index(b, result, at);
}

static const orw_term *lookup(orw_builder *b, const orw_scope *scope, const char *name, bool is_condition)
{
    for (; scope; scope = scope->outer) {
        for (size_t i = 0; i < scope->visible; i++) {
            const orw_targets *targets = &scope->block->statements.items[i].targets;
            for (size_t k = 0; k < targets->count; k++) {
                if (strcmp(targets->items[k].name, name) == 0) {
                    return target_value(b, scope, i, k, is_condition);
                }
            }
        }
        for (size_t i = 0; i < scope->names.count; i++) {
            if (strcmp(scope->names.items[i].name, name) == 0) {
                return scope->names.items[i].term;
            }
        }
    }
    return NULL;
}

const orw_term *orw_scope_lookup(orw_builder *b, const orw_scope *scope, const char *name)
{
    return lookup(b, scope, name, false);
}

static const orw_term *last_value(orw_builder *b, request r)
{
    size_t last = r.scope->block->statements.count - 1;
    if (r.output_count == 1 && r.scope->block->statements.items[last].targets.count > 0) {
        return target_value(b, r.scope, last, 0, r.is_condition);
    }
    return run_statement(b, r.scope, last, r.is_condition, r.output_count);
}

const orw_term *orw_scope_result(orw_builder *b, const orw_scope *scope)
{
    return last_value(b, (request){scope, false, 1});
}

static const char *quoted(orw_builder *b, const orw_text *text, size_t start, size_t end)
{
    char *part = orw_strndup(b->arena, text->content.data + start, end - start);
    size_t size = 0;
    for (const char *letter = part; *letter; letter++) {
        if (!strchr(" \n", *letter) || (size > 0 && part[size - 1] != ' ')) {
            part[size++] = (char)(*letter == '\n' ? ' ' : *letter);
        }
    }
    part[size > 0 && part[size - 1] == ' ' ? size - 1 : size] = '\0';
    return part;
}

static const char *why_not(orw_builder *b, const orw_term *answer, const char *condition)
{
    if (orw_term_truth(b, answer) == ORW_FALSE) {
        return orw_format(b->arena, "`%s` is false", condition);
    }
    return orw_format(b->arena, "`%s` has no known answer%s%s", condition, answer->reason ? ": " : "",
                      answer->reason ? answer->reason : "");
}

const char *orw_condition_fails(orw_builder *b, const orw_scope *outer, const orw_block *condition)
{
    const orw_scope *scope = orw_scope_of_block(b, outer, condition);
    const orw_term *answer = last_value(b, (request){scope, true, 1});
    if (orw_term_truth(b, answer) == ORW_TRUE) {
        return NULL;
    }
    /* Narrow a chain of `and` down to its first part that fails. */
    const orw_statement *last = &condition->statements.items[condition->statements.count - 1];
    const orw_expr *part = last->value;
    size_t start = last->start;
    size_t end = condition->text->content.size;
    while (part->infix == ORW_AND && !part->is_grouped) {
        const orw_term *left = evaluate(b, part->operands.items[0], (request){scope, true, 1});
        if (orw_term_truth(b, left) == ORW_TRUE) {
            start = part->offset + strlen("and");
            break;
        }
        answer = left;
        end = part->offset;
        part = part->operands.items[0];
    }
    return why_not(b, answer, quoted(b, condition->text, start, end));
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

const orw_term *orw_param_term(orw_builder *b, const char *name)
{
    const orw_yaml *declared = orw_yaml_get(b->rule->params, name);
    declared = declared ? declared : orw_yaml_get(b->rule->file->params, name);
    orw_strings values = b->params ? orw_options_all(b->arena, b->params, name) : (orw_strings){0};
    bool is_list = declared->kind == ORW_YAML_LIST || values.count != 1;
    orw_terms items = {0};
    for (size_t i = 0; i < values.count; i++) {
        ORW_PUSH(b->arena, &items, literal_from_text(b, values.items[i]));
    }
    return is_list ? orw_term_list(b->arena, items) : items.items[0];
}

static const orw_term *add_inputs(orw_builder *b, orw_call *call, const orw_expr *operand, const orw_scope *scope)
{
    if (operand->kind != ORW_EXPR_SPREAD) {
        ORW_PUSH(b->arena, &call->inputs, value_of(b, operand, scope));
        return call->inputs.items[call->inputs.count - 1];
    }
    const orw_term *list = orw_as_list(b, value_of(b, operand->operands.items[0], scope));
    for (size_t i = 0; i < list->items.count; i++) {
        ORW_PUSH(b->arena, &call->inputs, list->items.items[i]);
    }
    return list;
}

static const orw_term *add_rest(orw_builder *b, orw_call *call, const orw_expr *expr, const orw_term *rest)
{
    if (rest->kind != ORW_TERM_REST) {
        return rest->kind == ORW_TERM_UNKNOWN
                   ? rest
                   : orw_term_unknown(b->arena, "`...` among attributes takes what `...` captured there");
    }
    for (size_t i = 0; i < rest->rest.count; i++) {
        orw_argument argument = rest->rest.items[i];
        const char *reference = argument.term->attribute ? argument.term->attribute->reference : NULL;
        if (reference && (!call->schema || call->schema->op != rest->rest_of) &&
            !orw_reference_is_supplied(b, reference)) {
            return orw_term_unknown(b->arena, "some call does not supply @%s", reference);
        }
        bool is_set = false;
        for (size_t k = 0; k < expr->settings.count; k++) {
            is_set |= expr->settings.items[k].name && strcmp(expr->settings.items[k].name, argument.name) == 0;
        }
        int position = call->schema && !orw_schema_attribute(call->schema, argument.name)
                           ? orw_schema_input_named(call->schema, argument.name)
                           : -1;
        if (position >= 0 && orw_call_input(call, (size_t)position)->kind == ORW_TERM_ABSENT) {
            orw_call_set_input(b->arena, call, (size_t)position, argument.term);
        } else if (position < 0 && !is_set) {
            ORW_PUSH(b->arena, &call->attributes, argument);
        }
    }
    return rest;
}

static const orw_term *add_setting(orw_builder *b, orw_call *call, const orw_expr *expr, const orw_setting *setting,
                                   const orw_scope *scope)
{
    const orw_term *term = setting->value->kind == ORW_EXPR_GRAPH ? orw_build_subgraph(b, scope, setting->value, call)
                                                                  : value_of(b, setting->value, scope);
    if (!setting->name) {
        return add_rest(b, call, expr, term);
    }
    if (term->kind != ORW_TERM_ABSENT) {
        ORW_PUSH(b->arena, &call->attributes, (orw_argument){setting->name, term, setting->type});
    }
    /* An unknown element type may still serve, as Cast's `to`. */
    return term->kind == ORW_TERM_UNKNOWN && term->value ? &orw_absent : term;
}

static const orw_term *evaluate_call(orw_builder *b, const orw_expr *expr, request r)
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
    /* Numbers divide as on paper; only typed integers truncate. */
    for (size_t i = 0; expr->infix == ORW_DIVIDES && i < 2; i++) {
        call.inputs.items[i] = orw_as_tensor(b, call.inputs.items[i]);
    }
    if (expr->infix == ORW_DIVIDES && call.inputs.items[0]->is_untyped && call.inputs.items[1]->is_untyped) {
        const orw_term *one = orw_term_constant(b->arena, orw_tensor_scalar(b->arena, ORW_DOUBLE, &(double){1}), true);
        size_t widened = orw_term_tensor(call.inputs.items[1]) ? 1 : 0;
        call.inputs.items[widened] = ORW_APPLY(b, "Mul", call.inputs.items[widened], one);
    }
    return orw_apply(b, &call);
}

static const orw_term *from_truth(orw_builder *b, orw_truth truth, const orw_term *left, const orw_term *right)
{
    if (truth != ORW_MAYBE) {
        return orw_term_bool(b->arena, truth == ORW_TRUE);
    }
    if (left->kind == ORW_TERM_UNKNOWN || right->kind == ORW_TERM_UNKNOWN) {
        return left->kind == ORW_TERM_UNKNOWN ? left : right;
    }
    return orw_term_unknown(b->arena, "it depends on %s",
                            orw_term_describe(b->arena, orw_term_tensor(left) ? right : left));
}

static const orw_term *evaluate_logic(orw_builder *b, const orw_expr *expr, request r)
{
    r.output_count = 1;
    const orw_term *left = evaluate(b, expr->operands.items[0], r);
    if (expr->infix == ORW_EQUALS) {
        const orw_term *right = evaluate(b, expr->operands.items[1], r);
        return from_truth(b, orw_terms_equal(b, left, right), left, right);
    }
    orw_truth first = orw_term_truth(b, left);
    if (expr->infix == ORW_NOT) {
        return from_truth(b, first == ORW_MAYBE ? ORW_MAYBE : first == ORW_FALSE, left, left);
    }
    orw_truth decisive = expr->infix == ORW_OR ? ORW_TRUE : ORW_FALSE;
    const orw_term *right = first == decisive ? left : evaluate(b, expr->operands.items[1], r);
    orw_truth second = orw_term_truth(b, right);
    return from_truth(b, second == decisive || first != ORW_MAYBE ? second : ORW_MAYBE, left, right);
}

static const orw_term *evaluate_in(orw_builder *b, const orw_expr *expr, request r)
{
    const orw_term *item = value_of(b, expr->operands.items[0], r.scope);
    const orw_term *list = orw_as_list(b, value_of(b, expr->operands.items[1], r.scope));
    orw_truth found = list->kind == ORW_TERM_LIST ? ORW_FALSE : ORW_MAYBE;
    for (size_t i = 0; i < list->items.count && found != ORW_TRUE; i++) {
        orw_truth same = orw_terms_equal(b, item, list->items.items[i]);
        found = same == ORW_FALSE ? found : same;
    }
    return from_truth(b, found, item, list);
}

static const orw_term *evaluate_if(orw_builder *b, const orw_expr *expr, request r)
{
    const orw_term *condition = evaluate(b, expr->operands.items[0], (request){r.scope, true, 1});
    orw_truth truth = orw_term_truth(b, condition);
    if (truth == ORW_MAYBE) {
        return orw_term_unknown(b->arena, "an `if` has no known answer: %s",
                                from_truth(b, truth, condition, condition)->reason);
    }
    return evaluate(b, expr->operands.items[truth == ORW_TRUE ? 1 : 2], r);
}

static const orw_term *evaluate_function(orw_builder *b, const orw_expr *expr, request r)
{
    const orw_question *question = expr->question;
    const orw_term **arguments = ORW_ARRAY(b->arena, const orw_term *, expr->operands.count);
    for (size_t i = 0; i < expr->operands.count; i++) {
        /* In `all(W == 0)` the comparison is by element, but each item of `all([a == b for ...])` is a condition. */
        orw_expr_kind kind = expr->operands.items[i]->kind;
        bool is_condition =
            r.is_condition && question && (question->takes_unknown || kind == ORW_EXPR_EACH || kind == ORW_EXPR_LIST);
        arguments[i] = evaluate(b, expr->operands.items[i], (request){r.scope, is_condition, 1});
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
    return last_value(b, r);
}

typedef struct parts {
    orw_terms terms;
    ORW_VEC(bool) is_spread;
} parts;

static void add_part(orw_builder *b, parts *all, const orw_expr *item, request r)
{
    bool is_spread = item->kind == ORW_EXPR_SPREAD;
    ORW_PUSH(b->arena, &all->is_spread, is_spread);
    ORW_PUSH(b->arena, &all->terms,
             evaluate(b, is_spread ? item->operands.items[0] : item, (request){r.scope, r.is_condition, 1}));
}

static const orw_term *evaluate_each(orw_builder *b, const orw_expr *expr, request r)
{
    const orw_term *list = orw_as_list(b, value_of(b, expr->operands.items[1], r.scope));
    parts all = {0};
    for (size_t i = 0; i < list->items.count; i++) {
        orw_argument name = {expr->name, list->items.items[i], 0};
        orw_scope scope = {.outer = r.scope, .names = {&name, 1, 1}};
        const orw_term *filter =
            expr->operands.count > 2 ? evaluate(b, expr->operands.items[2], (request){&scope, true, 1}) : NULL;
        orw_truth kept = filter ? orw_term_truth(b, filter) : ORW_TRUE;
        if (filter && kept == ORW_MAYBE) {
            return from_truth(b, kept, filter, filter);
        }
        if (kept == ORW_TRUE) {
            add_part(b, &all, expr->operands.items[0], (request){&scope, r.is_condition, 1});
        }
    }
    return list->kind == ORW_TERM_LIST ? orw_join_list(b, all.terms, all.is_spread.items) : list;
}

static const orw_term *evaluate_list(orw_builder *b, const orw_expr *expr, request r)
{
    parts all = {0};
    for (size_t i = 0; i < expr->operands.count; i++) {
        add_part(b, &all, expr->operands.items[i], r);
    }
    return orw_join_list(b, all.terms, all.is_spread.items);
}

static const orw_term *evaluate_subscript(orw_builder *b, const orw_expr *expr, request r)
{
    const orw_term *list = value_of(b, expr->operands.items[0], r.scope);
    const orw_term *first = value_of(b, expr->operands.items[1], r.scope);
    return expr->kind == ORW_EXPR_INDEX ? orw_index(b, list, first)
                                        : orw_slice(b, list, first, value_of(b, expr->operands.items[2], r.scope));
}

static const orw_term *dispatch(orw_builder *b, const orw_expr *expr, request r)
{
    switch (expr->kind) {
    case ORW_EXPR_LITERAL:
        return orw_term_constant(b->arena, expr->tensor, expr->is_untyped);
    case ORW_EXPR_NAME:
        return lookup(b, r.scope, expr->name, r.is_condition);
    case ORW_EXPR_PARAM:
        return orw_param_term(b, expr->name);
    case ORW_EXPR_CALL:
        return r.is_condition && expr->infix != ORW_PREFIX && expr->infix != ORW_DIVIDES ? evaluate_logic(b, expr, r)
                                                                                         : evaluate_call(b, expr, r);
    case ORW_EXPR_FUNCTION:
        return evaluate_function(b, expr, r);
    case ORW_EXPR_IF:
        return evaluate_if(b, expr, r);
    case ORW_EXPR_IN:
        return evaluate_in(b, expr, r);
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

static const orw_term *evaluate(orw_builder *b, const orw_expr *expr, request r)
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

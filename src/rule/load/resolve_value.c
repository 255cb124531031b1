/* Checking the blocks that compute: replacements, conditions, derivatives and macros. */
#include "rule/load/resolve.h"

#include "base/escape.h"
#include "base/suggest.h"
#include "rule/build/build.h"

#include <string.h>

/* Names are looked up by walking, which this keeps cheap. */
enum {
    MOST_STATEMENTS = 1000
};

typedef struct scope {
    const struct scope *outer;
    orw_strings names;
    orw_block *block;
    size_t visible; /* the statements above the one at hand */
} scope;

static orw_status resolve(const orw_resolver *r, const scope *s, orw_expr *expr, size_t output_count);

static orw_statement *find_statement(const orw_block *block, size_t visible, const char *name, orw_nearest *nearest)
{
    for (size_t i = 0; i < visible; i++) {
        const orw_assignees *targets = &block->statements.items[i].assignees;
        for (size_t k = 0; k < targets->count; k++) {
            if (strcmp(targets->items[k].name, name) == 0) {
                return &block->statements.items[i];
            }
            if (nearest) {
                orw_nearest_offer(nearest, targets->items[k].name);
            }
        }
    }
    return NULL;
}

static bool find_name(const orw_resolver *r, const scope *s, const char *name, orw_nearest *nearest)
{
    for (; s; s = s->outer) {
        orw_statement *statement = find_statement(s->block, s->visible, name, nearest);
        if (statement) {
            return statement->is_read = true;
        }
        for (size_t i = 0; i < s->names.count; i++) {
            if (strcmp(s->names.items[i], name) == 0) {
                return true;
            }
            if (nearest) {
                orw_nearest_offer(nearest, s->names.items[i]);
            }
        }
    }
    int variable = r->rule ? orw_rule_variable(r->rule, name) : -1;
    if (variable >= 0) {
        r->rule->variables.items[variable].is_read = true;
    }
    return variable >= 0;
}

static orw_status resolve_name(const orw_resolver *r, const scope *s, const char *name, size_t offset)
{
    if (find_name(r, s, name, NULL)) {
        return ORW_OK;
    }
    orw_nearest nearest = {.typed = name};
    for (size_t i = 0; r->rule && i < r->rule->variables.count; i++) {
        orw_nearest_offer(&nearest, r->rule->variables.items[i].name);
    }
    find_name(r, s, name, &nearest);
    for (orw_dtype dtype = 1; dtype < ORW_DTYPE_COUNT; dtype++) {
        orw_nearest_offer(&nearest, strcmp(name, "float32") == 0 ? "float" : orw_dtype_name(dtype));
    }
    orw_diag *diag = orw_resolver_error(r, offset, "unbound-name",
                                        r->rule ? "`match` does not bind '%s'" : "nothing binds '%s'", name);
    orw_diag_help(diag, "assign it in a statement above, or put text in double quotes");
    orw_diag_suggest(diag, nearest.best);
    return ORW_FAILED;
}

static orw_status unknown_function(const orw_resolver *r, const orw_expr *call)
{
    orw_nearest nearest = {.typed = call->name};
    for (const orw_question *question = orw_questions; question->name; question++) {
        orw_nearest_offer(&nearest, question->name);
    }
    for (size_t i = 0; r->file && i < r->file->macro_list.count; i++) {
        orw_nearest_offer(&nearest, r->file->macro_list.items[i]->name);
    }
    const char *op_type = orw_operator_nearest("", call->name);
    if (op_type) {
        orw_nearest_offer(&nearest, op_type);
    }
    orw_diag *diag = orw_resolver_error(r, call->offset, "unknown-function",
                                        "there is no function '%s', built in or under `define` above", call->name);
    orw_diag_help(diag, "operators start with a capital letter, and macros cannot call themselves");
    orw_diag_suggest(diag, nearest.best);
    return ORW_FAILED;
}

static orw_status resolve_function(const orw_resolver *r, orw_expr *call)
{
    /* A macro comes first, so that a question added in a later release breaks no file. */
    call->macro = r->file ? orw_map_get(&r->file->macros, call->name) : NULL;
    const orw_question *question = orw_questions;
    while (question->name && strcmp(question->name, call->name) != 0) {
        question++;
    }
    if (!call->macro && !question->name) {
        return unknown_function(r, call);
    }
    call->question = call->macro ? NULL : question;
    size_t least = call->macro ? call->macro->parameters.count : question->least;
    size_t most = call->macro ? least : question->most;
    if (call->operands.count < least || call->operands.count > most || call->settings.count > 0) {
        size_t wanted = call->operands.count < least ? least : most;
        orw_resolver_error(r, call->offset, "signature", "%s takes %zu argument%s, and no attributes", call->name,
                           wanted, orw_plural(wanted));
        return ORW_FAILED;
    }
    return ORW_OK;
}

static orw_status resolve_statements(const orw_resolver *r, scope *s)
{
    for (s->visible = 0; s->visible < s->block->statements.count; s->visible++) {
        orw_statement *statement = &s->block->statements.items[s->visible];
        if (s->visible == MOST_STATEMENTS) {
            orw_resolver_error(r, statement->value->offset, "limit", "this block is past the limit of %d statements",
                               MOST_STATEMENTS);
            return ORW_FAILED;
        }
        ORW_TRY(resolve(r, s, statement->value, statement->assignees.count));
        for (size_t i = 0; i < statement->assignees.count; i++) {
            const orw_assignee *target = &statement->assignees.items[i];
            if (strcmp(target->name, "_") != 0 && find_statement(s->block, s->visible, target->name, NULL)) {
                orw_diag_help(
                    orw_resolver_error(r, target->offset, "repeated-name", "'%s' is assigned twice", target->name),
                    "give the second value a name of its own");
                return ORW_FAILED;
            }
        }
    }
    return ORW_OK;
}

/* An unread statement is nearly always a slip, such as a continued line that starts with a minus. */
static orw_status check_all_read(const orw_resolver *r, const orw_block *block)
{
    for (size_t i = 0; i < block->statements.count; i++) {
        const orw_statement *statement = &block->statements.items[i];
        if (!statement->is_read) {
            size_t offset =
                statement->assignees.count ? statement->assignees.items[0].offset : statement->value->offset;
            orw_diag_help(orw_resolver_error(r, offset, "unused-name", "nothing uses this statement's value"),
                          "use it or remove it; to continue a line, end it with the operator");
            return ORW_FAILED;
        }
    }
    return ORW_OK;
}

static orw_status resolve_graph(const orw_resolver *r, const scope *outer, orw_expr *graph)
{
    scope s = {.outer = outer, .block = graph->body};
    for (size_t i = 0; i < graph->inputs.count; i++) {
        ORW_PUSH(r->arena, &s.names, graph->inputs.items[i].name);
    }
    ORW_TRY(resolve_statements(r, &s));
    for (size_t i = 0; i < graph->outputs.count; i++) {
        ORW_TRY(resolve_name(r, &s, graph->outputs.items[i].name, graph->outputs.items[i].offset));
    }
    return check_all_read(r, graph->body);
}

static orw_status resolve_children(const orw_resolver *r, const scope *s, orw_expr *expr)
{
    scope each = {.outer = s, .names = {&expr->name, 1, 1}};
    bool takes_spread = expr->kind == ORW_EXPR_CALL || expr->kind == ORW_EXPR_LIST || expr->kind == ORW_EXPR_EACH;
    for (size_t i = 0; i < expr->settings.count; i++) {
        ORW_TRY(resolve(r, s, expr->settings.items[i].value, 1));
    }
    for (size_t i = 0; i < expr->operands.count; i++) {
        orw_expr *operand = expr->operands.items[i];
        if (operand->kind == ORW_EXPR_SPREAD && !takes_spread) {
            orw_resolver_error(r, operand->offset, "syntax", "`...` belongs in a list or among an operator's inputs");
            return ORW_FAILED;
        }
        ORW_TRY(resolve(r, expr->kind == ORW_EXPR_EACH && i != 1 ? &each : s, operand, 1));
    }
    return ORW_OK;
}

static orw_status resolve(const orw_resolver *r, const scope *s, orw_expr *expr, size_t output_count)
{
    switch (expr->kind) {
    case ORW_EXPR_ANY:
        orw_diag_help(orw_resolver_error(r, expr->offset, "unbound-name", "`_` has no value outside `match`"),
                      "name the value in `match`, or write `none` to omit it");
        return ORW_FAILED;
    case ORW_EXPR_NAME:
        return resolve_name(r, s, expr->name, expr->offset);
    case ORW_EXPR_PARAM:
        return orw_resolve_param(r, expr);
    case ORW_EXPR_GRAPH:
        return resolve_graph(r, s, expr);
    case ORW_EXPR_CALL:
        ORW_TRY(orw_resolve_call(r, expr, output_count, false));
        break;
    case ORW_EXPR_FUNCTION:
        ORW_TRY(resolve_function(r, expr));
        break;
    default:
        break;
    }
    return resolve_children(r, s, expr);
}

orw_status orw_resolve_value(orw_resolver *resolver, orw_block *block, const orw_strings *names)
{
    scope s = {.names = names ? *names : (orw_strings){0}, .block = block};
    resolver->text = block->text;
    ORW_TRY(resolve_statements(resolver, &s));
    block->statements.items[block->statements.count - 1].is_read = true;
    return check_all_read(resolver, block);
}

static orw_status resolve_results(const orw_resolver *r, orw_block *replace)
{
    const orw_assignees *results = &orw_rule_root(r->rule)->assignees;
    orw_statement *last = &replace->statements.items[replace->statements.count - 1];
    bool last_is_first = results->count == 0 || last->assignees.count == 0;
    last->is_read |= last_is_first;
    for (size_t i = last_is_first; i < results->count; i++) {
        const orw_assignee *result = &results->items[i];
        orw_statement *statement = find_statement(replace, replace->statements.count, result->name, NULL);
        if (statement) {
            statement->is_read = true;
        } else if (result->variable >= 0 && !result->is_optional) {
            orw_diag_help(
                orw_resolver_error(r, last->assignees.count ? last->assignees.items[0].offset : last->value->offset,
                                   "missing-result", "`replace` does not assign '%s'", result->name),
                "it must assign each output of the last statement of `match`");
            return ORW_FAILED;
        }
    }
    return check_all_read(r, replace);
}

orw_status orw_resolve_replacement(orw_resolver *resolver, orw_block *replace)
{
    orw_rule *rule = resolver->rule;
    resolver->text = replace->text;
    rule->replace = replace;
    for (size_t i = 0; i < rule->variables.count; i++) {
        rule->variables.items[i].is_read = false;
    }
    ORW_TRY(resolve_statements(resolver, &(scope){.block = replace}));
    for (size_t i = 0; i < rule->variables.count; i++) {
        const orw_variable *variable = &rule->variables.items[i];
        if (variable->is_rest && !variable->is_read) {
            orw_diag_help(orw_resolver_error(resolver, 0, "unused-name", "`replace` drops the attributes in '...%s'",
                                             variable->name),
                          "pass them on, or write `..._` in `match` to ignore them on purpose");
            return ORW_FAILED;
        }
    }
    return resolve_results(resolver, replace);
}

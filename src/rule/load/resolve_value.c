/* Checking the blocks that compute: replacements, conditions, derivatives and macros. */
#include "rule/load/resolve.h"

#include "base/escape.h"
#include "base/suggest.h"

#include <string.h>

/* Names are looked up by walking, which this keeps cheap. */
enum {
    MOST_STATEMENTS = 1000
};

typedef struct name_scope {
    const struct name_scope *outer;
    orw_strings names;
    orw_block *block;
    size_t visible; /* the statements above the one at hand */
} name_scope;

static orw_status resolve(const orw_resolver *resolver, const name_scope *scope, orw_expr *expr, size_t output_count);

orw_assignee *orw_find_assignee(orw_statement **statement, const orw_block *block, size_t visible, const char *name)
{
    for (size_t i = 0; i < visible; i++) {
        *statement = &block->statements.items[i];
        for (size_t k = 0; k < (*statement)->assignees.count; k++) {
            if (strcmp((*statement)->assignees.items[k].name, name) == 0) {
                return &(*statement)->assignees.items[k];
            }
        }
    }
    return NULL;
}

static void offer_names(orw_nearest *nearest, const name_scope *scope)
{
    for (; scope; scope = scope->outer) {
        for (size_t i = 0; i < scope->visible; i++) {
            const orw_assignees *assignees = &scope->block->statements.items[i].assignees;
            for (size_t k = 0; k < assignees->count; k++) {
                orw_nearest_offer(nearest, assignees->items[k].name);
            }
        }
        for (size_t i = 0; i < scope->names.count; i++) {
            orw_nearest_offer(nearest, scope->names.items[i]);
        }
    }
}

/* Marks it as read. */
static bool find_name(const orw_resolver *resolver, const name_scope *scope, const char *name)
{
    for (; scope; scope = scope->outer) {
        orw_statement *statement;
        orw_assignee *assignee = orw_find_assignee(&statement, scope->block, scope->visible, name);
        if (assignee) {
            assignee->is_read = true;
            statement->is_read = true;
        }
        if (assignee || orw_strings_have(&scope->names, name)) {
            return true;
        }
    }
    int variable = orw_rule_variable(resolver->rule, name);
    if (variable >= 0) {
        resolver->rule->variables.items[variable].is_read = true;
    }
    return variable >= 0;
}

static orw_status resolve_name(const orw_resolver *resolver, const name_scope *scope, const char *name, size_t offset)
{
    if (find_name(resolver, scope, name)) {
        return ORW_OK;
    }
    orw_nearest nearest = {.typed = name};
    for (size_t i = 0; resolver->rule && i < resolver->rule->variables.count; i++) {
        orw_nearest_offer(&nearest, resolver->rule->variables.items[i].name);
    }
    offer_names(&nearest, scope);
    for (orw_dtype dtype = 1; dtype < ORW_DTYPE_COUNT; dtype++) {
        orw_nearest_offer(&nearest, strcmp(name, "float32") == 0 ? "float" : orw_dtype_name(dtype));
    }
    orw_diag *diag = orw_resolver_error(resolver, offset, "unbound-name",
                                        resolver->rule ? "`match` does not bind '%s'" : "nothing binds '%s'", name);
    orw_diag_help(diag, "assign it in a statement above, or put text in double quotes");
    orw_diag_suggest(diag, nearest.best);
    return ORW_FAILED;
}

static orw_status unknown_function(const orw_resolver *resolver, const orw_expr *call)
{
    orw_nearest nearest = {.typed = call->name};
    for (const orw_question *question = resolver->questions; question->name; question++) {
        orw_nearest_offer(&nearest, question->name);
    }
    for (size_t i = 0; resolver->file && i < resolver->file->macro_list.count; i++) {
        orw_nearest_offer(&nearest, resolver->file->macro_list.items[i]->name);
    }
    const char *op_type = orw_operator_nearest("", call->name);
    if (op_type) {
        orw_nearest_offer(&nearest, op_type);
    }
    orw_diag *diag = orw_resolver_error(resolver, call->offset, "unknown-function",
                                        "there is no function '%s', built in or under `define` above", call->name);
    orw_diag_help(diag, "operators start with a capital letter, and macros cannot call themselves");
    orw_diag_suggest(diag, nearest.best);
    return ORW_FAILED;
}

static orw_status check_argument_count(const orw_resolver *resolver, const orw_expr *call, size_t least, size_t most)
{
    if (call->operands.count >= least && call->operands.count <= most && call->attributes.count == 0) {
        return ORW_OK;
    }
    size_t wanted = call->operands.count < least ? least : most;
    orw_resolver_error(resolver, call->offset, "signature", "%s takes %zu argument%s, and no attributes", call->name,
                       wanted, orw_plural(wanted));
    return ORW_FAILED;
}

static orw_status only_in_patterns(const orw_resolver *resolver, const orw_expr *expr, const char *what)
{
    orw_diag_help(orw_resolver_error(resolver, expr->offset, "syntax", "%s belongs in `match`", what),
                  "elsewhere, choose with `if ... then ... else ...`, and join conditions with `or`");
    return ORW_FAILED;
}

static orw_status resolve_function(const orw_resolver *resolver, orw_expr *call)
{
    /* A macro comes first, so that a question added in a later release breaks no file. */
    if (resolver->file) {
        call->macro = orw_map_get(&resolver->file->macros, call->name);
    }
    if (call->macro && call->macro->is_pattern) {
        return only_in_patterns(resolver, call, orw_format(resolver->arena, "'%s' is a pattern, so it", call->name));
    }
    if (call->macro) {
        return check_argument_count(resolver, call, call->macro->parameters.count, call->macro->parameters.count);
    }
    for (const orw_question *question = resolver->questions; question->name; question++) {
        if (strcmp(question->name, call->name) == 0) {
            call->question = question;
            return check_argument_count(resolver, call, question->least, question->most);
        }
    }
    return unknown_function(resolver, call);
}

static orw_status resolve_statements(const orw_resolver *resolver, name_scope *scope)
{
    for (scope->visible = 0; scope->visible < scope->block->statements.count; scope->visible++) {
        orw_statement *statement = &scope->block->statements.items[scope->visible];
        if (scope->visible == MOST_STATEMENTS) {
            orw_resolver_error(resolver, statement->value->offset, "limit",
                               "this block is past the limit of %d statements", MOST_STATEMENTS);
            return ORW_FAILED;
        }
        ORW_TRY(resolve(resolver, scope, statement->value, statement->assignees.count));
        for (size_t i = 0; i < statement->assignees.count; i++) {
            const orw_assignee *assignee = &statement->assignees.items[i];
            if (strcmp(assignee->name, "_") != 0 &&
                orw_find_assignee(&(orw_statement *){NULL}, scope->block, scope->visible, assignee->name)) {
                orw_diag_help(orw_resolver_error(resolver, assignee->offset, "repeated-name", "'%s' is assigned twice",
                                                 assignee->name),
                              "give the second value a name of its own");
                return ORW_FAILED;
            }
        }
    }
    return ORW_OK;
}

/* An unread statement is nearly always a slip, such as a continued line that starts with a minus. */
static orw_status check_all_read(const orw_resolver *resolver, const orw_block *block)
{
    for (size_t i = 0; i < block->statements.count; i++) {
        const orw_statement *statement = &block->statements.items[i];
        if (!statement->is_read) {
            size_t offset = orw_statement_offset(statement);
            orw_diag_help(orw_resolver_error(resolver, offset, "unused-name", "nothing uses this statement's value"),
                          "use it or remove it; to continue a line, end it with the operator");
            return ORW_FAILED;
        }
    }
    return ORW_OK;
}

static orw_status resolve_graph(const orw_resolver *resolver, const name_scope *outer, orw_expr *graph)
{
    name_scope scope = {.outer = outer, .block = graph->body};
    for (size_t i = 0; i < graph->inputs.count; i++) {
        ORW_PUSH(resolver->arena, &scope.names, graph->inputs.items[i].name);
    }
    ORW_TRY(resolve_statements(resolver, &scope));
    for (size_t i = 0; i < graph->outputs.count; i++) {
        ORW_TRY(resolve_name(resolver, &scope, graph->outputs.items[i].name, graph->outputs.items[i].offset));
    }
    return check_all_read(resolver, graph->body);
}

static orw_status resolve_children(const orw_resolver *resolver, const name_scope *scope, orw_expr *expr)
{
    name_scope each = {.outer = scope, .names = {&expr->name, 1, 1}};
    bool takes_spread = expr->kind == ORW_EXPR_CALL || expr->kind == ORW_EXPR_LIST || expr->kind == ORW_EXPR_EACH;
    for (size_t i = 0; i < expr->attributes.count; i++) {
        ORW_TRY(resolve(resolver, scope, expr->attributes.items[i].value, 1));
    }
    for (size_t i = 0; i < expr->operands.count; i++) {
        orw_expr *operand = expr->operands.items[i];
        if (operand->kind == ORW_EXPR_SPREAD && !takes_spread) {
            orw_resolver_error(resolver, operand->offset, "syntax",
                               "`...` belongs in a list or among an operator's inputs");
            return ORW_FAILED;
        }
        ORW_TRY(resolve(resolver, expr->kind == ORW_EXPR_EACH && i != 1 ? &each : scope, operand, 1));
    }
    return ORW_OK;
}

static orw_status resolve(const orw_resolver *resolver, const name_scope *scope, orw_expr *expr, size_t output_count)
{
    if (expr->operator_set.count > 0) {
        return only_in_patterns(resolver, expr, "a set of operators");
    }
    if (expr->is_optional && (expr->kind == ORW_EXPR_CALL || expr->kind == ORW_EXPR_FUNCTION)) {
        return only_in_patterns(resolver, expr, "an optional node");
    }
    if (expr->operator_variable) {
        ORW_TRY(resolve(resolver, scope, expr->operator_variable, 1));
    }
    switch (expr->kind) {
    case ORW_EXPR_CHOICE:
        return only_in_patterns(resolver, expr, "`|`");
    case ORW_EXPR_ANY:
        orw_diag_help(orw_resolver_error(resolver, expr->offset, "unbound-name", "`_` has no value outside `match`"),
                      "name the value in `match`, or write `none` to omit it");
        return ORW_FAILED;
    case ORW_EXPR_NAME:
        return resolve_name(resolver, scope, expr->name, expr->offset);
    case ORW_EXPR_PARAM:
        return orw_resolve_param(resolver, expr);
    case ORW_EXPR_GRAPH:
        return resolve_graph(resolver, scope, expr);
    case ORW_EXPR_CALL:
        ORW_TRY(orw_resolve_call(resolver, expr, output_count, false));
        break;
    case ORW_EXPR_FUNCTION:
        ORW_TRY(resolve_function(resolver, expr));
        break;
    default:
        break;
    }
    return resolve_children(resolver, scope, expr);
}

orw_status orw_resolve_value(orw_resolver *resolver, orw_block *block, const orw_strings *names)
{
    name_scope scope = {.names = names ? *names : (orw_strings){0}, .block = block};
    resolver->text = block->text;
    ORW_TRY(resolve_statements(resolver, &scope));
    block->statements.items[block->statements.count - 1].is_read = true;
    return check_all_read(resolver, block);
}

orw_status orw_resolve_replacement(orw_resolver *resolver, orw_block *replace)
{
    orw_rule *rule = resolver->rule;
    resolver->text = replace->text;
    rule->replace = replace;
    for (size_t i = 0; i < rule->variables.count; i++) {
        rule->variables.items[i].is_read = false;
    }
    ORW_TRY(resolve_statements(resolver, &(name_scope){.block = replace}));
    for (size_t i = 0; i < rule->variables.count; i++) {
        const orw_variable *variable = &rule->variables.items[i];
        if (variable->is_rest && !variable->is_read) {
            orw_diag_help(orw_resolver_error(resolver, 0, "unused-name", "`replace` drops the attributes in '...%s'",
                                             variable->name),
                          "pass them on, or write `..._` in `match` to ignore them on purpose");
            return ORW_FAILED;
        }
    }
    ORW_TRY(orw_resolve_results(resolver, replace));
    return check_all_read(resolver, replace);
}

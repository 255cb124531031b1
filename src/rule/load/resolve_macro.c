/* Checking macros, and expanding them in patterns. */
#include "rule/load/pattern.h"

#include "base/escape.h"

#include <assert.h>

/* An argument that calls an operator gets a name, so that it is one node however often the body reads it. */
static void bind_argument(orw_pattern_resolver *inner, const char *parameter, orw_expr *argument)
{
    orw_arena *arena = inner->base->arena;
    if (argument->kind != ORW_EXPR_CALL && argument->kind != ORW_EXPR_CHOICE && argument->kind != ORW_EXPR_ANY) {
        *orw_map_slot(arena, &inner->meanings, parameter) = argument;
        return;
    }
    orw_statement *statement = ORW_NEW(arena, orw_statement);
    statement->value = argument;
    orw_expr *name = orw_add_variable(inner, parameter, argument->kind == ORW_EXPR_ANY ? NULL : statement, 0);
    ORW_PUSH(arena, &statement->assignees, (orw_assignee){.name = parameter, .variable = name->variable});
}

/* Resolves a copy of the macro's body, whose parameters are bound, and makes `out` its last value. */
static orw_status expand_body(orw_pattern_resolver *inner, orw_expr *out, size_t output_count)
{
    orw_arena *arena = inner->base->arena;
    const orw_block *body = inner->macro->body;
    size_t last = body->statements.count - 1;
    const orw_text *outer_text = inner->base->text;
    inner->base->text = body->text;
    orw_statement *statements = orw_copy(arena, body->statements.items, last * sizeof *statements);
    for (size_t i = 0; i < last; i++) {
        orw_statement *statement = &statements[i];
        statement->is_read = false;
        statement->assignees.items =
            orw_copy(arena, statement->assignees.items, statement->assignees.count * sizeof(orw_assignee));
        statement->value = orw_copy_expr(arena, statement->value);
        ORW_TRY(orw_resolve_statement(inner, statement));
    }
    orw_expr *value = orw_copy_expr(arena, body->statements.items[last].value);
    ORW_TRY(orw_resolve_part(inner, value, output_count));
    for (size_t i = 0; i < last; i++) {
        if (!statements[i].is_read) {
            orw_resolver_error(inner->base, orw_statement_offset(&statements[i]), "unused-name",
                               "this statement does not lead to the macro's last one");
            return ORW_FAILED;
        }
    }
    inner->base->text = outer_text;
    value->offset = out->offset;
    *out = *value;
    return ORW_OK;
}

orw_status orw_expand_macro(orw_pattern_resolver *pattern, orw_expr *call, size_t output_count)
{
    const orw_macro *macro = call->macro; /* a macro's own calls were tied when it was defined */
    if (!pattern->macro && pattern->base->file) {
        macro = orw_map_get(&pattern->base->file->macros, call->name);
    }
    if (!macro) {
        return orw_not_a_pattern(pattern, call);
    }
    size_t count = macro->parameters.count;
    if (call->operands.count != count || call->attributes.count > 0) {
        orw_resolver_error(pattern->base, call->offset, "signature", "%s takes %zu argument%s, and no attributes",
                           call->name, count, orw_plural(count));
        return ORW_FAILED;
    }
    orw_pattern_resolver inner = {pattern->base, pattern->rule, pattern->parts, macro};
    for (size_t i = 0; i < count; i++) {
        ORW_TRY(orw_resolve_part(pattern, call->operands.items[i], 1));
        bind_argument(&inner, macro->parameters.items[i], call->operands.items[i]);
    }
    return expand_body(&inner, call, output_count);
}

/* Ties each call of a macro to its definition above. Returns whether there is a form that only patterns take. */
static bool tie_macros(const orw_rule_file *file, orw_expr *expr)
{
    if (expr->kind == ORW_EXPR_FUNCTION) {
        expr->macro = orw_map_get(&file->macros, expr->name);
    }
    bool is_pattern = expr->kind == ORW_EXPR_CHOICE || expr->kind == ORW_EXPR_ANY || expr->operator_set.count > 0 ||
                      (expr->is_optional && expr->kind != ORW_EXPR_NAME) || (expr->macro && expr->macro->is_pattern) ||
                      (expr->operator_variable && expr->operator_variable->kind == ORW_EXPR_ANY);
    for (size_t i = 0; i < expr->operands.count; i++) {
        is_pattern |= tie_macros(file, expr->operands.items[i]);
    }
    for (size_t i = 0; i < expr->attributes.count; i++) {
        is_pattern |= tie_macros(file, expr->attributes.items[i].value);
    }
    return is_pattern;
}

orw_status orw_resolve_macro(orw_resolver *resolver, orw_macro *macro, orw_block *body)
{
    assert(resolver->file && !resolver->rule);
    macro->body = body;
    for (size_t i = 0; i < body->statements.count; i++) {
        macro->is_pattern |= tie_macros(resolver->file, body->statements.items[i].value);
    }
    if (!macro->is_pattern) {
        return orw_resolve_value(resolver, body, &macro->parameters);
    }
    /* A trial expansion reports its mistakes even if no rule uses it. Like `find`, it may leave inputs out. */
    static const orw_action finding = {.name = "find"};
    orw_rule trial_rule = {.action = &finding};
    orw_resolver base = *resolver;
    base.rule = &trial_rule;
    base.file = NULL;
    orw_pattern_resolver trial = {&base, &trial_rule, &(size_t){0}, macro};
    for (size_t i = 0; i < macro->parameters.count; i++) {
        orw_add_variable(&trial, macro->parameters.items[i], NULL, 0);
    }
    return expand_body(&trial, &(orw_expr){0}, 1);
}

/* Checking a pattern, and numbering the names that it binds. */
#include "rule/load/pattern.h"

#include <string.h>

/* The matcher recurses once for each part. */
enum {
    MOST_PARTS = 1000
};

static orw_status count_part(orw_pattern_resolver *pattern, size_t offset)
{
    if (++*pattern->parts > MOST_PARTS) {
        orw_resolver_error(pattern->base, offset, "limit", "this pattern is past the limit of %d parts", MOST_PARTS);
        return ORW_FAILED;
    }
    return ORW_OK;
}

/* A macro's own names get a dot, which keeps `where` and `replace` from seeing them. */
orw_expr *orw_add_variable(orw_pattern_resolver *pattern, const char *name, const orw_statement *statement,
                           size_t output)
{
    orw_arena *arena = pattern->base->arena;
    orw_expr *reference = ORW_NEW(arena, orw_expr);
    *reference = (orw_expr){.kind = ORW_EXPR_NAME, .name = name, .variable = (int)pattern->rule->variables.count};
    if (pattern->macro) {
        *orw_map_slot(arena, &pattern->meanings, name) = reference;
        name = orw_format(arena, "%s.%s", pattern->macro->name, name);
    }
    ORW_PUSH(arena, &pattern->rule->variables, (orw_variable){.name = name, .statement = statement, .output = output});
    return reference;
}

static orw_status substitute(orw_pattern_resolver *pattern, orw_expr *name)
{
    const orw_expr *meaning = orw_map_get(&pattern->meanings, name->name);
    if (!meaning) {
        orw_diag_help(orw_resolver_error(pattern->base, name->offset, "unbound-name", "nothing binds '%s'", name->name),
                      "make it a parameter of the macro, or write `_` for anything");
        return ORW_FAILED;
    }
    orw_expr written = *name;
    *name = *meaning;
    name->is_optional |= written.is_optional;
    name->offset = written.offset;
    return ORW_OK;
}

static orw_status resolve_name(orw_pattern_resolver *pattern, orw_expr *name)
{
    if (pattern->macro) {
        ORW_TRY(substitute(pattern, name));
    } else {
        name->variable = orw_rule_variable(pattern->rule, name->name);
    }
    if (name->kind != ORW_EXPR_NAME) {
        return ORW_OK;
    }
    if (name->variable < 0) {
        name->variable = orw_add_variable(pattern, name->name, NULL, 0)->variable;
    }
    orw_statement *statement = (orw_statement *)pattern->rule->variables.items[name->variable].statement;
    if (statement) {
        statement->is_read = true;
    }
    return ORW_OK;
}

static orw_status resolve_gatherer(orw_pattern_resolver *pattern, orw_expr *name, bool is_in_place)
{
    ORW_TRY(orw_resolve_part(pattern, name, 1));
    if (!is_in_place || (name->kind != ORW_EXPR_NAME && name->kind != ORW_EXPR_ANY)) {
        orw_resolver_error(pattern->base, name->offset, "bad-pattern",
                           "in a pattern, `...` comes last and takes a name or `_`");
        return ORW_FAILED;
    }
    return ORW_OK;
}

static orw_status resolve_children(orw_pattern_resolver *pattern, orw_expr *expr)
{
    for (size_t i = 0; i < expr->attributes.count; i++) {
        orw_attribute_expr *written = &expr->attributes.items[i];
        if (written->name) {
            ORW_TRY(orw_resolve_part(pattern, written->value, 1));
            continue;
        }
        ORW_TRY(resolve_gatherer(pattern, written->value, true));
        if (written->value->kind == ORW_EXPR_NAME) {
            pattern->rule->variables.items[written->value->variable].is_rest = true;
        }
    }
    for (size_t i = 0; i < expr->operands.count; i++) {
        orw_expr *operand = expr->operands.items[i];
        if (operand->kind == ORW_EXPR_SPREAD) {
            bool leads = i == 0 && expr->kind == ORW_EXPR_CALL && orw_ends_in_spread(expr);
            ORW_TRY(resolve_gatherer(pattern, operand->operands.items[0], leads || i + 1 == expr->operands.count));
        } else {
            ORW_TRY(orw_resolve_part(pattern, operand, 1));
        }
    }
    return ORW_OK;
}

static bool is_never_boolean(const orw_rule *rule, const orw_expr *expr)
{
    if (expr->kind == ORW_EXPR_NAME && rule->variables.items[expr->variable].statement) {
        const orw_variable *variable = &rule->variables.items[expr->variable];
        return variable->output == 0 && is_never_boolean(rule, variable->statement->value);
    }
    if (expr->kind == ORW_EXPR_LITERAL) {
        return expr->tensor->dtype != ORW_BOOL;
    }
    return expr->schema && !(expr->schema->types[expr->schema->outputs[0].variable].tensors >> ORW_BOOL & 1);
}

/* As in `Cast(X) or X`, which is how an optional node would be written. */
static bool reads_directly(const orw_expr *call, const orw_expr *name)
{
    if (call->kind != ORW_EXPR_CALL || call->infix != ORW_PREFIX || call->operands.count == 0 ||
        name->kind != ORW_EXPR_NAME) {
        return false;
    }
    return call->operands.items[0]->kind == ORW_EXPR_NAME && call->operands.items[0]->variable == name->variable;
}

static void warn_of_or(const orw_pattern_resolver *pattern, const orw_expr *call)
{
    const orw_expr *left = call->operands.items[0];
    const orw_expr *right = call->operands.items[1];
    if (is_never_boolean(pattern->rule, left) || is_never_boolean(pattern->rule, right) ||
        reads_directly(left, right) || reads_directly(right, left)) {
        orw_diag *diag = orw_warning(pattern->base->diags, "or-in-pattern", pattern->base->text->file,
                                     "`or` in a pattern matches an Or node, but this looks like a choice");
        orw_text_locate(pattern->base->text, call->offset, diag);
        orw_diag_help(diag, "write alternatives with `|`, as in `Relu(X) | Tanh(X)`, or the node as `Or(A, B)`");
    }
}

/* A set becomes a choice between calls, each of which is checked against its own operator. */
static orw_status expand_operator_set(orw_pattern_resolver *pattern, orw_expr *call, size_t output_count)
{
    orw_arena *arena = pattern->base->arena;
    orw_expr choice = {.kind = ORW_EXPR_CHOICE, .offset = call->offset};
    for (size_t i = 0; i < call->operator_set.count; i++) {
        const orw_expr *member = call->operator_set.items[i];
        orw_expr *one = ORW_NEW(arena, orw_expr);
        *one = (orw_expr){.kind = ORW_EXPR_CALL,
                          .offset = member->offset,
                          .name = member->name,
                          .domain = member->domain,
                          .operator_variable = call->operator_variable};
        for (size_t k = 0; k < call->operands.count; k++) {
            ORW_PUSH(arena, &one->operands, call->operands.items[k]);
        }
        for (size_t k = 0; k < call->attributes.count; k++) {
            ORW_PUSH(arena, &one->attributes, call->attributes.items[k]);
        }
        ORW_TRY(count_part(pattern, one->offset));
        ORW_TRY(orw_resolve_call(pattern->base, one, output_count, true));
        ORW_PUSH(arena, &choice.operands, one);
    }
    *call = choice;
    return ORW_OK;
}

static orw_status resolve_required_call(orw_pattern_resolver *pattern, orw_expr *call, size_t output_count)
{
    if (call->operator_variable) {
        ORW_TRY(orw_resolve_part(pattern, call->operator_variable, 1));
    }
    if (call->operator_set.count > 0) {
        ORW_TRY(resolve_children(pattern, call));
        return expand_operator_set(pattern, call, output_count);
    }
    ORW_TRY(orw_resolve_call(pattern->base, call, output_count, true));
    ORW_TRY(resolve_children(pattern, call));
    if (call->infix == ORW_OR) {
        warn_of_or(pattern, call);
    }
    return ORW_OK;
}

/* An optional node becomes a choice between itself and its first input. */
static orw_status make_optional(orw_pattern_resolver *pattern, orw_expr *node, orw_expr *input)
{
    orw_arena *arena = pattern->base->arena;
    if (!input || input->kind == ORW_EXPR_SPREAD) {
        orw_resolver_error(pattern->base, node->offset, "bad-pattern",
                           "an optional node needs a first input, which stands in when the node is missing");
        return ORW_FAILED;
    }
    orw_expr choice = {.kind = ORW_EXPR_CHOICE, .offset = node->offset};
    ORW_PUSH(arena, &choice.operands, orw_copy(arena, node, sizeof *node));
    ORW_PUSH(arena, &choice.operands, input);
    *node = choice;
    return ORW_OK;
}

orw_status orw_not_a_pattern(const orw_pattern_resolver *pattern, const orw_expr *expr)
{
    orw_diag *diag = orw_resolver_error(pattern->base, expr->offset, "bad-pattern",
                                        "a pattern holds only operators, names, constants and macros of those");
    orw_diag_help(diag, "bind a name here, and test it in `where`");
    if (expr->kind == ORW_EXPR_FUNCTION) {
        orw_diag_suggest(diag, orw_operator_nearest("", expr->name));
    }
    return ORW_FAILED;
}

static orw_status resolve_call(orw_pattern_resolver *pattern, orw_expr *call, size_t output_count)
{
    bool is_optional = call->is_optional;
    orw_expr *first = call->operands.count > 0 ? call->operands.items[0] : NULL;
    call->is_optional = false;
    if (call->kind == ORW_EXPR_FUNCTION) {
        ORW_TRY(orw_expand_macro(pattern, call, output_count));
    } else {
        ORW_TRY(resolve_required_call(pattern, call, output_count));
    }
    return is_optional ? make_optional(pattern, call, first) : ORW_OK;
}

orw_status orw_resolve_part(orw_pattern_resolver *pattern, orw_expr *expr, size_t output_count)
{
    ORW_TRY(count_part(pattern, expr->offset));
    switch (expr->kind) {
    case ORW_EXPR_LITERAL:
    case ORW_EXPR_NONE:
    case ORW_EXPR_ANY:
        return ORW_OK;
    case ORW_EXPR_PARAM:
        return orw_resolve_param(pattern->base, expr);
    case ORW_EXPR_NAME:
        return resolve_name(pattern, expr);
    case ORW_EXPR_CALL:
    case ORW_EXPR_FUNCTION:
        return resolve_call(pattern, expr, output_count);
    case ORW_EXPR_LIST:
        return resolve_children(pattern, expr);
    case ORW_EXPR_CHOICE:
        for (size_t i = 0; i < expr->operands.count; i++) {
            ORW_TRY(orw_resolve_part(pattern, expr->operands.items[i], output_count));
        }
        return ORW_OK;
    default:
        return orw_not_a_pattern(pattern, expr);
    }
}

static bool has_meaning(const orw_pattern_resolver *pattern, const char *name)
{
    if (pattern->macro) {
        return orw_map_get(&pattern->meanings, name);
    }
    return orw_rule_variable(pattern->rule, name) >= 0;
}

static orw_status resolve_assignee(orw_pattern_resolver *pattern, orw_statement *statement, size_t index)
{
    orw_assignee *assignee = &statement->assignees.items[index];
    ORW_TRY(count_part(pattern, assignee->offset));
    if (has_meaning(pattern, assignee->name)) {
        orw_diag_help(orw_resolver_error(pattern->base, assignee->offset, "repeated-name",
                                         "'%s' already has a meaning above", assignee->name),
                      "assign each name once, before it is used");
        return ORW_FAILED;
    }
    assignee->variable = -1;
    if (strcmp(assignee->name, "_") != 0) {
        assignee->variable = orw_add_variable(pattern, assignee->name, statement, index)->variable;
    }
    return ORW_OK;
}

orw_status orw_resolve_statement(orw_pattern_resolver *pattern, orw_statement *statement)
{
    orw_expr *value = statement->value;
    bool is_operand =
        value->kind != ORW_EXPR_CALL && value->kind != ORW_EXPR_FUNCTION && value->kind != ORW_EXPR_CHOICE;
    ORW_TRY(orw_resolve_part(pattern, value, statement->assignees.count));
    if (is_operand || (!orw_names_one_value(statement) && !orw_always_calls(value))) {
        orw_diag_help(orw_resolver_error(pattern->base, value->offset, "bad-pattern",
                                         "a pattern's statement must call an operator"),
                      "write it as in `Y = Relu(X)`, or `Conv(..._)` for any inputs; a root or a node with several "
                      "outputs cannot be optional");
        return ORW_FAILED;
    }
    for (size_t i = 0; i < statement->assignees.count; i++) {
        ORW_TRY(resolve_assignee(pattern, statement, i));
    }
    return ORW_OK;
}

orw_status orw_resolve_pattern(orw_resolver *resolver, orw_block *match)
{
    orw_pattern_resolver pattern = {resolver, resolver->rule, &(size_t){0}};
    resolver->text = match->text;
    resolver->rule->match = match;
    for (size_t i = 0; i < match->statements.count; i++) {
        ORW_TRY(orw_resolve_statement(&pattern, &match->statements.items[i]));
    }
    return orw_resolve_roots(resolver);
}

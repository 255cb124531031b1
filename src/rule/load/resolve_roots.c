/* The ends of a pattern: its roots, and the results that `replace` gives them and its inner names. */
#include "rule/load/resolve.h"

static void add_root_calls(const orw_resolver *resolver, const orw_expr *value)
{
    if (value->kind == ORW_EXPR_CALL) {
        ORW_PUSH(resolver->arena, &resolver->rule->root_calls, value);
        return;
    }
    for (size_t i = 0; i < value->operands.count; i++) {
        add_root_calls(resolver, value->operands.items[i]);
    }
}

/* Adds to `seen` every part below this one, through the statements that its names stand for. Returns whether one of
 * them names an input that is in `known`, which is indexed by variable; if `adds`, they all enter it. */
static bool visit(const orw_resolver *resolver, const orw_expr *expr, orw_map *seen, bool *known, bool adds)
{
    void **slot = orw_map_slot_pointer(resolver->arena, seen, expr);
    if (*slot) {
        return false;
    }
    *slot = seen;
    bool shares = false;
    if (expr->kind == ORW_EXPR_NAME) {
        const orw_statement *statement = resolver->rule->variables.items[expr->variable].statement;
        shares = known[expr->variable];
        known[expr->variable] |= adds;
        if (statement) {
            shares |= visit(resolver, statement->value, seen, known, adds);
        }
    }
    for (size_t i = 0; i < expr->operands.count; i++) {
        shares |= visit(resolver, expr->operands.items[i], seen, known, adds);
    }
    return shares;
}

/* Takes each unread statement that shares a name with those taken, and returns the first that is left, or NULL. */
static const orw_statement *take_further_roots(const orw_resolver *resolver, bool *known, bool *is_taken)
{
    orw_rule *rule = resolver->rule;
    const orw_statement *left = NULL;
    for (size_t i = rule->match->statements.count - 1; i-- > 0;) {
        const orw_statement *statement = &rule->match->statements.items[i];
        if (statement->is_read || is_taken[i]) {
            continue;
        }
        if (!visit(resolver, statement->value, &(orw_map){0}, known, false)) {
            left = statement;
            continue;
        }
        visit(resolver, statement->value, &(orw_map){0}, known, true);
        is_taken[i] = true;
        ORW_PUSH(resolver->arena, &rule->further_roots, statement);
    }
    return left;
}

static orw_status check_root_calls(const orw_resolver *resolver, const orw_statement *root)
{
    if (orw_always_calls(root->value)) {
        return ORW_OK;
    }
    orw_diag_help(orw_resolver_error(resolver, root->value->offset, "bad-pattern",
                                     "each alternative of a root must call an operator"),
                  "a root cannot be optional; write one rule that ends in that node, and one that ends before it");
    return ORW_FAILED;
}

orw_status orw_resolve_roots(const orw_resolver *resolver)
{
    orw_rule *rule = resolver->rule;
    const orw_statement *root = orw_rule_root(rule);
    bool *known = ORW_ARRAY(resolver->arena, bool, rule->variables.count);
    bool *is_taken = ORW_ARRAY(resolver->arena, bool, rule->match->statements.count);
    ORW_TRY(check_root_calls(resolver, root));
    add_root_calls(resolver, root->value);
    if (rule->match->statements.count == 1) {
        return ORW_OK;
    }
    visit(resolver, root->value, &(orw_map){0}, known, true);
    const orw_statement *left;
    size_t taken;
    do {
        taken = rule->further_roots.count;
        left = take_further_roots(resolver, known, is_taken);
    } while (left && rule->further_roots.count > taken);
    if (left) {
        orw_resolver_error(
            resolver, orw_statement_offset(left), "unused-name",
            "this statement does not lead to the last one, which is the pattern's root, and shares no value with it");
        return ORW_FAILED;
    }
    for (size_t i = 0; i < rule->further_roots.count; i++) {
        ORW_TRY(check_root_calls(resolver, rule->further_roots.items[i]));
    }
    return ORW_OK;
}

/* Marks the name's statement as read. Returns whether there is one. */
static bool take_result(const orw_block *replace, const char *name)
{
    orw_statement *statement;
    if (!orw_find_assignee(&statement, replace, replace->statements.count, name)) {
        return false;
    }
    statement->is_read = true;
    return true;
}

static orw_status resolve_root_results(const orw_resolver *resolver, orw_block *replace)
{
    const orw_assignees *results = &orw_rule_root(resolver->rule)->assignees;
    orw_statement *last = &replace->statements.items[replace->statements.count - 1];
    bool last_is_first = results->count == 0 || last->assignees.count == 0;
    last->is_read |= last_is_first;
    for (size_t i = last_is_first; i < results->count; i++) {
        const orw_assignee *result = &results->items[i];
        if (!take_result(replace, result->name) && result->variable >= 0 && !result->is_optional) {
            orw_diag_help(orw_resolver_error(resolver, orw_statement_offset(last), "missing-result",
                                             "`replace` does not assign '%s'", result->name),
                          "it must assign each output of the last statement of `match`");
            return ORW_FAILED;
        }
    }
    return ORW_OK;
}

static orw_status resolve_further_root(const orw_resolver *resolver, const orw_block *replace,
                                       const orw_statement *root)
{
    for (size_t i = 0; i < root->assignees.count; i++) {
        const orw_assignee *result = &root->assignees.items[i];
        if (result->variable >= 0 && take_result(replace, result->name)) {
            resolver->rule->variables.items[result->variable].is_result = true;
        } else if (result->variable >= 0 && !result->is_optional) {
            orw_resolver in_match = *resolver;
            in_match.text = resolver->rule->match->text;
            orw_diag_help(
                orw_resolver_error(&in_match, result->offset, "unused-name",
                                   "'%s' does not lead to the last statement, and `replace` does not assign it",
                                   result->name),
                "use it in a later statement, or assign it in `replace` as a further root");
            return ORW_FAILED;
        }
    }
    return ORW_OK;
}

static void warn_of_shadow(const orw_resolver *resolver, const orw_assignee *assignee)
{
    orw_diag *diag = orw_warning(resolver->diags, "shadowed-output", resolver->text->file,
                                 "`replace` reads '%s', so this is a value of its own and the matched '%s' stays",
                                 assignee->name, assignee->name);
    orw_text_locate(resolver->text, assignee->offset, diag);
    orw_diag_help(diag, "give this value another name; to replace the matched one too, end with `%s = THAT_NAME`",
                  assignee->name);
}

/* An inner name that `replace` assigns and then reads is its own, and may well mean something else. */
static void resolve_inner_name(const orw_resolver *resolver, const orw_block *replace, orw_variable *variable)
{
    orw_statement *statement;
    const orw_assignee *assignee = orw_find_assignee(&statement, replace, replace->statements.count, variable->name);
    bool stands_for_root = orw_rule_root(resolver->rule)->assignees.count == 0 &&
                           assignee == replace->statements.items[replace->statements.count - 1].assignees.items;
    if (!assignee || stands_for_root) {
        return;
    }
    variable->is_shadowed = assignee->is_read;
    variable->is_result = !assignee->is_read;
    statement->is_read = true;
    if (variable->is_shadowed && resolver->rule->allows_shared && statement->assignees.count > 1) {
        warn_of_shadow(resolver, assignee);
    }
}

orw_status orw_resolve_results(const orw_resolver *resolver, orw_block *replace)
{
    orw_rule *rule = resolver->rule;
    ORW_TRY(resolve_root_results(resolver, replace));
    for (size_t i = 0; i < rule->further_roots.count; i++) {
        ORW_TRY(resolve_further_root(resolver, replace, rule->further_roots.items[i]));
    }
    for (size_t i = 0; i < rule->variables.count; i++) {
        orw_variable *variable = &rule->variables.items[i];
        if (variable->statement && variable->statement->is_read) {
            resolve_inner_name(resolver, replace, variable);
        }
        rule->has_further_results |= variable->is_result;
    }
    return ORW_OK;
}

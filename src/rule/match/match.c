/* The matcher: a search over a list of goals, which backtracks over the order of commutative inputs. */
#include "rule/match/matcher.h"

#include "base/limits.h"
#include "op/traits.h"
#include "rule/build/callers.h"
#include "rule/build/versions.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

/* A node of an outer graph stays out of a match, which would move its work into the subgraph. */
static orw_node *producer_for(orw_matcher *matcher, const orw_goal *goal, const orw_expr *pattern, size_t output)
{
    const orw_term *term = goal->term;
    if (term->kind == ORW_TERM_LIST && term->items.count > 0) {
        term = term->items.items[0];
    }
    orw_node *node = term->kind == ORW_TERM_VALUE ? term->value->producer : NULL;
    if (!node || !orw_has_operator(pattern, node) || orw_node_output(node, output) != term->value) {
        orw_miss_source(matcher, goal, term, pattern, output);
        return NULL;
    }
    if (node->graph != matcher->match->root->graph && matcher->is_strict) {
        (void)ORW_MISS(matcher, "%s %s comes from an outer graph", orw_miss_subject(matcher, goal),
                       orw_term_describe(matcher->builder->arena, term));
        return NULL;
    }
    return node;
}

/* Where a vector of one is only a way to write a parameter, as in `axes` or a shape. */
static bool is_parameter(orw_matcher *matcher, const orw_schema *schema, const orw_goal *goal)
{
    for (size_t i = 0; i < goal->node->input_count; i++) {
        const orw_formal *formal =
            goal->node->inputs[i].value == goal->term->value ? orw_schema_input(schema, i) : NULL;
        if (formal && !orw_is_parameter(matcher->builder, schema->op, formal->name) &&
            (orw_type_set_only(&schema->types[formal->variable]) != ORW_INT64 ||
             strcmp(formal->name, "indices") == 0)) {
            return false;
        }
    }
    return true;
}

/* Another input must be at least as high in rank as a constant that broadcasts, or the constant raises the result's. */
static bool keeps_rank(orw_matcher *matcher, const orw_goal *goal)
{
    int rank = orw_term_rank(goal->term);
    if (rank <= 0 || !goal->term->value || !matcher->is_strict) {
        return true;
    }
    const orw_schema *schema = orw_node_schema(goal->node);
    if (!schema) {
        return true;
    }
    if (!orw_operator_is(schema->op, ORW_ELEMENTWISE)) {
        return is_parameter(matcher, schema, goal);
    }
    bool kept = false;
    for (size_t i = 0; !kept && i < goal->node->input_count; i++) {
        orw_value *other = goal->node->inputs[i].value;
        kept = other && other != goal->term->value && orw_type_rank(other->type) >= rank;
    }
    return kept;
}

static bool solve_constant(orw_matcher *matcher, const orw_goal *goal, const orw_term *wanted)
{
    if (orw_terms_equal(matcher->builder, wanted, goal->term) != ORW_TRUE) {
        return ORW_MISS(matcher, "%s is %s, not %s", orw_miss_subject(matcher, goal),
                        orw_term_describe(matcher->builder->arena, goal->term),
                        orw_term_describe(matcher->builder->arena, wanted));
    }
    if (orw_term_rank(wanted) == 0 && !keeps_rank(matcher, goal)) {
        return ORW_MISS(matcher, "%s %s may raise the rank of the result", orw_miss_subject(matcher, goal),
                        orw_term_describe(matcher->builder->arena, goal->term));
    }
    return orw_solve(matcher, goal->next);
}

static bool solve_list(orw_matcher *matcher, const orw_goal *goal)
{
    const orw_term *list = orw_as_list(matcher->builder, goal->term);
    bool is_open = orw_ends_in_spread(goal->pattern);
    size_t count = goal->pattern->operands.count - is_open;
    if (list->kind != ORW_TERM_LIST || list->items.count < count || (!is_open && list->items.count > count)) {
        return ORW_MISS(matcher, "%s is %s, not a list of %zu", orw_miss_subject(matcher, goal),
                        orw_term_describe(matcher->builder->arena, goal->term), count);
    }
    return orw_solve(matcher, orw_push_items(matcher, goal->pattern, list->items, *goal));
}

/* Values that are only equal as numbers differ in type or in how they broadcast. */
static bool is_same(orw_matcher *matcher, const orw_term *a, const orw_term *b)
{
    if (a->kind == ORW_TERM_REST && b->kind == ORW_TERM_REST) {
        bool same = a->rest.count == b->rest.count;
        for (size_t i = 0; same && i < a->rest.count; i++) {
            same = is_same(matcher, a->rest.items[i].term,
                           orw_call_attribute(&(orw_call){.attributes = b->rest}, a->rest.items[i].name));
        }
        return same;
    }
    if (a->kind == ORW_TERM_VALUE && b->kind == ORW_TERM_VALUE && a->value != b->value) {
        const orw_tensor *left = orw_term_tensor(a);
        const orw_tensor *right = orw_term_tensor(b);
        return left && right && orw_tensor_bytes(left) <= ORW_SMALL_TENSOR &&
               orw_tensor_equal(matcher->builder->arena, left, right);
    }
    return orw_term_rank(a) == orw_term_rank(b) && orw_terms_equal(matcher->builder, a, b) == ORW_TRUE;
}

/* Once a statement has bound its outputs, the same goal checks that the name agrees with its term. */
static bool solve_statement(orw_matcher *matcher, const orw_goal *goal, const orw_variable *variable,
                            const orw_expr *value)
{
    if (value->kind == ORW_EXPR_CALL) {
        orw_node *node = producer_for(matcher, goal, value, variable->output);
        return node && orw_solve_node(matcher, value, &variable->statement->assignees, node, goal);
    }
    assert(value->kind == ORW_EXPR_CHOICE);
    for (size_t i = 0; i < value->operands.count; i++) {
        matcher->todo = goal;
        if (solve_statement(matcher, goal, variable, value->operands.items[i])) {
            return true;
        }
    }
    return false;
}

static bool solve_instead(orw_matcher *matcher, const orw_goal *goal, const orw_expr *pattern)
{
    orw_goal instead = *goal;
    instead.pattern = pattern;
    return orw_solve(matcher, &instead);
}

static bool solve_choice(orw_matcher *matcher, const orw_goal *goal)
{
    for (size_t i = 0; i < goal->pattern->operands.count; i++) {
        if (solve_instead(matcher, goal, goal->pattern->operands.items[i])) {
            return true;
        }
    }
    return false;
}

static bool solve_name(orw_matcher *matcher, const orw_goal *goal)
{
    const orw_variable *variable = &matcher->rule->variables.items[goal->pattern->variable];
    const orw_term **slot = &matcher->match->bindings.names.items[goal->pattern->variable].term;
    const char *reference = orw_term_reference(goal->term);
    if (goal->term->kind == ORW_TERM_ABSENT && !goal->pattern->is_optional) {
        return ORW_MISS(matcher, "%s is absent; `%s?` would allow that", orw_miss_subject(matcher, goal),
                        variable->name);
    }
    if (reference && matcher->is_strict &&
        !orw_attribute_is_supplied(matcher->builder->context, matcher->builder->host->function, reference)) {
        return ORW_MISS(matcher, "%s is @%s, which some call does not supply", orw_miss_subject(matcher, goal),
                        reference);
    }
    if (matcher->is_strict && goal->term->value &&
        orw_input_may_be_omitted(matcher->builder->context, goal->term->value)) {
        return ORW_MISS(matcher, "%s '%s' is left out by some call", orw_miss_subject(matcher, goal),
                        goal->term->value->name);
    }
    if (*slot) {
        if (is_same(matcher, *slot, goal->term)) {
            return orw_solve(matcher, goal->next);
        }
        return orw_miss_second_value(matcher, variable->name, *slot, goal->term);
    }
    const orw_statement *statement = variable->statement;
    if (statement && (statement->value->kind == ORW_EXPR_CALL || !orw_names_one_value(statement))) {
        return solve_statement(matcher, goal, variable, statement->value);
    }
    *slot = goal->term;
    bool is_solved = statement ? solve_instead(matcher, goal, statement->value) : orw_solve(matcher, goal->next);
    if (!is_solved) {
        *slot = NULL;
    }
    return is_solved;
}

static bool solve_goal(orw_matcher *matcher, const orw_goal *goal)
{
    switch (goal->pattern->kind) {
    case ORW_EXPR_NAME:
        return solve_name(matcher, goal);
    case ORW_EXPR_LITERAL:
        return solve_constant(
            matcher, goal,
            orw_term_constant(matcher->builder->arena, goal->pattern->tensor, goal->pattern->is_untyped));
    case ORW_EXPR_PARAM:
        return solve_constant(matcher, goal, orw_param_term(matcher->builder, goal->pattern->name));
    case ORW_EXPR_NONE:
        return solve_constant(matcher, goal, &orw_absent);
    case ORW_EXPR_LIST:
        return solve_list(matcher, goal);
    case ORW_EXPR_CHOICE:
        return solve_choice(matcher, goal);
    case ORW_EXPR_CALL: {
        orw_node *node = producer_for(matcher, goal, goal->pattern, 0);
        return node && orw_solve_node(matcher, goal->pattern, &(orw_assignees){0}, node, goal->next);
    }
    default:
        return orw_solve(matcher, goal->next);
    }
}

bool orw_solve(orw_matcher *matcher, const orw_goal *todo)
{
    if (++matcher->goals >= ORW_MOST_GOALS || matcher->match->is_spent) {
        return false;
    }
    const orw_goal *outer = matcher->todo;
    bool is_solved;
    matcher->todo = todo;
    matcher->depth++;
    if (todo) {
        is_solved = solve_goal(matcher, todo);
    } else if (matcher->roots_found < matcher->rule->further_roots.count) {
        is_solved = orw_solve_further_root(matcher);
    } else {
        is_solved = orw_conclude(matcher);
    }
    matcher->depth--;
    matcher->todo = outer;
    return is_solved;
}

bool orw_solve_root(orw_matcher *matcher, const orw_expr *pattern, const orw_assignees *assignees, orw_node *node)
{
    if (pattern->kind == ORW_EXPR_CALL) {
        return orw_has_operator(pattern, node) && orw_solve_node(matcher, pattern, assignees, node, NULL);
    }
    for (size_t i = 0; i < pattern->operands.count; i++) {
        if (orw_solve_root(matcher, pattern->operands.items[i], assignees, node)) {
            return true;
        }
    }
    return false;
}

orw_match orw_match_start(orw_arena *arena, orw_context *context, const orw_bound_rule *bound, orw_node *root)
{
    orw_match match = {
        .builder = orw_builder_start(arena, context, root->graph), .root = root, .explains = context->explain};
    match.builder.rule = bound->rule;
    match.builder.params = &bound->params;
    for (size_t i = 0; i < bound->rule->variables.count; i++) {
        ORW_PUSH(arena, &match.bindings.names, (orw_argument){bound->rule->variables.items[i].name, NULL, 0});
    }
    return match;
}

static bool holds_at(const orw_rule *rule, int64_t opset)
{
    return opset >= rule->lowest_opset && (!rule->highest_opset || opset <= rule->highest_opset);
}

bool orw_match_run(orw_match *match, orw_accept *accept, void *closure)
{
    const orw_rule *rule = match->builder.rule;
    orw_matcher matcher = {.match = match,
                           .builder = &match->builder,
                           .rule = rule,
                           .accept = accept,
                           .closure = closure,
                           .is_strict = !rule->action};
    int64_t opset = orw_graph_opset(match->root->graph, "");
    /* A node that is being converted belongs to two opsets, and either may be in range. */
    if (!holds_at(rule, opset) && !(match->root->opset && holds_at(rule, match->root->opset))) {
        return ORW_MISS(&matcher, "the rule does not hold at opset %" PRId64, opset);
    }
    const orw_statement *root = orw_rule_root(rule);
    if (orw_solve_root(&matcher, root->value, &root->assignees, match->root)) {
        return true;
    }
    if (matcher.goals >= ORW_MOST_GOALS && !match->was_declined) {
        match->is_unsure = true;
        match->miss = "the pattern is past the limit of ways to try at one node";
        match->progress = ORW_MOST_PROGRESS;
    }
    return false;
}

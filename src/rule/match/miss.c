/* Ranking and wording the ways in which a pattern misses. */
#include "rule/match/matcher.h"

#include "ir/walk.h"

enum {
    MOST_LOOKS = 1000,    /* at parts of the pattern, for one miss */
    NODE_WEIGHT = 1 << 14 /* a node that lines up counts for more than any number of goals */
};

/* Counts the calls of a pattern that line up with nodes, going on past a mismatch, where the matcher stops. */
typedef struct survey {
    const orw_matcher *matcher;
    size_t looks;
} survey;

static size_t count_alike(survey *walk, const orw_expr *pattern, const orw_value *value);

static size_t count_inputs_alike(survey *walk, const orw_expr *call, const orw_node *node)
{
    size_t straight = 0;
    for (size_t i = 0; i < call->operands.count; i++) {
        straight += count_alike(walk, call->operands.items[i], orw_node_input(node, i));
    }
    if (call->operands.count != 2) {
        return straight;
    }
    size_t crossed = count_alike(walk, call->operands.items[0], orw_node_input(node, 1)) +
                     count_alike(walk, call->operands.items[1], orw_node_input(node, 0));
    return crossed > straight ? crossed : straight;
}

/* The node that gives the value, or the one before it if that one stands in the call's way. NULL if neither fits. */
static const orw_node *node_for(const orw_expr *call, const orw_value *value)
{
    const orw_node *node = value ? value->producer : NULL;
    if (!node || orw_has_operator(call, node)) {
        return node;
    }
    const orw_value *input = orw_node_input(node, 0);
    if (input && input->producer && orw_has_operator(call, input->producer)) {
        return input->producer;
    }
    return NULL;
}

static size_t count_alike(survey *walk, const orw_expr *pattern, const orw_value *value)
{
    const orw_matcher *matcher = walk->matcher;
    if (++walk->looks > MOST_LOOKS) {
        return 0;
    }
    if (pattern->kind == ORW_EXPR_NAME) {
        const orw_statement *statement = matcher->rule->variables.items[pattern->variable].statement;
        bool is_counted = matcher->match->bindings.names.items[pattern->variable].term;
        return statement && !is_counted ? count_alike(walk, statement->value, value) : 0;
    }
    if (pattern->kind == ORW_EXPR_CALL) {
        const orw_node *node = node_for(pattern, value);
        return node ? 1 + count_inputs_alike(walk, pattern, node) : 0;
    }
    size_t most = 0;
    for (size_t i = 0; pattern->kind == ORW_EXPR_CHOICE && i < pattern->operands.count; i++) {
        size_t count = count_alike(walk, pattern->operands.items[i], value);
        if (count > most) {
            most = count;
        }
    }
    return most;
}

static size_t progress_of(const orw_matcher *matcher)
{
    if (matcher->is_concluding) {
        return ORW_MOST_PROGRESS / 2 + matcher->depth;
    }
    survey walk = {matcher, 0};
    size_t nodes = matcher->match->nodes.count;
    for (const orw_goal *goal = matcher->todo; goal && matcher->builder->context->explain; goal = goal->next) {
        nodes += count_alike(&walk, goal->pattern, goal->term->value);
    }
    return nodes * NODE_WEIGHT + matcher->depth;
}

bool orw_is_closest_miss(orw_matcher *matcher)
{
    size_t progress = progress_of(matcher);
    if (matcher->match->miss && progress <= matcher->match->progress) {
        return false;
    }
    matcher->match->progress = progress;
    return true;
}

bool orw_record_miss(orw_matcher *matcher, const char *reason)
{
    matcher->match->miss = reason;
    return false;
}

const char *orw_miss_label(const orw_matcher *matcher, const orw_node *node)
{
    if (node == matcher->match->root) {
        return "it";
    }
    return orw_node_label(matcher->builder->arena, node);
}

const char *orw_miss_subject(const orw_matcher *matcher, const orw_goal *goal)
{
    orw_arena *arena = matcher->builder->arena;
    const char *owner = "its";
    if (goal->node != matcher->match->root) {
        owner = orw_format(arena, "%s's", orw_node_label(arena, goal->node));
    }
    if (goal->attribute) {
        return orw_format(arena, "%s '%s'", owner, goal->attribute);
    }
    return orw_format(arena, "%s input", owner);
}

/* How a pattern would step over the node. */
static const char *optional_form(orw_arena *arena, const orw_node *node)
{
    return orw_format(arena, "`%s?%s(...)` would step over it",
                      orw_operator_label(arena, node->domain, node->op_type, ""),
                      node->attribute_count ? "<..._>" : "");
}

static const char *wrong_source(orw_arena *arena, const orw_term *term, const orw_expr *call, size_t output)
{
    const char *wanted = call->name ? call->name : "an operator";
    const orw_node *node = term->kind == ORW_TERM_VALUE ? term->value->producer : NULL;
    if (!node) {
        return orw_format(arena, "no node, not from %s", wanted);
    }
    if (orw_has_operator(call, node)) {
        return orw_format(arena, "%s, not from output %zu of %s", node->op_type, output, wanted);
    }
    if (node->input_count == 1 && node_for(call, term->value)) {
        return orw_format(arena, "%s, not from %s; %s", node->op_type, wanted, optional_form(arena, node));
    }
    return orw_format(arena, "%s, not from %s", node->op_type, wanted);
}

bool orw_miss_source(orw_matcher *matcher, const orw_goal *goal, const orw_term *term, const orw_expr *call,
                     size_t output)
{
    orw_arena *arena = matcher->builder->arena;
    return ORW_MISS(matcher, "%s, %s, comes from %s", orw_miss_subject(matcher, goal), orw_term_describe(arena, term),
                    wrong_source(arena, term, call, output));
}

/* The node of one input that makes `later` from `earlier`, or NULL. */
static const orw_node *node_between(const orw_term *earlier, const orw_term *later)
{
    const orw_node *node = later->value ? later->value->producer : NULL;
    return node && node->input_count == 1 && node->inputs[0].value == earlier->value ? node : NULL;
}

bool orw_miss_second_value(orw_matcher *matcher, const char *name, const orw_term *first, const orw_term *second)
{
    orw_arena *arena = matcher->builder->arena;
    const orw_node *between = node_between(first, second);
    if (!between) {
        between = node_between(second, first);
    }
    if (between) {
        return ORW_MISS(matcher, "%s would be both %s and %s, with a %s between them; %s", name,
                        orw_term_describe(arena, first), orw_term_describe(arena, second), between->op_type,
                        optional_form(arena, between));
    }
    return ORW_MISS(matcher, "%s would be both %s and %s", name, orw_term_describe(arena, first),
                    orw_term_describe(arena, second));
}

/* Matching one call of a pattern against one node: its version, attributes, inputs and outputs. */
#include "rule/match/matcher.h"

#include "ir/walk.h"
#include "op/traits.h"
#include "rule/build/versions.h"
#include "schema/traits.h"

#include <string.h>

static const orw_goal *push(orw_matcher *matcher, orw_goal goal)
{
    return orw_copy(matcher->builder->arena, &goal, sizeof goal);
}

static const orw_term *listed(orw_matcher *matcher, int64_t count, int64_t first, int64_t stride)
{
    orw_tensor *tensor = orw_tensor_vector(matcher->builder->arena, ORW_INT64, (size_t)count, NULL);
    for (int64_t i = 0; i < count; i++) {
        orw_tensor_set_int(tensor, (size_t)i, first + i * stride);
    }
    return orw_term_constant(matcher->builder->arena, tensor, true);
}

static const orw_term *attribute_or_default(orw_matcher *matcher, const orw_call *call,
                                            const orw_attribute_expr *written)
{
    const orw_term *given = orw_call_attribute(call, written->name);
    const orw_attribute_spec *spec = orw_call_attribute_spec(call, written->name);
    const orw_attribute *own = spec && spec->has_default ? &spec->value : orw_callee_default(call, written->name);
    if (given->kind != ORW_TERM_ABSENT || !(spec || own) || written->value->is_optional ||
        written->value->kind == ORW_EXPR_NONE) {
        return given;
    }
    if (own) {
        return orw_term_attribute(matcher->builder->arena, own);
    }
    orw_progression list;
    const orw_term *auto_pad = orw_call_attribute(call, "auto_pad");
    bool pads_itself =
        auto_pad->attribute && !orw_attribute_is_default(matcher->builder->arena, call->schema, auto_pad->attribute);
    if (!orw_implied_default(&list, call->schema, written->name, orw_term_rank(orw_call_input(call, 0)), pads_itself)) {
        return given;
    }
    return listed(matcher, list.count, list.first, list.stride);
}

static bool is_default(orw_matcher *matcher, const orw_call *call, orw_argument argument)
{
    const orw_attribute *attribute = argument.term->attribute;
    const orw_attribute *own = orw_callee_default(call, argument.name);
    /* The pattern's outputs already say how many there are. */
    if (call->schema && strcmp(argument.name, ORW_OUTPUT_COUNT) == 0) {
        return true;
    }
    if (attribute && own) {
        return orw_attribute_equal(matcher->builder->arena, own, attribute);
    }
    return attribute && orw_attribute_is_default(matcher->builder->arena, call->schema, attribute);
}

/* Inputs that were attributes in another version count as attributes if the pattern does not mention them. */
static bool collect_rest(orw_matcher *matcher, const orw_expr *pattern, const orw_node *node, orw_call *call,
                         orw_term *rest)
{
    size_t mentioned = pattern->operands.count;
    bool is_open = orw_ends_in_spread(pattern);
    bool takes_rest = orw_find_attribute_expr(pattern, NULL) || !matcher->is_strict;
    for (size_t i = mentioned; i < call->inputs.count && !is_open; i++) {
        const orw_formal *formal = orw_call_formal(call, i);
        const orw_term *input = call->inputs.items[i];
        if (input->kind == ORW_TERM_ABSENT) {
            continue;
        }
        if (!formal || !takes_rest || !orw_is_parameter(matcher->builder, call->schema->op, formal->name)) {
            return ORW_MISS(matcher, "%s has a further input, %s%s%s, which the pattern does not mention",
                            orw_miss_label(matcher, node), formal ? formal->name : "", formal ? " = " : "",
                            orw_term_describe(matcher->builder->arena, input));
        }
        ORW_PUSH(matcher->builder->arena, &rest->rest, (orw_argument){formal->name, input, 0});
    }
    for (size_t i = 0; i < call->attributes.count; i++) {
        orw_argument argument = call->attributes.items[i];
        if (orw_find_attribute_expr(pattern, argument.name)) {
            continue;
        }
        if (!takes_rest && !is_default(matcher, call, argument)) {
            return ORW_MISS(matcher, "%s has %s = %s, which the pattern does not mention",
                            orw_miss_label(matcher, node), argument.name,
                            orw_term_describe(matcher->builder->arena, argument.term));
        }
        ORW_PUSH(matcher->builder->arena, &rest->rest, argument);
    }
    return true;
}

const orw_goal *orw_push_items(orw_matcher *matcher, const orw_expr *pattern, orw_terms terms, orw_goal base)
{
    for (size_t i = pattern->operands.count; i-- > 0;) {
        base.pattern = pattern->operands.items[i];
        base.term = i < terms.count ? terms.items[i] : &orw_absent;
        if (base.pattern->kind == ORW_EXPR_SPREAD) {
            base.pattern = base.pattern->operands.items[0];
            base.term = orw_term_list(matcher->builder->arena, orw_terms_from(terms, i));
        }
        base.next = push(matcher, base);
    }
    return base.next;
}

/* Moves the call to the version that the pattern means. */
static bool translate(orw_matcher *matcher, const orw_expr *pattern, const orw_node *node, orw_call *call)
{
    if ((pattern->schema && !call->schema) || (*node->overload && matcher->is_strict)) {
        return ORW_MISS(matcher, "the operator is not the standard one of this opset");
    }
    const orw_schema *meant = pattern->schema;
    if (!pattern->name && call->schema) {
        meant = orw_schema_meant(call->schema->op, matcher->rule->highest_opset);
    }
    if (!meant) {
        return true;
    }
    orw_call translated = *call;
    const char *problem = orw_call_translate(matcher->builder, &translated, meant);
    if (!problem) {
        *call = translated;
    }
    /* A rule that only looks for nodes takes one of an older meaning as it is written. */
    return !problem || !matcher->is_strict || ORW_MISS(matcher, "%s", problem);
}

static const orw_term *operator_term(orw_arena *arena, const orw_node *node)
{
    const char *label = *node->domain ? orw_operator_label(arena, node->domain, node->op_type, "") : node->op_type;
    return orw_term_constant(arena, orw_tensor_scalar(arena, ORW_STRING, &(orw_bytes){label, strlen(label)}), false);
}

/* For `Op(...before, X, ...after)`: tries each length of the first list, from the shortest. */
static bool solve_anywhere(orw_matcher *matcher, const orw_expr *pattern, orw_terms inputs, orw_goal base)
{
    orw_expr later = *pattern;
    later.operands.items++;
    later.operands.count--;
    const orw_expr *before = pattern->operands.items[0]->operands.items[0];
    for (size_t start = 0; start + later.operands.count - 1 <= inputs.count; start++) {
        orw_goal first = base;
        first.pattern = before;
        first.term = orw_term_list(matcher->builder->arena, (orw_terms){inputs.items, start, start});
        first.next = orw_push_items(matcher, &later, orw_terms_from(inputs, start), base);
        if (orw_solve(matcher, push(matcher, first))) {
            return true;
        }
    }
    return false;
}

static bool solve_call(orw_matcher *matcher, const orw_expr *pattern, orw_node *node, const orw_goal *todo)
{
    orw_call call = orw_call_of_node(matcher->builder->arena, node);
    if (!translate(matcher, pattern, node, &call)) {
        return false;
    }
    if (pattern->operator_variable) {
        todo = push(matcher, (orw_goal){pattern->operator_variable, operator_term(matcher->builder->arena, node), node,
                                        "operator", todo});
    }
    orw_term *rest = ORW_NEW(matcher->builder->arena, orw_term);
    *rest = (orw_term){.kind = ORW_TERM_REST, .rest_of = call.schema, .rest_pattern = pattern};
    if (!collect_rest(matcher, pattern, node, &call, rest)) {
        return false;
    }
    for (size_t i = pattern->attributes.count; i-- > 0;) {
        const orw_attribute_expr *written = &pattern->attributes.items[i];
        todo = push(matcher,
                    (orw_goal){written->value, written->name ? attribute_or_default(matcher, &call, written) : rest,
                               node, written->name, todo});
    }
    if (pattern->operands.count > 1 && pattern->operands.items[0]->kind == ORW_EXPR_SPREAD) {
        return solve_anywhere(matcher, pattern, call.inputs, (orw_goal){.node = node, .next = todo});
    }
    if (orw_solve(matcher, orw_push_items(matcher, pattern, call.inputs, (orw_goal){.node = node, .next = todo}))) {
        return true;
    }
    if (call.inputs.count != 2 || !call.schema || !orw_operator_is(call.schema->op, ORW_COMMUTES) ||
        call.inputs.items[0]->value == call.inputs.items[1]->value) {
        return false;
    }
    const orw_term **swapped =
        orw_copy(matcher->builder->arena, (const orw_term *[]){call.inputs.items[1], call.inputs.items[0]},
                 2 * sizeof(orw_term *));
    return orw_solve(
        matcher, orw_push_items(matcher, pattern, (orw_terms){swapped, 2, 2}, (orw_goal){.node = node, .next = todo}));
}

static const orw_term *output_term(orw_matcher *matcher, const orw_node *node, const orw_assignee *assignee,
                                   size_t index)
{
    orw_value *output = orw_node_output(node, index);
    if (!assignee->is_list) {
        return orw_term_value(matcher->builder->arena,
                              assignee->is_optional && !orw_value_is_used(output) ? NULL : output);
    }
    orw_terms outputs = {0};
    for (; index < node->output_count; index++) {
        ORW_PUSH(matcher->builder->arena, &outputs, orw_term_value(matcher->builder->arena, node->outputs[index]));
    }
    return orw_term_list(matcher->builder->arena, outputs);
}

static bool outputs_fit(orw_matcher *matcher, const orw_node *node, const orw_assignees *assignees)
{
    for (size_t i = 0; i < node->output_count || i < assignees->count; i++) {
        const orw_assignee *assignee = i < assignees->count ? &assignees->items[i] : NULL;
        if (assignee && assignee->is_list) {
            break;
        }
        bool is_named = assignee ? assignee->variable >= 0 : i == 0;
        if (is_named && !orw_node_output(node, i) && !(assignee && assignee->is_optional)) {
            return ORW_MISS(matcher, "%s has no output %zu", orw_miss_label(matcher, node), i + 1);
        }
        /* The count of a variadic operator's outputs is part of its meaning, used or not. */
        const orw_schema *schema = !assignee && i > 0 ? orw_node_schema(node) : NULL;
        bool counts = schema && schema->outputs[schema->output_count - 1].arity == ORW_VARIADIC;
        if (!is_named && matcher->is_strict && (counts || orw_value_is_used(orw_node_output(node, i)))) {
            return ORW_MISS(matcher, "%s has an output %zu, which the pattern does not name",
                            orw_miss_label(matcher, node), i + 1);
        }
    }
    return true;
}

static void bind_assignees(orw_matcher *matcher, const orw_assignees *assignees, const orw_node *node)
{
    for (size_t i = 0; i < assignees->count; i++) {
        const orw_assignee *assignee = &assignees->items[i];
        if (assignee->variable >= 0) {
            matcher->match->bindings.names.items[assignee->variable].term =
                node ? output_term(matcher, node, assignee, i) : NULL;
        }
    }
}

bool orw_solve_node(orw_matcher *matcher, const orw_expr *pattern, const orw_assignees *assignees, orw_node *node,
                    const orw_goal *todo)
{
    if (!outputs_fit(matcher, node, assignees)) {
        return false;
    }
    ORW_PUSH(matcher->builder->arena, &matcher->match->nodes, node);
    bind_assignees(matcher, assignees, node);
    if (solve_call(matcher, pattern, node, todo)) {
        return true;
    }
    bind_assignees(matcher, assignees, NULL);
    matcher->match->nodes.count--;
    return false;
}

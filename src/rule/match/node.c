/* Matching one call of a pattern against one node: its version, attributes, inputs and outputs. */
#include "rule/match/matcher.h"

#include "rule/build/versions.h"
#include "schema/traits.h"

#include <string.h>

static const orw_goal *push(orw_matcher *m, orw_goal g)
{
    return orw_copy(m->b->arena, &g, sizeof g);
}

static const orw_term *listed(orw_matcher *m, int64_t count, int64_t first, int64_t stride)
{
    orw_tensor *tensor = orw_tensor_vector(m->b->arena, ORW_INT64, (size_t)count, NULL);
    for (int64_t i = 0; i < count; i++) {
        orw_tensor_set_int(tensor, (size_t)i, first + i * stride);
    }
    return orw_term_constant(m->b->arena, tensor, true);
}

static const orw_term *attribute_or_default(orw_matcher *m, const orw_call *call, const orw_setting *setting)
{
    const orw_term *given = orw_call_attribute(call, setting->name);
    const orw_attribute_spec *spec = call->schema ? orw_schema_attribute(call->schema, setting->name) : NULL;
    const orw_attribute *own = spec && spec->has_default ? &spec->value : orw_callee_default(call, setting->name);
    if (given->kind != ORW_TERM_ABSENT || !(spec || own) || setting->value->is_optional ||
        setting->value->kind == ORW_EXPR_NONE) {
        return given;
    }
    if (own) {
        return orw_term_attribute(m->b->arena, own);
    }
    orw_progression list;
    const orw_term *auto_pad = orw_call_attribute(call, "auto_pad");
    bool pads_itself = auto_pad->attribute && !orw_attribute_is_default(m->b->arena, call->schema, auto_pad->attribute);
    if (!orw_implied_default(&list, call->schema, setting->name, orw_term_rank(orw_call_input(call, 0)), pads_itself)) {
        return given;
    }
    return listed(m, list.count, list.first, list.stride);
}

static bool is_default(orw_matcher *m, const orw_call *call, orw_argument argument)
{
    const orw_attribute *attribute = argument.term->attribute;
    const orw_attribute *own = orw_callee_default(call, argument.name);
    /* The pattern's outputs already say how many there are. */
    if (call->schema && strcmp(argument.name, ORW_OUTPUT_COUNT) == 0) {
        return true;
    }
    return attribute && (own ? orw_attribute_equal(m->b->arena, own, attribute)
                             : orw_attribute_is_default(m->b->arena, call->schema, attribute));
}

/* Inputs that were attributes in another version count as attributes if the pattern does not mention them. */
static bool collect_rest(orw_matcher *m, const orw_expr *pattern, const orw_node *node, orw_call *call, orw_term *rest)
{
    size_t mentioned = pattern->operands.count;
    bool is_open = mentioned > 0 && pattern->operands.items[mentioned - 1]->kind == ORW_EXPR_SPREAD;
    bool takes_rest = orw_find_setting(pattern, NULL) || !m->is_strict;
    for (size_t i = mentioned; i < call->inputs.count && !is_open; i++) {
        const orw_formal *formal = call->schema ? orw_schema_input(call->schema, i) : NULL;
        const orw_term *input = call->inputs.items[i];
        if (input->kind == ORW_TERM_ABSENT) {
            continue;
        }
        if (!formal || !takes_rest || !orw_is_parameter(m->b, call->schema->op, formal->name)) {
            return ORW_MISS(m, "%s has a further input, %s%s%s, which the pattern does not mention",
                            orw_miss_label(m, node), formal ? formal->name : "", formal ? " = " : "",
                            orw_term_describe(m->b->arena, input));
        }
        ORW_PUSH(m->b->arena, &rest->rest, (orw_argument){formal->name, input, 0});
    }
    for (size_t i = 0; i < call->attributes.count; i++) {
        orw_argument argument = call->attributes.items[i];
        if (orw_find_setting(pattern, argument.name)) {
            continue;
        }
        if (!takes_rest && !is_default(m, call, argument)) {
            return ORW_MISS(m, "%s has %s = %s, which the pattern does not mention", orw_miss_label(m, node),
                            argument.name, orw_term_describe(m->b->arena, argument.term));
        }
        ORW_PUSH(m->b->arena, &rest->rest, argument);
    }
    return true;
}

const orw_goal *orw_push_items(orw_matcher *m, const orw_expr *pattern, orw_terms terms, orw_goal base)
{
    for (size_t i = pattern->operands.count; i-- > 0;) {
        base.pattern = pattern->operands.items[i];
        base.term = i < terms.count ? terms.items[i] : &orw_absent;
        if (base.pattern->kind == ORW_EXPR_SPREAD) {
            base.pattern = base.pattern->operands.items[0];
            base.term = orw_term_list(m->b->arena, i < terms.count
                                                       ? (orw_terms){terms.items + i, terms.count - i, terms.count - i}
                                                       : (orw_terms){0});
        }
        base.next = push(m, base);
    }
    return base.next;
}

static bool solve_call(orw_matcher *m, const orw_expr *pattern, orw_node *node, const orw_goal *todo)
{
    orw_call call = orw_call_of_node(m->b->arena, node);
    orw_call translated = call;
    const char *problem =
        call.schema && pattern->schema ? orw_call_translate(m->b, &translated, pattern->schema) : NULL;
    /* A rule that only looks for nodes takes one of an older meaning as it is written. */
    call = problem ? call : translated;
    problem = m->is_strict ? problem : NULL;
    if (problem || (pattern->schema && !call.schema) || (*node->overload && m->is_strict)) {
        return ORW_MISS(m, "%s", problem ? problem : "the operator is not the standard one of this opset");
    }
    orw_term *rest = ORW_NEW(m->b->arena, orw_term);
    *rest = (orw_term){.kind = ORW_TERM_REST, .rest_of = call.schema, .rest_pattern = pattern};
    if (!collect_rest(m, pattern, node, &call, rest)) {
        return false;
    }
    for (size_t i = pattern->settings.count; i-- > 0;) {
        const orw_setting *setting = &pattern->settings.items[i];
        todo = push(m, (orw_goal){setting->value, setting->name ? attribute_or_default(m, &call, setting) : rest, node,
                                  setting->name, todo});
    }
    if (orw_solve(m, orw_push_items(m, pattern, call.inputs, (orw_goal){.node = node, .next = todo}))) {
        return true;
    }
    if (call.inputs.count != 2 || !call.schema || !orw_operator_is(call.schema->op, ORW_COMMUTES) ||
        call.inputs.items[0]->value == call.inputs.items[1]->value) {
        return false;
    }
    const orw_term **swapped =
        orw_copy(m->b->arena, (const orw_term *[]){call.inputs.items[1], call.inputs.items[0]}, 2 * sizeof(orw_term *));
    return orw_solve(m, orw_push_items(m, pattern, (orw_terms){swapped, 2, 2}, (orw_goal){.node = node, .next = todo}));
}

static const orw_term *output_term(orw_matcher *m, const orw_node *node, const orw_assignee *target, size_t index)
{
    orw_value *output = orw_node_output(node, index);
    if (!target->is_list) {
        return orw_term_value(m->b->arena, target->is_optional && !orw_value_is_used(output) ? NULL : output);
    }
    orw_terms outputs = {0};
    for (; index < node->output_count; index++) {
        ORW_PUSH(m->b->arena, &outputs, orw_term_value(m->b->arena, node->outputs[index]));
    }
    return orw_term_list(m->b->arena, outputs);
}

static bool outputs_fit(orw_matcher *m, const orw_node *node, const orw_assignees *targets)
{
    for (size_t i = 0; i < node->output_count || i < targets->count; i++) {
        const orw_assignee *target = i < targets->count ? &targets->items[i] : NULL;
        if (target && target->is_list) {
            break;
        }
        bool is_named = target ? target->variable >= 0 : i == 0;
        if (is_named && !orw_node_output(node, i) && !(target && target->is_optional)) {
            return ORW_MISS(m, "%s has no output %zu", orw_miss_label(m, node), i + 1);
        }
        /* The count of a variadic operator's outputs is part of its meaning, used or not. */
        const orw_schema *schema = !target && i > 0 ? orw_node_schema(node) : NULL;
        bool counts = schema && schema->outputs[schema->output_count - 1].arity == ORW_VARIADIC;
        if (!is_named && m->is_strict && (counts || orw_value_is_used(orw_node_output(node, i)))) {
            return ORW_MISS(m, "%s has an output %zu, which the pattern does not name", orw_miss_label(m, node), i + 1);
        }
    }
    return true;
}

static void bind_targets(orw_matcher *m, const orw_assignees *targets, const orw_node *node)
{
    for (size_t i = 0; i < targets->count; i++) {
        const orw_assignee *target = &targets->items[i];
        if (target->variable >= 0) {
            m->match->bindings.names.items[target->variable].term = node ? output_term(m, node, target, i) : NULL;
        }
    }
}

bool orw_solve_node(orw_matcher *m, const orw_expr *pattern, const orw_assignees *targets, orw_node *node,
                    const orw_goal *todo)
{
    if (!outputs_fit(m, node, targets)) {
        return false;
    }
    ORW_PUSH(m->b->arena, &m->match->nodes, node);
    bind_targets(m, targets, node);
    if (solve_call(m, pattern, node, todo)) {
        return true;
    }
    bind_targets(m, targets, NULL);
    m->match->nodes.count--;
    return false;
}

/* The matcher: a search over a list of goals, which backtracks over the order of commutative inputs. */
#include "rule/match.h"

#include "base/limits.h"
#include "ir/constant.h"
#include "ir/walk.h"
#include "rule/versions.h"
#include "schema/traits.h"

#include <inttypes.h>
#include <string.h>

/* Bounds the orders tried for a pattern with many commutative operators. */
enum {
    MOST_GOALS = 100000
};

typedef struct goal {
    const orw_expr *pattern;
    const orw_term *term;
    const orw_node *node; /* whose input or attribute the term is */
    const char *attribute;
    const struct goal *next;
} goal;

typedef struct matcher {
    orw_match *match;
    orw_builder *b;
    const orw_rule *rule;
    orw_accept *accept;
    void *context;
    size_t depth, goals;
} matcher;

static bool solve(matcher *m, const goal *todo);

static bool is_closest(matcher *m)
{
    return m->match->explains && (!m->match->miss || m->depth > m->match->progress);
}

/* The reason is only worded if somebody will read it. */
#define MISS(m, ...) (is_closest(m) && record_miss((m), orw_format((m)->b->arena, __VA_ARGS__)))

static bool record_miss(matcher *m, const char *reason)
{
    m->match->miss = reason;
    m->match->progress = m->depth;
    return false;
}

static const char *label(const matcher *m, const orw_node *node)
{
    return node == m->match->root ? "it" : orw_node_label(m->b->arena, node);
}

static const char *subject(const matcher *m, const goal *g)
{
    const char *owner = g->node == m->match->root ? "its" : orw_format(m->b->arena, "%s's", label(m, g->node));
    return g->attribute ? orw_format(m->b->arena, "%s '%s'", owner, g->attribute)
                        : orw_format(m->b->arena, "%s input", owner);
}

static const char *shown(const matcher *m, const orw_term *term)
{
    return orw_term_describe(m->b->arena, term);
}

static bool is_strict(const matcher *m)
{
    return !m->rule->action;
}

static const goal *push(matcher *m, goal g)
{
    return orw_copy(m->b->arena, &g, sizeof g);
}

static bool is_operator(const orw_expr *call, const orw_node *node)
{
    return call->name[0] == node->op_type[0] && strcmp(call->name, node->op_type) == 0 &&
           strcmp(call->domain, node->domain) == 0;
}

bool orw_rule_may_match(const orw_rule *rule, const orw_node *node)
{
    return is_operator(orw_rule_root(rule)->value, node);
}

/* Attributes */

static const orw_term *listed(matcher *m, int64_t count, int64_t first, int64_t stride)
{
    orw_tensor *tensor = orw_tensor_vector(m->b->arena, ORW_INT64, (size_t)count, NULL);
    for (int64_t i = 0; i < count; i++) {
        orw_tensor_set_int(tensor, (size_t)i, first + i * stride);
    }
    return orw_term_constant(m->b->arena, tensor, true);
}

static const orw_term *attribute_or_default(matcher *m, const orw_call *call, const orw_setting *setting)
{
    const orw_term *given = orw_call_attribute(call, setting->name);
    const orw_attribute_spec *spec = call->schema ? orw_schema_attribute(call->schema, setting->name) : NULL;
    if (given->kind != ORW_TERM_ABSENT || !spec || setting->value->is_optional ||
        setting->value->kind == ORW_EXPR_NONE) {
        return given;
    }
    if (spec->has_default) {
        return orw_term_attribute(m->b->arena, &spec->value);
    }
    orw_progression list;
    const orw_term *auto_pad = orw_call_attribute(call, "auto_pad");
    bool pads_itself = auto_pad->attribute && !orw_attribute_is_default(m->b->arena, call->schema, auto_pad->attribute);
    if (!orw_implied_default(&list, call->schema, setting->name, orw_term_rank(orw_call_input(call, 0)), pads_itself)) {
        return given;
    }
    return listed(m, list.count, list.first, list.stride);
}

static const orw_setting *find_setting(const orw_expr *pattern, const char *name)
{
    for (size_t i = 0; i < pattern->settings.count; i++) {
        const char *other = pattern->settings.items[i].name;
        if (name && other ? strcmp(other, name) == 0 : name == other) {
            return &pattern->settings.items[i];
        }
    }
    return NULL;
}

/* Inputs that were attributes in another version count as attributes if the pattern does not mention them. */
static bool collect_rest(matcher *m, const orw_expr *pattern, const orw_node *node, orw_call *call, orw_term *rest)
{
    size_t mentioned = pattern->operands.count;
    bool is_open = mentioned > 0 && pattern->operands.items[mentioned - 1]->kind == ORW_EXPR_SPREAD;
    bool takes_rest = find_setting(pattern, NULL) || !is_strict(m);
    for (size_t i = mentioned; i < call->inputs.count && !is_open; i++) {
        const orw_formal *formal = call->schema ? orw_schema_input(call->schema, i) : NULL;
        const orw_term *input = call->inputs.items[i];
        if (input->kind == ORW_TERM_ABSENT) {
            continue;
        }
        if (!formal || !takes_rest || !orw_is_parameter(m->b, call->schema->op, formal->name)) {
            return MISS(m, "%s has a further input, %s%s%s, which the pattern does not mention", label(m, node),
                        formal ? formal->name : "", formal ? " = " : "", shown(m, input));
        }
        ORW_PUSH(m->b->arena, &rest->rest, (orw_argument){formal->name, input, 0});
    }
    for (size_t i = 0; i < call->attributes.count; i++) {
        orw_argument argument = call->attributes.items[i];
        if (find_setting(pattern, argument.name)) {
            continue;
        }
        if (!takes_rest && !(argument.term->attribute &&
                             orw_attribute_is_default(m->b->arena, call->schema, argument.term->attribute))) {
            return MISS(m, "%s has %s = %s, which the pattern does not mention", label(m, node), argument.name,
                        shown(m, argument.term));
        }
        ORW_PUSH(m->b->arena, &rest->rest, argument);
    }
    return true;
}

/* Nodes */

static const goal *push_items(matcher *m, const orw_expr *pattern, orw_terms terms, goal base)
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

static bool solve_call(matcher *m, const orw_expr *pattern, orw_node *node, const goal *todo)
{
    orw_call call = orw_call_of_node(m->b->arena, node);
    const char *problem = call.schema && pattern->schema ? orw_call_translate(m->b, &call, pattern->schema) : NULL;
    if (problem || (pattern->schema && !call.schema) || (*node->overload && is_strict(m))) {
        return MISS(m, "%s", problem ? problem : "the operator is not the standard one of this opset");
    }
    orw_term *rest = ORW_NEW(m->b->arena, orw_term);
    *rest = (orw_term){.kind = ORW_TERM_REST, .rest_of = call.schema ? call.schema->op : NULL};
    if (!collect_rest(m, pattern, node, &call, rest)) {
        return false;
    }
    for (size_t i = pattern->settings.count; i-- > 0;) {
        const orw_setting *setting = &pattern->settings.items[i];
        todo = push(m, (goal){setting->value, setting->name ? attribute_or_default(m, &call, setting) : rest, node,
                              setting->name, todo});
    }
    if (solve(m, push_items(m, pattern, call.inputs, (goal){.node = node, .next = todo}))) {
        return true;
    }
    if (call.inputs.count != 2 || !call.schema || !orw_operator_is(call.schema->op, ORW_COMMUTES) ||
        call.inputs.items[0]->value == call.inputs.items[1]->value) {
        return false;
    }
    const orw_term **swapped =
        orw_copy(m->b->arena, (const orw_term *[]){call.inputs.items[1], call.inputs.items[0]}, 2 * sizeof(orw_term *));
    return solve(m, push_items(m, pattern, (orw_terms){swapped, 2, 2}, (goal){.node = node, .next = todo}));
}

static const orw_term *output_term(matcher *m, const orw_node *node, const orw_target *target, size_t index)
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

static bool outputs_fit(matcher *m, const orw_node *node, const orw_targets *targets)
{
    for (size_t i = 0; i < node->output_count || i < targets->count; i++) {
        const orw_target *target = i < targets->count ? &targets->items[i] : NULL;
        if (target && target->is_list) {
            break;
        }
        bool is_named = target ? target->variable >= 0 : i == 0;
        if (is_named && !orw_node_output(node, i) && !(target && target->is_optional)) {
            return MISS(m, "%s has no output %zu", label(m, node), i + 1);
        }
        /* The count of a variadic operator's outputs is part of its meaning, used or not. */
        const orw_schema *schema = !target && i > 0 ? orw_node_schema(node) : NULL;
        bool counts = schema && schema->outputs[schema->output_count - 1].arity == ORW_VARIADIC;
        if (!is_named && is_strict(m) && (counts || orw_value_is_used(orw_node_output(node, i)))) {
            return MISS(m, "%s has an output %zu, which the pattern does not name", label(m, node), i + 1);
        }
    }
    return true;
}

static void bind_targets(matcher *m, const orw_targets *targets, const orw_node *node)
{
    for (size_t i = 0; i < targets->count; i++) {
        const orw_target *target = &targets->items[i];
        if (target->variable >= 0) {
            m->match->bindings.names.items[target->variable].term = node ? output_term(m, node, target, i) : NULL;
        }
    }
}

static bool solve_node(matcher *m, const orw_expr *pattern, const orw_targets *targets, orw_node *node,
                       const goal *todo)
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

/* A node of an outer graph stays out of a match, which would move its work into the subgraph. */
static orw_node *producer_for(matcher *m, const goal *g, const orw_expr *pattern, size_t output)
{
    const orw_term *term =
        g->term->kind == ORW_TERM_LIST && g->term->items.count > 0 ? g->term->items.items[0] : g->term;
    orw_node *node = term->kind == ORW_TERM_VALUE ? term->value->producer : NULL;
    if (!node || !is_operator(pattern, node) || orw_node_output(node, output) != term->value) {
        (void)MISS(m, "%s %s comes from %s, not from %s%s", subject(m, g), shown(m, term),
                   node ? node->op_type : "no node", output > 0 ? "that output of " : "", pattern->name);
        return NULL;
    }
    if (node->graph != m->match->root->graph && is_strict(m)) {
        (void)MISS(m, "%s %s comes from an outer graph", subject(m, g), shown(m, term));
        return NULL;
    }
    return node;
}

/* Leaves */

/* Another input must be at least as high in rank as a constant that broadcasts, or the constant raises the result's. */
static bool keeps_rank(const goal *g)
{
    int rank = orw_term_rank(g->term);
    const orw_schema *schema = rank > 0 && !g->attribute ? orw_node_schema(g->node) : NULL;
    bool kept = !schema || !orw_operator_is(schema->op, ORW_ELEMENTWISE);
    for (size_t i = 0; !kept && i < g->node->input_count; i++) {
        orw_value *other = g->node->inputs[i].value;
        kept = other && other != g->term->value && orw_type_rank(other->type) >= rank;
    }
    return kept;
}

static bool solve_constant(matcher *m, const goal *g, const orw_term *wanted)
{
    if (orw_terms_equal(m->b, wanted, g->term) != ORW_TRUE) {
        return MISS(m, "%s is %s, not %s", subject(m, g), shown(m, g->term), shown(m, wanted));
    }
    if (orw_term_rank(wanted) == 0 && !keeps_rank(g)) {
        return MISS(m, "%s %s may raise the rank of the result", subject(m, g), shown(m, g->term));
    }
    return solve(m, g->next);
}

static bool solve_list(matcher *m, const goal *g)
{
    const orw_term *list = orw_as_list(m->b, g->term);
    size_t count = g->pattern->operands.count;
    bool is_open = count > 0 && g->pattern->operands.items[count - 1]->kind == ORW_EXPR_SPREAD;
    if (list->kind != ORW_TERM_LIST || (is_open ? list->items.count + 1 < count : list->items.count != count)) {
        return MISS(m, "%s is %s, not a list of %zu", subject(m, g), shown(m, g->term), count - is_open);
    }
    return solve(m, push_items(m, g->pattern, list->items, *g));
}

/* Values that are only equal as numbers differ in type or in how they broadcast. */
static bool is_same(matcher *m, const orw_term *a, const orw_term *b)
{
    if (a->kind == ORW_TERM_REST && b->kind == ORW_TERM_REST) {
        bool same = a->rest.count == b->rest.count;
        for (size_t i = 0; same && i < a->rest.count; i++) {
            same = is_same(m, a->rest.items[i].term,
                           orw_call_attribute(&(orw_call){.attributes = b->rest}, a->rest.items[i].name));
        }
        return same;
    }
    if (a->kind == ORW_TERM_VALUE && b->kind == ORW_TERM_VALUE && a->value != b->value) {
        const orw_tensor *left = orw_term_tensor(a);
        const orw_tensor *right = orw_term_tensor(b);
        return left && right && orw_tensor_bytes(left) <= ORW_SMALL_TENSOR &&
               orw_tensor_equal(m->b->arena, left, right);
    }
    return orw_term_rank(a) == orw_term_rank(b) && orw_terms_equal(m->b, a, b) == ORW_TRUE;
}

static bool solve_name(matcher *m, const goal *g)
{
    const orw_variable *variable = &m->rule->variables.items[g->pattern->variable];
    const orw_term **slot = &m->match->bindings.names.items[g->pattern->variable].term;
    const char *reference = g->term->attribute ? g->term->attribute->reference : NULL;
    if (g->term->kind == ORW_TERM_ABSENT && !g->pattern->is_optional) {
        return MISS(m, "%s is absent; `%s?` would allow that", subject(m, g), variable->name);
    }
    if (reference && is_strict(m) && !orw_reference_is_supplied(m->b, reference)) {
        return MISS(m, "%s is @%s, which some call does not supply", subject(m, g), reference);
    }
    if (*slot) {
        return is_same(m, *slot, g->term)
                   ? solve(m, g->next)
                   : MISS(m, "%s would be both %s and %s", variable->name, shown(m, *slot), shown(m, g->term));
    }
    if (variable->statement) {
        /* Once the statement has bound the name, the same goal checks that the two agree. */
        orw_node *node = producer_for(m, g, variable->statement->value, variable->output);
        return node && solve_node(m, variable->statement->value, &variable->statement->targets, node, g);
    }
    *slot = g->term;
    if (solve(m, g->next)) {
        return true;
    }
    *slot = NULL;
    return false;
}

/* The whole pattern */

static bool is_matched(const orw_match *match, const orw_node *node)
{
    for (size_t i = 0; i < match->nodes.count; i++) {
        if (match->nodes.items[i] == node) {
            return true;
        }
    }
    return false;
}

static const orw_value *shared_value(const orw_match *match)
{
    for (size_t i = 1; i < match->nodes.count; i++) {
        const orw_node *node = match->nodes.items[i];
        for (size_t k = 0; k < node->output_count; k++) {
            orw_value *value = node->outputs[k];
            const orw_use *use = value && !orw_value_constant(value) ? value->uses : NULL;
            while (use && is_matched(match, use->node)) {
                use = use->next;
            }
            if (use || (value && value->is_pinned)) {
                return value;
            }
        }
    }
    return NULL;
}

static bool is_own_work(const matcher *m)
{
    const orw_node *root = m->match->root;
    bool own = root->firing && root->firing->rule == m->rule->name && root->input_count >= root->firing->root_inputs;
    for (size_t i = 1; own && i < m->match->nodes.count; i++) {
        own = m->match->nodes.items[i]->firing == root->firing;
    }
    return own;
}

static bool may_be_integer(const orw_match *match)
{
    for (size_t i = 0; i < match->nodes.count; i++) {
        const orw_schema *schema = orw_node_schema(match->nodes.items[i]);
        if (!schema || !(schema->types[schema->outputs[0].variable].tensors &
                         (1U << ORW_INT32 | 1U << ORW_INT64 | 1U << ORW_BOOL))) {
            return false;
        }
    }
    return true;
}

static bool conclude(matcher *m)
{
    orw_match *match = m->match;
    const orw_value *shared = m->rule->replace && !m->rule->allows_shared ? shared_value(match) : NULL;
    if (shared) {
        return MISS(m, "the inner value '%s' is also used elsewhere", shared->name ? shared->name : "");
    }
    if (is_own_work(m)) {
        return false;
    }
    m->b->may_be_integer = may_be_integer(match);
    orw_builder aside = *m->b;
    aside.draft = aside.graph = orw_graph_draft(aside.arena, aside.host);
    aside.only_asks = true;
    const char *reason = m->rule->where ? orw_condition_fails(&aside, &match->bindings, m->rule->where) : NULL;
    m->depth++;
    if (reason) {
        (void)MISS(m, "%s", reason);
    } else if (m->accept && (reason = m->accept(match, m->context)) && !match->was_declined) {
        match->was_declined = true;
        match->miss = reason;
        match->progress = MOST_GOALS;
    }
    m->depth--;
    return !reason;
}

static bool solve_goal(matcher *m, const goal *g)
{
    switch (g->pattern->kind) {
    case ORW_EXPR_NAME:
        return solve_name(m, g);
    case ORW_EXPR_LITERAL:
        return solve_constant(m, g, orw_term_constant(m->b->arena, g->pattern->tensor, g->pattern->is_untyped));
    case ORW_EXPR_PARAM:
        return solve_constant(m, g, orw_param_term(m->b, g->pattern->name));
    case ORW_EXPR_NONE:
        return solve_constant(m, g, &orw_absent);
    case ORW_EXPR_LIST:
        return solve_list(m, g);
    case ORW_EXPR_CALL: {
        orw_node *node = producer_for(m, g, g->pattern, 0);
        return node && solve_node(m, g->pattern, &(orw_targets){0}, node, g->next);
    }
    default:
        return solve(m, g->next);
    }
}

static bool solve(matcher *m, const goal *todo)
{
    m->depth++;
    bool solved = ++m->goals < MOST_GOALS && !m->match->is_spent && (todo ? solve_goal(m, todo) : conclude(m));
    m->depth--;
    return solved;
}

orw_match orw_match_start(orw_arena *arena, orw_run *run, const orw_bound_rule *bound, orw_node *root)
{
    orw_match match = {.builder = orw_builder_start(arena, run, root->graph), .root = root, .explains = run->explain};
    match.builder.rule = bound->rule;
    match.builder.params = &bound->params;
    for (size_t i = 0; i < bound->rule->variables.count; i++) {
        ORW_PUSH(arena, &match.bindings.names, (orw_argument){bound->rule->variables.items[i].name, NULL, 0});
    }
    return match;
}

bool orw_match_run(orw_match *match, orw_accept *accept, void *context)
{
    const orw_rule *rule = match->builder.rule;
    matcher m = {.match = match, .b = &match->builder, .rule = rule, .accept = accept, .context = context};
    int64_t opset = orw_graph_opset(match->root->graph, "");
    if (opset < rule->lowest_opset || (rule->highest_opset && opset > rule->highest_opset)) {
        return MISS(&m, "the rule does not hold at opset %" PRId64, opset);
    }
    const orw_statement *root = orw_rule_root(rule);
    return solve_node(&m, root->value, &root->targets, match->root, NULL);
}

/* What must hold once every part of a pattern fits. */
#include "rule/match/matcher.h"

#include "ir/constant.h"

bool orw_match_has_node(const orw_match *match, const orw_node *node)
{
    for (size_t i = 0; i < match->nodes.count; i++) {
        if (match->nodes.items[i] == node) {
            return true;
        }
    }
    return false;
}

bool orw_match_exposes(const orw_match *match, const orw_value *value)
{
    for (const orw_use *use = value->uses; use; use = use->next) {
        if (!orw_match_has_node(match, use->node)) {
            return true;
        }
    }
    return value->is_pinned;
}

static bool holds(const orw_term *term, const orw_value *value)
{
    for (size_t i = 0; i < term->items.count; i++) {
        if (term->items.items[i]->value == value) {
            return true;
        }
    }
    return term->value == value;
}

/* The name of the value, if it is a result or shadowed. A result comes first. */
static const orw_variable *variable_of(const orw_matcher *matcher, const orw_value *value)
{
    const orw_variable *found = NULL;
    for (size_t i = 0; i < matcher->rule->variables.count; i++) {
        const orw_variable *variable = &matcher->rule->variables.items[i];
        if ((variable->is_result || (variable->is_shadowed && !found)) &&
            holds(matcher->match->bindings.names.items[i].term, value)) {
            found = variable;
        }
    }
    return found;
}

static bool may_go(orw_matcher *matcher, orw_value *value)
{
    if (!value || orw_value_constant(value) || !orw_match_exposes(matcher->match, value)) {
        return true;
    }
    const orw_variable *variable = variable_of(matcher, value);
    const char *name = value->name ? value->name : "";
    if (!variable) {
        return ORW_MISS(matcher, "the inner value '%s' is also used elsewhere", name);
    }
    return variable->is_result || ORW_MISS(matcher,
                                           "the inner value '%s' is also used elsewhere; `replace` reads its own %s, "
                                           "so to replace that too, end with `%s = ANOTHER_NAME`",
                                           name, variable->name, variable->name);
}

static bool inner_values_may_go(orw_matcher *matcher)
{
    const orw_nodes *nodes = &matcher->match->nodes;
    for (size_t i = 1; i < nodes->count; i++) {
        for (size_t k = 0; k < nodes->items[i]->output_count; k++) {
            if (!may_go(matcher, nodes->items[i]->outputs[k])) {
                return false;
            }
        }
    }
    return true;
}

static bool belongs_to(const orw_firing *firing, const orw_node *node)
{
    orw_node *const *kept = firing->kept;
    while (kept && *kept && *kept != node) {
        kept++;
    }
    return node->firing == firing || (kept && *kept);
}

static bool is_own_work(const orw_matcher *matcher)
{
    const orw_node *root = matcher->match->root;
    bool own =
        root->firing && root->firing->rule == matcher->rule->name && root->input_count >= root->firing->root_inputs;
    for (size_t i = 1; own && i < matcher->match->nodes.count; i++) {
        own = belongs_to(root->firing, matcher->match->nodes.items[i]);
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

/* Finding the part that fails takes several times as long as the answer, so it is done only for an explanation. */
static const char *where_fails(const orw_matcher *matcher)
{
    orw_builder aside = *matcher->builder;
    aside.draft = aside.graph = orw_graph_draft(aside.arena, aside.host);
    aside.only_asks = true;
    const char *reason = NULL;
    if (matcher->match->explains) {
        reason = orw_condition_fails(&aside, &matcher->match->bindings, matcher->rule->where);
    } else if (!orw_condition_holds(&aside, &matcher->match->bindings, matcher->rule->where)) {
        reason = "`where` does not hold";
    }
    matcher->match->is_unsure |= reason && aside.was_unsure;
    return reason;
}

static bool is_accepted(orw_matcher *matcher)
{
    orw_match *match = matcher->match;
    if (matcher->rule->replace && !matcher->rule->allows_shared && !inner_values_may_go(matcher)) {
        return false;
    }
    if (is_own_work(matcher)) {
        return false;
    }
    matcher->builder->may_be_integer = may_be_integer(match);
    const char *reason = matcher->rule->where ? where_fails(matcher) : NULL;
    if (reason) {
        matcher->depth++;
        (void)ORW_MISS(matcher, "%s", reason);
        matcher->depth--;
        return false;
    }
    if (matcher->accept) {
        reason = matcher->accept(match, matcher->closure);
    }
    if (reason && !match->was_declined) {
        match->was_declined = true;
        match->miss = reason;
        match->progress = ORW_MOST_PROGRESS;
    }
    return !reason;
}

/* A name that only another alternative binds is absent. */
bool orw_conclude(orw_matcher *matcher)
{
    orw_arguments *names = &matcher->match->bindings.names;
    ORW_VEC(size_t) unbound = {0};
    for (size_t i = 0; i < names->count; i++) {
        if (!names->items[i].term) {
            names->items[i].term = &orw_absent;
            ORW_PUSH(matcher->builder->arena, &unbound, i);
        }
    }
    matcher->is_concluding = true;
    bool accepted = is_accepted(matcher);
    matcher->is_concluding = false;
    if (accepted) {
        return true;
    }
    for (size_t i = 0; i < unbound.count; i++) {
        names->items[unbound.items[i]].term = NULL;
    }
    return false;
}

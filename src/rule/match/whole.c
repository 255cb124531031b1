/* What must hold once every part of a pattern fits. */
#include "rule/match/matcher.h"

#include "ir/constant.h"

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

bool orw_conclude(orw_matcher *matcher)
{
    orw_match *match = matcher->match;
    const orw_value *shared = matcher->rule->replace && !matcher->rule->allows_shared ? shared_value(match) : NULL;
    if (shared) {
        return ORW_MISS(matcher, "the inner value '%s' is also used elsewhere", shared->name ? shared->name : "");
    }
    if (is_own_work(matcher)) {
        return false;
    }
    matcher->builder->may_be_integer = may_be_integer(match);
    const char *reason = matcher->rule->where ? where_fails(matcher) : NULL;
    matcher->depth++;
    if (reason) {
        (void)ORW_MISS(matcher, "%s", reason);
    } else if (matcher->accept && (reason = matcher->accept(match, matcher->closure)) && !match->was_declined) {
        match->was_declined = true;
        match->miss = reason;
        match->progress = ORW_MOST_GOALS;
    }
    matcher->depth--;
    return !reason;
}

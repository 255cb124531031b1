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

static bool is_own_work(const orw_matcher *m)
{
    const orw_node *root = m->match->root;
    bool own = root->firing && root->firing->rule == m->rule->name && root->input_count >= root->firing->root_inputs;
    for (size_t i = 1; own && i < m->match->nodes.count; i++) {
        own = belongs_to(root->firing, m->match->nodes.items[i]);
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
static const char *where_fails(const orw_matcher *m)
{
    orw_builder aside = *m->b;
    aside.draft = aside.graph = orw_graph_draft(aside.arena, aside.host);
    aside.only_asks = true;
    const char *reason = NULL;
    if (m->match->explains) {
        reason = orw_condition_fails(&aside, &m->match->bindings, m->rule->where);
    } else if (!orw_condition_holds(&aside, &m->match->bindings, m->rule->where)) {
        reason = "`where` does not hold";
    }
    m->match->is_unsure |= reason && aside.was_unsure;
    return reason;
}

bool orw_conclude(orw_matcher *m)
{
    orw_match *match = m->match;
    const orw_value *shared = m->rule->replace && !m->rule->allows_shared ? shared_value(match) : NULL;
    if (shared) {
        return ORW_MISS(m, "the inner value '%s' is also used elsewhere", shared->name ? shared->name : "");
    }
    if (is_own_work(m)) {
        return false;
    }
    m->b->may_be_integer = may_be_integer(match);
    const char *reason = m->rule->where ? where_fails(m) : NULL;
    m->depth++;
    if (reason) {
        (void)ORW_MISS(m, "%s", reason);
    } else if (m->accept && (reason = m->accept(match, m->closure)) && !match->was_declined) {
        match->was_declined = true;
        match->miss = reason;
        match->progress = ORW_MOST_GOALS;
    }
    m->depth--;
    return !reason;
}

/* Finding a pattern's further roots, by going forwards from the values that are bound. */
#include "rule/match/matcher.h"

#include "ir/constant.h"

/* Looking at no more readers than this keeps a sweep linear, however many a value has. */
enum {
    MOST_READERS = 256
};

/* The values that a part of the pattern could match. */
typedef struct candidates {
    bool is_anchored; /* otherwise nothing is known of them */
    orw_values values;
} candidates;

static candidates candidates_for(orw_matcher *matcher, const orw_expr *pattern);

static void add_value(orw_matcher *matcher, candidates *found, orw_value *value)
{
    if (value && found->values.count < MOST_READERS) {
        ORW_PUSH(matcher->builder->arena, &found->values, value);
    }
}

/* A constant comes last, since an equal one would match too, whose readers are others. */
static size_t cost_of(const candidates *inputs)
{
    size_t cost = 0;
    for (size_t i = 0; i < inputs->values.count; i++) {
        cost += inputs->values.items[i]->use_count;
        if (orw_value_constant(inputs->values.items[i])) {
            cost += UINT32_MAX;
        }
    }
    return cost;
}

/* Where a value has too many readers, the search is around a matched one, since siblings stand near each other. */
static const orw_use *first_use_to_try(const orw_match *match, const orw_value *value)
{
    const orw_use *use = NULL;
    for (size_t i = 0; value->use_count > MOST_READERS && i < match->nodes.count; i++) {
        const orw_node *node = match->nodes.items[i];
        for (size_t k = 0; k < node->input_count; k++) {
            if (node->inputs[k].value == value) {
                use = &node->inputs[k];
            }
        }
    }
    /* A draft's nodes are not among the readers. */
    if (!use || !use->link) {
        return value->uses;
    }
    for (size_t i = 0; i < MOST_READERS / 2 && use->link != &value->uses; i++) {
        use = (const orw_use *)((const char *)use->link - offsetof(orw_use, next));
    }
    return use;
}

static void add_readers(orw_matcher *matcher, candidates *found, const orw_expr *call, const orw_values *inputs)
{
    size_t looked_at = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        for (const orw_use *use = first_use_to_try(matcher->match, inputs->items[i]); use && looked_at++ < MOST_READERS;
             use = use->next) {
            if (!use->node || use->node->graph != matcher->match->root->graph || !orw_has_operator(call, use->node)) {
                continue;
            }
            for (size_t k = 0; k < use->node->output_count; k++) {
                add_value(matcher, found, use->node->outputs[k]);
            }
        }
    }
}

static candidates candidates_for_call(orw_matcher *matcher, const orw_expr *call)
{
    candidates cheapest = {0};
    for (size_t i = 0; i < call->operands.count; i++) {
        candidates inputs = candidates_for(matcher, call->operands.items[i]);
        if (inputs.is_anchored && (!cheapest.is_anchored || cost_of(&inputs) < cost_of(&cheapest))) {
            cheapest = inputs;
        }
    }
    candidates found = {.is_anchored = cheapest.is_anchored};
    add_readers(matcher, &found, call, &cheapest.values);
    return found;
}

static candidates candidates_for_name(orw_matcher *matcher, const orw_expr *name)
{
    const orw_term *bound = matcher->match->bindings.names.items[name->variable].term;
    const orw_statement *statement = matcher->rule->variables.items[name->variable].statement;
    candidates found = {0};
    if (!bound) {
        return statement ? candidates_for(matcher, statement->value) : found;
    }
    add_value(matcher, &found, bound->items.count > 0 ? bound->items.items[0]->value : bound->value);
    found.is_anchored = found.values.count > 0;
    return found;
}

static candidates candidates_for(orw_matcher *matcher, const orw_expr *pattern)
{
    candidates found = {0};
    if (++matcher->goals >= ORW_MOST_GOALS) {
        return found;
    }
    if (pattern->kind == ORW_EXPR_NAME) {
        return candidates_for_name(matcher, pattern);
    }
    if (pattern->kind == ORW_EXPR_CALL) {
        return candidates_for_call(matcher, pattern);
    }
    for (size_t i = 0; pattern->kind != ORW_EXPR_LIST && i < pattern->operands.count; i++) {
        candidates some = candidates_for(matcher, pattern->operands.items[i]);
        found.is_anchored |= some.is_anchored;
        for (size_t k = 0; k < some.values.count; k++) {
            add_value(matcher, &found, some.values.items[k]);
        }
    }
    return found;
}

bool orw_solve_further_root(orw_matcher *matcher)
{
    const orw_statement *root = matcher->rule->further_roots.items[matcher->roots_found];
    candidates found = candidates_for(matcher, root->value);
    const orw_node *tried = NULL;
    matcher->roots_found++;
    for (size_t i = 0; i < found.values.count; i++) {
        orw_node *node = found.values.items[i]->producer;
        /* A node that nothing reads has nothing to replace, and would stay behind. */
        if (node == tried || orw_match_has_node(matcher->match, node) ||
            (matcher->is_strict && orw_node_is_unread(node))) {
            continue;
        }
        if (orw_solve_root(matcher, root->value, &root->assignees, node)) {
            return true;
        }
        tried = node;
    }
    matcher->roots_found--;
    return ORW_MISS(matcher, "no other node that reads the same values gives %s", root->assignees.items[0].name);
}

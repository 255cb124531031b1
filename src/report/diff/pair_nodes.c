/* Pairs the nodes of two graphs: it finds a few by their keys, and spreads from those along the edges. */
#include "report/diff/pairing.h"
#include "text/digest.h"

typedef enum clue {
    EDGES,      /* no new seeds: only spread again, at a lower likeness */
    WHOLE_LINE, /* every name is the same */
    UNIQUE,     /* each graph has only one such node left */
    OWN_NAME,
    ORDER,
    ORDER_OF_HOLDERS /* the nodes with subgraphs, which are worth comparing however little else agrees */
} clue;

/* From the surest to the weakest. */
static const struct {
    clue clue;
    orw_likeness likeness;
} rounds[] = {
    {WHOLE_LINE, ORW_SAME_ATTRIBUTES},
    {EDGES, ORW_SAME_WEIGHTS},
    {UNIQUE, ORW_SAME_WEIGHTS},
    {EDGES, ORW_SAME_ATTRIBUTES},
    {UNIQUE, ORW_SAME_ATTRIBUTES},
    {OWN_NAME, ORW_SAME_ATTRIBUTES},
    {EDGES, ORW_SAME_OPERATOR},
    {ORDER, ORW_SAME_WEIGHTS},
    {ORDER, ORW_SAME_ATTRIBUTES},
    {OWN_NAME, ORW_SAME_OPERATOR},
    {ORDER_OF_HOLDERS, ORW_SAME_OPERATOR},
};

/* Values that play the same part in both graphs, and how many of them have been followed. */
typedef struct frontier {
    orw_pairs values;
    size_t followed;
} frontier;

typedef struct matcher {
    orw_matching *matching;
    orw_arena *arena, *scratch;
    const orw_graph *graphs[2];
    orw_likeness likeness;
    size_t joined;
    frontier read, made;
} matcher;

static uint64_t signature(const matcher *m, const orw_node *node)
{
    return orw_node_signature(m->matching->signatures, node, m->likeness);
}

static bool is_free(const matcher *m, const orw_node *node, size_t side)
{
    return node && node->graph == m->graphs[side] && !orw_node_partner(m->matching, node);
}

static void extend(matcher *m, frontier *edge, const orw_value *a, const orw_value *b)
{
    if (a && b) {
        ORW_PUSH(m->arena, &edge->values, (orw_pair){a, b});
    }
}

static void join_nodes(matcher *m, const orw_node *a, const orw_node *b)
{
    if (!orw_join_nodes(m->matching, a, b)) {
        return;
    }
    m->joined++;
    for (size_t i = 0; i < a->input_count; i++) {
        extend(m, &m->read, orw_node_input(a, i), orw_node_input(b, i));
    }
    for (size_t i = 0; i < a->output_count; i++) {
        extend(m, &m->made, orw_node_output(a, i), orw_node_output(b, i));
    }
}

static void follow_to_producers(matcher *m, const orw_value *a, const orw_value *b)
{
    if (is_free(m, a->producer, 0) && is_free(m, b->producer, 1) &&
        signature(m, a->producer) == signature(m, b->producer)) {
        join_nodes(m, a->producer, b->producer);
    }
}

static void follow_to_readers(matcher *m, const orw_value *a, const orw_value *b)
{
    orw_keyed_list readers[2] = {0};
    for (size_t side = 0; side < 2; side++) {
        for (const orw_use *use = (side ? b : a)->uses; use; use = use->next) {
            if (is_free(m, use->node, side)) {
                uint64_t key = orw_hash_number(signature(m, use->node), (uint64_t)(use - use->node->inputs));
                ORW_PUSH(m->scratch, &readers[side], (orw_keyed){key, use->node});
            }
        }
    }
    orw_pairs pairs = orw_pair_up(m->scratch, readers, true);
    for (size_t i = 0; i < pairs.count; i++) {
        join_nodes(m, pairs.items[i].a, pairs.items[i].b);
    }
    orw_arena_reset(m->scratch);
}

static bool is_finished(const matcher *m)
{
    return m->joined == m->graphs[0]->node_count || m->joined == m->graphs[1]->node_count;
}

/* Backwards first, since a value has one producer but may have readers that look alike. */
static void spread(matcher *m)
{
    while (!is_finished(m) && (m->read.followed < m->read.values.count || m->made.followed < m->made.values.count)) {
        frontier *edge = m->read.followed < m->read.values.count ? &m->read : &m->made;
        orw_pair next = edge->values.items[edge->followed++];
        (edge == &m->read ? follow_to_producers : follow_to_readers)(m, next.a, next.b);
    }
}

static uint64_t key_of(const matcher *m, const orw_node *node, clue by)
{
    uint64_t key = signature(m, node);
    if (by == WHOLE_LINE || (by == OWN_NAME && !*node->name)) {
        for (size_t i = 0; i < node->output_count; i++) {
            key = orw_hash_text(key, node->outputs[i] ? node->outputs[i]->name : NULL);
        }
    }
    for (size_t i = 0; by == WHOLE_LINE && i < node->input_count; i++) {
        key = orw_hash_text(key, node->inputs[i].value ? node->inputs[i].value->name : NULL);
    }
    return by == WHOLE_LINE || by == OWN_NAME ? orw_hash_text(key, node->name) : key;
}

static void seed(matcher *m, clue by)
{
    orw_arena *arena = orw_arena_new(m->arena);
    orw_keyed_list lists[2] = {0};
    for (size_t side = 0; side < 2; side++) {
        for (const orw_node *node = m->graphs[side]->first; node; node = node->next) {
            if (is_free(m, node, side) && (by != ORDER_OF_HOLDERS || orw_node_subgraph(node, 0))) {
                ORW_PUSH(arena, &lists[side], (orw_keyed){key_of(m, node, by), node});
            }
        }
    }
    orw_pairs pairs = orw_pair_up(arena, lists, by == UNIQUE);
    for (size_t i = 0; i < pairs.count; i++) {
        join_nodes(m, pairs.items[i].a, pairs.items[i].b);
        if (by == ORDER) {
            spread(m);
        }
    }
    orw_arena_free(arena);
}

static void start_from(matcher *m, frontier *edge, const orw_declarations *list)
{
    for (size_t i = 0; i < list->count; i++) {
        const orw_declaration *other = orw_partner(m->matching, list->items[i]);
        extend(m, edge, list->items[i]->use.value, other ? other->use.value : NULL);
    }
}

void orw_match_nodes(orw_matching *matching, const orw_graph *a, const orw_graph *b, bool trusts_names)
{
    matcher m = {.matching = matching, .arena = orw_arena_new(matching->arena), .graphs = {a, b}};
    m.scratch = orw_arena_new(m.arena);
    start_from(&m, &m.read, &a->outputs);
    start_from(&m, &m.made, &a->inputs);
    for (size_t i = trusts_names ? 0 : 1; i < ORW_COUNT(rounds) && !is_finished(&m); i++) {
        m.likeness = rounds[i].likeness;
        if (rounds[i].clue == EDGES) {
            m.read.followed = m.made.followed = 0;
        } else {
            seed(&m, rounds[i].clue);
        }
        spread(&m);
    }
    orw_arena_free(m.arena);
}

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

typedef struct pairer {
    orw_diff_pairing *pairing;
    orw_arena *arena, *scratch;
    const orw_graph *graphs[2];
    orw_likeness likeness;
    size_t joined;
    frontier read, made;
} pairer;

static uint64_t signature(const pairer *state, const orw_node *node)
{
    return orw_node_signature(state->pairing->signatures, node, state->likeness);
}

static bool is_free(const pairer *state, const orw_node *node, size_t side)
{
    return node && node->graph == state->graphs[side] && !orw_node_partner(state->pairing, node);
}

static void extend(pairer *state, frontier *edge, const orw_value *a, const orw_value *b)
{
    if (a && b) {
        ORW_PUSH(state->arena, &edge->values, (orw_pair){a, b});
    }
}

static void join_nodes(pairer *state, const orw_node *a, const orw_node *b)
{
    if (!orw_join_nodes(state->pairing, a, b)) {
        return;
    }
    state->joined++;
    for (size_t i = 0; i < a->input_count; i++) {
        extend(state, &state->read, orw_node_input(a, i), orw_node_input(b, i));
    }
    for (size_t i = 0; i < a->output_count; i++) {
        extend(state, &state->made, orw_node_output(a, i), orw_node_output(b, i));
    }
}

static void follow_to_producers(pairer *state, const orw_value *a, const orw_value *b)
{
    if (is_free(state, a->producer, 0) && is_free(state, b->producer, 1) &&
        signature(state, a->producer) == signature(state, b->producer)) {
        join_nodes(state, a->producer, b->producer);
    }
}

static void follow_to_readers(pairer *state, const orw_value *a, const orw_value *b)
{
    const orw_value *values[] = {a, b};
    orw_keyed_list readers[2] = {0};
    for (size_t side = 0; side < 2; side++) {
        for (const orw_use *use = values[side]->uses; use; use = use->next) {
            if (is_free(state, use->node, side)) {
                uint64_t key = orw_hash_number(signature(state, use->node), (uint64_t)(use - use->node->inputs));
                ORW_PUSH(state->scratch, &readers[side], (orw_keyed){key, use->node});
            }
        }
    }
    orw_pairs pairs = orw_pair_up(state->scratch, readers, true);
    for (size_t i = 0; i < pairs.count; i++) {
        join_nodes(state, pairs.items[i].a, pairs.items[i].b);
    }
    orw_arena_reset(state->scratch);
}

static bool is_finished(const pairer *state)
{
    return state->joined == state->graphs[0]->node_count || state->joined == state->graphs[1]->node_count;
}

/* Backwards first, since a value has one producer but may have readers that look alike. */
static void spread(pairer *state)
{
    while (!is_finished(state) &&
           (state->read.followed < state->read.values.count || state->made.followed < state->made.values.count)) {
        if (state->read.followed < state->read.values.count) {
            orw_pair next = state->read.values.items[state->read.followed++];
            follow_to_producers(state, next.a, next.b);
        } else {
            orw_pair next = state->made.values.items[state->made.followed++];
            follow_to_readers(state, next.a, next.b);
        }
    }
}

static uint64_t key_of(const pairer *state, const orw_node *node, clue by)
{
    uint64_t key = signature(state, node);
    if (by == WHOLE_LINE || (by == OWN_NAME && !*node->name)) {
        for (size_t i = 0; i < node->output_count; i++) {
            key = orw_hash_text(key, node->outputs[i] ? node->outputs[i]->name : NULL);
        }
    }
    for (size_t i = 0; by == WHOLE_LINE && i < node->input_count; i++) {
        key = orw_hash_text(key, node->inputs[i].value ? node->inputs[i].value->name : NULL);
    }
    if (by == WHOLE_LINE || by == OWN_NAME) {
        key = orw_hash_text(key, node->name);
    }
    return key;
}

static void seed(pairer *state, clue by)
{
    orw_arena *arena = orw_arena_new(state->arena);
    orw_keyed_list lists[2] = {0};
    for (size_t side = 0; side < 2; side++) {
        for (const orw_node *node = state->graphs[side]->first; node; node = node->next) {
            if (is_free(state, node, side) && (by != ORDER_OF_HOLDERS || orw_node_subgraph(node, 0))) {
                ORW_PUSH(arena, &lists[side], (orw_keyed){key_of(state, node, by), node});
            }
        }
    }
    orw_pairs pairs = orw_pair_up(arena, lists, by == UNIQUE);
    for (size_t i = 0; i < pairs.count; i++) {
        join_nodes(state, pairs.items[i].a, pairs.items[i].b);
        if (by == ORDER) {
            spread(state);
        }
    }
    orw_arena_free(arena);
}

static void start_from(pairer *state, frontier *edge, const orw_declarations *list)
{
    for (size_t i = 0; i < list->count; i++) {
        const orw_declaration *other = orw_partner(state->pairing, list->items[i]);
        extend(state, edge, list->items[i]->use.value, other ? other->use.value : NULL);
    }
}

void orw_pair_nodes(orw_diff_pairing *pairing, const orw_graph *a, const orw_graph *b, bool trusts_names)
{
    pairer state = {.pairing = pairing, .arena = orw_arena_new(pairing->arena), .graphs = {a, b}};
    state.scratch = orw_arena_new(state.arena);
    start_from(&state, &state.read, &a->outputs);
    start_from(&state, &state.made, &a->inputs);
    for (size_t i = trusts_names ? 0 : 1; i < ORW_COUNT(rounds) && !is_finished(&state); i++) {
        state.likeness = rounds[i].likeness;
        if (rounds[i].clue == EDGES) {
            state.read.followed = 0;
            state.made.followed = 0;
        } else {
            seed(&state, rounds[i].clue);
        }
        spread(&state);
    }
    orw_arena_free(state.arena);
}

/* Pairs values, once the nodes are paired. */
#include "report/diff/pairing.h"
#include "text/digest.h"

#include <string.h>

/* Says whether two values in the same place of two partners should be partners too. */
typedef bool evidence(const orw_diff_pairing *pairing, const orw_value *a, const orw_value *b);

static bool same_name(const orw_diff_pairing *pairing, const orw_value *a, const orw_value *b)
{
    (void)pairing;
    return strcmp(a->name, b->name) == 0;
}

static bool same_weight(const orw_diff_pairing *pairing, const orw_value *a, const orw_value *b)
{
    return a->is_initializer && b->is_initializer &&
           orw_weight_signature(pairing->signatures, a) == orw_weight_signature(pairing->signatures, b);
}

static bool same_producer(const orw_diff_pairing *pairing, const orw_value *a, const orw_value *b)
{
    return orw_node_signature(pairing->signatures, a->producer, ORW_SAME_WEIGHTS) ==
           orw_node_signature(pairing->signatures, b->producer, ORW_SAME_WEIGHTS);
}

static bool both_defined(const orw_diff_pairing *pairing, const orw_value *a, const orw_value *b)
{
    (void)pairing;
    return orw_value_is_defined(a) && orw_value_is_defined(b);
}

static void offer(orw_diff_pairing *pairing, evidence *holds, const orw_value *a, const orw_value *b)
{
    if (a && b && holds(pairing, a, b)) {
        orw_join_values(pairing, a, b);
    }
}

static void join_declared(orw_diff_pairing *pairing, const orw_declarations *list, evidence *holds)
{
    for (size_t i = 0; i < list->count; i++) {
        const orw_declaration *other = orw_partner(pairing, list->items[i]);
        offer(pairing, holds, list->items[i]->use.value, other ? other->use.value : NULL);
    }
}

static void join_inputs(orw_diff_pairing *pairing, orw_pair graphs, evidence *holds)
{
    join_declared(pairing, &((const orw_graph *)graphs.a)->inputs, holds);
}

static void join_operands(orw_diff_pairing *pairing, const orw_graph *graph, evidence *holds, bool on_outputs)
{
    orw_value *(*operand)(const orw_node *, size_t) = on_outputs ? orw_node_output : orw_node_input;
    for (const orw_node *node = graph->first; node; node = node->next) {
        const orw_node *other = orw_node_partner(pairing, node);
        for (size_t i = 0; other && i < (on_outputs ? node->output_count : node->input_count); i++) {
            offer(pairing, holds, operand(node, i), operand(other, i));
        }
    }
}

static void join_made(orw_diff_pairing *pairing, orw_pair graphs, evidence *holds)
{
    join_operands(pairing, graphs.a, holds, true);
}

static void join_read(orw_diff_pairing *pairing, orw_pair graphs, evidence *holds)
{
    join_operands(pairing, graphs.a, holds, false);
    join_declared(pairing, &((const orw_graph *)graphs.a)->outputs, holds);
}

static bool same_name_and_weight(const orw_diff_pairing *pairing, const orw_value *a, const orw_value *b)
{
    return same_name(pairing, a, b) && same_weight(pairing, a, b);
}

/* For the initializers that no pair of nodes reads. */
static void join_initializers(orw_diff_pairing *pairing, orw_pair graphs, evidence *holds)
{
    orw_keyed_list lists[2] = {0};
    for (size_t side = 0; side < 2; side++) {
        const orw_graph *graph = side ? graphs.b : graphs.a;
        for (const orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
            uint64_t key = 0;
            if (holds != same_name) {
                key = orw_weight_signature(pairing->signatures, value);
            }
            if (holds != same_weight) {
                key = orw_hash_text(key, value->name);
            }
            if (!orw_value_partner(pairing, value)) {
                ORW_PUSH(pairing->arena, &lists[side], (orw_keyed){key, value});
            }
        }
    }
    orw_pairs pairs = orw_pair_up(pairing->arena, lists, false);
    for (size_t i = 0; i < pairs.count; i++) {
        orw_join_values(pairing, pairs.items[i].a, pairs.items[i].b);
    }
}

static bool both_weights(const orw_diff_pairing *pairing, const orw_value *a, const orw_value *b)
{
    (void)pairing;
    return a->is_initializer && b->is_initializer;
}

/* From the surest to the weakest. The readers of a replaced node's output come before the rest of the producers, so
 * that they do not count as changed. */
static const struct {
    void (*join)(orw_diff_pairing *pairing, orw_pair graphs, evidence *holds);
    evidence *holds;
} rounds[] = {
    {join_inputs, both_defined},      {join_made, same_name},     {join_read, same_weight},
    {join_read, same_name},           {join_made, same_producer}, {join_initializers, same_name_and_weight},
    {join_initializers, same_weight}, {join_read, both_weights},  {join_initializers, same_name},
    {join_read, both_defined},        {join_made, both_defined},
};

void orw_pair_values(orw_diff_pairing *pairing)
{
    for (size_t round = 0; round < ORW_COUNT(rounds); round++) {
        for (size_t i = 0; i < pairing->graphs.count; i++) {
            rounds[round].join(pairing, pairing->graphs.items[i], rounds[round].holds);
        }
    }
}

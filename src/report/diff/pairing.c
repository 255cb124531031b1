/* Pairs the functions, graphs and interfaces of two models, and judges the pairing. */
#include "report/diff/pairing.h"

#include "ir/walk.h"
#include "text/digest.h"

#include <assert.h>
#include <string.h>

const void *orw_partner(const orw_diff_pairing *pairing, const void *part)
{
    return part ? orw_map_get_pointer(&pairing->partners, part) : NULL;
}

bool orw_join(orw_diff_pairing *pairing, const void *a, const void *b)
{
    if (!a || !b || orw_partner(pairing, a) || orw_partner(pairing, b)) {
        return false;
    }
    *orw_map_slot_pointer(pairing->arena, &pairing->partners, a) = (void *)b;
    *orw_map_slot_pointer(pairing->arena, &pairing->partners, b) = (void *)a;
    return true;
}

const orw_node *orw_node_partner(const orw_diff_pairing *pairing, const orw_node *node)
{
    return node ? pairing->by_mark[node->mark] : NULL;
}

const orw_value *orw_value_partner(const orw_diff_pairing *pairing, const orw_value *value)
{
    return value ? pairing->by_mark[value->mark] : NULL;
}

static bool join_marks(orw_diff_pairing *pairing, uint32_t a_mark, const void *a, uint32_t b_mark, const void *b)
{
    assert(a_mark < pairing->signatures->hashes.count && b_mark < pairing->signatures->hashes.count);
    if (pairing->by_mark[a_mark] || pairing->by_mark[b_mark]) {
        return false;
    }
    pairing->by_mark[a_mark] = b;
    pairing->by_mark[b_mark] = a;
    return true;
}

bool orw_join_nodes(orw_diff_pairing *pairing, const orw_node *a, const orw_node *b)
{
    return a && b && join_marks(pairing, a->mark, a, b->mark, b);
}

void orw_join_values(orw_diff_pairing *pairing, const orw_value *a, const orw_value *b)
{
    if (a && b) {
        join_marks(pairing, a->mark, a, b->mark, b);
    }
}

static bool correspond(const orw_diff_pairing *pairing, const orw_value *a, const orw_value *b)
{
    if (!a || !b) {
        return a == b;
    }
    return orw_value_partner(pairing, a) == b;
}

bool orw_node_is_kept(const orw_diff_pairing *pairing, const orw_node *node)
{
    const orw_node *other = orw_node_partner(pairing, node);
    bool is_kept = other && orw_node_signature(pairing->signatures, node, ORW_SAME_ATTRIBUTES) ==
                                orw_node_signature(pairing->signatures, other, ORW_SAME_ATTRIBUTES);
    for (size_t i = 0; is_kept && i < node->input_count; i++) {
        is_kept = correspond(pairing, orw_node_input(node, i), orw_node_input(other, i));
    }
    for (size_t i = 0; is_kept && i < node->output_count; i++) {
        is_kept = correspond(pairing, orw_node_output(node, i), orw_node_output(other, i));
    }
    return is_kept;
}

bool orw_initializer_is_kept(const orw_diff_pairing *pairing, const orw_value *value)
{
    const orw_value *other = orw_value_partner(pairing, value);
    return other && other->is_initializer && orw_partner(pairing, value->graph) == other->graph &&
           orw_weight_signature(pairing->signatures, value) == orw_weight_signature(pairing->signatures, other);
}

static void join_declarations(orw_diff_pairing *pairing, const orw_declarations *a, const orw_declarations *b,
                              bool by_name)
{
    orw_keyed_list lists[2] = {0};
    for (size_t side = 0; side < 2; side++) {
        const orw_declarations *list = side ? b : a;
        for (size_t i = 0; i < list->count; i++) {
            const orw_declaration *item = list->items[i];
            if (!orw_partner(pairing, item)) {
                uint64_t key = by_name ? orw_hash_text(0, item->use.value->name) : 0;
                ORW_PUSH(pairing->arena, &lists[side], (orw_keyed){key, item});
            }
        }
    }
    orw_pairs pairs = orw_pair_up(pairing->arena, lists, false);
    for (size_t i = 0; i < pairs.count; i++) {
        orw_join(pairing, pairs.items[i].a, pairs.items[i].b);
    }
}

/* Callers know a model's inputs and outputs by name, and those of any other graph by position. */
static void join_interface(orw_diff_pairing *pairing, const orw_declarations *a, const orw_declarations *b,
                           bool is_main)
{
    if (is_main || a->count != b->count) {
        join_declarations(pairing, a, b, true);
    }
    join_declarations(pairing, a, b, false);
}

static void pair_graphs(orw_diff_pairing *pairing, const orw_graph *a, const orw_graph *b, bool trusts_names);

/* An invalid node may have two attributes of one name, and then their order decides. */
static const orw_attribute *counterpart(const orw_node *node, size_t index, const orw_node *other)
{
    const char *name = node->attributes[index].name;
    bool is_in_place = index < other->attribute_count && strcmp(other->attributes[index].name, name) == 0;
    return is_in_place ? &other->attributes[index] : orw_node_attribute(other, name);
}

static void pair_subgraphs(orw_diff_pairing *pairing, const orw_node *a, const orw_node *b, bool trusts_names)
{
    for (size_t i = 0; i < a->attribute_count; i++) {
        orw_graph *const *ours;
        orw_graph *const *theirs;
        size_t count = orw_attribute_graphs(&a->attributes[i], &ours);
        const orw_attribute *other = count ? counterpart(a, i, b) : NULL;
        for (size_t k = 0; other && k < count && k < orw_attribute_graphs(other, &theirs); k++) {
            pair_graphs(pairing, ours[k], theirs[k], trusts_names);
        }
    }
}

static void pair_graphs(orw_diff_pairing *pairing, const orw_graph *a, const orw_graph *b, bool trusts_names)
{
    if (!orw_join(pairing, a, b)) {
        return;
    }
    ORW_PUSH(pairing->arena, &pairing->graphs, (orw_pair){a, b});
    join_interface(pairing, &a->inputs, &b->inputs, a == a->model->graph);
    join_interface(pairing, &a->outputs, &b->outputs, a == a->model->graph);
    orw_pair_nodes(pairing, a, b, trusts_names);
    for (const orw_node *node = a->first; node; node = node->next) {
        const orw_node *other = node->attribute_count ? orw_node_partner(pairing, node) : NULL;
        if (other) {
            pair_subgraphs(pairing, node, other, trusts_names);
        }
    }
}

static orw_pairs pair_functions(orw_arena *arena, const orw_model *a, const orw_model *b)
{
    orw_keyed_list lists[2] = {0};
    for (size_t side = 0; side < 2; side++) {
        for (const orw_function *function = (side ? b : a)->first_function; function; function = function->next) {
            uint64_t key = orw_hash_text(orw_hash_text(0, function->domain), function->name);
            ORW_PUSH(arena, &lists[side], (orw_keyed){orw_hash_text(key, function->overload), function});
        }
    }
    return orw_pair_up(arena, lists, false);
}

static void pair_all(orw_diff_pairing *pairing, const orw_model *a, const orw_model *b, bool trusts_names)
{
    pairing->by_mark = ORW_ARRAY(pairing->arena, const void *, pairing->signatures->hashes.count);
    pair_graphs(pairing, a->graph, b->graph, trusts_names);
    orw_pairs functions = pair_functions(pairing->arena, a, b);
    for (size_t i = 0; i < functions.count; i++) {
        const orw_function *ours = functions.items[i].a;
        const orw_function *theirs = functions.items[i].b;
        orw_join(pairing, ours, theirs);
        pair_graphs(pairing, ours->body, theirs->body, trusts_names);
    }
    orw_pair_values(pairing);
}

/* How many nodes and initializers of the first model count as changed. */
static size_t cost(const orw_diff_pairing *pairing, const orw_graphs *graphs)
{
    size_t changed = 0;
    for (size_t i = 0; i < graphs->count; i++) {
        for (const orw_value *value = graphs->items[i]->first_initializer; value; value = value->next_initializer) {
            changed += !orw_initializer_is_kept(pairing, value);
        }
        for (const orw_node *node = graphs->items[i]->first; node; node = node->next) {
            changed += !orw_node_is_kept(pairing, node);
        }
    }
    return changed;
}

/* Names are the best guide after a rewrite, and mislead after an exporter has numbered things anew. So try both. */
orw_diff_pairing orw_pair_for_diff(orw_arena *arena, const orw_signatures *signatures, const orw_model *a,
                                   const orw_model *b)
{
    orw_graphs graphs = orw_model_graphs(arena, a);
    orw_diff_pairing by_names = {.arena = arena, .signatures = signatures};
    pair_all(&by_names, a, b, true);
    size_t changed = cost(&by_names, &graphs);
    if (changed == 0) {
        return by_names;
    }
    orw_diff_pairing by_edges = {.arena = arena, .signatures = signatures};
    pair_all(&by_edges, a, b, false);
    return cost(&by_edges, &graphs) < changed ? by_edges : by_names;
}

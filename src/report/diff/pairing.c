/* Pairs the functions, graphs and interfaces of two models, and judges the pairing. */
#include "report/diff/pairing.h"

#include "ir/walk.h"
#include "text/digest.h"

#include <string.h>

const void *orw_partner(const orw_matching *matching, const void *part)
{
    return part ? orw_map_get_pointer(&matching->partners, part) : NULL;
}

bool orw_join(orw_matching *matching, const void *a, const void *b)
{
    if (!a || !b || orw_partner(matching, a) || orw_partner(matching, b)) {
        return false;
    }
    *orw_map_slot_pointer(matching->arena, &matching->partners, a) = (void *)b;
    *orw_map_slot_pointer(matching->arena, &matching->partners, b) = (void *)a;
    return true;
}

const orw_node *orw_node_partner(const orw_matching *matching, const orw_node *node)
{
    return node ? matching->by_mark[node->mark] : NULL;
}

const orw_value *orw_value_partner(const orw_matching *matching, const orw_value *value)
{
    return value ? matching->by_mark[value->mark] : NULL;
}

static bool join_marks(orw_matching *matching, uint32_t a_mark, const void *a, uint32_t b_mark, const void *b)
{
    if (matching->by_mark[a_mark] || matching->by_mark[b_mark]) {
        return false;
    }
    matching->by_mark[a_mark] = b;
    matching->by_mark[b_mark] = a;
    return true;
}

bool orw_join_nodes(orw_matching *matching, const orw_node *a, const orw_node *b)
{
    return a && b && join_marks(matching, a->mark, a, b->mark, b);
}

void orw_join_values(orw_matching *matching, const orw_value *a, const orw_value *b)
{
    if (a && b) {
        join_marks(matching, a->mark, a, b->mark, b);
    }
}

static bool correspond(const orw_matching *matching, const orw_value *a, const orw_value *b)
{
    return a && b ? orw_value_partner(matching, a) == b : a == b;
}

bool orw_node_is_kept(const orw_matching *matching, const orw_node *node)
{
    const orw_node *other = orw_node_partner(matching, node);
    bool is_kept = other && orw_node_signature(matching->signatures, node, ORW_SAME_ATTRIBUTES) ==
                                orw_node_signature(matching->signatures, other, ORW_SAME_ATTRIBUTES);
    for (size_t i = 0; is_kept && i < node->input_count; i++) {
        is_kept = correspond(matching, orw_node_input(node, i), orw_node_input(other, i));
    }
    for (size_t i = 0; is_kept && i < node->output_count; i++) {
        is_kept = correspond(matching, orw_node_output(node, i), orw_node_output(other, i));
    }
    return is_kept;
}

bool orw_initializer_is_kept(const orw_matching *matching, const orw_value *value)
{
    const orw_value *other = orw_value_partner(matching, value);
    return other && other->is_initializer && orw_partner(matching, value->graph) == other->graph &&
           orw_weight_signature(matching->signatures, value) == orw_weight_signature(matching->signatures, other);
}

static void join_declarations(orw_matching *matching, const orw_declarations *a, const orw_declarations *b,
                              bool by_name)
{
    orw_keyed_list lists[2] = {0};
    for (size_t side = 0; side < 2; side++) {
        const orw_declarations *list = side ? b : a;
        for (size_t i = 0; i < list->count; i++) {
            const orw_declaration *item = list->items[i];
            if (!orw_partner(matching, item)) {
                uint64_t key = by_name ? orw_hash_text(0, item->use.value->name) : 0;
                ORW_PUSH(matching->arena, &lists[side], (orw_keyed){key, item});
            }
        }
    }
    orw_pairs pairs = orw_pair_up(matching->arena, lists, false);
    for (size_t i = 0; i < pairs.count; i++) {
        orw_join(matching, pairs.items[i].a, pairs.items[i].b);
    }
}

/* Callers know a model's inputs and outputs by name, and those of any other graph by position. */
static void join_interface(orw_matching *matching, const orw_declarations *a, const orw_declarations *b, bool is_main)
{
    if (is_main || a->count != b->count) {
        join_declarations(matching, a, b, true);
    }
    join_declarations(matching, a, b, false);
}

static void match_graphs(orw_matching *matching, const orw_graph *a, const orw_graph *b, bool trusts_names);

/* An invalid node may have two attributes of one name, and then their order decides. */
static const orw_attribute *counterpart(const orw_node *node, size_t index, const orw_node *other)
{
    const char *name = node->attributes[index].name;
    bool is_in_place = index < other->attribute_count && strcmp(other->attributes[index].name, name) == 0;
    return is_in_place ? &other->attributes[index] : orw_node_attribute(other, name);
}

static void match_subgraphs(orw_matching *matching, const orw_node *a, const orw_node *b, bool trusts_names)
{
    for (size_t i = 0; i < a->attribute_count; i++) {
        orw_graph *const *ours;
        orw_graph *const *theirs;
        size_t count = orw_attribute_graphs(&a->attributes[i], &ours);
        const orw_attribute *other = count ? counterpart(a, i, b) : NULL;
        for (size_t k = 0; other && k < count && k < orw_attribute_graphs(other, &theirs); k++) {
            match_graphs(matching, ours[k], theirs[k], trusts_names);
        }
    }
}

static void match_graphs(orw_matching *matching, const orw_graph *a, const orw_graph *b, bool trusts_names)
{
    if (!orw_join(matching, a, b)) {
        return;
    }
    ORW_PUSH(matching->arena, &matching->graphs, (orw_pair){a, b});
    join_interface(matching, &a->inputs, &b->inputs, a == a->model->graph);
    join_interface(matching, &a->outputs, &b->outputs, a == a->model->graph);
    orw_match_nodes(matching, a, b, trusts_names);
    for (const orw_node *node = a->first; node; node = node->next) {
        const orw_node *other = node->attribute_count ? orw_node_partner(matching, node) : NULL;
        if (other) {
            match_subgraphs(matching, node, other, trusts_names);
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

static void match(orw_matching *matching, const orw_model *a, const orw_model *b, bool trusts_names)
{
    matching->by_mark = ORW_ARRAY(matching->arena, const void *, matching->signatures->hashes.count);
    match_graphs(matching, a->graph, b->graph, trusts_names);
    orw_pairs functions = pair_functions(matching->arena, a, b);
    for (size_t i = 0; i < functions.count; i++) {
        const orw_function *ours = functions.items[i].a;
        const orw_function *theirs = functions.items[i].b;
        orw_join(matching, ours, theirs);
        match_graphs(matching, ours->body, theirs->body, trusts_names);
    }
    orw_match_values(matching);
}

/* How many nodes and initializers of the first model count as changed. */
static size_t cost(const orw_matching *matching, const orw_graphs *graphs)
{
    size_t changed = 0;
    for (size_t i = 0; i < graphs->count; i++) {
        for (const orw_value *value = graphs->items[i]->first_initializer; value; value = value->next_initializer) {
            changed += !orw_initializer_is_kept(matching, value);
        }
        for (const orw_node *node = graphs->items[i]->first; node; node = node->next) {
            changed += !orw_node_is_kept(matching, node);
        }
    }
    return changed;
}

/* Names are the best guide after a rewrite, and mislead after an exporter has numbered things anew. So try both. */
orw_matching orw_match_models(orw_arena *arena, const orw_signatures *signatures, const orw_model *a,
                              const orw_model *b)
{
    orw_graphs graphs = orw_model_graphs(arena, a);
    orw_matching by_names = {.arena = arena, .signatures = signatures};
    match(&by_names, a, b, true);
    size_t changed = cost(&by_names, &graphs);
    if (changed == 0) {
        return by_names;
    }
    orw_matching by_edges = {.arena = arena, .signatures = signatures};
    match(&by_edges, a, b, false);
    return cost(&by_edges, &graphs) < changed ? by_edges : by_names;
}

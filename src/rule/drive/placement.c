/* Keeping a graph in order, and free of cycles, under a rewrite with several results. The search goes backwards from
 * what the draft reads, and no further than the first replaced node. */
#include "rule/drive/placement.h"

#include "ir/constant.h"
#include "ir/walk.h"

#include <assert.h>
#include <stdlib.h>

/* For one match, which keeps a sweep linear. */
enum {
    MOST_SEARCHED = 10000
};

/* A Constant has no position, since new rewrites move shared ones to the start of their graph. */
static bool is_constant(const orw_node *node)
{
    return node->input_count == 0 && orw_node_is(node, "Constant");
}

/* 0 if it has none yet. */
static uint64_t known_position(const orw_node_order *order, const orw_node *node)
{
    const uint64_t *position = orw_map_get_pointer(&order->positions, node);
    return position ? *position : 0;
}

static void set_position(orw_node_order *order, const orw_node *node, uint64_t position)
{
    void **slot = orw_map_slot_pointer(order->arena, &order->positions, node);
    if (!*slot) {
        *slot = ORW_NEW(order->arena, uint64_t);
    }
    *(uint64_t *)*slot = position;
}

/* Neighbouring nodes. */
typedef struct stretch {
    const orw_node *first, *last;
    uint64_t count;
} stretch;

/* Takes in `more` nodes at each end, and then all that have no position. */
static void widen(stretch *nodes, const orw_node_order *order, uint64_t more)
{
    for (uint64_t i = 0; nodes->first->prev && (i < more || !known_position(order, nodes->first->prev)); i++) {
        nodes->first = nodes->first->prev;
        nodes->count++;
    }
    for (uint64_t i = 0; nodes->last->next && (i < more || !known_position(order, nodes->last->next)); i++) {
        nodes->last = nodes->last->next;
        nodes->count++;
    }
}

/* Numbers the smallest stretch around the node that has ample room, so that renumbering is rare. */
static void number_around(orw_node_order *order, const orw_node *node)
{
    stretch nodes = {node, node, 1};
    uint64_t low = 0;
    uint64_t gap = 0;
    for (uint64_t more = 0; gap <= nodes.count; more = nodes.count) {
        widen(&nodes, order, more);
        low = nodes.first->prev ? known_position(order, nodes.first->prev) : 0;
        uint64_t high = nodes.last->next ? known_position(order, nodes.last->next) : UINT64_MAX;
        assert(low < high);
        gap = (high - low) / (nodes.count + 1);
    }
    for (node = nodes.first; node != nodes.last->next; node = node->next) {
        low += gap;
        if (!is_constant(node)) {
            set_position(order, node, low);
        }
    }
}

static bool comes_before(orw_node_order *order, const orw_node *left, const orw_node *right)
{
    assert(left->graph == right->graph);
    if (!known_position(order, left) && !is_constant(left)) {
        number_around(order, left);
    }
    if (!known_position(order, right) && !is_constant(right)) {
        number_around(order, right);
    }
    return known_position(order, left) < known_position(order, right);
}

/* A matched reader goes, unless the rule lets shared values stay. */
static orw_node *first_reader(const orw_match *match, const orw_value *value, orw_node *first)
{
    for (const orw_use *use = value->uses; use; use = use->next) {
        orw_node *reader = use->node;
        if (!reader) {
            reader = ((const orw_declaration *)use)->graph->parent;
        }
        if (reader) {
            reader = orw_node_within(reader, first->graph);
        }
        if (reader && (match->builder.rule->allows_shared || !orw_match_has_node(match, reader)) &&
            comes_before(match->order, reader, first)) {
            first = reader;
        }
    }
    return first;
}

typedef struct placed_node {
    uint64_t position;
    orw_node *node;
} placed_node;

static int compare_positions(const void *left, const void *right)
{
    uint64_t a = ((const placed_node *)left)->position;
    uint64_t b = ((const placed_node *)right)->position;
    return (a > b) - (a < b);
}

static void sort_nodes(orw_arena *arena, const orw_node_order *order, orw_nodes *nodes)
{
    placed_node *placed = ORW_ARRAY(arena, placed_node, nodes->count);
    for (size_t i = 0; i < nodes->count; i++) {
        placed[i] = (placed_node){known_position(order, nodes->items[i]), nodes->items[i]};
    }
    qsort(placed, nodes->count, sizeof *placed, compare_positions);
    for (size_t i = 0; i < nodes->count; i++) {
        nodes->items[i] = placed[i].node;
    }
}

static orw_values reads_of_draft(orw_arena *arena, const orw_graph *draft)
{
    orw_values read = {0};
    for (const orw_node *node = draft->first; node; node = node->next) {
        orw_node_add_reads(arena, &read, node);
    }
    for (size_t i = 0; i < draft->outputs.count; i++) {
        ORW_PUSH(arena, &read, draft->outputs.items[i]->use.value);
    }
    return read;
}

/* Returns NULL, or why the draft may depend on a replaced value. No node before `earliest` can read one. */
static const char *find_hoisted(orw_insertion *out, orw_match *match, const orw_map *replaced, const orw_node *earliest)
{
    orw_arena *arena = match->builder.arena;
    orw_values needed = reads_of_draft(arena, match->builder.draft);
    orw_map seen = {0};
    while (needed.count > 0) {
        const orw_value *value = needed.items[--needed.count];
        orw_node *node = value->producer;
        if (orw_map_get_pointer(replaced, value)) {
            return orw_format(arena, "the replacement depends on '%s', which it replaces, so it would make a cycle",
                              value->name);
        }
        if (!node || node->graph != earliest->graph || orw_map_get_pointer(&seen, node)) {
            continue;
        }
        if (++match->searched > MOST_SEARCHED) {
            return orw_format(arena, "ruling out a cycle is past the limit of %d nodes", MOST_SEARCHED);
        }
        *orw_map_slot_pointer(arena, &seen, node) = node;
        if (is_constant(node) || !comes_before(out->order, node, out->before)) {
            ORW_PUSH(arena, &out->hoisted, node);
        }
        if (!comes_before(out->order, node, earliest)) {
            orw_node_add_reads(arena, &needed, node);
        }
    }
    return NULL;
}

const char *orw_plan_placement(orw_insertion *out, orw_match *match, const orw_values *outputs)
{
    orw_arena *arena = match->builder.arena;
    const orw_node *earliest = match->root;
    orw_map replaced = {0};
    *out = (orw_insertion){.before = match->root, .order = match->order};
    for (size_t i = 0; i < outputs->count; i++) {
        orw_value *output = outputs->items[i];
        if (!output) {
            continue;
        }
        *orw_map_slot_pointer(arena, &replaced, output) = output;
        out->before = first_reader(match, output, out->before);
        if (comes_before(out->order, output->producer, earliest)) {
            earliest = output->producer;
        }
    }
    const char *problem = find_hoisted(out, match, &replaced, earliest);
    if (problem) {
        return problem;
    }
    sort_nodes(arena, out->order, &out->hoisted);
    return NULL;
}

void orw_make_room(const orw_insertion *placement)
{
    for (size_t i = 0; i < placement->hoisted.count; i++) {
        orw_node *node = placement->hoisted.items[i];
        orw_node *before = is_constant(node) ? node->graph->first : placement->before;
        assert(node != placement->before);
        if (node != before) {
            orw_node_move(node, before);
        }
        set_position(placement->order, node, 0);
        /* They are now defined earlier, where a subgraph may have values of their names. */
        for (size_t k = 0; k < node->output_count; k++) {
            if (node->outputs[k]) {
                node->outputs[k]->is_renamed = true;
            }
        }
    }
}

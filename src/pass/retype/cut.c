/* Decides the groups that could have either type, as a minimum cut between those that are old and those that are new.
 *
 * A flow costs one Cast if its groups disagree, however many they are. So it is an edge of capacity 1, with an
 * unbounded edge into it from each of its groups, and one out of it to each. */
#include "pass/retype/plan.h"

#include <assert.h>

enum {
    UNBOUNDED = INT32_MAX / 2
};

/* Edge 0 and vertex 0 stand for none. Edges come in pairs, each the other's way back. */
typedef struct edge {
    uint32_t to, next;
    int32_t room;
} edge;

typedef struct vertex {
    uint32_t first_edge;
    uint32_t search, arrival; /* the last search that reached it, and by which edge */
    bool is_source, is_sink;
    bool is_old; /* a source reaches it, and it reaches no sink */
} vertex;

typedef struct cut_network {
    orw_arena *arena;
    ORW_VEC(edge) edges;
    ORW_VEC(vertex) vertices;
    ORW_VEC(uint32_t) queue;
    uint32_t searches;
} cut_network;

static uint32_t add_vertex(cut_network *network)
{
    ORW_PUSH(network->arena, &network->vertices, (vertex){0});
    return (uint32_t)network->vertices.count - 1;
}

static void add_half_edge(cut_network *network, uint32_t from, uint32_t to, int32_t room)
{
    ORW_PUSH(network->arena, &network->edges, (edge){to, network->vertices.items[from].first_edge, room});
    network->vertices.items[from].first_edge = (uint32_t)network->edges.count - 1;
}

static void add_edge(cut_network *network, uint32_t from, uint32_t to, int32_t room)
{
    add_half_edge(network, from, to, room);
    add_half_edge(network, to, from, 0);
}

/* The nearest sink over edges with room, or 0. Leaves the vertices that it reached in the queue. */
static uint32_t find_sink(cut_network *network, uint32_t source)
{
    vertex *vertices = network->vertices.items;
    network->queue.count = 0;
    vertices[source].search = ++network->searches;
    ORW_PUSH(network->arena, &network->queue, source);
    for (size_t i = 0; i < network->queue.count; i++) {
        for (uint32_t at = vertices[network->queue.items[i]].first_edge; at; at = network->edges.items[at].next) {
            const edge *way = &network->edges.items[at];
            vertex *next = &vertices[way->to];
            if (way->room == 0 || next->is_old || next->search == network->searches) {
                continue;
            }
            next->search = network->searches;
            next->arrival = at;
            if (next->is_sink) {
                return way->to;
            }
            ORW_PUSH(network->arena, &network->queue, way->to);
        }
    }
    return 0;
}

/* What a failed search reaches is cut off from every sink for good, so later searches pass it by. */
static void drain(cut_network *network, uint32_t source)
{
    edge *edges = network->edges.items;
    for (uint32_t at = find_sink(network, source); at; at = find_sink(network, source)) {
        while (at != source) {
            uint32_t arrival = network->vertices.items[at].arrival;
            edges[arrival].room--;
            edges[arrival ^ 1].room++;
            at = edges[arrival ^ 1].to;
        }
    }
    for (size_t i = 0; i < network->queue.count; i++) {
        network->vertices.items[network->queue.items[i]].is_old = true;
    }
}

static orw_group *leader_of(orw_group *group)
{
    while (group->leader) {
        if (group->leader->leader) {
            group->leader = group->leader->leader;
        }
        group = group->leader;
    }
    return group;
}

static void unite(orw_group *first, orw_group *second)
{
    first = leader_of(first);
    second = leader_of(second);
    if (first != second) {
        second->leader = first;
        first->wants_new |= second->wants_new;
        orw_group_hold(first, second->hold, second->culprit);
    }
}

bool orw_flow_is_copied(const orw_flow *flow)
{
    return flow->is_stored && !flow->maker->hold && !orw_value_is_output(flow->value);
}

static void unite_uncastable(const orw_type_plan *plan, const orw_flow *flow)
{
    if (flow->value->type->kind == ORW_TYPE_TENSOR && (!flow->is_sentinel || orw_flow_is_copied(flow))) {
        return;
    }
    for (const orw_use *use = flow->value->uses; use; use = use->next) {
        orw_group *reader = orw_reader_at(plan, use);
        unite(flow->maker, reader);
        if (reader->cast_result) {
            unite(reader, reader->cast_result);
        }
    }
}

static void connect_group(cut_network *network, orw_group *group, uint32_t entry, uint32_t exit)
{
    group = leader_of(group);
    if (group->hold) {
        network->vertices.items[entry].is_source = true;
    } else if (group->wants_new) {
        network->vertices.items[exit].is_sink = true;
    } else {
        if (!group->vertex) {
            group->vertex = add_vertex(network);
        }
        add_edge(network, group->vertex, entry, UNBOUNDED);
        add_edge(network, exit, group->vertex, UNBOUNDED);
    }
}

static void add_flow(cut_network *network, const orw_type_plan *plan, const orw_flow *flow)
{
    uint32_t entry = add_vertex(network);
    uint32_t exit = add_vertex(network);
    add_edge(network, entry, exit, 1);
    connect_group(network, flow->maker, entry, exit);
    for (const orw_use *use = flow->value->uses; use; use = use->next) {
        connect_group(network, orw_reader_at(plan, use), entry, exit);
    }
}

/* It is stored in the new type only if no reader needs the old. */
static void decide_copied(const orw_type_plan *plan, const orw_flow *flow)
{
    flow->maker->is_new = true;
    for (const orw_use *use = flow->value->uses; use; use = use->next) {
        flow->maker->is_new &= orw_reader_at(plan, use)->is_new;
    }
}

static bool only_moves_one(const orw_flow *flow)
{
    const orw_group *maker = flow->maker;
    bool is_alone = maker->read.count == 1 && maker->made.count == 1 && flow->value->use_count == 1;
    return is_alone && maker->is_new && maker->numeric & ORW_MOVES && flow->value->producer == maker->node &&
           !flow->is_sentinel && maker->read.items[0]->value->type->kind == ORW_TYPE_TENSOR;
}

/* At no cost, a cast to a third type reads the value itself rather than the rounded copy that others read. */
static void avoid_rounding(const orw_type_plan *plan, orw_group *cast)
{
    const orw_value *result = orw_node_output(cast->node, 0);
    if (!result || orw_type_dtype(result->type) == plan->to || (cast->cast_result && cast->cast_result->is_new)) {
        return;
    }
    const orw_flow *source = cast->read.items[0];
    while (only_moves_one(source)) {
        source = source->maker->read.items[0];
    }
    if (source->maker->is_new && !orw_flow_is_copied(source)) {
        return;
    }
    cast->is_new = false;
    for (const orw_flow *flow = cast->read.items[0]; flow != source; flow = flow->maker->read.items[0]) {
        flow->maker->is_new = false;
    }
}

static void settle_casts(const orw_type_plan *plan)
{
    for (size_t i = 0; i < plan->groups.count; i++) {
        orw_group *group = plan->groups.items[i];
        bool is_source = group->numeric & ORW_CASTS && group->read.count == 1 && group->made.count == 0;
        if (is_source && group->is_new && !plan->retyping->is_thorough) {
            avoid_rounding(plan, group);
        }
    }
}

/* Of equally cheap cuts this finds the one that leaves the fewest groups old. */
void orw_choose_types(orw_type_plan *plan)
{
    cut_network network = {.arena = orw_arena_new(plan->arena)};
    add_edge(&network, add_vertex(&network), 0, 0);
    for (size_t i = 0; i < plan->flows.count; i++) {
        unite_uncastable(plan, plan->flows.items[i]);
    }
    for (size_t i = 0; i < plan->flows.count; i++) {
        if (!orw_flow_is_copied(plan->flows.items[i])) {
            add_flow(&network, plan, plan->flows.items[i]);
        }
    }
    for (uint32_t i = 1; i < network.vertices.count; i++) {
        if (network.vertices.items[i].is_source && !network.vertices.items[i].is_old) {
            drain(&network, i);
        }
    }
    for (size_t i = 0; i < plan->groups.count; i++) {
        const orw_group *leader = leader_of(plan->groups.items[i]);
        plan->groups.items[i]->is_new = !leader->hold && !network.vertices.items[leader->vertex].is_old;
    }
    settle_casts(plan);
    for (size_t i = 0; i < plan->flows.count; i++) {
        if (orw_flow_is_copied(plan->flows.items[i])) {
            decide_copied(plan, plan->flows.items[i]);
        }
    }
    assert(!plan->fixed->is_new);
    orw_arena_free(network.arena);
}

/* Orders nodes by a depth-first search, without recursion along the graph. */
#include "check/order.h"

#include "check/checker.h"
#include "ir/marks.h"

static const orw_problem cycle = {"cycle", ORW_UNSOUND, "break one of these links; only a Loop or Scan can repeat"};

enum {
    LONGEST_CYCLE_SHOWN = 12,
    MOST_CYCLES_SHOWN = 20 /* of one graph; each costs a walk along the path */
};

typedef struct visit {
    orw_node *node;
    size_t next, end; /* the edges that are left to follow */
    enum {
        WAITING,
        OPEN,
        PLACED
    } state;
    bool is_reported; /* as part of a cycle */
} visit;

typedef struct search {
    orw_arena *arena;
    const orw_graph *graph;
    visit *visits;   /* by `node->mark` */
    orw_nodes edges; /* the producers that each node reads from */
    ORW_VEC(visit *) path;
    size_t cycles;
} search;

static void add_edge(search *sorter, const orw_value *value)
{
    if (value && value->producer && value->producer->graph == sorter->graph) {
        ORW_PUSH(sorter->arena, &sorter->edges, value->producer);
    }
}

static void add_edges(search *sorter, const orw_node *node)
{
    for (size_t i = 0; i < node->input_count; i++) {
        add_edge(sorter, node->inputs[i].value);
    }
    for (size_t i = 0; orw_node_subgraph(node, i); i++) {
        const orw_graph *inner = orw_node_subgraph(node, i);
        for (const orw_node *member = inner->first; member; member = member->next) {
            add_edges(sorter, member);
        }
        for (size_t k = 0; k < inner->outputs.count; k++) {
            add_edge(sorter, inner->outputs.items[k]->use.value);
        }
    }
}

/* Takes one walk: a stale mark shows itself by not leading back to its node. */
static bool is_in_order(search *sorter)
{
    orw_node **passed = ORW_ARRAY(sorter->arena, orw_node *, sorter->graph->node_count);
    uint32_t position = 0;
    for (orw_node *node = sorter->graph->first; node; node = node->next) {
        add_edges(sorter, node);
        while (sorter->edges.count > 0) {
            const orw_node *producer = sorter->edges.items[--sorter->edges.count];
            if (producer->mark >= position || passed[producer->mark] != producer) {
                return false;
            }
        }
        node->mark = position;
        passed[position++] = node;
    }
    return true;
}

static void report_cycle(search *sorter, visit *start, orw_diags *diags)
{
    sorter->cycles++;
    start->is_reported = true;
    const char *first = orw_node_label(sorter->arena, start->node);
    orw_buffer links = {.arena = sorter->arena};
    size_t length = 0;
    for (size_t i = sorter->path.count - 1; sorter->path.items[i] != start; i--) {
        sorter->path.items[i]->is_reported = true;
        if (++length <= LONGEST_CYCLE_SHOWN) {
            orw_buffer_printf(&links, " -> %s", orw_node_label(sorter->arena, sorter->path.items[i]->node));
        }
    }
    if (length > LONGEST_CYCLE_SHOWN) {
        orw_buffer_printf(&links, " -> (%zu more)", length - LONGEST_CYCLE_SHOWN);
    }
    orw_diag *diag = orw_node_report(diags, ORW_ERROR, cycle.code, start->node, "needs its own result: %s%s -> %s",
                                     first, orw_buffer_text(&links), first);
    diag->help = cycle.help;
}

static void enter(search *sorter, visit *at)
{
    if (at->state == WAITING) {
        at->state = OPEN;
        at->next = sorter->edges.count;
        add_edges(sorter, at->node);
        at->end = sorter->edges.count;
        ORW_PUSH(sorter->arena, &sorter->path, at);
    }
}

static void place(orw_nodes *out, search *sorter, visit *root, orw_diags *diags)
{
    enter(sorter, root);
    while (sorter->path.count > 0) {
        visit *top = sorter->path.items[sorter->path.count - 1];
        if (top->next == top->end) {
            top->state = PLACED;
            ORW_PUSH(sorter->arena, out, top->node);
            sorter->path.count--;
            continue;
        }
        visit *producer = &sorter->visits[sorter->edges.items[top->next++]->mark];
        if (producer->state == OPEN && !top->is_reported && sorter->cycles < MOST_CYCLES_SHOWN) {
            report_cycle(sorter, producer, diags);
        }
        enter(sorter, producer);
    }
}

static orw_status find_order(orw_nodes *out, orw_arena *arena, const orw_graph *graph, orw_diags *diags)
{
    search sorter = {.arena = arena, .graph = graph};
    *out = (orw_nodes){0};
    if (is_in_order(&sorter)) {
        return ORW_OK;
    }
    sorter.visits = ORW_ARRAY(arena, visit, graph->node_count);
    uint32_t position = 0;
    for (orw_node *node = graph->first; node; node = node->next) {
        node->mark = position;
        sorter.visits[position++].node = node;
    }
    for (size_t i = 0; i < graph->node_count; i++) {
        place(out, &sorter, &sorter.visits[i], diags);
    }
    if (sorter.cycles > 0) {
        return ORW_REFUSED;
    }
    return ORW_OK;
}

orw_status orw_graph_order(orw_nodes *out, orw_arena *arena, const orw_graph *graph, orw_diags *diags)
{
    orw_marks_hold(graph->model, ORW_NODE_MARKS, "order");
    orw_status status = find_order(out, arena, graph, diags);
    orw_marks_release(graph->model, ORW_NODE_MARKS);
    return status;
}

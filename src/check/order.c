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

static void add_edge(search *s, const orw_value *value)
{
    if (value && value->producer && value->producer->graph == s->graph) {
        ORW_PUSH(s->arena, &s->edges, value->producer);
    }
}

static void add_edges(search *s, const orw_node *node)
{
    for (size_t i = 0; i < node->input_count; i++) {
        add_edge(s, node->inputs[i].value);
    }
    const orw_graph *inner;
    for (size_t i = 0; (inner = orw_node_subgraph(node, i)); i++) {
        for (const orw_node *member = inner->first; member; member = member->next) {
            add_edges(s, member);
        }
        for (size_t k = 0; k < inner->outputs.count; k++) {
            add_edge(s, inner->outputs.items[k]->use.value);
        }
    }
}

/* Takes one walk: a stale mark shows itself by not leading back to its node. */
static bool is_in_order(search *s)
{
    orw_node **passed = ORW_ARRAY(s->arena, orw_node *, s->graph->node_count);
    uint32_t position = 0;
    for (orw_node *node = s->graph->first; node; node = node->next) {
        add_edges(s, node);
        while (s->edges.count > 0) {
            const orw_node *producer = s->edges.items[--s->edges.count];
            if (producer->mark >= position || passed[producer->mark] != producer) {
                return false;
            }
        }
        node->mark = position;
        passed[position++] = node;
    }
    return true;
}

static void report_cycle(search *s, visit *start, orw_diags *diags)
{
    s->cycles++;
    start->is_reported = true;
    const char *first = orw_node_label(s->arena, start->node);
    orw_buffer links = {.arena = s->arena};
    size_t length = 0;
    for (size_t i = s->path.count - 1; s->path.items[i] != start; i--) {
        s->path.items[i]->is_reported = true;
        if (++length <= LONGEST_CYCLE_SHOWN) {
            orw_buffer_printf(&links, " -> %s", orw_node_label(s->arena, s->path.items[i]->node));
        }
    }
    if (length > LONGEST_CYCLE_SHOWN) {
        orw_buffer_printf(&links, " -> (%zu more)", length - LONGEST_CYCLE_SHOWN);
    }
    orw_diag *diag = orw_node_report(diags, ORW_ERROR, cycle.code, start->node, "needs its own result: %s%s -> %s",
                                     first, orw_buffer_text(&links), first);
    diag->help = cycle.help;
}

static void enter(search *s, visit *at)
{
    if (at->state == WAITING) {
        at->state = OPEN;
        at->next = s->edges.count;
        add_edges(s, at->node);
        at->end = s->edges.count;
        ORW_PUSH(s->arena, &s->path, at);
    }
}

static void place(orw_nodes *out, search *s, visit *root, orw_diags *diags)
{
    enter(s, root);
    while (s->path.count > 0) {
        visit *top = s->path.items[s->path.count - 1];
        if (top->next == top->end) {
            top->state = PLACED;
            ORW_PUSH(s->arena, out, top->node);
            s->path.count--;
            continue;
        }
        visit *producer = &s->visits[s->edges.items[top->next++]->mark];
        if (producer->state == OPEN && !top->is_reported && s->cycles < MOST_CYCLES_SHOWN) {
            report_cycle(s, producer, diags);
        }
        enter(s, producer);
    }
}

static orw_status find_order(orw_nodes *out, orw_arena *arena, const orw_graph *graph, orw_diags *diags)
{
    search s = {.arena = arena, .graph = graph};
    *out = (orw_nodes){0};
    if (is_in_order(&s)) {
        return ORW_OK;
    }
    s.visits = ORW_ARRAY(arena, visit, graph->node_count);
    uint32_t position = 0;
    for (orw_node *node = graph->first; node; node = node->next) {
        node->mark = position;
        s.visits[position++].node = node;
    }
    for (size_t i = 0; i < graph->node_count; i++) {
        place(out, &s, &s.visits[i], diags);
    }
    return s.cycles > 0 ? ORW_REFUSED : ORW_OK;
}

orw_status orw_graph_order(orw_nodes *out, orw_arena *arena, const orw_graph *graph, orw_diags *diags)
{
    orw_marks_hold(graph->model, ORW_NODE_MARKS, "order");
    orw_status status = find_order(out, arena, graph, diags);
    orw_marks_release(graph->model, ORW_NODE_MARKS);
    return status;
}

/* Checks that each name is defined once, before it is read, and in a scope that its reader sees. */
#include "check/checker.h"

#include "base/limits.h"
#include "base/suggest.h"
#include "check/order.h"
#include "ir/names.h"

#include <assert.h>

static const orw_problem undefined = {"undefined-value", ORW_UNSOUND,
                                      "define it by a node, an input or an initializer of this graph or an outer one"};
static const orw_problem defined_twice = {"defined-twice", ORW_UNSOUND, "give each definition a name of its own"};
static const orw_problem unsorted = {"unsorted-nodes", ORW_UNSOUND, "`onnxrw check --fix` sorts the nodes"};
static const orw_problem too_deep = {"nested-too-deep", ORW_UNSOUND, "flatten some of the control flow"};
static const orw_problem outer_output = {"outer-value-as-output", ORW_INVALID,
                                         "pass it through an Identity node inside the subgraph"};
static const orw_problem shadowed = {"shadowed-input", ORW_TOLERATED,
                                     "rename one of them, as tools disagree about which is meant"};

typedef struct binding {
    void **slot;
    void *hidden;
} binding;

typedef struct scopes {
    orw_checker *checker;
    void (*visit)(orw_checker *, const orw_node *);
    ORW_VEC(binding) bindings; /* a name's slot holds the value that it means now */
    orw_map disorders;         /* a graph that is out of order to whether it can be sorted */
} scopes;

static const orw_value *visible(const orw_value *value)
{
    return *orw_name_slot(value->name);
}

static void bind(scopes *walk, orw_value *value)
{
    void **slot = orw_name_slot(value->name);
    ORW_PUSH(walk->checker->arena, &walk->bindings, (binding){slot, *slot});
    *slot = value;
}

static void unbind_to(scopes *walk, size_t count)
{
    while (walk->bindings.count > count) {
        binding last = walk->bindings.items[--walk->bindings.count];
        *last.slot = last.hidden;
    }
}

static const char *definition_of(const scopes *walk, const orw_value *value)
{
    if (value->is_input || !value->producer) {
        if (value->is_input) {
            return "an input";
        }
        return "an initializer";
    }
    return orw_format(walk->checker->arena, "an output of %s", orw_node_label(walk->checker->arena, value->producer));
}

static void define_given(scopes *walk, const orw_graph *graph, orw_value *value, const char *role)
{
    const orw_value *other = visible(value);
    if (other && other->graph == graph) {
        orw_flag_graph(walk->checker, &defined_twice, graph, "has %s '%s', which is already %s", role, value->name,
                       definition_of(walk, other));
        return;
    }
    if (other) {
        orw_flag_graph(walk->checker, &shadowed, graph, "has %s '%s', which hides %s in an outer graph", role,
                       value->name, definition_of(walk, other));
    }
    bind(walk, value);
}

static void define_output(scopes *walk, const orw_node *node, orw_value *value)
{
    const orw_value *other = visible(value);
    bool is_outer = other && other->graph != node->graph;
    if (other) {
        orw_flag_node(walk->checker, &defined_twice, node, "defines '%s', which is already %s%s", value->name,
                      definition_of(walk, other), is_outer ? " in an outer graph" : "");
    }
    if (!other || is_outer) {
        bind(walk, value);
    }
}

static void suggest_visible(const scopes *walk, orw_diag *diag, const orw_value *value)
{
    orw_nearest nearest = {.typed = value->name};
    for (size_t i = 0; diag && i < walk->bindings.count; i++) {
        const orw_value *bound = *walk->bindings.items[i].slot;
        orw_nearest_offer(&nearest, bound->name);
    }
    orw_advise_name(diag, nearest.best);
}

/* Reports the cycle when first asked. */
static bool has_cycle(scopes *walk, const orw_graph *graph)
{
    void **sortable = orw_map_slot_pointer(walk->checker->arena, &walk->disorders, graph);
    if (!*sortable) {
        orw_nodes order;
        bool *answer = ORW_NEW(walk->checker->arena, bool);
        *answer = orw_graph_order(&order, walk->checker->arena, graph, walk->checker->diags) == ORW_OK;
        *sortable = answer;
    }
    return !*(bool *)*sortable;
}

static void check_read(scopes *walk, const orw_node *node, const orw_value *value)
{
    if (!value || visible(value) == value) {
        return;
    }
    const orw_node *producer = value->producer;
    if (!producer || !orw_node_within(node, producer->graph)) {
        const char *scope = orw_value_is_defined(value) ? " in its scope" : "";
        suggest_visible(
            walk,
            orw_flag_node(walk->checker, &undefined, node, "reads '%s', which nothing defines%s", value->name, scope),
            value);
    } else if (!visible(value) && !has_cycle(walk, producer->graph)) {
        orw_flag_node(walk->checker, &unsorted, node, "reads '%s' before %s defines it", value->name,
                      orw_node_label(walk->checker->arena, producer));
    }
}

static void check_output(scopes *walk, const orw_graph *graph, const orw_value *value)
{
    if (!value || !orw_value_is_defined(value)) {
        orw_diag *diag = orw_flag_graph(walk->checker, &undefined, graph, "has output '%s', which nothing defines",
                                        value ? value->name : "");
        if (value) {
            suggest_visible(walk, diag, value);
        }
    } else if (value->graph != graph) {
        orw_flag_graph(walk->checker, &outer_output, graph, "has output '%s', which belongs to another graph",
                       value->name);
    }
}

static void check_graph(scopes *walk, const orw_graph *graph, int depth);

static void check_node(scopes *walk, const orw_node *node, int depth)
{
    for (size_t i = 0; i < node->input_count; i++) {
        check_read(walk, node, node->inputs[i].value);
    }
    for (size_t i = 0; orw_node_subgraph(node, i); i++) {
        if (depth == ORW_MAX_NESTING) {
            orw_flag_graph(walk->checker, &too_deep, NULL, "nests subgraphs more than %d deep", ORW_MAX_NESTING);
        } else {
            check_graph(walk, orw_node_subgraph(node, i), depth + 1);
        }
    }
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i]) {
            define_output(walk, node, node->outputs[i]);
        }
    }
}

static void check_graph(scopes *walk, const orw_graph *graph, int depth)
{
    size_t outer = walk->bindings.count;
    ORW_PUSH(walk->checker->arena, &walk->checker->graphs, graph);
    for (size_t i = 0; i < graph->inputs.count; i++) {
        define_given(walk, graph, graph->inputs.items[i]->use.value, "input");
    }
    for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        if (!value->is_input) {
            define_given(walk, graph, value, "initializer");
        }
    }
    for (const orw_node *node = graph->first; node; node = orw_node_step(node)) {
        walk->visit(walk->checker, node);
        check_node(walk, node, depth);
    }
    for (size_t i = 0; i < graph->outputs.count; i++) {
        check_output(walk, graph, graph->outputs.items[i]->use.value);
    }
    unbind_to(walk, outer);
}

void orw_check_scopes(orw_checker *checker, void (*visit)(orw_checker *, const orw_node *))
{
    scopes walk = {.checker = checker, .visit = visit};
    ORW_EXPECT(checker->arena, &walk.bindings, orw_graph_usual_value_count(checker->model->graph));
    check_graph(&walk, checker->model->graph, 0);
    for (const orw_function *function = checker->model->first_function; function; function = function->next) {
        check_graph(&walk, function->body, 0);
    }
    assert(walk.bindings.count == 0); /* every name's slot is free again */
}

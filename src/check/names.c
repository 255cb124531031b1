/* Checks that what must have a name has one, in UTF-8, and that nodes do not share theirs. */
#include "check/checker.h"

#include "base/escape.h"
#include "ir/names.h"

#include <assert.h>
#include <string.h>

static const orw_problem missing_name = {"missing-name", ORW_INVALID, "give it a name"};
static const orw_problem named_twice = {"duplicate-node-name", ORW_INVALID, "`onnxrw check --fix` renames the node"};
static const orw_problem not_utf8 = {"invalid-utf8", ORW_TOLERATED, "rename it; onnx's own tools refuse such text"};

orw_nodes orw_nodes_named_twice(orw_arena *arena, const orw_graph *graph)
{
    orw_nodes later = {0};
    bool are_distinct = graph->model->shared_node_names == 0;
    if (are_distinct && !ORW_CHECK_INVARIANTS) {
        return later;
    }
    void ***taken = ORW_ARRAY(arena, void **, graph->node_count);
    size_t count = 0;
    for (orw_node *node = graph->first; node; node = orw_node_step(node)) {
        void **slot = *node->name ? orw_name_slot(node->name) : NULL;
        if (slot && *slot) {
            ORW_PUSH(arena, &later, node);
        } else if (slot) {
            *slot = node;
            taken[count++] = slot;
        }
    }
    while (count > 0) {
        *taken[--count] = NULL;
    }
    assert(!are_distinct || later.count == 0);
    return later;
}

static bool is_utf8(const char *text)
{
    while ((signed char)*text > 0) {
        text++;
    }
    for (size_t left = *text ? strlen(text) : 0, length; left > 0; left -= length, text += length) {
        length = orw_utf8_decode(text, left, &(uint32_t){0});
        if (length == 0) {
            return false;
        }
    }
    return true;
}

void orw_check_text(orw_checker *checker, const orw_graph *graph, const char *what, const char *text)
{
    if (text && !is_utf8(text)) {
        orw_flag_graph(checker, &not_utf8, graph, "has %s that is not UTF-8: '%.80s'", what, text);
    }
}

static void check_interned(orw_checker *checker, const orw_graph *graph, const char *name)
{
    if (*name && !orw_name_of(name)->is_ascii) {
        orw_check_text(checker, graph, "a name", name);
    }
}

static void check_value_name(orw_checker *checker, const orw_graph *graph, const orw_value *value, const char *role)
{
    if (!*value->name) {
        orw_flag_graph(checker, &missing_name, graph, "has %s without a name", role);
    }
    check_interned(checker, graph, value->name);
}

static void check_graph_name(orw_checker *checker, const orw_graph *graph)
{
    if (graph->function && !graph->parent && !*graph->function->name) {
        orw_flag_graph(checker, &missing_name, NULL, "has a function without a name");
    } else if (!*graph->name && (graph != checker->model->graph || !orw_graph_is_missing(graph))) {
        orw_advise(orw_flag_graph(checker, &missing_name, graph, "has no name"), "`onnxrw check --fix` gives it one");
    }
    orw_check_text(checker, graph, "a name", graph->name);
}

void orw_check_node_names(orw_checker *checker, const orw_node *node)
{
    if (!*node->op_type) {
        orw_flag_node(checker, &missing_name, node, "names no operator");
    }
    check_interned(checker, node->graph, node->name);
    for (size_t i = 0; i < node->output_count; i++) {
        check_interned(checker, node->graph, node->outputs[i] ? node->outputs[i]->name : "");
    }
}

void orw_check_graph_names(orw_checker *checker, const orw_graph *graph)
{
    check_graph_name(checker, graph);
    for (size_t i = 0; i < graph->inputs.count; i++) {
        check_value_name(checker, graph, graph->inputs.items[i]->use.value, "an input");
    }
    for (const orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        check_value_name(checker, graph, value, "an initializer");
    }
    orw_nodes later = orw_nodes_named_twice(checker->arena, graph);
    for (size_t i = 0; i < later.count; i++) {
        orw_flag_node(checker, &named_twice, later.items[i], "has the name of an earlier node in its graph");
    }
}

/* Checks that the subgraphs of control-flow operators fit their nodes. */
#include "check/checker.h"

#include "base/escape.h"

static const orw_problem signature = {"wrong-subgraph-signature", ORW_INVALID, NULL};

/* One subgraph under inspection. */
typedef struct fit {
    orw_checker *checker;
    const orw_node *node;
    const orw_body *body;
    const orw_graph *graph;
} fit;

static const orw_graph *graph_named(const orw_node *node, const char *name)
{
    const orw_attribute *attribute = orw_node_attribute(node, name);
    if (!attribute) {
        return NULL;
    }
    return attribute->graph;
}

static bool check_count(const fit *subgraph, const char *side, size_t count, size_t wanted)
{
    if (count != wanted) {
        orw_advise(orw_flag_graph(subgraph->checker, &signature, subgraph->graph,
                                  "has %zu %s%s, but its %s node calls for %zu", count, side, orw_plural(count),
                                  subgraph->node->op_type, wanted),
                   "%s", subgraph->body->help);
    }
    return count == wanted;
}

static bool check_counts(const fit *subgraph)
{
    size_t wanted = subgraph->node->input_count - (size_t)subgraph->body->skipped_inputs;
    size_t inputs = subgraph->graph->inputs.count;
    /* At IR version 3 a subgraph lists its initializers after its real inputs. */
    while (inputs > wanted && subgraph->graph->inputs.items[inputs - 1]->use.value->is_initializer) {
        inputs--;
    }
    bool fine = check_count(subgraph, "input", inputs, wanted);
    return check_count(subgraph, "output", subgraph->graph->outputs.count,
                       subgraph->node->output_count + (size_t)subgraph->body->extra_outputs) &&
           fine;
}

static const orw_type *type_of(const orw_declaration *declaration)
{
    const orw_value *value = declaration->use.value;
    bool prefers_declared = declaration->role == ORW_DECLARES_INPUT && declaration->type;
    if (value && !prefers_declared) {
        return value->type;
    }
    return declaration->type;
}

/* Runtimes let a loop carry an optional in, and its content out. */
static const orw_type *unwrapped(const orw_type *type)
{
    if (type && type->kind == ORW_TYPE_OPTIONAL) {
        return type->element;
    }
    return type;
}

static bool check_type(const fit *subgraph, const orw_declaration *declaration, const orw_type *wanted,
                       const char *source)
{
    const orw_type *type = type_of(declaration);
    if (!orw_element_types_differ(unwrapped(type), unwrapped(wanted))) {
        return true;
    }
    orw_arena *arena = subgraph->checker->arena;
    orw_advise(orw_flag_graph(subgraph->checker, &signature, subgraph->graph, "has %s as %s '%s', but %s is %s",
                              orw_describe_elements(arena, type),
                              declaration->role == ORW_DECLARES_INPUT ? "input" : "output",
                              declaration->use.value ? declaration->use.value->name : "", source,
                              orw_describe_elements(arena, wanted)),
               "give both the same type");
    return false;
}

static bool check_carried(const fit *subgraph, size_t first_input, size_t first_output, size_t count)
{
    if (first_output + count > subgraph->graph->outputs.count) {
        return check_count(subgraph, "output", subgraph->graph->outputs.count, first_output + count);
    }
    bool fine = true;
    for (size_t i = 0; i < count; i++) {
        const orw_value *initial =
            orw_node_input(subgraph->node, first_input + i + (size_t)subgraph->body->skipped_inputs);
        const orw_type *type = initial ? initial->type : NULL;
        fine &= check_type(subgraph, subgraph->graph->inputs.items[first_input + i], type, "the initial value") &&
                check_type(subgraph, subgraph->graph->outputs.items[first_output + i], type, "the initial value");
    }
    return fine;
}

static bool check_loop(const fit *subgraph)
{
    static const orw_type step = {.dtype = ORW_INT64, .rank = ORW_UNKNOWN};
    static const orw_type condition = {.dtype = ORW_BOOL, .rank = ORW_UNKNOWN};
    return check_type(subgraph, subgraph->graph->inputs.items[0], &step, "a step number") &&
           check_type(subgraph, subgraph->graph->inputs.items[1], &condition, "a condition") &&
           check_type(subgraph, subgraph->graph->outputs.items[0], &condition, "a condition") &&
           check_carried(subgraph, 2, 1, subgraph->node->input_count - 2);
}

static bool check_scan(const fit *subgraph)
{
    const orw_attribute *scanned = orw_node_attribute(subgraph->node, "num_scan_inputs");
    int64_t inputs = (int64_t)subgraph->node->input_count - subgraph->body->skipped_inputs;
    if (!scanned || scanned->reference) {
        return true;
    }
    if (scanned->i < 1 || scanned->i > inputs) {
        orw_advise(orw_flag_node(subgraph->checker, &signature, subgraph->node,
                                 "has a num_scan_inputs that is not from 1 to %d", (int)inputs),
                   "%s", subgraph->body->help);
        return false;
    }
    return check_carried(subgraph, 0, 0, (size_t)(inputs - scanned->i));
}

static bool check_branches(const fit *subgraph)
{
    const orw_graph *first = graph_named(subgraph->node, "then_branch");
    bool fine = true;
    for (size_t i = 0; first && i < first->outputs.count && i < subgraph->graph->outputs.count; i++) {
        fine &= check_type(subgraph, subgraph->graph->outputs.items[i], type_of(first->outputs.items[i]),
                           "that of then_branch");
    }
    return fine;
}

static bool check_fit(const fit *subgraph)
{
    if (!check_counts(subgraph)) {
        return false;
    }
    switch (subgraph->body->kind) {
    case ORW_BODY_BRANCH:
        return check_branches(subgraph);
    case ORW_BODY_LOOP:
        return check_loop(subgraph);
    case ORW_BODY_SCAN:
        return check_scan(subgraph);
    default:
        return true;
    }
}

bool orw_check_subgraphs(orw_checker *checker, const orw_node *node, const orw_schema *schema)
{
    bool fine = true;
    const orw_graph *done = NULL;
    for (const orw_body *body = orw_operator_row(schema->op)->bodies; body && body->attribute; body++) {
        const orw_graph *graph = graph_named(node, body->attribute);
        if (graph && graph != done && schema->since >= body->since) {
            fine &= check_fit(&(fit){checker, node, body, graph});
            done = graph;
        }
    }
    return fine;
}

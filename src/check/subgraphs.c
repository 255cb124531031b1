/* Checks that the subgraphs of control-flow operators fit their nodes. */
#include "check/checker.h"

#include "base/escape.h"

static const orw_problem signature = {"wrong-subgraph-signature", ORW_INVALID, NULL};

typedef struct layout {
    const char *op_type, *attribute;
    int since;
    int skipped_inputs; /* of the node, which the subgraph does not get */
    int extra_outputs;  /* of the subgraph, before those that the node gives */
    const char *help;
} layout;

static const char branch_help[] = "a branch has no inputs, and the node's outputs";
static const char scan_help[] = "the body has the node's state and scan inputs, and the node's outputs";

/* An operator's rows are newest first. */
static const layout layouts[] = {
    {"If", "then_branch", 1, 1, 0, branch_help},
    {"If", "else_branch", 1, 1, 0, branch_help},
    {"Loop", "body", 1, 0, 1,
     "the body maps (int64 step, bool go, carried values) to (bool go, carried values, values to stack)"},
    {"Scan", "body", 9, 0, 0, scan_help},
    {"Scan", "body", 8, 1, 0, scan_help},
    {"SequenceMap", "body", 17, 0, 0, "the body has one input and one output for each of the node's"},
};

/* One subgraph under inspection. */
typedef struct fit {
    orw_checker *checker;
    const orw_node *node;
    const layout *layout;
    const orw_graph *graph;
} fit;

static const orw_graph *graph_named(const orw_node *node, const char *name)
{
    const orw_attribute *attribute = orw_node_attribute(node, name);
    return attribute ? attribute->graph : NULL;
}

static bool check_count(const fit *f, const char *side, size_t count, size_t wanted)
{
    if (count != wanted) {
        orw_advise(orw_flag_graph(f->checker, &signature, f->graph, "has %zu %s%s, but its %s node calls for %zu",
                                  count, side, orw_plural(count), f->node->op_type, wanted),
                   "%s", f->layout->help);
    }
    return count == wanted;
}

static bool check_counts(const fit *f)
{
    size_t wanted = f->node->input_count - (size_t)f->layout->skipped_inputs;
    size_t inputs = f->graph->inputs.count;
    /* At IR version 3 a subgraph lists its initializers after its real inputs. */
    while (inputs > wanted && f->graph->inputs.items[inputs - 1]->use.value->is_initializer) {
        inputs--;
    }
    bool fine = check_count(f, "input", inputs, wanted);
    return check_count(f, "output", f->graph->outputs.count,
                       f->node->output_count + (size_t)f->layout->extra_outputs) &&
           fine;
}

static const orw_type *type_of(const orw_declaration *declaration)
{
    const orw_value *value = declaration->use.value;
    bool prefers_declared = declaration->role == ORW_DECLARES_INPUT && declaration->type;
    return value && !prefers_declared ? value->type : declaration->type;
}

/* Runtimes let a loop carry an optional in, and its content out. */
static const orw_type *unwrapped(const orw_type *type)
{
    return type && type->kind == ORW_TYPE_OPTIONAL ? type->element : type;
}

static bool check_type(const fit *f, const orw_declaration *declaration, const orw_type *wanted, const char *source)
{
    const orw_type *type = type_of(declaration);
    if (!orw_element_types_differ(unwrapped(type), unwrapped(wanted))) {
        return true;
    }
    orw_arena *arena = f->checker->arena;
    orw_advise(orw_flag_graph(f->checker, &signature, f->graph, "has %s as %s '%s', but %s is %s",
                              orw_describe_elements(arena, type),
                              declaration->role == ORW_DECLARES_INPUT ? "input" : "output",
                              declaration->use.value ? declaration->use.value->name : "", source,
                              orw_describe_elements(arena, wanted)),
               "give both the same type");
    return false;
}

static bool check_carried(const fit *f, size_t first_input, size_t first_output, size_t count)
{
    if (first_output + count > f->graph->outputs.count) {
        return check_count(f, "output", f->graph->outputs.count, first_output + count);
    }
    bool fine = true;
    for (size_t i = 0; i < count; i++) {
        const orw_value *initial = orw_node_input(f->node, first_input + i + (size_t)f->layout->skipped_inputs);
        const orw_type *type = initial ? initial->type : NULL;
        fine &= check_type(f, f->graph->inputs.items[first_input + i], type, "the initial value") &&
                check_type(f, f->graph->outputs.items[first_output + i], type, "the initial value");
    }
    return fine;
}

static bool check_loop(const fit *f)
{
    static const orw_type step = {.dtype = ORW_INT64, .rank = ORW_UNKNOWN};
    static const orw_type condition = {.dtype = ORW_BOOL, .rank = ORW_UNKNOWN};
    return check_type(f, f->graph->inputs.items[0], &step, "a step number") &&
           check_type(f, f->graph->inputs.items[1], &condition, "a condition") &&
           check_type(f, f->graph->outputs.items[0], &condition, "a condition") &&
           check_carried(f, 2, 1, f->node->input_count - 2);
}

static bool check_scan(const fit *f)
{
    const orw_attribute *scanned = orw_node_attribute(f->node, "num_scan_inputs");
    int64_t inputs = (int64_t)f->node->input_count - f->layout->skipped_inputs;
    if (!scanned || scanned->reference) {
        return true;
    }
    if (scanned->i < 1 || scanned->i > inputs) {
        orw_advise(orw_flag_node(f->checker, &signature, f->node, "has a num_scan_inputs that is not from 1 to %d",
                                 (int)inputs),
                   "%s", f->layout->help);
        return false;
    }
    return check_carried(f, 0, 0, (size_t)(inputs - scanned->i));
}

static bool check_branches(const fit *f)
{
    const orw_graph *first = graph_named(f->node, "then_branch");
    bool fine = true;
    for (size_t i = 0; first && i < first->outputs.count && i < f->graph->outputs.count; i++) {
        fine &= check_type(f, f->graph->outputs.items[i], type_of(first->outputs.items[i]), "that of then_branch");
    }
    return fine;
}

static bool check_fit(const fit *f)
{
    if (!check_counts(f)) {
        return false;
    }
    if (orw_node_is(f->node, "Loop")) {
        return check_loop(f);
    }
    return orw_node_is(f->node, "Scan") ? check_scan(f) : !orw_node_is(f->node, "If") || check_branches(f);
}

bool orw_check_subgraphs(orw_checker *checker, const orw_node *node, const orw_schema *schema)
{
    bool fine = true;
    const orw_graph *done = NULL;
    for (size_t i = 0; i < ORW_COUNT(layouts) && orw_node_subgraph(node, 0); i++) {
        const layout *row = &layouts[i];
        const orw_graph *graph = orw_node_is(node, row->op_type) ? graph_named(node, row->attribute) : NULL;
        if (graph && graph != done && schema->since >= row->since) {
            fine &= check_fit(&(fit){checker, node, row, graph});
            done = graph;
        }
    }
    return fine;
}

/* The `tap` action. */
#include "pass/tap.h"

#include "infer/infer.h"
#include "pass/hook_tap.h"

enum {
    NOTED_TAPS = 8
};

typedef enum obstacle {
    NESTED,
    UNTYPED,
    UNRANKED,
    NO_OBSTACLE
} obstacle;

static const struct {
    const char *code, *problem, *help;
} obstacles[NO_OBSTACLE] = {
    {"tap-nested", "is inside a subgraph or function, which the model's outputs cannot reach",
     "`onnxrw hook --side outputs` works there, and `onnxrw run` then shows the value"},
    {"tap-untyped", "has a type that cannot be inferred", "`onnxrw hook --side outputs` needs no type"},
    {"tap-unranked", "has a rank that cannot be inferred",
     "a value that `--value` names exactly becomes an output without a shape, which only the onnx checker rejects"},
};

typedef struct tapper {
    orw_action_call *call;
    orw_arena *arena;
    orw_selector selector;
    orw_diag *reports[NO_OBSTACLE]; /* the first of each kind, which counts the others */
    orw_values left_out;
    size_t tapped, already;
    bool refused;
} tapper;

static obstacle obstacle_of(const orw_value *value)
{
    if (value->graph != value->graph->model->graph) {
        return NESTED;
    }
    const orw_type *type = value->type;
    while (type && type->element) {
        type = type->element;
    }
    if (!type || orw_type_dtype(type) == ORW_UNDEFINED) {
        return UNTYPED;
    }
    return value->type == type && type->rank < 0 ? UNRANKED : NO_OBSTACLE;
}

static bool is_wanted(const tapper *t, const orw_value *value)
{
    for (size_t i = 0; i < t->selector.values.count; i++) {
        const char *entry = t->selector.values.items[i];
        if (orw_glob_matches(entry, value->name)) {
            return true;
        }
    }
    return t->selector.values.count == 0;
}

/* Names repeat between scopes, so a name means the main graph's node or value if there is one. */
static bool is_asked_by_name(const tapper *t, const orw_value *value)
{
    return obstacle_of(value) != NESTED &&
           (orw_strings_have(&t->selector.values, value->name) ||
            orw_strings_have(&t->selector.nodes, orw_node_label(t->arena, value->producer)));
}

static void report(tapper *t, const orw_value *value, orw_severity severity, const char *outcome)
{
    obstacle kind = obstacle_of(value);
    if (t->reports[kind] && t->reports[kind]->severity == severity) {
        t->reports[kind]->repeats++;
        return;
    }
    t->reports[kind] = orw_node_report(t->call->context->diags, severity, obstacles[kind].code, value->producer,
                                       "gives '%s', which %s%s", value->name, obstacles[kind].problem, outcome);
    orw_diag_help(t->reports[kind], "%s", obstacles[kind].help);
    t->refused |= severity == ORW_ERROR;
}

static void add_output(tapper *t, orw_value *value)
{
    orw_graph_add_output(value->graph, value, orw_type_public(value->graph->arena, value->type));
    if (++t->tapped <= NOTED_TAPS) {
        orw_note(t->call->context->diags, t->call->rule, "%s: %s %s is now an output",
                 orw_node_path(t->arena, value->producer), orw_type_describe(t->arena, value->type), value->name);
    }
}

static void tap_value(tapper *t, orw_value *value)
{
    obstacle kind = obstacle_of(value);
    if (kind != NESTED && orw_value_is_output(value)) {
        t->already++;
    } else if (kind == NO_OBSTACLE) {
        add_output(t, value);
    } else if (!is_asked_by_name(t, value)) {
        ORW_PUSH(t->arena, &t->left_out, value);
    } else if (kind == UNRANKED) {
        report(t, value, ORW_WARNING, "");
        add_output(t, value);
    } else {
        report(t, value, ORW_ERROR, "");
    }
}

static orw_status summarise(tapper *t)
{
    orw_diags *diags = t->call->context->diags;
    bool has_result = t->tapped + t->already > 0;
    if (t->tapped > NOTED_TAPS) {
        orw_note(diags, t->call->rule, "and %zu more, %zu new outputs in all", t->tapped - NOTED_TAPS, t->tapped);
    }
    if (t->already > 0) {
        orw_note(diags, t->call->rule, "%zu %s already", t->already,
                 t->already == 1 ? "value is an output" : "values are outputs");
    }
    for (size_t i = 0; i < t->left_out.count; i++) {
        report(t, t->left_out.items[i], has_result ? ORW_WARNING : ORW_ERROR, has_result ? "; it is left out" : "");
    }
    return t->refused ? ORW_REFUSED : ORW_OK;
}

static orw_status tap_selection(tapper *t)
{
    orw_nodes nodes;
    ORW_TRY(orw_nodes_to_watch(&nodes, t->arena, t->call));
    orw_infer_model(t->call->model);
    for (size_t i = 0; i < nodes.count; i++) {
        size_t before = t->tapped;
        for (size_t k = 0; k < nodes.items[i]->output_count; k++) {
            orw_value *value = nodes.items[i]->outputs[k];
            if (value && is_wanted(t, value)) {
                tap_value(t, value);
            }
        }
        t->call->count += t->tapped > before;
    }
    return summarise(t);
}

static orw_status run_tap(orw_action_call *call)
{
    tapper t = {.call = call, .arena = orw_arena_new(call->context->arena)};
    if (call->selector) {
        t.selector = *call->selector;
    }
    orw_status status = tap_selection(&t);
    orw_arena_free(t.arena);
    return status;
}

static const char *const keys[] = {NULL};

const orw_action orw_action_tap = {.name = "tap", .keys = keys, .selects_itself = true, .run = run_tap};

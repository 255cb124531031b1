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
    if (value->type == type && type->rank < 0) {
        return UNRANKED;
    }
    return NO_OBSTACLE;
}

static bool is_wanted(const tapper *tapping, const orw_value *value)
{
    for (size_t i = 0; i < tapping->selector.values.count; i++) {
        const char *entry = tapping->selector.values.items[i];
        if (orw_glob_matches(entry, value->name)) {
            return true;
        }
    }
    return tapping->selector.values.count == 0;
}

/* Names repeat between scopes, so a name means the main graph's node or value if there is one. */
static bool is_asked_by_name(const tapper *tapping, const orw_value *value)
{
    return obstacle_of(value) != NESTED &&
           (orw_strings_have(&tapping->selector.values, value->name) ||
            orw_strings_have(&tapping->selector.nodes, orw_node_label(tapping->arena, value->producer)));
}

static void report(tapper *tapping, const orw_value *value, orw_severity severity, const char *outcome)
{
    obstacle kind = obstacle_of(value);
    if (tapping->reports[kind] && tapping->reports[kind]->severity == severity) {
        tapping->reports[kind]->repeats++;
        return;
    }
    tapping->reports[kind] =
        orw_node_report(tapping->call->context->diags, severity, obstacles[kind].code, value->producer,
                        "gives '%s', which %s%s", value->name, obstacles[kind].problem, outcome);
    orw_diag_help(tapping->reports[kind], "%s", obstacles[kind].help);
    tapping->refused |= severity == ORW_ERROR;
}

static void add_output(tapper *tapping, orw_value *value)
{
    orw_graph_add_output(value->graph, value, orw_type_public(value->graph->arena, value->type));
    if (++tapping->tapped <= NOTED_TAPS) {
        orw_note(tapping->call->context->diags, tapping->call->rule, "%s: %s %s is now an output",
                 orw_node_path(tapping->arena, value->producer), orw_type_describe(tapping->arena, value->type),
                 value->name);
    }
}

static void tap_value(tapper *tapping, orw_value *value)
{
    obstacle kind = obstacle_of(value);
    if (kind != NESTED && orw_value_is_output(value)) {
        tapping->already++;
    } else if (kind == NO_OBSTACLE) {
        add_output(tapping, value);
    } else if (!is_asked_by_name(tapping, value)) {
        ORW_PUSH(tapping->arena, &tapping->left_out, value);
    } else if (kind == UNRANKED) {
        report(tapping, value, ORW_WARNING, "");
        add_output(tapping, value);
    } else {
        report(tapping, value, ORW_ERROR, "");
    }
}

static orw_status summarise(tapper *tapping)
{
    orw_diags *diags = tapping->call->context->diags;
    bool has_result = tapping->tapped + tapping->already > 0;
    if (tapping->tapped > NOTED_TAPS) {
        orw_note(diags, tapping->call->rule, "and %zu more, %zu new outputs in all", tapping->tapped - NOTED_TAPS,
                 tapping->tapped);
    }
    if (tapping->already > 0) {
        orw_note(diags, tapping->call->rule, "%zu %s already", tapping->already,
                 tapping->already == 1 ? "value is an output" : "values are outputs");
    }
    for (size_t i = 0; i < tapping->left_out.count; i++) {
        report(tapping, tapping->left_out.items[i], has_result ? ORW_WARNING : ORW_ERROR,
               has_result ? "; it is left out" : "");
    }
    return tapping->refused ? ORW_REFUSED : ORW_OK;
}

static orw_status tap_selection(tapper *tapping)
{
    orw_nodes nodes;
    ORW_TRY(orw_nodes_to_watch(&nodes, tapping->arena, tapping->call));
    orw_infer_model(tapping->call->model);
    for (size_t i = 0; i < nodes.count; i++) {
        size_t before = tapping->tapped;
        for (size_t k = 0; k < nodes.items[i]->output_count; k++) {
            orw_value *value = nodes.items[i]->outputs[k];
            if (value && is_wanted(tapping, value)) {
                tap_value(tapping, value);
            }
        }
        tapping->call->count += tapping->tapped > before;
    }
    return summarise(tapping);
}

static orw_status run_tap(orw_action_call *call)
{
    tapper tapping = {.call = call, .arena = orw_arena_new(call->context->arena)};
    if (call->selector) {
        tapping.selector = *call->selector;
    }
    orw_status status = tap_selection(&tapping);
    orw_arena_free(tapping.arena);
    return status;
}

static const char *const keys[] = {NULL};

const orw_action orw_action_tap = {.name = "tap", .keys = keys, .selects_itself = true, .run = run_tap};

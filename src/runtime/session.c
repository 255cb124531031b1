/* Hands a model to the runtime through a temporary folder, and runs it. */
#include "runtime/session.h"

#include "check/check.h"
#include "io/io.h"
#include "ir/walk.h"
#include "runtime/folder.h"
#include "runtime/watch.h"
#include "schema/traits.h"

#include <string.h>
#include <unistd.h>

struct orw_session {
    const orw_run_options *settings;
    const char *path; /* for diagnostics */
    orw_watcher watcher;
    orw_ort handle;
    orw_strings outputs;
};

static bool draws(const orw_node *node)
{
    const orw_schema *schema = orw_node_schema(node);
    bool is_idle_dropout = orw_node_is(node, "Dropout") && !orw_node_input(node, 2);
    return schema && orw_operator_is(schema->op, ORW_RANDOM) && !is_idle_dropout;
}

const orw_node *orw_first_drawing_node(const orw_model *model)
{
    const orw_node *node = orw_model_first(model);
    while (node && !draws(node)) {
        node = orw_model_next(node);
    }
    return node;
}

/* The nth random node of any model gets the same seed, so that models which draw in the same order can be compared. */
static void seed_random_nodes(orw_model *model, uint64_t seed)
{
    int64_t next = (int64_t)(seed % 1000) * 1000;
    for (orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        const orw_attribute_spec *spec = draws(node) ? orw_schema_attribute(orw_node_schema(node), "seed") : NULL;
        if (spec && !orw_node_attribute(node, "seed")) {
            orw_attribute attribute = {.name = "seed", .type = spec->value.type, .i = ++next};
            if (attribute.type == ORW_ATTRIBUTE_FLOAT) {
                attribute.f = (float)next;
            }
            orw_node_set_attribute(node, &attribute);
        }
    }
}

/* The runtime finds the type of an output that has none. */
static void expose_if_wanted(orw_graph *graph, orw_value *value, const orw_map *wanted)
{
    if (value && orw_map_get(wanted, value->name) && !orw_value_is_output(value)) {
        orw_graph_add_output(graph, value, NULL);
    }
}

static void expose(orw_arena *scratch, orw_graph *graph, const orw_strings *names)
{
    orw_map wanted = {0};
    for (size_t i = 0; names && i < names->count; i++) {
        *orw_map_slot(scratch, &wanted, names->items[i]) = graph;
    }
    for (size_t i = 0; i < graph->inputs.count; i++) {
        expose_if_wanted(graph, graph->inputs.items[i]->use.value, &wanted);
    }
    for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        expose_if_wanted(graph, value, &wanted);
    }
    for (const orw_node *node = graph->first; node; node = node->next) {
        for (size_t i = 0; i < node->output_count; i++) {
            expose_if_wanted(graph, node->outputs[i], &wanted);
        }
    }
}

static orw_status copy_through(orw_model **out, orw_arena *arena, orw_model *model, const char *path, orw_diags *diags)
{
    ORW_TRY(orw_write_binary(model, path, ORW_DATA_AS_IS, diags));
    ORW_TRY(orw_read_binary(out, arena, path, diags));
    (*out)->path = orw_strdup(arena, model->path);
    return ORW_OK;
}

/* Leaves the path of a file for the runtime in `path`. The edits go to a copy that is read back. */
static orw_status stage(const char **path, orw_session *session, orw_arena *scratch, orw_model *model,
                        const orw_strings *exposed, orw_diags *diags)
{
    const char *place;
    orw_model *copy;
    ORW_TRY(orw_temporary_folder(&place, scratch, diags));
    *path = orw_format(scratch, "%s/model.onnx", place);
    ORW_TRY(copy_through(&copy, scratch, model, *path, diags));
    uint64_t edits = copy->edits;
    ORW_TRY(orw_watch_hooks(&session->watcher, copy, diags));
    seed_random_nodes(copy, session->settings->seed);
    expose(scratch, copy->graph, exposed);
    for (size_t i = 0; i < copy->graph->outputs.count; i++) {
        const orw_value *output = copy->graph->outputs.items[i]->use.value;
        ORW_PUSH(session->watcher.arena, &session->outputs,
                 orw_strdup(session->watcher.arena, output ? output->name : ""));
    }
    if (copy->edits == edits) {
        return ORW_OK;
    }
    *path = orw_format(scratch, "%s/edited.onnx", place);
    return orw_write_binary(copy, *path, ORW_DATA_AS_IS, diags);
}

/* What the writer notes about a temporary file is of no interest. */
static void keep_errors(orw_diags *diags, const orw_diags *from)
{
    for (size_t i = 0; i < from->list.count; i++) {
        if (from->list.items[i]->severity == ORW_ERROR) {
            ORW_PUSH(diags->arena, &diags->list, from->list.items[i]);
            diags->errors++;
        }
    }
}

orw_status orw_temporary_copy(orw_model **out, orw_arena *arena, orw_model *model, orw_diags *diags)
{
    orw_diags all = {.arena = diags->arena};
    const char *place;
    ORW_TRY(orw_temporary_folder(&place, arena, diags));
    orw_status status = copy_through(out, arena, model, orw_format(arena, "%s/model.onnx", place), &all);
    keep_errors(diags, &all);
    return status;
}

static orw_status add_libraries(const orw_run_options *settings, orw_arena *scratch, orw_ort options, orw_diags *diags)
{
    for (size_t i = 0; i < settings->libraries.count; i++) {
        const char *name = settings->libraries.items[i];
        const char *path = access(name, F_OK) == 0 && *name != '/' ? orw_format(scratch, "./%s", name) : name;
        if (!ORW_ORT(settings->runtime, RegisterCustomOpsLibrary_V2, options, path)) {
            orw_error(diags, "bad-ops-library", name, "cannot load the operators: %s", settings->runtime->complaint);
            return ORW_FAILED;
        }
    }
    return ORW_OK;
}

static orw_status report_refusal(const orw_session *session, orw_diags *diags)
{
    const orw_runtime *runtime = session->settings->runtime;
    orw_diag *diag = orw_error(diags, "cannot-load", session->path, "ONNX Runtime %s does not load the model: %s",
                               runtime->version, runtime->complaint);
    orw_diag_help(diag, "`onnxrw check` finds faults, `onnxrw convert --opset N` lowers an opset that is too new, and "
                        "`--ops-library` adds custom operators");
    return ORW_FAILED;
}

static orw_status load(orw_session *session, orw_arena *scratch, const char *path, orw_diags *diags)
{
    orw_runtime *runtime = session->settings->runtime;
    orw_ort *options = orw_runtime_hold(session->watcher.arena, 1, runtime->api.ReleaseSessionOptions);
    if (!ORW_ORT(runtime, CreateSessionOptions, options) || !ORW_ORT(runtime, DisableCpuMemArena, *options) ||
        !ORW_ORT(runtime, SetSessionGraphOptimizationLevel, *options, ORW_ORT_NO_OPTIMISATION) ||
        !ORW_ORT(runtime, SetIntraOpNumThreads, *options, session->settings->threads) ||
        (session->watcher.watches.count > 0 && !orw_watcher_register(&session->watcher, *options))) {
        return report_refusal(session, diags);
    }
    ORW_TRY(add_libraries(session->settings, scratch, *options, diags));
    orw_ort *handle = orw_runtime_hold(session->watcher.arena, 1, runtime->api.ReleaseSession);
    if (!ORW_ORT(runtime, CreateSession, runtime->env, path, *options, handle)) {
        return report_refusal(session, diags);
    }
    session->handle = *handle;
    return ORW_OK;
}

/* The runtime takes some of these on trust, and crashes. It refuses or tolerates the other problems by itself. */
static orw_status refuse_fatal_problems(orw_model *model, orw_diags *diags)
{
    static const char *const fatal[] = {"omitted-value", "wrong-arity",       "wrong-call-arity", "recursive-function",
                                        "bad-tensor",    "wrong-tensor-size", "bad-sparse-tensor"};
    orw_diags problems = {.arena = diags->arena};
    size_t errors = diags->errors;
    orw_check_model(model, &problems);
    for (size_t i = 0; i < problems.list.count; i++) {
        for (size_t k = 0; k < ORW_COUNT(fatal); k++) {
            if (strcmp(problems.list.items[i]->code, fatal[k]) == 0) {
                ORW_PUSH(diags->arena, &diags->list, problems.list.items[i]);
                diags->errors++;
            }
        }
    }
    return diags->errors > errors ? ORW_FAILED : ORW_OK;
}

orw_status orw_session_open(orw_session **out, orw_arena *arena, orw_model *model, const orw_strings *exposed,
                            const orw_run_options *settings, orw_diags *diags)
{
    orw_session *session = *out = ORW_NEW(arena, orw_session);
    *session = (orw_session){settings, model->path, {.runtime = settings->runtime, .arena = arena}};
    ORW_TRY(refuse_fatal_problems(model, diags));
    orw_arena *scratch = orw_arena_new(arena);
    orw_diags staging = {.arena = diags->arena};
    const char *path = "";
    orw_status status = stage(&path, session, scratch, model, exposed, &staging);
    keep_errors(diags, &staging);
    status = status == ORW_OK ? load(session, scratch, path, diags) : ORW_FAILED;
    orw_arena_free(scratch);
    return status;
}

static bool execute(const orw_session *session, orw_arena *scratch, const orw_data *inputs, orw_ort *results)
{
    orw_runtime *runtime = session->settings->runtime;
    orw_ort *values = orw_runtime_hold(scratch, inputs->count, runtime->api.ReleaseValue);
    const char **names = ORW_ARRAY(scratch, const char *, inputs->count);
    for (size_t i = 0; i < inputs->count; i++) {
        names[i] = inputs->items[i].name;
        if (!orw_datum_make(&values[i], scratch, runtime, &inputs->items[i])) {
            return false;
        }
    }
    return ORW_ORT(runtime, Run, session->handle, NULL, names, values, inputs->count, session->outputs.items,
                   session->outputs.count, results);
}

const char *orw_session_run(orw_session *session, orw_arena *arena, orw_outcome *outcome)
{
    orw_runtime *runtime = session->settings->runtime;
    orw_arena *scratch = orw_arena_new(arena);
    orw_ort *results = orw_runtime_hold(scratch, session->outputs.count, runtime->api.ReleaseValue);
    outcome->outputs = outcome->hooked = (orw_data){0};
    orw_watcher_start(&session->watcher, arena, outcome->keeps_hooked ? &outcome->hooked : NULL);
    bool ran = execute(session, scratch, &outcome->inputs, results);
    if (session->watcher.status == ORW_NO_MEMORY) {
        orw_out_of_memory(arena);
    }
    for (size_t i = 0; ran && i < session->outputs.count; i++) {
        orw_datum output = {.name = orw_strdup(arena, session->outputs.items[i])};
        ran = orw_datum_read(&output, arena, runtime, results[i]);
        ORW_PUSH(arena, &outcome->outputs, output);
    }
    orw_arena_free(scratch);
    if (session->watcher.status != ORW_OK) {
        return "a hook cannot pass its value on";
    }
    return ran ? NULL : orw_strdup(arena, runtime->complaint);
}

static bool same_inputs(orw_arena *arena, const orw_data *a, const orw_data *b)
{
    for (size_t i = 0; i < a->count; i++) {
        if (!a->items[i].tensor || !orw_tensor_equal(arena, a->items[i].tensor, b->items[i].tensor)) {
            return false;
        }
    }
    return true;
}

orw_status orw_session_try(orw_session *session, orw_arena *arena, const orw_demands *demands, orw_outcome *outcome,
                           orw_recipe *recipe, orw_diags *diags)
{
    /* The last suits images, which a network halves several times. */
    static const orw_recipe recipes[] = {
        {ORW_SPREAD_USUAL, 3}, {ORW_SPREAD_ONES, 3}, {ORW_SPREAD_ONES, 1}, {ORW_SPREAD_USUAL, 32}};
    const char *problem = NULL;
    for (size_t i = 0; i < ORW_COUNT(recipes); i++) {
        orw_outcome attempt = {.keeps_hooked = outcome->keeps_hooked};
        *recipe = recipes[i];
        if (!orw_make_inputs(&attempt.inputs, arena, demands, session->settings, *recipe) ||
            (problem && same_inputs(arena, &attempt.inputs, &outcome->inputs))) {
            continue;
        }
        const char *failure = orw_session_run(session, arena, &attempt);
        if (!failure || !problem) {
            *outcome = attempt;
            problem = failure;
        }
        if (!failure) {
            return ORW_OK;
        }
    }
    orw_diag *diag = orw_error(diags, "cannot-run", session->path, "the model does not run: %s",
                               problem ? problem : "an input would be larger than 2 GiB");
    orw_diag_help(diag, "if it needs particular inputs, give `--input NAME=FILE.npy` or `--dim NAME=N`");
    return ORW_FAILED;
}

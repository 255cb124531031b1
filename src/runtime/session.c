/* Loads a model into the runtime, and runs it. */
#include "runtime/session.h"

#include "runtime/staging.h"

#include <assert.h>

struct orw_session {
    const orw_run_options *options;
    const char *path; /* for diagnostics */
    orw_watcher watcher;
    orw_ort handle;
    orw_strings outputs;
};

static orw_status add_libraries(const orw_run_options *options, orw_arena *scratch, orw_ort session_options,
                                orw_diags *diags)
{
    for (size_t i = 0; i < options->libraries.count; i++) {
        const char *name = options->libraries.items[i];
        const char *path = name;
        if (*name != '/' && orw_path_exists(name)) {
            path = orw_format(scratch, "./%s", name);
        }
        if (!ORW_ORT(options->runtime, RegisterCustomOpsLibrary_V2, session_options, path)) {
            orw_error(diags, "bad-ops-library", name, "cannot load the operators: %s", options->runtime->complaint);
            return ORW_FAILED;
        }
    }
    return ORW_OK;
}

static orw_status report_refusal(const orw_session *session, orw_diags *diags)
{
    const orw_runtime *runtime = session->options->runtime;
    orw_diag *diag = orw_error(diags, "cannot-load", session->path, "%sONNX Runtime %s does not load the model: %s",
                               session->options->is_for_rewritten ? "the original runs, but after the rewrite " : "",
                               runtime->version, runtime->complaint);
    orw_diag_help(diag, "`onnxrw check` finds faults, `onnxrw convert --opset N` lowers an opset that is too new, and "
                        "`--ops-library` adds custom operators");
    return ORW_FAILED;
}

static orw_status load(orw_session *session, orw_arena *scratch, const char *path, orw_diags *diags)
{
    orw_runtime *runtime = session->options->runtime;
    orw_ort *session_options = orw_runtime_hold(session->watcher.arena, 1, runtime->api.ReleaseSessionOptions);
    if (!ORW_ORT(runtime, CreateSessionOptions, session_options) ||
        !ORW_ORT(runtime, DisableCpuMemArena, *session_options) ||
        !ORW_ORT(runtime, SetSessionGraphOptimizationLevel, *session_options, ORW_ORT_NO_OPTIMISATION) ||
        !ORW_ORT(runtime, SetIntraOpNumThreads, *session_options, session->options->threads) ||
        (session->watcher.watches.count > 0 && !orw_watcher_register(&session->watcher, *session_options))) {
        return report_refusal(session, diags);
    }
    ORW_TRY(add_libraries(session->options, scratch, *session_options, diags));
    orw_ort *handle = orw_runtime_hold(session->watcher.arena, 1, runtime->api.ReleaseSession);
    if (!ORW_ORT(runtime, CreateSession, runtime->env, path, *session_options, handle)) {
        return report_refusal(session, diags);
    }
    session->handle = *handle;
    return ORW_OK;
}

orw_status orw_session_open(orw_session **out, orw_arena *arena, orw_model *model, const orw_strings *exposed,
                            const orw_run_options *options, orw_diags *diags)
{
    orw_session *session = ORW_NEW(arena, orw_session);
    *out = session;
    *session = (orw_session){
        options, model->path, {.runtime = options->runtime, .arena = arena, .magnitudes = options->magnitudes}};
    orw_arena *scratch = orw_arena_new(arena);
    orw_staged_model staged = {.watcher = &session->watcher};
    orw_status status = orw_stage_model(&staged, scratch, model, exposed, options, diags);
    if (status == ORW_OK) {
        session->outputs = staged.outputs;
        status = load(session, scratch, staged.path, diags);
    }
    orw_arena_free(scratch);
    return status;
}

static bool execute(const orw_session *session, orw_arena *scratch, const orw_data *inputs, orw_ort *results)
{
    orw_runtime *runtime = session->options->runtime;
    orw_ort *values = orw_runtime_hold(scratch, inputs->count, runtime->api.ReleaseValue);
    const char **names = ORW_ARRAY(scratch, const char *, inputs->count);
    for (size_t i = 0; i < inputs->count; i++) {
        names[i] = inputs->items[i].name;
        if (session->watcher.magnitudes && inputs->items[i].tensor) {
            orw_magnitudes_add(session->watcher.magnitudes, names[i], inputs->items[i].tensor);
        }
        if (!orw_datum_make(&values[i], scratch, runtime, &inputs->items[i])) {
            return false;
        }
    }
    return ORW_ORT(runtime, Run, session->handle, NULL, names, values, inputs->count, session->outputs.items,
                   session->outputs.count, results);
}

const char *orw_session_run(orw_session *session, orw_arena *arena, orw_outcome *outcome)
{
    orw_runtime *runtime = session->options->runtime;
    orw_arena *scratch = orw_arena_new(arena);
    orw_ort *results = orw_runtime_hold(scratch, session->outputs.count, runtime->api.ReleaseValue);
    outcome->outputs = (orw_data){0};
    outcome->hooked = (orw_data){0};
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
    assert(a->count == b->count);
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
        {ORW_SPREAD_USUAL, 3}, {ORW_SPREAD_USUAL, 3, .has_cache = true}, {ORW_SPREAD_ONES, 3},
        {ORW_SPREAD_ONES, 1},  {ORW_SPREAD_ONES, 1, .has_cache = true},  {ORW_SPREAD_USUAL, 32},
    };
    const char *problem = NULL;
    for (size_t i = 0; i < ORW_COUNT(recipes); i++) {
        orw_outcome attempt = {.keeps_hooked = outcome->keeps_hooked};
        *recipe = recipes[i];
        if (!orw_make_inputs(&attempt.inputs, arena, demands, session->options, *recipe) ||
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
    orw_diag_help(diag,
                  "if it needs particular inputs, give `--inputs FILE.npz`, `--input NAME=FILE.npy` or `--dim NAME=N`");
    return ORW_FAILED;
}

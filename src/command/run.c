/* The `run` command: executes a model and summarises its outputs and hooked values. */
#include "command/command.h"

#include "command/run_flags.h"
#include "os/path.h"
#include "report/results.h"
#include "runtime/save.h"
#include "runtime/session.h"

#include <string.h>

static const orw_flag flags[] = {
    ORW_RUN_FLAGS,
    {"save", 0, "DIR|FILE.npz", "write the inputs, outputs and hooked values as .npy files, or as one archive", false},
    {0},
};

static orw_data joined(orw_arena *arena, const orw_data *first, const orw_data *second)
{
    orw_data all = {0};
    for (size_t i = 0; i < first->count + second->count; i++) {
        ORW_PUSH(arena, &all, i < first->count ? first->items[i] : second->items[i - first->count]);
    }
    return all;
}

static void show(const orw_job *job, const orw_outcome *outcome)
{
    orw_arena *arena = job->context->arena;
    if (job->format != ORW_FORMAT_JSON) {
        orw_data all = joined(arena, &outcome->hooked, &outcome->outputs);
        orw_put_data(job->out, arena, &all);
        return;
    }
    orw_json json = {.out = job->out};
    orw_json_object(&json, NULL, ORW_JSON_INLINE);
    orw_json_data(&json, "inputs", &outcome->inputs);
    orw_json_data(&json, "hooked", &outcome->hooked);
    orw_json_data(&json, "outputs", &outcome->outputs);
    orw_json_end(&json);
}

/* The interface comes first, so that its files get the plain names. */
static orw_status save(const orw_job *job, const orw_outcome *outcome, const char *place)
{
    orw_strings given = orw_options_all(job->context->arena, &job->options, "input");
    for (size_t i = 0; i < given.count; i++) {
        given.items[i] = strchr(given.items[i], '=') + 1;
    }
    if (orw_options_get(&job->options, "inputs")) {
        ORW_PUSH(job->context->arena, &given, orw_options_get(&job->options, "inputs"));
    }
    if (orw_has_suffix(place, ".npz") && !orw_path_is_folder(place)) {
        return orw_save_archive(job->context->arena, outcome, place, &given, job->context->diags);
    }
    orw_data interface = joined(job->context->arena, &outcome->outputs, &outcome->inputs);
    orw_data all = joined(job->context->arena, &interface, &outcome->hooked);
    return orw_save_data(job->context->arena, &all, place, &given, job->context->diags);
}

/* What the hooks saw before a failure is shown too, since that is when it is wanted most. */
static orw_status run_session(const orw_job *job, orw_session *session, const orw_demands *demands)
{
    const char *place = orw_options_get(&job->options, "save");
    orw_outcome outcome = {.keeps_hooked = true};
    orw_recipe recipe;
    orw_status status = orw_session_try(session, job->context->arena, demands, &outcome, &recipe, job->context->diags);
    if (status == ORW_OK || outcome.hooked.count > 0) {
        show(job, &outcome);
        if (place) {
            ORW_TRY(save(job, &outcome, place));
        }
    }
    return status;
}

static orw_status run(orw_job *job)
{
    orw_diags *diags = job->context->diags;
    orw_model *model;
    orw_run_options options;
    orw_session *session;
    ORW_TRY(orw_load_model(&model, job->context, job->operands.items[0]));
    ORW_TRY(orw_run_options_read(&options, job->context->arena, &job->options, diags));
    orw_demands demands = orw_demands_of(job->context->arena, model, &options);
    ORW_TRY(orw_demands_check(&demands, model, &options, diags));
    ORW_TRY(orw_session_open(&session, orw_arena_new(job->context->arena), model, NULL, &options, diags));
    return run_session(job, session, &demands);
}

const orw_command orw_command_run = {
    .name = "run",
    .summary = "execute with ONNX Runtime, and summarise outputs and hooked values",
    .operands = "[MODEL]",
    .example = "onnxrw run --dim batch=1 model.onnx",
    .flags = flags,
    .report = run,
};

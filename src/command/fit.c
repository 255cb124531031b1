/* The `fit` and `reduce` commands, which let a runtime judge a model. */
#include "fit/fit.h"

#include "base/number.h"
#include "command/pipeline/files.h"
#include "command/pipeline/steps.h"
#include "command/run_flags.h"
#include "fit/invocation.h"

#include <math.h>

static const double usual_seconds = 60;

/* clang-format off */
#define RUNNER_FLAGS \
    {"runner", 0, "NAME|COMMAND", \
     "openvino, opencv, tract, mnn, onnxruntime, or a command that takes MODEL INPUTS.npz OUTPUTS.npz", false}, \
    {"worker", 0, NULL, "start the command once, and send it the three paths on a line for each model", false}, \
    {"timeout", 0, "SECONDS", "how long one model may take before it counts as a hang (default: 60)", false}, \
    {"rtol", 0, "NUMBER", "the relative tolerance of the runner's results", false}, \
    {"atol", 0, "NUMBER", "their absolute tolerance (default: 0.1% of an output's largest value)", false}, \
    ORW_RUN_FLAGS
/* clang-format on */

static const orw_flag fit_flags[] = {
    RUNNER_FLAGS,
    {"fix-shapes", 0, NULL, "if nothing else helps, fix the open sizes to those of the inputs that are tried", false},
    {"allow-approximate", 0, NULL, "where no exact rule fits, use one that changes the results slightly", false},
    {"rules", 'r', "FILE", "replacements of your own, which join the search", true},
    {"save-target", 0, "FILE", "write what was learnt as a target, for `convert` and `check`", false},
    {0},
};

static const orw_flag reduce_flags[] = {
    RUNNER_FLAGS,
    {"check", 0, "COMMAND", "in place of a runner: a command that takes a model, and exits with 0 unless that fails",
     false},
    {0},
};

static orw_status read_runner(orw_runner_options *out, const orw_job *job, const char *wanted)
{
    orw_diags *diags = job->context->diags;
    const char *runner = orw_options_get(&job->options, "runner");
    const char *check = orw_options_get(&job->options, "check");
    const char *timeout = orw_options_get(&job->options, "timeout");
    *out = (orw_runner_options){runner, ORW_ONCE, usual_seconds};
    if (!runner == !check) {
        orw_diag_help(orw_error(diags, "usage", NULL, "%s", wanted), "for example: --runner openvino");
        return ORW_FAILED;
    }
    if (check) {
        *out = (orw_runner_options){check, ORW_CHECK, usual_seconds};
    } else if (orw_options_on(&job->options, "worker")) {
        out->protocol = ORW_WORKER;
    }
    if (timeout && !(orw_parse_double(timeout, &out->seconds) && out->seconds > 0 && isfinite(out->seconds))) {
        orw_error(diags, "usage", NULL, "--timeout takes a number of seconds above 0, not '%s'", timeout);
        return ORW_FAILED;
    }
    if (!job->out && (check || !orw_is_adapter(runner))) {
        orw_diag_help(orw_error(diags, "bad-use", NULL, "a rule file cannot start a command"),
                      "a step takes only the name of a built-in runner");
        return ORW_FAILED;
    }
    return ORW_OK;
}

static orw_status simplify(orw_context *context, orw_model *model)
{
    return orw_command_find("simplify")->rewrite(&(orw_job){.context = context}, model);
}

static orw_status read_workshop(orw_workshop *out, const orw_job *job)
{
    orw_context *context = job->context;
    *out = (orw_workshop){orw_options_all(context->arena, &job->options, "rules"),
                          orw_options_on(&job->options, "allow-approximate"), simplify};
    for (size_t i = 0; i < out->rule_files.count; i++) {
        out->rule_files.items[i] = orw_job_rules(job, out->rule_files.items[i]);
        ORW_TRY(orw_library_find(&(orw_found){0}, context->library, out->rule_files.items[i], context->diags));
    }
    return ORW_OK;
}

/* "model.failing.onnx" for "model.onnx". */
static const char *failure_path(orw_arena *arena, const char *output)
{
    const char *dot = strrchr(orw_path_name(output), '.');
    size_t stem = dot ? (size_t)(dot - output) : strlen(output);
    return orw_format(arena, "%.*s.failing.onnx", (int)stem, output);
}

/* Fails if `path`, which may be NULL, is the archive of inputs or a rule file in use. */
static orw_status check_side_file(const orw_job *job, const char *path)
{
    orw_context *context = job->context;
    const char *inputs = orw_options_get(&job->options, "inputs");
    if (!path) {
        return ORW_OK;
    }
    if (orw_library_has_read(context->library, path) || (inputs && orw_is_same_file(context->arena, inputs, path))) {
        orw_diag_help(orw_error(context->diags, "file-clash", path, "would be written, but the command reads it"),
                      "give that file a name of its own");
        return ORW_FAILED;
    }
    return ORW_OK;
}

static orw_status fit(orw_job *job, orw_model *model)
{
    orw_context *context = job->context;
    orw_fitting fitting = {.may_fix_shapes = orw_options_on(&job->options, "fix-shapes"),
                           .target_path = orw_options_get(&job->options, "save-target")};
    if (fitting.target_path && job->folder && *fitting.target_path != '/') {
        fitting.target_path = orw_format(context->arena, "%s/%s", job->folder, fitting.target_path);
    }
    if (job->output) {
        fitting.failure_path = failure_path(context->arena, job->output);
    }
    ORW_TRY(read_runner(&fitting.runner, job, "`fit` needs --runner"));
    ORW_TRY(read_workshop(&fitting.workshop, job));
    ORW_TRY(check_side_file(job, fitting.target_path));
    ORW_TRY(orw_run_options_read(&fitting.reference, context->arena, &job->options, context->diags));
    return orw_fit(context, model, &fitting);
}

static orw_status reduce(orw_job *job, orw_model *model)
{
    orw_context *context = job->context;
    orw_fitting fitting = {0};
    ORW_TRY(read_runner(&fitting.runner, job, "`reduce` needs either --runner or --check"));
    ORW_TRY(orw_run_options_read(&fitting.reference, context->arena, &job->options, context->diags));
    const char *inputs_path = job->output ? orw_inputs_path(context->arena, job->output) : NULL;
    ORW_TRY(check_side_file(job, inputs_path));
    return orw_fit_reduce(context, model, &fitting, inputs_path);
}

const orw_command orw_command_fit = {
    .name = "fit",
    .summary = "rewrite a model until a runtime gives the right results",
    .operands = "[MODEL]",
    .example = "onnxrw fit --runner openvino --save-target openvino.yaml model.onnx",
    .flags = fit_flags,
    .rewrite = fit,
};

const orw_command orw_command_reduce = {
    .name = "reduce",
    .summary = "shrink a model that a runtime fails on to a few nodes",
    .operands = "[MODEL]",
    .example = "onnxrw reduce --runner opencv model.onnx -o bug.onnx",
    .flags = reduce_flags,
    .rewrite = reduce,
};

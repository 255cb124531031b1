/* The `verify` command: compares the results of two models. */
#include "command/command.h"

#include "command/run_flags.h"
#include "report/results.h"
#include "verify/verify.h"

static const orw_flag flags[] = {
    ORW_RUN_FLAGS,
    {"rtol", 0, "X", "the allowed error relative to each of A's elements (default: by type)", false},
    {"atol", 0, "X", "the allowed absolute error on top of that (default: by type and magnitude)", false},
    {"layers", 0, NULL, "also list the error of each inner value that both models have", false},
    {0},
};

static void show_json(const orw_job *job, const orw_verdict *verdict, bool agrees)
{
    orw_arena *arena = job->context->arena;
    orw_json json = {.out = job->out};
    orw_json_object(&json, NULL, ORW_JSON_INLINE);
    orw_json_bool(&json, "agrees", agrees);
    orw_json_count(&json, "runs", verdict->runs);
    orw_json_differences(&json, "outputs", verdict->outputs, verdict->output_count);
    orw_json_string(&json, "first_value", verdict->inner_value);
    orw_json_string(&json, "first_node", verdict->inner_node ? orw_node_path(arena, verdict->inner_node) : NULL);
    if (orw_options_on(&job->options, "layers")) {
        orw_json_layers(&json, "layers", arena, &verdict->layers);
    }
    orw_json_end(&json);
}

static orw_status verify(orw_job *job)
{
    orw_model *before;
    orw_model *after;
    orw_run_options options;
    orw_verdict verdict;
    ORW_TRY(orw_load_model(&before, job->context, job->operands.items[0]));
    ORW_TRY(orw_load_model(&after, job->context, job->operands.items[1]));
    ORW_TRY(orw_run_options_read(&options, job->context->arena, &job->options, job->context->diags));
    orw_status status = orw_verify(&verdict, job->context->arena, before, after, &options, true, job->context->diags);
    if (job->format != ORW_FORMAT_JSON) {
        orw_put_layers(job->out, job->context->arena, &verdict.layers);
        orw_put_differences(job->out, job->context->arena, verdict.outputs, verdict.output_count);
    } else if (status != ORW_FAILED) {
        show_json(job, &verdict, status == ORW_OK);
    }
    return status;
}

const orw_command orw_command_verify = {
    .name = "verify",
    .summary = "compare two models' results on the same inputs",
    .operands = "A B",
    .example = "onnxrw verify model.onnx model.rw.onnx",
    .flags = flags,
    .report = verify,
};

/* The `verify` command: compares the results of two models. */
#include "command/command.h"

#include "base/escape.h"
#include "command/run_flags.h"
#include "report/results.h"
#include "verify/verify.h"

static const orw_flag flags[] = {
    ORW_RUN_FLAGS,
    {"rtol", 0, "X", "the allowed error relative to each of A's elements (default: by type)", false},
    {"atol", 0, "X", "the allowed absolute error on top of that (default: by type and magnitude)", false},
    {0},
};

static void show_json(const orw_job *job, const orw_verdict *verdict, bool agrees)
{
    orw_arena *arena = job->context->arena;
    orw_buffer_printf(job->out, "{\"agrees\": %s, \"runs\": %zu, \"outputs\": ", agrees ? "true" : "false",
                      verdict->runs);
    orw_put_differences(job->out, arena, verdict->outputs, verdict->output_count, true);
    orw_buffer_put(job->out, ", \"first_value\": ");
    orw_put_json(job->out, verdict->inner_value);
    orw_buffer_put(job->out, ", \"first_node\": ");
    orw_put_json(job->out, verdict->inner_node ? orw_node_path(arena, verdict->inner_node) : NULL);
    orw_buffer_put(job->out, "}\n");
}

static orw_status verify(orw_job *job)
{
    orw_model *before;
    orw_model *after;
    orw_run_options settings;
    orw_verdict verdict;
    ORW_TRY(orw_load_model(&before, job->context, job->operands.items[0]));
    ORW_TRY(orw_load_model(&after, job->context, job->operands.items[1]));
    ORW_TRY(orw_run_options_read(&settings, job->context->arena, &job->options, job->context->diags));
    orw_status status = orw_verify(&verdict, job->context->arena, before, after, &settings, true, job->context->diags);
    if (job->format != ORW_FORMAT_JSON) {
        orw_put_differences(job->out, job->context->arena, verdict.outputs, verdict.output_count, false);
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

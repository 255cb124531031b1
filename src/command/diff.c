/* The `diff` command: shows how two models differ. */
#include "report/diff/diff.h"
#include "command/command.h"

static const orw_flag flags[] = {{0}};

static orw_status diff(orw_job *job)
{
    orw_model *a;
    orw_model *b;
    ORW_TRY(orw_load_model(&a, job->context, job->operands.items[0]));
    ORW_TRY(orw_load_model(&b, job->context, job->operands.items[1]));
    orw_diff_style style = job->colour ? ORW_DIFF_COLOUR : ORW_DIFF_PLAIN;
    if (job->format == ORW_FORMAT_JSON) {
        style = ORW_DIFF_JSON;
    }
    return orw_diff_models(job->out, a, b, style, job->context->diags);
}

const orw_command orw_command_diff = {
    .name = "diff",
    .summary = "show how two models differ in structure and weights",
    .operands = "A B",
    .example = "onnxrw diff model.onnx model.rw.onnx",
    .flags = flags,
    .report = diff,
};

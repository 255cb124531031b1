/* The `print` command: shows a model as text. */
#include "command/document.h"
#include "text/text.h"

static const orw_flag flags[] = {
    {"digests", 0, NULL, "show a hash of each tensor whose values are left out"},
    {0},
};

static orw_status print(orw_job *job)
{
    orw_model *model;
    ORW_TRY(orw_load_model(&model, job->context, job->operands.items[0]));
    orw_print_detail detail = orw_options_on(&job->options, "digests") ? ORW_PRINT_DIGESTS : ORW_PRINT_BRIEF;
    orw_buffer *out = orw_document_start(job);
    ORW_TRY(orw_print_model(out, model, detail, job->context->diags));
    orw_document_end(job, out, "text");
    return ORW_OK;
}

const orw_command orw_command_print = {
    .name = "print",
    .summary = "show a model in the ONNX text syntax, without its large tensors",
    .operands = "[MODEL]",
    .example = "onnxrw print model.onnx",
    .flags = flags,
    .report = print,
};

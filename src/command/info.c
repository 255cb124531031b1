/* The `info` command: summarises a model. */
#include "report/info.h"
#include "command/command.h"

static const orw_flag flags[] = {
    {"all", 0, NULL, "do not cut long lists short"},
    {0},
};

static orw_status info(orw_job *job)
{
    orw_model *model;
    ORW_TRY(orw_load_model(&model, job->context, job->operands.items[0]));
    if (job->format == ORW_FORMAT_JSON) {
        orw_put_info_json(job->out, model);
    } else {
        orw_put_info(job->out, model, orw_options_on(&job->options, "all"));
    }
    return ORW_OK;
}

const orw_command orw_command_info = {
    .name = "info",
    .summary = "summarise the interface, imports, operators and weights",
    .operands = "[MODEL]",
    .example = "onnxrw info model.onnx",
    .flags = flags,
    .report = info,
};

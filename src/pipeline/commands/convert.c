/* `onnxrw convert`: saves a model again. */
#include "pipeline/command.h"

static orw_status convert(orw_job *job, orw_model *model)
{
    (void)job;
    (void)model;
    return ORW_OK;
}

const orw_command orw_command_convert = {
    .name = "convert",
    .summary = "save a model again",
    .operands = "[MODEL]",
    .example = "onnxrw convert model.onnx -o model.onnxtxt",
    .flags = (const orw_flag[]){{0}},
    .rewrite = convert,
};

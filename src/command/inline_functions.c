/* `onnxrw inline-functions`, a front end to the built-in rule of that name. */
#include "command/command.h"

static orw_status rewrite(orw_job *job, orw_model *model)
{
    return orw_use_builtin(job->context, model, "inline-functions", &job->options);
}

static const orw_flag flags[] = {
    {.name = "only", .argument = "GLOB", .help = "inline only the calls of these functions", .repeats = true},
    {.name = "keep", .argument = "GLOB", .help = "leave the calls of these functions in place", .repeats = true},
    {0},
};

const orw_command orw_command_inline_functions = {
    .name = "inline-functions",
    .summary = "replace calls of local functions by their bodies",
    .operands = "[MODEL]",
    .example = "onnxrw inline-functions --keep 'Attention*' model.onnx",
    .flags = flags,
    .rewrite = rewrite,
};

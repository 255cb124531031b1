/* The `tap` command: a front end to the rule tap-values. */
#include "command/command.h"

static const orw_flag flags[] = {
    {"node", 0, "GLOB", "tap the outputs of the nodes with this name", true},
    {"op", 0, "TYPE", "tap the outputs of the nodes with this operator", true},
    {"scope", 0, "GLOB", "tap the outputs of the nodes in the modules with this name", true},
    {"value", 0, "GLOB", "tap the values with this name", true},
    {0},
};

static orw_status tap(orw_job *job, orw_model *model)
{
    return orw_use_builtin(job->context, model, "tap-values", &job->options);
}

const orw_command orw_command_tap = {
    .name = "tap",
    .summary = "expose inner values as typed outputs",
    .operands = "[MODEL]",
    .example = "onnxrw tap --op Relu model.onnx",
    .flags = flags,
    .rewrite = tap,
};

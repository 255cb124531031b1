/* The `hook` command: a front end to the rule hook_model_op. */
#include "command/command.h"

#include <string.h>

static const orw_flag flags[] = {
    {"node", 0, "GLOB", "hook the nodes with this name", true},
    {"op", 0, "TYPE", "hook the nodes with this operator", true},
    {"scope", 0, "GLOB", "hook the nodes in the modules with this name", true},
    {"side", 0, "inputs|outputs", "which values to hook (default: inputs)", false},
    {"function", 0, "NAME", "the callback's name, which is part of the hook's operator (default: on_hook)", false},
    {"emit-python", 0, "FILE", "write a module that serves the hooks under onnxruntime-extensions", false},
    {0},
};

static orw_status hook(orw_job *job, orw_model *model)
{
    orw_options with = {0};
    for (size_t i = 0; i < job->options.count; i++) {
        orw_option option = job->options.items[i];
        if (job->folder && strcmp(option.name, "emit-python") == 0 && *option.value && *option.value != '/') {
            option.value = orw_format(job->context->arena, "%s/%s", job->folder, option.value);
        }
        ORW_PUSH(job->context->arena, &with, option);
    }
    return orw_use_builtin(job->context, model, "hook_model_op", &with);
}

const orw_command orw_command_hook = {
    .name = "hook",
    .summary = "route a node's values through a callback operator",
    .operands = "[MODEL]",
    .example = "onnxrw hook --node Conv_5 model.onnx",
    .flags = flags,
    .rewrite = hook,
};

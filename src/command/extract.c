/* The `extract` command: cuts out a part of a model. */
#include "pass/extract/extract.h"

#include "command/command.h"
#include "pass/module_border.h"

static const orw_flag flags[] = {
    {"inputs", 0, "A,B", "the values or nodes, or globs, at which the part starts; by default the inputs that it needs",
     true},
    {"outputs", 0, "C,D", "those at which it ends; by default the model's outputs", true},
    {"scope", 0, "GLOB", "by default, start and end where the modules with this name do", true},
    {0},
};

static orw_status extract(orw_job *job, orw_model *model)
{
    orw_context *context = job->context;
    orw_strings inputs = orw_options_all(context->arena, &job->options, "inputs");
    orw_strings outputs = orw_options_all(context->arena, &job->options, "outputs");
    orw_strings scopes = orw_options_all(context->arena, &job->options, "scope");
    orw_border border = {0};
    if (scopes.count > 0) {
        ORW_TRY(orw_module_border(&border, context->arena, model, scopes, context->diags));
    }
    bool is_inner = false;
    ORW_TRY(orw_extract(model, inputs.count ? inputs : border.inputs, outputs.count ? outputs : border.outputs,
                        &is_inner, context->diags));
    bool is_verified = job->joints != NULL;
    if (is_inner && is_verified) {
        orw_diag_help(orw_error(context->diags, "inner-value", model->path,
                                "the model does not show its values inside a branch or body, so --verify has nothing "
                                "to compare the part with"),
                      "leave out --verify; the part's nodes are copied unchanged");
        return ORW_REFUSED;
    }
    return ORW_OK;
}

const orw_command orw_command_extract = {
    .name = "extract",
    .summary = "cut out a part of a model",
    .operands = "[MODEL]",
    .example = "onnxrw extract --outputs features model.onnx -o backbone.onnx",
    .flags = flags,
    .rewrite = extract,
};

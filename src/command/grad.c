/* The `grad` command: adds the backward graph. */
#include "pass/grad/grad.h"
#include "command/pipeline/steps.h"

static const orw_flag flags[] = {
    {"wrt", 0, "A,B", "the inputs and initializers to differentiate by, as names or globs; by default the float inputs",
     true},
    {"rules", 'r', "FILE|NAME", "derivatives, and replacements for nodes without one, to try before the built-in ones",
     true},
    {0},
};

static orw_status add_rules(orw_rule_list *rules, const orw_job *job, const char *name)
{
    orw_context *context = job->context;
    orw_found found;
    ORW_TRY(orw_library_find(&found, context->library, orw_job_rules(job, name), context->diags));
    if (found.rule) {
        ORW_PUSH(context->arena, rules, found.rule);
        return ORW_OK;
    }
    for (size_t i = 0; i < found.file->rules.count; i++) {
        ORW_PUSH(context->arena, rules, found.file->rules.items[i]);
    }
    return ORW_OK;
}

static orw_status grad(orw_job *job, orw_model *model)
{
    orw_differentiation request = {.wrt = orw_options_all(job->context->arena, &job->options, "wrt")};
    orw_strings files = orw_options_all(job->context->arena, &job->options, "rules");
    for (size_t i = 0; i < files.count; i++) {
        ORW_TRY(add_rules(&request.rules, job, files.items[i]));
    }
    return orw_differentiate(job->context, model, &request);
}

const orw_command orw_command_grad = {
    .name = "grad",
    .summary = "add the backward graph: an input Y_grad for each output, and an output X_grad for each input",
    .operands = "[MODEL]",
    .example = "onnxrw grad --wrt W,B model.onnx",
    .flags = flags,
    .rewrite = grad,
};

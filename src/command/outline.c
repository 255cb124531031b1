/* The `outline` command. */
#include "pass/outline/outline.h"

#include "command/command.h"

static const orw_flag flags[] = {
    {"scope", 0, "GLOB", "make a call of each module with this name; with --match, look only there", true},
    {"match", 0, "PATTERN", "make a call of each match, whose names become its inputs and attributes", false},
    {"name", 0, "DOMAIN.NAME", "the operator of the calls (default: one in the domain 'local')", false},
    {0},
};

static orw_status outline(orw_job *job, orw_model *model)
{
    orw_context *context = job->context;
    orw_selector selector = {.scopes = orw_options_all(context->arena, &job->options, "scope")};
    const char *pattern = orw_options_get(&job->options, "match");
    const char *name = orw_options_get(&job->options, "name");
    if (pattern) {
        return orw_outline_matches(context, model, pattern, &selector, name);
    }
    if (selector.scopes.count == 0) {
        orw_diag_help(orw_error(context->diags, "usage", NULL, "outline is not told which nodes to take"),
                      "give --scope GLOB or --match PATTERN");
        return ORW_FAILED;
    }
    return orw_outline_modules(context, model, &selector.scopes, name);
}

const orw_command orw_command_outline = {
    .name = "outline",
    .summary = "turn modules or matches into calls of a local function",
    .operands = "[MODEL]",
    .example = "onnxrw outline --match 'Relu(Conv(X, W, B))' --name com.acme.ConvRelu model.onnx",
    .flags = flags,
    .rewrite = outline,
};

/* The `apply` command: runs rule files, built-in rules and one-line rules, in the order given. */
#include "command/pipeline/steps.h"
#include "os/stream.h"

#include <string.h>

#define DEFAULT_FILE "onnxrw.yaml"

static const orw_flag flags[] = {
    {"rules", 'r', "FILE", "run a rule file, or the built-in rule or pack of this name", true},
    {"expression", 'e', "RULE", "run a one-line rule: 'MATCH -> REPLACE', perhaps with 'where CONDITION'", true},
    {"set", 0, "KEY=VALUE", "give a param its value; repeat a key for a list", true},
    {0},
};

typedef ORW_VEC(orw_found) found_list;

static orw_status load(found_list *out, const orw_job *job, orw_option option)
{
    orw_context *context = job->context;
    orw_found found = {0};
    if (strcmp(option.name, "expression") == 0) {
        ORW_TRY(orw_rule_parse_line(&found.rule, context->library, "-e", option.value, true, context->diags));
    } else if (orw_library_find(&found, context->library, option.value, context->diags) != ORW_OK) {
        if (orw_command_find(option.value)) {
            orw_diag_help(context->diags->list.items[context->diags->list.count - 1],
                          "it is a command: run `onnxrw %s`", option.value);
        }
        return ORW_FAILED;
    }
    ORW_PUSH(context->arena, out, found);
    return ORW_OK;
}

static orw_status add_param(orw_options *out, orw_context *context, const char *assignment)
{
    const char *equals = strchr(assignment, '=');
    if (!equals) {
        orw_error(context->diags, "usage", NULL, "--set takes KEY=VALUE, not '%s'", assignment);
        return ORW_FAILED;
    }
    ORW_PUSH(context->arena, out,
             (orw_option){orw_strndup(context->arena, assignment, (size_t)(equals - assignment)), equals + 1});
    return ORW_OK;
}

static orw_status apply(orw_job *job, orw_model *model)
{
    orw_context *context = job->context;
    found_list all = {0};
    orw_options with = {0};
    /* A file could otherwise apply itself without end. */
    if (!job->out && (orw_options_get(&job->options, "rules") || !orw_options_get(&job->options, "expression"))) {
        orw_diag_help(orw_error(context->diags, "bad-use", NULL, "as a step, `apply` takes only `expression`"),
                      "name a file or a rule in `use` itself");
        return ORW_FAILED;
    }
    for (size_t i = 0; i < job->options.count; i++) {
        orw_option option = job->options.items[i];
        if (strcmp(option.name, "set") == 0) {
            ORW_TRY(add_param(&with, context, option.value));
        } else {
            ORW_TRY(load(&all, job, option));
        }
    }
    if (all.count == 0 && !orw_path_exists(DEFAULT_FILE)) {
        orw_diag_help(orw_error(context->diags, "usage", NULL, "no rules are named, and there is no ./" DEFAULT_FILE),
                      "name some with -r FILE, -r NAME or -e 'MATCH -> REPLACE'");
        return ORW_FAILED;
    }
    if (all.count == 0) {
        ORW_TRY(load(&all, job, (orw_option){"rules", DEFAULT_FILE}));
    }
    ORW_TRY(orw_check_params(context, all.items, all.count, &with));
    for (size_t i = 0; i < all.count; i++) {
        ORW_TRY(orw_job_use_rules(job, model, all.items[i], &with));
    }
    return ORW_OK;
}

const orw_command orw_command_apply = {
    .name = "apply",
    .summary = "run rule files, built-in rules or a one-line rule (default: ./" DEFAULT_FILE ")",
    .operands = "[MODEL]",
    .example = "onnxrw apply -e 'Relu(X) -> Max(X, 0)' model.onnx",
    .flags = flags,
    .rewrite = apply,
};

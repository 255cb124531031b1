/* The `apply` command: runs rule files, built-in rules and one-line rules, in the order given. */
#include "base/number.h"
#include "command/pipeline/steps.h"
#include "os/stream.h"

#include <string.h>

#define DEFAULT_FILE "onnxrw.yaml"

static const orw_flag flags[] = {
    {"rules", 'r', "FILE", "run a rule file, or the built-in rule or pack of this name", true},
    {"expression", 'e', "RULE", "run a one-line rule: 'MATCH -> REPLACE', perhaps with 'where CONDITION'", true},
    {"set", 0, "KEY=VALUE", "give a param its value; repeat a key for a list", true},
    {"node", 0, "GLOB", "rewrite only at these nodes", true},

    {"scope", 0, "GLOB", "rewrite only within the modules with this name", true},
    {"import", 0, "DOMAIN=N", "with -e: the version of a domain that the replacement brings in", true},
    {"retypes", 0, NULL, "with -e: let the replacement change a type or shape, and infer what follows again", false},
    {0},
};

typedef ORW_VEC(orw_found) found_list;

static orw_status add_import(orw_rule *rule, orw_context *context, const char *assignment)
{
    const char *equals = strrchr(assignment, '=');
    orw_import import = {0};
    if (!equals || !orw_parse_int(equals + 1, &import.version) || import.version < 1 || import.version > INT32_MAX) {
        orw_error(context->diags, "usage", NULL, "--import takes DOMAIN=N, as in com.acme=1, not '%s'", assignment);
        return ORW_FAILED;
    }
    import.domain = orw_canonical_domain(orw_strndup(context->arena, assignment, (size_t)(equals - assignment)));
    ORW_PUSH(context->arena, &rule->imports, import);
    return ORW_OK;
}

/* The flags give a one-line rule what a file says with `retypes` and `imports`. */
static orw_status load_line(const orw_rule **out, const orw_job *job, const char *line)
{
    orw_context *context = job->context;
    ORW_TRY(orw_rule_parse_line(out, context->library, "-e", line, true, context->diags));
    orw_rule *rule = orw_copy(context->arena, *out, sizeof **out);
    orw_strings imports = orw_options_all(context->arena, &job->options, "import");
    rule->retypes = orw_options_on(&job->options, "retypes");
    for (size_t i = 0; i < imports.count; i++) {
        ORW_TRY(add_import(rule, context, imports.items[i]));
    }
    *out = rule;
    return ORW_OK;
}

static orw_status load(found_list *out, const orw_job *job, orw_option option)
{
    orw_context *context = job->context;
    orw_found found = {0};
    if (strcmp(option.name, "expression") == 0) {
        ORW_TRY(load_line(&found.rule, job, option.value));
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

static orw_status check_flags(const orw_job *job)
{
    orw_context *context = job->context;
    if (!orw_options_get(&job->options, "expression") &&
        (orw_options_on(&job->options, "retypes") || orw_options_get(&job->options, "import"))) {
        orw_diag_help(orw_error(context->diags, "usage", NULL, "--retypes and --import go with -e"),
                      "in a rule file, give the rule `retypes: true` or `imports`");
        return ORW_FAILED;
    }
    /* A file could otherwise apply itself without end. */
    if (!job->out && (orw_options_get(&job->options, "rules") || !orw_options_get(&job->options, "expression"))) {
        orw_diag_help(orw_error(context->diags, "bad-use", NULL, "as a step, `apply` takes only `expression`"),
                      "name a file or a rule in `use` itself");
        return ORW_FAILED;
    }
    return ORW_OK;
}

static orw_status apply_to_selection(const orw_job *job, orw_model *model, const found_list *all,
                                     const orw_options *with)
{
    orw_context *context = job->context;
    orw_selector selector = {.nodes = orw_options_all(context->arena, &job->options, "node"),
                             .scopes = orw_options_all(context->arena, &job->options, "scope")};
    const orw_selector *limit = orw_selector_is_empty(&selector) ? NULL : &selector;
    if (limit) {
        ORW_TRY(orw_select_strictly(&(orw_nodes){0}, context->arena, model, limit, context->diags));
    }
    for (size_t i = 0; i < all->count; i++) {
        ORW_TRY(orw_job_use_rules_on(job, model, limit, all->items[i], with));
    }
    return ORW_OK;
}

static orw_status apply(orw_job *job, orw_model *model)
{
    orw_context *context = job->context;
    found_list all = {0};
    orw_options with = {0};
    ORW_TRY(check_flags(job));
    for (size_t i = 0; i < job->options.count; i++) {
        orw_option option = job->options.items[i];
        if (strcmp(option.name, "set") == 0) {
            ORW_TRY(add_param(&with, context, option.value));
        } else if (strcmp(option.name, "rules") == 0 || strcmp(option.name, "expression") == 0) {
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
    return apply_to_selection(job, model, &all, &with);
}

const orw_command orw_command_apply = {
    .name = "apply",
    .summary = "run rule files, built-in rules or a one-line rule (default: ./" DEFAULT_FILE ")",
    .operands = "[MODEL]",
    .example = "onnxrw apply -e 'Relu(X) -> Max(X, 0)' model.onnx",
    .flags = flags,
    .rewrite = apply,
};

/* What `use` names, and how it runs. */
#include "command/pipeline/steps.h"

#include "command/pipeline/flags.h"
#include "ir/invariants.h"
#include "os/file.h"
#include "pass/convert/convert.h"
#include "rule/drive/drive.h"
#include "rule/drive/requirements.h"
#include "rule/load/params.h"

#include <assert.h>
#include <string.h>

/* Files that each use the next one twice would otherwise run for ever. */
enum {
    MOST_STEPS = 10000
};

typedef struct use {
    orw_context *context;
    orw_model *model;
    orw_options with;
    const orw_selector *selector;
    bool is_named; /* by the user, and not by a command */
    orw_joints *joints;
    size_t *steps_taken;
    bool tells_declined; /* it is a step of a file that the user named */
} use;

static orw_status run_file(const use *usage, const orw_rule_file *file);

static orw_status bind_rule(orw_bound_rules *out, const use *usage, const orw_rule *rule)
{
    orw_context *context = usage->context;
    orw_bound_rule bound = {.rule = rule};
    ORW_TRY(orw_bind_params(&bound.params, context->arena, rule->params, &usage->with, rule->name, context->diags));
    ORW_TRY(orw_bind_params(&bound.params, context->arena, rule->file ? rule->file->params : NULL, &usage->with,
                            rule->name, context->diags));
    ORW_PUSH(context->arena, out, bound);
    return ORW_OK;
}

static const char *why_left_out(const orw_rule *rule)
{
    if (rule->version_from) {
        return "it is a version step, which only `convert` runs";
    }
    if (rule->is_derivative) {
        return "it is a derivative, which only `grad` runs";
    }
    if (rule->is_approximate) {
        return "it is approximate, so it runs only when a step names it";
    }
    return NULL;
}

static orw_status run_rule(const use *usage, const orw_rule *rule)
{
    orw_drive drive = {usage->context, usage->model, {0}, usage->selector, usage->is_named};
    if (rule->version_from || rule->is_derivative) {
        orw_error(usage->context->diags, "bad-use", NULL, "cannot apply '%s': %s", rule->name, why_left_out(rule));
        return ORW_FAILED;
    }
    ORW_TRY(bind_rule(&drive.rules, usage, rule));
    return orw_drive_rules(&drive);
}

static orw_status run_rules_together(const use *usage, const orw_rule_file *file)
{
    size_t matches = usage->context->matches;
    bool is_own = !file->is_builtin && file->rules.count == file->own_rules.count;
    orw_drive drive = {usage->context, usage->model, {0}, usage->selector, usage->is_named && is_own};
    drive.tells_declined = usage->tells_declined && !usage->is_named;
    for (size_t i = 0; i < file->rules.count; i++) {
        const orw_rule *rule = file->rules.items[i];
        if (!why_left_out(rule)) {
            ORW_TRY(bind_rule(&drive.rules, usage, rule));
        } else if (!rule->file->is_builtin) {
            orw_note(usage->context->diags, rule->name, "left out: %s", why_left_out(rule));
        }
    }
    ORW_TRY(orw_drive_rules(&drive));
    if (usage->is_named && !is_own && usage->context->matches == matches && file->rules.count > 0) {
        orw_note(usage->context->diags, file->stem, "matched nothing%s",
                 usage->context->explain ? "" : "; --explain says why");
    }
    return ORW_OK;
}

static bool offer_params(const orw_yaml *params, orw_nearest *nearest)
{
    for (size_t i = 0; params && i < params->items.count; i++) {
        orw_nearest_offer(nearest, params->items.items[i]->key->text);
    }
    return orw_yaml_get(params, nearest->typed);
}

static bool declares(orw_found what, orw_nearest *nearest)
{
    bool found = (what.file && offer_params(what.file->params, nearest)) ||
                 (what.rule && offer_params(what.rule->params, nearest));
    for (size_t i = 0; !found && !what.rule && what.file && i < what.file->rules.count; i++) {
        const orw_rule *rule = what.file->rules.items[i];
        found = offer_params(rule->params, nearest) || offer_params(rule->file->params, nearest);
    }
    return found;
}

/* Places the error at its key if the options come from `source`. */
static orw_diag *unknown_param(orw_context *context, const orw_yaml *source, const char *name)
{
    const char *message = orw_format(context->arena, "these rules have no param '%s'", name);
    if (source) {
        return orw_yaml_error(context->diags, orw_yaml_get(source, name)->key, "unknown-param", "%s", message);
    }
    return orw_error(context->diags, "unknown-param", NULL, "%s", message);
}

static orw_status check_params(orw_context *context, const orw_found *all, size_t count, const orw_options *with,
                               const orw_yaml *source)
{
    for (size_t i = 0; i < with->count; i++) {
        orw_nearest nearest = {.typed = with->items[i].name};
        size_t k = 0;
        while (k < count && !declares(all[k], &nearest)) {
            k++;
        }
        if (k == count) {
            orw_diag_suggest(unknown_param(context, source, nearest.typed), nearest.best);
            return ORW_FAILED;
        }
    }
    return ORW_OK;
}

orw_status orw_check_params(orw_context *context, const orw_found *all, size_t count, const orw_options *with)
{
    return check_params(context, all, count, with, NULL);
}

static orw_status run_command(const use *usage, const orw_rule_file *file, const orw_step *step,
                              const orw_command *command)
{
    orw_context *context = usage->context;
    orw_job job = {.context = context,
                   .joints = usage->joints,
                   .folder = strchr(file->path, '/') ? orw_path_folder(context->arena, file->path) : NULL};
    if (!command->rewrite) {
        orw_yaml_error(context->diags, step->use, "bad-use", "%s does not rewrite, so it cannot be a step",
                       command->name);
        return ORW_FAILED;
    }
    if (usage->selector) {
        orw_yaml_error(context->diags, step->use, "bad-use", "`select` limits rules, but %s is a command",
                       command->name);
        return ORW_FAILED;
    }
    for (size_t i = 0; i < usage->with.count; i++) {
        orw_diag *problem = orw_command_set(context, &job.options, command, usage->with.items[i]);
        if (problem) {
            problem->file = orw_strdup(problem->arena, file->path);
            orw_diag_locate(problem, file->root->file->content,
                            orw_yaml_get(step->with, usage->with.items[i].name)->key->start);
            return ORW_FAILED;
        }
    }
    size_t matches = context->matches;
    uint64_t edits = usage->model->edits;
    ORW_TRY(command->rewrite(&job, usage->model));
    /* A command that runs no rules counts as one match if it changes the model. */
    if (context->matches == matches && usage->model->edits != edits) {
        context->matches++;
    }
    return ORW_OK;
}

static orw_status unknown_use(orw_context *context, const orw_rule_file *file, const orw_yaml *name)
{
    orw_nearest nearest = {.typed = name->text};
    for (size_t i = 0; i < file->rules.count; i++) {
        orw_nearest_offer(&nearest, file->rules.items[i]->name);
    }
    for (const orw_command *const *command = orw_commands; *command; command++) {
        orw_nearest_offer(&nearest, (*command)->name);
    }
    orw_library_offer_names(&nearest);
    orw_diag *diag =
        orw_yaml_error(context->diags, name, "unknown-rule", "no rule, pack or command is named '%s'", name->text);
    orw_diag_help(diag, "`onnxrw rules list` shows the built-in rules; a file's name ends in .yaml");
    orw_diag_suggest(diag, nearest.best);
    return ORW_FAILED;
}

/* A name means a rule of the file, then a built-in rule, then a command, then a built-in pack. */
static orw_status resolve_use(orw_found *found, const orw_command **command, orw_context *context,
                              const orw_rule_file *file, const orw_step *step)
{
    const char *name = step->use->text;
    *found = (orw_found){step->file, NULL};
    for (size_t i = 0; i < file->rules.count; i++) {
        if (orw_rule_is_named(file->rules.items[i], name)) {
            *found = (orw_found){file, file->rules.items[i]};
        }
    }
    *command = NULL;
    if (!found->file) {
        ORW_TRY(orw_library_builtin(found, context->library, name, context->diags));
        *command = found->rule ? NULL : orw_command_find(name);
    }
    if (!found->file && !*command) {
        return unknown_use(context, file, step->use);
    }
    return ORW_OK;
}

static orw_status run_rule_or_file(const use *usage, orw_found what)
{
    if (what.rule) {
        return run_rule(usage, what.rule);
    }
    assert(what.file);
    return run_file(usage, what.file);
}

static orw_status run_found(use *inner, const use *outer, const orw_rule_file *file, const orw_step *step,
                            orw_found found)
{
    ORW_TRY(check_params(inner->context, &found, 1, &inner->with, step->with));
    /* The file's own rules also see what the file was given. */
    orw_options own = inner->with;
    for (size_t i = 0; found.file == file && i < outer->with.count; i++) {
        if (!orw_options_get(&(orw_options){inner->with.items, own.count, 0}, outer->with.items[i].name)) {
            ORW_PUSH(inner->context->arena, &inner->with, outer->with.items[i]);
        }
    }
    return run_rule_or_file(inner, found);
}

static orw_status run_step(const use *outer, const orw_rule_file *file, const orw_step *step, const orw_options *params)
{
    orw_context *context = outer->context;
    orw_selector selector = orw_expand_selector(context->arena, step->select, params);
    use inner = *outer;
    inner.is_named = outer->is_named && !file->is_builtin;
    inner.tells_declined = outer->is_named || outer->tells_declined;
    inner.with = orw_expand_options(context->arena, step->with, params);
    if (++*outer->steps_taken > MOST_STEPS) {
        orw_yaml_error(context->diags, step->use, "limit", "this run is past the limit of %d steps", MOST_STEPS);
        return ORW_FAILED;
    }
    if (!orw_selector_is_empty(&selector)) {
        if (outer->selector) {
            orw_yaml_error(context->diags, step->select, "bad-use",
                           "this step has a `select`, and so has the step that uses its file");
            return ORW_FAILED;
        }
        inner.selector = &selector;
    }
    /* A name that nothing answers to is a slip, unless `expect` judges the count. */
    if (selector.nodes.count + selector.scopes.count > 0 && !step->expect) {
        ORW_TRY(orw_select_strictly(&(orw_nodes){0}, context->arena, outer->model,
                                    &(orw_selector){.nodes = selector.nodes, .scopes = selector.scopes},
                                    context->diags));
    }
    orw_found found;
    const orw_command *command;
    size_t matches = context->matches;
    ORW_TRY(resolve_use(&found, &command, context, file, step));
    if (command) {
        ORW_TRY(run_command(&inner, file, step, command));
    } else {
        ORW_TRY(run_found(&inner, outer, file, step, found));
    }
    orw_assert_invariants(outer->model, step->use->text);
    return orw_check_expectation(context, outer->model, step->use->text, step->expect, params,
                                 context->matches - matches);
}

static orw_status run_steps(const use *usage, const orw_rule_file *file)
{
    orw_options params = {0};
    ORW_TRY(
        orw_bind_params(&params, usage->context->arena, file->params, &usage->with, file->path, usage->context->diags));
    for (size_t i = 0; i < file->steps.count; i++) {
        ORW_TRY(
            resolve_use(&(orw_found){0}, &(const orw_command *){NULL}, usage->context, file, &file->steps.items[i]));
    }
    for (size_t i = 0; i < file->steps.count; i++) {
        ORW_TRY(run_step(usage, file, &file->steps.items[i], &params));
    }
    return ORW_OK;
}

static orw_status run_file(const use *usage, const orw_rule_file *file)
{
    const orw_requirements *require;
    ORW_TRY(orw_file_requirements(&require, usage->context->library, file, &usage->with, usage->context->diags));
    if (orw_yaml_get(file->root, "steps")) {
        ORW_TRY(run_steps(usage, file));
    } else {
        ORW_TRY(run_rules_together(usage, file));
    }
    if (!require) {
        return ORW_OK;
    }
    return orw_check_requirements(usage->context, usage->model, require, file->is_builtin ? file->stem : file->path);
}

static orw_status start_use(use usage, orw_found what, const orw_options *with)
{
    size_t steps_taken = 0;
    if (with) {
        usage.with = *with;
    }
    usage.steps_taken = &steps_taken;
    return run_rule_or_file(&usage, what);
}

orw_status orw_use_rules(orw_context *context, orw_model *model, orw_found what, const orw_options *with)
{
    return start_use((use){context, model, .is_named = true}, what, with);
}

orw_status orw_job_use_rules(const orw_job *job, orw_model *model, orw_found what, const orw_options *with)
{
    return orw_job_use_rules_on(job, model, NULL, what, with);
}

orw_status orw_job_use_rules_on(const orw_job *job, orw_model *model, const orw_selector *selector, orw_found what,
                                const orw_options *with)
{
    return start_use((use){job->context, model, .selector = selector, .is_named = true, .joints = job->joints}, what,
                     with);
}

orw_status orw_use_builtin(orw_context *context, orw_model *model, const char *name, const orw_options *with)
{
    orw_found found;
    ORW_TRY(orw_library_find(&found, context->library, name, context->diags));
    return start_use((use){context, model, .is_named = false}, found, with);
}

orw_status orw_apply_rule(size_t *fired, orw_context *context, orw_model *model, const orw_rule *rule,
                          const orw_options *with)
{
    size_t matches = context->matches;
    orw_status status;
    if (rule->version_from) {
        orw_conversion conversion = {.opset = rule->version_to,
                                     .ir_version = model->ir_version,
                                     .preferred = rule,
                                     .allows_approximate = rule->is_approximate};
        status = orw_convert(context, model, &conversion);
    } else {
        status = orw_use_rules(context, model, (orw_found){rule->file, rule}, with);
    }
    *fired = context->matches - matches;
    return status;
}

const char *orw_job_rules(const orw_job *job, const char *name)
{
    if (job->folder && name[0] != '/' && orw_looks_like_path(name)) {
        return orw_format(job->context->arena, "%s/%s", job->folder, name);
    }
    return name;
}

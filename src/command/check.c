/* The `check` command: validates models, or repairs one. */
#include "command/command.h"

#include "base/escape.h"
#include "check/check.h"
#include "command/pipeline/folder.h"
#include "command/pipeline/steps.h"
#include "ir/link.h"
#include "pass/fix.h"
#include "rule/drive/requirements.h"

static orw_status worse(orw_status a, orw_status b)
{
    return a > b ? a : b;
}

static orw_status judge(const orw_job *job, orw_model *model, orw_diags *diags)
{
    size_t before = diags->warnings;
    ORW_TRY(orw_check_model(model, diags));
    size_t warnings = diags->warnings - before;
    if (warnings > 0 && orw_options_on(&job->options, "strict")) {
        orw_diag_help(orw_error(diags, "strict", model->path, "--strict does not allow %zu warning%s", warnings,
                                orw_plural(warnings)),
                      "without --strict the model passes");
        return ORW_REFUSED;
    }
    return ORW_OK;
}

static const char *target_of(const orw_job *job)
{
    const char *target = orw_options_get(&job->options, "target");
    return target ? orw_job_rules(job, target) : NULL;
}

/* A target's patterns need a sound graph, but not a valid one, so most models get all their problems at once. */
static orw_status check_target(const orw_job *job, orw_model *model)
{
    const char *target = target_of(job);
    if (!target || orw_check_structure(model, &(orw_diags){.arena = model->arena}) != ORW_OK) {
        return ORW_OK;
    }
    return orw_check_target(job->context, model, target);
}

static void note_valid(const orw_job *job, const orw_model *model, size_t warnings)
{
    orw_buffer more = {.arena = model->arena};
    if (target_of(job)) {
        orw_buffer_printf(&more, " and fits %s", target_of(job));
    }
    if (warnings > 0) {
        orw_buffer_printf(&more, ", with %zu warning%s", warnings, orw_plural(warnings));
    }
    orw_note(job->context->diags, NULL, "%s is valid%s", model->path, orw_buffer_text(&more));
}

static orw_status report_one(const orw_job *job, const char *path)
{
    orw_diags *diags = job->context->diags;
    size_t before = diags->warnings;
    orw_model *model;
    ORW_TRY(orw_load_model(&model, job->context, path));
    orw_status status = judge(job, model, diags);
    size_t warnings = diags->warnings - before;
    status = worse(status, check_target(job, model));
    if (status == ORW_OK) {
        note_valid(job, model, warnings);
    }
    orw_arena_free(model->arena);
    return status;
}

static orw_status report(orw_job *job)
{
    const char *target = target_of(job);
    if (target) {
        const orw_rule_file *file;
        ORW_TRY(orw_load_target(&file, job->context, target)); /* a bad one is reported once, not for each model */
    }
    orw_status status = ORW_OK;
    for (size_t i = 0; i < job->operands.count; i++) {
        orw_listed_models models = {0};
        status = worse(status, orw_list_models(&models, job->context, job->operands.items[i], NULL));
        for (size_t k = 0; k < models.count; k++) {
            status = worse(status, report_one(job, models.items[k].path));
        }
    }
    return status;
}

/* The pipeline checks the result and shows its warnings, so this speaks only if it has reason to stop. */
static orw_status judge_midway(const orw_job *job, orw_model *model)
{
    orw_diags unheard = {.arena = orw_arena_new(model->arena)};
    orw_model_unshadow(model);
    orw_status status = judge(job, model, &unheard);
    orw_arena_free(unheard.arena);
    if (status == ORW_OK) {
        return ORW_OK;
    }
    return judge(job, model, job->context->diags);
}

static orw_status rewrite(orw_job *job, orw_model *model)
{
    bool fixes = orw_options_on(&job->options, "fix");
    if (fixes) {
        orw_fix_model(model, job->context->diags);
    }
    if (!fixes || orw_options_on(&job->options, "strict")) {
        ORW_TRY(judge_midway(job, model));
    }
    return check_target(job, model);
}

static const orw_flag flags[] = {
    {"target", 0, "FILE", "also check what a target file, or the built-in target of this name, requires", false},
    {"strict", 0, NULL, "fail on warnings too", false},
    {"fix", 0, NULL, "make the safe repairs and write the model", false},
    {0},
};

const orw_command orw_command_check = {
    .name = "check",
    .summary = "validate models, or make the safe repairs",
    .operands = "MODEL...",
    .example = "onnxrw check --strict model.onnx",
    .flags = flags,
    .rewriting_flag = "fix",
    .rewrite = rewrite,
    .report = report,
};

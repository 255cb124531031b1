/* The `info` command: summarises a model. */
#include "report/info.h"
#include "check/check.h"
#include "command/command.h"
#include "pass/inline/inline.h"
#include "pass/sort.h"
#include "report/cost/cost.h"
#include "select/modules.h"

static const orw_flag flags[] = {
    {"all", 0, NULL, "do not cut long lists short"},
    {"cost", 0, NULL, "show multiply-adds, weights and peak activation memory, by operator and by scope"},
    {0},
};

/* A function's sizes differ from call to call, so each call is counted as its inlined body. */
static orw_status report_costs(orw_job *job, orw_model *model)
{
    ORW_TRY(orw_sort_model(model, job->context->diags));
    ORW_TRY(orw_check_structure(model, job->context->diags));
    bool has_scopes = true;
    if (model->first_function) {
        /* Inlining gives nodes names that look like those of modules. */
        has_scopes = orw_model_modules(model->arena, model).names.count > 0;
        ORW_TRY(orw_inline_all(job->context, model));
    }
    const orw_costs *costs = orw_count_costs(model->arena, model, has_scopes);
    if (job->format == ORW_FORMAT_JSON) {
        orw_put_costs_json(job->out, costs);
    } else {
        orw_put_costs(job->out, costs, orw_options_on(&job->options, "all"));
    }
    return ORW_OK;
}

static orw_status info(orw_job *job)
{
    orw_model *model;
    ORW_TRY(orw_load_model(&model, job->context, job->operands.items[0]));
    if (orw_options_on(&job->options, "cost")) {
        return report_costs(job, model);
    }
    if (job->format == ORW_FORMAT_JSON) {
        orw_put_info_json(job->out, model);
    } else {
        orw_put_info(job->out, model, orw_options_on(&job->options, "all"));
    }
    return ORW_OK;
}

const orw_command orw_command_info = {
    .name = "info",
    .summary = "summarise the interface, imports, operators and weights",
    .operands = "[MODEL]",
    .example = "onnxrw info model.onnx",
    .flags = flags,
    .report = info,
};

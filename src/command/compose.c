/* The `compose` command: loads the models around the one that it is given. */
#include "pass/compose/compose.h"

#include "check/check.h"
#include "command/pipeline/assignment.h"
#include "io/io.h"
#include "ir/link.h"
#include "pass/sort.h"
#include "runtime/session.h"

enum {
    CONNECT,
    BEFORE,
    AFTER
};

static const orw_flag flags[] = {
    [CONNECT] = {"connect", 0, "OUT=IN", "feed this output to this input of a later model", true},
    [BEFORE] = {"before", 0, "FILE", "a model that runs first", true},
    [AFTER] = {"after", 0, "FILE", "a model that runs last", true},
    {0},
};

static orw_status load(orw_composition *composition, orw_context *context, orw_strings paths, const char *folder)
{
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        if (folder && *path != '/') {
            path = orw_format(context->arena, "%s/%s", folder, path);
        }
        orw_model *model;
        ORW_TRY(orw_load_model(&model, context, path));
        ORW_TRY(orw_sort_model(model, context->diags));
        ORW_TRY(orw_check_structure(model, context->diags));
        ORW_PUSH(context->arena, &composition->models, model);
    }
    return ORW_OK;
}

static orw_status read_connections(orw_composition *composition, const orw_job *job)
{
    orw_assignments pairs;
    ORW_TRY(orw_job_assignments(&pairs, job, &flags[CONNECT]));
    for (size_t i = 0; i < pairs.count; i++) {
        ORW_PUSH(job->context->arena, &composition->connections,
                 (orw_connection){pairs.items[i].left, pairs.items[i].right});
    }
    return ORW_OK;
}

/* Other steps change the model before --verify gets to see it, so a step keeps copies. */
static orw_status join(const orw_job *job, orw_model *model, const orw_composition *composition)
{
    orw_context *context = job->context;
    bool keeps_copies = job->joints && !job->out;
    orw_model_unshadow(model); /* as an earlier step may have left names that do not survive writing */
    orw_joint joint = {.edits_before = model->edits};
    if (keeps_copies) {
        ORW_TRY(orw_temporary_copy(&joint.before, context->arena, model, context->diags));
    }
    ORW_TRY(orw_compose(&joint.parts, context, model, composition));
    if (keeps_copies) {
        ORW_TRY(orw_temporary_copy(&joint.after, context->arena, model, context->diags));
    }
    joint.edits_after = model->edits;
    if (job->joints) {
        ORW_PUSH(context->arena, job->joints, joint);
    }
    return ORW_OK;
}

static orw_status compose(orw_job *job, orw_model *model)
{
    orw_context *context = job->context;
    orw_composition composition = {0};
    ORW_TRY(read_connections(&composition, job));
    ORW_TRY(
        load(&composition, context, orw_options_all(context->arena, &job->options, flags[BEFORE].name), job->folder));
    ORW_TRY(load(&composition, context, job->operands, NULL));
    ORW_PUSH(context->arena, &composition.models, model);
    ORW_TRY(
        load(&composition, context, orw_options_all(context->arena, &job->options, flags[AFTER].name), job->folder));
    if (composition.models.count < 2) {
        orw_diag *diag = orw_error(context->diags, "usage", NULL, "compose needs at least two models");
        orw_diag_help(diag, "name them in the order in which they run, or add --before or --after");
        return ORW_FAILED;
    }
    for (size_t i = 0; i < composition.models.count; i++) {
        if (composition.models.items[i] != model) {
            orw_model_borrow(model, composition.models.items[i]);
        }
    }
    return join(job, model, &composition);
}

const orw_command orw_command_compose = {
    .name = "compose",
    .summary = "join models in sequence",
    .operands = "[FIRST...] MODEL",
    .example = "onnxrw compose pre.onnx model.onnx post.onnx -o whole.onnx",
    .flags = flags,
    .rewrite = compose,
};

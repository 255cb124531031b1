/* The `simplify` command: the passes of pass/simplify/ and the packs clean and fuse, until nothing changes. */
#include "command/command.h"

#include "base/escape.h"
#include "base/limits.h"
#include "pass/simplify/simplify.h"

static const char *const packs[] = {"clean", "fuse"};

/* Each reads "3 <subject>s <fate>". */
static const struct {
    const char *subject, *fate;
} phrases[ORW_SIMPLIFICATION_COUNT] = {
    [ORW_FOLDED_NODE] = {"node", "folded"},
    [ORW_LIFTED_CONSTANT] = {"Constant node", "moved to the initializers"},
    [ORW_FIXED_SHAPE] = {"Reshape node", "given a constant shape"},
    [ORW_CHOSEN_BRANCH] = {"If node", "replaced by a branch"},
    [ORW_MERGED_NODE] = {"repeated node", "merged"},
    [ORW_MERGED_CONSTANT] = {"repeated constant", "merged"},
    [ORW_DEAD_NODE] = {"unused node", "removed"},
    [ORW_DEAD_INITIALIZER] = {"unused initializer", "removed"},
    [ORW_DEAD_FUNCTION] = {"unused function", "removed"},
};

static void summarise(orw_diags *diags, const orw_simplified *done)
{
    for (size_t i = 0; i < ORW_SIMPLIFICATION_COUNT; i++) {
        size_t count = done->counts[i];
        if (count > 0) {
            orw_note(diags, "simplify", "%zu %s%s %s", count, phrases[i].subject, orw_plural(count), phrases[i].fate);
        }
    }
}

static orw_status run_stage(orw_job *job, orw_model *model, size_t stage, orw_simplified *done, orw_map *totals)
{
    if (stage > 0) {
        job->context->totals = totals;
        orw_status status = orw_use_builtin(job->context, model, packs[stage - 1], &(orw_options){0});
        job->context->totals = NULL;
        return status;
    }
    orw_simplify_once(model, done);
    return ORW_OK;
}

/* The stages take turns until each of them, one after the other, has found nothing to do. */
static orw_status simplify(orw_job *job, orw_model *model)
{
    const size_t stages = 1 + ORW_COUNT(packs);
    orw_simplified done = {0};
    orw_map totals = {0};
    size_t idle = 0;
    for (size_t turn = 0; idle < stages && turn < stages * ORW_MAX_REWRITE_DEPTH; turn++) {
        uint64_t edits = model->edits;
        ORW_TRY(run_stage(job, model, turn % stages, &done, &totals));
        idle = model->edits == edits ? idle + 1 : 0;
    }
    summarise(job->context->diags, &done);
    if (idle < stages) {
        orw_diag_help(orw_warning(job->context->diags, "not-settled", model->path, "still changes after %d rounds",
                                  ORW_MAX_REWRITE_DEPTH),
                      "the result is valid; run `simplify` on it to go on");
    }
    return ORW_OK;
}

const orw_command orw_command_simplify = {
    .name = "simplify",
    .summary = "fold constants, remove dead code and no-ops, and fuse",
    .operands = "[MODEL]",
    .example = "onnxrw simplify model.onnx",
    .flags = (const orw_flag[]){{0}},
    .rewrite = simplify,
};

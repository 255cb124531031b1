/* The `simplify` command: the passes of pass/simplify/ and the packs clean, fuse and absorb, until nothing changes. */
#include "command/command.h"

#include "base/escape.h"
#include "base/limits.h"
#include "base/suggest.h"
#include "pass/simplify/simplify.h"
#include "rule/drive/drive.h"
#include "rule/load/narrow.h"
#include "select/select.h"

static const char *const packs[] = {"clean", "fuse", "absorb"};

/* `name` is for --skip, and the note reads "3 <subject>s <fate>". */
static const struct {
    const char *name, *subject, *fate;
} passes[ORW_SIMPLIFICATION_COUNT] = {
    [ORW_FOLDED_NODE] = {"fold-constants", "node", "folded"},
    [ORW_LIFTED_CONSTANT] = {"lift-constants", "Constant node", "moved to the initializers"},
    [ORW_FIXED_SHAPE] = {"fix-reshapes", "Reshape node", "given a constant shape"},
    [ORW_CHOSEN_BRANCH] = {"choose-branches", "If node", "replaced by a branch"},
    [ORW_MERGED_NODE] = {"merge-nodes", "repeated node", "merged"},
    [ORW_MERGED_CONSTANT] = {"merge-constants", "repeated constant", "merged"},
    [ORW_DEAD_NODE] = {"remove-unused", "unused node", "removed"},
    [ORW_DEAD_INITIALIZER] = {"remove-unused", "unused initializer", "removed"},
    [ORW_DEAD_FUNCTION] = {"remove-unused", "unused function", "removed"},
};

/* One use of --skip. */
typedef struct skip {
    orw_nearest nearest; /* `typed` is the glob */
    bool has_matched;
} skip;

/* What is to run. */
typedef struct plan {
    ORW_VEC(skip) skips;
    orw_simplifier simplifier;
    orw_bound_rules rules[ORW_COUNT(packs)];
    orw_narrow narrow; /* where the rules come from */
} plan;

static bool is_skipped(plan *work, const char *name)
{
    bool skipped = false;
    for (size_t i = 0; i < work->skips.count; i++) {
        skip *each = &work->skips.items[i];
        bool matches = orw_glob_matches(each->nearest.typed, name);
        orw_nearest_offer(&each->nearest, name);
        each->has_matched |= matches;
        skipped |= matches;
    }
    return skipped;
}

/* Every name is tried, so that each --skip learns whether it names anything. */
static bool is_rule_skipped(plan *work, const orw_rule *rule, const char *pack)
{
    bool skipped = is_skipped(work, pack);
    skipped |= is_skipped(work, rule->file->stem);
    skipped |= is_skipped(work, rule->name);
    for (size_t i = 0; i < rule->aliases.count; i++) {
        skipped |= is_skipped(work, rule->aliases.items[i]);
    }
    return skipped;
}

static orw_status choose_pack(plan *work, orw_context *context, orw_library *library, size_t pack)
{
    work->rules[pack] = (orw_bound_rules){0};
    orw_found found;
    ORW_TRY(orw_library_find(&found, library, packs[pack], context->diags));
    for (size_t i = 0; i < found.file->rules.count; i++) {
        const orw_rule *rule = found.file->rules.items[i];
        if (!is_rule_skipped(work, rule, packs[pack])) {
            ORW_PUSH(context->arena, &work->rules[pack], (orw_bound_rule){.rule = rule});
        }
    }
    return ORW_OK;
}

static orw_status choose_rules(plan *work, orw_context *context, orw_library *library)
{
    for (size_t i = 0; i < ORW_COUNT(packs); i++) {
        ORW_TRY(choose_pack(work, context, library, i));
    }
    return ORW_OK;
}

static orw_status refuse_idle_skips(const plan *work, orw_diags *diags)
{
    for (size_t i = 0; i < work->skips.count; i++) {
        const skip *each = &work->skips.items[i];
        if (!each->has_matched) {
            orw_diag *diag =
                orw_error(diags, "unknown-rule", NULL, "`simplify` runs nothing named '%s'", each->nearest.typed);
            orw_diag_help(diag, "--skip takes the names that `simplify` prints, and those in docs/simplify.md");
            orw_diag_suggest(diag, each->nearest.best);
            return ORW_FAILED;
        }
    }
    return ORW_OK;
}

static orw_status make_plan(plan *work, const orw_job *job)
{
    orw_context *context = job->context;
    orw_strings globs = orw_options_all(context->arena, &job->options, "skip");
    for (size_t i = 0; i < globs.count; i++) {
        ORW_PUSH(context->arena, &work->skips, (skip){.nearest = {.typed = globs.items[i]}});
    }
    for (size_t i = 0; i < ORW_SIMPLIFICATION_COUNT; i++) {
        work->simplifier.skips[i] = is_skipped(work, passes[i].name);
    }
    /* Only these two need the rules that cannot match. */
    if (globs.count > 0 || context->explain) {
        ORW_TRY(choose_rules(work, context, context->library));
    }
    return refuse_idle_skips(work, context->diags);
}

static void summarise(orw_diags *diags, const orw_simplifier *simplifier)
{
    for (size_t i = 0; i < ORW_SIMPLIFICATION_COUNT; i++) {
        size_t count = simplifier->counts[i];
        if (count > 0) {
            orw_note(diags, "simplify", "%zu %s%s %s", count, passes[i].subject, orw_plural(count), passes[i].fate);
        }
    }
}

/* Stage 0 is the passes, and each later one a pack. */
static orw_status run_stage(bool *was_busy, orw_context *context, orw_model *model, plan *work, size_t stage,
                            orw_map *totals)
{
    if (stage == 0) {
        *was_busy = orw_simplify_once(model, &work->simplifier);
        return ORW_OK;
    }
    if (!context->explain && orw_narrow_to(&work->narrow, model)) {
        ORW_TRY(choose_rules(work, context, work->narrow.library));
    }
    uint64_t edits = model->edits;
    context->totals = totals;
    orw_status status =
        orw_drive_rules(&(orw_drive){.context = context, .model = model, .rules = work->rules[stage - 1]});
    context->totals = NULL;
    *was_busy = model->edits != edits;
    return status;
}

/* The stages take turns until each of them, one after the other, has found nothing to do. */
static orw_status simplify(orw_job *job, orw_model *model)
{
    const size_t stages = 1 + ORW_COUNT(packs);
    plan work = {.narrow = {.whole = job->context->library}};
    orw_map totals = {0};
    size_t idle = 0;
    ORW_TRY(make_plan(&work, job));
    for (size_t turn = 0; idle < stages && turn < stages * ORW_MAX_REWRITE_DEPTH; turn++) {
        bool was_busy;
        ORW_TRY(run_stage(&was_busy, job->context, model, &work, turn % stages, &totals));
        idle = was_busy ? 0 : idle + 1;
    }
    summarise(job->context->diags, &work.simplifier);
    if (idle < stages) {
        orw_diag_help(orw_warning(job->context->diags, "not-settled", model->path, "still changes after %d rounds",
                                  ORW_MAX_REWRITE_DEPTH),
                      "the result is valid; run `simplify` on it to go on");
    }
    return ORW_OK;
}

static const orw_flag flags[] = {
    {"skip", 0, "GLOB", "leave out the rules, packs or passes with this name", true},
    {0},
};

const orw_command orw_command_simplify = {
    .name = "simplify",
    .summary = "fold constants, remove dead code and no-ops, and fuse",
    .operands = "[MODEL]",
    .example = "onnxrw simplify model.onnx",
    .flags = flags,
    .rewrite = simplify,
};

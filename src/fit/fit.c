/* Carries out `fit` and `reduce`, and says what came of them. */
#include "base/escape.h"
#include "fit/invocation.h"
#include "fit/search.h"
#include "io/io.h"
#include "ir/walk.h"

static const char *runner_name(const orw_fitter *fitter)
{
    return orw_is_adapter(fitter->fitting->runner.command) ? fitter->fitting->runner.command : "the runner";
}

static orw_bytes target_of(const orw_hunt *hunt)
{
    const orw_fitter *fitter = hunt->fitter;
    orw_lessons lessons = hunt->latest.lessons;
    memset(&lessons.denials, 0, sizeof lessons.denials);
    for (size_t i = 0; i < hunt->latest.lessons.denials.count; i++) {
        orw_denial *denial = orw_copy(fitter->arena, hunt->latest.lessons.denials.items[i], sizeof *denial);
        denial->is_for_all_forms &= !orw_map_get(&fitter->operators, denial->op);
        ORW_PUSH(fitter->arena, &lessons.denials, denial);
    }
    return orw_lessons_as_target(fitter->context, &lessons, &fitter->fitting->workshop, hunt->latest.model,
                                 runner_name(fitter), fitter->fitting->target_path);
}

/* One line for an operator, however many of its forms fail. */
static void note_denials(const orw_hunt *hunt)
{
    const orw_lessons *lessons = &hunt->latest.lessons;
    orw_strings noted = {0};
    for (size_t i = 0; i < lessons->denials.count; i++) {
        const orw_denial *denial = lessons->denials.items[i];
        if (!orw_strings_have(&noted, denial->op)) {
            ORW_PUSH(hunt->fitter->arena, &noted, denial->op);
            orw_note(hunt->fitter->context->diags, "fit", "avoiding %s. %s", denial->op, denial->doc);
        }
    }
}

static orw_status finish(const orw_hunt *hunt, orw_model *model, bool is_changed)
{
    const orw_fitter *fitter = hunt->fitter;
    orw_context *context = fitter->context;
    note_denials(hunt);
    if (is_changed) {
        ORW_TRY(orw_attempt_verify(fitter, &hunt->latest));
        ORW_TRY(orw_lessons_apply(context, model, &hunt->latest.lessons, &fitter->fitting->workshop));
    }
    if (fitter->fitting->target_path) {
        ORW_PUSH(context->arena, &context->side_files, (orw_side_file){fitter->fitting->target_path, target_of(hunt)});
    }
    size_t trials = orw_runner_trials(fitter->bench.runner);
    orw_note(context->diags, "fit", "%s gets the %s right (%zu trial%s)", runner_name(fitter),
             is_changed ? "result" : "model", trials, orw_plural(trials));
    return ORW_OK;
}

/* Failure */

static orw_status save_evidence(const orw_fitter *fitter, const char *path, orw_bytes content)
{
    orw_diags *diags = fitter->context->diags;
    if (orw_model_reads(fitter->original, path)) {
        orw_diag_help(orw_error(diags, "file-clash", path, "would be written over the model or its weights"),
                      "give that file a name of its own");
        return ORW_FAILED;
    }
    ORW_TRY(orw_write_bytes(fitter->arena, path, content, diags));
    orw_note(diags, NULL, "wrote %s", path);
    return ORW_OK;
}

static orw_status save_piece(const orw_hunt *hunt, const char *path)
{
    const orw_fitter *fitter = hunt->fitter;
    orw_diags *diags = fitter->context->diags;
    orw_specimen specimen;
    ORW_TRY(orw_specimen_make(&specimen, &hunt->piece, hunt->subject));
    if (!specimen.model || orw_model_reads(fitter->original, path)) {
        return ORW_OK;
    }
    ORW_TRY(orw_write_binary(specimen.model, path, ORW_DATA_EMBEDDED, diags));
    orw_note(diags, NULL, "wrote %s, which shows the failure", path);
    orw_bytes inputs;
    ORW_TRY(orw_pack_inputs(&inputs, fitter->arena, &specimen.sample.inputs, diags));
    return save_evidence(fitter, orw_inputs_path(fitter->arena, path), inputs);
}

static void report_piece(const orw_hunt *hunt)
{
    const orw_fitter *fitter = hunt->fitter;
    orw_nodes nodes = orw_piece_nodes(fitter->arena, &hunt->piece, hunt->subject);
    const char *what = orw_describe_nodes(fitter->arena, nodes);
    const char *place = nodes.count ? orw_node_path(fitter->arena, nodes.items[nodes.count - 1]) : "the outputs";
    orw_diag *diag = orw_error(fitter->context->diags, "cannot-fit", fitter->original->path,
                               "no rule mends %s (at %s), on which %s %s", what, place, runner_name(fitter),
                               hunt->piece_ruling.reason);
    if (hunt->piece.is_dynamic && !fitter->fitting->may_fix_shapes) {
        orw_diag_help(diag, "it fails only with open sizes, which --fix-shapes allows to be fixed");
    } else {
        orw_diag_help(diag, "--rules FILE adds replacements of your own");
    }
}

static orw_status give_up(orw_hunt *hunt)
{
    const orw_fitter *fitter = hunt->fitter;
    const orw_fitting *fitting = fitter->fitting;
    if (hunt->is_hopeless) {
        orw_diag *diag = orw_error(fitter->context->diags, "cannot-fit", fitter->original->path,
                                   "%s gets not even a single Relu right", runner_name(fitter));
        orw_diag_help(diag, "a runner takes MODEL.onnx, INPUTS.npz and OUTPUTS.npz, and writes the last");
        return ORW_REFUSED;
    }
    note_denials(hunt);
    ORW_TRY(orw_hunt_corner(hunt));
    if (hunt->piece.has) {
        report_piece(hunt);
    } else {
        orw_error(fitter->context->diags, "cannot-fit", fitter->original->path, "after every change %s still %s",
                  runner_name(fitter), hunt->latest.ruling.reason);
    }
    if (hunt->piece.has && fitting->failure_path) {
        ORW_TRY(save_piece(hunt, fitting->failure_path));
    }
    if (fitting->target_path && fitting->failure_path) {
        ORW_TRY(save_evidence(fitter, fitting->target_path, target_of(hunt)));
    }
    return ORW_REFUSED;
}

static orw_status fit_with(orw_fitter *fitter, orw_model *model)
{
    orw_hunt hunt = {fitter};
    ORW_TRY(orw_attempt_make(&hunt.latest, fitter, (orw_lessons){0}));
    if (hunt.latest.ruling.kind == ORW_RIGHT) {
        return finish(&hunt, model, false);
    }
    orw_note(fitter->context->diags, "fit", "on the original %s %s", runner_name(fitter), hunt.latest.ruling.reason);
    ORW_TRY(orw_hunt_search(&hunt));
    if (hunt.latest.ruling.kind != ORW_RIGHT) {
        return give_up(&hunt);
    }
    return finish(&hunt, model, true);
}

orw_status orw_fit(orw_context *context, orw_model *model, const orw_fitting *fitting)
{
    orw_fitter fitter;
    orw_status status = orw_fitter_open(&fitter, context, model, fitting, true);
    if (status == ORW_OK) {
        status = fit_with(&fitter, model);
    }
    orw_arena_free(fitter.arena);
    return status;
}

/* Reducing */

const char *orw_inputs_path(orw_arena *arena, const char *model_path)
{
    const char *dot = strrchr(orw_path_name(model_path), '.');
    size_t stem = dot ? (size_t)(dot - model_path) : strlen(model_path);
    return orw_format(arena, "%.*s.inputs.npz", (int)stem, model_path);
}

static orw_status reduce_with(orw_fitter *fitter, orw_model *model, const char *inputs_path)
{
    orw_context *context = fitter->context;
    orw_attempt whole;
    ORW_TRY(orw_attempt_make(&whole, fitter, (orw_lessons){0}));
    if (whole.ruling.kind == ORW_RIGHT) {
        orw_diag *diag = orw_error(context->diags, "does-not-fail", model->path, "there is no failure to keep");
        orw_diag_help(diag, "a model fails if a runner does not give its results, or a check does not exit with 0");
        return ORW_REFUSED;
    }
    orw_fit_subject subject;
    orw_piece piece;
    orw_sample sample;
    ORW_TRY(orw_subject_open(&subject, fitter->arena, &fitter->bench, whole.model, &whole.sample->inputs));
    orw_subject_observe(&subject, NULL); /* without values, pieces are cut by their inferred types */
    ORW_TRY(orw_reduce(&piece, &whole.ruling, &subject));
    orw_nodes nodes = orw_piece_nodes(fitter->arena, &piece, &subject);
    sample = *whole.sample;
    if (memchr(piece.has, false, subject.nodes.count)) {
        orw_piece_cut(&sample, model, &piece, &subject);
    }
    orw_note(context->diags, "reduce", "on %s %s %s", orw_describe_nodes(fitter->arena, nodes),
             fitter->fitting->runner.protocol == ORW_CHECK ? "the check" : runner_name(fitter), whole.ruling.reason);
    if (inputs_path) {
        orw_bytes inputs;
        ORW_TRY(orw_pack_inputs(&inputs, context->arena, &sample.inputs, context->diags));
        ORW_PUSH(context->arena, &context->side_files, (orw_side_file){inputs_path, inputs});
    }
    return ORW_OK;
}

orw_status orw_fit_reduce(orw_context *context, orw_model *model, const orw_fitting *fitting, const char *inputs_path)
{
    orw_fitter fitter;
    orw_status status = orw_fitter_open(&fitter, context, model, fitting, false);
    if (status == ORW_OK) {
        status = reduce_with(&fitter, model, inputs_path);
    }
    orw_arena_free(fitter.arena);
    return status;
}

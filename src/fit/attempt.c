/* Makes the samples that a model is judged on, and judges the model that some lessons give. */
#include "fit/fitter.h"
#include "infer/infer.h"
#include "io/io.h"
#include "ir/link.h"
#include "ir/walk.h"
#include "pass/imports.h"
#include "runtime/session.h"
#include "text/text.h"

enum {
    MOST_NAMED = 6
};

/* Samples */

static void set_float(orw_node *node, const char *name, float number)
{
    orw_node_set_attribute(node, &(orw_attribute){.name = name, .type = ORW_ATTRIBUTE_FLOAT, .f = number});
}

/* No two runtimes draw the same numbers, so in the copies that are tried, a distribution is narrowed to a point. */
static void still_random_nodes(orw_model *model, orw_diags *diags)
{
    for (orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        const orw_schema *schema = orw_node_schema(node);
        if (!schema || !orw_schema_attribute(schema, "seed")) {
            continue;
        }
        if (orw_schema_attribute(schema, "mean")) {
            set_float(node, "mean", 0.5F);
            set_float(node, "scale", 1e-10F);
        } else if (orw_schema_attribute(schema, "low")) {
            set_float(node, "low", 0.5F);
            set_float(node, "high", 0.500001F);
        } else if (node == orw_first_drawing_node(model)) {
            orw_node_report(diags, ORW_WARNING, "random-results", node,
                            "may draw random numbers, on which no two runtimes agree");
        }
    }
}

static orw_status stage_original(orw_fitter *fitter, orw_model **copy)
{
    orw_diags *diags = fitter->context->diags;
    const char *folder;
    ORW_TRY(orw_scratch_folder(&folder, fitter->arena, diags));
    fitter->path = orw_format(fitter->arena, "%s/original.onnx", folder);
    ORW_TRY(orw_write_quietly(fitter->original, fitter->path, diags));
    ORW_TRY(orw_read_binary(copy, fitter->arena, fitter->path, diags));
    (*copy)->path = fitter->original->path;
    uint64_t edits = (*copy)->edits;
    still_random_nodes(*copy, diags);
    if ((*copy)->edits == edits) {
        return ORW_OK;
    }
    fitter->path = orw_format(fitter->arena, "%s/stilled.onnx", folder);
    return orw_write_quietly(*copy, fitter->path, diags);
}

/* A second sample has other sizes, which shows a runtime that builds one in or mixes two up. */
static orw_status take_samples(orw_fitter *fitter, orw_model *model, const orw_demands *demands, orw_diags *diags)
{
    const orw_run_options *options = fitter->bench.options;
    orw_arena *scratch = orw_arena_new(fitter->arena);
    orw_session *session;
    orw_outcome outcome = {0};
    orw_recipe recipe;
    ORW_TRY(orw_session_open(&session, scratch, model, NULL, options, diags));
    ORW_TRY(orw_session_try(session, fitter->arena, demands, &outcome, &recipe, diags));
    ORW_PUSH(fitter->arena, &fitter->samples, (orw_sample){outcome.inputs, outcome.outputs});
    recipe.is_uneven = true;
    if (orw_make_inputs(&outcome.inputs, fitter->arena, demands, options, recipe) &&
        !orw_session_run(session, fitter->arena, &outcome)) {
        ORW_PUSH(fitter->arena, &fitter->samples, (orw_sample){outcome.inputs, outcome.outputs});
    }
    orw_arena_free(scratch);
    return ORW_OK;
}

/* Where the reference lacks a custom operator, the rule that opens it says what it means. */
static bool sample_opened(orw_fitter *fitter, orw_model *model, const orw_demands *demands)
{
    orw_lessons lessons = {0};
    orw_infer_model(model);
    for (orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        bool is_known = orw_newest_opset(node->domain) || strcmp(node->domain, "com.microsoft") == 0;
        orw_denial *denial = is_known || orw_node_callee(node) ? NULL : orw_denial_of(fitter->context, node);
        if (denial && !orw_lessons_deny(&lessons, denial)) {
            denial->doc = "ONNX Runtime lacks it.";
            denial->is_for_all_forms = true;
            ORW_PUSH(fitter->arena, &lessons.denials, denial);
        }
    }
    if (lessons.denials.count == 0 || !orw_fitter_rewrite(fitter, model, &lessons) ||
        take_samples(fitter, model, demands, &(orw_diags){.arena = fitter->arena}) != ORW_OK) {
        return false;
    }
    orw_diag *diag = orw_warning(fitter->context->diags, "not-compared", model->path,
                                 "ONNX Runtime lacks %s, so the rule that replaces it is taken on trust",
                                 lessons.denials.items[0]->op);
    orw_diag_help(diag, "--ops-library loads the operator itself");
    fitter->opening = lessons;
    return true;
}

orw_status orw_fitter_open(orw_fitter *out, orw_context *context, orw_model *model, const orw_fitting *fitting,
                           bool needs_reference)
{
    const orw_run_options *options = &fitting->reference;
    *out = (orw_fitter){context, orw_arena_new(context->arena), fitting, .original = model};
    out->bench = (orw_bench){NULL, options, context->diags, orw_leeway_of(model, options, false)};
    ORW_TRY(orw_runner_open(&out->bench.runner, out->arena, &fitting->runner, context->diags));
    orw_model *copy;
    ORW_TRY(stage_original(out, &copy));
    orw_demands demands = orw_demands_of(out->arena, copy, options);
    ORW_TRY(orw_demands_check(&demands, copy, options, context->diags));
    if (take_samples(out, copy, &demands, &(orw_diags){.arena = out->arena}) == ORW_OK) {
        return ORW_OK;
    }
    if (!needs_reference) {
        orw_sample sample = {0};
        orw_make_inputs(&sample.inputs, out->arena, &demands, options, (orw_recipe){ORW_SPREAD_USUAL, 3});
        ORW_PUSH(out->arena, &out->samples, sample);
        return ORW_OK;
    }
    if (sample_opened(out, copy, &demands)) {
        return ORW_OK;
    }
    return take_samples(out, model, &demands, context->diags); /* to say why it fails */
}

/* Attempts */

bool orw_fitter_rewrite(const orw_fitter *fitter, orw_model *model, const orw_lessons *lessons)
{
    orw_context silent = {model->arena, &(orw_diags){.arena = model->arena}, fitter->context->library};
    const orw_import_use *imports = orw_imports_before(model->arena, model);
    if (orw_lessons_apply(&silent, model, lessons, &fitter->fitting->workshop) != ORW_OK ||
        orw_imports_align_functions(&silent, model, imports) != ORW_OK) {
        return false;
    }
    orw_model_unshadow(model);
    orw_imports_settle(model, imports);
    return true;
}

/* Large tensors follow from the original and the nodes, so they need not be read. */
static uint64_t digest_of(orw_arena *arena, const orw_model *model)
{
    orw_buffer text = {.arena = orw_arena_new(arena)};
    orw_print_model(&text, model, ORW_PRINT_BRIEF, &(orw_diags){.arena = text.arena});
    uint64_t digest = orw_hash(text.data, text.size, 0);
    orw_arena_free(text.arena);
    return digest;
}

/* Fixed shapes take the first sample only. */
static size_t sample_count(const orw_fitter *fitter, const orw_attempt *attempt)
{
    return attempt->lessons.sizes ? 1 : fitter->samples.count;
}

static orw_status judge(orw_attempt *attempt, orw_fitter *fitter)
{
    for (size_t i = 0; i < sample_count(fitter, attempt) && attempt->ruling.kind == ORW_RIGHT; i++) {
        orw_progress(fitter->context->diags, "running the model", i, sample_count(fitter, attempt));
        attempt->sample = &fitter->samples.items[i];
        ORW_TRY(orw_runner_try(&attempt->ruling, fitter->bench.runner, attempt->model, attempt->sample,
                               fitter->bench.leeway));
    }
    return ORW_OK;
}

orw_status orw_attempt_make(orw_attempt *out, orw_fitter *fitter, orw_lessons lessons)
{
    *out = (orw_attempt){.arena = orw_arena_new(fitter->arena), .lessons = lessons};
    ORW_TRY(orw_read_binary(&out->model, out->arena, fitter->path, fitter->context->diags));
    out->model->path = fitter->original->path;
    if (!orw_fitter_rewrite(fitter, out->model, &lessons)) {
        out->model = NULL;
        out->ruling.kind = ORW_REJECTED;
        return ORW_OK;
    }
    out->digest = orw_hash(&(bool){lessons.sizes}, sizeof(bool), digest_of(out->arena, out->model));
    const orw_attempt *earlier = orw_map_get_bytes(&fitter->attempts, &out->digest, sizeof out->digest);
    if (earlier) {
        out->ruling = earlier->ruling;
        out->sample = earlier->sample;
        return ORW_OK;
    }
    ORW_TRY(judge(out, fitter));
    orw_attempt *record = ORW_NEW(fitter->arena, orw_attempt);
    *record = (orw_attempt){.digest = out->digest, .ruling = out->ruling, .sample = out->sample};
    *orw_map_slot_bytes(fitter->arena, &fitter->attempts, &record->digest, sizeof record->digest) = record;
    return ORW_OK;
}

orw_status orw_attempt_verify(const orw_fitter *fitter, const orw_attempt *attempt)
{
    orw_diags *diags = fitter->context->diags;
    orw_arena *arena = attempt->arena;
    orw_session *session;
    bool loads = orw_session_open(&session, arena, attempt->model, NULL, fitter->bench.options,
                                  &(orw_diags){.arena = arena}) == ORW_OK;
    if (!loads) {
        orw_warning(diags, "not-compared", attempt->model->path,
                    "ONNX Runtime does not load the result, so only the runner has checked it");
        return ORW_OK;
    }
    for (size_t i = 0; i < sample_count(fitter, attempt); i++) {
        const orw_sample *sample = &fitter->samples.items[i];
        orw_outcome outcome = {.inputs = sample->inputs};
        const char *problem = orw_session_run(session, arena, &outcome);
        if (!problem) {
            orw_data actual = orw_flattened(arena, &outcome.outputs);
            problem = orw_rule_on_values(arena, &sample->expected, &actual, fitter->bench.leeway).reason;
        }
        if (problem) {
            orw_error(diags, "results-differ", attempt->model->path,
                      "the runner gets the result right, but ONNX Runtime does not: %s", problem);
            return ORW_REFUSED;
        }
    }
    return ORW_OK;
}

const char *orw_describe_nodes(orw_arena *arena, orw_nodes nodes)
{
    orw_buffer text = {.arena = arena};
    for (size_t i = 0; i < nodes.count && i < MOST_NAMED; i++) {
        if (i > 0) {
            orw_buffer_put(&text, i + 1 == nodes.count ? " and " : ", ");
        }
        orw_buffer_put(&text, orw_operator_label(arena, nodes.items[i]->domain, nodes.items[i]->op_type, ""));
    }
    if (nodes.count > MOST_NAMED) {
        orw_buffer_printf(&text, " and %zu more", nodes.count - MOST_NAMED);
    }
    return orw_buffer_text(&text);
}

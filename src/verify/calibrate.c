/* Measures every value's range, and then the error of retyped copies of the model, to find the nodes to keep. */
#include "verify/calibrate.h"

#include "ir/walk.h"
#include "pass/bodies.h"
#include "runtime/session.h"
#include "verify/compare.h"
#include "verify/culprits.h"

#include <assert.h>
#include <math.h>

typedef struct model_calibrator {
    orw_retyping *retyping;
    orw_context *context;
    orw_arena *arena;
    orw_model *model;
    const orw_run_options *options;
    orw_outcome expected;
    /* Of the latest copy. */
    bool loaded;
    const char *worst_output;
} model_calibrator;

static orw_status measure_ranges(model_calibrator *calibrator)
{
    orw_diags *diags = calibrator->context->diags;
    orw_run_options options = *calibrator->options;
    orw_magnitudes magnitudes = {calibrator->arena, calibrator->retyping->to == ORW_INT32};
    options.magnitudes = &magnitudes;
    orw_demands demands = orw_demands_of(calibrator->arena, calibrator->model, &options);
    ORW_TRY(orw_demands_check(&demands, calibrator->model, &options, diags));
    orw_arena *scratch = orw_arena_new(calibrator->arena);
    orw_session *session;
    orw_recipe recipe;
    ORW_TRY(orw_session_open(&session, scratch, calibrator->model, NULL, &options, diags));
    ORW_TRY(orw_session_try(session, calibrator->arena, &demands, &calibrator->expected, &recipe, diags));
    orw_arena_free(scratch);
    calibrator->retyping->magnitudes = magnitudes.by_key;
    return ORW_OK;
}

/* A copy has the same nodes in the same order. */
static orw_nodes twins_in(orw_arena *arena, const orw_model *copy, const orw_model *model, const orw_nodes *nodes)
{
    orw_map wanted = {0};
    for (size_t i = 0; i < nodes->count; i++) {
        *orw_map_slot_pointer(arena, &wanted, nodes->items[i]) = &wanted;
    }
    orw_nodes twins = {0};
    orw_node *twin = orw_model_first(copy);
    for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        assert(twin);
        if (orw_map_get_pointer(&wanted, node)) {
            ORW_PUSH(arena, &twins, twin);
        }
        twin = orw_model_next(twin);
    }
    return twins;
}

/* Of the worst output; infinite if the copy does not run. */
static double error_of(model_calibrator *calibrator, orw_context *quiet, orw_model *copy)
{
    orw_outcome actual = {.inputs = orw_data_cast_for(quiet->arena, &calibrator->expected.inputs, copy)};
    orw_session *session;
    calibrator->loaded =
        orw_session_open(&session, quiet->arena, copy, NULL, calibrator->options, quiet->diags) == ORW_OK;
    if (!calibrator->loaded || orw_session_run(session, quiet->arena, &actual)) {
        return INFINITY;
    }
    assert(actual.outputs.count == calibrator->expected.outputs.count);
    double worst = 0;
    for (size_t i = 0; i < actual.outputs.count; i++) {
        const orw_datum *expected = &calibrator->expected.outputs.items[i];
        orw_difference difference = {.name = expected->name};
        orw_compare(&difference, quiet->arena, expected, &actual.outputs.items[i],
                    &(orw_tolerance){.only_finite = true, .mixes_types = true});
        if (orw_difference_share(&difference) > worst) {
            worst = orw_difference_share(&difference);
            calibrator->worst_output = expected->name;
        }
    }
    return worst;
}

static orw_status measure_error(void *closure, const orw_nodes *imprecise, double *error)
{
    model_calibrator *calibrator = closure;
    orw_diags *diags = calibrator->context->diags;
    orw_arena *arena = orw_arena_new(calibrator->arena);
    orw_context quiet = {
        .arena = arena, .diags = &(orw_diags){.arena = diags->arena}, .library = calibrator->context->library};
    orw_model *copy;
    ORW_TRY(orw_temporary_copy(&copy, arena, calibrator->model, diags));
    orw_retyping retyping = *calibrator->retyping;
    retyping.kept = twins_in(arena, copy, calibrator->model, &retyping.kept);
    retyping.imprecise = twins_in(arena, copy, calibrator->model, imprecise);
    orw_status status = orw_retype(&quiet, copy, &retyping);
    if (status == ORW_OK) {
        *error = error_of(calibrator, &quiet, copy);
    }
    if (status != ORW_OK) {
        orw_keep_errors(diags, quiet.diags);
    }
    orw_arena_free(arena);
    return status;
}

static bool is_retyped(const orw_retyping *retyping, const orw_value *value)
{
    return value && orw_retyping_takes(retyping, orw_innermost_dtype(value->type));
}

static bool may_round(const orw_retyping *retyping, const orw_node *node)
{
    bool found = false;
    for (size_t i = 0; i < node->input_count; i++) {
        found |= is_retyped(retyping, node->inputs[i].value);
    }
    for (size_t i = 0; i < node->output_count; i++) {
        found |= is_retyped(retyping, node->outputs[i]);
    }
    return found && !orw_node_is(node, "Constant");
}

static orw_status find_candidates(const model_calibrator *calibrator, orw_nodes *candidates)
{
    ORW_TRY(orw_retype_prepare(calibrator->context, calibrator->model)); /* for the types in functions */
    for (orw_node *node = orw_model_first(calibrator->model); node; node = orw_model_next(node)) {
        if (may_round(calibrator->retyping, node)) {
            ORW_PUSH(calibrator->arena, candidates, node);
        }
    }
    return ORW_OK;
}

static orw_status conclude(const model_calibrator *calibrator, const orw_culprit_search *search)
{
    orw_diags *diags = calibrator->context->diags;
    if (search->error <= search->tolerance) {
        orw_note(diags, "retype", "on the given inputs, no output is off by more than %.2g%%", 100 * search->error);
        return ORW_OK;
    }
    orw_diag *diag = orw_error(diags, "cannot-retype", calibrator->model->path,
                               "output '%s' is off by %.2g%%, whichever nodes are kept", calibrator->worst_output,
                               100 * search->error);
    orw_diag_help(diag, "--max-error allows more; --interface and --weights-only round what no node can make up for");
    return ORW_REFUSED;
}

orw_status orw_calibrate(orw_retyping *retyping, orw_context *context, orw_model *model, const orw_run_options *options,
                         double tolerance)
{
    model_calibrator calibrator = {retyping, context, context->arena, model, options, .worst_output = "?"};
    orw_culprit_search search = {context->arena, .tolerance = tolerance, .measure = measure_error,
                                 .closure = &calibrator};
    ORW_TRY(measure_ranges(&calibrator));
    ORW_TRY(measure_error(&calibrator, &search.culprits, &search.error));
    if (!calibrator.loaded) {
        orw_warning(context->diags, "not-compared", model->path,
                    "ONNX Runtime does not load the result in %s, so ranges were measured, but not errors",
                    orw_dtype_name(retyping->to));
        return ORW_OK;
    }
    if (search.error > tolerance && !retyping->is_weights_only) {
        ORW_TRY(find_candidates(&calibrator, &search.candidates));
        ORW_TRY(orw_find_culprits(&search));
    }
    retyping->imprecise = search.culprits;
    return conclude(&calibrator, &search);
}

/* Measures every value's range, and then retypes copies of the model, each time keeping more of the nodes whose
 * results are further off than their inputs, until the outputs are close enough. */
#include "verify/calibrate.h"

#include "ir/constant.h"
#include "ir/walk.h"
#include "pass/bodies.h"
#include "runtime/session.h"
#include "verify/compare.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum {
    FIRST_CULPRITS = 2
};

typedef struct culprit {
    const orw_node *node;
    double harm;
    size_t position;
} culprit;

typedef struct model_calibrator {
    orw_retyping *retyping;
    orw_context *context;
    orw_arena *arena;
    orw_model *model;
    const orw_run_options *options;
    orw_outcome expected;
    orw_sketches reference;
} model_calibrator;

typedef struct retyping_trial {
    orw_arena *arena;
    orw_diags diags;
    orw_sketches sketches;
    bool loaded;
    double error; /* of the worst output */
    const char *worst;
} retyping_trial;

static orw_status measure(model_calibrator *calibrator)
{
    orw_diags *diags = calibrator->context->diags;
    orw_run_options options = *calibrator->options;
    options.sketches = &calibrator->reference;
    orw_demands demands = orw_demands_of(calibrator->arena, calibrator->model, &options);
    ORW_TRY(orw_demands_check(&demands, calibrator->model, &options, diags));
    orw_arena *scratch = orw_arena_new(calibrator->arena);
    orw_session *session;
    orw_recipe recipe;
    ORW_TRY(orw_session_open(&session, scratch, calibrator->model, NULL, &options, diags));
    ORW_TRY(orw_session_try(session, calibrator->arena, &demands, &calibrator->expected, &recipe, diags));
    orw_arena_free(scratch);
    for (size_t i = 0; i < calibrator->reference.list.count; i++) {
        orw_sketch *sketch = calibrator->reference.list.items[i];
        *orw_map_slot(calibrator->arena, &calibrator->retyping->magnitudes, sketch->key) = &sketch->magnitude;
    }
    for (size_t i = 0; i < demands.count; i++) {
        const char *name = demands.items[i].input->use.value->name;
        if (!orw_data_find(&options.inputs, name)) {
            orw_warning(diags, "input-made-up", calibrator->model->path,
                        "--inputs does not give '%s', so its ranges come from random values", name);
        }
    }
    return ORW_OK;
}

/* A copy has the same nodes in the same order. */
static orw_nodes kept_in_copy(const model_calibrator *calibrator, orw_arena *arena, const orw_model *copy)
{
    orw_map kept = {0};
    for (size_t i = 0; i < calibrator->retyping->kept.count; i++) {
        *orw_map_slot_pointer(arena, &kept, calibrator->retyping->kept.items[i]) = &kept;
    }
    orw_nodes twins = {0};
    orw_node *twin = orw_model_first(copy);
    for (const orw_node *node = orw_model_first(calibrator->model); node; node = orw_model_next(node)) {
        assert(twin);
        if (orw_map_get_pointer(&kept, node)) {
            ORW_PUSH(arena, &twins, twin);
        }
        twin = orw_model_next(twin);
    }
    return twins;
}

static void run_trial(retyping_trial *trial, const model_calibrator *calibrator, orw_model *copy)
{
    orw_run_options options = *calibrator->options;
    options.sketches = &trial->sketches;
    orw_outcome actual = {.inputs = orw_data_cast_for(trial->arena, &calibrator->expected.inputs, copy)};
    orw_session *session;
    trial->loaded = orw_session_open(&session, trial->arena, copy, NULL, &options, &trial->diags) == ORW_OK;
    if (!trial->loaded || orw_session_run(session, trial->arena, &actual)) {
        trial->error = INFINITY;
        return;
    }
    assert(actual.outputs.count == calibrator->expected.outputs.count);
    for (size_t i = 0; i < actual.outputs.count; i++) {
        const orw_datum *expected = &calibrator->expected.outputs.items[i];
        orw_difference difference = {.name = expected->name};
        orw_compare(&difference, trial->arena, expected, &actual.outputs.items[i],
                    &(orw_tolerance){.only_finite = true, .mixes_types = true});
        if (orw_difference_share(&difference) >= trial->error) {
            trial->error = orw_difference_share(&difference);
            trial->worst = expected->name;
        }
    }
}

static orw_status try_retyping(retyping_trial *trial, const model_calibrator *calibrator)
{
    orw_model *copy;
    ORW_TRY(orw_temporary_copy(&copy, trial->arena, calibrator->model, calibrator->context->diags));
    orw_context quiet = {.arena = trial->arena, .diags = &trial->diags, .library = calibrator->context->library};
    orw_retyping retyping = *calibrator->retyping;
    retyping.kept = kept_in_copy(calibrator, trial->arena, copy);
    if (orw_retype(&quiet, copy, &retyping) == ORW_OK) {
        run_trial(trial, calibrator, copy);
    }
    return ORW_OK;
}

/* Negative if the value was not seen in both runs. */
static double error_of(const model_calibrator *calibrator, const retyping_trial *trial, const orw_value *value)
{
    if (!value) {
        return -1;
    }
    const char *key = orw_value_key(trial->arena, value);
    const orw_sketch *expected = orw_map_get(&calibrator->reference.by_key, key);
    const orw_sketch *actual = orw_map_get(&trial->sketches.by_key, key);
    return expected && actual ? fmin(orw_sketch_error(expected, actual), 1) : -1;
}

/* Independent errors add up by their squares. */
static double harm_of(const model_calibrator *calibrator, const retyping_trial *trial, const orw_node *node)
{
    double before = 0;
    double after = 0;
    for (size_t i = 0; i < node->input_count; i++) {
        before = fmax(before, error_of(calibrator, trial, node->inputs[i].value));
    }
    for (size_t i = 0; i < node->output_count; i++) {
        after = fmax(after, error_of(calibrator, trial, node->outputs[i]));
    }
    return after * after - before * before;
}

static int by_harm(const void *left, const void *right)
{
    const culprit *first = left;
    const culprit *second = right;
    if (first->harm != second->harm) {
        return first->harm < second->harm ? 1 : -1;
    }
    return (first->position > second->position) - (first->position < second->position);
}

/* Returns whether that is news. */
static bool keep_producer(model_calibrator *calibrator, const orw_value *value)
{
    if (!value || !value->producer || orw_node_is(value->producer, "Constant") ||
        !orw_retyping_takes(calibrator->retyping, orw_innermost_dtype(value->type))) {
        return false;
    }
    void **slot =
        orw_map_slot(calibrator->arena, &calibrator->retyping->imprecise, orw_value_key(calibrator->arena, value));
    bool is_news = !*slot;
    *slot = calibrator->retyping;
    return is_news;
}

/* A node that is kept and still does harm magnifies the errors of its inputs, so the nodes before it follow. */
static size_t keep_around(model_calibrator *calibrator, orw_arena *scratch, const orw_node *node, size_t most)
{
    orw_values pending = {0};
    orw_map seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < node->output_count; i++) {
        kept += keep_producer(calibrator, node->outputs[i]);
    }
    orw_node_add_reads(scratch, &pending, node);
    for (size_t i = 0; i < pending.count && kept < most; i++) {
        const orw_node *producer = pending.items[i]->producer;
        kept += keep_producer(calibrator, pending.items[i]);
        if (producer && !orw_map_get_pointer(&seen, producer)) {
            *orw_map_slot_pointer(scratch, &seen, producer) = &seen;
            orw_node_add_reads(scratch, &pending, producer);
        }
    }
    return kept;
}

/* Shares `budget` further nodes among the culprits, by their harm. Returns false if all are kept already. */
static bool keep_culprits(model_calibrator *calibrator, const retyping_trial *trial, size_t budget)
{
    ORW_VEC(culprit) culprits = {0};
    double total = 0;
    for (const orw_node *node = orw_model_first(calibrator->model); node; node = orw_model_next(node)) {
        double harm = fmax(harm_of(calibrator, trial, node), 0);
        ORW_PUSH(trial->arena, &culprits, (culprit){node, harm, culprits.count});
        total += harm;
    }
    if (culprits.count > 0) {
        qsort(culprits.items, culprits.count, sizeof(culprit), by_harm);
    }
    size_t kept = 0;
    for (size_t i = 0; i < culprits.count && kept < budget; i++) {
        double share = total > 0 ? culprits.items[i].harm / total : 0;
        kept += keep_around(calibrator, trial->arena, culprits.items[i].node, (size_t)ceil(share * (double)budget));
    }
    return kept > 0;
}

static orw_status conclude(const model_calibrator *calibrator, const retyping_trial *trial, double tolerance)
{
    orw_diags *diags = calibrator->context->diags;
    if (!trial->loaded) {
        orw_warning(diags, "not-compared", calibrator->model->path,
                    "ONNX Runtime does not run the result in %s, so ranges were measured, but not errors",
                    orw_dtype_name(calibrator->retyping->to));
    } else if (trial->error <= tolerance) {
        orw_note(diags, "retype", "on the given inputs, no output is off by more than %.2g%%", 100 * trial->error);
    } else {
        orw_diag *diag = orw_error(diags, "cannot-retype", calibrator->model->path,
                                   "output '%s' is off by %.2g%%, whichever nodes are kept",
                                   trial->worst ? trial->worst : "?", 100 * trial->error);
        orw_diag_help(diag,
                      "--max-error allows more; --interface and --weights-only round what no node can make up for");
        return ORW_REFUSED;
    }
    return ORW_OK;
}

orw_status orw_calibrate(orw_retyping *retyping, orw_context *context, orw_model *model, const orw_run_options *options,
                         double tolerance)
{
    model_calibrator calibrator = {retyping, context, context->arena,
                                   model,    options, .reference = {context->arena, retyping->to == ORW_INT32}};
    ORW_TRY(measure(&calibrator));
    for (size_t budget = FIRST_CULPRITS;; budget *= 2) {
        orw_arena *arena = orw_arena_new(context->arena);
        retyping_trial trial = {arena, .diags.arena = arena, .sketches = {arena, calibrator.reference.takes_integers}};
        ORW_TRY(try_retyping(&trial, &calibrator));
        bool can_improve = trial.loaded && trial.error > tolerance && !retyping->is_weights_only;
        if (!can_improve || !keep_culprits(&calibrator, &trial, budget)) {
            orw_status status = conclude(&calibrator, &trial, tolerance);
            orw_arena_free(arena);
            return status;
        }
        orw_arena_free(arena);
    }
}

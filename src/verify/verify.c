/* Compares two models on several sets of inputs. */
#include "verify/verify.h"

#include "base/escape.h"
#include "verify/verifier.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* Gives the second model what the first took or made, and makes up the inputs that only it has. */
static orw_status run_second(orw_verifier *verifier, orw_recipe recipe, const char *occasion)
{
    orw_demands own = {0};
    for (size_t i = verifier->pairing.shared_demands; i < verifier->pairing.demands.count; i++) {
        ORW_PUSH(verifier->arena, &own, verifier->pairing.demands.items[i]);
    }
    orw_data further = {0};
    orw_map sources = {0};
    const char *problem = "an input would be larger than 2 GiB";
    if (own.count == 0 || orw_make_inputs(&further, verifier->arena, &own, verifier->options, recipe)) {
        orw_data_index(verifier->arena, &sources, &further);
        orw_data_index(verifier->arena, &sources, &verifier->expected.outputs);
        orw_data_index(verifier->arena, &sources, &verifier->expected.inputs);
        verifier->actual = (orw_outcome){0};
        for (size_t i = 0; i < verifier->pairing.feeds.count; i++) {
            const orw_datum *source = orw_map_get(&sources, verifier->pairing.feeds.items[i].before);
            assert(source);
            orw_datum input = *source;
            input.name = verifier->pairing.feeds.items[i].after;
            ORW_PUSH(verifier->arena, &verifier->actual.inputs, input);
        }
        if (verifier->may_retype) {
            verifier->actual.inputs = orw_data_cast_for(verifier->arena, &verifier->actual.inputs, verifier->after);
        }
        problem = orw_session_run(verifier->second, verifier->arena, &verifier->actual);
    }
    if (problem) {
        orw_error(verifier->diags, "cannot-run", verifier->after->path, "the model fails on %s: %s", occasion, problem);
        return ORW_REFUSED;
    }
    if (verifier->takes_batch) {
        orw_lift_scalars(verifier->arena, &verifier->expected.outputs);
        orw_lift_scalars(verifier->arena, &verifier->actual.outputs);
    }
    return ORW_OK;
}

static orw_status compare_run(orw_verifier *verifier, orw_recipe recipe)
{
    ORW_TRY(run_second(verifier, recipe, "inputs that the original accepts"));
    orw_map expected = {0};
    orw_map actual = {0};
    orw_data_index(verifier->arena, &expected, &verifier->expected.outputs);
    orw_data_index(verifier->arena, &actual, &verifier->actual.outputs);
    /* Wide inputs leave the range that a model was made for, so where it overflows nothing is asked of the other. */
    verifier->tolerance.only_finite = recipe.spread == ORW_SPREAD_WIDE;
    for (size_t i = 0; i < verifier->pairing.results.count; i++) {
        orw_partners pair = verifier->pairing.results.items[i];
        orw_difference *difference = &verifier->verdict->outputs[i];
        difference->name = pair.before;
        orw_compare(difference, verifier->arena, orw_map_get(&expected, pair.before), orw_map_get(&actual, pair.after),
                    &verifier->tolerance);
        if (difference->mismatch) {
            verifier->differs = true;
            difference->type = orw_datum_describe(verifier->arena, orw_map_get(&expected, pair.before));
        }
    }
    if (verifier->verdict->runs == 0 || verifier->differs) {
        verifier->first_inputs = verifier->expected.inputs;
        verifier->second_inputs = verifier->actual.inputs;
    }
    verifier->verdict->output_count = verifier->pairing.results.count;
    verifier->verdict->runs++;
    return ORW_OK;
}

static orw_status compare_batch(orw_verifier *verifier, orw_recipe recipe, size_t size)
{
    orw_singles singles;
    bool is_plain = verifier->pairing.demands.count == verifier->pairing.shared_demands;
    if (!is_plain || orw_first_drawing_node(verifier->before) || !orw_run_singly(verifier, &singles, size)) {
        orw_warning(verifier->diags, "not-compared", verifier->after->path,
                    "takes a batch, but single runs of the original could not be made to match one");
        return verifier->verdict->runs > 0 ? ORW_OK : ORW_REFUSED;
    }
    verifier->expected.inputs = singles.inputs;
    ORW_TRY(run_second(verifier, recipe, orw_format(verifier->arena, "a batch of %zu", size)));
    for (size_t i = 0; i < verifier->pairing.results.count; i++) {
        orw_partners pair = verifier->pairing.results.items[i];
        orw_difference *difference = &verifier->verdict->outputs[i];
        difference->name = pair.before;
        orw_compare_singles(difference, verifier, &singles, orw_data_find(&verifier->actual.outputs, pair.after));
        verifier->differs |= difference->mismatch != NULL;
    }
    verifier->differs_in_batch = verifier->differs;
    verifier->verdict->output_count = verifier->pairing.results.count;
    verifier->verdict->runs++;
    return ORW_OK;
}

static orw_demands first_demands(const orw_verifier *verifier)
{
    orw_demands demands = verifier->pairing.demands;
    demands.count = verifier->pairing.shared_demands;
    return demands;
}

/* Inputs that the first model does not accept are passed over. */
static orw_status compare_again(orw_verifier *verifier, orw_recipe recipe)
{
    orw_demands demands = first_demands(verifier);
    orw_outcome outcome = {0};
    if (verifier->differs || demands.count <= verifier->options->inputs.count ||
        !orw_make_inputs(&outcome.inputs, verifier->arena, &demands, verifier->options, recipe) ||
        orw_session_run(verifier->first, verifier->arena, &outcome)) {
        return ORW_OK;
    }
    verifier->expected = outcome;
    return compare_run(verifier, recipe);
}

/* Shows a size that was built in, or two that were mixed up. Inputs that only the second model has could not follow. */
static orw_status compare_other_sizes(orw_verifier *verifier, orw_recipe recipe)
{
    recipe.is_uneven = true;
    if (verifier->pairing.demands.count > verifier->pairing.shared_demands) {
        return ORW_OK;
    }
    return compare_again(verifier, recipe);
}

static bool saw_non_finite(const orw_verdict *verdict)
{
    for (size_t i = 0; i < verdict->output_count; i++) {
        if (verdict->outputs[i].not_finite > 0) {
            return true;
        }
    }
    return false;
}

static orw_status check_common_sizes(const orw_verifier *verifier)
{
    for (size_t i = 0; i < verifier->pairing.shared_demands; i++) {
        const orw_input_demand *demand = &verifier->pairing.demands.items[i];
        if (demand->twin && orw_type_sizes_differ(demand->input->type, demand->twin->type)) {
            orw_diag *diag =
                orw_error(verifier->diags, "cannot-run", verifier->after->path,
                          "no input suits both models: '%s' is %s in the original and %s in the other",
                          demand->input->use.value->name, orw_type_describe(verifier->arena, demand->input->type),
                          orw_type_describe(verifier->arena, demand->twin->type));
            orw_diag_help(diag, "they cannot be compared; `onnxrw run` tries one model alone");
            return ORW_REFUSED;
        }
    }
    return ORW_OK;
}

static orw_status compare_outputs(orw_verifier *verifier, orw_arena *sessions)
{
    orw_demands demands = first_demands(verifier);
    orw_recipe recipe;
    ORW_TRY(orw_session_open(&verifier->first, sessions, verifier->before, &verifier->pairing.exposed_before,
                             verifier->options, verifier->diags));
    ORW_TRY(orw_session_try(verifier->first, verifier->arena, &demands, &verifier->expected, &recipe, verifier->diags));
    verifier->verdict->first_ran = true;
    orw_run_options *for_second = orw_copy(sessions, verifier->options, sizeof *for_second);
    for_second->is_for_rewritten = verifier->is_rewrite;
    ORW_TRY(orw_session_open(&verifier->second, sessions, verifier->after, &verifier->pairing.exposed_after, for_second,
                             verifier->diags));
    orw_batch batch = verifier->is_part ? (orw_batch){0} : orw_find_batch(verifier);
    verifier->takes_batch = batch.size > 0;
    if (batch.is_fixed) {
        return compare_batch(verifier, recipe, batch.size);
    }
    ORW_TRY(check_common_sizes(verifier));
    ORW_TRY(compare_run(verifier, recipe));
    if (batch.size > 0 && !verifier->differs) {
        ORW_TRY(compare_batch(verifier, recipe, batch.size));
    }
    orw_recipe other_values = recipe;
    other_values.spread = ORW_SPREAD_WIDE;
    ORW_TRY(compare_again(verifier, other_values));
    ORW_TRY(compare_other_sizes(verifier, recipe));
    if (saw_non_finite(verifier->verdict)) {
        other_values.spread = ORW_SPREAD_POSITIVE;
        return compare_again(verifier, other_values);
    }
    return ORW_OK;
}

static orw_status verify_paired(orw_verifier *verifier)
{
    ORW_TRY(orw_demands_check(&verifier->pairing.demands, verifier->before, verifier->options, verifier->diags));
    verifier->verdict->outputs = ORW_ARRAY(verifier->arena, orw_difference, verifier->pairing.results.count);
    orw_dtype coarsest = orw_coarsest_type(verifier->before, ORW_DOUBLE);
    if (verifier->shares_blame) {
        coarsest = orw_coarsest_type(verifier->after, coarsest);
    }
    verifier->tolerance = (orw_tolerance){verifier->options->rtol, verifier->options->atol, coarsest,
                                          .mixes_types = verifier->may_retype};
    orw_arena *sessions = orw_arena_new(verifier->arena);
    orw_status status = compare_outputs(verifier, sessions);
    orw_arena_free(sessions);
    if (status != ORW_OK) {
        return verifier->verdict->first_ran ? ORW_REFUSED : status;
    }
    if (verifier->options->lists_layers) {
        verifier->verdict->layers = orw_compare_layers(verifier);
    }
    if (verifier->differs) {
        orw_report_mismatch(verifier);
        return ORW_REFUSED;
    }
    orw_warn_of_blind_spots(verifier);
    return ORW_OK;
}

orw_status orw_verify(orw_verdict *out, orw_arena *arena, orw_model *before, orw_model *after,
                      const orw_run_options *options, bool is_strict, orw_diags *diags)
{
    orw_verifier verifier = {
        .verdict = out, .arena = arena, .before = before, .after = after, .options = options, .diags = diags};
    verifier.is_rewrite = !is_strict;
    verifier.shares_blame = is_strict;
    *out = (orw_verdict){0};
    ORW_TRY(orw_pair_models(&verifier.pairing, arena, before, after, options, is_strict, diags));
    return verify_paired(&verifier);
}

static void note_agreement(const orw_verdict *verdict, const char *prefix, orw_diags *diags)
{
    double largest = 0;
    for (size_t i = 0; i < verdict->output_count; i++) {
        largest = fmax(largest, verdict->outputs[i].absolute);
    }
    orw_note(diags, "verify", "%s%zu output%s on %zu set%s of inputs (largest error %.2g)", prefix,
             verdict->output_count, verdict->output_count == 1 ? " agrees" : "s agree", verdict->runs,
             orw_plural(verdict->runs), largest);
}

orw_status orw_verify_rewrite(orw_model *before, orw_model *after, const orw_options *flags, orw_diags *diags)
{
    orw_arena *arena = orw_arena_new(before->arena);
    orw_run_options options;
    orw_verdict verdict = {0};
    orw_verifier verifier = {
        &verdict, arena, before, after, &options, diags, .is_rewrite = true, .may_retype = true, .shares_blame = true};
    orw_status status = orw_run_options_read(&options, arena, flags, diags);
    if (status == ORW_OK) {
        status = orw_pair_models(&verifier.pairing, arena, before, after, &options, false, diags);
    }
    if (status == ORW_OK) {
        status = verify_paired(&verifier);
    }
    if (status == ORW_OK) {
        note_agreement(&verdict, "", diags);
    }
    orw_arena_free(arena);
    return status;
}

orw_status orw_verify_part(orw_model *whole, orw_model *part, const orw_map *names, const orw_options *flags,
                           orw_diags *diags)
{
    orw_arena *arena = orw_arena_new(whole->arena);
    orw_run_options options;
    orw_verdict verdict = {0};
    orw_verifier verifier = {.verdict = &verdict,
                             .arena = arena,
                             .before = whole,
                             .after = part,
                             .options = &options,
                             .diags = diags,
                             .is_part = true};
    orw_status status = orw_run_options_read(&options, arena, flags, diags);
    if (status == ORW_OK) {
        verifier.pairing = orw_pair_part(arena, whole, part, names, &options);
        status = verify_paired(&verifier);
    }
    if (status == ORW_OK) {
        note_agreement(&verdict, orw_format(arena, "%s: ", part->path), diags);
    }
    orw_arena_free(arena);
    return status;
}

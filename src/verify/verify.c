/* Compares two models on several sets of inputs, and traces a mismatch back to where it starts. */
#include "verify/verify.h"

#include "base/escape.h"
#include "ir/walk.h"
#include "runtime/session.h"
#include "verify/pairing.h"

#include <math.h>
#include <string.h>

enum {
    REPORTED_OUTPUTS = 5
};

typedef struct verifier {
    orw_verdict *verdict;
    orw_arena *arena;
    orw_model *before, *after;
    const orw_run_options *settings;
    orw_diags *diags;
    orw_pairing pairing;
    orw_session *first, *second;
    orw_outcome expected, actual; /* of the latest run */
    orw_tolerance tolerance;
    bool differs;
    bool is_part; /* so that equal names of inner values mean nothing */
} verifier;

static void index_data(orw_arena *arena, orw_map *map, const orw_data *data)
{
    for (size_t i = 0; i < data->count; i++) {
        *orw_map_slot(arena, map, data->items[i].name) = &data->items[i];
    }
}

/* Gives the second model what the first took or made, and makes up the inputs that only it has. */
static orw_status run_second(verifier *v, orw_recipe recipe)
{
    orw_demands own = {0};
    for (size_t i = v->pairing.shared_demands; i < v->pairing.demands.count; i++) {
        ORW_PUSH(v->arena, &own, v->pairing.demands.items[i]);
    }
    orw_data further = {0};
    orw_map sources = {0};
    const char *problem = "an input would be larger than 2 GiB";
    if (own.count == 0 || orw_make_inputs(&further, v->arena, &own, v->settings, recipe)) {
        index_data(v->arena, &sources, &further);
        index_data(v->arena, &sources, &v->expected.outputs);
        index_data(v->arena, &sources, &v->expected.inputs);
        v->actual = (orw_outcome){0};
        for (size_t i = 0; i < v->pairing.feeds.count; i++) {
            orw_datum input = *(const orw_datum *)orw_map_get(&sources, v->pairing.feeds.items[i].before);
            input.name = v->pairing.feeds.items[i].after;
            ORW_PUSH(v->arena, &v->actual.inputs, input);
        }
        problem = orw_session_run(v->second, v->arena, &v->actual);
    }
    if (problem) {
        orw_error(v->diags, "cannot-run", v->after->path, "the model fails on inputs that the original accepts: %s",
                  problem);
    }
    return problem ? ORW_REFUSED : ORW_OK;
}

static orw_status compare_run(verifier *v, orw_recipe recipe)
{
    ORW_TRY(run_second(v, recipe));
    orw_map expected = {0};
    orw_map actual = {0};
    index_data(v->arena, &expected, &v->expected.outputs);
    index_data(v->arena, &actual, &v->actual.outputs);
    /* Wide inputs leave the range that a model was made for, so where it overflows nothing is asked of the other. */
    v->tolerance.only_finite = recipe.spread == ORW_SPREAD_WIDE;
    for (size_t i = 0; i < v->pairing.results.count; i++) {
        orw_partners pair = v->pairing.results.items[i];
        orw_difference *difference = &v->verdict->outputs[i];
        difference->name = pair.before;
        orw_compare(difference, v->arena, orw_map_get(&expected, pair.before), orw_map_get(&actual, pair.after),
                    &v->tolerance);
        if (difference->mismatch) {
            v->differs = true;
            difference->type = orw_datum_describe(v->arena, orw_map_get(&expected, pair.before));
        }
    }
    v->verdict->output_count = v->pairing.results.count;
    v->verdict->runs++;
    return ORW_OK;
}

static orw_demands first_demands(const verifier *v)
{
    orw_demands demands = v->pairing.demands;
    demands.count = v->pairing.shared_demands;
    return demands;
}

/* Inputs that the first model does not accept are passed over. */
static orw_status compare_again(verifier *v, orw_recipe recipe)
{
    orw_demands demands = first_demands(v);
    orw_outcome outcome = {0};
    if (v->differs || demands.count <= v->settings->inputs.count ||
        !orw_make_inputs(&outcome.inputs, v->arena, &demands, v->settings, recipe) ||
        orw_session_run(v->first, v->arena, &outcome)) {
        return ORW_OK;
    }
    v->expected = outcome;
    return compare_run(v, recipe);
}

/* Shows a size that was built in, or two that were mixed up. Inputs that only the second model has could not follow. */
static orw_status compare_other_sizes(verifier *v, orw_recipe recipe)
{
    recipe.is_uneven = true;
    return v->pairing.demands.count == v->pairing.shared_demands ? compare_again(v, recipe) : ORW_OK;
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

static orw_status compare_outputs(verifier *v, orw_arena *sessions)
{
    orw_demands demands = first_demands(v);
    orw_recipe recipe;
    ORW_TRY(orw_session_open(&v->first, sessions, v->before, &v->pairing.exposed_before, v->settings, v->diags));
    ORW_TRY(orw_session_try(v->first, v->arena, &demands, &v->expected, &recipe, v->diags));
    v->verdict->first_ran = true;
    ORW_TRY(orw_session_open(&v->second, sessions, v->after, &v->pairing.exposed_after, v->settings, v->diags));
    ORW_TRY(compare_run(v, recipe));
    ORW_TRY(compare_again(v, (orw_recipe){ORW_SPREAD_WIDE, recipe.free_size}));
    ORW_TRY(compare_other_sizes(v, recipe));
    return saw_non_finite(v->verdict) ? compare_again(v, (orw_recipe){ORW_SPREAD_POSITIVE, recipe.free_size}) : ORW_OK;
}

/* The values that nodes of both models give, in the second model's order. */
static orw_strings common_names(const verifier *v, const orw_map *in_before)
{
    orw_strings names = {0};
    for (const orw_node *node = v->after->graph->first; node; node = node->next) {
        for (size_t i = 0; i < node->output_count; i++) {
            const orw_value *twin = node->outputs[i] ? orw_map_get(in_before, node->outputs[i]->name) : NULL;
            if (twin && twin->producer) {
                ORW_PUSH(v->arena, &names, twin->name);
            }
        }
    }
    return names;
}

/* Repeats the latest run with the named values as outputs. What goes wrong here only costs the explanation. */
static bool rerun_exposed(orw_map *out, const verifier *v, orw_model *model, orw_data inputs, const orw_strings *names)
{
    orw_arena *scratch = orw_arena_new(v->arena);
    orw_diags unheard = {.arena = scratch};
    orw_outcome outcome = {.inputs = inputs};
    orw_session *session;
    bool ran = orw_session_open(&session, scratch, model, names, v->settings, &unheard) == ORW_OK &&
               !orw_session_run(session, v->arena, &outcome);
    index_data(v->arena, out, &outcome.outputs);
    orw_arena_free(scratch);
    return ran;
}

static const orw_firing *firing_within(const orw_graph *graph)
{
    const orw_node *node = graph->first;
    while (node && !node->firing) {
        node = orw_graph_next(graph, node);
    }
    return node ? node->firing : NULL;
}

/* The rewrite that made the node, or something inside it, or a new value that it reads. */
static const orw_firing *firing_behind(const orw_node *node, const orw_map *in_before)
{
    const orw_firing *firing = node->firing;
    const orw_graph *inner;
    for (size_t i = 0; !firing && (inner = orw_node_subgraph(node, i)); i++) {
        firing = firing_within(inner);
    }
    if (!firing && orw_node_callee(node)) {
        firing = firing_within(orw_node_callee(node)->body);
    }
    for (size_t i = 0; !firing && i < node->input_count; i++) {
        const orw_value *input = node->inputs[i].value;
        firing = input && input->producer && !orw_map_get(in_before, input->name) ? input->producer->firing : NULL;
    }
    return firing;
}

static void report_inner(const verifier *v, const orw_difference *difference, const orw_map *in_before)
{
    orw_map in_after = orw_values_by_name(v->arena, v->after);
    const orw_node *node = ((const orw_value *)orw_map_get(&in_after, difference->name))->producer;
    const orw_firing *firing = firing_behind(node, in_before);
    v->verdict->inner_value = difference->name;
    v->verdict->inner_node = node;
    orw_diag *diag =
        orw_node_report(v->diags, ORW_ERROR, "first-difference", node, "gives the first value that differs: '%s' %s",
                        difference->name, difference->mismatch);
    if (firing) {
        orw_diag_help(diag, "it comes from the rule '%s'", firing->rule);
    }
}

static void find_first_difference(const verifier *v)
{
    orw_map in_before = orw_values_by_name(v->arena, v->before);
    orw_strings names = common_names(v, &in_before);
    orw_map expected = {0};
    orw_map actual = {0};
    if (!rerun_exposed(&expected, v, v->before, v->expected.inputs, &names) ||
        !rerun_exposed(&actual, v, v->after, v->actual.inputs, &names)) {
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        orw_difference difference = {.name = names.items[i]};
        const orw_datum *left = orw_map_get(&expected, difference.name);
        const orw_datum *right = orw_map_get(&actual, difference.name);
        if (left && right) {
            orw_compare(&difference, v->arena, left, right, &v->tolerance);
        }
        if (difference.mismatch) {
            report_inner(v, &difference, &in_before);
            return;
        }
    }
}

static void report_output(const verifier *v, const orw_difference *difference, orw_diag **last)
{
    *last =
        orw_error(v->diags, "results-differ", v->after->path, "output '%s' %s", difference->name, difference->mismatch);
    if (difference->differing > 0 && difference->absolute > 0) {
        orw_diag_help(*last, "%zu of %zu elements differ, by up to %.3g%s", difference->differing, difference->compared,
                      difference->absolute, isinf(difference->absolute) ? "" : "; --rtol and --atol set the tolerance");
    }
}

static void report_mismatch(const verifier *v)
{
    orw_diag *last = NULL;
    for (size_t i = 0, reported = 0; i < v->verdict->output_count; i++) {
        if (v->verdict->outputs[i].mismatch && reported++ < REPORTED_OUTPUTS) {
            report_output(v, &v->verdict->outputs[i], &last);
        } else if (v->verdict->outputs[i].mismatch && last) {
            last->repeats++;
        }
    }
    if (!v->is_part) {
        find_first_difference(v);
    }
    const orw_node *random = orw_first_drawing_node(v->before);
    if (random) {
        orw_node_report(v->diags, ORW_WARNING, "random-results", random,
                        "draws random numbers, which agree only if both models draw them in the same way and order");
    }
}

static void warn_of_blind_spots(const verifier *v)
{
    for (size_t i = 0; i < v->verdict->output_count; i++) {
        const orw_difference *output = &v->verdict->outputs[i];
        if (output->is_unreadable) {
            orw_warning(v->diags, "not-compared", v->after->path, "output '%s' has a type that cannot be compared",
                        output->name);
        } else if (output->not_finite == output->compared && output->compared > 0) {
            orw_diag *diag =
                orw_warning(v->diags, "not-compared", v->after->path,
                            "output '%s' is all NaN or infinite in both models, which proves little", output->name);
            orw_diag_help(diag, "give real inputs with `onnxrw verify --input NAME=FILE.npy`");
        }
    }
}

static orw_status verify_paired(verifier *v)
{
    ORW_TRY(orw_demands_check(&v->pairing.demands, v->before, v->settings, v->diags));
    v->verdict->outputs = ORW_ARRAY(v->arena, orw_difference, v->pairing.results.count);
    v->tolerance = (orw_tolerance){v->settings->rtol, v->settings->atol, orw_coarsest_type(v->before), false};
    orw_arena *sessions = orw_arena_new(v->arena);
    orw_status status = compare_outputs(v, sessions);
    orw_arena_free(sessions);
    if (status != ORW_OK) {
        return v->verdict->first_ran ? ORW_REFUSED : status;
    }
    (v->differs ? report_mismatch : warn_of_blind_spots)(v);
    return v->differs ? ORW_REFUSED : ORW_OK;
}

orw_status orw_verify(orw_verdict *out, orw_arena *arena, orw_model *before, orw_model *after,
                      const orw_run_options *settings, bool is_strict, orw_diags *diags)
{
    verifier v = {
        .verdict = out, .arena = arena, .before = before, .after = after, .settings = settings, .diags = diags};
    *out = (orw_verdict){0};
    ORW_TRY(orw_pair_models(&v.pairing, arena, before, after, settings, is_strict, diags));
    return verify_paired(&v);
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

/* A result goes by its input's path, so a message that it does not load would seem to be about the input. */
static void blame_result(orw_diags *diags, size_t first)
{
    for (size_t i = first; i < diags->list.count; i++) {
        orw_diag *diag = diags->list.items[i];
        if (diag->code && strcmp(diag->code, "cannot-load") == 0) {
            diag->message = orw_format(diags->arena, "the original runs, but after the rewrite %s", diag->message);
        }
    }
}

orw_status orw_verify_rewrite(orw_model *before, orw_model *after, const orw_options *options, orw_diags *diags)
{
    orw_arena *arena = orw_arena_new(before->arena);
    orw_run_options settings;
    orw_verdict verdict = {0};
    size_t first = diags->list.count;
    orw_status status = orw_run_options_read(&settings, arena, options, diags);
    status = status == ORW_OK ? orw_verify(&verdict, arena, before, after, &settings, false, diags) : status;
    if (status == ORW_OK) {
        note_agreement(&verdict, "", diags);
    } else if (verdict.first_ran) {
        blame_result(diags, first);
    }
    orw_arena_free(arena);
    return status;
}

orw_status orw_verify_part(orw_model *whole, orw_model *part, const orw_map *names, const orw_options *options,
                           orw_diags *diags)
{
    orw_arena *arena = orw_arena_new(whole->arena);
    orw_run_options settings;
    orw_verdict verdict = {0};
    verifier v = {.verdict = &verdict,
                  .arena = arena,
                  .before = whole,
                  .after = part,
                  .settings = &settings,
                  .diags = diags,
                  .is_part = true};
    orw_status status = orw_run_options_read(&settings, arena, options, diags);
    if (status == ORW_OK) {
        v.pairing = orw_pair_part(arena, whole, part, names, &settings);
        status = verify_paired(&v);
    }
    if (status == ORW_OK) {
        note_agreement(&verdict, orw_format(arena, "%s: ", part->path), diags);
    }
    orw_arena_free(arena);
    return status;
}

/* Reports what a comparison found, and traces a mismatch back to where it starts. */
#include "verify/verifier.h"

#include "ir/walk.h"

#include <math.h>

enum {
    REPORTED_OUTPUTS = 5
};

/* The values that nodes of both models give, in the second model's order. */
static orw_strings common_names(const orw_verifier *verifier, const orw_map *in_before)
{
    orw_strings names = {0};
    for (const orw_node *node = verifier->after->graph->first; node; node = node->next) {
        for (size_t i = 0; i < node->output_count; i++) {
            const orw_value *twin = node->outputs[i] ? orw_map_get(in_before, node->outputs[i]->name) : NULL;
            if (twin && twin->producer) {
                ORW_PUSH(verifier->arena, &names, twin->name);
            }
        }
    }
    return names;
}

/* Repeats the latest run with the named values as outputs. What goes wrong here only costs the explanation. */
static bool rerun_exposed(orw_map *out, const orw_verifier *verifier, orw_model *model, orw_data inputs,
                          const orw_strings *names)
{
    orw_arena *scratch = orw_arena_new(verifier->arena);
    orw_diags unheard = {.arena = scratch};
    orw_outcome outcome = {.inputs = inputs};
    orw_session *session;
    bool ran = orw_session_open(&session, scratch, model, names, verifier->options, &unheard) == ORW_OK &&
               !orw_session_run(session, verifier->arena, &outcome);
    orw_data_index(verifier->arena, out, &outcome.outputs);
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
    for (size_t i = 0; !firing && orw_node_subgraph(node, i); i++) {
        firing = firing_within(orw_node_subgraph(node, i));
    }
    if (!firing && orw_node_callee(node)) {
        firing = firing_within(orw_node_callee(node)->body);
    }
    for (size_t i = 0; !firing && i < node->input_count; i++) {
        const orw_value *input = node->inputs[i].value;
        if (input && input->producer && !orw_map_get(in_before, input->name)) {
            firing = input->producer->firing;
        }
    }
    return firing;
}

static void report_inner(const orw_verifier *verifier, const orw_layer *layer)
{
    const orw_difference *difference = &layer->difference;
    const orw_node *node = layer->node;
    orw_map in_before = orw_values_by_name(verifier->arena, verifier->before);
    const orw_firing *firing = firing_behind(node, &in_before);
    verifier->verdict->inner_value = difference->name;
    verifier->verdict->inner_node = node;
    orw_diag *diag =
        orw_node_report(verifier->diags, ORW_ERROR, "first-difference", node,
                        "gives the first value that differs: '%s' %s", difference->name, difference->mismatch);
    if (firing) {
        orw_diag_help(diag, "it comes from the rule '%s'", firing->rule);
    }
}

orw_layers orw_compare_layers(const orw_verifier *verifier)
{
    orw_map in_before = orw_values_by_name(verifier->arena, verifier->before);
    orw_map in_after = orw_values_by_name(verifier->arena, verifier->after);
    orw_strings names = common_names(verifier, &in_before);
    orw_map expected = {0};
    orw_map actual = {0};
    orw_layers layers = {0};
    if (verifier->second_inputs.count != verifier->pairing.feeds.count ||
        !rerun_exposed(&expected, verifier, verifier->before, verifier->first_inputs, &names) ||
        !rerun_exposed(&actual, verifier, verifier->after, verifier->second_inputs, &names)) {
        return layers;
    }
    orw_tolerance tolerance = verifier->tolerance;
    tolerance.mixes_types = true;
    for (size_t i = 0; i < names.count; i++) {
        const orw_datum *left = orw_map_get(&expected, names.items[i]);
        const orw_datum *right = orw_map_get(&actual, names.items[i]);
        if (left && right) {
            orw_layer layer = {((const orw_value *)orw_map_get(&in_after, names.items[i]))->producer, {names.items[i]}};
            layer.difference.type = orw_datum_describe(verifier->arena, right);
            orw_compare(&layer.difference, verifier->arena, left, right, &tolerance);
            ORW_PUSH(verifier->arena, &layers, layer);
        }
    }
    return layers;
}

static void find_first_difference(const orw_verifier *verifier)
{
    orw_layers layers = verifier->options->lists_layers ? verifier->verdict->layers : orw_compare_layers(verifier);
    for (size_t i = 0; i < layers.count; i++) {
        if (layers.items[i].difference.mismatch) {
            report_inner(verifier, &layers.items[i]);
            return;
        }
    }
}

static void report_output(const orw_verifier *verifier, const orw_difference *difference, orw_diag **last)
{
    *last = orw_error(verifier->diags, "results-differ", verifier->after->path, "output '%s' %s", difference->name,
                      difference->mismatch);
    if (difference->differing > 0 && difference->absolute > 0) {
        orw_diag_help(*last, "%zu of %zu elements differ, by up to %.3g%s", difference->differing, difference->compared,
                      difference->absolute, isinf(difference->absolute) ? "" : "; --rtol and --atol set the tolerance");
    }
}

void orw_report_mismatch(const orw_verifier *verifier)
{
    orw_diag *last = NULL;
    for (size_t i = 0, reported = 0; i < verifier->verdict->output_count; i++) {
        if (verifier->verdict->outputs[i].mismatch && reported++ < REPORTED_OUTPUTS) {
            report_output(verifier, &verifier->verdict->outputs[i], &last);
        } else if (verifier->verdict->outputs[i].mismatch && last) {
            last->repeats++;
        }
    }
    if (!verifier->is_part && !verifier->differs_in_batch) {
        find_first_difference(verifier);
    }
    const orw_node *random = orw_first_drawing_node(verifier->before);
    if (random) {
        orw_node_report(verifier->diags, ORW_WARNING, "random-results", random,
                        "draws random numbers, which agree only if both models draw them in the same way and order");
    }
}

void orw_warn_of_blind_spots(const orw_verifier *verifier)
{
    for (size_t i = 0; i < verifier->verdict->output_count; i++) {
        const orw_difference *output = &verifier->verdict->outputs[i];
        if (output->is_unreadable) {
            orw_warning(verifier->diags, "not-compared", verifier->after->path,
                        "output '%s' has a type that cannot be compared", output->name);
        } else if (output->not_finite == output->compared && output->compared > 0) {
            orw_diag *diag =
                orw_warning(verifier->diags, "not-compared", verifier->after->path,
                            "output '%s' is all NaN or infinite in both models, which proves little", output->name);
            orw_diag_help(diag, "give real inputs with `--inputs FILE.npz` or `--input NAME=FILE.npy`");
        }
    }
}

/* Finds out what in a model a runner fails on: its opset, single nodes, or nodes that meet. */
#include "fit/fitter.h"
#include "ir/walk.h"
#include "text/text.h"

#include <ctype.h>

enum {
    LOWEST_OPSET = 11
};

/* A node that is right alone may still be the source of errors that add up over many layers. It is suspected if it uses
 * this much of its leeway, and if the whole is wrong by no more than so many nodes could explain. */
static const double least_suspect_error = 0.02;
static const double most_growth = 1000;

/* Opsets */

static orw_status try_trivial(bool *is_right, orw_fitter *fitter, const char *body, int64_t opset)
{
    static const float numbers[] = {1, 2, 3, 4};
    static const int64_t dims[] = {1, 4};
    orw_arena *arena = orw_arena_new(fitter->arena);
    const char *source = orw_format(arena, "(float[1,4] X) => (float[1,4] Y) {%s}", body);
    orw_model *model;
    ORW_TRY(orw_parse_model(&model, arena, &(orw_text){.file = "trivial", .content = {source, strlen(source)}}, opset,
                            fitter->context->diags));
    model->ir_version = orw_opset_ir_version(opset);
    if (opset == orw_graph_opset(fitter->original->graph, "")) {
        model->ir_version = fitter->original->ir_version;
    }
    orw_tensor *tensor = orw_tensor_new(arena, ORW_FLOAT, 2, dims);
    memcpy(tensor->data, numbers, sizeof numbers);
    orw_sample sample = {0};
    ORW_PUSH(arena, &sample.inputs, (orw_datum){.name = "X", .tensor = tensor});
    ORW_PUSH(arena, &sample.expected, (orw_datum){.name = "Y", .tensor = tensor});
    orw_ruling ruling;
    ORW_TRY(orw_runner_try(&ruling, fitter->bench.runner, model, &sample, fitter->bench.leeway));
    *is_right = ruling.kind == ORW_RIGHT;
    orw_arena_free(arena);
    return ORW_OK;
}

/* Two models without a common operator, so that one missing kernel does not count against the opset. */
static orw_status takes_opset(bool *out, orw_fitter *fitter, int64_t opset)
{
    ORW_TRY(try_trivial(out, fitter, "Y = Relu(X)", opset));
    if (*out) {
        return ORW_OK;
    }
    return try_trivial(out, fitter, "Twice = Add(X, X)\nY = Sub(Twice, X)", opset);
}

orw_status orw_find_highest_opset(int64_t *out, orw_fitter *fitter)
{
    int64_t too_high = orw_graph_opset(fitter->original->graph, "");
    bool takes;
    *out = too_high < LOWEST_OPSET ? LOWEST_OPSET : too_high;
    ORW_TRY(takes_opset(&takes, fitter, *out));
    if (takes) {
        return ORW_OK;
    }
    if (too_high > LOWEST_OPSET) {
        ORW_TRY(takes_opset(&takes, fitter, LOWEST_OPSET));
    }
    *out = takes ? LOWEST_OPSET : 0;
    while (*out && *out + 1 < too_high) {
        int64_t middle = (*out + too_high) / 2;
        ORW_TRY(takes_opset(&takes, fitter, middle));
        if (takes) {
            *out = middle;
        } else {
            too_high = middle;
        }
    }
    return ORW_OK;
}

/* Single nodes */

static bool names(const char *text, const char *word)
{
    for (const char *at = text ? strstr(text, word) : NULL; at; at = strstr(at + 1, word)) {
        if ((at == text || !isalnum((unsigned char)at[-1])) && !isalnum((unsigned char)at[strlen(word)])) {
            return true;
        }
    }
    return false;
}

/* The form, and all else that makes one probe differ from another. */
static const char *key_of(orw_arena *arena, orw_node *node)
{
    orw_buffer key = {.arena = arena};
    orw_buffer_printf(&key, "%s %d", orw_form_of(arena, node), (int)orw_node_opset(node));
    for (size_t i = 0; orw_node_subgraph(node, i); i++) {
        const orw_graph *graph = orw_node_subgraph(node, i);
        for (const orw_node *inner = graph->first; inner; inner = orw_graph_next(graph, inner)) {
            orw_buffer_printf(&key, " %s", inner->op_type);
        }
    }
    return orw_buffer_text(&key);
}

/* Nodes on constants and shapes are tried only when a complaint names them, as alone they lose that context. */
static bool *choose_probes(const orw_fit_subject *subject, const orw_ruling *whole, bool only_named)
{
    bool *chosen = ORW_ARRAY(subject->arena, bool, subject->nodes.count);
    orw_map seen = {0};
    for (size_t i = 0; i < subject->nodes.count; i++) {
        orw_node *node = subject->nodes.items[i];
        bool is_wanted = !orw_is_settled(subject, orw_node_output(node, 0));
        if (only_named) {
            is_wanted = !orw_node_is(node, "Constant") && names(whole->printed, node->op_type);
        }
        void **slot = is_wanted ? orw_map_slot(subject->arena, &seen, key_of(subject->arena, node)) : NULL;
        if (slot && !*slot) {
            *slot = node;
            chosen[i] = true;
        }
    }
    return chosen;
}

static void deny(orw_lessons *lessons, orw_fitter *fitter, orw_denial *denial, const char *doc)
{
    if (denial && !orw_lessons_deny(lessons, denial)) {
        denial->doc = orw_strdup(fitter->context->arena, doc);
        *lessons = orw_lessons_with(fitter->arena, *lessons, denial);
    }
}

static bool is_suspect(const orw_ruling *alone, const orw_ruling *whole)
{
    return whole->kind == ORW_WRONG && alone->error >= least_suspect_error &&
           alone->error * most_growth >= whole->error;
}

static orw_status probe(const orw_ruling **out, orw_fitter *fitter, const orw_fit_subject *subject, orw_piece *piece,
                        orw_node *node)
{
    const char *key = key_of(fitter->arena, node);
    *out = orw_map_get(&fitter->probes, key);
    if (*out) {
        return ORW_OK;
    }
    orw_ruling *ruling = ORW_NEW(fitter->arena, orw_ruling);
    ORW_TRY(orw_piece_try(ruling, piece, subject));
    *orw_map_slot(fitter->arena, &fitter->probes, key) = ruling;
    if (ruling->kind == ORW_RIGHT || ruling->kind == ORW_WRONG) {
        const char *op = orw_strdup(fitter->arena, orw_operator_label(fitter->arena, node->domain, node->op_type, ""));
        *orw_map_slot(fitter->arena, &fitter->operators, op) = ruling;
    }
    *out = ruling;
    return ORW_OK;
}

static orw_status probe_and_deny(orw_lessons *lessons, orw_fitter *fitter, const orw_fit_subject *subject, size_t place,
                                 const orw_ruling *whole)
{
    orw_node *node = subject->nodes.items[place];
    orw_piece piece = orw_piece_new(subject, place, place + 1);
    const orw_ruling *ruling;
    ORW_TRY(probe(&ruling, fitter, subject, &piece, node));
    if (ruling->kind == ORW_RIGHT) {
        if (is_suspect(ruling, whole)) {
            deny(lessons, fitter, orw_denial_of(fitter->context, node), "The runner is imprecise on it.");
        }
        return ORW_OK;
    }
    orw_piece_complete(&piece, subject);
    if (orw_node_subgraph(node, 0) || orw_piece_nodes(subject->arena, &piece, subject).count > 1) {
        return orw_mend_piece(lessons, fitter, subject, &piece, ruling);
    }
    orw_denial *denial = orw_denial_of(fitter->context, node);
    if (denial) {
        denial->is_for_all_forms = ruling->kind == ORW_REJECTED;
    }
    deny(lessons, fitter, denial, orw_format(subject->arena, "On it the runner %s", ruling->reason));
    return ORW_OK;
}

orw_status orw_probe_nodes(orw_lessons *lessons, orw_fitter *fitter, orw_fit_subject *subject, const orw_ruling *whole,
                           bool only_named)
{
    const bool *chosen = choose_probes(subject, whole, only_named);
    bool *around = orw_copy(subject->arena, chosen, subject->nodes.count);
    size_t total = 0;
    for (size_t i = 0; i < subject->nodes.count; i++) {
        total += chosen[i];
        around[i] = chosen[i] && !orw_map_get(&fitter->probes, key_of(subject->arena, subject->nodes.items[i]));
    }
    if (!orw_subject_observe(subject, around)) {
        return ORW_OK;
    }
    for (size_t i = 0, done = 0; i < subject->nodes.count; i++) {
        if (chosen[i]) {
            ORW_TRY(probe_and_deny(lessons, fitter, subject, i, whole));
            done++;
            orw_progress(fitter->context->diags, "trying nodes alone", done, total);
        }
    }
    return ORW_OK;
}

/* Nodes that meet */

typedef ORW_VEC(orw_denial *) denial_list;

static denial_list forms_in(orw_fitter *fitter, const orw_lessons *lessons, const orw_fit_subject *subject,
                            const orw_piece *piece)
{
    orw_nodes nodes = orw_piece_nodes(subject->arena, piece, subject);
    for (size_t i = 0; i < nodes.count; i++) {
        for (size_t k = 0; orw_node_subgraph(nodes.items[i], k); k++) {
            for (orw_node *inner = orw_node_subgraph(nodes.items[i], k)->first; inner; inner = inner->next) {
                ORW_PUSH(subject->arena, &nodes, inner);
            }
        }
    }
    denial_list forms = {0};
    orw_lessons seen = *lessons;
    for (size_t i = 0; i < nodes.count; i++) {
        orw_denial *denial = NULL;
        if (!orw_node_is(nodes.items[i], "Constant")) {
            denial = orw_denial_of(fitter->context, nodes.items[i]);
        }
        if (denial && !orw_lessons_deny(&seen, denial)) {
            seen = orw_lessons_with(subject->arena, seen, denial);
            ORW_PUSH(subject->arena, &forms, denial);
        }
    }
    return forms;
}

/* The piece under one more denial. */
typedef struct variant {
    orw_denial *denial;
    orw_specimen specimen;
    size_t nodes;
} variant;

typedef ORW_VEC(variant) variant_list;

/* Keeps the list in the order of size, and leaves out a denial that changes nothing. */
static orw_status add_variant(variant_list *variants, orw_fitter *fitter, const orw_lessons *lessons,
                              const orw_fit_subject *subject, const orw_piece *piece, orw_denial *denial)
{
    variant added = {denial};
    ORW_TRY(orw_specimen_make(&added.specimen, piece, subject));
    orw_model *model = added.specimen.model;
    if (!model) {
        return ORW_OK;
    }
    uint64_t edits = model->edits;
    size_t graphs = orw_model_graphs(model->arena, model).count;
    orw_lessons stricter = {.denials = orw_lessons_with(subject->arena, *lessons, denial).denials};
    bool is_changed = orw_fitter_rewrite(fitter, model, &stricter) && model->edits != edits;
    /* A loop is also unrolled to get at a node inside it, which would then be blamed for the loop's fault. */
    if (!is_changed || (!denial->holds_graphs && orw_model_graphs(model->arena, model).count < graphs)) {
        orw_arena_free(model->arena);
        return ORW_OK;
    }
    added.nodes = orw_model_node_count(model);
    ORW_PUSH(subject->arena, variants, added);
    for (size_t i = variants->count - 1; i > 0 && variants->items[i - 1].nodes > added.nodes; i--) {
        variants->items[i] = variants->items[i - 1];
        variants->items[i - 1] = added;
    }
    return ORW_OK;
}

static orw_status find_mending(orw_denial **out, const orw_fitter *fitter, const variant_list *variants)
{
    *out = NULL;
    for (size_t i = 0; i < variants->count && !*out; i++) {
        const orw_specimen *specimen = &variants->items[i].specimen;
        orw_ruling ruling;
        orw_progress(fitter->context->diags, "trying replacements", i, variants->count);
        ORW_TRY(
            orw_runner_try(&ruling, fitter->bench.runner, specimen->model, &specimen->sample, fitter->bench.leeway));
        if (ruling.kind == ORW_RIGHT) {
            *out = variants->items[i].denial;
        }
    }
    return ORW_OK;
}

orw_status orw_mend_piece(orw_lessons *lessons, orw_fitter *fitter, const orw_fit_subject *subject,
                          const orw_piece *piece, const orw_ruling *ruling)
{
    orw_nodes nodes = orw_piece_nodes(subject->arena, piece, subject);
    const char *doc =
        orw_format(subject->arena, "On %s the runner %s", orw_describe_nodes(subject->arena, nodes), ruling->reason);
    denial_list forms = forms_in(fitter, lessons, subject, piece);
    variant_list variants = {0};
    for (size_t i = 0; i < forms.count; i++) {
        ORW_TRY(add_variant(&variants, fitter, lessons, subject, piece, forms.items[i]));
    }
    orw_denial *best;
    ORW_TRY(find_mending(&best, fitter, &variants));
    if (best) {
        best->ground = ORW_MENDS_A_PIECE;
        deny(lessons, fitter, best, doc);
        return ORW_OK;
    }
    for (size_t i = 0; i < variants.count; i++) {
        variants.items[i].denial->ground = ORW_GUESSED;
        deny(lessons, fitter, variants.items[i].denial, doc);
    }
    return ORW_OK;
}

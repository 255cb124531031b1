/* Cuts some nodes out of a model, so that they run on the values that they get in the whole. */
#include "fit/subject.h"
#include "infer/infer.h"
#include "io/io.h"
#include "io/npy.h"
#include "ir/constant.h"
#include "ir/walk.h"
#include "pass/imports.h"
#include "pass/prune.h"

#include <assert.h>

orw_piece orw_piece_new(const orw_fit_subject *subject, size_t first, size_t end)
{
    orw_piece piece = {.has = ORW_ARRAY(subject->arena, bool, subject->nodes.count)};
    for (size_t i = first; i < end; i++) {
        piece.has[i] = true;
    }
    return piece;
}

orw_nodes orw_piece_nodes(orw_arena *arena, const orw_piece *piece, const orw_fit_subject *subject)
{
    orw_nodes nodes = {0};
    for (size_t i = 0; i < subject->nodes.count; i++) {
        if (piece->has[i] && !orw_node_is(subject->nodes.items[i], "Constant")) {
            ORW_PUSH(arena, &nodes, subject->nodes.items[i]);
        }
    }
    return nodes;
}

/* Completing */

static const orw_tensor *observed(const orw_fit_subject *subject, const orw_value *value)
{
    const orw_datum *datum = orw_map_get(&subject->values, value->name);
    return datum ? datum->tensor : NULL;
}

/* Whether a file of arrays can carry it in or out. */
static bool can_cross(const orw_fit_subject *subject, const orw_value *value)
{
    const orw_datum *datum = orw_map_get(&subject->values, value->name);
    if (datum) {
        return datum->tensor && orw_npy_holds(datum->tensor->dtype);
    }
    return !value->type || value->type->kind == ORW_TYPE_TENSOR;
}

static size_t place_of_reader(const orw_fit_subject *subject, const orw_use *use)
{
    const orw_node *reader = use->node ? use->node : ((const orw_declaration *)use)->graph->parent;
    return orw_subject_place(subject, orw_node_within(reader, subject->model->graph));
}

static bool is_main_output(const orw_use *use)
{
    return !use->node && !((const orw_declaration *)use)->graph->parent;
}

/* Whether a node of the piece reads it, or with `inside` false, whether anything else does. */
static bool is_read(const orw_fit_subject *subject, const orw_piece *piece, const orw_value *value, bool inside)
{
    for (const orw_use *use = value ? value->uses : NULL; use; use = use->next) {
        if (inside == (!is_main_output(use) && piece->has[place_of_reader(subject, use)])) {
            return true;
        }
    }
    return false;
}

static void add_needed_readers(orw_piece *piece, const orw_fit_subject *subject, const orw_value *value)
{
    if (!value || can_cross(subject, value) || is_read(subject, piece, value, true)) {
        return;
    }
    for (const orw_use *use = value->uses; use; use = use->next) {
        if (!is_main_output(use)) {
            piece->has[place_of_reader(subject, use)] = true;
        }
    }
}

static void add_needed_producers(orw_piece *piece, const orw_fit_subject *subject, const orw_values *read)
{
    for (size_t i = 0; i < read->count; i++) {
        const orw_value *value = read->items[i];
        if (!value->producer || value->graph != subject->model->graph) {
            continue;
        }
        /* A shape that became a constant would contradict open sizes. */
        bool is_computed = orw_is_settled(subject, value) && (piece->is_dynamic || !observed(subject, value));
        if (is_computed || !can_cross(subject, value) || orw_node_is(value->producer, "Constant")) {
            piece->has[orw_subject_place(subject, value->producer)] = true;
        }
    }
}

/* Shapes and constants are no outputs, unless the piece has nothing else, as runtimes treat them apart. */
static bool is_result(const orw_fit_subject *subject, const orw_piece *piece, const orw_value *value,
                      bool takes_settled)
{
    if (!is_read(subject, piece, value, false)) {
        return false;
    }
    if (orw_value_is_output(value)) {
        return true;
    }
    return can_cross(subject, value) && (takes_settled || !orw_is_settled(subject, value));
}

static bool is_all_settled(const orw_piece *piece, const orw_fit_subject *subject)
{
    for (size_t i = 0; i < subject->nodes.count; i++) {
        if (piece->has[i] && !orw_is_settled(subject, orw_node_output(subject->nodes.items[i], 0))) {
            return false;
        }
    }
    return true;
}

static bool is_needed(const orw_piece *piece, const orw_fit_subject *subject, const orw_node *node, bool takes_settled)
{
    /* What the whole model computes in vain may still be what a runtime refuses. */
    bool is_needed = !orw_node_is(node, "Constant") && orw_node_is_unread(node);
    for (size_t i = 0; !is_needed && i < node->output_count; i++) {
        is_needed = is_read(subject, piece, node->outputs[i], true) ||
                    is_result(subject, piece, node->outputs[i], takes_settled && !orw_node_is(node, "Constant"));
    }
    return is_needed;
}

void orw_piece_complete(orw_piece *piece, const orw_fit_subject *subject)
{
    orw_arena *scratch = orw_arena_new(subject->arena);
    for (size_t i = 0; i < subject->nodes.count; i++) {
        for (size_t k = 0; piece->has[i] && k < subject->nodes.items[i]->output_count; k++) {
            add_needed_readers(piece, subject, subject->nodes.items[i]->outputs[k]);
        }
    }
    bool takes_settled = is_all_settled(piece, subject);
    for (size_t i = subject->nodes.count; i-- > 0;) {
        piece->has[i] = piece->has[i] && is_needed(piece, subject, subject->nodes.items[i], takes_settled);
        if (piece->has[i]) {
            orw_values read = {0};
            orw_node_add_reads(scratch, &read, subject->nodes.items[i]);
            add_needed_producers(piece, subject, &read);
        }
    }
    orw_arena_free(scratch);
}

/* Cutting */

typedef struct cutter {
    const orw_fit_subject *subject;
    const orw_piece *piece;
    orw_model *model;
    orw_sample *sample;
    orw_nodes nodes; /* the model's, in step with the subject's */
    bool is_usable;
} cutter;

/* `known` is the subject's value of that name. */
static const orw_type *type_at_cut(cutter *cut, const orw_value *known)
{
    orw_arena *arena = cut->model->arena;
    const orw_tensor *tensor = observed(cut->subject, known);
    const orw_type *inferred = orw_type_copy(arena, orw_type_public(arena, known->type));
    if (!tensor) {
        cut->is_usable &= inferred && (inferred->kind != ORW_TYPE_TENSOR || inferred->dtype);
        return inferred;
    }
    if (!cut->piece->is_dynamic) {
        return orw_tensor_type(arena, tensor);
    }
    if (orw_type_dtype(inferred) && orw_type_rank(inferred) == tensor->rank) {
        return inferred;
    }
    return orw_type_tensor(arena, tensor->dtype, tensor->rank);
}

static void add_datum(cutter *cut, orw_data *data, const orw_value *value)
{
    const orw_datum *datum = orw_map_get(&cut->subject->values, value->name);
    if (datum) {
        ORW_PUSH(cut->model->arena, data, *datum);
    }
}

static void declare_outputs(cutter *cut)
{
    orw_graph *graph = cut->model->graph;
    bool takes_settled = is_all_settled(cut->piece, cut->subject);
    while (graph->outputs.count > 0) {
        orw_declaration_remove(graph->outputs.items[graph->outputs.count - 1]);
    }
    for (size_t i = 0; i < cut->nodes.count; i++) {
        const orw_node *known = cut->subject->nodes.items[i];
        bool is_constant = orw_node_is(known, "Constant");
        for (size_t k = 0; cut->piece->has[i] && k < known->output_count; k++) {
            if (is_result(cut->subject, cut->piece, known->outputs[k], takes_settled && !is_constant)) {
                orw_graph_add_output(graph, cut->nodes.items[i]->outputs[k], type_at_cut(cut, known->outputs[k]));
                add_datum(cut, &cut->sample->expected, known->outputs[k]);
            }
        }
    }
}

/* Some runtimes take no model without inputs, so where there would be none, a settled value becomes one. */
static void feed(cutter *cut, orw_value *value, const orw_value *known, bool needs_input)
{
    orw_graph *graph = cut->model->graph;
    const orw_tensor *tensor = observed(cut->subject, known);
    if (orw_is_settled(cut->subject, known) && tensor && !(needs_input && graph->inputs.count == 0)) {
        orw_value_make_constant(value, orw_model_keep_tensor(cut->model, tensor));
        return;
    }
    orw_graph_add_input(graph, value, type_at_cut(cut, known));
    add_datum(cut, &cut->sample->inputs, known);
}

static void keep_read_inputs(cutter *cut)
{
    const orw_declarations *known = &cut->subject->model->graph->inputs;
    orw_declarations *inputs = &cut->model->graph->inputs;
    assert(inputs->count == known->count);
    for (size_t i = inputs->count; i-- > 0;) {
        if (!is_read(cut->subject, cut->piece, known->items[i]->use.value, true)) {
            orw_declaration_remove(inputs->items[i]);
        } else if (observed(cut->subject, known->items[i]->use.value) && !cut->piece->is_dynamic) {
            orw_declaration_set_type(inputs->items[i], type_at_cut(cut, known->items[i]->use.value));
        }
    }
    for (size_t i = 0; i < inputs->count; i++) {
        add_datum(cut, &cut->sample->inputs, inputs->items[i]->use.value);
    }
}

static void remove_other_nodes(cutter *cut)
{
    bool needs_input = is_all_settled(cut->piece, cut->subject);
    for (size_t i = 0; i < cut->nodes.count; i++) {
        const orw_node *known = cut->subject->nodes.items[i];
        for (size_t k = 0; !cut->piece->has[i] && k < known->output_count; k++) {
            orw_value *value = cut->nodes.items[i]->outputs[k];
            if (is_read(cut->subject, cut->piece, known->outputs[k], true)) {
                orw_node_set_output(cut->nodes.items[i], k, NULL);
                feed(cut, value, known->outputs[k], needs_input);
            }
        }
    }
    for (size_t i = cut->nodes.count; i-- > 0;) {
        if (!cut->piece->has[i]) {
            orw_node_remove(cut->nodes.items[i]);
        }
    }
}

static bool computes(void *closure, const orw_node *node)
{
    (void)closure;
    return !orw_node_is(node, "Constant");
}

/* Declared types would bring back the open sizes of the whole. */
static void remove_leftovers(orw_model *model)
{
    while (model->graph->first_info) {
        orw_declaration_remove(model->graph->first_info);
    }
    orw_prune_except(model, computes, NULL);
}

bool orw_piece_cut(orw_sample *out, orw_model *model, const orw_piece *piece, const orw_fit_subject *subject)
{
    cutter cut = {subject, piece, model, out, .is_usable = true};
    *out = (orw_sample){0};
    for (orw_node *node = model->graph->first; node; node = node->next) {
        ORW_PUSH(model->arena, &cut.nodes, node);
    }
    assert(cut.nodes.count == subject->nodes.count);
    const orw_import_use *imports = orw_imports_before(model->arena, model);
    declare_outputs(&cut);
    keep_read_inputs(&cut);
    remove_other_nodes(&cut);
    remove_leftovers(model);
    orw_imports_settle(model, imports);
    bool lost_inputs = model->graph->inputs.count == 0 && subject->model->graph->inputs.count > 0;
    /* Open sizes alone, with no values to go with them, trouble runtimes in ways that no whole model does. */
    bool is_only_sizes = piece->is_dynamic && is_all_settled(piece, subject);
    return cut.is_usable && !is_only_sizes && model->graph->outputs.count > 0 && !lost_inputs;
}

orw_status orw_specimen_make(orw_specimen *out, const orw_piece *piece, const orw_fit_subject *subject)
{
    ORW_TRY(orw_read_binary(&out->model, subject->arena, subject->path, subject->bench->diags));
    if (!orw_piece_cut(&out->sample, out->model, piece, subject)) {
        orw_arena_free(out->model->arena);
        out->model = NULL;
    }
    return ORW_OK;
}

orw_status orw_piece_try(orw_ruling *out, orw_piece *piece, const orw_fit_subject *subject)
{
    const orw_bench *bench = subject->bench;
    orw_specimen specimen;
    *out = (orw_ruling){ORW_RIGHT};
    orw_piece_complete(piece, subject);
    ORW_TRY(orw_specimen_make(&specimen, piece, subject));
    if (!specimen.model) {
        return ORW_OK;
    }
    orw_leeway leeway = bench->leeway;
    if (orw_piece_nodes(specimen.model->arena, piece, subject).count == 1) {
        leeway = orw_leeway_of(specimen.model, bench->options, true);
    }
    leeway.may_saturate = true;
    orw_status status = orw_runner_try(out, bench->runner, specimen.model, &specimen.sample, leeway);
    orw_arena_free(specimen.model->arena);
    return status;
}

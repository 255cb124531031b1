/* Keeps a copy of a model on disk, and learns its inner values from the reference. */
#include "fit/subject.h"

#include "infer/infer.h"
#include "io/io.h"
#include "ir/constant.h"
#include "op/traits.h"
#include "runtime/session.h"

#include <assert.h>

bool orw_is_settled(const orw_fit_subject *subject, const orw_value *value)
{
    return value && (value->is_initializer || orw_map_get(&subject->settled, value->name));
}

size_t orw_subject_place(const orw_fit_subject *subject, const orw_node *node)
{
    orw_node **entry = orw_map_get_pointer(&subject->places, node);
    assert(entry);
    return (size_t)(entry - subject->nodes.items);
}

static bool gives_settled_values(const orw_fit_subject *subject, const orw_node *node)
{
    if (orw_node_is(node, "Shape") || orw_node_is(node, "Size")) {
        return true;
    }
    bool is_settled = !orw_node_subgraph(node, 0) && !orw_operator_is(orw_node_operator(node), ORW_RANDOM);
    for (size_t i = 0; is_settled && i < node->input_count; i++) {
        is_settled = !node->inputs[i].value || orw_is_settled(subject, node->inputs[i].value);
    }
    return is_settled;
}

static void index_nodes(orw_fit_subject *subject)
{
    for (orw_node *node = subject->model->graph->first; node; node = node->next) {
        ORW_PUSH(subject->arena, &subject->nodes, node);
        bool is_settled = gives_settled_values(subject, node);
        for (size_t i = 0; is_settled && i < node->output_count; i++) {
            if (node->outputs[i]) {
                *orw_map_slot(subject->arena, &subject->settled, node->outputs[i]->name) = node;
            }
        }
    }
    for (size_t i = 0; i < subject->nodes.count; i++) {
        *orw_map_slot_pointer(subject->arena, &subject->places, subject->nodes.items[i]) = &subject->nodes.items[i];
    }
}

static void remember(orw_fit_subject *subject, const orw_data *data)
{
    for (size_t i = 0; i < data->count; i++) {
        *orw_map_slot(subject->arena, &subject->values, data->items[i].name) = &data->items[i];
    }
}

orw_status orw_subject_open(orw_fit_subject *out, orw_arena *arena, const orw_bench *bench, orw_model *model,
                            const orw_data *inputs)
{
    const char *folder;
    ORW_TRY(orw_scratch_folder(&folder, arena, bench->diags));
    *out = (orw_fit_subject){bench, arena, orw_format(arena, "%s/subject.onnx", folder), .inputs = *inputs};
    ORW_TRY(orw_write_quietly(model, out->path, bench->diags));
    ORW_TRY(orw_read_binary(&out->model, arena, out->path, bench->diags));
    out->model->path = model->path;
    orw_infer_model(out->model);
    index_nodes(out);
    remember(out, &out->inputs);
    return ORW_OK;
}

static orw_strings unobserved_names(const orw_fit_subject *subject, orw_arena *scratch, const bool *chosen)
{
    orw_values around = {0};
    for (size_t i = 0; i < subject->nodes.count; i++) {
        const orw_node *node = subject->nodes.items[i];
        if (chosen && !chosen[i]) {
            continue;
        }
        orw_node_add_reads(scratch, &around, node);
        for (size_t k = 0; k < node->output_count; k++) {
            ORW_PUSH(scratch, &around, node->outputs[k]);
        }
    }
    orw_strings names = {0};
    for (size_t i = 0; i < around.count; i++) {
        orw_value *value = around.items[i];
        if (value && value->producer && value->graph == subject->model->graph &&
            !orw_map_get(&subject->values, value->name)) {
            ORW_PUSH(scratch, &names, value->name);
        }
    }
    return names;
}

bool orw_subject_observe(orw_fit_subject *subject, const bool *chosen)
{
    orw_arena *scratch = orw_arena_new(subject->arena);
    orw_strings names = unobserved_names(subject, scratch, chosen);
    orw_outcome outcome = {.inputs = subject->inputs};
    orw_session *session;
    bool ran = names.count == 0;
    if (!ran && orw_session_open(&session, scratch, subject->model, &names, subject->bench->options,
                                 &(orw_diags){.arena = scratch}) == ORW_OK) {
        ran = !orw_session_run(session, subject->arena, &outcome);
    }
    if (ran) {
        remember(subject, &outcome.outputs);
    }
    orw_arena_free(scratch);
    return ran;
}

bool orw_has_fixed_inputs(const orw_model *model)
{
    for (size_t i = 0; i < model->graph->inputs.count; i++) {
        if (!orw_type_is_static(model->graph->inputs.items[i]->type)) {
            return false;
        }
    }
    return true;
}

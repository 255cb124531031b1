/* Constants and orphans. */
#include "ir/constant.h"

#include "base/limits.h"
#include "ir/names.h"
#include "ir/walk.h"

#include <string.h>

enum {
    SPILL_SIZE = 64 << 10,
    MOST_UNSPILLED = 4 << 20,
    FIRST_IR_WITH_FREE_INITIALIZERS = 4,
    FIRST_OPSET_WITH_ANY_CONSTANT = 9
};

/* Before IR 4 the main graph had to list its initializers as inputs, so the listing meant nothing. */
static bool is_overridable(const orw_value *value)
{
    const orw_model *model = value->graph->model;
    return value->is_input && (model->ir_version >= FIRST_IR_WITH_FREE_INITIALIZERS || value->graph != model->graph);
}

const orw_tensor *orw_value_constant(orw_value *value)
{
    if (!value) {
        return NULL;
    }
    if (value->is_initializer) {
        bool trainable = value->is_pinned && value->graph->model->has_training_info;
        return is_overridable(value) || trainable || value->tensor->sparse_values ? NULL : value->tensor;
    }
    const orw_node *node = value->producer;
    if (!node || node->attribute_count != 1 || !orw_node_is(node, "Constant")) {
        return NULL;
    }
    if (!value->tensor) {
        value->tensor = orw_attribute_tensor(value->graph->arena, &node->attributes[0]);
    }
    return value->tensor;
}

static bool spill(orw_model *model, orw_tensor *tensor)
{
    if (!model->spill && orw_file_temporary(&model->spill, model->arena) != 0) {
        return false;
    }
    orw_span span = {model->spill, model->spill->state.size, tensor->size};
    if (model->spill->descriptor < 0 || orw_file_append(model->spill, tensor->data, tensor->size) != 0) {
        return false;
    }
    tensor->span = span;
    tensor->data = NULL;
    tensor->size = 0;
    return true;
}

/* Tensors of a middling size are not worth a file, until there are many. */
static bool takes_too_much(orw_model *model, size_t size)
{
    if (size <= ORW_SMALL_TENSOR) {
        return false;
    }
    if (size >= SPILL_SIZE || model->unspilled + size > MOST_UNSPILLED) {
        return true;
    }
    model->unspilled += size;
    return false;
}

const orw_tensor *orw_model_keep_tensor(orw_model *model, const orw_tensor *tensor)
{
    orw_tensor kept = *tensor;
    if (kept.data && kept.dtype != ORW_STRING && takes_too_much(model, kept.size)) {
        /* Without room on the disk, memory still gives the right model. */
        (void)spill(model, &kept);
    }
    return orw_tensor_copy(model->arena, &kept);
}

bool orw_constant_needs_node(const orw_value *value)
{
    const orw_graph *graph = value->graph;
    /* A subgraph's output must come from a node. */
    return graph->function || graph->model->ir_version < FIRST_IR_WITH_FREE_INITIALIZERS || orw_value_is_output(value);
}

void orw_value_make_constant(orw_value *value, const orw_tensor *tensor)
{
    orw_graph *graph = value->graph;
    orw_model *model = graph->model;
    bool draft = orw_graph_is_draft(graph);
    tensor = draft ? tensor : orw_model_keep_tensor(model, tensor);
    value->type = orw_tensor_type(graph->arena, tensor);
    value->facts = NULL;
    /* Before opset 9 a Constant holds only floats, so at IR version 3 others are listed among the inputs. */
    bool is_listed = !draft && !value->is_initializer && graph == model->graph && !orw_dtype_is_float(tensor->dtype) &&
                     orw_graph_opset(graph, "") < FIRST_OPSET_WITH_ANY_CONSTANT &&
                     model->ir_version < FIRST_IR_WITH_FREE_INITIALIZERS;
    if (is_listed) {
        orw_graph_add_input(graph, value, value->type);
    } else if (orw_constant_needs_node(value) && !draft && !value->is_initializer) {
        orw_node *node = orw_graph_add_node(graph, graph->first, "", "Constant", 0, 1);
        orw_node_set_output(node, 0, value);
        orw_node_set_attribute(node, &(orw_attribute){.name = "value", .type = ORW_ATTRIBUTE_TENSOR, .tensor = tensor});
        return;
    }
    for (size_t i = 0; value->producer; i++) {
        if (value->producer->outputs[i] == value) {
            orw_node_set_output(value->producer, i, NULL);
        }
    }
    orw_graph_set_initializer(graph, value, tensor);
}

static uint64_t fingerprint(const orw_graph *graph, const orw_tensor *tensor)
{
    uint64_t hash = orw_hash(tensor->dims, (size_t)tensor->rank * sizeof *tensor->dims, (uintptr_t)graph);
    return orw_hash(tensor->data, tensor->size, hash + (uint64_t)tensor->dtype);
}

orw_value *orw_graph_constant(orw_graph *graph, const orw_tensor *tensor, const char *hint)
{
    orw_model *model = graph->model;
    bool draft = orw_graph_is_draft(graph);
    bool shared = !draft && tensor->data && tensor->size <= ORW_SMALL_TENSOR && tensor->dtype != ORW_STRING;
    uint64_t key = shared ? fingerprint(graph, tensor) : 0;
    orw_value *value = shared ? orw_map_get_bytes(&model->constants, &key, sizeof key) : NULL;
    const orw_tensor *known = value && value->graph == graph ? orw_value_constant(value) : NULL;
    if (known && !value->is_removed && orw_tensor_equal(model->arena, known, tensor)) {
        if (value->producer) {
            orw_node_move(value->producer, graph->first);
        }
        return value;
    }
    value = orw_value_new(graph, draft ? hint : orw_fresh_constant_name(model, hint));
    orw_value_make_constant(value, tensor);
    if (shared) {
        *orw_map_slot_bytes(model->arena, &model->constants, orw_copy(model->arena, &key, sizeof key), sizeof key) =
            value;
    }
    return value;
}

void orw_node_add_reads(orw_arena *arena, orw_values *read, const orw_node *node)
{
    for (size_t i = 0; i < node->input_count; i++) {
        if (node->inputs[i].value) {
            ORW_PUSH(arena, read, node->inputs[i].value);
        }
    }
    const orw_graph *inner;
    for (size_t i = 0; (inner = orw_node_subgraph(node, i)); i++) {
        for (const orw_node *nested = inner->first; nested; nested = nested->next) {
            orw_node_add_reads(arena, read, nested);
        }
        for (size_t k = 0; k < inner->outputs.count; k++) {
            ORW_PUSH(arena, read, inner->outputs.items[k]->use.value);
        }
    }
}

bool orw_node_is_unread(const orw_node *node)
{
    for (size_t i = 0; i < node->output_count; i++) {
        if (orw_value_is_used(node->outputs[i])) {
            return false;
        }
    }
    return !node->is_removed;
}

bool orw_initializer_remove_if_unused(orw_value *value)
{
    if (orw_value_is_used(value) || is_overridable(value)) {
        return false;
    }
    for (orw_declaration *listed = value->declarations, *next; listed; listed = next) {
        next = listed->sibling;
        if (listed->role == ORW_DECLARES_INPUT) {
            orw_declaration_remove(listed);
        }
    }
    orw_graph_remove_initializer(value);
    return true;
}

void orw_node_remove_with_orphans(orw_arena *scratch, orw_node *node)
{
    const orw_arena *world = node->graph->arena;
    orw_values read = {0};
    orw_node_add_reads(scratch, &read, node);
    orw_node_remove(node);
    while (read.count > 0) {
        orw_value *value = read.items[--read.count];
        if (value->graph->arena != world || orw_value_is_used(value)) {
            continue;
        }
        if (value->producer && orw_node_is_unread(value->producer)) {
            orw_node_add_reads(scratch, &read, value->producer);
            orw_node_remove(value->producer);
        } else if (value->is_initializer) {
            orw_initializer_remove_if_unused(value);
        }
    }
}

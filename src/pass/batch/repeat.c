/* Batches a model the plain way, with a copy of its graph for each item. That is the yardstick for the rules. */
#include "pass/batch/batcher.h"

#include "infer/infer.h"
#include "ir/clone.h"
#include "ir/identity.h"
#include "ir/names.h"
#include "pass/prune.h"

typedef struct repetition {
    orw_context *context;
    orw_arena *arena;
    orw_graph *graph;
    orw_nodes nodes;    /* the original ones */
    orw_terms *results; /* for each output, the items' */
} repetition;

static const orw_term *vector_of_one(orw_arena *arena, int64_t number)
{
    return orw_term_constant(arena, orw_tensor_vector(arena, ORW_INT64, 1, &number), false);
}

static orw_value *insert(orw_builder *builder, const orw_term *term, const char *stem)
{
    orw_stacking stacking = {.builder = builder};
    return orw_stacking_insert(&stacking, term, NULL, stem);
}

static orw_status add_item(repetition *copies, int64_t item)
{
    orw_arena *arena = copies->arena;
    orw_graph *graph = copies->graph;
    orw_cloner cloner = {.arena = arena};
    for (size_t i = 0; i < graph->inputs.count; i++) {
        orw_value *input = graph->inputs.items[i]->use.value;
        if (orw_input_takes_batch(graph->inputs.items[i])) {
            orw_builder builder = orw_builder_start(arena, copies->context, graph);
            const orw_term *row =
                ORW_APPLY(&builder, "Gather", orw_term_value(arena, input), vector_of_one(arena, item));
            orw_value *value = insert(&builder, row, input->name);
            if (!value) {
                return ORW_REFUSED;
            }
            orw_clone_map(&cloner, input, value);
        }
    }
    for (size_t i = 0; i < copies->nodes.count; i++) {
        orw_clone_node(&cloner, copies->nodes.items[i], graph, NULL);
    }
    for (size_t i = 0; i < graph->outputs.count; i++) {
        orw_value *result = orw_clone_lookup(&cloner, graph->outputs.items[i]->use.value);
        ORW_PUSH(arena, &copies->results[i], orw_term_value(arena, result));
    }
    return ORW_OK;
}

static orw_status join_results(const repetition *copies, orw_declaration *output, orw_terms items, int64_t size)
{
    orw_value *former = output->use.value;
    orw_builder builder = orw_builder_start(copies->arena, copies->context, copies->graph);
    for (size_t i = 0; orw_type_rank(former->type) == 0 && i < items.count; i++) {
        items.items[i] = ORW_APPLY(&builder, "Unsqueeze", items.items[i], vector_of_one(builder.arena, 0));
    }
    const orw_term *axis = orw_term_int(builder.arena, 0, true);
    orw_value *joined =
        insert(&builder, orw_apply_named(&builder, "Concat", items.items, items.count, "axis", axis), "");
    if (!joined) {
        return ORW_REFUSED;
    }
    orw_model *model = copies->graph->model;
    if (!former->is_input) {
        const char *name = former->name;
        orw_value_rename(former, orw_fresh_name(model, ORW_VALUE_NAME, name));
        orw_use_set(
            &output->use,
            orw_graph_add_identity(copies->graph, NULL, joined, orw_value_new(copies->graph, name))->outputs[0]);
    }
    orw_declaration_set_type(output, orw_joined_type(model->arena, output->type, (orw_dim){size, NULL}));
    return ORW_OK;
}

static orw_status repeat(repetition *copies, int64_t size)
{
    orw_graph *graph = copies->graph;
    orw_infer_model(graph->model);
    for (orw_node *node = graph->first; node; node = node->next) {
        ORW_PUSH(copies->arena, &copies->nodes, node);
    }
    for (size_t i = 0; i < graph->inputs.count; i++) {
        orw_value *input = graph->inputs.items[i]->use.value;
        if (orw_input_takes_batch(graph->inputs.items[i])) {
            input->type = orw_joined_type(graph->arena, graph->inputs.items[i]->type, (orw_dim){size, NULL});
        }
    }
    for (int64_t item = 0; item < size; item++) {
        ORW_TRY(add_item(copies, item));
    }
    for (size_t i = 0; i < graph->outputs.count; i++) {
        ORW_TRY(join_results(copies, graph->outputs.items[i], copies->results[i], size));
    }
    for (size_t i = 0; i < graph->inputs.count; i++) {
        if (orw_input_takes_batch(graph->inputs.items[i])) {
            orw_declaration_set_type(graph->inputs.items[i], graph->inputs.items[i]->use.value->type);
        }
    }
    orw_prune_model(graph->model);
    return ORW_OK;
}

orw_status orw_repeat_model(orw_context *context, orw_model *model, int64_t size)
{
    repetition copies = {.context = context, .arena = orw_arena_new(context->arena), .graph = model->graph};
    copies.results = ORW_ARRAY(copies.arena, orw_terms, model->graph->outputs.count);
    orw_status status = repeat(&copies, size);
    orw_arena_free(copies.arena);
    return status;
}

/* A model's metadata, and whether callers may override its initializers. */
#include "pass/edit/edit.h"

#include <string.h>

orw_property *orw_model_property(const orw_model *model, const char *key)
{
    for (size_t i = 0; i < model->metadata.count; i++) {
        if (strcmp(model->metadata.items[i].key, key) == 0) {
            return &model->metadata.items[i];
        }
    }
    return NULL;
}

void orw_model_set_property(orw_model *model, const char *key, const char *value)
{
    if (!orw_model_property(model, key)) {
        ORW_PUSH(model->arena, &model->metadata, (orw_property){.key = orw_strdup(model->arena, key)});
    }
    /* In a sloppy model a key repeats, and readers differ on which entry counts. */
    for (size_t i = 0; i < model->metadata.count; i++) {
        orw_property *entry = &model->metadata.items[i];
        if (strcmp(entry->key, key) == 0 && (!entry->value || strcmp(entry->value, value) != 0)) {
            entry->value = orw_strdup(model->arena, value);
            entry->origin.edited = true;
            orw_model_touch(model);
        }
    }
}

static void leave_ir_3(orw_model *model)
{
    if (model->ir_version < 4) {
        model->ir_version = 4;
        orw_model_touch(model);
    }
}

size_t orw_unlist_initializers(orw_model *model)
{
    const orw_declarations *inputs = &model->graph->inputs;
    size_t before = inputs->count;
    for (size_t i = before; i-- > 0;) {
        if (inputs->items[i]->use.value->is_initializer) {
            orw_declaration_remove(inputs->items[i]);
        }
    }
    leave_ir_3(model);
    return before - inputs->count;
}

size_t orw_list_initializers(orw_model *model)
{
    orw_graph *graph = model->graph;
    size_t before = graph->inputs.count;
    for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        if (!value->is_input && !value->tensor->sparse_values) {
            orw_graph_add_input(graph, value, orw_tensor_type(model->arena, value->tensor));
        }
    }
    leave_ir_3(model);
    return graph->inputs.count - before;
}

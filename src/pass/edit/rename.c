/* Finds values by name, and renames them. */
#include "pass/edit/edit.h"

#include "base/suggest.h"
#include "ir/link.h"
#include "ir/walk.h"

#include <string.h>

orw_values orw_graph_values(orw_arena *arena, const orw_graph *graph)
{
    orw_values values = {0};
    for (size_t i = 0; i < graph->inputs.count; i++) {
        ORW_PUSH(arena, &values, graph->inputs.items[i]->use.value);
    }
    for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        if (!value->is_input) {
            ORW_PUSH(arena, &values, value);
        }
    }
    for (const orw_node *node = graph->first; node; node = node->next) {
        for (size_t i = 0; i < node->output_count; i++) {
            if (node->outputs[i]) {
                ORW_PUSH(arena, &values, node->outputs[i]);
            }
        }
    }
    return values;
}

static orw_map values_by_name(orw_arena *arena, const orw_graph *graph)
{
    orw_map names = {0};
    orw_values values = orw_graph_values(arena, graph);
    for (size_t i = 0; i < values.count; i++) {
        *orw_map_slot(arena, &names, values.items[i]->name) = values.items[i];
    }
    return names;
}

orw_map orw_main_values(orw_arena *arena, const orw_model *model)
{
    return values_by_name(arena, model->graph);
}

orw_strings orw_split_names(orw_arena *arena, const orw_map *values, orw_strings lists)
{
    orw_strings names = {0};
    for (size_t i = 0; i < lists.count; i++) {
        const char *rest = lists.items[i];
        do {
            size_t size = orw_map_get(values, rest) ? strlen(rest) : strcspn(rest, ",");
            ORW_PUSH(arena, &names, orw_strndup(arena, rest, size));
            rest += size + (rest[size] == ',');
        } while (*rest);
    }
    return names;
}

static bool suggest_node_output(orw_arena *arena, const orw_graph *graph, const char *name, orw_diag *diag)
{
    for (const orw_node *node = graph->first; node; node = node->next) {
        if (orw_node_output(node, 0) && strcmp(orw_node_label(arena, node), name) == 0) {
            orw_diag_help(diag, "that is a node, whose output is '%s'", node->outputs[0]->name);
            return true;
        }
    }
    return false;
}

orw_status orw_refuse_value_name(orw_arena *arena, const orw_model *model, const char *name, orw_diags *diags)
{
    orw_graphs graphs = orw_model_graphs(arena, model);
    for (size_t i = 1; i < graphs.count; i++) {
        orw_map inner = values_by_name(arena, graphs.items[i]);
        if (orw_map_get(&inner, name)) {
            orw_diag *diag = orw_error(diags, "inner-value", model->path, "'%s' is inside %s, not in the main graph",
                                       name, orw_graph_path(arena, graphs.items[i]));
            orw_diag_help(diag, graphs.items[i]->function ? "run `onnxrw inline-functions` first"
                                                          : "name an input or output of the node that holds it");
            return ORW_REFUSED;
        }
    }
    orw_nearest nearest = {.typed = name};
    orw_values values = orw_graph_values(arena, model->graph);
    for (size_t i = 0; i < values.count; i++) {
        orw_nearest_offer(&nearest, values.items[i]->name);
    }
    orw_diag *diag = orw_error(diags, "no-such-value", model->path, "no value is named '%s'", name);
    if (!suggest_node_output(arena, model->graph, name, diag)) {
        orw_diag_help(diag, "`onnxrw print` shows every value");
        orw_diag_suggest(diag, nearest.best);
    }
    return ORW_REFUSED;
}

typedef struct renamer {
    orw_arena *arena;
    orw_model *model;
    orw_diags *diags;
    orw_graphs graphs;
    orw_map scopes;    /* from each graph to the map of its names */
    orw_map new_names; /* from each value that is renamed */
    orw_values values;
} renamer;

static orw_map *scope_of(renamer *state, const orw_graph *graph)
{
    void **slot = orw_map_slot_pointer(state->arena, &state->scopes, graph);
    if (!*slot) {
        orw_map names = values_by_name(state->arena, graph);
        *slot = orw_copy(state->arena, &names, sizeof names);
    }
    return *slot;
}

static orw_status choose_value(renamer *state, orw_value *value, const char *name)
{
    void **slot = orw_map_slot_pointer(state->arena, &state->new_names, value);
    if (*slot) {
        orw_error(state->diags, "name-clash", state->model->path, "'%s' is renamed twice", value->name);
        return ORW_REFUSED;
    }
    if (value->is_pinned && value->graph->model->has_training_info) {
        orw_error(state->diags, "pinned-value", state->model->path,
                  "'%s' must keep its name, because the model's training_info may use it", value->name);
        return ORW_REFUSED;
    }
    *slot = orw_strdup(state->arena, name);
    ORW_PUSH(state->arena, &state->values, value);
    return ORW_OK;
}

static orw_status choose(renamer *state, const orw_renaming *renaming)
{
    size_t before = state->values.count;
    for (size_t i = 0; i < state->graphs.count; i++) {
        orw_value *value = orw_map_get(scope_of(state, state->graphs.items[i]), renaming->from);
        if (value) {
            ORW_TRY(choose_value(state, value, renaming->to));
        }
        if (value && value->graph == state->model->graph) {
            break;
        }
    }
    if (state->values.count > before) {
        return ORW_OK;
    }
    return orw_refuse_value_name(state->arena, state->model, renaming->from, state->diags);
}

static orw_status claim(renamer *state, orw_value *value)
{
    const char *name = orw_map_get_pointer(&state->new_names, value);
    orw_map *own_scope = scope_of(state, value->graph);
    for (const orw_graph *graph = value->graph; graph; graph = graph->parent ? graph->parent->graph : NULL) {
        const orw_value *holder = orw_map_get(scope_of(state, graph), name);
        if (holder) {
            orw_diag *diag =
                orw_error(state->diags, "name-clash", state->model->path,
                          "'%s' cannot become '%s', because another value has that name", value->name, name);
            orw_diag_help(diag, "choose another name, or give '%s' a --rename of its own", holder->name);
            return ORW_REFUSED;
        }
    }
    *orw_map_slot(state->arena, own_scope, name) = value;
    return ORW_OK;
}

static orw_status rename_all(renamer *state, const orw_renaming *renamings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ORW_TRY(choose(state, &renamings[i]));
    }
    for (size_t i = 0; i < state->values.count; i++) {
        *orw_map_slot(state->arena, scope_of(state, state->values.items[i]->graph), state->values.items[i]->name) =
            NULL;
    }
    for (size_t i = 0; i < state->values.count; i++) {
        ORW_TRY(claim(state, state->values.items[i]));
    }
    for (size_t i = 0; i < state->values.count; i++) {
        orw_value_rename(state->values.items[i], orw_map_get_pointer(&state->new_names, state->values.items[i]));
    }
    orw_model_unshadow(state->model);
    return ORW_OK;
}

orw_status orw_rename_values(orw_model *model, const orw_renaming *renamings, size_t count, orw_diags *diags)
{
    renamer state = {.arena = orw_arena_new(model->arena), .model = model, .diags = diags};
    state.graphs = orw_model_graphs(state.arena, model);
    orw_status status = rename_all(&state, renamings, count);
    orw_arena_free(state.arena);
    return status;
}

/* Finds values by name, and renames them. */
#include "pass/edit/edit.h"

#include "base/suggest.h"
#include "ir/link.h"
#include "ir/walk.h"

#include <string.h>

static orw_values values_of(orw_arena *arena, const orw_graph *graph)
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
    orw_values values = values_of(arena, graph);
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
    orw_values values = values_of(arena, model->graph);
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

static orw_map *scope_of(renamer *r, const orw_graph *graph)
{
    void **slot = orw_map_slot_pointer(r->arena, &r->scopes, graph);
    if (!*slot) {
        orw_map names = values_by_name(r->arena, graph);
        *slot = orw_copy(r->arena, &names, sizeof names);
    }
    return *slot;
}

static orw_status choose_value(renamer *r, orw_value *value, const char *name)
{
    void **slot = orw_map_slot_pointer(r->arena, &r->new_names, value);
    if (*slot) {
        orw_error(r->diags, "name-clash", r->model->path, "'%s' is renamed twice", value->name);
        return ORW_REFUSED;
    }
    if (value->is_pinned) {
        orw_error(r->diags, "pinned-value", r->model->path,
                  "'%s' must keep its name, because the model's training or quantization records use it", value->name);
        return ORW_REFUSED;
    }
    *slot = orw_strdup(r->arena, name);
    ORW_PUSH(r->arena, &r->values, value);
    return ORW_OK;
}

static orw_status choose(renamer *r, const orw_renaming *renaming)
{
    size_t before = r->values.count;
    for (size_t i = 0; i < r->graphs.count; i++) {
        orw_value *value = orw_map_get(scope_of(r, r->graphs.items[i]), renaming->from);
        if (value) {
            ORW_TRY(choose_value(r, value, renaming->to));
        }
        if (value && value->graph == r->model->graph) {
            break;
        }
    }
    return r->values.count > before ? ORW_OK : orw_refuse_value_name(r->arena, r->model, renaming->from, r->diags);
}

static orw_status claim(renamer *r, orw_value *value)
{
    const char *name = orw_map_get_pointer(&r->new_names, value);
    orw_map *own_scope = scope_of(r, value->graph);
    for (const orw_graph *graph = value->graph; graph; graph = graph->parent ? graph->parent->graph : NULL) {
        const orw_value *holder = orw_map_get(scope_of(r, graph), name);
        if (holder) {
            orw_diag *diag =
                orw_error(r->diags, "name-clash", r->model->path,
                          "'%s' cannot become '%s', because another value has that name", value->name, name);
            orw_diag_help(diag, "choose another name, or give '%s' a --rename of its own", holder->name);
            return ORW_REFUSED;
        }
    }
    *orw_map_slot(r->arena, own_scope, name) = value;
    return ORW_OK;
}

static orw_status rename_all(renamer *r, const orw_renaming *renamings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ORW_TRY(choose(r, &renamings[i]));
    }
    for (size_t i = 0; i < r->values.count; i++) {
        *orw_map_slot(r->arena, scope_of(r, r->values.items[i]->graph), r->values.items[i]->name) = NULL;
    }
    for (size_t i = 0; i < r->values.count; i++) {
        ORW_TRY(claim(r, r->values.items[i]));
    }
    for (size_t i = 0; i < r->values.count; i++) {
        orw_value_rename(r->values.items[i], orw_map_get_pointer(&r->new_names, r->values.items[i]));
    }
    orw_model_unshadow(r->model);
    return ORW_OK;
}

orw_status orw_rename_values(orw_model *model, const orw_renaming *renamings, size_t count, orw_diags *diags)
{
    renamer r = {.arena = orw_arena_new(model->arena), .model = model, .diags = diags};
    r.graphs = orw_model_graphs(r.arena, model);
    orw_status status = rename_all(&r, renamings, count);
    orw_arena_free(r.arena);
    return status;
}

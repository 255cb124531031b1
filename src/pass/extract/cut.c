/* Turns names, node names and globs into values, and brings those of a subgraph into the main graph. */
#include "pass/extract/cut.h"

#include "infer/infer.h"
#include "ir/annotation.h"
#include "ir/constant.h"
#include "ir/names.h"
#include "ir/walk.h"
#include "pass/edit/edit.h"
#include "select/select.h"

#include <string.h>

typedef struct finder {
    orw_arena *arena;
    orw_model *model;
    orw_diags *diags;
    orw_graphs graphs; /* the main one and its subgraphs */
    orw_map main_values;
    bool wants_inputs;
} finder;

/* Names */

static bool answers_to(const char *pattern, const char *name, bool is_glob)
{
    return is_glob ? orw_glob_matches(pattern, name) : strcmp(pattern, name) == 0;
}

static void find_values(orw_values *found, const finder *search, const orw_graph *graph, const char *pattern,
                        bool is_glob)
{
    orw_values values = orw_graph_values(search->arena, graph);
    for (size_t i = 0; i < values.count; i++) {
        /* A glob such as "layer1*" would otherwise turn the weights into inputs. */
        bool is_weight = is_glob && orw_value_constant(values.items[i]);
        if (!is_weight && answers_to(pattern, values.items[i]->name, is_glob)) {
            ORW_PUSH(search->arena, found, values.items[i]);
        }
    }
}

/* A named node belongs to the part, which so starts at what the node reads, and ends at what it gives. */
static void find_nodes(orw_values *found, const finder *search, const orw_graph *graph, const char *pattern,
                       bool is_glob)
{
    orw_map chosen = {0};
    for (orw_node *node = graph->first; node; node = node->next) {
        bool is_its_path = graph->parent && !is_glob && strcmp(pattern, orw_node_path(search->arena, node)) == 0;
        if (!is_its_path && !answers_to(pattern, orw_node_label(search->arena, node), is_glob)) {
            continue;
        }
        *orw_map_slot_pointer(search->arena, &chosen, node) = node;
        for (size_t i = 0; search->wants_inputs && i < node->input_count; i++) {
            orw_value *input = node->inputs[i].value;
            if (input && !orw_value_constant(input) &&
                !(input->producer && orw_map_get_pointer(&chosen, input->producer))) {
                ORW_PUSH(search->arena, found, input);
            }
        }
        for (size_t i = 0; !search->wants_inputs && i < node->output_count; i++) {
            if (node->outputs[i]) {
                ORW_PUSH(search->arena, found, node->outputs[i]);
            }
        }
    }
}

static orw_values find_in(const finder *search, const orw_graph *graph, const char *pattern, bool is_glob)
{
    orw_values found = {0};
    find_values(&found, search, graph, pattern, is_glob);
    if (found.count == 0) {
        find_nodes(&found, search, graph, pattern, is_glob);
    }
    return found;
}

static orw_status refuse_two_graphs(const finder *search, const char *what, const orw_graph *first,
                                    const orw_graph *second)
{
    orw_diag *diag = orw_error(search->diags, "inner-value", search->model->path, "%s in both %s and %s", what,
                               orw_graph_path(search->arena, first), orw_graph_path(search->arena, second));
    orw_diag_help(diag, "a part can come from only one branch or body; node names may tell them apart");
    return ORW_REFUSED;
}

/* What the main graph has comes first. Leaves `out` empty if no graph has anything. */
static orw_status find_anywhere(orw_values *out, const finder *search, const char *pattern, bool is_glob)
{
    const orw_graph *holder = NULL;
    for (size_t i = 0; i < search->graphs.count && holder != search->model->graph; i++) {
        const orw_graph *graph = search->graphs.items[i];
        orw_values found = find_in(search, graph, pattern, is_glob);
        if (found.count > 0 && holder) {
            return refuse_two_graphs(search, orw_format(search->arena, "'%s' is", pattern), holder, graph);
        }
        if (found.count > 0) {
            holder = graph;
            *out = found;
        }
    }
    return ORW_OK;
}

static bool matches_a_weight(const finder *search, const char *pattern)
{
    const orw_value *value = search->model->graph->first_initializer;
    while (value && !orw_glob_matches(pattern, value->name)) {
        value = value->next_initializer;
    }
    return value != NULL;
}

static orw_status find_pattern(orw_values *out, const finder *search, const char *pattern)
{
    orw_value *value = orw_map_get(&search->main_values, pattern);
    if (value) {
        ORW_PUSH(search->arena, out, value);
        return ORW_OK;
    }
    ORW_TRY(find_anywhere(out, search, pattern, false));
    if (out->count == 0) {
        ORW_TRY(find_anywhere(out, search, pattern, true));
    }
    if (out->count > 0) {
        return ORW_OK;
    }
    if (matches_a_weight(search, pattern)) {
        orw_diag_help(
            orw_error(search->diags, "no-such-value", search->model->path, "'%s' matches only weights", pattern),
            "a glob leaves weights inside the part; name one in full to cut there");
        return ORW_REFUSED;
    }
    return orw_refuse_value_name(search->arena, search->model, pattern, search->diags);
}

/* Reports every name that fails. */
static orw_status find_all(orw_values *out, const finder *search, orw_strings lists)
{
    orw_status status = ORW_OK;
    orw_map seen = {0};
    orw_strings patterns = orw_split_names(search->arena, &search->main_values, lists);
    for (size_t i = 0; i < patterns.count; i++) {
        orw_values found = {0};
        if (find_pattern(&found, search, patterns.items[i]) != ORW_OK) {
            status = ORW_REFUSED;
        }
        for (size_t k = 0; k < found.count; k++) {
            void **slot = orw_map_slot_pointer(search->arena, &seen, found.items[k]);
            if (!*slot) {
                *slot = found.items[k];
                ORW_PUSH(search->arena, out, found.items[k]);
            }
        }
    }
    return status;
}

/* Subgraphs */

static bool encloses(const orw_graph *outer, const orw_graph *inner)
{
    return outer == inner || (inner->parent && orw_node_within(inner->parent, outer));
}

static orw_status find_innermost(orw_graph **innermost, const finder *search, const orw_values *values)
{
    for (size_t i = 0; i < values->count; i++) {
        orw_graph *graph = values->items[i]->graph;
        if (encloses(*innermost, graph)) {
            *innermost = graph;
        } else if (!encloses(graph, *innermost)) {
            return refuse_two_graphs(search, "the chosen values are", *innermost, graph);
        }
    }
    return ORW_OK;
}

static void copy_sources(orw_cloner *cloner, const orw_values *values, orw_graph *into)
{
    for (size_t i = 0; i < values->count && !values->items[i]->producer; i++) {
        const orw_value *value = values->items[i];
        orw_value *copy = orw_value_new(into, orw_fresh_name(into->model, ORW_VALUE_NAME, value->name));
        copy->is_renamed = true;
        orw_clone_map(cloner, value, copy);
        if (value->is_input) {
            orw_graph_add_input(into, copy, orw_type_public(into->arena, value->type));
        } else {
            orw_value_make_constant(copy, value->tensor);
        }
    }
}

static void keep_node_name(orw_cloner *cloner, const orw_node *original, orw_node *copy)
{
    (void)cloner;
    if (*original->name) {
        orw_node_set_name(copy, original->name);
    }
}

/* Copies the graph, and those around it, into the main graph. */
static void hoist(orw_cut *cut, orw_cloner *cloner, const orw_graph *graph)
{
    orw_graph *into = graph->model->graph;
    if (graph == into) {
        return;
    }
    hoist(cut, cloner, graph->parent->graph);
    orw_values values = orw_graph_values(cloner->arena, graph);
    copy_sources(cloner, &values, into);
    orw_clone_nodes(cloner, graph, into, orw_node_within(graph->parent, into));
    orw_clone_annotations(cloner, graph, into);
    for (size_t i = 0; i < values.count; i++) {
        orw_value *copy = orw_clone_lookup(cloner, values.items[i]);
        copy->type = values.items[i]->type;
        ORW_PUSH(cloner->arena, &cut->hoisted, copy);
        ORW_PUSH(cloner->arena, &cut->names, values.items[i]->name);
    }
    for (const orw_declaration *info = graph->first_info; info; info = info->next) {
        if (info->use.value->graph == graph && info->use.value->producer) {
            orw_graph_add_info(into, orw_clone_lookup(cloner, info->use.value), info->type);
        }
    }
}

static void use_copies(const orw_cloner *cloner, const orw_values *values)
{
    for (size_t i = 0; i < values->count; i++) {
        values->items[i] = orw_clone_lookup(cloner, values->items[i]);
    }
}

orw_status orw_find_cut(orw_cut *out, orw_arena *arena, orw_model *model, orw_strings inputs, orw_strings outputs,
                        orw_diags *diags)
{
    finder search = {arena, model, diags, orw_model_graphs(arena, model), orw_main_values(arena, model), true};
    while (search.graphs.items[search.graphs.count - 1]->function) {
        search.graphs.count--;
    }
    *out = (orw_cut){0};
    orw_status inputs_status = find_all(&out->inputs, &search, inputs);
    search.wants_inputs = false;
    ORW_TRY(find_all(&out->outputs, &search, outputs));
    ORW_TRY(inputs_status);
    orw_graph *innermost = model->graph;
    ORW_TRY(find_innermost(&innermost, &search, &out->inputs));
    ORW_TRY(find_innermost(&innermost, &search, &out->outputs));
    if (innermost == model->graph) {
        return ORW_OK;
    }
    for (size_t i = 0; outputs.count == 0 && i < innermost->outputs.count; i++) {
        ORW_PUSH(arena, &out->outputs, innermost->outputs.items[i]->use.value);
    }
    orw_note(diags, "extract", "the part comes from %s, and now always runs once", orw_graph_path(arena, innermost));
    orw_cloner cloner = {.arena = arena, .copied = keep_node_name};
    hoist(out, &cloner, innermost);
    use_copies(&cloner, &out->inputs);
    use_copies(&cloner, &out->outputs);
    return ORW_OK;
}

void orw_cut_restore_names(const orw_cut *cut, orw_arena *arena, orw_model *model)
{
    orw_map taken = cut->hoisted.count > 0 ? orw_main_values(arena, model) : (orw_map){0};
    for (size_t i = 0; i < cut->hoisted.count; i++) {
        orw_value *copy = cut->hoisted.items[i];
        void **slot = orw_map_slot(arena, &taken, cut->names.items[i]);
        if (!*slot && !copy->is_removed && orw_value_is_defined(copy)) {
            orw_value_rename(copy, cut->names.items[i]);
            *slot = copy;
        }
    }
}

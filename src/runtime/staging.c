/* Hands a model to the runtime through a temporary folder, with the edits that a run needs. */
#include "runtime/staging.h"

#include "check/check.h"
#include "io/io.h"
#include "ir/link.h"
#include "ir/walk.h"
#include "op/traits.h"
#include "os/folder.h"
#include "pass/bodies.h"
#include "pass/sort.h"
#include "rule/load/library.h"
#include "runtime/rounding.h"
#include "runtime/session.h"

#include <string.h>

static bool draws(const orw_node *node)
{
    const orw_schema *schema = orw_node_schema(node);
    bool is_idle_dropout = orw_node_is(node, "Dropout") && !orw_node_input(node, 2);
    return schema && orw_operator_is(schema->op, ORW_RANDOM) && !is_idle_dropout;
}

const orw_node *orw_first_drawing_node(const orw_model *model)
{
    const orw_node *node = orw_model_first(model);
    while (node && !draws(node)) {
        node = orw_model_next(node);
    }
    return node;
}

/* The nth random node of any model gets the same seed, so that models which draw in the same order can be compared. */
static void seed_random_nodes(orw_model *model, uint64_t seed)
{
    int64_t next = (int64_t)(seed % 1000) * 1000;
    for (orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        const orw_attribute_spec *spec = draws(node) ? orw_schema_attribute(orw_node_schema(node), "seed") : NULL;
        if (spec && !orw_node_attribute(node, "seed")) {
            orw_attribute attribute = {.name = "seed", .type = spec->value.type, .i = ++next};
            if (attribute.type == ORW_ATTRIBUTE_FLOAT) {
                attribute.f = (float)next;
            }
            orw_node_set_attribute(node, &attribute);
        }
    }
}

/* The runtime finds the type of an output that has none. */
static void expose_if_wanted(orw_graph *graph, orw_value *value, const orw_map *wanted)
{
    if (value && orw_map_get(wanted, value->name) && !orw_value_is_output(value)) {
        orw_graph_add_output(graph, value, NULL);
    }
}

static void expose(orw_arena *scratch, orw_graph *graph, const orw_strings *names)
{
    orw_map wanted = {0};
    for (size_t i = 0; names && i < names->count; i++) {
        *orw_map_slot(scratch, &wanted, names->items[i]) = graph;
    }
    for (size_t i = 0; i < graph->inputs.count; i++) {
        expose_if_wanted(graph, graph->inputs.items[i]->use.value, &wanted);
    }
    for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        expose_if_wanted(graph, value, &wanted);
    }
    for (const orw_node *node = graph->first; node; node = node->next) {
        for (size_t i = 0; i < node->output_count; i++) {
            expose_if_wanted(graph, node->outputs[i], &wanted);
        }
    }
}

static orw_status make_folder(const char **out, orw_arena *arena, orw_diags *diags)
{
    int error = orw_folder_temporary(out, arena);
    if (error) {
        orw_diag *diag = orw_error(diags, "cannot-run", orw_folder_for_temporaries(),
                                   "cannot make a temporary folder: %s", strerror(error));
        orw_diag_help(diag, "set TMPDIR to a folder with room for a copy of the model");
        return ORW_FAILED;
    }
    return ORW_OK;
}

static orw_status copy_through(orw_model **out, orw_arena *arena, orw_model *model, const char *path, orw_diags *diags)
{
    ORW_TRY(orw_write_binary(model, path, ORW_DATA_AS_IS, diags));
    ORW_TRY(orw_read_binary(out, arena, path, diags));
    (*out)->path = orw_strdup(arena, model->path);
    return ORW_OK;
}

static orw_strings output_names(orw_arena *arena, const orw_graph *graph)
{
    orw_strings names = {0};
    for (size_t i = 0; i < graph->outputs.count; i++) {
        const orw_value *output = graph->outputs.items[i]->use.value;
        ORW_PUSH(arena, &names, orw_strdup(arena, output ? output->name : ""));
    }
    return names;
}

/* A model that cannot be sorted is left for the runtime to refuse. */
static orw_status round_and_watch(orw_watcher *watcher, orw_model *model, orw_diags *diags)
{
    static const orw_action *const no_actions[] = {NULL};
    orw_diags unheard = {.arena = model->arena};
    if (orw_sort_model(model, &unheard) != ORW_OK || !(watcher->magnitudes || orw_may_compute_in_float16(model))) {
        return ORW_OK;
    }
    orw_context context = {.arena = model->arena, .diags = diags, .library = orw_library_new(model->arena, no_actions)};
    size_t inlined = 0;
    if (model->function_count > 0) {
        ORW_TRY(orw_check_structure(model, diags));
    }
    ORW_TRY(orw_type_bodies(&context, model, &inlined));
    orw_values measured = orw_values_to_measure(watcher, model);
    orw_round_float16(model);
    orw_watch_values(watcher, &measured);
    if (inlined > 0) {
        orw_model_unshadow(model);
    }
    return ORW_OK;
}

/* The edits go to a copy that is read back. */
static orw_status stage(orw_staged_model *staged, orw_arena *scratch, orw_model *model, const orw_strings *exposed,
                        const orw_run_options *options, orw_diags *diags)
{
    const char *place;
    orw_model *copy;
    ORW_TRY(make_folder(&place, scratch, diags));
    staged->path = orw_format(scratch, "%s/model.onnx", place);
    ORW_TRY(copy_through(&copy, scratch, model, staged->path, diags));
    uint64_t edits = copy->edits;
    ORW_TRY(round_and_watch(staged->watcher, copy, diags));
    ORW_TRY(orw_watch_hooks(staged->watcher, copy, diags));
    seed_random_nodes(copy, options->seed);
    expose(scratch, copy->graph, exposed);
    staged->outputs = output_names(staged->watcher->arena, copy->graph);
    if (copy->edits == edits) {
        return ORW_OK;
    }
    staged->path = orw_format(scratch, "%s/edited.onnx", place);
    return orw_write_binary(copy, staged->path, ORW_DATA_AS_IS, diags);
}

void orw_keep_errors(orw_diags *diags, const orw_diags *from)
{
    for (size_t i = 0; i < from->list.count; i++) {
        if (from->list.items[i]->severity == ORW_ERROR) {
            ORW_PUSH(diags->arena, &diags->list, from->list.items[i]);
            diags->errors++;
        }
    }
}

orw_status orw_temporary_copy(orw_model **out, orw_arena *arena, orw_model *model, orw_diags *diags)
{
    orw_diags all = {.arena = diags->arena};
    const char *place;
    ORW_TRY(make_folder(&place, arena, diags));
    orw_status status = copy_through(out, arena, model, orw_format(arena, "%s/model.onnx", place), &all);
    orw_keep_errors(diags, &all);
    return status;
}

/* The runtime takes some of these on trust, and crashes. It refuses or tolerates the other problems by itself. */
static orw_status refuse_fatal_problems(orw_model *model, orw_diags *diags)
{
    static const char *const fatal[] = {"omitted-value", "wrong-arity",       "wrong-call-arity", "recursive-function",
                                        "bad-tensor",    "wrong-tensor-size", "bad-sparse-tensor"};
    orw_diags problems = {.arena = diags->arena};
    size_t errors = diags->errors;
    orw_check_model(model, &problems);
    for (size_t i = 0; i < problems.list.count; i++) {
        for (size_t k = 0; k < ORW_COUNT(fatal); k++) {
            if (strcmp(problems.list.items[i]->code, fatal[k]) == 0) {
                ORW_PUSH(diags->arena, &diags->list, problems.list.items[i]);
                diags->errors++;
            }
        }
    }
    return diags->errors > errors ? ORW_FAILED : ORW_OK;
}

orw_status orw_stage_model(orw_staged_model *staged, orw_arena *scratch, orw_model *model, const orw_strings *exposed,
                           const orw_run_options *options, orw_diags *diags)
{
    ORW_TRY(refuse_fatal_problems(model, diags));
    orw_diags all = {.arena = diags->arena};
    orw_status status = stage(staged, scratch, model, exposed, options, &all);
    orw_keep_errors(diags, &all);
    return status == ORW_OK ? ORW_OK : ORW_FAILED;
}

/* The `edit` command: reads the requested changes to the interface, and says what came of them. */
#include "pass/edit/edit.h"

#include "base/escape.h"
#include "base/number.h"
#include "base/suggest.h"
#include "command/pipeline/assignment.h"
#include "infer/infer.h"
#include "pass/declared.h"

#include <inttypes.h>
#include <string.h>

enum {
    DIM,
    SHAPE,
    RENAME,
    METADATA,
    STRIP,
    INITIALIZERS
};

static const orw_flag flags[] = {
    [DIM] = {"dim", 0, "NAME=N", "give a named dimension a size, another name, or `?` for neither", true},
    [SHAPE] = {"shape", 0, "NAME=1x3x8x8",
               "set the shape of an input, or of an output that has none; a name or `?` frees a size", true},
    [RENAME] = {"rename", 0, "OLD=NEW", "rename a value, after the other changes", true},
    [METADATA] = {"metadata", 0, "K=V", "set an entry of the model's metadata", true},
    [STRIP] = {"strip", 0, NULL, "drop doc strings, and the metadata of nodes and values, such as stack traces", false},
    [INITIALIZERS] = {"initializers", 0, "constants|inputs", "take initializers out of the inputs, or put them in",
                      false},
    {0},
};

/* A shape for an output that is declared without one. */
typedef struct stated_shape {
    orw_declaration *output;
    const orw_type *type;
} stated_shape;

typedef struct editor {
    orw_job *job;
    orw_model *model;
    orw_arena *arena;
    orw_diags *diags;
    orw_resizing resizing;
    ORW_VEC(stated_shape) stated;
} editor;

/* Dimensions */

static bool parse_dim(orw_arena *arena, const char *text, size_t size, orw_dim *dim)
{
    const char *word = orw_strndup(arena, text, size);
    *dim = (orw_dim){ORW_UNKNOWN, NULL};
    if (strcmp(word, "?") == 0 || strcmp(word, "-1") == 0) {
        return true;
    }
    if (size == 0 || strchr("0123456789+-. ", *word)) {
        return orw_parse_int(word, &dim->size) && dim->size >= 0;
    }
    dim->symbol = word;
    return true;
}

/* Commas, with or without brackets, serve for names that hold an x. */
static orw_type *parse_shape(orw_arena *arena, const char *text, orw_dtype dtype)
{
    bool has_brackets = *text == '[' && orw_has_suffix(text, "]");
    if (has_brackets) {
        text = orw_strndup(arena, text + 1, strlen(text) - 2);
    }
    const char *separator = has_brackets || strchr(text, ',') ? "," : "x";
    int rank = *text != '\0';
    for (const char *at = text; *at; at++) {
        rank += *at == *separator;
    }
    orw_type *type = orw_type_tensor(arena, dtype, rank);
    for (int i = 0; i < rank; i++) {
        size_t size = strcspn(text, separator);
        if (!parse_dim(arena, text, size, &type->dims[i])) {
            return NULL;
        }
        text += size + 1;
    }
    return type;
}

/* The first wish for a symbol counts. A later one applies to its own input only, unless both are numbers. */
static orw_status bind(editor *editing, const char *symbol, orw_dim dim)
{
    const orw_dim_binding *earlier = orw_resizing_find(&editing->resizing, (orw_dim){ORW_UNKNOWN, symbol});
    if (!earlier) {
        orw_resizing_bind(editing->arena, &editing->resizing, symbol, dim);
    } else if (earlier->dim.size >= 0 && dim.size >= 0 && earlier->dim.size != dim.size) {
        orw_diag *diag =
            orw_error(editing->diags, "shape-conflict", editing->model->path,
                      "dimension '%s' cannot be both %" PRId64 " and %" PRId64, symbol, earlier->dim.size, dim.size);
        orw_diag_help(diag, "if they differ, first give them different names with --shape");
        return ORW_REFUSED;
    }
    return ORW_OK;
}

static orw_status require_symbol(const editor *editing, orw_strings symbols, const char *name)
{
    if (orw_strings_have(&symbols, name)) {
        return ORW_OK;
    }
    orw_nearest nearest = {.typed = name};
    for (size_t i = 0; i < symbols.count; i++) {
        orw_nearest_offer(&nearest, symbols.items[i]);
    }
    orw_diag *diag =
        orw_error(editing->diags, "no-such-dimension", editing->model->path, "no dimension is named '%s'", name);
    orw_diag_help(diag, "`onnxrw info` shows the inputs, and --shape sets a dimension that has no name");
    orw_diag_suggest(diag, nearest.best);
    return ORW_REFUSED;
}

static orw_status read_dims(editor *editing)
{
    orw_assignments pairs;
    ORW_TRY(orw_job_assignments(&pairs, editing->job, &flags[DIM]));
    if (pairs.count == 0) {
        return ORW_OK;
    }
    orw_strings symbols = orw_model_symbols(editing->arena, editing->model);
    for (size_t i = 0; i < pairs.count; i++) {
        orw_assignment pair = pairs.items[i];
        orw_dim dim;
        if (!parse_dim(editing->model->arena, pair.right, strlen(pair.right), &dim)) {
            return orw_job_bad_assignment(editing->job, &flags[DIM], pair,
                                          "a dimension is a whole number, a name or `?`");
        }
        ORW_TRY(require_symbol(editing, symbols, pair.left));
        ORW_TRY(bind(editing, pair.left, dim));
    }
    return ORW_OK;
}

static const orw_declaration *find_input(const editor *editing, const char *name)
{
    const orw_declarations *inputs = &editing->model->graph->inputs;
    orw_nearest nearest = {.typed = name};
    for (size_t i = 0; i < inputs->count; i++) {
        if (strcmp(inputs->items[i]->use.value->name, name) == 0) {
            return inputs->items[i];
        }
        orw_nearest_offer(&nearest, inputs->items[i]->use.value->name);
    }
    orw_diag *diag = orw_error(editing->diags, "no-such-input", editing->model->path, "no input is named '%s'", name);
    orw_diag_help(diag, "`onnxrw info` shows the inputs; an output takes a shape only if it has none");
    orw_diag_suggest(diag, nearest.best);
    return NULL;
}

static orw_status set_shape(editor *editing, const orw_declaration *input, const orw_type *type)
{
    const orw_type *former = input->type;
    if (!orw_type_dtype(former) || (former->rank >= 0 && former->rank != type->rank)) {
        orw_diag *diag = orw_error(editing->diags, "shape-conflict", editing->model->path,
                                   "'%s' is %s, so it cannot take a shape of rank %d", input->use.value->name,
                                   orw_type_describe(editing->arena, former), type->rank);
        orw_diag_help(diag, "the rank stays; if a name holds an x, write the shape as [1,max_length]");
        return ORW_REFUSED;
    }
    for (int i = 0; i < former->rank; i++) {
        if (orw_dim_is_named(editing->arena, former->dims[i])) {
            ORW_TRY(bind(editing, former->dims[i].symbol, type->dims[i]));
        }
    }
    orw_resizing_set_input(editing->arena, &editing->resizing, input->use.value, type);
    return ORW_OK;
}

/* Returns whether it is for such an output. An input that is also an output passes its shape on by itself. */
static bool note_output_shape(editor *editing, const char *name, orw_type *type)
{
    const orw_declarations *outputs = &editing->model->graph->outputs;
    size_t count = editing->stated.count;
    for (size_t i = 0; i < outputs->count; i++) {
        orw_declaration *output = outputs->items[i];
        const orw_value *value = output->use.value;
        if (orw_type_dtype(output->type) && output->type->rank < 0 && !value->is_input &&
            strcmp(value->name, name) == 0) {
            type->dtype = orw_type_dtype(output->type);
            ORW_PUSH(editing->arena, &editing->stated, (stated_shape){output, type});
        }
    }
    return editing->stated.count > count;
}

static orw_status state_output_shapes(const editor *editing)
{
    if (editing->stated.count > 0) {
        orw_infer_model(editing->model);
    }
    for (size_t i = 0; i < editing->stated.count; i++) {
        const stated_shape *entry = &editing->stated.items[i];
        const orw_value *value = entry->output->use.value;
        const orw_type *found = orw_type_public(editing->model->arena, value->type);
        if (orw_types_conflict(entry->type, found)) {
            orw_error(editing->diags, "shape-conflict", editing->model->path,
                      "'%s' cannot be %s, because the graph makes it %s", value->name,
                      orw_type_describe(editing->arena, entry->type), orw_type_describe(editing->arena, found));
            return ORW_REFUSED;
        }
        orw_declaration_set_type(entry->output, orw_type_merge(editing->model->arena, entry->type, found));
    }
    return ORW_OK;
}

static orw_status read_shapes(editor *editing)
{
    orw_assignments pairs;
    ORW_TRY(orw_job_assignments(&pairs, editing->job, &flags[SHAPE]));
    for (size_t i = 0; i < pairs.count; i++) {
        orw_type *type = parse_shape(editing->model->arena, pairs.items[i].right, ORW_UNDEFINED);
        if (!type) {
            return orw_job_bad_assignment(editing->job, &flags[SHAPE], pairs.items[i],
                                          "each dimension is a whole number, a name or `?`");
        }
        if (note_output_shape(editing, pairs.items[i].left, type)) {
            continue;
        }
        const orw_declaration *input = find_input(editing, pairs.items[i].left);
        if (!input) {
            return ORW_REFUSED;
        }
        type->dtype = orw_type_dtype(input->type);
        ORW_TRY(set_shape(editing, input, type));
    }
    return ORW_OK;
}

static orw_status resize(editor *editing)
{
    ORW_TRY(read_dims(editing));
    ORW_TRY(read_shapes(editing));
    const orw_graph *graph = editing->model->graph;
    orw_declarations all = orw_graph_declarations(editing->arena, graph);
    size_t count = graph->inputs.count + graph->outputs.count;
    const orw_type **former = ORW_ARRAY(editing->arena, const orw_type *, count);
    for (size_t i = 0; i < count; i++) {
        former[i] = all.items[i]->type;
    }
    ORW_TRY(orw_model_resize(editing->model, &editing->resizing, editing->diags));
    ORW_TRY(state_output_shapes(editing));
    for (size_t i = 0; i < count; i++) {
        if (!orw_type_equal(former[i], all.items[i]->type)) {
            orw_note(editing->diags, "edit", "%s '%s' is now %s", i < graph->inputs.count ? "input" : "output",
                     all.items[i]->use.value->name, orw_type_describe(editing->arena, all.items[i]->type));
        }
    }
    return ORW_OK;
}

/* The rest */

static orw_status rename_values(const editor *editing)
{
    orw_assignments pairs;
    ORW_TRY(orw_job_assignments(&pairs, editing->job, &flags[RENAME]));
    orw_renaming *renamings = ORW_ARRAY(editing->arena, orw_renaming, pairs.count);
    for (size_t i = 0; i < pairs.count; i++) {
        if (!*pairs.items[i].right) {
            return orw_job_bad_assignment(editing->job, &flags[RENAME], pairs.items[i], NULL);
        }
        renamings[i] = (orw_renaming){pairs.items[i].left, pairs.items[i].right};
    }
    if (pairs.count > 0) {
        ORW_TRY(orw_rename_values(editing->model, renamings, pairs.count, editing->diags));
    }
    for (size_t i = 0; i < pairs.count; i++) {
        orw_note(editing->diags, "edit", "renamed '%s' to '%s'", renamings[i].from, renamings[i].to);
    }
    return ORW_OK;
}

static orw_status set_metadata(const editor *editing)
{
    orw_assignments pairs;
    ORW_TRY(orw_job_assignments(&pairs, editing->job, &flags[METADATA]));
    for (size_t i = 0; i < pairs.count; i++) {
        orw_model_set_property(editing->model, pairs.items[i].left, pairs.items[i].right);
        orw_note(editing->diags, "edit", "set the metadata '%s'", pairs.items[i].left);
    }
    return ORW_OK;
}

static void move_initializers(const editor *editing)
{
    const char *place = orw_options_get(&editing->job->options, flags[INITIALIZERS].name);
    if (!place) {
        return;
    }
    if (strcmp(place, "inputs") == 0) {
        size_t moved = orw_list_initializers(editing->model);
        orw_note(editing->diags, "edit", "moved %zu initializer%s into the inputs", moved, orw_plural(moved));
    } else {
        size_t moved = orw_unlist_initializers(editing->model);
        orw_note(editing->diags, "edit", "moved %zu initializer%s out of the inputs", moved, orw_plural(moved));
    }
}

static orw_status edit(orw_job *job, orw_model *model)
{
    editor editing = {.job = job, .model = model, .arena = job->context->arena, .diags = job->context->diags};
    move_initializers(&editing);
    ORW_TRY(resize(&editing));
    ORW_TRY(rename_values(&editing));
    ORW_TRY(set_metadata(&editing));
    if (orw_options_on(&job->options, flags[STRIP].name)) {
        model->strip_docs = true;
        orw_model_touch(model);
        orw_note(editing.diags, "edit", "stripped doc strings and inner metadata");
    }
    return ORW_OK;
}

const orw_command orw_command_edit = {
    .name = "edit",
    .summary = "change dimensions, names and metadata",
    .operands = "[MODEL]",
    .example = "onnxrw edit --dim batch=1 --rename input=image model.onnx",
    .flags = flags,
    .rewrite = edit,
};

/* Reads the flags of `edit` that change sizes: --dim, --shape and --batch. */
#include "command/edit/editor.h"

#include "base/escape.h"
#include "base/number.h"
#include "base/suggest.h"
#include "command/pipeline/steps.h"
#include "infer/infer.h"
#include "pass/batch/batch.h"
#include "pass/declared.h"
#include "rule/load/library.h"

#include <inttypes.h>
#include <string.h>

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
static orw_status bind(orw_editor *editing, const char *symbol, orw_dim dim)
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

static orw_status require_symbol(const orw_editor *editing, orw_strings symbols, const char *name)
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

static orw_status read_dims(orw_editor *editing)
{
    orw_assignments pairs;
    ORW_TRY(orw_job_assignments(&pairs, editing->job, &orw_edit_flags[ORW_EDIT_DIM]));
    if (pairs.count == 0) {
        return ORW_OK;
    }
    orw_strings symbols = orw_model_symbols(editing->arena, editing->model);
    for (size_t i = 0; i < pairs.count; i++) {
        orw_assignment pair = pairs.items[i];
        orw_dim dim;
        if (!parse_dim(editing->model->arena, pair.right, strlen(pair.right), &dim)) {
            return orw_job_bad_assignment(editing->job, &orw_edit_flags[ORW_EDIT_DIM], pair,
                                          "a dimension is a whole number, a name or `?`");
        }
        ORW_TRY(require_symbol(editing, symbols, pair.left));
        ORW_TRY(bind(editing, pair.left, dim));
    }
    return ORW_OK;
}

orw_declaration *orw_editor_input(const orw_editor *editing, const char *name)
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

orw_status orw_editor_set_shape(orw_editor *editing, const orw_declaration *input, const orw_type *type)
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
static bool note_output_shape(orw_editor *editing, const char *name, orw_type *type)
{
    const orw_declarations *outputs = &editing->model->graph->outputs;
    size_t count = editing->stated.count;
    for (size_t i = 0; i < outputs->count; i++) {
        orw_declaration *output = outputs->items[i];
        const orw_value *value = output->use.value;
        if (orw_type_dtype(output->type) && output->type->rank < 0 && !value->is_input &&
            strcmp(value->name, name) == 0) {
            type->dtype = orw_type_dtype(output->type);
            ORW_PUSH(editing->arena, &editing->stated, (orw_stated_shape){output, type});
        }
    }
    return editing->stated.count > count;
}

static orw_status state_output_shapes(const orw_editor *editing)
{
    if (editing->stated.count > 0) {
        orw_infer_model(editing->model);
    }
    for (size_t i = 0; i < editing->stated.count; i++) {
        const orw_stated_shape *entry = &editing->stated.items[i];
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

static orw_status read_shapes(orw_editor *editing)
{
    orw_assignments pairs;
    ORW_TRY(orw_job_assignments(&pairs, editing->job, &orw_edit_flags[ORW_EDIT_SHAPE]));
    for (size_t i = 0; i < pairs.count; i++) {
        orw_type *type = parse_shape(editing->model->arena, pairs.items[i].right, ORW_UNDEFINED);
        if (!type) {
            return orw_job_bad_assignment(editing->job, &orw_edit_flags[ORW_EDIT_SHAPE], pairs.items[i],
                                          "each dimension is a whole number, a name or `?`");
        }
        if (note_output_shape(editing, pairs.items[i].left, type)) {
            continue;
        }
        const orw_declaration *input = orw_editor_input(editing, pairs.items[i].left);
        if (!input) {
            return ORW_REFUSED;
        }
        type->dtype = orw_type_dtype(input->type);
        ORW_TRY(orw_editor_set_shape(editing, input, type));
    }
    return ORW_OK;
}

orw_status orw_editor_resize(orw_editor *editing)
{
    ORW_TRY(read_dims(editing));
    ORW_TRY(read_shapes(editing));
    ORW_TRY(orw_editor_bind_formulas(editing));
    ORW_TRY(orw_model_resize(editing->model, &editing->resizing, editing->diags));
    return state_output_shapes(editing);
}

static orw_status add_rules(orw_rule_list *rules, const orw_job *job, const char *name)
{
    orw_found found;
    ORW_TRY(orw_library_find(&found, job->context->library, orw_job_rules(job, name), job->context->diags));
    if (found.rule) {
        ORW_PUSH(job->context->arena, rules, found.rule);
    }
    for (size_t i = 0; !found.rule && i < found.file->rules.count; i++) {
        ORW_PUSH(job->context->arena, rules, found.file->rules.items[i]);
    }
    return ORW_OK;
}

orw_status orw_editor_batch(const orw_editor *editing)
{
    const orw_job *job = editing->job;
    const char *size = orw_options_get(&job->options, orw_edit_flags[ORW_EDIT_BATCH].name);
    orw_strings files = orw_options_all(editing->arena, &job->options, orw_edit_flags[ORW_EDIT_RULES].name);
    orw_batch_request request = {0};
    if (!size && files.count == 0) {
        return ORW_OK;
    }
    if (!size) {
        orw_diag_help(orw_error(editing->diags, "usage", NULL, "--rules serves only --batch"),
                      "`onnxrw apply` runs other rules");
        return ORW_FAILED;
    }
    if (!parse_dim(editing->model->arena, size, strlen(size), &request.size) ||
        (request.size.size < 1 && !request.size.symbol)) {
        orw_error(editing->diags, "bad-value", NULL, "--batch takes a name or a number from 1 up, not '%s'", size);
        return ORW_FAILED;
    }
    for (size_t i = 0; i < files.count; i++) {
        ORW_TRY(add_rules(&request.rules, job, files.items[i]));
    }
    return orw_batch_model(job->context, editing->model, &request);
}

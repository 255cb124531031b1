/* Reads the flags of `edit` that change what an input or an output holds: --type, --layout and --freeze. */
#include "command/edit/editor.h"

#include "base/escape.h"
#include "base/suggest.h"
#include "infer/infer.h"
#include "io/npy.h"
#include "text/text.h"

#include <string.h>

/* An input, or else an output. */
static orw_declaration *find_port(const orw_editor *editing, const char *name)
{
    const orw_graph *graph = editing->model->graph;
    const orw_declarations *lists[] = {&graph->inputs, &graph->outputs};
    orw_nearest nearest = {.typed = name};
    for (size_t i = 0; i < ORW_COUNT(lists); i++) {
        for (size_t k = 0; k < lists[i]->count; k++) {
            if (strcmp(lists[i]->items[k]->use.value->name, name) == 0) {
                return lists[i]->items[k];
            }
            orw_nearest_offer(&nearest, lists[i]->items[k]->use.value->name);
        }
    }
    orw_diag *diag =
        orw_error(editing->diags, "no-such-input", editing->model->path, "no input or output is named '%s'", name);
    orw_diag_help(diag, "`onnxrw info` shows them");
    orw_diag_suggest(diag, nearest.best);
    return NULL;
}

orw_status orw_editor_set_types(const orw_editor *editing)
{
    const orw_flag *flag = &orw_edit_flags[ORW_EDIT_TYPE];
    orw_assignments pairs;
    ORW_TRY(orw_job_assignments(&pairs, editing->job, flag));
    for (size_t i = 0; i < pairs.count; i++) {
        orw_dtype dtype = orw_dtype_named(pairs.items[i].right);
        if (!dtype) {
            return orw_job_bad_assignment(editing->job, flag, pairs.items[i],
                                          "a type is float, float16, double, int32, uint8, bool or the like");
        }
        orw_declaration *port = find_port(editing, pairs.items[i].left);
        if (!port) {
            return ORW_REFUSED;
        }
        ORW_TRY(orw_port_set_dtype(port, dtype, editing->diags));
    }
    return ORW_OK;
}

/* Layouts */

/* Channels come first in ONNX, so that is what a model has, unless that is what is asked for. */
static const char *usual_layout(orw_arena *arena, const char *wanted)
{
    orw_buffer others = {.arena = arena};
    for (const char *letter = wanted; *letter; letter++) {
        orw_buffer_add(&others, letter, *letter != 'N' && *letter != 'C');
    }
    const char *items = strchr(wanted, 'N') ? "N" : "";
    const char *channels_first = orw_format(arena, "%sC%s", items, orw_buffer_text(&others));
    if (strcmp(channels_first, wanted) != 0) {
        return channels_first;
    }
    return orw_format(arena, "%s%sC", items, orw_buffer_text(&others));
}

/* For each axis of `to`, its place in `from`. NULL unless the two have the same letters, each once. */
static const int64_t *axis_order(orw_arena *arena, const char *from, const char *to)
{
    size_t rank = strlen(to);
    int64_t *order = ORW_ARRAY(arena, int64_t, rank);
    for (size_t i = 0; i < rank; i++) {
        const char *place = strchr(from, to[i]);
        if (!place || strchr(to, to[i]) != to + i) {
            return NULL;
        }
        order[i] = place - from;
    }
    return rank > 0 && rank == strlen(from) ? order : NULL;
}

orw_status orw_editor_set_layouts(const orw_editor *editing)
{
    const orw_flag *flag = &orw_edit_flags[ORW_EDIT_LAYOUT];
    orw_assignments pairs;
    ORW_TRY(orw_job_assignments(&pairs, editing->job, flag));
    for (size_t i = 0; i < pairs.count; i++) {
        const char *text = pairs.items[i].right;
        const char *colon = strchr(text, ':');
        const char *to = colon ? colon + 1 : text;
        const char *from =
            colon ? orw_strndup(editing->arena, text, (size_t)(colon - text)) : usual_layout(editing->arena, to);
        const int64_t *order = axis_order(editing->arena, from, to);
        if (!order) {
            return orw_job_bad_assignment(
                editing->job, flag, pairs.items[i],
                "give a letter for each axis, as in NHWC, or the old and the new, as in NTF:TNF");
        }
        orw_declaration *port = find_port(editing, pairs.items[i].left);
        if (!port) {
            return ORW_REFUSED;
        }
        ORW_TRY(orw_port_transpose(port, order, (int)strlen(to), editing->diags));
        orw_note(editing->diags, "edit", "'%s' goes from %s to %s", pairs.items[i].left, from, to);
    }
    return ORW_OK;
}

/* Frozen inputs */

static orw_status read_npy(const orw_tensor **out, const orw_editor *editing, const char *path)
{
    orw_arena *arena = editing->model->arena;
    if (editing->job->folder && *path != '/') {
        path = orw_format(arena, "%s/%s", editing->job->folder, path);
    }
    orw_file *file;
    int error = orw_file_open(&file, arena, path);
    const char *problem = error ? strerror(error) : NULL;
    *out = error ? NULL : orw_tensor_load(arena, orw_npy_open(arena, file, &problem));
    if (!*out) {
        orw_error(editing->diags, "cannot-read", path, "cannot read the array: %s",
                  problem ? problem : "it is cut short");
        return ORW_FAILED;
    }
    return ORW_OK;
}

/* NULL unless the text is `count` elements with commas between. */
static const orw_tensor *parse_elements(orw_arena *arena, const char *text, orw_dtype dtype, int64_t count)
{
    if (dtype == ORW_BOOL && (strcmp(text, "true") == 0 || strcmp(text, "false") == 0)) {
        text = *text == 't' ? "1" : "0";
    }
    /* The text syntax takes the bits of a 16-bit float, which is not what a person would give. */
    orw_dtype read_as = dtype == ORW_FLOAT16 || dtype == ORW_BFLOAT16 ? ORW_DOUBLE : dtype;
    orw_type *type = orw_type_tensor(arena, read_as, 1);
    type->dims[0].size = count;
    const char *braced = orw_format(arena, "{%s}", text);
    orw_diags unheard = {.arena = arena};
    orw_lexer lexer = orw_lexer_start(arena, &(orw_text){.content = {braced, strlen(braced)}, .file = ""}, &unheard);
    const orw_tensor *parsed = orw_parse_tensor_data(&lexer, type);
    if (!orw_lexer_expect(&lexer, ORW_TOKEN_END) || unheard.errors > 0) {
        return NULL;
    }
    if (read_as == dtype) {
        return parsed;
    }
    orw_tensor *narrow = orw_tensor_new(arena, dtype, 1, &count);
    for (size_t i = 0; i < (size_t)count; i++) {
        orw_tensor_set_double(narrow, i, orw_tensor_get_double(parsed, i));
    }
    return narrow;
}

/* One number fills an input of a fixed shape. Otherwise the numbers may set one open size. */
static const orw_tensor *shaped(orw_arena *arena, const orw_tensor *elements, const orw_type *type)
{
    int64_t count = elements->dims[0];
    int rank = type->rank < 0 ? count > 1 : type->rank;
    orw_tensor shape = {.dtype = elements->dtype, .rank = rank, .dims = ORW_ARRAY(arena, int64_t, (size_t)rank)};
    int open = -1;
    for (int i = 0; i < rank; i++) {
        bool is_open = type->rank < 0 || type->dims[i].size < 0;
        if (is_open && open >= 0) {
            return NULL;
        }
        open = is_open ? i : open;
        shape.dims[i] = is_open ? 1 : type->dims[i].size;
    }
    int64_t fixed = orw_tensor_count(&shape);
    if (fixed <= 0 || (open >= 0 ? count % fixed != 0 : count != fixed && count != 1)) {
        return NULL;
    }
    if (open >= 0) {
        shape.dims[open] = count / fixed;
    }
    orw_tensor *tensor = orw_tensor_new(arena, shape.dtype, rank, shape.dims);
    for (size_t at = 0; tensor && at < tensor->size; at += elements->size) {
        memcpy((char *)tensor->data + at, elements->data, elements->size);
    }
    return tensor;
}

static orw_status read_value(const orw_tensor **out, const orw_editor *editing, orw_assignment pair,
                             const orw_type *type)
{
    const char *text = pair.right;
    if (orw_has_suffix(text, ".npy")) {
        return read_npy(out, editing, text);
    }
    if (*text == '[' && orw_has_suffix(text, "]")) {
        text = orw_strndup(editing->arena, text + 1, strlen(text) - 2);
    }
    int64_t count = 1;
    for (const char *at = text; *at; at++) {
        count += *at == ',';
    }
    const orw_tensor *elements =
        orw_dtype_of(orw_type_dtype(type))->ordinary ? parse_elements(editing->arena, text, type->dtype, count) : NULL;
    *out = elements ? shaped(editing->arena, elements, type) : NULL;
    if (*out) {
        return ORW_OK;
    }
    const char *help = orw_format(editing->arena, "'%s' is %s; give one number, all its numbers, or a .npy file",
                                  pair.left, orw_type_describe(editing->arena, type));
    return orw_job_bad_assignment(editing->job, &orw_edit_flags[ORW_EDIT_FREEZE], pair, help);
}

static orw_status read_frozen(orw_editor *editing, orw_assignment pair)
{
    orw_frozen_input frozen = {orw_editor_input(editing, pair.left), NULL};
    if (!frozen.input) {
        return ORW_REFUSED;
    }
    for (size_t i = 0; i < editing->frozen.count; i++) {
        if (editing->frozen.items[i].input == frozen.input) {
            return orw_job_bad_assignment(editing->job, &orw_edit_flags[ORW_EDIT_FREEZE], pair, "it is frozen twice");
        }
    }
    ORW_TRY(read_value(&frozen.tensor, editing, pair, frozen.input->type));
    const orw_type *given = orw_type_copy(editing->model->arena, orw_tensor_type(editing->arena, frozen.tensor));
    if (orw_types_conflict(frozen.input->type, given)) {
        orw_error(editing->diags, "shape-conflict", editing->model->path, "'%s' is %s, but %s holds %s", pair.left,
                  orw_type_describe(editing->arena, frozen.input->type), pair.right,
                  orw_type_describe(editing->arena, given));
        return ORW_REFUSED;
    }
    ORW_PUSH(editing->arena, &editing->frozen, frozen);
    return orw_editor_set_shape(editing, frozen.input, given);
}

orw_status orw_editor_read_frozen(orw_editor *editing)
{
    orw_assignments pairs;
    ORW_TRY(orw_job_assignments(&pairs, editing->job, &orw_edit_flags[ORW_EDIT_FREEZE]));
    for (size_t i = 0; i < pairs.count; i++) {
        ORW_TRY(read_frozen(editing, pairs.items[i]));
    }
    return ORW_OK;
}

/* Reads the values of `edit --freeze`, and makes constants of those inputs. */
#include "command/edit/editor.h"

#include "base/escape.h"
#include "infer/infer.h"
#include "io/npy.h"
#include "text/text.h"

#include <math.h>
#include <string.h>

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

/* NULL unless the text is `count` elements that fit the type, with commas between. */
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
        double number = orw_tensor_get_double(parsed, i);
        orw_tensor_set_double(narrow, i, number);
        if (isfinite(number) && !isfinite(orw_tensor_get_double(narrow, i))) {
            return NULL;
        }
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

orw_status orw_editor_freeze(const orw_editor *editing)
{
    if (editing->frozen.count == 0) {
        return ORW_OK;
    }
    orw_joint joint;
    ORW_TRY(orw_editor_begin_joint(&joint, editing));
    for (size_t i = 0; i < editing->frozen.count; i++) {
        const orw_frozen_input *frozen = &editing->frozen.items[i];
        const orw_value *value = frozen->input->use.value;
        orw_note(editing->diags, "edit", "input '%s' is now a constant", value->name);
        orw_freeze_input(frozen->input, frozen->tensor);
        orw_editor_joint_names(&joint, editing, value, value);
    }
    return orw_editor_end_joint(&joint, editing);
}

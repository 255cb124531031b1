/* Loading and saving models, in the protobuf encoding or in the text syntax. */
#include "command/pipeline/files.h"

#include "io/output.h"
#include "os/stream.h"
#include "text/text.h"

#include <errno.h>
#include <string.h>

enum {
    LARGEST_TEXT = INT32_MAX
};

bool orw_is_text_path(const char *path)
{
    return orw_has_suffix(path, ".onnxtxt");
}

bool orw_is_model_path(const char *path)
{
    return orw_has_suffix(path, ".onnx") || orw_is_text_path(path);
}

bool orw_is_same_file(orw_arena *arena, const char *a, const char *b)
{
    return orw_is_same_inode(a, b) || (strcmp(orw_path_name(a), orw_path_name(b)) == 0 &&
                                       orw_is_same_inode(orw_path_folder(arena, a), orw_path_folder(arena, b)));
}

/* Text opens with a comment or with "<key:", and neither is valid protobuf. A pipe cannot be peeked at. */
static bool input_is_text(void)
{
    static const char blank[] = " \t\r\n";
    char start[4096] = {0};
    if (orw_stdin_peek(start, sizeof start - 1) == 0) {
        return false;
    }
    const char *next = start + strspn(start, blank);
    return *next == '#' || (*next == '<' && next[1 + strspn(next + 1, " \t\r\nabcdefghijklmnopqrstuvwxyz_")] == ':');
}

static orw_status load_text(orw_model **out, orw_context *context, const char *path)
{
    orw_text text = {.file = path};
    int error;
    if (strcmp(path, "-") == 0) {
        text.file = ORW_STANDARD_INPUT;
        error = orw_stdin_read_all(&text.content, context->arena, LARGEST_TEXT);
    } else {
        error = orw_read_all(&text.content, context->arena, path, LARGEST_TEXT);
    }
    if (error == EFBIG) {
        orw_error(context->diags, "size-limit", text.file, "the text is past the limit of 2 GiB");
        return ORW_FAILED;
    }
    if (error) {
        orw_error(context->diags, "cannot-read", text.file, "cannot read the model: %s", strerror(error));
        return ORW_FAILED;
    }
    return orw_parse_model(out, context->arena, &text, 0, context->diags);
}

/* A plain file is opened before it is read, so that any later change shows. A pipe must be opened only once. */
static orw_status load_watched_text(orw_model **out, orw_context *context, const char *path)
{
    orw_arena *scratch = orw_arena_new(context->arena);
    orw_file *file;
    bool is_open = !orw_path_is_stream(path) && orw_file_open(&file, scratch, path) == 0;
    orw_status status = load_text(out, context, path);
    if (status == ORW_OK && is_open) {
        orw_model_watch(*out, file);
    }
    orw_arena_free(scratch);
    return status;
}

orw_status orw_load_model(orw_model **out, orw_context *context, const char *path)
{
    *out = NULL;
    if (strcmp(path, "-") == 0 ? input_is_text() : orw_is_text_path(path)) {
        return load_watched_text(out, context, path);
    }
    return orw_read_binary(out, context->arena, path, context->diags);
}

typedef struct saving {
    orw_context *context;
    orw_model *model;
    const char *path;
    orw_data_placement placement;
    size_t next_side_file;
} saving;

static orw_status save_rest(saving *save);

static orw_status produce_text(orw_buffer *out, void *closure)
{
    const saving *save = closure;
    return orw_print_model(out, save->model, ORW_PRINT_EXACT, save->context->diags);
}

/* Saves the rest while this file is still a temporary one, so that they all land or none does. */
static orw_status produce_side_file(orw_buffer *out, void *closure)
{
    saving *save = closure;
    orw_bytes content = save->context->side_files.items[save->next_side_file++].content;
    orw_buffer_add(out, content.data, content.size);
    if (orw_buffer_flush(out) != 0) {
        return ORW_OK; /* the writer reports the buffer's error */
    }
    return save_rest(save);
}

static orw_status save_rest(saving *save)
{
    orw_context *context = save->context;
    if (save->next_side_file < context->side_files.count) {
        const char *path = context->side_files.items[save->next_side_file].path;
        return orw_write_file(context->arena, path, produce_side_file, save, context->diags);
    }
    if (!save->path) {
        return ORW_OK;
    }
    if (orw_is_text_path(save->path)) {
        return orw_write_model_as(save->model, save->path, produce_text, save, context->diags);
    }
    return orw_write_binary(save->model, save->path, save->placement, context->diags);
}

static bool clashes(orw_arena *arena, const char *side, orw_model *model, const char *output)
{
    return orw_model_reads(model, side) || orw_is_same_file(arena, side, model->path) ||
           (output && (orw_is_same_file(arena, side, output) ||
                       orw_is_same_file(arena, side, orw_format(arena, "%s.data", output))));
}

orw_status orw_check_saving(orw_context *context, orw_model *model, const char *path, orw_data_placement placement)
{
    if (orw_is_text_path(path) && placement == ORW_DATA_EXTERNAL) {
        orw_diag_help(
            orw_error(context->diags, "text-with-external-data", path, "is text, so it cannot get a side file"),
            "end its name in .onnx");
        return ORW_FAILED;
    }
    if (orw_is_text_path(path)) {
        return ORW_OK;
    }
    return orw_check_destination(model, path, placement, context->diags);
}

orw_status orw_save_model(orw_context *context, orw_model *model, const char *path, orw_data_placement placement)
{
    for (size_t i = 0; i < context->side_files.count; i++) {
        const char *side = context->side_files.items[i].path;
        if (clashes(context->arena, side, model, path)) {
            orw_diag_help(
                orw_error(context->diags, "file-clash", side, "would be written over the model or its weights"),
                "give that file a name of its own");
            return ORW_FAILED;
        }
    }
    if (path) {
        ORW_TRY(orw_check_saving(context, model, path, placement));
    }
    return save_rest(&(saving){context, model, path, placement, 0});
}

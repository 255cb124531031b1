/* Opens a model's file, reads it, and says what is wrong with one that cannot be read. */
#include "base/limits.h"
#include "io/io.h"
#include "io/reader.h"
#include "io/sniff.h"
#include "io/source.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* An origin cannot describe more. Protobuf itself stops at half of this. */
static const uint64_t largest_file = UINT32_MAX;

static orw_status report_unreadable(const char *path, int error, orw_diags *diags)
{
    if (error == EISDIR) {
        orw_diag_help(orw_error(diags, "not-a-model", path, "this is a folder (a directory), not an ONNX model"),
                      "pass the .onnx file in it; a rewriting command takes a whole folder with -o DIR or -i");
    } else {
        orw_error(diags, "cannot-read", path, "cannot read the model: %s", strerror(error));
    }
    return ORW_FAILED;
}

static orw_status open_input(orw_file **out, orw_model *model, const char *path, orw_diags *diags)
{
    int error;
    if (strcmp(path, "-") == 0) {
        error = orw_file_standard_input(out, model->arena, ORW_STANDARD_INPUT);
    } else {
        error = orw_file_open(out, model->arena, path);
    }
    if (error) {
        return report_unreadable(model->path, error, diags);
    }
    if (orw_file_is_positional(*out)) {
        return ORW_OK;
    }
    error = orw_spool(out, model->arena, (*out)->descriptor);
    if (error) {
        orw_diag *diag = orw_error(diags, "cannot-read", model->path, "cannot copy the stream to a temporary file: %s",
                                   strerror(error));
        orw_diag_help(diag, "set TMPDIR to a folder with room, or pass the model as a file");
        return ORW_FAILED;
    }
    return ORW_OK;
}

static void report_problem(const orw_reader *reader, uint64_t size, orw_diags *diags)
{
    const char *path = reader->model->path;
    const char *subject = reader->problem_subject;
    uint64_t offset = reader->problem_offset;
    switch (reader->problem) {
    case ORW_READ_TRUNCATED:
        orw_diag_help(orw_error(diags, "truncated-model", path,
                                "the file is truncated: it ends after %" PRIu64
                                " bytes, inside a part that starts at byte %" PRIu64,
                                size, offset),
                      "download or export it again");
        break;
    case ORW_READ_DAMAGED:
        orw_diag_help(orw_error(diags, "damaged-model", path,
                                "the file is damaged, or is not an ONNX model: byte %" PRIu64
                                " is not a valid part of a %s",
                                offset, subject),
                      "download or export it again");
        break;
    case ORW_READ_REPEATED:
        orw_diag_help(orw_error(diags, "repeated-field", path,
                                "the field '%s' may occur once, but is repeated at byte %" PRIu64, subject, offset),
                      "were two files joined? Loading and saving with the onnx package merges the parts");
        break;
    case ORW_READ_TOO_DEEP:
        orw_error(diags, "nesting-limit", path, "%s are nested deeper than the limit of %d levels", subject,
                  ORW_MAX_NESTING);
        break;
    case ORW_READ_SOUND:
        orw_diag_help(
            orw_error(diags, "not-a-model", path, "the file has no graph, so it is truncated or is not an ONNX model"),
            "download or export it again");
        break;
    }
}

static orw_status check_size(orw_file *file, const char *path, orw_diags *diags)
{
    if (file->state.size == 0) {
        orw_diag_help(orw_error(diags, "empty-model", path, "the file is empty"), "did the step that writes it fail?");
        return ORW_FAILED;
    }
    if (file->state.size <= largest_file) {
        return ORW_OK;
    }
    if (!orw_report_mistaken_file(file, path, diags)) {
        orw_diag_help(
            orw_error(diags, "size-limit", path, "the file is over the limit of 4 GiB, so it is not an ONNX model"),
            "if it holds a model's external data, pass that model");
    }
    return ORW_FAILED;
}

/* A writer replaces a model before its side file. So if the model is still there, the open side files are its own. */
static orw_status check_still_there(orw_model *model, const char *path, orw_diags *diags)
{
    const orw_source *source = orw_source_of(model);
    if (source->side_files.list.count == 0 || orw_path_is_stream(path)) {
        return ORW_OK;
    }
    return orw_file_verify_name(source->file, diags);
}

static orw_status read_file(orw_model *model, const char *path, orw_diags *diags)
{
    orw_file *file;
    ORW_TRY(open_input(&file, model, path, diags));
    ORW_TRY(check_size(file, model->path, diags));
    orw_source_of(model)->file = file;
    orw_arena *arena = orw_arena_new(model->arena);
    orw_reader reader = {.model = model,
                         .arena = arena,
                         .scratch = orw_arena_new(arena),
                         .pages = orw_pages_new(arena),
                         .item = {.arena = arena}};
    orw_read_model(&reader, (orw_origin){.file = file, .size = (uint32_t)file->state.size});
    orw_arena_free(arena);
    if (file->error) {
        return report_unreadable(model->path, file->error, diags);
    }
    if (!reader.problem && model->graph->origin.file) {
        return check_still_there(model, path, diags);
    }
    if (!orw_report_mistaken_file(file, model->path, diags)) {
        report_problem(&reader, file->state.size, diags);
    }
    return ORW_FAILED;
}

orw_status orw_read_binary(orw_model **out, orw_arena *parent, const char *path, orw_diags *diags)
{
    *out = NULL;
    orw_model *model = orw_model_new(parent, strcmp(path, "-") == 0 ? ORW_STANDARD_INPUT : path);
    orw_status status = read_file(model, path, diags);
    if (status == ORW_OK) {
        *out = model;
    } else {
        orw_arena_free(model->arena);
    }
    return status;
}

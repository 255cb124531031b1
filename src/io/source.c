/* Finds side files, keeps them inside the model's folder, and notices inputs that change. */
#include "io/source.h"

#include "io/io.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum {
    MOST_OPEN_SIDE_FILES = 16
};

/* What a location turned out to be: a file, or the end of a sentence about it. */
typedef struct side_file {
    orw_file *file;
    bool linked;
    orw_tensor_fault fault;
} side_file;

orw_source *orw_source_of(orw_model *model)
{
    if (!model->source) {
        model->source = ORW_NEW(model->arena, orw_source);
        model->source->side_files.arena = model->arena;
        model->source->imported.arena = model->arena;
    }
    return model->source;
}

void orw_files_add(orw_files *files, orw_file *file)
{
    if (!file || (files->list.count > 0 && files->list.items[files->list.count - 1] == file)) {
        return;
    }
    orw_files_add(files, file->source); /* first, so that it gets the blame for a failed read */
    void **slot = orw_map_slot_pointer(files->arena, &files->known, file);
    if (!*slot) {
        *slot = file;
        ORW_PUSH(files->arena, &files->list, file);
    }
}

bool orw_files_include(const orw_files *files, const char *path)
{
    orw_file_state state;
    if (orw_path_state(&state, path) != 0) {
        return false;
    }
    for (size_t i = 0; i < files->list.count; i++) {
        if (files->list.items[i]->path && orw_same_file(&files->list.items[i]->state, &state)) {
            return true;
        }
    }
    return false;
}

orw_status orw_files_verify(const orw_files *files, orw_diags *diags)
{
    for (size_t i = 0; i < files->list.count; i++) {
        const orw_file *file = files->list.items[i];
        if (file->path && orw_file_has_changed(file)) {
            orw_diag_help(orw_error(diags, "input-changed", file->path, "the file changed while it was in use"),
                          "wait for the program that writes it, and run again");
            return ORW_FAILED;
        }
        if (file->error) {
            orw_error(diags, "cannot-read", file->path, "cannot read %s: %s",
                      file->path ? "the file" : "a temporary file", strerror(file->error));
            return ORW_FAILED;
        }
    }
    return ORW_OK;
}

orw_status orw_file_verify_name(const orw_file *file, orw_diags *diags)
{
    if (orw_file_has_its_name(file)) {
        return ORW_OK;
    }
    orw_diag_help(
        orw_error(diags, "input-changed", file->path, "the file changed while it was in use: another took its place"),
        "run again");
    return ORW_FAILED;
}

void orw_source_list(orw_model *model, orw_files *files)
{
    const orw_source *source = orw_source_of(model);
    orw_files_add(files, source->file);
    orw_files_add(files, model->spill);
    for (size_t i = 0; i < source->side_files.list.count; i++) {
        orw_files_add(files, source->side_files.list.items[i]);
    }
    for (size_t i = 0; i < source->imported.list.count; i++) {
        orw_files_add(files, source->imported.list.items[i]);
    }
    for (size_t i = 0; i < source->lenders.count; i++) {
        orw_source_list(source->lenders.items[i], files);
    }
}

bool orw_source_has_weights_in(orw_model *model, const char *path)
{
    const orw_source *source = orw_source_of(model);
    bool found = orw_files_include(&source->side_files, path) || orw_files_include(&source->imported, path);
    for (size_t i = 0; !found && i < source->lenders.count; i++) {
        found = orw_source_has_weights_in(source->lenders.items[i], path);
    }
    return found;
}

void orw_model_watch(orw_model *model, orw_file *file)
{
    orw_file *own = orw_source_of(model)->file = orw_file_new(model->arena, file->path);
    own->state = file->state;
    own->descriptor = file->descriptor;
    file->descriptor = -1;
}

void orw_model_borrow(orw_model *model, orw_model *other)
{
    ORW_PUSH(model->arena, &orw_source_of(model)->lenders, other);
}

void orw_model_draw_on(orw_model *model, orw_file *file)
{
    orw_files_add(&orw_source_of(model)->imported, file);
}

bool orw_model_reads(orw_model *model, const char *path)
{
    orw_files files = {.arena = orw_arena_new(model->arena)};
    orw_source_list(model, &files);
    bool found = orw_files_include(&files, path);
    orw_arena_free(files.arena);
    return found;
}

/* Whether a location is relative and has no ".." in its path. */
static bool location_is_plain(const char *location)
{
    /* A backslash separates folders where the model may go next. */
    for (const char *part = location; *part; part += strspn(part, "/\\")) {
        size_t size = strcspn(part, "/\\");
        if (size == 0 || (size == 2 && part[0] == '.' && part[1] == '.')) {
            return false;
        }
        part += size;
    }
    return true;
}

static orw_tensor_fault missing(orw_arena *arena, const char *reason)
{
    return (orw_tensor_fault){"missing-side-file", orw_format(arena, "cannot be read: %s", reason),
                              "a side file must be copied along with its model"};
}

static orw_tensor_fault outside(const char *reason)
{
    return (orw_tensor_fault){"unsafe-location", reason,
                              "put the side file itself in the model's folder, and name it from there"};
}

static void open_side_file(orw_model *model, side_file *side, const char *path)
{
    orw_files *opened = &orw_source_of(model)->side_files;
    orw_file *file = orw_file_new(model->arena, path);
    if (orw_path_state(&file->state, path) != 0 || file->state.kind != ORW_FILE_REGULAR) {
        side->fault = missing(model->arena, "it is not a regular file");
        return;
    }
    if (opened->list.count < MOST_OPEN_SIDE_FILES) {
        int error = orw_file_keep_open(file);
        if (error) {
            side->fault = missing(model->arena, strerror(error));
            return;
        }
    }
    side->file = file;
    orw_files_add(opened, file);
}

static void find_side_file(orw_model *model, orw_arena *scratch, side_file *side, const char *location)
{
    const char *folder = orw_path_folder(scratch, model->path);
    /* In a hub's cache the model and its side files are links into one other folder. */
    const char *real_model = orw_real_path(scratch, model->path);
    const char *linked_folder = real_model ? orw_path_folder(scratch, real_model) : NULL;
    const char *path = orw_format(scratch, "%s/%s", folder, location);
    orw_file_state state;
    if (!orw_path_is_taken(path) && linked_folder) {
        path = orw_format(scratch, "%s/%s", linked_folder, location);
    }
    side->linked = orw_link_state(&state, path) == 0 && state.kind == ORW_FILE_LINK;
    const char *real = orw_real_path(scratch, path);
    if (!real) {
        side->fault = missing(model->arena, strerror(errno));
    } else if (orw_path_is_inside(real, orw_real_path(scratch, folder)) || orw_path_is_inside(real, linked_folder)) {
        open_side_file(model, side, real);
    } else {
        side->fault = outside("leads out of the model's folder through a link");
    }
}

static const side_file *side_file_at(orw_model *model, const char *location)
{
    orw_map *locations = &orw_source_of(model)->locations;
    side_file *side = orw_map_get(locations, location);
    if (side) {
        return side;
    }
    side = ORW_NEW(model->arena, side_file);
    *orw_map_slot(model->arena, locations, orw_strdup(model->arena, location)) = side;
    if (!*location) {
        side->fault = (orw_tensor_fault){"missing-side-file", "names no file", NULL};
    } else if (!location_is_plain(location)) {
        side->fault = outside("is outside the model's folder: a location must be relative, without '..'");
    } else {
        orw_arena *scratch = orw_arena_new(model->arena);
        find_side_file(model, scratch, side, location);
        orw_arena_free(scratch);
    }
    return side;
}

static void blame_side_file(orw_arena *arena, orw_tensor *tensor, orw_tensor_fault fault)
{
    fault.message = orw_format(arena, "has its data in '%s', which %s", tensor->external->location, fault.message);
    tensor->fault = orw_copy(arena, &fault, sizeof fault);
}

void orw_resolve_external(orw_model *model, orw_tensor *tensor)
{
    orw_arena *arena = model->arena;
    orw_external *external = orw_copy(arena, tensor->external, sizeof *external);
    const side_file *side = side_file_at(model, external->location);
    external->linked = side->linked;
    tensor->external = external;
    if (!side->file) {
        blame_side_file(arena, tensor, side->fault);
        return;
    }
    if (tensor->dtype == ORW_STRING) {
        blame_side_file(arena, tensor, (orw_tensor_fault){"bad-tensor", "cannot hold strings", NULL});
        return;
    }
    /* Runtimes read what the shape calls for when the length is absent or 0. */
    int64_t wanted = external->length > 0 ? external->length : orw_tensor_bytes(tensor);
    orw_span span = {side->file, (uint64_t)external->offset, wanted > 0 ? (uint64_t)wanted : 0};
    uint64_t size = side->file->state.size;
    if (span.offset > size || span.size > size - span.offset) {
        const char *message = orw_format(arena, "has %" PRIu64 " bytes, too few for %" PRIu64 " at offset %" PRIu64,
                                         size, span.size, span.offset);
        blame_side_file(arena, tensor,
                        (orw_tensor_fault){"short-side-file", message,
                                           "the side file is truncated, or is a Git LFS pointer; fetch it again"});
        return;
    }
    tensor->span = span;
}

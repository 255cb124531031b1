/* Reads the other models of a folder, whatever their names, to learn which side files they need. */
#include "io/neighbours.h"

#include "io/io.h"
#include "io/source.h"
#include "os/folder.h"

#include <string.h>

typedef struct identity {
    uint64_t device, inode;
} identity;

/* NULL if the file is not a binary model. Most that are not give that away in their first bytes. */
static orw_model *read_quietly(orw_arena *arena, const char *path)
{
    orw_file_state state;
    orw_model *model = NULL;
    if (orw_path_state(&state, path) == 0 && state.kind == ORW_FILE_REGULAR) {
        orw_read_binary(&model, arena, path, &(orw_diags){.arena = arena});
    }
    return model;
}

orw_strings orw_side_files_at(orw_arena *arena, const char *path)
{
    orw_strings paths = {0};
    orw_arena *scratch = orw_arena_new(arena);
    orw_model *model = read_quietly(scratch, path);
    for (size_t i = 0; model && i < orw_source_of(model)->side_files.list.count; i++) {
        ORW_PUSH(arena, &paths, orw_strdup(arena, orw_source_of(model)->side_files.list.items[i]->path));
    }
    orw_arena_free(scratch);
    return paths;
}

static void add_binary(orw_neighbours *neighbours, orw_arena *scratch, const char *path)
{
    orw_model *model = read_quietly(scratch, path);
    if (!model) {
        orw_file *file;
        if (orw_has_suffix(path, ".onnx") && orw_file_open(&file, scratch, path) != 0) {
            neighbours->unknown = path;
        }
        return;
    }
    const orw_source *source = orw_source_of(model);
    if (source->has_fixed_locations) {
        neighbours->unknown = path;
    }
    for (size_t i = 0; i < source->side_files.list.count; i++) {
        const orw_file_state *state = &source->side_files.list.items[i]->state;
        const identity *key = orw_copy(neighbours->arena, &(identity){state->device, state->inode}, sizeof *key);
        *orw_map_slot_bytes(neighbours->arena, &neighbours->readers, key, sizeof *key) = (void *)path;
    }
}

static bool is_text_model(const char *path)
{
    static const char *const suffixes[] = {".onnxtxt", ".onnxtext", ".onnxjson", ".textproto",
                                           ".txtpb",   ".prototxt", ".pbtxt"};
    for (size_t i = 0; i < ORW_COUNT(suffixes); i++) {
        if (orw_has_suffix(path, suffixes[i])) {
            return true;
        }
    }
    return false;
}

static void add_text(orw_neighbours *neighbours, orw_arena *scratch, const char *path)
{
    orw_bytes text;
    if (orw_read_all(&text, scratch, path, INT32_MAX) != 0) {
        neighbours->unknown = path;
    } else if (strstr(text.data, "location")) {
        ORW_PUSH(neighbours->arena, &neighbours->texts, orw_strdup(neighbours->arena, text.data));
        ORW_PUSH(neighbours->arena, &neighbours->text_paths, path);
    }
}

static void read_folder(orw_neighbours *neighbours)
{
    orw_arena *arena = neighbours->arena;
    const char *own_name = orw_path_name(neighbours->model);
    const char *folder = orw_path_folder(arena, neighbours->model);
    orw_strings names;
    if (orw_folder_list(&names, arena, folder) != 0) {
        neighbours->unknown = folder;
    }
    orw_arena *scratch = orw_arena_new(arena);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = orw_path_join(arena, folder, names.items[i]);
        const char *real = orw_real_path(scratch, path);
        orw_file_state state;
        bool is_file = real && orw_path_state(&state, real) == 0 && state.kind == ORW_FILE_REGULAR;
        if (!is_file || strcmp(names.items[i], own_name) == 0) {
            continue;
        }
        /* A symbolic link to the model follows it when it is replaced; a hard link does not. */
        if (state.names == 1 && orw_is_same_inode(path, neighbours->model) && !orw_path_is_link(neighbours->model)) {
            continue;
        }
        if (is_text_model(path)) {
            add_text(neighbours, scratch, path);
        } else {
            add_binary(neighbours, scratch, path);
        }
        orw_arena_reset(scratch);
    }
    orw_arena_free(scratch);
}

const char *orw_neighbour_naming(orw_neighbours *neighbours, const char *path)
{
    if (!neighbours->is_read) {
        read_folder(neighbours);
        neighbours->is_read = true;
    }
    for (size_t i = 0; i < neighbours->texts.count; i++) {
        if (strstr(neighbours->texts.items[i], orw_path_name(path))) {
            return neighbours->text_paths.items[i];
        }
    }
    orw_file_state state;
    (void)orw_path_state(&state, path);
    const char *reader =
        orw_map_get_bytes(&neighbours->readers, &(identity){state.device, state.inode}, sizeof(identity));
    return reader ? reader : neighbours->unknown;
}

/* Chooses the name of a side file, and reports on those that are shared or left behind. */
#include "io/side_names.h"

const char *orw_side_name(orw_arena *arena, const char *output, unsigned number)
{
    if (number == 0) {
        return orw_format(arena, "%s.data", output);
    }
    return orw_format(arena, "%s.%u.data", output, number);
}

/* `onnx.load` refuses a link of either kind. */
static bool is_plain_file(orw_file_state *state, const char *path)
{
    return orw_link_state(state, path) == 0 && state->kind == ORW_FILE_REGULAR && state->names == 1;
}

static bool holds(orw_file *file, const orw_placement *placement)
{
    orw_output *comparison = orw_output_against(placement->arena, file);
    return orw_placement_drain(placement, comparison) && orw_output_is_equal(comparison);
}

const orw_file *orw_find_equal_side_file(const char *output, const orw_placement *placement)
{
    for (unsigned number = 0;; number++) {
        const char *path = orw_side_name(placement->arena, output, number);
        orw_file_state state;
        orw_file *file;
        if (!orw_path_is_taken(path)) {
            return NULL;
        }
        if (is_plain_file(&state, path) && state.size == placement->size &&
            orw_file_open(&file, placement->arena, path) == 0 && holds(file, placement)) {
            return file;
        }
    }
}

orw_side_names orw_side_names_of(orw_arena *arena, orw_model *model, const char *output, const orw_files *inputs)
{
    const orw_source *source = orw_source_of(model);
    bool replaces_input = orw_is_same_inode(output, model->path);
    orw_side_names names = {.arena = arena,
                            .output = output,
                            .inputs = inputs,
                            .may_replace = !replaces_input && !source->has_fixed_locations,
                            .neighbours = {.arena = arena, .model = output}};
    if (replaces_input && !source->is_replaced) {
        for (size_t i = 0; !source->has_fixed_locations && i < source->side_files.list.count; i++) {
            ORW_PUSH(arena, &names.former, source->side_files.list.items[i]->path);
        }
    } else if (orw_path_is_taken(orw_side_name(arena, output, 0)) ||
               orw_path_is_taken(orw_side_name(arena, output, 1))) {
        names.former = orw_side_files_at(arena, output);
    }
    return names;
}

static bool is_replaceable(orw_side_names *names, const char *path)
{
    const char *real = orw_real_path(names->arena, path);
    return names->may_replace && real && orw_strings_have(&names->former, real) &&
           !orw_files_include(names->inputs, path) && !orw_neighbour_naming(&names->neighbours, path);
}

const char *orw_choose_side_name(orw_side_names *names)
{
    for (unsigned number = 0;; number++) {
        const char *path = orw_side_name(names->arena, names->output, number);
        if (!orw_path_is_taken(path) || is_replaceable(names, path)) {
            return path;
        }
    }
}

const char *orw_free_side_name(const orw_side_names *names)
{
    for (unsigned number = 1;; number++) {
        const char *path = orw_side_name(names->arena, names->output, number);
        if (!orw_path_is_taken(path)) {
            return path;
        }
    }
}

/* Real paths, as the user would write them. */
static const char *describe(const orw_side_names *names, const orw_strings *paths)
{
    const char *folder = orw_path_folder(names->arena, names->output);
    const char *real_folder = orw_real_path(names->arena, folder);
    const char *first = paths->items[0];
    if (orw_path_is_inside(first, real_folder)) {
        first += strlen(real_folder);
        first = orw_path_join(names->arena, folder, first + (*first == '/'));
    }
    if (paths->count == 1) {
        return first;
    }
    return orw_format(names->arena, "%s and %zu more", first, paths->count - 1);
}

static void note_shared(const orw_side_names *names, const orw_files *shared, orw_diags *diags)
{
    orw_strings paths = {0};
    for (size_t i = 0; i < shared->list.count; i++) {
        if (!orw_strings_have(&names->former, shared->list.items[i]->path) || names->may_replace) {
            ORW_PUSH(names->arena, &paths, shared->list.items[i]->path);
        }
    }
    if (paths.count > 0) {
        orw_note(diags, NULL, "%s shares %s with its input", names->output, describe(names, &paths));
    }
}

void orw_note_side_files(orw_side_names *names, const orw_files *shared, const char *own, orw_diags *diags)
{
    orw_strings unused = {0};
    orw_strings needed = {0};
    const char *reader = NULL;
    const char *folder = orw_real_path(names->arena, orw_path_folder(names->arena, names->output));
    for (size_t i = 0; i < names->former.count; i++) {
        const char *path = names->former.items[i];
        if (!orw_path_is_inside(path, folder) || !orw_path_exists(path) || orw_files_include(shared, path) ||
            (own && orw_is_same_inode(path, own))) {
            continue;
        }
        const char *neighbour = orw_neighbour_naming(&names->neighbours, path);
        if (neighbour) {
            reader = neighbour;
            ORW_PUSH(names->arena, &needed, path);
        } else {
            ORW_PUSH(names->arena, &unused, path);
        }
    }
    note_shared(names, shared, diags);
    if (needed.count > 0) {
        orw_note(diags, NULL, "kept %s, which the old %s shared with %s", describe(names, &needed), names->output,
                 reader);
    }
    if (unused.count > 0) {
        orw_note(diags, NULL, "left %s unused: no other model in the folder names it", describe(names, &unused));
    }
}

/* Reads and writes .npz files. */
#include "io/npz.h"

#include "io/io.h"
#include "io/zip.h"

#include <string.h>

static const char suffix[] = ".npy";

static const char *add_array(orw_arrays *arrays, orw_arena *arena, const orw_zip_member *member)
{
    orw_arena *scratch = orw_arena_new(arena);
    orw_bytes content;
    const char *problem = orw_zip_extract(&content, scratch, member);
    const orw_tensor *tensor = problem ? NULL : orw_npy_parse(arena, content, &problem);
    orw_arena_free(scratch);
    if (!tensor) {
        return orw_format(arena, "'%s' in it cannot be used: %s", member->name, problem);
    }
    size_t size = strlen(member->name);
    if (orw_has_suffix(member->name, suffix)) {
        size -= strlen(suffix);
    }
    ORW_PUSH(arena, arrays, (orw_array){orw_strndup(arena, member->name, size), tensor});
    return NULL;
}

static const char *find_repeated(orw_arena *arena, const orw_arrays *arrays)
{
    orw_map seen = {0};
    for (size_t i = 0; i < arrays->count; i++) {
        void **slot = orw_map_slot(arena, &seen, arrays->items[i].name);
        if (*slot) {
            return orw_format(arena, "it has two arrays named '%s'", arrays->items[i].name);
        }
        *slot = &arrays->items[i];
    }
    return NULL;
}

const char *orw_npz_parse(orw_arrays *out, orw_arena *arena, orw_bytes file)
{
    *out = (orw_arrays){0};
    if (orw_is_npy(file)) {
        return "it is a .npy file, whose one array has no name";
    }
    orw_zip_members members = {0};
    const char *problem = orw_zip_list(&members, arena, file);
    for (size_t i = 0; !problem && i < members.count; i++) {
        problem = add_array(out, arena, &members.items[i]);
    }
    return problem ? problem : find_repeated(arena, out);
}

orw_status orw_npz_read(orw_arrays *out, orw_arena *arena, const char *path, orw_diags *diags)
{
    *out = (orw_arrays){0};
    orw_arena *scratch = orw_arena_new(arena);
    orw_bytes file;
    int error = orw_read_all(&file, scratch, path, SIZE_MAX / 8);
    const char *problem = error ? strerror(error) : orw_npz_parse(out, arena, file);
    orw_arena_free(scratch);
    if (!problem) {
        return ORW_OK;
    }
    orw_diag *diag = orw_error(diags, "cannot-read", path, "cannot read the arrays: %s", problem);
    if (!error) {
        orw_diag_help(diag, "save arrays of numbers or text with numpy.savez(FILE, NAME=array)");
    }
    return ORW_FAILED;
}

const orw_tensor *orw_arrays_find(const orw_arrays *arrays, const char *name)
{
    for (size_t i = 0; i < arrays->count; i++) {
        if (strcmp(arrays->items[i].name, name) == 0) {
            return arrays->items[i].tensor;
        }
    }
    return NULL;
}

bool orw_npz_write(orw_buffer *out, const orw_arrays *arrays)
{
    orw_arena *arena = orw_arena_new(out->arena);
    orw_arena *scratch = orw_arena_new(arena);
    orw_zip_writer zip = {.out = out, .directory = {.arena = arena}};
    bool fits = true;
    for (size_t i = 0; fits && i < arrays->count; i++) {
        orw_buffer content = {.arena = scratch};
        orw_npy_write(&content, arrays->items[i].tensor);
        const char *name = orw_format(scratch, "%s%s", arrays->items[i].name, suffix);
        fits = orw_zip_add(&zip, name, (orw_bytes){content.data, content.size});
        orw_arena_reset(scratch);
    }
    orw_zip_finish(&zip);
    orw_arena_free(arena);
    return fits;
}

typedef struct saving {
    const char *path;
    const orw_arrays *arrays;
    orw_diags *diags;
} saving;

static orw_status produce(orw_buffer *out, void *closure)
{
    const saving *save = closure;
    if (orw_npz_write(out, save->arrays)) {
        return ORW_OK;
    }
    orw_error(save->diags, "cannot-write", save->path, "the name of an array is over a zip's limit of 64 KiB");
    return ORW_FAILED;
}

orw_status orw_npz_save(orw_arena *arena, const char *path, const orw_arrays *arrays, orw_diags *diags)
{
    return orw_write_file(arena, path, produce, &(saving){path, arrays, diags}, diags);
}

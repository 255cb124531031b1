/* Writes values into an archive, or into a folder under names that cannot leave it. */
#include "runtime/save.h"

#include "base/escape.h"
#include "base/map.h"
#include "io/io.h"
#include "io/npz.h"
#include "os/folder.h"

#include <string.h>

enum {
    LONGEST_STEM = 160
};

typedef struct data_saver {
    orw_arena *arena;
    const char *place; /* the folder or the archive */
    const orw_strings *spared;
    orw_diags *diags;
    orw_map uses; /* a count for each stem; in a folder in lower case, as some file systems ignore case */
    size_t files;
    const char *prefix; /* of the keys in an archive; NULL for a folder */
    orw_arrays arrays;
} data_saver;

static size_t count_use(data_saver *saver, const char *stem)
{
    char *key = orw_strdup(saver->arena, stem);
    for (char *at = key; *at && !saver->prefix; at++) {
        if (*at >= 'A' && *at <= 'Z') {
            *at = (char)(*at - 'A' + 'a');
        }
    }
    void **slot = orw_map_slot(saver->arena, &saver->uses, key);
    if (!*slot) {
        *slot = ORW_NEW(saver->arena, size_t);
    }
    return ++*(size_t *)*slot;
}

static const char *free_stem(data_saver *saver, const char *name)
{
    static const char safe[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-";
    char *wanted = orw_format(saver->arena, "%.*s", LONGEST_STEM, *name ? name : "_");
    for (char *at = wanted; *at; at++) {
        if (!strchr(safe, *at) || (at == wanted && strchr(".-", *at))) {
            *at = '_';
        }
    }
    /* No safe name has a tilde, so a numbered one is always free. */
    size_t use = count_use(saver, wanted);
    return use == 1 ? wanted : orw_format(saver->arena, "%s~%zu", wanted, use);
}

static bool is_spared(const data_saver *saver, const char *path)
{
    for (size_t i = 0; i < saver->spared->count; i++) {
        if (orw_is_same_inode(path, saver->spared->items[i])) {
            return true;
        }
    }
    return false;
}

static const char *free_path(data_saver *saver, const char *name)
{
    for (;;) {
        const char *path = orw_format(saver->arena, "%s/%s.npy", saver->place, free_stem(saver, name));
        if (!is_spared(saver, path)) {
            return path;
        }
    }
}

static orw_status produce(orw_buffer *out, void *datum)
{
    orw_npy_write(out, ((const orw_datum *)datum)->tensor);
    return ORW_OK;
}

static void add_to_archive(data_saver *saver, const orw_datum *datum)
{
    const char *key = orw_format(saver->arena, "%s%s", saver->prefix, datum->name);
    for (size_t use; (use = count_use(saver, key)) > 1;) {
        key = orw_format(saver->arena, "%s~%zu", key, use);
    }
    ORW_PUSH(saver->arena, &saver->arrays, (orw_array){key, datum->tensor});
}

static orw_status save(data_saver *saver, orw_datum *datum)
{
    for (size_t i = 0; i < datum->count; i++) {
        ORW_TRY(save(saver, &datum->items[i]));
    }
    bool can_be_saved = datum->tensor && orw_npy_holds(datum->tensor->dtype);
    if (can_be_saved && saver->prefix) {
        add_to_archive(saver, datum);
        return ORW_OK;
    }
    if (can_be_saved) {
        const char *path = free_path(saver, datum->name);
        orw_arena *scratch = orw_arena_new(saver->arena);
        orw_status status = orw_write_file(scratch, path, produce, datum, saver->diags);
        orw_arena_free(scratch);
        saver->files++;
        return status;
    }
    if (datum->tensor || datum->kind == ORW_DATUM_UNREADABLE) {
        orw_warning(saver->diags, "not-saved", saver->place, "'%s' is not saved, since .npy has no %s", datum->name,
                    datum->tensor ? orw_dtype_name(datum->tensor->dtype) : "such type");
    }
    return ORW_OK;
}

orw_status orw_save_data(orw_arena *arena, const orw_data *data, const char *folder, const orw_strings *spared,
                         orw_diags *diags)
{
    data_saver saver = {.arena = arena, .place = folder, .spared = spared, .diags = diags};
    int error = orw_folder_make(arena, folder);
    if (error) {
        orw_error(diags, "cannot-write", folder, "cannot make the folder: %s", strerror(error));
        return ORW_FAILED;
    }
    for (size_t i = 0; i < data->count; i++) {
        ORW_TRY(save(&saver, &data->items[i]));
    }
    orw_note(diags, "run", "saved %zu file%s in %s", saver.files, orw_plural(saver.files), folder);
    return ORW_OK;
}

orw_status orw_save_archive(orw_arena *arena, const orw_outcome *outcome, const char *path, const orw_strings *spared,
                            orw_diags *diags)
{
    data_saver saver = {.arena = arena, .place = path, .spared = spared, .diags = diags};
    if (is_spared(&saver, path)) {
        orw_diag_help(orw_error(diags, "file-clash", path, "holds the inputs, so it is not replaced"),
                      "give --save another name");
        return ORW_FAILED;
    }
    const struct {
        const char *prefix;
        const orw_data *data;
    } groups[] = {{"in/", &outcome->inputs}, {"out/", &outcome->outputs}, {"hook/", &outcome->hooked}};
    for (size_t group = 0; group < ORW_COUNT(groups); group++) {
        saver.prefix = groups[group].prefix;
        for (size_t i = 0; i < groups[group].data->count; i++) {
            ORW_TRY(save(&saver, &groups[group].data->items[i]));
        }
    }
    ORW_TRY(orw_npz_save(arena, path, &saver.arrays, diags));
    orw_note(diags, "run", "saved %zu array%s in %s", saver.arrays.count, orw_plural(saver.arrays.count), path);
    return ORW_OK;
}

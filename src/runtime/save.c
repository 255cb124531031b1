/* Writes values into a folder, under names that cannot leave it. */
#include "runtime/save.h"

#include "base/escape.h"
#include "base/map.h"
#include "io/io.h"
#include "io/npy.h"
#include "os/folder.h"

#include <string.h>

enum {
    LONGEST_STEM = 160
};

typedef struct data_saver {
    orw_arena *arena;
    const char *folder;
    const orw_strings *spared;
    orw_diags *diags;
    orw_map uses; /* a count for each stem, in lower case for the sake of file systems that ignore case */
    size_t files;
} data_saver;

static size_t count_use(data_saver *saver, const char *stem)
{
    char *key = orw_strdup(saver->arena, stem);
    for (char *at = key; *at; at++) {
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

static const char *free_path(data_saver *saver, const char *name)
{
    for (;;) {
        const char *path = orw_format(saver->arena, "%s/%s.npy", saver->folder, free_stem(saver, name));
        size_t i = 0;
        while (i < saver->spared->count && !orw_is_same_inode(path, saver->spared->items[i])) {
            i++;
        }
        if (i == saver->spared->count) {
            return path;
        }
    }
}

static orw_status produce(orw_buffer *out, void *datum)
{
    orw_npy_write(out, ((const orw_datum *)datum)->tensor);
    return ORW_OK;
}

static orw_status save(data_saver *saver, orw_datum *datum)
{
    for (size_t i = 0; i < datum->count; i++) {
        ORW_TRY(save(saver, &datum->items[i]));
    }
    if (datum->tensor && orw_npy_holds(datum->tensor->dtype)) {
        const char *path = free_path(saver, datum->name);
        orw_arena *scratch = orw_arena_new(saver->arena);
        orw_status status = orw_write_file(scratch, path, produce, datum, saver->diags);
        orw_arena_free(scratch);
        saver->files++;
        return status;
    }
    if (datum->tensor || datum->kind == ORW_DATUM_UNREADABLE) {
        orw_warning(saver->diags, "not-saved", saver->folder, "'%s' is not saved, since .npy has no %s", datum->name,
                    datum->tensor ? orw_dtype_name(datum->tensor->dtype) : "such type");
    }
    return ORW_OK;
}

orw_status orw_save_data(orw_arena *arena, const orw_data *data, const char *folder, const orw_strings *spared,
                         orw_diags *diags)
{
    data_saver saver = {.arena = arena, .folder = folder, .spared = spared, .diags = diags};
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

/* Writes values into a folder, under names that cannot leave it. */
#include "runtime/save.h"

#include "base/escape.h"
#include "base/map.h"
#include "io/io.h"
#include "io/npy.h"

#include <errno.h>
#include <string.h>

enum {
    LONGEST_STEM = 160
};

typedef struct saver {
    orw_arena *arena;
    const char *folder;
    const orw_strings *spared;
    orw_diags *diags;
    orw_map uses; /* a count for each stem, in lower case for the sake of file systems that ignore case */
    size_t files;
} saver;

static size_t count_use(saver *s, const char *stem)
{
    char *key = orw_strdup(s->arena, stem);
    for (char *at = key; *at; at++) {
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    }
    void **slot = orw_map_slot(s->arena, &s->uses, key);
    *slot = *slot ? *slot : ORW_NEW(s->arena, size_t);
    return ++*(size_t *)*slot;
}

static const char *free_stem(saver *s, const char *name)
{
    static const char safe[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-";
    char *wanted = orw_format(s->arena, "%.*s", LONGEST_STEM, *name ? name : "_");
    for (char *at = wanted; *at; at++) {
        if (!strchr(safe, *at) || (at == wanted && strchr(".-", *at))) {
            *at = '_';
        }
    }
    /* No safe name has a tilde, so a numbered one is always free. */
    size_t use = count_use(s, wanted);
    return use == 1 ? wanted : orw_format(s->arena, "%s~%zu", wanted, use);
}

static const char *free_path(saver *s, const char *name)
{
    for (;;) {
        const char *path = orw_format(s->arena, "%s/%s.npy", s->folder, free_stem(s, name));
        size_t i = 0;
        while (i < s->spared->count && !orw_is_same_inode(path, s->spared->items[i])) {
            i++;
        }
        if (i == s->spared->count) {
            return path;
        }
    }
}

static orw_status produce(orw_buffer *out, void *datum)
{
    orw_npy_write(out, ((const orw_datum *)datum)->tensor);
    return ORW_OK;
}

static orw_status save(saver *s, orw_datum *datum)
{
    for (size_t i = 0; i < datum->count; i++) {
        ORW_TRY(save(s, &datum->items[i]));
    }
    if (datum->tensor && orw_npy_holds(datum->tensor->dtype)) {
        const char *path = free_path(s, datum->name);
        orw_arena *scratch = orw_arena_new(s->arena);
        orw_status status = orw_write_file(scratch, path, produce, datum, s->diags);
        orw_arena_free(scratch);
        s->files++;
        return status;
    }
    if (datum->tensor || datum->kind == ORW_DATUM_UNREADABLE) {
        orw_warning(s->diags, "not-saved", s->folder, "'%s' is not saved, since .npy has no %s", datum->name,
                    datum->tensor ? orw_dtype_name(datum->tensor->dtype) : "such type");
    }
    return ORW_OK;
}

/* With any folders above it that are missing. Returns 0 or an errno value. */
static int make_folder(char *path)
{
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, 0777); /* a failure shows in the last step */
        *slash = '/';
    }
    return mkdir(path, 0777) == 0 || errno == EEXIST ? 0 : errno;
}

orw_status orw_save_data(orw_arena *arena, const orw_data *data, const char *folder, const orw_strings *spared,
                         orw_diags *diags)
{
    saver s = {.arena = arena, .folder = folder, .spared = spared, .diags = diags};
    int error = make_folder(orw_strdup(arena, folder));
    if (error) {
        orw_error(diags, "cannot-write", folder, "cannot make the folder: %s", strerror(error));
        return ORW_FAILED;
    }
    for (size_t i = 0; i < data->count; i++) {
        ORW_TRY(save(&s, &data->items[i]));
    }
    orw_note(diags, "run", "saved %zu file%s in %s", s.files, orw_plural(s.files), folder);
    return ORW_OK;
}

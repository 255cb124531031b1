/* Where ONNX Runtime's library may be. Python is never started: its environments are recognised by their layout. */
#include "runtime/runtime.h"

#include "base/buffer.h"
#include "os/file.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define IN_WHEEL "onnxruntime/capi/libonnxruntime.*"

static const char *const loader_names[] = {"libonnxruntime.so.1", "libonnxruntime.so", "libonnxruntime.dylib"};

static const char *const below_prefix[] = {
    "lib*/python3*/site-packages/" IN_WHEEL,
    "lib/python3*/dist-packages/" IN_WHEEL,
    "local/lib/python3*/dist-packages/" IN_WHEEL,
    "lib/libonnxruntime.*",
};

static void free_matches(void *matches)
{
    globfree(matches);
}

static void add_matches(orw_arena *arena, orw_strings *found, const char *folder, const char *pattern)
{
    orw_buffer whole = {.arena = arena};
    for (const char *at = folder; *at; at++) {
        orw_buffer_printf(&whole, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    }
    orw_buffer_printf(&whole, "/%s", pattern);
    glob_t *matches = ORW_NEW(arena, glob_t);
    orw_arena_defer(arena, free_matches, matches);
    if (glob(orw_buffer_text(&whole), 0, NULL, matches) == 0) {
        for (size_t i = 0; i < matches->gl_pathc; i++) {
            ORW_PUSH(arena, found, matches->gl_pathv[i]);
        }
    }
}

static void add_prefix(orw_arena *arena, orw_strings *found, const char *prefix)
{
    for (size_t i = 0; prefix && *prefix == '/' && i < ORW_COUNT(below_prefix); i++) {
        add_matches(arena, found, prefix, below_prefix[i]);
    }
}

/* Relative folders are left out, so that code is never loaded from wherever a model happens to lie. */
static orw_strings absolute_folders(orw_arena *arena, const char *variable)
{
    orw_strings folders = {0};
    for (const char *at = getenv(variable); at && *at; at += *at == ':') {
        size_t size = strcspn(at, ":");
        if (*at == '/') {
            ORW_PUSH(arena, &folders, orw_strndup(arena, at, size));
        }
        at += size;
    }
    return folders;
}

/* Links are not followed, since a virtual environment's Python is a link out of it. */
static const char *prefix_on_path(orw_arena *arena, const char *program)
{
    orw_strings folders = absolute_folders(arena, "PATH");
    for (size_t i = 0; i < folders.count; i++) {
        if (access(orw_format(arena, "%s/%s", folders.items[i], program), X_OK) == 0) {
            return orw_format(arena, "%s/..", folders.items[i]);
        }
    }
    return NULL;
}

static const char *own_prefix(orw_arena *arena)
{
    char *path = orw_alloc(arena, PATH_MAX, 1);
    if (!realpath("/proc/self/exe", path)) {
        return prefix_on_path(arena, "onnxrw");
    }
    return orw_format(arena, "%s/..", orw_path_folder(arena, path));
}

orw_strings orw_runtime_candidates(orw_arena *arena)
{
    orw_strings found = {0};
    for (size_t i = 0; i < ORW_COUNT(loader_names); i++) {
        ORW_PUSH(arena, &found, loader_names[i]);
    }
    add_prefix(arena, &found, own_prefix(arena));
    add_prefix(arena, &found, getenv("VIRTUAL_ENV"));
    add_prefix(arena, &found, getenv("CONDA_PREFIX"));
    orw_strings packages = absolute_folders(arena, "PYTHONPATH");
    for (size_t i = 0; i < packages.count; i++) {
        add_matches(arena, &found, packages.items[i], IN_WHEEL);
    }
    add_prefix(arena, &found, prefix_on_path(arena, "python3"));
    const char *home = getenv("HOME");
    add_prefix(arena, &found, home ? orw_format(arena, "%s/.local", home) : NULL);
    return found;
}

/* Where ONNX Runtime's library may be. Python is never started: its environments are recognised by their layout. */
#include "runtime/runtime.h"

#include "os/file.h"
#include "os/programs.h"

#include <stdlib.h>
#include <string.h>

#define IN_WHEEL "onnxruntime/capi/libonnxruntime.*"

static const char *const loader_names[] = {"libonnxruntime.so.1", "libonnxruntime.so", "libonnxruntime.dylib"};

static const char *const below_prefix[] = {
    "lib*/python3*/site-packages/" IN_WHEEL,
    "lib/python3*/dist-packages/" IN_WHEEL,
    "local/lib/python3*/dist-packages/" IN_WHEEL,
    "lib/libonnxruntime.*",
};

static void add_prefix(orw_arena *arena, orw_strings *found, const char *prefix)
{
    for (size_t i = 0; prefix && *prefix == '/' && i < ORW_COUNT(below_prefix); i++) {
        orw_add_globbed_paths(found, arena, prefix, below_prefix[i]);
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
        if (orw_is_executable(orw_format(arena, "%s/%s", folders.items[i], program))) {
            return orw_format(arena, "%s/..", folders.items[i]);
        }
    }
    return NULL;
}

static const char *own_prefix(orw_arena *arena)
{
    const char *path = orw_own_program(arena);
    if (!path) {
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
        orw_add_globbed_paths(&found, arena, packages.items[i], IN_WHEEL);
    }
    add_prefix(arena, &found, prefix_on_path(arena, "python3"));
    const char *home = getenv("HOME");
    if (home) {
        add_prefix(arena, &found, orw_format(arena, "%s/.local", home));
    }
    return found;
}

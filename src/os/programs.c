/* Finds installed programs and libraries, and loads a library's code. */
#include "os/programs.h"

#include "base/buffer.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static void free_paths(void *paths)
{
    globfree(paths);
}

void orw_add_globbed_paths(orw_strings *found, orw_arena *arena, const char *folder, const char *pattern)
{
    orw_buffer whole = {.arena = arena};
    for (const char *at = folder; *at; at++) {
        orw_buffer_printf(&whole, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    }
    orw_buffer_printf(&whole, "/%s", pattern);
    glob_t *paths = ORW_NEW(arena, glob_t);
    orw_arena_defer(arena, free_paths, paths);
    if (glob(orw_buffer_text(&whole), 0, NULL, paths) == 0) {
        for (size_t i = 0; i < paths->gl_pathc; i++) {
            ORW_PUSH(arena, found, paths->gl_pathv[i]);
        }
    }
}

bool orw_is_executable(const char *path)
{
    return access(path, X_OK) == 0;
}

const char *orw_own_program(orw_arena *arena)
{
    return realpath("/proc/self/exe", orw_alloc(arena, PATH_MAX, 1));
}

const char *orw_load_symbol(void **out, orw_arena *arena, const char *path, const char *symbol)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return orw_format(arena, "%s", dlerror());
    }
    *out = dlsym(library, symbol);
    return NULL;
}

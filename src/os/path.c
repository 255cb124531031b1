/* Asks the file system about paths, and takes paths apart. */
#include "os/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

static orw_file_kind kind_of(mode_t mode)
{
    switch (mode & S_IFMT) {
    case S_IFREG:
        return ORW_FILE_REGULAR;
    case S_IFDIR:
        return ORW_FILE_FOLDER;
    case S_IFLNK:
        return ORW_FILE_LINK;
    case S_IFCHR:
        return ORW_FILE_DEVICE;
    case S_IFIFO:
        return ORW_FILE_PIPE;
    default:
        return ORW_FILE_OTHER;
    }
}

/* `result` is that of the call that filled `state`. */
static int translate(orw_file_state *out, int result, const struct stat *state)
{
    if (result != 0) {
        *out = (orw_file_state){0};
        return errno;
    }
    *out = (orw_file_state){
        .kind = kind_of(state->st_mode),
        .device = (uint64_t)state->st_dev,
        .inode = (uint64_t)state->st_ino,
        .size = (uint64_t)state->st_size,
        .names = (uint64_t)state->st_nlink,
        .modified = (uint64_t)state->st_mtim.tv_sec * 1000000000U + (uint64_t)state->st_mtim.tv_nsec,
    };
    return 0;
}

int orw_path_state(orw_file_state *out, const char *path)
{
    struct stat state;
    return translate(out, stat(path, &state), &state);
}

int orw_link_state(orw_file_state *out, const char *path)
{
    struct stat state;
    return translate(out, lstat(path, &state), &state);
}

int orw_descriptor_state(orw_file_state *out, int descriptor)
{
    struct stat state;
    return translate(out, fstat(descriptor, &state), &state);
}

bool orw_same_file(const orw_file_state *a, const orw_file_state *b)
{
    return a->device == b->device && a->inode == b->inode;
}

bool orw_path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool orw_path_is_taken(const char *path)
{
    orw_file_state state;
    return orw_link_state(&state, path) == 0;
}

bool orw_path_is_folder(const char *path)
{
    orw_file_state state;
    return orw_path_state(&state, path) == 0 && state.kind == ORW_FILE_FOLDER;
}

bool orw_path_is_link(const char *path)
{
    orw_file_state state;
    return orw_link_state(&state, path) == 0 && state.kind == ORW_FILE_LINK;
}

int orw_path_check_writable(orw_arena *arena, const char *path)
{
    orw_file_state state;
    int error = orw_link_state(&state, path);
    if (error && error != ENOENT) {
        return error;
    }
    if (orw_path_is_folder(path)) {
        return EISDIR;
    }
    return faccessat(AT_FDCWD, orw_path_folder(arena, path), W_OK | X_OK, AT_EACCESS) == 0 ? 0 : errno;
}

static bool has_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool orw_path_is_stream(const char *path)
{
    if (strcmp(path, "-") == 0 || has_prefix(path, "/dev/std") || has_prefix(path, "/dev/fd/") ||
        has_prefix(path, "/proc/self/fd/")) {
        return true;
    }
    orw_file_state state;
    return orw_path_state(&state, path) == 0 && state.kind != ORW_FILE_REGULAR && state.kind != ORW_FILE_FOLDER;
}

bool orw_is_same_inode(const char *a, const char *b)
{
    orw_file_state first;
    orw_file_state second;
    return orw_path_state(&first, a) == 0 && orw_path_state(&second, b) == 0 && orw_same_file(&first, &second);
}

int orw_path_remove(const char *path)
{
    return unlink(path) == 0 ? 0 : errno;
}

int orw_path_link(const char *path, const char *second)
{
    return linkat(AT_FDCWD, path, AT_FDCWD, second, 0) == 0 ? 0 : errno;
}

const char *orw_real_path(orw_arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    return orw_strdup(arena, realpath(path, resolved));
}

bool orw_path_is_inside(const char *path, const char *folder)
{
    if (!folder) {
        return false;
    }
    size_t size = strlen(folder);
    return strncmp(path, folder, size) == 0 && (size == 1 || path[size] == '/');
}

const char *orw_path_from(orw_arena *arena, const char *folder, const char *path)
{
    if (!orw_path_is_inside(path, folder)) {
        return orw_format(arena, "../%s", orw_path_from(arena, orw_path_folder(arena, folder), path));
    }
    const char *rest = path + strlen(folder);
    return rest + (*rest == '/');
}

const char *orw_path_join(orw_arena *arena, const char *folder, const char *name)
{
    if (strcmp(folder, ".") == 0 && strcmp(name, "-") != 0) {
        return orw_strdup(arena, name);
    }
    return orw_format(arena, "%s%s%s", folder, orw_has_suffix(folder, "/") ? "" : "/", name);
}

const char *orw_path_folder(orw_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash) {
        return ".";
    }
    if (slash == path) {
        return "/";
    }
    return orw_strndup(arena, path, (size_t)(slash - path));
}

const char *orw_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool orw_has_suffix(const char *text, const char *suffix)
{
    size_t size = strlen(text);
    size_t suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(text + size - suffix_size, suffix) == 0;
}

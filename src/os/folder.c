/* Makes folders. A second process removes a temporary one, should this process die. */
#include "os/folder.h"

#include "os/signals.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct folder {
    char *path;
    bool exists;
    pid_t sweeper; /* 0: none */
    int lifeline;  /* our end of the pipe that it reads */
} folder;

static void remove_folder(void *resource)
{
    const folder *temporary = resource;
    DIR *entries = temporary->exists ? opendir(temporary->path) : NULL;
    if (entries) {
        for (const struct dirent *entry = readdir(entries); entry; entry = readdir(entries)) {
            unlinkat(dirfd(entries), entry->d_name, 0);
        }
        closedir(entries);
        rmdir(temporary->path);
    }
    if (temporary->sweeper) {
        kill(temporary->sweeper, SIGKILL);
        waitpid(temporary->sweeper, NULL, 0);
        close(temporary->lifeline);
    }
}

/* In a process group of its own, which a signal to ours does not reach. Returns 0 if it cannot be started. */
static pid_t spawn_sweeper(char *path, int input)
{
    char *const words[] = {"sh", "-c", "read -r line || command -p rm -rf -- \"$1\"", "onnxrw", path, NULL};
    char *const no_environment[] = {NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    pid_t sweeper = 0;
    if (posix_spawn_file_actions_init(&actions) != 0) {
        return 0;
    }
    if (posix_spawnattr_init(&attributes) == 0) {
        if (posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) != 0 ||
            posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP) != 0 ||
            posix_spawn(&sweeper, "/bin/sh", &actions, &attributes, words, no_environment) != 0) {
            sweeper = 0;
        }
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return sweeper;
}

/* The runtime may crash, or be killed for its memory, while the folder holds a copy of all the weights. No handler
 * sees every such end, but the reader of a pipe does. */
static bool start_sweeper(folder *temporary)
{
    int ends[2];
    if (pipe(ends) != 0) {
        return false;
    }
    temporary->lifeline = ends[1];
    if (fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0) {
        temporary->sweeper = spawn_sweeper(temporary->path, ends[0]);
    }
    close(ends[0]);
    if (!temporary->sweeper) {
        close(ends[1]);
    }
    return temporary->sweeper != 0;
}

const char *orw_folder_for_temporaries(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/tmp";
}

int orw_folder_temporary(const char **out, orw_arena *arena)
{
    folder *temporary = ORW_NEW(arena, folder);
    temporary->path = orw_format(arena, "%s/onnxrw-XXXXXX", orw_folder_for_temporaries());
    const orw_signals *held = orw_hold_signals(arena); /* until the folder has a sweeper, or is gone */
    orw_arena_defer(arena, remove_folder, temporary);
    temporary->exists = mkdtemp(temporary->path) != NULL;
    if (!temporary->exists) {
        return errno;
    }
    if (start_sweeper(temporary)) {
        orw_release_signals(held);
    }
    *out = temporary->path;
    return 0;
}

int orw_folder_make(orw_arena *arena, const char *path)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        (void)mkdir(orw_strndup(arena, path, (size_t)(slash - path)), 0777); /* a failure shows at the last folder */
    }
    return mkdir(path, 0777) == 0 || errno == EEXIST ? 0 : errno;
}

static void close_listing(void *resource)
{
    DIR **listing = resource;
    if (*listing) {
        closedir(*listing);
    }
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int read_names(orw_strings *out, orw_arena *arena, DIR *listing)
{
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(listing);
        if (!entry) {
            return errno;
        }
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            ORW_PUSH(arena, out, orw_strdup(arena, entry->d_name));
        }
    }
}

int orw_folder_list(orw_strings *out, orw_arena *arena, const char *path)
{
    *out = (orw_strings){0};
    orw_arena *scratch = orw_arena_new(arena);
    DIR **listing = ORW_NEW(scratch, DIR *);
    orw_arena_defer(scratch, close_listing, listing);
    *listing = opendir(path);
    int error = *listing ? read_names(out, arena, *listing) : errno;
    orw_arena_free(scratch);
    if (out->count > 1) {
        qsort(out->items, out->count, sizeof *out->items, compare_names);
    }
    return error;
}

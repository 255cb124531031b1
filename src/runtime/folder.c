/* Makes a temporary folder, and leaves a second process to remove it should this one die. */
#include "runtime/folder.h"

#include "os/signals.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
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
        for (const struct dirent *entry; (entry = readdir(entries));) {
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
    temporary->sweeper = fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0 ? spawn_sweeper(temporary->path, ends[0]) : 0;
    close(ends[0]);
    if (!temporary->sweeper) {
        close(ends[1]);
    }
    return temporary->sweeper != 0;
}

orw_status orw_temporary_folder(const char **out, orw_arena *arena, orw_diags *diags)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    folder *temporary = ORW_NEW(arena, folder);
    *out = temporary->path = orw_format(arena, "%s/onnxrw-XXXXXX", parent);
    const sigset_t *held = orw_hold_signals(arena); /* until the folder has a sweeper, or is gone */
    orw_arena_defer(arena, remove_folder, temporary);
    temporary->exists = mkdtemp(temporary->path) != NULL;
    if (!temporary->exists) {
        orw_diag *diag = orw_error(diags, "cannot-run", parent, "cannot make a temporary folder: %s", strerror(errno));
        orw_diag_help(diag, "set TMPDIR to a folder with room for a copy of the model");
        return ORW_FAILED;
    }
    if (start_sweeper(temporary)) {
        sigprocmask(SIG_UNBLOCK, held, NULL);
    }
    return ORW_OK;
}

/* Locks single bytes of a folder. flock() would wait for ever under a script that holds it around us. */
#define _GNU_SOURCE /* NOLINT: locks that belong to a descriptor, and so also part threads */
#include "os/lock.h"

#include "base/map.h"
#include "os/file.h"

#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifndef F_OFD_SETLK
#define F_OFD_SETLK F_SETLK
#define F_OFD_GETLK F_GETLK
#endif

enum {
    LONGEST_PAUSE = 5000000 /* nanoseconds */
};

/* A folder cannot be opened for writing, so it takes only shared locks. The turn is ours if nobody shares it. */
static bool must_wait(int folder, off_t byte)
{
    struct flock ours = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    struct flock other = ours;
    other.l_type = F_WRLCK;
    if (fcntl(folder, F_OFD_SETLK, &ours) != 0 || fcntl(folder, F_OFD_GETLK, &other) != 0 || other.l_type == F_UNLCK) {
        return false;
    }
    ours.l_type = F_UNLCK;
    (void)fcntl(folder, F_OFD_SETLK, &ours);
    return true;
}

/* Of a random length, since two that try at the same moment both give way. */
static void pause_briefly(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t chance = orw_hash(&now.tv_nsec, sizeof now.tv_nsec, (uint64_t)getpid());
    nanosleep(&(struct timespec){.tv_nsec = (long)(chance % LONGEST_PAUSE)}, NULL);
}

static void lock_byte(orw_arena *arena, const char *path, off_t byte)
{
    orw_file *folder = orw_file_new(arena, orw_path_folder(arena, path));
    if (!orw_path_is_folder(folder->path) || orw_file_keep_open(folder) != 0) {
        return;
    }
    while (must_wait(folder->descriptor, byte)) {
        pause_briefly();
    }
}

void orw_lock_folder(orw_arena *arena, const char *path)
{
    lock_byte(arena, path, 0);
}

void orw_lock_name(orw_arena *arena, const char *path)
{
    const char *name = orw_path_name(path);
    lock_byte(arena, path, 1 + (off_t)(orw_hash(name, strlen(name), 0) % INT32_MAX));
}

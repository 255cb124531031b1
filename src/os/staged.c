/* Atomic files, and the fastest way that the system has to copy into them. */
#define _GNU_SOURCE /* NOLINT: O_TMPFILE, copy_file_range and fallocate, none of which is required */
#include "os/staged.h"

#include "os/signals.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/vfs.h>
#endif

enum {
    WORTH_RESERVING = 32 << 20,
    PERMISSIONS = 0777,
    EXT4_MAGIC = 0xef53
};

struct orw_staged {
    orw_arena *arena;
    const char *folder;
    int descriptor;
    const char *temporary;   /* the name that it has for now, if any */
    const orw_signals *held; /* while it has such a name */
    bool is_stream, is_durable, kernel_refuses;
};

static const char *temporary_name(orw_arena *arena, const char *folder, unsigned attempt)
{
    return orw_format(arena, "%s/.onnxrw-%ld-%u", folder, (long)getpid(), attempt);
}

static const char *descriptor_path(const orw_staged *file)
{
    return orw_format(file->arena, "/proc/self/fd/%d", file->descriptor);
}

/* A file without a name leaves nothing behind, however the process ends. */
static bool open_unnamed(orw_staged *file)
{
#ifdef O_TMPFILE
    file->descriptor = open(file->folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (file->descriptor >= 0 && access(descriptor_path(file), F_OK) != 0) {
        close(file->descriptor);
        file->descriptor = -1;
    }
#endif
    return file->descriptor >= 0;
}

static int open_named(orw_staged *file)
{
    for (unsigned attempt = 0;; attempt++) {
        const char *name = temporary_name(file->arena, file->folder, attempt);
        file->descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file->descriptor >= 0) {
            file->temporary = name;
            return 0;
        }
        if (errno != EEXIST) {
            return errno;
        }
    }
}

static void discard(void *resource)
{
    orw_staged *file = resource;
    if (file->descriptor >= 0) {
        close(file->descriptor);
        file->descriptor = -1;
    }
    if (file->temporary) {
        unlink(file->temporary);
        file->temporary = NULL;
    }
}

static int open_file(orw_staged *file, const char *path)
{
    if (orw_path_is_folder(path)) {
        return EISDIR;
    }
    if (open_unnamed(file)) {
        return 0;
    }
    file->held = orw_hold_signals(file->arena);
    orw_arena_defer(file->arena, discard, file); /* again, so that it runs before the signals arrive */
    return open_named(file);
}

static int open_stream(orw_staged *file, const char *path)
{
    if (strcmp(path, "-") == 0) {
        file->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else {
        file->descriptor = open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
    }
    return file->descriptor < 0 ? errno : 0;
}

/* Only a hint: on ext4, blocks are cheaper to allocate all at once. Other file systems may share the source's. */
static void reserve(const orw_staged *file, uint64_t size)
{
#ifdef __linux__
    struct statfs system;
    if (size >= WORTH_RESERVING && fstatfs(file->descriptor, &system) == 0 && system.f_type == EXT4_MAGIC) {
        (void)!fallocate(file->descriptor, FALLOC_FL_KEEP_SIZE, 0, (off_t)size);
    }
#else
    (void)file;
    (void)size;
#endif
}

int orw_staged_open(orw_staged **out, orw_arena *arena, const char *path, uint64_t size)
{
    orw_staged *file = ORW_NEW(arena, orw_staged);
    *file = (orw_staged){.arena = arena,
                         .folder = orw_path_folder(arena, path),
                         .descriptor = -1,
                         .is_stream = orw_path_is_stream(path)};
    *out = file;
    orw_arena_defer(arena, discard, file);
    if (file->is_stream) {
        return open_stream(file, path);
    }
    int error = open_file(file, path);
    if (!error) {
        orw_staged_inherit(file, path);
        reserve(file, size);
    }
    return error;
}

void orw_staged_inherit(orw_staged *file, const char *path)
{
    struct stat state;
    if (stat(path, &state) == 0) {
        /* Not every user may keep the owner, and not every file system has modes. */
        (void)!(fchown(file->descriptor, state.st_uid, state.st_gid) &&
                fchown(file->descriptor, (uid_t)-1, state.st_gid));
        (void)fchmod(file->descriptor, state.st_mode & PERMISSIONS);
    }
}

int orw_staged_write(orw_staged *file, const void *data, size_t size)
{
    assert(file->descriptor >= 0);
    return orw_write_all(file->descriptor, data, size);
}

size_t orw_staged_copy(orw_staged *file, orw_span span)
{
#ifdef __linux__
    if (!file->kernel_refuses && span.file->descriptor >= 0) {
        off_t offset = (off_t)span.offset;
        ssize_t copied = copy_file_range(span.file->descriptor, &offset, file->descriptor, NULL, (size_t)span.size, 0);
        if (copied > 0) {
            return (size_t)copied;
        }
        file->kernel_refuses = true;
    }
#else
    (void)file;
    (void)span;
#endif
    return 0;
}

bool orw_staged_is_interrupted(const orw_staged *file)
{
    return file->held && orw_is_interrupted(file->held);
}

int orw_staged_finish(orw_staged *file, bool is_durable)
{
    file->is_durable = is_durable && !file->is_stream;
    if (file->is_durable && fsync(file->descriptor) != 0 && errno != EINVAL) {
        return errno;
    }
    /* A network file system reports a failed write when a descriptor is closed. */
    int copy = dup(file->descriptor);
    if (copy >= 0 && close(copy) != 0) {
        return errno;
    }
    return 0;
}

static int give_name(orw_staged *file)
{
    const char *from = descriptor_path(file);
    for (unsigned attempt = 0; !file->temporary; attempt++) {
        const char *name = temporary_name(file->arena, file->folder, attempt);
        if (linkat(AT_FDCWD, from, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0) {
            file->temporary = name;
        } else if (errno != EEXIST) {
            return errno;
        }
    }
    return 0;
}

/* The rename has happened by now, so a folder that cannot be synced is no failure. */
static void sync_folder(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        (void)fsync(descriptor);
        close(descriptor);
    }
}

int orw_staged_land(orw_staged *file, const char *path)
{
    if (file->is_stream) {
        return 0;
    }
    assert(file->descriptor >= 0);
    int error = give_name(file);
    if (!error && rename(file->temporary, path) != 0) {
        error = errno;
        discard(file);
    }
    file->temporary = NULL;
    if (!error && file->is_durable) {
        sync_folder(file->folder);
    }
    return error;
}

/* Atomic files, and the fastest way that the system has to copy into them. */
#define _GNU_SOURCE /* NOLINT: O_TMPFILE, copy_file_range and fallocate, none of which is required */
#include "io/output.h"

#include "io/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/vfs.h>
#endif

enum {
    BUFFERED_PIECE = 64 << 10, /* shorter spans go through the buffer */
    PAGE_BYTES = 4 << 10,
    READ_PIECE = 256 << 10,
    KERNEL_PIECE = 32 << 20, /* between two looks at progress and signals */
    LONG_WORK = 256 << 20,
    PERMISSIONS = 0777,
    EXT4_MAGIC = 0xef53
};

struct orw_output {
    orw_arena *arena;
    orw_diags *diags;
    const char *path, *folder;
    int descriptor;
    const char *temporary; /* the name that it has for now, if any */
    const sigset_t *held;  /* while it has such a name */
    bool is_stream, is_durable, kernel_refuses;
    orw_buffer buffer; /* whose `error` is the output's */
    orw_pages *pages;
    char *piece;
    uint64_t done, size;
};

static int fail(orw_output *output, int error)
{
    if (!output->buffer.error) {
        output->buffer.error = error;
    }
    return output->buffer.error;
}

static void advance(orw_output *output, size_t size)
{
    uint64_t before = output->done;
    output->done += size;
    if (output->size >= LONG_WORK && output->done < output->size &&
        before / KERNEL_PIECE != output->done / KERNEL_PIECE) {
        orw_progress(output->diags, "writing", output->done, output->size);
    }
    fail(output, output->held && orw_is_interrupted(output->held) ? EINTR : 0);
}

static int write_out(void *closure, const char *data, size_t size)
{
    orw_output *output = closure;
    if (!output->buffer.error && !fail(output, orw_write_all(output->descriptor, data, size))) {
        advance(output, size);
    }
    return output->buffer.error;
}

static bool has_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool orw_path_is_stream(const char *path)
{
    struct stat state;
    if (strcmp(path, "-") == 0 || has_prefix(path, "/dev/std") || has_prefix(path, "/dev/fd/") ||
        has_prefix(path, "/proc/self/fd/")) {
        return true;
    }
    return stat(path, &state) == 0 && !S_ISREG(state.st_mode) && !S_ISDIR(state.st_mode);
}

static const char *temporary_name(orw_arena *arena, const char *folder, unsigned attempt)
{
    return orw_format(arena, "%s/.onnxrw-%ld-%u", folder, (long)getpid(), attempt);
}

static const char *descriptor_path(const orw_output *output)
{
    return orw_format(output->arena, "/proc/self/fd/%d", output->descriptor);
}

/* A file without a name leaves nothing behind, however the process ends. */
static bool open_unnamed(orw_output *output)
{
#ifdef O_TMPFILE
    output->descriptor = open(output->folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (output->descriptor >= 0 && access(descriptor_path(output), F_OK) != 0) {
        close(output->descriptor);
        output->descriptor = -1;
    }
#endif
    return output->descriptor >= 0;
}

static int open_named(orw_output *output)
{
    for (unsigned attempt = 0;; attempt++) {
        const char *name = temporary_name(output->arena, output->folder, attempt);
        output->descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (output->descriptor >= 0) {
            output->temporary = name;
            return 0;
        }
        if (errno != EEXIST) {
            return errno;
        }
    }
}

static void discard(void *resource)
{
    orw_output *output = resource;
    if (output->descriptor >= 0) {
        close(output->descriptor);
        output->descriptor = -1;
    }
    if (output->temporary) {
        unlink(output->temporary);
        output->temporary = NULL;
    }
}

static int open_file(orw_output *output)
{
    struct stat state;
    if (stat(output->path, &state) == 0 && S_ISDIR(state.st_mode)) {
        return EISDIR;
    }
    if (open_unnamed(output)) {
        return 0;
    }
    output->held = orw_hold_signals(output->arena);
    orw_arena_defer(output->arena, discard, output); /* again, so that it runs before the signals arrive */
    return open_named(output);
}

static int open_stream(orw_output *output)
{
    output->descriptor = strcmp(output->path, "-") == 0
                             ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                             : open(output->path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
    return output->descriptor < 0 ? errno : 0;
}

/* Only a hint: on ext4, blocks are cheaper to allocate all at once. Other file systems may share the source's. */
static void reserve(const orw_output *output)
{
#ifdef __linux__
    struct statfs system;
    if (output->size >= KERNEL_PIECE && fstatfs(output->descriptor, &system) == 0 && system.f_type == EXT4_MAGIC) {
        (void)!fallocate(output->descriptor, FALLOC_FL_KEEP_SIZE, 0, (off_t)output->size);
    }
#else
    (void)output;
#endif
}

orw_output *orw_output_open(orw_arena *arena, const char *path, uint64_t size, orw_diags *diags)
{
    orw_output *output = ORW_NEW(arena, orw_output);
    *output = (orw_output){.arena = arena,
                           .diags = diags,
                           .path = path,
                           .folder = orw_path_folder(arena, path),
                           .descriptor = -1,
                           .is_stream = orw_path_is_stream(path),
                           .buffer = {.arena = arena, .sink = write_out, .closure = output},
                           .size = size};
    orw_arena_defer(arena, discard, output);
    if (!fail(output, output->is_stream ? open_stream(output) : open_file(output)) && !output->is_stream) {
        orw_output_inherit(output, path);
        reserve(output);
    }
    return output;
}

void orw_output_inherit(orw_output *output, const char *path)
{
    struct stat state;
    if (stat(path, &state) == 0) {
        /* Not every user may keep the owner, and not every file system has modes. */
        (void)!(fchown(output->descriptor, state.st_uid, state.st_gid) &&
                fchown(output->descriptor, (uid_t)-1, state.st_gid));
        (void)fchmod(output->descriptor, state.st_mode & PERMISSIONS);
    }
}

orw_buffer *orw_output_buffer(orw_output *output)
{
    return &output->buffer;
}

void orw_output_put(orw_output *output, const void *data, size_t size)
{
    if (size < BUFFERED_PIECE) {
        orw_buffer_add(&output->buffer, data, size);
    } else {
        orw_buffer_flush(&output->buffer);
        write_out(output, data, size);
    }
}

/* Out of step with the pages of its source, the kernel shares no blocks and copies a third slower than we do. */
static bool is_in_step(const orw_output *output, orw_span span)
{
    return span.offset % PAGE_BYTES == output->done % PAGE_BYTES;
}

/* Returns the bytes copied. Whatever goes wrong shows again, with its cause, when they are read and written. */
static size_t copy_in_kernel(orw_output *output, orw_span span)
{
#ifdef __linux__
    off_t offset = (off_t)span.offset;
    size_t size = span.size < KERNEL_PIECE ? (size_t)span.size : KERNEL_PIECE;
    if (!output->kernel_refuses && span.file->descriptor >= 0 && is_in_step(output, span)) {
        ssize_t copied = copy_file_range(span.file->descriptor, &offset, output->descriptor, NULL, size, 0);
        if (copied > 0) {
            advance(output, (size_t)copied);
            return (size_t)copied;
        }
        output->kernel_refuses = true;
    }
#else
    (void)output;
    (void)span;
#endif
    return 0;
}

static size_t copy_through_memory(orw_output *output, orw_span span)
{
    size_t to_boundary = READ_PIECE - (size_t)(output->done % READ_PIECE);
    size_t size = span.size < to_boundary ? (size_t)span.size : to_boundary;
    output->piece = output->piece ? output->piece : orw_alloc(output->arena, READ_PIECE, 1);
    if (orw_file_read(span.file, span.offset, output->piece, size) == 0) {
        write_out(output, output->piece, size);
    }
    return size;
}

void orw_output_copy(orw_output *output, orw_span span)
{
    if (span.size < BUFFERED_PIECE) {
        output->pages = output->pages ? output->pages : orw_pages_new(output->arena);
        orw_pages_copy(output->pages, span, &output->buffer);
        return;
    }
    orw_buffer_flush(&output->buffer);
    while (span.size > 0 && !output->buffer.error && !span.file->error) {
        size_t copied = copy_in_kernel(output, span);
        copied = copied ? copied : copy_through_memory(output, span);
        span.offset += copied;
        span.size -= copied;
    }
}

static orw_status report(const orw_output *output)
{
    int error = output->buffer.error;
    if (!error) {
        return ORW_OK;
    }
    const char *path = strcmp(output->path, "-") == 0 ? "<stdout>" : output->path;
    orw_diag *diag = orw_error(output->diags, "cannot-write", path, "cannot write the file: %s", strerror(error));
    if (!output->is_stream && (error == ENOENT || error == EACCES || error == EROFS)) {
        orw_diag_help(diag, "the folder '%s' must exist and be writable; -o names another output", output->folder);
    }
    return ORW_FAILED;
}

orw_status orw_output_finish(orw_output *output, bool durable)
{
    output->is_durable = durable && !output->is_stream;
    if (!orw_buffer_flush(&output->buffer) && output->is_durable && fsync(output->descriptor) != 0 && errno != EINVAL) {
        fail(output, errno);
    }
    /* A network file system reports a failed write when a descriptor is closed. */
    int copy = output->buffer.error ? -1 : dup(output->descriptor);
    if (copy >= 0 && close(copy) != 0) {
        fail(output, errno);
    }
    if (output->size >= LONG_WORK) {
        orw_progress(output->diags, "writing", output->size, output->size);
    }
    return report(output);
}

static int give_name(orw_output *output)
{
    const char *from = descriptor_path(output);
    for (unsigned attempt = 0; !output->temporary; attempt++) {
        const char *name = temporary_name(output->arena, output->folder, attempt);
        if (linkat(AT_FDCWD, from, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0) {
            output->temporary = name;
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

orw_status orw_output_land(orw_output *output)
{
    if (output->is_stream) {
        return ORW_OK;
    }
    if (!fail(output, give_name(output)) && rename(output->temporary, output->path) != 0) {
        fail(output, errno);
        discard(output);
    }
    output->temporary = NULL;
    if (!output->buffer.error && output->is_durable) {
        sync_folder(output->folder);
    }
    return report(output);
}

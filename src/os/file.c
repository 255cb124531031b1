/* Opens files and reads them by position, and makes temporary ones. */
#include "os/file.h"

#include "base/buffer.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SPOOL_PIECE = 64 << 10
};

static void close_file(void *resource)
{
    orw_file *file = resource;
    if (file->descriptor >= 0) {
        close(file->descriptor);
        file->descriptor = -1;
    }
}

orw_file *orw_file_new(orw_arena *arena, const char *path)
{
    orw_file *file = ORW_NEW(arena, orw_file);
    file->path = orw_strdup(arena, path);
    file->descriptor = -1;
    orw_arena_defer(arena, close_file, file);
    return file;
}

int orw_file_keep_open(orw_file *file)
{
    assert(file->descriptor < 0);
    file->descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    return file->descriptor < 0 ? errno : 0;
}

int orw_file_open(orw_file **out, orw_arena *arena, const char *path)
{
    orw_file *file = orw_file_new(arena, path);
    *out = file;
    int error = orw_file_keep_open(file);
    if (!error) {
        error = orw_descriptor_state(&file->state, file->descriptor);
    }
    if (!error && file->state.kind == ORW_FILE_FOLDER) {
        return EISDIR;
    }
    return error;
}

int orw_file_standard_input(orw_file **out, orw_arena *arena, const char *label)
{
    orw_file *file = orw_file_new(arena, label);
    *out = file;
    file->descriptor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (file->descriptor < 0) {
        return errno;
    }
    return orw_descriptor_state(&file->state, file->descriptor);
}

bool orw_file_is_positional(const orw_file *file)
{
    return file->state.kind == ORW_FILE_REGULAR && lseek(file->descriptor, 0, SEEK_CUR) == 0;
}

bool orw_file_has_its_name(const orw_file *file)
{
    orw_file_state now;
    return orw_path_state(&now, file->path) == 0 && orw_same_file(&now, &file->state);
}

bool orw_file_has_changed(const orw_file *file)
{
    orw_file_state now;
    int error = file->descriptor >= 0 ? orw_descriptor_state(&now, file->descriptor) : orw_path_state(&now, file->path);
    return error || !orw_same_file(&now, &file->state) || now.size != file->state.size ||
           now.modified != file->state.modified;
}

int orw_file_temporary(orw_file **out, orw_arena *arena)
{
    const char *folder = getenv("TMPDIR");
    char *path = orw_format(arena, "%s/onnxrw-XXXXXX", folder && *folder ? folder : "/tmp");
    orw_file *file = *out = orw_file_new(arena, NULL);
    file->descriptor = mkstemp(path);
    if (file->descriptor < 0 || unlink(path) != 0 || fcntl(file->descriptor, F_SETFD, FD_CLOEXEC) != 0) {
        return errno;
    }
    return 0;
}

int orw_write_all(int descriptor, const void *data, size_t size)
{
    for (const char *next = data; size > 0;) {
        ssize_t written = write(descriptor, next, size);
        if (written < 0 && errno != EINTR) {
            return errno;
        }
        if (written > 0) {
            next += written;
            size -= (size_t)written;
        }
    }
    return 0;
}

int orw_file_append(orw_file *file, const void *data, size_t size)
{
    assert(!file->path);
    /* An append that failed may have left the position past the end that we know. */
    if (lseek(file->descriptor, (off_t)file->state.size, SEEK_SET) < 0) {
        return errno;
    }
    int error = orw_write_all(file->descriptor, data, size);
    if (!error) {
        file->state.size += size;
    }
    return error;
}

/* Returns 0 with `*got == 0` at the end. */
static int read_some(size_t *got, int descriptor, char *into, size_t size)
{
    for (;;) {
        ssize_t result = read(descriptor, into, size);
        if (result >= 0) {
            *got = (size_t)result;
            return 0;
        }
        if (errno != EINTR) {
            return errno;
        }
    }
}

int orw_spool(orw_file **out, orw_arena *arena, int descriptor)
{
    char *piece = orw_alloc(arena, SPOOL_PIECE, 1);
    int error = orw_file_temporary(out, arena);
    while (!error && (*out)->state.size <= UINT32_MAX) {
        size_t got = 0;
        error = read_some(&got, descriptor, piece, SPOOL_PIECE);
        if (got == 0) {
            break;
        }
        error = orw_file_append(*out, piece, got);
    }
    orw_discard(arena, piece, SPOOL_PIECE);
    return error;
}

static int read_exactly(int descriptor, uint64_t offset, char *into, size_t size)
{
    while (size > 0) {
        ssize_t got = pread(descriptor, into, size, (off_t)offset);
        if (got > 0) {
            into += got;
            offset += (uint64_t)got;
            size -= (size_t)got;
        } else if (got == 0) {
            return EIO;
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

static int open_and_read(const char *path, uint64_t offset, char *into, size_t size)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return errno;
    }
    int error = read_exactly(descriptor, offset, into, size);
    close(descriptor);
    return error;
}

int orw_file_read(orw_file *file, uint64_t offset, void *into, size_t size)
{
    int error;
    if (file->compute) {
        assert(offset + size <= file->state.size);
        error = file->compute(file->recipe.data, offset, into, size);
    } else if (file->descriptor >= 0) {
        error = read_exactly(file->descriptor, offset, into, size);
    } else {
        error = open_and_read(file->path, offset, into, size);
    }
    if (!file->error) {
        file->error = error;
    }
    return error;
}

static int read_to_end(orw_buffer *content, int descriptor, size_t limit)
{
    char piece[16 << 10];
    while (content->size <= limit) {
        size_t got = 0;
        int error = read_some(&got, descriptor, piece, sizeof piece);
        if (got == 0) {
            return error;
        }
        orw_buffer_add(content, piece, got);
    }
    return EFBIG;
}

int orw_read_all(orw_bytes *out, orw_arena *arena, const char *path, size_t limit)
{
    orw_file *file;
    orw_buffer content = {.arena = arena};
    int error = orw_file_open(&file, arena, path);
    if (!error) {
        error = file->state.size > limit ? EFBIG : read_to_end(&content, file->descriptor, limit);
    }
    close_file(file);
    *out = (orw_bytes){orw_buffer_text(&content), content.size};
    return error;
}

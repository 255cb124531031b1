/* Reading files by position, temporary files and path pieces. */
#include "os/file.h"

#include "base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

int orw_file_open(orw_file **out, orw_arena *arena, const char *path)
{
    orw_file *file = *out = orw_file_new(arena, path);
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (file->descriptor < 0 || fstat(file->descriptor, &file->state) != 0) {
        return errno;
    }
    return S_ISDIR(file->state.st_mode) ? EISDIR : 0;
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
    /* An append that failed may have left the position past the end that we know. */
    if (lseek(file->descriptor, file->state.st_size, SEEK_SET) < 0) {
        return errno;
    }
    int error = orw_write_all(file->descriptor, data, size);
    if (!error) {
        file->state.st_size += (off_t)size;
    }
    return error;
}

static int read_exactly(int descriptor, uint64_t offset, char *into, size_t size)
{
    while (size > 0) {
        ssize_t got = pread(descriptor, into, size, (off_t)offset);
        if (got == 0 || (got < 0 && errno != EINTR)) {
            return got ? errno : EIO;
        }
        if (got > 0) {
            into += got;
            offset += (uint64_t)got;
            size -= (size_t)got;
        }
    }
    return 0;
}

int orw_file_read(orw_file *file, uint64_t offset, void *into, size_t size)
{
    int descriptor = file->descriptor >= 0 ? file->descriptor : open(file->path, O_RDONLY | O_CLOEXEC);
    int error = descriptor < 0 ? errno : read_exactly(descriptor, offset, into, size);
    if (descriptor != file->descriptor) {
        close(descriptor);
    }
    if (!file->error) {
        file->error = error;
    }
    return error;
}

static int read_to_end(orw_buffer *content, int descriptor, size_t limit)
{
    char piece[16 << 10];
    for (ssize_t got; (got = read(descriptor, piece, sizeof piece)) != 0;) {
        if (got < 0 && errno != EINTR) {
            return errno;
        }
        orw_buffer_add(content, piece, got < 0 ? 0 : (size_t)got);
        if (content->size > limit) {
            return EFBIG;
        }
    }
    return 0;
}

int orw_read_all(orw_bytes *out, orw_arena *arena, const char *path, size_t limit)
{
    orw_file *file;
    orw_buffer content = {.arena = arena};
    int error = orw_file_open(&file, arena, path);
    if (!error) {
        error = (uint64_t)file->state.st_size > limit ? EFBIG : read_to_end(&content, file->descriptor, limit);
    }
    close_file(file);
    *out = (orw_bytes){orw_buffer_text(&content), content.size};
    return error;
}

bool orw_is_same_inode(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *orw_path_folder(orw_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? orw_strndup(arena, path, slash == path ? 1 : (size_t)(slash - path)) : ".";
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

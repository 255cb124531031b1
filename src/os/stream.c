/* Asks the system about the standard streams and about paths. */
#include "os/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file that we open must not take the number of a closed stream, or our messages would land in it. */
static void fill_closed_streams(void)
{
    int spare = 0;
    while (spare >= 0 && spare <= STDERR_FILENO) {
        spare = open("/dev/null", O_RDONLY);
    }
    if (spare >= 0) {
        close(spare);
    }
}

void orw_prepare_streams(void)
{
    /* As errors of write(), these let us clean up and say what happened. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    fill_closed_streams();
}

bool orw_set_variable_if_unset(const char *name, const char *value)
{
    return setenv(name, value, 0) == 0;
}

bool orw_descriptor_is_terminal(int descriptor)
{
    return isatty(descriptor);
}

bool orw_path_is_terminal(const char *path)
{
    /* Opening a named pipe would be taken for the writing. */
    struct stat state;
    if (stat(path, &state) != 0 || !S_ISCHR(state.st_mode)) {
        return false;
    }
    int descriptor = open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK);
    if (descriptor < 0) {
        return false;
    }
    bool is_terminal = isatty(descriptor);
    close(descriptor);
    return is_terminal;
}

bool orw_path_can_be_read_twice(const char *path)
{
    struct stat state;
    return stat(path, &state) != 0 || S_ISREG(state.st_mode) || S_ISDIR(state.st_mode);
}

bool orw_stdin_is_piped(void)
{
    struct stat input;
    return fstat(STDIN_FILENO, &input) == 0 && !S_ISCHR(input.st_mode);
}

bool orw_stdin_is_unread_file(void)
{
    struct stat input;
    return fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode) && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0;
}

int orw_stdin_replace(const orw_file *file)
{
    if (lseek(file->descriptor, 0, SEEK_SET) != 0 || dup2(file->descriptor, STDIN_FILENO) < 0) {
        return errno;
    }
    return 0;
}

size_t orw_stdin_peek(char *into, size_t size)
{
    if (lseek(STDIN_FILENO, 0, SEEK_CUR) != 0) {
        return 0;
    }
    ssize_t got = pread(STDIN_FILENO, into, size, 0);
    return got > 0 ? (size_t)got : 0;
}

int orw_stdin_read_all(orw_bytes *out, orw_arena *arena, size_t limit)
{
    orw_file input = {.descriptor = STDIN_FILENO};
    int error = orw_descriptor_state(&input.state, STDIN_FILENO);
    if (error) {
        return error;
    }
    if (input.state.size > limit) {
        return EFBIG;
    }
    size_t size = (size_t)input.state.size;
    char *data = orw_alloc(arena, size + 1, 1);
    *out = (orw_bytes){data, size};
    return orw_file_read(&input, 0, data, size);
}

/* The standard streams. */
#include "cli/console.h"

#include "io/io.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const double seconds_between_updates = 0.25;

static int write_stream(void *closure, const char *data, size_t size)
{
    orw_stream *stream = closure;
    stream->is_used = true;
    return orw_write_all(stream->descriptor, data, size);
}

bool orw_is_terminal(const char *output)
{
    struct stat state;
    if (strcmp(output, "-") == 0) {
        return isatty(STDOUT_FILENO);
    }
    /* Opening a named pipe would be taken for the writing. */
    bool is_device = stat(output, &state) == 0 && S_ISCHR(state.st_mode);
    int descriptor = is_device ? open(output, O_WRONLY | O_NOCTTY | O_NONBLOCK) : -1;
    bool is_terminal = descriptor >= 0 && isatty(descriptor);
    if (descriptor >= 0) {
        close(descriptor);
    }
    return is_terminal;
}

static bool is_capable_terminal(int descriptor)
{
    const char *terminal = getenv("TERM");
    return isatty(descriptor) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static void open_stream(orw_stream *stream, orw_arena *arena, int descriptor)
{
    const char *no_colour = getenv("NO_COLOR");
    *stream = (orw_stream){
        .buffer = {.arena = arena, .sink = write_stream, .closure = stream},
        .descriptor = descriptor,
        .colour = is_capable_terminal(descriptor) && !(no_colour && *no_colour),
    };
}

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

static double seconds_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void orw_console_open(orw_console *console, orw_arena *arena)
{
    /* As errors of write(), these let us clean up and say what happened. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    fill_closed_streams();
    struct stat input;
    *console = (orw_console){
        .input_is_piped = fstat(STDIN_FILENO, &input) == 0 && !S_ISCHR(input.st_mode),
        .shown_at = seconds_now(),
    };
    open_stream(&console->out, arena, STDOUT_FILENO);
    open_stream(&console->err, arena, STDERR_FILENO);
}

static int spool_input(orw_arena *arena)
{
    orw_file *copy = NULL;
    int error = orw_spool(&copy, arena, STDIN_FILENO);
    if (!error && (lseek(copy->descriptor, 0, SEEK_SET) != 0 || dup2(copy->descriptor, STDIN_FILENO) < 0)) {
        error = errno;
    }
    return error;
}

orw_status orw_console_keep_input(orw_arena *arena, orw_diags *diags)
{
    struct stat input;
    bool is_file = fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode) && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0;
    int error = is_file ? 0 : spool_input(arena);
    if (error) {
        orw_diag *diag = orw_error(diags, "cannot-read", ORW_STANDARD_INPUT,
                                   "cannot copy the stream to a temporary file: %s", strerror(error));
        orw_diag_help(diag, "set TMPDIR to a folder with room, or pass the model as a file");
        return ORW_FAILED;
    }
    return ORW_OK;
}

void orw_console_clear_progress(orw_console *console)
{
    if (console->is_shown) {
        fputs("\r\x1b[K", stderr);
        console->is_shown = false;
    }
}

void orw_console_progress(void *closure, const char *work, uint64_t done, uint64_t total)
{
    orw_console *console = closure;
    if (done >= total) {
        orw_console_clear_progress(console);
    } else if (seconds_now() - console->shown_at >= seconds_between_updates && is_capable_terminal(STDERR_FILENO)) {
        fprintf(stderr, "\r%s %d%%\x1b[K", work, (int)(100 * (double)done / (double)total));
        console->shown_at = seconds_now();
        console->is_shown = true;
    }
}

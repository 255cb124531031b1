/* Writes to the standard streams, and shows progress on a terminal. */
#include "cli/console.h"

#include "io/io.h"
#include "os/clock.h"
#include "os/stream.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double seconds_between_updates = 0.25;

static int write_stream(void *closure, const char *data, size_t size)
{
    orw_stream *stream = closure;
    stream->is_used = true;
    return orw_write_all(stream->descriptor, data, size);
}

static bool is_capable_terminal(int descriptor)
{
    const char *terminal = getenv("TERM");
    return orw_descriptor_is_terminal(descriptor) && !(terminal && strcmp(terminal, "dumb") == 0);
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

void orw_console_open(orw_console *console, orw_arena *arena)
{
    orw_prepare_streams();
    *console = (orw_console){.input_is_piped = orw_stdin_is_piped(), .shown_at = orw_seconds_now()};
    open_stream(&console->out, arena, ORW_STDOUT);
    open_stream(&console->err, arena, ORW_STDERR);
}

static int spool_input(orw_arena *arena)
{
    orw_file *copy = NULL;
    int error = orw_spool(&copy, arena, ORW_STDIN);
    return error ? error : orw_stdin_replace(copy);
}

orw_status orw_console_keep_input(orw_arena *arena, orw_diags *diags)
{
    int error = orw_stdin_is_unread_file() ? 0 : spool_input(arena);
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
    } else if (orw_seconds_now() - console->shown_at >= seconds_between_updates && is_capable_terminal(ORW_STDERR)) {
        fprintf(stderr, "\r%s %d%%\x1b[K", work, (int)(100 * (double)done / (double)total));
        console->shown_at = orw_seconds_now();
        console->is_shown = true;
    }
}

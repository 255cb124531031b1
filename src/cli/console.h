/* The standard streams: what they are connected to, and writing to them. */
#ifndef ORW_CLI_CONSOLE_H
#define ORW_CLI_CONSOLE_H

#include "base/buffer.h"
#include "base/diag.h"

typedef struct orw_stream {
    orw_buffer buffer;
    int descriptor;
    bool colour;
    bool is_used; /* something has left the buffer */
} orw_stream;

typedef struct orw_console {
    orw_stream out, err;
    bool input_is_piped;
    /* Of the progress line. */
    double shown_at;
    bool is_shown;
} orw_console;

void orw_console_open(orw_console *console, orw_arena *arena);

/* Turns piped input into a file, so that it can be peeked at and read twice. */
orw_status orw_console_keep_input(orw_arena *arena, orw_diags *diags);

/* Shows long work on a terminal. `closure` is the console. */
void orw_console_progress(void *closure, const char *work, uint64_t done, uint64_t total);
void orw_console_clear_progress(orw_console *console);

#endif

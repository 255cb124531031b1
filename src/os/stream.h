/* The standard streams, and what a path or a stream is connected to. An `int` result is 0 or an errno value. */
#ifndef ORW_OS_STREAM_H
#define ORW_OS_STREAM_H

#include "os/file.h"

enum {
    ORW_STDIN,
    ORW_STDOUT,
    ORW_STDERR
};

/* For a program's start: fills closed streams, and makes a closed pipe or a size limit an error of writing. */
void orw_prepare_streams(void);
/* Returns false without memory. */
bool orw_set_variable_if_unset(const char *name, const char *value);

bool orw_descriptor_is_terminal(int descriptor);
bool orw_path_is_terminal(const char *path);
/* False for a pipe, a socket or a device. */
bool orw_path_can_be_read_twice(const char *path);

/* Whether standard input is anything but a terminal or another device. */
bool orw_stdin_is_piped(void);
/* Whether it is a plain file of which nothing has been read. */
bool orw_stdin_is_unread_file(void);
/* Makes the file standard input, from its start. */
int orw_stdin_replace(const orw_file *file);
/* These two leave the position where it is. Peeking gives nothing for a pipe, or once reading has begun. */
size_t orw_stdin_peek(char *into, size_t size);
/* Adds a NUL. More than `limit` bytes gives EFBIG. */
int orw_stdin_read_all(orw_bytes *out, orw_arena *arena, size_t limit);

#endif

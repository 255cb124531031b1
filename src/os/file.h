/* Files that we read by position, and spans of them. Functions return 0 or an errno value. */
#ifndef ORW_OS_FILE_H
#define ORW_OS_FILE_H

#include "os/path.h"

typedef struct orw_file {
    const char *path;     /* NULL for a temporary file */
    int descriptor;       /* -1 for a file that is opened for each read, so that a model may have thousands */
    orw_file_state state; /* when it was opened; the size of a temporary file follows its appends */

    int error; /* the first failed read, which must stop the model from being written */

    /* A computed file has no path and no descriptor. Its bytes are made from those of `source` as they are read. */
    int (*compute)(const void *recipe, uint64_t offset, char *into, size_t size);
    orw_bytes recipe; /* equal recipes give equal bytes */
    struct orw_file *source;
} orw_file;

typedef struct orw_span {
    orw_file *file; /* NULL: no span */
    uint64_t offset, size;
} orw_span;

/* A record without a descriptor. One that it gets later is closed with the arena. */
orw_file *orw_file_new(orw_arena *arena, const char *path);
int orw_file_open(orw_file **out, orw_arena *arena, const char *path);
/* Opens the descriptor of a record that has none. */
int orw_file_keep_open(orw_file *file);
/* Standard input, under the name `label`. */
int orw_file_standard_input(orw_file **out, orw_arena *arena, const char *label);
/* Whether it is a regular file that nothing has been read from, and so can be read by position. */
bool orw_file_is_positional(const orw_file *file);
/* Whether its size or its time differs from when it was opened, or a path without a descriptor leads elsewhere. */
bool orw_file_has_changed(const orw_file *file);
/* Whether its path still leads to it. */
bool orw_file_has_its_name(const orw_file *file);
/* A file without a name in $TMPDIR. */
int orw_file_temporary(orw_file **out, orw_arena *arena);
int orw_file_append(orw_file *file, const void *data, size_t size);
/* Copies a stream to a temporary file, stopping once that has 4 GiB, which is too much for a model. */
int orw_spool(orw_file **out, orw_arena *arena, int descriptor);
/* Reads exactly `size` bytes. A file that has shrunk gives EIO. */
int orw_file_read(orw_file *file, uint64_t offset, void *into, size_t size);

/* Reads a whole file, or a pipe to its end, and adds a NUL. More than `limit` bytes gives EFBIG. */
int orw_read_all(orw_bytes *out, orw_arena *arena, const char *path, size_t limit);
int orw_write_all(int descriptor, const void *data, size_t size);

#endif

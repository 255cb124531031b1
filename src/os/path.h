/* Paths, and what the file system knows of them. A function that returns an int returns 0 or an errno value. */
#ifndef ORW_OS_PATH_H
#define ORW_OS_PATH_H

#include "base/arena.h"

typedef enum orw_file_kind {
    ORW_FILE_OTHER,
    ORW_FILE_REGULAR,
    ORW_FILE_FOLDER,
    ORW_FILE_LINK,
    ORW_FILE_DEVICE, /* of characters, such as a terminal or /dev/null */
    ORW_FILE_PIPE
} orw_file_kind;

typedef struct orw_file_state {
    orw_file_kind kind;
    uint64_t device, inode, size;
    uint64_t names;    /* more than one for a hard link */
    uint64_t modified; /* in nanoseconds; only good for comparing */
} orw_file_state;

int orw_path_state(orw_file_state *out, const char *path);
/* Of a symbolic link itself, rather than of what it leads to. */
int orw_link_state(orw_file_state *out, const char *path);
int orw_descriptor_state(orw_file_state *out, int descriptor);
bool orw_same_file(const orw_file_state *a, const orw_file_state *b);

/* Whether it leads to something. */
bool orw_path_exists(const char *path);
/* Whether something has that name, if only a link that leads nowhere. */
bool orw_path_is_taken(const char *path);
bool orw_path_is_folder(const char *path);
bool orw_path_is_link(const char *path);
/* Why no file could be put at `path`, as far as that shows without trying. */
int orw_path_check_writable(orw_arena *arena, const char *path);
/* Whether `path` is "-", a device, a pipe or one of our descriptors, which are written to and never replaced. */
bool orw_path_is_stream(const char *path);
/* Whether both exist and are one file. */
bool orw_is_same_inode(const char *a, const char *b);

int orw_path_remove(const char *path);
/* Gives the file at `path` a second name. */
int orw_path_link(const char *path, const char *second);

/* The path without links, or NULL with errno set. */
const char *orw_real_path(orw_arena *arena, const char *path);
/* Whether the real path `path` lies under the real path `folder`, which may be NULL. */
bool orw_path_is_inside(const char *path, const char *folder);
/* The relative path that leads from the real path `folder` to the real path `path`. */
const char *orw_path_from(orw_arena *arena, const char *folder, const char *path);
/* Leaves out a folder of ".", unless the result would be "-". */
const char *orw_path_join(orw_arena *arena, const char *folder, const char *name);
/* "." for a path without a folder. */
const char *orw_path_folder(orw_arena *arena, const char *path);
const char *orw_path_name(const char *path);
bool orw_has_suffix(const char *text, const char *suffix);

#endif

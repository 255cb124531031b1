/* Which of the models in a folder name which side files. */
#ifndef ORW_IO_NEIGHBOURS_H
#define ORW_IO_NEIGHBOURS_H

#include "base/map.h"
#include "base/vec.h"

/* Start with `(orw_neighbours){.arena = arena, .model = path}`. The folder is read at the first question. */
typedef struct orw_neighbours {
    orw_arena *arena;
    const char *model; /* whose neighbours they are */
    bool is_read;
    orw_map readers;               /* from a side file's device and inode to a model's path */
    orw_strings texts, text_paths; /* of the models in a text format that have external data */
    const char *unknown;           /* a model, or the folder, of which we cannot tell what it names */
} orw_neighbours;

/* The path of another model in the folder that names, or may name, the file at `path`. NULL if there is none. */
const char *orw_neighbour_naming(orw_neighbours *neighbours, const char *path);

/* The real paths of the side files of the binary model at `path`. None if it is not one. */
orw_strings orw_side_files_at(orw_arena *arena, const char *path);

#endif

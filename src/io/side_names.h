/* The name of a new side file, chosen so that no other model loses its weights, and what to say of the old ones.
 *
 * The names are `OUTPUT.data`, `OUTPUT.1.data`, `OUTPUT.2.data` and so on. */
#ifndef ORW_IO_SIDE_NAMES_H
#define ORW_IO_SIDE_NAMES_H

#include "io/neighbours.h"
#include "io/placement.h"

typedef struct orw_side_names {
    orw_arena *arena;
    const char *output;
    const orw_files *inputs;
    bool may_replace;   /* false if the old output is the input, or if we cannot tell all that the input names */
    orw_strings former; /* the side files of the model that is being replaced */
    orw_neighbours neighbours;
} orw_side_names;

const char *orw_side_name(orw_arena *arena, const char *output, unsigned number);
/* A file of such a name that already holds just what the placement would write, or NULL. */
const orw_file *orw_find_equal_side_file(const char *output, const orw_placement *placement);

/* The folder must be locked from here until the model has landed. */
orw_side_names orw_side_names_of(orw_arena *arena, orw_model *model, const char *output, const orw_files *inputs);
/* The first name that is free, or whose file only the old output needs. */
const char *orw_choose_side_name(orw_side_names *names);
const char *orw_free_side_name(const orw_side_names *names);

/* After the landing, notes which files the output shares and which it no longer needs. `own` may be NULL. */
void orw_note_side_files(orw_side_names *names, const orw_files *shared, const char *own, orw_diags *diags);

#endif

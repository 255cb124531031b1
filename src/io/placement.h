/* Decides where each tensor's payload goes: in the model, in the side file that has it, or in a new one. */
#ifndef ORW_IO_PLACEMENT_H
#define ORW_IO_PLACEMENT_H

#include "io/io.h"
#include "io/output.h"
#include "io/source.h"

typedef struct orw_slot {
    const orw_tensor *tensor;
    uint64_t offset, size;
} orw_slot;

typedef struct orw_placement {
    orw_arena *arena;
    orw_data_placement wish;
    const char *folder;   /* the real path of the output's, or NULL for a stream */
    orw_files *inputs;    /* gains the file of every payload */
    const char *location; /* of the new side file; set it before encoding */

    /* Set by orw_place_tensors(). */
    ORW_VEC(orw_slot *) slots; /* of the new side file, in order */
    uint64_t size;             /* of that file */
    bool has_side_files;
    orw_files kept; /* the side files that the output goes on naming */
    orw_map moves, spans, shared;
} orw_placement;

/* Marks whatever holds a payload that moves as edited. */
void orw_place_tensors(orw_placement *placement, orw_model *model);
bool orw_placement_moves(const orw_placement *placement, const orw_tensor *tensor);
/* What the written tensor says about its side file. `location` is NULL for one that is embedded. */
orw_external orw_placement_external(const orw_placement *placement, const orw_tensor *tensor);
/* Writes the new side file. Returns false if the elements of a tensor cannot be decoded. */
bool orw_placement_drain(const orw_placement *placement, orw_output *output);

#endif

/* The parts of a model that the checker cannot see into, where a rewrite may uncover a fault that it did not make. */
#ifndef ORW_FUZZ_BLIND_SPOTS_H
#define ORW_FUZZ_BLIND_SPOTS_H

#include "base/diag.h"
#include "ir/model.h"

typedef struct fuzz_blind_spots fuzz_blind_spots;

/* Notes which values of a valid model depend on an open size, and which on a custom operator. */
fuzz_blind_spots *fuzz_find_blind_spots(orw_arena *arena, orw_model *model);

/* Whether this error in the rewritten model is one of size at a place that depended on an open size, or one of type at
 * a place that depended on a custom operator. */
bool fuzz_was_hidden(fuzz_blind_spots *spots, const orw_model *rewritten, const orw_diag *error);

#endif

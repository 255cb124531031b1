/* The simplifications that a pattern cannot say: folding constants, merging equal values, and removing dead code. */
#ifndef ORW_PASS_SIMPLIFY_SIMPLIFY_H
#define ORW_PASS_SIMPLIFY_SIMPLIFY_H

#include "ir/model.h"

typedef enum orw_simplification {
    ORW_FOLDED_NODE,
    ORW_LIFTED_CONSTANT, /* from a Constant node to an initializer */
    ORW_FIXED_SHAPE,
    ORW_CHOSEN_BRANCH,
    ORW_MERGED_NODE,
    ORW_MERGED_CONSTANT,
    ORW_DEAD_NODE,
    ORW_DEAD_INITIALIZER,
    ORW_DEAD_FUNCTION,
    ORW_SIMPLIFICATION_COUNT
} orw_simplification;

typedef struct orw_simplified {
    size_t counts[ORW_SIMPLIFICATION_COUNT];
} orw_simplified;

/* Goes over the model once, and adds what it did to `done`. A change may allow more, so call it until the model's
 * `edits` stand still. Needs topological order and keeps it. */
void orw_simplify_once(orw_model *model, orw_simplified *done);

#endif

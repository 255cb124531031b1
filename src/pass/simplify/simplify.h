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

/* Start with zeros, apart from `skips`. */
typedef struct orw_simplifier {
    bool skips[ORW_SIMPLIFICATION_COUNT]; /* ORW_DEAD_NODE stands for all dead code */
    size_t counts[ORW_SIMPLIFICATION_COUNT];
    size_t sweeps;
} orw_simplifier;

/* Goes over the model once, and adds what it did to the counts. A change may allow more, so call it again until it
 * returns false. Needs topological order and keeps it.
 *
 * The first sweep leaves equal layers apart, so that rules can first fold into each what follows it. */
bool orw_simplify_once(orw_model *model, orw_simplifier *simplifier);

#endif

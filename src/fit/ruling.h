/* What became of one model on a runner, and the comparison of values that decides it. */
#ifndef ORW_FIT_RULING_H
#define ORW_FIT_RULING_H

#include "ir/model.h"
#include "runtime/run_options.h"

typedef enum orw_ruling_kind {
    ORW_RIGHT,
    ORW_WRONG,
    ORW_REJECTED,
    ORW_CRASHED,
    ORW_HUNG
} orw_ruling_kind;

typedef struct orw_ruling {
    orw_ruling_kind kind;
    const char *reason;  /* the runner is the subject: "crashes (Aborted)". NULL if it is right */
    const char *printed; /* by the runner; may be NULL */
    int exit_code;
    double error; /* the largest, as a multiple of what is allowed */
} orw_ruling;

/* How far a runner's values may be from the reference's. */
typedef struct orw_leeway {
    double share;      /* of an output's largest magnitude */
    double rtol, atol; /* the user's, which replace the share; negative if not given */
    bool may_saturate; /* the largest finite number passes for infinity, as it mostly does in an inner value */
} orw_leeway;

/* For the types that the model computes in. Rounding to integers makes small differences large, but only in the nodes
 * that follow, so a single node gets no allowance for it. */
orw_leeway orw_leeway_of(const orw_model *model, const orw_run_options *options, bool is_single_node);

/* Runtimes narrow types and add or drop axes of size 1, so neither counts. `actual` holds tensors only: the items of
 * a sequence or a map go by their own names. */
orw_ruling orw_rule_on_values(orw_arena *arena, const orw_data *expected, const orw_data *actual, orw_leeway leeway);

/* The tensors among the data, with each sequence and map replaced by those that it holds. */
orw_data orw_flattened(orw_arena *arena, const orw_data *data);

#endif

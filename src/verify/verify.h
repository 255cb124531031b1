/* Running two models on the same inputs and comparing their results. */
#ifndef ORW_VERIFY_VERIFY_H
#define ORW_VERIFY_VERIFY_H

#include "runtime/run_options.h"
#include "verify/compare.h"

/* An inner value that both models have. */
typedef struct orw_layer {
    const orw_node *node; /* its producer in the second model */
    orw_difference difference;
} orw_layer;

typedef ORW_VEC(orw_layer) orw_layers;

typedef struct orw_verdict {
    orw_difference *outputs;
    size_t output_count;
    size_t runs;                /* sets of inputs on which both models ran */
    bool first_ran;             /* so a failure is the second model's */
    const char *inner_value;    /* after a mismatch, the first value that differs, or NULL */
    const orw_node *inner_node; /* its producer in the second model */
    orw_layers layers;          /* in order, on the first inputs or those that differ; filled only if the options ask */
} orw_verdict;

/* Gives ORW_REFUSED if the results differ or only the first model runs, and ORW_FAILED if the first does not. With
 * `is_strict` it also refuses a lost output or a new input. Neither model changes. */
orw_status orw_verify(orw_verdict *out, orw_arena *arena, orw_model *before, orw_model *after,
                      const orw_run_options *options, bool is_strict, orw_diags *diags);

/* For `--verify`, where a command may have changed the interface or the precision on purpose. Leaves a note if the
 * results agree. `flags` are those of orw_run_options_read(). */
orw_status orw_verify_rewrite(orw_model *before, orw_model *after, const orw_options *flags, orw_diags *diags);
/* The same for a model that is a part of `whole`, on the values that it gets there. See orw_pair_part() for `names`. */
orw_status orw_verify_part(orw_model *whole, orw_model *part, const orw_map *names, const orw_options *flags,
                           orw_diags *diags);

#endif

/* The state of one comparison of two models. Private to verify/. */
#ifndef ORW_VERIFY_VERIFIER_H
#define ORW_VERIFY_VERIFIER_H

#include "runtime/session.h"
#include "verify/pairing.h"
#include "verify/verify.h"

typedef struct orw_verifier {
    orw_verdict *verdict;
    orw_arena *arena;
    orw_model *before, *after;
    const orw_run_options *options;
    orw_diags *diags;
    orw_pairing pairing;
    orw_session *first, *second;
    orw_outcome expected, actual; /* of the latest run */
    orw_tolerance tolerance;
    orw_data first_inputs, second_inputs; /* of the first run, or of the one that differs; not of a batch */
    bool takes_batch;                     /* the second model does, where the first takes one item */
    bool differs, differs_in_batch;
    bool may_retype;   /* the second model may take and give other element types */
    bool shares_blame; /* the tolerance follows the less precise of the two models, not the first alone */
    bool is_rewrite;   /* the second model was made from the first */
    bool is_part;      /* so that equal names of inner values mean nothing */
} orw_verifier;

/* How many items the second model takes where the first takes one. */
typedef struct orw_batch {
    size_t size;   /* 0 if there is no such axis */
    bool is_fixed; /* it takes no other number */
} orw_batch;

typedef struct orw_singles {
    orw_data *outputs; /* of each run */
    size_t count;
    orw_data inputs; /* of all runs, as one batch */
} orw_singles;

orw_batch orw_find_batch(const orw_verifier *verifier);
/* Makes each scalar a list of one, since a batch gives a list in its place. */
void orw_lift_scalars(orw_arena *arena, orw_data *outputs);
/* Runs the first model on variations of its latest inputs. Returns false if it does not accept them. */
bool orw_run_singly(orw_verifier *verifier, orw_singles *out, size_t count);
void orw_compare_singles(orw_difference *difference, const orw_verifier *verifier, const orw_singles *singles,
                         const orw_datum *actual);

/* Runs both models again with their common inner values as outputs. Empty if that fails. */
orw_layers orw_compare_layers(const orw_verifier *verifier);

/* Once the runs are over: the first if they differ, and the second if they agree. */
void orw_report_mismatch(const orw_verifier *verifier);
void orw_warn_of_blind_spots(const orw_verifier *verifier);

#endif

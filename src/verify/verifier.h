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
    bool differs;
    bool is_rewrite; /* the second model was made from the first */
    bool is_part;    /* so that equal names of inner values mean nothing */
} orw_verifier;

/* Once the runs are over: the first if they differ, and the second if they agree. */
void orw_report_mismatch(const orw_verifier *verifier);
void orw_warn_of_blind_spots(const orw_verifier *verifier);

#endif

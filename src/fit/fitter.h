/* The state of one search, which the files of this folder share. */
#ifndef ORW_FIT_FITTER_H
#define ORW_FIT_FITTER_H

#include "fit/fit.h"
#include "fit/subject.h"

/* The model as some lessons make it, and what the runner made of that. */
typedef struct orw_attempt {
    orw_arena *arena;
    orw_lessons lessons;
    orw_model *model; /* NULL if the lessons cannot be applied */
    uint64_t digest;
    orw_ruling ruling;
    const orw_sample *sample; /* on which it failed */
} orw_attempt;

typedef struct orw_fitter {
    orw_context *context;
    orw_arena *arena;
    const orw_fitting *fitting;
    orw_bench bench;
    orw_model *original;
    const char *path; /* of the original, with its random nodes stilled */
    ORW_VEC(orw_sample) samples;
    orw_lessons opening; /* what the reference needs in order to run the model */
    orw_map attempts;    /* by digest: each earlier orw_attempt, without its model */
    orw_map probes;      /* by form: the orw_ruling on a node alone */
    orw_map operators;   /* by name: those of which some form ran */
} orw_fitter;

/* attempt.c */

/* Opens the runner, and has the reference run the model. With `needs_reference` false, that may fail. */
orw_status orw_fitter_open(orw_fitter *out, orw_context *context, orw_model *model, const orw_fitting *fitting,
                           bool needs_reference);
/* Rewrites a model silently, and tells whether that succeeded. */
bool orw_fitter_rewrite(const orw_fitter *fitter, orw_model *model, const orw_lessons *lessons);
/* Applies the lessons to a copy of the original and tries that, unless the same model was tried before. */
orw_status orw_attempt_make(orw_attempt *out, orw_fitter *fitter, orw_lessons lessons);
/* Whether the reference, too, gets the original's results from it. */
orw_status orw_attempt_verify(const orw_fitter *fitter, const orw_attempt *attempt);
/* "Conv and Add", for a message. */
const char *orw_describe_nodes(orw_arena *arena, orw_nodes nodes);

/* diagnose.c */

/* The highest opset, up to the model's, at which the runner gets a trivial model right. 0 if there is none. */
orw_status orw_find_highest_opset(int64_t *out, orw_fitter *fitter);
/* Tries one node of each form alone, and denies those that fail. With `only_named`, only of the operators that the
 * runner's complaint names. */
orw_status orw_probe_nodes(orw_lessons *lessons, orw_fitter *fitter, orw_fit_subject *subject, const orw_ruling *whole,
                           bool only_named);
/* Denies the forms in a failing piece whose replacement mends it, or else all of them. */
orw_status orw_mend_piece(orw_lessons *lessons, orw_fitter *fitter, const orw_fit_subject *subject,
                          const orw_piece *piece, const orw_ruling *ruling);

#endif

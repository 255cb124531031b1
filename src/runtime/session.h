/* A model loaded into ONNX Runtime, with the runtime's own rewrites turned off. */
#ifndef ORW_RUNTIME_SESSION_H
#define ORW_RUNTIME_SESSION_H

#include "runtime/inputs.h"

typedef struct orw_session orw_session;

/* Loads a copy of the model, in which hooks are served, random operators are seeded and float16 really rounds. The
 * names in `exposed` (or NULL) are values of the main graph that become further outputs. The session lasts as long as
 * the arena. */
orw_status orw_session_open(orw_session **out, orw_arena *arena, orw_model *model, const orw_strings *exposed,
                            const orw_run_options *options, orw_diags *diags);

/* The model as it is now, written to a temporary folder and read back. The copy lasts as long as the arena. */
orw_status orw_temporary_copy(orw_model **out, orw_arena *arena, orw_model *model, orw_diags *diags);

/* Passes on the errors of work on such a copy, whose notes are of no interest. Both lists must have one arena. */
void orw_keep_errors(orw_diags *diags, const orw_diags *from);

typedef struct orw_outcome {
    orw_data inputs, outputs;
    bool keeps_hooked; /* set by the caller */
    orw_data hooked;   /* in the order seen, also of a run that failed */
} orw_outcome;

/* Runs on `outcome->inputs`. Returns NULL, or why it failed. */
const char *orw_session_run(orw_session *session, orw_arena *arena, orw_outcome *outcome);

/* Runs on made-up inputs, trying recipes until the model accepts one, which is left in `recipe`. */
orw_status orw_session_try(orw_session *session, orw_arena *arena, const orw_demands *demands, orw_outcome *outcome,
                           orw_recipe *recipe, orw_diags *diags);

/* The first node that draws random numbers, or NULL. */
const orw_node *orw_first_drawing_node(const orw_model *model);

#endif

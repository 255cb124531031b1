/* Rewriting a model until a runner gets it right, and shrinking one that it gets wrong. */
#ifndef ORW_FIT_FIT_H
#define ORW_FIT_FIT_H

#include "fit/lessons.h"
#include "fit/runner.h"

typedef struct orw_fitting {
    orw_runner_options runner;
    orw_run_options reference;
    orw_workshop workshop;
    bool may_fix_shapes;
    const char *target_path;  /* where to save what was learnt; may be NULL */
    const char *failure_path; /* where to save a small model that still fails; NULL: a failure writes nothing */
} orw_fitting;

/* Refuses, and leaves the model as it was, if nothing makes the runner get it right. */
orw_status orw_fit(orw_context *context, orw_model *model, const orw_fitting *fitting);
/* Cuts the model down to a few nodes that fail as it does, and adds their inputs to the side files if `inputs_path` is
 * not NULL. Refuses a model that does not fail. */
orw_status orw_fit_reduce(orw_context *context, orw_model *model, const orw_fitting *fitting, const char *inputs_path);
/* "piece.inputs.npz" for "piece.onnx". */
const char *orw_inputs_path(orw_arena *arena, const char *model_path);

#endif

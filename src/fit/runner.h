/* Runners: programs that run a model on some runtime, and whose every failure is a ruling on the model. */
#ifndef ORW_FIT_RUNNER_H
#define ORW_FIT_RUNNER_H

#include "fit/files.h"
#include "fit/ruling.h"

typedef enum orw_protocol {
    ORW_ONCE,   /* is started for each model, with the three paths as arguments */
    ORW_WORKER, /* stays, and reads the three paths from each line of its input */
    ORW_CHECK   /* gets only the model, and rules by its exit code */
} orw_protocol;

typedef struct orw_runner_options {
    const char *command; /* or the name of an adapter */
    orw_protocol protocol;
    double seconds; /* for one model */
} orw_runner_options;

typedef struct orw_runner orw_runner;

/* A model's inputs, and the outputs that the reference gives for them. */
typedef struct orw_sample {
    orw_data inputs, expected;
} orw_sample;

/* It lasts as long as the arena. */
orw_status orw_runner_open(orw_runner **out, orw_arena *arena, const orw_runner_options *options, orw_diags *diags);
/* Fails only if the runner cannot be started or its files cannot be written. The ruling lasts as long as the runner. */
orw_status orw_runner_try(orw_ruling *out, orw_runner *runner, orw_model *model, const orw_sample *sample,
                          orw_leeway leeway);
size_t orw_runner_trials(const orw_runner *runner);

#endif

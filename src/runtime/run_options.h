/* How to run models, from the flags of `run` and `verify`. */
#ifndef ORW_RUNTIME_RUN_OPTIONS_H
#define ORW_RUNTIME_RUN_OPTIONS_H

#include "base/map.h"
#include "base/options.h"
#include "runtime/datum.h"
#include "runtime/magnitudes.h"

typedef struct orw_run_options {
    orw_runtime *runtime;
    uint64_t seed;
    orw_data inputs;            /* those that the user gave */
    const char *archive;        /* that of --inputs, or NULL */
    orw_strings dim_names;      /* of the symbolic sizes that the user gave */
    orw_map dims;               /* an int64_t for each */
    orw_strings libraries;      /* of custom operators */
    double rtol, atol;          /* negative: by type */
    int threads;                /* 0: the runtime's choice */
    bool is_for_rewritten;      /* the model goes by the path of its original, so messages must tell the two apart */
    orw_magnitudes *magnitudes; /* if set, each run adds its inputs and inner values */
    bool lists_layers;          /* a comparison also measures each inner value that both models have */
} orw_run_options;

/* Reads seed, input, inputs, dim, ops-library, rtol, atol and layers, and opens the runtime. */
orw_status orw_run_options_read(orw_run_options *out, orw_arena *arena, const orw_options *flags, orw_diags *diags);

#endif

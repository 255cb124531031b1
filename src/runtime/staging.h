/* The file that the runtime loads for a model. Private to runtime/. */
#ifndef ORW_RUNTIME_STAGING_H
#define ORW_RUNTIME_STAGING_H

#include "runtime/run_options.h"
#include "runtime/watch.h"

typedef struct orw_staged_model {
    orw_watcher *watcher; /* set by the caller; it takes over the hooks */
    const char *path;     /* the file lasts as long as the scratch arena */
    orw_strings outputs;  /* in the watcher's arena */
} orw_staged_model;

/* Writes a copy of the model with the edits that orw_session_open() describes. */
orw_status orw_stage_model(orw_staged_model *staged, orw_arena *scratch, orw_model *model, const orw_strings *exposed,
                           const orw_run_options *options, orw_diags *diags);

#endif

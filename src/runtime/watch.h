/* Serves hooks without Python: each hooked value passes through an operator of ours, which keeps a copy. */
#ifndef ORW_RUNTIME_WATCH_H
#define ORW_RUNTIME_WATCH_H

#include "ir/model.h"
#include "runtime/datum.h"
#include "runtime/magnitudes.h"

typedef struct orw_watcher {
    orw_ort_operator op; /* first, since it is all that the runtime hands back */
    orw_runtime *runtime;
    orw_arena *arena;
    orw_magnitudes *magnitudes; /* or NULL */
    bool is_in_function;        /* some watch is */
    ORW_VEC(struct orw_watch *) watches;
    /* For the current run. */
    orw_arena *seen_arena;
    orw_data *seen; /* NULL: values only pass through */
    orw_status status;
} orw_watcher;

/* The results of nodes that the magnitudes take, and a watch for each of them. Needs the types of orw_type_bodies(). */
orw_values orw_values_to_measure(const orw_watcher *watcher, const orw_model *model);
void orw_watch_values(orw_watcher *watcher, const orw_values *values);
/* Comes last. Replaces each hook by one node for each of its values. With one input, a node needs no declared type. */
orw_status orw_watch_hooks(orw_watcher *watcher, orw_model *model, orw_diags *diags);
/* Adds the operator to a session's options. Returns false if the runtime complains. */
bool orw_watcher_register(orw_watcher *watcher, orw_ort options);
/* Before each run. Afterwards, `status` tells whether every value passed. */
void orw_watcher_start(orw_watcher *watcher, orw_arena *arena, orw_data *seen);

#endif

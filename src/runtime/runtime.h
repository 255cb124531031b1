/* ONNX Runtime, loaded when it is first needed. */
#ifndef ORW_RUNTIME_RUNTIME_H
#define ORW_RUNTIME_RUNTIME_H

#include "base/diag.h"
#include "runtime/ort_api.h"

typedef struct orw_runtime {
    orw_ort_api api;
    orw_ort env, allocator;
    const char *version;
    char complaint[1024]; /* about the last call that failed */
} orw_runtime;

/* It lasts as long as the arena. Without a usable library, the error says how to get one.
 * To keep its telemetry off from the start, the program sets ORT_DISABLE_TELEMETRY first. */
orw_status orw_runtime_open(orw_runtime **out, orw_arena *arena, orw_diags *diags);

/* Takes the status of a call, and tells whether it succeeded. */
bool orw_runtime_ok(orw_runtime *runtime, orw_ort status);
#define ORW_ORT(runtime, function, ...) orw_runtime_ok((runtime), (runtime)->api.function(__VA_ARGS__))

/* Room for `count` of the runtime's objects. Those that it holds when the arena goes are released. */
orw_ort *orw_runtime_hold(orw_arena *arena, size_t count, void (*release)(orw_ort object));

/* The files and names to try loading, best first. */
orw_strings orw_runtime_candidates(orw_arena *arena);

#endif

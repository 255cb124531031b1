/* Loads ONNX Runtime and takes the functions that we need from its table. */
#include "runtime/runtime.h"

#include "os/programs.h"
#include "os/signals.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct holder {
    orw_ort *objects;
    size_t count;
    void (*release)(orw_ort object);
} holder;

static void release_held(void *resource)
{
    const holder *held = resource;
    for (size_t i = 0; i < held->count; i++) {
        if (held->objects[i]) {
            held->release(held->objects[i]);
        }
    }
}

orw_ort *orw_runtime_hold(orw_arena *arena, size_t count, void (*release)(orw_ort object))
{
    holder *held = ORW_NEW(arena, holder);
    *held = (holder){ORW_ARRAY(arena, orw_ort, count), count, release};
    orw_arena_defer(arena, release_held, held);
    return held->objects;
}

/* From the closing parenthesis of a signature, skips what may follow: " const" and " [with T = float]". */
static const char *after_signature(const char *close)
{
    const char *end = close + 1;
    if (strncmp(end, " const ", strlen(" const ")) == 0) {
        end += strlen(" const");
    }
    const char *bracket = strstr(end, "] ");
    return bracket && strncmp(end, " [with ", strlen(" [with ")) == 0 ? bracket + 1 : end;
}

/* From the space before a word, or from the end of the text. */
static const char *after_word(const char *space)
{
    return *space ? space + 1 + strcspn(space + 1, " ") : space;
}

static bool occurs_before(const char *text, const char *end, const char *part)
{
    const char *found = strstr(text, part);
    return found && found < end;
}

/* Skips "file.cc:12 function " or "file.h:12 type space::function(parameters) ", if the text starts so. */
static const char *after_source_place(const char *text)
{
    const char *end = text + strcspn(text, " ");
    if (!*end || !(occurs_before(text, end, ".cc:") || occurs_before(text, end, ".h:"))) {
        return text;
    }
    const char *close = strstr(end, ") ");
    if (close && occurs_before(end, after_word(after_word(end)), "::")) {
        return after_signature(close);
    }
    return after_word(end);
}

/* On one line, without the temporary file's name and the places in the runtime's source, which tell a user nothing. */
static void keep_complaint(orw_runtime *runtime, const char *text)
{
    static const char after_path[] = ".onnx failed:";
    size_t size = 0;
    const char *path_end = strstr(text, after_path);
    if (path_end) {
        text = path_end + strlen(after_path);
    }
    while (*text && size + 1 < sizeof runtime->complaint) {
        text = after_source_place(text);
        size_t word = strcspn(text, " \n");
        if (word > 0) {
            size += (size_t)snprintf(runtime->complaint + size, sizeof runtime->complaint - size, "%s%.*s",
                                     size ? " " : "", (int)word, text);
        }
        text += word + (text[word] != '\0');
    }
    if (size > 0 && size < sizeof runtime->complaint && runtime->complaint[size - 1] == '.') {
        runtime->complaint[size - 1] = '\0';
    }
}

bool orw_runtime_ok(orw_runtime *runtime, orw_ort status)
{
    if (status) {
        runtime->complaint[0] = '\0';
        keep_complaint(runtime, runtime->api.GetErrorMessage(status));
        runtime->api.ReleaseStatus(status);
    }
    return !status;
}

static void take_slots(orw_ort_api *api, const char *table, const char *version)
{
#define TAKE(slot, name, result, parameters) \
    memcpy((void *)&api->name, table + (slot) * sizeof api->Run, sizeof api->Run);
    ORW_ORT_SLOTS(TAKE)
    if (strncmp(version, "1.14.", strlen("1.14.")) != 0) {
        ORW_ORT_LATER_SLOTS(TAKE)
    }
#undef TAKE
}

/* Returns the problem, or NULL. The library is never closed: it leaves destructors behind that run at exit. */
static const char *load(orw_runtime *runtime, orw_arena *arena, const char *path)
{
    void *symbol = NULL;
    const char *problem = orw_load_symbol(&symbol, arena, path, "OrtGetApiBase");
    if (problem) {
        return problem;
    }
    if (!symbol) {
        return orw_format(arena, "%s is not ONNX Runtime", path);
    }
    const orw_ort_base *(*get_base)(void);
    memcpy((void *)&get_base, (const void *)&symbol, sizeof symbol);
    const char *table = get_base()->GetApi(ORW_ORT_API_VERSION);
    runtime->version = get_base()->GetVersionString();
    if (!table) {
        return orw_format(arena, "%s is version %s, and 1.%d is needed", path, runtime->version, ORW_ORT_API_VERSION);
    }
    take_slots(&runtime->api, table, runtime->version);
    return NULL;
}

static orw_status report_missing(orw_diags *diags, const char *problem)
{
    const char *message = "this needs ONNX Runtime, which was not found";
    if (problem) {
        message = orw_format(diags->arena, "cannot load ONNX Runtime: %s", problem);
    }
    orw_diag *diag = orw_error(diags, "no-runtime", NULL, "%s", message);
    orw_diag_help(diag, "install it with `pip install onnxruntime` or `conda install -c conda-forge onnxruntime-cpp`, "
                        "or set ONNXRW_ORT_LIBRARY to the path of its shared library");
    return ORW_FAILED;
}

static orw_status find_library(orw_runtime *runtime, orw_arena *arena, orw_diags *diags)
{
    const char *chosen = getenv("ONNXRW_ORT_LIBRARY");
    if (chosen && *chosen) {
        const char *problem = load(runtime, arena, chosen);
        if (problem) {
            return report_missing(diags, orw_format(arena, "%s (from ONNXRW_ORT_LIBRARY)", problem));
        }
        return ORW_OK;
    }
    const char *first_problem = NULL;
    orw_strings candidates = orw_runtime_candidates(arena);
    for (size_t i = 0; i < candidates.count; i++) {
        const char *problem = load(runtime, arena, candidates.items[i]);
        if (!problem) {
            return ORW_OK;
        }
        if (!first_problem && strchr(candidates.items[i], '/')) {
            first_problem = problem;
        }
    }
    return report_missing(diags, first_problem);
}

static orw_status start(orw_runtime *runtime, orw_arena *arena, orw_diags *diags)
{
    ORW_TRY(find_library(runtime, arena, diags));
    orw_ort *env = orw_runtime_hold(arena, 1, runtime->api.ReleaseEnv);
    if (!ORW_ORT(runtime, CreateEnv, ORW_ORT_LOG_FATAL, "onnxrw", env) ||
        !ORW_ORT(runtime, DisableTelemetryEvents, *env) ||
        !ORW_ORT(runtime, GetAllocatorWithDefaultOptions, &runtime->allocator)) {
        return report_missing(diags, runtime->complaint);
    }
    runtime->env = *env;
    return ORW_OK;
}

/* The runtime's threads inherit the held signals, so that none of them takes one that a writer is holding back. */
orw_status orw_runtime_open(orw_runtime **out, orw_arena *arena, orw_diags *diags)
{
    *out = ORW_NEW(arena, orw_runtime);
    orw_arena *starting = orw_arena_new(arena);
    orw_hold_signals(starting);
    orw_status status = start(*out, arena, diags);
    orw_arena_free(starting);
    return status;
}

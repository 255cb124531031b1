/* The public API: lists of diagnostics, and the version. */
#include "onnxrw/onnxrw.h"

#include "base/diag.h"

#include <stdlib.h>

const char *orw_version(void)
{
    return ORW_VERSION;
}

orw_diags *orw_diags_new(void)
{
    orw_diags *diags = calloc(1, sizeof *diags);
    if (diags) {
        diags->arena = orw_arena_root();
    }
    if (diags && !diags->arena) {
        free(diags);
        return NULL;
    }
    return diags;
}

void orw_diags_free(orw_diags *diags)
{
    if (diags) {
        orw_arena_free(diags->arena);
        free(diags);
    }
}

size_t orw_diags_count(const orw_diags *diags)
{
    return diags->list.count;
}

orw_diagnostic orw_diags_get(const orw_diags *diags, size_t index)
{
    const orw_diag *diag = diags->list.items[index];
    return (orw_diagnostic){
        .severity = diag->severity,
        .code = diag->code,
        .file = diag->file,
        .place = diag->place,
        .message = diag->message,
        .help = diag->help,
        .line = diag->line,
        .column = diag->column,
        .repeats = diag->repeats,
    };
}

/* Collecting diagnostics. */
#include "base/diag.h"

enum {
    LONGEST_EXCERPT = 400
};

orw_diag *orw_vreport(orw_diags *diags, orw_severity severity, const char *code, const char *file, const char *pattern,
                      va_list arguments)
{
    orw_diag *diag = ORW_NEW(diags->arena, orw_diag);
    diag->arena = diags->arena;
    diag->severity = severity;
    diag->code = orw_strdup(diags->arena, code);
    diag->file = orw_strdup(diags->arena, file);
    diag->message = orw_vformat(diags->arena, pattern, arguments);
    ORW_PUSH(diags->arena, &diags->list, diag);
    diags->errors += severity == ORW_ERROR;
    diags->warnings += severity == ORW_WARNING;
    return diag;
}

orw_diag *orw_error(orw_diags *diags, const char *code, const char *file, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    orw_diag *diag = orw_vreport(diags, ORW_ERROR, code, file, pattern, arguments);
    va_end(arguments);
    return diag;
}

orw_diag *orw_warning(orw_diags *diags, const char *code, const char *file, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    orw_diag *diag = orw_vreport(diags, ORW_WARNING, code, file, pattern, arguments);
    va_end(arguments);
    return diag;
}

orw_diag *orw_note(orw_diags *diags, const char *speaker, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    orw_diag *diag = orw_vreport(diags, ORW_NOTE, speaker, NULL, pattern, arguments);
    va_end(arguments);
    return diag;
}

void orw_diag_help(orw_diag *diag, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    diag->help = orw_vformat(diag->arena, pattern, arguments);
    va_end(arguments);
}

void orw_diag_suggest(orw_diag *diag, const char *name)
{
    if (name) {
        orw_diag_help(diag, "did you mean '%s'?", name);
    }
}

static bool ends_line(orw_bytes text, size_t i)
{
    return text.data[i] == '\n' || (text.data[i] == '\r' && (i + 1 == text.size || text.data[i + 1] != '\n'));
}

void orw_diag_locate(orw_diag *diag, orw_bytes text, size_t offset)
{
    size_t start = 0;
    diag->line = 1;
    diag->column = 1;
    for (size_t i = 0; i < offset && i < text.size; i++) {
        if (ends_line(text, i)) {
            diag->line++;
            diag->column = 1;
            start = i + 1;
        } else if (((unsigned char)text.data[i] & 0xc0) != 0x80) {
            diag->column++;
        }
    }
    size_t end = start;
    while (end < text.size && text.data[end] != '\n' && text.data[end] != '\r') {
        end++;
    }
    if (end > start && end - start <= LONGEST_EXCERPT) {
        diag->excerpt = orw_strndup(diag->arena, text.data + start, end - start);
    }
}

void orw_progress(const orw_diags *diags, const char *work, uint64_t done, uint64_t total)
{
    if (diags->progress) {
        diags->progress(diags->progress_context, work, done, total);
    }
}

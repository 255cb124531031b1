/* Diagnostics: what the library has to say, collected as data for the caller to render.
 *
 * Text is stored raw and escaped when rendered. A message starts in lower case and has no final stop. */
#ifndef ORW_BASE_DIAG_H
#define ORW_BASE_DIAG_H

#include "base/vec.h"

typedef struct orw_diag {
    orw_severity severity;
    const char *code;    /* stable, in kebab case; for a note, the rule or command that speaks. May be NULL */
    const char *file;    /* may be NULL */
    const char *place;   /* the path to a node, which is the subject of `message`. May be NULL */
    const char *message; /* the problem */
    const char *help;    /* the way out. May be NULL */
    size_t line, column; /* from 1, in characters; 0 if the file is not text */
    const char *excerpt; /* the text of that line. May be NULL */
    size_t repeats;      /* further places with the same problem */
    orw_arena *arena;
} orw_diag;

typedef struct orw_diags {
    orw_arena *arena;
    ORW_VEC(orw_diag *) list;
    size_t errors, warnings;
    /* Told of long work, if set. `done == total` ends it. */
    void (*progress)(void *closure, const char *work, uint64_t done, uint64_t total);
    void *progress_context;
} orw_diags;

/* Each adds a diagnostic, copying its text, and returns it for more detail. */
orw_diag *orw_error(orw_diags *diags, const char *code, const char *file, const char *pattern, ...) ORW_PRINTF(4, 5);
orw_diag *orw_warning(orw_diags *diags, const char *code, const char *file, const char *pattern, ...) ORW_PRINTF(4, 5);
orw_diag *orw_note(orw_diags *diags, const char *speaker, const char *pattern, ...) ORW_PRINTF(3, 4);
orw_diag *orw_vreport(orw_diags *diags, orw_severity severity, const char *code, const char *file, const char *pattern,
                      va_list arguments) ORW_PRINTF(5, 0);

void orw_diag_help(orw_diag *diag, const char *pattern, ...) ORW_PRINTF(2, 3);
/* Sets the help to "did you mean ...?" unless `name` is NULL. */
void orw_diag_suggest(orw_diag *diag, const char *name);
/* Sets the line, column and excerpt from a byte offset into the file's text. */
void orw_diag_locate(orw_diag *diag, orw_bytes text, size_t offset);

void orw_progress(const orw_diags *diags, const char *work, uint64_t done, uint64_t total);

/* Returns from the caller unless the status is ORW_OK. */
#define ORW_TRY(call) \
    do { \
        orw_status orw_try_status = (call); \
        if (orw_try_status != ORW_OK) { \
            return orw_try_status; \
        } \
    } while (0)

#endif

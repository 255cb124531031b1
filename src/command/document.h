/* Output that has a language of its own, and which `--format json` wraps in an object. */
#ifndef ORW_COMMAND_DOCUMENT_H
#define ORW_COMMAND_DOCUMENT_H

#include "base/json.h"
#include "command/command.h"

/* Where to write the document. */
static inline orw_buffer *orw_document_start(const orw_job *job)
{
    orw_arena *arena = job->context->arena;
    if (job->format != ORW_FORMAT_JSON) {
        return job->out;
    }
    return orw_copy(arena, &(orw_buffer){.arena = arena}, sizeof(orw_buffer));
}

static inline void orw_document_end(const orw_job *job, const orw_buffer *document, const char *key)
{
    if (document != job->out) {
        orw_json json = {.out = job->out};
        orw_json_object(&json, NULL, ORW_JSON_INLINE);
        orw_json_string(&json, key, orw_buffer_text(document));
        orw_json_end(&json);
    }
}

#endif

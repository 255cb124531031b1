/* Output that has a language of its own, and which `--format json` wraps in an object. */
#ifndef ORW_COMMAND_DOCUMENT_H
#define ORW_COMMAND_DOCUMENT_H

#include "base/escape.h"
#include "command/command.h"

/* Where to write the document. */
static inline orw_buffer *orw_document_start(const orw_job *job)
{
    orw_arena *arena = job->context->arena;
    return job->format == ORW_FORMAT_JSON ? orw_copy(arena, &(orw_buffer){.arena = arena}, sizeof(orw_buffer))
                                          : job->out;
}

static inline void orw_document_end(const orw_job *job, const orw_buffer *document, const char *key)
{
    if (document != job->out) {
        orw_buffer_printf(job->out, "{\"%s\": ", key);
        orw_put_json(job->out, orw_buffer_text(document));
        orw_buffer_put(job->out, "}\n");
    }
}

#endif

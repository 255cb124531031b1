/* From what the user names as a runner to the words that start it. */
#ifndef ORW_FIT_INVOCATION_H
#define ORW_FIT_INVOCATION_H

#include "base/diag.h"

/* Whether it is the name of a built-in runner. */
bool orw_is_adapter(const char *name);
/* Writes the adapters into `folder`, and gives the words that start this one as a worker. */
orw_status orw_adapter_words(orw_strings *out, orw_arena *arena, const char *name, const char *folder,
                             orw_diags *diags);
/* Splits a command at blanks outside quotes. It runs in another folder, so paths in it are made absolute. */
orw_status orw_command_words(orw_strings *out, orw_arena *arena, const char *command, orw_diags *diags);

/* fit/adapters.py, which the build embeds. */
extern const orw_bytes orw_adapters_source;

#endif

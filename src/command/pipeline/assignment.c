/* Splitting LEFT=RIGHT flags. */
#include "command/pipeline/assignment.h"

#include <string.h>

orw_status orw_job_bad_assignment(const orw_job *job, const orw_flag *flag, orw_assignment pair, const char *help)
{
    const char *given = pair.left;
    if (pair.right) {
        given = orw_format(job->context->arena, "%s=%s", pair.left, pair.right);
    }
    orw_diag *diag =
        orw_error(job->context->diags, "usage", NULL, "--%s takes %s, not '%s'", flag->name, flag->argument, given);
    if (help) {
        orw_diag_help(diag, "%s", help);
    }
    return ORW_FAILED;
}

orw_status orw_job_assignments(orw_assignments *out, const orw_job *job, const orw_flag *flag)
{
    orw_arena *arena = job->context->arena;
    orw_strings values = orw_options_all(arena, &job->options, flag->name);
    *out = (orw_assignments){0};
    for (size_t i = 0; i < values.count; i++) {
        const char *text = values.items[i];
        const char *equals = strchr(text, '=');
        if (!equals || equals == text) {
            return orw_job_bad_assignment(job, flag, (orw_assignment){text, NULL}, NULL);
        }
        ORW_PUSH(arena, out, (orw_assignment){orw_strndup(arena, text, (size_t)(equals - text)), equals + 1});
    }
    return ORW_OK;
}

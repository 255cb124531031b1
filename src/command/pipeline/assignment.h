/* Flags whose value is LEFT=RIGHT. */
#ifndef ORW_COMMAND_PIPELINE_ASSIGNMENT_H
#define ORW_COMMAND_PIPELINE_ASSIGNMENT_H

#include "command/command.h"

typedef struct orw_assignment {
    const char *left, *right;
} orw_assignment;

typedef ORW_VEC(orw_assignment) orw_assignments;

/* Splits each value of the flag at its first `=`. Fails if there is none, or nothing before it. */
orw_status orw_job_assignments(orw_assignments *out, const orw_job *job, const orw_flag *flag);
/* Reports a value that does not have the flag's form, and fails. */
orw_status orw_job_bad_assignment(const orw_job *job, const orw_flag *flag, orw_assignment pair, const char *help);

#endif

/* A rewriting command line that names several models or a folder, as one command line for each model. */
#ifndef ORW_COMMAND_LINE_TASKS_H
#define ORW_COMMAND_LINE_TASKS_H

#include "command/line/arguments.h"

typedef struct orw_task {
    const char *input, *output;
} orw_task;

typedef ORW_VEC(orw_task) orw_tasks;

/* Finds the models, gives each an output of its own, and makes the folders for those. Fails if one cannot be written.
 */
orw_status orw_plan_tasks(orw_tasks *out, orw_context *context, const orw_command_line *line);
orw_command_line orw_task_line(orw_arena *arena, const orw_command_line *line, orw_task task);

#endif

/* Rewriting many models, each in a process of its own. */
#ifndef ORW_CLI_MANY_H
#define ORW_CLI_MANY_H

#include "cli/console.h"
#include "command/line/tasks.h"

/* Runs in a worker: does the task, prints all that it has to say, and returns the exit code. */
typedef int orw_task_runner(void *closure, orw_task task, bool is_alone);

/* Passes on what the workers print, in the order of the models. Returns the worst of their statuses. */
orw_status orw_rewrite_many(orw_context *context, const orw_command_line *line, orw_console *console,
                            orw_task_runner *run, void *closure);

#endif

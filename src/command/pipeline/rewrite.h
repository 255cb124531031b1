/* The stages around every rewrite, which the program and the public API share. */
#ifndef ORW_COMMAND_PIPELINE_REWRITE_H
#define ORW_COMMAND_PIPELINE_REWRITE_H

#include "command/command.h"

/* Sorts the model and checks its structure, calls `edit`, and then puts the names and the imports right. */
orw_status orw_edit_model(orw_context *context, orw_model *model, orw_status (*edit)(void *closure, orw_model *model),
                          void *closure);

/* Checks a model that is about to be written. Passes on its errors, as warnings if `force`, and counts its warnings
 * in one note. Returns whether it is valid. */
bool orw_result_is_valid(orw_context *context, orw_model *model, bool force);

/* Does all of a rewriting command, from loading the job's last operand to writing. `shared` holds the flags of every
 * rewriting command, and `output` is where the result goes. The job's `out` takes the diff. */
orw_status orw_run_rewrite(const orw_command *command, orw_job *job, const orw_options *shared, const char *output);

#endif

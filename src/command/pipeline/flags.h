/* Checking options against a command's flags, for the command line and for a step's `with`. */
#ifndef ORW_COMMAND_PIPELINE_FLAGS_H
#define ORW_COMMAND_PIPELINE_FLAGS_H

#include "command/command.h"

/* `flags` may be NULL. Returns NULL if none has this long name. */
const orw_flag *orw_flag_find(const orw_flag *flags, const char *name);

/* The words of an argument such as "inputs|outputs". Empty for an argument that takes any value. */
orw_strings orw_flag_choices(orw_arena *arena, const orw_flag *flag);

/* Adds the value to `options` and returns NULL, or reports why the flag does not take it and returns that
 * diagnostic for the caller to place. `label` is the flag as the user wrote it. */
orw_diag *orw_flag_set(orw_context *context, orw_options *options, const orw_flag *flag, const char *label,
                       const char *value);

/* The same for one key of a step's `with`, which must be one of the command's own flags. */
orw_diag *orw_command_set(orw_context *context, orw_options *options, const orw_command *command, orw_option option);

#endif

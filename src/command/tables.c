/* The tables of commands and of actions. */
#include "command/command.h"

#include "pass/batch/batch.h"
#include "pass/hook/hook.h"
#include "pass/inline/inline.h"
#include "pass/tap.h"

#include <string.h>

/* Each is defined in a file of this folder. */
extern const orw_command orw_command_apply;
extern const orw_command orw_command_check;
extern const orw_command orw_command_compose;
extern const orw_command orw_command_convert;
extern const orw_command orw_command_diff;
extern const orw_command orw_command_dot;
extern const orw_command orw_command_edit;
extern const orw_command orw_command_extract;
extern const orw_command orw_command_find_pattern;
extern const orw_command orw_command_fit;
extern const orw_command orw_command_grad;
extern const orw_command orw_command_hook;
extern const orw_command orw_command_info;
extern const orw_command orw_command_inline_functions;
extern const orw_command orw_command_outline;
extern const orw_command orw_command_print;
extern const orw_command orw_command_reduce;
extern const orw_command orw_command_retype;
extern const orw_command orw_command_rules;
extern const orw_command orw_command_run;
extern const orw_command orw_command_simplify;
extern const orw_command orw_command_tap;
extern const orw_command orw_command_verify;
extern const orw_command orw_command_weights;

/* clang-format off */
const orw_command *const orw_commands[] = {
    &orw_command_apply,
    &orw_command_check,
    &orw_command_compose,
    &orw_command_convert,
    &orw_command_diff,
    &orw_command_dot,
    &orw_command_edit,
    &orw_command_extract,
    &orw_command_find_pattern,
    &orw_command_fit,
    &orw_command_grad,
    &orw_command_hook,
    &orw_command_info,
    &orw_command_inline_functions,
    &orw_command_outline,
    &orw_command_print,
    &orw_command_reduce,
    &orw_command_retype,
    &orw_command_rules,
    &orw_command_run,
    &orw_command_simplify,
    &orw_command_tap,
    &orw_command_verify,
    &orw_command_weights,
    NULL,
};
/* clang-format on */

const orw_action *const orw_actions[] = {&orw_action_batch, &orw_action_hook, &orw_action_inline, &orw_action_tap,
                                         NULL};

const orw_command *orw_command_find(const char *name)
{
    const orw_command *const *command = orw_commands;
    while (*command && strcmp((*command)->name, name) != 0) {
        command++;
    }
    return *command;
}

/* The tables of commands and of actions. */
#include "pipeline/command.h"

#include "symbols.h"

#include <string.h>

#define DECLARE_COMMAND(name) extern const orw_command name;
#define DECLARE_ACTION(name) extern const orw_action name;
#define ROW(name) &name,

EACH_orw_command(DECLARE_COMMAND) EACH_orw_action(DECLARE_ACTION)

    const orw_command *const orw_commands[] = {EACH_orw_command(ROW) NULL};
const orw_action *const orw_actions[] = {EACH_orw_action(ROW) NULL};

const orw_command *orw_command_find(const char *name)
{
    const orw_command *const *command = orw_commands;
    while (*command && strcmp((*command)->name, name) != 0) {
        command++;
    }
    return *command;
}

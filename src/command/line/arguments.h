/* From the words of a command line to a command and its flags. */
#ifndef ORW_COMMAND_LINE_ARGUMENTS_H
#define ORW_COMMAND_LINE_ARGUMENTS_H

#include "command/command.h"

typedef struct orw_flag_group {
    const char *title;
    const orw_flag *flags;
} orw_flag_group;

extern const orw_flag_group orw_rewriting_flags, orw_general_flags, orw_program_flags;

typedef ORW_VEC(const orw_flag *) orw_flag_list;

/* Every flag that the command takes: its own, and then the shared ones that those do not hide. */
orw_flag_list orw_flags_of(orw_arena *arena, const orw_command *command);

typedef struct orw_command_line {
    const orw_command *command; /* NULL for `onnxrw --version` and the like */
    orw_options own, shared;
    orw_strings operands;
    bool rewrites;
    bool is_for_many;   /* several models, a folder of them, or a folder to write to */
    size_t first_model; /* then, the first operand that is such a model or folder */
} orw_command_line;

/* `words` follows the program's name and ends with NULL. Piped input stands in for a missing model, as "-". */
orw_status orw_parse_arguments(orw_command_line *out, orw_context *context, char *const *words, bool input_is_piped);

/* Reports a mistake in the command line, with a pointer to the help. */
orw_diag *orw_usage_error(orw_context *context, const orw_command *command, const char *pattern, ...) ORW_PRINTF(3, 4);

#endif

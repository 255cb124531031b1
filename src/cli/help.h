/* Everything that is written from the table of commands: the help, the manual and the completions. */
#ifndef ORW_CLI_HELP_H
#define ORW_CLI_HELP_H

#include "command/line/arguments.h"

#define ORW_SUMMARY "rewrite ONNX models by rules"

/* "-o, --output FILE". */
const char *orw_flag_synopsis(orw_arena *arena, const orw_flag *flag);
/* Its help, which also says whether it repeats. */
const char *orw_flag_description(orw_arena *arena, const orw_flag *flag);

/* `command` is NULL for the program's own help. */
void orw_put_help(orw_buffer *out, const orw_command *command);

void orw_put_man_page(orw_buffer *out);
void orw_put_markdown_manual(orw_buffer *out);
void orw_put_json_table(orw_buffer *out);

void orw_put_bash_completions(orw_buffer *out);
void orw_put_zsh_completions(orw_buffer *out);
void orw_put_fish_completions(orw_buffer *out);

#endif

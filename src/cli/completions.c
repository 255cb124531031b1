/* Completion scripts for bash, zsh and fish. */
#include "cli/help.h"
#include "command/pipeline/flags.h"

#include <string.h>

/* With a space between them; empty if the flag takes any value. */
static const char *choices_of(orw_arena *arena, const orw_flag *flag)
{
    orw_strings choices = orw_flag_choices(arena, flag);
    orw_buffer joined = {.arena = arena};
    for (size_t i = 0; i < choices.count; i++) {
        orw_buffer_printf(&joined, "%s%s", i ? " " : "", choices.items[i]);
    }
    return orw_buffer_text(&joined);
}

/* Writes text inside single quotes, with a backslash before each of `special`. All three shells read it alike. */
static void put_quoted(orw_buffer *out, const char *text, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'') {
            orw_buffer_put(out, "'\\''");
        } else if (strchr(special, *text)) {
            orw_buffer_printf(out, "\\%c", *text);
        } else {
            orw_buffer_add(out, text, 1);
        }
    }
}

static void put_bash_case(orw_buffer *out, const orw_command *command)
{
    orw_flag_list flags = orw_flags_of(out->arena, command);
    orw_buffer_printf(out, "    %s)\n        [[ $word == -* ]] && words='", command ? command->name : "-*");
    for (size_t i = 0; i < flags.count; i++) {
        orw_buffer_printf(out, "%s--%s", i ? " " : "", flags.items[i]->name);
    }
    orw_buffer_put(out, "'\n");
    for (size_t i = 0; i < flags.count; i++) {
        const char *choices = choices_of(out->arena, flags.items[i]);
        if (*choices) {
            orw_buffer_printf(out, "        [[ $previous == --%s ]] && words='%s'\n", flags.items[i]->name, choices);
        }
    }
    orw_buffer_put(out, "        ;;\n");
}

void orw_put_bash_completions(orw_buffer *out)
{
    orw_buffer_put(out, "_onnxrw() {\n    local word=$2 previous=$3 words=\n    ((COMP_CWORD == 1)) && words='");
    for (const orw_command *const *command = orw_commands; *command; command++) {
        orw_buffer_printf(out, "%s ", (*command)->name);
    }
    orw_buffer_put(out, "help'\n    case ${COMP_WORDS[1]} in\n");
    for (const orw_command *const *command = orw_commands; *command; command++) {
        put_bash_case(out, *command);
    }
    put_bash_case(out, NULL);
    orw_buffer_put(out, "    esac\n    COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n}\n"
                        "complete -o default -F _onnxrw onnxrw\n");
}

static void put_zsh_flag(orw_buffer *out, const orw_flag *flag, const char *spelling)
{
    const char *choices = choices_of(out->arena, flag);
    orw_buffer_printf(out, " \\\n        '%s%s[", flag->repeats ? "*" : "", spelling);
    put_quoted(out, flag->help, "[]\\");
    orw_buffer_put(out, "]");
    if (*choices) {
        orw_buffer_printf(out, ":%s:(%s)", flag->name, choices);
    } else if (flag->argument) {
        orw_buffer_printf(out, ":%s:%s", flag->name, strstr(flag->argument, "FILE") ? "_files" : " ");
    }
    orw_buffer_put(out, "'");
}

static void put_zsh_arguments(orw_buffer *out, const orw_command *command)
{
    orw_flag_list flags = orw_flags_of(out->arena, command);
    orw_buffer_printf(out, "    _arguments -s -S %s",
                      command ? "'*:model:_files'" : "'1:command:{_describe command jobs}'");
    for (size_t i = 0; i < flags.count; i++) {
        const orw_flag *flag = flags.items[i];
        put_zsh_flag(out, flag, orw_format(out->arena, "--%s%s", flag->name, flag->argument ? "=" : ""));
        if (flag->letter) {
            put_zsh_flag(out, flag, orw_format(out->arena, "-%c%s", flag->letter, flag->argument ? "+" : ""));
        }
    }
    orw_buffer_put(out, "\n");
}

void orw_put_zsh_completions(orw_buffer *out)
{
    orw_buffer_put(out, "#compdef onnxrw\nlocal -a jobs\njobs=(\n");
    for (const orw_command *const *command = orw_commands; *command; command++) {
        orw_buffer_printf(out, "    '%s:", (*command)->name);
        put_quoted(out, (*command)->summary, "");
        orw_buffer_put(out, "'\n");
    }
    orw_buffer_put(out, ")\nif ((CURRENT == 2)) || [[ $words[2] == -* ]]; then\n");
    put_zsh_arguments(out, NULL);
    orw_buffer_put(out, "    return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in\n");
    for (const orw_command *const *command = orw_commands; *command; command++) {
        orw_buffer_printf(out, "%s)\n", (*command)->name);
        put_zsh_arguments(out, *command);
        orw_buffer_put(out, "    ;;\n");
    }
    orw_buffer_put(out, "esac\n");
}

static void put_fish_description(orw_buffer *out, const char *text)
{
    orw_buffer_put(out, " -d '");
    put_quoted(out, text, "\\");
    orw_buffer_put(out, "'\n");
}

static void put_fish_flags(orw_buffer *out, const orw_command *command, const char *condition)
{
    orw_flag_list flags = orw_flags_of(out->arena, command);
    for (size_t i = 0; i < flags.count; i++) {
        const orw_flag *flag = flags.items[i];
        const char *choices = choices_of(out->arena, flag);
        orw_buffer_printf(out, "complete -c onnxrw -n '%s' -l %s", condition, flag->name);
        if (flag->letter) {
            orw_buffer_printf(out, " -s %c", flag->letter);
        }
        if (*choices) {
            orw_buffer_printf(out, " -x -a '%s'", choices);
        } else if (flag->argument) {
            orw_buffer_put(out, strstr(flag->argument, "FILE") ? " -r" : " -x");
        }
        put_fish_description(out, flag->help);
    }
}

void orw_put_fish_completions(orw_buffer *out)
{
    put_fish_flags(out, NULL, "__fish_use_subcommand");
    for (const orw_command *const *command = orw_commands; *command; command++) {
        orw_buffer_printf(out, "complete -c onnxrw -n __fish_use_subcommand -f -a %s", (*command)->name);
        put_fish_description(out, (*command)->summary);
        put_fish_flags(out, *command, orw_format(out->arena, "__fish_seen_subcommand_from %s", (*command)->name));
    }
}

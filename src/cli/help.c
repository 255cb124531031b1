/* The text of --help. */
#include "cli/help.h"

#include "command/pipeline/flags.h"

#include <string.h>

enum {
    FIRST_COLUMN = 24,
    SECOND_COLUMN = 52 /* so that a row fits in 80 */
};

const char *orw_flag_synopsis(orw_arena *arena, const orw_flag *flag)
{
    const char *letter = flag->letter ? orw_format(arena, "-%c, ", flag->letter) : "";
    const char *argument = flag->argument ? orw_format(arena, " %s", flag->argument) : "";
    return orw_format(arena, "%s--%s%s", letter, flag->name, argument);
}

const char *orw_flag_description(orw_arena *arena, const orw_flag *flag)
{
    return flag->repeats ? orw_format(arena, "%s (may repeat)", flag->help) : flag->help;
}

/* How many bytes of the text go on one line, in whole words. */
static size_t line_length(const char *text)
{
    size_t length = strcspn(text, " ");
    while (text[length] && length + 1 + strcspn(text + length + 1, " ") <= SECOND_COLUMN) {
        length += 1 + strcspn(text + length + 1, " ");
    }
    return length;
}

static void put_row(orw_buffer *out, const char *term, const char *meaning)
{
    if (strlen(term) > FIRST_COLUMN) {
        orw_buffer_printf(out, "  %s\n", term);
        term = "";
    }
    for (; *meaning; term = "") {
        size_t length = line_length(meaning);
        orw_buffer_printf(out, "  %-*s  %.*s\n", FIRST_COLUMN, term, (int)length, meaning);
        meaning += length + (meaning[length] == ' ');
    }
}

static void put_flags(orw_buffer *out, orw_flag_group group, const orw_flag *hiding)
{
    if (!group.flags || !group.flags->name) {
        return;
    }
    orw_buffer_printf(out, "\n%s:\n", group.title);
    for (const orw_flag *flag = group.flags; flag->name; flag++) {
        if (!orw_flag_find(hiding, flag->name)) {
            const char *term =
                orw_format(out->arena, "%s%s", flag->letter ? "" : "    ", orw_flag_synopsis(out->arena, flag));
            put_row(out, term, orw_flag_description(out->arena, flag));
        }
    }
}

static void put_commands(orw_buffer *out, const char *title, bool reporting)
{
    orw_buffer_printf(out, "\n%s:\n", title);
    for (const orw_command *const *command = orw_commands; *command; command++) {
        if (((*command)->report != NULL) == reporting) {
            put_row(out, (*command)->name, (*command)->summary);
        }
    }
}

static void put_program_help(orw_buffer *out)
{
    orw_buffer_put(out, "onnxrw: " ORW_SUMMARY "\n\nUsage: onnxrw COMMAND [FLAGS] MODEL\n");
    put_commands(out, "Rewriting commands", false);
    put_commands(out, "Reporting commands", true);
    put_flags(out, orw_program_flags, NULL);
    orw_buffer_put(out, "\nA rewrite of model.onnx goes to model.rw.onnx, unless -o or -i says otherwise.\n"
                        "Exit codes: 0 when done, 1 when the answer is no, 2 when the question was bad.\n"
                        "`onnxrw COMMAND --help` describes one command.\n");
}

void orw_put_help(orw_buffer *out, const orw_command *command)
{
    if (!command) {
        put_program_help(out);
        return;
    }
    orw_buffer_printf(out, "onnxrw %s: %s\n\nUsage: onnxrw %s [FLAGS] %s\n", command->name, command->summary,
                      command->name, command->operands);
    put_flags(out, (orw_flag_group){"Flags", command->flags}, NULL);
    if (command->rewrite && command->report) {
        put_flags(
            out,
            (orw_flag_group){orw_format(out->arena, "With --%s", command->rewriting_flag), orw_rewriting_flags.flags},
            command->flags);
    } else if (command->rewrite) {
        put_flags(out, orw_rewriting_flags, command->flags);
    }
    put_flags(out, orw_general_flags, command->flags);
    orw_buffer_printf(out, "\nExample:\n  %s\n", command->example);
}

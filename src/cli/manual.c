/* The reference of commands and flags, as a man page and as Markdown. */
#include "cli/help.h"

#include <ctype.h>
#include <string.h>

typedef struct markup {
    void (*heading)(orw_buffer *out, const char *title);
    void (*paragraph)(orw_buffer *out, const char *text);
    void (*code)(orw_buffer *out, const char *text);
    const char *table_head;
    void (*row)(orw_buffer *out, const char *term, const char *meaning);
} markup;

static void put_flags(orw_buffer *out, const markup *style, const orw_flag *flags)
{
    for (const orw_flag *flag = flags; flag && flag->name; flag++) {
        if (flag == flags) {
            orw_buffer_put(out, style->table_head);
        }
        style->row(out, orw_flag_synopsis(out->arena, flag), orw_flag_description(out->arena, flag));
    }
}

static const char *kind_of(const orw_command *command)
{
    if (!command->report) {
        return "rewriting command";
    }
    return command->rewrite ? "reporting command, and with --fix a rewriting one" : "reporting command";
}

static void put_commands(orw_buffer *out, const markup *style)
{
    for (const orw_command *const *row = orw_commands; *row; row++) {
        const orw_command *command = *row;
        style->heading(out, command->name);
        style->paragraph(out, orw_format(out->arena, "%c%s. A %s.", toupper(*command->summary), command->summary + 1,
                                         kind_of(command)));
        style->code(out, orw_format(out->arena, "onnxrw %s [FLAGS] %s", command->name, command->operands));
        put_flags(out, style, command->flags);
        style->paragraph(out, "For example:");
        style->code(out, command->example);
    }
}

static void put_shared_flags(orw_buffer *out, const markup *style)
{
    const orw_flag_group groups[] = {orw_rewriting_flags, orw_general_flags, orw_program_flags};
    for (size_t i = 0; i < ORW_COUNT(groups); i++) {
        style->heading(out, groups[i].title);
        put_flags(out, style, groups[i].flags);
    }
}

static void put_roff_line(orw_buffer *out, const char *before, const char *text, const char *after)
{
    orw_buffer_printf(out, "%s\\&", before);
    for (; *text; text++) {
        static const char special[] = "\\-'`";
        static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga"};
        const char *found = strchr(special, *text);
        if (found) {
            orw_buffer_put(out, escapes[found - special]);
        } else {
            orw_buffer_add(out, text, 1);
        }
    }
    orw_buffer_printf(out, "%s\n", after);
}

static void roff_heading(orw_buffer *out, const char *title)
{
    put_roff_line(out, ".SS ", title, "");
}

static void roff_paragraph(orw_buffer *out, const char *text)
{
    put_roff_line(out, ".PP\n", text, "");
}

static void roff_code(orw_buffer *out, const char *text)
{
    put_roff_line(out, ".IP\n.nf\n", text, "\n.fi");
}

static void roff_row(orw_buffer *out, const char *term, const char *meaning)
{
    put_roff_line(out, ".TP\n\\fB", term, "\\fR");
    put_roff_line(out, "", meaning, "");
}

void orw_put_man_page(orw_buffer *out)
{
    static const markup roff = {roff_heading, roff_paragraph, roff_code, "", roff_row};
    orw_buffer_put(out, ".TH ONNXRW 1 \"\" \"onnxrw " ORW_VERSION "\"\n.SH NAME\nonnxrw \\- " ORW_SUMMARY "\n"
                        ".SH SYNOPSIS\n.B onnxrw\n.I COMMAND\n.RI [ FLAGS ]\n.I MODEL\n.SH DESCRIPTION\n"
                        "Loads an ONNX model, applies rewrite rules, checks the result and writes it back.\n");
    roff_paragraph(out, "A rewrite of model.onnx goes to model.rw.onnx, unless -o or -i says otherwise. With - as the "
                        "model, or with none and piped input, a command is a filter. A name that ends in .onnxtxt "
                        "means the ONNX text syntax.");
    orw_buffer_put(out, ".SH COMMANDS\n");
    put_commands(out, &roff);
    orw_buffer_put(out, ".SH OPTIONS\n");
    put_shared_flags(out, &roff);
    orw_buffer_put(out, ".SH EXIT STATUS\n");
    roff_row(out, "0", "done");
    roff_row(out, "1", "the answer is no: the model is invalid, a rewrite is refused, or models differ");
    roff_row(out, "2", "the question was bad: wrong usage, an unreadable file, a failed write");
    orw_buffer_put(out, ".SH ENVIRONMENT\n");
    roff_row(out, "NO_COLOR", "turns colour off");
    roff_row(out, "ONNXRW_ORT_LIBRARY", "the path of the ONNX Runtime library");
    roff_row(out, "TMPDIR", "the folder for piped input and large constants");
}

static void put_markdown(orw_buffer *out, const char *text, const char *special)
{
    for (; *text; text++) {
        if (strchr(special, *text)) {
            orw_buffer_put(out, "\\");
        }
        orw_buffer_add(out, text, 1);
    }
}

static void markdown_heading(orw_buffer *out, const char *title)
{
    orw_buffer_printf(out, "\n## %s\n", title);
}

static void markdown_paragraph(orw_buffer *out, const char *text)
{
    orw_buffer_printf(out, "\n%s\n", text);
}

static void markdown_code(orw_buffer *out, const char *text)
{
    orw_buffer_printf(out, "\n```sh\n%s\n```\n", text);
}

static void markdown_row(orw_buffer *out, const char *term, const char *meaning)
{
    orw_buffer_put(out, "| `");
    put_markdown(out, term, "|");
    orw_buffer_put(out, "` | ");
    put_markdown(out, meaning, "|<*");
    orw_buffer_put(out, " |\n");
}

void orw_put_markdown_manual(orw_buffer *out)
{
    static const markup markdown = {markdown_heading, markdown_paragraph, markdown_code,
                                    "\n| Flag | Meaning |\n|---|---|\n", markdown_row};
    orw_buffer_put(out, "<!-- Generated by `onnxrw --generate markdown`. Do not edit. -->\n# Commands\n\n"
                        "[Using the command line](usage.md) covers files, pipes, exit codes and output formats.\n");
    put_commands(out, &markdown);
    put_shared_flags(out, &markdown);
}

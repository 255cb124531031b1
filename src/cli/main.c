/* The onnxrw program: parses the command line, runs the command and renders what it has to say. */
#include "cli/console.h"
#include "cli/help.h"
#include "cli/render.h"
#include "command/pipeline/files.h"
#include "command/pipeline/rewrite.h"
#include "io/output.h"
#include "rule/load/library.h"
#include "schema/schema.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct program {
    char *const *words;
    orw_console console;
    orw_diags diags;
    orw_context context;
    orw_command_line arguments;
    orw_report_format format;
    orw_stream *data; /* standard output, unless the model goes there */
} program;

static void generate(orw_buffer *out, const char *kind)
{
    static const struct {
        const char *kind;
        void (*put)(orw_buffer *out);
    } generators[] = {
        {"man", orw_put_man_page},        {"markdown", orw_put_markdown_manual}, {"bash", orw_put_bash_completions},
        {"zsh", orw_put_zsh_completions}, {"fish", orw_put_fish_completions},
    };
    for (size_t i = 0; i < ORW_COUNT(generators); i++) {
        if (strcmp(generators[i].kind, kind) == 0) {
            generators[i].put(out);
        }
    }
}

static orw_status run_without_command(program *p)
{
    const orw_options *flags = &p->arguments.shared;
    if (orw_options_on(flags, "version")) {
        orw_buffer_printf(&p->data->buffer, "onnxrw %s (onnx %s)\n", ORW_VERSION, orw_onnx_release());
    } else if (orw_options_get(flags, "generate")) {
        generate(&p->data->buffer, orw_options_get(flags, "generate"));
    } else {
        orw_put_help(&p->console.err.buffer, NULL);
        return ORW_FAILED;
    }
    return ORW_OK;
}

static orw_report_format format_of(const orw_options *flags)
{
    const char *name = orw_options_get(flags, "format");
    if (!name || strcmp(name, "text") == 0) {
        return ORW_FORMAT_TEXT;
    }
    return strcmp(name, "json") == 0 ? ORW_FORMAT_JSON : ORW_FORMAT_GITHUB;
}

static const char *default_output(orw_arena *arena, const char *input)
{
    const char *suffix = orw_is_text_path(input) ? ".onnxtxt" : ".onnx";
    size_t stem = strlen(input) - (orw_has_suffix(input, suffix) ? strlen(suffix) : 0);
    return orw_format(arena, "%.*s.rw%s", (int)stem, input, suffix);
}

static const char *output_of(const program *p, const char *input)
{
    const char *named = orw_options_get(&p->arguments.shared, "output");
    if (named) {
        return strcmp(named, "/dev/stdout") == 0 ? "-" : named;
    }
    bool is_own_output = strcmp(input, "-") == 0 || orw_options_on(&p->arguments.shared, "in-place");
    return is_own_output ? input : default_output(p->context.arena, input);
}

/* The name of a flag of the command that is given this existing file, or NULL. */
static const char *flag_that_reads(const program *p, const char *path)
{
    for (const orw_flag *flag = p->arguments.command->flags; flag && flag->name; flag++) {
        bool takes_file = flag->argument && strstr(flag->argument, "FILE");
        orw_strings files = orw_options_all(p->context.arena, &p->arguments.own, flag->name);
        for (size_t i = 0; takes_file && i < files.count; i++) {
            if (access(files.items[i], F_OK) == 0 && orw_is_same_file(p->context.arena, files.items[i], path)) {
                return flag->name;
            }
        }
    }
    return NULL;
}

/* Why the result cannot go there, or NULL. */
static const char *objection_to(const program *p, const char *input, const char *output)
{
    const orw_options *flags = &p->arguments.shared;
    bool is_pipe = orw_path_is_stream(input);
    if (is_pipe && orw_options_on(flags, "in-place")) {
        return "a piped model cannot be replaced";
    }
    if (orw_options_on(flags, "dry-run")) {
        return NULL;
    }
    if (orw_path_is_stream(output)) {
        return orw_is_terminal(output) ? "a binary model would go to the terminal" : NULL;
    }
    if (!*output || (is_pipe && !orw_options_get(flags, "output"))) {
        return "the result has no name";
    }
    const char *flag = orw_is_same_file(p->context.arena, input, output) ? NULL : flag_that_reads(p, output);
    return flag ? orw_format(p->context.arena, "the result would replace %s, which is given to --%s", output, flag)
                : NULL;
}

static orw_status run_rewrite(program *p, orw_job *job)
{
    const orw_command_line *arguments = &p->arguments;
    const char *input = job->operands.items[job->operands.count - 1];
    const char *output = output_of(p, input);
    const char *objection = objection_to(p, input, output);
    if (objection) {
        orw_diag_help(orw_usage_error(&p->context, NULL, "%s", objection), "name the output with -o FILE");
        return ORW_FAILED;
    }
    if (strcmp(output, "-") == 0 && !orw_options_on(&arguments->shared, "dry-run")) {
        p->data = &p->console.err;
    }
    job->out = &p->data->buffer;
    job->colour = p->data->colour;
    /* A command's own --dim hides the shared one, and gives the sizes that --verify needs too. */
    orw_options shared = arguments->shared;
    orw_strings sizes = orw_options_all(p->context.arena, &arguments->own, "dim");
    for (size_t i = 0; i < sizes.count; i++) {
        ORW_PUSH(p->context.arena, &shared, (orw_option){"dim", sizes.items[i]});
    }
    return orw_run_rewrite(arguments->command, job, &shared, output);
}

static orw_status run_command(program *p)
{
    const orw_command_line *arguments = &p->arguments;
    for (size_t i = 0; i < arguments->operands.count; i++) {
        if (strcmp(arguments->operands.items[i], "-") == 0) {
            ORW_TRY(orw_console_keep_input(p->context.arena, &p->diags));
        }
    }
    p->context.library = orw_library_new(p->context.arena, orw_actions);
    p->context.explain = orw_options_on(&arguments->shared, "explain") || orw_options_on(&arguments->own, "explain");
    orw_job job = {
        .context = &p->context,
        .options = arguments->own,
        .operands = arguments->operands,
        .out = &p->data->buffer,
        .format = p->format,
        .colour = p->data->colour && p->format == ORW_FORMAT_TEXT,
    };
    return arguments->rewrites ? run_rewrite(p, &job) : arguments->command->report(&job);
}

static orw_status dispatch(program *p)
{
    ORW_TRY(orw_parse_arguments(&p->arguments, &p->context, p->words, p->console.input_is_piped));
    if (orw_options_on(&p->arguments.shared, "help")) {
        orw_put_help(&p->data->buffer, p->arguments.command);
        return ORW_OK;
    }
    p->format = format_of(&p->arguments.shared);
    return p->arguments.command ? run_command(p) : run_without_command(p);
}

/* Returns false if the diagnostics are still to be shown as text. Standard output holds one JSON document at most. */
static bool render_as_data(program *p, orw_severity least)
{
    orw_buffer *out = &p->data->buffer;
    if (p->format == ORW_FORMAT_GITHUB) {
        orw_render_github(out, &p->diags, least);
        return true;
    }
    if (p->format == ORW_FORMAT_JSON && !p->data->is_used && out->size == 0) {
        orw_render_json(out, &p->diags, least);
        return true;
    }
    return false;
}

static orw_status finish(program *p, orw_status status)
{
    orw_severity least = orw_options_on(&p->arguments.shared, "quiet") ? ORW_WARNING : ORW_NOTE;
    orw_console_clear_progress(&p->console);
    if (render_as_data(p, least)) {
        p->diags.list.count = 0;
    }
    /* A reader such as `head` may leave once it has what it wants. */
    int error = orw_buffer_flush(&p->console.out.buffer);
    if (error && error != EPIPE) {
        orw_error(&p->diags, "cannot-write", NULL, "cannot write to standard output: %s", strerror(error));
        status = ORW_FAILED;
    }
    orw_render_text(&p->console.err.buffer, &p->diags, least, p->console.err.colour);
    orw_buffer_flush(&p->console.err.buffer);
    return status;
}

static orw_status run_program(void *closure)
{
    program *p = closure;
    /* Official builds of ONNX Runtime report their use, and begin before the call that turns that off can be made. */
    orw_status status = setenv("ORT_DISABLE_TELEMETRY", "1", 0) == 0 ? dispatch(p) : ORW_NO_MEMORY;
    return status == ORW_NO_MEMORY ? status : finish(p, status);
}

int main(int argc, char **argv)
{
    orw_arena *arena = orw_arena_root();
    program p = {.words = argv + (argc > 0), .context = {.arena = arena, .diags = &p.diags}, .data = &p.console.out};
    p.diags = (orw_diags){.arena = arena, .progress = orw_console_progress, .progress_context = &p.console};
    orw_console_open(&p.console, arena);
    orw_status status = arena ? orw_guard(&arena, 1, run_program, &p) : ORW_NO_MEMORY;
    orw_arena_free(arena);
    if (status == ORW_NO_MEMORY) {
        orw_console_clear_progress(&p.console);
        fputs("error[out-of-memory]: there is not enough memory\n", stderr);
        return ORW_FAILED;
    }
    return (int)status;
}

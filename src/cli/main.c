/* The onnxrw program: parses the command line, runs the command and renders what it has to say. */
#include "cli/console.h"
#include "cli/help.h"
#include "cli/render.h"
#include "command/pipeline/files.h"
#include "command/pipeline/rewrite.h"
#include "io/output.h"
#include "os/stream.h"
#include "rule/load/library.h"
#include "schema/schema.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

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

static orw_status run_without_command(program *self)
{
    const orw_options *flags = &self->arguments.shared;
    if (orw_options_on(flags, "version")) {
        orw_buffer_printf(&self->data->buffer, "onnxrw %s (onnx %s)\n", ORW_VERSION, orw_onnx_release());
    } else if (orw_options_get(flags, "generate")) {
        generate(&self->data->buffer, orw_options_get(flags, "generate"));
    } else {
        orw_put_help(&self->console.err.buffer, NULL);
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

static const char *output_of(const program *self, const char *input)
{
    const char *named = orw_options_get(&self->arguments.shared, "output");
    if (named) {
        return strcmp(named, "/dev/stdout") == 0 ? "-" : named;
    }
    if (strcmp(input, "-") == 0 || orw_options_on(&self->arguments.shared, "in-place")) {
        return input;
    }
    return default_output(self->context.arena, input);
}

/* The name of a flag of the command that is given this existing file, or NULL. */
static const char *flag_that_reads(const program *self, const char *path)
{
    for (const orw_flag *flag = self->arguments.command->flags; flag && flag->name; flag++) {
        bool takes_file = flag->argument && strstr(flag->argument, "FILE");
        orw_strings files = orw_options_all(self->context.arena, &self->arguments.own, flag->name);
        for (size_t i = 0; takes_file && i < files.count; i++) {
            if (orw_path_exists(files.items[i]) && orw_is_same_file(self->context.arena, files.items[i], path)) {
                return flag->name;
            }
        }
    }
    return NULL;
}

/* Why the result cannot go there, or NULL. */
static const char *objection_to(const program *self, const char *input, const char *output)
{
    const orw_options *flags = &self->arguments.shared;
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
    const char *flag = flag_that_reads(self, output);
    if (flag && !orw_is_same_file(self->context.arena, input, output)) {
        return orw_format(self->context.arena, "the result would replace %s, which is given to --%s", output, flag);
    }
    return NULL;
}

static orw_status run_rewrite(program *self, orw_job *job)
{
    const orw_command_line *arguments = &self->arguments;
    assert(job->operands.count > 0);
    const char *input = job->operands.items[job->operands.count - 1];
    const char *output = output_of(self, input);
    const char *objection = objection_to(self, input, output);
    if (objection) {
        orw_diag_help(orw_usage_error(&self->context, NULL, "%s", objection), "name the output with -o FILE");
        return ORW_FAILED;
    }
    if (strcmp(output, "-") == 0 && !orw_options_on(&arguments->shared, "dry-run")) {
        self->data = &self->console.err;
    }
    job->out = &self->data->buffer;
    job->colour = self->data->colour;
    /* A command's own --dim hides the shared one, and gives the sizes that --verify needs too. */
    orw_options shared = arguments->shared;
    orw_strings sizes = orw_options_all(self->context.arena, &arguments->own, "dim");
    for (size_t i = 0; i < sizes.count; i++) {
        ORW_PUSH(self->context.arena, &shared, (orw_option){"dim", sizes.items[i]});
    }
    return orw_run_rewrite(arguments->command, job, &shared, output);
}

static orw_status run_command(program *self)
{
    const orw_command_line *arguments = &self->arguments;
    for (size_t i = 0; i < arguments->operands.count; i++) {
        if (strcmp(arguments->operands.items[i], "-") == 0) {
            ORW_TRY(orw_console_keep_input(self->context.arena, &self->diags));
        }
    }
    self->context.library = orw_library_new(self->context.arena, orw_actions);
    self->context.explain = orw_options_on(&arguments->shared, "explain") || orw_options_on(&arguments->own, "explain");
    orw_job job = {
        .context = &self->context,
        .options = arguments->own,
        .operands = arguments->operands,
        .out = &self->data->buffer,
        .format = self->format,
        .colour = self->data->colour && self->format == ORW_FORMAT_TEXT,
    };
    if (arguments->rewrites) {
        return run_rewrite(self, &job);
    }
    assert(arguments->command->report);
    return arguments->command->report(&job);
}

static orw_status dispatch(program *self)
{
    ORW_TRY(orw_parse_arguments(&self->arguments, &self->context, self->words, self->console.input_is_piped));
    if (orw_options_on(&self->arguments.shared, "help")) {
        orw_put_help(&self->data->buffer, self->arguments.command);
        return ORW_OK;
    }
    self->format = format_of(&self->arguments.shared);
    if (!self->arguments.command) {
        return run_without_command(self);
    }
    return run_command(self);
}

/* Returns false if the diagnostics are still to be shown as text. Standard output holds one JSON document at most. */
static bool render_as_data(program *self, orw_severity least)
{
    orw_buffer *out = &self->data->buffer;
    if (self->format == ORW_FORMAT_GITHUB) {
        orw_render_github(out, &self->diags, least);
        return true;
    }
    if (self->format == ORW_FORMAT_JSON && !self->data->is_used && out->size == 0) {
        orw_render_json(out, &self->diags, least);
        return true;
    }
    return false;
}

static orw_status finish(program *self, orw_status status)
{
    orw_severity least = orw_options_on(&self->arguments.shared, "quiet") ? ORW_WARNING : ORW_NOTE;
    orw_console_clear_progress(&self->console);
    if (render_as_data(self, least)) {
        self->diags.list.count = 0;
    }
    /* A reader such as `head` may leave once it has what it wants. */
    int error = orw_buffer_flush(&self->console.out.buffer);
    if (error && error != EPIPE) {
        orw_error(&self->diags, "cannot-write", NULL, "cannot write to standard output: %s", strerror(error));
        status = ORW_FAILED;
    }
    orw_render_text(&self->console.err.buffer, &self->diags, least, self->console.err.colour);
    orw_buffer_flush(&self->console.err.buffer);
    return status;
}

static orw_status run_program(void *closure)
{
    program *self = closure;
    /* Official builds of ONNX Runtime report their use, and begin before the call that turns that off can be made. */
    if (!orw_set_variable_if_unset("ORT_DISABLE_TELEMETRY", "1")) {
        return ORW_NO_MEMORY;
    }
    orw_status status = dispatch(self);
    if (status == ORW_NO_MEMORY) {
        return status;
    }
    return finish(self, status);
}

int main(int argc, char **argv)
{
    orw_arena *arena = orw_arena_root();
    program self = {
        .words = argv + (argc > 0), .context = {.arena = arena, .diags = &self.diags}, .data = &self.console.out};
    self.diags = (orw_diags){.arena = arena, .progress = orw_console_progress, .progress_context = &self.console};
    orw_console_open(&self.console, arena);
    orw_status status = arena ? orw_guard(&arena, 1, run_program, &self) : ORW_NO_MEMORY;
    orw_arena_free(arena);
    if (status == ORW_NO_MEMORY) {
        orw_console_clear_progress(&self.console);
        fputs("error[out-of-memory]: there is not enough memory\n", stderr);
        return ORW_FAILED;
    }
    return (int)status;
}

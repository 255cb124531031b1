/* The onnxrw program: parses the command line, runs the command and renders what it has to say. */
#include "cli/console.h"
#include "cli/help.h"
#include "cli/many.h"
#include "cli/render.h"
#include "command/line/invoke.h"
#include "os/stream.h"
#include "schema/schema.h"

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
    orw_rewrite_record record;
    orw_stream *data; /* standard output, unless the model goes there */
} program;

static void generate(orw_buffer *out, const char *kind)
{
    static const struct {
        const char *kind;
        void (*put)(orw_buffer *out);
    } generators[] = {
        {"man", orw_put_man_page},        {"markdown", orw_put_markdown_manual}, {"bash", orw_put_bash_completions},
        {"zsh", orw_put_zsh_completions}, {"fish", orw_put_fish_completions},    {"json", orw_put_json_table},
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

static orw_status run_command(program *self)
{
    if (orw_line_reads_stdin(&self->arguments)) {
        ORW_TRY(orw_console_keep_input(self->context.arena, &self->diags));
    }
    if (orw_line_writes_stdout(self->context.arena, &self->arguments)) {
        self->data = &self->console.err;
    }
    return orw_invoke(&self->context, &self->arguments, &self->data->buffer, self->data->colour, &self->record);
}

static int run_task(void *closure, orw_task task, bool is_alone);

static orw_status dispatch(program *self)
{
    ORW_TRY(orw_parse_arguments(&self->arguments, &self->context, self->words, self->console.input_is_piped));
    if (orw_options_on(&self->arguments.shared, "help")) {
        orw_put_help(&self->data->buffer, self->arguments.command);
        return ORW_OK;
    }
    self->format = orw_line_format(&self->arguments);
    if (!self->arguments.command) {
        return run_without_command(self);
    }
    if (self->arguments.is_for_many) {
        return orw_rewrite_many(&self->context, &self->arguments, &self->console, run_task, self);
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
    if (self->format == ORW_FORMAT_JSON && self->record.input) {
        orw_render_rewrite_json(out, &self->record, &self->diags, least);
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

/* Runs `work` and frees the program's arena. */
static int exit_code_of(program *self, orw_status (*work)(void *))
{
    orw_arena *arena = self->context.arena;
    orw_status status = arena ? orw_guard(&arena, 1, work, self) : ORW_NO_MEMORY;
    orw_arena_free(arena);
    if (status == ORW_NO_MEMORY) {
        orw_console_clear_progress(&self->console);
        fputs("error[out-of-memory]: there is not enough memory\n", stderr);
        return ORW_FAILED;
    }
    return (int)status;
}

static orw_status run_alone(void *closure)
{
    program *self = closure;
    orw_task task = {self->record.input, self->record.output};
    self->arguments = orw_task_line(self->context.arena, &self->arguments, task);
    return finish(self, run_command(self));
}

/* In a worker, whose copy of the program becomes one for a single model. */
static int run_task(void *closure, orw_task task, bool is_alone)
{
    program *self = closure;
    self->record = (orw_rewrite_record){.has_company = !is_alone, .input = task.input, .output = task.output};
    self->console.out.buffer.size = 0;
    self->console.out.buffer.error = 0;
    self->console.is_shown = false;
    self->diags.progress = NULL;
    return exit_code_of(self, run_alone);
}

int main(int argc, char **argv)
{
    orw_arena *arena = orw_arena_root();
    program self = {
        .words = argv + (argc > 0), .context = {.arena = arena, .diags = &self.diags}, .data = &self.console.out};
    self.diags = (orw_diags){.arena = arena, .progress = orw_console_progress, .progress_context = &self.console};
    orw_console_open(&self.console, arena);
    return exit_code_of(&self, run_program);
}

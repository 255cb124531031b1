/* Makes a job of a command line, and settles where a rewrite's result goes. */
#include "command/line/invoke.h"

#include "command/pipeline/files.h"
#include "command/pipeline/flags.h"
#include "command/pipeline/rewrite.h"
#include "io/output.h"
#include "os/stream.h"
#include "rule/load/library.h"

#include <assert.h>
#include <string.h>

orw_report_format orw_line_format(const orw_command_line *line)
{
    const char *name = orw_options_get(&line->shared, "format");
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

static const char *input_of(const orw_command_line *line)
{
    assert(line->operands.count > 0);
    return line->operands.items[line->operands.count - 1];
}

static const char *output_of(orw_arena *arena, const orw_command_line *line)
{
    const char *input = input_of(line);
    const char *named = orw_options_get(&line->shared, "output");
    if (named) {
        return strcmp(named, "/dev/stdout") == 0 ? "-" : named;
    }
    if (strcmp(input, "-") == 0 || orw_options_on(&line->shared, "in-place")) {
        return input;
    }
    return default_output(arena, input);
}

bool orw_line_reads_stdin(const orw_command_line *line)
{
    return orw_strings_have(&line->operands, "-");
}

bool orw_line_writes_stdout(orw_arena *arena, const orw_command_line *line)
{
    return line->rewrites && strcmp(output_of(arena, line), "-") == 0 && !orw_options_on(&line->shared, "dry-run");
}

/* The name of a flag of the command that is given this existing file, or NULL. */
static const char *flag_that_reads(orw_arena *arena, const orw_command_line *line, const char *path)
{
    for (const orw_flag *flag = line->command->flags; flag && flag->name; flag++) {
        bool takes_file = flag->argument && strstr(flag->argument, "FILE");
        orw_strings files = orw_options_all(arena, &line->own, flag->name);
        for (size_t i = 0; takes_file && i < files.count; i++) {
            if (orw_path_exists(files.items[i]) && orw_is_same_file(arena, files.items[i], path)) {
                return flag->name;
            }
        }
    }
    return NULL;
}

static bool is_terminal(const char *output)
{
    return strcmp(output, "-") == 0 ? orw_descriptor_is_terminal(ORW_STDOUT) : orw_path_is_terminal(output);
}

/* Why the result cannot go there, or NULL. */
static const char *objection_to(orw_arena *arena, const orw_command_line *line, const char *input, const char *output)
{
    const orw_options *flags = &line->shared;
    bool is_pipe = orw_path_is_stream(input);
    if (is_pipe && orw_options_on(flags, "in-place")) {
        return "a piped model cannot be replaced";
    }
    if (orw_options_on(flags, "dry-run")) {
        return NULL;
    }
    if (orw_path_is_stream(output)) {
        return is_terminal(output) ? "a binary model would go to the terminal" : NULL;
    }
    if (!*output || (is_pipe && !orw_options_get(flags, "output"))) {
        return "the result has no name";
    }
    const char *flag = flag_that_reads(arena, line, output);
    if (flag && !orw_is_same_file(arena, input, output)) {
        return orw_format(arena, "the result would replace %s, which is given to --%s", output, flag);
    }
    return NULL;
}

/* A command's own --dim or archive of --inputs hides the shared flag, and serves --verify too. */
static orw_options with_verify_flags(orw_arena *arena, const orw_command_line *line)
{
    orw_options shared = line->shared;
    for (size_t i = 0; i < line->own.count; i++) {
        const orw_flag *flag = orw_flag_find(line->command->flags, line->own.items[i].name);
        bool is_archive = strcmp(flag->name, "inputs") == 0 && strcmp(flag->argument, "FILE.npz") == 0;
        if (is_archive || strcmp(flag->name, "dim") == 0) {
            ORW_PUSH(arena, &shared, line->own.items[i]);
        }
    }
    return shared;
}

static orw_status run_rewrite(const orw_command_line *line, orw_job *job)
{
    orw_arena *arena = job->context->arena;
    const char *output = output_of(arena, line);
    const char *objection = objection_to(arena, line, input_of(line), output);
    if (objection) {
        orw_diag_help(orw_usage_error(job->context, NULL, "%s", objection), "name the output with -o FILE");
        return ORW_FAILED;
    }
    orw_options shared = with_verify_flags(arena, line);
    return orw_run_rewrite(line->command, job, &shared, output);
}

orw_status orw_invoke(orw_context *context, const orw_command_line *line, orw_buffer *out, bool colour,
                      orw_rewrite_record *record)
{
    context->library = orw_library_new(context->arena, orw_actions);
    context->explain = orw_options_on(&line->shared, "explain") || orw_options_on(&line->own, "explain");
    orw_report_format format = orw_line_format(line);
    orw_job job = {
        .context = context,
        .options = line->own,
        .operands = line->operands,
        .out = out,
        .format = format,
        .record = record,
        .colour = colour && format == ORW_FORMAT_TEXT,
    };
    if (line->rewrites) {
        return run_rewrite(line, &job);
    }
    assert(line->command->report);
    return line->command->report(&job);
}

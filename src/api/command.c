/* The public API: running a command from its words. */
#include "onnxrw/onnxrw.h"

#include "command/line/invoke.h"

typedef struct command_call {
    orw_context context;
    const char *const *words;
    const char *report;
} command_call;

static orw_status run_command(void *closure)
{
    command_call *call = closure;
    orw_context *context = &call->context;
    orw_command_line line;
    ORW_TRY(orw_parse_arguments(&line, context, (char *const *)call->words, false));
    if (!line.command || orw_options_on(&line.shared, "help")) {
        orw_usage_error(context, NULL, "the library runs commands; only the program has help and a manual");
        return ORW_FAILED;
    }
    if (orw_line_reads_stdin(&line) || orw_line_writes_stdout(context->arena, &line)) {
        orw_usage_error(context, line.command, "the library leaves the standard streams alone, so it needs paths");
        return ORW_FAILED;
    }
    if (line.is_for_many) {
        orw_usage_error(context, line.command, "the library rewrites one model at a time, to a file");
        return ORW_FAILED;
    }
    orw_buffer out = {.arena = context->arena};
    orw_status status = orw_invoke(context, &line, &out, false, NULL);
    call->report = orw_strdup(context->diags->arena, orw_buffer_text(&out));
    return status;
}

orw_status orw_run_command(const char **report, const char *const *words, orw_diags *diags)
{
    orw_arena *arena = orw_arena_root();
    command_call call = {.context = {.arena = arena, .diags = diags}, .words = words, .report = ""};
    orw_arena *const arenas[] = {diags->arena, arena};
    orw_status status = arena ? orw_guard(arenas, ORW_COUNT(arenas), run_command, &call) : ORW_NO_MEMORY;
    orw_arena_free(arena);
    if (report) {
        *report = call.report;
    }
    return status;
}

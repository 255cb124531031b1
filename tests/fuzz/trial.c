/* Takes a fuzzed model through the reports, the rewrites and the writer. */
#include "trial.h"

#include "blind_spots.h"
#include "check/check.h"
#include "command/pipeline/rewrite.h"
#include "files.h"
#include "io/io.h"
#include "report/diff/diff.h"
#include "report/dot.h"
#include "report/info.h"
#include "rule/build/versions.h"
#include "rule/load/library.h"
#include "schema/schema.h"
#include "text/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct command_call {
    const orw_command *command;
    orw_job job;
} command_call;

/* One of these, or none, comes before the other rewrites. */
static const struct {
    const char *command;
    orw_option option;
} preludes[] = {
    {"check", {"fix", "true"}}, {"hook", {"op", "*"}},         {"tap", {"op", "*"}},
    {"grad", {"wrt", "X"}},     {"extract", {"outputs", "Y"}},
};

/* Nothing is left to load on demand, so a run's copy of this library never puts its own memory into the shared maps. */
static const orw_library *whole_library(void)
{
    static orw_library *library;
    if (!library) {
        orw_context context = {.arena = orw_arena_root()};
        context.diags = &(orw_diags){.arena = context.arena};
        library = orw_library_new(context.arena, orw_actions);
        fuzz_require(&context, orw_library_all(&(orw_rule_list){0}, library, context.diags) == ORW_OK,
                     "the rules load");
        orw_versions_verify(library, context.diags);
    }
    return library;
}

orw_context *fuzz_start(void)
{
    orw_arena *arena = orw_arena_root();
    orw_context *context = ORW_NEW(arena, orw_context);
    context->arena = arena;
    context->diags = ORW_NEW(arena, orw_diags);
    context->diags->arena = arena;
    context->library = orw_copy(arena, whole_library(), sizeof(orw_library));
    context->library->arena = arena;
    return context;
}

void fuzz_require(const orw_context *context, bool holds, const char *promise)
{
    if (holds) {
        return;
    }
    for (size_t i = 0; i < context->diags->list.count; i++) {
        const orw_diag *diag = context->diags->list.items[i];
        if (diag->severity != ORW_WARNING) {
            fprintf(stderr, "[%s] %s %s\n", diag->code ? diag->code : "", diag->place ? diag->place : "",
                    diag->message);
        }
    }
    fprintf(stderr, "broken promise: %s\n", promise);
    abort();
}

bool fuzz_succeeded(const orw_context *context, size_t errors, orw_status status)
{
    fuzz_require(context, status == ORW_OK || context->diags->errors > errors, "a failure says why");
    return status == ORW_OK;
}

orw_bytes fuzz_text(const orw_context *context, const uint8_t *data, size_t size)
{
    return (orw_bytes){orw_strndup(context->arena, (const char *)data, size), size};
}

static bool is_valid(const orw_context *context, orw_model *model)
{
    size_t errors = context->diags->errors;
    return fuzz_succeeded(context, errors, orw_check_model(model, context->diags));
}

static void write_and_read(orw_context *context, orw_model *model, bool valid)
{
    size_t errors = context->diags->errors;
    orw_model *copy;
    if (fuzz_succeeded(context, errors,
                       orw_write_binary(model, fuzz_output_path(), ORW_DATA_EMBEDDED, context->diags)) &&
        valid) {
        fuzz_require(context, orw_read_binary(&copy, context->arena, fuzz_output_path(), context->diags) == ORW_OK,
                     "a valid model that was written can be read");
        fuzz_require(context, is_valid(context, copy), "a valid model is written as a valid one");
    }
}

void fuzz_write(orw_context *context, orw_model *model)
{
    write_and_read(context, model, is_valid(context, model));
}

static void print_and_parse(orw_context *context, orw_model *model, bool valid)
{
    orw_buffer out = {.arena = context->arena};
    orw_model *copy;
    if (orw_print_model(&out, model, ORW_PRINT_EXACT, context->diags) == ORW_OK && valid) {
        orw_text text = {.file = fuzz_input_path(), .content = {orw_buffer_text(&out), out.size}};
        fuzz_require(context, orw_parse_model(&copy, context->arena, &text, 0, context->diags) == ORW_OK,
                     "a valid model that was printed can be parsed");
        fuzz_require(context, is_valid(context, copy), "a valid model is printed as a valid one");
        fuzz_require(context, orw_diff_models(&out, model, copy, ORW_DIFF_PLAIN, context->diags) == ORW_OK,
                     "a valid model is printed as the same one");
    }
}

static void report(orw_context *context, orw_model *model)
{
    orw_buffer out = {.arena = context->arena};
    orw_put_info(&out, model, true);
    orw_put_info_json(&out, model);
    orw_put_dot(&out, model, &(orw_picture){0});
}

static orw_status call_command(void *closure, orw_model *model)
{
    command_call *call = closure;
    return call->command->rewrite(&call->job, model);
}

/* False if the command refuses, or if its result would be refused for a fault that was hidden. */
static bool rewrite(orw_context *context, orw_model *model, const char *name, orw_option option, bool valid)
{
    size_t errors = context->diags->errors;
    fuzz_blind_spots *spots = valid ? fuzz_find_blind_spots(context->arena, model) : NULL;
    command_call call = {orw_command_find(name), {.context = context, .options = {&option, option.name ? 1 : 0, 1}}};
    if (!fuzz_succeeded(context, errors, orw_edit_model(context, model, call_command, &call))) {
        return false;
    }
    size_t first = context->diags->list.count;
    if (!valid || is_valid(context, model)) {
        return true;
    }
    for (size_t i = first; i < context->diags->list.count; i++) {
        const orw_diag *diag = context->diags->list.items[i];
        fuzz_require(context, diag->severity != ORW_ERROR || fuzz_was_hidden(spots, model, diag),
                     orw_format(context->arena, "%s keeps a model valid", name));
    }
    return false;
}

/* Each rewrite is sometimes left out, so that the next one meets the model as it came. */
static bool rewrite_all(orw_context *context, orw_model *model, size_t variant, bool valid)
{
    orw_option opset = {"opset", orw_format(context->arena, "%zu", 1 + variant / 4 % (size_t)orw_newest_opset(""))};
    orw_note(context->diags, "fuzz", "the opset to convert to is %s", opset.value);
    size_t i = variant % (2 * ORW_COUNT(preludes) + 1);
    return (i >= ORW_COUNT(preludes) || rewrite(context, model, preludes[i].command, preludes[i].option, valid)) &&
           (variant % 4 < 2 || rewrite(context, model, "inline-functions", (orw_option){0}, valid)) &&
           (variant % 4 == 0 || rewrite(context, model, "simplify", (orw_option){0}, valid)) &&
           (variant % 4 == 3 || rewrite(context, model, "convert", opset, valid));
}

void fuzz_model(orw_context *context, orw_model *model, size_t variant)
{
    bool valid = is_valid(context, model);
    if (variant % 3 == 0) {
        report(context, model);
        print_and_parse(context, model, valid);
    }
    if (rewrite_all(context, model, variant, valid)) {
        write_and_read(context, model, valid);
    }
}

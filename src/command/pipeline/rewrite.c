/* The pipeline of a rewrite: load, edit, check, compare, write. */
#include "command/pipeline/rewrite.h"

#include "base/escape.h"
#include "check/check.h"
#include "command/pipeline/files.h"
#include "io/output.h"
#include "ir/invariants.h"
#include "ir/link.h"
#include "os/lock.h"
#include "os/stream.h"
#include "pass/fix.h"
#include "pass/imports.h"
#include "pass/sort.h"
#include "report/diff/diff.h"
#include "verify/verify.h"

#include <assert.h>
#include <string.h>

typedef struct rewrite {
    const orw_command *command;
    orw_job *job;
    const orw_options *shared;
    const char *input, *output;
    orw_model *model;
    uint64_t edits_before;
    size_t nodes_before;
    orw_joints joints;
} rewrite;

orw_status orw_edit_model(orw_context *context, orw_model *model, orw_status (*edit)(void *closure, orw_model *model),
                          void *closure)
{
    uint64_t edits = model->edits;
    ORW_TRY(orw_sort_model(model, context->diags));
    ORW_TRY(orw_check_structure(model, context->diags));
    const orw_import_use *imports = orw_imports_before(context->arena, model);
    ORW_TRY(edit(closure, model));
    orw_assert_invariants(model, "the rewrite");
    if (model->edits != edits) {
        ORW_TRY(orw_imports_align_functions(context, model, imports));
        orw_model_unshadow(model);
        orw_imports_settle(model, imports);
        orw_assert_invariants(model, "settling names and imports");
    }
    return ORW_OK;
}

/* Checks without reporting. With an `input`, its harmless flaws are carried. */
static orw_diags problems_of(const orw_context *context, orw_model *model, const orw_model *input)
{
    orw_diags problems = {.arena = context->diags->arena};
    orw_check_result(model, input, &problems);
    return problems;
}

/* Shows the errors and the carried flaws, and counts the other warnings. Returns whether there is no error. */
static bool report_problems(orw_diags *diags, orw_diags problems, bool force)
{
    for (size_t i = 0; i < problems.list.count; i++) {
        orw_diag *problem = problems.list.items[i];
        if (problem->severity == ORW_ERROR) {
            problem->severity = force ? ORW_WARNING : ORW_ERROR;
            ORW_PUSH(diags->arena, &diags->list, problem);
        } else if (strcmp(problem->code, ORW_CARRIED_FLAW) == 0) {
            ORW_PUSH(diags->arena, &diags->list, problem);
            diags->warnings++;
            problems.warnings--;
        }
    }
    if (force) {
        diags->warnings += problems.errors;
    } else {
        diags->errors += problems.errors;
    }
    if (problems.errors == 0 && problems.warnings > 0) {
        orw_note(diags, "check", "the result has %zu warning%s, which `onnxrw check` shows", problems.warnings,
                 orw_plural(problems.warnings));
    }
    return problems.errors == 0;
}

bool orw_result_is_valid(orw_context *context, orw_model *model, bool force)
{
    return report_problems(context->diags, problems_of(context, model, NULL), force);
}

static bool is_edited(const rewrite *rewriting)
{
    return rewriting->model->edits != rewriting->edits_before;
}

/* Loads a model again, without repeating its warnings. */
static orw_status load_again(orw_model **out, const rewrite *rewriting, const char *path)
{
    orw_context quiet = *rewriting->job->context;
    quiet.diags = &(orw_diags){.arena = quiet.arena};
    if (strcmp(path, "-") != 0 && !orw_path_can_be_read_twice(path)) {
        return ORW_FAILED;
    }
    return orw_load_model(out, &quiet, path);
}

/* The model as it was read, or NULL if it cannot be had again. */
static orw_model *input_again(const rewrite *rewriting)
{
    orw_model *original = NULL;
    if (!is_edited(rewriting)) {
        return rewriting->model;
    }
    if (load_again(&original, rewriting, rewriting->input) != ORW_OK) {
        return NULL;
    }
    orw_sort_model(original, &(orw_diags){.arena = original->arena});
    return original;
}

/* An input without errors may still be at fault: folding uncovers sizes that inference could not tell. */
static const char *verdict_on_input(const rewrite *rewriting, orw_model *input)
{
    if (!input) {
        return "";
    }
    if (problems_of(rewriting->job->context, input, NULL).errors == 0) {
        return ", though the input passes the check";
    }
    return ", as the input already was";
}

/* The input is looked at only after an error, so that a sound model pays nothing for the repairs. */
static orw_status check_result(const rewrite *rewriting)
{
    orw_context *context = rewriting->job->context;
    bool force = orw_options_on(rewriting->shared, "force");
    orw_diags problems = problems_of(context, rewriting->model, NULL);
    orw_model *input = problems.errors > 0 && !force ? input_again(rewriting) : NULL;
    const char *verdict = verdict_on_input(rewriting, input);
    if (input) {
        orw_fix_inherited(rewriting->model, input, context->diags);
        problems = problems_of(context, rewriting->model, input);
    }
    if (report_problems(context->diags, problems, force)) {
        return ORW_OK;
    }
    if (force) {
        orw_warning(context->diags, "invalid-result", NULL, "the result is invalid, but --force lets it through");
        return ORW_OK;
    }
    orw_diag_help(
        orw_error(context->diags, "invalid-result", NULL, "the result is invalid%s, so nothing was written", verdict),
        "--force writes it all the same");
    return ORW_REFUSED;
}

static orw_status load_for_comparison(orw_model **out, const rewrite *rewriting, const char *path)
{
    if (load_again(out, rewriting, path) == ORW_OK) {
        return ORW_OK;
    }
    orw_diag_help(orw_error(rewriting->job->context->diags, "cannot-read", path,
                            "cannot read the model a second time, for the comparison"),
                  "pass it as a plain file, or on standard input");
    return ORW_FAILED;
}

static orw_status verify_parts(const rewrite *rewriting, const orw_parts *parts, orw_model *host, orw_model *whole)
{
    for (size_t i = 0; i < parts->count; i++) {
        const orw_part *part = &parts->items[i];
        orw_model *alone = host;
        if (!part->is_host) {
            ORW_TRY(load_for_comparison(&alone, rewriting, part->path));
        }
        ORW_TRY(orw_verify_part(whole, alone, &part->names, rewriting->shared, rewriting->job->context->diags));
    }
    return ORW_OK;
}

/* Goes from the original to the result, by way of each joint. */
static orw_status verify_result(const rewrite *rewriting, orw_model *original)
{
    orw_diags *diags = rewriting->job->context->diags;
    orw_model *trusted = original;
    uint64_t edits = rewriting->edits_before;
    for (size_t i = 0; i < rewriting->joints.count; i++) {
        const orw_joint *joint = &rewriting->joints.items[i];
        if (joint->before && joint->edits_before != edits) {
            ORW_TRY(orw_verify_rewrite(trusted, joint->before, rewriting->shared, diags));
            trusted = joint->before;
        }
        orw_model *whole = joint->after ? joint->after : rewriting->model;
        ORW_TRY(verify_parts(rewriting, &joint->parts, trusted, whole));
        trusted = whole;
        edits = joint->edits_after;
    }
    bool is_done = trusted == rewriting->model || (rewriting->joints.count > 0 && rewriting->model->edits == edits);
    if (is_done) {
        return ORW_OK;
    }
    return orw_verify_rewrite(trusted, rewriting->model, rewriting->shared, diags);
}

static orw_status show_diff(const rewrite *rewriting, orw_model *original)
{
    const orw_job *job = rewriting->job;
    orw_buffer document = {.arena = job->context->arena};
    bool is_recorded = job->record && job->format == ORW_FORMAT_JSON;
    orw_diff_style style = job->colour ? ORW_DIFF_COLOUR : ORW_DIFF_PLAIN;
    if (job->format == ORW_FORMAT_JSON) {
        style = ORW_DIFF_JSON;
    }
    orw_buffer *out = is_recorded ? &document : job->out;
    if (orw_diff_models(out, original, rewriting->model, style, job->context->diags) == ORW_FAILED) {
        return ORW_FAILED;
    }
    if (is_recorded) {
        job->record->diff = orw_buffer_text(&document);
    }
    return ORW_OK;
}

static orw_status compare_with_original(const rewrite *rewriting)
{
    bool diff = orw_options_on(rewriting->shared, "diff");
    bool verify = orw_options_on(rewriting->shared, "verify");
    orw_model *original = NULL;
    if (!diff && !verify) {
        return ORW_OK;
    }
    ORW_TRY(load_for_comparison(&original, rewriting, rewriting->input));
    if (diff) {
        ORW_TRY(show_diff(rewriting, original));
    }
    return verify ? verify_result(rewriting, original) : ORW_OK;
}

static orw_data_placement placement_of(const orw_options *shared)
{
    if (orw_options_on(shared, "external-data")) {
        return ORW_DATA_EXTERNAL;
    }
    return orw_options_on(shared, "embed-data") ? ORW_DATA_EMBEDDED : ORW_DATA_AS_IS;
}

static void note_result(const rewrite *rewriting, const char *verb)
{
    orw_context *context = rewriting->job->context;
    size_t nodes = orw_model_node_count(rewriting->model);
    long long growth = (long long)nodes - (long long)rewriting->nodes_before;
    const char *change = "";
    if (!is_edited(rewriting)) {
        change = ", unchanged";
    } else if (growth != 0) {
        change = orw_format(context->arena, ", %+lld", growth);
    }
    orw_note(context->diags, NULL, "%s %s (%zu node%s%s)", verb,
             strcmp(rewriting->output, "-") == 0 ? "standard output" : rewriting->output, nodes, orw_plural(nodes),
             change);
}

static bool is_in_place(const rewrite *rewriting)
{
    return strcmp(rewriting->output, "-") != 0 &&
           orw_is_same_file(rewriting->job->context->arena, rewriting->input, rewriting->output);
}

static orw_status write_result(const rewrite *rewriting)
{
    orw_context *context = rewriting->job->context;
    orw_data_placement placement = placement_of(rewriting->shared);
    bool is_dry = orw_options_on(rewriting->shared, "dry-run");
    bool is_kept = is_in_place(rewriting) && !is_edited(rewriting) && placement == ORW_DATA_AS_IS &&
                   orw_is_text_path(rewriting->input) == orw_is_text_path(rewriting->output);
    if (!is_dry) {
        ORW_TRY(orw_save_model(context, rewriting->model, is_kept ? NULL : rewriting->output, placement));
    }
    if (rewriting->job->record) {
        rewriting->job->record->is_written = !is_dry && !is_kept;
    }
    const char *verb = is_dry ? "would write" : "wrote";
    for (size_t i = 0; i < context->side_files.count; i++) {
        orw_note(context->diags, NULL, "%s %s", verb, context->side_files.items[i].path);
    }
    note_result(rewriting, is_kept ? "kept" : verb);
    return ORW_OK;
}

static orw_status call_command(void *closure, orw_model *model)
{
    rewrite *rewriting = closure;
    orw_job job = *rewriting->job;
    job.joints = orw_options_on(rewriting->shared, "verify") ? &rewriting->joints : NULL;
    return rewriting->command->rewrite(&job, model);
}

/* An input that stays unchanged needs no writing, and one that is missing is the first thing to report. */
static orw_status prepare_output(const rewrite *rewriting)
{
    orw_context *context = rewriting->job->context;
    if (is_in_place(rewriting)) {
        orw_lock_name(context->arena, rewriting->output);
        return ORW_OK;
    }
    if (strcmp(rewriting->input, "-") != 0 && !orw_path_exists(rewriting->input)) {
        return ORW_OK;
    }
    return orw_check_output(rewriting->output, context->diags);
}

static orw_status record_result(const rewrite *rewriting)
{
    orw_context *context = rewriting->job->context;
    orw_rewrite_record *record = rewriting->job->record;
    if (!record) {
        return ORW_OK;
    }
    record->is_rewritten = true;
    record->is_changed = is_edited(rewriting);
    record->nodes_before = rewriting->nodes_before;
    record->nodes_after = orw_model_node_count(rewriting->model);
    if (record->has_company && context->side_files.count > 0) {
        orw_diag_help(orw_error(context->diags, "file-clash", context->side_files.items[0].path,
                                "would be written for each of the models"),
                      "rewrite them one at a time");
        return ORW_FAILED;
    }
    return ORW_OK;
}

orw_status orw_run_rewrite(const orw_command *command, orw_job *job, const orw_options *shared, const char *output)
{
    assert(command->rewrite && job->operands.count > 0);
    job->operands.count--;
    rewrite rewriting = {command, job, shared, job->operands.items[job->operands.count], output};
    bool is_dry = orw_options_on(shared, "dry-run");
    if (job->record) {
        job->record->input = rewriting.input;
        job->record->output = output;
    }
    if (!is_dry && !orw_path_is_stream(output)) {
        job->output = output;
        ORW_TRY(prepare_output(&rewriting));
    }
    ORW_TRY(orw_load_model(&rewriting.model, job->context, rewriting.input));
    if (!is_dry) {
        ORW_TRY(orw_check_saving(job->context, rewriting.model, output, placement_of(shared)));
    }
    rewriting.edits_before = rewriting.model->edits;
    rewriting.nodes_before = orw_model_node_count(rewriting.model);
    ORW_TRY(orw_edit_model(job->context, rewriting.model, call_command, &rewriting));
    ORW_TRY(record_result(&rewriting));
    ORW_TRY(check_result(&rewriting));
    ORW_TRY(compare_with_original(&rewriting));
    return write_result(&rewriting);
}

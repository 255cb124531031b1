/* The pipeline of a rewrite: load, edit, check, compare, write. */
#include "command/pipeline/rewrite.h"

#include "base/escape.h"
#include "check/check.h"
#include "command/pipeline/files.h"
#include "ir/invariants.h"
#include "ir/link.h"
#include "pass/imports.h"
#include "pass/sort.h"
#include "report/diff/diff.h"
#include "verify/verify.h"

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

/* Checks without reporting. */
static orw_diags problems_of(const orw_context *context, orw_model *model)
{
    orw_diags problems = {.arena = context->diags->arena};
    orw_check_model(model, &problems);
    return problems;
}

bool orw_result_is_valid(orw_context *context, orw_model *model, bool force)
{
    orw_diags *diags = context->diags;
    orw_diags problems = problems_of(context, model);
    for (size_t i = 0; i < problems.list.count; i++) {
        orw_diag *problem = problems.list.items[i];
        if (problem->severity == ORW_ERROR) {
            problem->severity = force ? ORW_WARNING : ORW_ERROR;
            ORW_PUSH(diags->arena, &diags->list, problem);
        }
    }
    *(force ? &diags->warnings : &diags->errors) += problems.errors;
    if (problems.errors == 0 && problems.warnings > 0) {
        orw_note(diags, "check", "the result has %zu warning%s, which `onnxrw check` shows", problems.warnings,
                 orw_plural(problems.warnings));
    }
    return problems.errors == 0;
}

static bool is_edited(const rewrite *r)
{
    return r->model->edits != r->edits_before;
}

static bool can_be_read_twice(const char *path)
{
    struct stat state;
    return strcmp(path, "-") == 0 || stat(path, &state) != 0 || S_ISREG(state.st_mode) || S_ISDIR(state.st_mode);
}

/* Loads a model again, without repeating its warnings. */
static orw_status load_again(orw_model **out, const rewrite *r, const char *path)
{
    orw_context quiet = *r->job->context;
    quiet.diags = &(orw_diags){.arena = quiet.arena};
    return can_be_read_twice(path) ? orw_load_model(out, &quiet, path) : ORW_FAILED;
}

/* An input without errors may still be at fault: folding uncovers sizes that inference could not tell. */
static const char *verdict_on_input(const rewrite *r)
{
    static const char already[] = ", as the input already was";
    orw_model *original = NULL;
    if (!is_edited(r)) {
        return already;
    }
    if (load_again(&original, r, r->input) != ORW_OK) {
        return "";
    }
    orw_sort_model(original, &(orw_diags){.arena = original->arena});
    return problems_of(r->job->context, original).errors > 0 ? already : ", though the input passes the check";
}

static orw_status check_result(const rewrite *r)
{
    orw_context *context = r->job->context;
    bool force = orw_options_on(r->shared, "force");
    if (orw_result_is_valid(context, r->model, force)) {
        return ORW_OK;
    }
    if (force) {
        orw_warning(context->diags, "invalid-result", NULL, "the result is invalid, but --force lets it through");
        return ORW_OK;
    }
    orw_diag_help(orw_error(context->diags, "invalid-result", NULL, "the result is invalid%s, so nothing was written",
                            verdict_on_input(r)),
                  "--force writes it all the same");
    return ORW_REFUSED;
}

static orw_status load_for_comparison(orw_model **out, const rewrite *r, const char *path)
{
    if (load_again(out, r, path) == ORW_OK) {
        return ORW_OK;
    }
    orw_diag_help(orw_error(r->job->context->diags, "cannot-read", path,
                            "cannot read the model a second time, for the comparison"),
                  "pass it as a plain file, or on standard input");
    return ORW_FAILED;
}

static orw_status verify_parts(const rewrite *r, const orw_parts *parts, orw_model *host, orw_model *whole)
{
    for (size_t i = 0; i < parts->count; i++) {
        const orw_part *part = &parts->items[i];
        orw_model *alone = host;
        if (!part->is_host) {
            ORW_TRY(load_for_comparison(&alone, r, part->path));
        }
        ORW_TRY(orw_verify_part(whole, alone, &part->names, r->shared, r->job->context->diags));
    }
    return ORW_OK;
}

/* Goes from the original to the result, by way of each joint. */
static orw_status verify_result(const rewrite *r, orw_model *original)
{
    orw_diags *diags = r->job->context->diags;
    orw_model *trusted = original;
    uint64_t edits = r->edits_before;
    for (size_t i = 0; i < r->joints.count; i++) {
        const orw_joint *joint = &r->joints.items[i];
        if (joint->before && joint->edits_before != edits) {
            ORW_TRY(orw_verify_rewrite(trusted, joint->before, r->shared, diags));
            trusted = joint->before;
        }
        orw_model *whole = joint->after ? joint->after : r->model;
        ORW_TRY(verify_parts(r, &joint->parts, trusted, whole));
        trusted = whole;
        edits = joint->edits_after;
    }
    bool is_done = trusted == r->model || (r->joints.count > 0 && r->model->edits == edits);
    return is_done ? ORW_OK : orw_verify_rewrite(trusted, r->model, r->shared, diags);
}

static orw_status compare_with_original(const rewrite *r)
{
    orw_context *context = r->job->context;
    bool diff = orw_options_on(r->shared, "diff");
    bool verify = orw_options_on(r->shared, "verify");
    orw_model *original = NULL;
    if (!diff && !verify) {
        return ORW_OK;
    }
    ORW_TRY(load_for_comparison(&original, r, r->input));
    orw_diff_style style = r->job->colour ? ORW_DIFF_COLOUR : ORW_DIFF_PLAIN;
    if (diff && orw_diff_models(r->job->out, original, r->model, style, context->diags) == ORW_FAILED) {
        return ORW_FAILED;
    }
    return verify ? verify_result(r, original) : ORW_OK;
}

static orw_data_placement placement_of(const orw_options *shared)
{
    if (orw_options_on(shared, "external-data")) {
        return ORW_DATA_EXTERNAL;
    }
    return orw_options_on(shared, "embed-data") ? ORW_DATA_EMBEDDED : ORW_DATA_AS_IS;
}

static void note_result(const rewrite *r, const char *verb)
{
    orw_context *context = r->job->context;
    size_t nodes = orw_model_node_count(r->model);
    long long growth = (long long)nodes - (long long)r->nodes_before;
    const char *change = growth ? orw_format(context->arena, ", %+lld", growth) : "";
    orw_note(context->diags, NULL, "%s %s (%zu node%s%s)", verb,
             strcmp(r->output, "-") == 0 ? "standard output" : r->output, nodes, orw_plural(nodes),
             is_edited(r) ? change : ", unchanged");
}

static orw_status write_result(const rewrite *r)
{
    orw_context *context = r->job->context;
    orw_data_placement placement = placement_of(r->shared);
    bool is_dry = orw_options_on(r->shared, "dry-run");
    bool is_in_place = strcmp(r->output, "-") != 0 && orw_is_same_file(context->arena, r->input, r->output);
    bool is_kept = is_in_place && !is_edited(r) && placement == ORW_DATA_AS_IS &&
                   orw_is_text_path(r->input) == orw_is_text_path(r->output);
    if (!is_dry) {
        ORW_TRY(orw_save_model(context, r->model, is_kept ? NULL : r->output, placement));
    }
    const char *verb = is_dry ? "would write" : "wrote";
    for (size_t i = 0; i < context->side_files.count; i++) {
        orw_note(context->diags, NULL, "%s %s", verb, context->side_files.items[i].path);
    }
    note_result(r, is_kept ? "kept" : verb);
    return ORW_OK;
}

static orw_status call_command(void *closure, orw_model *model)
{
    rewrite *r = closure;
    orw_job job = *r->job;
    job.joints = orw_options_on(r->shared, "verify") ? &r->joints : NULL;
    return r->command->rewrite(&job, model);
}

orw_status orw_run_rewrite(const orw_command *command, orw_job *job, const orw_options *shared, const char *output)
{
    rewrite r = {command, job, shared, job->operands.items[--job->operands.count], output};
    ORW_TRY(orw_load_model(&r.model, job->context, r.input));
    r.edits_before = r.model->edits;
    r.nodes_before = orw_model_node_count(r.model);
    ORW_TRY(orw_edit_model(job->context, r.model, call_command, &r));
    ORW_TRY(check_result(&r));
    ORW_TRY(compare_with_original(&r));
    return write_result(&r);
}

/* The `retype` command: changes the element type that a model computes in. */
#include "command/command.h"

#include "base/number.h"

#include "pass/retype/retype.h"
#include "schema/schema.h"
#include "verify/calibrate.h"

#define DEFAULT_MAX_ERROR 0.01

static const orw_flag flags[] = {
    {"to", 0, "float16|bfloat16|float|int32", "the new type", false},
    {"from", 0, "double|float|bfloat16|float16|int64", "the old type (default: every other float, or int64)", false},
    {"interface", 0, NULL, "change the model's inputs and outputs too", false},
    {"keep-op", 0, "NAME", "leave these operators in the old type; may be a glob", true},
    {"keep-node", 0, "NAME", "leave these nodes in the old type; may be a glob", true},
    {"weights-only", 0, NULL, "store the weights in the new type, and still compute in the old", false},
    {"inputs", 0, "FILE.npz", "run on these inputs, and keep only what overflows or loses too much", false},
    {"max-error", 0, "SHARE", "with --inputs, the error allowed in each output, by norm (default: 0.01)", false},
    {0},
};

static orw_status read_types(orw_retyping *retyping, const orw_job *job)
{
    orw_diags *diags = job->context->diags;
    const char *to = orw_options_get(&job->options, "to");
    const char *from = orw_options_get(&job->options, "from");
    if (!to) {
        orw_diag_help(orw_error(diags, "usage", NULL, "retype needs a type"), "give one as in `--to float16`");
        return ORW_FAILED;
    }
    retyping->to = orw_dtype_named(to);
    if (from && !orw_retyping_takes(retyping, orw_dtype_named(from))) {
        orw_diag *diag = orw_error(diags, "usage", NULL, "cannot retype from %s to %s", from, to);
        orw_diag_help(diag, "a float type changes to another float type, and int64 to int32");
        return ORW_FAILED;
    }
    retyping->from = from ? orw_dtype_named(from) : ORW_UNDEFINED;
    if (retyping->changes_interface && retyping->is_weights_only) {
        orw_error(diags, "usage", NULL, "--interface and --weights-only exclude each other");
        return ORW_FAILED;
    }
    return ORW_OK;
}

static orw_status read_max_error(double *out, const orw_job *job)
{
    const char *text = orw_options_get(&job->options, "max-error");
    *out = DEFAULT_MAX_ERROR;
    if (text && !(orw_parse_double(text, out) && *out >= 0)) {
        orw_error(job->context->diags, "usage", NULL, "--max-error takes a share such as 0.01, not '%s'", text);
        return ORW_FAILED;
    }
    if (text && !orw_options_get(&job->options, "inputs")) {
        orw_error(job->context->diags, "usage", NULL, "--max-error needs --inputs, on which to measure the error");
        return ORW_FAILED;
    }
    return ORW_OK;
}

static void add_nodes(orw_arena *arena, orw_nodes *all, orw_nodes nodes)
{
    for (size_t i = 0; i < nodes.count; i++) {
        ORW_PUSH(arena, all, nodes.items[i]);
    }
}

/* One list of operators serves many models, so only a node that is missing is an error. */
static orw_status find_kept(orw_nodes *kept, const orw_job *job, const orw_model *model)
{
    orw_arena *arena = job->context->arena;
    orw_selector by_name = {.nodes = orw_options_all(arena, &job->options, "keep-node")};
    orw_strings operators = orw_options_all(arena, &job->options, "keep-op");
    if (by_name.nodes.count > 0) {
        orw_nodes named;
        ORW_TRY(orw_select_strictly(&named, arena, model, &by_name, job->context->diags));
        add_nodes(arena, kept, named);
    }
    for (size_t i = 0; i < operators.count; i++) {
        orw_selector by_operator = {.ops = {&operators.items[i], 1}};
        orw_nodes found = orw_select(arena, model, &by_operator);
        if (found.count == 0 && !orw_operator_find("", operators.items[i])) {
            return orw_select_strictly(&found, arena, model, &by_operator, job->context->diags);
        }
        add_nodes(arena, kept, found);
    }
    return ORW_OK;
}

static orw_status calibrate(orw_retyping *retyping, const orw_job *job, orw_model *model, double max_error)
{
    orw_context *context = job->context;
    orw_option file = {"inputs", orw_options_get(&job->options, "inputs")};
    if (job->folder && *file.value != '/') {
        file.value = orw_format(context->arena, "%s/%s", job->folder, file.value);
    }
    orw_run_options options;
    ORW_TRY(orw_run_options_read(&options, context->arena, &(orw_options){&file, 1}, context->diags));
    return orw_calibrate(retyping, context, model, &options, max_error);
}

static orw_status retype(orw_job *job, orw_model *model)
{
    orw_retyping retyping = {.changes_interface = orw_options_on(&job->options, "interface"),
                             .is_weights_only = orw_options_on(&job->options, "weights-only")};
    double max_error;
    ORW_TRY(read_types(&retyping, job));
    ORW_TRY(read_max_error(&max_error, job));
    ORW_TRY(orw_retype_prepare(job->context, model));
    ORW_TRY(find_kept(&retyping.kept, job, model));
    if (orw_options_get(&job->options, "inputs")) {
        ORW_TRY(calibrate(&retyping, job, model, max_error));
    }
    return orw_retype(job->context, model, &retyping);
}

const orw_command orw_command_retype = {
    .name = "retype",
    .summary = "change the element type that a model computes in",
    .operands = "[MODEL]",
    .example = "onnxrw retype --to float16 --inputs sample.npz model.onnx",
    .flags = flags,
    .rewrite = retype,
};

/* Fuzzes the parser of rule files, and runs what it accepts on a fixed model and on the file's own examples.
 * A user's rule may well make a model invalid. Side files are never written. */
#include "command/pipeline/rewrite.h"
#include "command/pipeline/steps.h"
#include "files.h"
#include "schema/schema.h"
#include "text/text.h"
#include "trial.h"

#include <string.h>

enum {
    MOST_EXAMPLES = 2
};

static const char *const models[] = {
    "<ir_version: 7, opset_import: [\"\": 12]>"
    "g (float[1,2,4,4] X) => (float[1,4,4,2] Y) <float[2,2,1,1] W = {1, 2, 3, 4}, float K = {2}> {"
    "  A = Conv(X, W)  B = LeakyRelu<alpha = 0.2>(A)  C = Mul(B, K)  D = Relu(C)  E = Add(D, X)"
    "  Y = Transpose<perm = [0, 2, 3, 1]>(E) }",

    "(float16[N,4] X) => (float16[N,2] Y, float16[N,2] Z) {"
    "  S = Sigmoid(X)  A = Mul(X, S)  B = Relu(A)  C = Softmax(B)  Y, Z = Split<axis = 1, num_outputs = 2>(C) }",

    "<ir_version: 10, opset_import: [\"\": 18, \"local\": 1]>"
    "g (float[2] X, bool C) => (float[2] Y) {"
    "  A = local.F<a = 0.5>(X)"
    "  Y = If<then_branch = t () => (float[2] T) { T = Relu(A) },"
    "         else_branch = e () => (float[2] E) { E = Add(A, X) }>(C) }"
    "<domain: \"local\", opset_import: [\"\": 18]>"
    "F <a> (X) => (Y) { A = LeakyRelu<alpha: float = @a>(X)  Y = Relu(A) }",
};

typedef struct application {
    orw_context *context;
    orw_found what;
    const orw_options *with;
} application;

static orw_status apply(void *closure, orw_model *model)
{
    const application *a = closure;
    return a->what.rule ? orw_apply_rule(&(size_t){0}, a->context, model, a->what.rule, a->with)
                        : orw_use_rules(a->context, model, a->what, a->with);
}

/* Returns whether the model parsed. */
static bool try_on(application *a, const orw_text *text, int64_t opset)
{
    orw_context *context = a->context;
    orw_model *model;
    if (orw_parse_model(&model, context->arena, text, opset ? opset : orw_newest_opset(""), context->diags) != ORW_OK) {
        return false;
    }
    size_t errors = context->diags->errors;
    uint64_t edits = model->edits;
    if (fuzz_succeeded(context, errors, orw_edit_model(context, model, apply, a)) && model->edits != edits) {
        fuzz_write(context, model);
    }
    return true;
}

static void try_examples(orw_context *context, const orw_rule *rule)
{
    for (size_t i = 0; i < rule->examples.count && i < MOST_EXAMPLES; i++) {
        const orw_example *example = &rule->examples.items[i];
        try_on(&(application){context, {rule->file, rule}, &example->with}, example->model,
               example->opset ? example->opset : rule->version_from);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    orw_context *context = fuzz_start();
    context->explain = size % 2;
    orw_rule_file *file;
    orw_status status =
        orw_rule_file_parse(&file, context->library, "fuzz.yaml", fuzz_text(context, data, size), context->diags);
    if (fuzz_succeeded(context, 0, status)) {
        const char *model = models[size % ORW_COUNT(models)];
        orw_text text = {.file = fuzz_input_path(), .content = {model, strlen(model)}};
        application whole = {context, {file, NULL}, &(orw_options){0}};
        fuzz_require(context, try_on(&whole, &text, 0), "the fixed models parse");
        for (size_t i = 0; i < file->own_rules.count; i++) {
            try_examples(context, file->own_rules.items[i]);
        }
    }
    orw_arena_free(context->arena);
    return 0;
}

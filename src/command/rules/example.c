/* Tries an example at each opset where one of its operators changes, and with other element types. */
#include "command/rules/example.h"

#include "check/check.h"
#include "command/pipeline/rewrite.h"
#include "command/pipeline/steps.h"
#include "pass/batch/batch.h"
#include "pass/convert/convert.h"
#include "pass/grad/grad.h"
#include "runtime/session.h"
#include "schema/schema.h"
#include "text/text.h"
#include "verify/gradient_check.h"

#include <assert.h>
#include <float.h>
#include <inttypes.h>
#include <string.h>

enum {
    ITEMS_IN_BATCH = 3,
    OLDEST_RUNNABLE_OPSET = 7
};

#define APPROXIMATE_TOLERANCE 3e-2

/* How far a variant got. */
typedef enum stage {
    REDUNDANT, /* it is the same as one that has passed */
    INVALID,
    NOT_FIRED,
    NOT_RUN,
    PASSED,
    FAILED
} stage;

typedef struct trial {
    orw_context *context;
    const orw_rule *rule;
    const orw_example *example;
    const orw_run_options *run_options;
    orw_arena *arena;
    orw_map versions; /* the combinations of operator versions that have run */
    orw_variant_counts counts;
    int64_t passed_opset; /* the newest */
    stage furthest;
    const char *reason; /* why the furthest variant got no further */
} trial;

typedef struct variant {
    trial *trial;
    orw_context context; /* with an arena and diagnostics of its own */
    int64_t opset;
    const char *dtype; /* for each `float`, or NULL */
    size_t fired;
    int64_t lowered_to;
    const char *reason;
} variant;

static const orw_text *retyped(const variant *v, const orw_text *text)
{
    assert(v->dtype);
    orw_buffer out = {.arena = v->context.arena};
    size_t copied = 0;
    for (orw_lexer lexer = orw_lexer_start(v->context.arena, text, v->context.diags); lexer.token.kind != ORW_TOKEN_END;
         orw_lexer_next(&lexer)) {
        if (orw_lexer_at_word(&lexer, "float")) {
            orw_buffer_add(&out, text->content.data + copied, lexer.token.offset - copied);
            orw_buffer_put(&out, v->dtype);
            copied = lexer.token.offset + lexer.token.size;
        }
    }
    orw_buffer_add(&out, text->content.data + copied, text->content.size - copied);
    orw_text result = {.content = {orw_buffer_text(&out), out.size}, .file = text->file};
    return orw_copy(v->context.arena, &result, sizeof result);
}

static bool mentions_float(const trial *t)
{
    orw_diags unheard = {.arena = t->arena};
    orw_lexer lexer = orw_lexer_start(t->arena, t->example->model, &unheard);
    while (lexer.token.kind != ORW_TOKEN_END && !orw_lexer_at_word(&lexer, "float")) {
        orw_lexer_next(&lexer);
    }
    return lexer.token.kind != ORW_TOKEN_END;
}

static orw_model *parse(const variant *v, const orw_text *text, int64_t opset)
{
    orw_model *model = NULL;
    if (v->dtype) {
        text = retyped(v, text);
    }
    return orw_parse_model(&model, v->context.arena, text, opset, v->context.diags) == ORW_OK ? model : NULL;
}

static const orw_diag *first_error(const orw_diags *diags)
{
    for (size_t i = 0; i < diags->list.count; i++) {
        if (diags->list.items[i]->severity == ORW_ERROR) {
            return diags->list.items[i];
        }
    }
    return NULL;
}

/* Without an error, the reason is the last thing said, which explains why a rule did not fire. */
static stage stop(variant *v, stage reached, const char *what)
{
    const orw_diags *diags = v->context.diags;
    const orw_diag *cause = first_error(diags);
    if (!cause && diags->list.count > 0) {
        cause = diags->list.items[diags->list.count - 1];
    }
    if (!cause) {
        v->reason = what;
    } else if (cause->place) {
        v->reason = orw_format(v->context.arena, "%s: %s %s", what, cause->place, cause->message);
    } else {
        v->reason = orw_format(v->context.arena, "%s: %s", what, cause->message);
    }
    return reached;
}

static void forget_diagnostics(const variant *v)
{
    *v->context.diags = (orw_diags){.arena = v->context.arena};
}

static orw_status fire(void *closure, orw_model *model)
{
    variant *v = closure;
    const orw_rule *rule = v->trial->rule;
    const orw_options *params = &v->trial->example->with;
    if (rule->action == &orw_action_batch) {
        orw_batch_request request = {.size = {ORW_UNKNOWN, "items"}, .rules = {&rule, 1, 1}};
        orw_status status = orw_batch_model(&v->context, model, &request);
        v->fired = request.fired;
        return status;
    }
    if (rule->is_derivative) {
        return orw_apply_derivative(&v->fired, &v->context, model, rule, params);
    }
    return orw_apply_rule(&v->fired, &v->context, model, rule, params);
}

static void put_versions(orw_buffer *key, const orw_model *model)
{
    for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        const orw_schema *schema = orw_node_is(node, "Constant") ? NULL : orw_node_schema(node);
        orw_buffer_printf(key, "%s-%d ", node->op_type, schema ? (int)schema->since : 0);
    }
}

static bool *has_run(const variant *v, const orw_model *before, const orw_model *after)
{
    trial *t = v->trial;
    orw_buffer key = {.arena = t->arena};
    orw_buffer_put(&key, v->dtype ? v->dtype : "");
    put_versions(&key, before);
    put_versions(&key, after);
    void **slot = orw_map_slot(t->arena, &t->versions, orw_buffer_text(&key));
    if (!*slot) {
        *slot = ORW_NEW(t->arena, bool);
    }
    return *slot;
}

static bool runtime_said(const orw_diags *diags, const char *words)
{
    const orw_diag *error = first_error(diags);
    return error && strcmp(error->code, "cannot-load") == 0 && strstr(error->message, words);
}

static bool is_too_new(const orw_diags *diags)
{
    return runtime_said(diags, "*guarantees*") || runtime_said(diags, "IR version");
}

/* The runtime has kernels for only some of the types and versions that ONNX allows, and none for foreign operators. */
static bool lacks_kernel(const orw_diags *diags)
{
    return is_too_new(diags) || runtime_said(diags, "implementation") || runtime_said(diags, "not a registered");
}

static stage compare(variant *v, orw_model *expected, orw_model *after)
{
    orw_run_options run_options = *v->trial->run_options;
    if (v->trial->rule->is_approximate) {
        run_options.rtol = run_options.atol = APPROXIMATE_TOLERANCE;
    }
    if (orw_first_drawing_node(expected)) {
        run_options.atol = DBL_MAX; /* other draws are no fault, so only types and shapes count */
    }
    orw_verdict verdict;
    forget_diagnostics(v);
    bool is_derivative = v->trial->rule->is_derivative;
    orw_arena *arena = v->context.arena;
    orw_status status;
    if (is_derivative) {
        status = orw_check_gradients(&verdict, arena, expected, after, &run_options, v->context.diags);
    } else {
        status = orw_verify(&verdict, arena, expected, after, &run_options, false, v->context.diags);
    }
    if (status == ORW_OK) {
        return PASSED;
    }
    if (!verdict.first_ran) {
        return stop(v, NOT_RUN, "it cannot be run");
    }
    if (lacks_kernel(v->context.diags)) {
        return stop(v, NOT_RUN, "its result cannot be run");
    }
    return stop(v, FAILED, is_derivative ? "the derivative is wrong" : "the rule changes the results");
}

static bool was_rewritten_by(const orw_model *model, const orw_rule *rule)
{
    const orw_node *node = orw_model_first(model);
    while (node && !(node->firing && strcmp(node->firing->rule, rule->name) == 0)) {
        node = orw_model_next(node);
    }
    return node != NULL;
}

static orw_status lower(void *closure, orw_model *model)
{
    variant *v = closure;
    if (orw_graph_opset(model->graph, "") <= v->lowered_to) {
        return ORW_OK;
    }
    return orw_convert(&v->context, model, &(orw_conversion){.opset = v->lowered_to});
}

/* The runtime lags ONNX, so what is too new for it is converted down, but never by the rule that is on trial. */
static stage compare_lowered(variant *v, orw_model *expected, orw_model *after)
{
    int64_t newest = orw_graph_opset(after->graph, "");
    v->lowered_to = newest > v->opset ? newest : v->opset;
    stage reached = compare(v, expected, after);
    /* Some operators run only at the opset that brought them, which a `same_as` for a newer one cannot ask for. */
    bool persists = reached == NOT_RUN && is_too_new(v->context.diags) && v->trial->example->expected;
    while (reached == NOT_RUN && (persists || is_too_new(v->context.diags)) && v->lowered_to > OLDEST_RUNNABLE_OPSET) {
        v->lowered_to--;
        if (orw_edit_model(&v->context, expected, lower, v) != ORW_OK || was_rewritten_by(expected, v->trial->rule) ||
            orw_edit_model(&v->context, after, lower, v) != ORW_OK) {
            return NOT_RUN;
        }
        reached = compare(v, expected, after);
    }
    return reached;
}

static orw_status repeat(void *closure, orw_model *model)
{
    variant *v = closure;
    return orw_repeat_model(&v->context, model, ITEMS_IN_BATCH);
}

static stage judge_result(variant *v, orw_model *before, orw_model *after)
{
    const orw_text *same_as = v->trial->example->expected;
    forget_diagnostics(v);
    if (orw_check_model(after, v->context.diags) != ORW_OK) {
        return stop(v, FAILED, "the rule makes an invalid model");
    }
    orw_model *expected = before;
    if (same_as) {
        int64_t opset = orw_graph_opset(after->graph, "");
        expected = parse(v, same_as, opset ? opset : v->opset);
        if (!expected || orw_check_model(expected, v->context.diags) != ORW_OK) {
            return stop(v, NOT_RUN, "`same_as` is invalid");
        }
    }
    if (v->trial->rule->action == &orw_action_batch && orw_edit_model(&v->context, expected, repeat, v) != ORW_OK) {
        return stop(v, NOT_RUN, "it cannot be repeated for each item");
    }
    bool *is_done = has_run(v, expected, after);
    if (*is_done) {
        return REDUNDANT;
    }
    stage reached = compare_lowered(v, expected, after);
    *is_done = reached == PASSED;
    return reached;
}

/* A rule may exist to get rid of a deprecated operator, and `same_as` then says what that meant. */
static bool is_valid_example(const variant *v, orw_model *model)
{
    orw_check_model(model, v->context.diags);
    for (size_t i = 0; i < v->context.diags->list.count; i++) {
        const orw_diag *diag = v->context.diags->list.items[i];
        if (diag->severity == ORW_ERROR &&
            !(v->trial->example->expected && strcmp(diag->code, "deprecated-operator") == 0)) {
            return false;
        }
    }
    return true;
}

static stage judge(variant *v)
{
    const orw_example *example = v->trial->example;
    orw_model *before = parse(v, example->model, v->opset);
    if (!before || !is_valid_example(v, before)) {
        return stop(v, INVALID, "it is invalid");
    }
    orw_model *after = parse(v, example->model, v->opset);
    assert(after);
    forget_diagnostics(v);
    orw_status status = orw_edit_model(&v->context, after, fire, v);
    if (status == ORW_FAILED) {
        return stop(v, FAILED, "the rule cannot be applied");
    }
    bool fired = status == ORW_OK && v->fired > 0;
    if (!example->fires) {
        v->reason = "the rule fires, but must not";
        return fired ? FAILED : PASSED;
    }
    if (!fired) {
        return stop(v, NOT_FIRED, "the rule does not fire");
    }
    return judge_result(v, before, after);
}

static const char *describe(const variant *v)
{
    assert(v->reason);
    orw_arena *arena = v->trial->arena;
    if (v->dtype) {
        return orw_format(arena, "at opset %" PRId64 " with %s, %s", v->opset, v->dtype, v->reason);
    }
    return orw_format(arena, "at opset %" PRId64 ", %s", v->opset, v->reason);
}

static void record(trial *t, const variant *v, stage reached)
{
    t->counts.passed += reached == PASSED;
    t->counts.invalid += reached == INVALID;
    t->counts.not_fired += reached == NOT_FIRED;
    t->counts.not_run += reached == NOT_RUN;
    if (reached == PASSED && v->opset > t->passed_opset) {
        t->passed_opset = v->opset;
    }
    if (t->context->explain && reached > REDUNDANT && reached < PASSED) {
        size_t number = (size_t)(t->example - t->rule->examples.items) + 1;
        orw_note(t->context->diags, t->rule->name, "dropped example %zu %s", number, describe(v));
    }
    if (reached > t->furthest) {
        t->furthest = reached;
        t->reason = reached == PASSED ? NULL : describe(v);
    }
}

static void try_variant(trial *t, int64_t opset, const char *dtype)
{
    orw_arena *arena = orw_arena_new(t->arena);
    orw_diags diags = {.arena = arena};
    variant v = {t, {.arena = arena, .diags = &diags, .library = t->context->library, .explain = true}, opset, dtype};
    record(t, &v, judge(&v));
    orw_arena_free(arena);
}

/* The one opset at which the example is meant, or 0. */
static int64_t fixed_opset(const trial *t)
{
    orw_diags unheard = {.arena = t->arena};
    orw_model *model;
    if (orw_lexer_start(t->arena, t->example->model, &unheard).token.kind == '<') {
        if (orw_parse_model(&model, t->arena, t->example->model, 0, &unheard) == ORW_OK &&
            orw_graph_opset(model->graph, "") > 0) {
            return orw_graph_opset(model->graph, "");
        }
        return orw_newest_opset("");
    }
    return t->example->opset ? t->example->opset : t->rule->version_from;
}

static void try_variants(trial *t)
{
    static const char *const dtypes[] = {"float16", "double", "int32"};
    int64_t fixed = fixed_opset(t);
    int64_t newest = orw_newest_opset("");
    int64_t oldest = OLDEST_RUNNABLE_OPSET;
    if (fixed) {
        newest = fixed;
        oldest = fixed;
    }
    for (int64_t opset = newest; opset >= oldest && t->furthest != FAILED; opset--) {
        try_variant(t, opset, NULL);
    }
    /* Expected values are written for one type, and so is an example that must not fire. */
    bool is_generic = t->example->fires && !t->example->expected && mentions_float(t);
    for (size_t i = 0; i < ORW_COUNT(dtypes) && is_generic && t->furthest == PASSED; i++) {
        try_variant(t, t->passed_opset, dtypes[i]);
    }
}

void orw_add_variant_counts(orw_variant_counts *total, orw_variant_counts part)
{
    total->passed += part.passed;
    total->invalid += part.invalid;
    total->not_fired += part.not_fired;
    total->not_run += part.not_run;
}

orw_variant_counts orw_try_example(orw_context *context, const orw_rule *rule, const orw_example *example,
                                   const orw_run_options *run_options)
{
    trial t = {.context = context,
               .rule = rule,
               .example = example,
               .run_options = run_options,
               .arena = orw_arena_new(context->arena)};
    try_variants(&t);
    if (t.furthest != PASSED) {
        assert(t.reason);
        t.counts.passed = 0;
        orw_diag *diag = orw_error(context->diags, "example-failed", rule->file->path, "an example of '%s' fails: %s",
                                   rule->name, t.reason);
        orw_text_locate(example->model, 0, diag);
        if (t.furthest == NOT_RUN) {
            orw_diag_help(diag, "`same_as` gives a model to run in the example's place, and `--ops-library` adds "
                                "custom operators");
        }
    }
    orw_arena_free(t.arena);
    return t.counts;
}

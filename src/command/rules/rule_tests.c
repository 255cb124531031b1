/* Chooses the rules to test, and reports on them. */
#include "command/rules/rule_tests.h"

#include "base/escape.h"
#include "base/json.h"
#include "command/rules/example.h"
#include "rule/load/library.h"

typedef struct score {
    const orw_rule *rule;
    size_t failures;
    orw_variant_counts variants;
} score;

static orw_status add_named(orw_rule_list *rules, orw_context *context, const char *name)
{
    orw_found found;
    ORW_TRY(orw_library_find(&found, context->library, name, context->diags));
    if (found.rule) {
        ORW_PUSH(context->arena, rules, found.rule);
        return ORW_OK;
    }
    /* A file answers for its own rules, unless all that it does is gather others. */
    const orw_rule_list *list = found.file->own_rules.count > 0 ? &found.file->own_rules : &found.file->rules;
    for (size_t i = 0; i < list->count; i++) {
        ORW_PUSH(context->arena, rules, list->items[i]);
    }
    return ORW_OK;
}

static orw_status choose_rules(orw_rule_list *rules, const orw_job *job)
{
    for (size_t i = 0; i < job->operands.count; i++) {
        ORW_TRY(add_named(rules, job->context, job->operands.items[i]));
    }
    if (job->operands.count == 0) {
        return orw_library_all(rules, job->context->library, job->context->diags);
    }
    return ORW_OK;
}

static score test_rule(orw_context *context, const orw_rule *rule, const orw_run_options *run_options)
{
    score result = {.rule = rule};
    for (size_t i = 0; i < rule->examples.count; i++) {
        orw_variant_counts variants = orw_try_example(context, rule, &rule->examples.items[i], run_options);
        orw_add_variant_counts(&result.variants, variants);
        result.failures += variants.passed == 0;
    }
    return result;
}

static void put_score(orw_json *json, const score *rule_score)
{
    orw_json_object(json, NULL, ORW_JSON_INLINE);
    orw_json_string(json, "name", rule_score->rule->name);
    orw_json_count(json, "examples", rule_score->rule->examples.count);
    orw_json_count(json, "failed", rule_score->failures);
    orw_json_count(json, "variants", rule_score->variants.passed);
    orw_json_object(json, "dropped", ORW_JSON_INLINE);
    orw_json_count(json, "invalid", rule_score->variants.invalid);
    orw_json_count(json, "not_fired", rule_score->variants.not_fired);
    orw_json_count(json, "not_run", rule_score->variants.not_run);
    orw_json_end(json);
    orw_json_end(json);
}

static void put_json(orw_buffer *out, const score *scores, size_t count)
{
    orw_json json = {.out = out};
    orw_json_object(&json, NULL, ORW_JSON_INLINE);
    orw_json_list(&json, "rules", ORW_JSON_INLINE);
    for (size_t i = 0; i < count; i++) {
        put_score(&json, &scores[i]);
    }
    orw_json_end(&json);
    orw_json_end(&json);
}

static void put_variants(orw_buffer *out, const score *scores, size_t count)
{
    orw_variant_counts all = {0};
    for (size_t i = 0; i < count; i++) {
        orw_add_variant_counts(&all, scores[i].variants);
    }
    size_t dropped = all.invalid + all.not_fired + all.not_run;
    orw_buffer_printf(out, "%zu variant%s by opset and type passed", all.passed, orw_plural(all.passed));
    if (dropped > 0) {
        orw_buffer_printf(out, ", %zu dropped: %zu invalid, %zu not fired on, %zu not runnable", dropped, all.invalid,
                          all.not_fired, all.not_run);
    }
    orw_buffer_put(out, "\n");
}

static void warn_of_untested(const score *scores, size_t count, orw_diags *diags)
{
    orw_diag *first = NULL;
    for (size_t i = 0; i < count; i++) {
        const orw_rule *rule = scores[i].rule;
        if (rule->examples.count == 0 && first) {
            first->repeats++;
        } else if (rule->examples.count == 0) {
            first = orw_warning(diags, "no-examples", rule->file->path, "rule '%s' has no examples", rule->name);
        }
    }
}

static orw_status conclude(const orw_job *job, const score *scores, size_t count)
{
    size_t examples = 0;
    size_t rules = 0;
    size_t failures = 0;
    for (size_t i = 0; i < count; i++) {
        examples += scores[i].rule->examples.count;
        rules += scores[i].rule->examples.count > 0;
        failures += scores[i].failures;
    }
    warn_of_untested(scores, count, job->context->diags);
    if (job->format == ORW_FORMAT_JSON) {
        put_json(job->out, scores, count);
    } else if (examples > 0) {
        orw_buffer_printf(job->out, "%zu example%s of %zu rule%s: %zu passed, %zu failed\n", examples,
                          orw_plural(examples), rules, orw_plural(rules), examples - failures, failures);
        put_variants(job->out, scores, count);
    }
    if (examples == 0) {
        orw_diag_help(orw_error(job->context->diags, "no-examples", NULL, "there is nothing to test"),
                      "give a rule `examples`, such as \"(float[2,3] X) => (float[2,3] Y) { Y = Relu(X) }\"");
    }
    return examples > 0 && failures == 0 ? ORW_OK : ORW_REFUSED;
}

orw_status orw_test_rules(orw_job *job)
{
    orw_context *context = job->context;
    orw_rule_list rules = {0};
    orw_run_options run_options;
    ORW_TRY(choose_rules(&rules, job));
    ORW_TRY(orw_run_options_read(&run_options, context->arena, &job->options, context->diags));
    run_options.threads = 1; /* starting a pool takes longer than running an example */
    score *scores = ORW_ARRAY(context->arena, score, rules.count);
    for (size_t i = 0; i < rules.count; i++) {
        scores[i] = test_rule(context, rules.items[i], &run_options);
        orw_progress(context->diags, "testing rules", i + 1, rules.count);
    }
    return conclude(job, scores, rules.count);
}

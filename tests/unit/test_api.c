/* The public API, as a program that links the library meets it. */
#include "onnxrw/onnxrw.h"

#include "os/file.h"
#include "suite.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HEADER "<ir_version: 8, opset_import: [\"\" : 17, \"lib\" : 1]> g (float[4] X, bool C) => (float[4] Y) "
#define LEAKY HEADER "{ [leaky] Y = LeakyRelu<alpha = 0.5>(X) }"

enum {
    ROUNDS = 50
};

static void remove_file(void *path)
{
    unlink(path);
}

/* A path that is cleared away after the test. */
static const char *scratch_path(const char *name)
{
    const char *folder = getenv("TMPDIR");
    char *path = orw_format(test_arena, "%s/onnxrw-api-%ld-%s", folder ? folder : "/tmp", (long)getpid(), name);
    orw_arena_defer(test_arena, remove_file, path);
    return path;
}

static const char *file_of(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
    return path;
}

static void free_model(void *model)
{
    orw_model_free(model);
}

static orw_model *model_at(const char *path)
{
    orw_model *model = NULL;
    ck_assert_int_eq(orw_model_read(&model, path, &test_diags), ORW_OK);
    orw_arena_defer(test_arena, free_model, model);
    return model;
}

static orw_status apply(orw_model *model, const char *name, const char *const *params, orw_diags *diags)
{
    orw_rules *rules = NULL;
    orw_status status = orw_rules_load(&rules, name, diags);
    status = status == ORW_OK ? orw_model_apply(model, rules, params, diags) : status;
    orw_rules_free(rules);
    return status;
}

static size_t count_of(const orw_model *model, const char *op_type)
{
    size_t count = 0;
    for (const orw_node *node = orw_model_first_node(model); node; node = orw_node_next(node)) {
        count += strcmp(orw_node_op_type(node), op_type) == 0;
    }
    return count;
}

static const char *last_code(void)
{
    return orw_diags_get(&test_diags, orw_diags_count(&test_diags) - 1).code;
}

START_TEST(walks_subgraphs_and_functions)
{
    const orw_model *model = model_at(
        file_of("in.onnxtxt", HEADER "{ [choice] Y = If<then_branch = a () => (float[4] A) { A = lib.F(X) },"
                                     "else_branch = b () => (float[4] B) { B = Clip(X, \"\", X) }>(C) }"
                                     "<domain: \"lib\", opset_import: [\"\" : 17]> F (x) => (y) { y = Neg(x) }"));
    const orw_node *choice = orw_model_first_node(model);
    const orw_node *call = orw_node_next(choice);
    const orw_node *clip = orw_node_next(call);
    const orw_node *inner = orw_node_next(clip);
    ck_assert_str_eq(orw_node_name(choice), "choice");
    ck_assert_str_eq(orw_node_domain(call), "lib");
    ck_assert_str_eq(orw_node_input_name(clip, 1), "");
    ck_assert_str_eq(orw_node_input_name(clip, 2), "X");
    ck_assert_str_eq(orw_node_output_name(clip, 0), "B");
    ck_assert_str_eq(orw_node_function_name(inner), "F");
    ck_assert(!orw_node_input_name(clip, 3) && !orw_node_output_name(clip, 1) && !orw_node_function_name(clip));
    ck_assert(orw_node_parent(clip) == choice && !orw_node_parent(inner) && !orw_node_next(inner));
}
END_TEST

START_TEST(rules_take_params_and_may_be_freed_first)
{
    orw_model *model = model_at(file_of("in.onnxtxt", LEAKY));
    const char *output = scratch_path("out.onnx");
    ck_assert_int_eq(apply(model, "hook_model_op", (const char *[]){"node", "leaky", NULL}, &test_diags), ORW_OK);
    ck_assert_int_eq(apply(model, "leaky-relu-to-sign", NULL, &test_diags), ORW_OK);
    ck_assert_int_eq(orw_model_check(model, &test_diags), ORW_OK);
    ck_assert_int_eq(orw_model_write(model, output, 0, &test_diags), ORW_OK);
    ck_assert_uint_eq(count_of(model_at(output), "op_on_hook_leaky"), 1);
    ck_assert_uint_eq(count_of(model_at(output), "Sign"), 1);
}
END_TEST

START_TEST(rules_may_be_text)
{
    orw_model *model = model_at(file_of("in.onnxtxt", LEAKY));
    orw_rules *rules = NULL;
    ck_assert_int_eq(orw_rules_parse(&rules, "mine", "rules:\n  - nmae: x\n", &test_diags), ORW_FAILED);
    ck_assert_str_eq(orw_diags_get(&test_diags, 0).file, "mine");
    ck_assert_uint_eq(orw_diags_get(&test_diags, 0).line, 2);
    ck_assert_int_eq(orw_rules_parse(&rules, "mine", "steps: [{use: leaky-relu-to-sign}]", &test_diags), ORW_OK);
    ck_assert_int_eq(orw_model_apply(model, rules, NULL, &test_diags), ORW_OK);
    orw_rules_free(rules);
    ck_assert_uint_eq(count_of(model, "Sign"), 1);
}
END_TEST

START_TEST(commands_rewrite_and_report)
{
    const char *input = file_of("in.onnxtxt", LEAKY);
    const char *output = scratch_path("out.onnx");
    const char *report = NULL;
    const char *rewrite[] = {"apply", "-r", "leaky-relu-to-sign", input, "-o", output, NULL};
    ck_assert_int_eq(orw_run_command(NULL, rewrite, &test_diags), ORW_OK);
    const char *find[] = {"find", "--count", "Sign(X)", output, NULL};
    ck_assert_int_eq(orw_run_command(&report, find, &test_diags), ORW_OK);
    ck_assert_str_eq(report, "1\n");
}
END_TEST

START_TEST(commands_leave_the_standard_streams_alone)
{
    const char *input = file_of("in.onnxtxt", LEAKY);
    const char *lines[][5] = {{"info", "-"}, {"simplify", input, "-o", "-"}, {"info", "--help"}, {NULL}};
    for (size_t i = 0; i < ORW_COUNT(lines); i++) {
        const char *report = NULL;
        ck_assert_int_eq(orw_run_command(&report, lines[i], &test_diags), ORW_FAILED);
        ck_assert_str_eq(last_code(), "usage");
        ck_assert_str_eq(report, "");
    }
}
END_TEST

START_TEST(a_failed_load_gives_null_and_a_place)
{
    orw_model *model = model_at(file_of("in.onnxtxt", LEAKY));
    orw_rules *rules = NULL;
    ck_assert_int_eq(orw_model_read(&model, scratch_path("absent.onnx"), &test_diags), ORW_FAILED);
    ck_assert_int_eq(orw_rules_load(&rules, file_of("rules.yaml", "\nrulez: []\n"), &test_diags), ORW_FAILED);
    ck_assert(!model && !rules);
    ck_assert_str_eq(orw_diags_get(&test_diags, 0).code, "cannot-read");
    ck_assert_uint_eq(orw_diags_get(&test_diags, 1).line, 2);
}
END_TEST

START_TEST(an_invalid_model_is_written_only_by_force)
{
    orw_model *model = model_at(file_of("in.onnxtxt", HEADER "{ Y = Gelu(X) }"));
    const char *output = scratch_path("out.onnx");
    ck_assert_int_eq(orw_model_check(model, &test_diags), ORW_REFUSED);
    ck_assert_int_eq(orw_model_write(model, output, 0, &test_diags), ORW_REFUSED);
    ck_assert_int_ne(access(output, F_OK), 0);
    ck_assert_int_eq(orw_model_write(model, output, ORW_WRITE_FORCE, &test_diags), ORW_OK);
    ck_assert_uint_eq(count_of(model_at(output), "Gelu"), 1);
}
END_TEST

START_TEST(a_half_rewritten_model_is_never_written)
{
    orw_model *model = model_at(file_of("in.onnxtxt", LEAKY));
    const char *rules = file_of("rules.yaml", "steps:\n  - use: leaky-relu-to-sign\n    expect: 2\n");
    ck_assert_int_eq(apply(model, rules, NULL, &test_diags), ORW_REFUSED);
    ck_assert_int_eq(orw_model_write(model, scratch_path("out.onnx"), ORW_WRITE_FORCE, &test_diags), ORW_REFUSED);
    ck_assert_str_eq(last_code(), "half-rewritten");
}
END_TEST

typedef struct worker {
    const char *rule, *marker, *input, *output;
    int successes;
    pthread_t thread;
} worker;

static void *work(void *closure)
{
    worker *self = closure;
    for (int round = 0; round < ROUNDS; round++) {
        orw_diags *diags = orw_diags_new();
        orw_model *model = NULL;
        self->successes += orw_model_read(&model, self->input, diags) == ORW_OK &&
                           apply(model, self->rule, NULL, diags) == ORW_OK && count_of(model, self->marker) == 1 &&
                           orw_model_write(model, self->output, 0, diags) == ORW_OK;
        orw_model_free(model);
        orw_diags_free(diags);
    }
    return NULL;
}

START_TEST(two_threads_work_on_two_models)
{
    const char *input = file_of("in.onnxtxt", LEAKY);
    worker workers[] = {
        {"leaky-relu-to-sign", "Sign", input, scratch_path("sign.onnx")},
        {"leaky-relu-to-greater", "Greater", input, scratch_path("greater.onnx")},
    };
    for (size_t i = 0; i < ORW_COUNT(workers); i++) {
        ck_assert_int_eq(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (size_t i = 0; i < ORW_COUNT(workers); i++) {
        ck_assert_int_eq(pthread_join(workers[i].thread, NULL), 0);
        ck_assert_int_eq(workers[i].successes, ROUNDS);
        ck_assert_uint_eq(count_of(model_at(workers[i].output), workers[i].marker), 1);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, walks_subgraphs_and_functions);
    tcase_add_test(tests, rules_take_params_and_may_be_freed_first);
    tcase_add_test(tests, rules_may_be_text);
    tcase_add_test(tests, commands_rewrite_and_report);
    tcase_add_test(tests, commands_leave_the_standard_streams_alone);
    tcase_add_test(tests, a_failed_load_gives_null_and_a_place);
    tcase_add_test(tests, an_invalid_model_is_written_only_by_force);
    tcase_add_test(tests, a_half_rewritten_model_is_never_written);
    tcase_add_test(tests, two_threads_work_on_two_models);
}

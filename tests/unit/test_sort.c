/* The sort, and the upkeep of imports. */
#include "models.h"

#include "pass/imports.h"
#include "pass/sort.h"

#include <string.h>

#define BRANCHES(read) "<then_branch = a () => (P) { P = Neg(" read ") }, else_branch = b () => (Q) { Q = Neg(X) }>"

static const struct {
    const char *name, *before, *after;
} unsorted[] = {
    {"a producer comes forward", "B = Abs(A); A = Neg(X); Y = Relu(B)", "A = Neg(X); B = Abs(A); Y = Relu(B)"},
    {"the others keep their order", "D = Exp(X); B = Abs(A); C = Sin(X); A = Neg(X); Y = Sum(B, C, D)",
     "D = Exp(X); A = Neg(X); B = Abs(A); C = Sin(X); Y = Sum(B, C, D)"},
    {"a capture counts", "B = If " BRANCHES("A") "(C); A = Neg(X); Y = Abs(B)",
     "A = Neg(X); B = If " BRANCHES("A") "(C); Y = Abs(B)"},
};

START_TEST(sorts_stably)
{
    orw_model *model = parse_model(unsorted[_i].before);
    ck_assert_int_eq(orw_sort_model(model, &test_diags), ORW_OK);
    assert_graph(unsorted[_i].name, model->graph, unsorted[_i].after);
    ck_assert_uint_eq(test_diags.list.count, 1);
}
END_TEST

START_TEST(leaves_a_sorted_model_alone)
{
    orw_model *model = parse_model(unsorted[_i].after);
    uint64_t edits = model->edits;
    ck_assert_int_eq(orw_sort_model(model, &test_diags), ORW_OK);
    ck_assert_uint_eq(model->edits, edits);
    ck_assert_uint_eq(test_diags.list.count, 0);
}
END_TEST

static const struct {
    const char *text, *cycle;
} cyclic[] = {
    {"Y = Neg(Y)", "Neg_0 -> Neg_0"},
    {"A = Add(X, C); B = Neg(A); C = Abs(B); Y = Relu(C)", "Add_0 -> Neg_1 -> Abs_2 -> Add_0"},
    {"A = Neg(Y); Y = If " BRANCHES("A") "(C)", "Neg_0 -> If_1 -> Neg_0"},
};

START_TEST(names_a_cycle)
{
    ck_assert_int_eq(orw_sort_model(parse_model(cyclic[_i].text), &test_diags), ORW_REFUSED);
    ck_assert_ptr_nonnull(strstr(test_diags.list.items[0]->message, cyclic[_i].cycle));
}
END_TEST

static const char importing[] = "<ir_version: 8, opset_import: [\"\": 18, \"old\": 1, \"idle\": 1, \"lib\": 1]>"
                                "g (float X) => (float Y) { A = old.Op(X) B = Neg(A) Y = lib.F(B) }"
                                "<domain: \"lib\", opset_import: [\"\": 18]> F (a) => (b) { b = Abs(a) }";

START_TEST(drops_only_the_imports_that_the_rewrite_abandoned)
{
    orw_model *model = parse_model(importing);
    const orw_import_use *before = orw_imports_before(test_arena, model);
    orw_node_set_operator(node_named(model, "A"), "lib", "F", "");
    orw_imports_settle(model, before);
    ck_assert_int_eq(orw_graph_opset(model->graph, "old"), 0);
    ck_assert_uint_eq(model->imports.count, 3);
    ck_assert_int_eq(model->ir_version, 8);
}
END_TEST

START_TEST(follows_a_function_to_a_new_domain_and_ir_version)
{
    orw_model *model = parse_model(importing);
    const orw_import_use *before = orw_imports_before(test_arena, model);
    orw_graph *body = model->first_function->body;
    orw_node_set_operator(body->first, "new", "Op", "overload");
    orw_graph_set_opset(body, "new", 3);
    orw_imports_settle(model, before);
    ck_assert_int_eq(orw_graph_opset(body, ""), 0);
    ck_assert_int_eq(orw_graph_opset(model->graph, "new"), 3);
    ck_assert_int_eq(model->ir_version, 10);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, sorts_stably, unsorted);
    ADD_TABLE_TEST(tests, leaves_a_sorted_model_alone, unsorted);
    ADD_TABLE_TEST(tests, names_a_cycle, cyclic);
    tcase_add_test(tests, drops_only_the_imports_that_the_rewrite_abandoned);
    tcase_add_test(tests, follows_a_function_to_a_new_domain_and_ir_version);
}

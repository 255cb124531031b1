/* Editing graphs, scopes, names, selectors and tensors. */
#include "models.h"

#include "ir/clone.h"
#include "ir/constant.h"
#include "ir/link.h"
#include "ir/names.h"
#include "select/select.h"

#include <math.h>

#define CHOICE(then, otherwise) \
    "Y = If(C) <then_branch = () => (T) {" then "}, else_branch = () => (E) {" otherwise "}>"

START_TEST(redirecting_reaches_subgraphs_and_spares_outputs)
{
    orw_model *model = parse_model("(X, C) => (A, Y) { A = Neg(X) " CHOICE("T = Abs(A)", "E = Add(A, A)") "}");
    orw_value_redirect(value_named(model, "A"), value_named(model, "X"));
    assert_graph("redirect", model->graph, "(X, C) => (A, Y) { A = Neg(X) " CHOICE("T = Abs(X)", "E = Add(X, X)") "}");
}
END_TEST

START_TEST(removing_a_node_withdraws_what_its_subgraphs_read)
{
    orw_model *model = parse_model("(X, C) => (X) <float Y> {" CHOICE("T = Abs(X)", "E = Neg(X)") "}");
    orw_node_remove(node_named(model, "Y"));
    assert_graph("remove", model->graph, "(X, C) => (X) {}");
    ck_assert_uint_eq(value_named(model, "X")->use_count, 1);
}
END_TEST

START_TEST(orphans_go_but_what_is_shared_stays)
{
    orw_model *model = parse_model("(X, float D = {3}) => (Y) <float W = {1}, float V = {2}>"
                                   "{ A = Add(X, W); B = Sum(A, V, V, D); C = Abs(B); Y = Neg(A) }");
    orw_node_remove_with_orphans(test_arena, node_named(model, "C"));
    assert_graph("orphans", model->graph, "(X, float D = {3}) => (Y) <float W = {1}> { A = Add(X, W); Y = Neg(A) }");
}
END_TEST

START_TEST(resizing_and_moving_keep_the_links)
{
    orw_model *model = parse_model("A = Neg(X); Y = Clip(X, A)");
    orw_node *clip = node_named(model, "Y");
    orw_node_resize(clip, 1, 1);
    orw_node_resize(clip, 3, 2);
    orw_node_set_input(clip, 2, value_named(model, "X"));
    orw_node_move(clip, model->graph->first);
    assert_graph("resize", model->graph, "Y, \"\" = Clip(X, \"\", X); A = Neg(X)");
}
END_TEST

START_TEST(renaming_marks_only_what_mentions_the_value)
{
    orw_model *model = parse_model("A = Neg(X); B = Abs(X); " CHOICE("T = Abs(A)", "E = Neg(B)"));
    for (orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        node->origin.edited = false;
    }
    orw_value_rename(value_named(model, "A"), "Z");
    orw_buffer edited = {.arena = test_arena};
    for (orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        orw_buffer_put(&edited, node->origin.edited ? node->outputs[0]->name : "-");
    }
    ck_assert_str_eq(orw_buffer_text(&edited), "Z-YT-");
}
END_TEST

START_TEST(an_inner_name_gives_way_to_an_outer_one)
{
    orw_model *model = parse_model("A = Neg(X); " CHOICE("I = Abs(X); T = Add(I, A)", "E = Neg(X)"));
    orw_value_rename(value_named(model, "A"), "I");
    orw_model_unshadow(model);
    assert_graph("unshadow", model->graph, "I = Neg(X); " CHOICE("I_2 = Abs(X); T = Add(I_2, I)", "E = Neg(X)"));
}
END_TEST

START_TEST(a_fresh_name_is_free_in_every_graph)
{
    orw_model *model = parse_model("[N] " CHOICE("T = Abs(X)", "T_2 = Neg(X); E = Neg(T_2)"));
    ck_assert_str_eq(orw_fresh_name(model, ORW_VALUE_NAME, "T"), "T_3");
    ck_assert_str_eq(orw_fresh_name(model, ORW_VALUE_NAME, "N"), "N");
    ck_assert_str_eq(orw_fresh_name(model, ORW_NODE_NAME, "N"), "N_2");
}
END_TEST

START_TEST(a_clone_has_its_own_subgraphs)
{
    orw_model *model = parse_model("A = Neg(X); " CHOICE("T = Abs(X)", "E = Neg(A)"));
    orw_cloner cloner = {.arena = test_arena};
    orw_clone_map(&cloner, value_named(model, "X"), value_named(model, "A"));
    orw_clone_node(&cloner, node_named(model, "Y"), model->graph, NULL);
    assert_graph(
        "clone", model->graph,
        "A = Neg(X); " CHOICE("T = Abs(X)", "E = Neg(A)") "Y_2 = If(C) <then_branch = () => (T_2) {"
                                                          "T_2 = Abs(A)}, else_branch = () => (E_2) {E_2 = Neg(A)}>");
}
END_TEST

START_TEST(a_draft_leaves_the_model_alone)
{
    orw_model *model = parse_model("Y = Neg(X)");
    uint64_t edits = model->edits;
    orw_node *node = orw_graph_add_node(orw_graph_draft(test_arena, model->graph), NULL, "", "Abs", 1, 0);
    orw_node_set_input(node, 0, value_named(model, "X"));
    ck_assert_uint_eq(model->edits, edits);
    assert_graph("draft", model->graph, "Y = Neg(X)");
}
END_TEST

static const struct {
    const char *header;
    bool input_is_constant;
    const char *expected;
} constants[] = {
    {"<ir_version: 3>", true, "(float D = {1}) => (D) { two = Constant<value = float {2}>() }"},
    {"<ir_version: 4>", false, "(float D = {1}) => (D) <float two = {2}> {}"},
};

START_TEST(constants_follow_the_ir_version_and_are_shared)
{
    orw_model *model = parse_model(orw_format(test_arena, "%s (float D = {1}) => (D) {}", constants[_i].header));
    ck_assert_int_eq(orw_value_constant(value_named(model, "D")) != NULL, constants[_i].input_is_constant);
    orw_value *first = orw_graph_constant(model->graph, parse_tensor("float {2}"), "two");
    ck_assert_ptr_eq(orw_graph_constant(model->graph, parse_tensor("float {2}"), "other"), first);
    assert_graph("constants", model->graph, constants[_i].expected);
}
END_TEST

static const struct {
    const char *node, *op, *paths;
} selections[] = {
    {"a*", NULL, "a* "},
    {"a?", NULL, "a* ab "},
    {NULL, "Neg", "a* If_2/else_branch/Neg_0 lib.F/Neg_0 "},
    {"*_0", "Abs", "If_2/then_branch/Abs_0 "},
    {"lib.F/*", NULL, "lib.F/Neg_0 "},
};

START_TEST(selects_by_exact_name_before_glob)
{
    orw_model *model = parse_model("(X, C) => (Y) { [\"a*\"] A = Neg(X); [ab] B = Abs(X) " CHOICE(
        "T = Abs(X)", "E = Neg(X)") "} <domain: \"lib\"> F (x) => (y) { y = Neg(x) }");
    const char *node = selections[_i].node;
    const char *op = selections[_i].op;
    orw_nodes nodes =
        orw_select(test_arena, model, &(orw_selector){.nodes = {&node, node != NULL}, .ops = {&op, op != NULL}});
    orw_buffer paths = {.arena = test_arena};
    for (size_t i = 0; i < nodes.count; i++) {
        orw_buffer_printf(&paths, "%s ", orw_node_path(test_arena, nodes.items[i]));
    }
    ck_assert_str_eq(orw_buffer_text(&paths), selections[_i].paths);
}
END_TEST

static const struct {
    double number;
    orw_dtype dtype;
    uint16_t bits;
} halves[] = {
    {1, ORW_FLOAT16, 0x3c00},           {65504, ORW_FLOAT16, 0x7bff},     {65520, ORW_FLOAT16, 0x7c00},
    {0x1p-24, ORW_FLOAT16, 1},          {0x1p-25, ORW_FLOAT16, 0},        {1 + 0x1p-11, ORW_FLOAT16, 0x3c00},
    {1 + 0x3p-11, ORW_FLOAT16, 0x3c02}, {-0.0, ORW_FLOAT16, 0x8000},      {-2, ORW_BFLOAT16, 0xc000},
    {0x1p-133, ORW_BFLOAT16, 1},        {INFINITY, ORW_BFLOAT16, 0x7f80},
};

START_TEST(halves_round_to_even)
{
    orw_dtype dtype = halves[_i].dtype;
    ck_assert_uint_eq(orw_half_encode(dtype, halves[_i].number), halves[_i].bits);
    ck_assert_uint_eq(orw_half_encode(dtype, orw_half_decode(dtype, halves[_i].bits)), halves[_i].bits);
}
END_TEST

START_TEST(sizes_do_not_overflow)
{
    ck_assert_ptr_null(orw_tensor_new(test_arena, ORW_FLOAT, 2, (int64_t[]){INT64_C(1) << 32, INT64_C(1) << 32}));
    ck_assert_ptr_null(orw_tensor_new(test_arena, ORW_FLOAT, 2, (int64_t[]){0, -1}));
    ck_assert_int_eq(orw_tensor_bytes(parse_tensor("int4[3] {0, 0}")), 2);
}
END_TEST

START_TEST(floats_saturate_and_integers_wrap)
{
    orw_tensor *tensor = orw_tensor_vector(test_arena, ORW_INT8, 4, NULL);
    orw_tensor_set_double(tensor, 0, 300);
    orw_tensor_set_double(tensor, 1, -1.9);
    orw_tensor_set_double(tensor, 2, NAN);
    orw_tensor_set_int(tensor, 3, 300);
    ck_assert(orw_tensor_equal(test_arena, tensor, parse_tensor("int8[4] {127, -1, 0, 44}")));
}
END_TEST

START_TEST(a_large_tensor_is_kept_outside_memory)
{
    orw_tensor *tensor = orw_tensor_vector(test_arena, ORW_FLOAT, 100000, NULL);
    orw_tensor_set_double(tensor, 99999, 7);
    const orw_tensor *kept = orw_model_keep_tensor(parse_model("Y = Neg(X)"), tensor);
    ck_assert_ptr_null(kept->data);
    ck_assert(orw_tensor_equal(test_arena, kept, tensor));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, redirecting_reaches_subgraphs_and_spares_outputs);
    tcase_add_test(tests, removing_a_node_withdraws_what_its_subgraphs_read);
    tcase_add_test(tests, orphans_go_but_what_is_shared_stays);
    tcase_add_test(tests, resizing_and_moving_keep_the_links);
    tcase_add_test(tests, renaming_marks_only_what_mentions_the_value);
    tcase_add_test(tests, an_inner_name_gives_way_to_an_outer_one);
    tcase_add_test(tests, a_fresh_name_is_free_in_every_graph);
    tcase_add_test(tests, a_clone_has_its_own_subgraphs);
    tcase_add_test(tests, a_draft_leaves_the_model_alone);
    ADD_TABLE_TEST(tests, constants_follow_the_ir_version_and_are_shared, constants);
    ADD_TABLE_TEST(tests, selects_by_exact_name_before_glob, selections);
    ADD_TABLE_TEST(tests, halves_round_to_even, halves);
    tcase_add_test(tests, sizes_do_not_overflow);
    tcase_add_test(tests, floats_saturate_and_integers_wrap);
    tcase_add_test(tests, a_large_tensor_is_kept_outside_memory);
}

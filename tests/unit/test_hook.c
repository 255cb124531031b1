/* The hook and tap actions. */
#include "models.h"
#include "pass/hook/hook.h"
#include "pass/tap.h"

static orw_status act(const orw_action *action, orw_model *model, const char *node, const char *side)
{
    orw_context context = {.arena = test_arena, .diags = &test_diags};
    orw_selector selector = {0};
    ORW_PUSH(test_arena, &selector.nodes, node);
    orw_action_call call = {.context = &context, .model = model, .rule = "test", .selector = &selector};
    ORW_PUSH(test_arena, &call.options, (orw_option){"side", side});
    return action->run(&call);
}

static const struct {
    const char *name, *side, *before, *after;
} hooks[] = {
    {"inputs", "inputs", "[n] Y = Add(A, B)",
     "A_hkd, B_hkd = ai.onnx.contrib.op_on_hook_n(A, B); Y = Add(A_hkd, B_hkd)"},
    {"outputs keep their names", "outputs", "[n] Y = Neg(X)",
     "Y_raw = Neg(X); Y = ai.onnx.contrib.op_on_hook_n(Y_raw)"},
    {"a repeated input passes once", "inputs", "Y = Mul(X, X)",
     "X_hkd = ai.onnx.contrib.op_on_hook_Mul_0(X); Y = Mul(X_hkd, X_hkd)"},
    {"an omitted input stays omitted", "inputs", "[n] Y = Clip(X, \"\", M)",
     "X_hkd, M_hkd = ai.onnx.contrib.op_on_hook_n(X, M); Y = Clip(X_hkd, \"\", M_hkd)"},
    {"namesakes that share an input", "inputs", "[n] A = Neg(X); [n] Y = Abs(X)",
     "X_hkd = ai.onnx.contrib.op_on_hook_n(X); A = Neg(X_hkd);"
     "X_hkd_2 = ai.onnx.contrib.op_on_hook_n_2(X); Y = Abs(X_hkd_2)"},
};

START_TEST(hooks_once)
{
    orw_model *model = parse_model(hooks[_i].before);
    for (int round = 0; round < 2; round++) {
        ck_assert_int_eq(act(&orw_action_hook, model, "*", hooks[_i].side), ORW_OK);
        assert_graph(hooks[_i].name, model->graph, hooks[_i].after);
    }
    ck_assert_int_eq(orw_graph_opset(model->graph, ORW_HOOK_DOMAIN), 1);
}
END_TEST

static const struct {
    const orw_action *action;
    const char *model, *node;
    orw_status status;
    const char *code;
    size_t outputs;
} complaints[] = {
    {&orw_action_hook, "[n] Y = Constant<value_int = 1>()", "n", ORW_REFUSED, "nothing-to-hook", 1},
    {&orw_action_tap, "[n] A = acme.Op(X); Y = Neg(A)", "n", ORW_REFUSED, "tap-untyped", 1},
    {&orw_action_tap, "A = Neg(X); B = acme.Op(A); Y = Neg(B)", "*", ORW_OK, "tap-untyped", 2},
    {&orw_action_tap, "(float[] X) => (float[] Y) { [n] A = Neg(X) Y = Neg(A) }", "n", ORW_OK, "tap-unranked", 2},
    {&orw_action_tap, "(float[] X) => (float[] Y) { [n] A = Neg(X) Y = Neg(A) }", "*", ORW_OK, "tap-unranked", 1},
};

START_TEST(says_what_it_cannot_do)
{
    orw_model *model = parse_model(complaints[_i].model);
    ck_assert_int_eq(act(complaints[_i].action, model, complaints[_i].node, "inputs"), complaints[_i].status);
    ck_assert_uint_eq(model->graph->outputs.count, complaints[_i].outputs);
    size_t first = 0;
    ck_assert_uint_eq(test_diags.errors + test_diags.warnings, 1);
    while (test_diags.list.items[first]->severity == ORW_NOTE) {
        first++;
    }
    ck_assert_str_eq(test_diags.list.items[first]->code, complaints[_i].code);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, hooks_once, hooks);
    ADD_TABLE_TEST(tests, says_what_it_cannot_do, complaints);
}

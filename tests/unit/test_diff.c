/* The structural diff: what it shows, and what it leaves out. */
#include "models.h"

#include "report/diff/diff.h"

#define BRANCHES(then) "Y = If(C) <then_branch = () => (T) {" then "}, else_branch = () => (E) {E = Neg(X)}>"
#define CALLER "(X) => (Y) {Y = a.F(X)} <domain: \"a\"> "

static const struct {
    const char *a, *b, *expected;
} cases[] = {
    {"Y = Op<a = 1, b = nan>(X)", "Y = Op<b = nan, a = 1>(X)", ""},
    {"Y = Op<a = 0.0>(X)", "Y = Op<a = -0.0>(X)", "@@ graph\n- Y = Op<a = 0.0>(X)\n+ Y = Op<a = -0.0>(X)\n"},
    {"A = Neg(X); B = Relu(A); Y = Abs(B)", "A = Neg(X); T = Exp(A); B = Log(T); Y = Abs(B)",
     "@@ graph\n- B = Relu(A)\n+ T = Exp(A)\n+ B = Log(T)\n"},
    {"A = Neg(X); B = Abs(A); Y = Exp(B)", "B = Neg(X); A = Abs(B); Y = Exp(A)",
     "@@ elsewhere\n~ 2 names differ: A -> B, ...\n"},
    {"A = Neg(X); Y = Sub(A, X)", "A = Neg(X); Y = Sub(X, A)", "@@ graph\n- Y = Sub(A, X)\n+ Y = Sub(X, A)\n"},
    {"A, B = Split(X); Y = Sub(A, B)", "B, A = Split(X); Y = Sub(A, B)",
     "@@ graph\n- A, B = Split(X)\n+ B, A = Split(X)\n"},
    {"B = Neg(X); C = Abs(X); A = Neg(B); Y = Neg(C)", "B = Abs(X); C = Neg(X); A = Neg(B); Y = Abs(C)",
     "@@ graph\n- Y = Neg(C)\n~ A = Neg(B)  # the same text, but for other values\n+ Y = Abs(C)\n"
     "@@ elsewhere\n~ 2 names differ: B -> C, ...\n"},
    {"Y = Op(X, \"\")", "Y = Op(X, X)", "@@ graph\n- Y = Op(X, \"\")\n+ Y = Op(X, X)\n"},
    {"A = Neg(X); B = Abs(X); Y = Sub(A, B)", "B = Abs(X); A = Neg(X); Y = Sub(A, B)",
     "@@ graph\n~ the nodes are in another order\n"},
    {"(A, B) => (Y) {Y = Sub(A, B)}", "(B, A) => (Y) {Y = Sub(A, B)}", "@@ graph\n~ the inputs are in another order\n"},
    {"(float[2] X) => (Y) {Y = Neg(X)}", "(float[N] Z) => (Y) {Y = Neg(Z)}",
     "@@ graph\n- input float[2] X\n+ input float[N] Z\n"},
    {"(X) => (Y) <float W = {1}> {Y = Mul(X, W)}", "(X) => (Y) <float W = {2}> {Y = Mul(X, W)}",
     "@@ graph\n- float W = {1}\n+ float W = {2}\n"},
    {"(X) => (Y) <float W = {1}> {Y = Mul(X, W)}", "(X) => (Y) <float W = {1}> {H = Hook(W); Y = Mul(X, H)}",
     "@@ graph\n- Y = Mul(X, W)\n+ H = Hook(W)\n+ Y = Mul(X, H)\n"},
    {"(X) => (Y) {Y = Neg(U)}", "(X) => (Y) {Y = Neg(V)}", "@@ graph\n- Y = Neg(U)\n+ Y = Neg(V)\n"},
    {"(X) => (Y) <float A> {A = Neg(X); Y = Abs(A)}", "(X) => (Y) {A = Neg(X); Y = Abs(A)}",
     "@@ elsewhere\n~ 1 declared type differs: A\n"},
    {BRANCHES("T = Relu(X)"), BRANCHES("T = Abs(X)"), "@@ If_0/then_branch\n- T = Relu(X)\n+ T = Abs(X)\n"},
    {BRANCHES("T = Relu(X); U = Abs(X)"), BRANCHES("U = Relu(X); T = Abs(X)"),
     "@@ If_0/then_branch\n- T = Relu(X)\n- U = Abs(X)\n+ U = Relu(X)\n+ T = Abs(X)\n"},
    {CALLER "F <k = 1> (x) => (y) {y = Neg(x)}", CALLER "F <k = 2> (x) => (y) {y = Abs(x)}",
     "@@ function a.F\n- attribute k = 1\n+ attribute k = 2\n- y = Neg(x)\n+ y = Abs(x)\n"},
    {CALLER "F (x) => (y) {y = Neg(x)}", "(X) => (Y) {Y = Neg(X)}",
     "@@ model\n- opset_import: \"a\": 1\n- function a.F (1 node)\n@@ graph\n- Y = a.F(X)\n+ Y = Neg(X)\n"},
};

START_TEST(shows_only_what_changed)
{
    orw_buffer out = {.arena = test_arena};
    orw_status status =
        orw_diff_models(&out, parse_model(cases[_i].a), parse_model(cases[_i].b), ORW_DIFF_PLAIN, &test_diags);
    ck_assert_str_eq(orw_buffer_text(&out), cases[_i].expected);
    ck_assert_int_eq(status, *cases[_i].expected ? ORW_REFUSED : ORW_OK);
}
END_TEST

START_TEST(sees_past_what_a_line_shows)
{
    orw_buffer out = {.arena = test_arena};
    orw_model *a = parse_model("Y = Op<a = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]>(X)");
    orw_model *b = parse_model("Y = Op<a = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 15]>(X)");
    ck_assert_int_eq(orw_diff_models(&out, a, b, ORW_DIFF_PLAIN, &test_diags), ORW_REFUSED);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, shows_only_what_changed, cases);
    tcase_add_test(tests, sees_past_what_a_line_shows);
}

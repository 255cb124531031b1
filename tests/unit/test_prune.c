/* Dead code goes, and nothing else. */
#include "models.h"

#include "pass/prune.h"

static const struct {
    const char *name, *before, *after;
} cases[] = {
    {"a dead chain goes", "A = Neg(X); B = Abs(A); Y = Relu(X)", "Y = Relu(X)"},
    {"a shared value stays", "A = Neg(X); B = Abs(A); Y = Relu(A)", "A = Neg(X); Y = Relu(A)"},
    {"one read output keeps the others", "A, B = Split<num_outputs = 2>(X); Y = Neg(B)",
     "A, B = Split<num_outputs = 2>(X); Y = Neg(B)"},
    {"an unread initializer goes, unless it is the default of an input",
     "(float X, float D) => (float Y) <float D = {1}, float W = {2}> { A = Neg(W) Y = Neg(X) }",
     "(float X, float D) => (float Y) <float D = {1}> { Y = Neg(X) }"},
    {"what only a dead node of a branch reads goes",
     "(float X, bool C) => (float Y) { A = Neg(X) B = Abs(X) Y = If(C) <"
     "then_branch = t () => (float P) { D = Exp(A) P = Exp(B) }, else_branch = e () => (float Q) { Q = Sin(X) }> }",
     "(float X, bool C) => (float Y) { B = Abs(X) Y = If(C) <"
     "then_branch = t () => (float P) { P = Exp(B) }, else_branch = e () => (float Q) { Q = Sin(X) }> }"},
};

START_TEST(removes_only_dead_code)
{
    orw_model *model = parse_model(cases[_i].before);
    orw_prune_model(model);
    assert_graph(cases[_i].name, model->graph, cases[_i].after);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, removes_only_dead_code, cases);
}

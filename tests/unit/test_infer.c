/* Inferred types, the sizes that are known to be equal, and shape faults. */
#include "models.h"

#include "infer/infer.h"

#include <string.h>

#define INTS(name, list) #name " = Constant<value_ints = " list ">() "
#define INT(name, number) #name " = Constant<value_int = " #number ">() "
#define FUNCTION(rest) "<domain: \"lib\", opset_import: [\"\": 18, \"lib\": 1]> " rest " "
/* B and S hold the first two sizes of X. */
#define SIZES_OF_X "B = Shape<end = 1>(X) S = Shape<start = 1, end = 2>(X) "

/* A model without outputs, as declaring one would tell the answer. */
static orw_model *inferred(const char *inputs, const char *nodes, const char *functions)
{
    orw_model *model =
        parse_model(orw_format(test_arena, "(%s) => () { %s } %s", inputs, nodes, functions ? functions : ""));
    orw_infer_model(model);
    return model;
}

static const char *type_of(const orw_model *model, const char *name)
{
    return orw_type_describe(test_arena, value_named(model, name)->type);
}

static const struct {
    const char *name, *type_of_y, *inputs, *nodes, *functions;
} types[] = {
    {"a symbol broadcasts with 1", "float[N,3]", "float[N,1] A, float[3] B", "Y = Add(A, B)"},
    {"a symbol broadcasts to a number", "float[3]", "float[N] A, float[3] B", "Y = Add(A, B)"},
    {"either symbol may be 1", "float[?]", "float[N] A, float[M] B", "Y = Add(A, B)"},
    {"a tied input gives the element type", "double[]", "double[2] B", "A = acme.Op(B) Y = Add(A, B)"},
    {"a comparison is boolean", "bool[]", "float X", "A = acme.Op(X) Y = Less(A, A)"},
    {"an input with a default is no constant", "float[?,?]", "float[6] X, int64[2] S = {2, 3}", "Y = Reshape(X, S)"},
    {"0 copies and -1 cancels", "float[B,S,4,8]", "float[B,S,32] X", INTS(T, "[0, 0, -1, 8]") "Y = Reshape(X, T)"},
    {"merged sizes come apart again", "float[B,S,32]", "float[B,S,32] X",
     SIZES_OF_X INTS(F, "[-1, 32]")
         INTS(R, "[-1]") "M = Reshape(X, F) T = Concat<axis = 0>(B, S, R) Y = Reshape(M, T)"},
    {"a size that may be -1 says nothing", "float[?]", "float[N] X, float[M] Z",
     INTS(K, "[1]") "S = Shape(Z) T = Sub(S, K) Y = Reshape(X, T)"},
    {"the exported form of expand", "float[B,1,S]", "float[B,S] X, float[1,1,1] A",
     SIZES_OF_X INTS(K, "[-1]")
         INTS(O, "[1]") "T = Concat<axis = 0>(B, K, S) E = Equal(T, K) W = Where(E, O, T) Y = Expand(A, W)"},
    {"a range after a cache", "int64[S]", "float[S] X, float[P] C",
     INT(K, 1) "S = Size(X) P = Size(C) E = Add(P, S) Y = Range(P, E, K)"},
    {"a slice may be cut short", "float[?]", "float[B,S] X, float[512] P",
     SIZES_OF_X INTS(Z, "[0]") "Y = Slice(P, Z, S)"},
    {"but not if it then broadcasts", "float[B,S]", "float[B,S] X, float[512] P",
     SIZES_OF_X INTS(Z, "[0]") "C = Slice(P, Z, S) Y = Add(X, C)"},
    {"a reversal keeps its size", "float[N]", "float[N] X",
     INTS(K, "[-1]") INTS(E, "[-9223372036854775807]") "Y = Slice(X, K, E, , K)"},
    {"the exported form of pad", "float[B,?,4]", "float[B,S,4] X",
     SIZES_OF_X INTS(Z, "[0]") INTS(K, "[-1]") INTS(P, "[-1, 2]")
         INTS(E, "[-9223372036854775807]") "L = Concat<axis = 0>(Z, Z, S, Z, Z, Z) M = Reshape(L, P) R = Slice(M, K, "
                                           "E, Z, K) T = Transpose(R) F = Reshape(T, K) Y = Pad(X, F)"},
    {"a cast that wraps loses the number", "float[?]", "float[300] X",
     "S = Shape(X) C = Cast<to = 2>(S) L = Cast<to = 7>(C) Y = ConstantOfShape(L)"},
    {"overflow is unknown", "float[1,?]", "float[4294967296,4294967296] X", "Y = Flatten<axis = 0>(X)"},
    {"a symbol may be 1, so Squeeze is unknown", "float[]", "float[N,1] X", "Y = Squeeze(X)"},
    {"a padded convolution keeps sizes", "float[N,8,H,W]", "float[N,3,H,W] X, float[8,3,3,3] K",
     "Y = Conv<pads = [1, 1, 1, 1]>(X, K)"},
    {"branches keep what they share", "float[N,?]", "bool C, float[N,2] A, float[N,3] B",
     "Y = If<then_branch = t() => (P) { P = Neg(A) }, else_branch = e() => (Q) { Q = Neg(B) }>(C)"},
    {"a loop keeps a fixed point", "float[?,N]", "int64 M, float[1,N] X",
     "Y = Loop<body = b(I, C, float[1,N] V) => (C, W) { W = Concat<axis = 0>(V, X) }>(M, , X)"},
    {"a change may take turns to show", "float[?]", "int64 M, float[1] X, float[2] Z",
     "Y, P, Q = Loop<body = b(I, C, U, V, W) => (C, V, W, Z) {}>(M, , X, X, X)"},
    {"or more turns than are tried", "float[]", "int64 M, float[1] X, float[2] Z",
     "Y = Loop<body = b(I, C, A, B, D, E, F, G) => (C, B, D, E, F, G, Z) {}>(M, , X, X, X, X, X, X)"},
    {"a loop may raise the rank", "float[]", "int64 M, float[1] X",
     INTS(Z, "[0]") "Y = Loop<body = b(I, C, V) => (C, W) { W = Unsqueeze(V, Z) }>(M, , X)"},
    {"a sequence's tensors differ", "float[?]", "seq(float[N]) X, int64 I", "Y = SequenceAt(X, I)"},
    {"each call has its own types", "double[3]", "float[2] A, double[3] B", "P = lib.F(A) Y = lib.F(B)",
     FUNCTION("F(U) => (V) { V = Neg(U) }")},
    {"a body keeps no call's types", "?", "float[2] A", "P = lib.F(A)", FUNCTION("F(U) => (Y) { Y = Neg(U) }")},
    {"a reference is not its default", "float[]", "", "",
     FUNCTION("F<a: int = 1>() => (Y) { R = RandomNormal<shape = [2, 3]>() Y = Flatten<axis: int = @a>(R) }")},
    {"a reference still has a type", "int64[?]", "", "",
     FUNCTION("F<a>() => (Y) { Y = Constant<value_ints: ints = @a>() }")},
    {"a reference is forwarded", "float[1,6]", "float[2,3] X", "Y = lib.F<a = 0>(X)",
     FUNCTION("F<a>(U) => (V) { V = lib.G<b: int = @a>(U) }")
         FUNCTION("G<b: int = 2>(U) => (V) { V = Flatten<axis: int = @b>(U) }")},
    {"an absent one takes the next default", "float[6,1]", "float[2,3] X", "Y = lib.F(X)",
     FUNCTION("F<a>(U) => (V) { V = lib.G<b: int = @a>(U) }")
         FUNCTION("G<b: int = 2>(U) => (V) { V = Flatten<axis: int = @b>(U) }")},
    {"an omitted input stays omitted", "float[1,1]", "float[2,3] X", "Y = lib.F(X)",
     FUNCTION("F(U, A) => (V) { V = ReduceSum(U, A) }")},
    {"constants enter a call", "float[3,2]", "float[6] X", INTS(S, "[3, 2]") "Y = lib.F(X, S)",
     FUNCTION("F(U, A) => (V) { V = Reshape(U, A) }")},
    {"recursion is unknown", "?", "float[2] X", "Y = lib.F(X)",
     FUNCTION("F(U) => (V) { V = lib.G(U) }") FUNCTION("G(U) => (V) { V = lib.F(U) }")},
};

START_TEST(infers_types)
{
    const char *found = type_of(inferred(types[_i].inputs, types[_i].nodes, types[_i].functions), "Y");
    ck_assert_msg(strcmp(found, types[_i].type_of_y) == 0, "%s: %s", types[_i].name, found);
}
END_TEST

static const struct {
    const char *name, *type_of_y, *model;
} declared[] = {
    {"fills a gap", "float[N,4]", "(float X) => () <float[N,4] Y> { Y = acme.Op(X) }"},
    {"loses to inference", "float[2]", "(float[2] X) => (int64[3] Y) { Y = Neg(X) }"},
    {"has no believable 0 or made-up name", "float[?,?]", "(float X) => () <float[0,unk__1] Y> { Y = acme.Op(X) }"},
    {"lends no name to a standard operator", "int64[1,?]", "(float[N] X) => (int64[1,N] Y) { Y = NonZero(X) }"},
    {"is stale if it fixes a named size", "float[N,?]",
     "(float[N,9] X, bool[9] C) => (float[1,5] Y) { Y = Compress<axis = 1>(X, C) }"},
};

START_TEST(weighs_declarations)
{
    orw_model *model = parse_model(declared[_i].model);
    orw_infer_model(model);
    ck_assert_msg(strcmp(type_of(model, "Y"), declared[_i].type_of_y) == 0, "%s: %s", declared[_i].name,
                  type_of(model, "Y"));
}
END_TEST

/* Whether P and Q are known to have the same last size. */
static const struct {
    const char *name;
    bool same;
    const char *inputs, *nodes, *functions;
} sizes[] = {
    {"an unnamed size is itself", true, "float[?] X", "P = Neg(X) Q = Abs(X)"},
    {"two unnamed sizes differ", false, "float[?] P, float[?] Q", ""},
    {"two placeholders differ", false, "float[None] P, float[None] Q", ""},
    {"sums commute", true, "float[N] A, float[M] B", "P = Concat<axis = 0>(A, B) Q = Concat<axis = 0>(B, A)"},
    {"a sum is a product", true, "float[N] A", INTS(K, "[2]") "P = Concat<axis = 0>(A, A) Q = Tile(A, K)"},
    {"a halved size is not restored", false, "float[1,1,N] P, float[1,1,2] K",
     "H = Conv<strides = [2]>(P, K) Q = ConvTranspose<strides = [2]>(H, K)"},
    {"two calls differ", false, "float[4] A, float[4] B", "P = lib.F(A) Q = lib.F(B)",
     FUNCTION("F(U) => (V) { V = NonZero(U) }")},
};

START_TEST(tells_equal_sizes)
{
    const orw_model *model = inferred(sizes[_i].inputs, sizes[_i].nodes, sizes[_i].functions);
    const orw_type *p = value_named(model, "P")->type;
    const orw_type *q = value_named(model, "Q")->type;
    ck_assert_msg(orw_dim_same(p->dims[p->rank - 1], q->dims[q->rank - 1]) == sizes[_i].same, "%s", sizes[_i].name);
}
END_TEST

static const struct {
    const char *inputs, *nodes, *fault, *functions;
} faults[] = {
    {"float[3] A, float[4] B", "Y = lib.F(A, B)", "calls lib.F, where Add_0 cannot broadcast shape [3] with [4]",
     FUNCTION("F(U, V) => (W) { W = Add(U, V) }")},
    {"float[3] A", "Y = lib.F(A)", NULL, FUNCTION("F(U) => (W) { W = Transpose<perm = [1]>(U) }")},
    {"float[N,3] A, float[4] B", "Y = Add(A, B)", "cannot broadcast shape [N,3] with [4]"},
    {"float[2,3] A", "Y = MatMul(A, A)", "cannot multiply matrices of shapes [2,3] and [2,3]"},
    {"float[2,3] A", "Y = Softmax<axis = 2>(A)", "has axis 2, which is out of range for rank 2"},
    {"float[2,3] A", "Y = Transpose<perm = [1, 1]>(A)", "has perm [1,1], which does not list each of 2 axes once"},
    {"float[2,3] A", INTS(S, "[4, -1]") "Y = Reshape(A, S)",
     "cannot reshape [2,3] to [4,-1], as the numbers of elements differ"},
    {"float[2,3] A, float[2,4] B", "Y = Concat<axis = 0>(A, B)", "cannot join shapes [2,3] and [2,4] along axis 0"},
    {"float[1,3,8] A, float[2,4,1] K", "Y = Conv(A, K)", "has an input of 3 channels, but weights for 4"},
    {"float[N] A, float[4] B", "Y = Add(A, B)", NULL},
    {"float[2,3] A, float[0] B", "Y = Concat<axis = 0>(A, B)", NULL},
    {"float[2,3] A",
     INT(K, 1) "C = Less(K, K) Z = If<then_branch = t() => (Y) { Y = MatMul(A, A) }, else_branch = e() => (Q) { Q = "
               "Neg(A) }>(C)",
     NULL},
};

START_TEST(reports_faults)
{
    ck_assert_pstr_eq(
        orw_infer_fault(node_named(inferred(faults[_i].inputs, faults[_i].nodes, faults[_i].functions), "Y")),
        faults[_i].fault);
}
END_TEST

START_TEST(survives_functions_that_double)
{
    orw_buffer functions = {.arena = test_arena};
    for (int i = 0; i < 60; i++) {
        orw_buffer_printf(&functions, FUNCTION("F%d(U) => (V) { T = lib.F%d(U) V = lib.F%d(T) }"), i, i + 1, i + 1);
    }
    ck_assert_str_eq(type_of(inferred("float[2] X", "A = lib.F0(X) Y = Add(X, A)", orw_buffer_text(&functions)), "Y"),
                     "float[]");
}
END_TEST

START_TEST(survives_nested_loops_that_never_settle)
{
    const char *body = "";
    for (int i = 0; i < 40; i++) {
        body = orw_format(test_arena,
                          "Y%d = Loop<body = b(I, C, V) => (C, W) { W = Concat<axis = 0>(V, X) %s }>(M, , X)", i, body);
    }
    ck_assert_str_eq(type_of(inferred("int64 M, float[1] X", body, NULL), "Y0"), "float[]");
}
END_TEST

START_TEST(infers_a_draft_and_shares_its_type)
{
    orw_model *model = inferred("float[?,3] X", "Y = Neg(X)", NULL);
    orw_graph *draft = orw_graph_draft(test_arena, model->graph);
    orw_node *node = orw_graph_add_node(draft, NULL, "", "Abs", 1, 1);
    orw_node_set_input(node, 0, value_named(model, "Y"));
    orw_node_set_output(node, 0, orw_value_new(draft, NULL));
    orw_infer_node(node);
    ck_assert_ptr_eq(node->outputs[0]->type, value_named(model, "X")->type);
    ck_assert(orw_type_equal(orw_type_public(test_arena, node->outputs[0]->type), parse_type("float[?,3]")));
}
END_TEST

START_TEST(gives_elements)
{
    orw_model *model = inferred("float[N,3,M] X", INTS(K, "[0, 4, 1]") "S = Shape(X) Y = Sub(S, K)", NULL);
    size_t count;
    const orw_element *elements = orw_value_elements(test_arena, value_named(model, "Y"), &count);
    ck_assert_uint_eq(count, 3);
    ck_assert_str_eq(elements[0].symbol, "N");
    ck_assert_int_eq(elements[1].number, -1);
    ck_assert_int_eq(elements[2].kind, ORW_ELEMENT_UNKNOWN);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, infers_types, types);
    ADD_TABLE_TEST(tests, weighs_declarations, declared);
    ADD_TABLE_TEST(tests, tells_equal_sizes, sizes);
    ADD_TABLE_TEST(tests, reports_faults, faults);
    tcase_add_test(tests, survives_functions_that_double);
    tcase_add_test(tests, survives_nested_loops_that_never_settle);
    tcase_add_test(tests, infers_a_draft_and_shares_its_type);
    tcase_add_test(tests, gives_elements);
}

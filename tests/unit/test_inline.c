/* The inliner: what it writes, and what it refuses. */
#include "models.h"
#include "pass/inline/inline.h"

#include <string.h>

#define MAIN "<ir_version: 10, opset_import: [\"\": 18, \"lib\": 1]> g "
#define X_TO_Y MAIN "(float[2] X) => (float[2] Y) "
#define LIB " <domain: \"lib\", opset_import: [\"\": 18, \"lib\": 1]> "

static orw_status inline_with(orw_model *model, orw_option option, orw_selector selector)
{
    orw_context context = {.arena = test_arena, .diags = &test_diags};
    orw_action_call call = {.context = &context, .model = model, .rule = "test", .selector = &selector};
    call.nodes = orw_select(test_arena, model, &selector);
    if (option.name) {
        ORW_PUSH(test_arena, &call.options, option);
    }
    return orw_action_inline.run(&call);
}

static orw_status inline_all(orw_model *model)
{
    return orw_inline_all(&(orw_context){.arena = test_arena, .diags = &test_diags}, model);
}

static const struct {
    const char *name, *before, *after;
} expansions[] = {
    {"names show the call",
     X_TO_Y "{ [act] Y = lib.F(X) }" LIB "F (a) => (b) { t = lib.G(a) [last] b = Abs(t) }" LIB
            "G (a) => (b) { t = Neg(a) b = Exp(t) }",
     "[\"act/G_0/Neg_0\"] \"act/G_0/t\" = Neg(X); [\"act/G_0/Exp_1\"] \"act/t\" = Exp(\"act/G_0/t\");"
     "[\"act/last\"] Y = Abs(\"act/t\")"},
    {"a missing attribute leaves the inner default",
     X_TO_Y "{ Y = lib.F(X) }" LIB "F <s> (a) => (b) { b = lib.G<k: float = @s>(a) }" LIB
            "G <k: float = 0.5> (a) => (b) { b = Elu<alpha: float = @k>(a) }",
     "Y = Elu<alpha = 0.5>(X)"},
    {"a value that is returned twice",
     MAIN "(float[2] X) => (float[2] Y, float[2] Z) { Y, Z = lib.F(X) }" LIB "F (a) => (b, b) { b = Neg(a) }",
     "Y = Neg(X); Z = Identity(Y)"},
    {"an omitted output takes its nodes along, through a call",
     X_TO_Y "{ Y = lib.F(X) }" LIB "F (a, c) => (b, d) { b, d = lib.G(a, c) }" LIB
            "G (a, c) => (b, d) { b = Neg(a) t = Exp(c) d = Abs(t) }",
     "Y = Neg(X)"},
    {"an omitted input that is returned stays omitted",
     X_TO_Y "{ T, U = lib.F(X) Y = Clip(T, U) }" LIB "F (a, c) => (b, c) { b = Neg(a) }",
     "T = Neg(X); Y = Clip(T, \"\")"},
};

START_TEST(expands_calls)
{
    orw_model *model = parse_model(expansions[_i].before);
    ck_assert_int_eq(inline_all(model), ORW_OK);
    assert_graph(expansions[_i].name, model->graph, expansions[_i].after);
    ck_assert_uint_eq(model->function_count, 0);
}
END_TEST

static const struct {
    const char *code, *words, *text;
} refusals[] = {
    {"recursive-function", "lib.F -> lib.G -> lib.F",
     X_TO_Y "{ Y = lib.F(X) }" LIB "F (a) => (b) { b = lib.G(a) }" LIB "G (a) => (b) { b = lib.F(a) }"},
    {"wrong-call-arity", "2 inputs", X_TO_Y "{ Y = lib.F(X, X) }" LIB "F (a) => (b) { b = Neg(a) }"},
    {"omitted-value", "'c'", X_TO_Y "{ Y = lib.F(X) }" LIB "F (a, c) => (c) { b = Neg(a) }"},
    {"opset-conflict", "acme",
     "<ir_version: 10, opset_import: [\"lib\": 1, \"acme\": 2]> g (float[2] X) => (float[2] Y) { Y = lib.F(X) }"
     "<domain: \"lib\", opset_import: [\"acme\": 1]> F (a) => (b) { b = acme.Op(a) }"},
};

START_TEST(refuses_with_the_reason)
{
    ck_assert_int_eq(inline_all(parse_model(refusals[_i].text)), ORW_REFUSED);
    ck_assert_str_eq(test_diags.list.items[0]->code, refusals[_i].code);
    ck_assert_ptr_nonnull(strstr(test_diags.list.items[0]->message, refusals[_i].words));
}
END_TEST

/* F0 has the body `base`, and each further function has `step`, in which G stands for the one before. */
static orw_model *tower(int height, const char *call, const char *base, const char *step)
{
    orw_buffer text = {.arena = test_arena};
    orw_buffer_printf(&text, X_TO_Y "{ Y = lib.F%d%s }" LIB "F0 %s", height, call, base);
    for (int i = 1; i <= height; i++) {
        orw_buffer_printf(&text, LIB "F%d ", i);
        for (const char *at = step; *at; at++) {
            orw_buffer_put(&text, *at == 'G' ? orw_format(test_arena, "F%d", i - 1) : orw_strndup(test_arena, at, 1));
        }
    }
    return parse_model(orw_buffer_text(&text));
}

#define NEGATE "(a) => (b) { b = Neg(a) }"
#define BRANCH "<g> (a) => (b) { b = If<then_branch: graph = @g, else_branch: graph = @g>(a) }"
#define PASS_GRAPH "<g = given () => (r) { r = Neg(X) }>(X)"

static const struct {
    const char *code;
    int height;
    const char *call, *base, *step;
} towers[] = {
    {"too-many-nodes", 60, "(X)", NEGATE, "(a) => (b) { t = lib.G(a) b = lib.G(t) }"},
    {"too-many-nodes", 60, PASS_GRAPH, BRANCH,
     "<g> (a) => (b) { b = lib.G<g = both () => (r) { r = If<then_branch: graph = @g, else_branch: graph = @g>(a) "
     "}>(a) }"},
    {"nested-too-deep", 150, "(X)", NEGATE,
     "(a) => (b) { b = If<then_branch = t () => (r) { r = lib.G(a) }, else_branch = e () => (s) { s = Neg(a) }>(a) }"},
    {"nested-too-deep", 150, PASS_GRAPH, BRANCH,
     "<g> (a) => (b) { b = lib.G<g = one () => (r) { r = Loop<body: graph = @g>(a) }>(a) }"},
};

START_TEST(refuses_what_outgrows_a_limit)
{
    ck_assert_int_eq(inline_all(tower(towers[_i].height, towers[_i].call, towers[_i].base, towers[_i].step)),
                     ORW_REFUSED);
    ck_assert_str_eq(test_diags.list.items[0]->code, towers[_i].code);
    ck_assert_ptr_nonnull(strstr(test_diags.list.items[0]->message, "limit"));
}
END_TEST

START_TEST(a_long_chain_gives_short_names)
{
    orw_model *model = tower(20000, "(X)", NEGATE, "(a) => (b) { t = lib.G(a) b = Abs(t) }");
    ck_assert_int_eq(inline_all(model), ORW_OK);
    ck_assert_uint_eq(model->graph->node_count, 20001);
    size_t longest = 0;
    for (const orw_node *node = model->graph->first; node; node = node->next) {
        longest = strlen(node->name) > longest ? strlen(node->name) : longest;
    }
    ck_assert_uint_le(longest, 210);
    ck_assert_ptr_eq(strstr(model->graph->first->name, "F20000_0/F19999_0/"), model->graph->first->name);
    ck_assert(orw_has_suffix(model->graph->first->name, "/F1_0/F0_0/Neg_0"));
}
END_TEST

#define THREE_FUNCTIONS \
    X_TO_Y "{ [one] T = lib.F(X) [two] Y = lib.F(T) }" LIB "F (a) => (b) { [inner] b = lib.G(a) }" LIB "G " NEGATE LIB \
           "Spare " NEGATE

static const struct {
    orw_option option;
    const char *node, *graph, *functions;
} choices[] = {
    {{"only", "F"}, NULL, "T = lib.G(X); Y = lib.G(T)", "G Spare "},
    {{"only", "lib.G"}, NULL, "T = lib.F(X); Y = lib.F(T)", "F Spare "},
    {{"keep", "G"}, NULL, "T = lib.G(X); Y = lib.G(T)", "G "},
    {{"keep", "S*"}, NULL, "T = Neg(X); Y = Neg(T)", "Spare "},
    {{0}, "one", "T = lib.G(X); Y = lib.F(T)", "F G Spare "},
    {{0}, "[oi]n*", "T = Neg(X); Y = lib.F(T)", "F Spare "},
};

START_TEST(inlines_only_what_is_chosen)
{
    orw_model *model = parse_model(THREE_FUNCTIONS);
    orw_selector selector = {0};
    if (choices[_i].node) {
        ORW_PUSH(test_arena, &selector.nodes, choices[_i].node);
    }
    ck_assert_int_eq(inline_with(model, choices[_i].option, selector), ORW_OK);
    assert_graph(choices[_i].graph, model->graph, choices[_i].graph);
    orw_buffer names = {.arena = test_arena};
    for (const orw_function *function = model->first_function; function; function = function->next) {
        orw_buffer_printf(&names, "%s ", function->name);
    }
    ck_assert_str_eq(orw_buffer_text(&names), choices[_i].functions);
}
END_TEST

START_TEST(a_model_without_functions_is_untouched)
{
    orw_model *model = parse_model("Y = Relu(X)");
    uint64_t edits = model->edits;
    ck_assert_int_eq(inline_with(model, (orw_option){0}, (orw_selector){0}), ORW_OK);
    ck_assert_uint_eq(model->edits, edits);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, expands_calls, expansions);
    ADD_TABLE_TEST(tests, refuses_with_the_reason, refusals);
    ADD_TABLE_TEST(tests, refuses_what_outgrows_a_limit, towers);
    ADD_TABLE_TEST(tests, inlines_only_what_is_chosen, choices);
    tcase_add_test(tests, a_long_chain_gives_short_names);
    tcase_add_test(tests, a_model_without_functions_is_untouched);
}

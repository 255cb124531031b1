/* The ONNX text syntax: tokens, what parses to what, and the errors. */
#include "models.h"

#include "text/text.h"

#include <string.h>

#define HEADER "<ir_version: 8, opset_import: [\"\": 18]> "

static orw_text *text_of(const char *content)
{
    orw_text *text = ORW_NEW(test_arena, orw_text);
    *text = (orw_text){.content = {content, strlen(content)}, .file = "a.onnxtxt"};
    return text;
}

static const char *printed(const orw_model *model, orw_print_detail detail)
{
    orw_buffer out = {.arena = test_arena};
    ck_assert_int_eq(orw_print_model(&out, model, detail, &test_diags), ORW_OK);
    return orw_buffer_text(&out);
}

static const struct {
    const char *text, *tokens;
} lexed[] = {
    {"[1...a]", "[|1|...|a|]|"},
    {"1. .5 2e-3 1.5E+2", "1.|.5|2e-3|1.5E+2|"},
    {"a->-b=>c>=d<=e==f!=g", "a|->|-|b|=>|c|>=|d|<=|e|==|f|!=|g|"},
    {"$a? ; @b+c*d/e.f:g", "$|a|?|;|@|b|+|c|*|d|/|e|.|f|:|g|"},
    {"\xef\xbb\xbfx # \"\r\ny#\rz", "x|y|z|"},
    {"\"a\\\"b\\\\\" \"\\x41\\u00e9\\n\\q\\xZ\"", "a\"b\\|A\xc3\xa9\nqxZ|"},
    {"x\r\n\"a\r\nb\"", "x|a\nb|"},
    {"x\n\"a\r\nb\"", "x|a\r\nb|"},
};

START_TEST(splits_tokens)
{
    orw_lexer lexer = orw_lexer_start(test_arena, text_of(lexed[_i].text), &test_diags);
    orw_buffer out = {.arena = test_arena};
    while (lexer.token.kind != ORW_TOKEN_END) {
        orw_buffer_printf(&out, "%s|", orw_token_text(&lexer, orw_lexer_next(&lexer)).data);
    }
    ck_assert_str_eq(orw_buffer_text(&out), lexed[_i].tokens);
    ck_assert_uint_eq(test_diags.errors, 0);
}
END_TEST

/* `shown` is NULL where the node prints as it was written. */
static const struct {
    const char *text, *shown;
} nodes[] = {
    {"[\"a/b\"] \"0\", \"\" = \"a-b\".Op:v2(X, \"\", \"x y\")"},
    {"[n] = com.acme.Op()"},
    {",B = Op(,X,)", "\"\", B = Op(\"\", X)"},
    {"Y = ai.onnx.Op(X) <a = 1>", "Y = Op<a = 1>(X)"},
    {"Y = Op<a: float = 1, b = [1, 2.5], c: floats = [-0]>()", "Y = Op<a = 1.0, b = [1.0, 2.5], c = [-0.0]>()"},
    {"Y = Op<a = -9223372036854775808, b: ints = [], c: float = @d, e = [\"f\", \"\\x00\\xff\"]>()"},
    {"Y = Op<a = [Infinity, -inf, NaN, 1e-45]>()", "Y = Op<a = [inf, -inf, nan, 1.4013e-45]>()"},
    {"Y = Op<a = -nan(1), b = double[2] {nan(5), -0}>()"},
    {"Y = Op<a = float16[2] {1.0, -inf}>()", "Y = Op<a = float16[2] {15360, 64512}>()"},
    {"Y = Op<a = [int4[3] {33, 3}, float6e2m3[3] {1, 63, 2}, complex64 {1, 2}, float[0] {}]>()"},
    {"Y = Op<a = uint64 n {18446744073709551615}, b = int8[1] \"a b\" {-128}>()"},
    {"Y = Op<a = sparse_tensor(float[9]) {float[1] {2}, int64[1] {4}}>()"},
    {"Y = Op<a = [seq(map(int64, float[])), optional(), opaque(a.b,c), undefined[?,N,\"a b\"]]>()"},
    {"Y = Op<a = (\"seq\") => (map) {}>()", "Y = Op() <a = body (\"seq\") => (\"map\") {\n  }>"},
    {"Y = Op() <a: graph = nan () => () {\n  }>"},
    {"Y = A() <a = 1>= B()", "Y = A<a = 1>()\n  = B()"},
};

START_TEST(prints_what_it_parsed)
{
    const char *text = printed(parse_model(nodes[_i].text), ORW_PRINT_EXACT);
    const char *expected = orw_format(test_arena, "{\n  %s\n}\n", nodes[_i].shown ? nodes[_i].shown : nodes[_i].text);
    ck_assert_str_eq(strchr(text, '{'), expected);
    ck_assert_str_eq(printed(parse_model(text), ORW_PRINT_EXACT), text);
}
END_TEST

START_TEST(links_names_through_scopes)
{
    orw_model *model = parse_model("(bool C, float X = {1}) => (Y) {"
                                   "  Y = If(C) <then_branch = (X) => (A) { A = Neg(X) },"
                                   "             else_branch = () => (B) { B = Abs(X) }> }");
    assert_links(model);
    orw_value *outer = model->graph->inputs.items[1]->use.value;
    ck_assert(outer->is_initializer);
    ck_assert_ptr_eq(orw_node_input(node_named(model, "B"), 0), outer);
    ck_assert_ptr_ne(orw_node_input(node_named(model, "A"), 0), outer);
}
END_TEST

START_TEST(supplies_a_missing_header)
{
    assert_model("header", parse_model_at("(X) => (Y) { Y = a.F(X) } <domain: \"a\"> F (X) => (Y) { Y = b.G(X) }", 21),
                 "<ir_version: 10, opset_import: [\"\": 21, \"a\": 1, \"b\": 1]> (X) => (Y) { Y = a.F(X) }"
                 "<domain: \"a\", opset_import: [\"\": 21, \"b\": 1]> F (X) => (Y) { Y = b.G(X) }");
}
END_TEST

START_TEST(brief_text_cannot_steer_a_terminal)
{
    const char *text = printed(parse_model("Y = Op<a = \"\x1b[2J\n\xe2\x80\xae\">()"), ORW_PRINT_BRIEF);
    ck_assert_ptr_nonnull(strstr(text, "a = \"\\x1b[2J\\n\\u202e\""));
}
END_TEST

static const struct {
    const char *text, *code;
    size_t line, column;
    const char *mentions; /* in the message or the help */
} faults[] = {
    {"", "syntax", 1, 1, "header"},
    {"\xef\xbb\xbf<ir_verzion: 8>", "unknown-key", 1, 2, "'ir_version'"},
    {"\xff\xfe<", "bad-encoding", 1, 1, "UTF-8"},
    {HEADER "g (\r\nfloat32[2] X", "unknown-type", 2, 1, "'float'"},
    {HEADER "g () => () {\nY = A<s = \xe2\x80\x9cx\xe2\x80\x9d>()}", "stray-character", 2, 11, "curly quote"},
    {HEADER "g () => () {\nY = A<s = \"x>()}", "open-string", 2, 11, "never ends"},
    {HEADER "g () => () {\nY = A(input.1)}", "syntax", 2, 12, "double quotes"},
    {HEADER "g () => () {\nY = onnx-script.A()}", "syntax", 2, 9, "double quotes"},
    {HEADER "g () => () {\nY = A()\n\n", "syntax", 2, 8, "'}'"},
    {HEADER "g () => () {\nY = A<a = []>()}", "wrong-type", 2, 11, "ints"},
    {HEADER "g () => () {\nY = A<a: int = 1.5>()}", "wrong-type", 2, 16, "float"},
    {HEADER "g () => () {\nY = A<a: int = [1]>()}", "wrong-type", 2, 16, "'ints'"},
    {HEADER "g () => () {\nY = A<a = [1, \"b\"]>()}", "wrong-type", 2, 15, "string"},
    {HEADER "g () => () {\nY = A<a = 9223372036854775808>()}", "bad-number", 2, 11, "between"},
    {HEADER "g () => () {\nY = A<a = 1e39>()}", "bad-number", 2, 11, "too large"},
    {HEADER "g () => () {\nY = A<a = 0x10>()}", "bad-number", 2, 11, "decimal"},
    {HEADER "g () => () {\n\"\\x00\" = A()}", "bad-name", 2, 1, "NUL"},
    {HEADER "g (\nuint8 W = {256}", "bad-number", 2, 12, "255"},
    {HEADER "g (\nfloat[2] W = {1}", "bad-tensor", 2, 14, "fewer"},
    {HEADER "g (\nfloat[2] W = {1, 2, 3}", "bad-tensor", 2, 21, "more"},
    {HEADER "g (\nfloat[999999999999] W = {1}", "bad-tensor", 2, 25, "fewer"},
    {HEADER "g (\nfloat[N] W = {1}", "bad-tensor", 2, 14, "known sizes"},
    {HEADER "g (\nfloat16[2] W = {1, 2.5}", "bad-tensor", 2, 20, "point"},
    {HEADER "g (\nfloat[99] W = ...", "values-left-out", 2, 15, "convert"},
    {HEADER "g (\n#onnxrw: doc_string: 1\nfloat X", "syntax", 2, 22, "a string"},
    {HEADER "g () => () {}\nF (float W = {1})", "syntax", 2, 12, "Constant"},
};

START_TEST(names_the_place_and_the_cause)
{
    orw_model *model;
    ck_assert_int_eq(orw_parse_model(&model, test_arena, text_of(faults[_i].text), 0, &test_diags), ORW_FAILED);
    ck_assert_uint_eq(test_diags.list.count, 1);
    const orw_diag *diag = test_diags.list.items[0];
    ck_assert_str_eq(diag->code, faults[_i].code);
    ck_assert_uint_eq(diag->line, faults[_i].line);
    ck_assert_uint_eq(diag->column, faults[_i].column);
    const char *said = orw_format(test_arena, "%s; %s", diag->message, diag->help ? diag->help : "");
    ck_assert_msg(strstr(said, faults[_i].mentions) != NULL, "%s", said);
}
END_TEST

static const struct {
    const char *start, *opener, *middle, *closer, *end;
} nestings[] = {
    {"() => () {", "= A<g = () => () {", "", "}>()", "}"},
    {"(", "seq(", "float", ")", " X) => () {}"},
};

static orw_status parse_nested(int row, int depth)
{
    orw_buffer text = {.arena = test_arena};
    orw_buffer_put(&text, nestings[row].start);
    for (int i = -depth; i <= depth; i++) {
        orw_buffer_put(&text, i < 0 ? nestings[row].opener : i ? nestings[row].closer : nestings[row].middle);
    }
    orw_buffer_put(&text, nestings[row].end);
    orw_model *model;
    return orw_parse_model(&model, test_arena, text_of(orw_buffer_text(&text)), TEST_OPSET, &test_diags);
}

START_TEST(limits_nesting)
{
    ck_assert_int_eq(parse_nested(_i, 100), ORW_OK);
    ck_assert_int_eq(parse_nested(_i, 101), ORW_FAILED);
    ck_assert_str_eq(test_diags.list.items[0]->code, "too-deep");
}
END_TEST

START_TEST(refuses_every_truncation_with_one_error)
{
    const char *whole = orw_format(test_arena, "(float[2] W = {1, 2}) => (Y) <bool B> {%s}", nodes[_i].text);
    for (size_t size = 0; size < strlen(whole); size++) {
        orw_text text = {.content = {orw_copy(test_arena, whole, size), size}, .file = "a.onnxtxt"};
        orw_model *model;
        ck_assert_int_eq(orw_parse_model(&model, test_arena, &text, TEST_OPSET, &test_diags), ORW_FAILED);
        ck_assert_uint_eq(test_diags.errors, size + 1);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, splits_tokens, lexed);
    ADD_TABLE_TEST(tests, prints_what_it_parsed, nodes);
    tcase_add_test(tests, links_names_through_scopes);
    tcase_add_test(tests, supplies_a_missing_header);
    tcase_add_test(tests, brief_text_cannot_steer_a_terminal);
    ADD_TABLE_TEST(tests, names_the_place_and_the_cause, faults);
    ADD_TABLE_TEST(tests, limits_nesting, nestings);
    ADD_TABLE_TEST(tests, refuses_every_truncation_with_one_error, nodes);
}

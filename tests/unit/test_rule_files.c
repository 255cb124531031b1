/* Mistakes in rule files: each has a code, a place and a hint. */
#include "suite.h"

#include "command/command.h"
#include "rule/load/library.h"

#include <string.h>

#define RULE "rules:\n  - name: r\n"
#define RELU RULE "    match: Y = Relu(X)\n"

static const struct {
    const char *text, *code;
    size_t line, column;
    const char *mention; /* in the message or the help */
} mistakes[] = {
    {"", "bad-yaml", 0, 0, "empty"},
    {"version: 2\nfuture: 1\n", "rule-version", 1, 10, "version 2"},
    {"Rules: []\n", "unknown-key", 1, 1, "'rules'"},
    {"rules: []\nrules: []\n", "repeated-key", 2, 1, "rules"},
    {"rules: []\n---\nrules: []\n", "bad-yaml", 2, 1, "second"},
    {"rules:\n\t- name: r\n", "bad-yaml", 2, 1, "tabs"},
    {"rules:\n  name: r\n", "bad-value", 2, 3, "'- '"},
    {"rules: &a [*a]\n", "bad-yaml", 1, 12, "anchor"},
    {"doc: caf\xe9\n", "bad-yaml", 1, 9, "UTF-8"},
    {"rules:\n  - {name: r, match: Y = Max(X, 0), replace: X}\n", "unknown-key", 2, 33, "quoted"},
    {RULE "    select: {op: \xe2\x80\x9c"
          "Conv\xe2\x80\x9d}\n    tap: true\n",
     "bad-value", 3, 18, "curly"},
    {RULE "    select: {node: $name}\n    tap: true\n", "unknown-param", 3, 20, "params"},
    {RULE "    hook: {sid: inputs}\n", "unknown-key", 3, 12, "'side'"},
    {RULE "    replace: X\n", "missing-key", 2, 5, "match"},
    {RELU, "missing-key", 2, 5, "action"},
    {RELU "    replace: X\n    inline: true\n", "bad-rule", 5, 5, "one action"},
    {RELU "    replace: X\n    where: !has(X)\n", "bad-yaml", 5, 12, "quote"},
    {RELU "    replace: X\n    opset: [17, 13]\n", "bad-value", 5, 12, "lowest"},
    {RELU "    replace: Y = relu(X)\n", "unknown-function", 4, 18, "'Relu'"},
    {RELU "    replace: Y = Relu(X, X)\n", "signature", 4, 18, "Relu(X)"},
    {RELU "    replace: Y = Cast(X)\n", "signature", 4, 18, "'to'"},
    {RELU "    replace: Y = Elu<alpha = \"1\">(X)\n", "attribute-type", 4, 30, "float"},
    {RELU "    replace: Y = Gelu<approximate = tanh>(X)\n", "unbound-name", 4, 37, "quotes"},
    {RELU "    replace: Z = Abs(X)\n", "missing-result", 4, 14, "'Y'"},
    {RELU "    replace: \"Y = Max(x, 0)\"\n", "unbound-name", 4, 23, "'X'"},
    {RELU "    replace: |\n      Y = X\n        - Abs(X)\n", "unused-name", 5, 7, "end it with the operator"},
    {RELU "    replace: |\n      Y = X\n      Y = Abs(X)\n", "repeated-name", 6, 7, "twice"},
    {RELU "    replace: X\n    where: 0 < rank(X) < 3\n", "syntax", 5, 24, "`and`"},
    {RELU "    replace: X\n  - name: r\n    inline: true\n", "repeated-name", 5, 11, "two rules"},
    {RULE "    match: A = Abs(X); Y = Relu(X)\n    replace: X\n", "unused-name", 3, 12, "root"},
    {RULE "    match: Relu(rank(X))\n    replace: X\n", "bad-pattern", 3, 17, "only operators"},
    {RULE "    match: Elu<...rest>(X)\n    replace: X\n", "unused-name", 4, 14, "rest"},
    {"define:\n  forever(X): forever(X)\n", "unknown-function", 2, 15, "themselves"},
    {"steps:\n  - use: clean\n    expect: many\n", "bad-value", 3, 13, "some"},
    {"include: [claen]\n", "unknown-rule", 1, 11, "'clean'"},
    {"require: {deny: [gelu]}\n", "unknown-operator", 1, 18, "'Gelu'"},
    {"require: {types: [float32]}\n", "bad-value", 1, 19, "'float'"},
};

START_TEST(names_the_place_and_the_cause)
{
    orw_rule_file *file;
    orw_bytes text = {mistakes[_i].text, strlen(mistakes[_i].text)};
    orw_library *library = orw_library_new(test_arena, orw_actions);
    ck_assert_int_eq(orw_rule_file_parse(&file, library, "mine.yaml", text, &test_diags), ORW_FAILED);
    const orw_diag *diag = test_diags.list.items[0];
    const char *said = orw_format(test_arena, "%s %s", diag->message, diag->help ? diag->help : "");
    ck_assert_msg(strcmp(diag->code, mistakes[_i].code) == 0 && diag->line == mistakes[_i].line &&
                      diag->column == mistakes[_i].column && strstr(said, mistakes[_i].mention),
                  "%s gave %s at %zu:%zu: %s", text.data, diag->code, diag->line, diag->column, said);
}
END_TEST

START_TEST(every_built_in_rule_loads_and_has_a_name_of_its_own)
{
    orw_library *library = orw_library_new(test_arena, orw_actions);
    orw_rule_list rules;
    ck_assert_int_eq(orw_library_all(&rules, library, &test_diags), ORW_OK);
    ck_assert_uint_gt(rules.count, 0);
    for (size_t i = 0; i < rules.count; i++) {
        orw_found found;
        const orw_rule *rule = rules.items[i];
        ck_assert_int_eq(orw_library_builtin(&found, library, rule->name, &test_diags), ORW_OK);
        ck_assert_msg(found.rule == rule, "%s is not found by its name", rule->name);
        ck_assert_msg(rule->doc && rule->examples.count > 0, "%s lacks a doc or an example", rule->name);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, names_the_place_and_the_cause, mistakes);
    tcase_add_test(tests, every_built_in_rule_loads_and_has_a_name_of_its_own);
}

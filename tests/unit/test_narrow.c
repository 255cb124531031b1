/* The index of operators that the build makes for the built-in rules, against the rules' own examples. */
#include "command/command.h"
#include "models.h"
#include "rule/load/narrow.h"
#include "text/text.h"

static orw_found find(orw_library *library, const char *name)
{
    orw_found found;
    ck_assert_msg(orw_library_builtin(&found, library, name, &test_diags) == ORW_OK, "%s: %s", name,
                  test_diags.list.count > 0 ? test_diags.list.items[0]->message : "");
    return found;
}

static void assert_is_kept(orw_library *whole, const orw_rule *rule, const orw_example *example)
{
    orw_arena *scratch = orw_arena_new(test_arena);
    orw_narrow narrow = {.whole = orw_library_new(scratch, whole->actions)};
    orw_model *model;
    ck_assert_int_eq(orw_parse_model(&model, scratch, example->model, TEST_OPSET, &test_diags), ORW_OK);
    orw_narrow_to(&narrow, model);
    ck_assert_msg(find(narrow.library, rule->name).rule, "%s is left out for its own example", rule->name);
    orw_arena_free(scratch);
}

static const char *const packs[] = {"clean", "fuse", "absorb"};

START_TEST(keeps_each_rule_for_its_examples)
{
    orw_library *whole = orw_library_new(test_arena, orw_actions);
    const orw_rule_list *rules = &find(whole, packs[_i]).file->rules;
    ck_assert_uint_gt(rules->count, 0);
    for (size_t i = 0; i < rules->count; i++) {
        for (size_t k = 0; k < rules->items[i]->examples.count; k++) {
            if (rules->items[i]->examples.items[k].fires) {
                assert_is_kept(whole, rules->items[i], &rules->items[i]->examples.items[k]);
            }
        }
    }
}
END_TEST

START_TEST(leaves_out_the_rules_for_other_operators)
{
    orw_narrow narrow = {.whole = orw_library_new(test_arena, orw_actions)};
    orw_model *model = parse_model("Y = Conv(X, W)");
    ck_assert(orw_narrow_to(&narrow, model));
    ck_assert_ptr_null(find(narrow.library, "conv-batch-norm").rule);
    ck_assert(!orw_narrow_to(&narrow, model));
    orw_graph_add_node(model->graph, NULL, "", "BatchNormalization", 0, 0);
    ck_assert(orw_narrow_to(&narrow, model));
    ck_assert_ptr_nonnull(find(narrow.library, "conv-batch-norm").rule);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, keeps_each_rule_for_its_examples, packs);
    tcase_add_test(tests, leaves_out_the_rules_for_other_operators);
}

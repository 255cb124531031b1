/* The table of version steps against the table of operators. */
#include "rule/build/versions.h"
#include "suite.h"

START_TEST(every_step_is_classified)
{
    static const orw_action *const no_actions[] = {NULL};
    orw_status status = orw_versions_verify(orw_library_new(test_arena, no_actions), &test_diags);
    ck_assert_msg(test_diags.list.count == 0, "%s", test_diags.list.count ? test_diags.list.items[0]->message : "");
    ck_assert_int_eq(status, ORW_OK);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_step_is_classified);
}

/* Runs one unit suite. */
#include "suite.h"

orw_arena *test_arena;
orw_diags test_diags;

static void set_up(void)
{
    test_arena = orw_arena_root();
    test_diags = (orw_diags){.arena = test_arena};
}

static void tear_down(void)
{
    orw_arena_free(test_arena);
}

int main(int argc, char **argv)
{
    Suite *suite = suite_create(argc > 0 ? argv[0] : "suite");
    TCase *tests = tcase_create("tests");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, 60);
    add_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? 0 : 1;
}

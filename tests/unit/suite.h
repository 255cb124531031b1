/* What every unit suite shares. Each test_*.c is a program that defines add_tests(). */
#ifndef ORW_TESTS_SUITE_H
#define ORW_TESTS_SUITE_H

#include "base/diag.h"

#include <check.h>

/* Both are new for each test. */
extern orw_arena *test_arena;
extern orw_diags test_diags;

void add_tests(TCase *tests);

#define ADD_TABLE_TEST(tests, function, rows) tcase_add_loop_test(tests, function, 0, (int)ORW_COUNT(rows))

#endif

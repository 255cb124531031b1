/* Formulas of sizes, where `past` is 5 and `seq` is 3. */
#include "suite.h"

#include "base/size_expression.h"

static const struct {
    const char *symbol;
    bool is_expression;
    int64_t size; /* negative: it has none */
} cases[] = {
    {"past+seq", true, 8},      {"past + 2*seq - 1", true, 10},
    {"2*(past//2)", true, 4},   {"floor(past/2 + 1/2) + past % seq", true, 5},
    {"Max(1, -seq)", true, 1},  {"min(past, other)", true, -1},
    {"batch-size", true, -1},   {"seq - past", true, -1},
    {"past/2", true, -1},       {"past//0", true, -1},
    {"past", false, -1},        {"past seq", false, -1},
    {"(past + seq", false, -1}, {"past +", false, -1},
    {"sqrt(past)", false, -1},  {"", false, -1},
};

static int64_t look_up(void *closure, orw_bytes name)
{
    const char *text = orw_strndup(closure, name.data, name.size);
    if (strcmp(text, "past") == 0) {
        return 5;
    }
    return strcmp(text, "seq") == 0 ? 3 : -1;
}

START_TEST(evaluates)
{
    int64_t size = -1;
    ck_assert(orw_size_is_expression(cases[_i].symbol) == cases[_i].is_expression);
    ck_assert(orw_size_evaluate(&size, cases[_i].symbol, look_up, test_arena) == (cases[_i].size >= 0));
    ck_assert_int_eq(size, cases[_i].size);
}
END_TEST

START_TEST(stops_at_deep_nesting)
{
    char *symbol = orw_alloc(test_arena, 1000001, 1);
    ck_assert(!orw_size_is_expression(memset(symbol, '(', 1000000)));
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, evaluates, cases);
    tcase_add_test(tests, stops_at_deep_nesting);
}

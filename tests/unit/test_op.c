/* The operator table: one row for each operator, and rows that agree with the signatures. */
#include "suite.h"

#include "op/row.h"

#include <string.h>

typedef struct listed_row {
    const char *domain;
    const orw_op_row *row;
} listed_row;

typedef ORW_VEC(listed_row) listed_rows;

static listed_rows all_rows(void)
{
    listed_rows all = {0};
    size_t count;
    const orw_op_family *families = orw_op_families(&count);
    for (size_t i = 0; i < count; i++) {
        for (const orw_op_row *row = families[i].rows; row->name; row++) {
            ORW_PUSH(test_arena, &all, (listed_row){families[i].domain, row});
        }
    }
    return all;
}

static size_t count_rows(listed_rows all, const char *domain, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        count += strcmp(all.items[i].domain, domain) == 0 && strcmp(all.items[i].row->name, name) == 0;
    }
    return count;
}

START_TEST(every_standard_operator_has_a_row_with_shapes)
{
    listed_rows all = all_rows();
    size_t count;
    const orw_operator *operators = orw_operators(&count);
    for (const orw_operator *op = operators; op < operators + count; op++) {
        ck_assert_msg(count_rows(all, op->domain, op->name) > 0, "%s has no row", op->name);
        const orw_op_row *row = orw_operator_row(op);
        ck_assert_str_eq(row->name, op->name);
        ck_assert_msg(!row->shape != !row->pattern, "%s needs either a shape function or a pattern", op->name);
    }
}
END_TEST

START_TEST(no_operator_has_two_rows)
{
    listed_rows all = all_rows();
    for (const listed_row *each = all.items; each < all.items + all.count; each++) {
        ck_assert_msg(count_rows(all, each->domain, each->row->name) == 1, "%s has two rows", each->row->name);
    }
}
END_TEST

START_TEST(a_row_in_a_standard_domain_is_standard_or_says_so)
{
    listed_rows all = all_rows();
    for (const listed_row *each = all.items; each < all.items + all.count; each++) {
        bool is_stray = orw_newest_opset(each->domain) && !orw_operator_find(each->domain, each->row->name);
        ck_assert_msg(is_stray == ((each->row->traits & ORW_NONSTANDARD) != 0), "%s is misspelt or misplaced",
                      each->row->name);
    }
}
END_TEST

static void assert_some_version_has(const orw_operator *op, const char *name)
{
    bool found = false;
    for (const orw_schema *schema = op->versions; schema < op->versions + op->version_count; schema++) {
        found = found || orw_schema_attribute(schema, name) || orw_schema_input_named(schema, name) >= 0;
    }
    ck_assert_msg(found, "the row of %s names '%s', which no version has", op->name, name);
}

START_TEST(rows_name_only_what_the_operator_has)
{
    size_t count;
    const orw_operator *operators = orw_operators(&count);
    for (const orw_operator *op = operators; op < operators + count; op++) {
        const orw_op_row *row = orw_operator_row(op);
        for (const orw_rank_demand *each = row->ranks; each && each->input; each++) {
            assert_some_version_has(op, each->input);
        }
        for (const orw_demand *each = row->demands; each && each->formal; each++) {
            assert_some_version_has(op, each->formal);
        }
        for (const orw_limit *each = row->limits; each && each->attribute; each++) {
            assert_some_version_has(op, each->attribute);
        }
        for (const orw_body *each = row->bodies; each && each->attribute; each++) {
            assert_some_version_has(op, each->attribute);
        }
        if (row->dtype_attribute) {
            assert_some_version_has(op, row->dtype_attribute);
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_standard_operator_has_a_row_with_shapes);
    tcase_add_test(tests, no_operator_has_two_rows);
    tcase_add_test(tests, a_row_in_a_standard_domain_is_standard_or_says_so);
    tcase_add_test(tests, rows_name_only_what_the_operator_has);
}

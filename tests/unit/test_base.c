/* Arenas, maps, buffers, numbers, escapes, files and diagnostics. */
#include "suite.h"

#include "base/escape.h"
#include "base/map.h"
#include "base/number.h"
#include "base/options.h"
#include "base/suggest.h"
#include "os/file.h"

#include <errno.h>
#include <float.h>
#include <string.h>

typedef struct witness {
    orw_buffer *log;
    const char *name;
} witness;

static void log_release(void *resource)
{
    const witness *seen = resource;
    orw_buffer_put(seen->log, seen->name);
}

START_TEST(an_arena_releases_children_first_and_then_the_latest)
{
    orw_buffer log = {.arena = test_arena};
    orw_arena *parent = orw_arena_new(test_arena);
    witness witnesses[] = {{&log, "first "}, {&log, "child "}, {&log, "second "}};
    orw_arena_defer(parent, log_release, &witnesses[0]);
    orw_arena_defer(orw_arena_new(parent), log_release, &witnesses[1]);
    orw_arena_defer(parent, log_release, &witnesses[2]);
    orw_arena_reset(parent);
    orw_arena_free(parent);
    ck_assert_str_eq(orw_buffer_text(&log), "child second first ");
}
END_TEST

START_TEST(memory_is_zeroed_and_aligned_after_a_reset)
{
    orw_arena *arena = orw_arena_new(test_arena);
    for (size_t size = 1; size < 1 << 20; size *= 3) {
        unsigned char *block = orw_alloc(arena, size, 1);
        ck_assert_uint_eq((uintptr_t)block % 8, 0);
        ck_assert(block[0] == 0 && memcmp(block, block + 1, size - 1) == 0);
        memset(block, 0xff, size);
        orw_arena_reset(arena);
    }
}
END_TEST

static orw_status ask_too_much(void *arena)
{
    orw_alloc(arena, SIZE_MAX / 2, 4);
    return ORW_OK;
}

START_TEST(an_impossible_allocation_leaves_through_the_guard)
{
    ck_assert_int_eq(orw_guard(&test_arena, 1, ask_too_much, orw_arena_new(test_arena)), ORW_NO_MEMORY);
    ck_assert_str_eq(orw_format(test_arena, "still %s", "usable"), "still usable");
}
END_TEST

START_TEST(vectors_and_maps_keep_their_content_as_they_grow)
{
    orw_strings keys = {0};
    orw_map by_text = {0};
    orw_map by_address = {0};
    for (int i = 0; i < 50000; i++) {
        char *key = orw_format(test_arena, "key %d", i);
        ORW_PUSH(test_arena, &keys, key);
        *orw_map_slot(test_arena, &by_text, key) = key;
        *orw_map_slot_pointer(test_arena, &by_address, key) = key;
    }
    size_t found = 0;
    for (size_t i = 0; i < keys.count; i++) {
        const char *key = keys.items[i];
        found += orw_map_get(&by_text, orw_format(test_arena, "key %zu", i)) == key &&
                 orw_map_get_pointer(&by_address, key) == key;
    }
    ck_assert_uint_eq(found, 50000);
    ck_assert_ptr_null(orw_map_get(&by_text, "key"));
    ck_assert_ptr_null(orw_map_get_bytes(&by_text, "key 1", sizeof "key 1"));
}
END_TEST

static int fill_up_at_once(void *calls, const char *data, size_t size)
{
    (void)data;
    (void)size;
    ++*(int *)calls;
    return ENOSPC;
}

START_TEST(a_buffer_stays_small_and_remembers_its_sinks_error)
{
    int calls = 0;
    orw_buffer out = {.arena = test_arena, .sink = fill_up_at_once, .closure = &calls};
    for (int i = 0; i < 20000; i++) {
        orw_buffer_printf(&out, "%100d", i);
    }
    ck_assert_uint_lt(out.capacity, 1 << 20);
    ck_assert_int_eq(orw_buffer_flush(&out), ENOSPC);
    ck_assert_int_eq(calls, 1);
}
END_TEST

static const struct {
    float number;
    const char *text;
} floats[] = {
    {0.1F, "0.1"}, {-0.0F, "-0"}, {1.0F / 3, "0.33333334"}, {16777216, "16777216"}, {FLT_MAX, "3.4028235e+38"}};

START_TEST(a_float_prints_briefly_and_reads_back)
{
    orw_buffer out = {.arena = test_arena};
    orw_put_float(&out, floats[_i].number);
    ck_assert_str_eq(orw_buffer_text(&out), floats[_i].text);
    float back;
    ck_assert(orw_parse_float(floats[_i].text, &back));
    ck_assert_mem_eq(&back, &floats[_i].number, sizeof back);
}
END_TEST

START_TEST(a_number_is_the_whole_text_and_in_range)
{
    int64_t integer;
    float real;
    ck_assert(orw_parse_int("-9223372036854775808", &integer) && integer == INT64_MIN);
    ck_assert(!orw_parse_int("9223372036854775808", &integer));
    ck_assert(!orw_parse_int("", &integer) && !orw_parse_int("3x", &integer));
    ck_assert(!orw_parse_float("1e39", &real) && !orw_parse_float("1,5", &real));
}
END_TEST

static const struct {
    const char *text, *visible, *json;
} escapes[] = {
    {"a\"\\\xc3\xa9", "a\"\\\xc3\xa9", "\"a\\\"\\\\\xc3\xa9\""},
    {"\n\x1b", "\\n\\x1b", "\"\\u000a\\u001b\""},
    {"\xc2\x9b", "\\u009b", "\"\\u009b\""},
    {"\xc0\x80", "\\xc0\\x80", "\"\\ufffd\\ufffd\""},
    {"\xed\xa0\x80", "\\xed\\xa0\\x80", "\"\\ufffd\\ufffd\\ufffd\""},
    {"\xe2\x82", "\\xe2\\x82", "\"\\ufffd\\ufffd\""},
};

START_TEST(text_stays_text)
{
    orw_buffer visible = {.arena = test_arena};
    orw_buffer json = {.arena = test_arena};
    orw_put_visible(&visible, escapes[_i].text);
    orw_put_json(&json, escapes[_i].text);
    ck_assert_str_eq(orw_buffer_text(&visible), escapes[_i].visible);
    ck_assert_str_eq(orw_buffer_text(&json), escapes[_i].json);
}
END_TEST

static const struct {
    const char *typed, *meant;
} slips[] = {{"conv5", "Conv_5"}, {"Rleu", "Relu"}, {"dry_run", "dry-run"}, {"Softmax", NULL}, {"", NULL}};

START_TEST(suggests_only_what_is_near)
{
    static const char *const names[] = {"Conv_15", "Conv_5", "Relu", "Selu", "dry-run"};
    orw_nearest nearest = {.typed = slips[_i].typed};
    for (size_t i = 0; i < ORW_COUNT(names); i++) {
        orw_nearest_offer(&nearest, names[i]);
    }
    ck_assert_pstr_eq(nearest.best, slips[_i].meant);
}
END_TEST

START_TEST(the_last_option_counts)
{
    orw_options options = {(orw_option[]){{"a", "true"}, {"b", "x"}, {"a", "false"}}, 3, 3};
    ck_assert(!orw_options_on(&options, "a") && !orw_options_on(&options, "c"));
    ck_assert_str_eq(orw_options_get(&options, "b"), "x");
    ck_assert_uint_eq(orw_options_all(test_arena, &options, "a").count, 2);
}
END_TEST

START_TEST(a_place_counts_characters_and_any_line_end)
{
    static const char text[] = "a\r\nb\rc\n\xc3\xa9xy\r\n";
    orw_diag *diag = orw_error(&test_diags, "code", "file", "message");
    orw_diag_locate(diag, (orw_bytes){text, sizeof text - 1}, (size_t)(strchr(text, 'y') - text));
    ck_assert_uint_eq(diag->line, 4);
    ck_assert_uint_eq(diag->column, 3);
    ck_assert_str_eq(diag->excerpt, "\xc3\xa9xy");
}
END_TEST

START_TEST(a_file_remembers_a_short_read)
{
    orw_file *file;
    char read[4] = "";
    ck_assert_int_eq(orw_file_temporary(&file, test_arena), 0);
    ck_assert_int_eq(orw_file_append(file, "abcde", 5), 0);
    ck_assert_int_eq(orw_file_read(file, 2, read, 3), 0);
    ck_assert_str_eq(read, "cde");
    ck_assert_int_eq(orw_file_read(file, 3, read, 3), EIO);
    ck_assert_int_eq(file->error, EIO);
}
END_TEST

START_TEST(splits_paths)
{
    ck_assert_str_eq(orw_path_folder(test_arena, "m.onnx"), ".");
    ck_assert_str_eq(orw_path_folder(test_arena, "/m.onnx"), "/");
    ck_assert_str_eq(orw_path_folder(test_arena, "a/b/m.onnx"), "a/b");
    ck_assert_str_eq(orw_path_name("a/b/m.onnx"), "m.onnx");
    ck_assert(orw_has_suffix("m.onnx", ".onnx") && !orw_has_suffix("x", ".onnx"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_arena_releases_children_first_and_then_the_latest);
    tcase_add_test(tests, memory_is_zeroed_and_aligned_after_a_reset);
    tcase_add_test(tests, an_impossible_allocation_leaves_through_the_guard);
    tcase_add_test(tests, vectors_and_maps_keep_their_content_as_they_grow);
    tcase_add_test(tests, a_buffer_stays_small_and_remembers_its_sinks_error);
    ADD_TABLE_TEST(tests, a_float_prints_briefly_and_reads_back, floats);
    tcase_add_test(tests, a_number_is_the_whole_text_and_in_range);
    ADD_TABLE_TEST(tests, text_stays_text, escapes);
    ADD_TABLE_TEST(tests, suggests_only_what_is_near, slips);
    tcase_add_test(tests, the_last_option_counts);
    tcase_add_test(tests, a_place_counts_characters_and_any_line_end);
    tcase_add_test(tests, a_file_remembers_a_short_read);
    tcase_add_test(tests, splits_paths);
}

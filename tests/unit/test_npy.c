/* .npy and .npz files that are damaged. Sound ones are judged against numpy, in the oracle tests. */
#include "io/npz.h"
#include "suite.h"

#include <string.h>

static const struct {
    const char *header, *problem;
} damaged[] = {
    {"", "shape"},
    {"{'shape'", "shape"},
    {"{'descr': '<f4', 'shape': (2", "shape"},
    {"{'descr': '<f4', 'shape': (-2,)}", "shape"},
    {"{'descr': '<f4', 'shape': (99999999999999999999,)}", "shape"},
    {"{'descr': '<f4', 'shape': (99999999999999, 99999999999999)}", "size"},
    {"{'descr': '<f4', 'shape': (3,)}", "size"},
    {"{'descr': '<U999999999999999', 'shape': (2,)}", "size"},
    {"{'descr': '<U0', 'shape': (999999999999,)}", "elements"},
    {"{'descr': '<f3', 'shape': (2,)}", "elements"},
    {"{'descr': [('a', '<f4')], 'shape': (2,)}", "elements"},
    {"{'shape': (2,), 'descr': '<", "elements"},
};

static orw_bytes file_with(const char *header)
{
    orw_buffer file = {.arena = test_arena};
    orw_buffer_add(&file, "\x93NUMPY\x01\x00", 8);
    orw_buffer_add(&file, &(uint16_t){(uint16_t)strlen(header)}, 2);
    orw_buffer_put(&file, header);
    orw_buffer_add(&file, (float[]){1, 2}, 2 * sizeof(float));
    return (orw_bytes){file.data, file.size};
}

START_TEST(names_the_damage)
{
    const char *problem;
    ck_assert_ptr_null(orw_npy_parse(test_arena, file_with(damaged[_i].header), &problem));
    ck_assert_msg(strstr(problem, damaged[_i].problem), "%s: %s", damaged[_i].header, problem);
}
END_TEST

START_TEST(refuses_every_shorter_file)
{
    const char *problem;
    orw_bytes file = file_with("{\"shape\" : ( 2, ), \"descr\" : \"<f4\"}");
    ck_assert_double_eq(orw_tensor_get_double(orw_npy_parse(test_arena, file, &problem), 1), 2);
    for (size_t size = 0; size < file.size; size++) {
        ck_assert_ptr_null(
            orw_npy_parse(test_arena, (orw_bytes){orw_copy(test_arena, file.data, size), size}, &problem));
    }
}
END_TEST

/* The data is 1 and 2 as floats. numpy takes only the zeros at the end for padding. */
START_TEST(keeps_zeros_inside_text)
{
    const char *problem;
    const orw_bytes *text = orw_npy_parse(test_arena, file_with("{'descr': '|S8', 'shape': ()}"), &problem)->data;
    ck_assert_uint_eq(text->size, 8);
    ck_assert_mem_eq(text->data, "\0\0\x80\x3f\0\0\0\x40", 8);
}
END_TEST

START_TEST(refuses_every_shorter_archive_and_every_changed_element)
{
    orw_array array = {"x", orw_tensor_vector(test_arena, ORW_FLOAT, 2, (float[]){1, 2})};
    orw_buffer out = {.arena = test_arena};
    orw_arrays read;
    ck_assert(orw_npz_write(&out, &(orw_arrays){&array, 1, 1}));
    ck_assert_ptr_null(orw_npz_parse(&read, test_arena, (orw_bytes){out.data, out.size}));
    ck_assert(orw_tensor_equal(test_arena, orw_arrays_find(&read, "x"), array.tensor));
    for (size_t i = 0; i < out.size; i++) {
        ck_assert_ptr_nonnull(orw_npz_parse(&read, test_arena, (orw_bytes){orw_copy(test_arena, out.data, i), i}));
        out.data[i] ^= 0x40;
        bool is_refused = orw_npz_parse(&read, test_arena, (orw_bytes){out.data, out.size});
        ck_assert(is_refused || read.count == 0 || orw_tensor_equal(test_arena, read.items[0].tensor, array.tensor));
        out.data[i] ^= 0x40;
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, refuses_every_shorter_archive_and_every_changed_element);
    ADD_TABLE_TEST(tests, names_the_damage, damaged);
    tcase_add_test(tests, keeps_zeros_inside_text);
    tcase_add_test(tests, refuses_every_shorter_file);
}

/* Casts of many elements: known values, and the same bits with and without vector instructions. */
#include "suite.h"

#include "ir/bulk_cast.h"
#include "ir/tensor.h"

#include <math.h>

enum {
    REPEATS = 11, /* a vector and a rest */
    HALVES = 1 << 16
};

static const struct {
    orw_cast cast;
    double in, out;
} known[] = {
    {{ORW_FLOAT, ORW_FLOAT16}, 2049, 2048},
    {{ORW_FLOAT, ORW_FLOAT16}, 2051, 2052},
    {{ORW_FLOAT, ORW_FLOAT16}, 65519, 65504},
    {{ORW_FLOAT, ORW_FLOAT16}, -65520, -INFINITY},
    {{ORW_FLOAT, ORW_FLOAT16}, 0x1p-25, 0},
    {{ORW_FLOAT, ORW_FLOAT16}, 0x3p-25, 0x1p-23},
    {{ORW_FLOAT, ORW_FLOAT16, 65504}, -3e38, -65504},
    {{ORW_FLOAT, ORW_FLOAT16, 65504}, INFINITY, INFINITY},
    {{ORW_FLOAT, ORW_BFLOAT16}, 257, 256},
    {{ORW_FLOAT, ORW_BFLOAT16}, 259, 260},
    {{ORW_FLOAT, ORW_BFLOAT16}, 3.4e38, INFINITY},
    {{ORW_DOUBLE, ORW_FLOAT16}, 2049 + 0x1p-30, 2050}, /* through a float it would be a tie */
    {{ORW_DOUBLE, ORW_FLOAT, 1024}, 1e300, 1024},
    {{ORW_BFLOAT16, ORW_FLOAT16}, 1e6, INFINITY},
    {{ORW_INT64, ORW_INT32}, 0x1p32 + 5, 5},
    {{ORW_INT64, ORW_INT32, INT32_MAX}, 0x1p62, INT32_MAX},
    {{ORW_INT32, ORW_INT64}, -7, -7},
    {{ORW_UINT64, ORW_FLOAT}, 0x1p63, 0x1p63},
    {{ORW_FLOAT, ORW_INT32}, -2.75, -2},
    {{ORW_FLOAT, ORW_BOOL}, 0.25, 1},
};

START_TEST(casts_known_values)
{
    orw_tensor *in = orw_tensor_vector(test_arena, known[_i].cast.from, REPEATS, NULL);
    orw_tensor *out = orw_tensor_vector(test_arena, known[_i].cast.to, REPEATS, NULL);
    for (size_t i = 0; i < REPEATS; i++) {
        orw_tensor_set_double(in, i, known[_i].in);
    }
    orw_bulk_cast(out->data, in->data, REPEATS, known[_i].cast);
    for (size_t i = 0; i < REPEATS; i++) {
        ck_assert(orw_tensor_get_double(out, i) == known[_i].out);
    }
}
END_TEST

static const orw_cast vectorised[] = {
    {ORW_FLOAT, ORW_FLOAT16},        {ORW_FLOAT, ORW_FLOAT16, 1e4}, {ORW_FLOAT, ORW_BFLOAT16},
    {ORW_FLOAT, ORW_BFLOAT16, 1024}, {ORW_FLOAT16, ORW_FLOAT},      {ORW_BFLOAT16, ORW_FLOAT},
};

/* Every upper half, with lower halves on and beside the ties of both 16-bit floats. */
static orw_tensor *all_patterns(orw_dtype dtype)
{
    static const uint32_t lower[] = {0, 0xfff, 0x1000, 0x1001, 0x3000, 0x7fff, 0x8000, 0x8001};
    size_t count = dtype == ORW_FLOAT ? HALVES * ORW_COUNT(lower) : HALVES;
    orw_tensor *tensor = orw_tensor_vector(test_arena, dtype, count, NULL);
    for (uint32_t i = 0; i < count; i++) {
        if (dtype == ORW_FLOAT) {
            ((uint32_t *)tensor->data)[i] = i << 16 | lower[i / HALVES];
        } else {
            ((uint16_t *)tensor->data)[i] = (uint16_t)i;
        }
    }
    return tensor;
}

START_TEST(gives_the_same_bits_portably)
{
    const orw_tensor *in = all_patterns(vectorised[_i].from);
    size_t count = (size_t)orw_tensor_count(in);
    orw_tensor *fast = orw_tensor_vector(test_arena, vectorised[_i].to, count, NULL);
    orw_tensor *portable = orw_tensor_copy(test_arena, fast);
    orw_bulk_cast(fast->data, in->data, count, vectorised[_i]);
    orw_bulk_cast_portably(portable->data, in->data, count, vectorised[_i]);
    ck_assert(memcmp(fast->data, portable->data, fast->size) == 0);
}
END_TEST

START_TEST(measures_only_finite_elements)
{
    float numbers[REPEATS] = {1, NAN, -INFINITY, -5, 2};
    ck_assert(orw_bulk_magnitude(numbers, REPEATS, ORW_FLOAT) == 5);
    numbers[REPEATS - 1] = 6;
    ck_assert(orw_bulk_magnitude(numbers, REPEATS, ORW_FLOAT) == 6);
    ck_assert(orw_bulk_magnitude((const int64_t[]){3, -9}, 2, ORW_INT64) == 9);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, casts_known_values, known);
    ADD_TABLE_TEST(tests, gives_the_same_bits_portably, vectorised);
    tcase_add_test(tests, measures_only_finite_elements);
}

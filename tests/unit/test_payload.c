/* Tensors that are read in pieces, and cast as they are read. */
#include "ir/constant.h"
#include "ir/payload.h"
#include "models.h"

enum {
    COUNT = 100003 /* several pieces, and a ragged end */
};

/* The floats 0, 1, 2, ... in the model's temporary file. */
static const orw_tensor *counting(orw_model *model)
{
    orw_tensor *tensor = orw_tensor_vector(test_arena, ORW_FLOAT, COUNT, NULL);
    for (size_t i = 0; i < COUNT; i++) {
        ((float *)tensor->data)[i] = (float)i;
    }
    const orw_tensor *kept = orw_model_keep_tensor(model, tensor);
    ck_assert_ptr_null(kept->data);
    return kept;
}

static const orw_tensor *counting_integers(void)
{
    orw_model *model = parse_model("Y = Relu(X)");
    const orw_tensor *cast = orw_tensor_cast_lazily(model, counting(model), (orw_cast){ORW_FLOAT, ORW_INT64, 0});
    ck_assert_ptr_null(cast->data);
    ck_assert_uint_eq(model->spill->state.size, COUNT * sizeof(float));
    return cast;
}

START_TEST(gives_every_element_in_order)
{
    orw_pieces pieces = orw_pieces_of(test_arena, counting_integers());
    int64_t next = 0;
    size_t wrong = 0;
    for (orw_bytes piece; orw_pieces_next(&pieces, &piece);) {
        for (size_t i = 0; i < piece.size / sizeof next; i++) {
            wrong += ((const int64_t *)piece.data)[i] != next++;
        }
    }
    ck_assert(!pieces.has_failed);
    ck_assert_int_eq(next, COUNT);
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

START_TEST(reads_from_inside_an_element)
{
    const int64_t expected[] = {70001, 70002, 70003};
    char bytes[17];
    ck_assert_int_eq(orw_file_read(counting_integers()->span.file, 70001 * sizeof(int64_t) + 1, bytes, sizeof bytes),
                     0);
    ck_assert_mem_eq(bytes, (const char *)expected + 1, sizeof bytes);
}
END_TEST

START_TEST(casts_a_small_tensor_at_once)
{
    const orw_tensor *cast = orw_tensor_cast_lazily(parse_model("Y = Relu(X)"), parse_tensor("float[2] {1, -9}"),
                                                    (orw_cast){ORW_FLOAT, ORW_DOUBLE, 4});
    ck_assert(orw_tensor_equal(test_arena, cast, parse_tensor("double[2] {1, -4}")));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, gives_every_element_in_order);
    tcase_add_test(tests, reads_from_inside_an_element);
    tcase_add_test(tests, casts_a_small_tensor_at_once);
}

/* Applying an operation to each pair of elements. */
#include "op/kernel/combine.h"

#include "op/kernel/cursor.h"

#include <string.h>

typedef struct pairing {
    orw_operation operation;
    const orw_tensor *a, *b;
    orw_cursor in_a, in_b;
    orw_tensor *result;
    size_t count;
} pairing;

static bool pair_reals(pairing *pair)
{
    bool truncates = orw_dtype_is_integer(pair->result->dtype);
    for (size_t i = 0; i < pair->count; i++) {
        double a = orw_real_at(pair->a, orw_cursor_next(&pair->in_a));
        double b = orw_real_at(pair->b, orw_cursor_next(&pair->in_b));
        double number = orw_combine_reals(pair->operation, a, b);
        if (truncates && !orw_real_fits(pair->result->dtype, number)) {
            return false;
        }
        orw_real_put(pair->result, i, number);
    }
    return true;
}

static bool pair_integers(pairing *pair)
{
    for (size_t i = 0; i < pair->count; i++) {
        int64_t a = orw_tensor_get_int(pair->a, orw_cursor_next(&pair->in_a));
        int64_t b = orw_tensor_get_int(pair->b, orw_cursor_next(&pair->in_b));
        int64_t number;
        if (!orw_combine_integers(&number, pair->operation, pair->a->dtype, a, b)) {
            return false;
        }
        orw_tensor_set_int(pair->result, i, number);
    }
    return true;
}

/* Only Equal takes strings. */
static bool pair_strings(pairing *pair)
{
    for (size_t i = 0; i < pair->count; i++) {
        orw_bytes a = ((const orw_bytes *)pair->a->data)[orw_cursor_next(&pair->in_a)];
        orw_bytes b = ((const orw_bytes *)pair->b->data)[orw_cursor_next(&pair->in_b)];
        orw_tensor_set_int(pair->result, i, a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0));
    }
    return true;
}

const orw_tensor *orw_combine(const orw_operands *call, orw_operation operation, const orw_tensor *a,
                              const orw_tensor *b)
{
    orw_shape shape = orw_shape_of(a);
    pairing pair;
    if (orw_shape_broadcast(&shape, b->rank, b->dims)) {
        pair.result = orw_new_output(call, operation >= ORW_DO_EQUAL ? ORW_BOOL : a->dtype, &shape);
    } else {
        pair.result = NULL;
    }
    if (!pair.result) {
        return NULL;
    }
    pair.operation = operation;
    pair.a = a;
    pair.b = b;
    pair.count = orw_element_count(pair.result);
    orw_cursor_broadcast(&pair.in_a, &shape, a->rank, a->dims);
    orw_cursor_broadcast(&pair.in_b, &shape, b->rank, b->dims);
    if (orw_dtype_is_float(a->dtype) || orw_dtype_is_float(b->dtype)) {
        if (!pair_reals(&pair)) {
            return NULL;
        }
        return pair.result;
    }
    bool is_done = a->dtype == ORW_STRING ? pair_strings(&pair) : pair_integers(&pair);
    if (is_done) {
        return pair.result;
    }
    return NULL;
}

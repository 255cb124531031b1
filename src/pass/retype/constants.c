/* Measures constants piece by piece, so that a large one is never in memory as a whole. */
#include "pass/retype/constants.h"

#include "ir/payload.h"

#include <math.h>

static size_t count_in(orw_bytes piece, orw_dtype dtype)
{
    return piece.size / (size_t)(orw_dtype_of(dtype)->bits / 8);
}

double orw_constant_magnitude(orw_arena *arena, const orw_tensor *tensor)
{
    orw_arena *scratch = orw_arena_new(arena);
    orw_pieces pieces = orw_pieces_of(scratch, tensor);
    double largest = 0;
    for (orw_bytes piece; orw_pieces_next(&pieces, &piece);) {
        largest = fmax(largest, orw_bulk_magnitude(piece.data, count_in(piece, tensor->dtype), tensor->dtype));
    }
    orw_arena_free(scratch);
    return pieces.has_failed ? -1 : largest;
}

bool orw_constant_is_mask(orw_arena *arena, const orw_tensor *tensor, double limit)
{
    orw_arena *scratch = orw_arena_new(arena);
    orw_pieces pieces = orw_pieces_of(scratch, tensor);
    bool is_mask = true;
    for (orw_bytes piece; is_mask && orw_pieces_next(&pieces, &piece);) {
        const orw_tensor part = {.dtype = tensor->dtype, .data = (void *)piece.data};
        for (size_t i = 0, count = count_in(piece, tensor->dtype); i < count; i++) {
            double element = orw_tensor_get_double(&part, i);
            is_mask &= !(element > limit && isfinite(element));
        }
    }
    orw_arena_free(scratch);
    return is_mask;
}

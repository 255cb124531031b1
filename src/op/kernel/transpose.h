/* Transposing a matrix tile by tile, so that every cache line is read once and written once. */
#ifndef ORW_OP_KERNEL_TRANSPOSE_H
#define ORW_OP_KERNEL_TRANSPOSE_H

#include <stddef.h>

/* Sizes and strides are in elements. Row r of the source becomes column r of the destination. */
typedef struct orw_transposition {
    size_t rows, columns; /* of the source */
    size_t from_stride, to_stride;
    size_t element_size; /* at most 16 */
} orw_transposition;

void orw_transpose(char *to, const char *from, const orw_transposition *matrix);

#endif

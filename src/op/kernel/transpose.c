/* The tiled transposition. Each tile goes through a buffer, as rows that lie a power of two apart would otherwise
 * evict each other from the cache. */
#include "op/kernel/transpose.h"

#include <assert.h>
#include <string.h>

enum {
    TILE_ROWS = 64,
    TILE_BYTES = 256 /* of a row */
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Inlined for each element size, which turns the inner memcpy into one move. */
__attribute__((always_inline)) static inline void transpose_tile(char *to, const char *from,
                                                                 const orw_transposition *tile, size_t size)
{
    char buffer[TILE_ROWS][TILE_BYTES];
    size_t rows = tile->rows;
    for (size_t row = 0; row < rows; row++) {
        memcpy(buffer[row], from + row * tile->from_stride * size, tile->columns * size);
    }
    for (size_t column = 0; column < tile->columns; column++) {
        char *line = to + column * tile->to_stride * size;
        for (size_t row = 0; row < rows; row++) {
            memcpy(line + row * size, buffer[row] + column * size, size);
        }
    }
}

static void transpose_any_tile(char *to, const char *from, const orw_transposition *tile)
{
    switch (tile->element_size) {
    case 1:
        transpose_tile(to, from, tile, 1);
        break;
    case 2:
        transpose_tile(to, from, tile, 2);
        break;
    case 4:
        transpose_tile(to, from, tile, 4);
        break;
    case 8:
        transpose_tile(to, from, tile, 8);
        break;
    default:
        transpose_tile(to, from, tile, tile->element_size);
    }
}

void orw_transpose(char *to, const char *from, const orw_transposition *matrix)
{
    size_t size = matrix->element_size;
    assert(size > 0 && size <= TILE_BYTES);
    orw_transposition tile = *matrix;
    for (size_t column = 0; column < matrix->columns; column += TILE_BYTES / size) {
        tile.columns = smaller(TILE_BYTES / size, matrix->columns - column);
        for (size_t row = 0; row < matrix->rows; row += TILE_ROWS) {
            tile.rows = smaller(TILE_ROWS, matrix->rows - row);
            transpose_any_tile(to + (column * matrix->to_stride + row) * size,
                               from + (row * matrix->from_stride + column) * size, &tile);
        }
    }
}

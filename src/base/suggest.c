/* Edit distance, ignoring letter case and counting a swap of neighbours as one slip. */
#include "base/suggest.h"

#include <stdint.h>
#include <string.h>

enum {
    LONGEST = 96
};

static int folded(char letter)
{
    if (letter == '_') {
        return '-';
    }
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size)
{
    size_t rows[3][LONGEST + 1] = {{0}};
    for (size_t j = 0; j <= b_size; j++) {
        rows[0][j] = j;
    }
    for (size_t i = 1; i <= a_size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_size; j++) {
            size_t replaced = above[j - 1] + (folded(a[i - 1]) != folded(b[j - 1]));
            row[j] = smaller(replaced, smaller(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && folded(a[i - 1]) == folded(b[j - 2]) && folded(a[i - 2]) == folded(b[j - 1])) {
                row[j] = smaller(row[j], rows[(i + 1) % 3][j - 2] + 1);
            }
        }
    }
    return rows[a_size % 3][b_size];
}

void orw_nearest_offer(orw_nearest *nearest, const char *candidate)
{
    size_t typed_size = strlen(nearest->typed);
    size_t size = strlen(candidate);
    size_t allowed = (typed_size + 2) / 3;
    if (size == 0 || size > LONGEST || typed_size > LONGEST || size > typed_size + allowed ||
        typed_size > size + allowed) {
        return;
    }
    size_t distance = edit_distance(nearest->typed, typed_size, candidate, size);
    if (distance <= allowed && (!nearest->best || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

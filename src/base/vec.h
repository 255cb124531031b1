/* Growable arrays in an arena. A zeroed one is empty, and one must always grow in the same arena. */
#ifndef ORW_BASE_VEC_H
#define ORW_BASE_VEC_H

#include "base/arena.h"

#include <string.h>

#define ORW_VEC(type) \
    struct { \
        type *items; \
        size_t count, capacity; \
    }

/* Evaluates `vec` several times, and the item once. The item must not itself push to `vec`. */
#define ORW_PUSH(arena, vec, ...) \
    ((vec)->items = orw_vec_reserve((arena), (vec)->items, (vec)->count, &(vec)->capacity, sizeof *(vec)->items), \
     (vec)->items[(vec)->count] = (__VA_ARGS__), (void)(vec)->count++)

typedef ORW_VEC(const char *) orw_strings;

static inline void *orw_vec_reserve(orw_arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
    if (items && count < *capacity) {
        return items;
    }
    size_t larger = count ? 2 * count : 4;
    items = count ? orw_grow(arena, items, count * size, larger * size) : orw_alloc(arena, larger, size);
    *capacity = larger;
    return items;
}

/* Gives an empty one room for `count` items, which spares a long one its growing. */
#define ORW_EXPECT(arena, vec, count) \
    ((vec)->capacity = (count), (void)((vec)->items = orw_alloc((arena), (vec)->capacity, sizeof *(vec)->items)))

static inline bool orw_strings_have(const orw_strings *strings, const char *text)
{
    for (size_t i = 0; i < strings->count; i++) {
        if (strcmp(strings->items[i], text) == 0) {
            return true;
        }
    }
    return false;
}

#endif

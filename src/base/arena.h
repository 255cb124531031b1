/* Arenas: the only source of memory, and the one place that handles running out of it.
 *
 * No allocation returns NULL. When memory runs out, control leaves through the innermost orw_guard(). That leaks
 * nothing, because arenas form a tree and whatever else needs releasing is registered with orw_arena_defer(). */
#ifndef ORW_BASE_ARENA_H
#define ORW_BASE_ARENA_H

#include "onnxrw/status.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ORW_PRINTF(pattern, first) __attribute__((format(printf, pattern, first)))
#define ORW_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define ORW_NEW(arena, type) ((type *)orw_alloc((arena), 1, sizeof(type)))
#define ORW_ARRAY(arena, type, count) ((type *)orw_alloc((arena), (count), sizeof(type)))

typedef struct orw_arena orw_arena;

/* Bytes that may hold a NUL. */
typedef struct orw_bytes {
    const char *data;
    size_t size;
} orw_bytes;

/* The root of a new tree, or NULL without memory. */
orw_arena *orw_arena_root(void);
/* A child, which is freed with its parent unless it is freed earlier. */
orw_arena *orw_arena_new(orw_arena *parent);
/* Frees the children, runs what was deferred (latest first), then frees the memory. Accepts NULL. */
void orw_arena_free(orw_arena *arena);
/* Like freeing, but the arena stays usable. Cheap enough to call once a node. */
void orw_arena_reset(orw_arena *arena);
/* Calls `release(resource)` when the arena is reset or freed. Register first and acquire afterwards. */
void orw_arena_defer(orw_arena *arena, void (*release)(void *), void *resource);

/* Runs `work`. Returns ORW_NO_MEMORY if an allocation fails in the tree of any of `arenas`. */
orw_status orw_guard(orw_arena *const *arenas, size_t count, orw_status (*work)(void *), void *closure);
/* Leaves through the guard, for an allocation that failed in another library. */
_Noreturn void orw_out_of_memory(orw_arena *arena);

/* The start of every arena. It is public only so that allocating, a tenth of all our work, can be inlined. */
typedef struct orw_arena_room {
    char *cursor, *limit;
} orw_arena_room;

enum {
    ORW_OWN_BLOCK = 4 << 10 /* an allocation of this size or more has a block to itself */
};

/* The general case of orw_alloc(). */
void *orw_alloc_any(orw_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));

/* Zeroed memory, aligned to 8 bytes. */
__attribute__((returns_nonnull)) static inline void *orw_alloc(orw_arena *arena, size_t count, size_t size)
{
    orw_arena_room *room = (orw_arena_room *)arena;
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total >= ORW_OWN_BLOCK ||
        (ptrdiff_t)total >= room->limit - room->cursor) {
        return orw_alloc_any(arena, count, size);
    }
    void *start = room->cursor;
    room->cursor += (total + 7) & ~(size_t)7;
    if (!__builtin_constant_p(total) || total > 64) {
        __asm__("" : "+r"(total)); /* hides the size, for which gcc would use `rep stos`: libc's memset is faster */
    }
    return memset(start, 0, total);
}

/* Grows a block of exactly `old_size` bytes from this arena (or NULL). The added part is not zeroed. */
void *orw_grow(orw_arena *arena, void *old, size_t old_size, size_t new_size) __attribute__((returns_nonnull));
/* Gives back a block of exactly `size` bytes early, if it is large enough to matter. */
void orw_discard(orw_arena *arena, void *old, size_t size);

void *orw_copy(orw_arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));
/* Keeps NULL as NULL. */
char *orw_strdup(orw_arena *arena, const char *text);
/* Copies exactly `size` bytes and adds a NUL. */
char *orw_strndup(orw_arena *arena, const char *text, size_t size);
char *orw_format(orw_arena *arena, const char *pattern, ...) ORW_PRINTF(2, 3);
char *orw_vformat(orw_arena *arena, const char *pattern, va_list arguments) ORW_PRINTF(2, 0);

#endif

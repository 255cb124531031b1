/* Text and bytes built piece by piece, in memory or on their way to a sink. */
#ifndef ORW_BASE_BUFFER_H
#define ORW_BASE_BUFFER_H

#include "base/arena.h"

/* Start with `(orw_buffer){.arena = arena}`. */
typedef struct orw_buffer {
    orw_arena *arena;
    char *data;
    size_t size, capacity;
    /* If set, takes the content whenever it grows large and at orw_buffer_flush(). Returns 0 or an errno value. */
    int (*sink)(void *closure, const char *data, size_t size);
    void *closure;
    int error; /* the sink's first; later content is dropped */
} orw_buffer;

enum {
    ORW_FLUSH_SIZE = 64 << 10
};

/* The slow case of orw_buffer_room(). */
void orw_buffer_make_room(orw_buffer *buffer, size_t size);

/* Room for `size` bytes at the end. The caller adds what it uses of that to the buffer's size. */
static inline char *orw_buffer_room(orw_buffer *buffer, size_t size)
{
    if (size >= buffer->capacity - buffer->size || (buffer->sink && buffer->size >= ORW_FLUSH_SIZE)) {
        orw_buffer_make_room(buffer, size);
    }
    return buffer->data + buffer->size;
}

static inline void orw_buffer_add(orw_buffer *buffer, const void *data, size_t size)
{
    if (size > 0) {
        char *end = orw_buffer_room(buffer, size);
        buffer->size += size;
        memcpy(end, data, size);
    }
}

void orw_buffer_put(orw_buffer *buffer, const char *text);
void orw_buffer_printf(orw_buffer *buffer, const char *pattern, ...) ORW_PRINTF(2, 3);
/* The content with a NUL after it, valid until the buffer changes. */
const char *orw_buffer_text(const orw_buffer *buffer);
/* Returns `error`. */
int orw_buffer_flush(orw_buffer *buffer);

#endif

/* Growable buffers. */
#include "base/buffer.h"

#include <stdio.h>
#include <string.h>

void orw_buffer_make_room(orw_buffer *buffer, size_t size)
{
    if (buffer->size >= ORW_FLUSH_SIZE) {
        orw_buffer_flush(buffer);
    }
    if (!buffer->data || size >= buffer->capacity - buffer->size) {
        size_t capacity = 2 * buffer->capacity + size + 64;
        buffer->data = orw_grow(buffer->arena, buffer->data, buffer->capacity, capacity);
        buffer->capacity = capacity;
    }
}

void orw_buffer_put(orw_buffer *buffer, const char *text)
{
    orw_buffer_add(buffer, text, strlen(text));
}

void orw_buffer_printf(orw_buffer *buffer, const char *pattern, ...)
{
    for (size_t wanted = 32;;) {
        char *end = orw_buffer_room(buffer, wanted);
        size_t available = buffer->capacity - buffer->size;
        va_list arguments;
        va_start(arguments, pattern);
        int length = vsnprintf(end, available, pattern, arguments);
        va_end(arguments);
        if (length < 0) {
            orw_out_of_memory(buffer->arena);
        }
        wanted = (size_t)length;
        if (wanted < available) {
            buffer->size += wanted;
            return;
        }
    }
}

const char *orw_buffer_text(const orw_buffer *buffer)
{
    if (!buffer->data) {
        return "";
    }
    buffer->data[buffer->size] = '\0';
    return buffer->data;
}

int orw_buffer_flush(orw_buffer *buffer)
{
    if (buffer->sink) {
        if (!buffer->error && buffer->size > 0) {
            buffer->error = buffer->sink(buffer->closure, buffer->data, buffer->size);
        }
        buffer->size = 0;
    }
    return buffer->error;
}

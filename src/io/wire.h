/* Walking the protobuf encoding in a file, and its smallest pieces. */
#ifndef ORW_IO_WIRE_H
#define ORW_IO_WIRE_H

#include "base/buffer.h"
#include "ir/origin.h"

enum {
    ORW_MAX_VARINT = 10
};

typedef enum orw_wire_type {
    ORW_WIRE_VARINT = 0,
    ORW_WIRE_FIXED64 = 1,
    ORW_WIRE_BYTES = 2,
    ORW_WIRE_FIXED32 = 5
} orw_wire_type;

/* A few cached pages of files, so that small reads close together cost no system call. */
typedef struct orw_pages orw_pages;

orw_pages *orw_pages_new(orw_arena *arena);
/* Adds the bytes of the span to `out`. A failure is left in the file's `error`. */
void orw_pages_copy(orw_pages *pages, orw_span span, orw_buffer *out);
/* As much of the span's start as lies in one page, until the pages are next used. */
orw_bytes orw_pages_peek(orw_pages *pages, orw_span span);

typedef struct orw_field {
    uint32_t number;
    orw_wire_type wire;
    uint64_t value;   /* of a varint */
    orw_origin place; /* of whatever follows the tag and the length */
} orw_field;

typedef enum orw_wire_problem {
    ORW_WIRE_SOUND,
    ORW_WIRE_OVERRUN,
    ORW_WIRE_GARBLED
} orw_wire_problem;

typedef struct orw_wire_reader {
    orw_pages *pages;
    orw_file *file;
    uint64_t at, end;
    orw_wire_problem problem;
} orw_wire_reader;

/* A cursor over the fields of a message. A zeroed origin has none. */
orw_wire_reader orw_wire_reader_over(orw_pages *pages, orw_origin message);
/* Returns false at the end, and at a problem. */
bool orw_wire_reader_next(orw_wire_reader *cursor, orw_field *field);
/* The place of the next field with this number, or a zeroed origin. */
orw_origin orw_wire_reader_find(orw_wire_reader *cursor, uint32_t number);

orw_span orw_content_span(orw_origin origin);
/* With its tag and length. */
orw_span orw_whole_span(orw_origin origin);

/* Returns the number of bytes, at most ORW_MAX_VARINT. */
static inline size_t orw_varint_encode(unsigned char *into, uint64_t value)
{
    size_t size = 0;
    for (; value >= 0x80; value >>= 7) {
        into[size++] = (unsigned char)(value | 0x80);
    }
    into[size++] = (unsigned char)value;
    return size;
}

static inline void orw_put_varint(orw_buffer *out, uint64_t value)
{
    unsigned char *into = (unsigned char *)orw_buffer_room(out, ORW_MAX_VARINT);
    out->size += orw_varint_encode(into, value);
}

static inline void orw_put_tag(orw_buffer *out, uint32_t number, orw_wire_type wire)
{
    orw_put_varint(out, (uint64_t)number << 3 | wire);
}

/* Names are C strings in the IR, but may hold a NUL in a file. So a NUL is kept as the bytes C0 80, and C0, which is
 * never part of UTF-8, as C0 81. Each function works on the end of the buffer, from `start`. */
bool orw_needs_escapes(const orw_buffer *text, size_t start);
void orw_escape_nuls(orw_buffer *text, size_t start);
void orw_restore_nuls(orw_buffer *text, size_t start);
bool orw_has_escapes(const char *text);

#endif

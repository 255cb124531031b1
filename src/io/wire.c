/* The wire walker. It reads by position, since a mapped file grows resident memory and faults when it shrinks. */
#include "io/wire.h"

#include "base/bounds.h"

#include <errno.h>
#include <string.h>

enum {
    PAGE_BYTES = 8 << 10,
    PAGE_COUNT = 31,              /* not a power of two, which the sizes of weights often are */
    OVERLAP = 2 * ORW_MAX_VARINT, /* so that a tag and a length never straddle pages */
    MAX_TAG_BYTES = 5,
    ESCAPE = 0xc0,
    ESCAPED_NUL = 0x80,
    ESCAPED_ESCAPE = 0x81
};

typedef struct page {
    const orw_file *file;
    uint64_t start, end;
    unsigned char *bytes;
} page;

struct orw_pages {
    page slots[PAGE_COUNT];
    unsigned char bytes[PAGE_COUNT][PAGE_BYTES + OVERLAP];
};

orw_pages *orw_pages_new(orw_arena *arena)
{
    /* Not zeroed, since a small file touches one page of them. */
    orw_pages *pages = orw_grow(arena, NULL, 0, sizeof *pages);
    for (size_t i = 0; i < PAGE_COUNT; i++) {
        pages->slots[i] = (page){.bytes = pages->bytes[i]};
    }
    return pages;
}

static bool load_page(page *slot, orw_file *file, uint64_t start)
{
    uint64_t left = file->state.size - start;
    size_t size = (size_t)orw_smaller(left, PAGE_BYTES + OVERLAP);
    slot->start = start;
    slot->end = start + size;
    slot->file = orw_file_read(file, start, slot->bytes, size) == 0 ? file : NULL;
    return slot->file;
}

/* The bytes at `offset`, of which there are `*size`, or NULL. */
static inline const unsigned char *view(orw_pages *pages, orw_file *file, uint64_t offset, size_t *size)
{
    page *slot = &pages->slots[offset / PAGE_BYTES % PAGE_COUNT];
    uint64_t start = offset - offset % PAGE_BYTES;
    if (offset >= file->state.size) {
        file->error = EIO;
        return NULL;
    }
    if ((slot->file != file || slot->start != start || offset >= slot->end) && !load_page(slot, file, start)) {
        return NULL;
    }
    *size = (size_t)(slot->end - offset);
    return slot->bytes + (offset - start);
}

void orw_pages_copy(orw_pages *pages, orw_span span, orw_buffer *out)
{
    for (size_t size; span.size > 0; span.offset += size, span.size -= size) {
        const unsigned char *bytes = view(pages, span.file, span.offset, &size);
        if (!bytes) {
            return;
        }
        size = (size_t)orw_smaller(size, span.size);
        orw_buffer_add(out, bytes, size);
    }
}

orw_bytes orw_pages_peek(orw_pages *pages, orw_span span)
{
    size_t size;
    const unsigned char *bytes = view(pages, span.file, span.offset, &size);
    return (orw_bytes){(const char *)bytes, bytes ? (size_t)orw_smaller(size, span.size) : 0};
}

orw_wire_reader orw_wire_reader_over(orw_pages *pages, orw_origin message)
{
    return (orw_wire_reader){pages, message.file, message.offset, message.offset + message.size, ORW_WIRE_SOUND};
}

typedef struct scanner {
    const unsigned char *next, *end;
    orw_wire_problem problem;
} scanner;

static inline uint64_t take_varint(scanner *scan, unsigned most_bytes)
{
    if (scan->next != scan->end && *scan->next < 0x80) {
        return *scan->next++;
    }
    uint64_t value = 0;
    for (unsigned i = 0; i < most_bytes; i++) {
        if (scan->next == scan->end) {
            scan->problem = ORW_WIRE_OVERRUN;
            return 0;
        }
        unsigned char byte = *scan->next++;
        value |= (uint64_t)(byte & 0x7f) << 7 * i;
        if (byte < 0x80) {
            return value;
        }
    }
    scan->problem = ORW_WIRE_GARBLED;
    return 0;
}

/* Leaves the scanner at the content, and returns the content's size. */
static uint64_t take_header(scanner *scan, orw_field *field)
{
    uint64_t tag = take_varint(scan, MAX_TAG_BYTES);
    field->number = (uint32_t)(tag >> 3);
    field->wire = (orw_wire_type)(tag & 7);
    field->value = 0;
    if (scan->problem) {
        return 0;
    }
    if (field->number > 0 && tag <= UINT32_MAX) {
        scanner rest = *scan;
        switch (field->wire) {
        case ORW_WIRE_BYTES:
            return take_varint(scan, ORW_MAX_VARINT);
        case ORW_WIRE_VARINT:
            field->value = take_varint(&rest, ORW_MAX_VARINT);
            scan->problem = rest.problem;
            return (uint64_t)(rest.next - scan->next);
        case ORW_WIRE_FIXED64:
            return sizeof(uint64_t);
        case ORW_WIRE_FIXED32:
            return sizeof(uint32_t);
        }
    }
    scan->problem = ORW_WIRE_GARBLED;
    return 0;
}

bool orw_wire_reader_next(orw_wire_reader *cursor, orw_field *field)
{
    if (cursor->at >= cursor->end) {
        return false;
    }
    size_t available;
    const unsigned char *start = view(cursor->pages, cursor->file, cursor->at, &available);
    if (!start) {
        cursor->problem = ORW_WIRE_GARBLED;
        return false;
    }
    uint64_t left = cursor->end - cursor->at;
    scanner scan = {start, start + orw_smaller(available, left), ORW_WIRE_SOUND};
    uint64_t size = take_header(&scan, field);
    uint8_t header = (uint8_t)(scan.next - start);
    cursor->problem = scan.problem;
    if (!scan.problem && size > left - header) {
        cursor->problem = ORW_WIRE_OVERRUN;
    }
    if (cursor->problem) {
        return false;
    }
    uint8_t number = field->number <= UINT8_MAX ? (uint8_t)field->number : 0;
    field->place = (orw_origin){cursor->file, cursor->at + header, (uint32_t)size, header, .number = number};
    cursor->at += header + size;
    return true;
}

orw_origin orw_wire_reader_find(orw_wire_reader *cursor, uint32_t number)
{
    for (orw_field field; orw_wire_reader_next(cursor, &field);) {
        if (field.number == number) {
            return field.place;
        }
    }
    return (orw_origin){0};
}

orw_span orw_content_span(orw_origin origin)
{
    return (orw_span){origin.file, origin.offset, origin.size};
}

orw_span orw_whole_span(orw_origin origin)
{
    return (orw_span){origin.file, origin.offset - origin.header, (uint64_t)origin.size + origin.header};
}

static bool needs_escape(char byte)
{
    return byte == '\0' || (unsigned char)byte == ESCAPE;
}

bool orw_needs_escapes(const orw_buffer *text, size_t start)
{
    size_t size = text->size - start;
    return size > 0 && (memchr(text->data + start, 0, size) || memchr(text->data + start, ESCAPE, size));
}

void orw_escape_nuls(orw_buffer *text, size_t start)
{
    size_t from = text->size;
    size_t added = 0;
    for (size_t i = start; i < from; i++) {
        added += needs_escape(text->data[i]);
    }
    for (size_t i = 0; i < added; i++) {
        orw_buffer_add(text, "", 1);
    }
    for (size_t to = text->size; to > from;) {
        char byte = text->data[--from];
        if (needs_escape(byte)) {
            text->data[--to] = (char)(byte ? ESCAPED_ESCAPE : ESCAPED_NUL);
            byte = (char)ESCAPE;
        }
        text->data[--to] = byte;
    }
}

void orw_restore_nuls(orw_buffer *text, size_t start)
{
    unsigned char *bytes = (unsigned char *)text->data;
    size_t to = start;
    for (size_t from = start; from < text->size; from++) {
        unsigned char byte = bytes[from];
        if (byte == ESCAPE && from + 1 < text->size && (bytes[from + 1] | 1) == ESCAPED_ESCAPE) {
            byte = bytes[++from] == ESCAPED_NUL ? 0 : ESCAPE;
        }
        bytes[to++] = byte;
    }
    text->size = to;
}

bool orw_has_escapes(const char *text)
{
    return strchr(text, ESCAPE);
}

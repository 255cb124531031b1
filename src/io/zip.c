/* Lists, extracts and writes zip archives. The records are those of PKWARE's APPNOTE, and zlib does the inflating. */
#include "io/zip.h"

#include "base/bounds.h"

#include <limits.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    LOCAL_HEADER = 0x04034b50,
    DIRECTORY_ENTRY = 0x02014b50,
    END = 0x06054b50,
    END_64 = 0x06064b50,
    END_64_LOCATOR = 0x07064b50,
    END_SIZE = 22,
    END_64_SIZE = 56,
    LOCATOR_SIZE = 20,
    EXTRA_64 = 1,
    VERSION_64 = 45,
    ENCRYPTED = 1,
    UTF8_NAME = 1 << 11,
    STORED = 0,
    DEFLATED = 8,
    FIRST_DAY = 0x21, /* 1 January 1980, so that equal arrays give equal files */
    BEST_RATIO = 1032 /* of deflate, which bounds what a lying header can allocate */
};

static const char damaged[] = "it is a damaged zip archive";

/* Reads fields in turn. Past the end they are zero, and it has failed. */
typedef struct fields {
    orw_bytes rest;
    bool has_failed;
} fields;

static orw_bytes take(fields *from, uint64_t size)
{
    if (size > from->rest.size) {
        from->has_failed = true;
        from->rest.size = 0;
        return from->rest;
    }
    orw_bytes taken = {from->rest.data, (size_t)size};
    from->rest = (orw_bytes){taken.data + size, from->rest.size - taken.size};
    return taken;
}

static uint64_t take_number(fields *from, size_t size)
{
    uint64_t number = 0;
    orw_bytes bytes = take(from, size);
    memcpy(&number, bytes.data, bytes.size);
    return number;
}

/* The fields after the signature, which must be at `offset`. */
static fields record_at(orw_bytes archive, uint64_t offset, uint32_t signature)
{
    fields record = {archive, false};
    take(&record, offset);
    record.has_failed |= take_number(&record, 4) != signature;
    return record;
}

/* A comment of up to 64 KiB may follow the last record. */
static bool find_end(size_t *out, orw_bytes archive)
{
    for (size_t back = END_SIZE; back <= orw_smaller(archive.size, END_SIZE + UINT16_MAX); back++) {
        *out = archive.size - back;
        if (!record_at(archive, *out, END).has_failed) {
            return true;
        }
    }
    return false;
}

static bool find_directory(uint64_t *offset, uint64_t *count, orw_bytes archive, size_t end)
{
    fields locator = record_at(archive, (uint64_t)end - LOCATOR_SIZE, END_64_LOCATOR);
    if (locator.has_failed) {
        fields record = record_at(archive, end, END);
        take(&record, 6);
        *count = take_number(&record, 2);
        take(&record, 4);
        *offset = take_number(&record, 4);
        return !record.has_failed;
    }
    take(&locator, 4);
    fields record = record_at(archive, take_number(&locator, 8), END_64);
    take(&record, 28);
    *count = take_number(&record, 8);
    take(&record, 8);
    *offset = take_number(&record, 8);
    return !record.has_failed;
}

/* Each of the three numbers that has all its 32 bits set is given in full by an extra field, in this order. */
static void widen(uint64_t *const numbers[3], orw_bytes extras)
{
    for (fields list = {extras, false}; list.rest.size > 0;) {
        uint64_t kind = take_number(&list, 2);
        fields extra = {take(&list, take_number(&list, 2)), false};
        for (size_t i = 0; kind == EXTRA_64 && i < 3; i++) {
            if (*numbers[i] == UINT32_MAX) {
                *numbers[i] = take_number(&extra, 8);
            }
        }
    }
}

static bool find_content(orw_bytes *out, orw_bytes archive, uint64_t offset, uint64_t size)
{
    fields header = record_at(archive, offset, LOCAL_HEADER);
    take(&header, 22);
    uint64_t name_size = take_number(&header, 2);
    take(&header, name_size + take_number(&header, 2));
    *out = take(&header, size);
    return !header.has_failed;
}

static bool read_entry(orw_zip_member *member, orw_arena *arena, fields *entry, orw_bytes archive)
{
    entry->has_failed |= take_number(entry, 4) != DIRECTORY_ENTRY;
    take(entry, 4);
    member->flags = (unsigned)take_number(entry, 2);
    member->method = (unsigned)take_number(entry, 2);
    take(entry, 4);
    member->checksum = (uint32_t)take_number(entry, 4);
    uint64_t stored_size = take_number(entry, 4);
    member->size = take_number(entry, 4);
    uint64_t name_size = take_number(entry, 2);
    uint64_t extras_size = take_number(entry, 2);
    uint64_t comment_size = take_number(entry, 2);
    take(entry, 8);
    uint64_t offset = take_number(entry, 4);
    orw_bytes name = take(entry, name_size);
    member->name = orw_strndup(arena, name.data, name.size);
    widen((uint64_t *const[]){&member->size, &stored_size, &offset}, take(entry, extras_size));
    take(entry, comment_size);
    return !entry->has_failed && find_content(&member->stored, archive, offset, stored_size);
}

const char *orw_zip_list(orw_zip_members *out, orw_arena *arena, orw_bytes archive)
{
    size_t end;
    if (!find_end(&end, archive)) {
        bool starts_well = archive.size > 0 && !record_at(archive, 0, LOCAL_HEADER).has_failed;
        return starts_well ? "it is a zip archive that was cut short" : "it is not a zip archive, as a .npz file is";
    }
    uint64_t offset;
    uint64_t count;
    if (!find_directory(&offset, &count, archive, end)) {
        return damaged;
    }
    fields directory = {archive, false};
    take(&directory, offset);
    size_t unclaimed = archive.size; /* members that overlap could multiply the work */
    for (uint64_t i = 0; i < count; i++) {
        orw_zip_member member;
        if (!read_entry(&member, arena, &directory, archive) || member.stored.size > unclaimed) {
            return damaged;
        }
        unclaimed -= member.stored.size;
        ORW_PUSH(arena, out, member);
    }
    return NULL;
}

static void *allocate(void *arena, unsigned count, unsigned size)
{
    return orw_alloc(arena, count, size);
}

static void release(void *arena, void *block)
{
    (void)arena;
    (void)block;
}

static bool inflate_member(orw_bytes *out, orw_arena *arena, const orw_zip_member *member)
{
    z_stream stream = {.zalloc = allocate, .zfree = release, .opaque = arena};
    if (member->size / BEST_RATIO > member->stored.size || inflateInit2(&stream, -MAX_WBITS) != Z_OK) {
        return false;
    }
    stream.next_in = (const Bytef *)member->stored.data;
    stream.next_out = orw_alloc(arena, (size_t)member->size, 1);
    out->data = (const char *)stream.next_out;
    int result = Z_OK;
    while (result == Z_OK) {
        stream.avail_in = (uInt)orw_smaller(member->stored.size - stream.total_in, UINT_MAX);
        stream.avail_out = (uInt)orw_smaller(member->size - stream.total_out, UINT_MAX);
        result = inflate(&stream, Z_NO_FLUSH);
    }
    out->size = stream.total_out;
    inflateEnd(&stream);
    return result == Z_STREAM_END;
}

static uint32_t checksum_of(orw_bytes content)
{
    return (uint32_t)crc32_z(0, (const Bytef *)content.data, content.size);
}

const char *orw_zip_extract(orw_bytes *out, orw_arena *arena, const orw_zip_member *member)
{
    if (member->flags & ENCRYPTED) {
        return "it is encrypted";
    }
    if (member->method != STORED && member->method != DEFLATED) {
        return "it is compressed by a method other than deflate";
    }
    *out = member->stored;
    bool is_whole = member->method == STORED || inflate_member(out, arena, member);
    if (!is_whole || out->size != member->size || checksum_of(*out) != member->checksum) {
        return "it is damaged";
    }
    return NULL;
}

static void put(orw_buffer *out, uint64_t number, size_t size)
{
    orw_buffer_add(out, &number, size);
}

/* The fields that a local header and its entry in the directory share. Sizes always go in the extra field. */
static void put_shared(orw_buffer *out, uint32_t checksum, size_t name_size, size_t extra_numbers)
{
    put(out, VERSION_64, 2);
    put(out, UTF8_NAME, 2);
    put(out, STORED, 2);
    put(out, 0, 2); /* the time */
    put(out, FIRST_DAY, 2);
    put(out, checksum, 4);
    put(out, UINT64_MAX, 8); /* both sizes */
    put(out, name_size, 2);
    put(out, 4 + 8 * extra_numbers, 2);
}

static void put_name_and_extra(orw_buffer *out, const char *name, const uint64_t *numbers, size_t count)
{
    orw_buffer_put(out, name);
    put(out, EXTRA_64, 2);
    put(out, 8 * count, 2);
    orw_buffer_add(out, numbers, 8 * count);
}

bool orw_zip_add(orw_zip_writer *zip, const char *name, orw_bytes content)
{
    if (strlen(name) > UINT16_MAX) {
        return false;
    }
    uint32_t checksum = checksum_of(content);
    const uint64_t numbers[] = {content.size, content.size, zip->written};
    orw_buffer header = {.arena = zip->directory.arena};
    put(&header, LOCAL_HEADER, 4);
    put_shared(&header, checksum, strlen(name), 2);
    put_name_and_extra(&header, name, numbers, 2);
    orw_buffer_add(zip->out, header.data, header.size);
    orw_buffer_add(zip->out, content.data, content.size);
    zip->written += header.size + content.size;

    orw_buffer *entry = &zip->directory;
    put(entry, DIRECTORY_ENTRY, 4);
    put(entry, VERSION_64, 2);
    put_shared(entry, checksum, strlen(name), 3);
    put(entry, 0, 4); /* no comment, and the first disk */
    put(entry, 0, 6); /* no attributes */
    put(entry, UINT32_MAX, 4);
    put_name_and_extra(entry, name, numbers, 3);
    zip->count++;
    return true;
}

static void put_end_64(orw_buffer *out, const orw_zip_writer *zip)
{
    put(out, END_64, 4);
    put(out, END_64_SIZE - 12, 8); /* the size of what follows */
    put(out, VERSION_64, 2);
    put(out, VERSION_64, 2);
    put(out, 0, 8); /* the first disk, twice */
    put(out, zip->count, 8);
    put(out, zip->count, 8);
    put(out, zip->directory.size, 8);
    put(out, zip->written, 8);

    put(out, END_64_LOCATOR, 4);
    put(out, 0, 4);
    put(out, zip->written + zip->directory.size, 8);
    put(out, 1, 4); /* disks */
}

void orw_zip_finish(orw_zip_writer *zip)
{
    orw_buffer *out = zip->out;
    orw_buffer_add(out, zip->directory.data, zip->directory.size);
    /* NumPy knows an archive by its first record, which in an empty one must be the plain end. */
    if (zip->count > 0) {
        put_end_64(out, zip);
    }
    put(out, END, 4);
    put(out, 0, 4); /* the first disk, twice */
    put(out, orw_smaller(zip->count, UINT16_MAX), 2);
    put(out, orw_smaller(zip->count, UINT16_MAX), 2);
    put(out, orw_smaller(zip->directory.size, UINT32_MAX), 4);
    put(out, orw_smaller(zip->written, UINT32_MAX), 4);
    put(out, 0, 2); /* no comment */
}

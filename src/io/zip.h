/* As much of the zip format as NumPy uses: stored and deflated members, and the 64-bit extensions. */
#ifndef ORW_IO_ZIP_H
#define ORW_IO_ZIP_H

#include "base/buffer.h"
#include "base/vec.h"

typedef struct orw_zip_member {
    const char *name;
    orw_bytes stored; /* a part of the archive */
    uint64_t size;    /* once extracted */
    uint32_t checksum;
    unsigned flags, method;
} orw_zip_member;

typedef ORW_VEC(orw_zip_member) orw_zip_members;

/* Each takes any bytes, and returns the problem or NULL. */
const char *orw_zip_list(orw_zip_members *out, orw_arena *arena, orw_bytes archive);
const char *orw_zip_extract(orw_bytes *out, orw_arena *arena, const orw_zip_member *member);

/* Start with `(orw_zip_writer){.out = out, .directory = {.arena = arena}}`. */
typedef struct orw_zip_writer {
    orw_buffer *out;
    orw_buffer directory;
    uint64_t written, count;
} orw_zip_writer;

/* Stores a member without compression. Returns false if its name is too long. */
bool orw_zip_add(orw_zip_writer *zip, const char *name, orw_bytes content);
void orw_zip_finish(orw_zip_writer *zip);

#endif

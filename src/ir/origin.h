/* Where a part of a model came from, which is how untouched parts are written back byte for byte. */
#ifndef ORW_IR_ORIGIN_H
#define ORW_IR_ORIGIN_H

#include "os/file.h"

/* The writer copies a message that has a file and is not edited. For an edited one it encodes the fields that the
 * IR holds and copies the others (doc strings, metadata, unknown fields). A zeroed origin is a new message. */
typedef struct orw_origin {
    orw_file *file;
    uint64_t offset; /* of the message's content */
    uint32_t size;
    uint8_t header; /* bytes of tag and length before `offset` */
    bool edited;
    uint8_t number; /* of the field that it lies in; 0 for a higher one */
    bool is_plain;  /* the IR holds all of its fields, and would spell them the same, so the writer need not look */
} orw_origin;

#endif

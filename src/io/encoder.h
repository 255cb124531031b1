/* Encodes a model as a rope: new bytes, with spans of files between them. No weight is read to do so. */
#ifndef ORW_IO_ENCODER_H
#define ORW_IO_ENCODER_H

#include "io/fields.h"
#include "io/output.h"
#include "io/placement.h"

typedef struct orw_splice {
    size_t at; /* the span goes before this one of the new bytes */
    orw_span span;
} orw_splice;

typedef struct orw_encoder {
    orw_arena *arena;
    orw_model *model;
    const orw_placement *placement;
    orw_pages *pages;
    orw_files *inputs; /* gains every file that the result draws on */
    orw_buffer bytes;
    ORW_VEC(orw_splice) splices;
    uint64_t spliced;        /* the size of all the spans */
    ORW_VEC(orw_field) kept; /* the fields that the open messages copy, innermost last */
    orw_buffer probe;
} orw_encoder;

void orw_encode_model(orw_encoder *encoder);
uint64_t orw_encoder_size(const orw_encoder *encoder);
void orw_encoder_drain(const orw_encoder *encoder, orw_output *output);

/* Sets of fields. Those of the original that are in neither are copied. */
typedef struct orw_layout {
    uint32_t encoded;
    uint32_t docs; /* copied unless the model is being stripped */
} orw_layout;

/* A message that is being encoded. Put its fields in the order of their numbers; copied ones fall in between. */
typedef struct orw_message {
    orw_encoder *encoder;
    bool has_header, has_original;
    size_t first_byte, first_splice, first_kept, next_kept, end_kept;
    uint64_t start;
    uint32_t present;                    /* which of the encoded fields the original has */
    orw_field original[ORW_FIELD_LIMIT]; /* the last of each of those */
} orw_message;

/* Opens the outermost message. */
void orw_message_begin(orw_message *message, orw_encoder *encoder, orw_origin origin, orw_layout layout);
/* Opens a message in a field of `outer`. */
void orw_message_open(orw_message *message, orw_message *outer, uint32_t number, orw_origin origin, orw_layout layout);
void orw_message_close(orw_message *message);

/* Copies the message at `origin` into the field and returns true, unless it has to be encoded. */
bool orw_message_copy(orw_message *outer, uint32_t number, orw_origin origin);

bool orw_message_had(const orw_message *message, uint32_t number);
/* Where the original has that field, or a zeroed origin. */
orw_origin orw_message_origin(const orw_message *message, uint32_t number);

void orw_put_int(orw_message *message, uint32_t number, int64_t value);
void orw_put_bytes(orw_message *message, uint32_t number, const void *data, size_t size);
void orw_put_text(orw_message *message, uint32_t number, const char *text);
/* The same for a text that is interned or empty. */
void orw_put_interned(orw_message *message, uint32_t number, const char *name);
void orw_put_span(orw_message *message, uint32_t number, orw_span span);
void orw_put_fixed32(orw_message *message, uint32_t number, const void *data);
/* Leaves out NULL. */
void orw_put_present_text(orw_message *message, uint32_t number, const char *text);
/* Packed if the original is. */
void orw_put_ints(orw_message *message, uint32_t number, const int64_t *values, size_t count);
/* Each leaves out a default value, unless the original spells it out. */
void orw_put_optional_int(orw_message *message, uint32_t number, int64_t value);
void orw_put_optional_text(orw_message *message, uint32_t number, const char *text);
void orw_put_spelled_domain(orw_message *message, uint32_t number, const char *domain);
/* A message of two strings. */
void orw_put_pair(orw_message *outer, uint32_t number, orw_origin origin, const char *key, const char *value);

/* `name` may be NULL. */
void orw_encode_tensor(orw_message *outer, uint32_t number, const orw_tensor *tensor, const char *name);
void orw_encode_type(orw_message *outer, uint32_t number, const orw_type *type, orw_origin origin);

#endif

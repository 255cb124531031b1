/* Messages and fields, merged with what the original message has and the IR does not. */
#include "io/encoder.h"

#include "ir/names.h"

#include <assert.h>
#include <errno.h>
#include <string.h>

uint64_t orw_encoder_size(const orw_encoder *encoder)
{
    return encoder->bytes.size + encoder->spliced;
}

void orw_encoder_drain(const orw_encoder *encoder, orw_output *output)
{
    const char *bytes = orw_buffer_text(&encoder->bytes);
    size_t done = 0;
    for (size_t i = 0; i < encoder->splices.count; i++) {
        const orw_splice *splice = &encoder->splices.items[i];
        orw_output_put(output, bytes + done, splice->at - done);
        orw_output_copy(output, splice->span);
        done = splice->at;
    }
    orw_output_put(output, bytes + done, encoder->bytes.size - done);
}

static void splice(orw_encoder *encoder, orw_span span)
{
    orw_splice *last = encoder->splices.count > 0 ? &encoder->splices.items[encoder->splices.count - 1] : NULL;
    encoder->spliced += span.size;
    if (last && last->at == encoder->bytes.size && last->span.file == span.file &&
        last->span.offset + last->span.size == span.offset) {
        last->span.size += span.size;
        return;
    }
    orw_files_add(encoder->inputs, span.file);
    ORW_PUSH(encoder->arena, &encoder->splices, (orw_splice){encoder->bytes.size, span});
}

/* Copies the kept fields that come before field `number`. */
static inline void catch_up(orw_message *message, uint32_t number)
{
    orw_encoder *encoder = message->encoder;
    for (; message->next_kept < message->end_kept; message->next_kept++) {
        const orw_field *field = &encoder->kept.items[message->next_kept];
        if (field->number > number) {
            return;
        }
        splice(encoder, orw_whole_span(field->place));
    }
}

static inline orw_buffer *start_field(orw_message *message, uint32_t number, orw_wire_type wire)
{
    catch_up(message, number);
    orw_put_tag(&message->encoder->bytes, number, wire);
    return &message->encoder->bytes;
}

static void start_bytes(orw_message *message, uint32_t number, uint64_t length)
{
    orw_put_varint(start_field(message, number, ORW_WIRE_BYTES), length);
}

/* Starts a field whose length is not known yet, with room for a short one. Returns the position of its content. */
static size_t start_sized_field(orw_message *message, uint32_t number)
{
    start_bytes(message, number, 0);
    return message->encoder->bytes.size;
}

/* Returns how far the content had to move. */
static size_t set_length(orw_buffer *bytes, size_t start, uint64_t length)
{
    if (length < 0x80) {
        bytes->data[start - 1] = (char)length;
        return 0;
    }
    unsigned char encoded[ORW_MAX_VARINT];
    size_t shift = orw_varint_encode(encoded, length) - 1;
    orw_buffer_add(bytes, encoded, shift);
    memmove(bytes->data + start + shift, bytes->data + start, bytes->size - shift - start);
    memcpy(bytes->data + start - 1, encoded, shift + 1);
    return shift;
}

static void scan_original(orw_message *message, orw_origin origin, orw_layout layout)
{
    orw_encoder *encoder = message->encoder;
    uint32_t dropped = encoder->model->strip_docs ? layout.docs : 0;
    orw_wire_reader cursor = orw_wire_reader_over(encoder->pages, origin);
    for (orw_field field; orw_wire_reader_next(&cursor, &field);) {
        uint32_t bit = field.number < ORW_FIELD_LIMIT ? ORW_BIT(field.number) : 0;
        if (layout.encoded & bit) {
            message->present |= bit;
            message->original[field.number] = field;
        } else if (!(dropped & bit)) {
            ORW_PUSH(encoder->arena, &encoder->kept, field);
        }
    }
    if (cursor.problem && !origin.file->error) {
        origin.file->error = EIO; /* it was sound when it was read */
    }
}

void orw_message_begin(orw_message *message, orw_encoder *encoder, orw_origin origin, orw_layout layout)
{
    message->encoder = encoder;
    message->has_header = false;
    message->has_original = origin.file;
    message->first_byte = encoder->bytes.size;
    message->first_splice = encoder->splices.count;
    message->first_kept = message->next_kept = encoder->kept.count;
    message->start = orw_encoder_size(encoder);
    message->present = 0;
    if (origin.file) {
        orw_files_add(encoder->inputs, origin.file);
    }
    if (origin.file && !origin.is_plain) {
        scan_original(message, origin, layout);
    }
    message->end_kept = encoder->kept.count;
}

void orw_message_open(orw_message *message, orw_message *outer, uint32_t number, orw_origin origin, orw_layout layout)
{
    start_sized_field(outer, number);
    orw_message_begin(message, outer->encoder, origin, layout);
    message->has_header = true;
}

void orw_message_close(orw_message *message)
{
    orw_encoder *encoder = message->encoder;
    assert(encoder->kept.count == message->end_kept); /* every inner message is closed */
    catch_up(message, UINT32_MAX);
    encoder->kept.count = message->first_kept;
    uint64_t length = orw_encoder_size(encoder) - message->start;
    size_t shift = message->has_header ? set_length(&encoder->bytes, message->first_byte, length) : 0;
    for (size_t i = message->first_splice; shift > 0 && i < encoder->splices.count; i++) {
        encoder->splices.items[i].at += shift;
    }
}

bool orw_message_copy(orw_message *outer, uint32_t number, orw_origin origin)
{
    orw_encoder *encoder = outer->encoder;
    if (!origin.file || origin.edited || encoder->model->strip_docs) {
        return false;
    }
    /* It may have come from another kind of field, such as a function's nodes. */
    if (origin.number == number) {
        catch_up(outer, number);
        splice(encoder, orw_whole_span(origin));
    } else {
        orw_put_span(outer, number, orw_content_span(origin));
    }
    return true;
}

bool orw_message_had(const orw_message *message, uint32_t number)
{
    assert(number < ORW_FIELD_LIMIT);
    return message->present & ORW_BIT(number);
}

orw_origin orw_message_origin(const orw_message *message, uint32_t number)
{
    if (orw_message_had(message, number)) {
        return message->original[number].place;
    }
    return (orw_origin){0};
}

void orw_put_int(orw_message *message, uint32_t number, int64_t value)
{
    orw_put_varint(start_field(message, number, ORW_WIRE_VARINT), (uint64_t)value);
}

void orw_put_bytes(orw_message *message, uint32_t number, const void *data, size_t size)
{
    start_bytes(message, number, size);
    orw_buffer_add(&message->encoder->bytes, data, size);
}

void orw_put_text(orw_message *message, uint32_t number, const char *text)
{
    if (!orw_has_escapes(text)) {
        orw_put_bytes(message, number, text, strlen(text));
        return;
    }
    orw_buffer *bytes = &message->encoder->bytes;
    size_t start = start_sized_field(message, number);
    orw_buffer_put(bytes, text);
    orw_restore_nuls(bytes, start);
    set_length(bytes, start, bytes->size - start);
}

void orw_put_interned(orw_message *message, uint32_t number, const char *name)
{
    if (*name && orw_name_of(name)->is_ascii) {
        orw_put_bytes(message, number, name, orw_name_of(name)->size);
    } else {
        orw_put_text(message, number, name);
    }
}

void orw_put_present_text(orw_message *message, uint32_t number, const char *text)
{
    if (text) {
        orw_put_text(message, number, text);
    }
}

void orw_put_span(orw_message *message, uint32_t number, orw_span span)
{
    start_bytes(message, number, span.size);
    splice(message->encoder, span);
}

void orw_put_fixed32(orw_message *message, uint32_t number, const void *data)
{
    orw_buffer_add(start_field(message, number, ORW_WIRE_FIXED32), data, sizeof(uint32_t));
}

void orw_put_ints(orw_message *message, uint32_t number, const int64_t *values, size_t count)
{
    if (!orw_message_had(message, number) || message->original[number].wire != ORW_WIRE_BYTES) {
        for (size_t i = 0; i < count; i++) {
            orw_put_int(message, number, values[i]);
        }
        return;
    }
    orw_buffer *bytes = &message->encoder->bytes;
    size_t start = start_sized_field(message, number);
    for (size_t i = 0; i < count; i++) {
        orw_put_varint(bytes, (uint64_t)values[i]);
    }
    set_length(bytes, start, bytes->size - start);
}

void orw_put_optional_int(orw_message *message, uint32_t number, int64_t value)
{
    if (value != 0 || orw_message_had(message, number)) {
        orw_put_int(message, number, value);
    }
}

void orw_put_optional_text(orw_message *message, uint32_t number, const char *text)
{
    if (*text || (orw_message_had(message, number) && message->original[number].place.size == 0)) {
        orw_put_text(message, number, text);
    }
}

void orw_put_spelled_domain(orw_message *message, uint32_t number, const char *domain)
{
    const char *label = orw_domain_label("");
    orw_origin original = orw_message_origin(message, number);
    if (!*domain && original.size == strlen(label)) {
        orw_buffer *probe = &message->encoder->probe;
        probe->size = 0;
        orw_pages_copy(message->encoder->pages, orw_content_span(original), probe);
        if (strcmp(orw_buffer_text(probe), label) == 0) {
            domain = label;
        }
    }
    orw_put_optional_text(message, number, domain);
}

void orw_put_pair(orw_message *outer, uint32_t number, orw_origin origin, const char *key, const char *value)
{
    orw_message message;
    orw_message_open(&message, outer, number, origin, (orw_layout){PAIR_FIELDS, 0});
    orw_put_text(&message, PAIR_FIRST, key);
    orw_put_text(&message, PAIR_SECOND, value);
    orw_message_close(&message);
}

/* Checks messages against protobuf-c's descriptors, and copies one item, without its bulk, for it to unpack. */
#include "base/limits.h"
#include "io/reader.h"
#include "io/source.h"
#include "ir/names.h"

#include <assert.h>
#include <string.h>

enum {
    STUB_FIELD = 1000, /* the only unknown field that a stripped message has */
    LENGTH_BYTES = 5
};

/* Messages that stay in the file alone. Metadata needs no IR version, since an older reader loses nothing by
 * skipping it. */
typedef struct unmodelled {
    const ProtobufCMessageDescriptor *holder;
    uint32_t number;
    int ir_version;
    bool names_values;
} unmodelled;

static const unmodelled unmodelled_fields[] = {
    {&onnx__node_proto__descriptor, NODE_METADATA, 0, false},
    {&onnx__node_proto__descriptor, NODE_DEVICES, 11, true},
    {&onnx__value_info_proto__descriptor, INFO_METADATA, 0, false},
    {&onnx__tensor_proto__descriptor, TENSOR_METADATA, 0, false},
    {&onnx__graph_proto__descriptor, GRAPH_METADATA, 0, false},
    {&onnx__graph_proto__descriptor, GRAPH_QUANTIZATION, 5, true},
    {&onnx__function_proto__descriptor, FUNCTION_METADATA, 0, false},
    {&onnx__model_proto__descriptor, MODEL_TRAINING, 7, true},
    {&onnx__model_proto__descriptor, MODEL_CONFIGURATION, 11, false},
};

void orw_reader_fail(orw_reader *reader, orw_read_problem problem, uint64_t offset, const char *subject)
{
    if (!reader->problem) {
        reader->problem = problem;
        reader->problem_offset = offset;
        reader->problem_subject = subject;
    }
}

bool orw_reader_descend(orw_reader *reader, int *depth, orw_origin place, const char *subject)
{
    /* The outermost graph or type is not nested. */
    if ((*depth)++ > ORW_MAX_NESTING) {
        orw_reader_fail(reader, ORW_READ_TOO_DEEP, place.offset, subject);
    }
    return !reader->problem;
}

orw_walk orw_walk_over(orw_reader *reader, const ProtobufCMessageDescriptor *message, orw_origin place)
{
    return (orw_walk){.reader = reader, .message = message, .cursor = orw_wire_reader_over(reader->pages, place)};
}

static void add_text(const orw_walk *walk)
{
    orw_buffer *item = &walk->reader->item;
    size_t start = item->size;
    orw_pages_copy(walk->reader->pages, orw_content_span(walk->field.place), item);
    orw_escape_nuls(item, start);
}

const char *orw_walk_text(orw_walk *walk)
{
    walk->reader->item.size = 0;
    add_text(walk);
    return orw_buffer_text(&walk->reader->item);
}

static void pin_text(const orw_walk *walk)
{
    orw_reader *reader = walk->reader;
    size_t start = reader->item.size;
    add_text(walk);
    const char *name = orw_take_name(reader->model, ORW_VALUE_NAME, orw_buffer_text(&reader->item) + start);
    *orw_map_slot_pointer(reader->arena, &reader->pins, name) = reader;
    reader->item.size = start;
}

/* Runs `visit` on the message at hand, unless it lies too deep. Every cycle of messages has a graph or a type. */
static void enter(const orw_walk *outer, void (*visit)(orw_walk *))
{
    orw_reader *reader = outer->reader;
    orw_walk walk = orw_walk_over(reader, outer->descriptor->descriptor, outer->field.place);
    bool is_type = walk.message == &onnx__type_proto__descriptor;
    if (!is_type && walk.message != &onnx__graph_proto__descriptor) {
        visit(&walk);
        return;
    }
    int *depth = is_type ? &reader->type_depth : &reader->graph_depth;
    if (orw_reader_descend(reader, depth, outer->field.place, is_type ? "types" : "subgraphs")) {
        visit(&walk);
    }
    (*depth)--;
}

static void skim(orw_walk *walk)
{
    while (orw_walk_next(walk)) {
        if (walk->message == &onnx__tensor_proto__descriptor && walk->field.number == TENSOR_EXTERNAL) {
            orw_source_of(walk->reader->model)->has_fixed_locations = true;
        }
        if (walk->descriptor->type == PROTOBUF_C_TYPE_MESSAGE) {
            enter(walk, skim);
        } else if (walk->descriptor->type == PROTOBUF_C_TYPE_STRING && walk->reader->pinning) {
            pin_text(walk);
        }
    }
}

static void skim_unmodelled(const orw_walk *walk, const unmodelled *field)
{
    orw_reader *reader = walk->reader;
    if (field->ir_version > reader->model->unmodelled_ir_version) {
        reader->model->unmodelled_ir_version = field->ir_version;
        reader->model->unmodelled_feature = walk->descriptor->name;
    }
    reader->model->has_training_info |= walk->descriptor->descriptor == &onnx__training_info_proto__descriptor;
    bool was_pinning = reader->pinning;
    reader->pinning = field->names_values;
    enter(walk, skim);
    reader->pinning = was_pinning;
}

static bool wire_type_fits(const ProtobufCFieldDescriptor *descriptor, orw_wire_type wire)
{
    if (wire == ORW_WIRE_BYTES && descriptor->label == PROTOBUF_C_LABEL_REPEATED) {
        return true;
    }
    switch (descriptor->type) {
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_BYTES:
    case PROTOBUF_C_TYPE_MESSAGE:
        return wire == ORW_WIRE_BYTES;
    case PROTOBUF_C_TYPE_FLOAT:
        return wire == ORW_WIRE_FIXED32;
    case PROTOBUF_C_TYPE_DOUBLE:
        return wire == ORW_WIRE_FIXED64;
    default:
        return wire == ORW_WIRE_VARINT;
    }
}

static bool accept_message(orw_walk *walk)
{
    uint32_t number = walk->field.number;
    /* Protobuf would merge the two, which takes protobuf-c quadratic time and leaves the result without one span. */
    if (walk->descriptor->label != PROTOBUF_C_LABEL_REPEATED && (walk->seen & ORW_BIT(number))) {
        orw_reader_fail(walk->reader, ORW_READ_REPEATED, walk->field.place.offset, walk->descriptor->name);
        return false;
    }
    walk->seen |= ORW_BIT(number);
    for (size_t i = 0; i < ORW_COUNT(unmodelled_fields); i++) {
        if (unmodelled_fields[i].number == number && unmodelled_fields[i].holder == walk->message) {
            skim_unmodelled(walk, &unmodelled_fields[i]);
            return false;
        }
    }
    return true;
}

static bool accept_field(orw_walk *walk)
{
    const orw_field *field = &walk->field;
    walk->descriptor = protobuf_c_message_descriptor_get_field(walk->message, field->number);
    if (!walk->descriptor) {
        return false;
    }
    if (!wire_type_fits(walk->descriptor, field->wire)) {
        orw_reader_fail(walk->reader, ORW_READ_DAMAGED, orw_whole_span(field->place).offset, walk->message->short_name);
        return false;
    }
    return walk->descriptor->type != PROTOBUF_C_TYPE_MESSAGE || accept_message(walk);
}

bool orw_walk_next(orw_walk *walk)
{
    while (!walk->reader->problem && orw_wire_reader_next(&walk->cursor, &walk->field)) {
        if (accept_field(walk)) {
            return true;
        }
    }
    if (walk->cursor.problem) {
        bool cut = walk->cursor.problem == ORW_WIRE_OVERRUN && walk->message == &onnx__model_proto__descriptor;
        orw_reader_fail(walk->reader, cut ? ORW_READ_TRUNCATED : ORW_READ_DAMAGED, walk->cursor.at,
                        walk->message->short_name);
    }
    return false;
}

/* Starts a field whose length is not known yet. Returns the position of its content. */
static size_t open_field(orw_buffer *item, uint32_t number)
{
    unsigned char header[ORW_MAX_VARINT + LENGTH_BYTES] = {0};
    orw_buffer_add(item, header, orw_varint_encode(header, number << 3 | ORW_WIRE_BYTES) + LENGTH_BYTES);
    return item->size;
}

static void close_field(orw_buffer *item, size_t start)
{
    size_t length = item->size - start;
    for (size_t at = start - LENGTH_BYTES; at < start; at++, length >>= 7) {
        item->data[at] = (char)((length & 0x7f) | (at + 1 < start ? 0x80 : 0));
    }
}

static void add_stub(orw_buffer *item, const orw_stub *stub)
{
    size_t start = open_field(item, STUB_FIELD);
    orw_buffer_add(item, stub, sizeof *stub);
    close_field(item, start);
}

orw_stub orw_stub_of(const ProtobufCMessage *message)
{
    assert(message->n_unknown_fields == 1 && message->unknown_fields[0].tag == STUB_FIELD);
    orw_stub stub;
    memcpy(&stub, message->unknown_fields[0].data + LENGTH_BYTES, sizeof stub);
    return stub;
}

static void add_message(const orw_walk *outer);

static void add_field(const orw_walk *walk)
{
    orw_buffer *item = &walk->reader->item;
    if (walk->field.wire != ORW_WIRE_BYTES) {
        orw_pages_copy(walk->reader->pages, orw_whole_span(walk->field.place), item);
        return;
    }
    size_t start = open_field(item, walk->field.number);
    if (walk->descriptor->type == PROTOBUF_C_TYPE_MESSAGE) {
        add_message(walk);
    } else if (walk->descriptor->type == PROTOBUF_C_TYPE_STRING) {
        add_text(walk);
    } else {
        orw_pages_copy(walk->reader->pages, orw_content_span(walk->field.place), item);
    }
    close_field(item, start);
}

static void add_fields(orw_walk *walk)
{
    while (orw_walk_next(walk)) {
        add_field(walk);
    }
}

/* Notes the tensor's payload if it is large and lies in one piece. */
static void find_payload(orw_reader *reader, orw_stub *stub)
{
    orw_wire_reader cursor = orw_wire_reader_over(reader->pages, stub->origin);
    orw_field payload = {0};
    for (orw_field field; orw_wire_reader_next(&cursor, &field);) {
        if (field.number < ORW_FIELD_LIMIT && (TENSOR_PAYLOADS & ORW_BIT(field.number))) {
            if (payload.number) {
                return;
            }
            payload = field;
        }
    }
    if (payload.place.size > ORW_SMALL_TENSOR && payload.number != TENSOR_STRINGS) {
        stub->payload = orw_content_span(payload.place);
        stub->payload_field = payload.number;
    }
}

static void add_tensor(orw_reader *reader, orw_stub *stub)
{
    if (stub->origin.size > ORW_SMALL_TENSOR) {
        find_payload(reader, stub);
    }
    for (orw_walk walk = orw_walk_over(reader, &onnx__tensor_proto__descriptor, stub->origin); orw_walk_next(&walk);) {
        if (walk.field.number != stub->payload_field) {
            add_field(&walk);
        }
    }
}

/* The type of the list of numbers or strings that an attribute's field adds an item to, if it does. */
static orw_attribute_type list_type_of(const orw_field *field)
{
    static const orw_attribute_type types[] = {ORW_ATTRIBUTE_FLOATS, ORW_ATTRIBUTE_INTS, ORW_ATTRIBUTE_STRINGS};
    for (size_t i = 0; i < ORW_COUNT(types); i++) {
        if (field->number == orw_attribute_field(types[i]) &&
            (field->place.size > 0 || types[i] == ORW_ATTRIBUTE_STRINGS)) {
            return types[i];
        }
    }
    return ORW_ATTRIBUTE_UNDEFINED;
}

static void add_large_attribute(orw_reader *reader, orw_stub *stub)
{
    for (orw_walk walk = orw_walk_over(reader, &onnx__attribute_proto__descriptor, stub->origin);
         orw_walk_next(&walk);) {
        orw_attribute_type type = list_type_of(&walk.field);
        if (type == ORW_ATTRIBUTE_UNDEFINED) {
            add_field(&walk);
        } else {
            stub->long_lists |= ORW_BIT(type);
        }
    }
}

static void add_message(const orw_walk *outer)
{
    const ProtobufCMessageDescriptor *message = outer->descriptor->descriptor;
    orw_stub stub = {.origin = outer->field.place};
    if (message == &onnx__tensor_proto__descriptor) {
        add_tensor(outer->reader, &stub);
    } else if (message == &onnx__attribute_proto__descriptor && stub.origin.size > ORW_SMALL_TENSOR) {
        add_large_attribute(outer->reader, &stub);
    } else if (message != &onnx__graph_proto__descriptor) {
        enter(outer, add_fields);
        if (message != &onnx__attribute_proto__descriptor && message != &onnx__sparse_tensor_proto__descriptor) {
            return;
        }
    }
    add_stub(&outer->reader->item, &stub);
}

static void *allocate(void *arena, size_t size)
{
    return orw_grow(arena, NULL, 0, size);
}

static void release(void *arena, void *block)
{
    (void)arena;
    (void)block;
}

void *orw_walk_unpack(orw_walk *walk)
{
    orw_reader *reader = walk->reader;
    const ProtobufCMessageDescriptor *message = walk->descriptor->descriptor;
    orw_arena_reset(reader->scratch);
    reader->item.size = 0;
    add_message(walk);
    ProtobufCAllocator allocator = {allocate, release, reader->scratch};
    const uint8_t *bytes = (const uint8_t *)orw_buffer_text(&reader->item);
    bool sound = !reader->problem && !walk->cursor.file->error;
    void *unpacked = sound ? protobuf_c_message_unpack(message, &allocator, reader->item.size, bytes) : NULL;
    if (!unpacked) {
        orw_reader_fail(reader, ORW_READ_DAMAGED, walk->field.place.offset, message->short_name);
    }
    return unpacked;
}

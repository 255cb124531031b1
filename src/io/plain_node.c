/* The short cut for nodes in which there is nothing to strip, to escape or to refuse. */
#include "base/limits.h"
#include "io/reader.h"

enum {
    MOST_NAMES = 8, /* of inputs, and of outputs */
    HEADER = 2      /* a byte of tag and a byte of length */
};

typedef struct plain_node {
    Onnx__NodeProto proto;
    char *inputs[MOST_NAMES], *outputs[MOST_NAMES];
} plain_node;

/* Where the string of this field belongs, or NULL. */
static char **place_of(Onnx__NodeProto *proto, unsigned number)
{
    switch (number) {
    case NODE_INPUT:
        if (proto->n_input < MOST_NAMES) {
            return &proto->input[proto->n_input++];
        }
        return NULL;
    case NODE_OUTPUT:
        if (proto->n_output < MOST_NAMES) {
            return &proto->output[proto->n_output++];
        }
        return NULL;
    case NODE_NAME:
        return &proto->name;
    case NODE_OP_TYPE:
        return &proto->op_type;
    case NODE_DOMAIN:
        return &proto->domain;
    default:
        return NULL;
    }
}

/* The strings stay where they are: each tag, once read, becomes the NUL of the string before it. */
static bool split(Onnx__NodeProto *proto, unsigned char *bytes, size_t size)
{
    size_t at = 0;
    for (; at + HEADER <= size; at += HEADER + (size_t)bytes[at + 1]) {
        bool is_short_string = (bytes[at] & 7) == ORW_WIRE_BYTES && bytes[at + 1] < 0x80;
        char **place = is_short_string ? place_of(proto, bytes[at] >> 3) : NULL;
        if (!place) {
            return false;
        }
        *place = (char *)bytes + at + HEADER;
        bytes[at] = '\0';
    }
    bytes[size] = '\0';
    return at == size;
}

const Onnx__NodeProto *orw_walk_plain_node(orw_walk *walk)
{
    orw_reader *reader = walk->reader;
    orw_buffer *item = &reader->item;
    if (walk->field.place.size == 0 || walk->field.place.size > ORW_SMALL_TENSOR) {
        return NULL;
    }
    item->size = 0;
    orw_pages_copy(reader->pages, orw_content_span(walk->field.place), item);
    if (walk->cursor.file->error || orw_needs_escapes(item, 0)) {
        return NULL;
    }
    orw_arena_reset(reader->scratch);
    plain_node *node = ORW_NEW(reader->scratch, plain_node);
    node->proto.input = node->inputs;
    node->proto.output = node->outputs;
    if (split(&node->proto, (unsigned char *)item->data, item->size)) {
        return &node->proto;
    }
    return NULL;
}

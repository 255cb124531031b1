/* The short cut for plain nodes, as most are: a few short ASCII names, and attributes that are one number. There is
 * nothing in them to strip, to escape or to refuse. Anything else is left to protobuf-c.
 *
 * Several nodes are split before any is built, so that the waits for a large table of names overlap. */
#include "io/reader.h"
#include "ir/link.h"
#include "ir/names.h"

#include <string.h>

enum {
    MOST_NAMES = 8, /* of inputs, and of outputs */
    MOST_ATTRIBUTES = 4,
    MOST_TEXTS = 2 * MOST_NAMES + MOST_ATTRIBUTES + 3,
    MOST_NODES = 16,
    HEADER = 2, /* a byte of tag and a byte of length */
    TYPE_BYTES = 3
};

typedef struct plain_node {
    orw_origin origin;
    size_t input_count, output_count, attribute_count;
    bool has_name, has_domain;
    orw_attribute attributes[MOST_ATTRIBUTES];
} plain_node;

typedef struct splitter {
    orw_file *file;
    const unsigned char *start; /* of the bytes at hand */
    uint64_t offset;            /* of those in the file */
    const unsigned char *next, *end;
    orw_bytes texts[ORW_MOST_INTERNED]; /* of all the nodes, in the file's order */
    size_t text_count;
} splitter;

static bool at_short_field(const splitter *split, unsigned number)
{
    const unsigned char *at = split->next;
    return split->end - at >= HEADER && at[0] == (number << 3 | ORW_WIRE_BYTES) && at[1] < 0x80 &&
           at[1] <= split->end - at - HEADER;
}

/* Returns how many there were. Stops at one that is empty or not ASCII. */
static inline size_t take_texts(splitter *split, unsigned number, size_t most)
{
    size_t count = 0;
    for (; count < most && at_short_field(split, number); count++) {
        orw_bytes text = {(const char *)split->next + HEADER, split->next[1]};
        if (text.size == 0 || !orw_is_ascii(text)) {
            break;
        }
        split->texts[split->text_count++] = text;
        split->next += HEADER + text.size;
    }
    return count;
}

/* Narrows the splitter to the content of the message at hand, and returns the origin of that. */
static orw_origin enter(splitter *split, unsigned number, uint8_t header, uint32_t size)
{
    split->next += header;
    split->end = split->next + size;
    uint64_t offset = split->offset + (uint64_t)(split->next - split->start);
    return (orw_origin){split->file, offset, size, header, .number = (uint8_t)number, .is_plain = true};
}

/* Whether the bytes are the field of a float, or that of a small integer. */
static bool read_number(orw_attribute *attribute, const unsigned char *at, size_t size)
{
    unsigned tag = orw_attribute_field(attribute->type) << 3;
    if (attribute->type == ORW_ATTRIBUTE_FLOAT && size == 1 + sizeof(float) && *at == (tag | ORW_WIRE_FIXED32)) {
        memcpy(&attribute->f, at + 1, sizeof(float));
        return true;
    }
    if (attribute->type == ORW_ATTRIBUTE_INT && size == 2 && *at == (tag | ORW_WIRE_VARINT) && at[1] < 0x80) {
        attribute->i = at[1];
        return true;
    }
    return false;
}

/* A plain attribute has a name, a number and a type, in that order. */
static bool take_attribute(splitter *split, orw_attribute *attribute)
{
    static const unsigned char type_tag[] = {(unsigned char)(ATTRIBUTE_TYPE << 3 | 0x80), ATTRIBUTE_TYPE >> 4};
    const unsigned char *outer_end = split->end;
    memset(attribute, 0, sizeof *attribute);
    attribute->origin = enter(split, NODE_ATTRIBUTE, HEADER, split->next[1]);
    if (!take_texts(split, ATTRIBUTE_NAME, 1) || split->end - split->next <= TYPE_BYTES) {
        return false;
    }
    const unsigned char *number = split->next;
    const unsigned char *type = split->end - TYPE_BYTES;
    if (memcmp(type, type_tag, sizeof type_tag) != 0 || type[sizeof type_tag] >= ORW_ATTRIBUTE_TYPE_COUNT) {
        return false;
    }
    attribute->type = (orw_attribute_type)type[sizeof type_tag];
    split->next = split->end;
    split->end = outer_end;
    return read_number(attribute, number, (size_t)(type - number));
}

/* The writer must see how a file spells out ai.onnx, so such a node is not plain. */
static bool spells_default_domain(orw_bytes domain)
{
    const char *label = orw_domain_label("");
    return domain.size == strlen(label) && memcmp(domain.data, label, domain.size) == 0;
}

/* The fields must come in the order of their numbers. */
static bool take_fields(splitter *split, plain_node *node)
{
    node->input_count = take_texts(split, NODE_INPUT, MOST_NAMES);
    node->output_count = take_texts(split, NODE_OUTPUT, MOST_NAMES);
    node->has_name = take_texts(split, NODE_NAME, 1);
    if (!take_texts(split, NODE_OP_TYPE, 1)) {
        return false;
    }
    for (node->attribute_count = 0; at_short_field(split, NODE_ATTRIBUTE); node->attribute_count++) {
        if (node->attribute_count == MOST_ATTRIBUTES ||
            !take_attribute(split, &node->attributes[node->attribute_count])) {
            return false;
        }
    }
    node->has_domain = take_texts(split, NODE_DOMAIN, 1);
    return split->next == split->end &&
           !(node->has_domain && spells_default_domain(split->texts[split->text_count - 1]));
}

/* `number` is the field that holds nodes. Leaves the splitter as it was, unless it is at a plain one. */
static bool take_node(splitter *split, plain_node *node, unsigned number)
{
    const unsigned char *start = split->next;
    const unsigned char *end = split->end;
    size_t text_count = split->text_count;
    if (end - start <= HEADER || *start != (number << 3 | ORW_WIRE_BYTES) ||
        text_count + MOST_TEXTS > ORW_MOST_INTERNED) {
        return false;
    }
    bool is_long = start[1] >= 0x80;
    uint32_t size = is_long ? (start[1] & 0x7fU) | (uint32_t)start[2] << 7 : start[1];
    if ((is_long && start[2] >= 0x80) || size > end - start - HEADER - is_long) {
        return false;
    }
    node->origin = enter(split, number, HEADER + is_long, size);
    bool is_plain = take_fields(split, node);
    split->end = end;
    if (!is_plain) {
        split->next = start;
        split->text_count = text_count;
    }
    return is_plain;
}

/* Returns the first text of the next node. */
static const orw_bytes *build(orw_graph *graph, plain_node *node, const orw_bytes *text)
{
    orw_node_names names = {.inputs = text, .input_count = node->input_count, .output_count = node->output_count};
    names.outputs = text + node->input_count;
    text = names.outputs + node->output_count;
    names.name = node->has_name ? text++->data : "";
    names.op_type = text++->data;
    for (size_t i = 0; i < node->attribute_count; i++) {
        node->attributes[i].name = text++->data;
    }
    names.domain = node->has_domain ? text++->data : "";
    orw_node *added = orw_graph_add_unlinked(graph, &names);
    if (node->attribute_count > 0) {
        orw_node_set_attributes(added, node->attributes, node->attribute_count);
    }
    added->origin = node->origin;
    return text;
}

bool orw_read_plain_nodes(orw_walk *walk, orw_graph *graph)
{
    splitter split; /* mostly left uninitialised, like `nodes` */
    plain_node nodes[MOST_NODES];
    split.file = walk->cursor.file;
    split.offset = orw_whole_span(walk->field.place).offset;
    orw_bytes bytes =
        orw_pages_peek(walk->reader->pages, (orw_span){split.file, split.offset, walk->cursor.end - split.offset});
    if (bytes.size == 0) {
        return false;
    }
    split.start = split.next = (const unsigned char *)bytes.data;
    split.end = split.start + bytes.size;
    split.text_count = 0;
    size_t count = 0;
    while (count < MOST_NODES && take_node(&split, &nodes[count], walk->field.number)) {
        count++;
    }
    if (count == 0) {
        return false;
    }
    orw_intern_all(graph->model, split.texts, split.text_count);
    const orw_bytes *text = split.texts;
    for (size_t i = 0; i < count; i++) {
        text = build(graph, &nodes[i], text);
    }
    walk->cursor.at = split.offset + (uint64_t)(split.next - split.start);
    return true;
}

/* Reads the long list of an attribute straight from its file.
 *
 * A tree ensemble has millions of items, each a field of its own, and protobuf-c would keep a record of every one. */
#include "io/reader.h"

#include <string.h>

typedef struct list_reader {
    orw_reader *reader;
    orw_arena *arena; /* the model's */
    orw_buffer items, field;
    orw_map strings; /* the few words that such lists repeat are kept once */
} list_reader;

enum {
    MOST_SHARED_STRINGS = 64
};

static void add_string(list_reader *list)
{
    orw_bytes text = {orw_buffer_text(&list->field), list->field.size};
    const char *kept = orw_map_get_bytes(&list->strings, text.data, text.size);
    if (!kept) {
        kept = orw_strndup(list->arena, text.data, text.size);
        if (list->strings.count < MOST_SHARED_STRINGS) {
            *orw_map_slot_bytes(list->field.arena, &list->strings, kept, text.size) = (void *)kept;
        }
    }
    orw_buffer_add(&list->items, &(orw_bytes){kept, text.size}, sizeof text);
}

static bool add_packed_ints(list_reader *list)
{
    uint64_t number = 0;
    unsigned length = 0;
    for (size_t i = 0; i < list->field.size && length < ORW_MAX_VARINT; i++) {
        unsigned char byte = (unsigned char)list->field.data[i];
        number |= (uint64_t)(byte & 0x7f) << 7 * length++;
        if (byte < 0x80) {
            orw_buffer_add(&list->items, &number, sizeof number);
            number = 0;
            length = 0;
        }
    }
    return length == 0;
}

/* Returns false if the field is malformed. */
static bool add_field(list_reader *list, orw_attribute_type type, const orw_field *field)
{
    orw_span content = orw_content_span(field->place);
    if (type == ORW_ATTRIBUTE_FLOATS) {
        orw_pages_copy(list->reader->pages, content, &list->items);
        return content.size % sizeof(float) == 0;
    }
    if (field->wire == ORW_WIRE_VARINT) {
        orw_buffer_add(&list->items, &field->value, sizeof field->value);
        return true;
    }
    list->field.size = 0;
    orw_pages_copy(list->reader->pages, content, &list->field);
    if (type == ORW_ATTRIBUTE_INTS) {
        return add_packed_ints(list);
    }
    add_string(list);
    return true;
}

void orw_read_long_list(orw_reader *reader, orw_attribute *attribute)
{
    orw_arena *arena = reader->model->arena;
    list_reader list = {reader, arena, {.arena = arena}, {.arena = reader->scratch}};
    uint32_t number = orw_attribute_field(attribute->type);
    orw_wire_reader cursor = orw_wire_reader_over(reader->pages, attribute->origin);
    for (orw_field field; orw_wire_reader_next(&cursor, &field);) {
        if (field.number == number && !add_field(&list, attribute->type, &field)) {
            orw_reader_fail(reader, ORW_READ_DAMAGED, field.place.offset, "AttributeProto");
        }
    }
    if (attribute->type == ORW_ATTRIBUTE_FLOATS) {
        attribute->floats = (const float *)(const void *)list.items.data;
        attribute->count = (uint32_t)(list.items.size / sizeof(float));
    } else if (attribute->type == ORW_ATTRIBUTE_INTS) {
        attribute->ints = (const int64_t *)(const void *)list.items.data;
        attribute->count = (uint32_t)(list.items.size / sizeof(int64_t));
    } else {
        attribute->strings = (const orw_bytes *)(const void *)list.items.data;
        attribute->count = (uint32_t)(list.items.size / sizeof(orw_bytes));
    }
}

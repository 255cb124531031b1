/* Encodes tensors and types. */
#include "io/encoder.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define TENSOR_DOCS (ORW_BIT(TENSOR_DOC) | ORW_BIT(TENSOR_METADATA))

static void put_position(orw_message *message, const char *key, int64_t position)
{
    char text[sizeof "-9223372036854775808"];
    (void)snprintf(text, sizeof text, "%" PRId64, position);
    orw_put_pair(message, TENSOR_EXTERNAL, (orw_origin){0}, key, text);
}

static void put_external(orw_message *message, orw_external external)
{
    orw_put_pair(message, TENSOR_EXTERNAL, (orw_origin){0}, "location", external.location);
    put_position(message, "offset", external.offset);
    if (external.length >= 0) {
        put_position(message, "length", external.length);
    }
    orw_put_int(message, TENSOR_LOCATION, 1);
}

static void put_elements(orw_message *message, uint32_t number, const orw_tensor *tensor)
{
    if (number == TENSOR_STRINGS) {
        const orw_bytes *strings = tensor->data;
        for (size_t i = 0; strings && i < tensor->size / sizeof *strings; i++) {
            orw_put_bytes(message, number, strings[i].data, strings[i].size);
        }
    } else if (!tensor->data && tensor->span.file) {
        orw_put_span(message, number, tensor->span);
    } else {
        orw_put_bytes(message, number, tensor->data, tensor->size);
    }
}

static void put_embedded(orw_message *message, const orw_tensor *tensor, const char *name)
{
    bool typed = tensor->dtype == ORW_STRING || (tensor->varints && !tensor->data);
    uint32_t number = typed ? orw_tensor_field(tensor->dtype) : TENSOR_RAW;
    if (number > TENSOR_NAME) {
        orw_put_present_text(message, TENSOR_NAME, name);
    }
    put_elements(message, number, tensor);
    if (number < TENSOR_NAME) {
        orw_put_present_text(message, TENSOR_NAME, name);
    }
}

static void encode_dense(orw_message *outer, uint32_t number, const orw_tensor *tensor, const char *name)
{
    const uint32_t storage = TENSOR_PAYLOADS | ORW_BIT(TENSOR_EXTERNAL) | ORW_BIT(TENSOR_LOCATION);
    const orw_layout layout = {ORW_BIT(TENSOR_DIMS) | ORW_BIT(TENSOR_DTYPE) | ORW_BIT(TENSOR_NAME) | storage,
                               TENSOR_DOCS};
    orw_message message;
    orw_message_open(&message, outer, number, tensor->origin, layout);
    orw_put_ints(&message, TENSOR_DIMS, tensor->dims, (size_t)tensor->rank);
    orw_put_int(&message, TENSOR_DTYPE, tensor->dtype);
    orw_external external = orw_placement_external(outer->encoder->placement, tensor);
    if (external.location) {
        orw_put_present_text(&message, TENSOR_NAME, name);
        put_external(&message, external);
    } else {
        put_embedded(&message, tensor, name);
    }
    orw_message_close(&message);
}

static void encode_renamed(orw_message *outer, uint32_t number, const orw_tensor *tensor, const char *name)
{
    orw_message message;
    orw_message_open(&message, outer, number, tensor->origin, (orw_layout){ORW_BIT(TENSOR_NAME), TENSOR_DOCS});
    orw_put_present_text(&message, TENSOR_NAME, name);
    orw_message_close(&message);
}

static void encode_sparse(orw_message *outer, uint32_t number, const orw_tensor *tensor, const char *name)
{
    const orw_layout layout = {ORW_BIT(SPARSE_VALUES) | ORW_BIT(SPARSE_INDICES) | ORW_BIT(SPARSE_DIMS), 0};
    orw_message message;
    orw_message_open(&message, outer, number, tensor->origin, layout);
    orw_encode_tensor(&message, SPARSE_VALUES, tensor->sparse_values, name ? name : tensor->sparse_values->name);
    if (tensor->sparse_indices) {
        orw_encode_tensor(&message, SPARSE_INDICES, tensor->sparse_indices, tensor->sparse_indices->name);
    }
    orw_put_ints(&message, SPARSE_DIMS, tensor->dims, (size_t)tensor->rank);
    orw_message_close(&message);
}

void orw_encode_tensor(orw_message *outer, uint32_t number, const orw_tensor *tensor, const char *name)
{
    const orw_encoder *encoder = outer->encoder;
    /* A copy has the origin too, but may have been given other dimensions or elements, so only the reader's own
     * tensor is known to be what the file has. */
    const char *stored_name = orw_map_get_pointer(&orw_source_of(encoder->model)->stored_names, tensor);
    bool as_stored = stored_name && !tensor->origin.edited && !orw_placement_moves(encoder->placement, tensor);
    if (as_stored && strcmp(stored_name, name ? name : "") == 0 && orw_message_copy(outer, number, tensor->origin)) {
        return;
    }
    if (tensor->sparse_values) {
        encode_sparse(outer, number, tensor, name);
    } else if (as_stored || (tensor->fault && tensor->origin.file)) {
        encode_renamed(outer, number, tensor, name);
    } else {
        encode_dense(outer, number, tensor, name);
    }
}

static void encode_dim(orw_message *shape, orw_dim dim, orw_origin origin)
{
    orw_message message;
    orw_message_open(&message, shape, PAIR_FIRST, origin, (orw_layout){PAIR_FIELDS, 0});
    /* Some exporters write -1 for an unknown size. */
    bool spelled = orw_message_had(&message, PAIR_FIRST) && (int64_t)message.original[PAIR_FIRST].value == dim.size;
    if (dim.size >= 0 || (spelled && !dim.symbol)) {
        orw_put_int(&message, PAIR_FIRST, dim.size);
    } else {
        orw_put_optional_text(&message, PAIR_SECOND, dim.symbol ? dim.symbol : "");
    }
    orw_message_close(&message);
}

static void encode_shape(orw_message *outer, const orw_type *type)
{
    orw_origin origin = orw_message_origin(outer, PAIR_SECOND);
    orw_wire_reader dims = orw_wire_reader_over(outer->encoder->pages, origin);
    int old_rank = 0;
    for (orw_wire_reader ahead = dims; orw_wire_reader_find(&ahead, PAIR_FIRST).file;) {
        old_rank++;
    }
    orw_message message;
    orw_message_open(&message, outer, PAIR_SECOND, origin, (orw_layout){ORW_BIT(PAIR_FIRST), 0});
    for (int i = 0; i < type->rank; i++) {
        /* At another rank a dimension's denotation would describe the wrong axis. */
        encode_dim(&message, type->dims[i],
                   old_rank == type->rank ? orw_wire_reader_find(&dims, PAIR_FIRST) : (orw_origin){0});
    }
    orw_message_close(&message);
}

static void encode_element(orw_message *message, uint32_t number, const orw_type *element)
{
    if (element) {
        orw_encode_type(message, number, element, orw_message_origin(message, number));
    }
}

static void encode_kind(orw_message *outer, uint32_t number, const orw_type *type)
{
    orw_message message;
    bool wraps = type->kind == ORW_TYPE_SEQUENCE || type->kind == ORW_TYPE_OPTIONAL;
    orw_message_open(&message, outer, number, orw_message_origin(outer, number),
                     (orw_layout){wraps ? ORW_BIT(PAIR_FIRST) : PAIR_FIELDS, 0});
    if (wraps) {
        encode_element(&message, PAIR_FIRST, type->element);
    } else if (type->kind == ORW_TYPE_OPAQUE) {
        orw_put_optional_text(&message, PAIR_FIRST, type->domain ? type->domain : "");
        orw_put_optional_text(&message, PAIR_SECOND, type->name ? type->name : "");
    } else {
        orw_put_optional_int(&message, PAIR_FIRST, type->dtype);
        if (type->kind == ORW_TYPE_MAP) {
            encode_element(&message, PAIR_SECOND, type->element);
        } else if (type->rank >= 0) {
            encode_shape(&message, type);
        }
    }
    orw_message_close(&message);
}

void orw_encode_type(orw_message *outer, uint32_t number, const orw_type *type, orw_origin origin)
{
    static const uint8_t fields[] = {
        [ORW_TYPE_TENSOR] = TYPE_TENSOR,     [ORW_TYPE_SPARSE] = TYPE_SPARSE, [ORW_TYPE_SEQUENCE] = TYPE_SEQUENCE,
        [ORW_TYPE_OPTIONAL] = TYPE_OPTIONAL, [ORW_TYPE_MAP] = TYPE_MAP,       [ORW_TYPE_OPAQUE] = TYPE_OPAQUE,
    };
    orw_layout layout = {0};
    for (size_t i = 0; i < ORW_COUNT(fields); i++) {
        layout.encoded |= ORW_BIT(fields[i]);
    }
    orw_message message;
    orw_message_open(&message, outer, number, origin, layout);
    if (type) {
        encode_kind(&message, fields[type->kind], type);
    }
    orw_message_close(&message);
}

/* Builds tensors and types from what protobuf-c unpacked. */
#include "io/io.h"
#include "io/reader.h"
#include "io/source.h"

#include "base/number.h"
#include "ir/names.h"

#include <string.h>

/* One of the fields that may hold a tensor's elements. */
typedef struct payload {
    uint32_t field;
    const void *entries;
    size_t count, entry_size;
} payload;

static const char *field_name(uint32_t number)
{
    return protobuf_c_message_descriptor_get_field(&onnx__tensor_proto__descriptor, number)->name;
}

static void set_fault(orw_arena *arena, orw_tensor *tensor, const char *message)
{
    orw_tensor_fault fault = {"bad-tensor", message, NULL};
    if (!tensor->fault) {
        tensor->fault = orw_copy(arena, &fault, sizeof fault);
    }
}

/* The one that is in use, or one whose `field` is 0. */
static payload choose_payload(orw_arena *arena, orw_tensor *tensor, const Onnx__TensorProto *proto)
{
    const payload candidates[] = {
        {TENSOR_RAW, proto->raw_data.data, proto->raw_data.len, 1},
        {TENSOR_FLOATS, proto->float_data, proto->n_float_data, sizeof(float)},
        {TENSOR_DOUBLES, proto->double_data, proto->n_double_data, sizeof(double)},
        {TENSOR_INT32S, proto->int32_data, proto->n_int32_data, sizeof(int32_t)},
        {TENSOR_INT64S, proto->int64_data, proto->n_int64_data, sizeof(int64_t)},
        {TENSOR_UINT64S, proto->uint64_data, proto->n_uint64_data, sizeof(uint64_t)},
        {TENSOR_STRINGS, proto->string_data, proto->n_string_data, sizeof(orw_bytes)},
    };
    payload chosen = {.field = orw_stub_of(&proto->base).payload_field};
    for (size_t i = 0; i < ORW_COUNT(candidates); i++) {
        if (candidates[i].count > 0 && chosen.field) {
            set_fault(arena, tensor,
                      orw_format(arena, "has values in both %s and %s", field_name(chosen.field),
                                 field_name(candidates[i].field)));
        } else if (candidates[i].count > 0) {
            chosen = candidates[i];
        }
    }
    bool fits =
        chosen.field == TENSOR_RAW ? tensor->dtype != ORW_STRING : chosen.field == orw_tensor_field(tensor->dtype);
    if (chosen.field && !fits) {
        set_fault(arena, tensor,
                  orw_format(arena, "has its values in %s, which cannot hold the type %s", field_name(chosen.field),
                             orw_dtype_name(tensor->dtype)));
    }
    return chosen;
}

static bool holds_varints(uint32_t field)
{
    return field == TENSOR_INT32S || field == TENSOR_INT64S || field == TENSOR_UINT64S;
}

const orw_bytes *orw_read_strings(orw_arena *arena, const ProtobufCBinaryData *strings, size_t count)
{
    orw_bytes *copies = ORW_ARRAY(arena, orw_bytes, count);
    for (size_t i = 0; i < count; i++) {
        copies[i] = (orw_bytes){orw_strndup(arena, (const char *)strings[i].data, strings[i].len), strings[i].len};
    }
    return copies;
}

static void store_varints(orw_arena *arena, orw_tensor *tensor, payload source)
{
    tensor->size = (source.count * (size_t)orw_varint_bits(tensor->dtype) + 7) / 8;
    tensor->data = orw_alloc(arena, tensor->size, 1);
    for (size_t i = 0; i < source.count; i++) {
        uint64_t entry = 0;
        memcpy(&entry, (const char *)source.entries + i * source.entry_size, source.entry_size);
        orw_varint_store(tensor->data, tensor->dtype, i, entry);
    }
}

static void store_payload(orw_arena *arena, orw_tensor *tensor, payload source)
{
    tensor->size = source.count * source.entry_size;
    if (holds_varints(source.field)) {
        store_varints(arena, tensor, source);
    } else if (source.field == TENSOR_STRINGS) {
        tensor->data = (void *)orw_read_strings(arena, source.entries, source.count);
    } else {
        tensor->data = orw_copy(arena, source.entries, tensor->size);
    }
}

static void read_position(orw_arena *arena, orw_tensor *tensor, const char *key, const char *text, int64_t *out)
{
    if (!orw_parse_int(text, out) || *out < 0) {
        set_fault(arena, tensor, orw_format(arena, "has '%s' as the %s of its external data", text, key));
    }
}

static void read_external(orw_model *model, orw_tensor *tensor, const Onnx__TensorProto *proto)
{
    orw_external *external = ORW_NEW(model->arena, orw_external);
    *external = (orw_external){.location = "", .length = ORW_UNKNOWN};
    for (size_t i = 0; i < proto->n_external_data; i++) {
        const char *key = orw_or_empty(proto->external_data[i]->key);
        const char *text = orw_or_empty(proto->external_data[i]->value);
        if (strcmp(key, "location") == 0) {
            external->location = orw_intern(model, text, strlen(text));
        } else if (strcmp(key, "offset") == 0) {
            read_position(model->arena, tensor, key, text, &external->offset);
        } else if (strcmp(key, "length") == 0) {
            read_position(model->arena, tensor, key, text, &external->length);
        }
    }
    tensor->external = external;
    if (!tensor->fault) {
        orw_resolve_external(model, tensor);
    }
}

static orw_tensor *new_tensor(orw_model *model, const ProtobufCMessage *proto, const int64_t *dims, size_t rank,
                              const char *name)
{
    orw_tensor *tensor = ORW_NEW(model->arena, orw_tensor);
    tensor->rank = (int)rank;
    tensor->dims = orw_copy(model->arena, dims, rank * sizeof *dims);
    tensor->origin = orw_stub_of(proto).origin;
    name = orw_or_empty(name);
    *orw_map_slot_pointer(model->arena, &orw_source_of(model)->stored_names, tensor) =
        (void *)orw_intern(model, name, strlen(name));
    return tensor;
}

const orw_tensor *orw_read_tensor(orw_model *model, const Onnx__TensorProto *proto, bool is_initializer)
{
    orw_arena *arena = model->arena;
    orw_tensor *tensor = new_tensor(model, &proto->base, proto->dims, proto->n_dims, proto->name);
    tensor->name = is_initializer ? NULL : orw_strdup(arena, proto->name);
    tensor->dtype = proto->data_type;
    payload source = choose_payload(arena, tensor, proto);
    orw_span span = orw_stub_of(&proto->base).payload;
    if (proto->data_location == ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL) {
        if (source.field) {
            set_fault(arena, tensor,
                      orw_format(arena, "has values in both %s and a side file", field_name(source.field)));
        }
        read_external(model, tensor, proto);
    } else if (!tensor->fault && span.file) {
        tensor->span = span;
        tensor->varints = holds_varints(source.field);
    } else if (!tensor->fault) {
        store_payload(arena, tensor, source);
    }
    return tensor;
}

const orw_tensor *orw_read_sparse(orw_model *model, const Onnx__SparseTensorProto *proto, bool is_initializer)
{
    const Onnx__TensorProto *values = proto->values;
    orw_tensor *tensor = new_tensor(model, &proto->base, proto->dims, proto->n_dims, values ? values->name : NULL);
    if (values) {
        tensor->sparse_values = orw_read_tensor(model, values, is_initializer);
        tensor->name = tensor->sparse_values->name;
        tensor->dtype = values->data_type;
    } else {
        tensor->sparse_values = ORW_NEW(model->arena, orw_tensor);
        set_fault(model->arena, tensor, "is sparse but has no values");
    }
    tensor->sparse_indices = proto->indices ? orw_read_tensor(model, proto->indices, false) : NULL;
    return tensor;
}

static orw_type *read_shaped(orw_model *model, orw_type_kind kind, orw_dtype dtype, const Onnx__TensorShapeProto *shape)
{
    orw_type *type = orw_type_tensor(model->arena, dtype, shape ? (int)shape->n_dim : ORW_UNKNOWN);
    type->kind = kind;
    for (size_t i = 0; shape && i < shape->n_dim; i++) {
        const Onnx__TensorShapeProto__Dimension *dim = shape->dim[i];
        if (dim->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE) {
            type->dims[i].size = dim->dim_value;
        } else if (dim->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM && *dim->dim_param) {
            type->dims[i].symbol = orw_intern(model, dim->dim_param, strlen(dim->dim_param));
        }
    }
    return type;
}

const orw_type *orw_read_type(orw_model *model, const Onnx__TypeProto *proto)
{
    orw_arena *arena = model->arena;
    orw_type *type;
    switch (proto ? proto->value_case : ONNX__TYPE_PROTO__VALUE__NOT_SET) {
    case ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE:
        return read_shaped(model, ORW_TYPE_TENSOR, proto->tensor_type->elem_type, proto->tensor_type->shape);
    case ONNX__TYPE_PROTO__VALUE_SPARSE_TENSOR_TYPE:
        return read_shaped(model, ORW_TYPE_SPARSE, proto->sparse_tensor_type->elem_type,
                           proto->sparse_tensor_type->shape);
    case ONNX__TYPE_PROTO__VALUE_SEQUENCE_TYPE:
        return orw_type_wrap(arena, ORW_TYPE_SEQUENCE, orw_read_type(model, proto->sequence_type->elem_type));
    case ONNX__TYPE_PROTO__VALUE_OPTIONAL_TYPE:
        return orw_type_wrap(arena, ORW_TYPE_OPTIONAL, orw_read_type(model, proto->optional_type->elem_type));
    case ONNX__TYPE_PROTO__VALUE_MAP_TYPE:
        type = orw_type_wrap(arena, ORW_TYPE_MAP, orw_read_type(model, proto->map_type->value_type));
        type->dtype = proto->map_type->key_type;
        return type;
    case ONNX__TYPE_PROTO__VALUE_OPAQUE_TYPE:
        type = orw_type_wrap(arena, ORW_TYPE_OPAQUE, NULL);
        type->domain = orw_strdup(arena, orw_or_empty(proto->opaque_type->domain));
        type->name = orw_strdup(arena, orw_or_empty(proto->opaque_type->name));
        return type;
    default:
        return NULL;
    }
}

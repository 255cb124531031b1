/* Builds attributes from what protobuf-c unpacked. */
#include "io/reader.h"
#include "ir/names.h"

#include <string.h>

/* The set of the types whose field has a value. */
static uint32_t filled_types(const Onnx__AttributeProto *proto)
{
    const bool filled[ORW_ATTRIBUTE_TYPE_COUNT] = {
        [ORW_ATTRIBUTE_FLOAT] = proto->has_f,
        [ORW_ATTRIBUTE_INT] = proto->has_i,
        [ORW_ATTRIBUTE_STRING] = proto->has_s,
        [ORW_ATTRIBUTE_TENSOR] = proto->t,
        [ORW_ATTRIBUTE_GRAPH] = proto->g,
        [ORW_ATTRIBUTE_FLOATS] = proto->n_floats,
        [ORW_ATTRIBUTE_INTS] = proto->n_ints,
        [ORW_ATTRIBUTE_STRINGS] = proto->n_strings,
        [ORW_ATTRIBUTE_TENSORS] = proto->n_tensors,
        [ORW_ATTRIBUTE_GRAPHS] = proto->n_graphs,
        [ORW_ATTRIBUTE_SPARSE_TENSOR] = proto->sparse_tensor,
        [ORW_ATTRIBUTE_SPARSE_TENSORS] = proto->n_sparse_tensors,
        [ORW_ATTRIBUTE_TYPE] = proto->tp,
        [ORW_ATTRIBUTE_TYPES] = proto->n_type_protos,
    };
    uint32_t types = orw_stub_of(&proto->base).long_lists;
    for (size_t type = 0; type < ORW_COUNT(filled); type++) {
        if (filled[type]) {
            types |= ORW_BIT(type);
        }
    }
    return types;
}

static orw_attribute_type first_type(uint32_t types)
{
    if (types) {
        return (orw_attribute_type)__builtin_ctz(types);
    }
    return ORW_ATTRIBUTE_UNDEFINED;
}

static const char *find_fault(orw_arena *arena, const orw_attribute *attribute, const Onnx__AttributeProto *proto)
{
    const uint32_t needs_message = ORW_BIT(ORW_ATTRIBUTE_TENSOR) | ORW_BIT(ORW_ATTRIBUTE_GRAPH) |
                                   ORW_BIT(ORW_ATTRIBUTE_SPARSE_TENSOR) | ORW_BIT(ORW_ATTRIBUTE_TYPE);
    uint32_t filled = filled_types(proto);
    uint32_t stated = ORW_BIT(attribute->type);
    if (!proto->has_type ||
        (proto->type == ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__UNDEFINED && !attribute->reference)) {
        return "has no type";
    }
    if ((int)proto->type != (int)attribute->type) {
        return orw_format(arena, "has the unknown type %d", (int)proto->type);
    }
    if (attribute->reference) {
        return filled ? "has both a value and a reference" : NULL;
    }
    if (filled & ~stated) {
        return orw_format(arena, "is of type %s but has a value of type %s", orw_attribute_type_name(attribute->type),
                          orw_attribute_type_name(first_type(filled & ~stated)));
    }
    return !filled && (stated & needs_message) ? "has no value" : NULL;
}

static orw_graph *read_subgraph(orw_reader *reader, orw_graph *outer, const Onnx__GraphProto *proto)
{
    orw_graph *graph = orw_graph_new(outer, "");
    orw_read_graph(reader, graph, orw_stub_of(&proto->base).origin);
    return graph;
}

static void read_messages(orw_reader *reader, orw_graph *graph, orw_attribute *attribute,
                          const Onnx__AttributeProto *proto)
{
    orw_model *model = reader->model;
    size_t count;
    if (attribute->type == ORW_ATTRIBUTE_GRAPHS) {
        orw_graph **graphs = ORW_ARRAY(model->arena, orw_graph *, proto->n_graphs);
        count = proto->n_graphs;
        for (size_t i = 0; i < count; i++) {
            graphs[i] = read_subgraph(reader, graph, proto->graphs[i]);
        }
        attribute->graphs = graphs;
    } else if (attribute->type == ORW_ATTRIBUTE_TYPES) {
        const orw_type **types = ORW_ARRAY(model->arena, const orw_type *, proto->n_type_protos);
        count = proto->n_type_protos;
        for (size_t i = 0; i < count; i++) {
            types[i] = orw_read_type(model, proto->type_protos[i]);
        }
        attribute->value_types = types;
    } else {
        bool dense = attribute->type == ORW_ATTRIBUTE_TENSORS;
        count = dense ? proto->n_tensors : proto->n_sparse_tensors;
        const orw_tensor **tensors = ORW_ARRAY(model->arena, const orw_tensor *, count);
        for (size_t i = 0; i < count; i++) {
            tensors[i] = dense ? orw_read_tensor(model, proto->tensors[i], false)
                               : orw_read_sparse(model, proto->sparse_tensors[i], false);
        }
        attribute->tensors = tensors;
    }
    attribute->count = (uint32_t)count;
}

static void read_value(orw_reader *reader, orw_graph *graph, orw_attribute *attribute,
                       const Onnx__AttributeProto *proto)
{
    orw_model *model = reader->model;
    switch (attribute->type) {
    case ORW_ATTRIBUTE_FLOAT:
        attribute->f = proto->f;
        break;
    case ORW_ATTRIBUTE_INT:
        attribute->i = proto->i;
        break;
    case ORW_ATTRIBUTE_STRING:
        attribute->s = (orw_bytes){orw_strndup(model->arena, (const char *)proto->s.data, proto->s.len), proto->s.len};
        break;
    case ORW_ATTRIBUTE_TENSOR:
        attribute->tensor = proto->t ? orw_read_tensor(model, proto->t, false) : NULL;
        break;
    case ORW_ATTRIBUTE_SPARSE_TENSOR:
        attribute->tensor = proto->sparse_tensor ? orw_read_sparse(model, proto->sparse_tensor, false) : NULL;
        break;
    case ORW_ATTRIBUTE_GRAPH:
        attribute->graph = proto->g ? read_subgraph(reader, graph, proto->g) : NULL;
        break;
    case ORW_ATTRIBUTE_TYPE:
        attribute->value_type = orw_read_type(model, proto->tp);
        break;
    case ORW_ATTRIBUTE_FLOATS:
        attribute->count = (uint32_t)proto->n_floats;
        attribute->floats = orw_copy(model->arena, proto->floats, proto->n_floats * sizeof(float));
        break;
    case ORW_ATTRIBUTE_INTS:
        attribute->count = (uint32_t)proto->n_ints;
        attribute->ints = orw_copy(model->arena, proto->ints, proto->n_ints * sizeof(int64_t));
        break;
    case ORW_ATTRIBUTE_STRINGS:
        attribute->count = (uint32_t)proto->n_strings;
        attribute->strings = orw_read_strings(model->arena, proto->strings, proto->n_strings);
        break;
    default:
        read_messages(reader, graph, attribute, proto);
    }
}

orw_attribute orw_read_attribute(orw_reader *reader, orw_graph *graph, const Onnx__AttributeProto *proto)
{
    orw_model *model = reader->model;
    const char *name = orw_or_empty(proto->name);
    const char *reference = orw_or_empty(proto->ref_attr_name);
    orw_attribute_type stated = (orw_attribute_type)proto->type;
    orw_attribute attribute;
    memset(&attribute, 0, sizeof attribute);
    attribute.name = orw_intern(model, name, strlen(name));
    attribute.reference = *reference ? orw_intern(model, reference, strlen(reference)) : NULL;
    attribute.type = orw_attribute_field(stated) ? stated : first_type(filled_types(proto));
    attribute.fault = find_fault(model->arena, &attribute, proto);
    attribute.origin = orw_stub_of(&proto->base).origin;
    if (attribute.reference || attribute.type == ORW_ATTRIBUTE_UNDEFINED) {
        return attribute;
    }
    if (orw_stub_of(&proto->base).long_lists & ORW_BIT(attribute.type)) {
        orw_read_long_list(reader, &attribute);
    } else {
        read_value(reader, graph, &attribute, proto);
    }
    return attribute;
}

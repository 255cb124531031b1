/* Comparing, copying and converting attributes. */
#include "ir/attribute.h"

#include <string.h>

const char *orw_attribute_type_name(orw_attribute_type type)
{
    static const char *const names[ORW_ATTRIBUTE_TYPE_COUNT] = {
        "undefined", "float",   "int",    "string",        "tensor",         "graph",      "floats",      "ints",
        "strings",   "tensors", "graphs", "sparse_tensor", "sparse_tensors", "type_proto", "type_protos",
    };
    return names[(unsigned)type < ORW_ATTRIBUTE_TYPE_COUNT ? type : ORW_ATTRIBUTE_UNDEFINED];
}

size_t orw_attribute_tensors(const orw_attribute *attribute, const orw_tensor *const **out)
{
    if (attribute->type == ORW_ATTRIBUTE_TENSORS || attribute->type == ORW_ATTRIBUTE_SPARSE_TENSORS) {
        *out = attribute->tensors;
        return attribute->count;
    }
    *out = &attribute->tensor;
    return (attribute->type == ORW_ATTRIBUTE_TENSOR || attribute->type == ORW_ATTRIBUTE_SPARSE_TENSOR) &&
           attribute->tensor;
}

const orw_tensor *orw_attribute_tensor(orw_arena *arena, const orw_attribute *attribute)
{
    switch (attribute->reference ? ORW_ATTRIBUTE_UNDEFINED : attribute->type) {
    case ORW_ATTRIBUTE_FLOAT:
        return orw_tensor_scalar(arena, ORW_FLOAT, &attribute->f);
    case ORW_ATTRIBUTE_INT:
        return orw_tensor_scalar(arena, ORW_INT64, &attribute->i);
    case ORW_ATTRIBUTE_STRING:
        return orw_tensor_scalar(arena, ORW_STRING, &attribute->s);
    case ORW_ATTRIBUTE_FLOATS:
        return orw_tensor_vector(arena, ORW_FLOAT, attribute->count, attribute->floats);
    case ORW_ATTRIBUTE_INTS:
        return orw_tensor_vector(arena, ORW_INT64, attribute->count, attribute->ints);
    case ORW_ATTRIBUTE_STRINGS:
        return orw_tensor_vector(arena, ORW_STRING, attribute->count, attribute->strings);
    case ORW_ATTRIBUTE_TENSOR:
        return attribute->tensor;
    default:
        return NULL;
    }
}

bool orw_attribute_equal(orw_arena *arena, const orw_attribute *a, const orw_attribute *b)
{
    if (a->type != b->type || a->reference || b->reference) {
        return a->type == b->type && a->reference && b->reference && strcmp(a->reference, b->reference) == 0;
    }
    if (a->type == ORW_ATTRIBUTE_TYPE) {
        return orw_type_equal(a->value_type, b->value_type);
    }
    const orw_tensor *left = orw_attribute_tensor(arena, a);
    const orw_tensor *right = orw_attribute_tensor(arena, b);
    if (left && right) {
        return orw_tensor_equal(arena, left, right);
    }
    return a->count == b->count && a->graphs == b->graphs;
}

static void copy_list(orw_arena *arena, orw_attribute *copy)
{
    if (copy->type == ORW_ATTRIBUTE_STRINGS) {
        copy->strings = orw_tensor_copy(arena, orw_attribute_tensor(arena, copy))->data;
    } else if (copy->type == ORW_ATTRIBUTE_TENSORS || copy->type == ORW_ATTRIBUTE_SPARSE_TENSORS) {
        const orw_tensor **tensors = ORW_ARRAY(arena, const orw_tensor *, copy->count);
        for (size_t i = 0; i < copy->count; i++) {
            tensors[i] = orw_tensor_copy(arena, copy->tensors[i]);
        }
        copy->tensors = tensors;
    } else if (copy->type == ORW_ATTRIBUTE_TYPES) {
        const orw_type **types = ORW_ARRAY(arena, const orw_type *, copy->count);
        for (size_t i = 0; i < copy->count; i++) {
            types[i] = orw_type_copy(arena, copy->value_types[i]);
        }
        copy->value_types = types;
    } else if (copy->type == ORW_ATTRIBUTE_FLOATS) {
        copy->floats = orw_copy(arena, copy->floats, copy->count * sizeof *copy->floats);
    } else if (copy->type == ORW_ATTRIBUTE_INTS) {
        copy->ints = orw_copy(arena, copy->ints, copy->count * sizeof *copy->ints);
    } else if (copy->type == ORW_ATTRIBUTE_GRAPHS) {
        copy->graphs = orw_copy(arena, copy->graphs, copy->count * sizeof(struct orw_graph *));
    }
}

orw_attribute orw_attribute_copy(orw_arena *arena, const orw_attribute *attribute)
{
    orw_attribute copy = *attribute;
    copy.name = orw_strdup(arena, copy.name);
    copy.reference = orw_strdup(arena, copy.reference);
    if (copy.reference) {
        return copy;
    }
    if (copy.type == ORW_ATTRIBUTE_STRING) {
        copy.s.data = orw_strndup(arena, copy.s.data, copy.s.size);
    } else if (copy.type == ORW_ATTRIBUTE_TENSOR || copy.type == ORW_ATTRIBUTE_SPARSE_TENSOR) {
        copy.tensor = orw_tensor_copy(arena, copy.tensor);
    } else if (copy.type == ORW_ATTRIBUTE_TYPE) {
        copy.value_type = orw_type_copy(arena, copy.value_type);
    } else {
        copy_list(arena, &copy);
    }
    return copy;
}

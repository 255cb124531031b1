/* Attributes of nodes, and their defaults in functions and in the operator table. */
#ifndef ORW_IR_ATTRIBUTE_H
#define ORW_IR_ATTRIBUTE_H

#include "ir/tensor.h"

struct orw_graph;

/* The numbers of AttributeProto.AttributeType. */
typedef enum orw_attribute_type {
    ORW_ATTRIBUTE_UNDEFINED = 0,
    ORW_ATTRIBUTE_FLOAT = 1,
    ORW_ATTRIBUTE_INT = 2,
    ORW_ATTRIBUTE_STRING = 3,
    ORW_ATTRIBUTE_TENSOR = 4,
    ORW_ATTRIBUTE_GRAPH = 5,
    ORW_ATTRIBUTE_FLOATS = 6,
    ORW_ATTRIBUTE_INTS = 7,
    ORW_ATTRIBUTE_STRINGS = 8,
    ORW_ATTRIBUTE_TENSORS = 9,
    ORW_ATTRIBUTE_GRAPHS = 10,
    ORW_ATTRIBUTE_SPARSE_TENSOR = 11,
    ORW_ATTRIBUTE_SPARSE_TENSORS = 12,
    ORW_ATTRIBUTE_TYPE = 13,
    ORW_ATTRIBUTE_TYPES = 14,
    ORW_ATTRIBUTE_TYPE_COUNT
} orw_attribute_type;

typedef struct orw_attribute {
    const char *name;
    const char *reference; /* the enclosing function's attribute that gives the value, or NULL */
    orw_attribute_type type;
    uint32_t count; /* of a list */
    /* Zeroed for a reference. A tensor, graph or type may be NULL in an invalid model. Strings end in a NUL. */
    union {
        float f;
        int64_t i;
        orw_bytes s;
        const orw_tensor *tensor; /* dense or sparse */
        struct orw_graph *graph;
        const orw_type *value_type;
        const float *floats;
        const int64_t *ints;
        const orw_bytes *strings;
        const orw_tensor *const *tensors;
        struct orw_graph *const *graphs;
        const orw_type *const *value_types;
    };
    const char *fault; /* how the file's attribute is malformed, for `check`, or NULL */
    orw_origin origin;
} orw_attribute;

/* As in the text syntax: "ints", "type_proto". */
const char *orw_attribute_type_name(orw_attribute_type type);

/* The graphs, and the tensors, that an attribute holds: none, one or a list. Each returns their number. */
static inline size_t orw_attribute_graphs(const orw_attribute *attribute, struct orw_graph *const **out)
{
    if (attribute->type == ORW_ATTRIBUTE_GRAPHS) {
        *out = attribute->graphs;
        return attribute->count;
    }
    *out = &attribute->graph;
    return attribute->type == ORW_ATTRIBUTE_GRAPH && attribute->graph;
}

size_t orw_attribute_tensors(const orw_attribute *attribute, const orw_tensor *const **out);

/* Compares types and values, not names. Graphs are equal only to themselves. */
bool orw_attribute_equal(orw_arena *arena, const orw_attribute *a, const orw_attribute *b);
/* A deep copy, except that graphs are shared. */
orw_attribute orw_attribute_copy(orw_arena *arena, const orw_attribute *attribute);
/* A number, string, list of those or tensor as a tensor. NULL for anything else, and for a reference. */
const orw_tensor *orw_attribute_tensor(orw_arena *arena, const orw_attribute *attribute);

#endif

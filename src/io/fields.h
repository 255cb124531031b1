/* The numbers of the fields of onnx.proto that we walk or write ourselves. */
#ifndef ORW_IO_FIELDS_H
#define ORW_IO_FIELDS_H

#include "ir/attribute.h"

/* For sets of fields. Every field that ONNX defines has a number below ORW_FIELD_LIMIT. */
#define ORW_BIT(number) (UINT32_C(1) << (number))
enum {
    ORW_FIELD_LIMIT = 32
};

enum {
    MODEL_IR_VERSION = 1,
    MODEL_PRODUCER_NAME = 2,
    MODEL_PRODUCER_VERSION = 3,
    MODEL_DOMAIN = 4,
    MODEL_VERSION = 5,
    MODEL_DOC = 6,
    MODEL_GRAPH = 7,
    MODEL_IMPORT = 8,
    MODEL_METADATA = 14,
    MODEL_TRAINING = 20,
    MODEL_FUNCTION = 25,
    MODEL_CONFIGURATION = 26
};

enum {
    FUNCTION_NAME = 1,
    FUNCTION_INPUT = 4,
    FUNCTION_OUTPUT = 5,
    FUNCTION_ATTRIBUTE = 6,
    FUNCTION_NODE = 7,
    FUNCTION_DOC = 8,
    FUNCTION_IMPORT = 9,
    FUNCTION_DOMAIN = 10,
    FUNCTION_DEFAULT = 11,
    FUNCTION_INFO = 12,
    FUNCTION_OVERLOAD = 13,
    FUNCTION_METADATA = 14
};

enum {
    GRAPH_NODE = 1,
    GRAPH_NAME = 2,
    GRAPH_INITIALIZER = 5,
    GRAPH_DOC = 10,
    GRAPH_INPUT = 11,
    GRAPH_OUTPUT = 12,
    GRAPH_INFO = 13,
    GRAPH_QUANTIZATION = 14,
    GRAPH_SPARSE_INITIALIZER = 15,
    GRAPH_METADATA = 16
};

enum {
    NODE_INPUT = 1,
    NODE_OUTPUT = 2,
    NODE_NAME = 3,
    NODE_OP_TYPE = 4,
    NODE_ATTRIBUTE = 5,
    NODE_DOC = 6,
    NODE_DOMAIN = 7,
    NODE_OVERLOAD = 8,
    NODE_METADATA = 9,
    NODE_DEVICES = 10
};

enum {
    ATTRIBUTE_NAME = 1,
    ATTRIBUTE_DOC = 13,
    ATTRIBUTE_TYPE = 20,
    ATTRIBUTE_REFERENCE = 21
};

enum {
    TENSOR_DIMS = 1,
    TENSOR_DTYPE = 2,
    TENSOR_FLOATS = 4,
    TENSOR_INT32S = 5,
    TENSOR_STRINGS = 6,
    TENSOR_INT64S = 7,
    TENSOR_NAME = 8,
    TENSOR_RAW = 9,
    TENSOR_DOUBLES = 10,
    TENSOR_UINT64S = 11,
    TENSOR_DOC = 12,
    TENSOR_EXTERNAL = 13,
    TENSOR_LOCATION = 14,
    TENSOR_METADATA = 16
};

#define TENSOR_PAYLOADS \
    (ORW_BIT(TENSOR_FLOATS) | ORW_BIT(TENSOR_INT32S) | ORW_BIT(TENSOR_STRINGS) | ORW_BIT(TENSOR_INT64S) | \
     ORW_BIT(TENSOR_RAW) | ORW_BIT(TENSOR_DOUBLES) | ORW_BIT(TENSOR_UINT64S))

enum {
    SPARSE_VALUES = 1,
    SPARSE_INDICES = 2,
    SPARSE_DIMS = 3
};

enum {
    INFO_NAME = 1,
    INFO_TYPE = 2,
    INFO_DOC = 3,
    INFO_METADATA = 4
};

enum {
    TYPE_TENSOR = 1,
    TYPE_SEQUENCE = 4,
    TYPE_MAP = 5,
    TYPE_OPAQUE = 7,
    TYPE_SPARSE = 8,
    TYPE_OPTIONAL = 9
};

/* Of the messages with two fields: an import, a property, a dimension and the kinds of type. */
enum {
    PAIR_FIRST = 1,
    PAIR_SECOND = 2
};

#define PAIR_FIELDS (ORW_BIT(PAIR_FIRST) | ORW_BIT(PAIR_SECOND))

/* The field that holds the value of an attribute of this type, or 0. */
uint32_t orw_attribute_field(orw_attribute_type type);
/* The field, other than raw_data, that holds the elements of a tensor of this type, or 0. */
uint32_t orw_tensor_field(orw_dtype dtype);

#endif

/* What the parts of the reader share.
 *
 * Models, functions and graphs are split into items by the wire walker. Each item is stripped of what is large or
 * nested, unpacked by protobuf-c, and built into the IR. After the first problem every walk ends at once. */
#ifndef ORW_IO_READER_H
#define ORW_IO_READER_H

#include "io/fields.h"
#include "io/wire.h"
#include "ir/model.h"
#include "onnx.pb-c.h"

typedef enum orw_read_problem {
    ORW_READ_SOUND,
    ORW_READ_TRUNCATED,
    ORW_READ_DAMAGED,
    ORW_READ_REPEATED,
    ORW_READ_TOO_DEEP
} orw_read_problem;

typedef struct orw_reader {
    orw_model *model;
    orw_arena *arena;   /* lasts for the reading */
    orw_arena *scratch; /* holds the item at hand */
    orw_pages *pages;
    orw_buffer item;
    int graph_depth, type_depth;
    bool pinning; /* within a part whose mentions of values we cannot edit */
    orw_map pins; /* every string of such parts */
    orw_read_problem problem;
    uint64_t problem_offset;
    const char *problem_subject; /* the name of a message or a field */
} orw_reader;

/* Keeps the first problem only. */
void orw_reader_fail(orw_reader *reader, orw_read_problem problem, uint64_t offset, const char *subject);
/* Counts a level in `*depth`, which the caller takes back, and says whether it is within the limit. */
bool orw_reader_descend(orw_reader *reader, int *depth, orw_origin place, const char *subject);

typedef struct orw_walk {
    orw_reader *reader;
    const ProtobufCMessageDescriptor *message;
    orw_wire_reader cursor;
    uint32_t seen;
    orw_field field;
    const ProtobufCFieldDescriptor *descriptor; /* of `field` */
} orw_walk;

orw_walk orw_walk_over(orw_reader *reader, const ProtobufCMessageDescriptor *message, orw_origin place);
/* Moves to the next field that the IR may hold. The others are checked and passed over. */
bool orw_walk_next(orw_walk *walk);
/* The string at hand, valid until the next call of the reader. */
const char *orw_walk_text(orw_walk *walk);
/* The message at hand, stripped and unpacked into the scratch arena, or NULL after a problem. */
void *orw_walk_unpack(orw_walk *walk);

/* If the node at hand is plain, adds it to the graph at a fraction of that cost, and returns true. It may take some
 * that follow too, and move the walk past them. */
bool orw_read_plain_nodes(orw_walk *walk, orw_graph *graph);

/* What stripping leaves in an attribute, a tensor or a graph, which is otherwise empty. */
typedef struct orw_stub {
    orw_origin origin;
    orw_span payload; /* of a large tensor */
    uint32_t payload_field;
    uint32_t long_lists; /* the types of the lists that were left out of a large attribute, as a set */
} orw_stub;

orw_stub orw_stub_of(const ProtobufCMessage *message);

static inline const char *orw_or_empty(const char *text)
{
    return text ? text : "";
}

/* Each builds in the model's arena. */
void orw_read_graph(orw_reader *reader, orw_graph *graph, orw_origin place);
orw_attribute orw_read_attribute(orw_reader *reader, orw_graph *graph, const Onnx__AttributeProto *proto);
/* Reads the list that stripping left out. The attribute has its type and origin. */
void orw_read_long_list(orw_reader *reader, orw_attribute *attribute);
const orw_type *orw_read_type(orw_model *model, const Onnx__TypeProto *proto);
/* An initializer is stored under its name but does not hold it. */
const orw_tensor *orw_read_tensor(orw_model *model, const Onnx__TensorProto *proto, bool is_initializer);
const orw_tensor *orw_read_sparse(orw_model *model, const Onnx__SparseTensorProto *proto, bool is_initializer);
const orw_bytes *orw_read_strings(orw_arena *arena, const ProtobufCBinaryData *strings, size_t count);
void orw_read_model(orw_reader *reader, orw_origin place);

#endif

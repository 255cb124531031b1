/* The operator table: every version of every standard operator. */
#ifndef ORW_SCHEMA_SCHEMA_H
#define ORW_SCHEMA_SCHEMA_H

#include "ir/model.h"

/* The types that a type variable allows. Each mask has a bit for each element type. */
typedef struct orw_type_set {
    uint64_t tensors, sequences, optional_tensors, optional_sequences;
    bool maps; /* some maps, or sequences of maps */
} orw_type_set;

typedef enum orw_arity {
    ORW_SINGLE,
    ORW_OPTIONAL,
    ORW_VARIADIC
} orw_arity;

/* A formal input or output. */
typedef struct orw_formal {
    const char *name;
    orw_arity arity;
    uint8_t variable; /* an index into the schema's `types` */
    bool is_tied;     /* all values of tied formals with one variable have one type */
} orw_formal;

typedef struct orw_attribute_spec {
    orw_attribute value; /* its name, its type and its default */
    bool is_required, has_default;
} orw_attribute_spec;

typedef struct orw_schema {
    const struct orw_operator *op;
    const orw_formal *inputs, *outputs;
    const orw_attribute_spec *attributes;
    const orw_type_set *types;
    int32_t since;
    uint32_t min_inputs, max_inputs, min_outputs, max_outputs;
    uint8_t input_count, output_count, attribute_count, type_count;
    bool is_deprecated; /* from `since` on, the operator is gone */
} orw_schema;

typedef struct orw_operator {
    const char *domain, *name;
    const orw_schema *versions; /* oldest first */
    size_t version_count;
} orw_operator;

enum {
    ORW_MAX_OPERATORS = 320
};

/* All operators, sorted by domain and name. A pointer's offset into this array may index a table. */
const orw_operator *orw_operators(size_t *count);
/* Each gives NULL if there is none. */
const orw_operator *orw_operator_find(const char *domain, const char *name);
const orw_operator *orw_node_operator(const orw_node *node);
const orw_schema *orw_schema_at(const orw_operator *op, int64_t opset);
/* The version that the node's opset selects. NULL too for a call of a local function. */
const orw_schema *orw_node_schema(const orw_node *node);
/* The newest version that is not deprecated. */
const orw_schema *orw_schema_newest(const orw_operator *op);
/* The name in the domain that is nearest to a mistyped one, or NULL. */
const char *orw_operator_nearest(const char *domain, const char *name);

/* The formal for an actual position, which for a variadic tail is the last. NULL past the end. */
const orw_formal *orw_schema_input(const orw_schema *schema, size_t index);
const orw_formal *orw_schema_output(const orw_schema *schema, size_t index);
/* The position of the formal input with this name, or -1. Accepts a NULL schema. */
int orw_schema_input_named(const orw_schema *schema, const char *name);
const orw_attribute_spec *orw_schema_attribute(const orw_schema *schema, const char *name);
/* The node's attribute, or else the table's default, or else NULL. Accepts a NULL schema. */
const orw_attribute *orw_attribute_or_default(const orw_node *node, const orw_schema *schema, const char *name);

/* False only if what is known of the type rules it out. */
bool orw_type_set_allows(const orw_type_set *set, const orw_type *type);
/* The element type, if the set is a single tensor type; otherwise ORW_UNDEFINED. */
orw_dtype orw_type_set_only(const orw_type_set *set);

/* The newest opset of a standard domain, and 0 for any other domain. */
int64_t orw_newest_opset(const char *domain);
int64_t orw_newest_ir_version(void);
/* The IR version of the release that brought this ai.onnx opset. */
int64_t orw_opset_ir_version(int64_t opset);
/* The onnx release that the table comes from. */
const char *orw_onnx_release(void);

#endif

/* Looking things up in the generated operator table. */
#include "schema/schema.h"

#include "base/suggest.h"

#include <string.h>

typedef struct known_domain {
    const char *name;
    int64_t newest;
} known_domain;

#include "schema/operators.inc"

_Static_assert(ORW_COUNT(operators) <= ORW_MAX_OPERATORS, "raise ORW_MAX_OPERATORS");

const orw_operator *orw_operators(size_t *count)
{
    *count = ORW_COUNT(operators);
    return operators;
}

const orw_operator *orw_operator_find(const char *domain, const char *name)
{
    size_t slot = 0;
    for (const char *letter = name; *letter; letter++) {
        slot = slot * 31 + (unsigned char)*letter;
    }
    for (; name_index[slot % INDEX_SIZE]; slot++) {
        const orw_operator *op = &operators[name_index[slot % INDEX_SIZE] - 1];
        if (strcmp(op->name, name) == 0 && *op->domain == *domain && (!*domain || strcmp(op->domain, domain) == 0)) {
            return op;
        }
    }
    return NULL;
}

const orw_schema *orw_schema_at(const orw_operator *op, int64_t opset)
{
    for (size_t i = op ? op->version_count : 0; i-- > 0;) {
        if (op->versions[i].since <= opset) {
            return &op->versions[i];
        }
    }
    return NULL;
}

/* Every pass asks for every node's, so the node remembers it. */
const orw_operator *orw_node_operator(const orw_node *node)
{
    if (node->known_operator) {
        return &operators[node->known_operator - 1];
    }
    const orw_operator *op = orw_operator_find(node->domain, node->op_type);
    ((orw_node *)node)->known_operator = op ? (uint16_t)(op - operators + 1) : 0;
    return op;
}

const orw_schema *orw_node_schema(const orw_node *node)
{
    const orw_operator *op = orw_node_operator(node);
    if (op && !orw_node_callee(node)) {
        return orw_schema_at(op, orw_node_opset(node));
    }
    return NULL;
}

const orw_schema *orw_schema_newest(const orw_operator *op)
{
    size_t i = op->version_count - 1;
    while (i > 0 && op->versions[i].is_deprecated) {
        i--;
    }
    return &op->versions[i];
}

const char *orw_operator_nearest(const char *domain, const char *name)
{
    orw_nearest nearest = {.typed = name};
    for (size_t i = 0; i < ORW_COUNT(operators); i++) {
        if (strcmp(operators[i].domain, domain) == 0) {
            orw_nearest_offer(&nearest, operators[i].name);
        }
    }
    return nearest.best;
}

static const orw_formal *formal_at(const orw_formal *formals, size_t count, size_t index)
{
    if (index < count) {
        return &formals[index];
    }
    if (count > 0 && formals[count - 1].arity == ORW_VARIADIC) {
        return &formals[count - 1];
    }
    return NULL;
}

const orw_formal *orw_schema_input(const orw_schema *schema, size_t index)
{
    return formal_at(schema->inputs, schema->input_count, index);
}

const orw_formal *orw_schema_output(const orw_schema *schema, size_t index)
{
    return formal_at(schema->outputs, schema->output_count, index);
}

int orw_schema_input_named(const orw_schema *schema, const char *name)
{
    for (int i = 0; schema && i < schema->input_count; i++) {
        if (*schema->inputs[i].name == *name && strcmp(schema->inputs[i].name, name) == 0) {
            return i;
        }
    }
    return -1;
}

const orw_attribute_spec *orw_schema_attribute(const orw_schema *schema, const char *name)
{
    for (size_t i = 0; i < schema->attribute_count; i++) {
        const char *known = schema->attributes[i].value.name;
        if (*known == *name && strcmp(known, name) == 0) {
            return &schema->attributes[i];
        }
    }
    return NULL;
}

const orw_attribute *orw_attribute_or_default(const orw_node *node, const orw_schema *schema, const char *name)
{
    const orw_attribute *given = orw_node_attribute(node, name);
    const orw_attribute_spec *spec = given || !schema ? NULL : orw_schema_attribute(schema, name);
    if (spec && spec->has_default) {
        return &spec->value;
    }
    return given;
}

static bool mask_allows(uint64_t mask, const orw_type *tensor)
{
    if (!tensor || tensor->dtype <= ORW_UNDEFINED || tensor->dtype >= ORW_DTYPE_COUNT) {
        return mask != 0;
    }
    return tensor->kind == ORW_TYPE_TENSOR && (mask >> tensor->dtype & 1);
}

bool orw_type_set_allows(const orw_type_set *set, const orw_type *type)
{
    if (!type) {
        return true;
    }
    const orw_type *element = type->element;
    switch (type->kind) {
    case ORW_TYPE_TENSOR:
        return mask_allows(set->tensors, type);
    case ORW_TYPE_SEQUENCE:
        return (set->maps && (!element || element->kind == ORW_TYPE_MAP)) || mask_allows(set->sequences, element);
    case ORW_TYPE_OPTIONAL:
        if (element && element->kind == ORW_TYPE_SEQUENCE) {
            return mask_allows(set->optional_sequences, element->element);
        }
        return mask_allows(set->optional_tensors, element);
    case ORW_TYPE_MAP:
        return set->maps;
    default:
        return false;
    }
}

orw_dtype orw_type_set_only(const orw_type_set *set)
{
    bool others = set->sequences || set->optional_tensors || set->optional_sequences || set->maps;
    if (!others && set->tensors && !(set->tensors & (set->tensors - 1))) {
        return __builtin_ctzll(set->tensors);
    }
    return ORW_UNDEFINED;
}

int64_t orw_newest_opset(const char *domain)
{
    for (size_t i = 0; i < ORW_COUNT(domains); i++) {
        if (strcmp(domains[i].name, domain) == 0) {
            return domains[i].newest;
        }
    }
    return 0;
}

int64_t orw_newest_ir_version(void)
{
    return NEWEST_IR_VERSION;
}

int64_t orw_opset_ir_version(int64_t opset)
{
    if ((uint64_t)opset < ORW_COUNT(opset_ir_versions)) {
        return opset_ir_versions[opset];
    }
    return NEWEST_IR_VERSION;
}

const char *orw_onnx_release(void)
{
    return ONNX_RELEASE;
}

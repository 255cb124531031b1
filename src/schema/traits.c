/* The hand-kept part of the operator table. */
#include "schema/traits.h"

#include <stdlib.h>
#include <string.h>

enum {
    SYMMETRIC = ORW_COMMUTES | ORW_ELEMENTWISE
};

typedef struct row {
    const char *name;
    unsigned traits;
} row;

/* Sorted by name. */
static const row rows[] = {
    {"Add", SYMMETRIC},
    {"And", SYMMETRIC},
    {"Bernoulli", ORW_RANDOM},
    {"BitShift", ORW_ELEMENTWISE},
    {"BitwiseAnd", SYMMETRIC},
    {"BitwiseOr", SYMMETRIC},
    {"BitwiseXor", SYMMETRIC},
    {"DequantizeLinear", ORW_QUANTIZES},
    {"DequantizePacked", ORW_QUANTIZES},
    {"Div", ORW_ELEMENTWISE},
    {"Dropout", ORW_RANDOM},
    {"DynamicQuantizeLinear", ORW_QUANTIZES},
    {"Equal", SYMMETRIC},
    {"Greater", ORW_ELEMENTWISE},
    {"GreaterOrEqual", ORW_ELEMENTWISE},
    {"Less", ORW_ELEMENTWISE},
    {"LessOrEqual", ORW_ELEMENTWISE},
    {"Max", SYMMETRIC},
    {"Mean", SYMMETRIC},
    {"Min", SYMMETRIC},
    {"Mod", ORW_ELEMENTWISE},
    {"Mul", SYMMETRIC},
    {"Multinomial", ORW_RANDOM},
    {"Or", SYMMETRIC},
    {"Pow", ORW_ELEMENTWISE},
    {"QuantizeLinear", ORW_QUANTIZES},
    {"RandomNormal", ORW_RANDOM},
    {"RandomNormalLike", ORW_RANDOM},
    {"RandomUniform", ORW_RANDOM},
    {"RandomUniformLike", ORW_RANDOM},
    {"Sub", ORW_ELEMENTWISE},
    {"Sum", SYMMETRIC},
    {"Where", ORW_ELEMENTWISE},
    {"Xor", SYMMETRIC},
};

/* Lists whose default is one number repeated for each axis, in every operator that has them as optional. */
static const struct {
    const char *name;
    int64_t each;
} uniform_defaults[] = {
    {"strides", 1},
    {"dilations", 1},
    {"pads", 0},
    {"output_padding", 0},
    {"scan_input_axes", 0},
    {"scan_input_directions", 0},
    {"scan_output_axes", 0},
    {"scan_output_directions", 0},
};

static int compare_row(const void *name, const void *entry)
{
    return strcmp(name, ((const row *)entry)->name);
}

bool orw_operator_is(const orw_operator *op, orw_trait trait)
{
    const row *found = op && !*op->domain ? bsearch(op->name, rows, ORW_COUNT(rows), sizeof(row), compare_row) : NULL;
    return found && (found->traits & trait);
}

static bool is_uniform_default(const orw_attribute *attribute)
{
    for (size_t i = 0; i < ORW_COUNT(uniform_defaults); i++) {
        if (strcmp(uniform_defaults[i].name, attribute->name) == 0) {
            size_t same = 0;
            while (same < attribute->count && attribute->ints[same] == uniform_defaults[i].each) {
                same++;
            }
            return same == attribute->count;
        }
    }
    return false;
}

bool orw_attribute_is_default(orw_arena *arena, const orw_schema *schema, const orw_attribute *attribute)
{
    const orw_attribute_spec *spec = schema ? orw_schema_attribute(schema, attribute->name) : NULL;
    if (!spec || spec->is_required || attribute->reference) {
        return false;
    }
    if (spec->has_default) {
        return orw_attribute_equal(arena, &spec->value, attribute);
    }
    return attribute->type == ORW_ATTRIBUTE_INTS && is_uniform_default(attribute);
}

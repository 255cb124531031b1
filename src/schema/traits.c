/* The defaults of attributes that the specification gives only in prose. */
#include "schema/traits.h"

#include <string.h>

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

static const int64_t *uniform_default(const char *name)
{
    for (size_t i = 0; i < ORW_COUNT(uniform_defaults); i++) {
        if (strcmp(uniform_defaults[i].name, name) == 0) {
            return &uniform_defaults[i].each;
        }
    }
    return NULL;
}

static bool is_implied(const orw_attribute *attribute)
{
    const int64_t *each = uniform_default(attribute->name);
    size_t same = 0;
    while (each && same < attribute->count && attribute->ints[same] == *each) {
        same++;
    }
    /* Where kernel_shape is optional, it can only repeat the shape of the weights. */
    if (each) {
        return same == attribute->count;
    }
    return strcmp(attribute->name, "kernel_shape") == 0;
}

bool orw_implied_default(orw_progression *out, const orw_schema *schema, const char *name, int rank, bool pads_itself)
{
    const int64_t *each = uniform_default(name);
    bool is_pads = strcmp(name, "pads") == 0;
    if (each && rank > 2 && orw_schema_attribute(schema, "kernel_shape") && !(is_pads && pads_itself)) {
        *out = (orw_progression){*each, 0, (int64_t)(rank - 2) * (is_pads ? 2 : 1)};
        return true;
    }
    *out = (orw_progression){rank - 1, -1, rank};
    return rank >= 0 && strcmp(name, "perm") == 0;
}

bool orw_attribute_is_default(orw_arena *arena, const orw_schema *schema, const orw_attribute *attribute)
{
    const orw_attribute_spec *spec = NULL;
    if (schema) {
        spec = orw_schema_attribute(schema, attribute->name);
    }
    if (!spec || spec->is_required || attribute->reference) {
        return false;
    }
    if (spec->has_default) {
        return orw_attribute_equal(arena, &spec->value, attribute);
    }
    return attribute->type == ORW_ATTRIBUTE_INTS && is_implied(attribute);
}

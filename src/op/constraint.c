/* The constraints that several families share, and what the others are built from. */
#include "op/constraint.h"

#include "ir/constant.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_INDICES = 128 /* that are read; a larger tensor is a weight, which `check` leaves on disk */
};

const orw_limit orw_common_limits[] = {
    {"auto_pad", "NOTSET, SAME_UPPER, SAME_LOWER, VALID"},
    {"block_size", .least = 0, .most = INT64_MAX},
    {"blocksize", .least = 1, .most = INT64_MAX},
    {"dilations", .least = 1, .most = INT64_MAX},
    {"dtype", .least = 1, .most = ORW_DTYPE_COUNT - 1},
    {"group", .least = 1, .most = INT64_MAX},
    {"hidden_size", .least = 1, .most = INT64_MAX},
    {"kernel_shape", .least = 1, .most = INT64_MAX},
    {"kv_num_heads", .least = 1, .most = INT64_MAX},
    {"num_groups", .least = 1, .most = INT64_MAX},
    {"output_datatype", .least = 1, .most = ORW_DTYPE_COUNT - 1},
    {"output_dtype", .least = 0, .most = ORW_DTYPE_COUNT - 1},
    {"q_num_heads", .least = 1, .most = INT64_MAX},
    {"strides", .least = 1, .most = INT64_MAX},
    {0},
};

bool orw_is_among(orw_bytes text, const char *words)
{
    for (size_t length; *words; words += length + strspn(words + length, ", ")) {
        length = strcspn(words, ",");
        if (length == text.size && memcmp(words, text.data, length) == 0) {
            return true;
        }
    }
    return false;
}

orw_dtype orw_first_dtype(const orw_node *node)
{
    const orw_value *input = orw_node_input(node, 0);
    if (!input) {
        return ORW_UNDEFINED;
    }
    return orw_type_dtype(input->type);
}

int orw_known_rank(const orw_value *value)
{
    if (!value) {
        return ORW_UNKNOWN;
    }
    return orw_type_rank(value->type);
}

int64_t orw_known_size(const orw_value *value, int64_t axis)
{
    int rank = orw_known_rank(value);
    if (rank > 0 && axis >= -rank && axis < rank) {
        return value->type->dims[(axis + rank) % rank].size;
    }
    return ORW_UNKNOWN;
}

int64_t orw_subject_input_size(const orw_subject *subject, size_t index, int64_t axis)
{
    return orw_known_size(orw_node_input(subject->node, index), axis);
}

bool orw_subject_int(int64_t *out, const orw_subject *subject, const char *name)
{
    const orw_attribute *attribute = orw_attribute_or_default(subject->node, subject->schema, name);
    *out = attribute ? attribute->i : 0;
    return attribute && !attribute->reference;
}

static const orw_tensor *small_constant(const orw_subject *subject)
{
    const orw_tensor *tensor = orw_value_constant(subject->value);
    bool is_small = tensor && orw_dtype_is_integer(tensor->dtype) && orw_tensor_count(tensor) <= MOST_INDICES;
    if (!is_small) {
        return NULL;
    }
    return orw_tensor_load(subject->arena, tensor);
}

const char *orw_demand_one_for_each(const orw_subject *subject, int64_t channels)
{
    int64_t size = ORW_UNKNOWN;
    if (orw_known_rank(subject->value) == 1) {
        size = orw_known_size(subject->value, 0);
    }
    if (size > 0 && channels > 0 && size != channels) {
        return orw_format(subject->arena, "one value for each of %" PRId64 " channels, not %" PRId64, channels, size);
    }
    return NULL;
}

const char *orw_demand_per_channel(const orw_subject *subject)
{
    return orw_demand_one_for_each(subject, orw_subject_input_size(subject, 0, 1));
}

const char *orw_demand_single(const orw_subject *subject)
{
    for (int axis = 0; axis < orw_known_rank(subject->value); axis++) {
        if (orw_known_size(subject->value, axis) > 1) {
            return "a single value";
        }
    }
    return NULL;
}

const char *orw_demand_broadcastable(const orw_subject *subject)
{
    for (int axis = -1; orw_known_rank(subject->value) > 0 && axis >= -orw_known_rank(subject->value); axis--) {
        int64_t own = orw_known_size(subject->value, axis);
        int64_t wanted = orw_subject_input_size(subject, 0, axis);
        if (own > 1 && wanted > 1 && own != wanted) {
            return orw_format(subject->arena, "size 1 or %" PRId64 " on axis %d, not %" PRId64, wanted, axis, own);
        }
    }
    return NULL;
}

const char *orw_demand_within(const orw_subject *subject, int64_t least, int64_t most)
{
    const orw_tensor *tensor = small_constant(subject);
    for (int64_t i = 0; tensor && i < orw_tensor_count(tensor); i++) {
        int64_t number = orw_tensor_get_int(tensor, (size_t)i);
        if (number < least || number > most) {
            return orw_format(subject->arena, "values from %" PRId64 " to %" PRId64 ", not %" PRId64, least, most,
                              number);
        }
    }
    return NULL;
}

int64_t orw_subject_axis_size(const orw_subject *subject)
{
    int64_t axis;
    if (!orw_subject_int(&axis, subject, "axis")) {
        return ORW_UNKNOWN;
    }
    return orw_subject_input_size(subject, 0, axis);
}

const char *orw_demand_size(const orw_subject *subject, int axis, int64_t wanted)
{
    int64_t size = orw_known_size(subject->value, axis);
    if (size > 0 && wanted > 0 && size != wanted) {
        return orw_format(subject->arena, "size %" PRId64 " on axis %d, not %" PRId64, wanted, axis, size);
    }
    return NULL;
}

const char *orw_demand_rank_less(const orw_subject *subject, int fewer)
{
    int rank = orw_known_rank(subject->value);
    int wanted = orw_known_rank(orw_node_input(subject->node, 0)) - fewer;
    if (rank >= 0 && wanted >= 0 && rank != wanted) {
        return orw_format(subject->arena, "rank %d, not %d", wanted, rank);
    }
    return NULL;
}

const char *orw_demand_same_rank(const orw_subject *subject)
{
    return orw_demand_rank_less(subject, 0);
}

const char *orw_demand_same_shape(const orw_subject *subject)
{
    const char *wanted = orw_demand_same_rank(subject);
    for (int axis = 0; !wanted && axis < orw_known_rank(subject->value); axis++) {
        wanted = orw_demand_size(subject, axis, orw_subject_input_size(subject, 0, axis));
    }
    return wanted;
}

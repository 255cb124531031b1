/* Checks the sizes that operators demand of their inputs, where inference does not need them for the result. */
#include "check/checker.h"

#include "ir/constant.h"

#include <inttypes.h>

enum {
    MOST_INDICES = 128 /* that are read; a larger tensor is a weight, which `check` leaves on disk */
};

typedef struct subject {
    orw_checker *checker;
    const orw_node *node;
    const orw_schema *schema;
    const char *formal; /* the input or attribute that is judged */
    orw_value *value;   /* NULL for an attribute */
} subject;

static int rank_of(const orw_value *value)
{
    return value ? orw_type_rank(value->type) : ORW_UNKNOWN;
}

static int64_t size_at(const orw_value *value, int64_t axis)
{
    int rank = rank_of(value);
    return rank > 0 && axis >= -rank && axis < rank ? value->type->dims[(axis + rank) % rank].size : ORW_UNKNOWN;
}

static int64_t input_size(const subject *s, size_t index, int64_t axis)
{
    return size_at(orw_node_input(s->node, index), axis);
}

static bool read_int(int64_t *out, const subject *s, const char *name)
{
    const orw_attribute *attribute = orw_attribute_or_default(s->node, s->schema, name);
    *out = attribute ? attribute->i : 0;
    return attribute && !attribute->reference;
}

static const orw_tensor *small_constant(const subject *s)
{
    const orw_tensor *tensor = orw_value_constant(s->value);
    bool is_small = tensor && orw_dtype_is_integer(tensor->dtype) && orw_tensor_count(tensor) <= MOST_INDICES;
    return is_small ? orw_tensor_load(s->checker->arena, tensor) : NULL;
}

/* Each demand returns what the operator needs and does not get, or NULL. */

static const char *one_for_each(const subject *s, int64_t channels)
{
    int64_t size = rank_of(s->value) == 1 ? size_at(s->value, 0) : ORW_UNKNOWN;
    return size > 0 && channels > 0 && size != channels
               ? orw_format(s->checker->arena, "one value for each of %" PRId64 " channels, not %" PRId64, channels,
                            size)
               : NULL;
}

static const char *per_input_channel(const subject *s)
{
    return one_for_each(s, input_size(s, 0, 1));
}

/* With `spatial` off, the oldest versions keep statistics for each cell. */
static const char *statistics(const subject *s)
{
    int64_t spatial;
    bool is_by_cell = orw_schema_attribute(s->schema, "spatial") && !(read_int(&spatial, s, "spatial") && spatial);
    int rank = rank_of(s->value);
    return rank == 0 || (rank > 1 && !is_by_cell) ? "one value for each channel" : per_input_channel(s);
}

static const char *per_filter(const subject *s)
{
    return one_for_each(s, input_size(s, 1, 0));
}

static const char *per_transposed_filter(const subject *s)
{
    int64_t groups;
    int64_t each = input_size(s, 1, 1);
    return read_int(&groups, s, "group") && each > 0 && groups <= INT64_MAX / each ? one_for_each(s, each * groups)
                                                                                   : NULL;
}

static const char *single(const subject *s)
{
    for (int axis = 0; axis < rank_of(s->value); axis++) {
        if (size_at(s->value, axis) > 1) {
            return "a single value";
        }
    }
    return NULL;
}

static const char *single_filler(const subject *s)
{
    const orw_attribute *filler = orw_node_attribute(s->node, s->formal);
    const orw_tensor *const *tensors;
    return filler && orw_attribute_tensors(filler, &tensors) == 1 && *tensors && orw_tensor_count(*tensors) != 1
               ? "a single value"
               : NULL;
}

static const char *broadcastable(const subject *s)
{
    for (int axis = -1; rank_of(s->value) > 0 && axis >= -rank_of(s->value); axis--) {
        int64_t own = size_at(s->value, axis);
        int64_t wanted = input_size(s, 0, axis);
        if (own > 1 && wanted > 1 && own != wanted) {
            return orw_format(s->checker->arena, "size 1 or %" PRId64 " on axis %d, not %" PRId64, wanted, axis, own);
        }
    }
    return NULL;
}

static const char *like_weights(const subject *s)
{
    const orw_attribute *kernel = orw_node_attribute(s->node, s->formal);
    for (size_t i = 0; kernel && !kernel->reference && i < kernel->count; i++) {
        int64_t size = input_size(s, 1, (int64_t)i + 2);
        if (size > 0 && size != kernel->ints[i]) {
            return orw_format(s->checker->arena, "the size %" PRId64 " of its weights, not %" PRId64, size,
                              kernel->ints[i]);
        }
    }
    return NULL;
}

static const char *within(const subject *s, int64_t least, int64_t most)
{
    const orw_tensor *tensor = small_constant(s);
    for (int64_t i = 0; tensor && i < orw_tensor_count(tensor); i++) {
        int64_t number = orw_tensor_get_int(tensor, (size_t)i);
        if (number < least || number > most) {
            return orw_format(s->checker->arena, "values from %" PRId64 " to %" PRId64 ", not %" PRId64, least, most,
                              number);
        }
    }
    return NULL;
}

static int64_t size_along_axis(const subject *s)
{
    int64_t axis;
    return read_int(&axis, s, "axis") ? input_size(s, 0, axis) : ORW_UNKNOWN;
}

static const char *positions(const subject *s)
{
    int64_t size = size_along_axis(s);
    return size > 0 ? within(s, -size, size - 1) : NULL;
}

static const char *groups(const subject *s)
{
    int64_t count = input_size(s, 1, 0);
    return count > 0 ? within(s, 0, count - 1) : NULL;
}

static const char *count_along_axis(const subject *s)
{
    int64_t size = size_along_axis(s);
    return size > 0 ? within(s, 0, size) : NULL;
}

static const char *an_axis(const subject *s)
{
    int rank = rank_of(orw_node_input(s->node, 0));
    return rank > 0 ? within(s, -rank, rank - 1) : NULL;
}

static const char *sizes(const subject *s)
{
    return within(s, 0, INT64_MAX) ? "sizes that are not negative" : NULL;
}

static const char *attribute_along_axis(const subject *s)
{
    int64_t count;
    int64_t size = size_along_axis(s);
    return read_int(&count, s, s->formal) && size > 0 && count > size
               ? orw_format(s->checker->arena, "at most %" PRId64 ", not %" PRId64, size, count)
               : NULL;
}

static const char *not_zero(const subject *s)
{
    const orw_tensor *tensor = s->value ? orw_value_constant(s->value) : NULL;
    tensor = tensor && orw_tensor_count(tensor) == 1 ? orw_tensor_load(s->checker->arena, tensor) : NULL;
    return tensor && orw_dtype_of(tensor->dtype)->ordinary && orw_tensor_get_double(tensor, 0) == 0
               ? "a value other than 0"
               : NULL;
}

static const char *multiple_at(const subject *s, int axis, int64_t factor)
{
    int64_t size = size_at(s->value, axis);
    return size > 0 && factor > 0 && size % factor != 0
               ? orw_format(s->checker->arena, "a multiple of %" PRId64 " on axis %d, not %" PRId64, factor, axis, size)
               : NULL;
}

static const char *blocks_in_depth(const subject *s)
{
    int64_t side;
    return read_int(&side, s, "blocksize") && side > 0 && side <= INT32_MAX ? multiple_at(s, 1, side * side) : NULL;
}

static const char *blocks_in_space(const subject *s)
{
    int64_t side;
    if (!read_int(&side, s, "blocksize")) {
        return NULL;
    }
    const char *wanted = multiple_at(s, 2, side);
    return wanted ? wanted : multiple_at(s, 3, side);
}

static const char *size_of_axis(const subject *s, int axis, int64_t wanted)
{
    int64_t size = size_at(s->value, axis);
    return size > 0 && wanted > 0 && size != wanted
               ? orw_format(s->checker->arena, "size %" PRId64 " on axis %d, not %" PRId64, wanted, axis, size)
               : NULL;
}

static const char *square(const subject *s)
{
    return size_of_axis(s, -1, size_at(s->value, -2));
}

static const char *rank_of_first_less(const subject *s, int fewer)
{
    int rank = rank_of(s->value);
    int wanted = rank_of(orw_node_input(s->node, 0)) - fewer;
    return rank >= 0 && wanted >= 0 && rank != wanted ? orw_format(s->checker->arena, "rank %d, not %d", wanted, rank)
                                                      : NULL;
}

static const char *same_rank(const subject *s)
{
    return rank_of_first_less(s, 0);
}

static const char *same_shape(const subject *s)
{
    const char *wanted = same_rank(s);
    for (int axis = 0; !wanted && axis < rank_of(s->value); axis++) {
        wanted = size_of_axis(s, axis, input_size(s, 0, axis));
    }
    return wanted;
}

/* The shape of the scores, without their axis of classes. */
static const char *labels(const subject *s)
{
    const char *wanted = rank_of_first_less(s, 1);
    for (int axis = 0; !wanted && axis < rank_of(s->value); axis++) {
        wanted = size_of_axis(s, axis, input_size(s, 0, axis + (axis > 0)));
    }
    return wanted;
}

static const char *coordinates(const subject *s)
{
    const char *wanted = same_rank(s);
    return wanted ? wanted : size_of_axis(s, -1, rank_of(s->value) - 2);
}

/* In alphabetical order. */
static const struct {
    const char *op_type, *formal;
    int since; /* the version of the operator */
    const char *(*unmet)(const subject *s);
} demands[] = {
    {"BatchNormalization", "scale", 1, per_input_channel},
    {"BatchNormalization", "B", 1, per_input_channel},
    {"BatchNormalization", "mean", 1, statistics},
    {"BatchNormalization", "var", 1, statistics},
    {"BatchNormalization", "input_mean", 14, per_input_channel},
    {"BatchNormalization", "input_var", 14, per_input_channel},
    {"BlackmanWindow", "size", 17, single},
    {"Clip", "min", 11, single},
    {"Clip", "max", 11, single},
    {"ConstantOfShape", "input", 9, sizes},
    {"ConstantOfShape", "value", 9, single_filler},
    {"Conv", "B", 1, per_filter},
    {"Conv", "kernel_shape", 1, like_weights},
    {"ConvTranspose", "B", 1, per_transposed_filter},
    {"ConvTranspose", "kernel_shape", 1, like_weights},
    {"CumSum", "axis", 11, an_axis},
    {"DepthToSpace", "input", 1, blocks_in_depth},
    {"Det", "X", 11, square},
    {"Gather", "indices", 1, positions},
    {"GatherElements", "indices", 11, positions},
    {"GeGLU", "B", 29, same_shape},
    {"GridSample", "grid", 16, coordinates},
    {"GroupedMatMul", "group_indices", 29, groups},
    {"GroupNormalization", "scale", 21, per_input_channel},
    {"HammingWindow", "size", 17, single},
    {"HannWindow", "size", 17, single},
    {"If", "cond", 1, single},
    {"InstanceNormalization", "scale", 1, per_input_channel},
    {"InstanceNormalization", "B", 1, per_input_channel},
    {"LayerNormalization", "Scale", 17, broadcastable},
    {"LayerNormalization", "B", 17, broadcastable},
    {"Loop", "M", 1, single},
    {"Loop", "cond", 1, single},
    {"NegativeLogLikelihoodLoss", "target", 12, labels},
    {"OneHot", "depth", 9, single},
    {"Pad", "constant_value", 11, single},
    {"PRelu", "slope", 7, broadcastable},
    {"Range", "start", 11, single},
    {"Range", "limit", 11, single},
    {"Range", "delta", 11, single},
    {"Range", "delta", 11, not_zero},
    {"RMSNormalization", "scale", 23, broadcastable},
    {"Scatter", "indices", 9, positions},
    {"ScatterElements", "indices", 11, positions},
    {"SoftmaxCrossEntropyLoss", "labels", 12, labels},
    {"SpaceToDepth", "input", 1, blocks_in_space},
    {"STFT", "frame_step", 17, single},
    {"STFT", "frame_length", 17, single},
    {"SwiGLU", "B", 28, same_shape},
    {"TensorScatter", "update", 24, same_rank},
    {"TopK", "k", 1, attribute_along_axis},
    {"TopK", "K", 10, single},
    {"TopK", "K", 10, count_along_axis},
    {"Unpack", "count", 29, single},
};

static size_t first_row_from(char initial)
{
    size_t low = 0;
    for (size_t high = ORW_COUNT(demands); low < high;) {
        size_t middle = (low + high) / 2;
        if (*demands[middle].op_type < initial) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool orw_check_sizes(orw_checker *checker, const orw_node *node, const orw_schema *schema)
{
    const char *name = node->op_type;
    for (size_t i = first_row_from(*name); i < ORW_COUNT(demands) && *demands[i].op_type == *name; i++) {
        if (demands[i].op_type[1] != name[1] || schema->since < demands[i].since ||
            !orw_node_is(node, demands[i].op_type)) {
            continue;
        }
        int index = orw_schema_input_named(schema, demands[i].formal);
        subject s = {checker, node, schema, demands[i].formal, index < 0 ? NULL : orw_node_input(node, (size_t)index)};
        const char *wanted = demands[i].unmet(&s);
        if (wanted) {
            orw_flag_node(checker, orw_shape_problem(node), node, "cannot work with its '%s': %s needs %s", s.formal,
                          node->op_type, wanted);
            return false;
        }
    }
    return true;
}

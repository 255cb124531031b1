/* Checks the ranks that operators demand of their inputs, which the specification states only in prose. */
#include "check/checker.h"

#include <string.h>

/* In the order of strcmp. An input that an operator lacks at some opset is skipped there. */
static const struct {
    const char *op_type, *input;
    int least, most;
} ranks[] = {
    {"Attention", "Q", 3, 4},
    {"Attention", "K", 3, 4},
    {"Attention", "V", 3, 4},
    {"Attention", "past_key", 4, 4},
    {"Attention", "past_value", 4, 4},
    {"BatchNormalization", "input_mean", 1, 1},
    {"BatchNormalization", "input_var", 1, 1},
    {"BlackmanWindow", "size", 0, 1},
    {"ConstantOfShape", "input", 1, 1},
    {"Conv", "B", 1, 1},
    {"ConvTranspose", "B", 1, 1},
    {"DepthToSpace", "input", 4, 4},
    {"Det", "X", 2, INT32_MAX},
    {"Dropout", "ratio", 0, 0},
    {"Dropout", "training_mode", 0, 0},
    {"Expand", "shape", 1, 1},
    {"GRU", "X", 3, 3},
    {"GRU", "W", 3, 3},
    {"GRU", "R", 3, 3},
    {"GridSample", "X", 3, INT32_MAX},
    {"GridSample", "grid", 3, INT32_MAX},
    {"HammingWindow", "size", 0, 1},
    {"HannWindow", "size", 0, 1},
    {"InstanceNormalization", "scale", 1, 1},
    {"InstanceNormalization", "B", 1, 1},
    {"LSTM", "X", 3, 3},
    {"LSTM", "W", 3, 3},
    {"LSTM", "R", 3, 3},
    {"NonMaxSuppression", "boxes", 3, 3},
    {"NonMaxSuppression", "scores", 3, 3},
    {"RNN", "X", 3, 3},
    {"RNN", "W", 3, 3},
    {"RNN", "R", 3, 3},
    {"Range", "start", 0, 1},
    {"Range", "limit", 0, 1},
    {"Range", "delta", 0, 1},
    {"Reshape", "shape", 1, 1},
    {"Resize", "sizes", 1, 1},
    {"RoiAlign", "X", 4, 4},
    {"RoiAlign", "rois", 2, 2},
    {"RoiAlign", "batch_indices", 1, 1},
    {"Slice", "starts", 1, 1},
    {"Slice", "ends", 1, 1},
    {"SoftmaxCrossEntropyLoss", "weights", 1, 1},
    {"SpaceToDepth", "input", 4, 4},
    {"Tile", "repeats", 1, 1},
    {"TopK", "K", 1, 1},
    {"Trilu", "input", 2, INT32_MAX},
    {"Unpack", "count", 0, 1},
};

static size_t first_row_from(const char *op_type)
{
    size_t low = 0;
    for (size_t high = ORW_COUNT(ranks); low < high;) {
        size_t middle = (low + high) / 2;
        const char *other = ranks[middle].op_type;
        if (*other == *op_type ? strcmp(other, op_type) < 0 : *other < *op_type) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool orw_check_ranks(orw_checker *checker, const orw_node *node, const orw_schema *schema)
{
    for (size_t i = first_row_from(node->op_type); i < ORW_COUNT(ranks) && orw_node_is(node, ranks[i].op_type); i++) {
        int index = orw_schema_input_named(schema, ranks[i].input);
        const orw_value *value = index < 0 ? NULL : orw_node_input(node, (size_t)index);
        int rank = value ? orw_type_rank(value->type) : ORW_UNKNOWN;
        if (rank >= 0 && (rank < ranks[i].least || rank > ranks[i].most)) {
            orw_flag_node(checker, orw_shape_problem(node), node, "has rank %d for input '%s', but %s takes rank %s",
                          rank, ranks[i].input, node->op_type,
                          orw_describe_range(checker->arena, (uint32_t)ranks[i].least, (uint32_t)ranks[i].most));
            return false;
        }
    }
    return true;
}

/* Checks the ranks and layouts that operators demand of their inputs, which the specification states only in prose. */
#include "check/checker.h"

#include <inttypes.h>
#include <string.h>

typedef struct layout {
    const char *op_type, *input;
    int least, most;
    /* NULL, or a mark for each of the first axes: a digit is that size, a letter is one size in all the operator's
     * inputs, and a dot is any. */
    const char *axes;
} layout;

/* In the order of strcmp. An input that an operator lacks at some opset is skipped there. */
static const layout ranks[] = {
    {"AffineGrid", "theta", 3, 3},
    {"AffineGrid", "size", 1, 1},
    {"Attention", "Q", 3, 4},
    {"Attention", "K", 3, 4},
    {"Attention", "V", 3, 4},
    {"Attention", "past_key", 4, 4},
    {"Attention", "past_value", 4, 4},
    {"BatchNormalization", "input_mean", 1, 1},
    {"BatchNormalization", "input_var", 1, 1},
    {"BlackmanWindow", "size", 0, 1},
    {"CausalConvWithState", "input", 3, 3, "BC."},
    {"CausalConvWithState", "weight", 3, 3, "C1."},
    {"CausalConvWithState", "bias", 1, 1, "C"},
    {"CausalConvWithState", "past_state", 3, 3, "BC."},
    {"Col2Im", "input", 3, 3},
    {"Col2Im", "image_shape", 1, 1, "D"},
    {"Col2Im", "block_shape", 1, 1, "D"},
    {"ConstantOfShape", "input", 1, 1},
    {"Conv", "B", 1, 1},
    {"ConvTranspose", "B", 1, 1},
    {"DepthToSpace", "input", 4, 4},
    {"DequantizePacked", "x", 1, 1},
    {"Det", "X", 2, INT32_MAX},
    {"Dropout", "ratio", 0, 0},
    {"Dropout", "training_mode", 0, 0},
    {"Expand", "shape", 1, 1},
    {"FlexAttention", "Q", 4, 4, "B..D"},
    {"FlexAttention", "K", 4, 4, "BHSD"},
    {"FlexAttention", "V", 4, 4, "BHS."},
    {"GRU", "X", 3, 3},
    {"GRU", "W", 3, 3},
    {"GRU", "R", 3, 3},
    {"GridSample", "X", 3, INT32_MAX, "N"},
    {"GridSample", "grid", 3, INT32_MAX, "N"},
    {"GroupNormalization", "scale", 1, 1, "C"},
    {"GroupNormalization", "bias", 1, 1, "C"},
    {"GroupedMatMul", "input", 2, 2, "M."},
    {"GroupedMatMul", "weights", 3, 3, "G.."},
    {"GroupedMatMul", "group_indices", 2, 2, "M."},
    {"GroupedMatMul", "bias", 2, 2, "G."},
    {"HammingWindow", "size", 0, 1},
    {"HannWindow", "size", 0, 1},
    {"ImageDecoder", "encoded_stream", 1, 1},
    {"InstanceNormalization", "scale", 1, 1},
    {"InstanceNormalization", "B", 1, 1},
    {"LSTM", "X", 3, 3},
    {"LSTM", "W", 3, 3},
    {"LSTM", "R", 3, 3},
    {"LinearAttention", "query", 3, 3, "BT."},
    {"LinearAttention", "key", 3, 3, "BT."},
    {"LinearAttention", "value", 3, 3, "BT."},
    {"LinearAttention", "past_state", 4, 4, "B..."},
    {"LinearAttention", "decay", 3, 3, "BT."},
    {"LinearAttention", "beta", 3, 3, "BT."},
    {"NegativeLogLikelihoodLoss", "input", 2, INT32_MAX},
    {"NegativeLogLikelihoodLoss", "weight", 1, 1},
    {"NonMaxSuppression", "boxes", 3, 3, "BN4"},
    {"NonMaxSuppression", "scores", 3, 3, "B.N"},
    {"OneHot", "values", 1, 1, "2"},
    {"OneHot", "depth", 0, 1},
    {"RNN", "X", 3, 3},
    {"RNN", "W", 3, 3},
    {"RNN", "R", 3, 3},
    {"Range", "start", 0, 1},
    {"Range", "limit", 0, 1},
    {"Range", "delta", 0, 1},
    {"Reshape", "shape", 1, 1},
    {"Resize", "sizes", 1, 1},
    {"ReverseSequence", "input", 2, INT32_MAX},
    {"ReverseSequence", "sequence_lens", 1, 1},
    {"RoiAlign", "X", 4, 4},
    {"RoiAlign", "rois", 2, 2, "R4"},
    {"RoiAlign", "batch_indices", 1, 1, "R"},
    {"STFT", "window", 1, 1},
    {"Slice", "starts", 1, 1},
    {"Slice", "ends", 1, 1},
    {"SoftmaxCrossEntropyLoss", "weights", 1, 1},
    {"SoftmaxCrossEntropyLoss", "scores", 2, INT32_MAX},
    {"SpaceToDepth", "input", 4, 4},
    {"StringNormalizer", "X", 1, 2},
    {"TensorScatter", "past_cache", 2, INT32_MAX, "B"},
    {"TensorScatter", "update", 2, INT32_MAX, "B"},
    {"TensorScatter", "write_indices", 1, 1, "B"},
    {"TfIdfVectorizer", "X", 1, 2},
    {"Tile", "repeats", 1, 1},
    {"TopK", "K", 1, 1},
    {"TreeEnsemble", "X", 2, 2},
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

static int64_t size_at(const orw_value *value, size_t axis)
{
    return value && (int)axis < orw_type_rank(value->type) ? value->type->dims[axis].size : ORW_UNKNOWN;
}

static const orw_value *input_of(const orw_node *node, const orw_schema *schema, const layout *row)
{
    int index = orw_schema_input_named(schema, row->input);
    return index < 0 ? NULL : orw_node_input(node, (size_t)index);
}

/* The size that the rows from `first` up to `row` give to a letter, or that a digit is. */
static int64_t size_of_mark(const orw_node *node, const orw_schema *schema, const layout *first, const layout *row,
                            char mark)
{
    int64_t size = mark >= '1' && mark <= '9' ? mark - '0' : ORW_UNKNOWN;
    for (; size <= 0 && mark != '.' && first < row; first++) {
        const char *at = first->axes ? strchr(first->axes, mark) : NULL;
        size = at ? size_at(input_of(node, schema, first), (size_t)(at - first->axes)) : size;
    }
    return size;
}

static bool check_axes(orw_checker *checker, const orw_node *node, const orw_schema *schema, const layout *first,
                       const layout *row)
{
    for (size_t axis = 0; row->axes && row->axes[axis]; axis++) {
        int64_t size = size_at(input_of(node, schema, row), axis);
        int64_t wanted = size_of_mark(node, schema, first, row, row->axes[axis]);
        if (size > 0 && wanted > 0 && size != wanted) {
            orw_flag_node(checker, orw_shape_problem(node), node,
                          "has size %" PRId64 " on axis %zu of input '%s', where %s needs %" PRId64, size, axis,
                          row->input, node->op_type, wanted);
            return false;
        }
    }
    return true;
}

bool orw_check_ranks(orw_checker *checker, const orw_node *node, const orw_schema *schema)
{
    const layout *first = ranks + first_row_from(node->op_type);
    for (const layout *row = first; row < ranks + ORW_COUNT(ranks) && strcmp(row->op_type, node->op_type) == 0; row++) {
        const orw_value *value = input_of(node, schema, row);
        int rank = value ? orw_type_rank(value->type) : ORW_UNKNOWN;
        if (rank >= 0 && (rank < row->least || rank > row->most)) {
            orw_flag_node(checker, orw_shape_problem(node), node, "has rank %d for input '%s', but %s takes rank %s",
                          rank, row->input, node->op_type,
                          orw_describe_range(checker->arena, (uint32_t)row->least, (uint32_t)row->most));
            return false;
        }
        if (!check_axes(checker, node, schema, first, row)) {
            return false;
        }
    }
    return true;
}

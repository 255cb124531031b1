/* Checks the limits on attribute values that the specification states only in prose. */
#include "check/checker.h"

#include <inttypes.h>
#include <string.h>

static const orw_problem invalid = {"invalid-attribute-value", ORW_INVALID, "correct the attribute"};
static const orw_problem choice = {"conflicting-parameters", ORW_INVALID, "choose one of the forms"};

typedef struct limit {
    const char *attribute;
    const char *op_type; /* NULL for any */
    const char *words;   /* that a string may be */
    int64_t least, most; /* that an integer may be */
} limit;

static const limit limits[] = {
    {"approximate", "Gelu", "none, tanh", 0, 0},
    {"auto_pad", NULL, "NOTSET, SAME_UPPER, SAME_LOWER, VALID", 0, 0},
    {"block_size", NULL, NULL, 0, INT64_MAX},
    {"blocksize", NULL, NULL, 1, INT64_MAX},
    {"coordinate_transformation_mode", "Resize",
     "half_pixel, half_pixel_symmetric, pytorch_half_pixel, align_corners, asymmetric, tf_half_pixel_for_nn, "
     "tf_crop_and_resize",
     0, 0},
    {"dilations", NULL, NULL, 1, INT64_MAX},
    {"direction", "BitShift", "LEFT, RIGHT", 0, 0},
    {"direction", "GRU", "forward, reverse, bidirectional", 0, 0},
    {"direction", "LSTM", "forward, reverse, bidirectional", 0, 0},
    {"direction", "RNN", "forward, reverse, bidirectional", 0, 0},
    {"dtype", NULL, NULL, 1, ORW_DTYPE_COUNT - 1},
    {"fmod", "Mod", NULL, 0, 1},
    {"group", NULL, NULL, 1, INT64_MAX},
    {"hidden_size", NULL, NULL, 1, INT64_MAX},
    {"keep_aspect_ratio_policy", "Resize", "stretch, not_larger, not_smaller", 0, 0},
    {"kernel_shape", NULL, NULL, 1, INT64_MAX},
    {"kv_num_heads", NULL, NULL, 1, INT64_MAX},
    {"mode", "DepthToSpace", "DCR, CRD", 0, 0},
    {"mode", "Pad", "constant, reflect, edge, wrap", 0, 0},
    {"mode", "Resize", "nearest, linear, cubic", 0, 0},
    {"mode", "RoiAlign", "avg, max", 0, 0},
    {"nearest_mode", "Resize", "round_prefer_floor, round_prefer_ceil, floor, ceil", 0, 0},
    {"num_groups", NULL, NULL, 1, INT64_MAX},
    {"num_outputs", "Split", NULL, 1, INT64_MAX},
    {"output_datatype", NULL, NULL, 1, ORW_DTYPE_COUNT - 1},
    {"output_dtype", NULL, NULL, 0, ORW_DTYPE_COUNT - 1},
    {"output_type", "Pack", NULL, 1, ORW_DTYPE_COUNT - 1},
    {"padding_mode", "GridSample", "zeros, border, reflection", 0, 0},
    {"pads", "AveragePool", NULL, 0, INT64_MAX},
    {"pads", "Conv", NULL, 0, INT64_MAX},
    {"pads", "ConvTranspose", NULL, 0, INT64_MAX},
    {"pads", "MaxPool", NULL, 0, INT64_MAX},
    {"q_num_heads", NULL, NULL, 1, INT64_MAX},
    {"reduction", "NegativeLogLikelihoodLoss", "none, sum, mean", 0, 0},
    {"reduction", "ScatterElements", "none, add, mul, max, min, mean", 0, 0},
    {"reduction", "ScatterND", "none, add, mul, max, min, mean", 0, 0},
    {"reduction", "SoftmaxCrossEntropyLoss", "none, sum, mean", 0, 0},
    {"strides", NULL, NULL, 1, INT64_MAX},
    {"to", "BitCast", NULL, 1, ORW_DTYPE_COUNT - 1},
    {"to", "Cast", NULL, 1, ORW_DTYPE_COUNT - 1},
};

static bool is_among(orw_bytes text, const char *words)
{
    for (size_t length; *words; words += length + strspn(words + length, ", ")) {
        length = strcspn(words, ",");
        if (length == text.size && memcmp(words, text.data, length) == 0) {
            return true;
        }
    }
    return false;
}

static bool check_word(orw_checker *checker, const orw_node *node, const orw_attribute *attribute, const limit *row)
{
    /* Runtimes read the empty string as the default. */
    if (!row->words || attribute->s.size == 0 || is_among(attribute->s, row->words)) {
        return true;
    }
    orw_advise(orw_flag_node(checker, &invalid, node, "sets '%s' to \"%.80s\", which %s does not know", attribute->name,
                             attribute->s.data, node->op_type),
               "use one of: %s", row->words);
    return false;
}

static bool check_numbers(orw_checker *checker, const orw_node *node, const int64_t *numbers, size_t count,
                          const limit *row)
{
    for (size_t i = 0; !row->words && i < count; i++) {
        if (numbers[i] < row->least || numbers[i] > row->most) {
            bool is_low = numbers[i] < row->least;
            orw_advise(orw_flag_node(checker, &invalid, node, "has %" PRId64 " in '%s', which %s does not allow",
                                     numbers[i], row->attribute, node->op_type),
                       "it must be at %s %" PRId64, is_low ? "least" : "most", is_low ? row->least : row->most);
            return false;
        }
    }
    return true;
}

static bool check_value(orw_checker *checker, const orw_node *node, const orw_attribute *attribute)
{
    for (const limit *row = limits; row < limits + ORW_COUNT(limits) && !attribute->reference; row++) {
        if (*row->attribute != *attribute->name || strcmp(row->attribute, attribute->name) != 0 ||
            (row->op_type && !orw_node_is(node, row->op_type))) {
            continue;
        }
        switch (attribute->type) {
        case ORW_ATTRIBUTE_STRING:
            return check_word(checker, node, attribute, row);
        case ORW_ATTRIBUTE_INT:
            return check_numbers(checker, node, &attribute->i, 1, row);
        default:
            return attribute->type != ORW_ATTRIBUTE_INTS ||
                   check_numbers(checker, node, attribute->ints, attribute->count, row);
        }
    }
    return true;
}

static const char *constant_conflict(const orw_node *node, const orw_schema *schema)
{
    size_t values = 0;
    size_t references = 0;
    for (size_t i = 0; i < node->attribute_count; i++) {
        values += !node->attributes[i].reference && orw_schema_attribute(schema, node->attributes[i].name);
        references += node->attributes[i].reference != NULL;
    }
    return values > 1 || values + references == 0 ? "exactly one of its value attributes" : NULL;
}

static const char *split_conflict(const orw_node *node, const orw_schema *schema)
{
    const orw_attribute *count = orw_node_attribute(node, "num_outputs");
    if (!orw_schema_attribute(schema, "num_outputs") || (count && count->reference)) {
        return NULL;
    }
    if (!count == !orw_node_input(node, 1)) {
        return "either input 'split' or attribute 'num_outputs'";
    }
    return count && count->i < node->output_count ? "a 'num_outputs' that covers its outputs" : NULL;
}

static const char *batch_norm_conflict(const orw_node *node, const orw_schema *schema)
{
    return node->output_count > 1 && node->output_count < schema->max_outputs ? "either one output or all of them"
                                                                              : NULL;
}

/* Exporters write pads of zero beside an auto_pad, which means only one thing. */
static const char *padding_conflict(const orw_node *node, const orw_schema *schema)
{
    const orw_attribute *mode = orw_attribute_or_default(node, schema, "auto_pad");
    const orw_attribute *pads = orw_node_attribute(node, "pads");
    bool is_automatic = mode && !mode->reference && mode->s.size > 0 && !is_among(mode->s, "NOTSET");
    for (size_t i = 0; is_automatic && pads && !pads->reference && i < pads->count; i++) {
        if (pads->ints[i] != 0) {
            return "either 'auto_pad' or 'pads'";
        }
    }
    return NULL;
}

static bool is_empty(const orw_value *value)
{
    return !value || (orw_type_rank(value->type) == 1 && value->type->dims[0].size == 0);
}

static bool is_filled(const orw_value *value)
{
    return value && orw_type_rank(value->type) == 1 && value->type->dims[0].size > 0;
}

static const char *resize_conflict(const orw_node *node, const orw_schema *schema)
{
    const orw_value *scales = orw_node_input(node, 2);
    const orw_value *sizes = orw_node_input(node, 3);
    bool conflicts = (is_empty(scales) && is_empty(sizes)) || (is_filled(scales) && is_filled(sizes));
    return schema->input_count > 3 && conflicts ? "either 'scales' or 'sizes'" : NULL;
}

static const char *attention_conflict(const orw_node *node, const orw_schema *schema)
{
    const orw_value *query = orw_node_input(node, 0);
    (void)schema;
    bool counts_heads = orw_node_attribute(node, "q_num_heads") && orw_node_attribute(node, "kv_num_heads");
    return query && orw_type_rank(query->type) == 3 && !counts_heads
               ? "both 'q_num_heads' and 'kv_num_heads', which inputs of rank 3 need"
               : NULL;
}

static orw_dtype first_dtype(const orw_node *node)
{
    const orw_value *input = orw_node_input(node, 0);
    return input ? orw_type_dtype(input->type) : ORW_UNDEFINED;
}

static const char *bit_cast_misfit(const orw_node *node, const orw_schema *schema)
{
    const orw_attribute *to = orw_attribute_or_default(node, schema, "to");
    int from_bits = orw_dtype_of(first_dtype(node))->bits;
    int to_bits = to && !to->reference ? orw_dtype_of((orw_dtype)to->i)->bits : 0;
    return from_bits && to_bits && from_bits != to_bits ? "a 'to' with as many bits as its input's type" : NULL;
}

static const char *mod_misfit(const orw_node *node, const orw_schema *schema)
{
    const orw_attribute *fmod = orw_attribute_or_default(node, schema, "fmod");
    return schema->since < 28 && orw_dtype_is_float(first_dtype(node)) && fmod && !fmod->reference && fmod->i == 0
               ? "'fmod = 1', which floats need before opset 28"
               : NULL;
}

/* In alphabetical order. */
static const struct {
    const char *op_type;
    const orw_problem *problem;
    const char *(*unmet)(const orw_node *node, const orw_schema *schema);
} choices[] = {
    {"Attention", &choice, attention_conflict},
    {"BatchNormalization", &choice, batch_norm_conflict},
    {"BitCast", &invalid, bit_cast_misfit},
    {"Constant", &choice, constant_conflict},
    {"Conv", &choice, padding_conflict},
    {"ConvTranspose", &choice, padding_conflict},
    {"Mod", &invalid, mod_misfit},
    {"Resize", &choice, resize_conflict},
    {"Split", &choice, split_conflict},
};

static bool check_choice(orw_checker *checker, const orw_node *node, const orw_schema *schema)
{
    for (size_t i = 0; i < ORW_COUNT(choices) && *choices[i].op_type <= *node->op_type; i++) {
        const char *name = choices[i].op_type;
        bool applies = name[0] == node->op_type[0] && name[1] == node->op_type[1] && orw_node_is(node, name);
        const char *wanted = applies ? choices[i].unmet(node, schema) : NULL;
        if (wanted) {
            orw_flag_node(checker, choices[i].problem, node, "does not give %s %s", node->op_type, wanted);
            return false;
        }
    }
    return true;
}

bool orw_check_attribute_values(orw_checker *checker, const orw_node *node, const orw_schema *schema)
{
    bool fine = check_choice(checker, node, schema);
    for (size_t i = 0; i < node->attribute_count; i++) {
        fine &= check_value(checker, node, &node->attributes[i]);
    }
    return fine;
}

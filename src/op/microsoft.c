/* The operators of ONNX Runtime's com.microsoft that share no code with a standard family. */
#include "op/row.h"

static void infer_quantized_binary(orw_site *site)
{
    orw_give_shape(site, 0, orw_site_broadcast(site, orw_site_shape(site, 0), orw_site_shape(site, 3)));
}

static void infer_quantized_where(orw_site *site)
{
    orw_list choices = orw_site_broadcast(site, orw_site_shape(site, 1), orw_site_shape(site, 4));
    orw_give_shape(site, 0, orw_site_broadcast(site, orw_site_shape(site, 0), choices));
}

/* A uint8 holds several elements of the last axis. */
static void infer_block_gather(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    orw_dtype stored = orw_type_dtype(orw_site_type(site, 0));
    int axis = orw_site_axis(site, orw_number(orw_site_int(site, "gather_axis", 0)), shape.count);
    if (axis < 0 || !stored) {
        return;
    }
    if (stored == ORW_UINT8) {
        orw_element packed = orw_size_divide(site->arena, orw_number(8), orw_number(orw_site_int(site, "bits", 4)));
        shape.items[shape.count - 1] = orw_size_multiply(site->arena, orw_list_at(shape, -1), packed);
    }
    orw_give_shape(site, 0, orw_list_splice(site->arena, shape, axis, axis + 1, orw_site_shape(site, 1)));
}

static void infer_split_gelu(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    orw_element half = orw_size_divide(site->arena, orw_list_at(shape, -1), orw_number(2));
    orw_give_shape(site, 0, orw_list_splice(site->arena, shape, -1, shape.count, ORW_LIST(half)));
}

static const char skip_shapes[] = "A; A[:-1] 1; A[:-1] 1; A";

const orw_op_row orw_microsoft_rows[] = {
    {"BiasAdd", orw_keep_shape, .dtypes = "A"},
    {"BiasGelu", orw_keep_shape, .dtypes = "A"},
    {"BiasSoftmax", orw_keep_shape, .dtypes = "A"},
    {"BiasSplitGelu", infer_split_gelu, .dtypes = "A"},
    {"CDist", .dtypes = "A", .pattern = "A[0] B[0]", .cost_pattern = "Y A[1]"},
    {"DequantizeLinear", orw_keep_shape, .traits = ORW_QUANTIZES, .dtypes = "B"},
    {"EmbedLayerNormalization", .dtypes = "C int32 C", .pattern = "A C[1]; A[0]; A C[1]"},
    {"FastGelu", orw_keep_shape, .dtypes = "A"},
    {"GatherBlockQuantized", infer_block_gather, .dtypes = "C"},
    {"Gelu", orw_keep_shape, .dtypes = "A"},
    {"GroupNorm", orw_keep_shape, .dtypes = "A"},
    {"Inverse", orw_keep_shape, .dtypes = "A"},
    {"MatMulBnb4", .dtypes = "A", .pattern = "A[:-1] ?", .cost_pattern = "A[:-1] $K $N"},
    {"MatMulNBits", .dtypes = "A", .pattern = "A[:-1] $N", .cost_pattern = "Y $K"},
    {"QEmbedLayerNormalization", .dtypes = "I int32", .pattern = "A C[1]; A[0]"},
    {"QLinearAdd", infer_quantized_binary, .dtypes = "A"},
    {"QLinearLeakyRelu", orw_keep_shape, .dtypes = "A"},
    {"QLinearMul", infer_quantized_binary, .dtypes = "A"},
    {"QLinearSigmoid", orw_keep_shape, .dtypes = "A"},
    {"QLinearSoftmax", orw_keep_shape, .dtypes = "A"},
    {"QLinearWhere", infer_quantized_where, .dtypes = "B"},
    {"QuantizeLinear", orw_keep_shape, .traits = ORW_QUANTIZES, .dtypes = "C|uint8"},
    {"QuickGelu", orw_keep_shape, .dtypes = "A"},
    {"RotaryEmbedding", orw_keep_shape, .dtypes = "A"},
    {"SkipGroupNorm", .dtypes = "A A", .pattern = "A; A"},
    {"SkipLayerNormalization", .dtypes = "A float float A", .pattern = skip_shapes},
    {"SkipSimplifiedLayerNormalization", .dtypes = "A float float A", .pattern = skip_shapes},
    {"Trilu", orw_keep_shape, .dtypes = "A"},
    {0},
};

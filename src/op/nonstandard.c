/* What exporters put in ai.onnx although no opset has it: early experiments, ONNX Runtime's own operators, and
 * TensorRT's plugins. */
#include "op/row.h"

/* The border is left, top, right and bottom. With a `scale`, which is a height and a width, only its start counts. */
static void infer_crop(orw_site *site)
{
    orw_list border = orw_site_list(site, "border");
    orw_list sizes = orw_site_list(site, "scale");
    if (!orw_site_has(site, "scale") || sizes.count == 0) {
        sizes = orw_list_filled(site->arena, 2, orw_unknown());
        for (int i = 0; i < 2; i++) {
            orw_element cut = orw_size_add(site->arena, orw_list_at(border, 1 - i), orw_list_at(border, 3 - i));
            sizes.items[i] = orw_size_subtract(site->arena, orw_site_size(site, 0, 2 + i), cut);
        }
    }
    orw_list leading = ORW_LIST(orw_site_size(site, 0, 0), orw_site_size(site, 0, 1));
    orw_give_shape(site, 0, orw_list_join(site->arena, leading, sizes));
}

static void infer_same_rank(orw_site *site)
{
    orw_give_shape(site, 0, orw_list_filled(site->arena, orw_site_shape(site, 0).count, orw_unknown()));
}

static void infer_simplified_normalization(orw_site *site)
{
    orw_keep_shape(site);
    int64_t stash_type = orw_site_int(site, "stash_type", ORW_FLOAT);
    if (stash_type == ORW_FLOAT) {
        orw_give_dtype(site, 1, ORW_FLOAT);
    }
    orw_list shape = orw_site_shape(site, 0);
    int axis = orw_site_axis(site, orw_number(orw_site_int(site, "axis", -1)), shape.count);
    for (int i = axis; axis >= 0 && i < shape.count; i++) {
        shape.items[i] = orw_number(1);
    }
    orw_give_shape(site, 1, shape);
}

static const char detections[] = "A[0] 1; A[0] $max_output_boxes 4; A[0] $max_output_boxes; A[0] $max_output_boxes";
static const char patches[] = "A[0] A[1] B[1] $pooled_size $pooled_size";

const orw_op_row orw_nonstandard_rows[] = {
    {"ATen", .traits = ORW_NONSTANDARD},
    {"Affine", orw_keep_shape, .traits = ORW_NONSTANDARD, .dtypes = "A"},
    {"ConstantFill", .traits = ORW_NONSTANDARD},
    {"Crop", infer_crop, .traits = ORW_NONSTANDARD, .dtypes = "A"},
    {"DisentangledAttention_TRT", orw_keep_shape, .traits = ORW_NONSTANDARD, .dtypes = "A"},
    {"DynamicSlice", infer_same_rank, .traits = ORW_NONSTANDARD, .dtypes = "A"},
    {"EfficientNMS_TRT", .traits = ORW_NONSTANDARD, .dtypes = "int32 A A int32", .pattern = detections},
    {"GRUUnit", orw_keep_shape, .traits = ORW_NONSTANDARD, .dtypes = "A"},
    {"GivenTensorFill", .traits = ORW_NONSTANDARD},
    {"ImageScaler", orw_keep_shape, .traits = ORW_NONSTANDARD, .dtypes = "A"},
    {"MemcpyFromHost", orw_keep_shape, .traits = ORW_NONSTANDARD, .dtypes = "A"},
    {"MemcpyToHost", orw_keep_shape, .traits = ORW_NONSTANDARD, .dtypes = "A"},
    {"MultilevelCropAndResize_TRT", .traits = ORW_NONSTANDARD, .dtypes = "A", .pattern = patches},
    {"ParametricSoftplus", orw_keep_shape, .traits = ORW_NONSTANDARD, .dtypes = "A"},
    {"PyramidROIAlign_TRT", .traits = ORW_NONSTANDARD, .dtypes = "A", .pattern = patches},
    {"Scale", orw_keep_shape, .traits = ORW_NONSTANDARD, .dtypes = "A"},
    {"ScaledTanh", orw_keep_shape, .traits = ORW_NONSTANDARD, .dtypes = "A"},
    {"SimplifiedLayerNormalization", infer_simplified_normalization, .traits = ORW_NONSTANDARD, .dtypes = "B"},
    {0},
};

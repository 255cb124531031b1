/* What exporters put in ai.onnx although no opset has it: early experiments, and ONNX Runtime's own. */
#include "op/row.h"

const orw_op_row orw_nonstandard_rows[] = {
    {"ATen", .traits = ORW_NONSTANDARD},
    {"Affine", .traits = ORW_NONSTANDARD},
    {"ConstantFill", .traits = ORW_NONSTANDARD},
    {"Crop", .traits = ORW_NONSTANDARD},
    {"DynamicSlice", .traits = ORW_NONSTANDARD},
    {"GRUUnit", .traits = ORW_NONSTANDARD},
    {"GivenTensorFill", .traits = ORW_NONSTANDARD},
    {"ImageScaler", .traits = ORW_NONSTANDARD},
    {"MemcpyFromHost", .traits = ORW_NONSTANDARD},
    {"MemcpyToHost", .traits = ORW_NONSTANDARD},
    {"ParametricSoftplus", .traits = ORW_NONSTANDARD},
    {"Scale", .traits = ORW_NONSTANDARD},
    {"ScaledTanh", .traits = ORW_NONSTANDARD},
    {"SimplifiedLayerNormalization", .traits = ORW_NONSTANDARD},
    {0},
};

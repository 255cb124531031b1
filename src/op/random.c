/* Operators whose results are left to chance. */
#include "op/row.h"

const orw_op_row orw_random_rows[] = {
    {"Bernoulli", orw_keep_shape, .traits = ORW_RANDOM, .dtype_attribute = "dtype", .dtype_input = 'A'},
    {"Dropout", .traits = ORW_RANDOM, .pattern = "A; A", .ranks = ORW_RANKS({"ratio", 0, 0}, {"training_mode", 0, 0})},
    {"Multinomial", .traits = ORW_RANDOM, .pattern = "A[0] $sample_size", .dtype_attribute = "dtype"},
    {"RandomNormal", .traits = ORW_RANDOM, .pattern = "$shape", .dtype_attribute = "dtype"},
    {"RandomNormalLike", orw_keep_shape, .traits = ORW_RANDOM, .dtype_attribute = "dtype", .dtype_input = 'A'},
    {"RandomUniform", .traits = ORW_RANDOM, .pattern = "$shape", .dtype_attribute = "dtype"},
    {"RandomUniformLike", orw_keep_shape, .traits = ORW_RANDOM, .dtype_attribute = "dtype", .dtype_input = 'A'},
    {0},
};

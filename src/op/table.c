/* Finding an operator's row among the families. */
#include "op/row.h"

#include <assert.h>
#include <stdatomic.h>
#include <string.h>

extern const orw_op_row orw_attention_rows[];
extern const orw_op_row orw_binary_rows[];
extern const orw_op_row orw_cast_rows[];
extern const orw_op_row orw_concat_rows[];
extern const orw_op_row orw_control_rows[];
extern const orw_op_row orw_convolution_rows[];
extern const orw_op_row orw_cumulative_rows[];
extern const orw_op_row orw_einsum_rows[];
extern const orw_op_row orw_gather_rows[];
extern const orw_op_row orw_image_rows[];
extern const orw_op_row orw_layout_rows[];
extern const orw_op_row orw_loss_rows[];
extern const orw_op_row orw_matmul_rows[];
extern const orw_op_row orw_fused_attention_rows[];
extern const orw_op_row orw_microsoft_rows[];
extern const orw_op_row orw_microsoft_matmul_rows[];
extern const orw_op_row orw_microsoft_convolution_rows[];
extern const orw_op_row orw_microsoft_concat_rows[];
extern const orw_op_row orw_microsoft_reduce_rows[];
extern const orw_op_row orw_microsoft_recurrent_rows[];
extern const orw_op_row orw_ml_rows[];
extern const orw_op_row orw_nonstandard_rows[];
extern const orw_op_row orw_normalization_rows[];
extern const orw_op_row orw_pad_rows[];
extern const orw_op_row orw_preview_attention_rows[];
extern const orw_op_row orw_quantization_rows[];
extern const orw_op_row orw_random_rows[];
extern const orw_op_row orw_recurrent_rows[];
extern const orw_op_row orw_reduce_rows[];
extern const orw_op_row orw_reshape_rows[];
extern const orw_op_row orw_search_rows[];
extern const orw_op_row orw_sequences_rows[];
extern const orw_op_row orw_signal_rows[];
extern const orw_op_row orw_slice_rows[];
extern const orw_op_row orw_sources_rows[];
extern const orw_op_row orw_strings_rows[];
extern const orw_op_row orw_training_rows[];
extern const orw_op_row orw_unary_rows[];

static const orw_op_family families[] = {
    {"", orw_attention_rows},
    {"", orw_binary_rows},
    {"", orw_cast_rows},
    {"", orw_concat_rows},
    {"", orw_control_rows},
    {"", orw_convolution_rows},
    {"", orw_cumulative_rows},
    {"", orw_einsum_rows},
    {"", orw_gather_rows},
    {"", orw_image_rows},
    {"", orw_layout_rows},
    {"", orw_loss_rows},
    {"", orw_matmul_rows},
    {"", orw_nonstandard_rows},
    {"", orw_normalization_rows},
    {"", orw_pad_rows},
    {"", orw_quantization_rows},
    {"", orw_random_rows},
    {"", orw_recurrent_rows},
    {"", orw_reduce_rows},
    {"", orw_reshape_rows},
    {"", orw_search_rows},
    {"", orw_sequences_rows},
    {"", orw_signal_rows},
    {"", orw_slice_rows},
    {"", orw_sources_rows},
    {"", orw_strings_rows},
    {"", orw_unary_rows},
    {"ai.onnx.ml", orw_ml_rows},
    {"ai.onnx.preview", orw_preview_attention_rows},
    {"ai.onnx.preview.training", orw_training_rows},
    {"com.microsoft", orw_fused_attention_rows},
    {"com.microsoft", orw_microsoft_rows},
    {"com.microsoft", orw_microsoft_matmul_rows},
    {"com.microsoft", orw_microsoft_convolution_rows},
    {"com.microsoft", orw_microsoft_concat_rows},
    {"com.microsoft", orw_microsoft_reduce_rows},
    {"com.microsoft", orw_microsoft_recurrent_rows},
};

/* By the position of a standard operator. Each entry is filled when first asked for, so that start-up pays only for
 * the operators of the model. Threads that race write the same pointer. */
static const orw_op_row *_Atomic found_rows[ORW_MAX_OPERATORS];

const orw_op_family *orw_op_families(size_t *count)
{
    *count = ORW_COUNT(families);
    return families;
}

static bool same_text(const char *a, const char *b)
{
    return *a == *b && (!*a || strcmp(a, b) == 0);
}

const orw_op_row *orw_op_row_find(const char *domain, const char *name)
{
    for (size_t i = 0; i < ORW_COUNT(families); i++) {
        if (!same_text(families[i].domain, domain)) {
            continue;
        }
        for (const orw_op_row *row = families[i].rows; row->name; row++) {
            if (same_text(row->name, name)) {
                return row;
            }
        }
    }
    return NULL;
}

const orw_op_row *orw_operator_row(const orw_operator *op)
{
    size_t count;
    size_t position = (size_t)(op - orw_operators(&count));
    assert(position < count);
    const orw_op_row *row = atomic_load_explicit(&found_rows[position], memory_order_relaxed);
    if (!row) {
        row = orw_op_row_find(op->domain, op->name);
        assert(row);
        atomic_store_explicit(&found_rows[position], row, memory_order_relaxed);
    }
    return row;
}

const orw_op_row *orw_node_row(const orw_node *node)
{
    if (orw_node_callee(node)) {
        return NULL;
    }
    const orw_operator *op = orw_node_operator(node);
    if (op) {
        return orw_operator_row(op);
    }
    return orw_op_row_find(node->domain, node->op_type);
}

bool orw_operator_is(const orw_operator *op, orw_trait trait)
{
    return op && (orw_operator_row(op)->traits & trait);
}

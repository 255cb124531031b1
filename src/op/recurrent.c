/* Layers that carry a state along a sequence. */
#include "op/row.h"

static void infer_recurrent(orw_site *site)
{
    orw_list input = orw_site_shape(site, 0);
    bool is_batch_first = orw_site_int(site, "layout", 0);
    orw_element length = orw_list_at(input, is_batch_first);
    orw_element batch = orw_list_at(input, !is_batch_first);
    orw_element directions = orw_number(orw_site_string_is(site, "direction", "bidirectional") ? 2 : 1);
    orw_element hidden = orw_site_number(site, "hidden_size");
    if (site->schema) { /* quantized weights lie the other way round */
        hidden = orw_size_either(orw_site_size(site, 2, 2), hidden);
    }
    orw_list every_state = ORW_LIST(length, directions, batch, hidden);
    orw_list last_state = ORW_LIST(directions, batch, hidden);
    if (is_batch_first) {
        every_state = orw_list_splice(site->arena, every_state, 0, 3, ORW_LIST(batch, length, directions));
        last_state = orw_list_splice(site->arena, last_state, 0, 2, ORW_LIST(batch, directions));
    }
    orw_give_shape(site, 0, every_state);
    for (size_t i = 1; i < site->node->output_count; i++) {
        orw_give_shape(site, i, last_state);
    }
}

static void infer_causal_convolution(orw_site *site)
{
    orw_list input = orw_site_shape(site, 0);
    orw_element gaps = orw_size_subtract(site->arena, orw_site_size(site, 1, 2), orw_number(1));
    orw_element history = orw_size_multiply(site->arena, gaps, orw_number(orw_site_int(site, "dilation", 1)));
    orw_give_shape(site, 0, input);
    orw_give_shape(site, 1, ORW_LIST(orw_list_at(input, 0), orw_list_at(input, 1), history));
}

const orw_op_row orw_recurrent_rows[] = {
    {"CausalConvWithState", infer_causal_convolution,
     .ranks =
         ORW_RANKS({"input", 3, 3, "BC."}, {"weight", 3, 3, "C1."}, {"bias", 1, 1, "C"}, {"past_state", 3, 3, "BC."}),
     .cost_pattern = "Y B[-1]"},
    {"GRU", infer_recurrent, .ranks = ORW_RANKS({"X", 3, 3}, {"W", 3, 3}, {"R", 3, 3}),
     .limits = ORW_LIMITS({"direction", "forward, reverse, bidirectional"}), .cost_pattern = "A[:2] B; A[:2] C",
     .numeric = ORW_MULTIPLIES},
    {"LSTM", infer_recurrent, .ranks = ORW_RANKS({"X", 3, 3}, {"W", 3, 3}, {"R", 3, 3}),
     .limits = ORW_LIMITS({"direction", "forward, reverse, bidirectional"}), .cost_pattern = "A[:2] B; A[:2] C",
     .numeric = ORW_MULTIPLIES},
    {"RNN", infer_recurrent, .ranks = ORW_RANKS({"X", 3, 3}, {"W", 3, 3}, {"R", 3, 3}),
     .limits = ORW_LIMITS({"direction", "forward, reverse, bidirectional"}), .cost_pattern = "A[:2] B; A[:2] C",
     .numeric = ORW_MULTIPLIES},
    {0},
};

const orw_op_row orw_microsoft_recurrent_rows[] = {
    {"DynamicQuantizeLSTM", infer_recurrent, .dtypes = "A A A", .cost_pattern = "A[:2] B; A[:2] C"},
    {0},
};

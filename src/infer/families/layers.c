/* Whole layers: normalisation, recurrence, attention, losses, Fourier transforms and optimisers. */
#include "infer/family.h"

static void layer_normalization(orw_site *site)
{
    orw_site asking = *site; /* the first output keeps its shape whatever the axis */
    orw_list shape = orw_site_shape(site, 0);
    orw_give_shape(site, 0, shape);
    int axis = orw_site_main_axis(&asking, shape.count);
    site->fault = asking.fault;
    for (int i = axis; axis >= 0 && i < shape.count; i++) {
        shape.items[i] = orw_number(1);
    }
    for (size_t i = 1; axis >= 0 && i < site->node->output_count; i++) {
        orw_give_shape(site, i, shape);
    }
}

static void recurrent(orw_site *site)
{
    orw_list input = orw_site_shape(site, 0);
    bool is_batch_first = orw_site_int(site, "layout", 0);
    orw_element steps = orw_list_at(input, is_batch_first);
    orw_element batch = orw_list_at(input, !is_batch_first);
    orw_element directions = orw_number(orw_site_string_is(site, "direction", "bidirectional") ? 2 : 1);
    orw_element hidden =
        orw_size_either(orw_list_at(orw_site_shape(site, 2), 2), orw_list_at(orw_site_list(site, "hidden_size"), 0));
    orw_give_shape(site, 0,
                   is_batch_first ? ORW_LIST(batch, steps, directions, hidden)
                                  : ORW_LIST(steps, directions, batch, hidden));
    for (size_t i = 1; i < site->node->output_count; i++) {
        orw_give_shape(site, i,
                       is_batch_first ? ORW_LIST(batch, directions, hidden) : ORW_LIST(directions, batch, hidden));
    }
}

/* The batch, heads, length and head size of an input whose heads may be packed into its last axis. */
static orw_list unpack_heads(orw_site *site, size_t index, const char *heads_attribute)
{
    orw_list shape = orw_site_shape(site, index);
    if (shape.count != 3) {
        return shape.count == 4 ? shape : ORW_NO_LIST;
    }
    orw_element heads = orw_list_at(orw_site_list(site, heads_attribute), 0);
    orw_element size = orw_size_divide(site->arena, shape.items[2], heads);
    return orw_list_splice(site->arena, shape, 1, 3, ORW_LIST(heads, shape.items[1], size));
}

static void attention(orw_site *site)
{
    orw_arena *arena = site->arena;
    orw_list query = unpack_heads(site, 0, "q_num_heads");
    orw_list key = unpack_heads(site, 1, "kv_num_heads");
    orw_list value = unpack_heads(site, 2, "kv_num_heads");
    orw_element past = orw_site_input(site, 4) ? orw_list_at(orw_site_shape(site, 4), 2) : orw_number(0);
    orw_element total = orw_size_add(arena, past, orw_list_at(key, 2));
    if (orw_site_shape(site, 0).count == 3) {
        orw_element width = orw_size_multiply(arena, orw_list_at(query, 1), orw_list_at(value, 3));
        orw_give_shape(site, 0, ORW_LIST(orw_list_at(query, 0), orw_list_at(query, 2), width));
    } else {
        orw_give_shape(site, 0, orw_list_splice(arena, query, 3, 4, ORW_LIST(orw_list_at(value, 3))));
    }
    orw_give_shape(site, 1, orw_list_splice(arena, key, 2, 3, ORW_LIST(total)));
    orw_give_shape(site, 2, orw_list_splice(arena, value, 2, 3, ORW_LIST(total)));
    orw_give_shape(site, 3, orw_list_splice(arena, query, 3, 4, ORW_LIST(total)));
}

static void linear_attention(orw_site *site)
{
    bool has_value_heads = orw_site_int(site, "v_num_heads", 0) > 0;
    orw_list query = unpack_heads(site, 0, "q_num_heads");
    orw_list value = unpack_heads(site, 2, has_value_heads ? "v_num_heads" : "kv_num_heads");
    orw_element batch = orw_list_at(query, 0);
    orw_element length = orw_list_at(query, 2);
    orw_element width =
        orw_size_multiply(site->arena, orw_list_at(has_value_heads ? value : query, 1), orw_list_at(value, 3));
    orw_list state = ORW_LIST(batch, orw_list_at(value, 1), orw_list_at(query, 3), orw_list_at(value, 3));
    for (size_t i = 1; !orw_site_input(site, 3) && i < site->node->output_count; i++) {
        orw_give_dtype(site, i, orw_type_dtype(orw_site_type(site, 0)));
    }
    orw_give_shape(site, 0, ORW_LIST(batch, length, width));
    orw_give_shape(site, 1, state);
    orw_give_shape(site, 2, orw_list_splice(site->arena, state, 1, 1, ORW_LIST(length)));
}

static void causal_convolution(orw_site *site)
{
    orw_list input = orw_site_shape(site, 0);
    orw_element gaps = orw_size_subtract(site->arena, orw_list_at(orw_site_shape(site, 1), 2), orw_number(1));
    orw_element history = orw_size_multiply(site->arena, gaps, orw_number(orw_site_int(site, "dilation", 1)));
    orw_give_shape(site, 0, input);
    orw_give_shape(site, 1, ORW_LIST(orw_list_at(input, 0), orw_list_at(input, 1), history));
}

static void loss(orw_site *site)
{
    orw_give_shape(site, 0, orw_site_string_is(site, "reduction", "none") ? orw_site_shape(site, 1) : (orw_list){0});
    orw_give_shape(site, 1, orw_site_shape(site, 0));
}

static orw_element one_side(orw_arena *arena, orw_element length)
{
    return orw_size_add(arena, orw_size_divide(arena, length, orw_number(2)), orw_number(1));
}

static void fourier(orw_site *site)
{
    orw_arena *arena = site->arena;
    orw_list shape = orw_site_shape(site, 0);
    bool is_one_sided = orw_site_int(site, "onesided", 0);
    bool gives_reals = is_one_sided && orw_site_int(site, "inverse", 0);
    int axis = orw_site_axis(site, orw_list_at(orw_site_list_or(site, "axis", 1, -2), 0), shape.count);
    if (axis < 0) {
        bool keeps_length = !is_one_sided && !orw_site_has(site, "dft_length");
        shape = keeps_length ? shape : orw_list_filled(arena, shape.count, orw_unknown());
    } else if (orw_site_has(site, "dft_length")) {
        shape.items[axis] = orw_list_at(orw_site_list(site, "dft_length"), 0);
    } else if (gives_reals) {
        shape.items[axis] =
            orw_size_multiply(arena, orw_size_subtract(arena, shape.items[axis], orw_number(1)), orw_number(2));
    }
    if (axis >= 0 && is_one_sided && !gives_reals) {
        shape.items[axis] = one_side(arena, shape.items[axis]);
    }
    orw_give_shape(site, 0, orw_list_splice(arena, shape, -1, shape.count, ORW_LIST(orw_number(gives_reals ? 1 : 2))));
}

static void short_time_fourier(orw_site *site)
{
    orw_arena *arena = site->arena;
    orw_list signal = orw_site_shape(site, 0);
    orw_element length =
        orw_size_either(orw_list_at(orw_site_shape(site, 2), 0), orw_list_at(orw_site_elements(site, 3), 0));
    orw_element room = orw_size_subtract(arena, orw_list_at(signal, 1), length);
    orw_element steps = orw_size_divide(arena, room, orw_list_at(orw_site_elements(site, 1), 0));
    orw_element bins = orw_site_int(site, "onesided", 1) ? one_side(arena, length) : length;
    orw_give_shape(site, 0,
                   ORW_LIST(orw_list_at(signal, 0), orw_size_add(arena, steps, orw_number(1)), bins, orw_number(2)));
}

/* After the rate and the step come the tensors, their gradients and their states. All but the gradients come out. */
static void optimizer(orw_site *site)
{
    size_t outputs = site->node->output_count;
    if (site->node->input_count <= outputs + 2) {
        return;
    }
    size_t tensors = site->node->input_count - outputs - 2;
    for (size_t i = 0; i < outputs; i++) {
        orw_give_type(site, i, orw_site_type(site, 2 + i + (i < tensors ? 0 : tensors)));
    }
}

/* The inputs start with those of `xs`, and each of these has a gradient. */
static void gradient(orw_site *site)
{
    for (size_t i = 0; i < site->node->output_count; i++) {
        orw_give_type(site, i, orw_site_type(site, i));
    }
}

const orw_family orw_layer_families[] = {
    {"BatchNormalization", .pattern = "A; D; D; D; D"},
    {"LayerNormalization", layer_normalization, .dtype_attribute = "stash_type"},
    {"RMSNormalization", orw_keep_shape},
    {"RNN", recurrent},
    {"GRU", recurrent},
    {"LSTM", recurrent},
    {"Attention", attention},
    {"FlexAttention", .pattern = "A[:-1] C[-1]"},
    {"LinearAttention", linear_attention},
    {"CausalConvWithState", causal_convolution},
    {"NegativeLogLikelihoodLoss", loss},
    {"SoftmaxCrossEntropyLoss", loss},
    {"DFT", fourier},
    {"STFT", short_time_fourier},
    {"Adagrad", optimizer},
    {"Adam", optimizer},
    {"Momentum", optimizer},
    {"Gradient", gradient},
    {0},
};

/* The attention layers of ONNX Runtime's com.microsoft. Their caches hold batch, heads, length and head size. */
#include "op/row.h"

/* The inputs that the shapes depend on. */
enum {
    ATTENTION_PAST = 4,
    QUANTIZED_PAST = 8,
    MULTI_HEAD_PAST_KEY = 6,
    MULTI_HEAD_PAST_LENGTH = 8,
    GROUP_PAST_KEY = 3,
    GROUP_TOTAL_LENGTH = 6
};

static orw_element past_length(const orw_site *site, size_t past)
{
    if (!orw_site_input(site, past)) {
        return orw_number(0);
    }
    return orw_site_size(site, past, -2);
}

/* The width of the query (0), the key (1) or the value (2), which one matrix of weights projects. */
static orw_element projected_width(orw_site *site, int part)
{
    if (orw_site_has(site, "qkv_hidden_sizes")) {
        return orw_list_at(orw_site_list(site, "qkv_hidden_sizes"), part);
    }
    return orw_size_divide(site->arena, orw_site_size(site, 1, 1), orw_number(3));
}

static void give_projected(orw_site *site, size_t past)
{
    orw_element batch = orw_site_size(site, 0, 0);
    orw_element length = orw_site_size(site, 0, 1);
    orw_element width = projected_width(site, 2);
    orw_give_shape(site, 0, ORW_LIST(batch, length, width));
    if (orw_site_int(site, "past_present_share_buffer", 0)) {
        orw_give_shape(site, 1, orw_site_shape(site, past));
        return;
    }
    orw_element heads = orw_site_number(site, "num_heads");
    orw_element total = orw_size_add(site->arena, past_length(site, past), length);
    orw_give_shape(site, 1, ORW_LIST(orw_number(2), batch, heads, total, orw_size_divide(site->arena, width, heads)));
}

static void infer_attention(orw_site *site)
{
    give_projected(site, ATTENTION_PAST);
}

static void infer_quantized_attention(orw_site *site)
{
    give_projected(site, QUANTIZED_PAST);
}

static orw_element cost_of_projected(orw_site *site, size_t past)
{
    orw_arena *arena = site->arena;
    orw_element total = orw_size_add(arena, past_length(site, past), orw_site_size(site, 0, 1));
    orw_element widths = orw_size_add(arena, projected_width(site, 0), projected_width(site, 2));
    orw_element for_each_token =
        orw_size_add(arena, orw_list_product(arena, orw_site_shape(site, 1)), orw_size_multiply(arena, total, widths));
    return orw_list_product(arena, ORW_LIST(orw_site_size(site, 0, 0), orw_site_size(site, 0, 1), for_each_token));
}

static orw_element cost_of_attention(orw_site *site)
{
    return cost_of_projected(site, ATTENTION_PAST);
}

static orw_element cost_of_quantized_attention(orw_site *site)
{
    return cost_of_projected(site, QUANTIZED_PAST);
}

/* What MultiHeadAttention attends to, however it comes. */
typedef struct memory {
    orw_element length, key_width, value_width;
} memory;

static orw_element merged_heads(const orw_site *site, orw_list shape, int heads_axis)
{
    return orw_size_multiply(site->arena, orw_list_at(shape, heads_axis), orw_list_at(shape, -1));
}

static memory multi_head_memory(const orw_site *site)
{
    orw_list key = orw_site_shape(site, orw_site_input(site, 1) ? 1 : 0);
    orw_list value = orw_site_shape(site, 2);
    if (key.count == 5) { /* the value, and perhaps the query, is packed with the key */
        return (memory){key.items[1], merged_heads(site, key, 2), merged_heads(site, key, 2)};
    }
    if (key.count == 4) {
        return (memory){key.items[2], merged_heads(site, key, 1), merged_heads(site, value, 1)};
    }
    if (key.count == 3) {
        return (memory){key.items[1], key.items[2], orw_list_at(value, 2)};
    }
    return (memory){orw_unknown(), orw_unknown(), orw_unknown()};
}

static void infer_multi_head(orw_site *site)
{
    orw_arena *arena = site->arena;
    memory seen = multi_head_memory(site);
    orw_element batch = orw_site_size(site, 0, 0);
    orw_element length = orw_site_size(site, 0, 1);
    orw_give_shape(site, 0, ORW_LIST(batch, length, seen.value_width));
    if (orw_site_input(site, MULTI_HEAD_PAST_LENGTH)) { /* the caches are buffers that are filled in place */
        orw_give_shape(site, 1, orw_site_shape(site, MULTI_HEAD_PAST_KEY));
        orw_give_shape(site, 2, orw_site_shape(site, MULTI_HEAD_PAST_KEY + 1));
        return;
    }
    orw_element heads = orw_site_number(site, "num_heads");
    orw_element total = orw_size_add(arena, past_length(site, MULTI_HEAD_PAST_KEY), seen.length);
    orw_give_shape(site, 1, ORW_LIST(batch, heads, total, orw_size_divide(arena, seen.key_width, heads)));
    orw_give_shape(site, 2, ORW_LIST(batch, heads, total, orw_size_divide(arena, seen.value_width, heads)));
    orw_give_shape(site, 3, ORW_LIST(batch, heads, length, total));
}

static orw_element cost_of_multi_head(orw_site *site)
{
    orw_arena *arena = site->arena;
    memory seen = multi_head_memory(site);
    orw_element total = orw_size_add(arena, past_length(site, MULTI_HEAD_PAST_KEY), seen.length);
    orw_element widths = orw_size_add(arena, seen.key_width, seen.value_width);
    return orw_list_product(arena, ORW_LIST(orw_site_size(site, 0, 0), orw_site_size(site, 0, 1), total, widths));
}

/* Without a key, the query holds the heads of all three. */
static orw_element group_head_size(orw_site *site)
{
    orw_element heads = orw_site_number(site, "num_heads");
    if (!orw_site_input(site, 1)) {
        orw_element shared = orw_site_number(site, "kv_num_heads");
        heads = orw_list_sum(site->arena, ORW_LIST(heads, shared, shared));
    }
    return orw_size_divide(site->arena, orw_site_size(site, 0, 2), heads);
}

/* A cache that is longer than the whole sequence is a buffer, and keeps its length. */
static orw_list group_cache(orw_site *site, size_t past)
{
    orw_element total = orw_list_at(orw_site_elements(site, GROUP_TOTAL_LENGTH), 0);
    total = orw_size_max(site->arena, total, past_length(site, past));
    if (orw_site_int(site, "sliding_window_cache", 0)) {
        total = orw_unknown();
    }
    orw_element head_size = group_head_size(site);
    if (orw_site_int(site, "kv_cache_bit_width", 0)) {
        head_size = orw_site_size(site, past, 3);
    }
    orw_list cache = ORW_LIST(orw_site_size(site, 0, 0), orw_site_number(site, "kv_num_heads"), total, head_size);
    return orw_list_join(site->arena, cache, (orw_list){0});
}

static void infer_group_query(orw_site *site)
{
    orw_element width = orw_size_multiply(site->arena, orw_site_number(site, "num_heads"), group_head_size(site));
    orw_give_shape(site, 0, ORW_LIST(orw_site_size(site, 0, 0), orw_site_size(site, 0, 1), width));
    orw_give_shape(site, 1, group_cache(site, GROUP_PAST_KEY));
    orw_give_shape(site, 2, group_cache(site, GROUP_PAST_KEY + 1));
}

static orw_element cost_of_group_query(orw_site *site)
{
    orw_element total = orw_size_add(site->arena, past_length(site, GROUP_PAST_KEY), orw_site_size(site, 0, 1));
    return orw_list_product(site->arena, ORW_LIST(orw_number(2), orw_pattern_total(site, "Y"), total));
}

const orw_op_row orw_fused_attention_rows[] = {
    {"Attention", infer_attention, .dtypes = "A A", .cost = cost_of_attention},
    {"GroupQueryAttention", infer_group_query, .dtypes = "A D|A E|A A", .cost = cost_of_group_query},
    {"MultiHeadAttention", infer_multi_head, .dtypes = "A A A", .cost = cost_of_multi_head},
    {"QAttention", infer_quantized_attention, .dtypes = "C C", .cost = cost_of_quantized_attention},
    {0},
};

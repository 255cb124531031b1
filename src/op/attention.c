/* Attention, and the rotary embedding of its positions. */
#include "op/row.h"

/* The batch, heads, length and head size of an input whose heads may be packed into its last axis. */
static orw_list unpack_heads(orw_site *site, size_t index, const char *heads_attribute)
{
    orw_list shape = orw_site_shape(site, index);
    if (shape.count != 3) {
        if (shape.count != 4) {
            return ORW_NO_LIST;
        }
        return shape;
    }
    orw_element heads = orw_site_number(site, heads_attribute);
    orw_element size = orw_size_divide(site->arena, shape.items[2], heads);
    return orw_list_splice(site->arena, shape, 1, 3, ORW_LIST(heads, shape.items[1], size));
}

static void infer_attention(orw_site *site)
{
    orw_arena *arena = site->arena;
    orw_list query = unpack_heads(site, 0, "q_num_heads");
    orw_list key = unpack_heads(site, 1, "kv_num_heads");
    orw_list value = unpack_heads(site, 2, "kv_num_heads");
    orw_element past = orw_number(0);
    if (orw_site_input(site, 4)) {
        past = orw_site_size(site, 4, 2);
    }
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

/* Each element of the query, and of the result, meets each position of the keys. */
static orw_element cost_of_attention(orw_site *site)
{
    orw_element total = orw_site_size(site, 1, -2);
    if (orw_site_input(site, 4)) {
        total = orw_size_add(site->arena, orw_site_size(site, 4, 2), total);
    }
    return orw_size_multiply(site->arena, orw_pattern_total(site, "A; Y"), total);
}

static void infer_linear_attention(orw_site *site)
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

static const char *attention_conflict(const orw_node *node, const orw_schema *schema)
{
    const orw_value *query = orw_node_input(node, 0);
    (void)schema;
    bool counts_heads = orw_node_attribute(node, "q_num_heads") && orw_node_attribute(node, "kv_num_heads");
    if (query && orw_type_rank(query->type) == 3 && !counts_heads) {
        return "both 'q_num_heads' and 'kv_num_heads', which inputs of rank 3 need";
    }
    return NULL;
}

const orw_op_row orw_attention_rows[] = {
    {"Attention", infer_attention, .conflict = attention_conflict,
     .ranks = ORW_RANKS({"Q", 3, 4}, {"K", 3, 4}, {"V", 3, 4}, {"past_key", 4, 4}, {"past_value", 4, 4}),
     .cost = cost_of_attention, .numeric = ORW_MULTIPLIES | ORW_ABSORBS_MASK},
    {"LinearAttention", infer_linear_attention,
     .ranks = ORW_RANKS({"query", 3, 3, "BT."}, {"key", 3, 3, "BT."}, {"value", 3, 3, "BT."},
                        {"past_state", 4, 4, "B..."}, {"decay", 3, 3, "BT."}, {"beta", 3, 3, "BT."})},
    {"RotaryEmbedding", orw_keep_shape},
    {0},
};

const orw_op_row orw_preview_attention_rows[] = {
    {"FlexAttention", .pattern = "A[:-1] C[-1]",
     .ranks = ORW_RANKS({"Q", 4, 4, "B..D"}, {"K", 4, 4, "BHSD"}, {"V", 4, 4, "BHS."}), .cost = cost_of_attention},
    {0},
};

/* Operators that quantize, dequantize, pack and unpack. */
#include "op/row.h"

static void infer_quantize(orw_site *site)
{
    orw_site asking = *site; /* the shape holds whatever the element type */
    if (!orw_site_input(site, 2) && orw_site_int(&asking, "output_dtype", 0) == 0 && !asking.is_uncertain) {
        orw_give_dtype(site, 0, ORW_UINT8);
    }
    orw_keep_shape(site);
}

/* The bits of the highest number that a group of codes can spell. */
static orw_element group_bits(int64_t radix, int64_t group_size)
{
    int64_t combinations = 1;
    for (int64_t i = 0; i < group_size; i++) {
        if (radix < 2 || __builtin_mul_overflow(combinations, radix, &combinations)) {
            return orw_unknown();
        }
    }
    if (combinations > 1) {
        return orw_number(64 - __builtin_clzll((uint64_t)combinations - 1));
    }
    return orw_unknown();
}

static void infer_pack(orw_site *site)
{
    orw_arena *arena = site->arena;
    orw_list shape = orw_site_shape(site, 0);
    int64_t group_size = orw_site_int(site, "group_size", 1);
    orw_element bits = orw_site_has(site, "bits") ? orw_number(orw_site_int(site, "bits", 0))
                                                  : group_bits(orw_site_int(site, "radix", 0), group_size);
    orw_element groups =
        orw_size_divide_up(arena, orw_list_at(shape, orw_site_int(site, "axis", -1)), orw_number(group_size));
    orw_element word = orw_number(orw_dtype_of(orw_type_dtype(site->results[0].type))->bits);
    orw_give_shape(site, 0,
                   orw_site_resized(site, orw_size_divide_up(arena, orw_size_multiply(arena, groups, bits), word)));
}

static void infer_unpack(orw_site *site)
{
    orw_give_shape(site, 0, orw_site_resized(site, orw_site_number(site, "count")));
}

const orw_op_row orw_quantization_rows[] = {
    {"DequantizeLinear", orw_keep_shape, .traits = ORW_QUANTIZES, .dtype_attribute = "output_dtype",
     .dtype_input = 'B'},
    {"DequantizePacked", .traits = ORW_QUANTIZES, .pattern = "$shape", .dtype_attribute = "output_dtype",
     .ranks = ORW_RANKS({"x", 1, 1})},
    {"DynamicQuantizeLinear", .traits = ORW_QUANTIZES, .pattern = "A;;"},
    {"Pack", infer_pack, .traits = ORW_READS_BITS, .dtype_attribute = "output_type",
     .limits = ORW_LIMITS({"output_type", .least = 1, .most = ORW_DTYPE_COUNT - 1})},
    {"QuantizeLinear", infer_quantize, .traits = ORW_QUANTIZES, .dtype_attribute = "output_dtype"},
    {"Unpack", infer_unpack, .ranks = ORW_RANKS({"count", 0, 1}), .demands = ORW_DEMANDS({"count", orw_demand_single})},
    {0},
};

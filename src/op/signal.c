/* Fourier transforms, and the windows and weights that go with them. */
#include "op/row.h"

static orw_element one_side(orw_arena *arena, orw_element length)
{
    return orw_size_add(arena, orw_size_divide(arena, length, orw_number(2)), orw_number(1));
}

static void infer_fourier(orw_site *site)
{
    orw_arena *arena = site->arena;
    orw_list shape = orw_site_shape(site, 0);
    bool is_one_sided = orw_site_int(site, "onesided", 0);
    bool gives_reals = is_one_sided && orw_site_int(site, "inverse", 0);
    int axis = orw_site_axis(site, orw_list_at(orw_site_list_or(site, "axis", 1, -2), 0), shape.count);
    if (axis < 0) {
        bool keeps_length = !is_one_sided && !orw_site_has(site, "dft_length");
        if (!keeps_length) {
            shape = orw_list_filled(arena, shape.count, orw_unknown());
        }
    } else if (orw_site_has(site, "dft_length")) {
        shape.items[axis] = orw_site_number(site, "dft_length");
    } else if (gives_reals) {
        shape.items[axis] =
            orw_size_multiply(arena, orw_size_subtract(arena, shape.items[axis], orw_number(1)), orw_number(2));
    }
    if (axis >= 0 && is_one_sided && !gives_reals) {
        shape.items[axis] = one_side(arena, shape.items[axis]);
    }
    orw_give_shape(site, 0, orw_list_splice(arena, shape, -1, shape.count, ORW_LIST(orw_number(gives_reals ? 1 : 2))));
}

static void infer_short_time_fourier(orw_site *site)
{
    orw_arena *arena = site->arena;
    orw_list signal = orw_site_shape(site, 0);
    orw_element length = orw_size_either(orw_site_size(site, 2, 0), orw_list_at(orw_site_elements(site, 3), 0));
    orw_element room = orw_size_subtract(arena, orw_list_at(signal, 1), length);
    orw_element steps = orw_size_divide(arena, room, orw_list_at(orw_site_elements(site, 1), 0));
    orw_element bins = length;
    if (orw_site_int(site, "onesided", 1)) {
        bins = one_side(arena, length);
    }
    orw_give_shape(site, 0,
                   ORW_LIST(orw_list_at(signal, 0), orw_size_add(arena, steps, orw_number(1)), bins, orw_number(2)));
}

static void infer_mel_weights(orw_site *site)
{
    orw_element half = orw_size_divide(site->arena, orw_list_at(orw_site_elements(site, 1), 0), orw_number(2));
    orw_element bins = orw_list_at(orw_site_elements(site, 0), 0);
    orw_give_shape(site, 0, ORW_LIST(orw_size_add(site->arena, half, orw_number(1)), bins));
}

const orw_op_row orw_signal_rows[] = {
    {"BlackmanWindow", .pattern = "$size", .dtype_attribute = "output_datatype", .ranks = ORW_RANKS({"size", 0, 1}),
     .demands = ORW_DEMANDS({"size", orw_demand_single})},
    {"DFT", infer_fourier, .numeric = ORW_GROWS},
    {"HammingWindow", .pattern = "$size", .dtype_attribute = "output_datatype", .ranks = ORW_RANKS({"size", 0, 1}),
     .demands = ORW_DEMANDS({"size", orw_demand_single})},
    {"HannWindow", .pattern = "$size", .dtype_attribute = "output_datatype", .ranks = ORW_RANKS({"size", 0, 1}),
     .demands = ORW_DEMANDS({"size", orw_demand_single})},
    {"MelWeightMatrix", infer_mel_weights, .dtype_attribute = "output_datatype"},
    {"STFT", infer_short_time_fourier, .ranks = ORW_RANKS({"window", 1, 1}),
     .demands = ORW_DEMANDS({"frame_step", orw_demand_single}, {"frame_length", orw_demand_single}),
     .numeric = ORW_GROWS},
    {0},
};

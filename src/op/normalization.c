/* Operators that scale a tensor by its own statistics, as the softmaxes do too. */
#include "op/row.h"

/* Before opset 13 the axis only said where to flatten, and runtimes take the default of 1 on a vector. */
static void infer_along_axis(orw_site *site)
{
    orw_site asking = *site; /* the shape holds whatever the axis */
    if (site->schema->since >= 13) {
        orw_site_main_axis(&asking, orw_type_rank(orw_site_type(site, 0)));
    }
    site->fault = asking.fault;
    orw_keep_shape(site);
}

static void infer_layer_normalization(orw_site *site)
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

/* With `spatial` off, the oldest versions keep statistics for each cell. */
static const char *demand_statistics(const orw_subject *subject)
{
    int64_t spatial;
    bool is_by_cell =
        orw_schema_attribute(subject->schema, "spatial") && !(orw_subject_int(&spatial, subject, "spatial") && spatial);
    int rank = orw_known_rank(subject->value);
    if (rank == 0 || (rank > 1 && !is_by_cell)) {
        return "one value for each channel";
    }
    return orw_demand_per_channel(subject);
}

static const char *batch_norm_conflict(const orw_node *node, const orw_schema *schema)
{
    if (node->output_count > 1 && node->output_count < schema->max_outputs) {
        return "either one output or all of them";
    }
    return NULL;
}

const orw_op_row orw_normalization_rows[] = {
    {"BatchNormalization", .pattern = "A; D; D; D; D", .conflict = batch_norm_conflict,
     .ranks = ORW_RANKS({"input_mean", 1, 1}, {"input_var", 1, 1}),
     .demands = ORW_DEMANDS({"scale", orw_demand_per_channel}, {"B", orw_demand_per_channel},
                            {"mean", demand_statistics}, {"var", demand_statistics},
                            {"input_mean", orw_demand_per_channel}, {"input_var", orw_demand_per_channel})},
    {"GroupNormalization", orw_keep_shape, .ranks = ORW_RANKS({"scale", 1, 1, "C"}, {"bias", 1, 1, "C"}),
     .demands = ORW_DEMANDS({"scale", orw_demand_per_channel, 21}), .numeric = ORW_TAMES},
    {"Hardmax", infer_along_axis},
    {"InstanceNormalization", orw_keep_shape, .ranks = ORW_RANKS({"scale", 1, 1}, {"B", 1, 1}),
     .demands = ORW_DEMANDS({"scale", orw_demand_per_channel}, {"B", orw_demand_per_channel}), .numeric = ORW_TAMES},
    {"LRN", orw_keep_shape},
    {"LayerNormalization", infer_layer_normalization, .dtype_attribute = "stash_type",
     .traits = ORW_RUNS_EARLY | ORW_TAKES_ANY_ATTRIBUTE,
     .demands = ORW_DEMANDS({"Scale", orw_demand_broadcastable}, {"B", orw_demand_broadcastable}),
     .numeric = ORW_TAMES},
    {"LogCumSumExp", infer_along_axis},
    {"LogSoftmax", infer_along_axis, .numeric = ORW_TAMES},
    {"LpNormalization", infer_along_axis, .numeric = ORW_TAMES},
    {"MeanVarianceNormalization", orw_keep_shape, .numeric = ORW_TAMES},
    {"RMSNormalization", orw_keep_shape, .demands = ORW_DEMANDS({"scale", orw_demand_broadcastable}),
     .numeric = ORW_TAMES},
    {"Softmax", infer_along_axis, .numeric = ORW_TAMES | ORW_ABSORBS_MASK},
    {0},
};

/* Optimisers, gradients and losses. */
#include "op/row.h"

/* After the rate and the step come the tensors, their gradients and their states. All but the gradients come out. */
static void infer_optimizer(orw_site *site)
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
static void infer_gradient(orw_site *site)
{
    for (size_t i = 0; i < site->node->output_count; i++) {
        orw_give_type(site, i, orw_site_type(site, i));
    }
}

static void infer_loss(orw_site *site)
{
    orw_give_shape(site, 0, orw_site_string_is(site, "reduction", "none") ? orw_site_shape(site, 1) : (orw_list){0});
    orw_give_shape(site, 1, orw_site_shape(site, 0));
}

/* The shape of the scores, without their axis of classes. */
static const char *demand_labels(const orw_subject *subject)
{
    const char *wanted = orw_demand_rank_less(subject, 1);
    for (int axis = 0; !wanted && axis < orw_known_rank(subject->value); axis++) {
        wanted = orw_demand_size(subject, axis, orw_subject_input_size(subject, 0, axis + (axis > 0)));
    }
    return wanted;
}

const orw_op_row orw_training_rows[] = {
    {"Adagrad", infer_optimizer},
    {"Adam", infer_optimizer},
    {"Gradient", infer_gradient},
    {"Momentum", infer_optimizer},
    {0},
};

const orw_op_row orw_loss_rows[] = {
    {"NegativeLogLikelihoodLoss", infer_loss, .ranks = ORW_RANKS({"input", 2, ORW_ANY_RANK}, {"weight", 1, 1}),
     .demands = ORW_DEMANDS({"target", demand_labels}), .limits = ORW_LIMITS({"reduction", "none, sum, mean"})},
    {"SoftmaxCrossEntropyLoss", infer_loss, .ranks = ORW_RANKS({"weights", 1, 1}, {"scores", 2, ORW_ANY_RANK}),
     .demands = ORW_DEMANDS({"labels", demand_labels}), .limits = ORW_LIMITS({"reduction", "none, sum, mean"})},
    {0},
};

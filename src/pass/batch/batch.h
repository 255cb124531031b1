/* Making a model that takes one item take a batch of them. */
#ifndef ORW_PASS_BATCH_BATCH_H
#define ORW_PASS_BATCH_BATCH_H

#include "rule/rule.h"

extern const orw_action orw_action_batch;

typedef struct orw_batch_request {
    orw_dim size;        /* a positive number or a symbol, which must live as long as the model */
    orw_rule_list rules; /* to try before the built-in ones */
    size_t fired;        /* out: how often those did */
} orw_batch_request;

/* Each input whose first size is 1 then takes `size` items, and each output is the single results, joined along its
 * first axis. Needs topological order. After a refusal the model must not be written. */
orw_status orw_batch_model(orw_context *context, orw_model *model, orw_batch_request *request);

/* Whether the input of the main graph is one that takes the batch. */
bool orw_input_takes_batch(const orw_declaration *input);

/* What orw_batch_model() must agree with, made without its rules: one copy of the graph for each of `size` items. */
orw_status orw_repeat_model(orw_context *context, orw_model *model, int64_t size);

#endif

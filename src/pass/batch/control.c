/* Batches If and Loop, as long as every item takes the same way through them. */
#include "pass/batch/batcher.h"

#include "eval/eval.h"
#include "ir/constant.h"
#include "ir/identity.h"
#include "ir/names.h"

enum {
    LOOP_CONTROLS = 2 /* the inputs before the carried values */
};

static orw_value *output_of(const orw_graph *graph, size_t index)
{
    return graph->outputs.items[index]->use.value;
}

static orw_value *fresh_value(orw_graph *graph, const char *name)
{
    return orw_value_new(graph, orw_fresh_name(graph->model, ORW_VALUE_NAME, name));
}

/* An output must be a value of its own graph, and `value` may be a constant that others share. */
static orw_value *give_instead(orw_declaration *output, orw_value *value)
{
    orw_value *former = output->use.value;
    orw_value *copy = fresh_value(output->graph, former->name);
    if (!output->graph->parent) {
        const char *name = former->name;
        orw_value_rename(former, copy->name);
        orw_value_rename(copy, name);
    }
    orw_graph_add_identity(output->graph, NULL, value, copy);
    orw_use_set(&output->use, copy);
    return copy;
}

orw_status orw_batch_output(orw_batcher *batcher, orw_declaration *output)
{
    orw_value *value = output->use.value;
    if (orw_is_batched(batcher, value)) {
        return ORW_OK;
    }
    bool keeps_name = !output->graph->parent && (value->is_input || value->is_pinned);
    orw_value *spread = keeps_name ? NULL : orw_spread(batcher, value, output->graph, NULL);
    if (!spread) {
        orw_error(batcher->context->diags, "cannot-batch", batcher->model->path,
                  "the output '%s' is the same for every item, and cannot be repeated for each", value->name);
        return ORW_REFUSED;
    }
    orw_value *copy = give_instead(output, spread);
    copy->type = value->type;
    orw_set_batched(batcher, copy);
    return ORW_OK;
}

static orw_status batch_if(orw_batcher *batcher, orw_node *node)
{
    orw_graph *branches[] = {orw_node_subgraph(node, 0), orw_node_subgraph(node, 1)};
    if (orw_is_batched(batcher, orw_node_input(node, 0))) {
        return orw_refuse_batch(batcher, node, "its condition differs between the items");
    }
    ORW_TRY(orw_batch_graph(batcher, branches[0]));
    ORW_TRY(orw_batch_graph(batcher, branches[1]));
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i] && (orw_is_batched(batcher, output_of(branches[0], i)) ||
                                 orw_is_batched(batcher, output_of(branches[1], i)))) {
            ORW_TRY(orw_batch_output(batcher, branches[0]->outputs.items[i]));
            ORW_TRY(orw_batch_output(batcher, branches[1]->outputs.items[i]));
            orw_set_batched(batcher, node->outputs[i]);
        }
    }
    return ORW_OK;
}

/* Loops */

typedef struct forecast {
    orw_batcher *batcher;
    orw_map reached; /* the body's values that may turn out batched */
} forecast;

static bool may_be_batched(const forecast *ahead, const orw_value *value)
{
    return value && (orw_is_batched(ahead->batcher, value) || orw_map_get_pointer(&ahead->reached, value));
}

static void forecast_node(forecast *ahead, const orw_node *node)
{
    orw_arena *arena = ahead->batcher->scratch;
    const orw_schema *schema = orw_node_schema(node);
    orw_values reads = {0};
    if (!schema || node->input_count != 1 || orw_evaluation_reads(schema, 0)) {
        orw_node_add_reads(arena, &reads, node);
    }
    bool is_reached = false;
    for (size_t i = 0; i < reads.count; i++) {
        is_reached |= may_be_batched(ahead, reads.items[i]);
    }
    for (size_t i = 0; is_reached && i < node->output_count; i++) {
        if (node->outputs[i]) {
            *orw_map_slot_pointer(arena, &ahead->reached, node->outputs[i]) = ahead;
        }
    }
}

/* A carried value is batched from the start if any round makes it so. */
static void choose_carried(orw_batcher *batcher, const orw_node *loop, const orw_graph *body)
{
    forecast ahead = {.batcher = batcher};
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (const orw_node *node = body->first; node; node = node->next) {
            forecast_node(&ahead, node);
        }
        for (size_t i = LOOP_CONTROLS; i < body->inputs.count; i++) {
            orw_value *carried = body->inputs.items[i]->use.value;
            if (!orw_is_batched(batcher, carried) &&
                (orw_is_batched(batcher, orw_node_input(loop, i)) || may_be_batched(&ahead, output_of(body, i - 1)))) {
                orw_set_batched(batcher, carried);
                has_grown = true;
            }
        }
    }
}

static orw_status batch_carried(orw_batcher *batcher, orw_node *loop, orw_graph *body, size_t index)
{
    orw_value *start = orw_node_input(loop, index);
    if (!orw_is_batched(batcher, body->inputs.items[index]->use.value)) {
        return orw_is_batched(batcher, output_of(body, index - 1))
                   ? orw_refuse_batch(batcher, loop, "a carried value comes to differ between the items")
                   : ORW_OK;
    }
    if (!orw_is_batched(batcher, start)) {
        orw_value *spread = orw_spread(batcher, start, loop->graph, loop);
        if (!spread) {
            return orw_refuse_batch(batcher, loop,
                                    orw_format(batcher->scratch, "'%s' cannot be repeated", start->name));
        }
        orw_node_set_input(loop, index, spread);
    }
    if (orw_node_output(loop, index - LOOP_CONTROLS)) {
        orw_set_batched(batcher, loop->outputs[index - LOOP_CONTROLS]);
    }
    return orw_batch_output(batcher, body->outputs.items[index - 1]);
}

/* The loop piles up its rounds before the items, so the two change places after it. */
static const orw_term *items_first(orw_stacking *stacking, orw_value *piled, const orw_type *single)
{
    orw_builder *builder = stacking->builder;
    orw_terms order = {0};
    for (int axis = 0; axis < piled->type->rank; axis++) {
        ORW_PUSH(builder->arena, &order, orw_term_int(builder->arena, axis < 2 ? 1 - axis : axis, true));
    }
    const orw_term *input = orw_term_value(builder->arena, piled);
    const orw_term *stacked =
        orw_apply_named(builder, "Transpose", &input, 1, "perm", orw_term_list(builder->arena, order));
    return orw_join_items(stacking, stacked, single);
}

static orw_status batch_scanned(orw_batcher *batcher, orw_node *loop, orw_graph *body, size_t index)
{
    orw_declaration *output = body->outputs.items[index + 1];
    orw_value *round = output->use.value;
    orw_value *result = loop->outputs[index];
    if (!result || !orw_is_batched(batcher, round)) {
        return ORW_OK;
    }
    orw_builder builder = orw_builder_start(batcher->scratch, batcher->context, body);
    orw_stacking stacking = {.batcher = batcher, .builder = &builder};
    const orw_term *term = orw_stack(&stacking, orw_term_value(builder.arena, round));
    orw_value *stacked = orw_stacking_insert(&stacking, term, NULL, round->name);
    if (!stacked) {
        return orw_refuse_batch(batcher, loop, term->reason);
    }
    orw_arena *arena = batcher->model->arena;
    give_instead(output, stacked);
    orw_declaration_set_type(output, orw_type_tensor(arena, round->type->dtype, round->type->rank + 1));

    orw_value *piled = fresh_value(loop->graph, result->name);
    piled->type = orw_type_tensor(arena, round->type->dtype, round->type->rank + 2);
    orw_node_set_output(loop, index, piled);
    orw_node *after = loop->next;
    builder = orw_builder_start(batcher->scratch, batcher->context, loop->graph);
    stacking = (orw_stacking){.batcher = batcher, .builder = &builder};
    term = items_first(&stacking, piled, result->type);
    orw_value *joined = orw_stacking_insert(&stacking, term, after, result->name);
    if (!joined) {
        return orw_refuse_batch(batcher, loop, term->reason);
    }
    orw_node_set_output(joined->producer, 0, result);
    orw_set_batched(batcher, result);
    return ORW_OK;
}

static orw_status batch_loop(orw_batcher *batcher, orw_node *loop)
{
    static const char uneven[] = "the items may need different numbers of rounds";
    orw_graph *body = orw_node_subgraph(loop, 0);
    if (orw_is_batched(batcher, orw_node_input(loop, 0)) || orw_is_batched(batcher, orw_node_input(loop, 1))) {
        return orw_refuse_batch(batcher, loop, uneven);
    }
    choose_carried(batcher, loop, body);
    ORW_TRY(orw_batch_graph(batcher, body));
    if (orw_is_batched(batcher, output_of(body, 0))) {
        return orw_refuse_batch(batcher, loop, uneven);
    }
    for (size_t i = LOOP_CONTROLS; i < body->inputs.count; i++) {
        ORW_TRY(batch_carried(batcher, loop, body, i));
    }
    for (size_t i = body->inputs.count - LOOP_CONTROLS; i < loop->output_count; i++) {
        ORW_TRY(batch_scanned(batcher, loop, body, i));
    }
    return ORW_OK;
}

static bool is_sound_if(const orw_node *node)
{
    const orw_graph *second = orw_node_subgraph(node, 1);
    return orw_node_is(node, "If") && second && second->outputs.count >= node->output_count &&
           orw_node_subgraph(node, 0)->outputs.count >= node->output_count;
}

static bool is_sound_loop(const orw_node *node)
{
    const orw_graph *body = orw_node_subgraph(node, 0);
    bool is_sound = orw_node_is(node, "Loop") && body->inputs.count >= LOOP_CONTROLS &&
                    body->outputs.count + 1 >= body->inputs.count && body->outputs.count > node->output_count;
    for (size_t i = LOOP_CONTROLS; is_sound && i < body->inputs.count; i++) {
        is_sound = orw_node_input(node, i) != NULL;
    }
    return is_sound;
}

orw_status orw_batch_control(orw_batcher *batcher, orw_node *node)
{
    if (is_sound_if(node)) {
        return batch_if(batcher, node);
    }
    if (is_sound_loop(node)) {
        return batch_loop(batcher, node);
    }
    return orw_refuse_batch(batcher, node, "of the nodes with subgraphs, only a valid If or Loop does");
}

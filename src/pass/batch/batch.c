/* Follows a batch from the inputs to the outputs, and brings the declared types up to date. */
#include "pass/batch/batcher.h"

#include "base/escape.h"
#include "infer/infer.h"
#include "ir/constant.h"
#include "op/traits.h"
#include "pass/declared.h"
#include "pass/edit/edit.h"
#include "pass/inline/inline.h"

bool orw_is_batched(const orw_batcher *batcher, const orw_value *value)
{
    return value && orw_map_get_pointer(&batcher->batched, value);
}

void orw_set_batched(orw_batcher *batcher, orw_value *value)
{
    *orw_map_slot_pointer(batcher->arena, &batcher->batched, value) = value;
}

orw_status orw_refuse_batch(const orw_batcher *batcher, const orw_node *node, const char *reason)
{
    orw_diag *diag =
        orw_node_report(batcher->context->diags, ORW_ERROR, "cannot-batch", node, "cannot take a batch: %s", reason);
    orw_diag_help(diag, "`onnxrw simplify` may remove the obstacle; or give a `batch` rule with -r FILE, or cut the "
                        "node off with `onnxrw extract`");
    return ORW_REFUSED;
}

static bool reads_batch(const orw_batcher *batcher, const orw_node *node)
{
    orw_values reads = {0};
    orw_node_add_reads(batcher->scratch, &reads, node);
    for (size_t i = 0; i < reads.count; i++) {
        if (orw_is_batched(batcher, reads.items[i])) {
            return true;
        }
    }
    return false;
}

static orw_status batch_node(orw_batcher *batcher, orw_node *node, orw_node **next)
{
    orw_arena_reset(batcher->scratch);
    bool has_subgraphs = orw_node_subgraph(node, 0) != NULL;
    if (reads_batch(batcher, node)) {
        return has_subgraphs ? orw_batch_control(batcher, node) : orw_batch_node(batcher, node, next);
    }
    /* Noise in the shape of a shared value is drawn for each item, by repeating that value. */
    if (node->input_count > 0 && orw_operator_is(orw_node_operator(node), ORW_RANDOM)) {
        return orw_batch_node(batcher, node, next);
    }
    for (const orw_node *inner = node; inner && orw_node_within(inner, node->graph) == node;
         inner = orw_graph_next(node->graph, inner)) {
        if (orw_operator_is(orw_node_operator(inner), ORW_RANDOM)) {
            return orw_refuse_batch(batcher, inner, "every item would get the same random numbers");
        }
    }
    return ORW_OK;
}

orw_status orw_batch_graph(orw_batcher *batcher, orw_graph *graph)
{
    for (orw_node *node = graph->first, *next; node; node = next) {
        next = node->next;
        ORW_TRY(batch_node(batcher, node, &next));
    }
    return ORW_OK;
}

bool orw_input_takes_batch(const orw_declaration *input)
{
    return !input->use.value->is_initializer && orw_type_rank(input->type) > 0 && input->type->dims[0].size == 1;
}

static orw_status choose_inputs(orw_batcher *batcher)
{
    orw_diags *diags = batcher->context->diags;
    const orw_model *model = batcher->model;
    const orw_declarations *inputs = &model->graph->inputs;
    for (size_t i = inputs->count; i-- > 0;) {
        if (orw_input_takes_batch(inputs->items[i])) {
            batcher->anchor = inputs->items[i]->use.value;
            orw_set_batched(batcher, batcher->anchor);
        }
    }
    if (!batcher->anchor) {
        orw_diag_help(orw_error(diags, "cannot-batch", model->path, "no input has 1 as its first size"),
                      "--dim sets a batch that is free already");
        return ORW_REFUSED;
    }
    for (size_t i = 0; i < inputs->count; i++) {
        const orw_value *input = inputs->items[i]->use.value;
        if (!input->is_initializer && !orw_is_batched(batcher, input)) {
            orw_warning(diags, "shared-input", model->path, "every item shares '%s', since its first size is not 1",
                        input->name);
        }
    }
    return ORW_OK;
}

static orw_status check_model(const orw_batcher *batcher)
{
    const orw_model *model = batcher->model;
    const char *symbol = batcher->request->size.symbol;
    orw_strings symbols = orw_model_symbols(batcher->arena, model);
    if (symbol && orw_strings_have(&symbols, symbol)) {
        orw_diag_help(orw_error(batcher->context->diags, "cannot-batch", model->path,
                                "a dimension is named '%s' already", symbol),
                      "give the batch another name, or set that dimension with --dim");
        return ORW_REFUSED;
    }
    if (model->has_training_info) {
        orw_error(batcher->context->diags, "cannot-batch", model->path, "training_info cannot take a batch");
        return ORW_REFUSED;
    }
    return ORW_OK;
}

/* An output's declaration may leave out what is known of one item. */
static void declare_batch(const orw_batcher *batcher, orw_declaration *declaration)
{
    orw_arena *arena = batcher->model->arena;
    const orw_value *value = declaration->use.value;
    const orw_type *single = declaration->type;
    if (!orw_is_batched(batcher, value) || orw_type_rank(single) < 0) {
        return;
    }
    if (single->rank > 0 && orw_type_rank(value->type) == single->rank && value->type->dims[0].size >= 0) {
        orw_type *closer = orw_type_copy(arena, single);
        closer->dims[0] = value->type->dims[0];
        single = closer;
    }
    orw_declaration_set_type(declaration, orw_joined_type(arena, single, batcher->request->size));
}

static void declare_all(const orw_batcher *batcher)
{
    orw_graphs graphs = orw_model_graphs(batcher->arena, batcher->model);
    for (size_t i = 0; i < graphs.count; i++) {
        orw_declarations all = orw_graph_declarations(batcher->arena, graphs.items[i]);
        for (size_t k = 0; k < all.count; k++) {
            declare_batch(batcher, all.items[k]);
        }
    }
}

static orw_status batch_outputs(orw_batcher *batcher)
{
    const orw_declarations *outputs = &batcher->model->graph->outputs;
    for (size_t i = 0; i < outputs->count; i++) {
        ORW_TRY(orw_batch_output(batcher, outputs->items[i]));
        const orw_value *value = outputs->items[i]->use.value;
        if (orw_type_rank(value->type) > 0 && value->type->dims[0].size != 1) {
            orw_note(batcher->context->diags, "edit", "'%s' holds each item's %s in turn, along its first axis",
                     value->name, orw_type_describe(batcher->scratch, value->type));
        }
    }
    return ORW_OK;
}

/* One body cannot serve calls that differ in which of their inputs are batched. */
static orw_status inline_functions(const orw_batcher *batcher)
{
    size_t count = batcher->model->function_count;
    if (count == 0) {
        return ORW_OK;
    }
    orw_note(batcher->context->diags, "edit", "inlined %zu function%s, to follow the batch", count, orw_plural(count));
    return orw_inline_all(batcher->context, batcher->model);
}

static orw_status batch(orw_batcher *batcher)
{
    ORW_TRY(choose_inputs(batcher));
    ORW_TRY(check_model(batcher));
    ORW_TRY(orw_batcher_load_rules(batcher));
    if (batcher->request->size.size == 1) {
        return ORW_OK;
    }
    ORW_TRY(inline_functions(batcher));
    orw_infer_model(batcher->model);
    ORW_TRY(orw_batch_graph(batcher, batcher->model->graph));
    ORW_TRY(batch_outputs(batcher));
    declare_all(batcher);
    orw_note(batcher->context->diags, "edit", "rewrote %zu node%s for the batch", batcher->rewritten,
             orw_plural(batcher->rewritten));
    return ORW_OK;
}

orw_status orw_batch_model(orw_context *context, orw_model *model, orw_batch_request *request)
{
    orw_batcher batcher = {.context = context, .model = model, .request = request};
    batcher.arena = orw_arena_new(context->arena);
    batcher.scratch = orw_arena_new(batcher.arena);
    orw_status status = batch(&batcher);
    orw_arena_free(batcher.arena);
    return status;
}

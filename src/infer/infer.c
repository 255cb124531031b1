/* Walking nodes, graphs and calls. */
#include "infer/infer.h"

#include "infer/bind.h"
#include "ir/constant.h"
#include "ir/walk.h"
#include "op/row.h"
#include "schema/hooks.h"

#include <assert.h>

/* The budget counts the values that are read and written. */
enum {
    BUDGET_OF_MODEL = 600000,
    BUDGET_PER_NODE = 30,
    BUDGET_OF_LONE_NODE = 20000,
    MAX_CALL_DEPTH = 64
};

enum {
    FARTHEST_FOLLOWED = 6,
    MOST_INPUTS_FOLLOWED = 3
};

static const orw_knowledge nothing = {.facts.elements.count = ORW_UNKNOWN};

static void follow_call(orw_site *site, const orw_function *function);

/* A fault in a body is the call's, unless the body has it by itself or the node may never run. */
static void blame_call(const orw_site *site, const char *fault)
{
    orw_frame *frame = site->engine->frame;
    const orw_node *node = site->node;
    if (!frame->fault && node->graph == frame->function->body && !orw_infer_fault(node)) {
        const orw_node *call = frame->call;
        frame->fault = orw_format(frame->arena, "calls %s, where %s %s",
                                  orw_operator_label(site->arena, call->domain, call->op_type, call->overload),
                                  orw_node_label(site->arena, node), fault);
    }
}

static bool reads_varying_rank(const orw_node *node)
{
    for (size_t i = 0; i < node->input_count; i++) {
        const orw_value *input = node->inputs[i].value;
        if (input && input->facts && input->facts->rank_varies) {
            return true;
        }
    }
    return false;
}

static void store_results(orw_site *site)
{
    bool follows_varying_rank = site->row && reads_varying_rank(site->node);
    const char *fault = site->fault;
    if (site->is_uncertain || site->engine->is_unreachable) {
        fault = NULL;
    }
    if (fault && site->engine->frame) {
        blame_call(site, fault);
    }
    for (size_t i = 0; i < site->node->output_count; i++) {
        orw_knowledge result = site->results[i];
        if (site->is_uncertain || site->fault) {
            result =
                (orw_knowledge){orw_type_believed(site->arena, result.type, ORW_TRUST_ELEMENT_TYPE), nothing.facts};
        }
        if (site->node->outputs[i]) {
            result.facts.fault = fault;
            result.facts.rank_varies |= follows_varying_rank;
            orw_bind(site->engine, site->arena, site->node->outputs[i], result);
        }
    }
}

/* A hook's callback may give other shapes. */
static void pass_element_types(orw_site *site)
{
    for (size_t i = 0; i < site->node->output_count; i++) {
        site->results[i].type = orw_type_believed(site->arena, orw_site_type(site, i), ORW_TRUST_ELEMENT_TYPE);
    }
}

/* We do not hold such a node to a signature, so what looks like a fault may be a form that we do not know. */
static void infer_without_schema(orw_site *site)
{
    const orw_operator *op = orw_node_operator(site->node);
    if (op && !orw_operator_is(op, ORW_RUNS_EARLY)) {
        return;
    }
    /* In its early form, LayerNormalization may mix two types. */
    if (op && orw_site_input(site, 1) &&
        orw_type_dtype(orw_site_type(site, 0)) != orw_type_dtype(orw_site_type(site, 1))) {
        return;
    }
    site->schema = op ? op->versions : NULL;
    site->row = orw_node_row(site->node);
    if (site->row) {
        orw_infer_outputs(site);
        site->is_uncertain = site->is_uncertain || site->fault;
    }
}

/* Returns whether the first output's type is all that was found, and owes nothing to its declarations. */
static bool infer_afresh(orw_engine *engine, orw_arena *scratch, orw_node *node, const orw_schema *schema)
{
    orw_site site = {.engine = engine, .node = node, .schema = schema, .arena = scratch};
    site.results = ORW_ARRAY(scratch, orw_knowledge, node->output_count + 1); /* there is always a first */
    for (size_t i = 0; i <= node->output_count; i++) {
        site.results[i] = nothing;
    }
    engine->budget -= 1 + (int64_t)node->input_count + node->output_count;
    const orw_function *callee = site.schema ? NULL : orw_node_callee(node);
    if (site.schema) {
        site.row = orw_operator_row(site.schema->op);
        orw_infer_outputs(&site);
    } else if (callee) {
        follow_call(&site, callee);
    } else if (orw_node_is_hook(node)) {
        pass_element_types(&site);
    } else {
        infer_without_schema(&site);
    }
    if (node->attribute_count && !(site.row && site.row->bodies)) {
        orw_infer_subgraphs(&site);
    }
    store_results(&site);
    const orw_type *found = site.results[0].type;
    const orw_value *output = orw_node_output(node, 0);
    return output && !output->facts && !site.fault && !site.is_uncertain && orw_type_is_complete(found) &&
           found->rank <= ORW_MAX_RANK;
}

/* `scratch` is reset. */
static void infer_node(orw_engine *engine, orw_arena *scratch, orw_node *node)
{
    const orw_schema *schema = orw_node_schema(node);
    /* Within a call types live briefly, and binding must also save what each value held. */
    const orw_type **known = engine->frame ? NULL : orw_situation_slot(engine->situations, node, schema);
    if (known && *known && !ORW_CHECK_INVARIANTS) {
        node->outputs[0]->type = *known;
        node->outputs[0]->facts = NULL;
        engine->budget -= 3 + (int64_t)node->input_count; /* what inferring and binding take */
        return;
    }
    bool can_serve_again = infer_afresh(engine, scratch, node, schema);
    orw_arena_reset(scratch);
    if (known && *known) {
        assert(can_serve_again && orw_type_equal(*known, node->outputs[0]->type));
        node->outputs[0]->type = *known;
    } else if (known && can_serve_again) {
        *known = node->outputs[0]->type;
    }
}

/* An initializer that callers may override has only the type that its input declares. */
static bool has_type_of_tensor(orw_value *value)
{
    return value->is_initializer && (!value->is_input || orw_value_constant(value));
}

static void infer_graph(orw_engine *engine, orw_arena *scratch, orw_graph *graph, const orw_knowledge *inputs,
                        size_t count)
{
    orw_arena *arena = orw_arena_new(scratch);
    engine->depth++;
    for (size_t i = 0; i < graph->inputs.count; i++) {
        orw_value *value = graph->inputs.items[i]->use.value;
        if (value) {
            orw_bind(engine, arena, value, i < count ? inputs[i] : nothing);
        }
    }
    for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        if (has_type_of_tensor(value)) {
            orw_bind(engine, arena, value, (orw_knowledge){orw_tensor_type(arena, value->tensor), nothing.facts});
            orw_arena_reset(arena);
        }
    }
    for (orw_node *node = graph->first; node; node = orw_node_step(node)) {
        infer_node(engine, arena, node);
    }
    engine->depth--;
    orw_arena_free(arena);
}

static bool is_recursive(const orw_site *site, const orw_function *function)
{
    for (const orw_frame *frame = site->engine->frame; frame; frame = frame->outer) {
        if (frame->call->graph->function == function) {
            return true;
        }
    }
    return site->node->graph->function == function;
}

static void follow_call(orw_site *site, const orw_function *function)
{
    orw_engine *engine = site->engine;
    if (engine->budget <= 0 || engine->depth > MAX_CALL_DEPTH || is_recursive(site, function)) {
        return;
    }
    orw_graph *body = function->body;
    orw_knowledge *inputs = ORW_ARRAY(site->arena, orw_knowledge, body->inputs.count);
    for (size_t i = 0; i < body->inputs.count; i++) {
        inputs[i] = orw_site_forward(site, i);
        inputs[i].facts.is_omitted = !orw_site_input(site, i);
    }
    orw_frame frame = {.call = site->node, .function = function, .outer = engine->frame, .arena = site->arena};
    engine->frame = &frame;
    infer_graph(engine, site->arena, body, inputs, body->inputs.count);
    for (size_t i = 0; i < body->outputs.count && i < site->node->output_count; i++) {
        site->results[i] = orw_result_of(site->arena, body->outputs.items[i]->use.value);
    }
    while (frame.saved.count > 0) {
        const orw_saved_value *saved = &frame.saved.items[--frame.saved.count];
        saved->value->type = saved->type;
        saved->value->facts = saved->facts;
    }
    assert(engine->frame == &frame);
    engine->frame = frame.outer;
    site->fault = frame.fault;
}

void orw_infer_model(orw_model *model)
{
    if (model->inferred_at == model->edits) {
        return;
    }
    orw_arena *scratch = orw_arena_new(model->arena);
    int64_t budget = BUDGET_OF_MODEL + BUDGET_PER_NODE * (int64_t)orw_model_node_count(model);
    orw_engine engine = {infer_graph, orw_situations_new(scratch, model), .budget = budget / 4};
    /* Bodies go first, so that a call can tell its own faults from theirs. */
    for (orw_function *function = model->first_function; function; function = function->next) {
        infer_graph(&engine, scratch, function->body, NULL, 0);
    }
    engine.budget = budget;
    infer_graph(&engine, scratch, model->graph, NULL, 0);
    assert(engine.depth == 0 && !engine.frame);
    model->inferred_at = model->edits;
    orw_arena_free(scratch);
}

void orw_infer_node(orw_node *node)
{
    orw_infer_nodes(&node, 1, NULL);
}

void orw_infer_nodes(orw_node *const *nodes, size_t count, orw_situations *situations)
{
    orw_arena *scratch = count > 0 ? orw_arena_new(nodes[0]->graph->arena) : NULL;
    for (size_t i = 0; i < count; i++) {
        orw_engine engine = {.infer_graph = infer_graph, .situations = situations, .budget = BUDGET_OF_LONE_NODE};
        infer_node(&engine, scratch, nodes[i]);
    }
    orw_arena_free(scratch);
}

/* Whether an operator that we cannot infer lies at most a few nodes before the value, with no rank known since. */
static bool follows_unknown_operator(const orw_value *value, int distance)
{
    const orw_node *node = value ? value->producer : NULL;
    if (!node || distance == 0 || orw_type_rank(value->type) >= 0) {
        return false;
    }
    if (!orw_node_schema(node)) {
        return !orw_node_callee(node) && !orw_node_is_hook(node);
    }
    for (size_t i = 0; i < node->input_count && i < MOST_INPUTS_FOLLOWED; i++) {
        if (follows_unknown_operator(node->inputs[i].value, distance - 1)) {
            return true;
        }
    }
    return false;
}

void orw_declare_lost_type(orw_value *value, const orw_type *former)
{
    bool is_lost = orw_type_dtype(former) && (!orw_type_dtype(value->type) || former->rank >= 0);
    /* A function's types may differ from call to call. */
    if (is_lost && !value->declarations && !value->graph->function && !orw_types_conflict(former, value->type) &&
        follows_unknown_operator(value, FARTHEST_FOLLOWED)) {
        orw_graph_add_info(value->graph, value, orw_type_public(value->graph->arena, former));
    }
}

const char *orw_infer_fault(const orw_node *node)
{
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i]) {
            if (!node->outputs[i]->facts) {
                return NULL;
            }
            return node->outputs[i]->facts->fault;
        }
    }
    return NULL;
}

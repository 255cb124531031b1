/* Operators that run subgraphs. */
#include "op/row.h"

#include "op/shape/engine.h"

enum {
    MAX_TURNS = 4 /* to find the shapes that a loop keeps, before settling for element types */
};

/* NULL too for a reference, whose graph lies in a caller's scope. */
static orw_graph *graph_named(const orw_site *site, const char *name)
{
    const orw_attribute *attribute = orw_node_attribute(site->node, name);
    if (attribute && !attribute->reference && attribute->type == ORW_ATTRIBUTE_GRAPH) {
        return attribute->graph;
    }
    return NULL;
}

static orw_knowledge output_of(const orw_site *site, const orw_graph *graph, size_t index)
{
    return orw_result_of(site->arena,
                         graph && index < graph->outputs.count ? graph->outputs.items[index]->use.value : NULL);
}

static orw_knowledge typed(const orw_type *type)
{
    return (orw_knowledge){type, {.elements = ORW_NO_LIST}};
}

static void infer_branch(orw_site *site, orw_graph *branch, bool is_unreachable)
{
    bool was_unreachable = site->engine->is_unreachable;
    site->engine->is_unreachable = was_unreachable || is_unreachable;
    if (branch) {
        orw_infer_subgraph(site, branch, NULL, 0);
    }
    site->engine->is_unreachable = was_unreachable;
}

static orw_knowledge either(orw_arena *arena, orw_knowledge a, orw_knowledge b)
{
    orw_knowledge joined = typed(orw_type_join(arena, a.type, b.type));
    bool both_ranked = orw_type_rank(a.type) >= 0 && orw_type_rank(b.type) >= 0;
    joined.facts.rank_varies =
        a.facts.rank_varies || b.facts.rank_varies || (both_ranked && a.type->rank != b.type->rank);
    return joined;
}

static void infer_if(orw_site *site)
{
    orw_graph *branches[] = {graph_named(site, "else_branch"), graph_named(site, "then_branch")};
    orw_element condition = orw_list_at(orw_site_elements(site, 0), 0);
    bool is_known = orw_is_number(condition);
    bool taken = condition.number != 0;
    infer_branch(site, branches[1], is_known && !taken);
    infer_branch(site, branches[0], is_known && taken);
    for (size_t i = 0; i < site->node->output_count; i++) {
        orw_knowledge result = output_of(site, branches[taken], i);
        site->results[i] = is_known ? result : either(site->arena, result, output_of(site, branches[!taken], i));
    }
}

/* The values that a body hands from one turn to the next. */
typedef struct carried {
    orw_graph *body;
    orw_knowledge *inputs; /* all of the body's that the node supplies */
    size_t input_count;
    size_t count, first_input, first_output;
} carried;

/* Runs the body once, and forgets what that turn did not keep. Returns whether there was any. */
static bool widen(orw_site *site, const carried *state)
{
    orw_infer_subgraph(site, state->body, state->inputs, state->input_count);
    bool changed = false;
    for (size_t i = 0; i < state->count; i++) {
        orw_knowledge *input = &state->inputs[state->first_input + i];
        const orw_type *next = output_of(site, state->body, state->first_output + i).type;
        const orw_type *joined = NULL;
        if (input->type) {
            joined = orw_type_join(site->arena, input->type, next);
        }
        changed = changed || !orw_type_equal(joined, input->type);
        input->type = joined;
    }
    return changed;
}

/* Leaves the body with the types that hold in every turn, and gives the carried outputs. */
static void settle(orw_site *site, const carried *state)
{
    orw_knowledge *values = state->inputs + state->first_input;
    bool is_settled = false;
    for (int turn = 0; !is_settled && turn < MAX_TURNS && site->engine->budget > 0; turn++) {
        is_settled = !widen(site, state);
    }
    if (!is_settled) {
        for (size_t i = 0; i < state->count; i++) {
            values[i].type = orw_type_believed(site->arena, values[i].type, ORW_TRUST_ELEMENT_TYPE);
        }
        widen(site, state);
    }
    for (size_t i = 0; i < state->count; i++) {
        const orw_type *last = output_of(site, state->body, state->first_output + i).type;
        orw_give_type(site, i, values[i].type ? values[i].type : orw_type_join(site->arena, NULL, last));
    }
}

static orw_knowledge *input_types(const orw_site *site)
{
    orw_knowledge *inputs = ORW_ARRAY(site->arena, orw_knowledge, site->node->input_count + 2);
    for (size_t i = 0; i < site->node->input_count + 2; i++) {
        inputs[i] = typed(orw_site_type(site, i));
    }
    return inputs;
}

static void give_stacked(orw_site *site, size_t index, const orw_type *each, orw_element axis, orw_element count)
{
    orw_list shape = orw_list_of_shape(site->arena, each);
    int place = ORW_UNKNOWN;
    if (shape.count >= 0) {
        place = orw_site_axis(site, axis, shape.count + 1);
    }
    if (place < 0) {
        shape = ORW_NO_LIST;
    } else {
        shape = orw_list_splice(site->arena, shape, place, place, ORW_LIST(count));
    }
    orw_give_type(site, index, orw_type_shaped(site->arena, orw_type_dtype(each), shape));
}

/* Runtimes give the turn's number the rank that the body declares for it. */
static const orw_type *turn_type(const orw_site *site, const orw_graph *body)
{
    bool is_vector = body->inputs.count > 0 && orw_type_rank(body->inputs.items[0]->type) == 1;
    return orw_type_shaped(site->arena, ORW_INT64, is_vector ? ORW_LIST(orw_number(1)) : (orw_list){0});
}

static void infer_loop(orw_site *site)
{
    orw_graph *body = graph_named(site, "body");
    if (!body) {
        return;
    }
    size_t count = 0;
    if (site->node->input_count > 2) {
        count = site->node->input_count - 2;
    }
    carried state = {body, input_types(site), count + 2, count, .first_input = 2, .first_output = 1};
    state.inputs[0].type = turn_type(site, body);
    state.inputs[1].type = orw_type_tensor(site->arena, ORW_BOOL, ORW_UNKNOWN);
    settle(site, &state);
    for (size_t i = count; i < site->node->output_count; i++) {
        /* After no turn at all, a runtime has only the numbers to go by. */
        const orw_type *each =
            orw_type_believed(site->arena, output_of(site, body, i + 1).type, ORW_TRUST_POSITIVE_SIZES);
        give_stacked(site, i, each, orw_number(0), orw_unknown());
    }
}

/* Turns the types of scanned inputs into those of their slices, and returns how many slices there are. */
static orw_element slice_inputs(orw_site *site, orw_knowledge *inputs, size_t count, orw_list axes)
{
    orw_element length = orw_unknown();
    for (size_t i = 0; i < count; i++) {
        orw_list shape = orw_list_of_shape(site->arena, inputs[i].type);
        int axis = orw_site_axis(site, orw_list_at(axes, (int64_t)i), shape.count);
        if (axis >= 0) {
            length = orw_size_either(length, shape.items[axis]);
        }
        if (axis < 0) {
            shape = ORW_NO_LIST;
        } else {
            shape = orw_list_splice(site->arena, shape, axis, axis + 1, (orw_list){0});
        }
        inputs[i].type = orw_type_shaped(site->arena, orw_type_dtype(inputs[i].type), shape);
    }
    return length;
}

static void scan_without_shapes(orw_site *site, const orw_graph *body)
{
    orw_infer_subgraphs(site);
    for (size_t i = 0; i < site->node->output_count; i++) {
        orw_give_dtype(site, i, orw_type_dtype(output_of(site, body, i).type));
    }
}

/* At opset 8 the first input gave lengths, and every other input and output had a batch axis. */
static void infer_scan(orw_site *site)
{
    orw_graph *body = graph_named(site, "body");
    bool is_batched = site->schema->since < 9 && site->node->input_count > 0;
    size_t total = site->node->input_count - is_batched;
    int64_t scanned = orw_site_int(site, "num_scan_inputs", 0);
    orw_list input_axes = orw_site_list_or(site, "scan_input_axes", ORW_MAX_LIST, 0);
    if (!body || site->is_uncertain || scanned < 1 || (uint64_t)scanned > total) {
        scan_without_shapes(site, body);
        return;
    }
    carried state = {body, input_types(site) + is_batched, total, total - (size_t)scanned};
    orw_element batch = slice_inputs(site, state.inputs, is_batched ? total : 0, input_axes);
    orw_element length = slice_inputs(site, state.inputs + state.count, (size_t)scanned, input_axes);
    settle(site, &state);
    orw_list output_axes = orw_site_list_or(site, "scan_output_axes", ORW_MAX_LIST, 0);
    for (size_t i = state.count; i < site->node->output_count; i++) {
        give_stacked(site, i, output_of(site, body, i).type, orw_list_at(output_axes, (int64_t)(i - state.count)),
                     length);
    }
    for (size_t i = 0; is_batched && i < site->node->output_count; i++) {
        give_stacked(site, i, site->results[i].type, orw_number(0), batch);
    }
}

static void infer_map_sequence(orw_site *site)
{
    orw_graph *body = graph_named(site, "body");
    orw_knowledge *inputs = input_types(site);
    for (size_t i = 0; i < site->node->input_count; i++) {
        if (inputs[i].type && inputs[i].type->kind == ORW_TYPE_SEQUENCE) {
            inputs[i].type = inputs[i].type->element;
        }
    }
    if (body) {
        orw_infer_subgraph(site, body, inputs, site->node->input_count);
    }
    for (size_t i = 0; i < site->node->output_count; i++) {
        /* A symbol of the body may stand for another size in each turn. */
        const orw_type *each = orw_type_believed(site->arena, output_of(site, body, i).type, ORW_TRUST_POSITIVE_SIZES);
        orw_give_type(
            site, i,
            orw_type_wrap(site->arena, ORW_TYPE_SEQUENCE, each && each->kind == ORW_TYPE_TENSOR ? each : NULL));
    }
}

static orw_element turns_of_loop(orw_site *site)
{
    /* Exporters write a huge count for a loop that only its condition ends. */
    orw_element count = orw_list_at(orw_site_elements(site, 0), 0);
    return count.number < INT32_MAX ? count : orw_unknown();
}

static orw_element turns_of_scan(orw_site *site)
{
    orw_element axis = orw_list_at(orw_site_list_or(site, "scan_input_axes", 1, 0), -1);
    if (!site->schema || site->schema->since < 9 || !orw_is_number(axis)) {
        return orw_unknown();
    }
    return orw_list_at(orw_site_shape(site, (size_t)site->node->input_count - 1), axis.number);
}

static const char branch_help[] = "a branch has no inputs, and the node's outputs";
static const char loop_help[] =
    "the body maps (int64 step, bool go, carried values) to (bool go, carried values, values to stack)";
static const char scan_help[] = "the body has the node's state and scan inputs, and the node's outputs";
static const char map_help[] = "the body has one input and one output for each of the node's";

const orw_op_row orw_control_rows[] = {
    {"If", infer_if, .demands = ORW_DEMANDS({"cond", orw_demand_single}),
     .bodies = ORW_BODIES({"then_branch", ORW_BODY_BRANCH, .skipped_inputs = 1, .help = branch_help},
                          {"else_branch", ORW_BODY_BRANCH, .skipped_inputs = 1, .help = branch_help})},
    {"Loop", infer_loop, .turns = turns_of_loop,
     .demands = ORW_DEMANDS({"M", orw_demand_single}, {"cond", orw_demand_single}),
     .bodies = ORW_BODIES({"body", ORW_BODY_LOOP, .extra_outputs = 1, .help = loop_help})},
    {"Scan", infer_scan, .turns = turns_of_scan,
     .bodies = ORW_BODIES({"body", ORW_BODY_SCAN, .since = 9, .help = scan_help},
                          {"body", ORW_BODY_SCAN, .skipped_inputs = 1, .help = scan_help})},
    {"SequenceMap", infer_map_sequence, .bodies = ORW_BODIES({"body", ORW_BODY_MAP, .help = map_help})},
    {0},
};

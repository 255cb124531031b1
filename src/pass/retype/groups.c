/* Finds the groups and flows of a model, from the signatures of its operators. */
#include "pass/retype/groups.h"

#include "base/limits.h"
#include "ir/constant.h"
#include "ir/payload.h"
#include "op/row.h"
#include "pass/bodies.h"

#include <assert.h>

typedef struct group_finder {
    orw_type_plan *plan;
    orw_map kept; /* by node */
} group_finder;

orw_flow *orw_flow_of(const orw_type_plan *plan, const orw_value *value)
{
    return value ? orw_map_get_pointer(&plan->flow_of_value, value) : NULL;
}

orw_group *orw_reader_at(const orw_type_plan *plan, const orw_use *use)
{
    orw_group *group = orw_map_get_pointer(&plan->group_of_use, use);
    return group ? group : plan->fixed;
}

void orw_group_hold(orw_group *group, orw_hold hold, const orw_flow *culprit)
{
    if (!group->hold) {
        group->hold = hold;
        group->culprit = culprit;
    }
}

bool orw_is_weight(const orw_tensor *tensor)
{
    return tensor && orw_tensor_bytes(tensor) > ORW_SMALL_TENSOR;
}

orw_group *orw_group_new(orw_type_plan *plan, orw_node *node, unsigned numeric)
{
    orw_group *group = ORW_NEW(plan->arena, orw_group);
    *group = (orw_group){.node = node, .numeric = numeric, .wants_new = plan->retyping->is_thorough};
    ORW_PUSH(plan->arena, &plan->groups, group);
    return group;
}

/* Gives NULL for a value of another type. One of unknown type might have the old, which its group must then keep. */
static orw_flow *join(orw_type_plan *plan, orw_group *group, orw_value *value)
{
    if (!value) {
        return NULL;
    }
    orw_dtype dtype = orw_innermost_dtype(value->type);
    if (dtype == ORW_UNDEFINED) {
        orw_group_hold(group, ORW_HELD_BY_SIGNATURE, NULL);
    }
    if (dtype != plan->from) {
        return NULL;
    }
    if (plan->to == ORW_BFLOAT16 && value->type->kind != ORW_TYPE_TENSOR) {
        orw_group_hold(group, ORW_HELD_BY_SIGNATURE, NULL); /* few operators take it in a sequence or optional */
    }
    void **slot = orw_map_slot_pointer(plan->arena, &plan->flow_of_value, value);
    if (!*slot) {
        orw_flow *flow = ORW_NEW(plan->arena, orw_flow);
        *flow = (orw_flow){.value = value, .maker = plan->fixed, .magnitude = -1};
        ORW_PUSH(plan->arena, &plan->flows, flow);
        *slot = flow;
    }
    return *slot;
}

void orw_group_add_read(orw_type_plan *plan, orw_group *group, orw_use *use)
{
    orw_flow *flow = join(plan, group, use->value);
    if (flow) {
        ORW_PUSH(plan->arena, &group->read, flow);
        *orw_map_slot_pointer(plan->arena, &plan->group_of_use, use) = group;
    }
}

orw_flow *orw_group_add_made(orw_type_plan *plan, orw_group *group, orw_value *value)
{
    orw_flow *flow = join(plan, group, value);
    if (flow) {
        ORW_PUSH(plan->arena, &group->made, flow);
        flow->maker = group;
    }
    if (flow && value->is_pinned) {
        orw_group_hold(group, ORW_HELD_QUIETLY, NULL);
    }
    return flow;
}

/* A faulty constant stays as it is, for the check to report. */
static void set_constant(const orw_type_plan *plan, orw_flow *flow, const orw_tensor *tensor)
{
    orw_arena *scratch = orw_arena_new(plan->arena);
    if (!tensor || tensor->dtype != plan->from || orw_pieces_of(scratch, tensor).has_failed) {
        orw_group_hold(flow->maker, ORW_HELD_QUIETLY, NULL);
    } else {
        flow->constant = tensor;
    }
    orw_arena_free(scratch);
}

static void add_stored(orw_type_plan *plan, orw_value *value)
{
    orw_flow *flow = orw_group_add_made(plan, orw_group_new(plan, NULL, ORW_MOVES), value);
    if (flow) {
        set_constant(plan, flow, orw_value_constant(value));
        flow->is_stored = true;
    }
}

bool orw_formal_allows(const orw_schema *schema, const orw_formal *formal, orw_dtype dtype)
{
    const orw_type_set *set = &schema->types[formal->variable];
    return (set->tensors | set->sequences | set->optional_tensors | set->optional_sequences) >> dtype & 1;
}

static void hold_whole_node(orw_type_plan *plan, orw_node *node, orw_hold hold)
{
    orw_group *group = orw_group_new(plan, node, 0);
    group->hold = hold;
    for (size_t i = 0; i < node->input_count; i++) {
        orw_group_add_read(plan, group, &node->inputs[i]);
    }
    for (size_t i = 0; i < node->output_count; i++) {
        orw_group_add_made(plan, group, node->outputs[i]);
    }
}

/* The groups of one node that has no subgraph. */
typedef struct node_groups {
    orw_type_plan *plan;
    orw_node *node;
    const orw_schema *schema;
    const orw_op_row *row;
    orw_group **by_variable;
    orw_group *common; /* of the type variables that share one */
} node_groups;

/* Runtimes have few kernels for mixed floats, but an index needs no particular width. */
static bool is_shared(const node_groups *groups, const orw_formal *formal)
{
    const orw_type_set *set = &groups->schema->types[formal->variable];
    if (groups->row->numeric & ORW_CASTS || !orw_formal_allows(groups->schema, formal, groups->plan->to)) {
        return false;
    }
    bool is_index = set->tensors && !(set->tensors >> ORW_FLOAT & 1);
    return orw_dtype_is_float(groups->plan->from) || !is_index;
}

/* The signature of Pad allows int32 for its axes, but ONNX's own inference fails on that. */
static bool is_lone_axes(const orw_schema *schema, const orw_formal *formal)
{
    size_t sharers = 0;
    for (size_t i = 0; i < schema->input_count; i++) {
        sharers += schema->inputs[i].variable == formal->variable;
    }
    return sharers == 1 && strcmp(formal->name, "axes") == 0;
}

static orw_group *group_of_formal(node_groups *groups, const orw_formal *formal)
{
    orw_type_plan *plan = groups->plan;
    orw_group **slot = is_shared(groups, formal) ? &groups->common : &groups->by_variable[formal->variable];
    if (!*slot) {
        *slot = orw_group_new(plan, groups->node, groups->row->numeric);
    }
    if (!orw_formal_allows(groups->schema, formal, plan->to)) {
        bool is_only = orw_type_set_only(&groups->schema->types[formal->variable]) != ORW_UNDEFINED;
        orw_group_hold(*slot, is_only ? ORW_HELD_QUIETLY : ORW_HELD_BY_SIGNATURE, NULL);
    } else if (is_lone_axes(groups->schema, formal)) {
        orw_group_hold(*slot, ORW_HELD_QUIETLY, NULL);
    }
    return *slot;
}

static bool is_tied_to_input(const node_groups *groups, const orw_formal *output)
{
    for (size_t i = 0; i < groups->node->input_count; i++) {
        if (groups->node->inputs[i].value && orw_schema_input(groups->schema, i)->variable == output->variable) {
            return true;
        }
    }
    return false;
}

/* Whether the output takes the type that its group is given, by itself or through an attribute that we can set. */
static bool can_follow(const node_groups *groups, size_t index)
{
    const orw_op_row *row = groups->row;
    if (is_tied_to_input(groups, orw_schema_output(groups->schema, index))) {
        return true;
    }
    if (index == 0 && (row->dtype_attribute || row->numeric & ORW_FILLS)) {
        return true;
    }
    bool declares_type = orw_node_attribute(groups->node, "type") != NULL;
    return row->numeric & ORW_MOVES && groups->common && groups->common->read.count > 0 && !declares_type;
}

/* Whether only the specification's prose says how the output's type follows from the inputs'. */
static bool has_unstated_type(const node_groups *groups, size_t index)
{
    const orw_type_set *set = &groups->schema->types[orw_schema_output(groups->schema, index)->variable];
    bool is_old = orw_innermost_dtype(groups->node->outputs[index]->type) == groups->plan->from;
    return is_old && !orw_type_set_only(set) && !groups->row->dtype_attribute;
}

static const orw_tensor *filler_of(orw_arena *arena, const orw_node *node)
{
    const orw_attribute *value = orw_node_attribute(node, "value");
    return value ? orw_attribute_tensor(arena, value) : orw_tensor_vector(arena, ORW_FLOAT, 1, NULL);
}

static void add_outputs(node_groups *groups)
{
    orw_type_plan *plan = groups->plan;
    orw_node *node = groups->node;
    for (size_t i = 0; i < node->output_count; i++) {
        orw_group *group = plan->fixed;
        if (can_follow(groups, i)) {
            group = group_of_formal(groups, orw_schema_output(groups->schema, i));
        } else if (groups->common && node->outputs[i] && has_unstated_type(groups, i)) {
            orw_group_hold(groups->common, ORW_HELD_BY_SIGNATURE, NULL);
        }
        orw_flow *flow = orw_group_add_made(plan, group, node->outputs[i]);
        if (flow && groups->row->numeric & ORW_FILLS) {
            set_constant(plan, flow, filler_of(plan->arena, node));
        }
        if (flow && groups->row->numeric & ORW_CASTS && orw_flow_of(plan, orw_node_input(node, 0))) {
            orw_reader_at(plan, node->inputs)->cast_result = group;
        }
    }
}

static void group_plain_node(orw_type_plan *plan, orw_node *node, const orw_schema *schema, const orw_op_row *row)
{
    node_groups groups = {plan, node, schema, row, ORW_ARRAY(plan->arena, orw_group *, schema->type_count)};
    for (size_t i = 0; i < node->input_count; i++) {
        if (node->inputs[i].value) {
            orw_group_add_read(plan, group_of_formal(&groups, orw_schema_input(schema, i)), &node->inputs[i]);
        }
    }
    add_outputs(&groups);
}

static bool fits_signature(const orw_node *node, const orw_schema *schema)
{
    return (node->input_count == 0 || orw_schema_input(schema, node->input_count - 1)) &&
           (node->output_count == 0 || orw_schema_output(schema, node->output_count - 1));
}

/* NULL for the first Scan, whose subgraph lacks an input that the node has. */
static const orw_body *body_of(const orw_node *node, const orw_schema *schema, const orw_op_row *row)
{
    return row->bodies->since <= schema->since && orw_node_subgraph(node, 0) ? row->bodies : NULL;
}

static void add_subgraphs(orw_type_plan *plan, const orw_node *node)
{
    for (size_t i = 0; orw_node_subgraph(node, i); i++) {
        ORW_PUSH(plan->arena, &plan->graphs, orw_node_subgraph(node, i));
    }
}

/* The subgraphs of a node that is held are left out of the plan, so all that they read keeps its type. Operators
 * of ai.onnx.ml are held since their attributes, such as keys_int64s, go with one type. */
static void group_node(group_finder *finder, orw_node *node)
{
    orw_type_plan *plan = finder->plan;
    const orw_schema *schema = orw_node_schema(node);
    const orw_op_row *row = schema && !*node->domain && fits_signature(node, schema) ? orw_node_row(node) : NULL;
    if (orw_map_get_pointer(&finder->kept, node)) {
        hold_whole_node(plan, node, ORW_HELD_BY_USER);
    } else if (orw_node_callee(node)) {
        orw_group_call(plan, node, orw_node_callee(node));
    } else if (!row || row->traits & (ORW_QUANTIZES | ORW_READS_BITS) || (row->bodies && !body_of(node, schema, row))) {
        hold_whole_node(plan, node, ORW_HELD_BY_SIGNATURE);
    } else if (row->bodies) {
        orw_group_control_node(plan, node, schema, row->bodies);
        add_subgraphs(plan, node);
    } else if (orw_value_constant(orw_node_output(node, 0))) {
        add_stored(plan, node->outputs[0]);
    } else {
        group_plain_node(plan, node, schema, row);
    }
}

static orw_group *new_port(orw_type_plan *plan)
{
    orw_group *group = orw_group_new(plan, NULL, 0);
    group->wants_new = true;
    group->hold = plan->retyping->changes_interface ? ORW_NOT_HELD : ORW_HELD_QUIETLY;
    return group;
}

static void group_interface(orw_type_plan *plan)
{
    const orw_graph *graph = plan->model->graph;
    for (size_t i = 0; i < graph->inputs.count; i++) {
        orw_value *input = graph->inputs.items[i]->use.value;
        if (orw_value_constant(input) || (input->is_initializer && input->tensor->sparse_values)) {
            continue;
        }
        orw_flow *flow = orw_group_add_made(plan, new_port(plan), input);
        if (flow && input->is_initializer) {
            set_constant(plan, flow, input->tensor);
        }
    }
    for (size_t i = 0; i < graph->outputs.count; i++) {
        orw_use *output = &graph->outputs.items[i]->use;
        orw_group *port = new_port(plan);
        if (output->value && output->value->is_pinned) {
            orw_group_hold(port, ORW_HELD_QUIETLY, NULL);
        }
        orw_group_add_read(plan, port, output);
    }
}

/* All calls share a function's body, so keeping one keeps them all. */
static void index_kept(group_finder *finder)
{
    orw_type_plan *plan = finder->plan;
    orw_nodes pending = {0};
    orw_map functions = {0};
    for (size_t i = 0; i < plan->retyping->kept.count; i++) {
        ORW_PUSH(plan->arena, &pending, plan->retyping->kept.items[i]);
    }
    while (pending.count > 0) {
        orw_node *node = pending.items[--pending.count];
        const orw_function *callee = orw_node_callee(node);
        *orw_map_slot_pointer(plan->arena, &finder->kept, node) = node;
        if (callee && !orw_map_get_pointer(&functions, callee)) {
            *orw_map_slot_pointer(plan->arena, &functions, callee) = node;
            for (orw_node *inner = callee->body->first; inner; inner = inner->next) {
                ORW_PUSH(plan->arena, &pending, inner);
            }
        }
    }
}

void orw_find_groups(orw_type_plan *plan)
{
    assert(plan->from != plan->to);
    group_finder finder = {.plan = plan};
    plan->fixed = orw_group_new(plan, NULL, 0);
    plan->fixed->hold = ORW_HELD_QUIETLY;
    index_kept(&finder);
    group_interface(plan);
    ORW_PUSH(plan->arena, &plan->graphs, plan->model->graph);
    for (size_t i = 0; i < plan->graphs.count; i++) {
        const orw_graph *graph = plan->graphs.items[i];
        for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
            if (orw_value_constant(value)) {
                add_stored(plan, value);
            }
        }
        for (orw_node *node = graph->first; node; node = node->next) {
            group_node(&finder, node);
        }
    }
}

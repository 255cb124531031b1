/* Edits the model as the plan says: constants, attributes, declarations and Casts. */
#include "pass/retype/plan.h"

#include "ir/constant.h"
#include "ir/identity.h"
#include "ir/names.h"
#include "ir/payload.h"
#include "op/row.h"
#include "pass/bodies.h"

#include <assert.h>

static const orw_type *with_dtype(orw_arena *arena, const orw_type *type, orw_dtype dtype)
{
    orw_type *copy = orw_copy(arena, type, sizeof *type);
    if (type->element) {
        copy->element = with_dtype(arena, type->element, dtype);
    } else {
        copy->dtype = dtype;
    }
    return copy;
}

static void declare(orw_value *value, orw_dtype dtype)
{
    for (orw_declaration *each = value->declarations; each; each = each->sibling) {
        orw_dtype declared = orw_innermost_dtype(each->type);
        if (declared && declared != dtype) {
            orw_declaration_set_type(each, with_dtype(value->graph->arena, each->type, dtype));
        }
    }
}

static void set_dtype_attribute(orw_node *node, const char *name, orw_dtype dtype)
{
    orw_node_set_attribute(node, &(orw_attribute){.name = name, .type = ORW_ATTRIBUTE_INT, .i = dtype});
}

static const orw_tensor *converted(orw_type_plan *plan, const orw_flow *flow)
{
    plan->converted_constants++;
    plan->clamped_constants += flow->limit > 0;
    const orw_tensor *tensor =
        orw_tensor_cast_lazily(plan->model, flow->constant, (orw_cast){plan->from, plan->to, flow->limit});
    assert(tensor); /* one that cannot be read is held */
    return tensor;
}

static void store_tensor(orw_value *value, const orw_tensor *tensor)
{
    if (value->is_initializer) {
        orw_graph_set_initializer(value->graph, value, tensor);
        return;
    }
    orw_attribute attribute = {.name = "value", .type = ORW_ATTRIBUTE_TENSOR, .tensor = tensor};
    orw_node_set_attributes(value->producer, &attribute, 1);
}

static void retype_definition(orw_type_plan *plan, const orw_flow *flow)
{
    orw_node *node = flow->value->producer;
    const orw_op_row *row = node ? orw_node_row(node) : NULL;
    if (flow->constant) {
        store_tensor(flow->value, converted(plan, flow));
    } else if (row && row->dtype_attribute && node->outputs[0] == flow->value && !row->bodies) {
        const orw_schema *schema = orw_node_schema(node);
        bool follows_input = schema->input_count > 0 && schema->inputs->variable == schema->outputs->variable;
        if (!follows_input) {
            set_dtype_attribute(node, row->dtype_attribute, plan->to);
        }
    }
}

static const char *name_in(const orw_type_plan *plan, const orw_value *value, orw_dtype dtype)
{
    const char *wanted = orw_format(plan->arena, "%s_%s", value->name, orw_dtype_name(dtype));
    return orw_fresh_name(plan->model, ORW_VALUE_NAME, wanted);
}

static orw_node *first_reader(const orw_value *value)
{
    orw_node *reader = value->use_count == 1 ? value->uses->node : NULL;
    if (reader && reader->graph == value->graph) {
        return reader;
    }
    return value->producer ? value->producer->next : value->graph->first;
}

static orw_value *add_cast(orw_type_plan *plan, orw_value *value, orw_dtype dtype)
{
    orw_graph *graph = value->graph;
    orw_value *twin = orw_value_new(graph, name_in(plan, value, dtype));
    orw_node *cast = orw_graph_add_node(graph, first_reader(value), "", "Cast", 1, 1);
    orw_node_set_name(cast, orw_fresh_name(plan->model, ORW_NODE_NAME, orw_format(plan->arena, "%s_Cast", twin->name)));
    orw_node_set_input(cast, 0, value);
    orw_node_set_output(cast, 0, twin);
    set_dtype_attribute(cast, "to", dtype);
    if (!orw_graph_has_import(graph, "")) {
        orw_graph_set_opset(graph, "", orw_graph_opset(plan->model->graph, ""));
    }
    plan->added_casts++;
    return twin;
}

static orw_value *add_copy(orw_type_plan *plan, const orw_flow *flow)
{
    orw_value *twin = orw_value_new(flow->value->graph, name_in(plan, flow->value, plan->to));
    orw_value_make_constant(twin, converted(plan, flow));
    return twin;
}

/* The value in the type that it does not have itself. */
static orw_value *add_twin(orw_type_plan *plan, const orw_flow *flow)
{
    if (flow->maker->is_new) {
        return add_cast(plan, flow->value, plan->from);
    }
    if (orw_flow_is_copied(flow) && (flow->limit > 0 || !orw_is_weight(flow->constant))) {
        return add_copy(plan, flow);
    }
    assert(!flow->is_sentinel);
    return add_cast(plan, flow->value, plan->to);
}

static void swap_names(orw_value *value, orw_value *twin, const char *spare)
{
    const char *name = value->name;
    orw_value_rename(value, spare);
    orw_value_rename(twin, name);
}

static void apply_flow(orw_type_plan *plan, const orw_flow *flow)
{
    orw_value *value = flow->value;
    bool is_new = flow->maker->is_new;
    ORW_VEC(orw_use *) others = {0};
    for (orw_use *use = value->uses; use; use = use->next) {
        if (orw_reader_at(plan, use)->is_new != is_new) {
            ORW_PUSH(plan->arena, &others, use);
        }
    }
    if (is_new) {
        retype_definition(plan, flow);
    }
    orw_value *twin = others.count > 0 ? add_twin(plan, flow) : NULL;
    bool is_result = false;
    for (size_t i = 0; i < others.count; i++) {
        orw_use_set(others.items[i], twin);
        is_result |= !others.items[i]->node && ((orw_declaration *)others.items[i])->graph == plan->model->graph;
    }
    orw_dtype own = is_new ? plan->to : plan->from;
    if (is_result) {
        swap_names(value, twin, name_in(plan, value, own));
    }
    declare(value, own);
    if (twin) {
        declare(twin, is_new ? plan->from : plan->to);
    }
}

static bool is_read_in_new_type(const orw_type_plan *plan, const orw_node *cast)
{
    const orw_value *source = orw_node_input(cast, 0);
    return source && (orw_type_dtype(source->type) == plan->to || orw_reader_at(plan, cast->inputs)->is_new);
}

static bool gives_new_type(const orw_type_plan *plan, const orw_node *cast)
{
    const orw_value *result = orw_node_output(cast, 0);
    const orw_flow *flow = orw_flow_of(plan, result);
    return result && (orw_type_dtype(result->type) == plan->to || (flow && flow->maker->is_new));
}

/* The Casts between the two types that the plan leaves with the new type on both sides. */
static orw_nodes find_idle_casts(const orw_type_plan *plan)
{
    orw_nodes idle = {0};
    for (size_t i = 0; i < plan->graphs.count; i++) {
        for (orw_node *node = plan->graphs.items[i]->first; node; node = node->next) {
            if (orw_node_is(node, "Cast") && is_read_in_new_type(plan, node) && gives_new_type(plan, node) &&
                (orw_flow_of(plan, node->inputs[0].value) || orw_flow_of(plan, node->outputs[0]))) {
                ORW_PUSH(plan->arena, &idle, node);
            }
        }
    }
    return idle;
}

static void hand_over(orw_value *source, orw_value *result)
{
    orw_node *producer = source->producer;
    size_t index = 0;
    while (producer->outputs[index] != source) {
        index++;
    }
    orw_node_set_output(producer, index, result);
    orw_value_redirect(source, result);
}

static void remove_cast(orw_type_plan *plan, orw_node *cast)
{
    orw_value *source = cast->inputs[0].value;
    orw_value *result = cast->outputs[0];
    bool hands_over = false;
    if (!orw_value_is_public(result)) {
        orw_value_redirect(result, source);
    } else if (source->producer && source->graph == cast->graph && !orw_value_is_public(source)) {
        hand_over(source, result);
        hands_over = true;
    } else {
        orw_graph_add_identity(cast->graph, cast, source, result);
    }
    orw_node_remove(cast);
    if (hands_over) {
        orw_value_retire(source);
    }
    plan->removed_casts++;
}

void orw_apply_types(orw_type_plan *plan)
{
    orw_nodes idle = find_idle_casts(plan);
    for (size_t i = 0; i < plan->flows.count; i++) {
        apply_flow(plan, plan->flows.items[i]);
    }
    for (size_t i = 0; i < idle.count; i++) {
        remove_cast(plan, idle.items[i]);
    }
}

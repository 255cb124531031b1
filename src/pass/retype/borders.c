/* Groups the values on the two sides of a subgraph or function, which must have one type. */
#include "pass/retype/groups.h"

static size_t carried_count(const orw_node *node, const orw_body *body)
{
    const orw_attribute *scanned = orw_node_attribute(node, "num_scan_inputs");
    if (body->kind == ORW_BODY_LOOP && node->input_count >= 2) {
        return node->input_count - 2;
    }
    if (body->kind == ORW_BODY_SCAN && scanned && scanned->i >= 0 && scanned->i <= node->input_count) {
        return node->input_count - (size_t)scanned->i;
    }
    return 0;
}

static orw_group *new_border(orw_type_plan *plan, orw_node *node, const orw_schema *schema, const orw_formal *formal)
{
    orw_group *group = orw_group_new(plan, node, ORW_MOVES);
    if (!orw_formal_allows(schema, formal, plan->to)) {
        orw_group_hold(group, ORW_HELD_QUIETLY, NULL);
    }
    return group;
}

/* A value that a loop carries has one type in all four of its places. */
void orw_group_control_node(orw_type_plan *plan, orw_node *node, const orw_schema *schema, const orw_body *body)
{
    const orw_graph *first = orw_node_subgraph(node, 0);
    size_t first_carried = body->kind == ORW_BODY_LOOP ? 2 : 0;
    size_t carried = carried_count(node, body);
    orw_group **inputs = ORW_ARRAY(plan->arena, orw_group *, node->input_count);
    for (size_t i = 0; i < node->input_count; i++) {
        inputs[i] = new_border(plan, node, schema, orw_schema_input(schema, i));
        orw_group_add_read(plan, inputs[i], &node->inputs[i]);
        if (i < first->inputs.count) {
            orw_group_add_made(plan, inputs[i], first->inputs.items[i]->use.value);
        }
    }
    for (size_t i = 0; i < node->output_count || i < carried; i++) {
        orw_group *group =
            i < carried ? inputs[first_carried + i] : new_border(plan, node, schema, orw_schema_output(schema, i));
        orw_group_add_made(plan, group, orw_node_output(node, i));
        size_t place = i + (size_t)body->extra_outputs;
        for (size_t k = 0; orw_node_subgraph(node, k); k++) {
            const orw_declarations *outputs = &orw_node_subgraph(node, k)->outputs;
            if (place < outputs->count) {
                orw_group_add_read(plan, group, &outputs->items[place]->use);
            }
        }
    }
}

static orw_group **borders_of(orw_type_plan *plan, orw_node *call, const orw_function *function)
{
    orw_graph *body = function->body;
    orw_group **borders = orw_map_get_pointer(&plan->borders, function);
    if (borders) {
        return borders;
    }
    borders = ORW_ARRAY(plan->arena, orw_group *, body->inputs.count + body->outputs.count + 1);
    *orw_map_slot_pointer(plan->arena, &plan->borders, function) = borders;
    for (size_t i = 0; i < body->inputs.count; i++) {
        borders[i] = orw_group_new(plan, call, ORW_MOVES);
        orw_group_add_made(plan, borders[i], body->inputs.items[i]->use.value);
    }
    for (size_t i = 0; i < body->outputs.count; i++) {
        borders[body->inputs.count + i] = orw_group_new(plan, call, ORW_MOVES);
        orw_group_add_read(plan, borders[body->inputs.count + i], &body->outputs.items[i]->use);
    }
    ORW_PUSH(plan->arena, &plan->graphs, body);
    return borders;
}

void orw_group_call(orw_type_plan *plan, orw_node *call, const orw_function *function)
{
    const orw_graph *body = function->body;
    orw_group **borders = borders_of(plan, call, function);
    for (size_t i = 0; i < call->input_count && i < body->inputs.count; i++) {
        orw_group_add_read(plan, borders[i], &call->inputs[i]);
    }
    for (size_t i = 0; i < call->output_count && i < body->outputs.count; i++) {
        orw_group_add_made(plan, borders[body->inputs.count + i], call->outputs[i]);
    }
}

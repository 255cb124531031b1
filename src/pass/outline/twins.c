/* Compares two functions node by node. */
#include "pass/outline/outliner.h"

#include <string.h>

typedef struct comparison {
    orw_arena *arena;
    orw_map counterparts; /* from the values of the first function */
} comparison;

static bool graphs_agree(comparison *c, const orw_graph *a, const orw_graph *b);

static bool define(comparison *c, const orw_value *a, orw_value *b)
{
    if (a && b) {
        *orw_map_slot_pointer(c->arena, &c->counterparts, a) = b;
    }
    return !a == !b;
}

static bool values_agree(const comparison *c, const orw_value *a, const orw_value *b)
{
    return a ? b && orw_map_get_pointer(&c->counterparts, a) == b : !b;
}

static bool attributes_agree(comparison *c, const orw_attribute *a, const orw_attribute *b)
{
    if (!b || a->type != b->type) {
        return false;
    }
    if (a->reference || b->reference) {
        return a->reference && b->reference && strcmp(a->reference, b->reference) == 0;
    }
    if (a->type == ORW_ATTRIBUTE_GRAPH && a->graph && b->graph) {
        return graphs_agree(c, a->graph, b->graph);
    }
    return orw_attribute_equal(c->arena, a, b);
}

static bool nodes_agree(comparison *c, const orw_node *a, const orw_node *b)
{
    bool agree = strcmp(a->op_type, b->op_type) == 0 && strcmp(a->domain, b->domain) == 0 &&
                 strcmp(a->overload, b->overload) == 0 && orw_node_opset(a) == orw_node_opset(b) &&
                 a->input_count == b->input_count && a->output_count == b->output_count &&
                 a->attribute_count == b->attribute_count;
    for (size_t i = 0; agree && i < a->input_count; i++) {
        agree = values_agree(c, a->inputs[i].value, b->inputs[i].value);
    }
    for (size_t i = 0; agree && i < a->attribute_count; i++) {
        agree = attributes_agree(c, &a->attributes[i], orw_node_attribute(b, a->attributes[i].name));
    }
    for (size_t i = 0; agree && i < a->output_count; i++) {
        agree = define(c, a->outputs[i], b->outputs[i]);
    }
    return agree;
}

static bool sources_agree(comparison *c, const orw_graph *a, const orw_graph *b)
{
    bool agree = a->inputs.count == b->inputs.count;
    for (size_t i = 0; agree && i < a->inputs.count; i++) {
        agree = orw_type_equal(a->inputs.items[i]->type, b->inputs.items[i]->type) &&
                define(c, a->inputs.items[i]->use.value, b->inputs.items[i]->use.value);
    }
    orw_value *left = a->first_initializer;
    orw_value *right = b->first_initializer;
    for (; agree && left && right; left = left->next_initializer, right = right->next_initializer) {
        agree = orw_tensor_equal(c->arena, left->tensor, right->tensor) && define(c, left, right);
    }
    return agree && !left && !right;
}

/* The value_info of a subgraph holds for one caller, so a function that has any serves no other. */
static bool graphs_agree(comparison *c, const orw_graph *a, const orw_graph *b)
{
    bool agree = a->node_count == b->node_count && a->outputs.count == b->outputs.count && !a->first_info &&
                 !b->first_info && sources_agree(c, a, b);
    for (const orw_node *left = a->first, *right = b->first; agree && left; left = left->next, right = right->next) {
        agree = nodes_agree(c, left, right);
    }
    for (size_t i = 0; agree && i < a->outputs.count; i++) {
        agree = orw_type_equal(a->outputs.items[i]->type, b->outputs.items[i]->type) &&
                values_agree(c, a->outputs.items[i]->use.value, b->outputs.items[i]->use.value);
    }
    return agree;
}

bool orw_functions_are_twins(orw_arena *scratch, const orw_function *a, const orw_function *b)
{
    comparison c = {.arena = scratch};
    return graphs_agree(&c, a->body, b->body);
}

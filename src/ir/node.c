/* Nodes: their place in a graph, their inputs, outputs and attributes. */
#include "ir/graph.h"

#include "ir/model.h"
#include "ir/names.h"
#include "ir/uses.h"

#include <assert.h>
#include <string.h>

void orw_node_touch(orw_node *node)
{
    node->origin.edited = true;
    orw_graph_touch(node->graph);
}

static void enter_list(orw_node *node, orw_node *before)
{
    orw_graph *graph = node->graph;
    assert(!before || before->graph == graph);
    node->next = before;
    node->prev = before ? before->prev : graph->last;
    if (node->prev) {
        node->prev->next = node;
    } else {
        graph->first = node;
    }
    if (before) {
        before->prev = node;
    } else {
        graph->last = node;
    }
    graph->node_count++;
}

static void leave_list(orw_node *node)
{
    orw_graph *graph = node->graph;
    if (node->prev) {
        node->prev->next = node->next;
    } else {
        graph->first = node->next;
    }
    if (node->next) {
        node->next->prev = node->prev;
    } else {
        graph->last = node->prev;
    }
    graph->node_count--;
}

static inline const char *kept(const orw_graph *graph, const char *text)
{
    if (!*text) {
        return "";
    }
    if (orw_graph_is_draft(graph)) {
        return text;
    }
    return orw_intern(graph->model, text, strlen(text));
}

void orw_node_set_operator(orw_node *node, const char *domain, const char *op_type, const char *overload)
{
    node->domain = kept(node->graph, orw_canonical_domain(domain));
    node->op_type = kept(node->graph, op_type);
    node->overload = kept(node->graph, overload);
    node->known_operator = 0;
    node->graph->model->may_have_domains |= *node->domain != '\0';
    node->graph->model->may_have_overloads |= *overload != '\0';
    orw_node_touch(node);
}

void orw_node_set_name(orw_node *node, const char *name)
{
    assert(!node->is_removed);
    orw_model *model = node->graph->model;
    if (orw_graph_is_draft(node->graph)) {
        node->name = kept(node->graph, name);
    } else {
        orw_shed_name(model, node->name);
        node->name = *name ? orw_take_name(model, ORW_NODE_NAME, name) : "";
        orw_bear_name(model, node->name);
    }
    orw_node_touch(node);
}

orw_node *orw_graph_add_interned(orw_graph *graph, orw_node *before, const char *domain, const char *op_type,
                                 size_t input_count, size_t output_count)
{
    orw_node *node = ORW_NEW(orw_graph_is_draft(graph) ? graph->arena : graph->model->nodes, orw_node);
    node->graph = graph;
    node->name = node->overload = "";
    node->domain = domain;
    node->op_type = op_type;
    graph->model->may_have_domains |= *domain != '\0';
    node->index = before ? before->index : (uint32_t)graph->node_count;
    node->inputs = input_count > 0 ? ORW_ARRAY(graph->arena, orw_use, input_count) : NULL;
    node->outputs = output_count > 0 ? ORW_ARRAY(graph->arena, orw_value *, output_count) : NULL;
    node->input_count = (uint32_t)input_count;
    node->output_count = (uint32_t)output_count;
    for (size_t i = 0; i < input_count; i++) {
        node->inputs[i].node = node;
    }
    enter_list(node, before);
    orw_node_touch(node);
    return node;
}

orw_node *orw_graph_add_node(orw_graph *graph, orw_node *before, const char *domain, const char *op_type,
                             size_t input_count, size_t output_count)
{
    return orw_graph_add_interned(graph, before, kept(graph, orw_canonical_domain(domain)), kept(graph, op_type),
                                  input_count, output_count);
}

static void detach_graph(orw_graph *graph);

static void detach_subgraphs(const orw_attribute *attribute)
{
    orw_graph *const *graphs;
    for (size_t i = 0, count = orw_attribute_graphs(attribute, &graphs); i < count; i++) {
        detach_graph(graphs[i]);
    }
}

static void detach_node(orw_node *node)
{
    node->is_removed = true;
    for (size_t i = 0; i < node->input_count; i++) {
        orw_use_detach(&node->inputs[i]);
    }
    for (size_t i = 0; i < node->attribute_count; i++) {
        detach_subgraphs(&node->attributes[i]);
    }
}

static void detach_graph(orw_graph *graph)
{
    for (orw_node *node = graph->first; node; node = node->next) {
        detach_node(node);
    }
    for (size_t i = 0; i < graph->outputs.count; i++) {
        orw_use_detach(&graph->outputs.items[i]->use);
    }
    for (orw_declaration *info = graph->first_info; info; info = info->next) {
        orw_use_detach(&info->use);
    }
}

void orw_node_remove(orw_node *node)
{
    assert(!node->is_removed);
    if (!orw_graph_is_draft(node->graph)) {
        orw_shed_name(node->graph->model, node->name);
    }
    detach_node(node);
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i]) {
            node->outputs[i]->producer = NULL;
            orw_value_retire(node->outputs[i]);
        }
    }
    leave_list(node);
    orw_graph_touch(node->graph);
}

void orw_node_move(orw_node *node, orw_node *before)
{
    if (node != before && node->next != before) {
        leave_list(node);
        enter_list(node, before);
        orw_graph_touch(node->graph);
    }
}

void orw_node_set_input(orw_node *node, size_t index, orw_value *value)
{
    assert(index < node->input_count);
    orw_use_set(&node->inputs[index], value);
}

/* Looks first at `guess`, so that handing all of a node's outputs to another takes linear time. */
static void give_up_output(orw_value *value, size_t guess)
{
    orw_node *node = value->producer;
    size_t index = orw_node_output(node, guess) == value ? guess : 0;
    while (index < node->output_count && node->outputs[index] != value) {
        index++;
    }
    if (index < node->output_count) {
        node->outputs[index] = NULL;
    }
    value->producer = NULL;
    value->tensor = NULL;
    orw_node_touch(node);
}

void orw_node_set_output(orw_node *node, size_t index, orw_value *value)
{
    assert(index < node->output_count);
    if (node->outputs[index]) {
        give_up_output(node->outputs[index], index);
    }
    if (value) {
        if (value->producer) {
            give_up_output(value, index);
        }
        value->producer = node;
        value->graph = node->graph;
        value->is_removed = false;
    }
    node->outputs[index] = value;
    orw_node_touch(node);
}

static void resize_inputs(orw_node *node, size_t count)
{
    orw_use *inputs = ORW_ARRAY(node->graph->arena, orw_use, count);
    for (size_t i = 0; i < node->input_count; i++) {
        orw_use_detach(&node->inputs[i]);
    }
    for (size_t i = 0; i < count; i++) {
        inputs[i].node = node;
        inputs[i].value = orw_node_input(node, i);
        orw_use_attach(&inputs[i]);
    }
    node->inputs = inputs;
    node->input_count = (uint32_t)count;
}

void orw_node_resize(orw_node *node, size_t input_count, size_t output_count)
{
    if (input_count != node->input_count) {
        resize_inputs(node, input_count);
    }
    for (size_t i = output_count; i < node->output_count; i++) {
        orw_node_set_output(node, i, NULL);
    }
    if (output_count > node->output_count) {
        orw_value **outputs = ORW_ARRAY(node->graph->arena, orw_value *, output_count);
        for (size_t i = 0; i < node->output_count; i++) {
            outputs[i] = node->outputs[i];
        }
        node->outputs = outputs;
    }
    node->output_count = (uint32_t)output_count;
    orw_node_touch(node);
}

bool orw_node_is(const orw_node *node, const char *op_type)
{
    return *node->op_type == *op_type && !*node->domain && strcmp(node->op_type, op_type) == 0;
}

const orw_attribute *orw_node_attribute(const orw_node *node, const char *name)
{
    for (size_t i = 0; i < node->attribute_count; i++) {
        if (strcmp(node->attributes[i].name, name) == 0) {
            return &node->attributes[i];
        }
    }
    return NULL;
}

static void attributes_changed(orw_node *node)
{
    for (size_t i = 0; i < node->attribute_count; i++) {
        orw_graph *const *graphs;
        for (size_t k = 0, count = orw_attribute_graphs(&node->attributes[i], &graphs); k < count; k++) {
            graphs[k]->parent = node;
            node->graph->model->may_have_subgraphs = true;
        }
        const orw_tensor *const *tensors;
        node->graph->model->may_have_attribute_tensors |= orw_attribute_tensors(&node->attributes[i], &tensors) > 0;
    }
    if (orw_node_output(node, 0)) {
        node->outputs[0]->tensor = NULL; /* what orw_value_constant() remembered */
    }
    orw_node_touch(node);
}

void orw_node_set_attributes(orw_node *node, const orw_attribute *attributes, size_t count)
{
    for (size_t i = 0; i < node->attribute_count; i++) {
        detach_subgraphs(&node->attributes[i]);
    }
    node->attributes = orw_copy(node->graph->arena, attributes, count * sizeof *attributes);
    node->attribute_count = (uint32_t)count;
    attributes_changed(node);
}

void orw_node_set_attribute(orw_node *node, const orw_attribute *attribute)
{
    const orw_attribute *old = orw_node_attribute(node, attribute->name);
    if (old) {
        detach_subgraphs(old);
        node->attributes[old - node->attributes] = *attribute;
    } else {
        orw_attribute *attributes = ORW_ARRAY(node->graph->arena, orw_attribute, node->attribute_count + 1);
        for (size_t i = 0; i < node->attribute_count; i++) {
            attributes[i] = node->attributes[i];
        }
        attributes[node->attribute_count++] = *attribute;
        node->attributes = attributes;
    }
    attributes_changed(node);
}

void orw_node_remove_attribute(orw_node *node, const char *name)
{
    const orw_attribute *old = orw_node_attribute(node, name);
    if (old) {
        size_t index = (size_t)(old - node->attributes);
        detach_subgraphs(old);
        node->attribute_count--;
        memmove(&node->attributes[index], old + 1, (node->attribute_count - index) * sizeof *old);
        attributes_changed(node);
    }
}

orw_graph *orw_node_subgraph(const orw_node *node, size_t index)
{
    for (size_t i = 0; i < node->attribute_count; i++) {
        orw_graph *const *graphs;
        size_t count = orw_attribute_graphs(&node->attributes[i], &graphs);
        if (index < count) {
            return graphs[index];
        }
        index -= count;
    }
    return NULL;
}

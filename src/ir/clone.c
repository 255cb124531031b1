/* Copying nodes and subgraphs. */
#include "ir/clone.h"

#include "ir/annotation.h"
#include "ir/constant.h"
#include "ir/names.h"

/* The cloner's own address stands for "omitted", since a map cannot hold NULL. */
void orw_clone_map(orw_cloner *cloner, const orw_value *original, orw_value *copy)
{
    *orw_map_slot_pointer(cloner->arena, &cloner->values, original) = copy ? (void *)copy : (void *)cloner;
}

orw_value *orw_clone_lookup(const orw_cloner *cloner, orw_value *original)
{
    void *copy = original ? orw_map_get_pointer(&cloner->values, original) : NULL;
    if (!copy) {
        return original;
    }
    return copy == cloner ? NULL : copy;
}

static const char *fresh(const orw_graph *into, orw_name_kind kind, const char *wish)
{
    if (orw_graph_is_draft(into)) {
        return orw_strdup(into->arena, wish);
    }
    return orw_fresh_name(into->model, kind, wish && *wish ? wish : "value");
}

static const char *wish_for(orw_cloner *cloner, const orw_value *original)
{
    return cloner->value_name ? cloner->value_name(cloner, original) : original->name;
}

static orw_value *new_named(orw_cloner *cloner, const orw_value *original, orw_graph *into, const char *wish)
{
    orw_value *copy = orw_value_new(into, fresh(into, ORW_VALUE_NAME, wish));
    orw_clone_map(cloner, original, copy);
    return copy;
}

static orw_value *new_value(orw_cloner *cloner, const orw_value *original, orw_graph *into)
{
    return new_named(cloner, original, into, wish_for(cloner, original));
}

static orw_origin edited(orw_origin origin)
{
    origin.edited = true;
    return origin;
}

void orw_clone_subgraphs(orw_cloner *cloner, orw_attribute *attribute, orw_graph *outer)
{
    orw_graph *const *graphs;
    size_t count = orw_attribute_graphs(attribute, &graphs);
    if (count == 0) {
        return;
    }
    orw_graph **copies = ORW_ARRAY(outer->arena, orw_graph *, count);
    for (size_t i = 0; i < count; i++) {
        copies[i] = orw_clone_graph(cloner, graphs[i], outer);
    }
    if (attribute->type == ORW_ATTRIBUTE_GRAPH) {
        attribute->graph = copies[0];
    } else {
        attribute->graphs = copies;
    }
    attribute->origin.edited = true;
}

static void clone_attributes(orw_cloner *cloner, const orw_node *node, orw_node *copy)
{
    orw_graph *into = copy->graph;
    orw_attribute *attributes = ORW_ARRAY(cloner->arena, orw_attribute, node->attribute_count);
    size_t count = 0;
    for (size_t i = 0; i < node->attribute_count; i++) {
        orw_attribute *attribute = &attributes[count];
        const orw_attribute *original = &node->attributes[i];
        *attribute = orw_graph_is_draft(node->graph) ? orw_attribute_copy(into->arena, original) : *original;
        if (attribute->reference && cloner->resolve) {
            count += cloner->resolve(cloner, attribute, into);
        } else {
            orw_clone_subgraphs(cloner, attribute, into);
            count++;
        }
    }
    orw_node_set_attributes(copy, attributes, count);
}

/* The names that a copy would like. */
typedef struct wishes {
    const char *node;
    const char *first_output; /* NULL if it needs no new value */
} wishes;

static wishes wishes_of(orw_cloner *cloner, const orw_node *node)
{
    orw_value *first = orw_node_output(node, 0);
    return (wishes){cloner->node_name ? cloner->node_name(cloner, node) : node->name,
                    first && orw_clone_lookup(cloner, first) == first ? wish_for(cloner, first) : NULL};
}

static orw_node *clone_node(orw_cloner *cloner, const orw_node *node, orw_graph *into, orw_node *before, wishes wanted)
{
    orw_node *copy =
        orw_graph_add_node(into, before, node->domain, node->op_type, node->input_count, node->output_count);
    if (*node->overload) {
        orw_node_set_operator(copy, node->domain, node->op_type, node->overload);
    }
    copy->origin = edited(node->origin);
    copy->opset = node->opset;
    copy->known_operator = node->known_operator;
    copy->firing = cloner->firing ? cloner->firing : node->firing;
    for (size_t i = 0; i < node->input_count; i++) {
        orw_node_set_input(copy, i, orw_clone_lookup(cloner, node->inputs[i].value));
    }
    if (*wanted.node) {
        orw_node_set_name(copy, fresh(into, ORW_NODE_NAME, wanted.node));
    }
    if (node->attribute_count > 0) {
        clone_attributes(cloner, node, copy);
    }
    for (size_t i = 0; i < node->output_count; i++) {
        orw_value *output = node->outputs[i];
        if (i == 0 && wanted.first_output) {
            orw_node_set_output(copy, i, new_named(cloner, output, into, wanted.first_output));
        } else if (output) {
            orw_value *taken = orw_clone_lookup(cloner, output);
            orw_node_set_output(copy, i, taken && taken != output ? taken : new_value(cloner, output, into));
        }
    }
    if (cloner->copied) {
        cloner->copied(cloner, node, copy);
    }
    return copy;
}

orw_node *orw_clone_node(orw_cloner *cloner, const orw_node *node, orw_graph *into, orw_node *before)
{
    return clone_node(cloner, node, into, before, wishes_of(cloner, node));
}

/* Wishing for several nodes at once lets the waits for a large table of names overlap. */
void orw_clone_nodes(orw_cloner *cloner, const orw_graph *graph, orw_graph *into, orw_node *before)
{
    enum {
        AT_ONCE = 8
    };
    for (const orw_node *node = graph->first; node;) {
        wishes wanted[AT_ONCE];
        size_t count = 0;
        for (const orw_node *ahead = node; ahead && count < AT_ONCE; ahead = ahead->next) {
            wanted[count++] = wishes_of(cloner, ahead);
        }
        for (size_t i = 0; i < count; i++) {
            orw_prefetch_name(into->model, wanted[i].node);
            orw_prefetch_name(into->model, wanted[i].first_output);
        }
        for (size_t i = 0; i < count; i++, node = node->next) {
            clone_node(cloner, node, into, before, wanted[i]);
        }
    }
}

static const orw_type *kept_type(const orw_declaration *original, const orw_graph *into)
{
    if (orw_graph_is_draft(original->graph)) {
        return orw_type_copy(into->arena, original->type);
    }
    return original->type;
}

static void clone_sources(orw_cloner *cloner, const orw_graph *graph, orw_graph *copy)
{
    for (size_t i = 0; i < graph->inputs.count; i++) {
        const orw_declaration *input = graph->inputs.items[i];
        orw_value *value = new_value(cloner, input->use.value, copy);
        orw_graph_add_input(copy, value, kept_type(input, copy))->origin = edited(input->origin);
    }
    for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        orw_value *twin = value->is_input ? orw_clone_lookup(cloner, value) : new_value(cloner, value, copy);
        if (orw_graph_is_draft(graph)) {
            orw_value_make_constant(twin, orw_graph_is_draft(copy) ? orw_tensor_copy(copy->arena, value->tensor)
                                                                   : value->tensor);
        } else {
            orw_graph_set_initializer(copy, twin, value->tensor);
        }
        twin->is_renamed = true;
    }
}

orw_graph *orw_clone_graph(orw_cloner *cloner, const orw_graph *graph, orw_graph *outer)
{
    orw_graph *copy = orw_graph_new(outer, graph->name);
    copy->origin = edited(graph->origin);
    clone_sources(cloner, graph, copy);
    for (const orw_node *node = graph->first; node; node = node->next) {
        /* A graph that is cloned twice must not hand its second copy the values of the first. */
        for (size_t i = 0; i < node->output_count; i++) {
            if (node->outputs[i]) {
                new_value(cloner, node->outputs[i], copy);
            }
        }
    }
    orw_clone_nodes(cloner, graph, copy, NULL);
    for (size_t i = 0; i < graph->outputs.count; i++) {
        const orw_declaration *output = graph->outputs.items[i];
        orw_value *value = orw_clone_lookup(cloner, output->use.value);
        /* An omitted value leaves an undefined output, which `check` reports. */
        if (!value) {
            value = orw_value_new(copy, fresh(copy, ORW_VALUE_NAME, output->use.value->name));
        }
        orw_graph_add_output(copy, value, kept_type(output, copy))->origin = edited(output->origin);
    }
    for (const orw_declaration *info = graph->first_info; info; info = info->next) {
        orw_value *value = orw_clone_lookup(cloner, info->use.value);
        if (value && value->graph == copy) {
            orw_graph_add_info(copy, value, kept_type(info, copy))->origin = edited(info->origin);
        }
    }
    orw_clone_annotations(cloner, graph, copy);
    return copy;
}

/* Scopes: which value a name means. */
#include "ir/link.h"

#include "ir/names.h"
#include "ir/uses.h"

typedef struct binding {
    void **slot;
    orw_value *hidden;
} binding;

typedef struct scopes {
    orw_arena *arena;
    ORW_VEC(binding) bindings;
    bool is_in_order; /* while linking: so far, every node read only what was defined before it */
} scopes;

static orw_value *lookup(const char *name)
{
    return *orw_name_slot(name);
}

static void bind(scopes *nesting, orw_value *value)
{
    void **slot = orw_name_slot(value->name);
    ORW_PUSH(nesting->arena, &nesting->bindings, (binding){slot, *slot});
    *slot = value;
}

static void unbind_to(scopes *nesting, size_t count)
{
    while (nesting->bindings.count > count) {
        binding last = nesting->bindings.items[--nesting->bindings.count];
        *last.slot = last.hidden;
    }
}

void orw_use_name(orw_model *model, orw_use *use, const char *name)
{
    use->unlinked = *name || !use->node ? orw_take_name(model, ORW_VALUE_NAME, name) : NULL;
}

static const char *taken(const char *interned, orw_name_kind kind)
{
    orw_name_of(interned)->kinds |= kind;
    return interned;
}

orw_node *orw_graph_add_unlinked(orw_graph *graph, const orw_node_names *names)
{
    orw_node *node =
        orw_graph_add_interned(graph, NULL, names->domain, names->op_type, names->input_count, names->output_count);
    node->name = *names->name ? taken(names->name, ORW_NODE_NAME) : "";
    orw_bear_name(graph->model, node->name);
    for (size_t i = 0; i < names->input_count; i++) {
        node->inputs[i].unlinked = taken(names->inputs[i].data, ORW_VALUE_NAME);
    }
    for (size_t i = 0; i < names->output_count; i++) {
        orw_value *value = ORW_NEW(graph->arena, orw_value);
        value->name = taken(names->outputs[i].data, ORW_VALUE_NAME);
        value->graph = graph;
        value->producer = node;
        node->outputs[i] = value;
    }
    return node;
}

static void bind_first(scopes *nesting, orw_value *value)
{
    const orw_value *visible = value ? lookup(value->name) : NULL;
    if (value && (!visible || visible->graph != value->graph)) {
        bind(nesting, value);
    }
}

static void link_use(scopes *nesting, orw_graph *graph, orw_use *use)
{
    const char *name = use->unlinked;
    if (name) {
        if (!lookup(name)) {
            bind(nesting, orw_value_new(graph, name));
        }
        use->value = lookup(name);
        orw_use_attach(use);
    }
}

static void link_input(scopes *nesting, orw_declaration *input)
{
    orw_value *same = lookup(input->use.value->name);
    if (same && same->graph == input->graph && !same->is_input) {
        orw_use_detach(&input->use);
        input->use.value = same;
        same->is_input = true;
        orw_use_attach(&input->use);
    }
    bind_first(nesting, input->use.value);
}

static void link_graph(scopes *nesting, orw_graph *graph);

static void link_attribute(scopes *nesting, const orw_attribute *attribute)
{
    orw_graph *const *graphs;
    for (size_t i = 0, count = orw_attribute_graphs(attribute, &graphs); i < count; i++) {
        link_graph(nesting, graphs[i]);
    }
}

static void bind_outputs(scopes *nesting, const orw_node *node)
{
    for (size_t i = 0; i < node->output_count; i++) {
        bind_first(nesting, node->outputs[i]);
    }
}

static bool reads_only_bound_names(const orw_node *node)
{
    for (size_t i = 0; i < node->input_count; i++) {
        if (node->inputs[i].unlinked && !lookup(node->inputs[i].unlinked)) {
            return false;
        }
    }
    return node->attribute_count == 0 || !orw_node_subgraph(node, 0);
}

/* In an outermost graph no later definition can hide an earlier one, so nodes in order take one walk instead of two.
 * Returns the first node that is left. */
static orw_node *link_in_order(scopes *nesting, orw_graph *graph)
{
    orw_node *node = graph->first;
    for (; node && reads_only_bound_names(node); node = orw_node_step(node)) {
        for (size_t i = 0; i < node->input_count; i++) {
            link_use(nesting, graph, &node->inputs[i]);
        }
        bind_outputs(nesting, node);
    }
    return node;
}

static void link_graph(scopes *nesting, orw_graph *graph)
{
    size_t outer = nesting->bindings.count;
    for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        bind_first(nesting, value);
    }
    for (size_t i = 0; i < graph->inputs.count; i++) {
        link_input(nesting, graph->inputs.items[i]);
    }
    orw_node *rest = outer == 0 ? link_in_order(nesting, graph) : graph->first;
    nesting->is_in_order &= !rest;
    for (const orw_node *node = rest; node; node = node->next) {
        bind_outputs(nesting, node);
    }
    for (orw_node *node = rest; node; node = node->next) {
        for (size_t i = 0; i < node->input_count; i++) {
            link_use(nesting, graph, &node->inputs[i]);
        }
        for (size_t i = 0; i < node->attribute_count; i++) {
            link_attribute(nesting, &node->attributes[i]);
        }
    }
    for (size_t i = 0; i < graph->outputs.count; i++) {
        link_use(nesting, graph, &graph->outputs.items[i]->use);
    }
    for (orw_declaration *info = graph->first_info; info; info = info->next) {
        link_use(nesting, graph, &info->use);
    }
    unbind_to(nesting, outer);
}

void orw_model_link(orw_model *model)
{
    scopes nesting = {.arena = orw_arena_new(model->arena), .is_in_order = true};
    ORW_EXPECT(nesting.arena, &nesting.bindings, orw_graph_usual_value_count(model->graph));
    link_graph(&nesting, model->graph);
    for (orw_function *function = model->first_function; function; function = function->next) {
        link_graph(&nesting, function->body);
        for (size_t i = 0; i < function->attributes.count; i++) {
            link_attribute(&nesting, &function->attributes.items[i]);
        }
    }
    model->ordered_at = nesting.is_in_order ? model->edits : 0;
    orw_arena_free(nesting.arena);
}

static void rename_apart(orw_value *value)
{
    orw_value_rename(value, orw_fresh_name(value->graph->model, ORW_VALUE_NAME, value->name));
}

/* Hiding that the file already had is left for `check` to judge. */
static void define(scopes *nesting, orw_value *value)
{
    const orw_value *visible = value ? lookup(value->name) : NULL;
    if (visible && visible->graph != value->graph && (visible->is_renamed || value->is_renamed)) {
        rename_apart(value);
    }
    if (value && visible != value) {
        bind(nesting, value);
    }
}

static void uncover(scopes *nesting, const orw_value *value)
{
    if (!value) {
        return;
    }
    const orw_value *visible = lookup(value->name);
    if (!visible || visible->graph == value->graph) {
        return;
    }
    for (size_t i = nesting->bindings.count; i-- > 0 && visible != value;) {
        binding entry = nesting->bindings.items[i];
        orw_value *hiding = *entry.slot;
        if (entry.slot == orw_name_slot(value->name) && entry.hidden) {
            rename_apart(hiding);
            visible = *entry.slot = entry.hidden;
        }
    }
}

/* ONNX Runtime reorders nodes, so a new name must not meet even that of an earlier subgraph's value. */
static void define_renamed(scopes *nesting, const orw_graph *graph)
{
    for (const orw_node *node = graph->first; node; node = node->next) {
        for (size_t i = 0; i < node->output_count; i++) {
            if (node->outputs[i] && node->outputs[i]->is_renamed) {
                define(nesting, node->outputs[i]);
            }
        }
    }
}

static void unshadow_graph(scopes *nesting, orw_graph *graph)
{
    size_t outer = nesting->bindings.count;
    for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        define(nesting, value);
    }
    for (size_t i = 0; i < graph->inputs.count; i++) {
        define(nesting, graph->inputs.items[i]->use.value);
    }
    define_renamed(nesting, graph);
    for (orw_node *node = graph->first; node; node = node->next) {
        for (size_t i = 0; i < node->input_count; i++) {
            uncover(nesting, node->inputs[i].value);
        }
        orw_graph *inner;
        for (size_t i = 0; (inner = orw_node_subgraph(node, i)); i++) {
            unshadow_graph(nesting, inner);
        }
        for (size_t i = 0; i < node->output_count; i++) {
            define(nesting, node->outputs[i]);
        }
    }
    for (size_t i = 0; i < graph->outputs.count; i++) {
        uncover(nesting, graph->outputs.items[i]->use.value);
    }
    unbind_to(nesting, outer);
}

/* Only a subgraph can hide a value. */
static void unshadow_root(scopes *nesting, orw_graph *graph)
{
    const orw_node *node = graph->model->may_have_subgraphs ? graph->first : NULL;
    while (node && !orw_node_subgraph(node, 0)) {
        node = node->next;
    }
    if (node) {
        unshadow_graph(nesting, graph);
    }
}

void orw_model_unshadow(orw_model *model)
{
    scopes nesting = {.arena = orw_arena_new(model->arena)};
    unshadow_root(&nesting, model->graph);
    for (orw_function *function = model->first_function; function; function = function->next) {
        unshadow_root(&nesting, function->body);
    }
    orw_arena_free(nesting.arena);
}

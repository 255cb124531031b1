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
} scopes;

static orw_value *lookup(const char *name)
{
    return *orw_name_slot(name);
}

static void bind(scopes *s, orw_value *value)
{
    void **slot = orw_name_slot(value->name);
    ORW_PUSH(s->arena, &s->bindings, (binding){slot, *slot});
    *slot = value;
}

static void unbind_to(scopes *s, size_t count)
{
    while (s->bindings.count > count) {
        binding last = s->bindings.items[--s->bindings.count];
        *last.slot = last.hidden;
    }
}

void orw_use_name(orw_model *model, orw_use *use, const char *name)
{
    use->unlinked = *name || !use->node ? orw_take_name(model, ORW_VALUE_NAME, name) : NULL;
}

static void bind_first(scopes *s, orw_value *value)
{
    const orw_value *visible = value ? lookup(value->name) : NULL;
    if (value && (!visible || visible->graph != value->graph)) {
        bind(s, value);
    }
}

static void link_use(scopes *s, orw_graph *graph, orw_use *use)
{
    const char *name = use->unlinked;
    if (name) {
        if (!lookup(name)) {
            bind(s, orw_value_new(graph, name));
        }
        use->value = lookup(name);
        orw_use_attach(use);
    }
}

static void link_input(scopes *s, orw_declaration *input)
{
    orw_value *same = lookup(input->use.value->name);
    if (same && same->graph == input->graph && !same->is_input) {
        orw_use_detach(&input->use);
        input->use.value = same;
        same->is_input = true;
        orw_use_attach(&input->use);
    }
    bind_first(s, input->use.value);
}

static void link_graph(scopes *s, orw_graph *graph);

static void link_attribute(scopes *s, const orw_attribute *attribute)
{
    orw_graph *const *graphs;
    for (size_t i = 0, count = orw_attribute_graphs(attribute, &graphs); i < count; i++) {
        link_graph(s, graphs[i]);
    }
}

static void link_graph(scopes *s, orw_graph *graph)
{
    size_t outer = s->bindings.count;
    for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        bind_first(s, value);
    }
    for (size_t i = 0; i < graph->inputs.count; i++) {
        link_input(s, graph->inputs.items[i]);
    }
    for (orw_node *node = graph->first; node; node = node->next) {
        for (size_t i = 0; i < node->output_count; i++) {
            bind_first(s, node->outputs[i]);
        }
    }
    for (orw_node *node = graph->first; node; node = node->next) {
        for (size_t i = 0; i < node->input_count; i++) {
            link_use(s, graph, &node->inputs[i]);
        }
        for (size_t i = 0; i < node->attribute_count; i++) {
            link_attribute(s, &node->attributes[i]);
        }
    }
    for (size_t i = 0; i < graph->outputs.count; i++) {
        link_use(s, graph, &graph->outputs.items[i]->use);
    }
    for (orw_declaration *info = graph->first_info; info; info = info->next) {
        link_use(s, graph, &info->use);
    }
    unbind_to(s, outer);
}

void orw_model_link(orw_model *model)
{
    scopes s = {.arena = orw_arena_new(model->arena)};
    link_graph(&s, model->graph);
    for (orw_function *function = model->first_function; function; function = function->next) {
        link_graph(&s, function->body);
        for (size_t i = 0; i < function->attributes.count; i++) {
            link_attribute(&s, &function->attributes.items[i]);
        }
    }
    orw_arena_free(s.arena);
}

static void rename_apart(orw_value *value)
{
    orw_value_rename(value, orw_fresh_name(value->graph->model, ORW_VALUE_NAME, value->name));
}

/* Hiding that the file already had is left for `check` to judge. */
static void define(scopes *s, orw_value *value)
{
    const orw_value *visible = value ? lookup(value->name) : NULL;
    if (visible && visible->graph != value->graph && (visible->is_renamed || value->is_renamed)) {
        rename_apart(value);
    }
    if (value && visible != value) {
        bind(s, value);
    }
}

static void uncover(scopes *s, const orw_value *value)
{
    if (!value) {
        return;
    }
    const orw_value *visible = lookup(value->name);
    if (!visible || visible->graph == value->graph) {
        return;
    }
    for (size_t i = s->bindings.count; i-- > 0 && visible != value;) {
        binding entry = s->bindings.items[i];
        orw_value *hiding = *entry.slot;
        if (entry.slot == orw_name_slot(value->name) && entry.hidden) {
            rename_apart(hiding);
            visible = *entry.slot = entry.hidden;
        }
    }
}

/* ONNX Runtime reorders nodes, so a new name must not meet even that of an earlier subgraph's value. */
static void define_renamed(scopes *s, const orw_graph *graph)
{
    for (const orw_node *node = graph->first; node; node = node->next) {
        for (size_t i = 0; i < node->output_count; i++) {
            if (node->outputs[i] && node->outputs[i]->is_renamed) {
                define(s, node->outputs[i]);
            }
        }
    }
}

static void unshadow_graph(scopes *s, orw_graph *graph)
{
    size_t outer = s->bindings.count;
    for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        define(s, value);
    }
    for (size_t i = 0; i < graph->inputs.count; i++) {
        define(s, graph->inputs.items[i]->use.value);
    }
    define_renamed(s, graph);
    for (orw_node *node = graph->first; node; node = node->next) {
        for (size_t i = 0; i < node->input_count; i++) {
            uncover(s, node->inputs[i].value);
        }
        orw_graph *inner;
        for (size_t i = 0; (inner = orw_node_subgraph(node, i)); i++) {
            unshadow_graph(s, inner);
        }
        for (size_t i = 0; i < node->output_count; i++) {
            define(s, node->outputs[i]);
        }
    }
    for (size_t i = 0; i < graph->outputs.count; i++) {
        uncover(s, graph->outputs.items[i]->use.value);
    }
    unbind_to(s, outer);
}

/* Only a subgraph can hide a value. */
static void unshadow_root(scopes *s, orw_graph *graph)
{
    const orw_node *node = graph->model->may_have_subgraphs ? graph->first : NULL;
    while (node && !orw_node_subgraph(node, 0)) {
        node = node->next;
    }
    if (node) {
        unshadow_graph(s, graph);
    }
}

void orw_model_unshadow(orw_model *model)
{
    scopes s = {.arena = orw_arena_new(model->arena)};
    unshadow_root(&s, model->graph);
    for (orw_function *function = model->first_function; function; function = function->next) {
        unshadow_root(&s, function->body);
    }
    orw_arena_free(s.arena);
}

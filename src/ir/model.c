/* Models, functions and imports. */
#include "ir/model.h"

#include <string.h>

static orw_graph *new_root_graph(orw_model *model, orw_function *function, const char *name)
{
    return orw_graph_new(&(orw_graph){.model = model, .function = function, .arena = model->arena}, name);
}

orw_model *orw_model_new(orw_arena *parent, const char *path)
{
    orw_arena *arena = orw_arena_new(parent);
    orw_model *model = ORW_NEW(arena, orw_model);
    model->arena = arena;
    model->nodes = orw_arena_new(arena);
    model->path = orw_strdup(arena, path);
    model->edits = 1;
    model->graph = new_root_graph(model, NULL, "");
    return model;
}

static uint64_t key_of(const char *domain, const char *name, const char *overload)
{
    return orw_hash(name, strlen(name), orw_hash(domain, strlen(domain), orw_hash(overload, strlen(overload), 0)));
}

static void **namesakes_of(orw_model *model, const orw_function *function)
{
    return orw_map_slot_bytes(model->arena, &model->functions, &function->key, sizeof function->key);
}

orw_function *orw_model_add_function(orw_model *model, const char *domain, const char *name, const char *overload)
{
    orw_function *function = ORW_NEW(model->arena, orw_function);
    function->domain = orw_strdup(model->arena, orw_canonical_domain(domain));
    function->name = orw_strdup(model->arena, name);
    function->overload = orw_strdup(model->arena, overload);
    function->key = key_of(function->domain, name, overload);
    function->body = new_root_graph(model, function, name);
    function->prev = model->last_function;
    if (function->prev) {
        function->prev->next = function;
    } else {
        model->first_function = function;
    }
    model->last_function = function;
    model->function_count++;
    model->has_standard_functions |= !*function->domain;

    void **first = namesakes_of(model, function);
    function->namesake = *first;
    *first = function;
    orw_model_touch(model);
    return function;
}

void orw_model_remove_function(orw_model *model, orw_function *function)
{
    void **first = namesakes_of(model, function);
    if (*first == function) {
        *first = function->namesake;
    }
    for (orw_function *other = *first; other; other = other->namesake) {
        if (other->namesake == function) {
            other->namesake = function->namesake;
        }
    }
    if (function->prev) {
        function->prev->next = function->next;
    } else {
        model->first_function = function->next;
    }
    if (function->next) {
        function->next->prev = function->prev;
    } else {
        model->last_function = function->prev;
    }
    model->function_count--;
    orw_model_touch(model);
}

orw_function *orw_model_function(const orw_model *model, const char *domain, const char *name, const char *overload)
{
    orw_function *found = NULL;
    uint64_t key = key_of(domain, name, overload);
    for (orw_function *function = orw_map_get_bytes(&model->functions, &key, sizeof key); function;
         function = function->namesake) {
        if (strcmp(function->name, name) == 0 && strcmp(function->domain, domain) == 0 &&
            strcmp(function->overload, overload) == 0) {
            found = function; /* namesakes are chained latest first */
        }
    }
    return found;
}

orw_function *orw_node_callee(const orw_node *node)
{
    const orw_model *model = node->graph->model;
    bool may_call = *node->domain ? model->function_count > 0 : model->has_standard_functions;
    if (!may_call) {
        return NULL;
    }
    return orw_model_function(model, node->domain, node->op_type, node->overload);
}

const orw_attribute *orw_function_attribute(const orw_function *function, const char *name)
{
    for (size_t i = 0; i < function->attributes.count; i++) {
        if (strcmp(function->attributes.items[i].name, name) == 0) {
            return &function->attributes.items[i];
        }
    }
    return NULL;
}

const char *orw_canonical_domain(const char *domain)
{
    return *domain && strcmp(domain, "ai.onnx") != 0 ? domain : "";
}

const char *orw_domain_label(const char *domain)
{
    return *domain ? domain : "ai.onnx";
}

orw_imports *orw_graph_imports(const orw_graph *graph)
{
    if (graph->function) {
        return &graph->function->imports;
    }
    return &graph->model->imports;
}

bool orw_model_predates_imports(const orw_model *model)
{
    return model->ir_version > 0 && model->ir_version < 3 && model->imports.count == 0;
}

static const orw_import *last_import(const orw_graph *graph, const char *domain)
{
    const orw_imports *imports = orw_graph_imports(graph);
    for (size_t i = imports->count; i-- > 0;) {
        const char *imported = imports->items[i].domain;
        if (*imported == *domain && (!*domain || strcmp(imported, domain) == 0)) {
            return &imports->items[i];
        }
    }
    return NULL;
}

int64_t orw_graph_opset(const orw_graph *graph, const char *domain)
{
    const orw_import *import = last_import(graph, domain);
    return import ? import->version : 0;
}

bool orw_graph_has_import(const orw_graph *graph, const char *domain)
{
    return last_import(graph, domain) != NULL;
}

static void imports_changed(const orw_graph *graph)
{
    if (graph->function) {
        graph->function->origin.edited = true;
    }
    orw_model_touch(graph->model);
}

void orw_graph_set_opset(orw_graph *graph, const char *domain, int64_t version)
{
    orw_imports *imports = orw_graph_imports(graph);
    bool found = false;
    for (size_t i = 0; i < imports->count; i++) {
        orw_import *import = &imports->items[i];
        if (strcmp(import->domain, domain) == 0) {
            found = true;
            if (import->version != version) {
                import->version = version;
                import->origin.edited = true;
                imports_changed(graph);
            }
        }
    }
    if (!found) {
        orw_arena *arena = graph->model->arena;
        ORW_PUSH(arena, imports, (orw_import){.domain = orw_strdup(arena, domain), .version = version});
        imports_changed(graph);
    }
}

void orw_graph_remove_import(orw_graph *graph, size_t index)
{
    orw_imports *imports = orw_graph_imports(graph);
    imports->count--;
    memmove(&imports->items[index], &imports->items[index + 1], (imports->count - index) * sizeof(orw_import));
    imports_changed(graph);
}

int64_t orw_node_opset(const orw_node *node)
{
    if (node->opset) {
        return node->opset;
    }
    return orw_graph_opset(node->graph, node->domain);
}

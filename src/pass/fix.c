/* The safe repairs of `check --fix`. */
#include "pass/fix.h"

#include "base/escape.h"
#include "check/check.h"
#include "ir/names.h"
#include "ir/walk.h"
#include "pass/redeclare.h"
#include "schema/schema.h"

#include <inttypes.h>
#include <string.h>

typedef struct fixer {
    orw_arena *arena;
    orw_model *model;
    orw_diags *diags;
    orw_graphs graphs;
} fixer;

static const char *importer_of(const fixer *fixing, const orw_graph *graph)
{
    return graph->function ? orw_graph_path(fixing->arena, graph->function->body) : "the model";
}

static void drop_repeated_imports(const fixer *fixing, orw_graph *graph)
{
    orw_imports *imports = orw_graph_imports(graph);
    orw_map seen = {0};
    for (size_t i = imports->count; i-- > 0;) {
        const char *domain = imports->items[i].domain;
        void **later = orw_map_slot(fixing->arena, &seen, domain);
        if (*later) {
            orw_graph_remove_import(graph, i);
            orw_note(fixing->diags, "fix", "%s now imports '%s' once, at version %" PRId64, importer_of(fixing, graph),
                     orw_domain_label(domain), orw_graph_opset(graph, domain));
        }
        *later = graph;
    }
}

static bool has_attributes_of(const orw_schema *schema, const orw_node *node)
{
    for (size_t i = 0; i < node->attribute_count; i++) {
        if (!orw_schema_attribute(schema, node->attributes[i].name)) {
            return false;
        }
    }
    return true;
}

/* The oldest opset in which every node of the domain has the attributes that it uses. */
static int64_t oldest_fitting_opset(const orw_model *model, const char *domain)
{
    int64_t opset = 1;
    for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        const orw_operator *op = strcmp(node->domain, domain) == 0 ? orw_operator_find(domain, node->op_type) : NULL;
        for (size_t i = 0; op && i < op->version_count; i++) {
            if (has_attributes_of(&op->versions[i], node)) {
                opset = op->versions[i].since > opset ? op->versions[i].since : opset;
                break;
            }
        }
    }
    return opset;
}

/* 0 for ai.onnx if nothing imports it: its operators change their meaning from one opset to the next. */
static int64_t likely_opset(const orw_model *model, const char *domain)
{
    int64_t opset = orw_graph_opset(model->graph, domain);
    for (const orw_function *function = model->first_function; function && !opset; function = function->next) {
        opset = orw_graph_opset(function->body, domain);
    }
    if (opset || !*domain) {
        return opset;
    }
    return orw_newest_opset(domain) ? oldest_fitting_opset(model, domain) : 1;
}

static void add_missing_imports(const fixer *fixing)
{
    bool can_add_standard = likely_opset(fixing->model, "") != 0;
    for (orw_node *node = orw_model_first(fixing->model); node; node = orw_model_next(node)) {
        if ((*node->domain || can_add_standard) && !orw_node_is_imported(node)) {
            int64_t opset = likely_opset(fixing->model, node->domain);
            orw_graph_set_opset(node->graph, node->domain, opset);
            orw_note(fixing->diags, "fix", "%s now imports '%s' at version %" PRId64, importer_of(fixing, node->graph),
                     orw_domain_label(node->domain), opset);
        }
    }
}

static size_t rename_nodes(const fixer *fixing, orw_graph *graph)
{
    orw_nodes later = orw_nodes_named_twice(fixing->arena, graph);
    for (size_t i = 0; i < later.count; i++) {
        orw_node_set_name(later.items[i], orw_fresh_name(fixing->model, ORW_NODE_NAME, later.items[i]->name));
    }
    return later.count;
}

static size_t name_graph(const fixer *fixing, orw_graph *graph)
{
    if (*graph->name || (graph->function && !graph->parent) || graph->outputs.count == 0) {
        return 0;
    }
    graph->name = graph == fixing->model->graph ? "main" : "subgraph";
    orw_graph_touch(graph);
    return 1;
}

static size_t in_every_graph(const fixer *fixing, size_t (*repair)(const fixer *, orw_graph *))
{
    size_t count = 0;
    for (size_t i = 0; i < fixing->graphs.count; i++) {
        count += repair(fixing, fixing->graphs.items[i]);
    }
    return count;
}

static void fix_names(const fixer *fixing)
{
    size_t nodes = in_every_graph(fixing, rename_nodes);
    if (nodes > 0) {
        orw_note(fixing->diags, "fix", "renamed %zu node%s whose name was taken", nodes, orw_plural(nodes));
    }
    size_t graphs = in_every_graph(fixing, name_graph);
    if (graphs > 0) {
        orw_note(fixing->diags, "fix", "named %zu graph%s", graphs, orw_plural(graphs));
    }
}

static void fix_ir_version(const fixer *fixing)
{
    orw_model *model = fixing->model;
    const char *feature;
    int64_t needed = orw_needed_ir_version(model, &feature);
    int64_t usual = orw_opset_ir_version(orw_graph_opset(model->graph, ""));
    if (model->ir_version <= 0 && usual > needed) {
        needed = usual;
        feature = "its opset";
    }
    if (model->ir_version < needed) {
        orw_note(fixing->diags, "fix", "raised the IR version from %" PRId64 " to %" PRId64 " for %s",
                 model->ir_version, needed, feature);
        model->ir_version = needed;
        orw_model_touch(model);
    }
}

void orw_fix_model(orw_model *model, orw_diags *diags)
{
    fixer fixing = {.arena = orw_arena_new(model->arena), .model = model, .diags = diags};
    fixing.graphs = orw_model_graphs(fixing.arena, model);
    drop_repeated_imports(&fixing, model->graph);
    for (orw_function *function = model->first_function; function; function = function->next) {
        drop_repeated_imports(&fixing, function->body);
    }
    add_missing_imports(&fixing);
    fix_names(&fixing);
    orw_redeclare(model, diags);
    fix_ir_version(&fixing);
    orw_arena_free(fixing.arena);
}

static bool lacks_an_import(const orw_model *model)
{
    const orw_node *node = orw_model_first(model);
    while (node && orw_node_is_imported(node)) {
        node = orw_model_next(node);
    }
    return node != NULL;
}

void orw_fix_inherited(orw_model *model, orw_model *input, orw_diags *diags)
{
    fixer fixing = {.arena = orw_arena_new(model->arena), .model = model, .diags = diags};
    fixing.graphs = orw_model_graphs(fixing.arena, model);
    if (lacks_an_import(input)) {
        add_missing_imports(&fixing);
    }
    fix_names(&fixing); /* a rewrite gives fresh names to all that it makes */
    orw_redeclare_inherited(model, input, diags);
    orw_arena_free(fixing.arena);
}

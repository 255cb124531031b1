/* The safe repairs of `check --fix`. */
#include "pass/fix.h"

#include "base/escape.h"
#include "check/check.h"
#include "infer/infer.h"
#include "ir/names.h"
#include "ir/walk.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_INFERENCE_ROUNDS = 8
};

typedef struct fixer {
    orw_arena *arena;
    orw_model *model;
    orw_diags *diags;
    orw_graphs graphs;
} fixer;

static const char *importer_of(const fixer *f, const orw_graph *graph)
{
    return graph->function ? orw_graph_path(f->arena, graph->function->body) : "the model";
}

static void drop_repeated_imports(const fixer *f, orw_graph *graph)
{
    orw_imports *imports = orw_graph_imports(graph);
    orw_map seen = {0};
    for (size_t i = imports->count; i-- > 0;) {
        const char *domain = imports->items[i].domain;
        void **later = orw_map_slot(f->arena, &seen, domain);
        if (*later) {
            orw_graph_remove_import(graph, i);
            orw_note(f->diags, "fix", "%s now imports '%s' once, at version %" PRId64, importer_of(f, graph),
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

static void add_missing_imports(const fixer *f)
{
    bool can_add_standard = likely_opset(f->model, "") != 0;
    for (orw_node *node = orw_model_first(f->model); node; node = orw_model_next(node)) {
        if ((*node->domain || can_add_standard) && !orw_node_is_imported(node)) {
            int64_t opset = likely_opset(f->model, node->domain);
            orw_graph_set_opset(node->graph, node->domain, opset);
            orw_note(f->diags, "fix", "%s now imports '%s' at version %" PRId64, importer_of(f, node->graph),
                     orw_domain_label(node->domain), opset);
        }
    }
}

static size_t rename_nodes(const fixer *f, orw_graph *graph)
{
    orw_nodes later = orw_nodes_named_twice(f->arena, graph);
    for (size_t i = 0; i < later.count; i++) {
        orw_node_set_name(later.items[i], orw_fresh_name(f->model, ORW_NODE_NAME, later.items[i]->name));
    }
    return later.count;
}

static size_t name_graph(const fixer *f, orw_graph *graph)
{
    if (*graph->name || (graph->function && !graph->parent) || graph->outputs.count == 0) {
        return 0;
    }
    graph->name = graph == f->model->graph ? "main" : "subgraph";
    orw_graph_touch(graph);
    return 1;
}

static size_t drop_stale_info(const fixer *f, orw_graph *graph)
{
    (void)f;
    size_t dropped = 0;
    for (orw_declaration *info = graph->first_info, *next; info; info = next) {
        next = info->next;
        if (orw_info_is_stale(info) || orw_types_conflict(info->type, info->use.value->type)) {
            orw_declaration_remove(info);
            dropped++;
        }
    }
    return dropped;
}

static size_t in_every_graph(const fixer *f, size_t (*repair)(const fixer *, orw_graph *))
{
    size_t count = 0;
    for (size_t i = 0; i < f->graphs.count; i++) {
        count += repair(f, f->graphs.items[i]);
    }
    return count;
}

static void fix_names(const fixer *f)
{
    size_t nodes = in_every_graph(f, rename_nodes);
    if (nodes > 0) {
        orw_note(f->diags, "fix", "renamed %zu node%s whose name was taken", nodes, orw_plural(nodes));
    }
    size_t graphs = in_every_graph(f, name_graph);
    if (graphs > 0) {
        orw_note(f->diags, "fix", "named %zu graph%s", graphs, orw_plural(graphs));
    }
}

static void fix_value_info(const fixer *f)
{
    size_t total = 0;
    /* Inference trusts a declaration that it cannot refute, so removing one may expose another. */
    for (size_t round = 0, dropped = 1; dropped > 0 && round < MOST_INFERENCE_ROUNDS; round++) {
        orw_infer_model(f->model);
        dropped = in_every_graph(f, drop_stale_info);
        total += dropped;
    }
    if (total > 0) {
        orw_note(f->diags, "fix", "removed the stale value_info of %zu value%s", total, orw_plural(total));
    }
}

static void fix_ir_version(const fixer *f)
{
    orw_model *model = f->model;
    const char *feature;
    int64_t needed = orw_needed_ir_version(model, &feature);
    int64_t usual = orw_opset_ir_version(orw_graph_opset(model->graph, ""));
    if (model->ir_version <= 0 && usual > needed) {
        needed = usual;
        feature = "its opset";
    }
    if (model->ir_version < needed) {
        orw_note(f->diags, "fix", "raised the IR version from %" PRId64 " to %" PRId64 " for %s", model->ir_version,
                 needed, feature);
        model->ir_version = needed;
        orw_model_touch(model);
    }
}

void orw_fix_model(orw_model *model, orw_diags *diags)
{
    fixer f = {.arena = orw_arena_new(model->arena), .model = model, .diags = diags};
    f.graphs = orw_model_graphs(f.arena, model);
    drop_repeated_imports(&f, model->graph);
    for (orw_function *function = model->first_function; function; function = function->next) {
        drop_repeated_imports(&f, function->body);
    }
    add_missing_imports(&f);
    fix_names(&f);
    fix_value_info(&f);
    fix_ir_version(&f);
    orw_arena_free(f.arena);
}

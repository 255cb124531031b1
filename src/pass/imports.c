/* Compares the domains in use before and after a rewrite. */
#include "pass/imports.h"

#include "check/check.h"
#include "ir/walk.h"
#include "pass/legalise/legalise.h"
#include "schema/schema.h"

#include <inttypes.h>

struct orw_import_use {
    orw_arena *arena;
    orw_map everywhere;  /* the domains of all nodes */
    orw_map functions;   /* a function to the map of its nodes' domains */
    orw_map unambiguous; /* before the rewrite only: the functions that mean the same at the model's opsets */
    uint64_t edits;
    int64_t needed_ir_version;
    bool predates_imports;
};

static void record_graph(orw_import_use *use, orw_map *own, const orw_graph *graph)
{
    const char *last = NULL;
    for (orw_node *node = graph->first; node; node = orw_graph_next(graph, node)) {
        if (node->domain != last) {
            last = node->domain;
            *orw_map_slot(use->arena, &use->everywhere, last) = node;
            *orw_map_slot(use->arena, own, last) = node;
        }
        if (!graph->model->may_have_domains) {
            return;
        }
    }
}

/* A node whose operator differs between the function's opset and the model's, and which is not yet being converted. */
static const orw_node *first_ambiguous(const orw_function *function)
{
    const orw_graph *body = function->body;
    for (const orw_node *node = body->first; node; node = orw_graph_next(body, node)) {
        int64_t outer = node->opset ? 0 : orw_graph_opset(body->model->graph, node->domain);
        const orw_schema *schema = outer > 0 && outer != orw_node_opset(node) ? orw_node_schema(node) : NULL;
        if (schema && orw_schema_at(schema->op, outer) != schema) {
            return node;
        }
    }
    return NULL;
}

static void record_function(orw_import_use *use, const orw_function *function)
{
    orw_map *own = ORW_NEW(use->arena, orw_map);
    *orw_map_slot_pointer(use->arena, &use->functions, function) = own;
    record_graph(use, own, function->body);
    for (size_t i = 0; i < function->attributes.count; i++) {
        orw_graph *const *defaults;
        for (size_t k = orw_attribute_graphs(&function->attributes.items[i], &defaults); k-- > 0;) {
            record_graph(use, own, defaults[k]);
        }
    }
}

static orw_import_use *record_model(orw_arena *arena, const orw_model *model)
{
    orw_import_use *use = ORW_NEW(arena, orw_import_use);
    const char *feature;
    use->arena = arena;
    use->edits = model->edits;
    use->predates_imports = orw_model_predates_imports(model);
    use->needed_ir_version = orw_needed_ir_version(model, &feature);
    record_graph(use, &use->everywhere, model->graph);
    for (const orw_function *function = model->first_function; function; function = function->next) {
        record_function(use, function);
    }
    return use;
}

orw_import_use *orw_imports_before(orw_arena *arena, const orw_model *model)
{
    orw_import_use *use = record_model(arena, model);
    for (orw_function *function = model->first_function; function; function = function->next) {
        if (!first_ambiguous(function)) {
            *orw_map_slot_pointer(arena, &use->unambiguous, function) = function;
        }
    }
    return use;
}

orw_status orw_imports_align_functions(orw_context *context, orw_model *model, const orw_import_use *before)
{
    bool is_converting = false;
    for (const orw_function *function = model->first_function; function; function = function->next) {
        const orw_node *node = orw_map_get_pointer(&before->unambiguous, function) ? first_ambiguous(function) : NULL;
        for (; node; node = first_ambiguous(function)) {
            int64_t outer = orw_graph_opset(model->graph, node->domain);
            orw_note(context->diags, "convert", "function %s goes from %s opset %" PRId64 " to the model's %" PRId64,
                     orw_graph_path(context->arena, function->body), orw_domain_label(node->domain),
                     orw_node_opset(node), outer);
            ORW_TRY(orw_convert_import(context, function->body, node->domain, outer));
            is_converting = true;
        }
    }
    if (!is_converting) {
        return ORW_OK;
    }
    return orw_convert_nodes(context, model);
}

static void drop_abandoned(orw_graph *graph, const orw_map *before, const orw_map *now)
{
    const orw_imports *imports = orw_graph_imports(graph);
    for (size_t i = imports->count; i-- > 0;) {
        const char *domain = imports->items[i].domain;
        /* The training graphs, which we do not read, share the model's imports. */
        bool stays = !graph->function && (!*domain || graph->model->has_training_info);
        if (!stays && orw_map_get(before, domain) && !orw_map_get(now, domain)) {
            orw_graph_remove_import(graph, i);
        }
    }
}

static void settle_function(orw_function *function, const orw_map *before, const orw_map *now)
{
    orw_graph *main_graph = function->body->model->graph;
    drop_abandoned(function->body, before, now);
    for (size_t i = 0; i < function->imports.count; i++) {
        const char *domain = function->imports.items[i].domain;
        if (orw_map_get(now, domain) && !orw_map_get(before, domain) && !orw_graph_has_import(main_graph, domain)) {
            orw_graph_set_opset(main_graph, domain, orw_graph_opset(function->body, domain));
        }
    }
}

void orw_imports_settle(orw_model *model, const orw_import_use *before)
{
    static const orw_map nothing = {0};
    if (model->edits == before->edits) {
        return;
    }
    orw_arena *arena = orw_arena_new(model->arena);
    const orw_import_use *now = record_model(arena, model);
    drop_abandoned(model->graph, &before->everywhere, &now->everywhere);
    for (orw_function *function = model->first_function; function; function = function->next) {
        const orw_map *used = orw_map_get_pointer(&before->functions, function);
        settle_function(function, used ? used : &nothing, orw_map_get_pointer(&now->functions, function));
    }
    if (now->needed_ir_version > before->needed_ir_version && now->needed_ir_version > model->ir_version) {
        model->ir_version = now->needed_ir_version;
        orw_model_touch(model);
    }
    if (before->predates_imports && !orw_model_predates_imports(model) && !orw_graph_has_import(model->graph, "")) {
        orw_graph_set_opset(model->graph, "", 1);
    }
    orw_arena_free(arena);
}

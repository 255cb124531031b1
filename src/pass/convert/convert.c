/* Converting a whole model: its imports, each illegal node, its functions and its IR version. */
#include "pass/convert.h"

#include "base/escape.h"
#include "base/limits.h"
#include "check/check.h"
#include "infer/infer.h"
#include "pass/convert/search.h"
#include "pass/inline.h"
#include "rule/target.h"

#include <inttypes.h>
#include <string.h>

enum {
    LOWEST_OPSET = 11,
    IR_WITH_FREE_INITIALIZERS = 4
};

typedef struct usage {
    const char *name;
    const orw_rule *rule;
    size_t count;
} usage;

typedef struct failure {
    orw_node *node;
    const char *obstacle, *dead_end;
} failure;

typedef struct converter {
    orw_search search;
    orw_model *model;
    orw_arena *arena, *scratch;
    ORW_VEC(usage) usages;
    ORW_VEC(failure) failures;
} converter;

static converter start(orw_run *run, orw_model *model, const orw_conversion *conversion)
{
    orw_arena *arena = orw_arena_new(run->arena);
    orw_search search = {run,   arena, conversion, conversion->target ? conversion->target->require : NULL,
                         false, {0},   0};
    return (converter){.search = search, .model = model, .arena = arena, .scratch = orw_arena_new(arena)};
}

/* Changes the import, and has each node remember the opset that it was written for. */
static void reimport(orw_graph *root, const char *domain, int64_t opset)
{
    int64_t old = orw_graph_opset(root, domain);
    if (!old || old == opset) {
        return;
    }
    for (orw_node *node = root->first; node; node = orw_graph_next(root, node)) {
        if (!node->opset && strcmp(node->domain, domain) == 0) {
            node->opset = (int32_t)old;
        }
    }
    orw_graph_set_opset(root, domain, opset);
}

static void count_usage(converter *c, const orw_plan *plan)
{
    size_t i = 0;
    while (i < c->usages.count && c->usages.items[i].name != plan->name) {
        i++;
    }
    if (i == c->usages.count) {
        ORW_PUSH(c->arena, &c->usages, (usage){plan->name, plan->rule, 0});
    }
    c->usages.items[i].count++;
    c->search.run->matches += plan->rule && plan->rule == c->search.conversion->preferred;
}

/* Sets `*next` to the first node that replaces this one, if it is rewritten. */
static orw_status legalise_node(converter *c, orw_node *node, orw_node **next)
{
    orw_arena_reset(c->scratch);
    const char *obstacle = orw_search_obstacle(&c->search, c->scratch, node);
    orw_plan plan = {0};
    if (!obstacle) {
        return ORW_OK;
    }
    if (!node->firing || node->firing->depth <= ORW_MAX_REWRITE_DEPTH) {
        ORW_TRY(orw_search_plan(&plan, &c->search, c->scratch, node));
    }
    if (!plan.name) {
        ORW_PUSH(c->arena, &c->failures,
                 (failure){node, orw_strdup(c->arena, obstacle), orw_strdup(c->arena, plan.dead_end)});
        return ORW_OK;
    }
    count_usage(c, &plan);
    orw_nodes added = orw_rewrite_commit(c->scratch, &plan.rewrite, plan.name);
    *next = added.count > 0 && !added.items[0]->is_removed ? added.items[0] : *next;
    return ORW_OK;
}

static orw_status legalise_graph(converter *c, orw_graph *graph)
{
    for (orw_node *node = graph->first, *next; node; node = next) {
        orw_graph *inner;
        for (size_t i = 0; (inner = orw_node_subgraph(node, i)); i++) {
            ORW_TRY(legalise_graph(c, inner));
        }
        next = node->next;
        ORW_TRY(legalise_node(c, node, &next));
    }
    return ORW_OK;
}

static size_t forget_removed_failures(converter *c)
{
    size_t kept = 0;
    for (size_t i = 0; i < c->failures.count; i++) {
        if (!c->failures.items[i].node->is_removed) {
            c->failures.items[kept++] = c->failures.items[i];
        }
    }
    return c->failures.count = kept;
}

/* Rewrites put new Constant nodes at the start of a graph, behind the sweep, so a sweep that changed anything is
 * followed by another. */
static orw_status legalise(converter *c, orw_function *only)
{
    orw_infer_model(c->model);
    c->search.run->supplies = NULL;
    for (uint64_t edits = 0, sweeps = 0; edits != c->model->edits && sweeps < 2; sweeps++) {
        edits = c->model->edits;
        c->failures.count = 0;
        ORW_TRY(legalise_graph(c, only ? only->body : c->model->graph));
        for (orw_function *function = c->model->first_function; function && !only; function = function->next) {
            ORW_TRY(legalise_graph(c, function->body));
        }
    }
    forget_removed_failures(c);
    return ORW_OK;
}

/* In a function, types and attributes may be unknown that are known at each call. */
static orw_status legalise_or_inline(converter *c)
{
    ORW_TRY(legalise(c, NULL));
    bool in_function = false;
    for (size_t i = 0; i < c->failures.count; i++) {
        in_function |= c->failures.items[i].node->graph->function != NULL;
    }
    if (!in_function) {
        return ORW_OK;
    }
    ORW_TRY(orw_inline_all(c->search.run, c->model));
    orw_note(c->search.run->diags, "convert",
             "inlined the local functions, as one could not be converted for every call at once");
    return legalise(c, NULL);
}

static orw_status report(converter *c)
{
    orw_diags *diags = c->search.run->diags;
    orw_obstacles obstacles = {.diags = diags, .code = "cannot-convert"};
    for (size_t i = 0; i < c->failures.count; i++) {
        const failure *f = &c->failures.items[i];
        orw_diag *diag = orw_obstacles_add(&obstacles, f->node, f->obstacle);
        if (diag && f->dead_end) {
            orw_diag_help(diag, "the nearest rule is %s", f->dead_end);
        } else if (diag) {
            orw_diag_help(diag, "no rule replaces this %s; one in the target file would join the search",
                          f->node->op_type);
        }
    }
    for (size_t i = 0; c->failures.count == 0 && i < c->usages.count; i++) {
        const usage *u = &c->usages.items[i];
        const char *assumes = u->rule ? u->rule->assumes : NULL;
        orw_note(diags, u->name, "converted %zu node%s%s%s%s", u->count, orw_plural(u->count),
                 u->rule && u->rule->is_approximate ? ", approximately" : "", assumes ? ", assuming that " : "",
                 assumes ? assumes : "");
    }
    return c->failures.count ? ORW_REFUSED : ORW_OK;
}

static orw_status finish(converter *c, orw_status status)
{
    status = status == ORW_OK ? report(c) : status;
    orw_arena_free(c->arena);
    return status;
}

static orw_status check_range(orw_run *run, const orw_graph *root, const char *domain, int64_t opset)
{
    int64_t old = orw_graph_opset(root, domain);
    int64_t newest = orw_newest_opset(domain);
    const char *why = NULL;
    if (!old || old == opset) {
        return ORW_OK;
    }
    if (!newest) {
        why = "the domain's versions are not known";
    } else if (old > newest || opset > newest || old < 0) {
        why = orw_format(run->arena, "the newest that this onnxrw knows is %" PRId64, newest);
    } else if (opset < old && opset < LOWEST_OPSET && !*domain) {
        why = orw_format(run->arena, "the lowest to convert down to is %d", LOWEST_OPSET);
    }
    if (why) {
        orw_error(run->diags, "cannot-convert", root->model->path,
                  "cannot take %s from opset %" PRId64 " to %" PRId64 ": %s", orw_domain_label(domain), old, opset,
                  why);
    }
    return why ? ORW_REFUSED : ORW_OK;
}

static orw_status reimport_all(orw_run *run, orw_model *model, const char *domain, int64_t opset)
{
    ORW_TRY(check_range(run, model->graph, domain, opset));
    reimport(model->graph, domain, opset);
    for (orw_function *function = model->first_function; function; function = function->next) {
        ORW_TRY(check_range(run, function->body, domain, opset));
        reimport(function->body, domain, opset);
    }
    return ORW_OK;
}

orw_status orw_convert_opset(orw_run *run, orw_model *model, const char *domain, int64_t opset)
{
    ORW_TRY(reimport_all(run, model, domain, opset));
    orw_conversion plain = {0};
    converter c = start(run, model, &plain);
    return finish(&c, legalise_or_inline(&c));
}

orw_status orw_convert_function(orw_run *run, orw_function *function, const char *domain, int64_t opset)
{
    ORW_TRY(check_range(run, function->body, domain, opset));
    reimport(function->body, domain, opset);
    orw_conversion plain = {0};
    converter c = start(run, function->body->model, &plain);
    return finish(&c, legalise(&c, function));
}

/* From IR version 4 on, an initializer that is listed as an input could be overridden. */
static void set_ir_version(orw_model *model, int64_t version)
{
    for (size_t i = model->graph->inputs.count;
         i-- > 0 && model->ir_version < IR_WITH_FREE_INITIALIZERS && version >= IR_WITH_FREE_INITIALIZERS;) {
        if (model->graph->inputs.items[i]->use.value->is_initializer) {
            orw_declaration_remove(model->graph->inputs.items[i]);
        }
    }
    if (model->ir_version != version) {
        model->ir_version = version;
        orw_model_touch(model);
    }
}

static bool outgrows(const orw_model *model, int64_t ir_version, const char **feature)
{
    return orw_needed_ir_version(model, feature) > ir_version;
}

static orw_status shed_features(converter *c, int64_t ir_version)
{
    orw_run *run = c->search.run;
    orw_model *model = c->model;
    const char *feature;
    if (model->function_count > 0 && outgrows(model, ir_version, &feature)) {
        orw_note(run->diags, "convert", "inlined the local functions, as IR version %" PRId64 " lacks %s", ir_version,
                 feature);
        ORW_TRY(orw_inline_all(run, model));
    }
    return ORW_OK;
}

static int64_t choose_ir_version(const orw_model *model, const orw_conversion *conversion, int64_t opset)
{
    int64_t most = conversion->target ? conversion->target->require->ir_version : 0;
    int64_t version = opset ? orw_opset_ir_version(opset) : model->ir_version;
    /* Going back to IR version 3 would turn every weight into an input. */
    if (version < IR_WITH_FREE_INITIALIZERS && model->ir_version >= IR_WITH_FREE_INITIALIZERS) {
        version = IR_WITH_FREE_INITIALIZERS;
    }
    if (conversion->ir_version) {
        return conversion->ir_version;
    }
    return most && most < version ? most : version;
}

static orw_status convert_model(converter *c, int64_t opset, int64_t ir_version)
{
    orw_run *run = c->search.run;
    orw_model *model = c->model;
    const char *feature;
    if (c->search.require && c->search.require->forbids_functions && model->function_count > 0) {
        orw_note(run->diags, "convert", "inlined the local functions, as the target takes none");
        ORW_TRY(orw_inline_all(run, model));
    }
    ORW_TRY(opset ? reimport_all(run, model, "", opset) : ORW_OK);
    bool sets_ir = opset || ir_version != model->ir_version;
    ORW_TRY(sets_ir ? shed_features(c, ir_version) : ORW_OK);
    set_ir_version(model, ir_version);
    ORW_TRY(legalise_or_inline(c));
    if (sets_ir && c->failures.count == 0 && outgrows(model, ir_version, &feature)) {
        int64_t needed = orw_needed_ir_version(model, &feature);
        orw_diag_help(orw_error(run->diags, "cannot-convert", model->path, "IR version %" PRId64 " lacks %s",
                                ir_version, feature),
                      "--ir-version %" PRId64 " keeps that, for a runtime that reads it", needed);
        return ORW_REFUSED;
    }
    return ORW_OK;
}

orw_status orw_convert(orw_run *run, orw_model *model, const orw_conversion *conversion)
{
    const orw_requirements *require = conversion->target ? conversion->target->require : NULL;
    int64_t old_opset = orw_graph_opset(model->graph, "");
    int64_t old_ir_version = model->ir_version;
    int64_t opset = conversion->opset;
    if (!opset && require && require->opset && old_opset > require->opset) {
        opset = require->opset;
    }
    converter c = start(run, model, conversion);
    ORW_TRY(finish(&c, convert_model(&c, opset, choose_ir_version(model, conversion, opset))));
    if (old_opset != orw_graph_opset(model->graph, "") || old_ir_version != model->ir_version) {
        orw_note(run->diags, "convert", "opset %" PRId64 " to %" PRId64 ", IR version %" PRId64 " to %" PRId64,
                 old_opset, orw_graph_opset(model->graph, ""), old_ir_version, model->ir_version);
    }
    return require ? orw_check_requirements(run, model, require, NULL) : ORW_OK;
}

/* Chooses the groups of nodes to outline, and names and shares their functions. */
#include "pass/outline/outline.h"

#include "base/escape.h"
#include "infer/infer.h"
#include "ir/constant.h"
#include "ir/names.h"
#include "pass/convert/convert.h"
#include "pass/outline/outliner.h"
#include "rule/match/match.h"
#include "select/modules.h"

#include <ctype.h>
#include <string.h>

#define DEFAULT_DOMAIN "local"

enum {
    IR_WITH_FUNCTIONS = 8
};

typedef struct group {
    orw_region region;
    orw_parameters parameters;
    const char *name;   /* for its function, unless the user gave one */
    const char *module; /* which its call stays in */
    bool may_split;
} group;

typedef struct made_function {
    orw_function *function;
    const char *wish;
    size_t calls;
} made_function;

typedef struct outliner {
    orw_context *context;
    orw_arena *arena;
    orw_model *model;
    const char *domain, *name; /* `name` is NULL if each group has its own */
    orw_modules modules;
    orw_map operators; /* the types of the domain that the model's nodes have */
    ORW_VEC(group *) groups;
    ORW_VEC(made_function) made;
    size_t skipped, split;
} outliner;

static orw_status start(outliner *o, orw_context *context, orw_model *model, const char *name)
{
    *o = (outliner){.context = context, .arena = orw_arena_new(context->arena), .model = model, .name = name};
    const char *dot = name ? strrchr(name, '.') : NULL;
    o->domain = dot ? orw_strndup(o->arena, name, (size_t)(dot - name)) : DEFAULT_DOMAIN;
    o->name = dot ? dot + 1 : name;
    if (orw_newest_opset(orw_canonical_domain(o->domain)) > 0 || (o->name && !*o->name)) {
        orw_diag_help(orw_error(context->diags, "bad-value", NULL, "'%s' cannot name a function", name),
                      "give it a domain of your own, as in --name com.acme.Block");
        return ORW_FAILED;
    }
    for (orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        if (strcmp(node->domain, o->domain) == 0) {
            *orw_map_slot(o->arena, &o->operators, node->op_type) = node;
        }
    }
    o->modules = orw_model_modules(o->arena, model);
    return ORW_OK;
}

static group *add_group(outliner *o, const char *name, const char *module)
{
    group *added = ORW_NEW(o->arena, group);
    *added = (group){.region = {.arena = o->arena}, .name = name, .module = module};
    ORW_PUSH(o->arena, &o->groups, added);
    return added;
}

/* A Constant stays outside, where other groups may need it too. The body gets a copy, or the call passes it. */
static void add_member(group *g, orw_node *node)
{
    if (!orw_value_constant(orw_node_output(node, 0))) {
        orw_region_add(&g->region, node);
    }
}

/* Functions */

static const char *free_name(const outliner *o, const char *wish)
{
    const char *name = wish;
    for (size_t i = 2; orw_map_get(&o->operators, name) || orw_model_function(o->model, o->domain, name, ""); i++) {
        name = orw_format(o->arena, "%s_%zu", wish, i);
    }
    return name;
}

/* Points the call at an earlier function if that has the same body. */
static void share_function(outliner *o, orw_arena *scratch, orw_node *call, const char *wish)
{
    orw_function *function = orw_node_callee(call);
    for (size_t i = 0; i < o->made.count; i++) {
        made_function *earlier = &o->made.items[i];
        if (strcmp(earlier->wish, wish) == 0 && orw_functions_are_twins(scratch, earlier->function, function)) {
            orw_node_set_operator(call, o->domain, earlier->function->name, "");
            orw_model_remove_function(o->model, function);
            earlier->calls++;
            return;
        }
    }
    ORW_PUSH(o->arena, &o->made, (made_function){function, wish, 1});
}

static void import_domain(orw_graph *graph, const char *domain)
{
    if (!orw_graph_has_import(graph, domain)) {
        bool is_known = orw_graph_has_import(graph->model->graph, domain);
        orw_graph_set_opset(graph, domain, is_known ? orw_graph_opset(graph->model->graph, domain) : 1);
    }
}

static void outline_part(outliner *o, const group *g, const orw_region *part, const orw_nodes *delayed)
{
    const char *wish = o->name ? o->name : g->name;
    orw_function *function = orw_model_add_function(o->model, o->domain, free_name(o, wish), "");
    orw_node *call = orw_region_to_call(part, delayed, &g->parameters, function);
    import_domain(o->model->graph, o->domain);
    import_domain(call->graph, o->domain);
    const char *path = *g->module ? orw_format(part->arena, "/%s/%s", g->module, wish) : wish;
    orw_node_set_name(call, orw_fresh_name(o->model, ORW_NODE_NAME, path));
    share_function(o, part->arena, call, wish);
}

static orw_region remaining_nodes(orw_arena *arena, const group *g)
{
    orw_region rest = {.arena = arena};
    for (size_t i = 0; i < g->region.nodes.count; i++) {
        if (!g->region.nodes.items[i]->is_removed) {
            orw_region_add(&rest, g->region.nodes.items[i]);
        }
    }
    return rest;
}

static void outline_group(outliner *o, const group *g)
{
    orw_arena *scratch = orw_arena_new(o->arena);
    size_t parts = 0;
    for (orw_region rest = remaining_nodes(scratch, g); rest.nodes.count > 0; rest = remaining_nodes(scratch, g)) {
        orw_nodes delayed;
        orw_region part = orw_carve(&rest, &delayed);
        if (!g->may_split && part.nodes.count < g->region.nodes.count) {
            o->skipped++;
            break;
        }
        if (orw_region_outputs(&part).count == 0) {
            break;
        }
        outline_part(o, g, &part, &delayed);
        parts++;
        orw_arena_reset(scratch);
    }
    o->split += parts > 1;
    orw_arena_free(scratch);
}

static void report(const outliner *o)
{
    orw_diags *diags = o->context->diags;
    for (size_t i = 0; i < o->made.count; i++) {
        const made_function *made = &o->made.items[i];
        const orw_graph *body = made->function->body;
        orw_note(diags, "outline", "%s.%s has %zu node%s, %zu input%s and %zu output%s, and %zu call%s", o->domain,
                 made->function->name, body->node_count, orw_plural(body->node_count), body->inputs.count,
                 orw_plural(body->inputs.count), body->outputs.count, orw_plural(body->outputs.count), made->calls,
                 orw_plural(made->calls));
    }
    if (o->split > 0) {
        orw_note(diags, "outline", "%zu module%s took several calls, as data leaves and comes back", o->split,
                 orw_plural(o->split));
    }
    if (o->skipped > 0) {
        orw_note(diags, "outline", "left %zu group%s, which overlap another or which data leaves and comes back to",
                 o->skipped, orw_plural(o->skipped));
    }
}

static orw_status finish(outliner *o)
{
    for (size_t i = 0; i < o->groups.count; i++) {
        outline_group(o, o->groups.items[i]);
    }
    report(o);
    size_t functions = o->made.count;
    orw_arena_free(o->arena);
    if (functions == 0) {
        orw_diag_help(orw_error(o->context->diags, "no-such-node", o->model->path, "there is nothing to outline"),
                      "`onnxrw find --explain` says why a pattern does not match");
        return ORW_REFUSED;
    }
    if (o->model->ir_version >= IR_WITH_FUNCTIONS) {
        return ORW_OK;
    }
    return orw_convert(o->context, o->model, &(orw_conversion){.ir_version = IR_WITH_FUNCTIONS});
}

/* By module */

/* The last part that is no number, so that "model.layers.3" gives "layers". */
static const char *name_after(orw_arena *arena, const char *module)
{
    size_t end = strlen(module);
    size_t start = end;
    for (; start > 0; start--) {
        if (module[start - 1] == '.' && !isdigit((unsigned char)module[start])) {
            break;
        }
        if (module[start - 1] == '.') {
            end = start - 1;
        }
    }
    return isdigit((unsigned char)module[start]) ? "module" : orw_strndup(arena, module + start, end - start);
}

static const char *outermost_match(const outliner *o, const orw_strings *globs, const orw_node *node)
{
    const char *best = NULL;
    for (size_t i = 0; i < globs->count; i++) {
        const char *glob = orw_module_glob(o->arena, globs->items[i]);
        const char *module = orw_module_matching(o->arena, glob, orw_node_module(&o->modules, node));
        if (module && (!best || strlen(module) < strlen(best))) {
            best = module;
        }
    }
    return best;
}

static void group_modules(outliner *o, const orw_strings *globs, orw_graph *graph)
{
    orw_map by_module = {0};
    for (orw_node *node = graph->first; node; node = node->next) {
        const char *module = outermost_match(o, globs, node);
        for (size_t i = 0; !module && orw_node_subgraph(node, i); i++) {
            group_modules(o, globs, orw_node_subgraph(node, i));
        }
        if (module) {
            group *g = orw_map_get(&by_module, module);
            if (!g) {
                g = add_group(o, name_after(o->arena, module), module);
                g->may_split = true;
                *orw_map_slot(o->arena, &by_module, module) = g;
            }
            add_member(g, node);
        }
    }
}

orw_status orw_outline_modules(orw_context *context, orw_model *model, const orw_strings *globs, const char *name)
{
    outliner o;
    ORW_TRY(start(&o, context, model, name));
    ORW_TRY(orw_select_strictly(&(orw_nodes){0}, o.arena, model, &(orw_selector){.scopes = *globs}, context->diags));
    group_modules(&o, globs, model->graph);
    for (orw_function *function = model->first_function; function; function = function->next) {
        group_modules(&o, globs, function->body);
    }
    return finish(&o);
}

/* By pattern */

static void group_match(outliner *o, const orw_match *match)
{
    for (size_t i = 0; i < match->nodes.count; i++) {
        if (match->nodes.items[i]->graph != match->root->graph) {
            o->skipped++;
            return;
        }
    }
    group *g = add_group(o, "Outlined", orw_node_module(&o->modules, match->root));
    for (size_t i = 0; i < match->nodes.count; i++) {
        add_member(g, match->nodes.items[i]);
    }
    for (size_t i = 0; i < match->bindings.names.count; i++) {
        const orw_argument *bound = &match->bindings.names.items[i];
        if (bound->name && bound->term) {
            orw_value *value = bound->term->kind == ORW_TERM_VALUE ? bound->term->value : NULL;
            ORW_PUSH(o->arena, &g->parameters, (orw_parameter){bound->name, value, bound->term->attribute});
        }
    }
}

orw_status orw_outline_matches(orw_context *context, orw_model *model, const char *pattern,
                               const orw_selector *selector, const char *name)
{
    outliner o;
    orw_bound_rule bound = {0};
    orw_nodes roots;
    ORW_TRY(start(&o, context, model, name));
    ORW_TRY(orw_rule_parse_line(&bound.rule, context->library, "--match", pattern, false, context->diags));
    ORW_TRY(orw_select_strictly(&roots, o.arena, model, selector, context->diags));
    orw_infer_model(model);
    orw_arena *scratch = orw_arena_new(o.arena);
    for (size_t i = 0; i < roots.count; i++) {
        if (orw_rule_may_match(bound.rule, roots.items[i])) {
            orw_match match = orw_match_start(scratch, context, &bound, roots.items[i]);
            if (orw_match_run(&match, NULL, NULL)) {
                group_match(&o, &match);
            }
            orw_arena_reset(scratch);
        }
    }
    return finish(&o);
}

/* Chooses the calls to inline, walks the model to expand them, and removes the functions that are left uncalled. */
#include "pass/inline/inline.h"

#include "base/escape.h"
#include "base/limits.h"
#include "base/suggest.h"
#include "pass/inline/inliner.h"
#include "pass/legalise/legalise.h"
#include "schema/schema.h"

#include <string.h>

/* Choosing */

static bool answers_to(orw_arena *arena, const orw_function *function, const char *pattern, bool exactly)
{
    const char *const names[] = {
        function->name,
        orw_operator_label(arena, function->domain, function->name, ""),
        orw_operator_label(arena, "", function->name, function->overload),
        orw_operator_label(arena, function->domain, function->name, function->overload),
    };
    for (size_t i = 0; i < ORW_COUNT(names); i++) {
        if (exactly ? strcmp(pattern, names[i]) == 0 : orw_glob_matches(pattern, names[i])) {
            return true;
        }
    }
    return false;
}

static bool mark_matches(orw_inliner *inliner, const char *pattern, bool exactly, bool wanted)
{
    bool found = false;
    for (orw_function *function = inliner->model->first_function; function; function = function->next) {
        if (answers_to(inliner->scratch, function, pattern, exactly)) {
            orw_inliner_callee(inliner, function)->is_wanted = wanted;
            found = true;
        }
        orw_arena_reset(inliner->scratch);
    }
    return found;
}

static void report_unmatched(orw_inliner *inliner, const char *pattern, bool is_error)
{
    orw_nearest nearest = {.typed = pattern};
    for (const orw_function *function = inliner->model->first_function; function; function = function->next) {
        orw_nearest_offer(&nearest, function->name);
        orw_nearest_offer(&nearest, orw_graph_path(inliner->scratch, function->body));
    }
    orw_diag *diag = (is_error ? orw_error : orw_warning)(inliner->context->diags, "no-such-function",
                                                          inliner->model->path, "no function is named '%s'", pattern);
    orw_diag_help(diag, "`onnxrw info` lists the functions");
    orw_diag_suggest(diag, nearest.best);
}

/* Returns whether each pattern named a function. */
static bool mark_functions(orw_inliner *inliner, orw_strings patterns, bool wanted)
{
    bool all_found = true;
    for (size_t i = 0; i < patterns.count; i++) {
        const char *pattern = patterns.items[i];
        if (!mark_matches(inliner, pattern, true, wanted) && !mark_matches(inliner, pattern, false, wanted)) {
            report_unmatched(inliner, pattern, wanted);
            all_found = false;
        }
    }
    return all_found;
}

/* Runtimes choose between the two, and ONNX Runtime takes the operator, so inlining could change the results. */
static bool shadows_operator(orw_inliner *inliner, const orw_function *function)
{
    const orw_operator *op = orw_operator_find(function->domain, function->name);
    if (!op || !orw_schema_at(op, orw_graph_opset(inliner->model->graph, function->domain))) {
        return false;
    }
    orw_diag *diag =
        orw_warning(inliner->context->diags, "shadowed-operator", inliner->model->path,
                    "function %s stays, because a runtime may use the standard operator of that name", function->name);
    orw_diag_help(diag, "name it with --only if its body is what you mean");
    return true;
}

static orw_status choose_functions(orw_inliner *inliner, const orw_options *options)
{
    orw_strings only = orw_options_all(inliner->arena, options, "only");
    for (orw_function *function = inliner->model->first_function; function; function = function->next) {
        orw_inliner_callee(inliner, function)->is_wanted = only.count == 0 && !shadows_operator(inliner, function);
    }
    bool found = mark_functions(inliner, only, true);
    mark_functions(inliner, orw_options_all(inliner->arena, options, "keep"), false);
    return found ? ORW_OK : ORW_REFUSED;
}

static void choose_calls(orw_inliner *inliner, orw_nodes nodes)
{
    inliner->is_selective = nodes.count < orw_model_node_count(inliner->model);
    for (size_t i = 0; inliner->is_selective && i < nodes.count; i++) {
        *orw_map_slot_pointer(inliner->arena, &inliner->selected, nodes.items[i]) = nodes.items[i];
    }
}

/* Walking */

static orw_status inline_graph(orw_inliner *inliner, orw_graph *graph, int depth);

static orw_status visit_remaining(orw_inliner *inliner, orw_node *node, int depth)
{
    orw_function *function = orw_node_callee(node);
    if (function) {
        orw_callee *callee = orw_inliner_callee(inliner, function);
        ORW_PUSH(inliner->arena, &callee->calls, node);
    }
    orw_graph *inner;
    for (size_t i = 0; (inner = orw_node_subgraph(node, i)); i++) {
        ORW_TRY(inline_graph(inliner, inner, depth + 1));
    }
    return ORW_OK;
}

/* A graph that is passed on, one level deeper at each call, nests without ever being walked. */
static int height_of(const orw_node *node)
{
    int height = 0;
    const orw_graph *inner;
    for (size_t i = 0; (inner = orw_node_subgraph(node, i)); i++) {
        if (!height) {
            height = 1;
        }
        for (const orw_node *nested = inner->first; nested; nested = nested->next) {
            int below = 1 + height_of(nested);
            if (below > height) {
                height = below;
            }
        }
    }
    return height;
}

static orw_status check_depth(orw_inliner *inliner, int depth)
{
    if (depth <= ORW_MAX_NESTING) {
        return ORW_OK;
    }
    orw_diag *diag = orw_error(inliner->context->diags, "nested-too-deep", inliner->model->path,
                               "inlining would nest subgraphs past the limit of %d levels", ORW_MAX_NESTING);
    orw_diag_help(diag, "leave some functions in place with --keep");
    return ORW_REFUSED;
}

/* The walk goes on at the first node of each copy, so a chain of calls needs no recursion. */
static orw_status inline_graph(orw_inliner *inliner, orw_graph *graph, int depth)
{
    ORW_TRY(check_depth(inliner, depth));
    for (orw_node *node = graph->first, *done = NULL; node; node = done ? done->next : graph->first) {
        orw_callee *callee = orw_inliner_chosen(inliner, node);
        if (callee) {
            ORW_TRY(check_depth(inliner, depth + height_of(node)));
            ORW_TRY(orw_inliner_expand(inliner, node, callee));
        } else {
            ORW_TRY(visit_remaining(inliner, node, depth));
            done = node;
        }
    }
    return ORW_OK;
}

static orw_status inline_or_remove(orw_inliner *inliner, orw_callee *callee)
{
    if (callee->calls.count == 0 && !callee->is_needed) {
        orw_model_remove_function(inliner->model, callee->function);
        return ORW_OK;
    }
    orw_graphs graphs = orw_inliner_graphs(inliner->arena, callee->function);
    for (size_t i = 0; i < graphs.count; i++) {
        ORW_TRY(inline_graph(inliner, graphs.items[i], 0));
    }
    return ORW_OK;
}

static orw_status inline_wanted(orw_inliner *inliner)
{
    if (inliner->model->function_count == 0) {
        return ORW_OK;
    }
    ORW_TRY(orw_inliner_plan(inliner));
    ORW_TRY(inline_graph(inliner, inliner->model->graph, 0));
    for (size_t i = inliner->order.count; i-- > 0;) {
        ORW_TRY(inline_or_remove(inliner, inliner->order.items[i]));
    }
    return ORW_OK;
}

static orw_status inline_model(orw_inliner *inliner, const orw_options *options)
{
    ORW_TRY(choose_functions(inliner, options));
    return inline_wanted(inliner);
}

/* Entries */

static orw_inliner start(orw_context *context, orw_model *model, const char *rule)
{
    orw_firing *firing = ORW_NEW(model->arena, orw_firing);
    *firing = (orw_firing){orw_strdup(model->arena, rule), 1};
    orw_arena *arena = orw_arena_new(context->arena);
    return (orw_inliner){
        .context = context, .model = model, .arena = arena, .scratch = orw_arena_new(arena), .firing = firing};
}

static orw_status finish(orw_inliner *inliner, orw_status status)
{
    if (status == ORW_OK) {
        orw_inliner_settle_claims(inliner);
        status = inliner->must_convert ? orw_convert_nodes(inliner->context, inliner->model) : ORW_OK;
    }
    orw_arena_free(inliner->arena);
    return status;
}

orw_status orw_inline_all(orw_context *context, orw_model *model)
{
    orw_inliner inliner = start(context, model, "inline-functions");
    return finish(&inliner, inline_model(&inliner, &(orw_options){0}));
}

orw_status orw_inline_functions(orw_context *context, orw_model *model, orw_function *const *functions, size_t count)
{
    orw_inliner inliner = start(context, model, "inline-functions");
    for (size_t i = 0; i < count; i++) {
        orw_inliner_callee(&inliner, functions[i])->is_wanted = true;
    }
    return finish(&inliner, inline_wanted(&inliner));
}

static void summarise(const orw_action_call *call, size_t removed)
{
    size_t kept = call->model->function_count;
    if (call->count + removed > 0) {
        orw_note(call->context->diags, call->rule, "inlined %zu call%s and removed %zu function%s%s", call->count,
                 orw_plural(call->count), removed, orw_plural(removed),
                 kept ? orw_format(call->context->arena, "; %zu stay%s", kept, kept == 1 ? "s" : "") : "");
    }
}

static orw_status run_inline(orw_action_call *call)
{
    size_t functions = call->model->function_count;
    orw_inliner inliner = start(call->context, call->model, call->rule);
    choose_calls(&inliner, call->nodes);
    ORW_TRY(finish(&inliner, inline_model(&inliner, &call->options)));
    call->count = inliner.expansions;
    summarise(call, functions - call->model->function_count);
    return ORW_OK;
}

static const char *const keys[] = {"only", "keep", NULL};

const orw_action orw_action_inline = {.name = "inline", .keys = keys, .run = run_inline};

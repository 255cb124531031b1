/* Reconciles a function's imports with those of the graph that its body moves into. */
#include "pass/inline/inliner.h"

#include "pass/legalise/legalise.h"
#include "schema/schema.h"

#include <inttypes.h>

static orw_status refuse_versions(orw_inliner *inliner, const orw_node *node, int64_t wanted, const char *why)
{
    orw_diag *diag =
        orw_node_report(inliner->context->diags, ORW_ERROR, "opset-conflict", node,
                        "is at version %" PRId64 " of domain '%s', but its caller imports version %" PRId64 ", and %s",
                        orw_node_opset(node), orw_domain_label(node->domain), wanted, why);
    orw_diag_help(diag, "leave the function in place with --keep, or import one version in both");
    return ORW_REFUSED;
}

/* Sets `stale` to the node's domain if the node would mean something else in `host`. */
static orw_status fit_node(orw_inliner *inliner, orw_graph *host, const orw_node *node, const char **stale)
{
    const orw_graph *main_graph = inliner->model->graph;
    bool has_own = node->opset || orw_graph_has_import(node->graph, node->domain);
    bool has_models = orw_graph_has_import(main_graph, node->domain);
    if (!has_own && !has_models) {
        return ORW_OK;
    }
    int64_t models = orw_graph_opset(main_graph, node->domain);
    int64_t own = has_own ? orw_node_opset(node) : models;
    if (!orw_graph_has_import(host, node->domain)) {
        orw_graph_set_opset(host, node->domain, has_models ? models : own);
    }
    int64_t wanted = orw_graph_opset(host, node->domain);
    if (own == wanted || node->opset || orw_node_callee(node)) {
        return ORW_OK;
    }
    const orw_operator *op = orw_node_operator(node);
    int64_t newest = orw_newest_opset(node->domain);
    if (!op || own < 1 || wanted < 1 || own > newest || wanted > newest) {
        return refuse_versions(inliner, node, wanted, "nothing says how the two differ");
    }
    if (orw_schema_at(op, own) == orw_schema_at(op, wanted)) {
        return ORW_OK;
    }
    if (!orw_node_within(node, node->graph->function->body)) {
        return refuse_versions(inliner, node, wanted, "an attribute's default cannot be converted");
    }
    *stale = node->domain;
    return ORW_OK;
}

static orw_status fit_graph(orw_inliner *inliner, orw_graph *host, const orw_graph *graph, const char **stale)
{
    for (const orw_node *node = graph->first; node && !*stale; node = orw_graph_next(graph, node)) {
        if (!orw_inliner_chosen(inliner, node)) {
            ORW_TRY(fit_node(inliner, host, node, stale));
        }
    }
    return ORW_OK;
}

/* The nodes are converted after inlining, when each copy has the types and constants of its call. */
static orw_status fit_function(orw_inliner *inliner, orw_graph *host, orw_function *function)
{
    for (;;) {
        const char *stale = NULL;
        orw_graphs graphs = orw_inliner_graphs(inliner->scratch, function);
        for (size_t i = graphs.count; i-- > 0;) { /* the defaults first, while the imports are still their own */
            ORW_TRY(fit_graph(inliner, host, graphs.items[i], &stale));
        }
        if (!stale) {
            return ORW_OK;
        }
        int64_t wanted = orw_graph_opset(host, stale);
        orw_note(inliner->context->diags, inliner->firing->rule,
                 "function %s goes from %s opset %" PRId64 " to %" PRId64,
                 orw_graph_path(inliner->scratch, function->body), orw_domain_label(stale),
                 orw_graph_opset(function->body, stale), wanted);
        ORW_TRY(orw_convert_import(inliner->context, function->body, stale, wanted));
        inliner->must_convert = true;
    }
}

orw_status orw_inliner_fit_opsets(orw_inliner *inliner, const orw_node *call, orw_callee *callee)
{
    const orw_imports *imports = orw_graph_imports(call->graph);
    if (callee->fitted_to == imports) {
        return ORW_OK;
    }
    callee->fitted_to = imports;
    return fit_function(inliner, call->graph, callee->function);
}

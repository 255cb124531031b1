/* Changes an import, and has each node remember the opset that it was written for. */
#include "pass/legalise/legalise.h"

#include "ir/walk.h"
#include "op/row.h"

#include <inttypes.h>
#include <string.h>

enum {
    LOWEST_OPSET = 9
};

static orw_status check_range(orw_context *context, const orw_model *model, const char *domain, int64_t old,
                              int64_t opset)
{
    int64_t newest = orw_newest_opset(domain);
    const char *why = NULL;
    if (!newest) {
        why = "the domain's versions are not known";
    } else if (old > newest || opset > newest || old < 0) {
        why = orw_format(context->arena, "the newest that this onnxrw knows is %" PRId64, newest);
    } else if (opset < old && opset < LOWEST_OPSET && !*domain) {
        why = orw_format(context->arena, "the lowest to convert down to is %d", LOWEST_OPSET);
    } else if (model->has_training_info) {
        why = "the graphs in the model's training_info cannot be converted";
    }
    if (!why) {
        return ORW_OK;
    }
    orw_error(context->diags, "cannot-convert", model->path, "cannot take %s from opset %" PRId64 " to %" PRId64 ": %s",
              orw_domain_label(domain), old, opset, why);
    return ORW_REFUSED;
}

/* ONNX Runtime runs a few operators before the opset that brought them, as their first version. */
static int64_t opset_meant(const orw_node *node, int64_t imported)
{
    const orw_operator *op = orw_node_operator(node);
    if (op && !orw_node_callee(node) && (orw_operator_row(op)->traits & ORW_RUNS_EARLY) &&
        imported < op->versions[0].since) {
        return op->versions[0].since;
    }
    return imported;
}

orw_status orw_convert_import(orw_context *context, orw_graph *root, const char *domain, int64_t opset)
{
    /* Runtimes read a function that lacks the import by the model's. */
    int64_t own = orw_graph_opset(root, domain);
    int64_t old = own ? own : orw_graph_opset(root->model->graph, domain);
    bool is_imported = own;
    if (!old || old == opset) {
        return ORW_OK;
    }
    ORW_TRY(check_range(context, root->model, domain, old, opset));
    for (orw_node *node = root->first; node; node = orw_graph_next(root, node)) {
        if (!node->opset && strcmp(node->domain, domain) == 0) {
            node->opset = (int32_t)opset_meant(node, old);
            is_imported = true;
        }
    }
    if (is_imported) {
        orw_graph_set_opset(root, domain, opset);
    }
    return ORW_OK;
}

/* Brings the models to one set of opsets and one IR version. */
#include "pass/compose/composer.h"

#include "pass/convert/convert.h"
#include "pass/edit/edit.h"
#include "schema/schema.h"

#include <inttypes.h>
#include <string.h>

static int64_t newest_import(const orw_composer *composer, const char *domain)
{
    int64_t newest = 0;
    for (size_t i = 0; i < composer->count; i++) {
        int64_t version = orw_graph_opset(composer->stages[i].model->graph, domain);
        if (version > newest) {
            newest = version;
        }
    }
    return newest;
}

/* A call means its function at any version. */
static const orw_node *first_operator(const orw_model *model, const char *domain)
{
    const orw_node *node = orw_model_first(model);
    while (node && (strcmp(node->domain, domain) != 0 || orw_node_callee(node))) {
        node = orw_model_next(node);
    }
    return node;
}

static void set_import(orw_model *model, const char *domain, int64_t version)
{
    orw_graph_set_opset(model->graph, domain, version);
    for (const orw_function *function = model->first_function; function; function = function->next) {
        if (orw_graph_has_import(function->body, domain)) {
            orw_graph_set_opset(function->body, domain, version);
        }
    }
}

static orw_status raise_import(const orw_composer *composer, orw_model *model, const char *domain)
{
    int64_t own = orw_graph_opset(model->graph, domain);
    int64_t newest = newest_import(composer, domain);
    const orw_node *user = own == newest ? NULL : first_operator(model, domain);
    if (user && orw_newest_opset(domain) == 0) {
        orw_diag *diag = orw_node_report(composer->context->diags, ORW_ERROR, "opset-conflict", user,
                                         "is at version %" PRId64 " of domain '%s', but another model imports version "
                                         "%" PRId64 ", and nothing says how the two differ",
                                         own, domain, newest);
        orw_diag_help(diag, "export both models with one version of that domain");
        return ORW_REFUSED;
    }
    if (user) {
        orw_note(composer->context->diags, "compose", "%s goes from %s opset %" PRId64 " to %" PRId64, model->path,
                 orw_domain_label(domain), own, newest);
        return orw_convert_opset(composer->context, model, domain, newest);
    }
    if (own != newest) {
        set_import(model, domain, newest);
    }
    return ORW_OK;
}

static int64_t newest_ir_version(const orw_composer *composer)
{
    int64_t newest = 0;
    for (size_t i = 0; i < composer->count; i++) {
        if (composer->stages[i].model->ir_version > newest) {
            newest = composer->stages[i].model->ir_version;
        }
    }
    return newest;
}

/* At IR 3 the weights are listed as inputs, which in a later version would let callers override them. */
static void share_ir_version(const orw_composer *composer)
{
    int64_t newest = newest_ir_version(composer);
    for (size_t i = 0; i < composer->count; i++) {
        orw_model *model = composer->stages[i].model;
        if (model->ir_version < 4 && newest >= 4) {
            orw_unlist_initializers(model);
        }
    }
}

orw_status orw_composer_fit_versions(orw_composer *composer)
{
    int64_t before = newest_ir_version(composer);
    for (size_t i = 0; i < composer->count; i++) {
        orw_model *model = composer->stages[i].model;
        orw_imports imports = model->imports;
        imports.items = orw_copy(composer->arena, imports.items, imports.count * sizeof *imports.items);
        for (size_t k = 0; k < imports.count; k++) {
            ORW_TRY(raise_import(composer, model, imports.items[k].domain));
        }
    }
    share_ir_version(composer);
    int64_t after = newest_ir_version(composer);
    composer->host->ir_version = after > before ? after : before;
    orw_model_touch(composer->host);
    return ORW_OK;
}

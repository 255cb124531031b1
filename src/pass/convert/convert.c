/* Converting a whole model: its imports, its IR version, and the order of the work. */
#include "pass/convert/convert.h"

#include "check/check.h"
#include "ir/walk.h"
#include "pass/convert/converter.h"
#include "rule/drive/requirements.h"

#include <inttypes.h>
#include <string.h>

enum {
    LOWEST_OPSET = 11,
    IR_WITH_FREE_INITIALIZERS = 4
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
    if (why) {
        orw_error(context->diags, "cannot-convert", model->path,
                  "cannot take %s from opset %" PRId64 " to %" PRId64 ": %s", orw_domain_label(domain), old, opset,
                  why);
    }
    return why ? ORW_REFUSED : ORW_OK;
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
            node->opset = (int32_t)old;
            is_imported = true;
        }
    }
    if (is_imported) {
        orw_graph_set_opset(root, domain, opset);
    }
    return ORW_OK;
}

static orw_status convert_imports(orw_converter *c, const char *domain, int64_t opset)
{
    if (orw_graph_opset(c->model->graph, domain) != opset) {
        ORW_TRY(orw_inline_graph_defaults(c));
    }
    for (orw_function *function = c->model->first_function; function; function = function->next) {
        ORW_TRY(orw_convert_import(c->search.context, function->body, domain, opset));
    }
    return orw_convert_import(c->search.context, c->model->graph, domain, opset);
}

orw_status orw_convert_opset(orw_context *context, orw_model *model, const char *domain, int64_t opset)
{
    orw_conversion plain = {0};
    orw_converter c = orw_converter_start(context, model, &plain);
    orw_status status = convert_imports(&c, domain, opset);
    return orw_converter_finish(&c, status == ORW_OK ? orw_legalise_or_inline(&c) : status);
}

orw_status orw_convert_nodes(orw_context *context, orw_model *model)
{
    orw_conversion plain = {0};
    orw_converter c = orw_converter_start(context, model, &plain);
    return orw_converter_finish(&c, orw_legalise(&c));
}

static void unlist_initializers(orw_graph *graph)
{
    for (size_t i = graph->inputs.count; i-- > 0;) {
        if (graph->inputs.items[i]->use.value->is_initializer) {
            orw_declaration_remove(graph->inputs.items[i]);
        }
    }
}

/* From IR version 4 on, an initializer that is listed as an input could be overridden. */
static void set_ir_version(orw_converter *c, int64_t version)
{
    orw_model *model = c->model;
    if (model->ir_version < IR_WITH_FREE_INITIALIZERS && version >= IR_WITH_FREE_INITIALIZERS) {
        orw_graphs graphs = orw_model_graphs(c->arena, model);
        for (size_t i = 0; i < graphs.count; i++) {
            unlist_initializers(graphs.items[i]);
        }
    }
    if (model->ir_version != version) {
        model->ir_version = version;
        orw_model_touch(model);
    }
}

static int64_t choose_ir_version(const orw_converter *c, int64_t opset)
{
    const orw_model *model = c->model;
    const orw_conversion *conversion = c->search.conversion;
    int64_t most = c->search.require ? c->search.require->ir_version : 0;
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

static orw_status check_features(orw_context *context, const orw_model *model)
{
    const char *feature;
    int64_t needed = orw_needed_ir_version(model, &feature);
    if (needed <= model->ir_version) {
        return ORW_OK;
    }
    orw_diag_help(orw_error(context->diags, "cannot-convert", model->path, "IR version %" PRId64 " lacks %s",
                            model->ir_version, feature),
                  "--ir-version %" PRId64 " keeps that, for a runtime that reads it", needed);
    return ORW_REFUSED;
}

static orw_status convert_model(orw_converter *c, int64_t opset, int64_t ir_version)
{
    bool sets_ir = opset || ir_version != c->model->ir_version;
    ORW_TRY(opset ? convert_imports(c, "", opset) : ORW_OK);
    ORW_TRY(orw_fit_functions(c, sets_ir ? ir_version : 0));
    set_ir_version(c, ir_version);
    ORW_TRY(orw_legalise_or_inline(c));
    return sets_ir && c->failures.count == 0 ? check_features(c->search.context, c->model) : ORW_OK;
}

orw_status orw_convert(orw_context *context, orw_model *model, const orw_conversion *conversion)
{
    const orw_requirements *require = conversion->target ? conversion->target->require : NULL;
    if (conversion->opset && orw_model_predates_imports(model)) {
        orw_graph_set_opset(model->graph, "", 1);
    }
    int64_t old_opset = orw_graph_opset(model->graph, "");
    int64_t old_ir_version = model->ir_version;
    int64_t opset = conversion->opset;
    if (!opset && require && require->opset && old_opset > require->opset) {
        opset = require->opset;
    }
    orw_converter c = orw_converter_start(context, model, conversion);
    orw_status status = orw_converter_finish(&c, convert_model(&c, opset, choose_ir_version(&c, opset)));
    if (status == ORW_REFUSED && require && require->needs_static_shapes) {
        orw_check_static_inputs(context, model);
    }
    ORW_TRY(status);
    if (old_opset != orw_graph_opset(model->graph, "") || old_ir_version != model->ir_version) {
        orw_note(context->diags, "convert", "opset %" PRId64 " to %" PRId64 ", IR version %" PRId64 " to %" PRId64,
                 old_opset, orw_graph_opset(model->graph, ""), old_ir_version, model->ir_version);
    }
    return require ? orw_check_requirements(context, model, require, NULL) : ORW_OK;
}

/* Converting a whole model: its imports, its IR version, and the order of the work. */
#include "pass/convert/convert.h"

#include "check/check.h"
#include "ir/walk.h"
#include "pass/convert/denials.h"
#include "pass/convert/functions.h"
#include "pass/convert/types.h"
#include "rule/drive/requirements.h"

#include <inttypes.h>

enum {
    MOST_RETYPINGS = 2,
    IR_WITH_FREE_INITIALIZERS = 4
};

static orw_status convert_imports(orw_converter *converter, const char *domain, int64_t opset)
{
    if (orw_graph_opset(converter->model->graph, domain) != opset) {
        ORW_TRY(orw_inline_graph_defaults(converter));
    }
    for (orw_function *function = converter->model->first_function; function; function = function->next) {
        ORW_TRY(orw_convert_import(converter->search.context, function->body, domain, opset));
    }
    return orw_convert_import(converter->search.context, converter->model->graph, domain, opset);
}

orw_status orw_convert_opset(orw_context *context, orw_model *model, const char *domain, int64_t opset)
{
    orw_conversion plain = {0};
    orw_converter converter = orw_converter_start(context, model, &plain);
    orw_status status = convert_imports(&converter, domain, opset);
    if (status == ORW_OK) {
        status = orw_legalise_or_inline(&converter);
    }
    return orw_converter_finish(&converter, status);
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
static void set_ir_version(orw_converter *converter, int64_t version)
{
    orw_model *model = converter->model;
    if (model->ir_version < IR_WITH_FREE_INITIALIZERS && version >= IR_WITH_FREE_INITIALIZERS) {
        orw_graphs graphs = orw_model_graphs(converter->arena, model);
        for (size_t i = 0; i < graphs.count; i++) {
            unlist_initializers(graphs.items[i]);
        }
    }
    if (model->ir_version != version) {
        model->ir_version = version;
        orw_model_touch(model);
    }
}

static int64_t choose_ir_version(const orw_converter *converter, int64_t opset)
{
    const orw_model *model = converter->model;
    const orw_requirements *require = converter->search.require;
    if (converter->search.conversion->ir_version) {
        return converter->search.conversion->ir_version;
    }
    int64_t version = opset ? orw_opset_ir_version(opset) : model->ir_version;
    /* Going back to IR version 3 would turn every weight into an input. */
    if (version < IR_WITH_FREE_INITIALIZERS && model->ir_version >= IR_WITH_FREE_INITIALIZERS) {
        version = IR_WITH_FREE_INITIALIZERS;
    }
    if (require && require->ir_version && require->ir_version < version) {
        return require->ir_version;
    }
    return version;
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

/* A node may lack two types, of which a failure names only the first. */
static orw_status legalise_and_retype(orw_converter *converter)
{
    bool changed = true;
    for (int round = 0; changed; round++) {
        ORW_TRY(orw_legalise_for_target(converter));
        changed = false;
        if (round < MOST_RETYPINGS) {
            ORW_TRY(orw_retype_for_target(converter, &changed));
        }
    }
    return ORW_OK;
}

static orw_status convert_model(orw_converter *converter, int64_t opset, int64_t ir_version)
{
    bool sets_ir = opset || ir_version != converter->model->ir_version;
    if (opset) {
        ORW_TRY(convert_imports(converter, "", opset));
    }
    ORW_TRY(orw_fit_functions(converter, sets_ir ? ir_version : 0));
    set_ir_version(converter, ir_version);
    ORW_TRY(legalise_and_retype(converter));
    if (!sets_ir || converter->failures.count > 0) {
        return ORW_OK;
    }
    return check_features(converter->search.context, converter->model);
}

/* Such a model has nothing to convert, but rules may bring standard operators in, which then need an opset. */
static bool is_without_standard_domain(const orw_model *model)
{
    if (orw_graph_has_import(model->graph, "")) {
        return false;
    }
    for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        if (!*node->domain) {
            return false;
        }
    }
    return true;
}

static bool never_needed_standard_opset(const orw_model *model)
{
    const orw_node *node = orw_model_first(model);
    while (node && *node->domain) {
        node = orw_model_next(node);
    }
    return !node && !orw_graph_has_import(model->graph, "");
}

orw_status orw_convert(orw_context *context, orw_model *model, const orw_conversion *conversion)
{
    orw_converter converter = orw_converter_start(context, model, conversion);
    const orw_requirements *require = converter.search.require;
    if (conversion->opset && orw_model_predates_imports(model)) {
        orw_graph_set_opset(model->graph, "", 1);
    }
    if (conversion->opset && conversion->opset <= orw_newest_opset("") && is_without_standard_domain(model)) {
        orw_graph_set_opset(model->graph, "", conversion->opset);
    }
    if (conversion->opset && never_needed_standard_opset(model)) {
        orw_graph_set_opset(model->graph, "", conversion->opset);
    }
    int64_t old_opset = orw_graph_opset(model->graph, "");
    int64_t old_ir_version = model->ir_version;
    int64_t opset = conversion->opset;
    if (!opset && require && require->opset && old_opset > require->opset) {
        opset = require->opset;
    }
    orw_status status =
        orw_converter_finish(&converter, convert_model(&converter, opset, choose_ir_version(&converter, opset)));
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

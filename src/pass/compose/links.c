/* Pairs outputs with inputs, and makes their types agree. */
#include "pass/compose/composer.h"

#include "base/suggest.h"
#include "infer/infer.h"
#include "pass/declared.h"
#include "pass/edit/edit.h"

#include <inttypes.h>
#include <string.h>

/* Pairing */

static void add_link(orw_composer *composer, orw_stage *target, orw_link link)
{
    orw_link *kept = orw_copy(composer->arena, &link, sizeof link);
    ORW_PUSH(composer->arena, &target->links, kept);
    *orw_map_slot_pointer(composer->arena, &target->feeds, link.input->use.value) = kept;
    *orw_map_slot_pointer(composer->arena, &link.source->consumed, link.output) = kept;
}

static orw_declaration *find(const orw_declarations *list, orw_nearest *name)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i]->use.value->name, name->typed) == 0) {
            return list->items[i];
        }
        orw_nearest_offer(name, list->items[i]->use.value->name);
    }
    return NULL;
}

static orw_status refuse_connection(const orw_composer *composer, const orw_connection *connection, const char *problem,
                                    const char *nearest)
{
    orw_diag *diag = orw_error(composer->context->diags, "bad-connection", NULL, "cannot connect '%s' to '%s': %s",
                               connection->output, connection->input, problem);
    orw_diag_help(diag, "`onnxrw info` shows each model's inputs and outputs");
    orw_diag_suggest(diag, nearest);
    return ORW_REFUSED;
}

/* Names may repeat between models: it is the first free input that follows such an output, and the nearest output. */
static orw_status link_by_name(orw_composer *composer, const orw_connection *connection)
{
    orw_nearest output_name = {.typed = connection->output};
    orw_nearest input_name = {.typed = connection->input};
    orw_link link = {0};
    bool is_taken = false;
    for (size_t i = 1; i < composer->count; i++) {
        orw_declaration *output = find(&composer->stages[i - 1].model->graph->outputs, &output_name);
        if (output) {
            link = (orw_link){&composer->stages[i - 1], output, NULL};
        }
        link.input = link.output ? find(&composer->stages[i].model->graph->inputs, &input_name) : NULL;
        if (link.input && !orw_map_get_pointer(&composer->stages[i].feeds, link.input->use.value)) {
            add_link(composer, &composer->stages[i], link);
            return ORW_OK;
        }
        is_taken |= link.input != NULL;
    }
    if (!link.output) {
        return refuse_connection(composer, connection, "no model before the last has that output", output_name.best);
    }
    return is_taken ? refuse_connection(composer, connection, "that input is connected already", NULL)
                    : refuse_connection(composer, connection, "no later model has that input", input_name.best);
}

static orw_status link_by_position(orw_composer *composer, orw_stage *source, orw_stage *target)
{
    const orw_declarations *outputs = &source->model->graph->outputs;
    const orw_declarations *inputs = &target->model->graph->inputs;
    for (size_t i = 0; i < inputs->count && target->links.count < outputs->count; i++) {
        if (!inputs->items[i]->use.value->is_initializer) {
            add_link(composer, target, (orw_link){source, outputs->items[target->links.count], inputs->items[i]});
        }
    }
    if (target->links.count == 0) {
        orw_error(composer->context->diags, "bad-connection", target->model->path, "nothing joins it to %s: %s",
                  source->model->path, outputs->count ? "it takes no input" : "that has no output");
        return ORW_REFUSED;
    }
    return ORW_OK;
}

orw_status orw_composer_link(orw_composer *composer, const orw_composition *composition)
{
    for (size_t i = 0; i < composition->connections.count; i++) {
        ORW_TRY(link_by_name(composer, &composition->connections.items[i]));
    }
    for (size_t i = 1; i < composer->count; i++) {
        if (composer->stages[i].links.count == 0) {
            ORW_TRY(link_by_position(composer, &composer->stages[i - 1], &composer->stages[i]));
        }
    }
    return ORW_OK;
}

/* Types */

static const orw_type *given_type(const orw_composer *composer, const orw_link *link)
{
    orw_arena *arena = composer->host->arena;
    orw_infer_model(link->source->model);
    return orw_type_merge(arena, link->output->type, orw_type_public(arena, link->output->use.value->type));
}

static void bind_symbols(const orw_composer *composer, orw_resizing *resizing, const orw_type *taken,
                         const orw_type *given)
{
    for (; taken && given; taken = taken->element, given = given->element) {
        for (int i = 0; i < taken->rank && taken->rank == given->rank; i++) {
            orw_dim dim = given->dims[i];
            if (!orw_dim_is_named(composer->arena, taken->dims[i]) ||
                (dim.size < 0 && !orw_dim_is_named(composer->arena, dim))) {
                continue;
            }
            const orw_dim_binding *earlier = orw_resizing_find(resizing, taken->dims[i]);
            if (!earlier || (earlier->dim.size < 0 && dim.size >= 0)) {
                orw_resizing_bind(composer->arena, resizing, taken->dims[i].symbol, dim);
            }
        }
    }
}

static void add_symbols(const orw_composer *composer, orw_map *set, orw_strings symbols)
{
    for (size_t i = 0; i < symbols.count; i++) {
        *orw_map_slot(composer->arena, set, symbols.items[i]) = set;
    }
}

static void part_symbols(const orw_composer *composer, const orw_stage *stage, const orw_map *used,
                         orw_resizing *resizing)
{
    orw_strings own = orw_model_symbols(composer->arena, stage->model);
    orw_map is_own = {0};
    add_symbols(composer, &is_own, own);
    for (size_t i = 0; i < own.count; i++) {
        orw_dim dim = {ORW_UNKNOWN, own.items[i]};
        if (!orw_dim_is_named(composer->arena, dim) || !orw_map_get(used, dim.symbol) ||
            orw_resizing_find(resizing, dim)) {
            continue;
        }
        for (unsigned suffix = 2; orw_map_get(used, dim.symbol) || orw_map_get(&is_own, dim.symbol); suffix++) {
            dim.symbol = orw_format(composer->host->arena, "%s_%u", own.items[i], suffix);
        }
        orw_resizing_bind(composer->arena, resizing, own.items[i], dim);
    }
}

static orw_status refuse_mismatch(const orw_composer *composer, const orw_link *link, const orw_type *taken)
{
    const char *as_declared = orw_type_describe(composer->arena, link->input->type);
    const char *as_bound = orw_type_describe(composer->arena, taken);
    bool declared_fits = !orw_types_conflict(link->input->type, given_type(composer, link));
    orw_diag *diag =
        orw_error(composer->context->diags, "interface-mismatch", link->input->graph->model->path,
                  "input '%s' takes %s%s%s, but output '%s' of %s is %s", link->input->use.value->name, as_declared,
                  declared_fits ? ", here " : "", declared_fits ? as_bound : "", link->output->use.value->name,
                  link->source->model->path, orw_type_describe(composer->arena, given_type(composer, link)));
    orw_diag_help(diag, "pair other values with --connect OUT=IN, or put a model that converts between the two");
    return ORW_REFUSED;
}

static void warn_of_fixed_sizes(const orw_composer *composer, const orw_link *link, const orw_type *given)
{
    const orw_type *taken = link->input->type;
    for (int i = 0; i < orw_type_rank(taken) && taken->rank == orw_type_rank(given); i++) {
        if (taken->dims[i].size >= 0 && orw_dim_is_named(composer->arena, given->dims[i])) {
            orw_diag *diag = orw_warning(composer->context->diags, "fixed-dimension", link->input->graph->model->path,
                                         "input '%s' takes only %s=%" PRId64, link->input->use.value->name,
                                         given->dims[i].symbol, taken->dims[i].size);
            orw_diag_help(diag, "fix the dimension with `onnxrw edit --dim`, or free it with `onnxrw edit --shape`");
        }
    }
}

static orw_status fit_stage(const orw_composer *composer, const orw_stage *stage, const orw_map *used)
{
    orw_resizing resizing = {0};
    for (size_t i = 0; i < stage->links.count; i++) {
        bind_symbols(composer, &resizing, stage->links.items[i]->input->type,
                     given_type(composer, stage->links.items[i]));
    }
    part_symbols(composer, stage, used, &resizing);
    orw_status status = ORW_OK;
    for (size_t i = 0; i < stage->links.count; i++) {
        const orw_link *link = stage->links.items[i];
        const orw_type *given = given_type(composer, link);
        const orw_type *taken =
            orw_type_map_dims(composer->host->arena, link->input->type, orw_resizing_apply, &resizing);
        if (orw_types_conflict(taken, given)) {
            status = refuse_mismatch(composer, link, taken);
        }
        warn_of_fixed_sizes(composer, link, status == ORW_OK ? given : NULL);
        orw_value *input = link->input->use.value;
        orw_resizing_set_input(composer->arena, &resizing, input, orw_type_merge(composer->host->arena, taken, given));
        if (input->is_initializer) {
            orw_graph_remove_initializer(input);
        }
    }
    if (status == ORW_OK) {
        return orw_model_resize(stage->model, &resizing, composer->context->diags);
    }
    return status;
}

orw_status orw_composer_fit_types(orw_composer *composer)
{
    orw_map used = {0};
    for (size_t i = 0; i < composer->count; i++) {
        ORW_TRY(fit_stage(composer, &composer->stages[i], &used));
        add_symbols(composer, &used, orw_model_symbols(composer->arena, composer->stages[i].model));
    }
    return ORW_OK;
}

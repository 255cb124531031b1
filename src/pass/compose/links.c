/* Pairs outputs with inputs, and makes their types agree. */
#include "pass/compose/composer.h"

#include "base/suggest.h"
#include "infer/infer.h"
#include "pass/declared.h"
#include "pass/edit/edit.h"

#include <inttypes.h>
#include <string.h>

/* Pairing */

static void add_link(orw_composer *c, orw_stage *target, orw_link link)
{
    orw_link *kept = orw_copy(c->arena, &link, sizeof link);
    ORW_PUSH(c->arena, &target->links, kept);
    *orw_map_slot_pointer(c->arena, &target->feeds, link.input->use.value) = kept;
    *orw_map_slot_pointer(c->arena, &link.source->consumed, link.output) = kept;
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

static orw_status refuse_connection(const orw_composer *c, const orw_connection *connection, const char *problem,
                                    const char *nearest)
{
    orw_diag *diag = orw_error(c->context->diags, "bad-connection", NULL, "cannot connect '%s' to '%s': %s",
                               connection->output, connection->input, problem);
    orw_diag_help(diag, "`onnxrw info` shows each model's inputs and outputs");
    orw_diag_suggest(diag, nearest);
    return ORW_REFUSED;
}

/* Names may repeat between models: it is the first free input that follows such an output, and the nearest output. */
static orw_status link_by_name(orw_composer *c, const orw_connection *connection)
{
    orw_nearest output_name = {.typed = connection->output};
    orw_nearest input_name = {.typed = connection->input};
    orw_link link = {0};
    bool is_taken = false;
    for (size_t i = 1; i < c->count; i++) {
        orw_declaration *output = find(&c->stages[i - 1].model->graph->outputs, &output_name);
        link = output ? (orw_link){&c->stages[i - 1], output, NULL} : link;
        link.input = link.output ? find(&c->stages[i].model->graph->inputs, &input_name) : NULL;
        if (link.input && !orw_map_get_pointer(&c->stages[i].feeds, link.input->use.value)) {
            add_link(c, &c->stages[i], link);
            return ORW_OK;
        }
        is_taken |= link.input != NULL;
    }
    if (!link.output) {
        return refuse_connection(c, connection, "no model before the last has that output", output_name.best);
    }
    return is_taken ? refuse_connection(c, connection, "that input is connected already", NULL)
                    : refuse_connection(c, connection, "no later model has that input", input_name.best);
}

static orw_status link_by_position(orw_composer *c, orw_stage *source, orw_stage *target)
{
    const orw_declarations *outputs = &source->model->graph->outputs;
    const orw_declarations *inputs = &target->model->graph->inputs;
    for (size_t i = 0; i < inputs->count && target->links.count < outputs->count; i++) {
        if (!inputs->items[i]->use.value->is_initializer) {
            add_link(c, target, (orw_link){source, outputs->items[target->links.count], inputs->items[i]});
        }
    }
    if (target->links.count == 0) {
        orw_error(c->context->diags, "bad-connection", target->model->path, "nothing joins it to %s: %s",
                  source->model->path, outputs->count ? "it takes no input" : "that has no output");
        return ORW_REFUSED;
    }
    return ORW_OK;
}

orw_status orw_composer_link(orw_composer *c, const orw_composition *composition)
{
    for (size_t i = 0; i < composition->connections.count; i++) {
        ORW_TRY(link_by_name(c, &composition->connections.items[i]));
    }
    for (size_t i = 1; i < c->count; i++) {
        if (c->stages[i].links.count == 0) {
            ORW_TRY(link_by_position(c, &c->stages[i - 1], &c->stages[i]));
        }
    }
    return ORW_OK;
}

/* Types */

static const orw_type *given_type(const orw_composer *c, const orw_link *link)
{
    orw_arena *arena = c->host->arena;
    orw_infer_model(link->source->model);
    return orw_type_merge(arena, link->output->type, orw_type_public(arena, link->output->use.value->type));
}

static void bind_symbols(const orw_composer *c, orw_resizing *resizing, const orw_type *taken, const orw_type *given)
{
    for (; taken && given; taken = taken->element, given = given->element) {
        for (int i = 0; i < taken->rank && taken->rank == given->rank; i++) {
            orw_dim dim = given->dims[i];
            if (!orw_dim_is_named(c->arena, taken->dims[i]) || (dim.size < 0 && !orw_dim_is_named(c->arena, dim))) {
                continue;
            }
            const orw_dim_binding *earlier = orw_resizing_find(resizing, taken->dims[i]);
            if (!earlier || (earlier->dim.size < 0 && dim.size >= 0)) {
                orw_resizing_bind(c->arena, resizing, taken->dims[i].symbol, dim);
            }
        }
    }
}

static void add_symbols(const orw_composer *c, orw_map *set, orw_strings symbols)
{
    for (size_t i = 0; i < symbols.count; i++) {
        *orw_map_slot(c->arena, set, symbols.items[i]) = set;
    }
}

static void part_symbols(const orw_composer *c, const orw_stage *stage, const orw_map *used, orw_resizing *resizing)
{
    orw_strings own = orw_model_symbols(c->arena, stage->model);
    orw_map is_own = {0};
    add_symbols(c, &is_own, own);
    for (size_t i = 0; i < own.count; i++) {
        orw_dim dim = {ORW_UNKNOWN, own.items[i]};
        if (!orw_dim_is_named(c->arena, dim) || !orw_map_get(used, dim.symbol) || orw_resizing_find(resizing, dim)) {
            continue;
        }
        for (unsigned suffix = 2; orw_map_get(used, dim.symbol) || orw_map_get(&is_own, dim.symbol); suffix++) {
            dim.symbol = orw_format(c->host->arena, "%s_%u", own.items[i], suffix);
        }
        orw_resizing_bind(c->arena, resizing, own.items[i], dim);
    }
}

static orw_status refuse_mismatch(const orw_composer *c, const orw_link *link, const orw_type *taken)
{
    const char *as_declared = orw_type_describe(c->arena, link->input->type);
    const char *as_bound = orw_type_describe(c->arena, taken);
    bool declared_fits = !orw_types_conflict(link->input->type, given_type(c, link));
    orw_diag *diag =
        orw_error(c->context->diags, "interface-mismatch", link->input->graph->model->path,
                  "input '%s' takes %s%s%s, but output '%s' of %s is %s", link->input->use.value->name, as_declared,
                  declared_fits ? ", here " : "", declared_fits ? as_bound : "", link->output->use.value->name,
                  link->source->model->path, orw_type_describe(c->arena, given_type(c, link)));
    orw_diag_help(diag, "pair other values with --connect OUT=IN, or put a model that converts between the two");
    return ORW_REFUSED;
}

static void warn_of_fixed_sizes(const orw_composer *c, const orw_link *link, const orw_type *given)
{
    const orw_type *taken = link->input->type;
    for (int i = 0; i < orw_type_rank(taken) && taken->rank == orw_type_rank(given); i++) {
        if (taken->dims[i].size >= 0 && orw_dim_is_named(c->arena, given->dims[i])) {
            orw_diag *diag = orw_warning(c->context->diags, "fixed-dimension", link->input->graph->model->path,
                                         "input '%s' takes only %s=%" PRId64, link->input->use.value->name,
                                         given->dims[i].symbol, taken->dims[i].size);
            orw_diag_help(diag, "fix the dimension with `onnxrw edit --dim`, or free it with `onnxrw edit --shape`");
        }
    }
}

static orw_status fit_stage(const orw_composer *c, const orw_stage *stage, const orw_map *used)
{
    orw_resizing resizing = {0};
    for (size_t i = 0; i < stage->links.count; i++) {
        bind_symbols(c, &resizing, stage->links.items[i]->input->type, given_type(c, stage->links.items[i]));
    }
    part_symbols(c, stage, used, &resizing);
    orw_status status = ORW_OK;
    for (size_t i = 0; i < stage->links.count; i++) {
        const orw_link *link = stage->links.items[i];
        const orw_type *given = given_type(c, link);
        const orw_type *taken = orw_type_map_dims(c->host->arena, link->input->type, orw_resizing_apply, &resizing);
        status = orw_types_conflict(taken, given) ? refuse_mismatch(c, link, taken) : status;
        warn_of_fixed_sizes(c, link, status == ORW_OK ? given : NULL);
        orw_value *input = link->input->use.value;
        orw_resizing_set_input(c->arena, &resizing, input, orw_type_merge(c->host->arena, taken, given));
        if (input->is_initializer) {
            orw_graph_remove_initializer(input);
        }
    }
    return status == ORW_OK ? orw_model_resize(stage->model, &resizing, c->context->diags) : status;
}

orw_status orw_composer_fit_types(orw_composer *c)
{
    orw_map used = {0};
    for (size_t i = 0; i < c->count; i++) {
        ORW_TRY(fit_stage(c, &c->stages[i], &used));
        add_symbols(c, &used, orw_model_symbols(c->arena, c->stages[i].model));
    }
    return ORW_OK;
}

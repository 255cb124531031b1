/* Matches the interfaces of two models. */
#include "verify/pairing.h"

#include <string.h>

typedef struct model_pairer {
    orw_pairing *out;
    orw_arena *arena;
    const orw_model *before, *after;
    orw_map in_before, in_after;
    orw_map demands; /* the first model's, by name */
    bool is_strict, refused;
    orw_diags *diags;
} model_pairer;

static const char *name_of(const orw_declaration *declaration)
{
    return declaration->use.value ? declaration->use.value->name : "";
}

orw_map orw_values_by_name(orw_arena *arena, const orw_model *model)
{
    orw_map values = {0};
    for (size_t i = 0; i < model->graph->inputs.count; i++) {
        orw_value *value = model->graph->inputs.items[i]->use.value;
        *orw_map_slot(arena, &values, value->name) = value;
    }
    for (const orw_node *node = model->graph->first; node; node = node->next) {
        for (size_t i = 0; i < node->output_count; i++) {
            if (node->outputs[i]) {
                *orw_map_slot(arena, &values, node->outputs[i]->name) = node->outputs[i];
            }
        }
    }
    return values;
}

static orw_map with_outputs(orw_arena *arena, const orw_model *model)
{
    orw_map values = orw_values_by_name(arena, model);
    for (size_t i = 0; i < model->graph->outputs.count; i++) {
        const orw_declaration *output = model->graph->outputs.items[i];
        *orw_map_slot(arena, &values, name_of(output)) = output->use.value;
    }
    return values;
}

static void tell(model_pairer *pairer, orw_severity severity, const char *pattern, ...) ORW_PRINTF(3, 4);

static void tell(model_pairer *pairer, orw_severity severity, const char *pattern, ...)
{
    if (pairer->is_strict) {
        va_list arguments;
        va_start(arguments, pattern);
        orw_vreport(pairer->diags, severity, "interface-differs", pairer->after->path, pattern, arguments);
        va_end(arguments);
        pairer->refused |= severity == ORW_ERROR;
    }
}

static bool is_renaming(const model_pairer *pairer, const char *before, const char *after)
{
    return !orw_map_get(&pairer->in_after, before) && !orw_map_get(&pairer->in_before, after);
}

static orw_input_demand *demand_for(model_pairer *pairer, const char *name, size_t position)
{
    orw_input_demand *demand = orw_map_get(&pairer->demands, name);
    if (!demand && position < pairer->out->shared_demands) {
        demand = &pairer->out->demands.items[position];
        if (!is_renaming(pairer, name_of(demand->input), name)) {
            return NULL;
        }
        tell(pairer, ORW_WARNING, "input '%s' is taken for '%s', whose place it has", name, name_of(demand->input));
    }
    return demand;
}

/* Returns false for an input that nothing in the first model supplies. */
static bool pair_input(model_pairer *pairer, const orw_declaration *input, size_t position)
{
    const char *name = name_of(input);
    orw_input_demand *demand = demand_for(pairer, name, position);
    const orw_value *inner = orw_map_get(&pairer->in_before, name);
    ORW_PUSH(pairer->arena, &pairer->out->feeds, (orw_partners){demand ? name_of(demand->input) : name, name});
    if (demand) {
        demand->twin = input;
        return true;
    }
    tell(pairer, ORW_ERROR, "needs an input '%s', which %s does not take", name, pairer->before->path);
    if (inner && inner->producer) {
        ORW_PUSH(pairer->arena, &pairer->out->exposed_before, name);
    }
    return inner && inner->producer;
}

static void pair_inputs(model_pairer *pairer, const orw_run_options *options)
{
    orw_demands *demands = &pairer->out->demands;
    *demands = orw_demands_of(pairer->arena, pairer->before, options);
    pairer->out->shared_demands = demands->count;
    for (size_t i = 0; i < demands->count; i++) {
        *orw_map_slot(pairer->arena, &pairer->demands, name_of(demands->items[i].input)) = &demands->items[i];
    }
    orw_demands further = {0};
    for (size_t i = 0, position = 0; i < pairer->after->graph->inputs.count; i++) {
        const orw_declaration *input = pairer->after->graph->inputs.items[i];
        bool is_fed = !input->use.value->is_initializer || orw_map_get(&pairer->demands, name_of(input));
        if (is_fed && !pair_input(pairer, input, position++)) {
            ORW_PUSH(pairer->arena, &further, (orw_input_demand){input, NULL});
        }
    }
    for (size_t i = 0; i < demands->count; i++) {
        if (!demands->items[i].twin) {
            tell(pairer, ORW_WARNING, "has no input '%s'", name_of(demands->items[i].input));
        }
    }
    for (size_t i = 0; i < further.count; i++) {
        ORW_PUSH(pairer->arena, demands, further.items[i]);
    }
}

/* Returns the name of the second model's value, or NULL. */
static const char *pair_output(model_pairer *pairer, const char *name, size_t position)
{
    const orw_declarations *outputs = &pairer->after->graph->outputs;
    const char *in_place = position < outputs->count ? name_of(outputs->items[position]) : NULL;
    const orw_value *value = orw_map_get(&pairer->in_after, name);
    if (value && orw_value_is_output(value)) {
        if (!in_place || strcmp(in_place, name) != 0) {
            tell(pairer, ORW_WARNING, "has output '%s' in another place", name);
        }
        return name;
    }
    if (in_place && is_renaming(pairer, name, in_place)) {
        tell(pairer, ORW_WARNING, "output '%s' is taken for '%s', whose place it has", in_place, name);
        return in_place;
    }
    tell(pairer, ORW_ERROR, "has no output '%s'", name);
    if (!value || !value->producer) {
        return NULL;
    }
    ORW_PUSH(pairer->arena, &pairer->out->exposed_after, name);
    return name;
}

static void pair_new_output(model_pairer *pairer, const char *name)
{
    const orw_value *inner = orw_map_get(&pairer->in_before, name);
    if (inner && inner->producer) {
        ORW_PUSH(pairer->arena, &pairer->out->exposed_before, name);
        ORW_PUSH(pairer->arena, &pairer->out->results, (orw_partners){name, name});
    } else {
        orw_warning(pairer->diags, "not-compared", pairer->after->path, "output '%s' is new, so it is not compared",
                    name);
    }
}

static void pair_outputs(model_pairer *pairer)
{
    orw_map paired = {0};
    for (size_t i = 0; i < pairer->before->graph->outputs.count; i++) {
        const char *name = name_of(pairer->before->graph->outputs.items[i]);
        const char *partner = pair_output(pairer, name, i);
        if (partner) {
            *orw_map_slot(pairer->arena, &paired, partner) = pairer;
            ORW_PUSH(pairer->arena, &pairer->out->results, (orw_partners){name, partner});
        }
    }
    for (size_t i = 0; i < pairer->after->graph->outputs.count; i++) {
        const char *name = name_of(pairer->after->graph->outputs.items[i]);
        if (!orw_map_get(&paired, name)) {
            pair_new_output(pairer, name);
        }
    }
}

orw_status orw_pair_models(orw_pairing *out, orw_arena *arena, const orw_model *before, const orw_model *after,
                           const orw_run_options *options, bool is_strict, orw_diags *diags)
{
    model_pairer pairer = {
        .out = out, .arena = arena, .before = before, .after = after, .is_strict = is_strict, .diags = diags};
    *out = (orw_pairing){0};
    pairer.in_before = with_outputs(arena, before);
    pairer.in_after = with_outputs(arena, after);
    pair_inputs(&pairer, options);
    pair_outputs(&pairer);
    if (!pairer.refused && out->results.count == 0) {
        orw_error(diags, "interface-differs", after->path, "has no output in common with %s", before->path);
        return ORW_REFUSED;
    }
    return pairer.refused ? ORW_REFUSED : ORW_OK;
}

static orw_partner_list pair_ports(orw_arena *arena, const orw_declarations *ports, const orw_map *names)
{
    orw_partner_list pairs = {0};
    for (size_t i = 0; i < ports->count; i++) {
        const char *in_whole = orw_map_get(names, name_of(ports->items[i]));
        if (in_whole) {
            ORW_PUSH(arena, &pairs, (orw_partners){in_whole, name_of(ports->items[i])});
        }
    }
    return pairs;
}

static void expose(orw_arena *arena, orw_strings *exposed, orw_map *visible, orw_partner_list pairs)
{
    for (size_t i = 0; i < pairs.count; i++) {
        void **seen = orw_map_slot(arena, visible, pairs.items[i].before);
        if (!*seen) {
            *seen = visible;
            ORW_PUSH(arena, exposed, pairs.items[i].before);
        }
    }
}

orw_pairing orw_pair_part(orw_arena *arena, const orw_model *whole, const orw_model *part, const orw_map *names,
                          const orw_run_options *options)
{
    orw_pairing pairing = {.demands = orw_demands_of(arena, whole, options),
                           .feeds = pair_ports(arena, &part->graph->inputs, names),
                           .results = pair_ports(arena, &part->graph->outputs, names)};
    pairing.shared_demands = pairing.demands.count;
    orw_map visible = {0};
    for (size_t i = 0; i < whole->graph->outputs.count; i++) {
        *orw_map_slot(arena, &visible, name_of(whole->graph->outputs.items[i])) = &visible;
    }
    expose(arena, &pairing.exposed_before, &visible, pairing.feeds);
    expose(arena, &pairing.exposed_before, &visible, pairing.results);
    return pairing;
}

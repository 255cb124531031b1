/* Matches the interfaces of two models. */
#include "verify/pairing.h"

#include <string.h>

typedef struct pairer {
    orw_pairing *out;
    orw_arena *arena;
    const orw_model *before, *after;
    orw_map in_before, in_after;
    orw_map demands; /* the first model's, by name */
    bool is_strict, refused;
    orw_diags *diags;
} pairer;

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

static void tell(pairer *p, orw_severity severity, const char *pattern, ...) ORW_PRINTF(3, 4);

static void tell(pairer *p, orw_severity severity, const char *pattern, ...)
{
    if (p->is_strict) {
        va_list arguments;
        va_start(arguments, pattern);
        orw_vreport(p->diags, severity, "interface-differs", p->after->path, pattern, arguments);
        va_end(arguments);
        p->refused |= severity == ORW_ERROR;
    }
}

static bool is_renaming(const pairer *p, const char *before, const char *after)
{
    return !orw_map_get(&p->in_after, before) && !orw_map_get(&p->in_before, after);
}

static orw_demand *demand_for(pairer *p, const char *name, size_t position)
{
    orw_demand *demand = orw_map_get(&p->demands, name);
    if (!demand && position < p->out->shared_demands) {
        demand = &p->out->demands.items[position];
        if (!is_renaming(p, name_of(demand->input), name)) {
            return NULL;
        }
        tell(p, ORW_WARNING, "input '%s' is taken for '%s', whose place it has", name, name_of(demand->input));
    }
    return demand;
}

/* Returns false for an input that nothing in the first model supplies. */
static bool pair_input(pairer *p, const orw_declaration *input, size_t position)
{
    const char *name = name_of(input);
    orw_demand *demand = demand_for(p, name, position);
    const orw_value *inner = orw_map_get(&p->in_before, name);
    ORW_PUSH(p->arena, &p->out->feeds, (orw_partners){demand ? name_of(demand->input) : name, name});
    if (demand) {
        demand->twin = input;
        return true;
    }
    tell(p, ORW_ERROR, "needs an input '%s', which %s does not take", name, p->before->path);
    if (inner && inner->producer) {
        ORW_PUSH(p->arena, &p->out->exposed_before, name);
    }
    return inner && inner->producer;
}

static void pair_inputs(pairer *p, const orw_run_options *settings)
{
    orw_demands *demands = &p->out->demands;
    *demands = orw_demands_of(p->arena, p->before, settings);
    p->out->shared_demands = demands->count;
    for (size_t i = 0; i < demands->count; i++) {
        *orw_map_slot(p->arena, &p->demands, name_of(demands->items[i].input)) = &demands->items[i];
    }
    orw_demands further = {0};
    for (size_t i = 0, position = 0; i < p->after->graph->inputs.count; i++) {
        const orw_declaration *input = p->after->graph->inputs.items[i];
        bool is_fed = !input->use.value->is_initializer || orw_map_get(&p->demands, name_of(input));
        if (is_fed && !pair_input(p, input, position++)) {
            ORW_PUSH(p->arena, &further, (orw_demand){input, NULL});
        }
    }
    for (size_t i = 0; i < demands->count; i++) {
        if (!demands->items[i].twin) {
            tell(p, ORW_WARNING, "has no input '%s'", name_of(demands->items[i].input));
        }
    }
    for (size_t i = 0; i < further.count; i++) {
        ORW_PUSH(p->arena, demands, further.items[i]);
    }
}

/* Returns the name of the second model's value, or NULL. */
static const char *pair_output(pairer *p, const char *name, size_t position)
{
    const orw_declarations *outputs = &p->after->graph->outputs;
    const char *in_place = position < outputs->count ? name_of(outputs->items[position]) : NULL;
    const orw_value *value = orw_map_get(&p->in_after, name);
    if (value && orw_value_is_output(value)) {
        if (!in_place || strcmp(in_place, name) != 0) {
            tell(p, ORW_WARNING, "has output '%s' in another place", name);
        }
        return name;
    }
    if (in_place && is_renaming(p, name, in_place)) {
        tell(p, ORW_WARNING, "output '%s' is taken for '%s', whose place it has", in_place, name);
        return in_place;
    }
    tell(p, ORW_ERROR, "has no output '%s'", name);
    if (!value || !value->producer) {
        return NULL;
    }
    ORW_PUSH(p->arena, &p->out->exposed_after, name);
    return name;
}

static void pair_new_output(pairer *p, const char *name)
{
    const orw_value *inner = orw_map_get(&p->in_before, name);
    if (inner && inner->producer) {
        ORW_PUSH(p->arena, &p->out->exposed_before, name);
        ORW_PUSH(p->arena, &p->out->results, (orw_partners){name, name});
    } else {
        orw_warning(p->diags, "not-compared", p->after->path, "output '%s' is new, so it is not compared", name);
    }
}

static void pair_outputs(pairer *p)
{
    orw_map paired = {0};
    for (size_t i = 0; i < p->before->graph->outputs.count; i++) {
        const char *name = name_of(p->before->graph->outputs.items[i]);
        const char *partner = pair_output(p, name, i);
        if (partner) {
            *orw_map_slot(p->arena, &paired, partner) = p;
            ORW_PUSH(p->arena, &p->out->results, (orw_partners){name, partner});
        }
    }
    for (size_t i = 0; i < p->after->graph->outputs.count; i++) {
        const char *name = name_of(p->after->graph->outputs.items[i]);
        if (!orw_map_get(&paired, name)) {
            pair_new_output(p, name);
        }
    }
}

orw_status orw_pair_models(orw_pairing *out, orw_arena *arena, const orw_model *before, const orw_model *after,
                           const orw_run_options *settings, bool is_strict, orw_diags *diags)
{
    pairer p = {.out = out, .arena = arena, .before = before, .after = after, .is_strict = is_strict, .diags = diags};
    *out = (orw_pairing){0};
    p.in_before = with_outputs(arena, before);
    p.in_after = with_outputs(arena, after);
    pair_inputs(&p, settings);
    pair_outputs(&p);
    if (!p.refused && out->results.count == 0) {
        orw_error(diags, "interface-differs", after->path, "has no output in common with %s", before->path);
        return ORW_REFUSED;
    }
    return p.refused ? ORW_REFUSED : ORW_OK;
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
                          const orw_run_options *settings)
{
    orw_pairing pairing = {.demands = orw_demands_of(arena, whole, settings),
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

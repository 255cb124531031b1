/* Facts gathered over all the calls of a function. */
#include "rule/build/callers.h"

#include "base/limits.h"
#include "schema/schema.h"

typedef struct input_facts {
    bool may_be_omitted;
    uint64_t dtypes;
} input_facts;

typedef struct orw_callers_cache {
    const orw_model *model;
    orw_map calls;   /* function -> orw_nodes */
    orw_map answers; /* a function's attribute -> bool; a function's input -> input_facts */
    orw_map sources; /* a value -> the earliest one that is known to have its type */
} callers_cache;

static callers_cache *cache_for(orw_context *context, const orw_model *model)
{
    if (context->callers && context->callers->model == model) {
        return context->callers;
    }
    callers_cache *cache = ORW_NEW(context->arena, callers_cache);
    context->callers = cache;
    cache->model = model;
    for (orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        const orw_function *callee = orw_node_callee(node);
        if (!callee) {
            continue;
        }
        void **slot = orw_map_slot_pointer(context->arena, &cache->calls, callee);
        if (!*slot) {
            *slot = ORW_NEW(context->arena, orw_nodes);
        }
        orw_nodes *calls = *slot;
        ORW_PUSH(context->arena, calls, node);
    }
    return cache;
}

static bool is_supplied(orw_context *context, const orw_function *function, const char *name, int depth)
{
    if (!function || depth >= ORW_MAX_NESTING) {
        return false;
    }
    const orw_attribute *formal = orw_function_attribute(function, name);
    if (!formal || formal->type != ORW_ATTRIBUTE_UNDEFINED) {
        return formal;
    }
    callers_cache *cache = cache_for(context, function->body->model);
    const bool *answer = orw_map_get_pointer(&cache->answers, formal);
    if (answer) {
        return *answer;
    }
    const orw_nodes *calls = orw_map_get_pointer(&cache->calls, function);
    bool supplied = true;
    for (size_t i = 0; calls && i < calls->count && supplied; i++) {
        const orw_attribute *given = orw_node_attribute(calls->items[i], name);
        supplied = given && (!given->reference ||
                             is_supplied(context, calls->items[i]->graph->function, given->reference, depth + 1));
    }
    void *kept = orw_copy(context->arena, &supplied, sizeof supplied);
    *orw_map_slot_pointer(context->arena, &cache->answers, formal) = kept;
    return supplied;
}

bool orw_attribute_is_supplied(orw_context *context, const orw_function *function, const char *name)
{
    return is_supplied(context, function, name, 0);
}

static bool is_function_input(const orw_value *value)
{
    return value->is_input && value->graph->function && value->graph == value->graph->function->body;
}

static uint64_t possible_dtypes(orw_context *context, const orw_value *value, int depth);

static input_facts facts_of(orw_context *context, const orw_value *input, int depth)
{
    const orw_graph *body = input->graph;
    callers_cache *cache = cache_for(context, body->model);
    const input_facts *known = orw_map_get_pointer(&cache->answers, input);
    if (known) {
        return *known;
    }
    if (depth >= ORW_MAX_NESTING) {
        return (input_facts){true, 0};
    }
    size_t position = 0;
    while (body->inputs.items[position]->use.value != input) {
        position++;
    }
    const orw_nodes *calls = orw_map_get_pointer(&cache->calls, body->function);
    input_facts facts = {false, 0};
    bool is_complete = true;
    for (size_t i = 0; calls && i < calls->count; i++) {
        const orw_value *given = orw_node_input(calls->items[i], position);
        uint64_t dtypes = given ? possible_dtypes(context, given, depth + 1) : 0;
        facts.may_be_omitted |=
            !given || (is_function_input(given) && facts_of(context, given, depth + 1).may_be_omitted);
        facts.dtypes |= dtypes;
        is_complete = is_complete && (dtypes || !given);
    }
    if (!is_complete) {
        facts.dtypes = 0;
    }
    void *kept = orw_copy(context->arena, &facts, sizeof facts);
    *orw_map_slot_pointer(context->arena, &cache->answers, input) = kept;
    return facts;
}

bool orw_input_may_be_omitted(orw_context *context, const orw_value *value)
{
    return is_function_input(value) && facts_of(context, value, 0).may_be_omitted;
}

/* An input of the value's producer that the signature gives the same type, or NULL. */
static const orw_value *tied_input(const orw_value *value)
{
    const orw_node *node = value->producer;
    if (!node || node->outputs[0] != value) {
        return NULL;
    }
    const orw_schema *schema = orw_node_schema(node);
    if (!schema) {
        return NULL;
    }
    const orw_formal *output = schema->outputs;
    for (size_t i = 0; output->is_tied && i < node->input_count; i++) {
        const orw_formal *formal = orw_schema_input(schema, i);
        if (formal && formal->is_tied && formal->variable == output->variable && node->inputs[i].value) {
            return node->inputs[i].value;
        }
    }
    return NULL;
}

static uint64_t possible_dtypes(orw_context *context, const orw_value *value, int depth)
{
    const orw_value *source = value;
    callers_cache *cache = value->graph->function ? cache_for(context, value->graph->model) : NULL;
    for (const orw_value *earlier = value; earlier && cache && !orw_type_dtype(source->type);) {
        earlier = orw_map_get_pointer(&cache->sources, source);
        if (!earlier) {
            earlier = tied_input(source);
        }
        if (earlier) {
            source = earlier;
        }
        if (source != value && !orw_graph_is_draft(value->graph)) {
            *orw_map_slot_pointer(context->arena, &cache->sources, value) = (void *)source;
        }
    }
    orw_dtype dtype = orw_type_dtype(source->type);
    if (dtype > 0 && dtype < ORW_DTYPE_COUNT) {
        return UINT64_C(1) << dtype;
    }
    if (!is_function_input(source)) {
        return 0;
    }
    return facts_of(context, source, depth).dtypes;
}

uint64_t orw_possible_dtypes(orw_context *context, const orw_value *value)
{
    return possible_dtypes(context, value, 0);
}

bool orw_function_reaches(orw_arena *arena, const orw_function *from, const orw_function *to)
{
    ORW_VEC(const orw_function *) pending = {0};
    orw_map seen = {0};
    ORW_PUSH(arena, &pending, from);
    for (size_t i = 0; i < pending.count; i++) {
        const orw_graph *body = pending.items[i]->body;
        if (pending.items[i] == to) {
            return true;
        }
        for (const orw_node *node = body->first; node; node = orw_graph_next(body, node)) {
            orw_function *callee = orw_node_callee(node);
            if (callee && !orw_map_get_pointer(&seen, callee)) {
                *orw_map_slot_pointer(arena, &seen, callee) = callee;
                ORW_PUSH(arena, &pending, callee);
            }
        }
    }
    return false;
}

/* Storing a result in a value: merging its declarations, naming its unknown sizes, and sharing memory. */
#include "infer/bind.h"

enum {
    SHARED_INPUTS = 3 /* how many of a node's inputs may lend their type */
};

static orw_trust trust_in(const orw_declaration *declaration, const orw_value *value)
{
    const orw_graph *graph = declaration->graph;
    bool is_main = graph == graph->model->graph;
    if (graph->function) {
        return ORW_TRUST_ELEMENT_TYPE; /* exporters record the shapes of one call */
    }
    if (declaration->role == ORW_DECLARES_INPUT && is_main) {
        return ORW_TRUST_INTERFACE;
    }
    if (value->is_input) {
        return ORW_TRUST_ELEMENT_TYPE; /* the caller decides, and in a loop anew for each turn */
    }
    /* Exporters record the sizes of one run, also where they depend on the data, and they reuse symbols. So either
     * counts only where there is nothing else to go by. */
    const orw_node *producer = value->producer;
    if (producer && (orw_node_schema(producer) || orw_node_callee(producer))) {
        return ORW_TRUST_RANK;
    }
    if (producer && is_main && declaration->role == ORW_DECLARES_INFO) {
        return ORW_TRUST_GIVEN_NAMES;
    }
    return ORW_TRUST_POSITIVE_SIZES;
}

bool orw_type_is_complete(const orw_type *type)
{
    bool complete = orw_type_dtype(type) && type->rank >= 0;
    for (int i = 0; complete && i < type->rank; i++) {
        complete = type->dims[i].size >= 0 || type->dims[i].symbol;
    }
    return complete;
}

/* What a subgraph declares about an outer value holds only when that subgraph runs. */
static const orw_type *with_declarations(orw_arena *arena, const orw_value *value, const orw_type *type,
                                         bool rank_varies)
{
    for (const orw_declaration *each = value->declarations; each; each = each->sibling) {
        if (each->graph == value->graph) {
            orw_trust trust = rank_varies ? ORW_TRUST_ELEMENT_TYPE : trust_in(each, value);
            type = orw_type_fill(arena, type, orw_type_believed(arena, each->type, trust));
        }
    }
    return type;
}

static const orw_type *with_symbols(orw_arena *arena, orw_model *model, const orw_type *type)
{
    orw_type *named = orw_type_tensor(arena, type->dtype, type->rank);
    for (int i = 0; i < type->rank; i++) {
        named->dims[i] = type->dims[i];
        if (named->dims[i].size < 0 && !named->dims[i].symbol) {
            named->dims[i].symbol = orw_symbol_new(arena, model);
        }
    }
    return named;
}

static const orw_type *keep_type(orw_arena *arena, const orw_value *value, const orw_type *type)
{
    if (!type || (type->kind == ORW_TYPE_TENSOR && !type->dtype && type->rank < 0)) {
        return NULL;
    }
    for (size_t i = 0; value->producer && i < value->producer->input_count && i < SHARED_INPUTS; i++) {
        const orw_value *input = value->producer->inputs[i].value;
        if (input && orw_type_equal(input->type, type)) {
            return input->type;
        }
    }
    if (orw_type_equal(value->type, type)) {
        return value->type;
    }
    return orw_type_copy(arena, type);
}

static const orw_facts *keep_facts(orw_arena *arena, const orw_facts *facts)
{
    if (facts->elements.count < 0 && !facts->constant && !facts->fault && !facts->is_omitted && !facts->rank_varies) {
        return NULL;
    }
    orw_facts *kept = orw_copy(arena, facts, sizeof *facts);
    kept->elements = orw_list_join(arena, facts->elements, (orw_list){0});
    for (int i = 0; i < kept->elements.count; i++) {
        kept->elements.items[i].symbol = orw_strdup(arena, kept->elements.items[i].symbol);
    }
    if (facts->constant) {
        kept->constant = orw_tensor_copy(arena, facts->constant);
    } else {
        kept->constant = NULL;
    }
    kept->fault = orw_strdup(arena, facts->fault);
    return kept;
}

/* Its own, or that of a tensor whose shape it may hold. */
static bool leaves_a_rank_open(const orw_type *type)
{
    int rank = orw_type_rank(type);
    return rank < 0 || (rank == 1 && type->dtype == ORW_INT64 && type->dims[0].size < 0);
}

void orw_bind(orw_engine *engine, orw_arena *scratch, orw_value *value, orw_knowledge result)
{
    orw_frame *frame = engine->frame;
    const orw_type *type = result.type;
    if (orw_type_rank(type) > ORW_MAX_RANK) {
        type = orw_type_believed(scratch, type, ORW_TRUST_ELEMENT_TYPE);
    }
    result.facts.rank_varies = result.facts.rank_varies && leaves_a_rank_open(type);
    if (!orw_type_is_complete(type)) {
        type = with_declarations(scratch, value, type, result.facts.rank_varies);
        /* A body's own types get no symbols, or two inlined copies of it would seem to share their sizes. */
        if (orw_type_rank(type) > 0 && (frame || !value->graph->function)) {
            type = with_symbols(scratch, value->graph->model, type);
        }
    }
    if (frame) {
        ORW_PUSH(frame->arena, &frame->saved, (orw_saved_value){value, value->type, value->facts});
    }
    orw_arena *arena = frame ? frame->arena : value->graph->arena;
    value->type = keep_type(arena, value, type);
    value->facts = keep_facts(arena, &result.facts);
    engine->budget--;
}

/* Changes dimensions of the inputs, and brings every declared type up to date.
 *
 * What a change may have made false is first erased, so that inference cannot lean on it. Inference then fills it in,
 * and a symbol that it says nothing about is simply replaced. */
#include "pass/edit/edit.h"

#include "infer/infer.h"
#include "ir/walk.h"
#include "pass/declared.h"

#include <inttypes.h>

typedef struct stale_type {
    orw_declaration *declaration;
    const orw_type *former;
    bool is_reached;
} stale_type;

/* An input in which a number gave way to a free dimension. */
typedef struct freed_input {
    orw_declaration *declaration;
    const orw_type *former, *type;
} freed_input;

typedef struct resizer {
    orw_arena *arena;
    orw_model *model;
    orw_diags *diags;
    orw_resizing *resizing;
    orw_map of_inputs;   /* the symbols that the inputs had */
    orw_map reached;     /* the values and nodes of the main graph that depend on a changed input */
    bool changes_number; /* so that numbers further on are suspect */
    bool changes_batch;  /* the first size of an input was 1 */
    bool reaches_call;
    orw_map former_types; /* of every value, if the batch changes */
    ORW_VEC(stale_type) stale;
    ORW_VEC(freed_input) freed;
} resizer;

bool orw_dim_is_named(orw_arena *scratch, orw_dim dim)
{
    return orw_type_believed(scratch, &(orw_type){.rank = 1, .dims = &dim}, ORW_TRUST_INTERFACE)->dims[0].symbol;
}

void orw_resizing_bind(orw_arena *arena, orw_resizing *resizing, const char *symbol, orw_dim dim)
{
    orw_dim_binding binding = {symbol, dim};
    *orw_map_slot(arena, &resizing->bindings, symbol) = orw_copy(arena, &binding, sizeof binding);
}

void orw_resizing_set_input(orw_arena *arena, orw_resizing *resizing, const orw_value *input, const orw_type *type)
{
    *orw_map_slot_pointer(arena, &resizing->inputs, input) = (void *)type;
}

const orw_dim_binding *orw_resizing_find(const orw_resizing *resizing, orw_dim dim)
{
    if (dim.size < 0 && dim.symbol) {
        return orw_map_get(&resizing->bindings, dim.symbol);
    }
    return NULL;
}

orw_dim orw_resizing_apply(orw_dim dim, void *resizing)
{
    const orw_dim_binding *binding = orw_resizing_find(resizing, dim);
    return binding ? binding->dim : dim;
}

/* Symbols */

typedef struct symbol_set {
    orw_arena *arena;
    orw_map *seen;
    orw_strings list;
} symbol_set;

static orw_dim note_symbol(orw_dim dim, void *closure)
{
    symbol_set *set = closure;
    if (dim.size < 0 && dim.symbol && !orw_map_get(set->seen, dim.symbol)) {
        *orw_map_slot(set->arena, set->seen, dim.symbol) = set->seen;
        ORW_PUSH(set->arena, &set->list, dim.symbol);
    }
    return dim;
}

orw_strings orw_model_symbols(orw_arena *arena, const orw_model *model)
{
    symbol_set set = {.arena = arena, .seen = &(orw_map){0}};
    orw_graphs graphs = orw_model_graphs(arena, model);
    for (size_t i = 0; i < graphs.count && !graphs.items[i]->function; i++) {
        orw_graph_map_dims(graphs.items[i], note_symbol, &set);
    }
    return set.list;
}

/* Inputs */

static void reach(resizer *state, const void *part)
{
    *orw_map_slot_pointer(state->arena, &state->reached, part) = state;
}

static bool is_reached(const resizer *state, const void *part)
{
    return orw_map_get_pointer(&state->reached, part) != NULL;
}

static void compare_numbers(resizer *state, orw_declaration *input, const orw_type *type)
{
    bool is_freed = false;
    for (int i = 0; i < orw_type_rank(input->type) && i < orw_type_rank(type); i++) {
        int64_t former = input->type->dims[i].size;
        state->changes_number |= former >= 0 && former != type->dims[i].size;
        state->changes_batch |= i == 0 && former == 1 && type->dims[0].size != 1;
        is_freed |= former >= 0 && type->dims[i].size < 0;
    }
    if (is_freed) {
        ORW_PUSH(state->arena, &state->freed, (freed_input){input, input->type, type});
    }
}

static orw_status resize_input(resizer *state, orw_declaration *input)
{
    orw_value *value = input->use.value;
    const orw_type *type = orw_map_get_pointer(&state->resizing->inputs, value);
    if (!type) {
        type = orw_type_map_dims(state->model->arena, input->type, orw_resizing_apply, state->resizing);
    }
    orw_type_map_dims(state->arena, input->type, note_symbol,
                      &(symbol_set){.arena = state->arena, .seen = &state->of_inputs});
    if (orw_type_equal(type, input->type)) {
        return ORW_OK;
    }
    const orw_type *stored = value->is_initializer ? orw_tensor_type(state->arena, value->tensor) : NULL;
    if (orw_types_conflict(type, stored)) {
        orw_error(state->diags, "shape-conflict", state->model->path,
                  "'%s' cannot be %s, because its initializer is %s", value->name,
                  orw_type_describe(state->arena, type), orw_type_describe(state->arena, stored));
        return ORW_REFUSED;
    }
    compare_numbers(state, input, type);
    orw_declaration_set_type(input, type);
    reach(state, value);
    return ORW_OK;
}

/* What depends on them */

static void reach_readers(resizer *state, const orw_value *value)
{
    for (const orw_use *use = value->uses; use; use = use->next) {
        const orw_node *reader = use->node ? use->node : ((const orw_declaration *)use)->graph->parent;
        if (reader) {
            reach(state, orw_node_within(reader, state->model->graph));
        }
    }
}

static void reach_nodes(resizer *state)
{
    const orw_graph *graph = state->model->graph;
    for (size_t i = 0; i < graph->inputs.count; i++) {
        if (is_reached(state, graph->inputs.items[i]->use.value)) {
            reach_readers(state, graph->inputs.items[i]->use.value);
        }
    }
    for (const orw_node *node = graph->first; node; node = orw_graph_next(graph, node)) {
        if (!is_reached(state, orw_node_within(node, graph))) {
            continue;
        }
        state->reaches_call |= orw_node_callee(node) != NULL;
        for (size_t i = 0; node->graph == graph && i < node->output_count; i++) {
            if (node->outputs[i]) {
                reach(state, node->outputs[i]);
                reach_readers(state, node->outputs[i]);
            }
        }
    }
}

static bool depends_on_change(const resizer *state, const orw_declaration *declaration)
{
    const orw_graph *graph = declaration->graph;
    if (graph->function || graph->parent) {
        bool is_inside = graph->function ? state->reaches_call
                                         : is_reached(state, orw_node_within(graph->parent, state->model->graph));
        return is_inside && !declaration->use.value->is_initializer;
    }
    return is_reached(state, declaration->use.value);
}

/* Erasing and restoring */

static orw_dim without_binding(orw_dim dim, void *resizing)
{
    if (orw_resizing_find(resizing, dim)) {
        return (orw_dim){ORW_UNKNOWN, NULL};
    }
    return dim;
}

static orw_dim without_number(orw_dim dim, void *unused)
{
    (void)unused;
    if (dim.size >= 0) {
        return (orw_dim){ORW_UNKNOWN, NULL};
    }
    return dim;
}

static void erase(resizer *state, orw_declaration *declaration)
{
    orw_arena *arena = state->model->arena;
    stale_type entry = {declaration, declaration->type, depends_on_change(state, declaration)};
    if (entry.is_reached && state->changes_number) {
        entry.former = orw_type_map_dims(arena, entry.former, without_number, NULL);
    }
    bool has_own_symbols = declaration->graph->function != NULL;
    const orw_type *type =
        has_own_symbols ? entry.former : orw_type_map_dims(arena, entry.former, without_binding, state->resizing);
    bool is_erased = type != declaration->type;
    if (is_erased) {
        orw_declaration_set_type(declaration, type);
    }
    if (!has_own_symbols && (is_erased || (entry.is_reached && !declaration->graph->parent))) {
        ORW_PUSH(state->arena, &state->stale, entry);
    }
}

static void erase_all(resizer *state)
{
    orw_graphs graphs = orw_model_graphs(state->arena, state->model);
    for (size_t i = 0; i < graphs.count; i++) {
        orw_declarations all = orw_graph_declarations(state->arena, graphs.items[i]);
        for (size_t k = i == 0 ? state->model->graph->inputs.count : 0; k < all.count; k++) {
            erase(state, all.items[k]);
        }
    }
}

/* Exporters reuse an input's symbol loosely, so inference overrules those. Any other binding is a claim. */
static orw_status check_claims(resizer *state, const stale_type *entry, const orw_type *found)
{
    for (int i = 0; i < orw_type_rank(entry->former) && i < orw_type_rank(found); i++) {
        const orw_dim_binding *binding = orw_resizing_find(state->resizing, entry->former->dims[i]);
        if (binding && !orw_map_get(&state->of_inputs, binding->symbol) && binding->dim.size >= 0 &&
            found->dims[i].size >= 0 && found->dims[i].size != binding->dim.size) {
            orw_error(state->diags, "shape-conflict", state->model->path,
                      "dimension '%s' cannot be %" PRId64 ", because the graph makes '%s' %s", binding->symbol,
                      binding->dim.size, entry->declaration->use.value->name, orw_type_describe(state->arena, found));
            return ORW_REFUSED;
        }
    }
    return ORW_OK;
}

static orw_status restore(resizer *state, const stale_type *entry)
{
    orw_arena *arena = state->model->arena;
    orw_declaration *declaration = entry->declaration;
    const orw_type *found = orw_type_public(arena, declaration->use.value->type);
    ORW_TRY(check_claims(state, entry, found));
    const orw_type *replaced = orw_type_map_dims(arena, entry->former, orw_resizing_apply, state->resizing);
    const orw_type *type = orw_type_merge(arena, orw_type_merge(arena, declaration->type, found), replaced);
    if (orw_type_has_elements(type) && !orw_type_equal(type, declaration->type)) {
        orw_declaration_set_type(declaration, type);
    }
    return ORW_OK;
}

/* Judging */

/* Subgraphs are not judged, since a branch may never run with these shapes. */
static const orw_node *first_misfit(const resizer *state)
{
    orw_infer_model(state->model);
    const orw_node *node = state->model->graph->first;
    while (node && !(orw_infer_fault(node) && is_reached(state, node))) {
        node = node->next;
    }
    return node;
}

static orw_status check_batch(const resizer *state)
{
    const orw_node *node = state->changes_batch ? orw_find_baked_batch(state->model, &state->former_types) : NULL;
    if (!node) {
        return ORW_OK;
    }
    orw_diag_help(orw_node_report(state->diags, ORW_ERROR, "baked-batch", node,
                                  "has a batch of 1 baked into its constant input, and would mix or drop the items"),
                  "`onnxrw edit --batch N` rewrites such nodes");
    return ORW_REFUSED;
}

static orw_status refuse_misfit(const resizer *state, const orw_node *node, const char *circumstance)
{
    orw_diag *diag =
        orw_node_report(state->diags, ORW_ERROR, "shape-conflict", node, "%s%s", orw_infer_fault(node), circumstance);
    orw_diag_help(diag, "a weight, a constant or another input fixes that size%s",
                  state->changes_batch ? "; for a batch, `onnxrw edit --batch N` rewrites such nodes" : "");
    return ORW_REFUSED;
}

static const orw_node *first_misfit_when_scaled(const resizer *state, bool halved)
{
    for (size_t k = 0; k < state->freed.count; k++) {
        const freed_input *input = &state->freed.items[k];
        orw_type *trial = orw_type_copy(state->model->arena, input->type);
        for (int i = 0; i < trial->rank && i < input->former->rank; i++) {
            int64_t size = input->former->dims[i].size;
            if (trial->dims[i].size < 0 && size >= 0 && size < INT32_MAX) {
                trial->dims[i] = (orw_dim){halved && size > 1 ? size / 2 : 2 * size, NULL};
            }
        }
        orw_declaration_set_type(input->declaration, trial);
    }
    return first_misfit(state);
}

/* A symbol fits anything, so numbers stand in for it. Some graphs have only a greatest size, or a least one. */
static orw_status check_freed(const resizer *state)
{
    const orw_node *node = first_misfit_when_scaled(state, true) ? first_misfit_when_scaled(state, false) : NULL;
    if (node) {
        return refuse_misfit(state, node, " once the freed dimensions are doubled");
    }
    ORW_TRY(check_batch(state));
    for (size_t i = 0; i < state->freed.count; i++) {
        orw_declaration_set_type(state->freed.items[i].declaration, state->freed.items[i].type);
    }
    return ORW_OK;
}

static orw_status check_fit(const resizer *state)
{
    const orw_node *node = first_misfit(state);
    if (node) {
        return refuse_misfit(state, node, "");
    }
    return state->freed.count > 0 ? check_freed(state) : check_batch(state);
}

static orw_status resize(resizer *state)
{
    const orw_declarations *inputs = &state->model->graph->inputs;
    if (state->resizing->inputs.count > 0) {
        state->former_types = orw_remember_types(state->arena, state->model);
    }
    for (size_t i = 0; i < inputs->count; i++) {
        ORW_TRY(resize_input(state, inputs->items[i]));
    }
    reach_nodes(state);
    erase_all(state);
    ORW_TRY(check_fit(state));
    orw_infer_model(state->model);
    for (size_t i = 0; i < state->stale.count; i++) {
        ORW_TRY(restore(state, &state->stale.items[i]));
    }
    return ORW_OK;
}

orw_status orw_model_resize(orw_model *model, const orw_resizing *resizing, orw_diags *diags)
{
    orw_resizing own = *resizing;
    resizer state = {.arena = orw_arena_new(model->arena), .model = model, .diags = diags, .resizing = &own};
    orw_status status = own.bindings.count + own.inputs.count > 0 ? resize(&state) : ORW_OK;
    orw_arena_free(state.arena);
    return status;
}

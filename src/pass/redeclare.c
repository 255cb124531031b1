/* Repairs value_info and the types of outputs from what inference finds. */
#include "pass/redeclare.h"

#include "base/escape.h"
#include "check/check.h"
#include "infer/infer.h"
#include "ir/walk.h"
#include "pass/declared.h"

enum {
    MOST_INFERENCE_ROUNDS = 8
};

typedef struct redeclaring {
    orw_arena *arena;
    orw_model *model;
    orw_diags *diags;
    bool is_thorough;         /* also repairs what is only a warning, and what runtimes refuse */
    const orw_map *inherited; /* if set, the only values to repair, as `repaired` has them for the input */
    orw_map repaired;         /* the name of a value to its inferred type */
    size_t removed;
} redeclaring;

static bool may_repair(redeclaring *work, const orw_value *value)
{
    if (work->inherited) {
        const orw_type *before = orw_map_get(work->inherited, value->name);
        return before && !orw_types_conflict(before, value->type);
    }
    *orw_map_slot(work->arena, &work->repaired, value->name) = (void *)value->type;
    return true;
}

static void remove_wrong_info(redeclaring *work, orw_graph *graph)
{
    for (orw_declaration *info = graph->first_info, *next; info; info = next) {
        next = info->next;
        const orw_value *value = info->use.value;
        bool is_wrong = orw_types_conflict(info->type, value->type) && may_repair(work, value);
        if (is_wrong || (work->is_thorough && orw_info_is_stale(info))) {
            orw_declaration_remove(info);
            work->removed++;
        }
    }
}

static bool is_flawed(const redeclaring *work, const orw_declaration *output, const orw_type *found)
{
    if (orw_types_conflict(output->type, found)) {
        return work->is_thorough || !orw_element_types_differ(output->type, found);
    }
    if (output->graph != work->model->graph) {
        return false; /* a subgraph need not declare anything */
    }
    bool lacks_shape = orw_type_rank(output->type) < 0 && orw_type_rank(found) >= 0;
    return !orw_type_has_elements(output->type) || (work->is_thorough && lacks_shape);
}

/* What was found, with the names that the declaration gave to the sizes that stay open. */
static const orw_type *corrected(orw_arena *arena, const orw_type *found, const orw_type *declared)
{
    orw_type *type = orw_type_copy(arena, orw_type_public(arena, found));
    for (int i = 0; type->rank == orw_type_rank(declared) && i < type->rank; i++) {
        if (type->dims[i].size < 0 && !type->dims[i].symbol) {
            type->dims[i].symbol = declared->dims[i].symbol;
        }
    }
    return type;
}

static void correct_output(redeclaring *work, orw_declaration *output)
{
    const orw_value *value = output->use.value;
    if (!value || !orw_type_has_elements(value->type) || (value->is_initializer && value->tensor->sparse_values) ||
        !is_flawed(work, output, value->type) || !may_repair(work, value)) {
        return;
    }
    const orw_type *type = corrected(work->model->arena, value->type, output->type);
    const char *before = "";
    if (orw_types_conflict(output->type, type)) {
        before = orw_format(work->arena, ", not as %s", orw_type_describe(work->arena, output->type));
    }
    orw_note(work->diags, "fix", "declared output '%s' as %s%s", value->name, orw_type_describe(work->arena, type),
             before);
    orw_declaration_set_type(output, type);
}

static void redeclare(redeclaring *work)
{
    orw_model *model = work->model;
    orw_graphs graphs = orw_model_graphs(work->arena, model);
    /* Inference trusts a declaration that it cannot refute, so removing one may expose another. */
    for (size_t round = 0, before = SIZE_MAX; work->removed != before && round < MOST_INFERENCE_ROUNDS; round++) {
        before = work->removed;
        orw_infer_model(model);
        for (size_t i = 0; i < graphs.count; i++) {
            remove_wrong_info(work, graphs.items[i]);
        }
    }
    if (work->removed > 0) {
        orw_note(work->diags, "fix", "removed the stale value_info of %zu value%s", work->removed,
                 orw_plural(work->removed));
    }
    for (size_t i = 0; i < graphs.count; i++) {
        const orw_graph *graph = graphs.items[i];
        for (size_t k = 0; (graph->parent || !graph->function) && k < graph->outputs.count; k++) {
            correct_output(work, graph->outputs.items[k]);
        }
    }
}

void orw_redeclare(orw_model *model, orw_diags *diags)
{
    redeclaring work = {orw_arena_new(model->arena), model, diags, .is_thorough = true};
    redeclare(&work);
    orw_arena_free(work.arena);
}

void orw_redeclare_inherited(orw_model *model, orw_model *input, orw_diags *diags)
{
    orw_arena *arena = orw_arena_new(model->arena);
    redeclaring of_input = {arena, input, &(orw_diags){.arena = arena}};
    redeclaring of_result = {arena, model, diags};
    if (input != model) {
        redeclare(&of_input);
        of_result.inherited = &of_input.repaired;
    }
    redeclare(&of_result);
    orw_arena_free(arena);
}

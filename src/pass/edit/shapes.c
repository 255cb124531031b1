/* Writes the inferred types into a model. */
#include "pass/edit/edit.h"

#include "infer/infer.h"
#include "ir/walk.h"
#include "pass/declared.h"

enum {
    IR_WITH_FUNCTION_TYPES = 10
};

static void declare(orw_value *value, orw_inferred_types *counts)
{
    orw_graph *graph = value->graph;
    const orw_type *found = orw_type_public(graph->arena, value->type);
    bool is_declared = false;
    bool has_changed = false;
    counts->open += !orw_type_has_elements(found) || (orw_type_dtype(found) && found->rank < 0);
    for (orw_declaration *declaration = value->declarations; declaration; declaration = declaration->sibling) {
        /* Mending a declaration that is wrong is for `check --fix`. */
        const orw_type *merged = orw_type_merge(graph->arena, declaration->type, found);
        is_declared |= declaration->graph == graph;
        if (declaration->graph == graph && orw_type_has_elements(merged) &&
            !orw_type_equal(merged, declaration->type)) {
            orw_declaration_set_type(declaration, merged);
            has_changed = true;
        }
    }
    if (!is_declared && orw_type_has_elements(found)) {
        orw_graph_add_info(graph, value, found);
        has_changed = true;
    }
    counts->written += has_changed;
}

orw_inferred_types orw_declare_inferred_types(orw_model *model)
{
    orw_inferred_types counts = {0};
    orw_infer_model(model);
    for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        const orw_graph *graph = node->graph;
        bool has_no_place = graph->function && !graph->parent && model->ir_version < IR_WITH_FUNCTION_TYPES;
        for (size_t i = 0; !has_no_place && i < node->output_count; i++) {
            orw_value *value = node->outputs[i];
            /* A function's outputs have no types of their own. */
            if (value && !(graph->function && !graph->parent && orw_value_is_output(value))) {
                declare(value, &counts);
            }
        }
    }
    return counts;
}

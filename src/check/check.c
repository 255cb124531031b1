/* The order of the checks. */
#include "check/checker.h"

#include "infer/infer.h"

#include <assert.h>

static void check_node_structure(orw_checker *checker, const orw_node *node)
{
    orw_check_attribute_forms(checker, node);
    const orw_function *callee = orw_node_callee(node);
    if (callee) {
        orw_check_call_arity(checker, node, callee);
    }
}

/* Large models outgrow the cache, so each walk over the nodes does as much as it can. */
static void check_structure(orw_checker *checker)
{
    orw_check_scopes(checker, check_node_structure);
    orw_check_functions(checker);
}

/* Each check relies on those before it, and would only echo their problems. */
static bool check_against(orw_checker *checker, const orw_node *node, const orw_schema *schema)
{
    return orw_check_signature(checker, node, schema) && orw_check_attribute_values(checker, node, schema) &&
           orw_check_subgraphs(checker, node, schema) && orw_check_types(checker, node, schema) &&
           orw_check_ranks(checker, node, schema) && orw_check_sizes(checker, node, schema);
}

/* A node is as sound as an earlier one in its situation, if their results have the same type. */
static bool check_or_recall(orw_checker *checker, const orw_node *node, const orw_schema *schema)
{
    const orw_type **known = orw_situation_slot(checker->sound, node, schema);
    if (known && *known && *known == node->outputs[0]->type) {
        assert(!ORW_CHECK_INVARIANTS || check_against(checker, node, schema));
        return true;
    }
    bool is_sound = check_against(checker, node, schema);
    if (known && is_sound) {
        *known = node->outputs[0]->type;
    }
    return is_sound;
}

static void check_node(orw_checker *checker, const orw_node *node)
{
    const orw_function *callee = orw_node_callee(node);
    const orw_schema *schema = orw_check_operator(checker, node, callee);
    orw_check_node_names(checker, node);
    orw_check_attribute_tensors(checker, node);
    if (!schema) {
        orw_check_not_empty(checker, node);
    }
    if (callee) {
        orw_check_call(checker, node, callee);
    }
    if (callee || (schema && check_or_recall(checker, node, schema))) {
        orw_check_shapes(checker, node);
    }
}

static void check_graph(orw_checker *checker, const orw_graph *graph)
{
    orw_check_graph_names(checker, graph);
    orw_check_stored_tensors(checker, graph);
    for (const orw_node *node = graph->first; node; node = orw_node_step(node)) {
        check_node(checker, node);
    }
    orw_check_declarations(checker, graph);
}

static void check_everything(orw_checker *checker)
{
    orw_check_header(checker);
    orw_check_imports(checker);
    check_structure(checker);
    orw_infer_model(checker->model);
    orw_gather_needs(checker);
    checker->sound = orw_situations_new(checker->arena, checker->model);
    for (size_t i = 0; i < checker->graphs.count; i++) {
        check_graph(checker, checker->graphs.items[i]);
    }
}

static orw_status perform(void (*check)(orw_checker *), orw_checker checker)
{
    size_t errors = checker.diags->errors;
    checker.arena = orw_arena_new(checker.model->arena);
    check(&checker);
    orw_arena_free(checker.arena);
    return checker.diags->errors > errors ? ORW_REFUSED : ORW_OK;
}

orw_status orw_check_structure(orw_model *model, orw_diags *diags)
{
    return perform(check_structure, (orw_checker){.model = model, .diags = diags, .mildest = ORW_UNSOUND});
}

orw_status orw_check_result(orw_model *model, const orw_model *input, orw_diags *diags)
{
    return perform(check_everything,
                   (orw_checker){.model = model, .diags = diags, .input = input, .mildest = ORW_TOLERATED});
}

orw_status orw_check_model(orw_model *model, orw_diags *diags)
{
    return orw_check_result(model, NULL, diags);
}

/* Checks the types that a graph declares: that they are complete where they must be, and agree with the inferred ones.
 */
#include "check/checker.h"

#include "infer/infer.h"

#include <string.h>

static const orw_problem missing_type = {"missing-type", ORW_INVALID, "declare its element type and shape"};
static const orw_problem invalid_type = {"invalid-type", ORW_INVALID, "declare one of ONNX's element types"};
static const orw_problem missing_shape = {"missing-shape", ORW_TOLERATED,
                                          "declare at least its rank, which onnx's own checker insists on"};
static const orw_problem contradiction = {
    "wrong-declaration", ORW_INVALID,
    "correct what it describes, or the declaration, as `onnxrw check --fix` does for an output"};
static const orw_problem stale = {"stale-value-info", ORW_TOLERATED, "`onnxrw check --fix` removes it"};

static const char stale_help[] = "`onnxrw check --fix` removes the stale value_info";

static const char *const roles[] = {
    [ORW_DECLARES_INPUT] = "input", [ORW_DECLARES_OUTPUT] = "output", [ORW_DECLARES_INFO] = "value"};

static bool has_elements(const orw_type *type)
{
    return type->kind == ORW_TYPE_TENSOR || type->kind == ORW_TYPE_SPARSE || type->kind == ORW_TYPE_MAP;
}

static bool is_complete(const orw_type *type)
{
    for (; type; type = type->element) {
        if (has_elements(type) && !type->dtype) {
            return false;
        }
        if (type->kind == ORW_TYPE_TENSOR || type->kind == ORW_TYPE_SPARSE || type->kind == ORW_TYPE_OPAQUE) {
            return true;
        }
    }
    return false;
}

static bool was_untyped_output(orw_checker *checker, const orw_declaration *declaration)
{
    if (!checker->input || declaration->role != ORW_DECLARES_OUTPUT) {
        return false;
    }
    const orw_declarations *outputs = &checker->input->graph->outputs;
    for (size_t i = 0; i < outputs->count; i++) {
        const orw_value *value = outputs->items[i]->use.value;
        if (value && strcmp(value->name, declaration->use.value->name) == 0) {
            return !is_complete(outputs->items[i]->type);
        }
    }
    return false;
}

static void check_interface(orw_checker *checker, const orw_declaration *declaration)
{
    const orw_type *type = declaration->type;
    const char *role = roles[declaration->role];
    const char *name = declaration->use.value->name;
    if (!is_complete(type)) {
        const orw_problem *problem = was_untyped_output(checker, declaration) ? &orw_carried_flaw : &missing_type;
        orw_flag_graph(checker, problem, declaration->graph, "has %s '%s' without %s type", role, name,
                       type ? "an element" : "a");
    } else if ((type->kind == ORW_TYPE_TENSOR || type->kind == ORW_TYPE_SPARSE) && type->rank < 0) {
        orw_flag_graph(checker, &missing_shape, declaration->graph, "has %s '%s' without a shape", role, name);
    }
}

static bool check_elements_exist(orw_checker *checker, const orw_declaration *declaration)
{
    for (const orw_type *type = declaration->type; type; type = type->element) {
        if (type->dtype < 0 || type->dtype >= ORW_DTYPE_COUNT) {
            orw_flag_graph(checker, &invalid_type, declaration->graph,
                           "gives %s '%s' element type %d, which does not exist", roles[declaration->role],
                           declaration->use.value->name, (int)type->dtype);
            return false;
        }
    }
    return true;
}

static const orw_type *actual_type(orw_arena *arena, const orw_declaration *declaration)
{
    const orw_value *value = declaration->use.value;
    /* Tools ignore the shapes on a loop's inputs, and their element types are part of its signature. */
    bool is_carried = value->is_input && value->graph->parent && orw_node_is(value->graph->parent, "Loop");
    if (is_carried || (value->is_initializer && value->tensor->sparse_values)) {
        return NULL;
    }
    bool is_default = value->is_initializer && declaration->role == ORW_DECLARES_INPUT;
    if (is_default) {
        return orw_tensor_type(arena, value->tensor);
    }
    return value->type;
}

static void flag_node_output(orw_checker *checker, const orw_declaration *declaration, const char *declared,
                             const char *found)
{
    const orw_value *value = declaration->use.value;
    /* What is inferred from a faulty node means little. */
    if (orw_map_get_pointer(&checker->faulty_nodes, value->producer)) {
        return;
    }
    const orw_problem *shapes = orw_shape_problem(value->producer);
    bool is_tolerated = shapes->gravity == ORW_TOLERATED && !orw_element_types_differ(declaration->type, value->type);
    orw_diag *diag = orw_flag_node(checker, is_tolerated ? shapes : &contradiction, value->producer,
                                   "gives %s, but %s '%s' is declared as %s", found, roles[declaration->role],
                                   value->name, declared);
    orw_advise(declaration->role == ORW_DECLARES_INFO ? diag : NULL, "%s", stale_help);
    /* The node itself is not at fault, and its other outputs may be declared wrongly too. */
    *orw_map_slot_pointer(checker->arena, &checker->faulty_nodes, value->producer) = NULL;
}

static void check_agreement(orw_checker *checker, const orw_declaration *declaration)
{
    const orw_value *value = declaration->use.value;
    const orw_type *actual = actual_type(checker->arena, declaration);
    if (!orw_types_conflict(declaration->type, actual)) {
        return;
    }
    const char *declared = orw_type_describe(checker->arena, declaration->type);
    const char *found = orw_type_describe(checker->arena, orw_type_public(checker->arena, actual));
    if (value->producer) {
        flag_node_output(checker, declaration, declared, found);
        return;
    }
    orw_diag *diag = orw_flag_graph(checker, &contradiction, declaration->graph, "declares %s '%s' as %s, but it is %s",
                                    roles[declaration->role], value->name, declared, found);
    orw_advise(declaration->role == ORW_DECLARES_INFO ? diag : NULL, "%s", stale_help);
}

static void check_declaration(orw_checker *checker, const orw_declaration *declaration)
{
    if (!declaration->use.value || !check_elements_exist(checker, declaration)) {
        return;
    }
    if (declaration->graph == checker->model->graph && declaration->role != ORW_DECLARES_INFO) {
        check_interface(checker, declaration);
    }
    check_agreement(checker, declaration);
}

bool orw_info_is_stale(const orw_declaration *info)
{
    /* Before IR version 10, exporters kept the types of a function's values here, as "domain::function/value". */
    const orw_value *value = info->use.value;
    return !orw_value_is_defined(value) && !orw_value_is_used(value) && !strstr(value->name, "::");
}

void orw_check_declarations(orw_checker *checker, const orw_graph *graph)
{
    for (size_t i = 0; i < graph->inputs.count; i++) {
        check_declaration(checker, graph->inputs.items[i]);
    }
    bool has_stale = false;
    for (const orw_declaration *info = graph->first_info; info; info = info->next) {
        check_declaration(checker, info);
        if (!has_stale && orw_info_is_stale(info)) {
            has_stale = true;
            orw_flag_graph(checker, &stale, graph, "has value_info for what nothing defines, such as '%s'",
                           info->use.value->name);
        }
    }
    for (size_t i = 0; i < graph->outputs.count; i++) {
        check_declaration(checker, graph->outputs.items[i]);
    }
}

/* Checks the imports, and that each node's operator exists in the opset that they select. */
#include "check/checker.h"

#include "base/suggest.h"

#include <inttypes.h>
#include <string.h>

static const orw_problem missing = {"missing-import", ORW_INVALID, "`onnxrw check --fix` adds it"};
static const orw_problem bad_version = {"invalid-opset", ORW_INVALID, "import the version that it was exported for"};
static const orw_problem repeated = {"duplicate-import", ORW_TOLERATED, "`onnxrw check --fix` keeps the last version"};
static const orw_problem too_new = {"opset-too-new", ORW_TOLERATED,
                                    "its operators go unchecked; a newer onnxrw may know them"};
static const orw_problem too_old = {"opset-too-old", ORW_INVALID, NULL};
static const orw_problem deprecated = {"deprecated-operator", ORW_INVALID, NULL};
static const orw_problem unknown = {"unknown-operator", ORW_INVALID, "a custom operator needs a domain of its own"};
static const orw_problem nonstandard = {"nonstandard-operator", ORW_TOLERATED,
                                        "few runtimes have it; a rule for `onnxrw apply` can replace it"};
static const orw_problem unknown_function = {"unknown-function", ORW_TOLERATED,
                                             "add the function, unless the runtime has such an operator"};
static const orw_problem unknown_overload = {"unknown-overload", ORW_INVALID, NULL};
static const orw_problem mismatch = {"function-opset-mismatch", ORW_INVALID,
                                     "export the function and the model for one opset"};

static void check_version(orw_checker *checker, const orw_graph *owner, const orw_import *import)
{
    const char *domain = orw_domain_label(import->domain);
    int64_t newest = orw_newest_opset(import->domain);
    if (import->version < (newest > 0) || import->version > INT32_MAX) {
        orw_flag_graph(checker, &bad_version, owner, "imports '%s' at version %" PRId64 ", which cannot exist", domain,
                       import->version);
    } else if (newest && import->version > newest) {
        orw_flag_graph(checker, &too_new, owner, "imports '%s' at version %" PRId64 ", but onnx %s ends at %" PRId64,
                       domain, import->version, orw_onnx_release(), newest);
    }
}

static void check_import_list(orw_checker *checker, const orw_graph *owner, const orw_imports *imports)
{
    orw_map seen = {0};
    for (size_t i = 0; i < imports->count; i++) {
        orw_import *import = &imports->items[i];
        void **slot = orw_map_slot(checker->arena, &seen, import->domain);
        const orw_import *earlier = *slot;
        if (earlier) {
            orw_flag_graph(checker, &repeated, owner, "imports '%s' twice, at versions %" PRId64 " and %" PRId64,
                           orw_domain_label(import->domain), earlier->version, import->version);
        }
        *slot = import;
        check_version(checker, owner, import);
        if (owner && !orw_map_get(&checker->function_imports, import->domain)) {
            *orw_map_slot(checker->arena, &checker->function_imports, import->domain) = import;
        }
    }
}

void orw_check_imports(orw_checker *checker)
{
    const orw_model *model = checker->model;
    if (model->imports.count == 0 && !model->graph->first && !orw_model_predates_imports(model)) {
        orw_advise(orw_flag_graph(checker, &missing, NULL, "imports no opset"), "import ai.onnx");
    }
    check_import_list(checker, NULL, &model->imports);
    for (const orw_function *function = model->first_function; function; function = function->next) {
        check_import_list(checker, function->body, &function->imports);
    }
}

bool orw_node_is_imported(const orw_node *node)
{
    return orw_graph_has_import(node->graph, node->domain) ||
           (!*node->domain && orw_model_predates_imports(node->graph->model));
}

static const char *importer_of(const orw_node *node)
{
    if (node->graph->function) {
        return "function";
    }
    return "model";
}

static void flag_missing_import(orw_checker *checker, const orw_node *node)
{
    if (*node->domain) {
        orw_flag_node(checker, &missing, node, "uses %s of domain '%s', which the %s does not import", node->op_type,
                      node->domain, importer_of(node));
        return;
    }
    orw_diag *diag = orw_flag_node(checker, &missing, node, "uses domain 'ai.onnx', which the %s does not import",
                                   importer_of(node));
    if (!orw_graph_opset(checker->model->graph, "") && !orw_map_get(&checker->function_imports, "")) {
        orw_advise(diag, "import the opset that it was exported for; a guess could change its results");
    }
}

/* TensorRT looks for its plugins by name, whatever the domain. */
static bool is_plugin(const orw_node *node)
{
    const char *suffix = strrchr(node->op_type, '_');
    return (suffix && strcmp(suffix, "_TRT") == 0) || orw_node_attribute(node, "plugin_version") ||
           orw_node_attribute(node, "plugin_namespace");
}

static void flag_unknown_operator(orw_checker *checker, const orw_node *node)
{
    if (orw_node_row(node) || is_plugin(node)) {
        orw_flag_node(checker, &nonstandard, node, "uses %s, which is in no standard opset", node->op_type);
        return;
    }
    /* No rewrite makes up an operator, so the input had it. It is somebody's plugin, unless it looks mistyped. */
    bool is_carried = checker->input && !orw_operator_nearest(node->domain, node->op_type);
    orw_diag *diag =
        orw_flag_node(checker, is_carried ? &orw_carried_flaw : &unknown, node,
                      "uses '%s', which is not an operator of %s", node->op_type, orw_domain_label(node->domain));
    if (diag) {
        orw_advise_name(diag, orw_operator_nearest(node->domain, node->op_type));
    }
}

/* An operator of a custom domain is fine, unless the model's functions show that one of them was meant. */
static void check_custom_operator(orw_checker *checker, const orw_node *node)
{
    const orw_map *names = orw_map_get(&checker->function_domains, node->domain);
    if (!names) {
        return;
    }
    const orw_function *overload = orw_map_get(names, node->op_type);
    if (overload) {
        orw_advise_name(orw_flag_node(checker, &unknown_overload, node, "calls %s, but no such overload is defined",
                                      orw_operator_of(checker, node)),
                        orw_graph_path(checker->arena, overload->body));
        return;
    }
    orw_diag *diag =
        orw_flag_node(checker, &unknown_function, node, "calls %s, which is not among the model's functions of '%s'",
                      orw_operator_of(checker, node), node->domain);
    orw_nearest nearest = {.typed = node->op_type};
    for (const orw_function *other = checker->model->first_function; diag && other; other = other->next) {
        orw_nearest_offer(&nearest, other->name);
    }
    orw_advise_name(diag, nearest.best);
}

static void flag_too_old(orw_checker *checker, const orw_node *node, const orw_operator *op, int64_t opset)
{
    const orw_schema *first = op->versions;
    while (first->is_deprecated && first < orw_schema_newest(op)) {
        first++;
    }
    const orw_problem *problem = &too_old;
    if (checker->input && orw_operator_is(op, ORW_RUNS_EARLY) &&
        orw_graph_opset(checker->input->graph, "") < first->since) {
        problem = &orw_carried_flaw;
    }
    orw_diag *diag = orw_flag_node(checker, problem, node, "uses %s, which needs opset %d, but the %s imports %" PRId64,
                                   orw_operator_of(checker, node), (int)first->since, importer_of(node), opset);
    orw_advise(diag, "export for opset %d or later, or replace the node with `onnxrw apply`", (int)first->since);
}

static void flag_deprecated(orw_checker *checker, const orw_node *node, const orw_schema *schema, int64_t opset)
{
    orw_diag *diag = orw_flag_node(checker, &deprecated, node,
                                   "uses %s, which is deprecated at opset %d, and the %s imports %" PRId64,
                                   orw_operator_of(checker, node), (int)schema->since, importer_of(node), opset);
    const orw_schema *newest = orw_schema_newest(schema->op);
    if (newest > schema) {
        orw_advise(diag, "export for opset %d or later, which defines it anew", (int)newest->since);
    } else {
        orw_advise(diag, "use its successor, or an opset before %d", (int)schema->since);
    }
}

/* Runtimes read a function's body at the model's opset, so both must select the same version. */
static void check_against_model(orw_checker *checker, const orw_node *node, const orw_schema *schema, int64_t opset)
{
    int64_t outer = orw_graph_opset(checker->model->graph, node->domain);
    const orw_import *first = NULL;
    if (!outer) {
        first = orw_map_get(&checker->function_imports, node->domain);
    }
    if (first) {
        outer = first->version;
    }
    if (outer > 0 && orw_schema_at(schema->op, outer) != schema) {
        orw_flag_node(checker, &mismatch, node,
                      "uses %s, which differs between the function's opset %" PRId64 " and %s %" PRId64,
                      orw_operator_of(checker, node), opset, first ? "another function's" : "the model's", outer);
    }
}

static const orw_schema *check_standard_operator(orw_checker *checker, const orw_node *node, int64_t opset)
{
    const orw_operator *op = orw_node_operator(node);
    const orw_schema *schema = orw_schema_at(op, opset);
    if (!op) {
        flag_unknown_operator(checker, node);
    } else if (!schema) {
        flag_too_old(checker, node, op, opset);
    } else if (schema->is_deprecated) {
        flag_deprecated(checker, node, schema, opset);
        return NULL;
    } else if (node->graph->function) {
        check_against_model(checker, node, schema, opset);
    }
    return schema;
}

const orw_schema *orw_check_operator(orw_checker *checker, const orw_node *node, const orw_function *callee)
{
    int64_t opset = !*node->domain && orw_model_predates_imports(checker->model) ? 1 : orw_node_opset(node);
    if (!opset && !orw_node_is_imported(node)) {
        flag_missing_import(checker, node);
    }
    if (callee || !*node->op_type) {
        return NULL;
    }
    int64_t newest = orw_newest_opset(node->domain);
    if (!newest) {
        check_custom_operator(checker, node);
    }
    if (opset > 0 && opset <= newest) {
        return check_standard_operator(checker, node, opset);
    }
    return NULL;
}

/* Checks the model's own fields: its graph, its metadata, and its IR version against the features that it uses. */
#include "check/checker.h"

#include <inttypes.h>

static const orw_problem missing_graph = {"missing-graph", ORW_INVALID,
                                          "export it again; the file may be cut short, or hold something else"};
static const orw_problem repeated_key = {"duplicate-metadata", ORW_INVALID, "keep one entry for each key"};
static const orw_problem no_version = {"missing-ir-version", ORW_INVALID, "`onnxrw check --fix` sets it"};
static const orw_problem too_old = {"ir-version-too-old", ORW_TOLERATED, "`onnxrw check --fix` raises it"};
static const orw_problem too_new = {"ir-version-too-new", ORW_TOLERATED,
                                    "a newer onnxrw may know it; this one keeps what it does not understand"};

/* The IR versions that brought each feature. */
enum {
    IR_IMPORTS = 3,
    IR_CONSTANT_INITIALIZERS = 4,
    IR_SPARSE_TENSORS = 6,
    IR_FUNCTIONS = 8,
    IR_OPTIONAL_AND_SPARSE_TYPES = 8,
    IR_ATTRIBUTE_DEFAULTS = 9,
    IR_OVERLOADS = 10
};

typedef struct latest {
    int64_t version;
    const char *feature;
} latest;

static void need(latest *found, int64_t version, const char *feature)
{
    if (version > found->version) {
        *found = (latest){version, feature};
    }
}

static void need_dtype(latest *found, orw_dtype dtype)
{
    need(found, orw_dtype_of(dtype)->ir_version, orw_dtype_name(dtype));
}

static void need_type(latest *found, const orw_type *type)
{
    for (; type; type = type->element) {
        need_dtype(found, type->dtype);
        if (type->kind == ORW_TYPE_OPTIONAL || type->kind == ORW_TYPE_SPARSE) {
            need(found, IR_OPTIONAL_AND_SPARSE_TYPES,
                 type->kind == ORW_TYPE_SPARSE ? "sparse types" : "optional types");
        }
    }
}

static void need_tensor(latest *found, const orw_tensor *tensor)
{
    if (tensor) {
        need_dtype(found, tensor->dtype);
        if (tensor->sparse_values) {
            need(found, IR_SPARSE_TENSORS, "sparse tensors");
        }
    }
}

static void need_graph(latest *found, const orw_graph *graph);

static void need_attributes(latest *found, const orw_attribute *attributes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const orw_tensor *const *tensors;
        for (size_t k = orw_attribute_tensors(&attributes[i], &tensors); k-- > 0;) {
            need_tensor(found, tensors[k]);
        }
        orw_graph *const *graphs;
        for (size_t k = orw_attribute_graphs(&attributes[i], &graphs); k-- > 0;) {
            need_graph(found, graphs[k]);
        }
    }
}

static void need_declarations(latest *found, const orw_declarations *list)
{
    for (size_t i = 0; i < list->count; i++) {
        need_type(found, list->items[i]->type);
    }
}

static void need_graph(latest *found, const orw_graph *graph)
{
    need_declarations(found, &graph->inputs);
    need_declarations(found, &graph->outputs);
    for (const orw_declaration *info = graph->first_info; info; info = info->next) {
        need_type(found, info->type);
    }
    for (const orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        if (!value->is_input) {
            need(found, IR_CONSTANT_INITIALIZERS, "initializers that are not inputs");
        }
        need_tensor(found, value->tensor);
    }
    const orw_model *model = graph->model;
    bool may_need_more = model->may_have_subgraphs || model->may_have_attribute_tensors || model->may_have_overloads;
    for (const orw_node *node = graph->first; node && may_need_more; node = node->next) {
        if (*node->overload) {
            need(found, IR_OVERLOADS, "overloads");
        }
        need_attributes(found, node->attributes, node->attribute_count);
    }
}

static void need_function(latest *found, const orw_function *function)
{
    need(found, IR_FUNCTIONS, "local functions");
    if (*function->overload) {
        need(found, IR_OVERLOADS, "overloads");
    }
    if (function->body->first_info) {
        need(found, IR_OVERLOADS, "value_info in functions");
    }
    for (size_t i = 0; i < function->attributes.count; i++) {
        if (function->attributes.items[i].type) {
            need(found, IR_ATTRIBUTE_DEFAULTS, "attribute defaults");
        }
    }
    need_attributes(found, function->attributes.items, function->attributes.count);
    need_graph(found, function->body);
}

int64_t orw_needed_ir_version(const orw_model *model, const char **feature)
{
    latest found = {1, "a graph"};
    if (model->imports.count) {
        need(&found, IR_IMPORTS, "opset imports");
    }
    need(&found, model->unmodelled_ir_version, model->unmodelled_feature);
    need_graph(&found, model->graph);
    for (const orw_function *function = model->first_function; function; function = function->next) {
        need_function(&found, function);
    }
    *feature = found.feature;
    return found.version;
}

static void check_ir_version(orw_checker *checker)
{
    int64_t version = checker->model->ir_version;
    const char *feature;
    int64_t needed = orw_needed_ir_version(checker->model, &feature);
    if (version <= 0) {
        orw_flag_graph(checker, &no_version, NULL, "has no valid IR version");
    } else if (version < needed) {
        orw_flag_graph(checker, &too_old, NULL, "declares IR version %" PRId64 ", but needs %" PRId64 " for %s",
                       version, needed, feature);
    } else if (version > orw_newest_ir_version()) {
        orw_flag_graph(checker, &too_new, NULL, "declares IR version %" PRId64 ", but the newest known is %" PRId64,
                       version, orw_newest_ir_version());
    }
}

static void check_metadata(orw_checker *checker)
{
    orw_model *model = checker->model;
    orw_map keys = {0};
    for (size_t i = 0; i < model->metadata.count; i++) {
        orw_property *property = &model->metadata.items[i];
        void **seen = orw_map_slot(checker->arena, &keys, property->key);
        if (*seen) {
            orw_flag_graph(checker, &repeated_key, NULL, "has more than one metadata entry '%s'", property->key);
        }
        *seen = property;
        orw_check_text(checker, NULL, "metadata", property->key);
        orw_check_text(checker, NULL, "metadata", property->value);
    }
    orw_check_text(checker, NULL, "a producer", model->producer_name);
    orw_check_text(checker, NULL, "a producer", model->producer_version);
    orw_check_text(checker, NULL, "a doc string", model->doc_string);
}

bool orw_graph_is_missing(const orw_graph *graph)
{
    return !*graph->name && !graph->first && !graph->inputs.count && !graph->outputs.count;
}

void orw_check_header(orw_checker *checker)
{
    if (orw_graph_is_missing(checker->model->graph)) {
        orw_flag_graph(checker, &missing_graph, NULL, "has no graph");
    }
    check_ir_version(checker);
    check_metadata(checker);
}

/* Checks stored tensors against their dimensions, without loading weights. */
#include "check/checker.h"

#include <inttypes.h>

static const orw_problem invalid = {"bad-tensor", ORW_INVALID, "export the model again"};
static const orw_problem wrong_size = {"wrong-tensor-size", ORW_INVALID,
                                       "correct its type or dimensions, or export the model again"};
static const orw_problem bad_sparse = {"bad-sparse-tensor", ORW_INVALID,
                                       "store N values, and their N or N x rank int64 indices in rising order"};
static const orw_problem linked = {"linked-side-file", ORW_TOLERATED,
                                   "onnx.load refuses links; `onnxrw convert` into another folder writes a plain file"};

enum {
    LONGEST_VARINT = 10,
    MOST_INDEX_BYTES = 1 << 20 /* that are loaded to be checked */
};

/* What holds a tensor: an attribute of a node, or else a graph. */
typedef struct holder {
    orw_checker *checker;
    const orw_node *node;
    const orw_graph *graph;
    const char *role, *name;
} holder;

static void flag(const holder *at, const orw_problem *problem, const char *what)
{
    if (at->node) {
        orw_flag_node(at->checker, problem, at->node, "has %s '%s'%s", at->role, at->name, what);
    } else {
        orw_flag_graph(at->checker, problem, at->graph, "has %s '%s'%s", at->role, at->name, what);
    }
}

static bool holds_right_size(const orw_tensor *tensor, uint64_t wanted, uint64_t stored)
{
    if (tensor->varints && !tensor->data) {
        uint64_t entries = orw_varint_bits(tensor->dtype) == 8 ? wanted : (uint64_t)orw_tensor_count(tensor);
        return entries <= stored && stored / LONGEST_VARINT <= entries;
    }
    return stored == wanted || (stored > wanted && tensor->external && tensor->external->length < 0);
}

static void check_size(const holder *at, const orw_tensor *tensor)
{
    orw_arena *arena = at->checker->arena;
    uint64_t wanted = (uint64_t)orw_tensor_bytes(tensor);
    uint64_t stored = tensor->data ? tensor->size : tensor->span.size;
    if (!holds_right_size(tensor, wanted, stored)) {
        uint64_t unit = 1;
        if (tensor->dtype == ORW_STRING) {
            unit = sizeof(orw_bytes);
        }
        flag(at, &wrong_size,
             orw_format(arena, " with %" PRIu64 " %s of data, but %s takes %" PRIu64, stored / unit,
                        unit == 1 ? "bytes" : "strings", orw_type_describe(arena, orw_tensor_type(arena, tensor)),
                        wanted / unit));
    }
}

static void check_dense(const holder *at, const orw_tensor *tensor)
{
    orw_arena *arena = at->checker->arena;
    if (tensor->fault) {
        orw_problem fault = {tensor->fault->code, ORW_INVALID,
                             tensor->fault->help ? tensor->fault->help : invalid.help};
        flag(at, &fault, orw_format(arena, " that %s", tensor->fault->message));
    } else if (orw_dtype_of(tensor->dtype) == orw_dtype_of(ORW_UNDEFINED)) {
        flag(at, &invalid, orw_format(arena, " of element type %d, which does not exist", (int)tensor->dtype));
    } else if (orw_tensor_bytes(tensor) < 0) {
        flag(at, &invalid, ", whose dimensions are negative or too large");
    } else {
        check_size(at, tensor);
    }
    if (tensor->external && tensor->external->linked) {
        orw_flag_graph(at->checker, &linked, NULL, "keeps data in '%s', which is a symbolic link",
                       tensor->external->location);
    }
}

/* The position in the dense tensor, or a negative number if it lies outside. */
static int64_t position_of(const orw_tensor *sparse, const orw_tensor *indices, size_t entry)
{
    if (indices->rank == 1) {
        int64_t position = orw_tensor_get_int(indices, entry);
        if (position >= orw_tensor_count(sparse)) {
            return ORW_UNKNOWN;
        }
        return position;
    }
    int64_t position = 0;
    for (int axis = 0; axis < sparse->rank; axis++) {
        int64_t index = orw_tensor_get_int(indices, entry * (size_t)sparse->rank + (size_t)axis);
        if (index < 0 || index >= sparse->dims[axis]) {
            return ORW_UNKNOWN;
        }
        position = position * sparse->dims[axis] + index;
    }
    return position;
}

static bool indices_rise(orw_arena *arena, const orw_tensor *sparse)
{
    orw_arena *scratch = orw_arena_new(arena);
    bool is_small = orw_tensor_bytes(sparse->sparse_indices) <= MOST_INDEX_BYTES;
    const orw_tensor *indices = NULL;
    if (is_small) {
        indices = orw_tensor_load(scratch, sparse->sparse_indices);
    }
    bool rise = true;
    for (int64_t i = 0, last = -1; rise && indices && i < indices->dims[0]; i++) {
        int64_t position = position_of(sparse, indices, (size_t)i);
        rise = position > last;
        last = position;
    }
    orw_arena_free(scratch);
    return rise;
}

static const char *sparse_flaw(orw_arena *arena, const orw_tensor *sparse)
{
    const orw_tensor *values = sparse->sparse_values;
    const orw_tensor *indices = sparse->sparse_indices;
    if (sparse->rank == 0 || orw_tensor_count(sparse) <= 0) {
        return ", whose dimensions are not positive";
    }
    if (values->rank != 1) {
        return ", whose values do not have rank 1";
    }
    if (!indices) {
        if (!values->dims[0]) {
            return NULL;
        }
        return ", which has values but no indices";
    }
    if (indices->dtype != ORW_INT64 || indices->rank < 1 || indices->rank > 2 || indices->dims[0] != values->dims[0] ||
        (indices->rank == 2 && indices->dims[1] != sparse->rank)) {
        return ", whose indices have the wrong type or shape";
    }
    if (indices_rise(arena, sparse)) {
        return NULL;
    }
    return ", whose indices are out of range or out of order";
}

static void check_tensor(const holder *at, const orw_tensor *tensor)
{
    if (!tensor->sparse_values || tensor->fault) {
        check_dense(at, tensor);
        return;
    }
    check_dense(at, tensor->sparse_values);
    if (tensor->sparse_indices) {
        check_dense(at, tensor->sparse_indices);
    }
    const char *flaw = sparse_flaw(at->checker->arena, tensor);
    if (flaw) {
        flag(at, &bad_sparse, flaw);
    }
}

static void check_attributes(holder at, const orw_attribute *attributes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const orw_tensor *const *tensors;
        at.name = attributes[i].name;
        for (size_t k = 0, held = orw_attribute_tensors(&attributes[i], &tensors); k < held; k++) {
            check_tensor(&at, tensors[k]);
        }
    }
}

void orw_check_attribute_tensors(orw_checker *checker, const orw_node *node)
{
    if (node->attribute_count > 0) {
        check_attributes((holder){.checker = checker, .node = node, .role = "attribute"}, node->attributes,
                         node->attribute_count);
    }
}

void orw_check_stored_tensors(orw_checker *checker, const orw_graph *graph)
{
    for (const orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        check_tensor(&(holder){checker, NULL, graph, "initializer", value->name}, value->tensor);
    }
    if (graph->function && !graph->parent) {
        check_attributes((holder){.checker = checker, .graph = graph, .role = "default"},
                         graph->function->attributes.items, graph->function->attributes.count);
    }
}

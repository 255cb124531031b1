/* Removes shape arithmetic whose result inference already knows. */
#include "pass/simplify/sweep.h"

#include "infer/infer.h"
#include "ir/constant.h"

enum {
    COPIED = 0, /* the two special sizes of Reshape */
    OPEN = -1,
    FIRST_OPSET_WITH_INTEGER_CONSTANTS = 9
};

const orw_element *orw_output_elements(orw_sweep *sweep, const orw_node *node, size_t *count)
{
    if (node->output_count != 1 || !node->outputs[0]) {
        return NULL;
    }
    int rank = orw_type_rank(node->outputs[0]->type);
    if (rank != 0 && rank != 1) {
        return NULL;
    }
    return orw_value_elements(sweep->scratch, node->outputs[0], count);
}

bool orw_fold_elements(orw_sweep *sweep, orw_node *node)
{
    orw_value *value = orw_node_output(node, 0);
    size_t count = 0;
    const orw_element *elements = orw_output_elements(sweep, node, &count);
    if (!elements || !orw_dtype_of(value->type->dtype)->ordinary || orw_node_effect(sweep, node) != ORW_PURE) {
        return false;
    }
    orw_tensor *tensor =
        orw_tensor_new(sweep->scratch, value->type->dtype, value->type->rank, &(int64_t){(int64_t)count});
    for (size_t i = 0; i < count; i++) {
        if (elements[i].kind != ORW_ELEMENT_NUMBER) {
            return false;
        }
        orw_tensor_set_int(tensor, i, elements[i].number);
    }
    bool folded = orw_replace_by_constants(sweep, node, &(const orw_tensor *){tensor});
    sweep->counts[ORW_FOLDED_NODE] += folded;
    return folded;
}

static orw_dim dim_at(const orw_value *value, size_t axis)
{
    if ((int64_t)axis >= orw_type_rank(value->type)) {
        return (orw_dim){ORW_UNKNOWN, NULL};
    }
    return value->type->dims[axis];
}

/* What a constant can say for one entry of the shape. */
static int64_t constant_entry(const orw_node *node, orw_element entry, size_t axis, bool zero_copies)
{
    orw_dim before = dim_at(node->inputs[0].value, axis);
    orw_dim after = dim_at(node->outputs[0], axis);
    if (entry.kind == ORW_ELEMENT_NUMBER && entry.number > 0) {
        return entry.number;
    }
    if (after.size > 0) {
        return after.size;
    }
    bool is_copy = entry.kind == ORW_ELEMENT_NUMBER && entry.number == 0 && zero_copies;
    bool is_same = entry.kind == ORW_ELEMENT_SYMBOL && orw_dim_same((orw_dim){ORW_UNKNOWN, entry.symbol}, before);
    if (is_copy || is_same || orw_dim_same(before, after)) {
        return COPIED;
    }
    return OPEN;
}

/* An open size cannot be worked out beside one that is 0 at run time, so we add none beside a copied size. */
static bool find_constant_shape(int64_t *sizes, const orw_node *node, const orw_element *entries, size_t count)
{
    const orw_attribute *allow_zero = orw_node_attribute(node, "allowzero");
    size_t open = 0;
    size_t copied = 0;
    bool adds_open = false;
    if (allow_zero && allow_zero->reference) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        sizes[i] = constant_entry(node, entries[i], i, !allow_zero || !allow_zero->i);
        open += sizes[i] == OPEN;
        copied += sizes[i] == COPIED;
        adds_open |= sizes[i] == OPEN && !(entries[i].kind == ORW_ELEMENT_NUMBER && entries[i].number == OPEN);
    }
    return open <= 1 && !(adds_open && copied > 0);
}

void orw_fix_reshape(orw_sweep *sweep, orw_node *node)
{
    orw_value *shape = orw_node_input(node, 1);
    if (!orw_node_is(node, "Reshape") || !shape || !shape->producer || orw_value_constant(shape) ||
        !orw_node_input(node, 0) || !orw_node_output(node, 0) ||
        orw_node_opset(node) < FIRST_OPSET_WITH_INTEGER_CONSTANTS) {
        return;
    }
    size_t count = 0;
    const orw_element *entries = orw_value_elements(sweep->scratch, shape, &count);
    if (!entries) {
        return;
    }
    orw_tensor *sizes = orw_tensor_vector(sweep->scratch, ORW_INT64, count, NULL);
    if (find_constant_shape(sizes->data, node, entries, count)) {
        orw_node_remove_attribute(node, "allowzero");
        orw_node_set_input(node, 1, orw_graph_constant(node->graph, sizes, "shape"));
        sweep->counts[ORW_FIXED_SHAPE]++;
    }
}

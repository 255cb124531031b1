/* Operators that keep a running total along an axis. */
#include "op/row.h"

#include "op/kernel/cursor.h"
#include "op/kernel/scalar.h"

/* Scans the `size` elements that start at `first` and lie `stride` apart. */
static void scan_line(const orw_operands *call, orw_tensor *result, size_t first, size_t size, size_t stride)
{
    orw_operation operation = (orw_operation)call->kernel->variant;
    bool exclusive = orw_operand_int(call, "exclusive", 0);
    bool reverse = orw_operand_int(call, "reverse", 0);
    for (size_t i = 0, previous = 0; i < size; i++) {
        size_t at = first + (reverse ? size - 1 - i : i) * stride;
        if (i == 0) {
            orw_tensor_set_int(result, at, operation == ORW_DO_MULTIPLY);
        } else {
            orw_copy_elements(result, at, result, previous, 1);
        }
        if (i > 0 || !exclusive) {
            orw_accumulate(operation, result, at, call->inputs[0], exclusive ? previous : at);
        }
        previous = at;
    }
}

static bool compute_scan(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    orw_int_list given = orw_operand_list(call, "axis");
    orw_shape shape = orw_shape_of(input);
    int axis;
    if (given.count != 1 || !orw_resolve_axis(&axis, given.items[0], input->rank)) {
        return false;
    }
    orw_tensor *result = orw_new_output(call, input->dtype, &shape);
    size_t size = (size_t)input->dims[axis];
    size_t stride = (size_t)orw_extent(input, axis + 1, input->rank);
    if (!result) {
        return false;
    }
    for (size_t line = 0, count = orw_element_count(result); line * size < count; line++) {
        scan_line(call, result, line / stride * stride * size + line % stride, size, stride);
    }
    return result;
}

static const char *demand_an_axis(const orw_subject *subject)
{
    int rank = orw_known_rank(orw_node_input(subject->node, 0));
    if (rank <= 0) {
        return NULL;
    }
    return orw_demand_within(subject, -rank, rank - 1);
}

const orw_op_row orw_cumulative_rows[] = {
    {"CumProd", orw_keep_shape, {compute_scan, ORW_DO_MULTIPLY, .accumulates = true}, .numeric = ORW_GROWS},
    {"CumSum",
     orw_keep_shape,
     {compute_scan, ORW_DO_ADD, .accumulates = true},
     .demands = ORW_DEMANDS({"axis", demand_an_axis}),
     .numeric = ORW_GROWS},
    {0},
};

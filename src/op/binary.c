/* Operators that combine several tensors position by position, with broadcasting. */
#include "op/row.h"

#include "op/kernel/combine.h"
#include "op/kernel/cursor.h"

#include <math.h>

/* The common case, in which the second operand leaves the first one's shape as it is. */
static bool fits_into(const orw_type *second, const orw_type *first)
{
    int rank = orw_type_rank(second);
    int offset = orw_type_rank(first) - rank;
    bool fits = rank >= 0 && offset >= 0;
    for (int i = 0; fits && i < rank; i++) {
        fits = second->dims[i].size == 1 || orw_dim_same(second->dims[i], first->dims[offset + i]);
    }
    return fits;
}

static void require_fit(orw_site *site)
{
    const orw_type *first = orw_site_type(site, 0);
    const orw_type *second = orw_site_type(site, 1);
    int rank = ORW_UNKNOWN;
    if (orw_type_rank(first) >= 0) {
        rank = orw_type_rank(second);
    }
    int offset = orw_type_rank(first) - rank;
    bool fits = rank < 0 || offset >= 0;
    for (int i = 0; fits && i < rank; i++) {
        int64_t size = second->dims[i].size;
        fits = size < 0 || size == 1 || first->dims[offset + i].size < 0 || size == first->dims[offset + i].size;
    }
    if (!fits) {
        orw_give_fault(site, "cannot fit shape %s to %s", orw_list_describe(site->arena, orw_site_shape(site, 1)),
                       orw_list_describe(site->arena, orw_site_shape(site, 0)));
    }
}

static void infer_broadcast(orw_site *site)
{
    /* Before opset 7 the second input was fitted to the first. */
    bool is_legacy = site->schema->attribute_count && orw_schema_attribute(site->schema, "broadcast");
    if (is_legacy && !orw_node_attribute(site->node, "axis")) {
        require_fit(site);
    }
    if (is_legacy || (site->node->input_count == 2 && fits_into(orw_site_type(site, 1), orw_site_type(site, 0)))) {
        orw_keep_shape(site);
        return;
    }
    orw_list shape = orw_site_shape(site, 0);
    for (size_t i = 1; i < site->node->input_count; i++) {
        shape = orw_site_broadcast(site, shape, orw_site_shape(site, i));
    }
    orw_give_shape(site, 0, shape);
}

static void infer_arithmetic(orw_site *site)
{
    infer_broadcast(site);
    orw_list result = orw_site_elements(site, 0);
    if (result.count < 0) {
        return;
    }
    for (size_t i = 1; i < site->node->input_count; i++) {
        result = orw_list_combine(site->arena, site->row->on_sizes, result, orw_site_elements(site, i));
    }
    orw_give_elements(site, result);
}

static void infer_where(orw_site *site)
{
    infer_broadcast(site);
    orw_list condition = orw_site_elements(site, 0);
    orw_list chosen[] = {orw_site_elements(site, 2), orw_site_elements(site, 1)};
    orw_element count = orw_list_product(site->arena, orw_list_of_shape(site->arena, site->results[0].type));
    orw_list result = ORW_NO_LIST;
    if (condition.count >= 0 && orw_is_number(count)) {
        result = orw_list_filled(site->arena, count.number, orw_unknown());
    }
    for (int i = 0; i < result.count; i++) {
        orw_element choice = orw_list_broadcast_at(condition, i);
        if (orw_is_number(choice) ||
            orw_size_same(orw_list_broadcast_at(chosen[0], i), orw_list_broadcast_at(chosen[1], i))) {
            result.items[i] = orw_list_broadcast_at(chosen[choice.number != 0], i);
        }
    }
    orw_give_elements(site, result);
}

static bool compute_binary(const orw_operands *call)
{
    /* Before opset 7 an `axis` chose another way of broadcasting. */
    return !orw_operand_attribute(call, "axis") &&
           orw_combine(call, (orw_operation)call->kernel->variant, call->inputs[0], call->inputs[1]);
}

static bool compute_modulo(const orw_operands *call)
{
    orw_operation operation = ORW_DO_MODULO;
    if (orw_operand_int(call, "fmod", 0)) {
        operation = ORW_DO_REMAINDER;
    }
    return orw_combine(call, operation, call->inputs[0], call->inputs[1]);
}

static bool compute_bit_shift(const orw_operands *call)
{
    bool left = orw_operand_says(call, "direction", "LEFT");
    const orw_tensor *places = call->inputs[1];
    /* Opset 28 gave a meaning to shifting by the type's width or more. */
    for (size_t i = 0, count = orw_element_count(places); call->evaluation->schema->since < 28 && i < count; i++) {
        if (orw_real_at(places, i) >= orw_dtype_of(places->dtype)->bits) {
            return false;
        }
    }
    return (left || orw_operand_says(call, "direction", "RIGHT")) &&
           orw_combine(call, left ? ORW_DO_SHIFT_LEFT : ORW_DO_SHIFT_RIGHT, call->inputs[0], places);
}

static bool compute_variadic(const orw_operands *call)
{
    const orw_tensor *total = call->inputs[0];
    orw_shape shape = orw_shape_of(total);
    bool done = orw_output_view(call, total, &shape);
    for (size_t i = 1; done && i < call->input_count; i++) {
        const orw_tensor *partial = total;
        total = orw_combine(call, (orw_operation)call->kernel->variant, partial, call->inputs[i]);
        done = total != NULL;
        if (i > 1) {
            orw_discard(call->arena, partial->data, partial->size);
        }
    }
    return done;
}

static bool compute_mean(const orw_operands *call)
{
    const orw_tensor *count = orw_tensor_scalar(call->arena, ORW_DOUBLE, &(double){(double)call->input_count});
    return compute_variadic(call) && orw_combine(call, ORW_DO_DIVIDE, call->evaluation->outputs[0], count);
}

static bool holds_infinity(const orw_tensor *tensor, double infinity)
{
    for (size_t i = 0, count = orw_element_count(tensor); i < count; i++) {
        if (orw_real_at(tensor, i) == infinity) {
            return true;
        }
    }
    return false;
}

static const orw_tensor *clip_side(const orw_operands *call, const orw_tensor *tensor, const char *name, bool upper)
{
    const orw_attribute *attribute = orw_operand_attribute(call, name);
    const orw_tensor *bound = attribute ? orw_attribute_tensor(call->arena, attribute) : orw_operand_input(call, name);
    if (!bound) {
        /* Runtimes differ on whether a missing bound is infinite or the largest finite number. */
        if (holds_infinity(tensor, upper ? INFINITY : -INFINITY)) {
            return NULL;
        }
        return tensor;
    }
    bool is_number = orw_element_count(bound) == 1 && !isnan(orw_real_at(bound, 0));
    if (!is_number) {
        return NULL;
    }
    return orw_combine(call, upper ? ORW_DO_MIN : ORW_DO_MAX, tensor, bound);
}

static bool compute_clip(const orw_operands *call)
{
    orw_shape shape = orw_shape_of(call->inputs[0]);
    const orw_tensor *raised = clip_side(call, call->inputs[0], "min", false);
    const orw_tensor *clipped = NULL;
    if (raised) {
        clipped = clip_side(call, raised, "max", true);
    }
    return clipped && orw_output_view(call, clipped, &shape);
}

static bool compute_where(const orw_operands *call)
{
    const orw_tensor *const *inputs = call->inputs;
    orw_shape shape = orw_shape_of(inputs[0]);
    bool fits = orw_shape_broadcast(&shape, inputs[1]->rank, inputs[1]->dims) &&
                orw_shape_broadcast(&shape, inputs[2]->rank, inputs[2]->dims);
    if (!fits) {
        return false;
    }
    orw_tensor *result = orw_new_output(call, inputs[1]->dtype, &shape);
    if (!result) {
        return false;
    }
    orw_cursor cursors[3];
    for (size_t i = 0; i < ORW_COUNT(cursors); i++) {
        orw_cursor_broadcast(&cursors[i], &shape, inputs[i]->rank, inputs[i]->dims);
    }
    for (size_t i = 0, count = orw_element_count(result); i < count; i++) {
        size_t at[] = {orw_cursor_next(&cursors[0]), orw_cursor_next(&cursors[1]), orw_cursor_next(&cursors[2])};
        size_t chosen = orw_tensor_get_int(inputs[0], at[0]) ? 1 : 2;
        orw_copy_elements(result, i, inputs[chosen], at[chosen], 1);
    }
    return true;
}

static const char *mod_misfit(const orw_node *node, const orw_schema *schema)
{
    const orw_attribute *fmod = orw_attribute_or_default(node, schema, "fmod");
    if (schema->since < 28 && orw_dtype_is_float(orw_first_dtype(node)) && fmod && !fmod->reference && fmod->i == 0) {
        return "'fmod = 1', which floats need before opset 28";
    }
    return NULL;
}

const orw_op_row orw_binary_rows[] = {
    {"Add",
     infer_arithmetic,
     {compute_binary, ORW_DO_ADD},
     .traits = ORW_COMMUTES | ORW_ELEMENTWISE,
     .on_sizes = orw_size_add,
     .numeric = ORW_CARRIES_MASK},
    {"And",
     infer_arithmetic,
     {compute_binary, ORW_DO_AND},
     .traits = ORW_COMMUTES | ORW_ELEMENTWISE,
     .on_sizes = orw_size_min},
    {"BitShift",
     infer_broadcast,
     {compute_bit_shift},
     .traits = ORW_ELEMENTWISE | ORW_READS_BITS,
     .limits = ORW_LIMITS({"direction", "LEFT, RIGHT"})},
    {"BitwiseAnd", infer_broadcast, {compute_binary, ORW_DO_AND}, .traits = ORW_COMMUTES | ORW_ELEMENTWISE},
    {"BitwiseOr", infer_broadcast, {compute_binary, ORW_DO_OR}, .traits = ORW_COMMUTES | ORW_ELEMENTWISE},
    {"BitwiseXor", infer_broadcast, {compute_binary, ORW_DO_XOR}, .traits = ORW_COMMUTES | ORW_ELEMENTWISE},
    {"Clip",
     orw_keep_shape,
     {compute_clip},
     .traits = ORW_SELECTS | ORW_USES_LIMITS,
     .demands = ORW_DEMANDS({"min", orw_demand_single, 11}, {"max", orw_demand_single, 11}),
     .numeric = ORW_CARRIES_MASK | ORW_TAKES_BOUNDS},
    {"Div",
     infer_arithmetic,
     {compute_binary, ORW_DO_DIVIDE},
     .traits = ORW_ELEMENTWISE,
     .on_sizes = orw_size_divide,
     .numeric = ORW_TAMES},
    {"Equal",
     infer_arithmetic,
     {compute_binary, ORW_DO_EQUAL},
     .traits = ORW_COMMUTES | ORW_ELEMENTWISE | ORW_SELECTS,
     .on_sizes = orw_size_equal,
     .numeric = ORW_ABSORBS_MASK},
    {"GeGLU", orw_keep_shape, .demands = ORW_DEMANDS({"B", orw_demand_same_shape})},
    {"Greater",
     infer_arithmetic,
     {compute_binary, ORW_DO_GREATER},
     .traits = ORW_ELEMENTWISE | ORW_SELECTS,
     .on_sizes = orw_size_greater},
    {"GreaterOrEqual",
     infer_arithmetic,
     {compute_binary, ORW_DO_GREATER_OR_EQUAL},
     .traits = ORW_ELEMENTWISE | ORW_SELECTS,
     .on_sizes = orw_size_at_least},
    {"Less",
     infer_arithmetic,
     {compute_binary, ORW_DO_LESS},
     .traits = ORW_ELEMENTWISE | ORW_SELECTS,
     .on_sizes = orw_size_less},
    {"LessOrEqual",
     infer_arithmetic,
     {compute_binary, ORW_DO_LESS_OR_EQUAL},
     .traits = ORW_ELEMENTWISE | ORW_SELECTS,
     .on_sizes = orw_size_at_most},
    {"Max",
     infer_arithmetic,
     {compute_variadic, ORW_DO_MAX},
     .traits = ORW_COMMUTES | ORW_ELEMENTWISE | ORW_SELECTS,
     .on_sizes = orw_size_max,
     .numeric = ORW_CARRIES_MASK},
    {"Mean",
     infer_broadcast,
     {compute_mean, ORW_DO_ADD, .accumulates = true},
     .traits = ORW_COMMUTES | ORW_ELEMENTWISE},
    {"Min",
     infer_arithmetic,
     {compute_variadic, ORW_DO_MIN},
     .traits = ORW_COMMUTES | ORW_ELEMENTWISE | ORW_SELECTS,
     .on_sizes = orw_size_min,
     .numeric = ORW_CARRIES_MASK},
    {"Mod",
     infer_arithmetic,
     {compute_modulo},
     .traits = ORW_ELEMENTWISE,
     .on_sizes = orw_size_modulo,
     .misfit = mod_misfit,
     .limits = ORW_LIMITS({"fmod", .least = 0, .most = 1}),
     .numeric = ORW_NEEDS_EXACT},
    {"Mul",
     infer_arithmetic,
     {compute_binary, ORW_DO_MULTIPLY},
     .traits = ORW_COMMUTES | ORW_ELEMENTWISE,
     .on_sizes = orw_size_multiply,
     .numeric = ORW_CARRIES_MASK},
    {"Or",
     infer_arithmetic,
     {compute_binary, ORW_DO_OR},
     .traits = ORW_COMMUTES | ORW_ELEMENTWISE,
     .on_sizes = orw_size_max},
    {"PRelu",
     orw_keep_shape,
     {compute_binary, ORW_DO_LEAK, .since = 7},
     .demands = ORW_DEMANDS({"slope", orw_demand_broadcastable, 7})},
    {"Pow", infer_broadcast, {compute_binary, ORW_DO_POWER}, .traits = ORW_ELEMENTWISE, .numeric = ORW_GROWS},
    {"StringConcat", infer_broadcast},
    {"Sub",
     infer_arithmetic,
     {compute_binary, ORW_DO_SUBTRACT},
     .traits = ORW_ELEMENTWISE,
     .on_sizes = orw_size_subtract,
     .numeric = ORW_CARRIES_MASK},
    {"Sum",
     infer_broadcast,
     {compute_variadic, ORW_DO_ADD, .accumulates = true},
     .traits = ORW_COMMUTES | ORW_ELEMENTWISE,
     .numeric = ORW_CARRIES_MASK},
    {"SwiGLU", orw_keep_shape, .demands = ORW_DEMANDS({"B", orw_demand_same_shape})},
    {"Where", infer_where, {compute_where}, .traits = ORW_ELEMENTWISE | ORW_SELECTS, .numeric = ORW_MOVES},
    {"Xor", infer_broadcast, {compute_binary, ORW_DO_XOR}, .traits = ORW_COMMUTES | ORW_ELEMENTWISE},
    {0},
};

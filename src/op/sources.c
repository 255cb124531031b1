/* Operators that make a tensor from attributes, a shape or a few numbers. */
#include "op/row.h"

#include "ir/constant.h"
#include "op/kernel/cursor.h"
#include "op/shape/engine.h"

#include <math.h>

/* What holds whatever a call passes for a reference of this type. */
static void give_any_constant(orw_site *site, orw_attribute_type type)
{
    static const struct {
        orw_dtype dtype;
        int rank;
    } tensors[ORW_ATTRIBUTE_TYPE_COUNT] = {
        [ORW_ATTRIBUTE_FLOAT] = {ORW_FLOAT, 0},   [ORW_ATTRIBUTE_FLOATS] = {ORW_FLOAT, 1},
        [ORW_ATTRIBUTE_INT] = {ORW_INT64, 0},     [ORW_ATTRIBUTE_INTS] = {ORW_INT64, 1},
        [ORW_ATTRIBUTE_STRING] = {ORW_STRING, 0}, [ORW_ATTRIBUTE_STRINGS] = {ORW_STRING, 1},
    };
    if ((size_t)type < ORW_COUNT(tensors) && tensors[type].dtype) {
        orw_give_type(site, 0, orw_type_tensor(site->arena, tensors[type].dtype, tensors[type].rank));
        site->is_uncertain = false;
    }
}

static void infer_constant(orw_site *site)
{
    if (site->node->attribute_count != 1) {
        return;
    }
    const orw_attribute *written = &site->node->attributes[0];
    const orw_attribute *given = orw_site_attribute(site, written->name, written->type);
    const orw_tensor *tensor = NULL;
    if (given) {
        tensor = orw_attribute_tensor(site->arena, given);
    }
    if (tensor) {
        orw_give_type(site, 0, orw_tensor_type(site->arena, tensor));
        if (written->reference && orw_tensor_is_small(tensor)) {
            site->results[0].facts.constant = tensor;
        } else {
            site->results[0].facts.constant = NULL;
        }
    } else if (given && given->type == ORW_ATTRIBUTE_SPARSE_TENSOR && given->tensor) {
        orw_give_type(site, 0, orw_tensor_type(site->arena, given->tensor));
    } else if (!given) {
        give_any_constant(site, written->type);
    }
}

static void infer_constant_of_shape(orw_site *site)
{
    const orw_attribute *value = orw_site_attribute(site, "value", ORW_ATTRIBUTE_TENSOR);
    const orw_tensor *fill = value ? value->tensor : NULL;
    if (!site->is_uncertain) {
        orw_give_dtype(site, 0, fill ? fill->dtype : ORW_FLOAT);
    }
    site->is_uncertain = false; /* the shape holds whatever the value */
    orw_list shape = orw_site_elements(site, 0);
    orw_give_shape(site, 0, shape);
    if (shape.count <= 1 && orw_list_is_numbers(shape)) {
        orw_element each = orw_list_at(orw_list_of_tensor(site->arena, fill), 0);
        orw_give_elements(site, orw_list_filled(site->arena, shape.count ? shape.items[0].number : 1, each));
    }
}

static void infer_shape(orw_site *site)
{
    orw_list sizes =
        orw_list_part(orw_site_shape(site, 0), orw_site_int(site, "start", 0), orw_site_int(site, "end", ORW_MAX_LIST));
    orw_give_shape(site, 0, ORW_LIST(orw_number(sizes.count)));
    orw_give_elements(site, sizes);
}

static void infer_size(orw_site *site)
{
    orw_give_shape(site, 0, (orw_list){0});
    orw_give_elements(site, ORW_LIST(orw_list_product(site->arena, orw_site_shape(site, 0))));
}

/* Unknown where rounding decides, as runtimes divide at different precisions. */
static orw_element count_of_floats(const orw_site *site)
{
    double bounds[3];
    for (size_t i = 0; i < ORW_COUNT(bounds); i++) {
        const orw_tensor *tensor = orw_site_constant(site, i);
        if (!tensor || orw_tensor_count(tensor) != 1) {
            return orw_unknown();
        }
        bounds[i] = orw_tensor_get_double(tensor, 0);
    }
    double steps = NAN;
    if (bounds[2] != 0) {
        steps = (bounds[1] - bounds[0]) / bounds[2];
    }
    bool is_close = steps != round(steps) && fabs(steps - round(steps)) < 1e-5 * (1 + fabs(steps));
    if (fabs(steps) < 0x1p24 && !is_close) {
        return orw_number(steps > 0 ? (int64_t)ceil(steps) : 0);
    }
    return orw_unknown();
}

static orw_element count_of_integers(orw_arena *arena, orw_element start, orw_element limit, orw_element delta)
{
    orw_element sign = orw_number(delta.number < 0 ? -1 : 1);
    orw_element span = orw_size_multiply(arena, orw_size_subtract(arena, limit, start), sign);
    orw_element step = orw_unknown();
    if (orw_is_number(delta)) {
        step = orw_size_multiply(arena, delta, sign);
    }
    return orw_size_divide_up(arena, orw_size_max(arena, span, orw_number(0)), step);
}

static void infer_range(orw_site *site)
{
    orw_element start = orw_list_at(orw_site_elements(site, 0), 0);
    orw_element limit = orw_list_at(orw_site_elements(site, 1), 0);
    orw_element delta = orw_list_at(orw_site_elements(site, 2), 0);
    bool is_float = orw_dtype_is_float(orw_type_dtype(site->results[0].type));
    orw_element count = is_float ? count_of_floats(site) : count_of_integers(site->arena, start, limit, delta);
    orw_give_shape(site, 0, ORW_LIST(count));
    orw_list elements = orw_list_filled(site->arena, orw_is_number(count) ? count.number : ORW_UNKNOWN, start);
    for (int i = 1; i < elements.count; i++) {
        elements.items[i] = orw_size_add(site->arena, elements.items[i - 1], delta);
    }
    orw_give_elements(site, elements);
}

static const orw_tensor *load_attribute(const orw_operands *call, const orw_attribute *attribute)
{
    const orw_tensor *tensor = orw_tensor_load(call->arena, orw_attribute_tensor(call->arena, attribute));
    if (tensor && tensor->rank <= ORW_EVAL_RANK) {
        return tensor;
    }
    return NULL;
}

static bool compute_constant(const orw_operands *call)
{
    const orw_evaluation *evaluation = call->evaluation;
    const orw_tensor *value = NULL;
    if (evaluation->attribute_count == 1) {
        value = load_attribute(call, evaluation->attributes);
    }
    if (!value) {
        return false;
    }
    orw_shape shape = orw_shape_of(value);
    return orw_output_view(call, value, &shape);
}

static bool compute_constant_of_shape(const orw_operands *call)
{
    const orw_attribute *given = orw_operand_attribute(call, "value");
    const orw_tensor *value = given ? load_attribute(call, given) : orw_tensor_scalar(call->arena, ORW_FLOAT, NULL);
    orw_shape shape;
    if (!value || orw_element_count(value) != 1 || orw_dtype_of(value->dtype)->bits % 8 != 0 ||
        !orw_shape_from_list(&shape, orw_operand_list(call, "input"))) {
        return false;
    }
    orw_tensor *result = orw_new_output(call, value->dtype, &shape);
    if (!result) {
        return false;
    }
    for (size_t i = 0, count = orw_element_count(result); i < count; i++) {
        orw_copy_elements(result, i, value, 0, 1);
    }
    return result;
}

static int64_t clamp_axis(int64_t axis, int rank)
{
    if (axis < 0) {
        return axis < -rank ? 0 : axis + rank;
    }
    return axis < rank ? axis : rank;
}

static bool compute_shape(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    int64_t start = clamp_axis(orw_operand_int(call, "start", 0), input->rank);
    int64_t end = clamp_axis(orw_operand_int(call, "end", input->rank), input->rank);
    if (start < end) {
        call->evaluation->outputs[0] =
            orw_tensor_vector(call->arena, ORW_INT64, (size_t)(end - start), input->dims + start);
    } else {
        call->evaluation->outputs[0] = orw_tensor_vector(call->arena, ORW_INT64, 0, NULL);
    }
    return true;
}

static bool compute_size(const orw_operands *call)
{
    int64_t count = orw_tensor_count(call->inputs[0]);
    call->evaluation->outputs[0] = orw_tensor_scalar(call->arena, ORW_INT64, &count);
    return true;
}

static bool compute_eye_like(const orw_operands *call)
{
    orw_shape shape = orw_shape_of(call->inputs[0]);
    int64_t dtype = orw_operand_int(call, "dtype", call->inputs[0]->dtype);
    int64_t k = orw_operand_int(call, "k", 0);
    bool fits = shape.rank == 2 && dtype > 0 && dtype < ORW_DTYPE_COUNT && orw_dtype_of((orw_dtype)dtype)->ordinary;
    if (!fits) {
        return false;
    }
    orw_tensor *result = orw_new_output(call, (orw_dtype)dtype, &shape);
    if (!result) {
        return false;
    }
    for (int64_t i = 0, count = orw_tensor_count(result); i < count; i++) {
        orw_tensor_set_int(result, (size_t)i, i % shape.dims[1] - i / shape.dims[1] == k);
    }
    return result;
}

static bool integer_range(const orw_operands *call)
{
    int64_t start = orw_tensor_get_int(call->inputs[0], 0);
    int64_t delta = orw_tensor_get_int(call->inputs[2], 0);
    int64_t span;
    if (delta == 0 || __builtin_sub_overflow(orw_tensor_get_int(call->inputs[1], 0), start, &span) ||
        span == INT64_MIN) {
        return false;
    }
    int64_t count = 0;
    if ((span < 0) == (delta < 0)) {
        count = span / delta + (span % delta != 0);
    }
    orw_tensor *result = orw_new_output(call, call->inputs[0]->dtype, &(orw_shape){1, {count}});
    for (int64_t i = 0; result && i < count; i++) {
        orw_tensor_set_int(result, (size_t)i, start + i * delta);
    }
    return result;
}

/* Runtimes count in float or in double, and multiply or add up. The result stands only if none of that matters. */
static bool real_range(const orw_operands *call)
{
    double start = orw_real_at(call->inputs[0], 0);
    double limit = orw_real_at(call->inputs[1], 0);
    double delta = orw_real_at(call->inputs[2], 0);
    bool narrow = call->inputs[0]->dtype != ORW_DOUBLE;
    double steps = ceil((limit - start) / delta);
    if (!isfinite(steps) || steps > INT32_MAX || (narrow && steps != ceil((float)(limit - start) / delta))) {
        return false;
    }
    int64_t count = steps > 0 ? (int64_t)steps : 0;
    orw_tensor *result = orw_new_output(call, call->inputs[0]->dtype, &(orw_shape){1, {count}});
    double sum = start;
    for (int64_t i = 0; result && i < count; i++) {
        double number = start + (double)i * delta;
        if (fabs(sum - number) > 1e-6 * fmax(fabs(start), fabs(limit))) {
            return false;
        }
        orw_real_put(result, (size_t)i, number);
        if (narrow) {
            sum = (float)(sum + delta);
        } else {
            sum += delta;
        }
    }
    return result;
}

static bool compute_range(const orw_operands *call)
{
    for (size_t i = 0; i < call->input_count; i++) {
        if (orw_element_count(call->inputs[i]) != 1) {
            return false;
        }
    }
    if (orw_dtype_is_float(call->inputs[0]->dtype)) {
        return real_range(call);
    }
    return integer_range(call);
}

static const char *constant_conflict(const orw_node *node, const orw_schema *schema)
{
    size_t values = 0;
    size_t references = 0;
    for (size_t i = 0; i < node->attribute_count; i++) {
        values += !node->attributes[i].reference && orw_schema_attribute(schema, node->attributes[i].name);
        references += node->attributes[i].reference != NULL;
    }
    if (values > 1 || values + references == 0) {
        return "exactly one of its value attributes";
    }
    return NULL;
}

static const char *demand_single_filler(const orw_subject *subject)
{
    const orw_attribute *filler = orw_node_attribute(subject->node, subject->formal);
    const orw_tensor *const *tensors;
    if (filler && orw_attribute_tensors(filler, &tensors) == 1 && *tensors && orw_tensor_count(*tensors) != 1) {
        return "a single value";
    }
    return NULL;
}

static const char *demand_sizes(const orw_subject *subject)
{
    if (!orw_demand_within(subject, 0, INT64_MAX)) {
        return NULL;
    }
    return "sizes that are not negative";
}

static const char *demand_not_zero(const orw_subject *subject)
{
    const orw_tensor *tensor = NULL;
    if (subject->value) {
        tensor = orw_value_constant(subject->value);
    }
    if (tensor && orw_tensor_count(tensor) == 1) {
        tensor = orw_tensor_load(subject->arena, tensor);
    } else {
        tensor = NULL;
    }
    if (tensor && orw_dtype_of(tensor->dtype)->ordinary && orw_tensor_get_double(tensor, 0) == 0) {
        return "a value other than 0";
    }
    return NULL;
}

const orw_op_row orw_sources_rows[] = {
    {"Constant", infer_constant, {compute_constant}, .conflict = constant_conflict},
    {"ConstantOfShape",
     infer_constant_of_shape,
     {compute_constant_of_shape},
     .ranks = ORW_RANKS({"input", 1, 1}),
     .demands = ORW_DEMANDS({"input", demand_sizes}, {"value", demand_single_filler}),
     .numeric = ORW_FILLS},
    {"EyeLike", orw_keep_shape, {compute_eye_like, .unread = 1}, .dtype_attribute = "dtype", .dtype_input = 'A'},
    {"Range",
     infer_range,
     {compute_range},
     .ranks = ORW_RANKS({"start", 0, 1}, {"limit", 0, 1}, {"delta", 0, 1}),
     .demands = ORW_DEMANDS({"start", orw_demand_single}, {"limit", orw_demand_single}, {"delta", orw_demand_single},
                            {"delta", demand_not_zero}),
     .numeric = ORW_NEEDS_EXACT | ORW_COUNTS},
    {"Shape", infer_shape, {compute_shape, .unread = 1}, .numeric = ORW_MOVES},
    {"Size", infer_size, {compute_size, .unread = 1}, .numeric = ORW_MOVES},
    {0},
};

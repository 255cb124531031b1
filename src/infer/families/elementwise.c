/* Operators that keep their input's shape or broadcast several, and the arithmetic that exporters do on sizes. */
#include "infer/family.h"

#include <string.h>

typedef orw_element (*operation)(orw_arena *arena, orw_element a, orw_element b);

static orw_element at_most(orw_arena *arena, orw_element a, orw_element b)
{
    orw_element difference = orw_size_subtract(arena, b, a);
    if (orw_size_is_natural(difference)) {
        return orw_number(1);
    }
    return orw_size_is_natural(orw_size_subtract(arena, orw_number(-1), difference)) ? orw_number(0) : orw_unknown();
}

static orw_element at_least(orw_arena *arena, orw_element a, orw_element b)
{
    return at_most(arena, b, a);
}

static orw_element greater(orw_arena *arena, orw_element a, orw_element b)
{
    return orw_size_subtract(arena, orw_number(1), at_most(arena, a, b));
}

static orw_element less(orw_arena *arena, orw_element a, orw_element b)
{
    return greater(arena, b, a);
}

static orw_element equal(orw_arena *arena, orw_element a, orw_element b)
{
    if (orw_size_same(a, b)) {
        return orw_number(1);
    }
    bool differs = orw_is_exactly(less(arena, a, b), 1) || orw_is_exactly(greater(arena, a, b), 1);
    return differs ? orw_number(0) : orw_unknown();
}

/* The two kinds of remainder agree where nothing is negative. */
static orw_element modulo(orw_arena *arena, orw_element a, orw_element b)
{
    orw_element whole = orw_size_multiply(arena, orw_size_divide(arena, a, b), b);
    return orw_size_is_natural(a) && orw_size_is_natural(b) ? orw_size_subtract(arena, a, whole) : orw_unknown();
}

static const struct {
    const char *name;
    operation apply;
} operations[] = {
    {"Add", orw_size_add},
    {"Sub", orw_size_subtract},
    {"Mul", orw_size_multiply},
    {"Div", orw_size_divide},
    {"Mod", modulo},
    {"Min", orw_size_min},
    {"Max", orw_size_max},
    {"And", orw_size_min},
    {"Or", orw_size_max},
    {"Equal", equal},
    {"Less", less},
    {"LessOrEqual", at_most},
    {"Greater", greater},
    {"GreaterOrEqual", at_least},
};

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
    int rank = orw_type_rank(first) < 0 ? ORW_UNKNOWN : orw_type_rank(second);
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

static void broadcast(orw_site *site)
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

static orw_element broadcast_at(orw_list list, int index)
{
    return orw_list_at(list, list.count == 1 ? 0 : index);
}

static orw_list combine(orw_arena *arena, operation apply, orw_list a, orw_list b)
{
    orw_list result = orw_list_filled(arena, a.count == 1 ? b.count : a.count, orw_unknown());
    for (int i = 0; i < result.count; i++) {
        result.items[i] = apply(arena, broadcast_at(a, i), broadcast_at(b, i));
    }
    return result;
}

static void compute(orw_site *site)
{
    broadcast(site);
    orw_list result = orw_site_elements(site, 0);
    for (size_t i = 0; result.count >= 0 && i < ORW_COUNT(operations); i++) {
        if (strcmp(operations[i].name, site->family->name) == 0) {
            for (size_t k = 1; k < site->node->input_count; k++) {
                result = combine(site->arena, operations[i].apply, result, orw_site_elements(site, k));
            }
            orw_give_elements(site, result);
        }
    }
}

static void subtract_from(orw_site *site, int64_t number)
{
    orw_keep_shape(site);
    orw_give_elements(
        site, combine(site->arena, orw_size_subtract, ORW_LIST(orw_number(number)), orw_site_elements(site, 0)));
}

static void negate(orw_site *site)
{
    subtract_from(site, 0);
}

static void invert(orw_site *site)
{
    subtract_from(site, 1);
}

static void where(orw_site *site)
{
    broadcast(site);
    orw_list condition = orw_site_elements(site, 0);
    orw_list chosen[] = {orw_site_elements(site, 2), orw_site_elements(site, 1)};
    orw_element count = orw_list_product(site->arena, orw_list_of_shape(site->arena, site->results[0].type));
    orw_list result = condition.count >= 0 && orw_is_number(count)
                          ? orw_list_filled(site->arena, count.number, orw_unknown())
                          : ORW_NO_LIST;
    for (int i = 0; i < result.count; i++) {
        orw_element choice = broadcast_at(condition, i);
        if (orw_is_number(choice) || orw_size_same(broadcast_at(chosen[0], i), broadcast_at(chosen[1], i))) {
            result.items[i] = broadcast_at(chosen[choice.number != 0], i);
        }
    }
    orw_give_elements(site, result);
}

static void cast(orw_site *site)
{
    orw_keep_shape(site);
    orw_give_elements(site, orw_site_elements(site, 0));
}

static void identity(orw_site *site)
{
    site->results[0] = orw_site_forward(site, 0);
}

/* Before opset 13 the axis only said where to flatten, and runtimes take the default of 1 on a vector. */
static void along_axis(orw_site *site)
{
    orw_site asking = *site; /* the shape holds whatever the axis */
    if (site->schema->since >= 13) {
        orw_site_main_axis(&asking, orw_type_rank(orw_site_type(site, 0)));
    }
    site->fault = asking.fault;
    orw_keep_shape(site);
}

static void quantize(orw_site *site)
{
    orw_site asking = *site; /* the shape holds whatever the element type */
    if (!orw_site_input(site, 2) && orw_site_int(&asking, "output_dtype", 0) == 0 && !asking.is_uncertain) {
        orw_give_dtype(site, 0, ORW_UINT8);
    }
    orw_keep_shape(site);
}

const orw_family orw_elementwise_families[] = {
    {"Abs", orw_keep_shape},
    {"Acos", orw_keep_shape},
    {"Acosh", orw_keep_shape},
    {"Asin", orw_keep_shape},
    {"Asinh", orw_keep_shape},
    {"Atan", orw_keep_shape},
    {"Atanh", orw_keep_shape},
    {"BitwiseNot", orw_keep_shape},
    {"Ceil", orw_keep_shape},
    {"Celu", orw_keep_shape},
    {"Clip", orw_keep_shape},
    {"Cos", orw_keep_shape},
    {"Cosh", orw_keep_shape},
    {"CumProd", orw_keep_shape},
    {"CumSum", orw_keep_shape},
    {"Elu", orw_keep_shape},
    {"Erf", orw_keep_shape},
    {"Exp", orw_keep_shape},
    {"Expm1", orw_keep_shape},
    {"Floor", orw_keep_shape},
    {"GeGLU", orw_keep_shape},
    {"Gelu", orw_keep_shape},
    {"GroupNormalization", orw_keep_shape},
    {"HardSigmoid", orw_keep_shape},
    {"HardSwish", orw_keep_shape},
    {"InstanceNormalization", orw_keep_shape},
    {"IsInf", orw_keep_shape},
    {"IsNaN", orw_keep_shape},
    {"LRN", orw_keep_shape},
    {"LeakyRelu", orw_keep_shape},
    {"Log", orw_keep_shape},
    {"Log1p", orw_keep_shape},
    {"MeanVarianceNormalization", orw_keep_shape},
    {"Mish", orw_keep_shape},
    {"PRelu", orw_keep_shape},
    {"Reciprocal", orw_keep_shape},
    {"RegexFullMatch", orw_keep_shape},
    {"Relu", orw_keep_shape},
    {"ReverseSequence", orw_keep_shape},
    {"RotaryEmbedding", orw_keep_shape},
    {"Round", orw_keep_shape},
    {"Selu", orw_keep_shape},
    {"Shrink", orw_keep_shape},
    {"Sigmoid", orw_keep_shape},
    {"Sign", orw_keep_shape},
    {"Sin", orw_keep_shape},
    {"Sinh", orw_keep_shape},
    {"Softplus", orw_keep_shape},
    {"Softsign", orw_keep_shape},
    {"Sqrt", orw_keep_shape},
    {"SwiGLU", orw_keep_shape},
    {"Swish", orw_keep_shape},
    {"Tan", orw_keep_shape},
    {"Tanh", orw_keep_shape},
    {"ThresholdedRelu", orw_keep_shape},
    {"Trilu", orw_keep_shape},
    {"Hardmax", along_axis},
    {"LogCumSumExp", along_axis},
    {"LogSoftmax", along_axis},
    {"LpNormalization", along_axis},
    {"Softmax", along_axis},
    {"BitShift", broadcast},
    {"BitwiseAnd", broadcast},
    {"BitwiseOr", broadcast},
    {"BitwiseXor", broadcast},
    {"Mean", broadcast},
    {"Pow", broadcast},
    {"StringConcat", broadcast},
    {"Sum", broadcast},
    {"Xor", broadcast},
    {"Add", compute},
    {"And", compute},
    {"Div", compute},
    {"Equal", compute},
    {"Greater", compute},
    {"GreaterOrEqual", compute},
    {"Less", compute},
    {"LessOrEqual", compute},
    {"Max", compute},
    {"Min", compute},
    {"Mod", compute},
    {"Mul", compute},
    {"Or", compute},
    {"Sub", compute},
    {"Neg", negate},
    {"Not", invert},
    {"Where", where},
    {"Identity", identity},
    {"Cast", cast, .dtype_attribute = "to"},
    {"CastLike", cast},
    {"BitCast", orw_keep_shape, .dtype_attribute = "to"},
    {"QuantizeLinear", quantize, .dtype_attribute = "output_dtype"},
    {"DequantizeLinear", orw_keep_shape, .dtype_attribute = "output_dtype", .dtype_input = 'B'},
    {"DynamicQuantizeLinear", .pattern = "A;;"},
    {"Dropout", .pattern = "A; A"},
    {0},
};

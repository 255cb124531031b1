/* Operators that map each element by itself. */
#include "op/row.h"

#include "op/kernel/cursor.h"
#include "op/kernel/scalar.h"

#include <math.h>

static void subtract_from(orw_site *site, int64_t number)
{
    orw_keep_shape(site);
    orw_give_elements(site, orw_list_combine(site->arena, orw_size_subtract, ORW_LIST(orw_number(number)),
                                             orw_site_elements(site, 0)));
}

static void infer_negate(orw_site *site)
{
    subtract_from(site, 0);
}

static void infer_invert(orw_site *site)
{
    subtract_from(site, 1);
}

enum function {
    PLAIN, /* the row's function, which has no attributes and takes only floats */
    RELU,
    ABS,
    NEG,
    SIGN,
    NOT,
    BITWISE_NOT,
    CELU,
    ELU,
    GELU,
    HARD_SIGMOID,
    LEAKY_RELU,
    SELU,
    SWISH,
    THRESHOLDED_RELU,
    IS_INF,
    IS_NAN
};

typedef struct coefficients {
    double (*plain)(double);
    double alpha, beta, gamma;
    bool by_tanh, detects_negative, detects_positive;
} coefficients;

static double unit_clamp(double x)
{
    return orw_combine_reals(ORW_DO_MIN, orw_combine_reals(ORW_DO_MAX, x, 0), 1);
}

static double hard_swish(double x)
{
    return x * unit_clamp(x / 6 + 0.5);
}

static double softplus(double x)
{
    if (x > 0) {
        return x + log1p(exp(-x));
    }
    return log1p(exp(x));
}

static double mish(double x)
{
    return x * tanh(softplus(x));
}

static double reciprocal(double x)
{
    return 1 / x;
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static double softsign(double x)
{
    return x / (1 + fabs(x));
}

static double gelu(double x, bool by_tanh)
{
    return x / 2 * (1 + (by_tanh ? tanh(sqrt(M_2_PI) * (x + 0.044715 * x * x * x)) : erf(x * M_SQRT1_2)));
}

static double of_real(enum function function, const coefficients *with, double x)
{
    switch (function) {
    case RELU:
        return x < 0 ? 0 : x;
    case ABS:
        return fabs(x);
    case NEG:
        return -x;
    case SIGN:
        if (isnan(x)) {
            return x;
        }
        return (x > 0) - (x < 0);
    case CELU:
        if (x < 0) {
            return with->alpha * expm1(x / with->alpha);
        }
        return x;
    case ELU:
        if (x < 0) {
            return with->alpha * expm1(x);
        }
        return x;
    case GELU:
        return gelu(x, with->by_tanh);
    case HARD_SIGMOID:
        return unit_clamp(with->alpha * x + with->beta);
    case LEAKY_RELU:
        return x < 0 ? with->alpha * x : x;
    case SELU:
        return with->gamma * (x < 0 ? with->alpha * expm1(x) : x);
    case SWISH:
        return x * sigmoid(with->alpha * x);
    case THRESHOLDED_RELU:
        return x > with->alpha ? x : 0;
    case IS_INF:
        return isinf(x) && (x < 0 ? with->detects_negative : with->detects_positive);
    case IS_NAN:
        return isnan(x) != 0;
    default:
        return with->plain(x);
    }
}

static int64_t of_integer(enum function function, bool negative, int64_t x)
{
    int64_t negated = (int64_t)(0 - (uint64_t)x);
    switch (function) {
    case RELU:
        return negative ? 0 : x;
    case ABS:
        return negative ? negated : x;
    case NEG:
        return negated;
    case SIGN:
        return negative ? -1 : x != 0;
    case NOT:
        return !x;
    default:
        return ~x;
    }
}

static void map_reals(const orw_operands *call, orw_tensor *result)
{
    coefficients with = {
        .plain = call->kernel->function,
        .alpha = orw_operand_float(call, "alpha", 0),
        .beta = orw_operand_float(call, "beta", 0),
        .gamma = orw_operand_float(call, "gamma", 0),
        .by_tanh = orw_operand_says(call, "approximate", "tanh"),
        .detects_negative = orw_operand_int(call, "detect_negative", 0),
        .detects_positive = orw_operand_int(call, "detect_positive", 0),
    };
    for (size_t i = 0, count = orw_element_count(result); i < count; i++) {
        orw_real_put(result, i, of_real((enum function)call->kernel->variant, &with, orw_real_at(call->inputs[0], i)));
    }
}

static bool compute_unary(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    orw_shape shape = orw_shape_of(input);
    orw_tensor *result = orw_new_output(call, call->kernel->variant >= IS_INF ? ORW_BOOL : input->dtype, &shape);
    if (!result || !orw_dtype_of(input->dtype)->ordinary) {
        return false;
    }
    if (orw_dtype_is_float(input->dtype)) {
        map_reals(call, result);
        return true;
    }
    for (size_t i = 0, count = orw_element_count(result); i < count; i++) {
        int64_t x = orw_tensor_get_int(input, i);
        orw_tensor_set_int(result, i,
                           of_integer((enum function)call->kernel->variant, x < 0 && input->dtype != ORW_UINT64, x));
    }
    return call->kernel->variant != PLAIN; /* Erf once took integers, without saying how it rounds */
}

const orw_op_row orw_unary_rows[] = {
    {"Abs", orw_keep_shape, {compute_unary, ABS}},
    {"Acos", orw_keep_shape, {compute_unary, .function = acos}},
    {"Acosh", orw_keep_shape, {compute_unary, .function = acosh}},
    {"Asin", orw_keep_shape, {compute_unary, .function = asin}},
    {"Asinh", orw_keep_shape, {compute_unary, .function = asinh}},
    {"Atan", orw_keep_shape, {compute_unary, .function = atan}, .numeric = ORW_TAMES},
    {"Atanh", orw_keep_shape, {compute_unary, .function = atanh}},
    {"BitwiseNot", orw_keep_shape, {compute_unary, BITWISE_NOT}},
    {"Ceil", orw_keep_shape, {compute_unary, .function = ceil}, .numeric = ORW_NEEDS_EXACT},
    {"Celu", orw_keep_shape, {compute_unary, CELU}},
    {"Cos", orw_keep_shape, {compute_unary, .function = cos}, .numeric = ORW_TAMES | ORW_NEEDS_EXACT},
    {"Cosh", orw_keep_shape, {compute_unary, .function = cosh}, .numeric = ORW_GROWS},
    {"Elu", orw_keep_shape, {compute_unary, ELU}},
    {"Erf", orw_keep_shape, {compute_unary, .function = erf}, .numeric = ORW_TAMES},
    {"Exp", orw_keep_shape, {compute_unary, .function = exp}, .numeric = ORW_GROWS},
    {"Expm1", orw_keep_shape, {compute_unary, .function = expm1}},
    {"Floor", orw_keep_shape, {compute_unary, .function = floor}, .numeric = ORW_NEEDS_EXACT},
    {"Gelu", orw_keep_shape, {compute_unary, GELU}, .limits = ORW_LIMITS({"approximate", "none, tanh"})},
    {"HardSigmoid", orw_keep_shape, {compute_unary, HARD_SIGMOID}, .numeric = ORW_TAMES},
    {"HardSwish", orw_keep_shape, {compute_unary, .function = hard_swish}},
    {"IsInf", orw_keep_shape, {compute_unary, IS_INF}},
    {"IsNaN", orw_keep_shape, {compute_unary, IS_NAN}},
    {"LeakyRelu", orw_keep_shape, {compute_unary, LEAKY_RELU}},
    {"Log", orw_keep_shape, {compute_unary, .function = log}, .numeric = ORW_TAMES},
    {"Log1p", orw_keep_shape, {compute_unary, .function = log1p}},
    {"Mish", orw_keep_shape, {compute_unary, .function = mish}},
    {"Neg", infer_negate, {compute_unary, NEG}},
    {"Not", infer_invert, {compute_unary, NOT}},
    {"Reciprocal", orw_keep_shape, {compute_unary, .function = reciprocal}, .numeric = ORW_TAMES},
    {"Relu", orw_keep_shape, {compute_unary, RELU}, .traits = ORW_SELECTS},
    {"Round", orw_keep_shape, {compute_unary, .function = nearbyint}, .numeric = ORW_NEEDS_EXACT},
    {"Selu", orw_keep_shape, {compute_unary, SELU}},
    {"Shrink", orw_keep_shape},
    {"Sigmoid", orw_keep_shape, {compute_unary, .function = sigmoid}, .numeric = ORW_TAMES},
    {"Sign", orw_keep_shape, {compute_unary, SIGN}, .traits = ORW_SELECTS, .numeric = ORW_TAMES},
    {"Sin", orw_keep_shape, {compute_unary, .function = sin}, .numeric = ORW_TAMES | ORW_NEEDS_EXACT},
    {"Sinh", orw_keep_shape, {compute_unary, .function = sinh}, .numeric = ORW_GROWS},
    {"Softplus", orw_keep_shape, {compute_unary, .function = softplus}},
    {"Softsign", orw_keep_shape, {compute_unary, .function = softsign}, .numeric = ORW_TAMES},
    {"Sqrt", orw_keep_shape, {compute_unary, .function = sqrt}, .numeric = ORW_TAMES},
    {"Swish", orw_keep_shape, {compute_unary, SWISH}},
    {"Tan", orw_keep_shape, {compute_unary, .function = tan}, .numeric = ORW_NEEDS_EXACT},
    {"Tanh", orw_keep_shape, {compute_unary, .function = tanh}, .numeric = ORW_TAMES},
    {"ThresholdedRelu", orw_keep_shape, {compute_unary, THRESHOLDED_RELU}, .traits = ORW_RUNS_EARLY},
    {0},
};

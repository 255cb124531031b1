/* Kernels that map each element by itself. */
#include "eval/cursor.h"
#include "eval/scalar.h"

#include <math.h>

/* Those before RELU have no attributes and take only floats. */
enum function {
    ACOS,
    ACOSH,
    ASIN,
    ASINH,
    ATAN,
    ATANH,
    CEIL,
    COS,
    COSH,
    ERF,
    EXP,
    EXPM1,
    FLOOR,
    HARD_SWISH,
    LOG,
    LOG1P,
    MISH,
    RECIPROCAL,
    ROUND,
    SIGMOID,
    SIN,
    SINH,
    SOFTPLUS,
    SOFTSIGN,
    SQRT,
    TAN,
    TANH,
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

typedef struct settings {
    double alpha, beta, gamma;
    bool by_tanh, detects_negative, detects_positive;
} settings;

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
    return x > 0 ? x + log1p(exp(-x)) : log1p(exp(x));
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

static double (*const plain[RELU])(double) = {
    [ACOS] = acos,         [ACOSH] = acosh,
    [ASIN] = asin,         [ASINH] = asinh,
    [ATAN] = atan,         [ATANH] = atanh,
    [CEIL] = ceil,         [COS] = cos,
    [COSH] = cosh,         [ERF] = erf,
    [EXP] = exp,           [EXPM1] = expm1,
    [FLOOR] = floor,       [HARD_SWISH] = hard_swish,
    [LOG] = log,           [LOG1P] = log1p,
    [MISH] = mish,         [RECIPROCAL] = reciprocal,
    [ROUND] = nearbyint,   [SIGMOID] = sigmoid,
    [SIN] = sin,           [SINH] = sinh,
    [SOFTPLUS] = softplus, [SOFTSIGN] = softsign,
    [SQRT] = sqrt,         [TAN] = tan,
    [TANH] = tanh,
};

static double of_real(enum function function, const settings *with, double x)
{
    switch (function) {
    case RELU:
        return x < 0 ? 0 : x;
    case ABS:
        return fabs(x);
    case NEG:
        return -x;
    case SIGN:
        return isnan(x) ? x : (x > 0) - (x < 0);
    case CELU:
        return x < 0 ? with->alpha * expm1(x / with->alpha) : x;
    case ELU:
        return x < 0 ? with->alpha * expm1(x) : x;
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
        return plain[function](x);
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
    settings with = {
        .alpha = orw_operand_float(call, "alpha", 0),
        .beta = orw_operand_float(call, "beta", 0),
        .gamma = orw_operand_float(call, "gamma", 0),
        .by_tanh = orw_operand_says(call, "approximate", "tanh"),
        .detects_negative = orw_operand_int(call, "detect_negative", 0),
        .detects_positive = orw_operand_int(call, "detect_positive", 0),
    };
    for (size_t i = 0, count = orw_element_count(result); i < count; i++) {
        orw_real_put(result, i, of_real((enum function)call->variant, &with, orw_real_at(call->inputs[0], i)));
    }
}

static bool unary(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    orw_shape shape = orw_shape_of(input);
    orw_tensor *result = orw_new_output(call, call->variant >= IS_INF ? ORW_BOOL : input->dtype, &shape);
    if (!result || !orw_dtype_of(input->dtype)->ordinary) {
        return false;
    }
    if (orw_dtype_is_float(input->dtype)) {
        map_reals(call, result);
        return true;
    }
    for (size_t i = 0, count = orw_element_count(result); i < count; i++) {
        int64_t x = orw_tensor_get_int(input, i);
        orw_tensor_set_int(result, i, of_integer((enum function)call->variant, x < 0 && input->dtype != ORW_UINT64, x));
    }
    return call->variant >= RELU; /* Erf once took integers, without saying how it rounds */
}

const orw_kernel orw_unary_kernels[] = {
    {"Abs", unary, ABS},
    {"Acos", unary, ACOS},
    {"Acosh", unary, ACOSH},
    {"Asin", unary, ASIN},
    {"Asinh", unary, ASINH},
    {"Atan", unary, ATAN},
    {"Atanh", unary, ATANH},
    {"BitwiseNot", unary, BITWISE_NOT},
    {"Ceil", unary, CEIL},
    {"Celu", unary, CELU},
    {"Cos", unary, COS},
    {"Cosh", unary, COSH},
    {"Elu", unary, ELU},
    {"Erf", unary, ERF},
    {"Exp", unary, EXP},
    {"Expm1", unary, EXPM1},
    {"Floor", unary, FLOOR},
    {"Gelu", unary, GELU},
    {"HardSigmoid", unary, HARD_SIGMOID},
    {"HardSwish", unary, HARD_SWISH},
    {"IsInf", unary, IS_INF},
    {"IsNaN", unary, IS_NAN},
    {"LeakyRelu", unary, LEAKY_RELU},
    {"Log", unary, LOG},
    {"Log1p", unary, LOG1P},
    {"Mish", unary, MISH},
    {"Neg", unary, NEG},
    {"Not", unary, NOT},
    {"Reciprocal", unary, RECIPROCAL},
    {"Relu", unary, RELU},
    {"Round", unary, ROUND},
    {"Selu", unary, SELU},
    {"Sigmoid", unary, SIGMOID},
    {"Sign", unary, SIGN},
    {"Sin", unary, SIN},
    {"Sinh", unary, SINH},
    {"Softplus", unary, SOFTPLUS},
    {"Softsign", unary, SOFTSIGN},
    {"Sqrt", unary, SQRT},
    {"Swish", unary, SWISH},
    {"Tan", unary, TAN},
    {"Tanh", unary, TANH},
    {"ThresholdedRelu", unary, THRESHOLDED_RELU},
    {0},
};

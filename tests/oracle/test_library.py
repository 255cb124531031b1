"""The rule library on the inputs that its examples do not reach: extreme, empty, masked and of unknown size."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from harness import assert_arrays_match, assert_same_results, census, cli, model_of, rewrite, run, sample_inputs
from onnx.reference import ReferenceEvaluator

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

SIZES = [0, 1e-30, 1e-8, 1e-3, 0.5, 1, 2.5, 7, 20, 89, 200, 1e4, 1e15, 3e38]
FINITE = np.array([*SIZES, *(-size for size in SIZES)], np.float32)
EXTREME = np.array([*FINITE, np.inf, -np.inf, np.nan], np.float32)


def applied(model, rule):
    after = rewrite(model, "apply", "-r", rule)
    assert census(after) != census(model)
    return after


def lowered(model, opset=13):
    return rewrite(model, "convert", "--opset", opset)


def softplus(x):
    return np.logaddexp(x, 0)


def sigmoid(x):
    return np.exp(-softplus(-x))


def elu(x, alpha=1):
    return np.where(x > 0, x, alpha * np.expm1(x))


def leaky(x):
    return np.where(x < 0, x / 4, x)


CURVES = [
    ("open-gelu", 'Gelu<approximate = "tanh">(X)', lambda x: x * sigmoid(1.5957691216 * (x + 0.044715 * x**3))),
    ("open-mish", "Mish(X)", lambda x: x * np.tanh(softplus(x))),
    ("mish-to-sigmoid", "Mish(X)", lambda x: x * np.tanh(softplus(x))),
    ("open-swish", "Swish(X)", lambda x: x * sigmoid(x)),
    ("open-hard-swish", "HardSwish(X)", lambda x: x * np.clip(x / 6 + 0.5, 0, 1)),
    ("relu-to-max", "Relu(X)", lambda x: np.maximum(x, 0)),
    ("relu-to-clip", "Relu(X)", lambda x: np.maximum(x, 0)),
    ("relu-to-where", "Relu(X)", lambda x: np.maximum(x, 0)),
    ("leaky-relu-to-relu", "LeakyRelu<alpha = 0.25>(X)", leaky),
    ("leaky-relu-to-max", "LeakyRelu<alpha = 0.25>(X)", leaky),
    ("elu-to-exp", "Elu<alpha = 2.0>(X)", lambda x: elu(x, 2)),
    ("celu-to-elu", "Celu<alpha = 2.0>(X)", lambda x: 2 * elu(x / 2)),
    ("hard-sigmoid-to-clip", "HardSigmoid(X)", lambda x: np.clip(x / 5 + 0.5, 0, 1)),
    ("softplus-to-log", "Softplus(X)", softplus),
    ("sigmoid-to-exp", "Sigmoid(X)", sigmoid),
    ("sigmoid-to-tanh", "Sigmoid(X)", sigmoid),
    ("tanh-to-sigmoid", "Tanh(X)", np.tanh),
    ("abs-to-max", "Abs(X)", np.abs),
    ("abs-to-relu", "Abs(X)", np.abs),
    ("ceil-to-floor", "Ceil(X)", np.ceil),
]


@pytest.mark.parametrize(("rule", "call", "curve"), CURVES, ids=[row[0] for row in CURVES])
def test_curves_hold_at_the_extremes(rule, call, curve):
    after = applied(model_of(f"(float[N] X) => (float[N] Y) {{ Y = {call} }}", 24), rule)
    assert_arrays_match(run(after, {"X": EXTREME}), [curve(EXTREME.astype(float)).astype(np.float32)], 1e-6)


@pytest.mark.parametrize(("op", "curve"), [("Log1p", np.log1p), ("Expm1", np.expm1)])
def test_small_results_keep_their_digits(op, curve):
    after = lowered(model_of(f"(float[N] X) => (float[N] Y) {{ Y = {op}(X) }}", 29))
    np.testing.assert_allclose(run(after, {"X": EXTREME})[0], curve(EXTREME), rtol=1e-6)


PAIRS = [
    ("less-or-equal-to-less", "LessOrEqual(A, B)", "bool", np.less_equal),
    ("greater-or-equal-to-greater", "GreaterOrEqual(A, B)", "bool", np.greater_equal),
    ("equal-to-order", "Equal(A, B)", "bool", np.equal),
    ("max-to-where", "Max(A, B)", "float", np.maximum),
    ("min-to-where", "Min(A, B)", "float", np.minimum),
    ("max-to-min", "Max(A, B)", "float", np.maximum),
    ("sub-to-add", "Sub(A, B)", "float", np.subtract),
]


@pytest.mark.parametrize(("rule", "call", "result", "function"), PAIRS, ids=[row[0] for row in PAIRS])
def test_every_pair_of_extremes(rule, call, result, function):
    after = applied(model_of(f"(float[N,1] A, float[N] B) => ({result}[N,N] Y) {{ Y = {call} }}"), rule)
    assert_arrays_match(run(after, {"A": EXTREME[:, None], "B": EXTREME}), [function(EXTREME[:, None], EXTREME)], 0)


def test_float_mod_is_exact_near_multiples():
    after = applied(
        model_of("(float[N] A, float[N] B) => (float[N] Y) { Y = Mod<fmod = 1>(A, B) }"), "float-mod-to-floor"
    )
    a, b = np.array([[1, -0.3, 1e6, 5, np.inf, 3, np.nan], [0.1, 0.1, -0.7, np.inf, 2, 0, 1]], np.float32)
    np.testing.assert_array_equal(run(after, {"A": a, "B": b})[0], np.fmod(a, b))


ROWS = np.array([[1e4, 1e4 - 1, -1e4], [-1e4, -1e4, -np.inf], [0, 0, 0], [3e38, 0, 1]], np.float32)
ODD_ROWS = np.array([*ROWS, [-np.inf] * 3, [np.inf, np.inf, 1], [1, np.nan, 2]], np.float32)


def log_softmax(rows):
    shifted = rows - rows.max(1, keepdims=True)
    return shifted - np.logaddexp.reduce(shifted, 1, keepdims=True)


@pytest.mark.parametrize(
    ("op", "rule", "expected"),
    [("Softmax", "softmax-to-exp", np.exp(log_softmax(ROWS))), ("LogSoftmax", "log-softmax-to-exp", log_softmax(ROWS))],
)
def test_softmax_of_large_logits(op, rule, expected):
    after = applied(model_of(f"(float[N,3] X) => (float[N,3] Y) {{ Y = {op}(X) }}"), rule)
    assert_arrays_match(run(after, {"X": ROWS}), [expected])


def test_sums_of_exponentials_keep_infinities():
    totals = np.logaddexp.accumulate(ODD_ROWS, 1)
    running = model_of("(float[N,3] X) => (float[N,3] Y) { Y = LogCumSumExp<axis = 1>(X) }", 29)
    assert_arrays_match(run(lowered(running), {"X": ODD_ROWS}), [totals])
    whole = model_of("(float[N,3] X) => (float[N] Y) { Y = ReduceLogSumExp<axes = [1], keepdims = 0>(X) }", 17)
    for rule in ["reduce-log-sum-exp-to-sum", "reduce-log-sum-exp-to-clip"]:
        assert_arrays_match(run(applied(whole, rule), {"X": ODD_ROWS}), [totals[:, -1]])


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (2, 3)])
def test_running_products_of_any_size(shape):
    model = model_of("(float[N,M] X) => (float[N,M] Y) <int64 A = {1}> { Y = CumProd<reverse = 1>(X, A) }", 26)
    x = np.arange(np.prod(shape), dtype=np.float32).reshape(shape)
    assert_arrays_match(run(lowered(model), {"X": x}), [np.cumprod(x[:, ::-1], 1)[:, ::-1]])


def standardised(x):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)


NORMS = [
    ("LayerNormalization(X, G, B)", standardised),
    ("InstanceNormalization(X, G, B)", standardised),
    ("GroupNormalization<num_groups = 4>(X, G, B)", standardised),
    ("RMSNormalization(X, G)", lambda x: x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5)),
    ("LpNormalization(X)", lambda x: np.nan_to_num(x / np.linalg.norm(x, axis=-1, keepdims=True))),
]


@pytest.mark.parametrize(("name", "dtype"), [("float16", np.float16), ("float", np.float32), ("double", np.float64)])
@pytest.mark.parametrize(("call", "norm"), NORMS, ids=[row[0].split("Norm")[0] for row in NORMS])
def test_normalisations_of_large_offset_and_zero_rows(call, norm, name, dtype):
    text = f"({name}[N,4,4] X, {name}[4] G, {name}[4] B) => ({name}[N,4,4] Y) {{ Y = {call} }}"
    x = np.array([[[6e4, -6e4, 3e4, 1], [2048, 2050, 2046, 2052], [0, 0, 0, 0], [1e-4, 0, -2e-4, 0]]], dtype)
    results = run(applied(model_of(text, 23), "decompose"), {"X": x, "G": np.ones(4, dtype), "B": np.zeros(4, dtype)})
    assert_arrays_match(results, [norm(x.astype(float)).astype(dtype)], 1e-9)


@pytest.mark.parametrize("opset", [11, 17])
@pytest.mark.parametrize("cache", ["", ", P, P", ", , , L"])
@pytest.mark.parametrize("mask", ["bool", "float"])
@pytest.mark.parametrize("settings", ["softcap = 1.5", "is_causal = 1", "left_window_size = 1, right_window_size = 1"])
def test_attention_of_unknown_sizes_with_blind_rows(settings, mask, cache, opset):
    inputs = f"float[B,H,S,D] Q, float[B,G,T,D] K, {mask}[S,U] M, float[B,G,V,D] P, int64[B] L"
    model = model_of(f"({inputs}) => (float[B,H,S,D] Y) {{ Y = Attention<{settings}>(Q, K, K, M{cache}) }}", 25)
    random = np.random.default_rng(0)
    shapes = {"Q": (2, 4, 3, 8), "K": (2, 2, 4, 8), "P": (2, 2, 1, 8)}
    feeds = {name: random.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    allowed = np.array([[1, 0, 1, 1], [0, 0, 0, 0], [0, 1, 1, 1]], bool)
    feeds |= {"M": allowed if mask == "bool" else np.where(allowed, 0.5, -np.inf).astype(np.float32)}
    feeds |= {"L": np.array([2, 4])}
    results = run(lowered(model, opset), feeds)
    assert_arrays_match(results, ReferenceEvaluator(model).run(None, feeds))
    assert not results[0][:, :, 1].any()


@pytest.mark.parametrize(
    ("opset", "command", "expected"),
    [(23, "apply -r decompose", 2), (23, "convert --opset 17", 2), (24, "convert --opset 23", 1)],
)
def test_a_mask_of_one_column_is_broadcast_at_23_and_padded_later(opset, command, expected):
    inputs = "float[1,1,1,1] Q, float[1,1,T,1] K, bool[1,U] M"
    model = model_of(f"({inputs}) => (float[1,1,1,1] Y) {{ Y = Attention(Q, K, K, M) }}", opset)
    feeds = {"Q": np.zeros((1, 1, 1, 1), np.float32), "K": np.float32([[[[1], [3]]]]), "M": np.array([[True]])}
    assert run(rewrite(model, *command.split()), feeds)[0].item() == expected


def test_attention_in_float16_does_not_overflow():
    model = model_of("(float16[1,1,2,4] Q) => (float16[1,1,2,4] Y) { Y = Attention(Q, Q, Q) }", 23)
    q = np.array([[[[900] * 4, [-900] * 4]]], np.float16)
    assert_arrays_match(run(lowered(model), {"Q": q}), [q])


@pytest.mark.parametrize("aligned", [0, 1])
@pytest.mark.parametrize("padding", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_grid_sample_inside_and_far_outside(mode, padding, aligned):
    call = f'GridSample<mode = "{mode}", padding_mode = "{padding}", align_corners = {aligned}>(X, G)'
    model = model_of(f"(float[N,C,H,W] X, float[N,A,B,2] G) => (float[N,C,A,B] Y) {{ Y = {call} }}", 22)
    places = [-7.3, -1.5, -1.1, -1, -0.5, 0, 0.3, 1, 1.05, 2, 4.4]
    grid = np.array(list(itertools.product(places, places)), np.float32).reshape(1, 11, 11, 2)
    image = np.random.default_rng(0).normal(size=(2, 2, 4, 5)).astype(np.float32)
    assert_same_results(model, lowered(model, 11), {"X": image, "G": np.concatenate([grid, -grid])}, 1e-4)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "uint32", "int64", "uint64"])
def test_bitwise_operators_on_every_bit(dtype):
    outputs = ", ".join(f"{dtype}[N] {name}" for name in "PQRS")
    nodes = "P = BitwiseAnd(A, B)  Q = BitwiseOr(A, B)  R = BitwiseXor(A, B)  S = BitwiseNot(A)"
    after = lowered(model_of(f"({dtype}[N] A, {dtype}[N] B) => ({outputs}) {{ {nodes} }}"))
    limits = np.iinfo(dtype)
    a, b = np.random.default_rng(0).integers(limits.min, limits.max, (2, 40), dtype, endpoint=True)
    a[:2] = limits.min, limits.max
    assert_arrays_match(run(after, {"A": a, "B": b}), [a & b, a | b, a ^ b, ~a])


@pytest.mark.parametrize(
    ("rule", "call", "output"),
    [
        ("flatten-to-reshape", "Flatten<axis = 2>(X)", "[A,B]"),
        ("unsqueeze-to-reshape", "Unsqueeze(X, Axes)", "[1,N,M,4]"),
        ("matmul-to-gemm", "MatMul(X, W)", "[N,M,2]"),
    ],
)
def test_reshapes_keep_an_empty_axis(rule, call, output):
    text = f"(float[N,M,4] X, float[4,2] W) => (float{output} Y) <int64[1] Axes = {{0}}> {{ Y = {call} }}"
    feeds = {"X": np.zeros((3, 0, 4), np.float32), "W": np.ones((4, 2), np.float32)}
    assert_same_results(model_of(text), applied(model_of(text), rule), feeds)


BLOCK = """(float[B,S,8] X, float[8] G, float[8,8] W) => (float[B,S,8] Y) {
    N = LayerNormalization(X, G, G)
    A = Attention<q_num_heads = 2, kv_num_heads = 2, is_causal = 1>(N, N, N)
    R = RMSNormalization(A, G)
    P = MatMul(R, W)
    E = Gelu(P)
    M = Mish(E)
    H = HardSwish(M)
    U = Relu(H)
    Y = Sub(U, X)
}"""


def test_decompose_settles_and_keeps_primitives():
    before = model_of(BLOCK, 23)
    once = rewrite(before, "apply", "-r", "decompose")
    assert set(census(before)) & set(census(once)) == {"MatMul", "Relu", "Sub"}
    assert rewrite(once, "apply", "-r", "decompose") == once
    assert_same_results(before, once, tolerance=1e-4)


def test_rules_chain_down_to_a_small_target():
    denied = "Gelu, Mish, Softplus, Tanh, Sigmoid, Softmax, HardSwish, HardSigmoid, Clip, Relu, Sub, Neg, Pow, Abs"
    Path("target.yaml").write_text(f"require: {{opset: 13, deny: [{denied}, ReduceMean, Unsqueeze]}}")
    before = model_of(BLOCK, 23)
    after = rewrite(before, "convert", "--target", "target.yaml")
    assert not set(census(after)) & {*denied.split(", "), "ReduceMean", "Unsqueeze"}
    assert_same_results(before, after, sample_inputs(before), 1e-4)


def fitted(model, require):
    Path("target.yaml").write_text(f"require: {require}")
    after = rewrite(model, "convert", "--target", "target.yaml")
    cli("check", "--target", "target.yaml", "result.onnx")
    return after


ABOVE_MINUS_INFINITY = EXTREME[~np.isneginf(EXTREME)]
SMALL_TARGETS = [
    ("Softplus(X)", "Exp Log Add Relu Abs Neg", softplus, EXTREME),
    ("Mish(X)", "Exp Log Add Relu Abs Neg Mul Tanh", lambda x: x * np.tanh(softplus(x)), EXTREME),
    ("Mish(X)", "Exp Add Mul Div", lambda x: x * np.tanh(softplus(x)), EXTREME),
    ("Sigmoid(X)", "Exp Add Neg Reciprocal", sigmoid, EXTREME),
    ("Relu(X)", "Abs Add Mul", lambda x: np.maximum(x, 0), ABOVE_MINUS_INFINITY),
    ("Relu(X)", "Greater Cast Mul", lambda x: np.maximum(x, 0), ABOVE_MINUS_INFINITY),
    ("Relu(X)", "PRelu", lambda x: np.maximum(x, 0), ABOVE_MINUS_INFINITY),
    ("Clip(X, Minus, One)", "Relu Add Neg", lambda x: np.clip(x, -1, 1), EXTREME),
    ("Clip(X, Zero, Twenty)", "Relu Add Mul", lambda x: np.clip(x, 0, 20), EXTREME),
    ("Max(X, Minus)", "Clip", lambda x: np.maximum(x, -1), EXTREME),
    ("Min(X, Twenty)", "Clip", lambda x: np.minimum(x, 20), EXTREME),
    ("Max(X, Minus)", "Relu Add", lambda x: np.maximum(x, -1), EXTREME),
    ("Min(X, Twenty)", "Relu Sub", lambda x: np.minimum(x, 20), EXTREME),
    ("Identity(X)", "Add", np.positive, EXTREME),
    ("Identity(X)", "Reshape", np.positive, EXTREME),
    ("Dropout(X)", "Mul", np.positive, EXTREME),
    ("Pow(X, Zero)", "Shape Expand", np.ones_like, EXTREME),
    ("Pow(X, Twenty)", "Mul", lambda x: x**20, EXTREME),
    ("Pow(Twenty, X)", "Mul Exp", lambda x: 20**x, EXTREME),
]


@pytest.mark.parametrize(("call", "ops", "curve", "x"), SMALL_TARGETS, ids=[" ".join(row[:2]) for row in SMALL_TARGETS])
def test_curves_fit_a_few_operators(call, ops, curve, x):
    constants = "float Minus = {-1}, float Zero = {0}, float One = {1}, float Twenty = {20}"
    after = fitted(model_of(f"(float[N] X) => (float[N] Y) <{constants}> {{ Y = {call} }}"), {"ops": ops.split()})
    assert_arrays_match(run(after, {"X": x}), [curve(x.astype(float)).astype(np.float32)])


def test_softplus_keeps_the_digits_of_small_results():
    x = np.linspace(-40, 2, 2000, dtype=np.float32)
    after = applied(model_of("(float[N] X) => (float[N] Y) { Y = Softplus(X) }"), "softplus-to-log")
    np.testing.assert_allclose(run(after, {"X": x})[0], softplus(x.astype(float)), rtol=1e-6)


def test_nodes_that_do_nothing_go_if_the_target_lacks_them():
    before = model_of("(float[4] X) => (float[4] Y) { A = Dropout(X) B = Identity(A) C = Add(B, B) Y = Identity(C) }")
    after = fitted(before, {"ops": ["Add"]})
    assert census(after) == {"Add": 1}
    assert_same_results(before, after)


@pytest.mark.parametrize("power", [-32, -11, *range(1, 33)])
def test_whole_powers(power):
    before = model_of(f"(float[8] X) => (float[8] Y) <float E = {{{power}}}> {{ Y = Pow(X, E) }}")
    assert_same_results(before, applied(before, "pow-to-mul"))


@pytest.mark.parametrize(
    ("mode", "sizes", "require"),
    [
        *[(mode, "N,C,H,W", {"deny": ["Pad"]}) for mode in ["reflect", "edge", "wrap", "constant"]],
        *[(mode, "2,3,4,5", {"ops": ["Gather"]}) for mode in ["reflect", "edge", "wrap"]],
        *[(mode, "2,3,4,5", {"ops": ["Slice", "Concat"]}) for mode in ["reflect", "edge", "constant"]],
    ],
)
@pytest.mark.parametrize("inputs", ["X, All", 'X, Some, "", Axes'])
def test_pads_on_several_axes(inputs, mode, sizes, require):
    constants = "int64[8] All = {0,1,2,1,0,0,1,2}, int64[4] Some = {2,0,1,2}, int64[2] Axes = {-1,2}"
    text = f'(float[{sizes}] X) => (float[?,?,?,?] Y) <{constants}> {{ Y = Pad<mode = "{mode}">({inputs}) }}'
    before = model_of(text, 19)
    assert_same_results(before, fitted(before, require))


@pytest.mark.parametrize("mode", ["VALID", "SAME_UPPER", "SAME_LOWER"])
@pytest.mark.parametrize(
    ("op", "settings", "inputs"),
    [
        ("ConvTranspose", "strides = [2, 1], dilations = [1, 3]", "X, W"),
        *[
            (op, "ceil_mode = 1, kernel_shape = [3, 2], strides = [2, 2]", "X")
            for op in ["MaxPool", "AveragePool", "LpPool"]
        ],
    ],
)
def test_auto_pad_becomes_pads(op, settings, inputs, mode):
    call = f'{op}<auto_pad = "{mode}", {settings}>({inputs})'
    before = model_of(f"(float[1,2,7,6] X, float[2,1,3,2] W) => (float[?,?,?,?] Y) {{ Y = {call} }}")
    assert_same_results(before, fitted(before, {"deny": [f'{op}<auto_pad = "{mode}">(...Xs)']}))

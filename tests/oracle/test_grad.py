"""Gradients must agree with finite differences under ONNX Runtime, and train a model."""

import re
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from harness import ROOT, census, cli, model_of, rewrite, run, write

OPSETS = [13, 23]
SIZES = {"N": 3, "M": 2, "One": 1}
STEP = 2e-3


def graph(inputs, output, body, constants=""):
    """Inputs are written as "A[2,3] B[]", and the output Y as its rank."""
    declared = ", ".join(
        f"float{shape.replace('[]', '')} {name}" for name, shape in re.findall(r"(\w+)(\[.*?\])", inputs)
    )
    result = f"float[{','.join('?' * output)}]" if output else "float"
    return f"({declared}) => ({result} Y) {f'<{constants}>' if constants else ''} {{ {body} }}"


def ints(**vectors):
    return ", ".join(f"int64[{len(items)}] {name} = {{{str(items)[1:-1]}}}" for name, items in vectors.items())


def binary(op):
    pairs = [("[2,1,3]", "[4,1]", 3), ("[N,One]", "[One,M]", 2), ("[]", "[N,2]", 2), ("[One,3]", "[2,4,3]", 3)]
    return [graph(f"A{a} B{b}", rank, f"P = Exp(A) Q = Exp(B) Y = {op}(P, Q)") for a, b, rank in pairs]


def reduction(op):
    def case(shape, rank, call, constants=""):
        return graph(f"X{shape}", rank, f"E = {'Exp' if op == 'ReduceLogSum' else 'Identity'}(X) Y = {call}", constants)

    return [
        case("[N,2,M]", 1, f"{op}<keepdims = 0>(E, a)", ints(a=[-1, 0])),
        case("[N,2]", 2, f"{op}(E, a)", ints(a=[1])),
        case("[N,2]", 0, f"{op}<keepdims = 0>(E)"),
    ]


def unary(call, prepare="S = Identity(X)"):
    return [graph("X[N,4]", 2, f"{prepare} Y = {call}(S)")]


def kebab(op):
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", op.split("<")[0]).lower()


ANYWHERE = """Neg Abs Exp Erf Sin Cos Atan Sinh Cosh Asinh Sign Floor Ceil Round Relu LeakyRelu<alpha=-0.4> Sigmoid Tanh
    ThresholdedRelu<alpha=0.2> Elu<alpha=1.5> Selu<alpha=0.5,gamma=2.0> Celu<alpha=2.0> HardSigmoid<alpha=0.9,beta=0.3>
    Softplus Softsign Softmax<axis=0> LogSoftmax Dropout Identity"""
REDUCTIONS = "Sum Mean SumSquare L1 L2 LogSum LogSumExp Max Min Prod"
CASES = {
    **{kebab(op): unary(op) for op in ANYWHERE.split()},
    **{kebab(op): unary(op, "S = Exp(X)") for op in ["Reciprocal", "Sqrt", "Log"]},
    **{kebab(op): unary(op, "S = Softsign(X)") for op in ["Tan", "Asin", "Acos", "Atanh"]},
    **{kebab(op): binary(op) for op in ["Add", "Sub", "Mul", "Div", "Sum", "Max", "Min"]},
    **{kebab(f"Reduce{op}"): reduction(f"Reduce{op}") for op in REDUCTIONS.split()},
    "acosh": unary("Acosh", "E = Exp(X) S = Exp(E)"),
    "cast": unary("Cast<to = 1>", "D = Cast<to = 11>(X) S = Mul(D, D)"),
    "cast-like": [graph("X[3] L[2]", 1, "D = Cast<to = 11>(X) Y = CastLike(D, L)")],
    "mean": [graph("A[N] B[N]", 1, "Y = Mean(A, B, B)")],
    "pow": [
        graph("A[N,1] B[2]", 2, "S = Sigmoid(A) Y = Pow(S, B)"),
        graph("X[N,3]", 2, "R = Relu(X) Y = Pow(R, e)", ints(e=[0, 1, 3])),
    ],
    "where": [graph("A[N,1] B[M]", 2, "C = Less(A, B) Y = Where(C, A, B)")],
    "clip": [
        graph("X[N,4] A[] B[]", 2, "P = Clip(X, A, B) Q = Clip(X, B, A) Y = Add(P, Q)"),
        graph("X[N,4] A[]", 2, 'P = Clip(X, A) Q = Clip(X, "", A) Y = Mul(P, Q)'),
    ],
    "prelu": [graph("X[N,2,3] S[2,1]", 3, "Y = PRelu(X, S)")],
    "matmul": [
        graph(f"A{a} B{b}", rank, "Y = MatMul(A, B)")
        for a, b, rank in [
            ("[3]", "[3]", 0),
            ("[3]", "[3,2]", 1),
            ("[N,3]", "[3]", 1),
            ("[3]", "[M,3,4]", 2),
            ("[N,M,3]", "[3]", 2),
            ("[N,M,3]", "[3,4]", 3),
            ("[2,3]", "[N,3,4]", 3),
            ("[M,One,2,3]", "[N,3,2]", 4),
        ]
    ],
    "gemm": [
        graph(f"A{a} B{b} C{c}", 2, f"Y = Gemm<alpha = 0.5, beta = -2.0, transA = {i}, transB = {k}>(A, B, C)")
        for i, a in enumerate(["[M,3]", "[3,M]"])
        for k, (b, c) in enumerate([("[3,4]", "[One,4]"), ("[4,3]", "[]")])
    ],
    "cumsum": [graph("X[N,4]", 2, "Y = CumSum<reverse = 1, exclusive = 1>(X, a)", "int64 a = {-1}")],
    "global-average-pool": [graph("X[M,2,N,2]", 4, "Y = GlobalAveragePool(X)")],
    "global-max-pool": [graph("X[M,2,N]", 3, "Y = GlobalMaxPool(X)")],
    "reshape": [graph("X[N,2,M]", 2, "Y = Reshape(X, s)", ints(s=[-1, 3]))],
    "flatten": [graph("X[N,2,M]", 2, "Y = Flatten<axis = 2>(X)")],
    "squeeze": [graph("X[N,1,M]", 2, "Y = Squeeze(X, a)", ints(a=[1]))],
    "unsqueeze": [graph("X[N]", 3, "Y = Unsqueeze(X, a)", ints(a=[0, -1]))],
    "transpose": [graph("X[2,2,2]", 3, "Y = Transpose<perm = [2,0,1]>(X)"), graph("X[N,2,M]", 3, "Y = Transpose(X)")],
    "expand": [graph("X[One,M] L[2,N,1]", 3, "S = Shape(L) Y = Expand(X, S)")],
    "tile": [graph("X[M,2] L[N,2]", 2, "S = Shape(L) Y = Tile(X, S)")],
    "concat": [
        graph("A[N,2] B[M,2]", 2, "Y = Concat<axis = -2>(A, B, A)"),
        graph("A[2]", 1, "Y = Concat<axis = 0>(A)"),
    ],
    "split": [graph("X[N,6]", 2, "A, B, C = Split<axis = 1>(X, s) Y = Mul(A, C)", ints(s=[1, 3, 2]))],
    "slice": [
        graph("X[N,5,M]", 3, "Y = Slice(X, s, e, a)", ints(s=[-3, 1], e=[2**62, -1], a=[1, 0])),
        graph("X[4,N]", 2, "S = Slice(X, s, e) Y = Concat<axis = 0>(S, X)", ints(s=[7], e=[2])),
        graph("X[5] L[M]", 1, "S = Shape(L) Y = Slice(X, S, e)", ints(e=[4])),
    ],
    "slice-strided": [graph("X[N,5]", 2, "Y = Slice(X, s, e, a, t)", ints(s=[9, 0], e=[0, 9], a=[-1, 0], t=[-2, 2]))],
    "gather": [
        graph("X[M,N,2]", 4, "Y = Gather<axis = -2>(X, i)", "int32[2,3] i = {2,0,-1,2,2,-3}"),
        graph("X[N]", 0, "Y = Gather(X, i)", "int64 i = {-2}"),
    ],
    "gather-elements": [graph("X[N,3]", 2, "Y = GatherElements(X, i)", "int64[2,2] i = {2,0,-1,1}")],
    "gather-nd": [graph("X[2,N,2]", 3, "Y = GatherND<batch_dims = 1>(X, i)", "int64[2,2,1] i = {1,1,0,2}")],
    "top-k": [graph("X[4,M]", 2, "Y, I = TopK<axis = 0, largest = 0>(X, k)", ints(k=[2]))],
    "pad": [graph("X[N,4] V[]", 2, "Y = Pad(X, p, V)", ints(p=[1, -1, -1, 2]))],
    "pad-copying": [graph("X[N,4]", 2, 'Y = Pad<mode = "edge">(X, p)', ints(p=[2, 0, 1, 3]))],
    "trilu": [graph("X[M,3,4]", 3, "Y = Trilu(X, k)", "int64 k = {1}")],
    "resize-nearest": [graph("X[1,M,N,2]", 4, 'Y = Resize(X, "", s)', "float[4] s = {1,1,0.7,2.5}")],
    "resize-smooth": [
        graph("X[1,M,N,4]", 4, 'Y = Resize<mode = "linear">(X, "", s)', "float[4] s = {1,1,1.2,2.5}"),
        graph(
            "X[1,2,4,3]",
            4,
            'Y = Resize<mode = "cubic", coordinate_transformation_mode = "align_corners">(X, "", "", s)',
            ints(s=[1, 2, 3, 5]),
        ),
    ],
    "depth-to-space": [graph("X[1,8,N,1]", 4, 'Y = DepthToSpace<blocksize = 2, mode = "CRD">(X)')],
    "space-to-depth": [graph("X[1,N,2,4]", 4, "Y = SpaceToDepth<blocksize = 2>(X)")],
    "scatter-elements": [graph("X[2,N] U[2,1]", 2, "Y = ScatterElements<axis = 1>(X, i, U)", "int64[2,1] i = {-1,0}")],
    "scatter-nd": [graph("X[N,2] U[2]", 2, "Y = ScatterND(X, i, U)", "int64[2,2] i = {2,0,0,1}")],
    "conv": [
        graph(inputs, inputs.split()[0].count(",") + 1, f"Y = Conv<{attributes}>(X, W{', B' * ('B' in inputs)})")
        for inputs, attributes in [
            ("X[M,4,6,5] W[6,2,2,3] B[6]", "group = 2, strides = [3,2], dilations = [2,1], pads = [2,0,1,1]"),
            ("X[M,3,N,N] W[3,1,3,3]", "group = 3, pads = [1,1,1,1], strides = [2,2]"),
            ("X[1,2,5] W[2,2,1]", "strides = [3], pads = [2,2]"),
            ("X[1,1,4,N] W[2,1,3,2]", 'auto_pad = "SAME_UPPER", strides = [2,1]'),
            ("X[1,1,4,N] W[2,1,3,2]", 'auto_pad = "SAME_LOWER", strides = [2,1]'),
            ("X[1,2,3,4,3] W[2,2,2,2,2] B[2]", 'auto_pad = "VALID", strides = [2,1,1]'),
        ]
    ],
    "conv-transpose": [
        graph(
            "X[M,4,N,2] W[4,2,2,3] B[4]",
            4,
            "Y = ConvTranspose<group = 2, strides = [2,3], dilations = [2,1], pads = [1,0,0,2], output_padding = [1,2]>"
            "(X, W, B)",
        )
    ],
    "average-pool": [
        graph("X[M,2,5,N]", 4, f"Y = AveragePool<kernel_shape = [3,2], strides = [2,2], {attributes}>(X)")
        for attributes in [
            "pads = [1,0,0,1]",
            "pads = [1,1,1,0], count_include_pad = 1",
            "ceil_mode = 1",
            'auto_pad = "SAME_UPPER"',
        ]
    ],
    "max-pool": [graph("X[M,2,4,N]", 4, "Y = MaxPool<kernel_shape = [3,2], pads = [1,0,1,0], strides = [1,2]>(X)")],
}
INTRODUCED = {"trilu": 14, "cast-like": 15}


def inputs_for(model, random):
    """Distinct values, well away from each other and from the kinks and steps at the multiples of 0.1."""
    shapes = {
        info.name: [SIZES.get(dim.dim_param, dim.dim_value) for dim in info.type.tensor_type.shape.dim]
        for info in model.graph.input
    }
    counts = [int(np.prod(shape)) for shape in shapes.values()]
    grid = (np.arange(-12, 12)[:, None] * 0.1 + [0.02, 0.04, 0.06, 0.08]).ravel()
    pool = np.resize(random.permutation(grid), sum(counts)).astype(np.float32)
    parts = np.split(pool, np.cumsum(counts)[:-1])
    return {name: part.reshape(shape) for (name, shape), part in zip(shapes.items(), parts, strict=True)}


def gradients_of(backward, feeds):
    return dict(zip((info.name for info in backward.graph.output), run(backward, feeds), strict=True))


def assert_slopes_agree(forward, backward):
    """Compares every element of every gradient with a central difference, which float32 gives to about 1e-3."""
    random = np.random.default_rng(0)
    feeds = inputs_for(forward, random)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(forward.SerializeToString(), settings)
    (y,) = session.run(None, feeds)
    seed = np.array(random.normal(size=y.shape), np.float32)
    results = gradients_of(backward, {**feeds, "Y_grad": seed})
    np.testing.assert_allclose(results["Y"], y, rtol=1e-4, atol=1e-5)

    def loss(name, index, step):
        nudged = feeds[name].copy()
        nudged[index] += step
        return np.sum(session.run(None, {**feeds, name: nudged})[0].astype(np.float64) * seed)

    for name in feeds:
        slopes = [(loss(name, i, STEP) - loss(name, i, -STEP)) / (2 * STEP) for i in np.ndindex(feeds[name].shape)]
        expected = np.reshape(slopes, feeds[name].shape).astype(np.float32)
        np.testing.assert_allclose(results[f"{name}_grad"], expected, rtol=3e-3, atol=3e-3, strict=True, err_msg=name)


def test_every_derivative_has_a_case():
    texts = [path.read_text() for path in (ROOT / "rules/derivatives").glob("*.yaml")]
    assert {name for text in texts for name in re.findall(r"- name: (\S+)", text)} == {f"grad-{key}" for key in CASES}


@pytest.mark.parametrize("rule", CASES)
def test_derivative_agrees_with_finite_differences(rule):
    for text in CASES[rule]:
        for opset in OPSETS:
            forward = rewrite(model_of(text), "convert", "--opset", max(opset, INTRODUCED.get(rule, 0)))
            told = cli("grad", "--explain", write(forward), "-o", "backward.onnx").err
            assert re.search(rf"^grad-{rule} +differentiated", told, re.MULTILINE), told
            onnx.checker.check_model("backward.onnx", full_check=True)
            assert_slopes_agree(forward, onnx.load("backward.onnx"))


@pytest.mark.parametrize(
    "text",
    [
        graph("X[N,4] G[4] B[4]", 2, "Y = LayerNormalization(X, G, B)"),
        graph("X[N,4]", 2, "A = Gelu(X) B = HardSwish(A) Y = Mish(B)"),
        graph("X[M,2,4] G[2] B[2]", 3, "Y = InstanceNormalization(X, G, B)"),
        graph("A[N,2,3] B[N,3,M]", 3, 'Y = Einsum<equation = "bij,bjk->bki">(A, B)'),
        graph("X[3,4] W[4]", 0, "E = Exp(W) Y = SoftmaxCrossEntropyLoss(X, labels, E)", ints(labels=[3, 0, 3])),
        graph("Q[1,2,N,2] K[1,2,N,2] V[1,2,N,2]", 4, "Y = Attention<is_causal = 1>(Q, K, V)"),
    ],
)
def test_compound_operators_are_opened(text):
    forward = model_of(text, opset=23)
    assert_slopes_agree(forward, rewrite(forward, "grad"))


def test_float16_stays_float16():
    text = graph("X[N,2]", 0, "G = Gather(X, i) T = Tanh(G) Y = ReduceMean<keepdims = 0>(T)", ints(i=[1, 1]))
    backward = rewrite(model_of(text.replace("float", "float16")), "grad")
    results = gradients_of(backward, {"X": np.zeros((2, 2), np.float16), "Y_grad": np.array(1, np.float16)})
    np.testing.assert_array_equal(results["X_grad"], np.float16([[0, 0], [0.5, 0.5]]), strict=True)


def test_broadcasting_of_unknown_rank():
    body = "S = Squeeze(A) T = Squeeze(B) P = Mul(S, T) Y = Reshape(P, flat)"
    forward = model_of(graph("A[N,One,M] B[One,M]", 1, body, ints(flat=[-1])))
    assert_slopes_agree(forward, rewrite(forward, "grad"))


@pytest.mark.parametrize(
    ("body", "x", "expected"),
    [
        ("Y = ReduceMax<keepdims = 0>(X)", [2, 1, 2], [0.5, 0, 0.5]),
        ("Y = ReduceProd<keepdims = 0>(X)", [2, 0, 3], [0, 6, 0]),
        ("Y = ReduceProd<keepdims = 0>(X)", [2, 0, 0], [0, 0, 0]),
        ("Y = ReduceL2<keepdims = 0>(X)", [0, 0, 0], [0, 0, 0]),
        ("R = Relu(X) Y = ReduceSum<keepdims = 0>(R)", [-1, 0, 1], [0, 0, 1]),
        ("Y = ReduceSum<keepdims = 0>(X)", [], []),
    ],
)
def test_ties_and_zeros(body, x, expected):
    backward = rewrite(model_of(graph("X[N]", 0, body)), "grad")
    results = gradients_of(backward, {"X": np.array(x, np.float32), "Y_grad": np.array(1, np.float32)})
    np.testing.assert_array_equal(results["X_grad"], np.array(expected, np.float32), strict=True)


@pytest.mark.parametrize("ir_version", [3, 8])
def test_initializers_are_not_folded_away(ir_version):
    constants = "float[2] G = {2,3}, float[2] B = {0,1}, float[2] mean = {1,1}, float[2] variance = {4,1}"
    body = "Y = BatchNormalization<epsilon = 0.0>(X, G, B, mean, variance)"
    forward = model_of(graph("X[1,2]", 2, body, constants), opset=13, ir_version=ir_version)
    if ir_version == 3:
        forward.graph.input.extend(
            onnx.helper.make_tensor_value_info(t.name, 1, t.dims) for t in forward.graph.initializer
        )
    backward = rewrite(forward, "grad", "--wrt", "G,B")
    assert [info.name for info in backward.graph.input] == ["X", "Y_grad"]
    results = gradients_of(backward, {"X": np.float32([[5, 4]]), "Y_grad": np.float32([[1, 10]])})
    assert {name: value.tolist() for name, value in results.items()} == {
        "Y": [[4, 10]],
        "G_grad": [2, 30],
        "B_grad": [1, 10],
    }


def test_large_weights_are_not_copied():
    forward = model_of(graph("X[N,64]", 2, "Y = MatMul(X, W)"))
    forward.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((64, 64), np.float32), "W"))
    assert rewrite(forward, "grad").ByteSize() < forward.ByteSize() + 1000


def test_functions_and_rules_of_the_user():
    Path("mine.yaml").write_text("rules: [{name: straight-through, match: Y = Round(X), grad: {X: Y_grad}}]")
    function = '<domain: "lib", opset_import: ["": 18]> Square (A) => (B) { B = Mul(A, A) }'
    forward = model_of(graph("X[2]", 1, "R = Round(X) Y = lib.Square(R)") + function, imports=["lib"])
    feeds = {"X": np.float32([1.2, -2.9]), "Y_grad": np.float32([1, 1])}
    assert gradients_of(rewrite(forward, "grad", "-r", "mine.yaml"), feeds)["X_grad"].tolist() == [2, -6]
    backward = rewrite(forward, "grad")
    assert gradients_of(backward, feeds)["X_grad"].tolist() == [0, 0]
    assert census(backward)["Mul"] == 1


@pytest.mark.parametrize(("slope", "code"), [("Y_grad * Y", 0), ("Y_grad * Y * 1.05", 1), ("Y * Y", 1)])
def test_rules_test_judges_a_derivative(slope, code):
    example = "(float[2,3] X) => (float[2,3] Y) { Y = Exp(X) }"
    rule = f'{{name: mine, match: Y = Exp(X), grad: {{X: {slope}}}, examples: ["{example}"]}}'
    Path("mine.yaml").write_text(f"rules: [{rule}]")
    assert ("finite differences give" in cli("rules", "test", "mine.yaml", code=code).err) == bool(code)


def test_a_linear_model_trains_until_it_converges():
    body = "P = MatMul(X, W) Q = Add(P, B) D = Sub(Q, T) S = Mul(D, D) Y = ReduceMean<keepdims = 0>(S)"
    forward = model_of(graph("X[N,3] T[N,1]", 0, body, "float[3,1] W = {0,0,0}, float[1] B = {0}"))
    backward = rewrite(rewrite(forward, "edit", "--initializers", "inputs"), "grad", "--wrt", "W,B")
    x = np.random.default_rng(0).normal(size=(32, 3)).astype(np.float32)
    truth = np.float32([[2], [-3], [0.5]])
    weights = {"W": np.zeros((3, 1), np.float32), "B": np.zeros(1, np.float32)}
    for _ in range(100):
        results = gradients_of(backward, {"X": x, "T": x @ truth + 4, "Y_grad": np.array(1, np.float32), **weights})
        weights = {name: value - 0.2 * results[f"{name}_grad"] for name, value in weights.items()}
    assert results["Y"] < 1e-8
    np.testing.assert_allclose([*weights["W"].ravel(), *weights["B"]], [2, -3, 0.5, 4], atol=1e-4)


@pytest.mark.parametrize("opset", [23, 24])
@pytest.mark.parametrize("mask", ["bool[2,2] m = {0, 0, 1, 1}", "float[2,2] m = {-inf, -inf, 0.5, 0}"])
def test_a_query_that_attends_to_nothing_has_no_gradient(mask, opset):
    forward = model_of(graph("Q[1,1,2,4] K[1,1,2,4] V[1,1,2,4]", 4, "Y = Attention(Q, K, V, m)", mask), opset=opset)
    assert_slopes_agree(forward, rewrite(forward, "grad"))

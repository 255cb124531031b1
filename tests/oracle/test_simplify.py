"""What `simplify` removes, and what it must leave. ONNX Runtime judges the results."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import assert_same_results, census, cli, model_of, rewrite, run, sample_inputs, walk, write
from onnx import numpy_helper

VECTOR = "(float[4] x) => (float[4] y)"
LIB = '<domain: "lib", opset_import: ["": 18, "lib": 1]>'

CASES = {
    "dead code": (VECTOR + "{ a = Exp(x) b = Abs(a) y = Neg(x) }", {"Neg": 1}),
    "equal nodes over equal constants": (
        VECTOR + "<float p = {2}, float q = {2}> { a = Mul(x, p) b = Mul(x, q) y = Max(a, b) }",
        {"Mul": 1, "Max": 1},
    ),
    "zeros of two signs": (
        VECTOR + "<float p = {0.0}, float q = {-0.0}> { a = Div(x, p) b = Div(x, q) y = Max(a, b) }",
        {"Div": 2, "Max": 1},
    ),
    "other attributes": (
        VECTOR + "{ a = Elu<alpha = 1.0>(x) b = Elu<alpha = 2.0>(x) y = Add(a, b) }",
        {"Elu": 2, "Add": 1},
    ),
    "equal outputs": ("(float[4] x) => (float[4] y, float[4] z) { y = Abs(x) z = Abs(x) }", {"Abs": 2}),
    "a default of an input": ("(float[4] x) => (float[4] y) <float[4] x = {1, 2, 3, 4}> { y = Neg(x) }", {"Neg": 1}),
    "a known size among unknown ones": (
        "(float[n,4] x) => (int64 y) <int64 i = {1}> { s = Shape(x) d = Gather(s, i) y = Mul(d, d) }",
        {},
    ),
    "one size from two tensors": (
        "(float[n,4] x) => (int64[4] y) { a = Abs(x) s = Shape(x) t = Shape(a) y = Concat<axis = 0>(s, t) }",
        {"Shape": 1, "Concat": 1},
    ),
    "a reshape that copies sizes": (
        """(float[n,m,4] x) => (float[n,m,2,2] y) <int64[2] tail = {2, 2}>
        { s = Shape<end = 2>(x) t = Concat<axis = 0>(s, tail) y = Reshape<allowzero = 1>(x, t) }""",
        {"Reshape": 1},
    ),
    "a reshape with one open size": (
        """(float[n,4] x) => (float[4,n] y) <int64[1] head = {4}>
        { s = Shape<end = 1>(x) t = Concat<axis = 0>(head, s) y = Reshape(x, t) }""",
        {"Reshape": 1},
    ),
    "a reshape whose open size would be ambiguous for an empty batch": (
        """(float[n,m,4] x) => (float[n,4,m] y) <int64[3] order = {0, 2, 1}>
        { s = Shape(x) t = Gather(s, order) y = Reshape(x, t) }""",
        {"Shape": 1, "Gather": 1, "Reshape": 1},
    ),
    "a constant branch with weights and a repeated output": (
        """(float[4] x) => (float[4] y, float[4] z) <bool no = {0}> { y, z = If(no) <
            then_branch = a () => (float[4] p, float[4] q) { p = Exp(x) q = Sin(x) },
            else_branch = b () => (float[4] r, float[4] s) <float w = {3}> { r = Mul(x, w) s = Identity(r) }> }""",
        {"Mul": 1, "Identity": 1},
    ),
    "branches share with the outer graph but not with each other": (
        """(float[4] x, bool c) => (float[4] y, float[4] e) { e = Exp(x) y = If(c) <
            then_branch = a () => (float[4] p) { s = Sin(x) f = Exp(x) p = Add(s, f) },
            else_branch = b () => (float[4] q) { t = Sin(x) q = Abs(t) }> }""",
        {"Exp": 1, "If": 1, "Sin": 2, "Add": 1, "Abs": 1},
    ),
    "a sequence that is built and read": (
        VECTOR
        + """<int64 last = {-1}, int64 first = {0}> { e = SequenceEmpty() n = Neg(x) a = SequenceInsert(e, x)
        b = SequenceInsert(a, n, first) c = SequenceErase(b) t = SequenceAt(c, last) y = Abs(t) }""",
        {"Neg": 1, "Abs": 1},
    ),
    "a sequence that is joined and counted": (
        """(float[4] x) => (float[8] y, int64 n)
        { s = SequenceConstruct(x, x) y = ConcatFromSequence<axis = 0>(s) n = SequenceLength(s) }""",
        {"Concat": 1},
    ),
    "a sequence of parts": (
        """(float[5] x) => (float[1] y) <int64 two = {2}>
        { s = SplitToSequence(x, two) t = SequenceAt(s, two) y = Neg(t) }""",
        {"Split": 1, "Neg": 1},
    ),
    "parts that may lose an axis": (
        """(float[2,3] x) => (float[a,b] y) <int64 one = {1}>
        { s = SplitToSequence<keepdims = 0>(x, one) t = SequenceAt(s, one) y = Neg(t) }""",
        {"SplitToSequence": 1, "SequenceAt": 1, "Neg": 1},
    ),
    "padding that a transposed convolution crops": (
        """(float[1,1,3,2] x) => (float[1,1,a,b] y) <float[1,1,2,2] w = {1, 2, 3, 4}, float[1] c = {5},
        int64[8] p = {0, 0, 1, 0, 0, 0, 1, 1}> { t = Pad(x, p)
        y = ConvTranspose<pads = [2, 0, 3, 3], strides = [2, 3], dilations = [2, 1], output_padding = [1, 0]>
        (t, w, c) }""",
        {"ConvTranspose": 1},
    ),
    "padding that a transposed convolution keeps": (
        """(float[1,1,3] x) => (float[1,1,a] y) <float[1,1,2] w = {1, 2}, int64[6] p = {0, 0, 1, 0, 0, 0}>
        { t = Pad(x, p) y = ConvTranspose<pads = [1, 0], strides = [2]>(t, w) }""",
        {"Pad": 1, "ConvTranspose": 1},
    ),
    "a squeeze of no axes": (
        """(float[1,3] x) => (float y) <int64[0] none = {}>
        { t = Squeeze(x, none) u = Unsqueeze(t, none) y = ReduceSum<keepdims = 0>(u) }""",
        {"Squeeze": 1, "Unsqueeze": 1, "ReduceSum": 1},
    ),
    "an infinite addend that a Gemm ignores": (
        """(float[2,2] x) => (float[2,2] y) <float[2,2] w = {1, 2, 3, 4}, float[2] c = {inf, 1}, float[2] k = {1, 2}>
        { t = Gemm<beta = 0.0>(x, w, c) y = Add(t, k) }""",
        {"Gemm": 1},
    ),
    "quantised weights": (
        VECTOR + "<int8[4] w = {1, 2, 3, 4}, float s = {0.5}> { d = DequantizeLinear(w, s) y = Mul(x, d) }",
        {"DequantizeLinear": 1, "Mul": 1},
    ),
    "equal calls, and a function that nothing calls": (
        VECTOR
        + f"""{{ a = lib.F(x) b = lib.F(x) y = Add(a, b) }}
        {LIB} F (i) => (o) {{ k = Constant<value_float = 2.0>() m = Neg(k) o = Mul(i, m) }}
        {LIB} G (i) => (o) {{ o = Sin(i) }}""",
        {"F": 1, "Add": 1, "Mul": 1},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_simplifies(name):
    text, remaining = CASES[name]
    before = model_of(text, imports=["lib"])
    after = rewrite(before, "simplify")
    assert census(after) == remaining
    assert (after.graph.input, after.graph.output) == (before.graph.input, before.graph.output)
    assert_same_results(before, after)
    assert rewrite(after, "simplify") == after


@pytest.mark.parametrize(
    "text",
    [
        "{ a = RandomNormalLike(x) b = RandomNormalLike(x) y = Sub(a, b) }",
        "{ a = acme.Count(x) b = acme.Count(x) unread = acme.Log(x) y = Sub(a, b) }",
        f"""{{ a = lib.F(x) b = lib.F(x) y = Sub(a, b) }}
        {LIB} F (i) => (o) {{ o = lib.G(i) }} {LIB} G (i) => (o) {{ o = RandomUniformLike(i) }}""",
    ],
)
def test_random_and_unknown_operators_stay(text):
    before = model_of(VECTOR + text, imports=["lib", "acme"])
    assert census(rewrite(before, "simplify")) == census(before)


@pytest.mark.parametrize(("sizes", "left"), [([200_000], 0), ([300_000], 1), ([200_000, 200_001], 2), ([9] * 3, 0)])
def test_constants_may_grow_the_file_by_a_mebibyte_in_all(sizes, left):
    outputs = ", ".join(f"float[{size}] y{i}" for i, size in enumerate(sizes))
    shapes = ", ".join(f"int64[1] s{i} = {{{size}}}" for i, size in enumerate(sizes))
    nodes = " ".join(f"y{i} = ConstantOfShape(s{i})" for i in range(len(sizes)))
    after = rewrite(model_of(f"() => ({outputs}) <{shapes}> {{ {nodes} }}"), "simplify")
    assert census(after).get("ConstantOfShape", 0) == left
    assert rewrite(after, "simplify") == after


def test_a_chain_of_growing_constants_stops():
    pads = " ".join(f"v{i + 1} = Pad(v{i}, p)" for i in range(5))
    before = model_of(f"() => (float[n] v5) <float[1] v0 = {{1}}, int64[2] p = {{0, 200000}}> {{ {pads} }}")
    assert census(rewrite(before, "simplify")) == {"Pad": 4}


def with_weights(text, **weights):
    model = model_of(text)
    model.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in weights.items())
    return model


def test_a_large_weight_that_others_read_is_not_copied():
    text = "(float[600] x) => (float[600] y) { t = Transpose(w) a = MatMul(x, w) y = MatMul(a, t) }"
    before = with_weights(text, w=np.eye(600, k=1, dtype=np.float32))
    assert census(rewrite(before, "simplify")) == census(before)


def test_a_large_weight_that_is_cut_up_folds():
    text = """(float[600] x) => (float[600] y) <int64 first = {0}, int64 second = {1}>
        { a = Gather(w, first) b = Gather(w, second) t = MatMul(x, a) y = MatMul(t, b) }"""
    before = with_weights(text, w=np.stack([np.eye(600, k=k, dtype=np.float32) for k in (1, -2)]))
    after = rewrite(before, "simplify")
    assert census(after) == {"MatMul": 2}
    assert_same_results(before, after)


def test_weights_that_start_alike_are_told_apart():
    zeros = np.zeros(1000, np.float32)
    late = np.eye(1, 1000, 999, dtype=np.float32)[0]
    text = "(float[1000] x) => (float[1000] y) { y = Sum(x, a, b, c, d) }"
    before = with_weights(text, a=zeros, b=late, c=zeros, d=late)
    after = rewrite(before, "simplify")
    assert [tensor.name for tensor in after.graph.initializer] == ["a", "b"]
    assert_same_results(before, after)


def test_a_constant_node_in_a_side_file_becomes_an_initializer():
    before = model_of("(float[999] x) => (float[999] y) { w = Constant<value = float {0}>() y = Add(x, w) }")
    before.graph.node[0].attribute[0].t.CopyFrom(numpy_helper.from_array(np.arange(999, dtype=np.float32), "other"))
    stored = onnx.ModelProto.FromString(before.SerializeToString())
    onnx.save(stored, "model.onnx", save_as_external_data=True, convert_attribute=True, location="weights")
    Path("elsewhere").mkdir()
    cli("simplify", "model.onnx", "-o", "elsewhere/result.onnx")
    after = onnx.load("elsewhere/result.onnx")
    assert [node.op_type for node in walk(after)] == ["Add"]
    assert_same_results(before, after)


def test_an_old_model_gets_no_constant_that_it_cannot_hold():
    text = """(float[2,2] x, float w) => (float[2,2] y, int64[2] s) <float w = {2}>
        { s = Shape(x) m = Neg(w) y = Mul(x, m) }"""
    before = model_of(text, opset=8, ir_version=3)
    after = rewrite(before, "simplify")
    assert census(after) == {"Shape": 1, "Mul": 1}
    assert ([info.name for info in after.graph.input], after.ir_version) == (["x"], 3)
    assert_same_results(before, after)


@pytest.mark.parametrize("dtype", ["float", "float16"])
@pytest.mark.parametrize(
    "call",
    [
        "Gelu(x)",
        'Gelu<approximate = "tanh">(x)',
        "HardSwish(x)",
        "LayerNormalization(x, g, b)",
        "LayerNormalization<axis = 1, epsilon = 0.5>(x, plane)",
        "RMSNormalization(x, g)",
    ],
)
def test_fuse_undoes_decompose(call, dtype):
    inputs = f"{dtype}[n,2,4] x, {dtype}[4] g, {dtype}[4] b, {dtype}[2,4] plane"
    whole = model_of(f"({inputs}) => ({dtype}[n,2,4] y) {{ y = {call} }}", opset=23)
    parts = rewrite(whole, "apply", "-r", "decompose")
    assert not census(parts).keys() & census(whole).keys()
    fused = rewrite(parts, "apply", "-r", "fuse")
    assert census(fused) == census(whole)
    assert_same_results(whole, fused)


NORM = """<int64[1] axes = {%d}, float two = {2}, float e = {0.1}> { m = ReduceMean(x, axes) d = Sub(x, m)
    q = Pow(d, two) v = ReduceMean(q, axes) s = Add(v, e) r = Sqrt(s) n = Div(d, r) y = Mul(n, g) }"""
CONV = "(float[1,2,2] x) => (float[%s] y) <float[2,2,1] w = {1, 2, 3, 4}, %s> { %s }"


@pytest.mark.parametrize(
    "text",
    [
        "(float[4,4] x, float[4] g) => (float[4,4] y)" + NORM % 0,
        CONV % ("1,2,2", "float[2] k = {2, 3}", "c = Conv(x, w) y = Mul(c, k)"),
        CONV % ("1,1,2,2", "float[1,1,2,1] k = {2, 3}", "c = Conv(x, w) y = Add(c, k)"),
        CONV % ("1,2,3", "int64[6] p = {0, 0, 1, 0, 0, 0}, float k = {1}", "t = Pad(x, p, k) y = Conv(t, w)"),
        CONV % ("1,2,3", "int64[6] p = {0, 0, 1, 0, 0, 0}", 't = Pad<mode = "edge">(x, p) y = Conv(t, w)'),
        CONV % ("2,2,2", "int64[6] p = {1, 0, 0, 0, 0, 0}", "t = Pad(x, p) y = Conv(t, w)"),
        "(float[1,3] a, float[3,2] b, float[4,2] c) => (float[4,2] y) { m = MatMul(a, b) y = Add(m, c) }",
        "(float[2,2] a, float[2,2] b) => (float[2,2] y) { m = MatMul(a, b) y = Add(m, m) }",
        "(float[4] x, float[4] g) => (float[4] y) { n = LayerNormalization(x, g) y = Add(n, n) }",
        VECTOR + "<int64[2] p = {1, -1}> { t = Pad(x, p) y = Abs(t) }",
        VECTOR + "<int64[1] s = {-1}, int64[1] e = {-9}, int64[1] a = {0}> { t = Slice(x, s, e, a, s) y = Abs(t) }",
        VECTOR + "{ i = Cast<to = 6>(x) y = Cast<to = 1>(i) }",
    ],
)
def test_near_misses_stay(text):
    before = model_of(text, opset=23)
    assert census(rewrite(before, "simplify")) == census(before)


def test_a_rule_that_fires_in_two_rounds_has_one_line():
    text = """(float x) => (float y) <float one = {1}, bool yes = {1}>
        { a = Mul(x, one) k = Where(yes, one, x) late = Abs(k) b = Mul(a, late) y = Neg(b) }"""
    lines = cli("simplify", write(model_of(text))).err.splitlines()
    assert [line for line in lines if "times-one" in line] == ["drop-times-one  replaced 2 matches"]


# Each has the shapes of the input and the weights, and the output channel of each weight.
LAYERS = {
    "Conv(x, w)": ("1,4,1", (4, 4, 1), np.arange(4).reshape(4, 1, 1)),
    "ConvTranspose<group = 2>(x, w)": ("1,4,1", (4, 2, 1), np.array([[0, 1], [0, 1], [2, 3], [2, 3]])[..., None]),
    "Gemm(x, w)": ("1,4", (4, 4), np.arange(4)),
    "Gemm<transB = 1>(x, w)": ("1,4", (4, 4), np.arange(4).reshape(4, 1)),
    "MatMul(x, w)": ("1,4", (4, 4), np.arange(4)),
}
SCALINGS = [(layer, "BatchNormalization<epsilon = 0.0>(t, k, zero, zero, v)") for layer in LAYERS]
SCALINGS += [(layer, "Mul(t, k)") for layer in LAYERS if "MatMul" not in layer]


@pytest.mark.parametrize(("layer", "scaling"), SCALINGS)
@pytest.mark.parametrize(
    ("weight", "factor", "fuses"),
    [(1e-4, 1e-4, False), (1e-3, 1e-4, False), (0.02, 0.01, True), (0, 1e-4, True), (0.02, 0, True)],
)
def test_no_channel_of_float16_weights_underflows(layer, scaling, weight, factor, fuses):
    sizes, shape, channels = LAYERS[layer]
    w = np.where(np.broadcast_to(channels, shape) == 1, weight, 0.1).astype(np.float16)
    w.flat[0] = 1e-7
    k = np.float16([0.3, factor, 2, -1]).reshape((4, 1) if "Conv" in layer and "Mul" in scaling else 4)
    text = f"(float16[{sizes}] x) => (float16[{sizes}] y) {{ t = {layer} y = {scaling} }}"
    before = with_weights(text, w=w, k=k, zero=np.zeros(4, np.float16), v=np.ones(4, np.float16))
    after = rewrite(before, "simplify")
    inputs = {"x": np.full_like(sample_inputs(before)["x"], 30000)}
    np.testing.assert_allclose(run(after, inputs), run(before, inputs), rtol=4e-3)
    assert len(after.graph.node) == (1 if fuses else 2)


def test_a_factor_that_float16_cannot_hold_is_not_fused():
    text = """(float16[1,1] x) => (float16[1,1] y)
        { t = Gemm(x, w) y = BatchNormalization(t, k, zero, zero, v) }"""
    arrays = {"w": [[1000]], "k": [1e-5], "zero": [0], "v": [10000]}
    before = with_weights(text, **{name: np.float16(array) for name, array in arrays.items()})
    inputs = {"x": np.float16([[50]])}
    np.testing.assert_allclose(run(rewrite(before, "simplify"), inputs), run(before, inputs), rtol=4e-3)


@pytest.mark.parametrize("dtype", ["float", "float16"])
@pytest.mark.parametrize("epsilon", [0.0, 0.01])
@pytest.mark.parametrize(("scale", "bias"), [(1, 0), (1, 2), (3, 0), (3, 2)])
@pytest.mark.parametrize("call", ["LayerNormalization<epsilon = {}>(x, g, b)", "RMSNormalization<epsilon = {}>(x, g)"])
def test_neutral_parameters_do_not_keep_a_normalisation_open(call, scale, bias, epsilon, dtype):
    before = model_of(f"({dtype}[N,4] x) => ({dtype}[N,4] y) {{ y = {call.format(epsilon)} }}", 23)
    kind = np.float32 if dtype == "float" else np.float16
    for name, value in [("g", scale), ("b", bias)]:
        before.graph.initializer.append(numpy_helper.from_array(np.full(4, value, kind), name))
    after = rewrite(rewrite(before, "apply", "-r", "decompose"), "simplify")
    assert census(after) == census(before)
    assert_same_results(before, after)


@pytest.mark.parametrize("size", ["C", "40000"])
@pytest.mark.parametrize("op", ["LayerNormalization", "RMSNormalization"])
def test_a_normalisation_over_an_open_or_large_size_is_fused_with_its_scale(op, size):
    before = model_of(f"(float[2,{size}] x, float[{size}] g) => (float[2,{size}] y) {{ y = {op}(x, g) }}", 23)
    after = rewrite(rewrite(before, "apply", "-r", "decompose"), "simplify")
    assert census(after) == {op: 1}
    assert_same_results(before, after, tolerance=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        "(float[4,1] x, float[4] g) => (float[4,4] y)" + NORM % 1,
        VECTOR + (NORM % 0).replace("Mul(n, g)", "Mul(n, n)"),
        VECTOR + (NORM % 0).replace("Mul(n, g)", "Mul(n, d)"),
    ],
)
def test_an_odd_factor_after_a_normalisation_keeps_its_effect(text):
    before = model_of(text, opset=23)
    after = rewrite(before, "simplify")
    assert "Sqrt" not in census(after)
    assert_same_results(before, after)


@pytest.mark.parametrize(
    "text",
    [
        "(float[4] x) => (float[41] y) { s = SequenceConstruct(x, x) y = ConcatFromSequence<axis = 0>(s) }",
        '(float[4] x) => (float[41] y) <float[1] c = {4}> { s = Sqrt(c) y = Resize(x, "", s) }',
    ],
)
def test_a_wrong_size_that_folding_uncovers_is_refused(text):
    model = model_of(text)
    assert run(model, sample_inputs(model))[0].shape == (8,)
    outcome = cli("simplify", write(model), "-o", "out.onnx", code=1)
    assert "gives float[8], but output 'y' is declared as float[41]" in outcome.err
    assert "though the input passes the check" in outcome.err
    assert not Path("out.onnx").exists()

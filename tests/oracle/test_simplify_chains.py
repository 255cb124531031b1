"""The runs of nodes that `simplify` shortens, in the forms that exporters write them, and `--skip`."""

import numpy as np
import pytest
from harness import assert_same_results, census, cli, model_of, rewrite, write
from onnx import numpy_helper

THERE, BACK = "Transpose<perm = [0, 2, 3, 1]>", "Transpose<perm = [0, 3, 1, 2]>"
IMAGE = "(float[n,3,4,5] x) => (float[n,3,4,5] y)"
TWO = "(float[2] x) => (float[2] y, float[2] z)"
BOUNDS = "(float[9] x) => (float[9] y) <float low = {-1}, float half = {0.5}, float high = {1}>"

CASES = {
    "a repeat of an output": (TWO + "{ y = Cos(x) a = Cos(x) z = Exp(a) }", {"Cos": 1, "Exp": 1}),
    "an output that is a repeat": (TWO + "{ a = Cos(x) z = Exp(a) y = Cos(x) }", {"Cos": 1, "Exp": 1}),
    "an output of a branch that repeats an outer node": (
        """(float[2] x, bool c) => (float[2] y) { a = Cos(x) y = If(c) <
            then_branch = t () => (float[2] p) { p = Cos(x) }, else_branch = e () => (float[2] q) { q = Exp(a) }> }""",
        {"Cos": 2, "If": 1, "Exp": 1},
    ),
    "a repeat with swapped operands": (
        "(float[2] a, float[2] b) => (float[2] y) { p = Add(a, b) q = Add(b, a) y = Mul(p, q) }",
        {"Add": 1, "Mul": 1},
    ),
    "swapped operands that matter": (
        "(float[2] a, float[2] b) => (float[2] y) { p = Sub(a, b) q = Sub(b, a) y = Mul(p, q) }",
        {"Sub": 2, "Mul": 1},
    ),
    "a repeat that spells out a default": (
        "(float[2] x) => (float[2] y) { p = Elu(x) q = Elu<alpha = 1.0>(x) y = Mul(p, q) }",
        {"Elu": 1, "Mul": 1},
    ),
    "equal layers with different normalisations": (
        """(float[1,2,3] x) => (float[1,2,3] y, float[1,2,3] z)
        <float[2,2,1] w = {1, 2, 3, 4}, float[2] s = {3, 2}, float[2] t = {5, 1}> {
        c = Conv(x, w) d = Conv(x, w) y = BatchNormalization(c, s, s, s, s) z = BatchNormalization(d, t, s, s, t) }""",
        {"Conv": 2},
    ),
    "equal layers alone": (
        """(float[3,2] x) => (float[3,2] y) <float[2,2] w = {1, 2, 3, 4}>
        { c = Gemm(x, w) d = Gemm(x, w) y = Mul(c, d) }""",
        {"Gemm": 1, "Mul": 1},
    ),
    "concatenations in every place": (
        """(float[1,2] a, float[1,2] b) => (float[1,18] y) { p = Concat<axis = 1>(a, b) q = Concat<axis = -1>(b, a)
        r = Concat<axis = 1>(b, b) y = Concat<axis = 1>(a, b, p, a, q, r) }""",
        {"Concat": 1},
    ),
    "an empty input of a concatenation": (
        "(float[2] a, float[0] e) => (float[2] y) { t = Concat<axis = 0>(e, a, e) y = Relu(t) }",
        {"Relu": 1},
    ),
    "padding of some axes": (
        """(float[1,1,3,3] x) => (float[1,1,3,5] y) <float[1,1,1,2] w = {1, 2}, int64[2] p = {1, 2}, int64[1] a = {-1}>
        { t = Pad(x, p, "", a) y = Conv(t, w) }""",
        {"Conv": 1},
    ),
    "padding before a maximum": (
        """(float[1,1,3] x) => (float[1,1,4] y) <int64[6] p = {0, 0, 1, 0, 0, 1}>
        { t = Pad(x, p) y = MaxPool<kernel_shape = [2]>(t) }""",
        {"Pad": 1, "MaxPool": 1},
    ),
    "a flattening of a column": (
        "(float[n,1] x) => (float[n,1] y) { t = Flatten<axis = 2>(x) y = Abs(t) }",
        {"Abs": 1},
    ),
    "a run of reshapings": (
        """(float[n,6] x) => (float[m,3] y) <int64[3] s = {1, -1, 3}, int64[1] a = {0}, int64[1] b = {1}>
        { r = Reshape(x, s) t = Squeeze(r, a) u = Unsqueeze(t, b) y = Flatten(u) }""",
        {"Reshape": 1},
    ),
    "scalar axes": (
        """(float[3] x) => (float[1,1,3] y) <int64 a = {0}> { t = Unsqueeze(x, a) y = Unsqueeze(t, a) }""",
        {"Unsqueeze": 1},
    ),
    "a layout change around a block": (
        IMAGE
        + f"""<float[3] k = {{1, 2, 3}}, float low = {{0}}>
        {{ a = {THERE}(x) b = Mul(a, k) c = Add(k, b) d = Clip(c, low) e = Tanh(d) y = {BACK}(e) }}""",
        {"Mul": 1, "Add": 1, "Clip": 1, "Tanh": 1},
    ),
    "a layout change around a sum": (
        IMAGE + f"{{ n = Neg(x) a = {THERE}(x) b = {THERE}(n) c = Sub(a, b) d = Relu(c) y = {BACK}(d) }}",
        {"Neg": 1, "Sub": 1, "Relu": 1},
    ),
    "a layout change around a residual": (
        IMAGE + f"{{ a = {THERE}(x) b = {BACK}(a) c = Softmax(b) d = {THERE}(c) e = Add(a, d) y = {BACK}(e) }}",
        {"Softmax": 1, "Add": 1},
    ),
    "a maximum of a minimum": (BOUNDS + "{ a = Min(x, high) y = Max(low, a) }", {"Clip": 1}),
    "a run of bounds": (BOUNDS + "{ a = Relu(x) b = Clip(a, low, high) c = Min(b, half) y = Relu(c) }", {"Clip": 1}),
    "bounds that cross": (BOUNDS + "{ a = Min(x, low) y = Max(a, high) }", {"Min": 1, "Max": 1}),
    "a linear layer with transposed weights": (
        """(float[2,3] x, float[4,3] w, float[4] b) => (float[2,4] y)
        { t = Transpose(w) p = MatMul(x, t) y = Add(p, b) }""",
        {"Gemm": 1},
    ),
    "three projections of one input": (
        """(float[1,3,2] x) => (float[6] y) <float[2,2] w = {1, 2, 3, 4}, float[2,2] v = {0, 1, 3, 1},
        float[2,2] u = {2, 2, 1, 0}, float[2] b = {1, 2}, int64[1] s = {6}> {
        a = MatMul(x, w) c = Add(a, b) p = Reshape(c, s) d = MatMul(x, v) e = Add(d, b) q = Reshape(e, s)
        f = MatMul(x, u) g = Add(f, b) r = Reshape(g, s) y = Sum(p, q, r) }""",
        {"Reshape": 4, "Gemm": 3, "Sum": 1},
    ),
    "parts whose sizes are known at run time": (
        """(float[n,4] x, float[3,4] e) => (float[3,4] y, float[n,4] z) <int64 i = {0}, int64 j = {1}> {
        c = Concat<axis = 0>(e, x) a = Shape<end = 1>(e) b = Shape<end = 1>(x) l = Concat<axis = 0>(a, b)
        q = SplitToSequence(c, l) y = SequenceAt(q, i) z = SequenceAt(q, j) }""",
        {"Concat": 2, "Shape": 1, "Split": 1},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_shortens(name):
    text, remaining = CASES[name]
    before = model_of(text)
    after = rewrite(before, "simplify")
    assert census(after) == remaining
    assert_same_results(before, after)
    assert rewrite(after, "simplify") == after


def test_a_known_operator_of_onnx_runtime_is_merged_and_goes_when_unread():
    text = """(float[4] x) => (float[4] y) { a = com.microsoft.Gelu(x) b = com.microsoft.Gelu(x)
        unread = com.microsoft.FastGelu(x) y = Add(a, b) }"""
    before = model_of(text, imports=["com.microsoft"])
    after = rewrite(before, "simplify")
    assert census(after) == {"Gelu": 1, "Add": 1}
    assert_same_results(before, after)


def test_two_stacked_weights_that_are_cut_in_turns_fold():
    layers = " ".join(
        f"a{i} = Gather(w, i{i}) b{i} = Gather(v, i{i}) t{i} = MatMul(x{i}, a{i}) x{i + 1} = MatMul(t{i}, b{i})"
        for i in range(4)
    )
    indices = ", ".join(f"int64 i{i} = {{{i}}}" for i in range(4))
    before = model_of(f"(float[80] x0) => (float[80] x4) <{indices}> {{ {layers} }}")
    stacks = np.random.default_rng(0).normal(0, 0.1, (2, 4, 80, 80)).astype(np.float32)
    before.graph.initializer.extend(map(numpy_helper.from_array, stacks, "wv"))
    after = rewrite(before, "simplify")
    assert census(after) == {"MatMul": 8}
    assert_same_results(before, after)


WASTEFUL = """(float[2,2] x) => (float[2,2] y) <float[2,2] w = {1, 2, 3, 4}, float[2] b = {1, 2}> {
    unread = Exp(x) i = Identity(x) v = Neg(w) p = MatMul(i, v) q = Add(p, b) r = Sin(q) s = Sin(q) y = Sub(r, s) }"""
LEAN = {"Gemm": 1, "Sin": 1, "Sub": 1}


@pytest.mark.parametrize(
    ("names", "remaining"),
    [
        ([], LEAN),
        (["drop-identity"], LEAN | {"Identity": 1}),
        (["drop-*", "merge-nodes"], LEAN | {"Identity": 1, "Sin": 2}),
        (["clean-casts"], LEAN | {"Identity": 1}),
        (["fuse"], {"MatMul": 1, "Add": 1, "Sin": 1, "Sub": 1}),
        (["fold-constants"], LEAN | {"Neg": 1}),
        (["remove-unused"], LEAN | {"Exp": 1}),
    ],
)
def test_skip_leaves_out_what_it_names(names, remaining):
    before = model_of(WASTEFUL)
    after = rewrite(before, "simplify", *(f"--skip={name}" for name in names))
    assert census(after) == remaining
    assert_same_results(before, after)


def test_a_skip_that_names_nothing_is_an_error():
    message = cli("simplify", "--skip", "matmul-ad", write(model_of(WASTEFUL)), code=2).err
    assert "runs nothing named 'matmul-ad'" in message and "did you mean 'matmul-add'" in message

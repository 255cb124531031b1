"""What `edit` does to inputs and outputs, and where `extract` can cut."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import assert_arrays_match, census, cli, model_of, rewrite, run, sample_inputs, write


def shape_of(info):
    return [dim.dim_param or dim.dim_value for dim in info.type.tensor_type.shape.dim]


def names(infos):
    return [info.name for info in infos]


def test_a_type_passes_through_moves_to_the_cast_that_ends_them():
    before = model_of("""(uint8[1,2,3] X) => (float[1,3,2] Y, int64[3] S) <uint8[1,3,2] T> {
        S = Shape(X)  T = Transpose<perm = [0,2,1]>(X)  C = Cast<to = 1>(T)  Y = Sqrt(C) }""")
    after = rewrite(before, "edit", "--type", "X=float")
    inputs = sample_inputs(before)
    assert census(after) == {"Shape": 1, "Transpose": 1, "Sqrt": 1}
    assert_arrays_match(run(after, {"X": inputs["X"].astype(np.float32)}), run(before, inputs))


def test_a_graph_that_computes_in_the_old_type_still_does():
    before = model_of("(int64[3] X) => (int64[3] Y, int64[3] Z) <int64 k = {2}> { Y = Div(X, k) Z = Neg(Y) }")
    after = rewrite(before, "edit", "--type", "X=float", "--type", "Y=int32")
    got = run(after, {"X": np.array([1, 3, 5], np.float32)})
    assert_arrays_match(got, [np.array([0, 1, 2], np.int32), np.array([0, -1, -2])])


@pytest.mark.parametrize(
    ("layout", "order"), [("NHWC", (0, 2, 3, 1)), ("NCHW", (0, 3, 1, 2)), ("abcd:dacb", (3, 0, 2, 1))]
)
def test_layouts(layout, order):
    before = model_of("(float[n,2,4,5] X) => (float[n,2,4,5] Y) { Y = Softmax<axis = 1>(X) }")
    after = rewrite(before, "edit", "--verify", "--layout", f"X={layout}", "--layout", f"Y={layout}")
    x = sample_inputs(before)["X"]
    assert shape_of(after.graph.input[0]) == [["n", 2, 4, 5][axis] for axis in order]
    assert_arrays_match(run(after, {"X": x.transpose(order)}), [run(before, {"X": x})[0].transpose(order)])


@pytest.mark.parametrize("ir_version", [3, 8])
@pytest.mark.parametrize(
    ("shape", "text", "value"),
    [("2", "1.5", [1.5, 1.5]), ("2", "[1,-2]", [1, -2]), ("n", "3,4", [3, 4]), ("n", "k.npy", [5, 6])],
)
def test_freezing(shape, text, value, ir_version):
    before = model_of(f"(float[{shape}] X, float[{shape}] K) => (float[{shape}] Y) {{ Y = Mul(X, K) }}", 9, ir_version)
    np.save("k.npy", np.array([5, 6], np.float32))
    after = rewrite(before, "edit", "--verify", "--freeze", f"K={text}")
    assert names(after.graph.input) == ["X"] and shape_of(after.graph.input[0]) == [2]
    assert_arrays_match(run(after, {"X": np.ones(2, np.float32)}), [np.array(value, np.float32)])


@pytest.mark.parametrize(
    ("flag", "value", "code", "words"),
    [
        ("--type", "X=real", 2, "a type is"),
        ("--type", "x=int32", 1, "did you mean 'X'"),
        ("--layout", "X=NHWC", 1, "the layout has 4 axes"),
        ("--layout", "X=AB:AA", 2, "a letter for each axis"),
        ("--freeze", "X=1,2", 2, "'X' is float[2,3]"),
        ("--freeze", "X=two", 2, "give one number"),
        ("--freeze", "X=none.npy", 2, "none.npy"),
        ("--freeze", "X=ints.npy", 1, "holds int64[2,3]"),
    ],
)
def test_bad_values(flag, value, code, words):
    np.save("ints.npy", np.zeros((2, 3), np.int64))
    model = write(model_of("(float[2,3] X) => (float[2,3] Y) { Y = Neg(X) }"))
    assert words in cli("edit", flag, value, model, "-o", "out.onnx", code=code).err
    assert not Path("out.onnx").exists()


def test_a_frozen_number_must_fit_its_type():
    model = write(model_of("(float16[2] X) => (float16[2] Y) { Y = Neg(X) }"))
    assert "'X' is float16[2]" in cli("edit", "--freeze", "X=1e6", model, code=2).err


CACHE = """(float[past] P, float[seq] X, float["past+seq"] M) => (float["past+seq"] Y) {
    K = Concat<axis = 0>(P, X)  Y = Add(K, M) }"""


def test_a_formula_follows_its_parts():
    half = rewrite(model_of(CACHE), "edit", "--dim", "past=3")
    assert shape_of(half.graph.input[2]) == ["3+seq"]
    assert shape_of(rewrite(half, "edit", "--dim", "seq=2").graph.input[2]) == [5]
    flags = ["--dim", "past=3", "--dim", "seq=2", "--dim", "past+seq=9"]
    assert "its parts make it 5" in cli("edit", *flags, write(model_of(CACHE)), "--dry-run", code=1).err


BRANCHES = """(float[n,2] X, bool c) => (float[n,2] Y) <float[2] w = {1,2}> {
    [first] A = Mul(X, w)
    [choice] Y = If(c) <then_branch = t () => (float[n,2] a) { u = Neg(A)  a = Abs(u) },
        else_branch = e () => (float[n,2] b) <float two = {2}> {
            u = Exp(A)  [root] r = Sqrt(u)  v = Mul(r, two)  b = Neg(v) }>
}"""


def test_inferred_shapes_are_those_of_onnx():
    before = model_of(BRANCHES)
    after, expected = rewrite(before, "edit", "--infer-shapes"), onnx.shape_inference.infer_shapes(before)
    assert after.graph.value_info == expected.graph.value_info and len(after.graph.value_info) == 1
    for ours, theirs in zip(after.graph.node[1].attribute, expected.graph.node[1].attribute, strict=True):
        assert ours.g.value_info == theirs.g.value_info


@pytest.mark.parametrize(
    ("flags", "inputs", "outputs", "formula"),
    [
        ("--inputs r --outputs v", ["r"], ["v"], lambda x: 2 * x),
        ("--inputs r", ["r"], ["b"], lambda x: -2 * x),
        ("--outputs v", ["X"], ["v"], lambda x: 2 * np.sqrt(np.exp(x * np.float32([1, 2])))),
        ("--inputs root --outputs root", ["u"], ["r"], np.sqrt),
        ("--inputs fir* --outputs f?rst", ["X"], ["A"], lambda x: x * np.float32([1, 2])),
        ("--inputs A --outputs [v]", ["A"], ["v"], lambda x: 2 * np.sqrt(np.exp(x))),
    ],
)
def test_extract_takes_nodes_globs_and_inner_values(flags, inputs, outputs, formula):
    part = rewrite(model_of(BRANCHES), "extract", *flags.split())
    assert (names(part.graph.input), names(part.graph.output)) == (inputs, outputs)
    x = np.float32([[0.5, 1], [2, 3]])
    assert_arrays_match(run(part, {inputs[0]: x}), [formula(x)])


@pytest.mark.parametrize("outputs", ["u", "a,v"])
def test_extract_takes_one_branch_only(outputs):
    assert "in both choice/" in cli("extract", "--outputs", outputs, write(model_of(BRANCHES)), "--dry-run", code=1).err


def test_extract_makes_inputs_of_a_loops_carried_values():
    model = model_of("""(float[2] X, int64 n) => (float[2] Y) <bool go = {1}> {
        Y = Loop(n, go, X) <body = b (int64 i, bool c, float[2] s) => (bool d, float[2] t) {
            d = Identity(c)  t = Add(s, X) }> }""")
    part = rewrite(model, "extract", "--outputs", "t")
    assert_arrays_match(run(part, {"X": np.float32([1, 2]), "s": np.float32([3, 4])}), [np.float32([4, 6])])


def test_the_gradient_of_an_unrolled_recurrence_stores_no_zeros():
    steps = range(12)
    nodes = " ".join(f"x{t} = Gather(X, i{t}) s{t} = Add(x{t}, h{t}) h{t + 1} = Tanh(s{t})" for t in steps)
    indices = ", ".join(f"int64 i{t} = {{{t}}}" for t in steps)
    before = model_of(f"(float[12,500] X) => (float[500] h12) <float h0 = {{0}}, {indices}> {{ {nodes} }}")
    after = rewrite(before, "grad")
    x = sample_inputs(before)["X"]
    assert after.ByteSize() < x.nbytes
    states = [np.zeros(500, np.float32)]
    for row in x:
        states.append(np.tanh(row + states[-1]))
    expected = np.cumprod(1 - np.array(states[:0:-1]) ** 2, axis=0)[::-1]
    assert_arrays_match(run(after, {"X": x, "h12_grad": np.ones(500, np.float32)})[1:], [expected], 1e-4)

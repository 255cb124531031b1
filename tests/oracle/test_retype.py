"""`retype`, judged by the onnx checker and by ONNX Runtime with float16 really rounded."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import census, cli, model_of, rewrite, run, sample_inputs, walk, write
from onnx import TensorProto, helper, numpy_helper

HALF = ("retype", "--to", "float16")
INT32 = ("retype", "--to", "int32")
LIB = '<domain: "lib", opset_import: ["": 18]> '


def types_of(model):
    """The name of the element type of each value of the main graph."""
    graph = onnx.shape_inference.infer_shapes(model, strict_mode=True).graph
    numbers = {info.name: info.type.tensor_type.elem_type for info in (*graph.input, *graph.value_info, *graph.output)}
    numbers |= {tensor.name: tensor.data_type for tensor in graph.initializer}
    return {name: TensorProto.DataType.Name(number).lower() for name, number in numbers.items()}


def constants_of(model):
    return {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}


def with_arrays(model, **arrays):
    model.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in arrays.items())
    return model


def run_rounded(model, inputs):
    """Making each float16 value an output would not stop the runtime from handing it on as float."""
    copy, types = onnx.ModelProto.FromString(model.SerializeToString()), types_of(model)
    del copy.graph.node[:]
    for node in model.graph.node:
        halves = [name for name in node.output if types.get(name) == "float16"]
        copy.graph.node.append(node)
        copy.graph.node[-1].output[:] = [f"{name}:0" if name in halves else name for name in node.output]
        for name in halves:
            steps = ((f"{name}:0", f"{name}:1"), (f"{name}:1", name))
            copy.graph.node.extend(helper.make_node("Identity", [source], [result]) for source, result in steps)
    declared = {info.name: info.type.tensor_type.elem_type for info in model.graph.input}
    return run(copy, {k: v.astype(helper.tensor_dtype_to_np_dtype(declared[k])) for k, v in inputs.items()})


def assert_close(before, after, inputs=None, share=0.01):
    inputs = sample_inputs(before) if inputs is None else inputs
    assert [info.name for info in after.graph.output] == [info.name for info in before.graph.output]
    for got, want in zip(run_rounded(after, inputs), run(before, inputs), strict=True):
        assert got.shape == want.shape
        assert np.linalg.norm(got.astype(float) - want) <= share * np.linalg.norm(want.astype(float))


def calibrated(model, inputs, *arguments):
    np.savez("inputs.npz", **inputs)
    notes = cli(*HALF, "--inputs", "inputs.npz", *arguments, write(model), "-o", "result.onnx").err
    onnx.checker.check_model("result.onnx", full_check=True)
    return onnx.load("result.onnx"), notes


LAYER = "(float[2,2] X) => (float[2,2] Y) <float[2,2] W = {0.1, 0.2, 0.3, 0.7}> { M = MatMul(X, W) Y = Relu(M) }"

# The body between float[2,2] X and Y, and the Casts that the result needs.
SHAPES = {
    "one value read twice": ("{ A = Neg(X) B = Abs(X) Y = Add(A, B) }", 2),
    "nothing but moves": ("{ Y = Transpose(X) }", 0),
    "a split is cast before it": ("{ A, B = Split<num_outputs = 2>(X) C = Neg(A) D = Abs(B)"
                                  " Y = Concat<axis = 0>(C, D) }", 2),
    "a cast changes its type": ("{ B = IsNaN(X) F = Cast<to = 1>(B) Y = Add(X, F) }", 3),
    "casts become needless": ("{ H = Cast<to = 10>(X) N = Neg(H) F = Cast<to = 1>(N) Y = Abs(F) }", 2),
    "a filler": ("{ S = Shape(X) Z = ConstantOfShape(S) C = Constant<value_float = 2.0>()"
                 " A = Add(Z, C) Y = Mul(X, A) }", 2),
    "a type attribute": ("{ E = EyeLike<dtype = 1>(X) Y = Add(X, E) }", 2),
    "scales stay float": ("<float[2] S = {1, 1}> { R = Resize(X, , S) Y = Neg(R) }", 2),
    "a sequence": ("<int64 I = {1}> { N = Neg(X) Q = SequenceConstruct(X, N) E = SequenceAt(Q, I) Y = Abs(E) }", 2),
    "a branch": ("<bool C = {1}> { N = Abs(X) I = If(C) <then_branch = t () => (float[2,2] A) { A = Neg(N) },"
                 " else_branch = e () => (float[2,2] B) { B = Sigmoid(X) }> Y = Tanh(I) }", 2),
    "a loop": ("<int64 N = {3}> { Y = Loop(N, , X) <body = b (int64 i, bool c, float[2,2] S) => (bool d, float[2,2] T)"
               " <float K = {0.5}> { d = Identity(c) M = Mul(S, K) T = Add(M, X) }> }", 2),
    "a scan": ("<float[2] Z = {0, 0}> { L, Y = Scan(Z, X) <num_scan_inputs = 1, body = b (float[2] S, float[2] R)"
               " => (float[2] T, float[2] O) { T = Add(S, R) O = Neg(T) }> }", 2),
    "a function": ("{ A = lib.F(X) Y = lib.F(A) } " + LIB +
                   "F (P) => (Q) { K = Constant<value_float = 0.5>() Q = Mul(P, K) }", 2),
}  # fmt: skip


@pytest.mark.parametrize("name", SHAPES)
def test_takes_the_fewest_casts(name):
    body, casts = SHAPES[name]
    before = model_of("(float[2,2] X) => (float[2,2] Y) " + body, imports=["lib"])
    after = rewrite(before, *HALF)
    assert census(after).get("Cast", 0) == casts
    assert len(after.functions) == len(before.functions)
    assert_close(before, after)


@pytest.mark.parametrize("name", sorted(set(SHAPES) - {"a cast changes its type"}))
def test_needs_no_cast_if_the_interface_changes_too(name):
    before = model_of("(float[2,2] X) => (float[2,2] Y) " + SHAPES[name][0], imports=["lib"])
    after = rewrite(before, *HALF, "--interface")
    assert "Cast" not in census(after) and types_of(after)["X"] == types_of(after)["Y"] == "float16"
    assert_close(before, after)


def test_a_function_called_with_two_types_is_inlined():
    body = (
        "{ I = Cast<to = 6>(X) J = lib.F(I) K = Cast<to = 1>(J) Y = lib.F(K) } " + LIB + "F (P) => (Q) { Q = Neg(P) }"
    )
    before = model_of("(float[2,2] X) => (float[2,2] Y) " + body, imports=["lib"])
    after = rewrite(before, *HALF)
    assert not after.functions
    assert_close(before, after)


@pytest.mark.parametrize("choice", [("--keep-op", "MatMul"), ("--keep-node", "MatMul_0")])
def test_a_kept_node_keeps_its_weights(choice):
    before = model_of(LAYER)
    after = rewrite(before, *HALF, *choice)
    assert after.graph.initializer == before.graph.initializer and after.graph.node[0] == before.graph.node[0]
    assert types_of(after)[after.graph.node[-1].input[0]] == "float16"


def test_an_unknown_operator_keeps_its_types():
    before = model_of(
        "(float[2] X) => (float[2] Y) <float[2] B> { A = Neg(X) B = lib.Op(A) Y = Abs(B) }", imports=["lib"]
    )
    after = rewrite(before, *HALF)
    (custom,) = [node for node in after.graph.node if node.domain]
    assert [types_of(after)[name] for name in (*custom.input, *custom.output, "A")] == ["float", "float", "float16"]


def test_weights_only_leaves_the_arithmetic():
    after = rewrite(model_of(LAYER), *HALF, "--weights-only")
    assert [types_of(after)[name] for name in "WM"] == ["float16", "float"] and census(after)["Cast"] == 1
    assert_close(model_of(LAYER), after)


@pytest.mark.parametrize("placement", ["--embed-data", "--external-data"])
def test_large_weights_are_rounded_as_numpy_does(placement):
    weights = np.random.default_rng(0).normal(size=(3, 100_003)).astype(np.float32)
    model = with_arrays(model_of("(float[1,3] X) => (float[1,100003] Y) { Y = MatMul(X, W) }"), W=weights)
    cli("convert", placement, write(model), "-o", "stored.onnx")
    cli(*HALF, "stored.onnx", "-o", "half.onnx")
    np.testing.assert_array_equal(constants_of(onnx.load("half.onnx"))["W"], weights.astype(np.float16), strict=True)


def test_goes_back_to_float_without_casts():
    half = rewrite(model_of(LAYER), *HALF)
    after = rewrite(half, "retype", "--to", "float")
    assert census(after) == {"MatMul": 1, "Relu": 1} and set(types_of(after).values()) == {"float"}
    assert_close(model_of(LAYER), after)


def test_bfloat16_leaves_an_operator_that_lacks_it():
    before = model_of("(float[2] X) => (float[2] Y) <float C = {259}> { A = Add(X, C) Y = Softsign(A) }")
    after = rewrite(before, "retype", "--to", "bfloat16")
    assert (types_of(after)["A"], float(constants_of(after)["C"])) == ("bfloat16", 260)
    assert types_of(after)[after.graph.node[-1].input[0]] == "float"
    assert "convert --opset 13" in cli("retype", "--to", "bfloat16", write(model_of(LAYER, 11)), code=1).err


MASKED = """(float[2,3] X, float[2,3] M) => (float[2,3] Y) <float One = {1}, float Least = {-3.4028234e38}>
    { Off = Sub(One, M) Bias = Mul(Off, Least) S = Add(X, Bias) Y = Softmax(S) }"""


def test_a_mask_constant_is_clamped_and_a_row_without_keys_stays_finite():
    after = rewrite(model_of(MASKED), *HALF)
    assert census(after)["Cast"] == 3 and -65504 < constants_of(after)["Least"] < -1e4
    (result,) = run_rounded(after, {"X": np.full((2, 3), -40.0), "M": np.array([[1, 1, 0], [0, 0, 0]])})
    np.testing.assert_allclose(result, [[0.5, 0.5, 0], [1 / 3] * 3], atol=1e-3)


HAZARDS = {
    "a large factor": ("<float C = {1e6}> { A = Mul(X, C) B = Neg(A) Y = Div(B, C) }", 2),
    "a mask that is given out": ("<float C = {-1e9}> { Y = Add(X, C) }", 1),
    "a high minimum": ("<float C = {1e6}> { Y = Clip(X, C) }", 1),
    "a low maximum": ("<float C = {-1e6}> { Y = Clip(X, , C) }", 1),
    "a product of constants": ("<float A = {300}, float B = {400}> { P = Mul(A, B) M = Mul(X, A) Y = Div(M, P) }", 1),
    "an epsilon": ("<float E = {1e-12}> { A = Abs(X) B = Add(A, E) Y = Div(X, B) }", 0),
    "a square": ("{ S = Mul(X, X) M = ReduceMean(S) R = Sqrt(M) Y = Div(X, R) }", 300),
    "an angle": ("<int64[2] P = {2049, 4099}, float F = {0.37}>"
                 " { C = Cast<to = 1>(P) A = Mul(C, F) S = Sin(A) Y = Mul(X, S) }", 1),
    "a size": ("<int64[1] N = {70001}>"
               " { E = Tile(X, N) S = Size(E) C = Cast<to = 1>(S) R = Sqrt(C) Y = Mul(X, R) }", 1),
}  # fmt: skip


@pytest.mark.parametrize("name", HAZARDS)
def test_is_safe_without_inputs(name):
    body, value = HAZARDS[name]
    before = model_of("(float[2] X) => (float[2] Y) " + body)
    assert_close(before, rewrite(before, *HALF), {"X": np.float32([value, value])})


def test_a_cast_to_integers_reads_the_unrounded_input():
    before = model_of("(float[2] X) => (float[2] Y, int64[2] I) { Y = Neg(X) T = Transpose(X) I = Cast<to = 7>(T) }")
    assert run_rounded(rewrite(before, *HALF), {"X": np.float32([2049, 1])})[1].tolist() == [2049, 1]


def test_a_label_encoder_keeps_the_type_of_its_keys():
    body = "{ N = Neg(X) Y = ai.onnx.ml.LabelEncoder<keys_int64s = [0, -1], values_int64s = [5, 6]>(N) }"
    before = model_of("(int64[2] X) => (int64[2] Y) " + body)
    before.opset_import.add(domain="ai.onnx.ml", version=3)
    assert_close(before, rewrite(before, *INT32, "--interface"), share=0)


def test_what_onnx_cannot_infer_in_the_new_type_stays():
    pad = "(float[2] X) => (float[4] Y) <int64[2] P = {1, 1}, int64[1] A = {0}> { Y = Pad(X, P, , A) }"
    assert types_of(rewrite(model_of(pad), *INT32))["A"] == "int64"
    sequence = model_of("(seq(float[2]) X) => (seq(float[2]) Y) { Y = Identity(X) }")
    assert rewrite(sequence, "retype", "--to", "bfloat16", "--interface") == sequence


def test_no_cast_comes_between_quantised_nodes():
    body = "<float S = {0.1}> { D = DequantizeLinear(X, S) M = MatMul(D, D) Y = QuantizeLinear(M, S) }"
    before = model_of("(uint8[2,2] X) => (uint8[2,2] Y) " + body)
    assert rewrite(before, *HALF) == before


def test_inputs_show_what_overflows():
    body = "<float C = {1000}> { N = Neg(X) Big = Mul(N, C) Small = Div(Big, C) Y = Abs(Small) }"
    before = model_of("(float[2] X) => (float[2] Y) " + body)
    after, notes = calibrated(before, {"X": np.float32([300, 1])})
    assert [types_of(after)[name] for name in ("N", "Big", "Small")] == ["float16", "float", "float"]
    assert "'Big' reaches 3e+05" in notes
    assert_close(before, after, {"X": np.float32([300, 1])})
    assert types_of(calibrated(before, {"X": np.float32([3, 1])})[0])["Big"] == "float16"


def test_inputs_show_what_overflows_in_a_function_in_a_loop():
    before = model_of(
        """(float[2] X) => (float[2] Y) <int64 N = {3}> { L = Loop(N, , X) <body = b (int64 i, bool c, float[2] S)
           => (bool d, float[2] T) { d = Identity(c) T = lib.F(S) }> Y = Log(L) }"""
        + LIB
        + "F (P) => (Q) { K = Constant<value_float = 100.0>() Q = Mul(P, K) }",
        imports=["lib"],
    )
    after, notes = calibrated(before, {"X": np.float32([1, 2])})
    assert "reaches 2e+06" in notes and len(after.functions) == 1
    assert not [node for node in walk(after) if node.op_type == "Cast" and node.attribute[0].i == TensorProto.FLOAT16]


def test_inputs_show_what_loses_too_much():
    body = "<float C = {4096}> { Up = Add(X, C) Down = Sub(Up, C) A = Tanh(Down) B = Neg(A) Y = Sigmoid(B) }"
    before = model_of("(float[8] X) => (float[8] Y) " + body)
    inputs = {"X": np.linspace(0.2, 1.4, 8, dtype=np.float32)}
    after, notes = calibrated(before, inputs)
    assert "rounding was measured" in notes and [types_of(after)[name] for name in ("Up", "B")] == ["float", "float16"]
    assert_close(before, after, inputs)
    assert types_of(calibrated(before, inputs, "--max-error", "10")[0])["Up"] == "float16"


def test_an_error_that_no_node_can_make_up_for_is_refused():
    np.savez("inputs.npz", X=np.float32([[1, 2], [3, 4.1]]))
    arguments = (*HALF, "--weights-only", "--inputs", "inputs.npz", "--max-error", "1e-7", write(model_of(LAYER)))
    assert "output 'Y' is off by" in cli(*arguments, code=1).err
    assert not Path("model.rw.onnx").exists()


LOOKUP = """(int64[N] I) => (float[?] Y, int64[?] Z) <float[4] T = {1, 2, 3, 4}, int64 One = {1}, int64[1] A = {0},
    int64[1] From = {1}, int64 End = {9223372036854775807}> { J = Add(I, One) E = Unsqueeze(End, A)
    K = Slice(J, From, E) Y = Gather(T, K) S = Shape(K) Z = Reshape(K, S) }"""


@pytest.mark.parametrize(("arguments", "casts"), [((), 2), (("--interface",), 0)])
def test_int32_keeps_sizes_and_clamps_an_open_end(arguments, casts):
    after = rewrite(model_of(LOOKUP), *INT32, *arguments)
    assert census(after).get("Cast", 0) == casts and [types_of(after)[name] for name in "KS"] == ["int32", "int64"]
    assert_close(model_of(LOOKUP), after, share=0)


def test_an_integer_that_does_not_fit_is_refused_or_kept():
    body = "<int64 C = {3000000000}, int64 D = {7}> { M = Mul(X, C) Y = Mod(M, D) }"
    before = model_of("(int64[2] X) => (int64[2] Y) " + body)
    assert "Mul_0 reads 'C'" in cli(*INT32, write(before), code=1).err
    assert_close(before, rewrite(before, *INT32, "--keep-op", "Mul"), {"X": np.int64([1, 2])}, share=0)


OVERFLOWS = {
    "a product": "<int64 C = {50000}> { P = Mul(C, C) Y = Add(X, P) }",
    "a power": "<int64 B = {2}, int64 E = {40}> { P = Pow(B, E) Y = Mod(X, P) }",
    "a cast": "<float C = {1e10}> { P = Cast<to = 7>(C) Y = Add(X, P) }",
    "a hash": "<int64 C = {1103515245}, int64 M = {1000003}> { P = Mul(X, C) Y = Mod(P, M) }",
}


@pytest.mark.parametrize("name", OVERFLOWS)
def test_an_integer_that_constants_take_out_of_range_is_kept(name):
    before = model_of("(int64[2] X) => (int64[2] Y) " + OVERFLOWS[name])
    inputs = {"X": np.int64([3, 7])}
    np.testing.assert_array_equal(run(rewrite(before, *INT32), inputs)[0], run(before, inputs)[0])


@pytest.mark.parametrize(("given", "formal"), [("<k = 5000000000>", "k"), ("", "k: int = 5000000000")])
def test_an_attribute_of_a_function_that_does_not_fit_is_refused(given, formal):
    Path("call.onnxtxt").write_text(
        f'<ir_version: 9, opset_import: ["": 18, "lib": 1]> g (int64[2] X) => (int64[2] Y) {{ Y = lib.F{given}(X) }}'
        f"{LIB} F <{formal}> (A) => (B) {{ C = Constant<value_int: int = @k>() B = Add(A, C) }}"
    )
    assert "5000000000 does not fit" in cli(*INT32, "call.onnxtxt", code=1).err


@pytest.mark.parametrize(("text", "command"), [(LAYER, HALF), (LOOKUP, INT32)])
def test_verify_follows_the_interface(text, command):
    assert "agree" in cli(*command, "--interface", "--verify", write(model_of(text))).err


def test_verify_takes_inputs_on_which_the_result_overflows():
    write(model_of("(float[1] X) => (float[1] Y) { Y = Add(X, X) }"))
    np.save("x.npy", np.float32([40000]))
    assert "is inf" in cli(*HALF, "--verify", "--input", "X=x.npy", "model.onnx", code=1).err
    np.savez("inputs.npz", X=np.float32([40000]))
    assert "on 1 set" in cli(*HALF, "--verify", "--inputs", "inputs.npz", "model.onnx").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["retype"], "needs a type"),
        ([*HALF, "--from", "int64"], "cannot retype from int64"),
        ([*HALF, "--interface", "--weights-only"], "exclude each other"),
        ([*HALF, "--max-error", "0.1"], "needs --inputs"),
        ([*HALF, "--keep-op", "MatMull"], "MatMul"),
        ([*HALF, "--inputs", "missing.npz"], "missing.npz"),
    ],
)
def test_bad_flags_write_nothing(arguments, message):
    assert message in cli(*arguments, write(model_of(LAYER)), code=(1, 2)).err
    assert not Path("model.rw.onnx").exists()


@pytest.mark.parametrize(
    ("text", "types"),
    [(LAYER, "[float16]"), (LOOKUP.replace("S = Shape(K) Z = Reshape(K, S)", "Z = Neg(K)"), "[float16, int32]")],
)
def test_a_target_gets_the_types_that_it_has(text, types):
    Path("target.yaml").write_text(f"require: {{types: {types}}}")
    refusal = cli("convert", "--target", "target.yaml", write(model_of(text)), code=1)
    assert "--allow-approximate" in refusal.err
    after = rewrite(model_of(text), "convert", "--target", "target.yaml", "--allow-approximate")
    assert "float" not in types_of(after).values()
    assert_close(model_of(text), after)

"""`run` and `verify` on float16, archives of inputs, formulas of sizes and freed batches."""

import json

import numpy as np
import pytest
from harness import cli, model_of, write

SQUARE = "S = Mul({0}, {0}) {1} = Sqrt(S)"
OVERFLOWS = {
    "graph": "{ " + SQUARE.format("X", "Y") + " }",
    "branch": "<bool C = {1}> { Y = If(C) <then_branch = t () => (float16[2] A) { "
    + SQUARE.format("X", "A")
    + " }, else_branch = e () => (float16[2] B) { B = Neg(X) }> }",
    "function": '{ Y = lib.Norm(X) } <domain: "lib", opset_import: ["": 18]> Norm (A) => (B) { '
    + SQUARE.format("A", "B")
    + " }",
    "function of two types": "{ W = Cast<to = 1>(X) V = lib.Norm(W) N = Cast<to = 10>(V) Y = lib.Norm(N) }"
    ' <domain: "lib", opset_import: ["": 18]> Norm (A) => (B) { ' + SQUARE.format("A", "B") + " }",
}


def saved_run(model, *arguments, **inputs):
    np.savez("inputs.npz", **inputs)
    cli("run", "--inputs", "inputs.npz", "--save", "out", *arguments, write(model))
    return np.load("out/Y.npy")


@pytest.mark.parametrize("place", OVERFLOWS)
def test_float16_overflows_between_nodes(place):
    model = model_of("(float16[2] X) => (float16[2] Y) " + OVERFLOWS[place], imports=["lib"])
    assert saved_run(model, X=np.float16([300, 3])).tolist() == [np.inf, 3]


def test_a_cast_there_and_back_rounds():
    model = model_of("(float[1] X) => (float[1] Y) { H = Cast<to = 10>(X) N = Neg(H) Y = Cast<to = 1>(N) }")
    assert saved_run(model, X=np.float32([2049])).tolist() == [-2048]


def test_a_hook_sees_the_overflow():
    model = model_of("(float16[2] X) => (float16[2] Y) " + OVERFLOWS["graph"])
    cli("hook", "--op", "Mul", "--side", "outputs", write(model), "-o", "hooked.onnx")
    np.savez("inputs.npz", X=np.float16([300, 3]))
    report = json.loads(cli("run", "--inputs", "inputs.npz", "--format", "json", "hooked.onnx").out)
    assert [(seen["name"], seen["inf"]) for seen in report["hooked"] + report["outputs"]] == [("S", 1), ("Y", 1)]


def test_an_archive_may_file_inputs_beside_outputs_and_a_single_array_wins():
    model = model_of("(float[1] A, float[1] B) => (float[1] Y) { Y = Sub(A, B) }")
    np.save("b.npy", np.float32([1]))
    arrays = {"in/A": np.float32([5]), "in/B": np.float32([3]), "out/Y": np.float32([2])}
    assert saved_run(model, **arrays).tolist() == [2]
    assert saved_run(model, "--input", "B=b.npy", **arrays).tolist() == [4]
    np.savez("typo.npz", AA=np.float32([5]))
    assert "no input is named 'AA'" in cli("run", "--inputs", "typo.npz", "model.onnx", code=2).err


def test_strings_keep_their_nul():
    model = model_of("(string[2] X) => (string[2] Y) { Y = Identity(X) }")
    assert saved_run(model, X=np.array(["a\0b", "c"])).tolist() == ["a\0b", "c"]


@pytest.mark.parametrize(("arguments", "size"), [([], 6), (["--dim", "past=7"], 10), (["--dim", "seq=0"], 3)])
def test_a_formula_follows_its_names(arguments, size):
    model = model_of(
        "(float[total] M, float[past] P, float[seq] X) => (float[?] Y) { K = Concat<axis = 0>(P, X) Y = Add(K, M) }"
    )
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = "past + seq"
    assert saved_run(model, *arguments).shape == (size,)


WIDE = "(float[64] X) => (float[64] Y) <float C = {0.3337}> { P = Neg(X) Y = Mul(P, C) }"
NARROW = {
    "computed": "<float16 C = {13655}> { H = Cast<to = 10>(X) P = Neg(H) M = Mul(P, C) Y = Cast<to = 1>(M) }",
    "stored": "<float16 H = {13655}> { C = Cast<to = 1>(H) P = Neg(X) Y = Mul(P, C) }",
}


@pytest.mark.parametrize("kind", NARROW)
def test_the_tolerance_does_not_depend_on_the_order(kind):
    write(model_of(WIDE), "a.onnx")
    write(model_of("(float[64] X) => (float[64] Y) " + NARROW[kind]), "b.onnx")
    for pair in (("a.onnx", "b.onnx"), ("b.onnx", "a.onnx")):
        cli("verify", *pair)
        cli("verify", "--rtol", "1e-6", "--atol", "0", *pair, code=1)


def test_layers_give_the_error_of_each_inner_value():
    write(model_of(WIDE), "a.onnx")
    write(model_of("(float[64] X) => (float[64] Y) " + NARROW["computed"]), "b.onnx")
    x = np.linspace(1, 2, 64, dtype=np.float32)
    np.savez("inputs.npz", X=x)
    arguments = ("verify", "--layers", "--inputs", "inputs.npz", "a.onnx", "b.onnx")
    layers = json.loads(cli(*arguments, "--format", "json").out)["layers"]
    assert [layer["name"] for layer in layers] == ["P", "Y"]
    assert layers[0]["norm_error"] == pytest.approx(np.linalg.norm(x.astype(np.float16) - x) / np.linalg.norm(x), 1e-4)
    assert "Neg_1" in cli(*arguments).out


BAKED = {
    "dropped": "<int64[1] S = {-1}, int64[1,4] I = {0, 1, 2, 3}> { F = Reshape(X, S) Y = Gather(F, I) }",
    "merged": "<int64[2] S = {1, -1}> { R = Reshape(X, S) Y = Softmax<axis = 1>(R) }",
    "mixed": "{ Y = Softmax<axis = 0>(X) }",
    "fixed": "<int64[2] S = {1, 4}> { Y = Reshape(X, S) }",
}


def verify_batch(body, batch, code):
    write(model_of(f"(float[1,4] X) => (float[?,?] Y) {body}"), "one.onnx")
    write(model_of(f"(float[{batch},4] X) => (float[?,?] Y) {body}"), "many.onnx")
    return cli("verify", "one.onnx", "many.onnx", code=code)


@pytest.mark.parametrize("fault", BAKED)
def test_a_batch_that_is_baked_in_is_caught(fault):
    assert "a batch of 3" in verify_batch(BAKED[fault], "N", 1).err


@pytest.mark.parametrize("batch", ["N", 5])
@pytest.mark.parametrize("body", ["{ Y = Softmax<axis = 1>(X) }", "{ Y = Transpose(X) }"])
def test_a_batch_that_equals_single_runs_agrees(body, batch):
    assert "agrees" in verify_batch(body, batch, 0).out

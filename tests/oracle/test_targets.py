"""`convert --target`, and the built-in targets against their real runtimes."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import ROOT, assert_same_results, census, cli, model_of, rewrite, run, sample_inputs, write
from onnx.reference import ReferenceEvaluator


@pytest.fixture(scope="module")
def old_onnxruntime():
    """A Python with ONNX Runtime 1.15, installed on first use."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "onnxrw/onnxruntime-1.15"
    if not (folder / "complete").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", "onnxruntime==1.15.1", "numpy==1.26.4"], check=True)
        (folder / "complete").touch()
    return "onnxruntime-1.15", folder / "bin/python"


@pytest.fixture(scope="module")
def opencv():
    subprocess.run([ROOT / "tools/install-packages", "python3-opencv"], check=True)
    return "opencv-4.6", "/usr/bin/python3"


def with_weights(text, opset, **shapes):
    model = model_of(text, opset)
    random = np.random.default_rng(1)
    for name, shape in shapes.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(random.normal(0, 0.4, shape).astype("f"), name))
    return model


def decoder():
    """A block of a language model: grouped causal attention with rotary positions, then a gated feed-forward layer."""
    text = """(int64[B,S] Tokens, int64[B,S] Positions) => (float[B,S,10] Odds) {
        X = Gather(Table, Tokens)
        N = RMSNormalization(X, Gain)
        Q = MatMul(N, Wq)  K = MatMul(N, Wk)  V = MatMul(N, Wv)
        TurnedQ = RotaryEmbedding<num_heads = 4>(Q, Cosines, Sines, Positions)
        TurnedK = RotaryEmbedding<num_heads = 2>(K, Cosines, Sines, Positions)
        Mixed = Attention<q_num_heads = 4, kv_num_heads = 2, is_causal = 1>(TurnedQ, TurnedK, V)
        H = Add(X, Mixed)
        Wide = MatMul(H, Up)
        Gate, Value = Split<axis = -1, num_outputs = 2>(Wide)
        Open = Gelu(Gate)  Gated = Mul(Open, Value)
        Logits = MatMul(Gated, Down)
        Odds = Softmax(Logits)
    }"""
    sizes = {"Table": (10, 16), "Gain": 16, "Wq": (16, 16), "Wk": (16, 8), "Wv": (16, 8), "Up": (16, 64)}
    return with_weights(text, 23, Cosines=(8, 2), Sines=(8, 2), Down=(32, 10), **sizes)


def classifier():
    """A stem with ReLU6, a channel gate, a ConvNeXt block, and a head."""
    text = """(float[2,3,16,16] Image) => (float[2,5] Odds)
        <float Low = {0}, float High = {6}, int64[2] Plane = {2, 3}> {
        Stem = Conv<strides = [2, 2], pads = [1, 1, 1, 1]>(Image, W1, B1)
        X = Clip(Stem, Low, High)
        Summary = ReduceMean(X, Plane)  Mixed = Conv(Summary, W2)  Gate = HardSigmoid(Mixed)  Gated = Mul(X, Gate)
        Local = Conv<group = 8, auto_pad = "SAME_LOWER">(Gated, W3)
        Last = Transpose<perm = [0, 2, 3, 1]>(Local)
        Normal = LayerNormalization(Last, Gain, Bias)
        Wide = MatMul(Normal, Up)  Bent = Gelu(Wide)  Narrow = MatMul(Bent, Down)
        First = Transpose<perm = [0, 3, 1, 2]>(Narrow)
        Sum = Add(Gated, First)
        Smooth = AveragePool<kernel_shape = [3, 3], pads = [1, 1, 1, 1], count_include_pad = 1>(Sum)
        Features = ReduceMean<keepdims = 0>(Smooth, Plane)
        Logits = Gemm<alpha = 0.1>(Features, Head)
        Odds = Softmax(Logits)
    }"""
    sizes = {"W1": (8, 3, 3, 3), "B1": 8, "W2": (8, 8, 1, 1), "W3": (8, 1, 4, 4), "Gain": 8, "Bias": 8}
    return with_weights(text, 20, Up=(8, 32), Down=(32, 8), Head=(8, 5), **sizes)


def recurrence():
    """Needs no newer opset, but kernels that are missing."""
    text = """(uint8[2,3,4] A, uint8[4] B) => (float[2,3,1,5] Y) {
        D = Add(A, B)  X = Cast<to = 1>(D)  Y = GRU<layout = 1, hidden_size = 5>(X, W, R) }"""
    return with_weights(text, 14, W=(1, 15, 4), R=(1, 15, 5))


def results_on(runtime, model, inputs):
    """None if the runtime refuses the model."""
    name, python = runtime
    np.savez("inputs.npz", **inputs)
    outputs = [info.name for info in model.graph.output]
    command = [
        python,
        ROOT / "tests/oracle/target_runner.py",
        name,
        write(model),
        "inputs.npz",
        "outputs.npz",
        *outputs,
    ]
    return None if subprocess.run(command, check=False).returncode else list(np.load("outputs.npz").values())


@pytest.mark.parametrize(
    ("fixture", "build", "oracle"),
    [
        ("old_onnxruntime", decoder, run),
        ("old_onnxruntime", classifier, run),
        ("old_onnxruntime", recurrence, lambda model, inputs: ReferenceEvaluator(model).run(None, inputs)),
        ("opencv", classifier, run),
    ],
)
def test_the_runtime_refuses_a_model_and_runs_it_once_converted(request, fixture, build, oracle):
    runtime, before = request.getfixturevalue(fixture), build()
    inputs = sample_inputs(before)
    assert results_on(runtime, before, inputs) is None
    cli("check", "--target", runtime[0], write(before), code=1)
    after = rewrite(before, "convert", "--target", runtime[0])
    cli("check", "--target", runtime[0], "result.onnx")
    for actual, expected in zip(results_on(runtime, after, inputs), oracle(before, inputs), strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-5, strict=True)


def target(text):
    Path("target.yaml").write_text(text)
    return "--target", "target.yaml"


def test_constant_shapes_do_not_count_as_types():
    body = "S = Constant<value_ints = [3, 2]>() R = Reshape(X, S) Y = Gather(R, I)"
    fixed = model_of(f"(float[6] X) => (float[2] Y) <int64 I = {{1}}> {{ {body} }}")
    cli("check", *target("require: {types: [float]}"), write(fixed))
    fed = model_of(f"(float[6] X, int64 I) => (float[2] Y) {{ {body} }}")
    assert "Gather on int64" in cli("check", "--target", "target.yaml", write(fed), code=1).err


def test_a_denied_pattern_is_not_escaped_by_an_older_meaning():
    before = model_of("(float[2,3,4] X) => (float[2,3,4] Y) { Y = Softmax<axis = 1>(X) }", 11)
    after = rewrite(before, "convert", *target("require: {deny: [{match: Softmax(X), where: rank(X) > 2}]}"))
    assert census(after) == {"Flatten": 1, "Softmax": 1, "Reshape": 1}
    assert_same_results(before, after)


def test_a_dynamic_input_is_named_beside_what_it_prevents():
    model = model_of("(float[N,3] X) => (float[N,3] Y) { Y = Hardmax(X) }")
    message = cli("convert", "--target", "opencv-4.6", write(model), code=1).err
    assert "Hardmax" in message and "edit --dim" in message


def test_a_refusal_says_when_an_approximation_would_do():
    model = write(model_of("(float[4] X) => (float[4] Y) { Y = Gelu(X) }", 20))
    assert "--allow-approximate" in cli("convert", *target("require: {deny: [Gelu, Erf]}"), model, code=1).err
    assert "approximately" in cli("convert", "--target", "target.yaml", "--allow-approximate", model).err


def test_no_constant_is_named_as_rknn_would_name_the_copy_of_another():
    model = model_of("(float[4] X) => (float[4] Y) { A = Gelu(X)  B = Gelu(A)  Y = Softsign(B) }", 20)
    result = rewrite(model, "convert", "--target", "rknn-2.3")
    names = {tensor.name for tensor in result.graph.initializer}
    assert len(names) >= 3
    assert not names & {f"{name}_{copy}" for name in names for copy in range(10)}
    assert_same_results(model, result)

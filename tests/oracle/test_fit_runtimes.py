"""The built-in runners and targets on the real packages of tests/requirements-runtimes.txt."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, cli, model_of, rewrite, run, sample_inputs, write

PYTHON = os.environ.get("ONNXRW_PYTHON", sys.executable)
TARGETS = {"openvino": "openvino-2026.5", "opencv": "opencv-5.1", "tract": "tract-0.23", "mnn": "mnn-3.6"}

# None of the four has Scaler.
TEXT = """(float[2,4] X) => (float[2,4] Y, float[2,4] S) {
    S = ai.onnx.ml.Scaler<offset = [1.0, 2.0, 3.0, 4.0], scale = [0.5, 2.0, 0.5, 2.0]>(X)
    R = Relu(X)
    Y = Add(R, S)
}"""


@pytest.fixture(autouse=True)
def _choose_python(monkeypatch):
    monkeypatch.setenv("ONNXRW_PYTHON", PYTHON)


def assert_runs_right(runtime, model):
    inputs = sample_inputs(model)
    np.savez("inputs.npz", **inputs)
    subprocess.run([PYTHON, ROOT / "src/fit/adapters.py", runtime, "result.onnx", "inputs.npz", "out.npz"], check=True)
    for output, expected in zip(model.graph.output, run(model, inputs), strict=True):
        np.testing.assert_allclose(np.load("out.npz")[f"out/{output.name}"], expected, atol=1e-5)


@pytest.mark.parametrize("runtime", TARGETS)
def test_fit_finds_what_the_target_says(runtime):
    model = model_of(TEXT, 13, imports=["ai.onnx.ml"])
    converted = rewrite(model, "convert", "--target", TARGETS[runtime])
    assert rewrite(model, "fit", "--runner", runtime) == converted != model
    assert_runs_right(runtime, model)


def test_onnxruntime_takes_the_model_as_it_is():
    model = model_of(TEXT, 13, imports=["ai.onnx.ml"])
    assert rewrite(model, "fit", "--runner", "onnxruntime") == model


def test_a_missing_package_is_no_fault_of_the_model(monkeypatch):
    Path("tract.py").write_text("raise ImportError('not here')")
    monkeypatch.setenv("PYTHONPATH", os.getcwd())
    model = write(model_of(TEXT, 13, imports=["ai.onnx.ml"]))
    assert "pip install numpy tract" in cli("fit", "--runner", "tract", model, code=2).err

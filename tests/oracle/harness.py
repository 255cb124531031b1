"""Drives the program in $ONNXRW, and asks onnx and ONNX Runtime what they think of its output."""

import collections
import functools
import os
import subprocess
import warnings
from dataclasses import dataclass
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("ONNXRW", ROOT / "build/onnxrw")).resolve()

onnxruntime.set_default_logger_severity(4)


@dataclass
class Outcome:
    code: int
    data: bytes
    err: str

    @property
    def out(self):
        return self.data.decode()


def cli(*arguments, code=0, feed=b"", **options):
    """Runs the program. `code` is the exit code, or the codes, that the test allows."""
    process = subprocess.run(
        [PROGRAM, *map(str, arguments)], input=feed, capture_output=True, timeout=300, check=False, **options
    )
    outcome = Outcome(process.returncode, process.stdout, process.stderr.decode(errors="replace"))
    assert outcome.code in (code if isinstance(code, tuple) else (code,)), outcome.err
    return outcome


def model_of(text, opset=18, ir_version=None, imports=()):
    """Parses a graph without a name, and any functions after it. `imports` are other domains, at version 1."""
    ir_version = ir_version or max(8, onnx.helper.find_min_ir_version_for([onnx.helper.make_opsetid("", opset)]))
    others = "".join(f', "{domain}": 1' for domain in imports)
    return onnx.parser.parse_model(f'<ir_version: {ir_version}, opset_import: ["": {opset}{others}]> main {text}')


def write(model, name="model.onnx"):
    Path(name).write_bytes(model.SerializeToString())
    return name


def rewrite(model, *arguments):
    """The result of a rewriting command, which the official checker must accept."""
    cli(*arguments, write(model), "-o", "result.onnx")
    onnx.checker.check_model("result.onnx", full_check=True)
    return onnx.load("result.onnx")


def walk(holder):
    """Yields the nodes of a model, graph or function, at every depth."""
    if isinstance(holder, onnx.ModelProto):
        for part in (holder.graph, *holder.functions):
            yield from walk(part)
        return
    for node in holder.node:
        yield node
        for attribute in node.attribute:
            for graph in (attribute.g, *attribute.graphs):
                yield from walk(graph)


def census(model):
    """How often each operator other than Constant occurs."""
    return dict(collections.Counter(node.op_type for node in walk(model) if node.op_type != "Constant"))


def run(model, inputs):
    """ONNX Runtime's outputs for a model or a path, with its own rewrites turned off."""
    settings = onnxruntime.SessionOptions()
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    settings.intra_op_num_threads = 1
    content = model.SerializeToString() if isinstance(model, onnx.ModelProto) else str(model)
    return onnxruntime.InferenceSession(content, settings).run(None, inputs)


def sample_inputs(model, seed=0, free_size=3):
    """Seeded inputs: floats around zero, integers from 0 to 2, and random booleans."""
    random = np.random.default_rng(seed)
    defaults = {tensor.name for tensor in model.graph.initializer}

    def sample(tensor):
        sizes = [dim.dim_value if dim.HasField("dim_value") else free_size for dim in tensor.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        if dtype.kind == "f":
            return np.array(random.normal(0, 1.5, sizes), dtype)
        return np.array(random.integers(0, 2 if dtype.kind == "b" else 3, sizes), dtype)

    return {info.name: sample(info.type.tensor_type) for info in model.graph.input if info.name not in defaults}


def assert_arrays_match(actual, expected, tolerance=1e-5):
    for left, right in zip(actual, expected, strict=True):
        if np.asarray(right).dtype.kind == "f":
            slack = max(tolerance, 8 * float(np.finfo(np.asarray(right).dtype).eps))
            np.testing.assert_allclose(left, right, rtol=slack, atol=slack, strict=True)
        else:
            np.testing.assert_array_equal(left, right, strict=True)


def assert_same_results(before, after, inputs=None, tolerance=1e-5):
    inputs = sample_inputs(before) if inputs is None else inputs
    assert [info.name for info in after.graph.output] == [info.name for info in before.graph.output]
    assert_arrays_match(run(after, inputs), run(before, inputs), tolerance)


@functools.cache
def backend_cases():
    """ONNX's own node tests, from the installed package. Building them is slow, so call this inside a test."""
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cases = collect_testcases(None)
    assert len(cases) > 1000
    return cases

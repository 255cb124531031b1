"""A runtime with chosen faults, for the tests of `fit` and `reduce`. ONNX Runtime does the work.

usage: fake_runner.py FAULT WHAT [MODEL INPUTS OUTPUTS]

WHAT is an operator, `A>B` for a B that reads an A, `opset>N`, `functions`, `open-sizes`, or `last-axis` for a Softmax
over any other axis. Several are joined by commas. Without paths it is a worker.
"""

import os
import signal
import sys
from pathlib import Path

import numpy as np
import onnx
from harness import run, walk


def has(model, what):
    nodes = list(walk(model))
    if what == "functions":
        return bool(model.functions)
    if what == "open-sizes":
        return any(not dim.dim_value for value in model.graph.input for dim in value.type.tensor_type.shape.dim)
    if what == "last-axis":
        return any(n.op_type == "Softmax" and n.attribute and n.attribute[0].i not in (-1, 2) for n in nodes)
    first, _, second = what.partition(">")
    if first == "opset":
        return model.opset_import[0].version > int(second)
    made = {name for node in nodes if node.op_type == first for name in node.output}
    return any(node.op_type == second and made & set(node.input) for node in nodes) if second else bool(made)


def answer(fault, whats, model_path, inputs, outputs):
    model = onnx.load(model_path)
    fault = fault if any(has(model, what) for what in whats.split(",")) else None
    if fault == "refuse":
        sys.stderr.write("cannot do that\n")
        return 3
    if fault == "crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    if fault == "garbage":
        sys.stdout.buffer.write(bytes(range(256)) * 1000)
        Path(outputs).write_bytes(b"PK\x03\x04" + bytes(range(256)))
        return 0
    results = run(model_path, dict(np.load(inputs)))
    if fault == "wrong":
        results = [result + 1 for result in results]
    if fault == "shape":
        results = [np.stack([result, result]) for result in results]
    if fault != "silence":
        np.savez(outputs, **{value.name: result for value, result in zip(model.graph.output, results, strict=True)})
    return 0


def main():
    if len(sys.argv) > 3:
        sys.exit(answer(*sys.argv[1:]))
    for line in sys.stdin:
        answer(*sys.argv[1:], *line.rstrip("\n").split("\t"))
        sys.stdout.write("onnxrw: done\n")
        sys.stdout.flush()


if __name__ == "__main__":
    main()

"""A runtime with chosen faults, for the tests of `fit` and `reduce`. ONNX Runtime does the work.

usage: fake_runner.py FAULT WHAT [MODEL INPUTS OUTPUTS]

WHAT is an operator, `A>B` for a B that reads an A, `opset>N`, `functions`, `open-sizes`, or `last-axis` for a Softmax
over any other axis. Several are joined by commas. Without paths it is a worker. $PRINTER is onnxrw.
"""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime


def has(text, what):
    """Looks at the model as text, since importing onnx would take most of the tests' time."""
    first, _, second = what.partition(">")
    if first == "opset":
        return int(re.search(r'"" ?: (\d+)', text)[1]) > int(second)
    patterns = {
        "functions": r"\bdomain:",
        "open-sizes": r"float\[N",
        "last-axis": r"Softmax ?<axis[^=]*= [01]>",
    }
    if second:
        return re.search(rf"(?s)(\w+) = {first}\b.*= {second} ?\([^)]*\b\1\b", text)
    return re.search(patterns.get(what, rf"= {what}\b"), text)


def answer(fault, whats, model, inputs, outputs):
    text = subprocess.check_output([os.environ["PRINTER"], "print", model], text=True)
    fault = fault if any(has(text, what) for what in whats.split(",")) else None
    if fault == "refuse":
        sys.stderr.write("cannot do that\n")
        return 3
    if fault == "crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    if fault == "garbage":
        sys.stdout.buffer.write(bytes(range(256)) * 1000)
        Path(outputs).write_bytes(b"PK\x03\x04" + bytes(range(256)))
        return 0
    session = onnxruntime.InferenceSession(model)
    results = session.run(None, dict(np.load(inputs)))
    if fault == "wrong":
        results = [result + 1 for result in results]
    if fault == "shape":
        results = [np.stack([result, result]) for result in results]
    if fault != "silence":
        np.savez(outputs, **{value.name: result for value, result in zip(session.get_outputs(), results, strict=True)})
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

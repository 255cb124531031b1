"""Prints a table of the nodes that `onnxrw simplify` and other optimisers leave in some models.

Needs onnxsim, onnxslim, onnxscript and onnxruntime. Each result is run on ONNX Runtime beside its original. A tool that
fails, or changes the results, is marked and counted with the original's nodes. Exits with 1 if onnxrw is marked, or
leaves more nodes in total than another tool.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "oracle"))
from harness import PROGRAM, census, run, sample_inputs

ONNXSCRIPT = "import sys, onnx, onnxscript.optimizer as o; onnx.save(o.optimize(onnx.load(sys.argv[1])), sys.argv[2])"
TOOLS = {
    "onnxrw": lambda source, target: [PROGRAM, "simplify", "--embed-data", source, "-o", target],
    "onnxsim": lambda source, target: [sys.executable, "-m", "onnxsim", source, target],
    "onnxslim": lambda source, target: [sys.executable, "-m", "onnxslim", source, target],
    "onnxscript": lambda source, target: [sys.executable, "-c", ONNXSCRIPT, source, target],
}
# Inputs that random numbers do not suit. Piper's scales of noise are 0, so that its runs repeat.
SPECIAL_INPUTS = {
    "scales": np.array([0, 1, 0], np.float32),
    "input_lengths": np.array([3, 3, 3], np.int64),
    "speed": np.array([1], np.float32),
    "style": np.full((1, 256), 0.05, np.float32),
    "attention_mask": np.ones((3, 3), np.int64),
    "token_type_ids": np.zeros((3, 3), np.int64),
}


def structure(path):
    return onnx.load(path, load_external_data=False)


def count(path):
    return sum(census(structure(path)).values())


def inputs_for(path):
    inputs = sample_inputs(structure(path))
    return inputs | {name: array for name, array in SPECIAL_INPUTS.items() if name in inputs}


def is_close(actual, expected):
    if not isinstance(expected, np.ndarray) or expected.dtype.kind != "f":
        return np.array_equal(actual, expected)
    return actual.shape == expected.shape and np.linalg.norm(actual - expected) <= 1e-3 * np.linalg.norm(expected)


def keeps_results(path, inputs, expected):
    try:
        return all(is_close(*pair) for pair in zip(run(path, inputs), expected, strict=True))
    except Exception:  # noqa: BLE001 (ONNX Runtime's errors have no narrower common class)
        return False


def measure(source, folder):
    """For each tool, the nodes that count and a mark."""
    inputs = inputs_for(source)
    expected = run(source, inputs)
    row = {"original": (count(source), "")}
    for tool, command in TOOLS.items():
        target = folder / f"{source.stem}.{tool}.onnx"
        if tool == "onnxrw" or not target.exists():
            target.unlink(missing_ok=True)
            subprocess.run(command(source, target), capture_output=True, check=False)
        if not target.exists():
            row[tool] = (count(source), " (fails)")
        elif not keeps_results(target, inputs, expected):
            row[tool] = (count(source), f" (differs at {count(target)})")
        else:
            row[tool] = (count(target), "")
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder for the results; the other tools' are reused")
    arguments = parser.parse_args()
    columns = ["original", *TOOLS]
    print("| model |", " | ".join(columns), "|\n|---|" + "--:|" * len(columns))
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for source in arguments.models:
            rows.append(measure(source, arguments.keep or Path(scratch)))
            print(f"| {source.stem} |", " | ".join(f"{n}{mark}" for n, mark in rows[-1].values()), "|", flush=True)
    totals = {column: sum(row[column][0] for row in rows) for column in columns}
    print("| total |", " | ".join(map(str, totals.values())), "|")
    return int(totals["onnxrw"] > min(totals.values()) or any(row["onnxrw"][1] for row in rows))


if __name__ == "__main__":
    sys.exit(main())

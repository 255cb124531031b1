"""Prints a table of the nodes that `onnxrw simplify` and other optimisers leave in some models.

Needs onnxsim, onnxslim, onnxscript and onnxruntime. Each result is run on ONNX Runtime beside its original. A tool that
fails, or moves the results by more than 0.1% and more than twice the model's own rounding noise, is counted with the
original's nodes. Exits with 1 if onnxrw fails, or leaves more nodes in total than another tool.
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

TOLERANCE = 1e-3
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
    """The arrays named `in/INPUT` in an .npz beside the model, or else seeded ones."""
    if path.with_suffix(".npz").exists():
        with np.load(path.with_suffix(".npz")) as data:
            return {key.removeprefix("in/"): data[key] for key in data if key.startswith("in/")}
    inputs = sample_inputs(structure(path))
    return inputs | {name: array for name, array in SPECIAL_INPUTS.items() if name in inputs}


def distance(actual, expected):
    """The largest relative difference between two lists of outputs."""
    worst = 0.0
    for left, right in zip(actual, expected, strict=True):
        if isinstance(right, np.ndarray) and right.dtype.kind == "f" and left.shape == right.shape:
            worst = max(worst, np.nan_to_num(np.linalg.norm(left - right) / np.linalg.norm(right), nan=np.inf))
        elif not np.array_equal(left, right):
            return np.inf
    return worst


def sensitivity(path, inputs, expected):
    """How far the model's own outputs move when its float inputs change in the last bit."""
    nudged = {
        name: array * np.float32(1 + 2**-23) if array.dtype.kind == "f" else array for name, array in inputs.items()
    }
    return distance(run(path, nudged), expected)


def error_of(path, inputs, expected):
    try:
        return distance(run(path, inputs), expected)
    except Exception:  # ONNX Runtime's errors have no narrower common class
        return np.inf


def measure(source, folder):
    """For each tool, the nodes that count and a mark."""
    inputs = inputs_for(source)
    expected = run(source, inputs)
    noise = sensitivity(source, inputs, expected)
    row = {"original": (count(source), f" (noise {noise:.2f})" if noise > TOLERANCE else "")}
    for tool, command in TOOLS.items():
        target = folder / f"{source.stem}.{tool}.onnx"
        if tool == "onnxrw" or not target.exists():
            target.unlink(missing_ok=True)
            subprocess.run(command(source, target), capture_output=True, check=False)
        if not target.exists():
            row[tool] = (count(source), " (fails)")
        elif (error := error_of(target, inputs, expected)) > max(TOLERANCE, 2 * min(noise, 0.25)):
            row[tool] = (count(source), f" (fails the comparison at {count(target)})")
        else:
            row[tool] = (count(target), f" (moves {error:.2f})" if error > TOLERANCE else "")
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
    return int(totals["onnxrw"] > min(totals.values()) or any("fails" in row["onnxrw"][1] for row in rows))


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Prints the table of docs/fit.md: what `onnxrw fit` makes of each model on each runtime.

Each MODEL.onnx in the folders needs a MODEL.npz with its inputs, as NAME or in/NAME. Where a runtime fails on
those, `fit` works on inputs of its own, and gets the file's only with --fix-shapes, after a refusal. Its result is
then run on the file's inputs and compared, here, with what ONNX Runtime gives for the original, or with the file's
out/NAME if that does not load.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

ADAPTERS = Path(__file__).resolve().parents[2] / "src" / "fit" / "adapters.py"
RUNTIMES = ("openvino", "opencv", "tract", "mnn")
TOLERANCE, QUANTISED_TOLERANCE = 2e-3, 5e-2  # of an output's largest value
SECONDS = 300

Arrays = dict[str, np.ndarray]


def run(runtime: str, model: Path, folder: Path) -> Arrays | None:
    outputs = folder / "outputs.npz"
    outputs.unlink(missing_ok=True)
    words = [sys.executable, str(ADAPTERS), runtime, str(model), str(folder / "inputs.npz"), str(outputs)]
    subprocess.run(words, capture_output=True, timeout=SECONDS, check=False)
    return dict(np.load(outputs)) if outputs.exists() else None


def agrees(actual: Arrays | None, expected: Arrays, tolerance: float) -> bool:
    for name, wanted in expected.items():
        if actual is None or actual[name].squeeze().shape != wanted.squeeze().shape:
            return False
        allowed = tolerance * np.abs(wanted).max(initial=0) if wanted.dtype.kind == "f" else 0
        if not np.allclose(actual[name].squeeze(), wanted.squeeze(), rtol=0, atol=allowed):
            return False
    return True


def tolerance_of(onnxrw: str, model: Path) -> float:
    operators = json.loads(subprocess.check_output([onnxrw, "info", "--format", "json", model]))["operators"]
    return QUANTISED_TOLERANCE if any(name.endswith("QuantizeLinear") for name in operators) else TOLERANCE


def fit(onnxrw: str, runtime: str, model: Path, result: Path, flags: list[str]) -> tuple[bool, str]:
    words = [onnxrw, "fit", "--runner", runtime, "--timeout", str(SECONDS), str(model), "-o", str(result), *flags]
    environment = os.environ | {"ONNXRW_PYTHON": sys.executable}
    done = subprocess.run(words, capture_output=True, text=True, errors="replace", env=environment, check=False)
    sys.stderr.write(f"== {model.stem} on {runtime}: exit {done.returncode}\n{done.stderr}")
    return done.returncode == 0, done.stderr


def score(onnxrw: str, runtime: str, model: Path, folder: Path, expected: Arrays) -> str:
    tolerance = tolerance_of(onnxrw, model)
    if agrees(run(runtime, model, folder), expected, tolerance):
        return "as is"
    result = folder / "result.onnx"
    fitted, notes = fit(onnxrw, runtime, model, result, [])
    outcome = "fitted"
    if not fitted:
        flags = ["--fix-shapes"]
        for index, (name, array) in enumerate(np.load(folder / "inputs.npz").items()):
            np.save(folder / f"{index}.npy", array)
            flags += ["--input", f"{name}={folder / f'{index}.npy'}"]
        fitted, notes = fit(onnxrw, runtime, model, result, flags)
        outcome = "fixed shapes" if "' is now " in notes else "own inputs"
    if not fitted:
        return "refused"
    return outcome if agrees(run(runtime, result, folder), expected, tolerance) else "WRONG"


def score_model(onnxrw: str, model: Path, runtimes: list[str]) -> dict[str, str]:
    arrays = dict(np.load(model.with_suffix(".npz")))
    recorded = {name: array for name, array in arrays.items() if name.startswith("out/")}
    inputs = {name.removeprefix("in/"): array for name, array in arrays.items() if name not in recorded}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.savez(folder / "inputs.npz", **inputs)
        expected = run("onnxruntime", model, folder) or recorded
        if not expected:
            sys.exit(f"{model} has no reference: ONNX Runtime does not run it, and its .npz has no outputs")
        return {runtime: score(onnxrw, runtime, model, folder, expected) for runtime in runtimes}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--onnxrw", default=os.environ.get("ONNXRW", "build/onnxrw"))
    parser.add_argument("--record", type=Path, help="a JSON file of outcomes; the pairs that it has are not run again")
    arguments = parser.parse_args()
    has_record = arguments.record and arguments.record.exists()
    table: dict[str, dict[str, str]] = json.loads(arguments.record.read_text()) if has_record else {}
    models = [model.absolute() for folder in arguments.folders for model in folder.glob("*.onnx")]
    for model in sorted(models, key=lambda path: path.stat().st_size):
        row = table.setdefault(model.stem, {})
        missing = [runtime for runtime in RUNTIMES if runtime not in row]
        if missing:
            row |= score_model(arguments.onnxrw, model, missing)
        if arguments.record:
            arguments.record.write_text(json.dumps(table))
    names = sorted(model.stem for model in models)
    lines = [f"| model | {' | '.join(RUNTIMES)} |", "|---" * (1 + len(RUNTIMES)) + "|"]
    lines += [f"| {name} | {' | '.join(table[name][runtime] for runtime in RUNTIMES)} |" for name in names]
    counts = Counter(outcome for name in names for outcome in table[name].values())
    lines += ["", ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())]
    sys.stdout.write("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()

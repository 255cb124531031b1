"""Runs a command for one of the generated functions, and turns its outcome into a value or an exception."""

import functools
import importlib.util
import json
import logging
import os
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

from onnxrw._diagnostics import Diagnostic, Failed, ModelWarning, Refused
from onnxrw._library import Outcome, Status, run_command
from onnxrw._words import Proto, Report, Staging

M = TypeVar("M", bound=str | Path | bytes | Proto)
# From a flag's name to its argument as the help shows it, or None for a switch, and to the value that the caller gave.
Flags: TypeAlias = dict[str, tuple[str | None, Any]]

_log = logging.getLogger("onnxrw")
_CALLER = 4  # frames from a warning up to the user's code


@functools.cache
def _offer_runtime() -> None:
    """The library looks for ONNX Runtime beside the program, which here is some Python. Ours knows better."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    package = importlib.util.find_spec("onnxruntime")
    if package and package.origin:
        for library in Path(package.origin).with_name("capi").glob("libonnxruntime.*"):
            os.environ.setdefault("ONNXRW_ORT_LIBRARY", str(library))


def _run(staging: Staging, command: Sequence[str], operands: Sequence[Any], flags: Flags) -> Outcome:
    words = list(command)
    for name, (argument, value) in flags.items():
        if argument is None and value:
            words.append(f"--{name}")
        elif argument is not None and value is not None:
            words += [f"--{name}={item}" for item in staging.values(value, argument)]
    _offer_runtime()
    outcome = run_command([*words, "--", *map(staging.operand, operands)])
    diagnostics = [staging.relabelled(item) for item in outcome.diagnostics]
    return Outcome(outcome.status, staging.relabel(outcome.report), diagnostics)


def _conclude(outcome: Outcome, report: Any, no_is_an_answer: bool = False) -> None:
    has_errors = any(item.severity == "error" for item in outcome.diagnostics)
    if outcome.status is Status.FAILED:
        raise Failed(outcome.diagnostics, report)
    if outcome.status is Status.REFUSED and (has_errors or not no_is_an_answer):
        raise Refused(outcome.diagnostics, report)
    for item in outcome.diagnostics:
        if item.severity == "note":
            _log.info("%s", item)
        else:
            warnings.warn(ModelWarning(item), stacklevel=_CALLER)


def _run_alone(command: Sequence[str], operands: Sequence[Any], flags: Flags) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        return _run(Staging(folder), command, operands, flags)


def report(command: str, operands: Sequence[Any], flags: Flags, no_is_an_answer: bool = False) -> Report:
    outcome = _run_alone([command, "--format=json"], operands, flags)
    found: Report = json.loads(outcome.report or "{}")
    _conclude(outcome, found or None, no_is_an_answer)
    return found


def text(command: str, operands: Sequence[Any], flags: Flags) -> str:
    outcome = _run_alone([command], operands, flags)
    _conclude(outcome, None)
    return outcome.report


def diagnose(command: str, operands: Sequence[Any], flags: Flags) -> list[Diagnostic]:
    outcome = _run_alone([command], operands, flags)
    if outcome.status is not Status.OK:
        _conclude(outcome, None)
    return [item for item in outcome.diagnostics if item.severity != "note"]


def _written_path(model: str | Path, flags: Flags) -> Path:
    path = Path(model)
    if flags["output"][1] is not None:
        return Path(flags["output"][1])
    if flags["in-place"][1]:
        return path
    suffix = ".onnxtxt" if path.suffix == ".onnxtxt" else ".onnx"
    return path.with_name(f"{path.name.removesuffix(suffix)}.rw{suffix}")


def _like(model: M, content: bytes) -> M:
    if not isinstance(model, Proto):
        return cast(M, content)
    result = type(model)()
    result.ParseFromString(content)
    return cast(M, result)


def rewrite(command: Sequence[str], operands: Sequence[M], flags: Flags) -> M:
    model = operands[-1]
    is_path = isinstance(model, str | os.PathLike)
    if not is_path and any(flags[name][1] for name in ("output", "in-place", "external-data")):
        raise ValueError("output, in_place and external_data need a path as the model; one in memory is returned")
    with tempfile.TemporaryDirectory() as folder:
        staging = Staging(folder)
        result = staging.new_file("result", ".onnx")
        in_memory: Flags = {"output": ("FILE", result), "embed-data": (None, True)}
        outcome = _run(staging, command, operands, flags if is_path else flags | in_memory)
        _conclude(outcome, outcome.report or None)
        if flags["dry-run"][1]:
            return model
        if isinstance(model, str):
            return cast(M, str(_written_path(model, flags)))
        return cast(M, _written_path(cast(Path, model), flags)) if is_path else _like(model, result.read_bytes())

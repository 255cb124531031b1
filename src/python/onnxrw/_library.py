"""The calls of libonnxrw that the package needs, through ctypes."""

import ctypes
import enum
import os
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from onnxrw._diagnostics import Diagnostic


class Status(enum.IntEnum):
    OK = 0
    REFUSED = 1
    FAILED = 2
    NO_MEMORY = 3


@dataclass
class Outcome:
    status: Status
    report: str
    diagnostics: list[Diagnostic]


class _Diagnostic(ctypes.Structure):
    _fields_ = (
        ("severity", c_int),
        *((name, c_char_p) for name in ("code", "file", "place", "message", "help")),
        *((name, c_size_t) for name in ("line", "column", "repeats")),
    )


_SEVERITIES: tuple[Literal["note", "warning", "error"], ...] = ("note", "warning", "error")

_library = ctypes.CDLL(str(Path(__file__).with_name("libonnxrw.so")))
_library.orw_version.restype = c_char_p
_library.orw_diags_new.restype = c_void_p
_library.orw_diags_free.argtypes = (c_void_p,)
_library.orw_diags_count.argtypes = (c_void_p,)
_library.orw_diags_count.restype = c_size_t
_library.orw_diags_get.argtypes = (c_void_p, c_size_t)
_library.orw_diags_get.restype = _Diagnostic
_library.orw_run_command.argtypes = (POINTER(c_char_p), POINTER(c_char_p), c_void_p)


def version() -> str:
    return os.fsdecode(_library.orw_version())


def _text(raw: bytes | None) -> str | None:
    return None if raw is None else os.fsdecode(raw)


def _diagnostic(raw: _Diagnostic) -> Diagnostic:
    return Diagnostic(
        severity=_SEVERITIES[raw.severity],
        code=_text(raw.code),
        file=_text(raw.file),
        place=_text(raw.place),
        message=os.fsdecode(raw.message),
        help=_text(raw.help),
        line=raw.line or None,
        column=raw.column or None,
        repeats=raw.repeats,
    )


def run_command(words: Sequence[str]) -> Outcome:
    """Other threads go on while the library works."""
    if any("\0" in word for word in words):
        raise ValueError("embedded null byte")
    vector = (c_char_p * (len(words) + 1))(*map(os.fsencode, words), None)
    report = c_char_p()
    diags = _library.orw_diags_new()
    if not diags:
        raise MemoryError
    try:
        status = Status(_library.orw_run_command(ctypes.byref(report), vector, diags))
        if status is Status.NO_MEMORY:
            raise MemoryError
        said = [_diagnostic(_library.orw_diags_get(diags, i)) for i in range(_library.orw_diags_count(diags))]
        return Outcome(status, os.fsdecode(report.value or b""), said)
    finally:
        _library.orw_diags_free(diags)

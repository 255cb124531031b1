"""Turns Python values into the words of a command. What is in memory goes to a temporary file."""

import dataclasses
import importlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

from onnxrw._diagnostics import Diagnostic


@runtime_checkable
class Proto(Protocol):
    """onnx.ModelProto, without the need for onnx."""

    def SerializeToString(self) -> bytes: ...

    def ParseFromString(self, serialized: bytes, /) -> Any: ...


File: TypeAlias = str | os.PathLike[str]
Model: TypeAlias = File | bytes | Proto
Value: TypeAlias = str | int | float
Files: TypeAlias = Model | Sequence[Model]
Values: TypeAlias = Value | Sequence[Value]
Pairs: TypeAlias = str | Sequence[str] | Mapping[str, Any]
Arrays: TypeAlias = File | Mapping[str, Any]
Report: TypeAlias = dict[str, Any]


def _spelled(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _items(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else [value]


class Staging:
    """The files of one call, in a folder that the caller removes."""

    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)
        self._labels: dict[str, str] = {}

    def new_file(self, label: str, suffix: str) -> Path:
        path = self.folder / f"{label}-{len(self._labels)}{suffix}"
        self._labels[str(path)] = f"<{label}>"
        return path

    def operand(self, value: Any) -> str:
        if isinstance(value, Proto):
            value = value.SerializeToString()
        if not isinstance(value, bytes | bytearray | memoryview):
            return _spelled(value)
        path = self.new_file("model", ".onnx")
        path.write_bytes(value)
        return str(path)

    def _file(self, value: Any) -> str:
        if isinstance(value, Mapping):
            path = self.new_file("arrays", ".npz")
            importlib.import_module("numpy").savez(path, **{f"in/{name}": array for name, array in value.items()})
            return str(path)
        if isinstance(value, str) and "\n" in value:
            path = self.new_file("rules", ".yaml")
            path.write_text(value, encoding="utf-8")
            return str(path)
        return self.operand(value)

    def _pair(self, name: str, value: Any, argument: str) -> Iterator[str]:
        if hasattr(value, "__array__") and ("FILE" in argument or getattr(value, "ndim", 0) > 0):
            path = self.new_file("array", ".npy")
            importlib.import_module("numpy").save(path, value)
            yield f"{name}={path}"
        elif isinstance(value, list | tuple) and ("=1x" in argument or argument == "NAME=VALUE"):
            numbers = (int(item) if isinstance(item, bool) else item for item in value)
            yield f"{name}=[{','.join(map(str, numbers))}]"
        else:
            yield from (f"{name}={_spelled(item)}" for item in _items(value))

    def values(self, value: Any, argument: str) -> Iterator[str]:
        """The values of a flag whose argument the help shows like this."""
        if isinstance(value, Mapping) and ".npz" not in argument:
            for name, item in value.items():
                yield from self._pair(name, item, argument)
        elif "FILE" in argument or "MODEL" in argument:
            yield from map(self._file, _items(value))
        else:
            yield from map(_spelled, _items(value))

    def relabel(self, text: str) -> str:
        for path, label in self._labels.items():
            text = text.replace(path, label)
        return text

    def relabelled(self, diagnostic: Diagnostic) -> Diagnostic:
        fields = {name: getattr(diagnostic, name) for name in ("file", "message", "help")}
        changes: dict[str, Any] = {name: self.relabel(text) for name, text in fields.items() if text}
        return dataclasses.replace(diagnostic, **changes)

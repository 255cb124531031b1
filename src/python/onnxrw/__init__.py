"""Rewrite ONNX models by rules declared in YAML.

Each command of the program is a function here, and each of its flags is a keyword. A model is a path, bytes or a
ModelProto, and a rewrite gives back the kind that it was given. Notes go to the logger "onnxrw".
"""

from onnxrw import _calls, _words
from onnxrw._commands import *  # noqa: F403
from onnxrw._diagnostics import Diagnostic as Diagnostic
from onnxrw._diagnostics import Error as Error
from onnxrw._diagnostics import Failed as Failed
from onnxrw._diagnostics import ModelWarning as ModelWarning
from onnxrw._diagnostics import Refused as Refused
from onnxrw._library import version as _version

__version__ = _version()


def suggest(node: str, model: _words.Model, *, nodes: int | None = None) -> str:
    """A pattern for the node and those that lead to it, of at most `nodes` in all."""
    return _calls.text("find", [model], {"suggest": ("NODE", node), "nodes": ("N", nodes)})

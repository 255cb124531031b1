"""What the library has to say, as data, exceptions and warnings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal


def _visible(text: str) -> str:
    """A model's names may hold anything, and a traceback goes to a terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


@dataclass(frozen=True)
class Diagnostic:
    """One note, warning or error, with the fields that it has in the program's JSON."""

    severity: Literal["note", "warning", "error"]
    code: str | None
    file: str | None
    place: str | None
    message: str
    help: str | None
    line: int | None
    column: int | None
    repeats: int

    def __str__(self) -> str:
        location = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        sentence = f"{self.place} {self.message}" if self.place else self.message
        if self.repeats:
            sentence += f" (and {self.repeats} more like it)"
        text = _visible(": ".join(part for part in (self.code, location, sentence) if part))
        return f"{text}\n  help: {_visible(self.help)}" if self.help else text


class Error(Exception):
    """A command did not succeed, and wrote no model. `report` is what it found until then, if anything."""

    def __init__(self, diagnostics: Sequence[Diagnostic], report: Any = None) -> None:
        super().__init__(list(diagnostics), report)
        self.diagnostics = list(diagnostics)
        self.report = report

    def __str__(self) -> str:
        errors = [item for item in self.diagnostics if item.severity == "error"]
        return "\n".join(map(str, errors or self.diagnostics)) or str(self.report)


class Refused(Error):
    """The answer is no: an invalid model, an unmet target, a refused rewrite. The program would exit with 1."""


class Failed(Error):
    """The question was bad: an unreadable model or rule file, a wrong flag. The program would exit with 2."""


class ModelWarning(UserWarning):
    """A warning of a command that succeeded."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic

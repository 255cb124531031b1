#!/usr/bin/env python3
"""Runs the examples in Markdown pages against the program in $ONNXRW.

A fenced block whose info string has title="NAME" is written to that file. In a `console` block, each `$ command` is
run by the shell and must print the lines after it, on standard output and error together. A line `...` stands for
any lines, `…` for a figure that depends on the processor, and a last line such as `[1]` is the exit code. Each page
gets a scratch copy of docs/examples.
"""

import argparse
import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NEEDS_RUNTIME = "<!-- needs: runtime -->"
BLOCK = re.compile(r"^(`{3,})([^`\n]*)\n(.*?)^\1$", re.MULTILINE | re.DOTALL)


@dataclass
class Example:
    line: int
    command: str
    expected: list[str] = field(default_factory=list)


def examples(body: str, first_line: int) -> Iterator[Example]:
    example = Example(first_line, "")
    for number, line in enumerate(body.splitlines(), first_line):
        if example.command.endswith("\\"):
            example.command += "\n" + line
        elif line.startswith("$ "):
            if example.command:
                yield example
            example = Example(number, line[2:])
        elif example.command:
            example.expected.append(line)
        else:
            raise SystemExit(f"line {number}: a console block must start with '$ '")
    yield example


def trimmed(lines: list[str]) -> list[str]:
    return "\n".join(line.rstrip() for line in lines).rstrip().splitlines()


def matches(expected: list[str], actual: list[str]) -> bool:
    pattern = "".join(
        r"(?:.*\n)*?" if line == "..." else re.escape(line + "\n").replace("…", r"\S+") for line in expected
    )
    return re.fullmatch(pattern, "".join(line + "\n" for line in actual)) is not None


def observe(command: str, folder: Path, environment: dict[str, str]) -> tuple[list[str], int]:
    done = subprocess.run(
        ["sh", "-c", command],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=300,
        check=False,
    )
    return trimmed(done.stdout.decode(errors="replace").splitlines()), done.returncode


def correction(example: Example, actual: list[str], actual_code: int) -> list[str] | None:
    """What the page should say instead, if it is wrong."""
    expected = trimmed(example.expected)
    code = int(expected.pop()[1:-1]) if expected and re.fullmatch(r"\[\d+\]", expected[-1]) else 0
    if code == actual_code and matches(trimmed(expected), actual):
        return None
    return [*actual, f"[{actual_code}]"] if actual_code else actual


def failures(text: str, scratch: Path, program: Path) -> Iterator[tuple[Example, list[str]]]:
    """Runs a page, and yields each example that is wrong with its correction."""
    folder = shutil.copytree(ROOT / "docs/examples", scratch / "work", ignore=shutil.ignore_patterns("*.rw.*"))
    (scratch / "onnxrw").symlink_to(program)
    path = os.pathsep.join([str(scratch), str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "LC_ALL": "C"}
    for block in BLOCK.finditer(text):
        if title := re.search(r'title="([^"]+)"', block[2]):
            (folder / title[1]).parent.mkdir(parents=True, exist_ok=True)
            (folder / title[1]).write_text(block[3], encoding="utf-8")
        elif block[2].strip() == "console":
            for example in examples(block[3], text.count("\n", 0, block.start(3)) + 1):
                corrected = correction(example, *observe(example.command, folder, environment))
                if corrected is not None:
                    yield example, corrected


def run_page(page: Path, program: Path, update: bool) -> int:
    """Returns the number of failures."""
    text = page.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as scratch:
        found = list(failures(text, Path(scratch), program))
    for example, corrected in found:
        difference = difflib.unified_diff(trimmed(example.expected), corrected, "expected", "actual", lineterm="")
        print(f"{page}:{example.line}: $ {example.command}", *difference, "", sep="\n")
    if update and found:
        lines = text.split("\n")
        for example, corrected in reversed(found):
            start = example.line + example.command.count("\n")
            lines[start : start + len(trimmed(example.expected))] = corrected
        page.write_text("\n".join(lines), encoding="utf-8")
    return len(found)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", nargs="*", type=Path, help="by default, every page of the project")
    parser.add_argument("--runtime", choices=["with", "without"], help=f"only pages with, or without, {NEEDS_RUNTIME}")
    parser.add_argument("--update", action="store_true", help="write what a failing command printed into its page")
    arguments = parser.parse_args()
    program = Path(os.environ.get("ONNXRW", ROOT / "build/onnxrw")).resolve(strict=True)
    pages = arguments.pages or [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("tests/cli/*.md")]
    if arguments.runtime:
        wanted = arguments.runtime == "with"
        pages = [page for page in pages if (NEEDS_RUNTIME in page.read_text(encoding="utf-8").splitlines()) == wanted]
    failed = sum(run_page(page, program, arguments.update) for page in sorted(pages))
    print(f"pages: {len(pages)}, {'updated' if arguments.update else 'failed'} commands: {failed}")
    return 1 if (failed and not arguments.update) or not pages else 0


if __name__ == "__main__":
    sys.exit(main())

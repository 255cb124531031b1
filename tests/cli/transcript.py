#!/usr/bin/env python3
"""Runs the examples in Markdown pages against the program in $ONNXRW.

A fenced block whose info string has title="NAME" is written to that file. In a `console` block, each `$ command` is
run by the shell and must print the lines after it, on standard output and error together. A line `...` stands for
any lines, and a last line such as `[1]` is the exit code. Each page gets a scratch copy of docs/examples.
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
    pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(line + "\n") for line in expected)
    return re.fullmatch(pattern, "".join(line + "\n" for line in actual)) is not None


def complaint(example: Example, folder: Path, environment: dict[str, str]) -> str:
    """How the command departs from the page, or nothing."""
    done = subprocess.run(
        ["sh", "-c", example.command],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=300,
        check=False,
    )
    expected, actual = trimmed(example.expected), trimmed(done.stdout.decode(errors="replace").splitlines())
    code = int(expected.pop()[1:-1]) if expected and re.fullmatch(r"\[\d+\]", expected[-1]) else 0
    if code == done.returncode and matches(trimmed(expected), actual):
        return ""
    sides = [*expected, f"[{code}]"], [*actual, f"[{done.returncode}]"]
    return "\n".join(difflib.unified_diff(*sides, "expected", "actual", lineterm=""))


def run_page(page: Path, scratch: Path, program: Path) -> int:
    """Returns the number of failures."""
    folder = shutil.copytree(ROOT / "docs/examples", scratch / "work", ignore=shutil.ignore_patterns("*.rw.*"))
    (scratch / "onnxrw").symlink_to(program)
    path = os.pathsep.join([str(scratch), str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "LC_ALL": "C"}
    text, failures = page.read_text(encoding="utf-8"), 0
    for block in BLOCK.finditer(text):
        if title := re.search(r'title="([^"]+)"', block[2]):
            (folder / title[1]).parent.mkdir(parents=True, exist_ok=True)
            (folder / title[1]).write_text(block[3], encoding="utf-8")
        elif block[2].strip() == "console":
            for example in examples(block[3], text.count("\n", 0, block.start(3)) + 1):
                if problem := complaint(example, folder, environment):
                    print(f"{page}:{example.line}: $ {example.command}\n{problem}\n")
                    failures += 1
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", nargs="*", type=Path, help="by default, every page of the project")
    parser.add_argument("--runtime", choices=["with", "without"], help=f"only pages with, or without, {NEEDS_RUNTIME}")
    arguments = parser.parse_args()
    program = Path(os.environ.get("ONNXRW", ROOT / "build/onnxrw")).resolve(strict=True)
    pages = arguments.pages or [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("tests/cli/*.md")]
    if arguments.runtime:
        wanted = arguments.runtime == "with"
        pages = [page for page in pages if (NEEDS_RUNTIME in page.read_text(encoding="utf-8").splitlines()) == wanted]
    failures = 0
    for page in sorted(pages):
        with tempfile.TemporaryDirectory() as scratch:
            failures += run_page(page, Path(scratch), program)
    print(f"pages: {len(pages)}, failed commands: {failures}")
    return 1 if failures or not pages else 0


if __name__ == "__main__":
    sys.exit(main())

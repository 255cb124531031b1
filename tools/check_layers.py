#!/usr/bin/env python3
"""Fails if a folder of src/ includes a later one, or a library or POSIX header that belongs to another folder."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

FOLDERS = (
    *("base", "os", "ir", "io", "select", "schema", "text", "op", "eval", "infer", "check"),
    *("rule", "pass", "runtime", "verify", "fit", "report", "command", "api", "cli"),
)
# Within these folders, a subfolder includes only those before it and the folder's own files, which include none.
SUBFOLDERS = {"rule": ("load", "build", "match", "drive")}
LIBRARY_OWNERS = {"protobuf-c/protobuf-c.h": "io", "onnx.pb-c.h": "io", "zlib.h": "io", "yaml.h": "rule"}
# Any other system header is for os/ alone. <signal.h> and <time.h> are C's too, but mostly bring in POSIX.
C_HEADERS = re.compile(
    r"(assert|complex|ctype|errno|fenv|float|inttypes|limits|locale|math|setjmp|std\w+|string|\w+intrin|arm_neon|cpuid)\.h"
    r"|sanitizer/.*"
)
# os/ is built on arenas and buffers, so these two cannot go through it.
BELOW_OS = {("base/arena.c", "sys/mman.h"), ("base/number.c", "langinfo.h")}


def includes(path: Path) -> list[str]:
    return re.findall(r'^\s*#\s*include [<"](.+?)[>"]', path.read_text(encoding="utf-8"), re.MULTILINE)


def posix_headers(path: Path) -> list[str]:
    system = re.findall(r"^\s*#\s*include <(.+?)>", path.read_text(encoding="utf-8"), re.MULTILINE)
    return [header for header in system if header not in LIBRARY_OWNERS and not C_HEADERS.fullmatch(header)]


def library_owners(source: Path, header: str, seen: set[str]) -> Iterator[str]:
    """The folders whose libraries the header brings in, at any depth."""
    if header in LIBRARY_OWNERS:
        yield LIBRARY_OWNERS[header]
    elif header not in seen and (source / header).is_file():
        seen.add(header)
        for inner in includes(source / header):
            yield from library_owners(source, inner, seen)


def subfolder_rank(parts: tuple[str, ...]) -> int:
    """The place of a file's subfolder in its folder's order. The folder's own files come first."""
    order = SUBFOLDERS[parts[0]]
    if len(parts) == 2:
        return -1
    return order.index(parts[1]) if parts[1] in order else len(order)


def subfolder_problems(parts: tuple[str, ...], headers: list[str]) -> Iterator[str]:
    if subfolder_rank(parts) == len(SUBFOLDERS[parts[0]]):
        yield "is in a subfolder that has no place in the order"
    for header in headers:
        included = Path(header).parts
        if included[0] == parts[0] and subfolder_rank(included) > subfolder_rank(parts):
            yield f"includes {header}, which does not come before {'/'.join(parts[:-1])}/"


def problems(source: Path, path: Path) -> Iterator[str]:
    folder = path.relative_to(source).parts[0]
    if folder not in FOLDERS:
        yield "is in a folder that has no place in the order"
        return
    if folder in SUBFOLDERS:
        yield from subfolder_problems(path.relative_to(source).parts, includes(path))
    for header in posix_headers(path):
        if (folder != "os" or path.suffix == ".h") and (path.relative_to(source).as_posix(), header) not in BELOW_OS:
            yield f"includes <{header}>, which only the .c files of os/ may see"
    for header in includes(path):
        if header.startswith("../") or header.split("/")[0] in FOLDERS[FOLDERS.index(folder) + 1 :]:
            yield f"includes {header}, which does not come before {folder}/"
        for owner in set(library_owners(source, header, set())) - {folder}:
            yield f"includes {header}, whose library only {owner}/ may see"


def pass_name(parts: tuple[str, ...]) -> str:
    """A pass is pass/x.c with pass/x.h, or the folder pass/x/."""
    return Path(parts[1]).stem


def pass_cycles(source: Path) -> Iterator[str]:
    needs: dict[str, set[str]] = {}
    for path in sorted((source / "pass").rglob("*.[ch]")):
        name = pass_name(path.relative_to(source).parts)
        included = {pass_name(Path(header).parts) for header in includes(path) if header.startswith("pass/")}
        needs.setdefault(name, set()).update(included - {name})
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        yield f"{source / 'pass'}: passes include each other: {' -> '.join(reversed(error.args[1]))}\n"


def main() -> int:
    source = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1] / "src"
    found = [f"{path}: {problem}\n" for path in sorted(source.rglob("*.[ch]")) for problem in problems(source, path)]
    found += pass_cycles(source)
    sys.stderr.writelines(found)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())

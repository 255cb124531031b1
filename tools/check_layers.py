#!/usr/bin/env python3
"""Fails if a folder of src/ includes a later one, or a library that belongs to another folder."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

FOLDERS = (
    *("base", "os", "ir", "io", "schema", "text", "op", "eval", "infer", "check"),
    *("rule", "pass", "runtime", "verify", "report", "command", "api", "cli"),
)
LIBRARY_OWNERS = {"protobuf-c/protobuf-c.h": "io", "onnx.pb-c.h": "io", "yaml.h": "rule"}


def includes(path: Path) -> list[str]:
    return re.findall(r'^\s*#\s*include [<"](.+?)[>"]', path.read_text(encoding="utf-8"), re.MULTILINE)


def library_owners(source: Path, header: str, seen: set[str]) -> Iterator[str]:
    """The folders whose libraries the header brings in, at any depth."""
    if header in LIBRARY_OWNERS:
        yield LIBRARY_OWNERS[header]
    elif header not in seen and (source / header).is_file():
        seen.add(header)
        for inner in includes(source / header):
            yield from library_owners(source, inner, seen)


def problems(source: Path, path: Path) -> Iterator[str]:
    folder = path.relative_to(source).parts[0]
    if folder not in FOLDERS:
        yield "is in a folder that has no place in the order"
        return
    for header in includes(path):
        if header.startswith("../") or header.split("/")[0] in FOLDERS[FOLDERS.index(folder) + 1 :]:
            yield f"includes {header}, which does not come before {folder}/"
        for owner in set(library_owners(source, header, set())) - {folder}:
            yield f"includes {header}, whose library only {owner}/ may see"


def main() -> int:
    source = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1] / "src"
    found = [f"{path}: {problem}\n" for path in sorted(source.rglob("*.[ch]")) for problem in problems(source, path)]
    sys.stderr.writelines(found)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Writes the built-in rule files as C data, with the names of their rules so that only a needed file is parsed.

usage: embed.py OUTPUT FILE...
"""

import re
import sys
from pathlib import Path


def entry(index: int, path: Path) -> tuple[str, str]:
    data = path.read_bytes()
    names = re.findall(r"^  - name: ([\w.-]+)", data.decode(), re.MULTILINE)
    for aliases in re.findall(r"^    aliases: \[(.*?)\]", data.decode(), re.MULTILINE | re.DOTALL):
        names += re.findall(r"[\w.-]+", aliases)
    quoted = "".join(f'"{name}", ' for name in names)
    arrays = (
        f"static const unsigned char text_{index}[] = {{{','.join(map(str, data))},0}};\n"
        f"static const char *const names_{index}[] = {{{quoted}NULL}};\n"
    )
    source = path.as_posix().rpartition("rules/")[2]
    return arrays, f'{{"{path.stem}", "{source}", {{(const char *)text_{index}, {len(data)}}}, names_{index}}},\n'


def main() -> None:
    entries = [entry(index, Path(name)) for index, name in enumerate(sorted(sys.argv[2:]))]
    Path(sys.argv[1]).write_text(
        '#include "rule/load/builtin.h"\n'
        + "".join(arrays for arrays, _ in entries)
        + "const orw_builtin orw_builtins[] = {\n"
        + "".join(row for _, row in entries)
        + "{0}};\n"
    )


if __name__ == "__main__":
    main()

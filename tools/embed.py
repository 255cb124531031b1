#!/usr/bin/env python3
"""Writes the built-in rule files as C data, with an index so that only what is needed is parsed.

usage: embed.py OUTPUT FILE...
"""

import re
import sys
from pathlib import Path

sys.dont_write_bytecode = True  # A build leaves the sources alone.
import rule_parts  # noqa: E402


def part_rows(pack: rule_parts.Pack) -> str:
    rows = ""
    for offset, size, needs in rule_parts.spans(pack):
        text = "".join(sorted("".join(f"{name} " for name in sorted(one)) + "|" for one in needs))
        rows += f'{{{offset}, {size}, "{text}"}}, '
    return rows


def entry(index: int, path: Path, pack: rule_parts.Pack) -> tuple[str, str]:
    data = path.read_bytes()
    names = re.findall(r"^  - name: ([\w.-]+)", data.decode(), re.MULTILINE)
    for aliases in re.findall(r"^    aliases: \[(.*?)\]", data.decode(), re.MULTILINE | re.DOTALL):
        names += re.findall(r"[\w.-]+", aliases)
    quoted = "".join(f'"{name}", ' for name in names)
    arrays = (
        f"static const unsigned char text_{index}[] = {{{','.join(map(str, data))},0}};\n"
        f"static const char *const names_{index}[] = {{{quoted}NULL}};\n"
        f"static const orw_builtin_part parts_{index}[] = {{{part_rows(pack)}{{0}}}};\n"
    )
    source = path.as_posix().rpartition("rules/")[2]
    text = f"{{(const char *)text_{index}, {len(data)}}}"
    return arrays, f'{{"{path.stem}", "{source}", {text}, names_{index}, parts_{index}}},\n'


def main() -> None:
    paths = [Path(name) for name in sorted(sys.argv[2:])]
    packs = {path.stem: rule_parts.cut(path.read_bytes().decode()) for path in paths}
    if len(packs) < len(paths):
        sys.exit("two rule files have one name")
    rule_parts.settle_needs(packs)
    entries = [entry(index, path, packs[path.stem]) for index, path in enumerate(paths)]
    Path(sys.argv[1]).write_text(
        '#include "rule/load/builtin.h"\n'
        + "".join(arrays for arrays, _ in entries)
        + "const orw_builtin orw_builtins[] = {\n"
        + "".join(row for _, row in entries)
        + "{0}};\n"
    )


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Writes one file as the C constant `const orw_bytes SYMBOL`.

usage: embed_file.py OUTPUT SYMBOL FILE
"""

import sys
from pathlib import Path


def main() -> None:
    output, symbol, source = sys.argv[1:]
    data = Path(source).read_bytes()
    Path(output).write_text(
        '#include "base/arena.h"\n'
        f"static const unsigned char content[] = {{{','.join(map(str, data))}}};\n"
        f"const orw_bytes {symbol} = {{(const char *)content, sizeof content}};\n"
    )


if __name__ == "__main__":
    main()

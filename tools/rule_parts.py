"""Cuts a built-in rule file into parts, and finds the operators without which each part is of no use to a model.

The build has no YAML library, so this goes by the layout of rules/: an entry starts at an indentation of two, and a
rule's key at four. In doubt a part needs nothing, and is always kept.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

# Any one of the sets suffices, if a model has all of its operators.
Needs = frozenset[frozenset[str]]
ALWAYS: Needs = frozenset([frozenset()])
NEVER: Needs = frozenset()
INFIX = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div"}
SEPARATORS = (*INFIX, ",", "|")
MOST_ALTERNATIVES = 16
CLOSERS = {"(": ")", "[": "]", "{": "}"}


@dataclass
class Part:
    section: str  # the key at the top
    text: str
    is_heading: bool
    needs: Needs = NEVER

    @property
    def name(self) -> str:
        found = re.match(r"""  (?:- name: |["']?)([\w.-]+)""", self.text)
        return found[1] if found else ""


@dataclass
class Pack:
    parts: list[Part] = field(default_factory=list)
    includes: list[str] = field(default_factory=list)


Macros = dict[str, list[Part]]


def cut(text: str) -> Pack:
    """The parts are the whole text, in order."""
    pack = Pack()
    section = ""
    for line in text.splitlines(keepends=True):
        if top := re.match(r"(\w+):", line):
            section = top[1]
            pack.parts.append(Part(section, "", is_heading=True))
        elif not pack.parts or (section in ("define", "rules", "versions") and re.match(r"  [^\s#]", line)):
            pack.parts.append(Part(section, "", is_heading=False))
        pack.parts[-1].text += line
    for part in pack.parts:
        if part.section == "include":
            pack.includes += re.findall(r"[\w.][\w.-]*", re.sub(r"#.*", "", part.text))[1:]
    return pack


def fields(rule: str) -> Iterator[tuple[str, str]]:
    for text in re.split(r"^(?=    \w+:)", rule, flags=re.MULTILINE):
        yield text.strip(" -").partition(":")[0], text


def is_for_readers(key: str) -> bool:
    return key in ("doc", "examples")


def end_of_group(tokens: list[str], start: int, closer: str) -> int:
    depth = 0
    for index in range(start, len(tokens)):
        depth += (tokens[index] == tokens[start]) - (tokens[index] == closer)
        if depth == 0:
            return index
    return len(tokens)


def is_variable(tokens: list[str], index: int) -> bool:
    return 0 <= index < len(tokens) and tokens[index][0].isupper()


def weakest(needs: Needs) -> Needs:
    return frozenset(one for one in needs if not any(other < one for other in needs))


def only(operator: str) -> Needs:
    return frozenset([frozenset([operator])])


def both(first: Needs, second: Needs) -> Needs:
    product = weakest(frozenset(one | other for one in first for other in second))
    return product if len(product) <= MOST_ALTERNATIVES else first


def call_needs(name: str, arguments: list[str], statements: dict[str, list[str]], macros: Macros) -> Needs:
    if re.fullmatch(r"[A-Z]\w*", name):
        return both(only(name), required(arguments, statements, macros))
    if name.startswith("@") and not name.endswith("?"):
        return required(arguments, statements, macros)
    return NEVER.union(*(pattern_needs(macro.text, macros) for macro in macros.get(name, []))) or ALWAYS


def required(tokens: list[str], statements: dict[str, list[str]], macros: Macros) -> Needs:
    """What an expression needs. An optional node and a macro hide their arguments."""
    earlier, found, index = NEVER, ALWAYS, 0
    while index < len(tokens):
        token, after = tokens[index], index + 1
        is_first = index == 0 or tokens[index - 1] in SEPARATORS
        if token == "|":
            earlier, found = earlier | found, ALWAYS
        elif token.startswith("@") and tokens[after : after + 1] == ["["] and "?" not in tokens:
            end = end_of_group(tokens, after, "]")
            found = both(found, NEVER.union(*(call_needs(name, [], {}, {}) for name in tokens[after + 1 : end : 2])))
            tokens = [*tokens[:after], *tokens[end + 1 :]]
            continue
        elif token in CLOSERS:
            after = end_of_group(tokens, index, CLOSERS[token]) + 1
            if token == "(" and is_first:
                found = both(found, required(tokens[index + 1 : after - 1], statements, macros))
        elif token in INFIX and not is_first and (is_variable(tokens, index - 1) or is_variable(tokens, after)):
            found = both(found, only(INFIX[token]))
        elif token not in SEPARATORS and tokens[after : after + 1] in (["("], ["<"]):
            start = end_of_group(tokens, after, ">") + 1 if tokens[after] == "<" else after
            after = end_of_group(tokens, start, ")") + 1
            found = both(found, call_needs(token, tokens[start + 1 : after - 1], statements, macros))
        elif token in statements:
            found = both(found, required(statements[token], statements, macros))
        index = after
    return weakest(earlier | found)


def pattern_needs(entry: str, macros: Macros) -> Needs:
    """`entry` is a `match` or a macro, with its key."""
    pattern = re.sub(r"^[|>]-?|#.*", "", entry.partition(":")[2].strip()).strip().strip("\"'")
    assignment = r"(?:^|;)\s*((?:[\w.?]+, *)*[\w.?]+) *= "
    pieces = re.split(assignment, re.sub(r"<[^<>]*>", "<>", pattern), flags=re.MULTILINE)
    statements: dict[str, list[str]] = {}
    expression: list[str] = []
    for names, text in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        lines = re.split(r"(?<=[\w)\]]) *[\n;]\s*(?=[\w(@])", text)  # A statement without a name may follow.
        first, expression = (re.findall(r"@?[\w.]+\??|\S", line) for line in (lines[0], lines[-1]))
        statements |= dict.fromkeys(re.findall(r"\w+", names), first)
    return required(expression, statements, macros)


def reachable(packs: dict[str, Pack], stem: str) -> Iterator[Pack]:
    """The pack, and then those whose macros it sees."""
    yield packs[stem]
    for name in packs[stem].includes:
        for other, pack in packs.items():
            if other != stem and (other == name or any(part.name == name for part in pack.parts)):
                yield from reachable(packs, other)


def pass_on(text: str, needs: Needs, macros: Macros) -> None:
    for name in set(re.findall(r"\b[a-z_]\w*(?=\()", text)):
        for macro in macros.get(name, []):
            if (wider := weakest(macro.needs | needs)) != macro.needs:
                macro.needs = wider
                pass_on(macro.text, wider, macros)


def settle_needs(packs: dict[str, Pack]) -> None:
    """`packs` is by stem. A macro is needed with the rules that use it, and a heading with any of its entries."""
    for stem, pack in packs.items():
        macros: Macros = {}
        for seen in reachable(packs, stem):
            for part in seen.parts:
                if part.section == "define" and not part.is_heading:
                    macros.setdefault(part.name, []).append(part)
        for part in pack.parts:
            if part.section == "rules" and not part.is_heading:
                part.needs = pattern_needs(dict(fields(part.text)).get("match", ""), macros)
                text = "".join(text for key, text in fields(part.text) if not is_for_readers(key))
                pass_on(text, part.needs, macros)
            elif part.section == "versions" and not part.is_heading:
                part.needs = only(part.name)
                pass_on(part.text, part.needs, macros)
            elif part.section not in ("", "doc", "version", "define", "rules", "versions"):
                part.needs = ALWAYS
                pass_on(part.text, ALWAYS, macros)
    for pack in packs.values():
        for heading in (part for part in pack.parts if part.is_heading):
            heading.needs = weakest(
                NEVER.union(*(part.needs for part in pack.parts if part.section == heading.section))
            )


def spans(pack: Pack) -> Iterator[tuple[int, int, Needs]]:
    """The offset and size in bytes of each stretch that may be needed."""
    offset = 0
    for part in pack.parts:
        for key, text in fields(part.text) if part.section == "rules" else [("", part.text)]:
            size = len(text.encode())
            if part.needs and not is_for_readers(key):
                yield offset, size, part.needs
            offset += size

"""Writes the seeds and the dictionary of each fuzz target, from the project's own rules, pages and tests.

usage: seeds.py FOLDER [MUTANTS]
With MUTANTS, each target also gets that many damaged seeds, the same ones on every machine.
"""

import ast
import hashlib
import io
import random
import re
import sys
from pathlib import Path

import numpy as np
import onnx
import yaml

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/oracle"))
from random_graphs import random_model  # noqa: E402

LARGEST = 4096
NEWEST = onnx.defs.onnx_opset_version()

MODEL_WORDS = "=> @ ? : seq( map( optional( sparse_tensor( nan inf ir_version opset_import domain overload graph ints"
RULE_WORDS = """
    rules: steps: require: define: include: params: match: where: select: replace: hook: tap: inline: grad: opset: step:
    imports: shared: assumes: approximate: expect: examples: use: with: deny: ops: types: &a *a $node ... ? == <= if
    then else and or not for in none rank( dims( dim( dtype( is_const( has( uses( known( opset() len( range( simplify
    convert edit extract
"""
NPY_WORDS = "'descr' 'shape' 'fortran_order' True False <U >U |S |b1 <f2 >f8 <c8 <i8 |O (0, 4294967296"


def blocks(language):
    for page in sorted([*ROOT.glob("docs/*.md"), *ROOT.glob("tests/cli/*.md")]):
        yield from re.findall(rf"^```{language}.*?\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def built_in_rules():
    for path in sorted(ROOT.glob("rules/**/*.yaml")):
        content = yaml.safe_load(path.read_text())
        for rule in content.get("rules", []):
            yield content, rule


def rule_files():
    """Each built-in rule alone, with the macros that it needs."""
    yield from blocks("yaml")
    for content, rule in built_in_rules():
        macros = {}
        for _ in range(3):
            used = str([rule, macros])
            macros = {head: body for head, body in content.get("define", {}).items() if head.split("(")[0] in used}
        shared = {key: content[key] for key in ("include", "params") if key in content}
        brief = {key: value[:1] if key == "examples" else value for key, value in rule.items() if key != "doc"}
        yield yaml.safe_dump({**shared, "define": macros, "rules": [brief]}, sort_keys=False, width=LARGEST)


def with_header(text, opset):
    if text.lstrip().startswith("<"):
        return text
    domains = "".join(f', "{name}": 1' for name in sorted(set(re.findall(r"= ([a-z][\w.]*)\.[A-Z]", text))))
    name = "g " if text.lstrip().startswith("(") else ""
    return f'<ir_version: {onnx.IR_VERSION}, opset_import: ["": {opset}{domains}]> {name}{text}'


def quoted_in_tests():
    for path in sorted(ROOT.glob("tests/oracle/*.py")):
        nodes = ast.walk(ast.parse(path.read_text()))
        yield from (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    for path in sorted(ROOT.glob("tests/unit/*.c")):
        joined = re.sub(r'"\s+"', " ", path.read_text())
        yield from (text.replace('\\"', '"') for text in re.findall(r'"((?:[^"\\\n]|\\.)*)"', joined))


def texts():
    yield from (path.read_text() for path in sorted(ROOT.glob("docs/examples/*.onnxtxt")))
    yield from (with_header(text, 18) for text in (*blocks(r"\w* title"), *quoted_in_tests()) if "=> (" in text)
    for _, rule in built_in_rules():
        opset = rule.get("step", {}).get("from") or rule.get("opset", [None])[-1] or NEWEST
        for example in rule.get("examples", []):
            example = example if isinstance(example, dict) else {"model": example}
            yield with_header(example["model"], example.get("opset", opset))
    yield from (onnx.printer.to_text(random_model(seed)[0]) for seed in range(30))
    yield from map(one_node, standard_schemas())


def standard_schemas():
    return sorted((schema for schema in onnx.defs.get_all_schemas() if not schema.domain), key=lambda s: s.name)


def one_node(schema):
    """A rough use of an operator, for the fuzzer to bend into shape."""
    values = {"INT": "1", "INTS": "[1, 1]", "FLOAT": "0.5", "STRING": '"a"'}
    settings = [f"{name} = {values[a.type.name]}" for name, a in schema.attributes.items() if a.type.name in values]
    inputs = [
        "X" if "tensor(float)" in formal.types else "I" if "tensor(int64)" in formal.types else "B"
        for formal in schema.inputs
    ]
    outputs = ", ".join("YZWVUT"[: len(schema.outputs)])
    call = schema.name + (f"<{', '.join(sorted(settings))}>" if settings else "")
    constants = "float[1,1,2,2] X = {1, 2, 3, 4}, int64[2] I = {1, 2}, bool[2] B = {1, 0}"
    body = f"{outputs} = {call}({', '.join(inputs)}) S = Size(Y)"
    return with_header(f"() => (int64 S) <{constants}> {{ {body} }}", schema.since_version)


def stored_models():
    """Weights that stay in their file, and weights in the side file that the targets provide."""
    model = onnx.parser.parse_model(with_header("(float[300] X) => (float[300] Y) { N = Neg(W) Y = Add(X, N) }", 18))
    weight = model.graph.initializer.add(name="W", data_type=onnx.TensorProto.FLOAT, dims=[300], raw_data=bytes(1200))
    yield model.SerializeToString()
    onnx.external_data_helper.set_external_data(weight, "weights", offset=8, length=1200)
    weight.ClearField("raw_data")
    yield model.SerializeToString()
    weight.CopyFrom(onnx.helper.make_tensor("W", onnx.TensorProto.INT64, [300], [-1] * 300))
    model.graph.node[0].CopyFrom(onnx.helper.make_node("Cast", ["W"], ["N"], to=onnx.TensorProto.FLOAT))
    yield model.SerializeToString()
    values = onnx.helper.make_tensor("N", onnx.TensorProto.FLOAT, [2], [1, 2])
    sparse = onnx.helper.make_sparse_tensor(values, onnx.numpy_helper.from_array(np.array([3, 7])), [300])
    model.graph.node[0].CopyFrom(onnx.helper.make_node("Constant", [], ["N"], sparse_value=sparse))
    model.graph.ClearField("initializer")
    yield model.SerializeToString()


def binaries(sources):
    yield from stored_models()
    for text in sources:
        try:
            yield onnx.parser.parse_model(text).SerializeToString()
        except (onnx.parser.ParseError, ValueError, RuntimeError, IndexError):
            continue


def arrays():
    for dtype in ("<f4", ">f8", "<f2", "|b1", "|i1", ">i8", "<c8", "<U3", ">U2", "|S2"):
        for shape, order, version in (((), "C", 1), ((2, 3), "F", 2), ((0, 2), "C", 3)):
            out = io.BytesIO()
            np.lib.format.write_array(out, np.ones(shape, dtype, order), (version, 0))
            yield out.getvalue()
    for save_all in (np.savez, np.savez_compressed):
        out = io.BytesIO()
        save_all(out, x=np.ones((2, 3), "<f4"), text=np.array(["a", "bc"]))
        yield out.getvalue()


def mutant(seeds, words, number):
    chance = random.Random(number)
    data = bytearray(chance.choice(seeds))
    for _ in range(chance.choice((1, 1, 2, 4))):
        other = chance.choice(seeds)
        at, start, size = chance.randrange(len(data) + 1), chance.randrange(len(other)), chance.randrange(1, 24)
        removed, added = chance.choice(
            [
                (1, chance.randbytes(1)),
                (1, bytes([chance.choice(b"\0\1\2\x7f-0129")])),
                (size, b""),
                (0, chance.choice(words).encode()),
                (size, other[start : start + size]),
            ]
        )
        data[at : at + removed] = added
    return bytes(data)


def save(folder, seeds, words):
    folder.mkdir(parents=True, exist_ok=True)
    seeds = (seed if isinstance(seed, bytes) else seed.encode(errors="replace") for seed in seeds)
    seeds = sorted({seed for seed in seeds if 0 < len(seed) <= LARGEST})
    mutants = (mutant(seeds, words, number) for number in range(int(sys.argv[2]) if sys.argv[2:] else 0))
    for data in (*seeds, *mutants):
        (folder / hashlib.sha1(data).hexdigest()).write_bytes(data)
    folder.with_suffix(".dict").write_text("".join(f'"{word}"\n' for word in words))


def main():
    folder = Path(sys.argv[1])
    operators = [schema.name for schema in standard_schemas()]
    sources = list(texts())
    save(folder / "text", sources, [*MODEL_WORDS.split(), *operators])
    save(folder / "binary", binaries(sources), ["location", "offset", "length", "weights", "ai.onnx", *operators])
    save(folder / "rules", rule_files(), [*RULE_WORDS.split(), *operators])
    save(folder / "npy", arrays(), NPY_WORDS.split())


if __name__ == "__main__":
    main()

"""The limits of docs/limits.md, under caps on memory, processor time and stack. Passing a cap ends the program."""

import os
import resource
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import PROGRAM, census, cli, model_of, run, write

KIB, MIB = 1 << 10, 1 << 20
HEADER = '<ir_version: 8, opset_import: ["": 18, "local": 1]> main '
RELU = "(float[2] X) => (float[2] Y) { Y = Relu(X) }"
CHAIN = 20_000
SMALL_STACK = 128 * KIB


def capped(*arguments, code=0, stack=MIB):
    """ASan reserves terabytes of addresses, so there the cap is on resident memory. It also needs more of all three."""
    caps = {resource.RLIMIT_AS: 256 * MIB, resource.RLIMIT_CPU: 5, resource.RLIMIT_STACK: stack}
    if b"__asan_init" in PROGRAM.read_bytes():
        caps = {resource.RLIMIT_CPU: 60, resource.RLIMIT_STACK: 4 * stack}

    def set_caps():
        for kind, most in caps.items():
            resource.setrlimit(kind, (most, most))

    environment = {**os.environ, "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":hard_rss_limit_mb=2048"}
    return cli(*arguments, code=code, preexec_fn=set_caps, env=environment)


def assert_refused(*arguments, says, code=2):
    outcome = capped(*arguments, "-o", "out.onnx", code=code)
    assert says in outcome.err
    assert max(map(len, outcome.err.splitlines())) < KIB
    assert not Path("out.onnx").exists()


def text_file(text, name="model.onnxtxt"):
    Path(name).write_text(text)
    return name


def applying(rules, model=RELU):
    return "apply", "-r", text_file(rules, "rules.yaml"), text_file(HEADER + model)


def rule(replace, match="Y = Relu(X)"):
    return f"rules:\n  - name: r\n    match: '{match}'\n    replace: '{replace}'\n"


def field(number, payload):
    """One length-delimited protobuf field, since protobuf itself will not build what is nested this deep."""
    size, length = len(payload), bytearray()
    while size > 127:
        length.append(size & 127 | 128)
        size >>= 7
    return bytes([number << 3 | 2, *length, size]) + payload


def nested_ifs(depth, innermost="Neg(X)"):
    opening = "".join(f"If<then_branch = t () => (float[2] T{level}) {{ T{level} = " for level in range(depth))
    return opening + innermost + " }, else_branch = e () => (float[2] E) { E = Abs(X) }>(C)" * depth


def model_of_ifs(depth):
    return text_file(HEADER + f"(float[2] X, bool C) => (float[2] Y) {{ Y = {nested_ifs(depth)} }}")


def model_of_calls(depth, body, last="Y = Neg(X)"):
    """Each function has `body`, in which NEXT calls the following one."""
    bodies = [body.replace("NEXT", f"local.F{level + 1}") for level in range(depth)] + [last]
    header = '<domain: "local", opset_import: ["": 18, "local": 1]>'
    functions = "".join(f"\n{header} F{level} (X, C) => (Y) {{ {text} }}" for level, text in enumerate(bodies))
    return text_file(HEADER + "(float[2] X, bool C) => (float[2] Y) { Y = local.F0(X, C) }" + functions)


COMMANDS = [
    ["check"],
    ["info", "--format", "json"],
    ["print"],
    ["dot"],
    ["find", "Neg(Neg(X))"],
    ["simplify", "--diff"],
    ["inline-functions"],
    ["convert", "--opset", "13"],
    ["apply", "-e", "Neg(X) -> X * -1"],
    ["hook", "--op", "Neg"],
    ["tap", "--op", "Neg"],
    ["extract", "--outputs", "Y"],
    ["edit", "--rename", "X=Z"],
]


def assert_answers(command, model, stack):
    """Some commands have a reason to say no, but then it is not a limit."""
    outcome = capped(*command, model, code=(0, 1) if command[0] in ("find", "tap", "hook") else 0, stack=stack)
    assert outcome.code == 0 or "limit" not in outcome.err


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
class TestEveryCommand:
    def test_subgraphs_at_the_limit(self, command):
        cli("convert", model_of_ifs(100), "-o", "model.onnx")
        assert_answers(command, "model.onnx", MIB)

    def test_a_long_chain_of_nodes(self, command):
        nodes = "\n".join(f"V{i + 1} = {'Neg' if i % 3 else 'Sin'}(V{i})" for i in range(CHAIN))
        model = f"(float[2] X) => (float[2] Y) {{ V0 = Abs(X) {nodes} Y = Abs(V{CHAIN}) }}"
        assert_answers(command, text_file(HEADER + model), SMALL_STACK)

    def test_a_long_chain_of_calls(self, command):
        assert_answers(command, model_of_calls(CHAIN // 4, "A = Sin(X) Y = NEXT(A, C)"), SMALL_STACK)


@pytest.mark.parametrize("depth", [101, 3000])
def test_deep_subgraphs(depth):
    assert_refused("convert", model_of_ifs(depth), says="more than 100")
    graph = b""
    for _ in range(depth):
        graph = field(1, field(4, b"If") + field(5, field(1, b"then_branch") + field(6, graph)))
    Path("model.onnx").write_bytes(b"\x08\x08" + field(7, graph))
    assert_refused("convert", "model.onnx", says="error[nesting-limit]")


def test_deep_types():
    deep = "seq(" * 3000 + "float" + ")" * 3000
    assert_refused("convert", text_file(HEADER + f"({deep} X) => () {{}}"), says="more than 100")
    kind = b""
    for _ in range(3000):
        kind = field(4, field(1, kind))
    Path("model.onnx").write_bytes(b"\x08\x08" + field(7, field(11, field(1, b"X") + field(2, kind))))
    assert_refused("convert", "model.onnx", says="error[nesting-limit]")


@pytest.mark.parametrize(
    ("name", "size", "says"), [("model.onnx", 4 << 30, "4 GiB"), ("model.onnxtxt", 2 << 30, "2 GiB")]
)
def test_a_huge_file(name, size, says):
    write(model_of(RELU), name)
    os.truncate(name, size)
    assert_refused("convert", name, says=says)


def test_inlining_that_would_make_too_many_nodes():
    model = model_of_calls(80, "A = NEXT(X, C) Y = NEXT(A, C)")
    assert_refused("inline-functions", model, says="error[too-many-nodes]", code=1)
    capped("check", model)
    capped("simplify", model)


def test_inlining_that_would_nest_too_deep():
    model = model_of_calls(3000, "Y = " + nested_ifs(1, "NEXT(X, C)"))
    assert_refused("inline-functions", model, says="limit of 100 levels", code=1)
    capped("simplify", model)


def test_calls_and_subgraphs_do_not_multiply_the_stack():
    capped("simplify", model_of_calls(100, "Y = " + nested_ifs(99, "NEXT(X, C)")))


def test_composing_models_with_many_symbols():
    inputs = ", ".join(f"float[N{i}, M{i}] X{i}" for i in range(CHAIN))
    outputs = ", ".join(f"float[N{i}, K{i}] Y{i}" for i in range(CHAIN))
    nodes = "\n".join(f"Y{i} = Neg(X{i})" for i in range(CHAIN))
    model = text_file(HEADER + f"({inputs}) => ({outputs}) {{ {nodes} }}")
    capped("compose", "-q", model, model, "-o", "out.onnx")
    onnx.checker.check_model("out.onnx", full_check=True)
    assert census(onnx.load("out.onnx")) == {"Neg": 2 * CHAIN}


def test_a_long_chain_in_reverse_order_is_sorted():
    nodes = "\n".join(f"V{i + 1} = Neg(V{i})" for i in reversed(range(CHAIN)))
    model = text_file(HEADER + f"(float[2] V0) => (float[2] V{CHAIN}) {{ {nodes} }}")
    capped("convert", model, "-o", "out.onnx", stack=SMALL_STACK)
    onnx.checker.check_model("out.onnx")


def test_a_long_cycle_is_reported_briefly():
    nodes = "\n".join(f"V{(i + 1) % CHAIN} = Neg(V{i})" for i in range(CHAIN))
    assert_refused("convert", text_file(HEADER + f"() => (float[2] V0) {{ {nodes} }}"), says="cycle", code=1)
    calls = model_of_calls(CHAIN // 4, "Y = NEXT(X, C)", last="Y = local.F0(X, C)")
    assert_refused("inline-functions", calls, says="error[recursive-function]", code=1)


def test_a_long_chain_of_constants_folds_and_a_dead_one_goes():
    nodes = "\n".join(f"K{i + 1} = Add(K{i}, K0) D{i + 1} = Neg(D{i})" for i in range(CHAIN))
    model = f"(int64 D0) => (int64 Y) <int64 K0 = {{1}}> {{ {nodes} Y = Add(D0, K{CHAIN}) }}"
    capped("simplify", text_file(HEADER + model), "-o", "out.onnx", stack=SMALL_STACK)
    assert census(onnx.load("out.onnx")) == {"Add": 1}
    assert run("out.onnx", {"D0": np.array(0)}) == [CHAIN + 1]


@pytest.mark.parametrize(
    ("nodes", "kept"),
    [
        ("Y = ConstantOfShape(S)", "ConstantOfShape"),
        ("Y = Expand(K, S)", "Expand"),
        ("Y = Tile(K, S)", "Tile"),
        ("P = Concat<axis = 0>(S, S) Y = Pad(K, P)", "Pad"),
    ],
)
def test_a_huge_constant_stays_unfolded(nodes, kept):
    model = f"() => (float[?,?] Y) <int64[2] S = {{100000, 100000}}, float[1,1] K = {{1}}> {{ {nodes} }}"
    capped("simplify", text_file(HEADER + model), "-o", "out.onnx")
    assert census(onnx.load("out.onnx")) == {kept: 1}


def test_a_constant_that_doubles_stops_growing():
    nodes = " ".join(f"K{i + 1} = Concat<axis = 0>(K{i}, K{i})" for i in range(40))
    model = f"() => (float[?] K40) <float[1] K0 = {{1}}> {{ {nodes} }}"
    capped("simplify", text_file(HEADER + model), "-o", "out.onnx")
    assert Path("out.onnx").stat().st_size < 4 * MIB


def alias_bomb():
    levels = "".join(f"  l{i + 1}: &l{i + 1} [{', '.join([f'*l{i}'] * 9)}]\n" for i in range(30))
    return "params:\n  l0: &l0 [x]\n" + levels


def statements(count, first="Abs(X)"):
    return f"V0 = {first}; " + "".join(f"V{i + 1} = Abs(V{i}); " for i in range(count - 2)) + f"Y = Abs(V{count - 2})"


LONG = 200_000
RULE_FILES = {
    "size": (lambda: "#" * (16 * MIB + 1), "16 MiB"),
    "aliases": (alias_bomb, "16 MiB"),
    "alias cycle": (lambda: "rules: &a [*a]", "alias"),
    "flow lists": (lambda: "rules: " + "[" * 4 * MIB, "100 levels"),
    "flow maps": (lambda: "rules: " + "{a: " * MIB, "100 levels"),
    "block lists": (lambda: "- " * MIB, "100 levels"),
    "nesting by aliases": (lambda: "- &l0 []\n" + "".join(f"- &l{i + 1} [*l{i}]\n" for i in range(LONG)), "limit"),
    "brackets": (lambda: rule("(" * LONG + "X" + ")" * LONG), "100 levels"),
    "calls": (lambda: rule("Abs(" * LONG + "X" + ")" * LONG), "100 levels"),
    "lists": (lambda: rule("[" * LONG), "100 levels"),
    "sums": (lambda: rule("X" + " + X" * LONG), "100 levels"),
    "minus signs": (lambda: rule("- " * LONG + "X"), "100 levels"),
    "nots": (lambda: rule("not " * LONG + "X"), "100 levels"),
    "elses": (lambda: rule("if 1 > 2 then X else " * LONG + "X"), "100 levels"),
    "graphs": (lambda: rule("If<then_branch = t () => (T) { T = " * LONG), "100 levels"),
    "statements": (lambda: rule(statements(CHAIN)), "1000 statements"),
    "statements of a pattern": (lambda: rule("X", match=statements(CHAIN)), "limit of 1000"),
    "operands of a pattern": (lambda: rule("X", match="Sum(X" + ", X" * LONG + ")"), "1000 parts"),
    "steps": (lambda: rule("Abs(X)") + "steps:\n" + "  - use: r\n" * 10_001, "10000 steps"),
}


@pytest.mark.parametrize("name", RULE_FILES)
def test_a_rule_file_past_a_limit(name):
    content, says = RULE_FILES[name]
    assert_refused(*applying(content()), says=says)


@pytest.mark.parametrize(("count", "uses", "says"), [(200, 1, "100 levels"), (60, 2, "10000 steps")])
def test_files_that_use_files(count, uses, says):
    for level in range(count):
        text_file("steps:\n" + f"  - use: {level + 1}.yaml\n" * uses, f"{level}.yaml")
    text_file(rule("Abs(X)"), f"{count}.yaml")
    assert_refused(*applying("steps: [{use: 0.yaml}]"), says=says)


def test_rules_that_undo_each_other():
    rules = "rules: [{name: there, match: Relu(X), replace: Abs(X)}, {name: back, match: Abs(X), replace: Relu(X)}]"
    assert_refused(*applying(rules), says="100 rewrites of rewrites", code=1)


def test_rules_that_multiply_each_other():
    there = "{name: there, match: Relu(X), replace: Abs(Abs(X))}"
    back = "{name: back, match: Abs(X), replace: Relu(Relu(X))}"
    assert_refused(*applying(f"rules: [{there}, {back}]"), says="100 rewrites of rewrites", code=1)


def test_a_replacement_with_the_most_statements():
    capped(*applying(rule(statements(1000))), "-o", "out.onnx", stack=SMALL_STACK)
    assert census(onnx.load("out.onnx")) == {"Abs": 1000}


def test_a_condition_with_the_most_statements():
    chain = "".join(f"C{i + 1} = C{i} and rank(X) == 1; " for i in range(998))
    rules = rule("Abs(X)") + f"    where: C0 = 1 < 2; {chain} C998\n"
    capped(*applying(rules), "-o", "out.onnx", stack=SMALL_STACK)
    assert census(onnx.load("out.onnx")) == {"Abs": 1}


def test_a_pattern_with_many_statements():
    nodes = statements(300).replace(";", "")
    rules = rule("Abs(X)", match=statements(300))
    capped(*applying(rules, f"(float[2] X) => (float[2] Y) {{ {nodes} }}"), "-o", "out.onnx")
    assert census(onnx.load("out.onnx")) == {"Abs": 1}


def doubling_macros():
    macros = "".join(f"  m{i + 1}(A): m{i}(m{i}(A))\n" for i in range(60))
    return "define:\n  m0(A): Abs(A)\n" + macros + rule("m60(X)")


@pytest.mark.parametrize(
    "rules",
    [doubling_macros(), rule("Sum(...[Sum(...[X + i * j for j in range(0, 9999)]) for i in range(0, 9999)])")],
    ids=["macros", "lists"],
)
def test_a_match_that_is_too_much_work_does_not_fire(rules):
    outcome = capped(*applying(rules), "--explain", "-o", "out.onnx")
    assert "limit" in outcome.err
    assert census(onnx.load("out.onnx")) == {"Relu": 1}


@pytest.mark.parametrize(
    "entries",
    [
        lambda: "params:\n" + "".join(f"  p{i}: &a{i} 1\n" for i in range(100_000)),
        lambda: "define:\n" + "".join(f"  m{i}(A): A\n" for i in range(50_000)),
        lambda: "rules:\n" + "".join(f"  - {{name: r{i}, match: Abs(X), replace: X}}\n" for i in range(10_000)),
    ],
    ids=["params", "macros", "rules"],
)
def test_a_wide_rule_file_is_read(entries):
    text = entries()
    capped(*applying(text if text.startswith("rules") else text + rule("Abs(X)")), "-o", "out.onnx")
    assert len(onnx.load("out.onnx").graph.node) == 1

"""The rule language: each row is a user's rule on a small graph, judged by ONNX Runtime and the onnx checker."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import assert_same_results, census, cli, model_of, rewrite, walk, write

V = "(float[2,3] X) => (float[2,3] Y)"
TWO = "(float[2,3] X, float[2,3] Z) => (float[2,3] Y)"
IMAGE = "(float[1,2,5,5] X, float[3,2,3,3] W, float[3] B) => (float[1,3,?,?] Y)"
FUNCTION = '<domain: "lib", opset_import: ["": 18, "lib": 1]>'


def rule_file(*rules, **top):
    Path("rules.yaml").write_text(json.dumps({"rules": [{"name": f"r{i}", **r} for i, r in enumerate(rules)], **top}))
    return "rules.yaml"


def applied(rule, graph, opset=18, ir_version=None):
    before = model_of(graph, opset, ir_version, imports=["lib"] if '"lib"' in graph else [])
    after = rewrite(before, "apply", *(("-e", rule) if isinstance(rule, str) else ("-r", rule_file(rule))))
    assert_same_results(before, after)
    return before, after


FIRES = {
    "where backtracks over the order of inputs": (
        "A * B where is_const(A) -> B / (1 / A)",
        f"{V} <float C = {{4}}> {{ Y = Mul(X, C) }}",
        {"Div": 1},
    ),
    "nested commutative operators": (
        "A * B + A * C -> A * (B + C)",
        f"{TWO} {{ N = Neg(X) P = Mul(N, X) Q = Mul(X, Z) Y = Add(P, Q) }}",
        {"Neg": 1, "Add": 1, "Mul": 1},
    ),
    "a rule does not match its result together with a node that it kept": (
        "T = Neg(X); Y = Relu(T) -> Y = Min(Relu(T), 600)",
        f"{V} {{ T = Neg(X) Y = Relu(T) }}",
        {"Neg": 1, "Relu": 1, "Min": 1},
    ),
    "a named statement is one node": (
        "S = Sigmoid(X); S * S -> Pow(S, 2)",
        f"{V} {{ S = Sigmoid(X) Y = Mul(S, S) }}",
        {"Sigmoid": 1, "Pow": 1},
    ),
    "a repeated sub-expression is built once": (
        "Relu(X) -> (X + Abs(X)) * 0.25 + (X + Abs(X)) * 0.25",
        f"{V} {{ Y = Relu(X) }}",
        {"Abs": 1, "Add": 2, "Mul": 1},
    ),
    "a variadic list is whittled down": (
        "Sum(A, B, ...more) -> Sum(A + B, ...more)",
        f"{TWO} {{ Y = Sum({', '.join(['X', 'Z'] * 75)}) }}",
        {"Add": 149, "Sum": 1},
    ),
    "a list of outputs": (
        "...Ys = Split<...rest>(-X) -> ...Parts = Split<...rest>(X); ...Ys = [-p for p in Parts]",
        "(float[6] X) => (float[3] A, float[3] B) { N = Neg(X) A, B = Split<num_outputs = 2>(N) }",
        {"Split": 1, "Neg": 2},
    ),
    "several outputs": (
        "V, I = TopK<largest = 0>(X, K) -> M, I = TopK(-X, K); V = -M",
        "(float[2,5] X) => (float[2,2] V, int64[2,2] I) <int64[1] K = {2}> { V, I = TopK<largest = 0>(X, K) }",
        {"TopK": 1, "Neg": 2},
    ),
    "an unused optional output is not built": (
        "Y, Mask? = Dropout(X) -> Y = X + 0; Mask = Equal(X, X)",
        f"{V} {{ Y, M = Dropout(X) }}",
        {"Add": 1},
    ),
    "an optional input chooses a branch": (
        "Conv<...rest>(X, W, B?) where has(B) -> C = Conv<...rest>(X, W);"
        "if has(B) then C + Unsqueeze(B, [1, 2]) else C",
        f"{IMAGE} {{ Y = Conv<strides = [2,2]>(X, W, B) }}",
        {"Conv": 1, "Unsqueeze": 1, "Add": 1},
    ),
    "defaults that depend on the rank": (
        "Conv<strides = s, pads = p>(X, W, B) where s == [1, 1] and len(p) == 4"
        " -> Conv<strides = s>(Identity(X), W, B)",
        f"{IMAGE} {{ Y = Conv<kernel_shape = [3,3], dilations = [1,1]>(X, W, B) }}",
        {"Conv": 1, "Identity": 1},
    ),
    "a list pattern": (
        "Transpose<perm = [1, 0]>(Transpose(X)) -> X + 0",
        f"{V} {{ T = Transpose(X) Y = Transpose<perm = [1,0]>(T) }}",
        {"Add": 1},
    ),
    "constants fold": (
        "(X * A) * B where is_const(A) and is_const(B) -> X * (A * B)",
        f"{V} <float[3] A = {{1,2,3}}, float B = {{0.5}}> {{ P = Mul(X, A) Y = Mul(B, P) }}",
        {"Mul": 1},
    ),
    "numbers divide as on paper": ("X + X -> X / (1 / 2)", f"{V} {{ Y = Add(X, X) }}", {"Div": 1}),
    "an unknown size is computed at run time": (
        "Flatten(X) -> Reshape(X, [dim(X, 0), product(dims(X)[1:])])",
        "(float[N,2,3] X) => (float[N,6] Y) { Y = Flatten(X) }",
        {"Shape": 1, "Gather": 1, "Concat": 1, "Reshape": 1},
    ),
    "equal symbols are equal": (
        "Y = Reshape(X, _) where dims(X) == dims(Y) -> X",
        "(float[N,M] X) => (float[N,M] Y) { A = Relu(X) S = Shape(X) R = Reshape(A, S) Y = Neg(R) }",
        {"Relu": 1, "Neg": 1},
    ),
    "an output takes over its producer's value": (
        "-(-X) -> X",
        f"{V} {{ A = Relu(X) B = Neg(A) Y = Neg(B) }}",
        {"Relu": 1},
    ),
    "a constant result is an output": (
        "Shape(X) where known(dims(X)) -> dims(X)",
        "(float[2,3] X) => (int64[2] Y) { Y = Shape(X) }",
        {},
    ),
    "a chain longer than the depth limit shrinks": (
        "Relu(Relu(X)) -> Relu(X)",
        f"{V} {{ T0 = Relu(X) {' '.join(f'T{i + 1} = Relu(T{i})' for i in range(300))} Y = Neg(T300) }}",
        {"Relu": 1, "Neg": 1},
    ),
    "shared keeps the inner node": (
        {"match": "Abs(-X)", "replace": "Abs(X)", "shared": True},
        "(float[3] X) => (float[3] Y, float[3] N) { N = Neg(X) Y = Abs(N) }",
        {"Neg": 1, "Abs": 1},
    ),
    "a loop in a replacement": (
        {
            "match": "Y = Pow(X, 3)",
            "replace": "Y = Loop<body = (i, go, Power) => (more, Next) { more = go; Next = Power * X }>(2, none, X)",
        },
        f"{V} <float E = {{3}}> {{ Y = Pow(X, E) }}",
        {"Loop": 1, "Mul": 1, "Identity": 1},
    ),
    "branches in a replacement": (
        {
            "match": "Y = Where(C, A, B)",
            "where": "rank(C) == 0",
            "replace": "Y = If<then_branch = () => (R) { R = A * 1 }, else_branch = () => (R) { R = B }>(C)",
        },
        "(bool C, float[3] A, float[3] B) => (float[3] Y) { Y = Where(C, A, B) }",
        {"If": 1, "Mul": 1, "Identity": 1},
    ),
    "a matched node's graphs are passed on": (
        "If<then_branch = t, else_branch = e>(not C) -> If<then_branch = e, else_branch = t>(C)",
        """(bool C, float[3] X) => (float[3] Y) { N = Not(C) A = Relu(X)
           Y = If(N) <then_branch = t () => (float[3] P) { P = Neg(A) },
                      else_branch = e () => (float[3] Q) { Q = Abs(A) }> }""",
        {"If": 1, "Relu": 1, "Neg": 1, "Abs": 1},
    ),
    "a subgraph's input does not capture a forwarded name": (
        "Identity(X) where dtype(X) == float -> X",
        """(float[3] X) => (float[3] Y) <int64 n = {2}> { A = Identity(X) S = Neg(X)
           Y = Loop(n, "", S) <body = b (int64 i, bool go, float[3] X) => (bool more, float[3] R) {
               more = Identity(go) R = Mul(X, A) }> }""",
        {"Loop": 1, "Neg": 1, "Identity": 1, "Mul": 1},
    ),
    "numbers are real where integers would truncate or wrap": (
        "X + X -> X / (Pow(2, -1) * Div(3, 2) * ReduceMean<keepdims = 0>([1, 2]) / 1.5)"
        " * Sign(4294967296 * 4294967296)",
        f"{V} {{ Y = Add(X, X) }}",
        {"Div": 1, "Mul": 1},
    ),
    "an attribute is compared at its own precision": (
        "LeakyRelu<alpha = a>(X) where a <= 0.2 and a not in [0, 1] -> Max(X, X * a)",
        f"{V} {{ Y = LeakyRelu<alpha = 0.2>(X) }}",
        {"Max": 1, "Mul": 1},
    ),
    "another operator gets the default spelled out": (
        "Elu<...r>(X) -> Selu<gamma = 1, ...r>(X)",
        f"{V} {{ Y = Elu(X) }}",
        {"Selu": 1},
    ),
    "a node sinks through a long chain": (
        "Relu(Transpose<perm = p>(X)) -> Transpose<perm = p>(Relu(X))",
        "(float[3,3] X) => (float[3,3] T150) { T0 = Transpose(X) "
        + " ".join(f"T{i + 1} = Relu(T{i})" for i in range(150))
        + "}",
        {"Relu": 150, "Transpose": 1},
    ),
    "a constant that replaces itself": (
        "Constant<value = v>() -> v",
        "() => (float Y) { Y = Constant<value = float {2}>() }",
        {},
    ),
    "a function is not made to call itself": (
        "X * Sigmoid(X) -> lib.F(X)",
        f"{V} {{ S = Sigmoid(X) Y = Mul(X, S) }} {FUNCTION} F (a) => (b) {{ s = Sigmoid(a) b = Mul(a, s) }}",
        {"F": 1, "Sigmoid": 1, "Mul": 1},
    ),
    "a function's defaults bind, and type its attributes": (
        "lib.F<k = k>(X) where k == 0.5 -> lib.F<k = 1>(X * k)",
        f"{V} {{ Y = lib.F(X) }} {FUNCTION} F <k: float = 0.5> (a) => (b) {{ "
        "c = Constant<value_float: float = @k>() b = Mul(a, c) }",
        {"F": 1, "Mul": 2},
    ),
    "a fraction is safe where every call has floats": (
        "Relu(X) -> (X + Abs(X)) * 0.5",
        f"{V} {{ Y = lib.F(X) }} {FUNCTION} F (a) => (b) {{ b = Relu(a) }}",
        {"F": 1, "Abs": 1, "Add": 1, "CastLike": 1, "Mul": 1},
    ),
    "a forwarded reference becomes a run-time number": (
        "Elu<alpha = a>(X) -> Where(X > 0, X, (Exp(X) - 1) * a)",
        f"""{V} {{ Y = lib.Outer<k = 0.5>(X) }}
            {FUNCTION} Outer <k> (a) => (b) {{ b = lib.Inner<s: float = @k>(a) }}
            {FUNCTION} Inner <s> (a) => (b) {{ b = Elu<alpha: float = @s>(a) }}""",
        {"Outer": 1, "Inner": 1, "CastLike": 3, "Greater": 1, "Exp": 1, "Sub": 1, "Mul": 1, "Where": 1},
    ),
}


@pytest.mark.parametrize("name", FIRES)
def test_a_rule_fires_and_keeps_the_results(name):
    rule, graph, left = FIRES[name]
    assert census(applied(rule, graph)[1]) == left


DECLINES = {
    "an unmentioned attribute": ("Flatten(X) -> X", f"{V} {{ Y = Flatten<axis = -1>(X) }}", "axis = -1"),
    "an unmentioned input": ("Conv(X, W) -> Conv(X, W * 1)", f"{IMAGE} {{ Y = Conv(X, W, B) }}", "further input"),
    "an unmentioned output": (
        "Dropout(X) -> X",
        "(float[3] X) => (float[3] Y, bool[3] M) { Y, M = Dropout(X) }",
        "output 2",
    ),
    "an unused part of a split": (
        "Split<...r>(X) -> Split<...r>(X + 0)",
        "(float[4] X) => (float[2] Y) { Y, U = Split<num_outputs = 2>(X) }",
        "output 2",
    ),
    "an overridable initializer": (
        "X * 1 -> X",
        "(float[2,3] X, float C) => (float[2,3] Y) <float C = {1}> { Y = Mul(X, C) }",
        "not 1",
    ),
    "a constant that raises the rank": (
        "X * 1 -> X",
        "(float X) => (float[1] Y) <float[1] C = {1}> { Y = Mul(X, C) }",
        "rank",
    ),
    "a fraction in an integer": ("X + X -> X / 0.5", "(int32[3] X) => (int32[3] Y) { Y = Add(X, X) }", "exactly"),
    "an underflow": ("Relu(X) -> Max(X, 1e-12)", "(float16[3] X) => (float16[3] Y) { Y = Relu(X) }", "become 0"),
    "an overflow": ("Relu(X) -> Min(Relu(X), 1e9)", "(float16[3] X) => (float16[3] Y) { Y = Relu(X) }", "infinite"),
    "another type": ("Relu(X) -> X > 0", f"{V} {{ Y = Relu(X) }}", "gives bool"),
    "another shape": ("Relu(X) -> Transpose(X)", f"{V} {{ Y = Relu(X) }}", "float[3,2]"),
    "a type that the operator lacks": ("Abs(X) -> Sqrt(X * X)", "(int32[3] X) => (int32[3] Y) { Y = Abs(X) }", "int32"),
    "a cycle": ("Y = Relu(X) -> Max(Y, 0)", f"{V} {{ Y = Relu(X) }}", "value that it replaces"),
    "different symbols": (
        "A + B where dims(A) == dims(B) -> Sum(A, B)",
        "(float[N] A, float[M] B) => (float[?] Y) { Y = Add(A, B) }",
        "no known answer",
    ),
    "the failing part of a condition": (
        "Relu(X) where rank(X) == 2 and dim(X, 0) == 7 and true -> X",
        f"{V} {{ Y = Relu(X) }}",
        "`dim(X, 0) == 7` is false",
    ),
    "a domain without an import": ("Relu(X) -> com.acme.Relu(X)", f"{V} {{ Y = Relu(X) }}", "imports:"),
    "a reference that a call omits": (
        "Elu<alpha = a>(X) -> Elu<alpha = a>(X + 0)",
        f"{V} {{ Y = lib.F(X) }} {FUNCTION} F <s> (a) => (b) {{ b = Elu<alpha: float = @s>(a) }}",
        "@s",
    ),
    "an index that raises the rank": (
        "Flatten(Gather(X, 0)) -> Flatten(Squeeze(X[0:1], [0]))",
        "(float[N,M,K] X) => (float[?,?] Y) <int64[1] I = {0}> { G = Gather(X, I) Y = Flatten(G) }",
        "rank",
    ),
    "an input that a call omits": (
        "ReduceSum(X, A) -> ReduceSum<noop_with_empty_axes = 1>(X, A)",
        f"(float[2,3] X) => (float[1,1] Y) {{ Y = lib.F(X) }} {FUNCTION} F (a, n) => (b) {{ b = ReduceSum(a, n) }}",
        "left out by some call",
    ),
    "one over a size": (
        "Mean(...Xs) -> Sum(...Xs) * CastLike(1 / len(Xs), Xs[0])",
        f"{TWO} {{ Y = Mean(X, Z) }}",
        "fraction",
    ),
    "a fold that overflows": (
        "X * A * B where is_const(A) and is_const(B) -> X * (A * B)",
        "(float16[2] X) => (float16[2] Y) <float16 C = {23552}> { P = Mul(X, C) Y = Mul(P, C) }",
        "overflows",
    ),
    "a fold that underflows": (
        "X * A * B where is_const(A) and is_const(B) -> X * (A * B)",
        "(float16[2] X) => (float16[2] Y) <float16 C = {1024}> { P = Mul(X, C) Y = Mul(P, C) }",
        "underflows",
    ),
    "a number that a call's type cannot hold": (
        "Min(X, X) -> Min(X, 256)",
        f"(uint8[3] X) => (uint8[3] Y) {{ Y = lib.F(X) }} {FUNCTION} F (a) => (b) {{ b = Min(a, a) }}",
        "uint8",
    ),
    "a call's type that the operator lacks": (
        "A - B -> A + -B",
        f"(uint8[3] X) => (uint8[3] Y) {{ Y = lib.F(X) }} {FUNCTION} F (a) => (b) {{ t = Add(a, a) b = Sub(a, t) }}",
        "uint8",
    ),
    "a function that does not exist": (
        "Relu(X) -> lib.Nope(X)",
        f"{V} {{ Y = Relu(X) }} {FUNCTION} F (a) => (b) {{ b = Neg(a) }}",
        "none named Nope",
    ),
    "a fraction in a call's integers": (
        "X + X -> X / 0.5",
        f"(int32[3] X) => (int32[3] Y) {{ Y = lib.F(X) }} {FUNCTION} F (a) => (b) {{ b = Add(a, a) }}",
        "exactly",
    ),
}


@pytest.mark.parametrize("name", DECLINES)
def test_a_rule_declines_and_explains(name):
    rule, graph, reason = DECLINES[name]
    path = write(model_of(graph, imports=["lib"]))
    outcome = cli("apply", "-e", rule, "--explain", path, "-o", "-")
    assert outcome.data == Path(path).read_bytes()
    assert reason in outcome.err.replace(rule, "")


@pytest.mark.parametrize("opset", [11, 12, 13, 17, 18, 22])
def test_parameters_adapt_in_both_directions(opset):
    mean = "ReduceMean<axes = [1]>(X)" if opset < 18 else "ReduceMean(X, A)"
    rule = "ReduceMean<axes = [a], ...rest>(X) -> ReduceSum<axes = [a], ...rest>(X) / CastLike(dim(X, a), X)"
    _, after = applied(rule, f"(float[2,3] X) => (float[2,1] Y) <int64[1] A = {{1}}> {{ Y = {mean} }}", opset)
    assert census(after) == {"ReduceSum": 1, "Div": 1}


@pytest.mark.parametrize(("axis", "left"), [(2, {"LogSoftmax": 1, "Exp": 1}), (1, {"Softmax": 1})])
def test_an_older_meaning_matches_only_where_it_agrees(axis, left):
    graph = f"(float[2,3,4] X) => (float[2,3,4] Y) {{ Y = Softmax<axis = {axis}>(X) }}"
    assert census(applied("Softmax<axis = a>(X) -> Exp(LogSoftmax<axis = a>(X))", graph, 12)[1]) == left


def test_an_old_max_does_not_broadcast():
    assert census(applied("Relu(X) -> Max(X, 0)", f"{V} {{ Y = Relu(X) }}", 7)[1]) == {"Relu": 1}


def test_ir_version_3_gets_constant_nodes():
    _, after = applied("Relu(X) -> Max(X, 0)", f"{V} {{ Y = Relu(X) }}", 8, ir_version=3)
    assert ([n.op_type for n in walk(after)], after.ir_version) == (["Constant", "Max"], 3)


def test_constants_are_shared_and_orphans_go():
    graph = f"{V} <float two = {{2}}> {{ A = Pow(X, two) Y = Pow(A, two) }}"
    _, after = applied("Pow(X, 2) -> X * X + 0", graph)
    assert [onnx.numpy_helper.to_array(t) for t in after.graph.initializer] == [np.float32(0)]


def test_the_root_hands_on_its_name_and_notes():
    before = model_of(f"{V} {{ [act] Y = Relu(X) }}")
    before.graph.node[0].doc_string = "why"
    after = rewrite(before, "apply", "-e", "Relu(X) -> (X + Abs(X)) / 2")
    assert [(n.name, n.doc_string) for n in after.graph.node] == [("act_Abs", ""), ("act_Add", ""), ("act", "why")]


@pytest.mark.parametrize("rule", ["leaky-relu-to-sign", "leaky-relu-to-greater"])
@pytest.mark.parametrize("dtype", ["float", "float16", "double"])
@pytest.mark.parametrize("alpha", [0.2, -4096.0])
def test_leaky_relu_in_a_function_of_unknown_type(rule, dtype, alpha):
    before = model_of(
        f"""({dtype}[4] X) => ({dtype}[4] Y) {{ Y = lib.F<s = {alpha}>(X) }}
            {FUNCTION} F <s> (a) => (b) {{ b = LeakyRelu<alpha: float = @s>(a) }}""",
        imports=["lib"],
    )
    after = rewrite(before, "apply", "-r", rule)
    assert set(census(after)) <= {"F", "Sign", "Greater", "CastLike", "Mul", "Add"}
    assert_same_results(
        before, after, {"X": np.array([-2, 0, 0.5, 3], dtype.replace("float", "float32", dtype == "float"))}
    )


def test_a_pipeline_of_files_macros_params_and_commands():
    Path("lib").mkdir()
    Path("lib/halves.yaml").write_text(
        "params: {by: null}\n"
        "define:\n  'part(X, n)': |\n    T = X / n\n    T\n"
        "rules:\n  - {name: halves, match: 'Relu(T)', replace: 'part(T + Abs(T), $by)'}\n"
    )
    Path("main.yaml").write_text(
        "params: {where: '*', divisor: 3}\n"
        "rules:\n  - {name: own, match: 'Abs(X)', replace: 'part(Max(X, -X), 1)'}\n"
        "steps:\n"
        "  - {use: lib/halves.yaml, with: {by: $divisor}, select: {node: $where}, expect: 1}\n"
        "  - {use: own, expect: some}\n"
        "  - {use: edit, with: {dim: {N: 2}}}\n"
        "  - {use: convert, with: {opset: 13}}\n"
        "require: {opset: 13, deny: [Abs], static_shapes: true}\n"
    )
    before = model_of("(float[N,3] X) => (float[N,3] Y) { [first] A = Relu(X) [second] Y = Relu(A) }")
    after = rewrite(before, "apply", "-r", "main.yaml", "--set", "where=sec*", "--set", "divisor=2")
    assert census(after) == {"Relu": 1, "Neg": 1, "Max": 1, "Div": 2, "Add": 1}
    assert_same_results(before, after, {"X": np.float32([[1, -2, 3], [-4, 5, 0]])})


def test_an_approximate_rule_runs_only_when_named():
    rule = {"match": "Erf(X)", "replace": "Tanh(X * 1.2)", "approximate": True}
    before = model_of(f"{V} {{ Y = Erf(X) }}")
    assert "Erf" in census(rewrite(before, "apply", "-r", rule_file(rule)))
    assert "Erf" not in census(rewrite(before, "apply", "-r", rule_file(rule, steps=[{"use": "r0"}])))


def test_an_action_takes_what_a_pattern_finds():
    rule = {"match": "Relu(X)", "where": "dim(X, 0) == 3", "tap": True}
    before = model_of("(float[2,3] X) => (float[3,2] Y) { A = Relu(X) T = Transpose(A) B = Relu(T) Y = Neg(B) }")
    assert [o.name for o in rewrite(before, "apply", "-r", rule_file(rule)).graph.output] == ["Y", "B"]


def test_find_as_json():
    path = write(model_of(f"{IMAGE} {{ [c] Y = Conv<strides = [2,2]>(X, W, B) }}"))
    report = json.loads(cli("find", "Conv(X, W, B?) where dim(W, 0) == 3", "--format", "json", path).out)
    assert (report["count"], [match["path"] for match in report["matches"]]) == (1, ["c"])


RULE = """# caf\u00e9 \U0001f600
rules:
  - name: mine
    match: Y = Relu(X)
    replace: {}
      Z = Abs(X)  # size
      Y = (X + Z) / 2
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("style", ["|", ">"])
def test_a_file_means_the_same_however_it_is_saved(encoding, line_end, style):
    text = RULE.format(style).replace("\n", line_end)
    before = model_of(f"{V} {{ Y = Relu(X) }}")
    Path("saved.yaml").write_bytes(text.encode(encoding))
    assert census(rewrite(before, "apply", "-r", "saved.yaml")) == {"Abs": 1, "Add": 1, "Div": 1}
    Path("saved.yaml").write_bytes(text.replace("X + Z", "X + Q").encode(encoding))
    assert "saved.yaml:7:16:" in cli("apply", "-r", "saved.yaml", "model.onnx", code=2).err


def test_rules_that_split_and_fuse_a_bias_are_stopped():
    split = {"match": "Gemm(A, B, C)", "replace": "Gemm(A, B) + C"}
    fuse = {"match": "Gemm(A, B) + C", "replace": "Gemm(A, B, C)"}
    path = write(model_of("(float[3,3] X) => (float[3,3] Y) { Y = Gemm(X, X, X) }"))
    assert "endless-rules" in cli("apply", "-r", rule_file(split, fuse), path, code=1).err


def test_a_function_without_cast_like_is_written_for_the_type_of_its_calls():
    graph = f"""{V} {{ Y = lib.F<s = 0.5>(X) }}
        <domain: "lib", opset_import: ["": 13]> F <s> (a) => (b) {{ b = LeakyRelu<alpha: float = @s>(a) }}"""
    _, after = applied("LeakyRelu<alpha = a>(X) -> Where(X > 0, X, X * a)", graph, 13)
    assert census(after) == {"F": 1, "Greater": 1, "Mul": 1, "Where": 1}


def test_an_integer_constant_at_ir_version_3():
    _, after = applied("Flatten(X) -> Reshape(X, [dim(X, 0), -1])", f"{V} {{ Y = Flatten(X) }}", 8, ir_version=3)
    assert (census(after), after.ir_version) == ({"Reshape": 1}, 3)


@pytest.mark.parametrize("opset", [11, 13, 18])
def test_an_equal_split_at_every_opset(opset):
    parts = "<num_outputs = 2>" if opset >= 18 else ""
    graph = f"(float[4] X) => (float[2] A, float[2] B) {{ N = Neg(X) A, B = Split{parts}(N) }}"
    _, after = applied("A, B = Split(-X) -> P, Q = Split(X); A = -P; B = -Q", graph, opset)
    assert census(after) == {"Split": 1, "Neg": 2}


def test_looking_also_finds_nodes_of_an_older_meaning():
    path = write(model_of("(float[2,3,4] X) => (float[2,3,4] Y) { Y = Softmax(X) }", 11))
    assert cli("find", "Softmax(X)", "--count", path).out == "1\n"
    cli("check", "--target", rule_file(require={"deny": ["Softmax(X)"]}), path, code=1)


def test_a_denial_without_a_known_answer_is_an_obstacle():
    path = write(model_of(f"{V} {{ Y = lib.F(X) }} {FUNCTION} F (a) => (b) {{ b = Relu(a) }}", imports=["lib"]))
    target = rule_file(require={"deny": [{"match": "Relu(X)", "where": "rank(X) > 1"}]})
    assert "lib.F" in cli("check", "--target", target, path, code=1).err


@pytest.mark.parametrize(
    ("setting", "code"), [("times=1", 0), ("times=2", 1), ("most=17", 1), ("banned=Neg", 1), ("times=x", 2)]
)
def test_params_stand_in_expect_and_require(setting, code):
    rules = rule_file(
        {"match": "Relu(X)", "replace": "-Min(-X, 0)", "expect": "$times"},
        params={"times": 1, "most": 18, "banned": ["Relu", "Abs"]},
        require={"opset": "$most", "deny": ["$banned"]},
    )
    cli("apply", "-r", rules, "--set", setting, write(model_of(f"{V} {{ Y = Relu(X) }}")), code=code)


def test_a_list_param_from_the_command_line():
    rules = rule_file({"match": "Transpose<perm = $order>(X)", "replace": "X + 0", "params": {"order": [1, 0]}})
    before = model_of(f"{V} {{ Y = Transpose<perm = [0,1]>(X) }}")
    assert census(rewrite(before, "apply", "-r", rules, "--set", "order=[0, 1]")) == {"Add": 1}


ALIKE_BUT_FOR = {
    "an attribute": (
        "LeakyRelu<alpha = a>(X) -> Max(X, X * a)",
        f"{V} {{ A = LeakyRelu<alpha = 0.5>(X) B = LeakyRelu<alpha = 0.1>(A) Y = LeakyRelu<alpha = 0.5>(B) }}",
        {"Max": 3, "Mul": 3},
    ),
    "which inputs are one": (
        "A - B -> A + -B",
        f"{TWO} {{ P = Sub(X, X) Q = Sub(P, Z) R = Sub(Q, Q) S = Sub(Q, X) Y = Mul(R, S) }}",
        {"Add": 4, "Neg": 4, "Mul": 1},
    ),
    "the element type": (
        "Neg(X) -> X * -1",
        f"{V} {{ A = Neg(X) B = Cast<to = 11>(A) C = Neg(B) D = Cast<to = 1>(C) Y = Neg(D) }}",
        {"Mul": 3, "Cast": 2},
    ),
    "the shape": (
        "ReduceMean<axes = [0]>(X) -> ReduceSum<axes = [0]>(X) / CastLike(dim(X, 0), X)",
        "(float[2,3] X, float[5,3] Z) => (float[1,3] Y) <int64[1] I = {0}> "
        "{ A = ReduceMean(X, I) B = ReduceMean(Z, I) Y = Add(A, B) }",
        {"ReduceSum": 2, "Div": 2, "Add": 1},
    ),
    "a constant's values": (
        "A / B -> A * (1 / B)",
        f"{V} <float C = {{2}}, float D = {{8}}> {{ A = Div(X, C) Y = Div(A, D) }}",
        {"Mul": 2},
    ),
    "the number of readers": (
        "Neg(X) -> if uses(X) == 1 then X * -1 else 0 - X",
        f"{V} {{ A = Neg(X) B = Neg(A) C = Neg(B) Y = Add(B, C) }}",
        {"Mul": 2, "Sub": 1, "Add": 1},
    ),
}


@pytest.mark.parametrize(("rule", "graph", "expected"), ALIKE_BUT_FOR.values(), ids=ALIKE_BUT_FOR)
def test_a_replacement_serves_again_only_where_nothing_differs(rule, graph, expected):
    assert census(applied(rule, graph)[1]) == expected


@pytest.mark.parametrize(("own", "models"), [(15, 21), (18, 15)])
def test_a_function_follows_the_models_opset_when_a_new_node_differs_there(own, models):
    function = f'<domain: "lib", opset_import: ["": {own}]> F(a) => (b) {{ b = Neg(a) }}'
    before = model_of(V + "{ Y = lib.F(X) }" + function, models, imports=["lib"])
    after = rewrite(before, "apply", "-e", "Neg(X) -> ReduceMax<axes = [0], keepdims = 0>(Unsqueeze(X * -1, [0]))")
    assert [entry.version for entry in after.functions[0].opset_import] == [models]
    assert "Neg" not in census(after)
    assert_same_results(before, after)

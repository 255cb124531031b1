"""Alternatives, optional nodes, macros, operator variables and several results, judged by ONNX Runtime."""

import json
import random
from pathlib import Path

import pytest
from harness import assert_same_results, census, cli, model_of, rewrite, write

V = "(float[2,3] X) => (float[2,3] Y)"
SQUARES = "(float[2,3] X) => (float[2,3] Y, float[2,3] Z) <float Two = {2}> { Y = Mul(X, X) Z = Pow(X, Two) }"
WEIGHTS = "float[2,2] A = {1, 2, 3, 4}, float[2,2] B = {0, 1, -1, 2}, float[2,2] C = {5, 1, 0, 3}"
SIBLINGS = {
    "match": "Q = MatMul(X, A); K = MatMul(X, B)",
    "replace": "Q, K = Split<axis = -1>(MatMul(X, Concat<axis = 1>(A, B)))",
    "where": "dims(A) == [2, 2] and dims(B) == [2, 2]",
}
SKIP = {"match": "S = A + B; Y = Relu(S)", "replace": "T = Sum(A, B); S = T; Y = Max(T, 0)"}
MACROS = {"square(X)": "X * X | Pow(X, 2)", "twice(X)": "X + X", "norm(X)": "S = square(X); Sqrt(S)"}


def flags_for(rule):
    if isinstance(rule, str):
        return "-e", rule
    Path("rules.yaml").write_text(json.dumps({"define": MACROS, "rules": [{"name": "r", **rule}]}))
    return "-r", "rules.yaml"


REWRITES = {
    "a choice at the root": ("X * X | Pow(X, 2) -> Abs(X) * Abs(-X)", SQUARES, {"Abs": 4, "Neg": 2, "Mul": 2}),
    "a name of the other alternative is absent": (
        "Relu(X + B | X) -> Max(if has(B) then Sum(X, B) else X, 0)",
        f"{V} {{ R = Relu(X) S = Add(R, X) Y = Relu(S) }}",
        {"Max": 2, "Sum": 1},
    ),
    "`where` backtracks into the next alternative": (
        "Abs(Neg(X) | X) where not has(X) or uses(X) == 2 -> Max(X, -X)",
        f"{V} {{ N = Neg(X) A = Abs(N) Y = Add(A, N) }}",
        {"Neg": 2, "Max": 1, "Add": 1},
    ),
    "a replacement that cannot be used backtracks too": (
        "N = Neg(X); Y = Abs(N | X) -> Y = if has(N) then Y + 0 else Max(X, -X)",
        f"{V} {{ N = Neg(X) Y = Abs(N) }}",
        {"Neg": 2, "Max": 1},
    ),
    "a choice between attributes": (
        "Softmax<axis = -1 | 1>(X) where rank(X) == 2 -> Exp(LogSoftmax(X))",
        f"{V} {{ A = Softmax(X) B = Softmax<axis = 1>(A) Y = Softmax<axis = 0>(B) }}",
        {"Exp": 2, "LogSoftmax": 2, "Softmax": 1},
    ),
    "an optional node": (
        "Abs(Neg?(X)) -> Max(X, Neg(X))",
        f"{V} {{ A = Abs(X) N = Neg(A) Y = Abs(N) }}",
        {"Max": 2, "Neg": 2},
    ),
    "an optional node that others read is left out of the match": (
        "Abs(Neg?(X)) -> Sqrt(X * X)",
        f"{V} {{ N = Neg(X) A = Abs(N) Y = Add(A, N) }}",
        {"Neg": 1, "Mul": 1, "Sqrt": 1, "Add": 1},
    ),
    "the attributes of a missing node are none": (
        "Relu(LeakyRelu?<...rest>(X)) -> Max(LeakyRelu<...rest>(X), 0)",
        f"{V} {{ Y = Relu(X) }}",
        {"LeakyRelu": 1, "Max": 1},
    ),
    "a macro within a macro": (
        {"match": "norm(X)", "replace": "Abs(X)"},
        f"{V} <float Two = {{2}}> {{ P = Pow(X, Two) R = Sqrt(P) M = Mul(R, R) Y = Sqrt(M) }}",
        {"Abs": 2},
    ),
    "a macro serves both sides": (
        {"match": "twice(Neg(X))", "replace": "Neg(twice(X))"},
        f"{V} {{ N = Neg(X) Y = Add(N, N) }}",
        {"Neg": 1, "Add": 1},
    ),
    "a macro's argument is one node": (
        {"match": "square(Relu(_))", "replace": "float[2,3] {0, 0, 0, 0, 0, 0}"},
        f"{V} {{ A = Relu(X) N = Neg(X) B = Relu(N) Y = Mul(A, B) }}",
        {"Relu": 2, "Neg": 1, "Mul": 1},
    ),
    "an operator of a set": (
        "Transpose(@F[Relu | Elu]<...rest>(Transpose(X))) -> @F<...rest>(X)",
        f"{V} {{ A = Transpose(X) B = Elu<alpha = 0.5>(A) C = Transpose(B) D = Transpose(C) E = Tanh(D)"
        " Y = Transpose(E) }",
        {"Elu": 1, "Transpose": 2, "Tanh": 1},
    ),
    "any operator, tested in `where`": (
        '@F(Neg(X)) where F in ["Tanh", "Sin"] -> -@F(X)',
        f"{V} {{ A = Neg(X) B = Tanh(A) C = Abs(B) D = Neg(C) Y = Cos(D) }}",
        {"Neg": 2, "Tanh": 1, "Abs": 1, "Cos": 1},
    ),
    "a computed operator, with a parameter that is an input": (
        'Neg(@F[ReduceMax | ReduceMin]<axes = a>(Neg(X))) -> G = if F == "ReduceMax" then "ReduceMin" else "ReduceMax";'
        "@G<axes = a>(X)",
        "(float[2,3] X) => (float[2,1] Y) <int64[1] A = {1}> { N = Neg(X) R = ReduceMax(N, A) Y = Neg(R) }",
        {"ReduceMin": 1},
    ),
    "an inner value that is an output": (
        SKIP,
        "(float[3] A, float[3] B) => (float[3] Y, float[3] S) { S = Add(A, B) Y = Relu(S) }",
        {"Sum": 1, "Max": 1},
    ),
    "an inner value with a reader above the root": (
        SKIP,
        "(float[3] A, float[3] B) => (float[3] Y, float[3] N) { S = Add(A, B) N = Neg(S) Y = Relu(S) }",
        {"Sum": 1, "Max": 1, "Neg": 1},
    ),
    "an inner name that the replacement reads is its own": (
        {"match": "S = Neg(X); Y = Abs(S)", "replace": "S = X * X; Y = Sqrt(S)", "shared": True},
        "(float[3] X) => (float[3] Y, float[3] S) { S = Neg(X) Y = Abs(S) }",
        {"Neg": 1, "Mul": 1, "Sqrt": 1},
    ),
    "a node that stays for another output": (
        {"match": "L, R = Split(X); Y = Relu(L)", "replace": "Y = Max(L, 0); R = X[2:]"},
        "(float[4] X) => (float[2] Y, float[2] R) { L, R = Split<num_outputs = 2>(X) Y = Relu(L) }",
        None,
    ),
    "siblings": (
        SIBLINGS,
        f"(float[3,2] X) => (float[3,2] Y) <{WEIGHTS}> {{ Q = MatMul(X, A)"
        " N = Neg(Q) K = MatMul(X, B) Y = Sub(N, K) }",
        {"MatMul": 1, "Split": 1, "Neg": 1, "Sub": 1},
    ),
    "a sibling's input is computed later": (
        SIBLINGS,
        "(float[3,2] X, float[2,2] A) => (float[3,2] Y)"
        "{ Q = MatMul(X, A) N = Neg(Q) T = Tanh(A) B = Abs(T) K = MatMul(X, B) Y = Sub(N, K) }",
        {"MatMul": 1, "Split": 1, "Concat": 1, "Neg": 1, "Sub": 1, "Tanh": 1, "Abs": 1},
    ),
    "siblings of which one feeds the other stay": (
        SIBLINGS,
        "(float[2,2] X, float[2,2] A) => (float[2,2] Y) { Q = MatMul(X, A) B = Neg(Q) Y = MatMul(X, B) }",
        {"MatMul": 2, "Neg": 1},
    ),
    "a sibling that a subgraph reads": (
        SIBLINGS,
        f"(float[3,2] X, bool P) => (float[3,2] Y, float[3,2] K) <{WEIGHTS}> {{ Q = MatMul(X, A)"
        " Y = If(P) <then_branch = t () => (float[3,2] T) { T = Neg(Q) },"
        " else_branch = e () => (float[3,2] E) { E = Abs(Q) }> K = MatMul(X, B) }",
        {"MatMul": 1, "Split": 1, "If": 1, "Neg": 1, "Abs": 1},
    ),
}


@pytest.mark.parametrize(("rule", "graph", "expected"), REWRITES.values(), ids=REWRITES)
def test_a_rewrite_keeps_the_results(rule, graph, expected):
    before = model_of(graph)
    after = rewrite(before, "apply", *flags_for(rule))
    assert_same_results(before, after)
    if expected:
        assert census(after) == expected
    else:
        assert "Relu" not in census(after)
        assert [node.op_type for node in after.graph.node if "R" in node.output] != ["Split"]


@pytest.mark.parametrize("seed", range(12))
def test_siblings_in_a_random_graph_never_make_a_cycle(seed):
    choices = random.Random(seed)
    values, lines = ["X", "Z"], []
    for index in range(60):
        operator = choices.choice(["MatMul", "MatMul", "Add", "Tanh"])
        inputs = [choices.choice(values[:4] + values[-2:]), choices.choice(values)][: 1 if operator == "Tanh" else 2]
        lines.append(f"P{index} = {operator}({', '.join(inputs)}) V{index} = Sin(P{index})")
        values.append(f"V{index}")
    before = model_of(
        f"(double[2,2] X, double[2,2] Z) => (double[2,2] Y) {{ {' '.join(lines)} Y = Sum({', '.join(values)}) }}"
    )
    after = rewrite(before, "apply", *flags_for(SIBLINGS))
    assert census(after)["Split"] > 0
    assert_same_results(before, after)


@pytest.mark.parametrize("shared", [False, True])
def test_an_assigned_second_output_is_replaced(shared):
    model = model_of("(float[3] A, float[3] B) => (float[3] Y, float[3] S) { S = Add(A, B) Y = Relu(S) }")
    rule = {"match": SKIP["match"], "replace": "Y, S = com.acme.Skip(A, B)", "imports": {"com.acme": 1}}
    after = rewrite(model, "apply", *flags_for(rule | {"shared": shared}))
    assert [(node.op_type, list(node.output)) for node in after.graph.node] == [("Skip", ["Y", "S"])]


MESSAGES = {
    "or": ("Relu(X) or Tanh(X) -> X", 0, "warning[or-in-pattern]"),
    "or, for an optional node": ("Not(Identity(X) or X) -> X", 0, "warning[or-in-pattern]"),
    "a choice in a replacement": ("Relu(X) -> X | X", 2, "`|` belongs in `match`"),
    "an optional root": ("Y = Relu?(X) -> X", 2, "a root cannot be optional"),
    "an optional node without inputs": ("Relu(Sum?(...Xs)) -> Sum(...Xs)", 2, "needs a first input"),
    "a misspelt member of a set": ("@F[Relu | Sigmod](X) -> X", 2, "did you mean 'Sigmoid'"),
    "an unbound operator": ("Relu(X) -> @F(X)", 2, "does not bind 'F'"),
    "an operator that does not exist": ('Relu(X) -> F = "Rulu"; @F(X)', 0, "has no operator 'Rulu'"),
    "a pattern's macro as a value": ({"match": "Relu(X)", "replace": "square(X)"}, 2, "'square' is a pattern"),
    "a root that shares nothing": ("A = Neg(Z); Y = Relu(X) -> A = Z; Y = X", 2, "shares no value"),
    "a root that is not assigned": ("A = Neg(X); Y = Relu(X) -> Y = X", 2, "does not assign it"),
    "a second output that is read": (
        {"match": "S = Neg(X); Y = Relu(S)", "replace": "T, S = Dropout(X); Y = Where(S, T, T)", "shared": True},
        0,
        "warning[shadowed-output]",
    ),
}


@pytest.mark.parametrize(("rule", "code", "message"), MESSAGES.values(), ids=MESSAGES)
def test_a_slip_is_named(rule, code, message):
    model = write(model_of(f"{V} {{ Y = Relu(X) }}"))
    assert message in cli("apply", *flags_for(rule), model, "--dry-run", code=code).err


def test_or_between_conditions_is_a_node_and_no_slip():
    model = write(model_of("(float[2] X, bool[2] P) => (bool[2] Y) { N = IsNaN(X) Y = Or(N, P) }"))
    found = cli("find", "--count", "IsNaN(X) or P", model)
    assert (found.out, found.err) == ("1\n", "")


@pytest.mark.parametrize(
    ("body", "message"),
    [("Neg(X) | Abs(Z)", "nothing binds 'Z'"), ("T = Neg(X); Abs(X) | X", "does not lead"), ("m(X) | X", "holds only")],
)
def test_a_mistake_in_a_macro_for_patterns_is_reported_unused(body, message):
    Path("rules.yaml").write_text(json.dumps({"define": {"m(X)": body}}))
    assert message in cli("rules", "list", "rules.yaml", code=2).err


def test_an_alias_names_its_rule():
    rule = {"name": "new", "aliases": ["old"], "match": "Relu(X)", "replace": "Max(X, 0)"}
    Path("rules.yaml").write_text(json.dumps({"rules": [rule], "steps": [{"use": "old"}]}))
    assert census(rewrite(model_of(f"{V} {{ Y = Relu(X) }}"), "apply", "-r", "rules.yaml")) == {"Max": 1}


@pytest.mark.parametrize("inner", ["K", "W"])
def test_a_value_that_moves_up_may_have_the_name_of_one_in_a_subgraph(inner):
    text = f"""(float[2,2] X, bool P) => (float[2,2] K, float[2,2] R) <{WEIGHTS}> {{
      Q = MatMul(X, A)
      R = If<then_branch = a () => (float[2,2] T) {{ Inner = Neg(Q) T = Abs(Inner) }},
             else_branch = b () => (float[2,2] E) {{ E = Neg(Q) }}>(P)
      W = Add(B, X)  K = MatMul(X, W)
    }}"""
    result = rewrite(model_of(text.replace("Inner", inner)), "apply", *flags_for(SIBLINGS))
    assert census(result)["MatMul"] == 1
    assert_same_results(model_of(text), result)  # ONNX Runtime reorders the input, and then refuses its names


def test_a_node_that_nothing_reads_is_no_further_root():
    model = model_of("(float[2] A) => (float[2] Y, float[2] S) { S = Add(A, A) Q = Relu(S) Y = Neg(S) }")
    rule = "S = A + B; Q = Relu(S); Y = Neg(S) -> T = Sum(A, B); S = T; Q = Max(T, 0); Y = 0 - T"
    assert census(rewrite(model, "apply", "-e", rule)) == census(model)

"""Rules that change types or weights on purpose, the flags of one-line rules, and the help that `find` gives."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import assert_same_results, census, cli, model_of, rewrite, run, sample_inputs, write
from onnx import numpy_helper

TO_HALF = "Cast<to = float>(X) -> Cast<to = float16>(X)"
SWAP = "Transpose<perm = [0, 2, 1]>(X) -> Transpose<perm = [1, 0, 2]>(X)"
FUNCTION = '<domain: "lib", opset_import: ["": 18]>'


def declared(info):
    return onnx.helper.printable_type(info.type)


RETYPED = {
    "an output's shape": (
        SWAP,
        "(float[2,3,4] X) => (float[2,4,3] Y) <float[2,4,3] T> { T = Transpose<perm = [0,2,1]>(X) Y = Relu(T) }",
        "FLOAT, 3x2x4",
    ),
    "a shape that is read at run time": (
        SWAP,
        "(float[2,3,4] X) => (float[2,4,3] Y) { T = Transpose<perm = [0,2,1]>(X) S = Shape(T) Y = Reshape(X, S) }",
        "FLOAT, 3x2x4",
    ),
    "a symbolic size": (
        "MaxPool<strides = [2], ...rest>(X) -> MaxPool<...rest>(X)",
        "(float[N,1,6] X) => (float[N,1,3] Y) { P = MaxPool<kernel_shape = [2], strides = [2]>(X) Y = Neg(P) }",
        "FLOAT, Nx1x5",
    ),
    "a node that goes": (
        "Cast<to = float>(X) -> X",
        "(double[2] X) => (float[2] Y) <float[2] C, float[2] N> { C = Cast<to = 1>(X) N = Neg(C) Y = Abs(N) }",
        "DOUBLE, 2",
    ),
    "an invalid model": (
        TO_HALF,
        "(int64[2] I, float16[2] X) => (float16[2] Y) <float16[2] C> { C = Cast<to = 1>(I) Y = Mul(C, X) }",
        "FLOAT16, 2",
    ),
    "both branches": (
        TO_HALF,
        "(double[2] X, bool P) => (float[2] Y) { C = Cast<to = 1>(X) Y = If(P) <then_branch = t () => (float[2] T)"
        " { T = Neg(C) }, else_branch = e () => (float[2] E) { E = Abs(C) }> }",
        "FLOAT16, 2",
    ),
    "the callers of a function": (
        TO_HALF,
        f"(double[2] X) => (float[2] Y) {{ C = lib.F(X) Y = Neg(C) }}{FUNCTION} F (x) => (y) {{ y = Cast<to = 1>(x) }}",
        "FLOAT16, 2",
    ),
}


@pytest.mark.parametrize(("rule", "graph", "expected"), RETYPED.values(), ids=RETYPED)
def test_what_follows_a_new_type_is_declared_as_it_runs(rule, graph, expected):
    after = rewrite(model_of(graph, imports=["lib"]), "apply", "--retypes", "-e", rule)
    assert declared(after.graph.output[0]) == expected
    (result,) = run(after, sample_inputs(after, free_size=7))
    assert "x".join(map(str, result.shape)) == expected.split(", ")[1].replace("N", "7")


def test_a_later_rule_sees_the_new_shape():
    rules = [
        {"name": "swap", "match": SWAP.split(" -> ")[0], "replace": SWAP.split(" -> ")[1], "retypes": True},
        {"name": "size", "match": "Shape(X)", "replace": "dims(X)"},
    ]
    Path("rules.yaml").write_text(json.dumps({"rules": rules}))
    model = model_of("(float[2,3,4] X) => (int64[3] Y) { T = Transpose<perm = [0,2,1]>(X) R = Relu(T) Y = Shape(R) }")
    after = rewrite(model, "apply", "-r", "rules.yaml")
    assert run(after, sample_inputs(after))[0].tolist() == [3, 2, 4]


def test_a_new_type_needs_leave_and_must_suit_what_follows():
    model = write(model_of("(double[2] X, float[2] Z) => (float[2] Y) { C = Cast<to = 1>(X) Y = Add(C, Z) }"))
    assert "add --retypes" in cli("apply", "-e", TO_HALF, model, "--dry-run").err
    assert "Add" in cli("apply", "--retypes", "-e", TO_HALF, model, "-o", "out.onnx", code=1).err
    assert not Path("out.onnx").exists()


def named_model():
    model = model_of("(float[2] X) => (float[2] Y) { A = Relu(X) Y = Relu(A) }")
    model.graph.node[0].name, model.graph.node[1].name = "/first/Relu", "/second/Relu"
    return model


@pytest.mark.parametrize("selection", [("--node", "/second/*"), ("--scope", "second")])
def test_a_one_line_rule_takes_a_selection_and_an_import(selection):
    after = rewrite(named_model(), "apply", "-e", "Relu(X) -> com.acme.Relu(X)", "--import", "com.acme=3", *selection)
    assert [node.domain for node in after.graph.node] == ["", "com.acme"]
    assert {entry.domain: entry.version for entry in after.opset_import}["com.acme"] == 3


@pytest.mark.parametrize("flags", [("--node", "/third/*"), ("--scope", "third"), ("--import", "com.acme")])
def test_a_flag_that_names_nothing_is_an_error(flags):
    outcome = cli("apply", "-e", "Relu(X) -> Abs(X)", *flags, write(named_model()), "-o", "out.onnx", code=(1, 2))
    assert flags[1] in outcome.err
    assert not Path("out.onnx").exists()


LORA = "MatMul(X, W) + MatMul(MatMul(X, A), B) * S -> MatMul(X, {})"


def lora(size):
    model = model_of(
        f"(float[2,{size}] X) => (float[2,{size}] Y) <float S = {{0.5}}>"
        "{ P = MatMul(X, weight) D = MatMul(X, A) U = MatMul(D, B) L = Mul(U, S) Y = Add(P, L) }"
    )
    random = np.random.default_rng(0)
    for name, shape in {"weight": (size, size), "A": (size, 2), "B": (2, size)}.items():
        model.graph.initializer.append(numpy_helper.from_array(random.normal(0, 0.1, shape).astype("f"), name))
    return model


@pytest.mark.parametrize("merged", ["W + MatMul(A, B) * S", "MatMul(A * S, B) + W"])
@pytest.mark.parametrize("size", [8, 768])
def test_a_merged_weight_folds_and_keeps_its_name(size, merged):
    before = lora(size)
    after = rewrite(before, "apply", "-e", LORA.format(merged))
    assert census(after) == {"MatMul": 1}
    assert [tensor.name for tensor in after.graph.initializer] == ["weight"]
    assert_same_results(before, after, tolerance=1e-4)


def test_a_rule_can_keep_an_expression_unfolded():
    before = lora(8)
    after = rewrite(before, "apply", "-e", LORA.format("unfolded(W + MatMul(A, B) * S * (2 / 2))"))
    assert census(after) == {"MatMul": 2, "Mul": 2, "Add": 1}
    assert_same_results(before, after)


def test_a_result_larger_than_any_weight_folds_only_on_request():
    rule = "MatMul(MatMul(X, A), B) -> MatMul(X, {})"
    outcome = cli("apply", "-e", rule.format("MatMul(A, B)"), write(lora(768)), "--dry-run")
    assert "left a MatMul of constants unfolded" in outcome.err
    assert census(rewrite(lora(768), "apply", "-e", rule.format("folded(MatMul(A, B))")))["MatMul"] == 2


def test_a_weight_that_another_node_reads_keeps_its_values():
    before = model_of("(float[2] X) => (float[2] Y) <float[2] W = {1, 2}> { D = Sub(X, W) Y = Mul(D, W) }")
    after = rewrite(before, "apply", "-e", "X - W -> X + -W")
    weights = {tensor.name: numpy_helper.to_array(tensor).tolist() for tensor in after.graph.initializer}
    assert weights.pop("W") == [1, 2]
    assert list(weights.values()) == [[-1, -2]]


MODELS = {
    "a norm": (
        18,
        "(float[2,4] X) => (float[2,4] Y) <float Two = {2}, float[1] E = {1e-6}, int64[1] A = {-1}>"
        "{ P = Pow(X, Two) M = ReduceMean(P, A) S = Add(M, E) R = Sqrt(S) Y = Div(X, R) }",
    ),
    "old versions": (
        11,
        "(float[2,3,4] X) => (float[2,3] Y) { S = Softmax<axis = 1>(X) C = Clip(S) M = ReduceMean<axes = [2]>(C)"
        " Y = Squeeze<axes = [2]>(M) }",
    ),
    "several outputs, an omitted input and a graph": (
        18,
        "(float[4] X, bool P) => (float[2] Y) <float Top = {6}> { A, B = Split<num_outputs = 2>(X) C = Clip(A, , Top)"
        " Y = If(P) <then_branch = t () => (float[2] T) { T = Neg(C) },"
        " else_branch = e () => (float[2] E) { E = Abs(B) }> }",
    ),
    "another domain": (18, '(float[2] X) => (float[2] Y) { A = lib.op<s = "a b;c", f = 0.1>(X) Y = lib.Op(A, A) }'),
}


@pytest.mark.parametrize(("opset", "graph"), MODELS.values(), ids=MODELS)
def test_a_suggested_pattern_matches_at_its_node(opset, graph):
    model = model_of(graph, opset, imports=["lib"])
    for index, node in enumerate(model.graph.node):
        node.name = f"n{index}"
    path = write(model)
    for node in model.graph.node:
        pattern = cli("find", "--suggest", node.name, path).out
        assert node.op_type in pattern.splitlines()[-1]
        found = json.loads(cli("find", "--format", "json", pattern, path).out)
        assert node.name in [match["name"] for match in found["matches"]]


def test_a_suggested_pattern_serves_a_rule():
    before = model_of(MODELS["a norm"][1], 23)
    pattern = cli("find", "--suggest", "Y", write(before)).out
    after = rewrite(before, "apply", "-e", f"{pattern} -> RMSNormalization<epsilon = 1e-6>(X, [1, 1, 1, 1])")
    assert census(after) == {"RMSNormalization": 1}
    assert_same_results(before, after)


def test_the_first_miss_is_the_one_where_most_lines_up():
    decoys = " ".join(
        f"P{i} = Pow(X, Two) M{i} = {operator}(P{i}) S{i} = Add(M{i}, E) Q{i} = Sqrt(S{i}) R{i} = Reciprocal(Q{i})"
        f" N{i} = Mul(X, R{i}) D{i} = Mul(G, N{i})"
        for i, operator in enumerate(["Abs", "Exp", "Relu"])
    )
    model = model_of(
        f"(float[2,4] X, float[4] G) => (float[2,4] Y) <float Two = {{2}}, float E = {{1}}> {{ {decoys}"
        " P = Pow(X, Two) M = ReduceMean(P) S = Add(M, E) Q = Sqrt(S) R = Reciprocal(Q) N = Mul(X, R)"
        " C = Cast<to = 1>(N) Z = Mul(G, C) Y = Sum(Z, D0, D1, D2) }"
    )
    pattern = "G * (X * Reciprocal(Sqrt(ReduceMean(Pow(X, 2)) + E)))"
    assert (
        "`Cast?<..._>(...)` would step over it"
        in cli("find", "--explain", pattern, write(model), code=1).err.split("\n")[0]
    )


def test_a_large_weight_is_widened_like_a_small_one():
    before = model_of("(float[1,768] X) => (float[1,768] Y) { W = Cast<to = 1>(packed) Y = MatMul(X, W) }")
    before.graph.initializer.append(numpy_helper.from_array(np.eye(768, dtype=np.int8), "packed"))
    after = rewrite(before, "apply", "-e", "Cast<to = float>(W) -> Cast<to = float>(W) * 1")
    assert census(after) == {"MatMul": 1}
    assert_same_results(before, after)

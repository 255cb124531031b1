"""Choosing nodes by the module that they came from, and `outline`."""

import random
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import assert_arrays_match, assert_same_results, census, cli, model_of, rewrite, run, sample_inputs, write

LAYERS = """(float[N,4] X) => (float[N,4] Y)
<float[4] w0 = {1, -2, 3, 0.5}, float[4] w1 = {2, 2, -1, 0.25}, float half = {0.5}> {
  A = Mul(X, w0)  B = Relu(A)  C = Mul(B, half)  D = Add(C, X)
  E = Mul(D, w1)  F = Relu(E)  G = Mul(F, half)  H = Add(G, D)
  Y = Tanh(H)
}"""
MODULES = [f"layers.{i}{inner}" for i in (0, 1) for inner in (".mlp", ".mlp.act", ".mlp", "")] + [""]


def as_torchscript(model):
    for i, (node, module) in enumerate(zip(model.graph.node, MODULES, strict=True)):
        path = module.replace(".mlp", "/mlp").replace(".act", "/act")
        node.name = f"/layers/{path}/{node.op_type}_{i}" if module else f"/{node.op_type}"
    return model


def as_dynamo(model, modules=MODULES):
    for i, (node, module) in enumerate(zip(model.graph.node, modules, strict=True)):
        node.name = f"node_{i}"
        node.metadata_props.add(key="namespace", value="unused")
        node.metadata_props.add(key="pkg.torch.onnx.name_scopes", value=str(["", *filter(None, [module]), "op"]))
    return model


@pytest.fixture(params=[as_torchscript, as_dynamo])
def layers(request):
    return request.param(model_of(LAYERS, ir_version=10))


@pytest.mark.parametrize(
    ("scope", "values"),
    [
        ("layers.0", "ABCD"),
        ("layers", "ABCDEFGH"),
        ("*.act", "BF"),
        ("layers.1.mlp", "EFG"),
        ("/layers/layers.1/mlp/", "EFG"),
        ("/layers/layers.1/mlp/*", "EFG"),
    ],
)
def test_a_scope_is_a_module_and_all_that_it_holds(layers, scope, values):
    assert [info.name for info in rewrite(layers, "tap", "--scope", scope).graph.output] == ["Y", *values]


def test_find_hook_and_rules_take_a_scope(layers):
    assert cli("find", "--count", "--scope", "layers.1", "Mul(A, B)", write(layers)).out == "2\n"
    cli("hook", "--scope", "layers.1", "--op", "Relu", "model.onnx", "-o", "hooked.onnx")
    assert [node.input for node in onnx.load("hooked.onnx").graph.node if node.domain] == [["E"]]
    Path("r.yaml").write_text("rules: [{name: r, select: {scope: layers.1}, match: Relu(X), replace: 'Max(X, 0)'}]")
    result = rewrite(layers, "apply", "-r", "r.yaml")
    assert {node.output[0]: node.op_type for node in result.graph.node}.items() >= {"B": "Relu", "F": "Max"}.items()


def test_what_a_rewrite_adds_stays_in_the_module(layers):
    result = rewrite(layers, "apply", "-e", "Relu(X) -> (X + Abs(X)) / 2")
    assert cli("find", "--count", "--scope", "layers.0.mlp.act", "Abs(X)", write(result)).out == "1\n"


@pytest.mark.parametrize(("scope", "hint"), [("mlp", "'*.mlp'"), ("layers.0.mpl", "'layers.0.mlp'")])
def test_a_scope_that_names_nothing(layers, scope, hint):
    assert hint in cli("tap", "--scope", scope, write(layers), code=1).err


def test_a_node_that_the_exporter_made_goes_with_its_readers():
    model = as_dynamo(model_of(LAYERS, ir_version=10), ["_empty_nn_module_stack_from_metadata_hook", *MODULES[1:]])
    assert cli("find", "--count", "--scope", "layers.0.mlp.act", "Mul(A, B)", write(model)).out == "1\n"


def test_a_model_without_scopes():
    assert "has no scopes" in cli("outline", "--scope", "*", write(model_of(LAYERS)), code=1).err


def test_extract_cuts_at_the_border_of_a_module(layers):
    inputs = sample_inputs(layers)
    _, entering, leaving = run(rewrite(layers, "tap", "--value", "D", "--value", "G"), inputs)
    part = rewrite(layers, "extract", "--scope", "layers.1.mlp")
    assert_arrays_match(run(part, {"D": entering}), [leaving])


def test_equal_modules_share_a_function_and_pass_their_weights(layers):
    result = rewrite(layers, "outline", "--scope", "*.mlp", "--name", "com.acme.Mlp")
    assert [list(node.input) for node in result.graph.node if node.domain == "com.acme"] == [["X", "w0"], ["D", "w1"]]
    assert [function.name for function in result.functions] == ["Mlp"]
    assert_same_results(layers, result)
    assert census(rewrite(result, "inline-functions")) == census(layers)


def test_a_call_stays_in_its_module(layers):
    result = rewrite(rewrite(layers, "outline", "--scope", "*.mlp"), "outline", "--scope", "layers.*")
    assert [node.op_type for node in result.graph.node] == ["layers", "layers", "Tanh"]
    assert_same_results(layers, result)


def test_unequal_bodies_get_their_own_operators():
    body = "{ A = Elu<alpha = 0.5>(X)  B = Elu<alpha = 2.0>(A)  Y = Elu<alpha = 0.5>(B) }"
    model = as_dynamo(model_of(f"(float[4] X) => (float[4] Y) {body}", ir_version=10), ["a.0", "a.1", "a.2"])
    result = rewrite(model, "outline", "--scope", "a.*")
    assert [node.op_type for node in result.graph.node] == ["a", "a_2", "a"]
    assert_same_results(model, result)


@pytest.mark.parametrize("seed", range(12))
def test_any_assignment_of_modules_keeps_the_results(seed):
    draw = random.Random(seed)
    lines = [
        f"v{i} = {draw.choice(['Add', 'Sub', 'Max'])}(v{i - 1 - draw.randrange(min(i, 3))}, v{draw.randrange(i)})"
        for i in range(1, 16)
    ]
    model = model_of(f"(float[4] v0) => (float[4] v15, float[4] v7) {{ {' '.join(lines)} }}", ir_version=10)
    as_dynamo(model, [draw.choice(["", "m.0", "m.1", "m.2"]) for _ in lines])
    assert_same_results(model, rewrite(model, "outline", "--scope", "m.*"))


def test_the_names_of_a_pattern_are_the_signature():
    model = model_of(
        """(float[4] X, float[4] G) => (float[4] Y, float[4] B) <float two = {2}, float three = {3}> {
          A = LeakyRelu<alpha = 0.1>(X)  B = Mul(A, two)  C = Add(B, G)
          D = LeakyRelu<alpha = 0.3>(C)  E = Mul(D, two)  Y = Add(E, three)
        }""",
        opset=13,
        ir_version=7,
    )
    result = rewrite(model, "outline", "--match", "LeakyRelu<alpha = slope>(X) * 2", "--name", "com.acme.Act")
    calls = [node for node in result.graph.node if node.domain]
    assert [(node.op_type, list(node.input), node.attribute[0].name) for node in calls] == [
        ("Act", ["X"], "slope"),
        ("Act", ["C"], "slope"),
    ]
    assert result.ir_version == 8
    assert_same_results(model, result)


def test_an_inner_value_that_is_needed_becomes_an_output_and_a_cycle_is_left():
    model = model_of(
        """(float[4] X) => (float[4] Y, float[4] A) {
          A = Neg(X)  B = Add(A, X)  C = Neg(B)  D = Abs(C)  Y = Add(C, D)
        }"""
    )
    result = rewrite(model, "outline", "--match", "Neg(X) + Z")
    assert [(node.op_type, list(node.output)) for node in result.graph.node][:2] == [
        ("Outlined", ["B", "A"]),
        ("Neg", ["C"]),
    ]
    assert_same_results(model, result)


def test_in_branches_and_functions():
    model = model_of(
        """(float[4] X, bool C) => (float[4] Y) {
          Y = If(C) <then_branch = a () => (float[4] P) { N = Neg(X)  P = Elu(N) },
                     else_branch = b () => (float[4] Q) { Q = lib.F<k = 3.0>(X) }>
        }
        <domain: "lib", opset_import: ["": 18]> F <k> (x) => (y) { n = Neg(x)  y = Elu<alpha: float = @k>(n) }""",
        imports=["lib"],
    )
    for pattern, calls in (("Elu(Neg(X))", 2), ("If(C)", 1)):
        result = rewrite(model, "outline", "--match", pattern)
        assert sum(count for name, count in census(result).items() if name.startswith("Outlined")) == calls
        for flag in (True, False):
            assert_same_results(model, result, sample_inputs(model) | {"C": np.array(flag)})


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        ([], 2, "--scope GLOB or --match"),
        (["--match", "Erf(X)"], 1, "nothing to outline"),
        (["--match", "Relu(X)", "--name", "ai.onnx.Relu"], 2, "cannot name a function"),
    ],
)
def test_refusals(flags, code, message):
    assert message in cli("outline", *flags, write(model_of(LAYERS)), "-o", "out.onnx", code=code).err
    assert not Path("out.onnx").exists()


@pytest.mark.parametrize("inner", ["Y", "Z"])
def test_a_value_may_have_the_name_of_one_in_a_subgraph_that_it_overtakes(inner):
    text = """(float[2] X, bool C) => (float[2] Y, float[2] R, float[2] Z) {
      A = Neg(X)
      R = If<then_branch = a () => (float[2] T) { Inner = Relu(A) T = Neg(Inner) },
             else_branch = b () => (float[2] E) { E = Neg(X) }>(C)
      Z = Tanh(X)  Y = Abs(A)
    }"""
    result = rewrite(model_of(text.replace("Inner", inner)), "outline", "--match", "Abs(Neg(X))")
    assert_same_results(model_of(text), result)

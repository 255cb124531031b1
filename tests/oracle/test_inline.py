"""The traps of inlining that random models do not reach: imports, declared types and sloppy files."""

import numpy as np
import onnx
import pytest
from harness import assert_arrays_match, census, cli, model_of, rewrite, run, write
from onnx import TensorProto, helper

LIB = '<domain: "lib", opset_import: ["": 18, "lib": 1, "acme": 1]>'
X = np.array([-2, -1, 3], np.float32)


def with_functions(text, **options):
    return model_of(text.replace("function ", LIB), ir_version=10, imports=["lib", "acme"], **options)


def declared(graph):
    return {info.name: helper.printable_type(info.type) for info in graph.value_info}


def test_a_default_survives_inlining_into_a_function_that_stays():
    model = with_functions("""(float[3] X) => (float[3] Y, float[3] Z) { Y = lib.Outer(X) Z = lib.Outer<s = 0.25>(X) }
        function Outer<s>(a) => (b) { t = lib.Inner<k: float = @s>(a) b = LeakyRelu<alpha: float = @s>(t) }
        function Inner<k: float = 0.5>(a) => (b) { b = LeakyRelu<alpha: float = @k>(a) }""")
    result = rewrite(model, "inline-functions", "--only", "Inner")
    assert [function.name for function in result.functions] == ["Outer"]
    expected = [np.where(X < 0, X * np.float32(slope), X) for slope in (0.5 * 0.01, 0.25 * 0.25)]
    assert_arrays_match(run(result, {"X": X}), expected)


def test_a_function_that_shadows_a_standard_operator_is_inlined_only_by_name():
    function = '<domain: "", opset_import: ["": 18]> Relu(a) => (b) { b = Neg(a) }'
    model = model_of("(float[3] X) => (float[3] Y) { Y = Relu(X) }" + function)
    assert_arrays_match(run(rewrite(model, "inline-functions"), {"X": X}), run(model, {"X": X}))
    assert_arrays_match(run(rewrite(model, "inline-functions", "--only", "Relu"), {"X": X}), [-X])


def test_a_passed_graph_reads_the_callers_value_of_a_name_that_the_body_has_too():
    model = with_functions("""(float[3] X, bool C) => (float[3] Y) {
            t = Abs(X)
            Y = lib.F<g = given () => (float[3] r) { r = Add(t, t) }>(X, C) }
        function F<g>(a, c) => (b) {
            t = Neg(a) u = If<then_branch: graph = @g, else_branch: graph = @g>(c) b = Add(u, t) }""")
    assert_arrays_match(run(rewrite(model, "inline-functions"), {"X": X, "C": np.array(True)}), [2 * abs(X) - X])


def test_a_default_graph_may_call_a_function():
    model = with_functions("""(bool C) => (float Y) { Y = lib.F(C) }
        function F<g: graph = fallback () => (float r) { k = Constant<value_float = 2.0>() r = lib.G(k) }>(c) => (b) {
            b = If<then_branch: graph = @g, else_branch: graph = @g>(c) }
        function G(a) => (b) { b = Neg(a) }""")
    assert run(rewrite(model, "inline-functions"), {"C": np.array(True)}) == [-2]


def test_an_unsorted_body():
    model = with_functions(
        "(float[3] X) => (float[3] Y) { Y = lib.F(X) } function F(a) => (b) { b = Neg(t) t = Abs(a) }"
    )
    assert_arrays_match(run(rewrite(model, "inline-functions"), {"X": X}), [-abs(X)])


def test_a_function_at_an_older_opset_is_converted():
    model = with_functions("""(float[2,3,4] X) => (float[2,3,4] Y) { Y = lib.F(X) }
        <domain: "lib", opset_import: ["": 11]> F(a) => (b) { b = Softmax<axis = 1>(a) }""")
    x = np.random.default_rng(0).normal(size=(2, 3, 4)).astype(np.float32)
    expected = np.exp(x) / np.exp(x).sum(axis=(1, 2), keepdims=True)
    assert_arrays_match(run(rewrite(model, "inline-functions"), {"X": x}), [expected])


def test_only_the_imports_that_nodes_use_come_along():
    model = model_of(
        """(float[3] X) => (float[3] Y) { Y = lib.F(X) }
        <domain: "lib", opset_import: ["ai.onnx.ml": 2, "inner": 1, "unused": 1]>
        F(a) => (b) { t = inner.G(a) b = ai.onnx.ml.Binarizer(t) }
        <domain: "inner", opset_import: ["": 18]> G(a) => (b) { b = Neg(a) }""",
        imports=["lib"],
    )
    result = rewrite(model, "inline-functions")
    assert {entry.domain: entry.version for entry in result.opset_import} == {"": 18, "ai.onnx.ml": 2}


AT_VERSION_0 = """(float[3] X) => (float[3] Y) { Y = lib.F(X) }
    <domain: "lib", opset_import: ["acme": 0]> F(a) => (b) { b = acme.Op(a) }"""


def test_an_import_at_version_0_comes_along():
    after = rewrite(model_of(AT_VERSION_0, imports=["lib"]), "inline-functions")
    assert {entry.domain: entry.version for entry in after.opset_import} == {"": 18, "acme": 0}


def test_version_0_differs_from_the_callers():
    outcome = cli("inline-functions", write(model_of(AT_VERSION_0, imports=["lib", "acme"])), code=1)
    assert "is at version 0 of domain 'acme', but its caller imports version 1" in outcome.err


@pytest.mark.parametrize("shape", [[3], ["N"]])
def test_value_info_that_holds_for_one_call_only(shape):
    model = with_functions("""(float[3] X, double[N,2] W) => (float[3] Y, double[N,2] Z) {
            [one] Y = lib.F(X) [two] Z = lib.F(W) }
        function F(a) => (b) { t = Neg(a) b = Abs(t) }""")
    model.functions[0].value_info.append(helper.make_tensor_value_info("t", TensorProto.FLOAT, shape))
    cli("inline-functions", write(model), "-o", "result.onnx")
    onnx.checker.check_model("result.onnx", full_check=True)
    assert declared(onnx.load("result.onnx").graph) == {"one/t": "FLOAT, 3", "two/t": "DOUBLE, Nx2"}


def test_value_info_is_kept_where_inference_cannot_see():
    model = with_functions("""(float[N,2] X) => (float[N,2] Y) { [call] Y = lib.F(X) }
        function F(a) => (b) { t = acme.Spread(a) b = acme.Collect(t) }""")
    model.functions[0].value_info.append(helper.make_tensor_value_info("t", TensorProto.INT32, ["N", 7]))
    assert declared(rewrite(model, "inline-functions").graph) == {"call/t": "INT32, ?x7"}


def test_symbols_of_a_body_do_not_meet_the_callers():
    model = with_functions("""(float[M] X, float[N] W, bool C) => (float[M] Y) { Y = lib.F(X, C) }
        function F(a, c) => (b) { b = If(c)<then_branch = yes () => (float[N] p) { p = Neg(a) },
                                            else_branch = no () => (float[N] q) { q = Abs(a) }> }""")
    (node,) = rewrite(model, "inline-functions").graph.node
    assert [helper.printable_type(branch.g.output[0].type) for branch in node.attribute] == ["FLOAT, ?"] * 2


def test_a_rule_inlines_only_the_calls_that_it_selects(tmp_path):
    model = with_functions("""(float[3] X) => (float[3] Y) { [one] T = lib.F(X) [two] Y = lib.F(T) }
        function F(a) => (b) { b = Neg(a) }""")
    rules = tmp_path / "rules.yaml"
    rules.write_text("rules:\n  - {name: open, select: {node: two}, inline: true}\n")
    result = rewrite(model, "apply", "-r", rules)
    assert [node.op_type for node in result.graph.node] == ["F", "Neg"]
    assert census(result) == {"F": 1, "Neg": 2}


def test_a_mistyped_function_gets_a_suggestion():
    model = with_functions("(float[3] X) => (float[3] Y) { Y = lib.Flip(X) } function Flip(a) => (b) { b = Neg(a) }")
    assert "did you mean" in cli("inline-functions", "--only", "flip", write(model), code=1).err

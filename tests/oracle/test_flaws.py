"""Flaws of the input that runtimes overlook: a rewrite repairs or carries them, and still refuses its own."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import assert_same_results, census, cli, model_of, rewrite, run, write

PLAIN = "(float[2,3] X) => (float[2,3] Y) { T = Identity(X)  Y = Relu(T) }"


def unnamed():
    model = model_of(PLAIN)
    model.graph.name = ""
    return model


def untyped(text=PLAIN, **options):
    model = model_of(text, **options)
    model.graph.output[0].ClearField("type")
    return model


FLAWED = {
    "wrong size": model_of("(float[2,3] X) => (float[2,4] Y) { T = Identity(X)  Y = Relu(T) }"),
    "wrong rank": model_of("(float[N,3] X) => (float[6] Y) { Y = Relu(X) }"),
    "wrong size of a folded output": model_of(
        "(float[3,4] X) => (int64[2] Y) <int64[1] I = {0}> { S = Shape(X)  Y = Gather(S, I) }"
    ),
    "wrong value_info": model_of("(float[2,3] X) => (float[2,3] Y) <float[5] T> { T = Neg(X)  Y = Relu(T) }"),
    "missing import": model_of("(float[2,3] X) => (float[2,3] Y) { Y = com.microsoft.Gelu(X) }"),
    "unnamed graph": unnamed(),
    "untyped output": untyped(),
}


@pytest.mark.parametrize("command", [["simplify"], ["convert", "--opset", "19"], ["check", "--fix"]], ids=" ".join)
@pytest.mark.parametrize("flaw", FLAWED)
def test_a_flaw_is_repaired_with_a_note(flaw, command):
    assert "fix  " in cli(*command, write(FLAWED[flaw]), "-o", "result.onnx").err
    onnx.checker.check_model("result.onnx", full_check=True)
    assert_same_results(FLAWED[flaw], onnx.load("result.onnx"))


def test_constants_of_one_name_are_renamed():
    model = model_of("""(float[2] X) => (float[2] Y) {
        [k] A = Constant<value = float {2}>()  [k] B = Constant<value = float {3}>()  M = Mul(X, A)  Y = Add(M, B) }""")
    assert_same_results(model, rewrite(model, "convert", "--opset", "19"))


def test_a_corrected_output_keeps_the_names_of_its_open_sizes():
    model = model_of("(float[N,3] X) => (int64[5,found] Y) { Y = NonZero(X) }")
    dims = rewrite(model, "check", "--fix").graph.output[0].type.tensor_type.shape.dim
    assert [dim.dim_param or dim.dim_value for dim in dims] == [2, "found"]


def test_only_fix_corrects_an_element_type():
    model = model_of("(float[2] X) => (int64[2] Y) { Y = Relu(X) }")
    assert "wrong-declaration" in cli("simplify", write(model), code=1).err
    assert rewrite(model, "check", "--fix").graph.output[0].type.tensor_type.elem_type == onnx.TensorProto.FLOAT


@pytest.mark.parametrize("declared", ["2,3", "2,4"])
def test_what_a_rule_breaks_is_still_refused(declared):
    model = model_of(f"""(float[6] X) => (float[{declared}] Y) <int64[2] K = {{2, 3}}> {{
        S = Identity(K)  Y = Reshape(X, S) }}""")
    model.graph.name = ""
    outcome = cli("apply", "-e", "Identity(K) -> Gather(K, [1, 0])", write(model), "-o", "result.onnx", code=1)
    assert "wrong-declaration" in outcome.err
    assert not Path("result.onnx").exists()


@pytest.mark.parametrize(
    ("model", "warning"),
    [
        (model_of(PLAIN.replace("Relu", "DCNv2")), "'DCNv2'"),
        (model_of(PLAIN.replace("Relu(T)", "LayerNormalization(T, T)"), opset=12), "LayerNormalization"),
        (untyped(PLAIN.replace("Relu", "com.acme.Op"), imports=["com.acme"]), "output 'Y'"),
    ],
)
def test_what_cannot_be_repaired_is_carried_with_a_warning(model, warning):
    messages = cli("simplify", write(model), "-o", "result.onnx").err
    assert any(line.startswith("warning[carried-flaw]") and warning in line for line in messages.splitlines())
    assert census(onnx.load("result.onnx")) == {model.graph.node[1].op_type: 1}


def test_a_mistyped_operator_is_no_plugin():
    assert "did you mean 'Relu'" in cli("simplify", write(model_of(PLAIN.replace("Relu", "Rellu"))), code=1).err


def test_a_plugin_of_tensorrt_is_only_a_warning():
    model = model_of("""(float[1,9,4] B, float[1,9,2] S) => (float[1,5,4] Y) {
        N, Y, P, C = EfficientNMS_TRT<max_output_boxes = 5>(B, S) }""")
    assert "warning[nonstandard-operator]" in cli("check", write(model)).err
    cli("convert", "--opset", "13", write(model), "-o", "result.onnx")
    assert census(onnx.load("result.onnx")) == {"EfficientNMS_TRT": 1}


@pytest.mark.parametrize("replacement", ["com.acme.SiLU(X)", "Neg(com.acme.NegatedSiLU(X))"])
def test_a_custom_operator_keeps_the_type_of_what_it_replaces(replacement):
    Path("rule.yaml").write_text(
        f'rules: [{{name: silu, match: "Y = X * Sigmoid(X)", imports: {{com.acme: 1}}, replace: "Y = {replacement}"}}]'
    )
    model = model_of("(float[N,8] X) => (float[N,8] Y) { S = Sigmoid(X)  M = Mul(X, S)  R = Relu(M)  Y = Abs(R) }")
    inferred = onnx.shape_inference.infer_shapes(rewrite(model, "apply", "-r", "rule.yaml"))
    assert {info.name: info.type for info in inferred.graph.value_info}["R"] == model.graph.input[0].type


def test_a_target_can_deny_an_operator_of_the_runtime_by_its_bare_name():
    Path("target.yaml").write_text("require: {deny: [SimplifiedLayerNormalization]}")
    model = model_of("(float[3,8] X, float[8] G) => (float[3,8] Y) { Y = SimplifiedLayerNormalization(X, G) }")
    assert_same_results(model, rewrite(model, "convert", "--target", "target.yaml"))


def test_a_rule_adds_ai_onnx_to_a_model_that_never_needed_it():
    model = model_of("(float[2,4] X) => (float[2,4] Y) { Y = com.microsoft.Gelu(X) }", imports=["com.microsoft"])
    del model.opset_import[0]
    result = rewrite(model, "apply", "-r", "microsoft")
    assert {node.domain for node in result.graph.node} == {""}
    assert onnx.helper.make_opsetid("", 19) in rewrite(model, "convert", "--opset", "19").opset_import
    assert_same_results(model, result)


@pytest.mark.parametrize(
    "squeeze",
    [
        "T = Squeeze(X)",
        "S = Squeeze(X)  T = Neg(S)",
        "S = Squeeze(X)  Z = Shape(S)  T = Reshape(X, Z)",
        """N = Size(X)  C = Equal(N, one)  T = If(C) <
            then_branch = a () => (float[] A) { A = Squeeze(X, both) },
            else_branch = b () => (float[] B) { B = Squeeze(X, last) }>""",
    ],
)
def test_a_declared_rank_that_holds_only_for_some_sizes_is_not_believed(squeeze):
    model = model_of(f"""(float[N,1] X) => (float[N] Y)
        <int64[1] last = {{-1}}, int64[2] both = {{0, 1}}, int64 one = {{1}}, float[N] T> {{
        {squeeze}  R = Reshape(T, last)  Y = Neg(R) }}""")
    cli("simplify", write(model), "-o", "result.onnx")
    assert run("result.onnx", {"X": np.ones((1, 1), np.float32)})[0].shape == (1,)

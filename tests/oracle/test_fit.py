"""`fit` and `reduce` against runners with known faults, and the keys of targets that they lean on."""

import os
import shlex
import sys
import time
from pathlib import Path

import numpy as np
import onnx
import pytest
import yaml
from harness import PROGRAM, assert_same_results, census, cli, model_of, rewrite, write

FAKE = Path(__file__).with_name("fake_runner.py")

NETWORK = """(float[N,2,4] X) => (float[N,2,4] Y) <float[4] W = {1, -2, 3, 0.5}> {
    A = Mul(X, W)  G = HardSigmoid(A)  B = Mul(G, X)  C = Tanh(B)
    D = Softmax<axis = 1>(C)  E = Softmax<axis = -1>(C)  F = Add(D, E)  Y = Softsign(F) }"""
STUBBORN = "(float[3,3] X) => (float Y) { A = Relu(X)  B = Add(A, X)  D = Det(B)  Y = Tanh(D) }"
WITH_FUNCTIONS = """(float[4] X) => (float[4] Y) { A = f.Twice(X)  Y = f.Keep(A) }
    <domain: "f", opset_import: ["": 18]> Twice (I) => (O) { O = Add(I, I) }
    <domain: "f", opset_import: ["": 18]> Keep (I) => (O) { O = Tanh(I) }"""


@pytest.fixture(autouse=True)
def _name_the_printer(monkeypatch):
    monkeypatch.setenv("PRINTER", str(PROGRAM))


def runner(fault, what):
    return "--worker", "--runner", shlex.join([sys.executable, str(FAKE), fault, what])


def fitted(model, *flags):
    result = rewrite(model, "fit", *flags)
    assert_same_results(model, result)
    return result


def test_a_model_that_runs_stays_as_it_is():
    command = shlex.join([sys.executable, os.path.relpath(FAKE), "wrong", "Conv"])
    cli("fit", "--runner", command, "--dim", "N=1", write(model_of(NETWORK)), "-o", "same.onnx")
    assert Path("same.onnx").read_bytes() == Path("model.onnx").read_bytes()


@pytest.mark.parametrize("fault", ["refuse", "wrong", "shape", "garbage", "silence", "crash"])
def test_only_the_operator_at_fault_goes(fault):
    model = model_of("(float[2,4] X) => (float[2,4] Y) { A = Tanh(X)  Y = Softsign(A) }", 13)
    assert census(fitted(model, *runner(fault, "Softsign"))) == {"Tanh": 1, "Abs": 1, "Add": 1, "Div": 1}


def is_running(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and status.read_text().split()[2] != "Z"


def test_a_hang_is_a_ruling_and_leaves_nothing_behind(tmp_path, monkeypatch):
    Path("scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    Path("hang.sh").write_text(f"mkdir -p a/b; sleep 600 & echo $$ $! >> {tmp_path}/pids; wait")
    model = write(model_of("(float[4] X) => (float[4] Y) { Y = Tanh(X) }", 11))
    assert "hangs" in cli("fit", "--runner", "sh hang.sh", "--timeout", "0.5", model, code=1).err
    pids = Path("pids").read_text().split()
    deadline = time.monotonic() + 30
    while any(map(is_running, pids)) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert pids and not any(map(is_running, pids))
    assert not os.listdir("scratch")


def test_a_form_is_denied_and_the_saved_target_repeats_the_result():
    model = model_of(NETWORK, 13)
    result = fitted(model, *runner("refuse", "last-axis,Softsign"), "--save-target", "learnt.yaml")
    assert census(result)["Softmax"] == 2 and "Softsign" not in census(result)
    denied = yaml.safe_load(Path("learnt.yaml").read_text())["require"]["deny"]
    assert denied[0]["match"].startswith("Softmax<axis = 1>") and denied[1:] == ["Softsign"]
    cli("check", "--target", "learnt.yaml", "result.onnx")
    cli("check", "--target", "learnt.yaml", "model.onnx", code=1)
    assert rewrite(model, "convert", "--target", "learnt.yaml") == result


def test_nodes_that_fail_only_together():
    result = fitted(model_of(NETWORK, 13), *runner("wrong", "HardSigmoid>Mul"))
    assert "HardSigmoid" not in census(result) and census(result)["Softsign"] == 1


def test_a_fault_inside_a_subgraph():
    text = """(float[4] X, bool C) => (float[4] Y) { Y = If(C) <
        then_branch = t () => (float[4] A) { A = Softsign(X) }, else_branch = e () => (float[4] B) { B = Neg(X) }> }"""
    assert "Softsign" not in census(fitted(model_of(text, 13), *runner("refuse", "Softsign")))


def test_the_highest_opset_is_found():
    assert fitted(model_of(NETWORK, 21), *runner("refuse", "opset>15")).opset_import[0].version == 15


def test_functions_are_inlined():
    assert not fitted(model_of(WITH_FUNCTIONS, imports=["f"]), *runner("refuse", "functions")).functions


def test_shapes_are_fixed_only_when_allowed():
    model = model_of("(float[N,4] X) => (float[N,4] Y) { Y = Exp(X) }", 13)
    assert "--fix-shapes" in cli("fit", *runner("refuse", "open-sizes"), write(model), code=1).err
    result = rewrite(model, "fit", *runner("refuse", "open-sizes"), "--fix-shapes", "--dim=N=5", "--save-target=t.yaml")
    assert [dim.dim_value for dim in result.graph.output[0].type.tensor_type.shape.dim] == [5, 4]
    assert rewrite(model, "apply", "-r", "t.yaml") == result


@pytest.mark.parametrize("rules", ["repo/mine.yaml", "repo/ci/mine", "repo/ci-rules/mine.yaml", "repo/ci/a/mine.yaml"])
def test_a_saved_target_moves_with_its_rules(rules):
    Path("repo/ci/a").mkdir(parents=True)
    Path("repo/ci-rules").mkdir()
    Path(rules).write_text("rules: [{name: mine, match: Y = Softsign(X), replace: Y = X / (Abs(X) + 1)}]")
    model = model_of(NETWORK)
    rewrite(model, "fit", *runner("refuse", "Softsign"), "--rules", rules, "--save-target=repo/ci/t.yaml")
    Path("repo").rename("moved")
    result = rewrite(model, "convert", "--target", "moved/ci/t.yaml")
    assert "Softsign" not in census(result)
    assert_same_results(model, result)


def test_a_target_on_standard_output_finds_its_rules():
    Path("mine.yaml").write_text("rules: [{name: mine, match: Y = Softsign(X), replace: Y = X / (Abs(X) + 1)}]")
    model = write(model_of(NETWORK))
    words = ["--rules=mine.yaml", "--save-target=/dev/stdout", model, "-o", "out.onnx"]
    Path("t.yaml").write_bytes(cli("fit", *runner("refuse", "Softsign"), *words).data)
    assert "Softsign" in cli("check", "--target", "t.yaml", model, code=1).err


def test_what_is_left_is_named_and_saved():
    outcome = cli("fit", *runner("wrong", "Det"), write(model_of(STUBBORN, 13)), "-o", "out.onnx", code=1)
    assert "no rule mends Det" in outcome.err
    assert not Path("out.onnx").exists()
    assert census(onnx.load("out.failing.onnx")) == {"Det": 1}
    assert np.load("out.failing.inputs.npz")["B"].shape == (3, 3)


def test_reduce_keeps_the_nodes_that_meet_and_their_values():
    piece = rewrite(model_of(NETWORK), "reduce", *runner("wrong", "HardSigmoid>Mul"))
    assert census(piece) == {"HardSigmoid": 1, "Mul": 1}
    inputs = np.load("result.inputs.npz")
    np.testing.assert_allclose(inputs["A"], inputs["X"] * np.float32([1, -2, 3, 0.5]))


def test_reduce_by_a_check_needs_no_reference():
    text = """(float[4] X) => (float[4] Y) <float[4] B> { A = Relu(X)  B = acme.Odd(A)  C = Exp(B)  Y = Tanh(C) }"""
    Path("check.sh").write_text('! grep -q Odd "$1"')
    assert census(rewrite(model_of(text, imports=["acme"]), "reduce", "--check", "sh check.sh")) == {"Odd": 1}


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["fit"], 2, "needs --runner"),
        (["fit", "--runner", "no-such-runner"], 2, "cannot start 'no-such-runner'"),
        (["fit", "--runner", "sh 'open"], 2, "leaves a quote open"),
        (["fit", "--runner", "true", "--timeout", "0"], 2, "--timeout"),
        (["fit", "--runner", "true"], 1, "not even a single Relu"),
        (["fit", "--runner", "true; touch x"], 2, "cannot start 'true;'"),
        (["reduce", "--runner", "true", "--check", "true"], 2, "either --runner or --check"),
        (["reduce", "--check", "true"], 1, "no failure to keep"),
        (["apply", "-r", "steps.yaml"], 2, "a rule file cannot start a command"),
    ],
)
def test_mistakes(words, code, message):
    Path("steps.yaml").write_text("steps: [{use: fit, with: {runner: 'true'}}]")
    assert message in cli(*words, write(model_of(STUBBORN)), code=code).err
    assert sorted(os.listdir()) == ["model.onnx", "steps.yaml"]


# Targets


def converted(model, require):
    Path("target.yaml").write_text(f"require: {require}")
    result = rewrite(model, "convert", "--target", "target.yaml")
    assert_same_results(model, result)
    cli("check", "--target", "target.yaml", "result.onnx")
    return result


def test_a_denied_pattern_may_change_an_inner_node():
    model = model_of("(float[3,3] X) => (float Y) { S = Softsign(X)  Other = Softsign(S)  Y = Det(Other) }")
    assert census(converted(model, "{deny: ['Det(Softsign(X))']}"))["Softsign"] == 1


def test_only_a_denied_function_is_inlined():
    result = converted(model_of(WITH_FUNCTIONS, imports=["f"]), "{deny: [f.Twice]}")
    assert [function.name for function in result.functions] == ["Keep"]


def test_what_is_avoided_stays_where_nothing_replaces_it():
    model = model_of("(float[3,3] X) => (float Y) { S = Softsign(X)  Y = Det(S) }")
    assert set(census(converted(model, "{avoid: [Softsign, Det]}"))) == {"Abs", "Add", "Div", "Det"}


@pytest.mark.parametrize(
    "text",
    [
        "(float[2,2,3,4,5,6] X) => (float[2,4,2,5,3,6] Y) { Y = Transpose<perm = [0,3,1,4,2,5]>(X) }",
        """(float[N,4,6,3] X) => (float[M,6,3] Y) <int64[6] A = {0,2,2,2,3,3}, int64[3] B = {-1,6,3}> {
            R = Reshape(X, A)  T = Transpose<perm = [0,1,3,2,4,5]>(R)  Y = Reshape(T, B) }""",
    ],
)
def test_max_rank(text):
    graph = onnx.shape_inference.infer_shapes(converted(model_of(text), "{max_rank: 4}")).graph
    assert max(len(info.type.tensor_type.shape.dim) for info in graph.value_info) == 4
    assert "at rank 6" in cli("check", "--target", "target.yaml", "model.onnx", code=1).err


@pytest.mark.parametrize(
    ("words", "victim"),
    [
        (["fit", "--rules", "mine.yaml", "--save-target", "./mine.yaml"], "mine.yaml"),
        (["fit", "--rules", "outer.yaml", "--save-target", "mine.yaml"], "mine.yaml"),
        (["fit", "--inputs", "out.inputs.npz", "--save-target", "out.inputs.npz"], "out.inputs.npz"),
        (["reduce", "--inputs", "out.inputs.npz"], "out.inputs.npz"),
    ],
)
def test_rules_and_inputs_are_not_written_over(words, victim):
    Path("mine.yaml").write_text("rules: [{name: mine, match: Y = Softsign(X), replace: Y = X / (Abs(X) + 1)}]")
    Path("outer.yaml").write_text("include: [mine.yaml]")
    np.savez("out.inputs.npz", X=np.ones((1, 2, 4), np.float32))
    before = Path(victim).read_bytes()
    outcome = cli(*words, *runner("refuse", "Softsign"), write(model_of(NETWORK)), "-o", "out.onnx", code=2)
    assert "file-clash" in outcome.err
    assert Path(victim).read_bytes() == before


@pytest.mark.parametrize(("name", "target"), [("mnn", "mnn-3.6"), ("opencv", "opencv-5.1")])
def test_a_runtime_without_its_version_leads_to_its_target(name, target):
    assert f"did you mean '{target}'" in cli("check", "--target", name, write(model_of(NETWORK)), code=2).err

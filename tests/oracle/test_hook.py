"""`hook` and `tap`, judged by the onnx checker, ONNX Runtime and onnxruntime-extensions."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import assert_arrays_match, assert_same_results, cli, model_of, rewrite, run, walk, write

CHAIN = "(float[N,4] X) => (float[N,4] Y) { A = Neg(X) B = Neg(A) C = Neg(B) Y = Relu(C) }"
AWKWARD = {
    "chain": CHAIN,
    "repeated": "(float[4] X) => (float[4] Y) { Y = Mul(X, X) }",
    "omitted": '(float[4] X) => (float[4] Y) <float M = {0.5}> { Y = Clip(X, "", M) }',
    "shared": "(float[4] X) => (float[4] Y, float[4] X_hkd) { X_hkd = Relu(X) Y_raw = Neg(X) Y = Add(X_hkd, Y_raw) }",
    "mixed": "(float[6] X) => (float[2] V, int64[2] I) <int64[1] K = {2}> { V, I = TopK(X, K) }",
    "scalars": "(double X, bool C, int32 N) => (double Y) { D = Cast<to = 11>(N) Y = Where(C, X, D) }",
    "sequence": """(float[4] X) => (float[4] Y) <int64 I = {1}> {
        S = SequenceConstruct(X, X) Y = SequenceAt(S, I) }""",
    "branches": """(float[4] X, bool C) => (float[4] Y) {
        Y = If<then_branch = a () => (float[4] T) { T = Relu(X) },
               else_branch = b () => (float[4] E) { E = Relu(X) }>(C) }""",
    "function": """(int64[4] X) => (int64[4] Y) { A = lib.Inner(X) Y = lib.Inner(A) }
        <domain: "lib", opset_import: ["": 18]> Inner (P) => (Q) { Z = Equal(P, P) Q = Where(Z, P, P) }""",
    "nested": """(int64[4] X) => (int64[4] Y) { A = lib.Outer(X) Y = lib.Outer(A) }
        <domain: "lib", opset_import: ["": 18]> Inner (P) => (Q) { Z = Equal(P, P) Q = Where(Z, P, P) }
        <domain: "lib", opset_import: ["": 18, "lib": 1]> Outer (P) => (Q) { R = lib.Inner(P) Q = Neg(R) }""",
}


def awkward(name):
    return model_of(AWKWARD[name], imports=["lib"] if "lib." in AWKWARD[name] else [])


def hooks(model):
    return [node for node in walk(model) if node.domain == "ai.onnx.contrib"]


def bypassed(model):
    """A copy in which a function of Identity nodes stands for each hook."""
    result = onnx.ModelProto.FromString(model.SerializeToString())
    for hook in hooks(model):
        pairs = [(f"in{i}", f"out{i}") for i in range(len(hook.input))]
        body = [onnx.helper.make_node("Identity", [a], [b]) for a, b in pairs]
        opsets = [onnx.helper.make_opsetid("", 18)]
        result.functions.append(
            onnx.helper.make_function(hook.domain, hook.op_type, *zip(*pairs, strict=True), body, opsets)
        )
    return result


def python(script):
    """Operators cannot be unregistered from onnxruntime-extensions, so each use has its own process."""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert process.returncode == 0, process.stderr
    return process.stdout


@pytest.mark.parametrize("side", ["inputs", "outputs"])
@pytest.mark.parametrize("name", AWKWARD)
def test_hooking_everything_keeps_the_results_and_is_idempotent(name, side):
    before = awkward(name)
    after = rewrite(before, "hook", "--node", "*", "--side", side)
    operators = [hook.op_type for hook in hooks(after)]
    assert operators and len(set(operators)) == len(operators)
    assert (after.graph.input, after.graph.output) == (before.graph.input, before.graph.output)
    assert_same_results(before, bypassed(after))
    assert rewrite(after, "hook", "--node", "*", "--side", side) == after
    cli("verify", write(before, "before.onnx"), write(after, "after.onnx"))


def test_an_unnamed_node_is_not_mistaken_for_the_one_that_shifts_into_its_place():
    selection = ("hook", "--node", "Neg_0", "--node", "Neg_2")
    once = rewrite(model_of(CHAIN), *selection)
    assert [hook.input for hook in hooks(once)] == [["X"], ["B"]]
    assert rewrite(once, *selection) == once


def test_each_side_and_each_function_gets_its_own_hooks():
    model = model_of(CHAIN)
    settings = [("--side", side, "--function", name) for side in ("inputs", "outputs") for name in ("f", "g")]
    for setting in settings * 2:
        model = rewrite(model, "hook", "--op", "Neg", *setting)
    assert len({hook.op_type for hook in hooks(model)}) == len(hooks(model)) == 12
    assert_same_results(model_of(CHAIN), bypassed(model))


def test_the_nodes_are_those_that_onnxruntime_extensions_makes():
    model = model_of("(float[4] X, float[4] W) => (float[4] Y) { [sum] Y = Add(X, W) }")
    after = rewrite(model, "hook", "--node", "sum")
    printed = python(
        """
import numpy as np, onnx, onnxruntime
from onnxruntime_extensions import PyOp, get_library_path, hook_model_op

def on_hook(x, w):
    return x, 10 * w

onnx.save(hook_model_op(onnx.load("model.onnx"), "sum", on_hook, [PyOp.dt_float] * 2), "theirs.onnx")
options = onnxruntime.SessionOptions()
options.register_custom_ops_library(get_library_path())
ones = np.ones(4, np.float32)
print(onnxruntime.InferenceSession("result.onnx", options).run(None, {"X": ones, "W": ones})[0])
"""
    )
    assert after.graph.node == onnx.load("theirs.onnx").graph.node
    assert printed == "[11. 11. 11. 11.]\n"


@pytest.mark.parametrize("name", ["mixed", "scalars", "branches", "function"])
def test_the_emitted_module_works_as_it_is(name):
    model = awkward(name)
    model.graph.node[-1].name = "a\"b\\\n/c'{d}é"
    after = rewrite(model, "hook", "--node", "*", "--emit-python", "hooks.py")
    printed = python(
        f"""
import sys
sys.path.insert(0, {str(Path(__file__).parent)!r})
import harness, hooks, onnx

inputs = harness.sample_inputs(onnx.load("model.onnx"))
harness.assert_arrays_match(hooks.open_session("result.onnx").run(None, inputs), harness.run("model.onnx", inputs))
"""
    )
    assert all(hook.op_type in printed for hook in after.graph.node if hook.domain == "ai.onnx.contrib")


def test_the_emitted_module_serves_a_node_with_a_scope_in_its_name():
    model = model_of("(float[2] X) => (float[2] Y) { Y = Relu(X) }")
    model.graph.node[0].name = "aten::relu"
    rewrite(model, "hook", "--op", "Relu", "--emit-python", "hooks.py")
    script = "import hooks, numpy; hooks.open_session('result.onnx').run(None, {'X': numpy.ones(2, 'f4')})"
    assert "op_on_hook_aten::relu X: float32[2]" in python(script)


def test_hooks_that_python_cannot_serve_get_a_warning():
    assert "inline-functions" in cli("hook", "--op", "Equal", write(awkward("nested"))).err
    half = model_of("(float16[4] X) => (float16[4] Y) { Y = Neg(X) }")
    assert "cannot hand to Python" in cli("hook", "--op", "Neg", "--emit-python", "hooks.py", write(half)).err


def test_the_module_is_written_only_with_the_model():
    cli("hook", "--op", "Neg", "--emit-python", "hooks.py", "--dry-run", write(model_of(CHAIN)))
    assert not Path("hooks.py").exists()


def test_taps_are_typed_and_true():
    before = model_of("(float[N,4] X) => (float[N,4] Y) { A = Neg(X) B = ArgMax<axis = 1>(A) Y = Relu(A) }")
    after = rewrite(before, "tap", "--node", "*")
    types = [(output.name, onnx.helper.printable_type(output.type)) for output in after.graph.output]
    assert types == [("Y", "FLOAT, Nx4"), ("A", "FLOAT, Nx4"), ("B", "INT64, Nx1")]
    x = np.float32([[1, -2, 3, 0]])
    assert_arrays_match(run(after, {"X": x})[1:], [-x, np.int64([[1]])])
    assert rewrite(after, "tap", "--node", "*") == after


def test_tap_by_value_takes_only_that_output():
    before = model_of("(float[4] X) => (float[2] Y) { A, B = Split<num_outputs = 2>(X) Y = Add(A, B) }")
    assert [output.name for output in rewrite(before, "tap", "--value", "B").graph.output] == ["Y", "B"]


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["hook"], 2, "selects no nodes"),
        (["tap"], 2, "selects no nodes"),
        (["hook", "--op", "Relu", "--side", "both"], 2, "outputs"),
        (["hook", "--op", "relu"], 1, "Relu"),
        (["tap", "--op", "Relu"], 1, "onnxrw hook"),
        (["tap", "--value", "T"], 1, "onnxrw hook"),
    ],
)
def test_a_bad_selection_writes_nothing(arguments, code, message):
    assert message in cli(*arguments, write(awkward("branches")), "-o", "result.onnx", code=code).err
    assert not Path("result.onnx").exists()

"""print, info, diff and dot, judged by onnx, JSON and Graphviz."""

import json
import random
import subprocess
from xml.etree import ElementTree

import numpy as np
import onnx
import pytest
from harness import census, cli, model_of, write
from onnx import helper, numpy_helper

ODD = 'a"b\\N <c>{d}|&amp;]\x1b\uffff'
NESTED = """(float[N,2] X, bool C) => (float[N,2] Y) <float[2] W = {1, 2}, int64[3] K = {1, 2, 3}> {
    [scale] A = Mul(X, W)
    [pick] Y = If(C) <then_branch = yes () => (float[N,2] T) { [inner] T = lib.Act(A) },
                      else_branch = no () => (float[N,2] E) { [other] E = Neg(A) }>
}
<domain: "lib", opset_import: ["": 18]> Act (x) => (y) { y = Relu(x) }"""


def nested():
    return model_of(NESTED, imports=["lib"])


def network(plan, seed=0):
    """Residual blocks numbered as an exporter would, so that an extra node shifts every later name."""
    model = model_of("(float[1,8] v0) => (float[1,8] Y) {}")
    nodes = model.graph.node

    def add(op_type, *inputs):
        nodes.append(helper.make_node(op_type, inputs, [f"v{len(nodes) + 1}"], f"{op_type}_{len(nodes)}"))
        return f"v{len(nodes)}"

    last = "v0"
    for block, activations in enumerate(plan):
        weight = np.random.default_rng([seed, block]).normal(size=(8, 8)).astype(np.float32)
        model.graph.initializer.append(numpy_helper.from_array(weight, f"w{len(nodes)}"))
        inner = add("MatMul", last, f"w{len(nodes)}")
        for op_type in activations:
            inner = add(op_type, inner)
        last = add("Add", inner, last)
    nodes[-1].output[0] = "Y"
    return model


def changes(a, b):
    outcome = cli("diff", "--format", "json", write(a, "a.onnx"), write(b, "b.onnx"), code=(0, 1))
    report = json.loads(outcome.out)
    assert report["equal"] == (outcome.code == 0) == (not report["changes"])
    return report["changes"]


def kinds(a, b):
    return [(change["change"], change["kind"]) for change in changes(a, b)]


def test_diff_stays_short_when_names_shift():
    plan = [["Relu"]] * 60
    edited = [["Relu", "Neg"] if block in (7, 20) else ["Tanh"] if block == 40 else ["Relu"] for block in range(60)]
    found = changes(network(plan), network(edited))
    assert sum("Neg(" in change["text"] for change in found) == 2
    assert sum("Tanh(" in change["text"] for change in found) == 1
    assert len(found) <= 9


def test_diff_of_retrained_weights_lists_no_node():
    plan = [["Relu"]] * 10
    each = [(change, "initializer") for change in ("removed", "added", "changed")]
    assert kinds(network(plan), network(plan, seed=1)) == each * 10


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_diff_says_how_far_a_weight_moved(dtype):
    before, after = network([["Relu"]]), network([["Relu"]])
    old = numpy_helper.to_array(before.graph.initializer[0])
    new = np.maximum(old, -1).astype(dtype)
    after.graph.initializer[0].CopyFrom(numpy_helper.from_array(new, "w0"))
    expected = f"w0: {(old != new).sum()} of 64 values differ, by up to {np.abs(old - new).max():.3g}"
    assert changes(before, after)[-1]["text"] == expected


def test_diff_does_not_care_how_a_weight_is_stored():
    raw = network([["Relu"]] * 2)
    typed = onnx.parser.parse_model(onnx.printer.to_text(raw))
    assert raw.graph.initializer[0].raw_data and typed.graph.initializer[0].float_data
    assert changes(raw, typed) == []


@pytest.mark.parametrize("seed", range(40))
def test_diff_notices_any_rewiring(seed):
    chance = random.Random(seed)
    before = network([chance.choices(["Relu", "Neg"], k=2) for _ in range(6)])
    after = onnx.ModelProto.FromString(before.SerializeToString())
    position = chance.randrange(2, len(after.graph.node))
    node = after.graph.node[position]
    node.input[0] = chance.choice([f"v{i}" for i in range(position + 1) if f"v{i}" != node.input[0]])
    assert kinds(before, after) == [("removed", "node"), ("added", "node")]


def test_print_digests_notice_one_changed_weight():
    model = network([["Relu"]])
    before = cli("print", write(model)).out, cli("print", "--digests", "model.onnx").out
    model.graph.initializer[0].raw_data = model.graph.initializer[0].raw_data[:-1] + b"\0"
    assert cli("print", write(model)).out == before[0]
    assert cli("print", "--digests", "model.onnx").out != before[1]


def test_print_of_a_small_model_is_official_text():
    text = json.loads(cli("print", "--format", "json", write(nested())).out)["text"]
    assert onnx.parser.parse_model(text) == nested()


def test_info_counts_what_onnx_counts():
    model = nested()
    model.graph.input[1].name = model.graph.node[1].input[0] = ODD
    report = json.loads(cli("info", "--format", "json", write(model)).out)
    arrays = [numpy_helper.to_array(tensor) for tensor in model.graph.initializer]
    assert {name.removeprefix("lib."): count for name, count in report["operators"].items()} == census(model)
    assert report["weights"]["parameters"] == sum(array.size for array in arrays)
    assert report["weights"]["bytes"] == sum(array.nbytes for array in arrays)
    assert [(item["name"], item["shape"]) for item in report["inputs"]] == [("X", ["N", 2]), (ODD, [])]
    assert "\x1b" not in cli("info", "model.onnx").out


def test_info_fits_a_screen_unless_asked():
    model = model_of("(" + ", ".join(f"float x{i}" for i in range(100)) + ") => (float x0) {}")
    assert len(cli("info", write(model)).out.splitlines()) < 24
    assert "x99" in cli("info", "--all", "model.onnx").out


def drawn(model, *arguments):
    """The boxes, edges and clusters that Graphviz draws, each as its rows of text and its fill."""
    source = cli("dot", write(model), *arguments).data
    process = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, check=True)
    assert not process.stderr
    parts = {"graph": [], "node": [], "edge": [], "cluster": []}
    for group in ElementTree.fromstring(process.stdout).findall(".//{*}g"):
        rows = [text.text.strip() for text in group.findall("{*}text")]
        parts[group.get("class")].append((rows, group[1].get("fill")))
    return parts


def test_dot_draws_types_and_clusters():
    parts = drawn(nested())
    assert {rows[0] for rows, _ in parts["cluster"]} == {"pick/then_branch", "pick/else_branch", "function lib.Act"}
    assert ["Mul", "scale", "B: float[2] {1, 2}"] in [rows for rows, _ in parts["node"]]
    assert [rows for rows, _ in parts["edge"]].count(["float[N,2]"]) == 6


def test_dot_keeps_a_name_as_text():
    model = nested()
    model.graph.node[0].name = ODD
    assert 'a"b\\N <c>{d}|&amp;]\\x1b?' in [row for rows, _ in drawn(model)["node"] for row in rows]


def test_dot_draws_only_the_surroundings():
    parts = drawn(network([["Relu", "Neg", "Abs", "Exp"]] * 50), "--around", "Neg_20", "--radius", "1")
    assert {rows[-1] for rows, _ in parts["node"]} == {"v19", "Relu_19", "Neg_20", "Abs_21", "v22"}


def test_dot_colours_hooks_and_matches():
    cli("hook", "--node", "scale", write(nested()), "-o", "hooked.onnx")
    fills = {rows[0]: fill for rows, fill in drawn(onnx.load("hooked.onnx"), "--highlight", "Neg(X)")["node"]}
    assert fills["Mul"] == fills["If"]
    assert len({fills["Mul"], fills["Neg"], fills["ai.onnx.contrib.op_on_hook_scale"]}) == 3

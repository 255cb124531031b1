"""`import onnxrw`, from the installed wheel."""

import concurrent.futures
import importlib
import json
import logging
import pickle
import re
import sys
from pathlib import Path

import numpy as np
import onnx
import onnx.reference
import pytest

ROOT = Path(__file__).resolve().parents[2]
RULE = "rules:\n  - {name: mine, match: Relu(X), replace: 'Max(X, 0)'}\n"
X = np.float32([[-1, 2], [3, -4]])


@pytest.fixture(scope="module")
def site(shell, wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    shell(sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder, wheel)
    return folder


@pytest.fixture
def onnxrw(site, monkeypatch):
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    package = importlib.import_module("onnxrw")
    assert Path(package.__file__).is_relative_to(site)
    return package


def model_of(body):
    return onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": 17]> g (float[N,2] X) => (float[N,2] Y) {{ {body} }}'
    )


def operators(model):
    return [node.op_type for node in model.graph.node]


def test_every_command_is_a_function(onnxrw, site, shell):
    table = json.loads(shell(site / "bin/onnxrw", "--generate", "json"))
    assert {command["name"].replace("-", "_") for command in table["commands"]} <= set(dir(onnxrw))


def test_a_rewrite_gives_back_the_kind_that_it_was_given(onnxrw):
    model = model_of("Y = Relu(X)")
    result = onnxrw.apply(model, rules=RULE, verify=True)
    assert operators(model) == ["Relu"] and operators(result) == ["Max"]
    np.testing.assert_array_equal(onnx.reference.ReferenceEvaluator(result).run(None, {"X": X})[0], np.maximum(X, 0))
    assert onnxrw.apply(model.SerializeToString(), rules=RULE) == result.SerializeToString()
    onnx.save(model, "-odd.onnx")
    assert onnxrw.apply("-odd.onnx", rules=RULE) == "-odd.rw.onnx"
    assert onnxrw.apply(Path("-odd.onnx"), rules=RULE, output="b.onnx") == Path("b.onnx")
    assert onnx.load("-odd.rw.onnx") == onnx.load("b.onnx") == result


def test_mappings_lists_and_arrays_are_flags(onnxrw):
    model = model_of("A = Neg(X)  B = Abs(A)  Y = Relu(B)")
    assert [
        dim.dim_value for dim in onnxrw.edit(model, shape={"X": [5, 2]}).graph.input[0].type.tensor_type.shape.dim
    ] == [5, 2]
    assert [info.name for info in onnxrw.tap(model, value=["A", "B"]).graph.output] == ["Y", "A", "B"]
    for flags in ({"input": {"X": X}}, {"inputs": {"X": X}}):
        assert onnxrw.run(model, **flags)["outputs"][0]["max"] == 4


def test_arrays_become_weights(onnxrw):
    frozen = onnxrw.edit(model_of("Y = Neg(X)"), freeze={"X": X})
    replaced = onnxrw.replace_weights(frozen, replace={"X": 2 * X})
    listed = onnxrw.edit(model_of("Y = Neg(X)"), freeze={"X": [-1, 2, 3.0, -4]})
    for model, expected in ((frozen, -X), (replaced, -2 * X), (listed, -X)):
        np.testing.assert_array_equal(onnx.reference.ReferenceEvaluator(model).run(None, {})[0], expected)


def test_suggest_gives_a_pattern(onnxrw):
    model = model_of("A = Neg(X)  Y = Relu(A)")
    assert onnxrw.find(onnxrw.suggest("Y", model), model)["count"] == 1
    assert "Neg" not in onnxrw.suggest("Y", model, nodes=1)


def test_reports_are_data_and_no_is_an_answer(onnxrw):
    relu, neg = model_of("Y = Relu(X)"), model_of("Y = Neg(X)")
    assert [onnxrw.find("Relu(X)", model)["count"] for model in (relu, neg)] == [1, 0]
    assert onnxrw.diff(relu, neg) != onnxrw.diff(relu, relu)
    assert "Y = Relu(X)" in onnxrw.print(relu)
    assert onnxrw.check(relu) == []
    with pytest.raises(onnxrw.Refused) as caught:
        onnxrw.verify(relu, neg)
    assert caught.value.report


def test_diagnostics_are_exceptions(onnxrw):
    with pytest.raises(onnxrw.Failed, match="<rules>:2:") as caught:
        onnxrw.apply("model.onnx", rules=RULE.replace("Max(X", "Max(Z"), output="out.onnx")
    assert [item.code for item in caught.value.diagnostics] == ["unbound-name"]
    assert pickle.loads(pickle.dumps(caught.value)).diagnostics == caught.value.diagnostics
    with pytest.raises(onnxrw.Refused, match=r"<model>: .*Reul"):
        onnxrw.check(model_of("Y = Reul(X)"))
    with pytest.raises(onnxrw.Failed, match="<model>"):
        onnxrw.simplify(b"no model")
    with pytest.raises(ValueError, match="need a path"):
        onnxrw.simplify(model_of("Y = Relu(X)"), output="out.onnx")
    assert not Path("out.onnx").exists()


def test_notes_are_logged_and_warnings_are_warned(onnxrw, caplog):
    model = model_of("A = Neg(X)  Y = Relu(X)")
    with caplog.at_level(logging.INFO, "onnxrw"), pytest.warns(onnxrw.ModelWarning, match="do not depend") as warned:
        onnxrw.extract(model, inputs=["X", "A"])
    assert warned[0].filename == __file__
    assert "left out 1 node" in caplog.text


def test_threads_work_at_once(onnxrw):
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        results = pool.map(
            lambda name: onnxrw.simplify(model_of(f"A = Identity(X)  Y = {name}(A)")), ["Neg", "Abs"] * 8
        )
    assert [operators(result) for result in results] == [["Neg"], ["Abs"]] * 8


def test_it_needs_no_other_package(shell, site):
    script = "import onnxrw; print(onnxrw.find('Conv(..._)', open('model.onnx', 'rb').read())['count'])"
    assert shell(sys.executable, "-S", "-c", script, PYTHONPATH=site) == "1\n"


def test_its_types_are_checked(shell, site):
    Path("user.py").write_text("import onnxrw\nbest: bytes = onnxrw.simplify(b'')\nonnxrw.hook('m', side='left')\n")
    said = shell(sys.executable, "-m", "mypy", "--strict", "user.py", code=1, PYTHONPATH=site)
    assert re.findall(r"user\.py:(\d+): error", said) == ["3"]


def test_the_manual_runs(shell, site):
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text(), re.MULTILINE | re.DOTALL)
    Path("manual.py").write_text("\n".join(blocks))
    assert blocks and "unbound-name" in shell(sys.executable, "manual.py", PYTHONPATH=site)

"""No writing changes the weights of another model, and writers take turns."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import PROGRAM, cli, model_of, write
from onnx import numpy_helper


def source(value):
    model = model_of(f"(float[600] X) => (float[600] Y) {{ [n{value}] Y = Mul(X, W) }}")
    model.graph.initializer.append(numpy_helper.from_array(np.full(600, value, np.float32), "W"))
    Path("in").mkdir(exist_ok=True)
    return write(model, f"in/{value}.onnx")


def export(value):
    return cli("convert", "--external-data", source(value), "-o", "a.onnx").err


def weight(path):
    return numpy_helper.to_array(onnx.load(path, "protobuf").graph.initializer[0])[0]


def side_files():
    return sorted(path.name for path in Path().glob("*.data"))


def derive(name):
    assert f"{name} shares a.onnx.data" in cli("convert", "a.onnx", "-o", name).err


@pytest.mark.parametrize("name", ["b.onnx", "backup"])
@pytest.mark.parametrize(
    "make", [derive, lambda name: shutil.copy("a.onnx", name), lambda name: Path("a.onnx").rename(name)]
)
def test_a_model_that_names_the_file_keeps_its_weights(make, name):
    export(1)
    make(name)
    for value in (2, 3):
        export(value)
        assert (weight("a.onnx"), weight(name)) == (value, 1)
        assert side_files() == ["a.onnx.1.data", "a.onnx.data"]


def test_a_text_model_counts_too():
    export(1)
    Path("b.onnxtxt").write_text(
        '<ir_version: 8, opset_import: ["": 18]> g () => (float[600] Y)'
        ' <float[600] W = ["location": "a.onnx.data"]> { Y = Neg(W) }'
    )
    assert "kept a.onnx.data, which the old a.onnx shared with b.onnxtxt" in export(2)
    assert np.fromfile("a.onnx.data", np.float32)[0] == 1


def test_a_file_that_only_the_old_output_names_is_replaced():
    export(1)
    Path("latest.onnx").symlink_to("a.onnx")
    export(2)
    assert (weight("a.onnx"), side_files()) == (2, ["a.onnx.data"])


def test_equal_bytes_are_not_written_again():
    export(1)
    derive("b.onnx")
    export(1)
    assert (weight("a.onnx"), side_files()) == (1, ["a.onnx.data"])


@pytest.mark.parametrize("arguments", [["--embed-data", "-i", "a.onnx"], ["in/1.onnx", "-o", "a.onnx"]])
def test_a_file_that_is_left_unused_is_named(arguments):
    export(1)
    assert "left a.onnx.data unused" in cli("convert", *arguments).err
    assert side_files() == ["a.onnx.data"]


def at_once(commands):
    processes = [subprocess.Popen([PROGRAM, *command, "-q"]) for command in commands]
    assert [process.wait() for process in processes] == [0] * len(commands)


def test_writers_at_once_leave_a_model_with_its_own_weights():
    commands = [["convert", "--external-data", source(value), "-o", "a.onnx"] for value in range(6)]
    for _ in range(25):
        at_once(commands)
        assert onnx.load("a.onnx").graph.node[0].name == f"n{weight('a.onnx'):g}"
        assert side_files() == ["a.onnx.data"]


def test_edits_at_once_all_arrive():
    path = source(1)
    at_once([["edit", "-i", path, "--metadata", f"key{index}=1"] for index in range(24)])
    assert len(onnx.load(path).metadata_props) == 24

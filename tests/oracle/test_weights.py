"""`weights`, judged by numpy, the safetensors package and ONNX Runtime."""

import json
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import onnx
import pytest
import safetensors.numpy
from harness import assert_arrays_match, cli, model_of, run, write
from onnx import TensorProto, helper, numpy_helper

RANDOM = np.random.default_rng(0)
WEIGHTS = {
    "/layer/W": RANDOM.random((2, 40_000), np.float32),
    "odd": np.arange(3, dtype=np.int8),
    "häl f": RANDOM.random(5).astype(np.float16),
    "typed": np.arange(2000, dtype=np.int64),
    "empty": np.zeros((0, 2), np.float32),
    "flag": np.array(True),
}
FORMATS = ["w.safetensors", "w.npz", "folder"]


def holder(weights=WEIGHTS):
    model = model_of("(float X) => (float Y) { Y = Neg(X) }")
    for name, array in weights.items():
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        typed = helper.make_tensor(name, kind, array.shape, array) if name == "typed" else None
        model.graph.initializer.append(typed or numpy_helper.from_array(array, name))
    return model


def load(path):
    if path == "folder":
        return {unquote(file.stem): np.load(file) for file in Path(path).iterdir()}
    return dict(np.load(path)) if path.endswith("npz") else safetensors.numpy.load_file(path)


def weights_of(path):
    return {tensor.name: numpy_helper.to_array(tensor) for tensor in onnx.load(path).graph.initializer}


def assert_same(actual, expected):
    assert actual.keys() == expected.keys()
    for name, array in expected.items():
        np.testing.assert_array_equal(actual[name], array, strict=True)


def test_the_list_has_names_types_shapes_and_sizes():
    listed = json.loads(cli("weights", write(holder()), "--format", "json").data)["weights"]
    assert [(item["name"], tuple(item["shape"]), item["bytes"]) for item in listed] == [
        (name, array.shape, array.nbytes) for name, array in WEIGHTS.items()
    ]
    assert listed[2]["dtype"] == "float16"


@pytest.mark.parametrize("path", FORMATS)
def test_weights_go_out_and_come_back(path):
    cli("weights", write(holder()), "--export", path)
    assert_same(load(path), WEIGHTS)
    zeros = write(holder({name: np.zeros_like(array) for name, array in WEIGHTS.items()}), "zeros.onnx")
    cli("weights", zeros, "--replace", path, "-o", "out.onnx")
    assert_same(weights_of("out.onnx"), WEIGHTS)


@pytest.mark.parametrize(
    ("argument", "save"),
    [
        ("w.safetensors", lambda new: safetensors.numpy.save_file(new, "w.safetensors", {"format": "pt"})),
        ("w.npz", lambda new: np.savez("w.npz", **new)),
        ("w.npz", lambda new: np.savez_compressed("w.npz", **new)),
        ("/layer/W=w.npy", lambda new: np.save("w.npy", new["/layer/W"])),
        ("/layer/W=w.npy", lambda new: np.save("w.npy", np.asfortranarray(new["/layer/W"]).astype(">f4"))),
    ],
)
def test_an_external_weight_is_replaced_and_the_input_keeps_its_own(argument, save):
    new = {"/layer/W": -WEIGHTS["/layer/W"]}
    save(new)
    onnx.save(holder(), "model.onnx", save_as_external_data=True, location="model.bin")
    cli("weights", "model.onnx", "--replace", argument, "-o", "out.onnx")
    assert Path("out.onnx").stat().st_size < 20_000
    assert_same(weights_of("out.onnx"), WEIGHTS | new)
    assert_same(weights_of("model.onnx"), WEIGHTS)


def test_constants_in_branches_are_told_apart():
    path = write(
        model_of("""(bool C) => (float[2] Y) { Y = If(C) <
            then_branch = a () => (float[2] K) { K = Constant<value = float[2] {1, 2}>() },
            else_branch = b () => (float[2] K) { K = Constant<value = float[2] {3, 4}>() }> }""")
    )
    cli("weights", path, "--all", "--export", "w.npz")
    np.savez("w.npz", **{name: 10 * array for name, array in load("w.npz").items()})
    cli("weights", path, "--replace", "w.npz", "--name", "K#2", "-o", "out.onnx")
    for condition, expected in ((True, [1, 2]), (False, [30, 40])):
        assert_arrays_match(run("out.onnx", {"C": np.array(condition)}), [np.float32(expected)])


def test_a_cast_rounds_as_numpy_does():
    wide = RANDOM.normal(size=(2, 40_000))
    np.save("w.npy", wide)
    cli("weights", write(holder()), "--replace", "/layer/W=w.npy", "--cast", "-o", "out.onnx")
    assert_same(weights_of("out.onnx"), WEIGHTS | {"/layer/W": wide.astype(np.float32)})


@pytest.mark.parametrize(
    ("new", "flags", "message"),
    [
        ({"od": WEIGHTS["odd"]}, [], "did you mean 'odd'"),
        ({"odd": np.zeros((3, 1), np.int8)}, [], "int8[3,1] here, but int8[3]"),
        ({"odd": np.zeros(3, np.float32)}, ["--cast"], "float[3] here"),
        ({"häl f": np.zeros(5, np.float32)}, [], "--cast"),
        ({"häl f": np.full(5, 1e5, np.float32)}, ["--cast"], "too large for float16"),
        ({}, [], "no weight"),
    ],
)
def test_a_weight_that_does_not_fit_is_refused(new, flags, message):
    safetensors.numpy.save_file(new, "w.safetensors")
    assert (
        message in cli("weights", write(holder()), "--replace", "w.safetensors", *flags, "-o", "out.onnx", code=1).err
    )
    assert not Path("out.onnx").exists()


@pytest.mark.parametrize("path", ["w.safetensors", "w.npz", "odd.npy"])
@pytest.mark.parametrize("kept", [0, 5, 40, -1])
def test_a_file_that_was_cut_short_is_refused(path, kept):
    cli("weights", write(holder()), "--name", "odd", "--export", path)
    Path(path).write_bytes(Path(path).read_bytes()[:kept])
    assert f"cannot-read]: {path}" in cli("weights", "model.onnx", "--replace", path, "-o", "out.onnx", code=2).err


def test_nothing_is_exported_if_a_type_has_no_place_in_the_format():
    model = holder()
    model.graph.initializer.append(helper.make_tensor("nibbles", TensorProto.INT4, [2], [1, 2]))
    assert "'nibbles' is of type int4" in cli("weights", write(model), "--export", "folder", code=1).err
    assert not Path("folder").exists()
    cli("weights", "model.onnx", "--export", "folder", "--exclude", "nib*")
    assert_same(load("folder"), WEIGHTS)


def test_an_export_never_replaces_a_side_file():
    onnx.save(holder(), "model.onnx", save_as_external_data=True, location="w.npz")
    assert "file-clash" in cli("weights", "model.onnx", "--export", "w.npz", code=2).err
    assert_same(weights_of("model.onnx"), WEIGHTS)

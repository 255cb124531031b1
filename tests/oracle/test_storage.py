"""Side files, the kinds of output, and models too large for memory."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import PROGRAM, assert_arrays_match, cli, model_of, run, walk, write
from onnx import TensorProto, helper, numpy_helper

X = np.linspace(-1, 1, 600, dtype=np.float32)
INPUTS = {"X": X, "C": np.array(True)}
EXPECTED = [(X * 2 + 3) * 4 + 5]


def weight(name, value):
    return numpy_helper.from_array(np.full(600, value, np.float32), name)


def weights_everywhere():
    """An initializer and a Constant, in the main graph, a branch and a function."""
    model = model_of(
        """(float[600] X, bool C) => (float[600] Y) {
            T = Mul(X, two)
            U = If(C) <then_branch = a () => (float[600] P) {
                four = Constant<value = float {0}>() S = Add(T, three) P = Mul(S, four)
            }, else_branch = b () => (float[600] Q) { Q = Neg(T) }>
            Y = lib.Shift(U)
        }
        <domain: "lib", opset_import: ["": 18]>
        Shift (a) => (b) { five = Constant<value = float {0}>() b = Add(a, five) }""",
        imports=["lib"],
    )
    branch = model.graph.node[1].attribute[0].g
    model.graph.initializer.append(weight("two", 2))
    branch.initializer.append(weight("three", 3))
    branch.node[0].attribute[0].t.CopyFrom(weight("four", 4))
    model.functions[0].node[0].attribute[0].t.CopyFrom(weight("five", 5))
    return model


def tensors(model):
    attributes = [attribute for node in walk(model) for attribute in node.attribute]
    inner = [tensor for attribute in attributes for tensor in attribute.g.initializer]
    return [*model.graph.initializer, *inner, *(attribute.t for attribute in attributes if attribute.HasField("t"))]


def entries(path, key):
    model = onnx.load(path, load_external_data=False)
    return [entry.value for tensor in tensors(model) for entry in tensor.external_data if entry.key == key]


def save_external(path="in/model.onnx", location="weights.bin"):
    (Path(path).parent / location).parent.mkdir(parents=True, exist_ok=True)
    onnx.save(weights_everywhere(), path, save_as_external_data=True, location=location, convert_attribute=True)
    return path


def refer(tensor, **keys):
    tensor.ClearField("raw_data")
    tensor.data_location = TensorProto.EXTERNAL
    for key, value in keys.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor


def assert_runs(path):
    assert_arrays_match(run(onnx.load(path), INPUTS), EXPECTED)


def test_weights_move_out_aligned_and_back():
    cli("convert", "--external-data", write(weights_everywhere()), "-o", "out.onnx")
    assert entries("out.onnx", "location") == ["out.onnx.data"] * 4
    assert sorted(map(int, entries("out.onnx", "offset"))) == [0, 4096, 8192, 12288]
    assert_arrays_match(run("out.onnx", INPUTS), EXPECTED)
    cli("convert", "--embed-data", "out.onnx", "-o", "back.onnx")
    assert Path("back.onnx").read_bytes() == Path("model.onnx").read_bytes()


@pytest.mark.parametrize("dtype", ["float16", "int8", "int64", "uint32", "float32", "float64", "bool"])
def test_typed_fields_move_out_as_raw_data(dtype):
    values = (np.arange(3000) % 200 - 100).astype(dtype)
    element = helper.np_dtype_to_tensor_dtype(values.dtype)
    model = model_of("() => (float[3000] Y) { Y = Cast<to = 1>(W) }")
    model.graph.initializer.append(helper.make_tensor("W", element, values.shape, values))
    cli("convert", "--external-data", write(model), "-o", "out.onnx")
    assert Path("out.onnx.data").read_bytes() == values.tobytes()


def test_beside_its_input_an_output_shares_and_elsewhere_it_copies():
    source = save_external(location="sub/weights.bin")
    cli("inline-functions", source)
    assert entries("in/model.rw.onnx", "location") == ["sub/weights.bin"] * 4
    assert_runs("in/model.rw.onnx")
    cli("convert", source, "-o", "out.onnx")
    assert entries("out.onnx", "location") == ["out.onnx.data"] * 4
    assert_runs("out.onnx")


def test_a_side_file_with_a_hard_link_is_not_shared():
    source = save_external()
    os.link("in/weights.bin", "cached.bin")
    cli("convert", source)
    assert_runs("in/model.rw.onnx")


def test_running_again_gives_the_same_files():
    def result():
        cli("convert", "in/model.onnx", "-o", "out.onnx")
        return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}

    save_external()
    assert result() == result()


def test_data_that_the_input_needs_is_never_overwritten():
    model = weights_everywhere()
    Path("out.onnx.data").write_bytes(model.graph.initializer[0].raw_data)
    refer(model.graph.initializer[0], location="out.onnx.data")
    cli("convert", "--external-data", write(model), "-o", "out.onnx")
    assert set(entries("out.onnx", "location")) == {"out.onnx.data", "out.onnx.1.data"}
    assert "weights" in cli("convert", "model.onnx", "-o", "out.onnx.data", code=2).err
    assert_runs("model.onnx")
    assert_runs("out.onnx")


def test_tied_weights_stay_tied_and_any_number_of_side_files_opens():
    names = [f"w{index}" for index in range(40)]
    model = model_of(f"() => (float[600] Y) {{ Y = Sum({', '.join(names)}) }}")
    Path("in").mkdir()
    for index, name in enumerate(names):
        Path(f"in/{index // 2}").write_bytes(weight(name, index // 2).raw_data)
        model.graph.initializer.append(refer(weight(name, 0), location=index // 2))
    cli("convert", write(model, "in/model.onnx"), "-o", "out.onnx")
    assert len(set(entries("out.onnx", "offset"))) == 20
    assert_arrays_match(run("out.onnx", {}), [np.full(600, 380, np.float32)])


@pytest.mark.parametrize("flags", [["-i"], ["-o", "snapshot/out.onnx"]])
def test_a_cache_of_links_is_read_and_left_alone(flags):
    save_external("blobs/model.onnx")
    Path("snapshot").mkdir()
    for index, name in enumerate(["model.onnx", "weights.bin"]):
        Path("blobs", name).rename(f"blobs/{index}")
        Path("snapshot", name).symlink_to(f"../blobs/{index}")
    blobs = {path: path.read_bytes() for path in Path("blobs").iterdir()}
    cli("inline-functions", "snapshot/model.onnx", *flags)
    assert_runs("snapshot/model.onnx" if flags == ["-i"] else flags[1])
    assert {path: path.read_bytes() for path in Path("blobs").iterdir()} == blobs


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ({"location": "../outside.bin"}, "unsafe-location"),
        ({"location": "{cwd}/in/inside.bin"}, "unsafe-location"),
        ({"location": "link.bin"}, "unsafe-location"),
        ({"location": "absent.bin"}, "missing-side-file"),
        ({"location": "pipe"}, "missing-side-file"),
        ({"location": "inside.bin", "offset": "1"}, "short-side-file"),
        ({"location": "inside.bin", "offset": "-1"}, "bad-tensor"),
    ],
)
def test_a_bad_location_is_refused(keys, code):
    Path("in").mkdir()
    for name in ("outside.bin", "in/inside.bin"):
        Path(name).write_bytes(bytes(2400))
    Path("in/link.bin").symlink_to("../outside.bin")
    os.mkfifo("in/pipe")
    model = weights_everywhere()
    refer(model.graph.initializer[0], **{key: value.format(cwd=Path.cwd()) for key, value in keys.items()})
    assert code in cli("convert", write(model, "in/model.onnx"), "-o", "out.onnx", code=1).err
    assert not Path("out.onnx").exists()


def test_standard_output_gets_the_weights_embedded():
    source = save_external()
    assert cli("convert", source, "-o", "-").data == weights_everywhere().SerializeToString()
    assert cli("convert", "--external-data", source, "-o", "-", code=2).data == b""


def test_a_pipe_is_written_to_and_not_replaced():
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        cli("convert", write(weights_everywhere()), "-o", "pipe")
        assert pipe.read() == Path("model.onnx").read_bytes()
    assert Path("pipe").is_fifo()


def test_the_mode_is_kept_and_passed_on_to_a_new_side_file():
    Path(write(weights_everywhere())).chmod(0o640)
    cli("convert", "--external-data", "-i", "model.onnx")
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in Path().iterdir()}
    assert modes == {"model.onnx": 0o640, "model.onnx.data": 0o640}


def hollow_model(mebibytes):
    """A model whose one weight is a hole in its side file."""
    size = mebibytes << 18
    model = model_of(f"(float[{size}] X) => (float[{size}] Y) {{ [scale] Y = Mul(X, W) }}")
    model.graph.initializer.append(refer(TensorProto(name="W", data_type=1, dims=[size]), location="hollow.bin"))
    with Path("hollow.bin").open("wb") as file:
        file.truncate(4 * size)
    return write(model)


def peak_kibibytes(*arguments):
    """A child starts with its parent's peak, so a small interpreter stands in between."""
    script = """import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss)
sys.exit(status != 0)"""
    return int(subprocess.check_output([sys.executable, "-ISc", script, PROGRAM, *arguments]))


def test_memory_does_not_grow_with_the_weights():
    peaks = []
    for mebibytes in (1, 200):
        cli("convert", "--embed-data", hollow_model(mebibytes), "-o", "heavy.onnx")
        peaks.append(peak_kibibytes("hook", "--node", "scale", "-o", "/dev/null", "heavy.onnx"))
        assert Path("heavy.onnx").stat().st_size > mebibytes << 20
        Path("heavy.onnx").unlink()
    assert peaks[1] < peaks[0] + 2048


@pytest.mark.parametrize("flags", [["--embed-data"], ["-o", "-"]])
def test_more_than_two_gibibytes_cannot_be_embedded(flags):
    assert "2 GiB" in cli("convert", hollow_model(2048), *flags, code=1).err
    assert sorted(path.name for path in Path().iterdir()) == ["hollow.bin", "model.onnx"]


def test_a_large_weight_is_copied_exactly_to_another_offset():
    values = np.random.default_rng(0).random(9 << 20, np.float32)
    model = model_of(f"(float[1] X) => (float[{values.size}] Y) {{ [scale] Y = Mul(X, W) }}")
    model.graph.initializer.append(numpy_helper.from_array(values, "W"))
    cli("hook", "--node", "scale", write(model), "-o", "out.onnx")
    assert onnx.load("out.onnx").graph.initializer[0].raw_data == values.tobytes()


@pytest.mark.parametrize(
    "arguments",
    [
        "hook --op Mul model.onnx --emit-python weights.onnxtxt",
        "hook --op Mul model.onnx --emit-python in/out.onnx.data -o in/out.onnx",
        "convert model.onnx -o weights.onnxtxt",
        "compose model.onnx last.onnx -o weights.onnxtxt",
        "compose model.onnx last.onnx -o link.bin",
        "apply -r rules.yaml model.onnx -o ./rules.yaml",
    ],
)
def test_no_output_replaces_weights_or_rules(arguments):
    save_external("model.onnx", "weights.onnxtxt")
    write(model_of("(float[600] A) => (float[600] B) { B = Neg(A) }"), "last.onnx")
    Path("rules.yaml").write_text("steps: [{use: inline-functions}]")
    Path("link.bin").symlink_to("weights.onnxtxt")
    Path("in").mkdir()
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    message = cli(*arguments.split(), code=2).err
    assert "weights" in message or "would replace" in message
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before

"""Whichever allocation or write fails, and whenever a signal comes, the old model or the new one is whole."""

import itertools
import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import PROGRAM, ROOT, census, model_of
from onnx import numpy_helper

OUTPUT = "work/out.onnx"
# The arguments, whether the input has a side file, and whether an older output with other weights is in the way.
JOBS = {
    "in place": (["-i"], False, False),
    "in place, sharing the side file": (["-i"], True, False),
    "in place, moving weights out": (["-i", "--external-data"], False, False),
    "in place, moving weights in": (["-i", "--embed-data"], True, False),
    "over an older output": (["-o", OUTPUT, "--external-data"], False, True),
}


@pytest.fixture(scope="module")
def shim(tmp_path_factory):
    library = tmp_path_factory.mktemp("shim") / "shim.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, ROOT / "tests/fault/shim.c", "-ldl"], check=True)
    return library


def save(path, operator, weight, external):
    model = model_of(f"(float[20000] X) => (float[20000] Y) {{ T = Mul(X, W) Y = {operator}(T) }}")
    model.graph.initializer.append(numpy_helper.from_array(np.full(20000, weight, np.float32), "W"))
    onnx.save(model, path, save_as_external_data=external, location=f"{Path(path).name}.data")


def lay_out(job):
    """Returns the command and its target."""
    arguments, external, has_older = JOBS[job]
    shutil.rmtree("work", ignore_errors=True)
    Path("work").mkdir()
    save("work/model.onnx", "LeakyRelu", 1, external)
    if has_older:
        save(OUTPUT, "Relu", 2, external=True)
    command = [PROGRAM, "apply", "-r", "leaky-relu-to-sign", "work/model.onnx", *arguments]
    return command, OUTPUT if has_older else "work/model.onnx"


def files():
    return {path.name: path.read_bytes() for path in Path("work").iterdir()}


def is_new(path):
    """Whether the model is the new one. It must go with its own weights in any case."""
    model = onnx.load(path)
    weight = numpy_helper.to_array(model.graph.initializer[0])
    np.testing.assert_array_equal(weight, np.full(20000, 2 if "Relu" in census(model) else 1))
    return "Sign" in census(model)


def environment(shim, **settings):
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    faults = {f"FAULT_{name.upper()}": str(value) for name, value in settings.items()}
    return {**os.environ, **faults, "LD_PRELOAD": str(shim), "ASAN_OPTIONS": sanitizer}


def each_fault(shim, job, **settings):
    """Yields the process, the target and the files from before, for every N that the job reaches."""
    for at in itertools.count(1):
        command, target = lay_out(job)
        before = files()
        env = environment(shim, at=at, **settings)
        process = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60, check=False)
        if "fault reached" not in process.stderr:
            assert process.returncode == 0, process.stderr
            assert is_new(target)
            assert at > 3
            return
        yield process, target, before


def assert_old_or_new(target, before):
    assert [name for name in files() if name.startswith(".")] == []
    assert is_new(target) or files() == before


@pytest.mark.parametrize("job", ["in place, sharing the side file", "over an older output"])
def test_any_allocation_may_fail(shim, job):
    for process, target, before in each_fault(shim, job, kind="memory"):
        assert is_new(target) if process.returncode == 0 else process.returncode == 2 and "memory" in process.stderr
        assert_old_or_new(target, before)


@pytest.mark.parametrize("plain", [0, 1])
@pytest.mark.parametrize("job", JOBS)
def test_any_write_may_fail(shim, job, plain):
    for process, target, before in each_fault(shim, job, kind="disk", plain=plain):
        assert is_new(target) if process.returncode == 0 else "cannot-write" in process.stderr
        assert process.returncode in (0, 2)
        assert_old_or_new(target, before)


@pytest.mark.parametrize(("number", "plain"), [(signal.SIGINT, 0), (signal.SIGTERM, 1)])
@pytest.mark.parametrize("job", JOBS)
def test_a_signal_leaves_no_litter(shim, job, number, plain):
    for process, target, before in each_fault(shim, job, kind="disk", signal=int(number), plain=plain):
        assert process.returncode == -number
        assert_old_or_new(target, before)


@pytest.mark.parametrize("job", JOBS)
def test_a_kill_leaves_a_whole_model(shim, job):
    for process, target, before in each_fault(shim, job, kind="disk", signal=int(signal.SIGKILL)):
        assert process.returncode == -signal.SIGKILL
        # The side file may have two names now, which onnx.load refuses and a copy does not have.
        shutil.rmtree("copy", ignore_errors=True)
        assert is_new(Path(shutil.copytree("work", "copy"), Path(target).name)) or before.items() <= files().items()


def append_to(path):
    with path.open("ab") as file:
        file.write(b"\x28\x01")


def replace(path):
    shutil.copyfile(path, "other")
    Path("other").replace(path)


@pytest.mark.parametrize(
    ("name", "change"), [("model.onnx", append_to), ("model.onnx", replace), ("model.onnx.data", append_to)]
)
def test_an_input_that_changes_is_noticed(shim, name, change):
    command, _ = lay_out("in place, moving weights in")
    assert_change_is_noticed(shim, command, name, change)


@pytest.mark.parametrize("change", [append_to, replace])
def test_a_text_input_that_changes_is_noticed(shim, change):
    Path("work").mkdir()
    model = model_of("(float[2] X) => (float[2] Y) { Y = LeakyRelu(X) }")
    Path("work/model.onnxtxt").write_text(onnx.printer.to_text(model))
    command = [PROGRAM, "apply", "-r", "leaky-relu-to-sign", "-i", "work/model.onnxtxt"]
    assert_change_is_noticed(shim, command, "model.onnxtxt", change)


def assert_change_is_noticed(shim, command, name, change):
    env = environment(shim, kind="disk", at=1, signal=int(signal.SIGSTOP))
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as process:
        os.waitpid(process.pid, os.WUNTRACED)
        change(Path("work", name))
        changed = files()
        process.send_signal(signal.SIGCONT)
        assert "input-changed" in process.communicate()[1]
    assert process.returncode == 2
    assert files() == changed

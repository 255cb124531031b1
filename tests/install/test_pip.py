"""The wheel and the git URL, each in a fresh environment."""

import re
import sys
import zipfile
from pathlib import Path

import onnx


def install(shell, requirement, **variables):
    shell(sys.executable, "-m", "venv", "--without-pip", "fresh")
    shell(sys.executable, "-m", "pip", "--python", "fresh/bin/python", "install", requirement, **variables)
    return Path("fresh/bin/onnxrw").resolve()


def assert_does_the_main_job(shell, program):
    shell(program, "inline-functions", "model.onnx", "-o", "flat.onnx")
    shell(program, "apply", "-r", "leaky-relu-to-sign", "-i", "flat.onnx")
    shell(program, "hook", "--node", "Conv_5", "flat.onnx")
    shell(program, "check", "flat.rw.onnx")
    onnx.checker.check_model("flat.rw.onnx", full_check=True)
    assert {"Sigmoid", "Sign", "op_on_hook_Conv_5"} <= {node.op_type for node in onnx.load("flat.rw.onnx").graph.node}


def test_the_wheel_holds_the_program_and_the_licences(wheel):
    assert re.fullmatch(r"onnxrw-[\d.]+-py3-none-(?!any)\w+\.whl", wheel.name)
    names = {Path(name).name for name in zipfile.ZipFile(wheel).namelist() if not name.endswith(".py")}
    assert names == {
        "onnxrw",
        "libonnxrw.so",
        "py.typed",
        "LICENSE",
        "libyaml.txt",
        "protobuf-c.txt",
        "zlib.txt",
        "METADATA",
        "WHEEL",
        "RECORD",
    }


def test_the_wheel_needs_only_the_c_library(shell, wheel):
    program = install(shell, wheel)
    assert_does_the_main_job(shell, program)
    assert set(re.findall(r"NEEDED.*\[lib(\w+)", shell("readelf", "--dynamic", program))) <= {"c", "m", "dl"}
    assert [path.name.split("-")[0] for path in Path("fresh").rglob("*.dist-info")] == ["onnxrw"]


def test_the_extra_brings_a_runtime_that_is_found_without_activation(shell, wheel):
    program = install(shell, f"{wheel}[run]")
    assert "scores" in shell("env", "-i", program, "run", "model.onnx")


def test_the_git_url(shell, repository):
    assert_does_the_main_job(shell, install(shell, f"git+{repository.as_uri()}", CFLAGS="-O0"))

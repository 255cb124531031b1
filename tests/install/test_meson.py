"""What `meson install` and `meson dist` give."""

import re
import shlex
from pathlib import Path

import onnx
import pytest

ROOT = Path(__file__).resolve().parents[2]
EXPORTED = """
    orw_diags_count orw_diags_free orw_diags_get orw_diags_new orw_model_apply orw_model_check orw_model_first_node
    orw_model_free orw_model_read orw_model_write orw_node_domain orw_node_function_name orw_node_input_name
    orw_node_name orw_node_next orw_node_op_type orw_node_output_name orw_node_parent orw_rules_free orw_rules_load
    orw_rules_parse orw_run_command orw_version
"""


@pytest.mark.parametrize(
    "name",
    [
        "bin/onnxrw",
        "include/onnxrw/onnxrw.h",
        "libonnxrw.so.0",
        "pkgconfig/onnxrw.pc",
        "share/onnxrw/rules.schema.json",
        "share/man/man1/onnxrw.1",
        "share/bash-completion/completions/onnxrw",
        "share/zsh/site-functions/_onnxrw",
        "share/fish/vendor_completions.d/onnxrw.fish",
    ],
)
def test_is_installed(staged, name):
    (path,) = staged.rglob(name)
    assert path.stat().st_size > 0


def test_the_library_exports_only_its_api(shell, staged):
    library = next(staged.rglob("libonnxrw.so"))
    assert shell("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split() == EXPORTED.split()
    assert re.search(r"SONAME.*\[libonnxrw\.so\.0\]", shell("readelf", "--dynamic", library))


@pytest.mark.parametrize("compiler", ["cc -std=c99", "c++ -x c++"])
def test_the_example_builds_against_the_installed_copy(shell, staged, compiler):
    folder = next(staged.rglob("pkgconfig"))
    flags = shell("pkg-config", "--cflags", "--libs", "onnxrw", PKG_CONFIG_PATH=folder, PKG_CONFIG_SYSROOT_DIR=staged)
    shell(*compiler.split(), "-Wall", "-Werror", "-pedantic", ROOT / "examples/api/rewrite.c", *shlex.split(flags))
    said = shell("./a.out", "leaky-relu-to-sign", "model.onnx", "out.onnx", LD_LIBRARY_PATH=folder.parent)
    assert "Sign" in said.split()
    onnx.checker.check_model("out.onnx", full_check=True)
    assert "Sign" in {node.op_type for node in onnx.load("out.onnx").graph.node}


def test_the_source_archive_builds_and_passes_its_tests(shell, repository):
    shell("meson", "setup", "-Doptimization=0", "-Ddebug=false", "build", repository)
    assert "tested" in shell("meson", "dist", "-C", "build", "--formats", "gztar")

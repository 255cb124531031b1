"""The recipes for users' CI."""

import os
import shutil
import sys
from pathlib import Path

import onnx
import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
WORKFLOW = ROOT / "examples/github/models.yml"


def add_invalid_model():
    model = onnx.load("model.onnx")
    model.graph.node[2].op_type = "Gelu"
    onnx.save(model, "not valid.onnx")


def test_the_pre_commit_hook(shell, repository, commit_all, tmp_path_factory):
    revision = shell("git", "rev-parse", "HEAD", cwd=repository).strip()
    hooks = {"repo": str(repository), "rev": revision, "hooks": [{"id": "onnxrw-check", "args": ["--strict"]}]}
    Path(".pre-commit-config.yaml").write_text(yaml.dump({"repos": [hooks]}))
    add_invalid_model()
    commit_all(".")
    command = (sys.executable, "-m", "pre_commit", "run", "--files")
    variables = {"PRE_COMMIT_HOME": tmp_path_factory.mktemp("pre-commit"), "CFLAGS": "-O0"}
    assert "Passed" in shell(*command, "model.onnx", "model.onnxtxt", ".pre-commit-config.yaml", **variables)
    assert "Gelu" in shell(*command, "not valid.onnx", code=1, **variables)


@pytest.mark.conda
def test_actionlint_accepts_the_workflows(shell):
    prefix = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "onnxrw/actionlint")
    if not (prefix / "bin/actionlint").exists():
        shell("micromamba", "create", "--yes", "--prefix", prefix, "--channel", "conda-forge", "actionlint")
    shell(prefix / "bin/actionlint", WORKFLOW, ROOT / ".github/workflows/ci.yml")


@pytest.mark.usefixtures("_installed_on_path")
def test_the_workflow_annotates_an_invalid_model(shell, commit_all):
    step = yaml.safe_load(WORKFLOW.read_text())["jobs"]["check"]["steps"][-1]["run"]
    commit_all(".")
    assert "::error" not in shell("bash", "-ec", step)
    add_invalid_model()
    commit_all(".")
    assert "::error file=not valid.onnx," in shell("bash", "-ec", step, code=123)


@pytest.mark.usefixtures("_installed_on_path")
def test_the_meson_recipe(shell):
    shutil.copytree(ROOT / "examples/meson", "project")
    shell("meson", "setup", "build", "project")
    shell("meson", "test", "-C", "build")
    assert "Sign" in {node.op_type for node in onnx.load("build/deployed.onnx").graph.node}
    Path("project/deploy.yaml").write_text("steps:\n  - use: inline-functions\n")
    assert "LeakyRelu" in shell("meson", "test", "-C", "build", "--print-errorlogs", code=1)

"""Installed copies of onnxrw, each made once."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ONNXRW", ROOT / "build/onnxrw")).resolve().parent


@pytest.fixture(autouse=True)
def _work_beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs/examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shell():
    """Runs a command, with more variables in its environment, and returns all that it printed."""

    def run(*command, code=0, cwd=None, **variables):
        environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
        done = subprocess.run(
            command,
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == code, done.stdout
        return done.stdout

    return run


@pytest.fixture(scope="session")
def commit_all(shell):
    """Makes a folder a git repository."""

    def commit(folder):
        shell("git", "init", "-q", folder)
        shell("git", "add", "-A", cwd=folder)
        shell("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "Test", cwd=folder)

    return commit


@pytest.fixture(scope="session")
def repository(commit_all, tmp_path_factory):
    """The source as it is now, committed or not, in a repository of its own."""
    copy = tmp_path_factory.mktemp("repository")
    for entry in ROOT.iterdir():
        if entry.is_file() and entry.name != ".git":
            shutil.copy(entry, copy)
        elif not entry.name.startswith((".", "build", "dist")):
            shutil.copytree(entry, copy / entry.name)
    commit_all(copy)
    return copy


@pytest.fixture(scope="session")
def wheel(shell, repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    shell(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, repository)
    (path,) = folder.glob("*.whl")
    return path


@pytest.fixture(scope="session")
def staged(shell, tmp_path_factory):
    """What `meson install` puts below a DESTDIR."""
    folder = tmp_path_factory.mktemp("staged")
    shell("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder)
    return folder


@pytest.fixture
def _installed_on_path(staged, monkeypatch):
    monkeypatch.setenv("PATH", str(next(staged.rglob("bin"))), prepend=os.pathsep)

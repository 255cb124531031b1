"""Rewriting many models at once, the JSON of a rewrite, and outputs that cannot be written."""

import json
from pathlib import Path

import onnx
import pytest
from harness import census, cli, model_of, write

LEAKY = ["apply", "-r", "leaky-relu-to-sign"]
NAMES = ["a.onnx", "b.onnx", "deep/a.onnx", "deep/er/c.onnx"]


@pytest.fixture(autouse=True)
def models():
    for name in [*NAMES, ".cache/d.onnx"]:
        path = Path("in", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        model = model_of("(float[2] X) => (float[2] Y) { Y = LeakyRelu(X) }")
        model.doc_string = name
        write(model, str(path))
    Path("in/notes.txt").write_text("not a model")


def rewritten(folder):
    found = {str(path.relative_to(folder)): onnx.load(path) for path in Path(folder).rglob("*.onnx")}
    assert all(model.doc_string == name for name, model in found.items())
    return sorted(name for name, model in found.items() if "Sign" in census(model))


def test_a_folder_keeps_its_layout_and_its_messages_their_order():
    messages = {cli(*LEAKY, "in", "-o", "in/out", "--jobs", jobs).err for jobs in ("1", "3", "99")}
    assert rewritten("in/out") == NAMES
    assert len(messages) == 1


def test_in_place_and_dry():
    cli(*LEAKY, "in", "--dry-run", "-o", "out")
    assert not Path("out").exists()
    cli(*LEAKY, "-i", "in/a.onnx", "in/deep", "-j2")
    assert rewritten("in") == ["a.onnx", "deep/a.onnx", "deep/er/c.onnx"]


def test_check_takes_folders():
    assert cli("check", "in").err.splitlines() == [f"in/{name} is valid" for name in NAMES]
    Path("in/deep/a.onnx").write_bytes(b"")
    Path("empty").mkdir()
    messages = cli("check", "empty", "in/deep", code=2).err
    assert "the folder holds no" in messages
    assert "in/deep/er/c.onnx is valid" in messages


def test_one_model_goes_into_a_folder():
    cli(*LEAKY, "in/a.onnx", "-o", "out/")
    assert rewritten("out") == ["a.onnx"]


def test_a_bad_model_stops_no_other():
    Path("in/b.onnx").write_bytes(b"")
    assert "1 of 4 models failed" in cli(*LEAKY, "in", "-o", "out", code=2).err
    assert rewritten("out") == [name for name in NAMES if name != "b.onnx"]
    report = json.loads(cli(*LEAKY, "in", "-o", "out", "--format", "json", "-j2", code=2).data)
    assert report["failed"] == 1
    assert [(model["output"], model["written"]) for model in report["models"]] == [
        (f"out/{name}", name != "b.onnx") for name in NAMES
    ]
    assert report["models"][1]["diagnostics"][0]["code"] == "empty-model"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in/a.onnx in/deep/a.onnx -o out", "for both"),
        ("in/a.onnx ./in/a.onnx -i", "for both"),
        ("in/a.onnx in/b.onnx -o out.onnx", "one too many"),
        ("in -o in/notes.txt", "Not a directory"),
        ("in -o out --jobs 0", "--jobs"),
        ("in/deep/er in/.cache/d.onnx - -o out", "piped"),
        ("in/a.onnx -o absent/a.onnx", "must exist"),
        ("in/notes.txt -o absent/a.onnx", "must exist"),
    ],
)
def test_a_bad_output_is_noticed_before_the_work(arguments, message):
    before = {path: path.is_dir() or path.read_bytes() for path in Path().rglob("*")}
    said = cli(*LEAKY, *arguments.split(), code=2).err
    assert message in said
    assert "leaky" not in said
    assert {path: path.is_dir() or path.read_bytes() for path in Path().rglob("*")} == before


def test_a_file_of_a_flag_is_not_written_for_each_model():
    assert "file-clash" in cli("hook", "--op", "LeakyRelu", "--emit-python", "h.py", "in", "-o", "out", code=2).err
    assert not Path("h.py").exists()


def test_json_says_what_became_of_the_model():
    done = cli(*LEAKY, "in/a.onnx", "-o", "out.onnx", "--diff", "--format", "json")
    report = json.loads(done.data)
    assert done.err == ""
    assert (report["input"], report["output"], report["written"], report["changed"]) == (
        "in/a.onnx",
        "out.onnx",
        True,
        True,
    )
    assert (report["nodes_before"], report["nodes_after"]) == (1, len(onnx.load("out.onnx").graph.node))
    assert report["diff"]["equal"] is False


def test_json_keeps_out_of_the_model_on_standard_output():
    done = cli("convert", "in/a.onnx", "-o", "-", "--format", "json")
    assert done.data == Path("in/a.onnx").read_bytes()
    assert json.loads(done.err)["changed"] is False

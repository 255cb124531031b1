"""The program as terminals, shells and other programs meet it, and the files that are generated for it."""

import json
import os
import pty
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import onnx
import pytest
from harness import PROGRAM, ROOT, cli, model_of, write

EXAMPLE = ROOT / "docs/examples/model.onnx"
STRANGE = 'a"b\\\n::error::50%,\x1b[2J\u202e'


def invalid_model(name="model.onnx"):
    model = model_of("(float[4] X) => (float[4] Y) { Y = Gelu(X) }")
    model.graph.node[0].name = STRANGE
    return write(model, name)


def on_terminal(*arguments, **variables):
    """The exit code, and what a terminal receives from both streams."""
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    done = subprocess.run([PROGRAM, *arguments], stdin=terminal, stdout=terminal, stderr=terminal, env=environment)
    shown = os.read(screen, 65536)
    os.close(terminal)
    os.close(screen)
    return done.returncode, shown


def commands():
    return re.findall(r"^  ([a-z][a-z-]*)  ", cli("--help").out, re.MULTILINE)


def test_the_rows_of_the_help_fit_a_small_terminal():
    rows = [line for line in cli("verify", "--help").out.splitlines() if line.startswith("  ")]
    assert max(map(len, rows)) <= 80
    assert "load custom operators from a shared library (may repeat)" in " ".join(" ".join(rows).split())


@pytest.mark.parametrize(("flag", "advice"), [("-o", "> FILE"), ("--json", "--format json")])
def test_flags_that_other_programs_have_get_advice(flag, advice):
    assert advice in cli("dot", EXAMPLE, flag, code=2).err


@pytest.mark.parametrize("output", ["-", "/dev/stderr"])
def test_a_binary_model_never_goes_to_a_terminal(output):
    code, shown = on_terminal("convert", EXAMPLE, "-o", output)
    assert code == 2 and b"terminal" in shown and b"Conv_5" not in shown


def test_a_terminal_is_not_read_as_a_model():
    code, shown = on_terminal("check")
    assert code == 2 and b"needs a model" in shown


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colour(variables, coloured):
    _, shown = on_terminal("check", invalid_model(), **variables)
    assert (b"\x1b" in shown) == coloured and b"\x1b[2J" not in shown


def test_json_gives_names_back_exactly():
    outcome = cli("check", "--format", "json", invalid_model(), "absent.onnx", code=2)
    report = json.loads(outcome.out)
    first, second = report["diagnostics"]
    assert (report["errors"], first["place"], second["file"], outcome.err) == (2, STRANGE, "absent.onnx", "")
    assert list(first) == ["severity", "code", "file", "place", "message", "help", "line", "column", "repeats"]


def test_an_annotation_is_one_line_whatever_the_names():
    (line,) = cli("check", "--format", "github", invalid_model("a,b:50%.onnx"), code=1).out.splitlines()
    properties, message = re.fullmatch(r"::error ([^:]*)::(.*)", line).groups()
    assert unquote(dict(pair.split("=") for pair in properties.split(","))["file"]) == "a,b:50%.onnx"
    assert "50%25," in message and "\x1b" not in line


def test_the_caret_stands_under_the_mistake():
    Path("m.onnxtxt").write_text('<ir_version: 8,\n\tdoc_string: "é漢\x1b" ! >', encoding="utf-8")
    excerpt, caret = cli("check", "m.onnxtxt", code=2).err.splitlines()[1:3]
    assert caret.index("^") == excerpt.index("!") + len("漢")


@pytest.mark.parametrize(("arguments", "code"), [(("print",), 0), (("convert", "-o", "-"), 2)])
def test_a_reader_that_has_left(arguments, code):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([PROGRAM, *arguments, EXAMPLE], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, bool(done.stderr)) == (code, code != 0)


def test_every_command_has_help_whose_example_it_can_parse():
    assert len(commands()) > 10
    for command in commands():
        example = cli(command, "--help").out.split("Example:\n")[1].strip()
        assert example.startswith(f"onnxrw {command} ")
        shutil.copytree(EXAMPLE.parent, ".", dirs_exist_ok=True)
        done = subprocess.run(f"'{PROGRAM}' {example.removeprefix('onnxrw')}", shell=True, capture_output=True)
        assert b"error[usage]" not in done.stderr, example


def test_the_man_page_is_clean_and_whole():
    page = cli("--generate", "man").data
    done = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbu"], input=page, capture_output=True, check=True)
    assert not done.stderr
    assert all(f"onnxrw {command} [FLAGS]".encode() in done.stdout for command in commands())


def offered_by_bash(line):
    words = line.split(" ")
    call = f"COMP_WORDS=({line}); COMP_CWORD={len(words) - 1}; _onnxrw onnxrw '{words[-1]}' '{words[-2]}'"
    return subprocess.check_output(["bash", "-c", f'. ./_onnxrw; {call}; echo "${{COMPREPLY[@]}}"'], text=True)


def offered_by_fish(line):
    return subprocess.check_output(["fish", "--no-config", "-c", f"source _onnxrw; complete -C '{line}'"], text=True)


def offered_by_zsh(line):
    """Only an interactive zsh completes, so this types the line and a tab into one."""
    script = """
        zmodload zsh/zpty
        zpty shell zsh -f -i
        zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D'
        zpty -w shell "$1"$'\\t\\C-a'"print -r -- > line "
        zpty -w shell exit
        while zpty -r shell; do :; done
    """
    subprocess.run(
        ["zsh", "-f", "-c", script, "zsh", line],
        capture_output=True,
        timeout=60,
        env={**os.environ, "TERM": "xterm", "EDITOR": "", "VISUAL": ""},
    )
    return Path("line").read_text()


@pytest.mark.parametrize(
    ("shell", "offered"), [("bash", offered_by_bash), ("fish", offered_by_fish), ("zsh", offered_by_zsh)]
)
@pytest.mark.parametrize(
    ("line", "word"), [("onnxrw hoo", "hook"), ("onnxrw check --stri", "--strict"), ("onnxrw hook --side o", "outputs")]
)
def test_completions(shell, offered, line, word):
    Path("_onnxrw").write_bytes(cli("--generate", shell).data)
    assert word in offered(line).split()


def test_the_page_of_commands_is_fresh():
    assert (ROOT / "docs/commands.md").read_text() == cli("--generate", "markdown").out, "onnxrw --generate markdown"


def test_the_operator_table_is_fresh():
    subprocess.run([sys.executable, ROOT / "tools/generate.py", "--check"], check=True)


def test_the_two_example_models_are_one_valid_model():
    onnx.checker.check_model(EXAMPLE, full_check=True)
    assert onnx.load(EXAMPLE) == onnx.parser.parse_model(EXAMPLE.with_suffix(".onnxtxt").read_text())


@pytest.mark.parametrize(("folder", "header"), [("ir", "io/io.h"), ("pass", "yaml.h"), ("pass", "io/wire.h")])
def test_the_check_of_layers_catches(folder, header):
    for name, included in [("io/wire.h", "onnx.pb-c.h"), (f"{folder}/stray.c", header)]:
        Path(name).parent.mkdir()
        Path(name).write_text(f'#include "{included}"\n')
    done = subprocess.run([sys.executable, ROOT / "tools/check_layers.py", "."], capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.startswith(f"{folder}/stray.c: includes {header}")


def test_the_check_of_layers_catches_a_cycle_between_passes():
    Path("pass/a").mkdir(parents=True)
    Path("pass/a/a.c").write_text('#include "pass/b.h"\n')
    Path("pass/b.c").write_text('#include "pass/a/a.h"\n')
    done = subprocess.run([sys.executable, ROOT / "tools/check_layers.py", "."], capture_output=True, text=True)
    assert done.returncode == 1 and "a -> b -> a" in done.stderr


def test_a_wrong_page_fails_until_it_is_updated():
    page = "```console\n$ echo a \\\n  b\n{}\n$ seq 3\n...\n3\n$ false\n{}```\n"
    Path("page.md").write_text(page.format("wrong\n", ""))
    command = [sys.executable, ROOT / "tests/cli/transcript.py", "page.md"]
    assert subprocess.run(command, capture_output=True, text=True).stdout.endswith("failed commands: 2\n")
    assert [subprocess.run([*command, *more], capture_output=True).returncode for more in ([], ["--update"], [])] == [
        1,
        0,
        0,
    ]
    assert Path("page.md").read_text() == page.format("a b\n", "[1]\n")

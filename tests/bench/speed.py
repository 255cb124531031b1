"""Measures whole processes of onnxrw, cp and the Python tools, and prints tables of the results.

Run it through tools/bench.
"""

import argparse
import os
import random
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import odd_workloads
import peer_jobs
import workloads

Command = Sequence[str | Path]
Generator = Callable[[Path, int], None]

PAGE = Path(__file__).resolve().parents[2] / "docs/benchmarks.md"
MOST_RUNS = 15
SECONDS_EACH = 4  # A command is repeated until it has had this long.
ARGUMENTS = {
    "hook": ["hook", "--node", workloads.PROBE],
    "leaky": ["apply", "-r", "leaky-relu-to-greater"],
    "inline": ["inline-functions"],
    "simplify": ["simplify"],
    "transpose": ["simplify"],
    "cast": ["simplify"],
    "retype": ["retype", "--to", "float16"],
}
LABELS = {"hook": "`hook`", "leaky": "LeakyRelu rule"}
# `run` and `verify` are left out, since their time is ONNX Runtime's.
SCALED_COMMANDS = [
    "apply -r leaky-relu-to-greater MODEL -o RESULT",
    "check MODEL",
    "compose MODEL MODEL -o RESULT",
    "convert --opset 11 MODEL -o RESULT",
    "diff MODEL SIMPLIFIED",
    "dot MODEL",
    "edit --shape input=Nx4x2x2 MODEL -o RESULT",
    "extract --inputs v0 MODEL -o RESULT",
    "find Neg(A+B) MODEL",
    "grad MODEL -o RESULT",
    "hook --op LeakyRelu MODEL -o RESULT",
    "info MODEL",
    "inline-functions CALLS -o RESULT",
    "print MODEL",
    "simplify MODEL -o RESULT",
    "tap --op LeakyRelu MODEL -o RESULT",
]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    is_finished: bool

    def __str__(self) -> str:
        time = f"{self.seconds * 1000:.1f} ms" if self.seconds < 0.1 else f"{self.seconds:.2f} s"
        return f"{time}, {self.megabytes:.0f} MB" if self.is_finished else f"stopped at {self.seconds:.0f} s"


Row = Sequence[object]


def faster(ours: Cost, costs: dict[str, Cost], rival: str | None = None) -> str:
    """Against the fastest, unless a rival is named."""
    rival = rival or min(costs, key=lambda name: costs[name].seconds)
    return f"{costs[rival].seconds / ours.seconds:.1f} times as fast as {rival}"


def of_cp(ours: Cost, cp: Cost) -> str:
    return f"{ours.seconds / cp.seconds:.2f} of cp's time"


@dataclass
class Bench:
    program: Path
    meter: Path
    folder: Path
    limit: int

    @property
    def elsewhere(self) -> Path:
        return self.folder / "elsewhere" / "result.onnx"

    @property
    def beside(self) -> Path:
        return self.folder / "result.onnx"

    def model(self, generate: Generator, size: int) -> Path:
        path = self.folder / f"{generate.__name__}-{size}.onnx"
        if not path.exists():
            generate(path, size)
            os.sync()
        return path

    def run_once(self, command: Command) -> Cost:
        shutil.rmtree(self.elsewhere.parent, ignore_errors=True)
        self.elsewhere.parent.mkdir()
        self.beside.unlink(missing_ok=True)
        done = subprocess.run([self.meter, str(self.limit), *command], capture_output=True, text=True, check=True)
        seconds, kibibytes, code = map(float, done.stdout.split())
        answers = (0, 1) if "diff" in command else (0,)
        if code not in answers and code != -signal.SIGALRM:
            sys.exit(f"{' '.join(map(str, command))} ended with {code:.0f}:\n{done.stderr}")
        return Cost(seconds, kibibytes * 1024 / 1e6, code in answers)

    def measure(self, commands: dict[str, Command], least_runs: int = 1) -> dict[str, Cost]:
        """Median time and highest peak. The commands take turns, so that a busy moment hurts them alike."""
        runs: dict[str, list[Cost]] = {name: [] for name in commands}
        for turn in range(MOST_RUNS):
            # What ran just before decides how much of the cache is left, so the order changes.
            for name, costs in random.Random(turn).sample(list(runs.items()), len(runs)):
                if turn < least_runs or sum(cost.seconds for cost in costs) < SECONDS_EACH:
                    costs.append(self.run_once(commands[name]))
        return {
            name: Cost(
                statistics.median(cost.seconds for cost in costs),
                max(cost.megabytes for cost in costs),
                all(cost.is_finished for cost in costs),
            )
            for name, costs in runs.items()
        }

    def ours(self, job: str, model: Path, result: Path) -> Command:
        return [self.program, *ARGUMENTS[job], model, "-o", result]

    def peers(self, job: str, model: Path) -> dict[str, Command]:
        script = peer_jobs.__file__
        return {tool: [sys.executable, script, tool, job, model, self.elsewhere] for tool in peer_jobs.JOBS[job]}

    def against_peers(self, job: str, model: Path) -> tuple[Cost, dict[str, Cost]]:
        costs = self.measure({"onnxrw": self.ours(job, model, self.elsewhere), **self.peers(job, model)})
        return costs.pop("onnxrw"), costs


Part = Callable[[Bench], Iterator[Row]]


def comparison(work: str, ours: Cost, others: dict[str, Cost], *ratios: str) -> Row:
    return [work, ours, "<br>".join(f"{name}: {cost}" for name, cost in others.items()), "<br>".join(ratios)]


def small_model(bench: Bench) -> Iterator[Row]:
    ours, peers = bench.against_peers("hook", bench.model(workloads.mobilenet, 10))
    yield comparison("`hook`, MobileNetV2", ours, peers, faster(ours, peers))


def embedded_weights(bench: Bench) -> Iterator[Row]:
    model = bench.model(workloads.embedded, 400)
    for job, label in LABELS.items():
        costs = bench.measure({"onnxrw": bench.ours(job, model, bench.elsewhere), "cp": ["cp", model, bench.elsewhere]})
        ours = costs.pop("onnxrw")
        others = costs | bench.measure(bench.peers(job, model))
        yield comparison(f"{label}, 400 MB inline", ours, others, of_cp(ours, costs["cp"]))


def against_copying(bench: Bench, labels: dict[str, str], model: Path) -> Iterator[Row]:
    """The peers sit this out: onnx alone would need over 8 GB of memory."""
    copy: Command = ["cp", model, workloads.side_file(model), bench.elsewhere.parent]
    costs = bench.measure({job: bench.ours(job, model, bench.elsewhere) for job in labels} | {"cp": copy}, least_runs=7)
    for job, label in labels.items():
        work = f"{label}, 4 GB external, to another folder"
        yield comparison(work, costs[job], {"cp": costs["cp"]}, of_cp(costs[job], costs["cp"]))


def external_weights(bench: Bench) -> Iterator[Row]:
    model = bench.model(workloads.external, 4000)
    yield from against_copying(bench, LABELS, model)
    for job, ours in bench.measure({job: bench.ours(job, model, bench.beside) for job in LABELS}).items():
        yield comparison(f"{LABELS[job]}, 4 GB external, beside the input", ours, {}, "no weights are copied")


def retyping(bench: Bench) -> Iterator[Row]:
    yield from against_copying(bench, {"retype": "`retype --to float16`"}, bench.model(workloads.external, 4000))


def large_folds(bench: Bench) -> Iterator[Row]:
    for job, label, generate in [
        ("transpose", "a Transpose", odd_workloads.large_transpose),
        ("cast", "a Cast to float16", odd_workloads.large_cast),
    ]:
        ours, peers = bench.against_peers(job, bench.model(generate, 500))
        yield comparison(f"folding {label} of 500 MB", ours, peers, faster(ours, peers))


def many_nodes(bench: Bench) -> Iterator[Row]:
    for work, job, model in [
        ("LeakyRelu rule, 100,000 nodes", "leaky", bench.model(workloads.chain, 100_000)),
        ("`inline-functions`, 10,000 calls", "inline", bench.model(workloads.calls, 10_000)),
    ]:
        ours, peers = bench.against_peers(job, model)
        yield comparison(work, ours, peers, faster(ours, peers))


def simplification(bench: Bench) -> Iterator[Row]:
    ours, peers = bench.against_peers("simplify", bench.model(workloads.chain, 10_000))
    yield comparison(
        "`simplify`, 10,000 nodes", ours, peers, faster(ours, peers, "onnxslim"), faster(ours, peers, "onnxsim")
    )


def start_up(bench: Bench) -> Iterator[Row]:
    model = bench.model(workloads.chain, 10)
    for job, label in (LABELS | {"simplify": "`simplify`"}).items():
        costs = bench.measure({"onnxrw": bench.ours(job, model, bench.elsewhere), "cp": ["cp", model, bench.elsewhere]})
        ours = costs.pop("onnxrw")
        delay = f"{(ours.seconds - costs['cp'].seconds) * 1000:.1f} ms more than cp"
        yield comparison(f"start-up: {label}, 11 nodes", ours, costs, delay)


def megabytes(path: Path) -> str:
    return f"{path.stat().st_size / 1e6:.1f} MB" if path.exists() else "none"


def odd_part(work: str, words: str, generate: Generator, size: int) -> Part:
    def part(bench: Bench) -> Iterator[Row]:
        model = bench.model(generate, size)
        output: Command = [] if words == "info" else ["-o", bench.elsewhere]
        cost = bench.measure({"onnxrw": [bench.program, *words.split(), model, *output]})["onnxrw"]
        yield [work, megabytes(model), megabytes(bench.elsewhere), cost]

    part.__name__ = generate.__name__
    return part


def scaled_command(bench: Bench, text: str, nodes: int) -> Command:
    model = bench.model(workloads.chain, nodes)
    simplified = model.with_suffix(".simplified.onnx")
    if not simplified.exists():
        subprocess.run([*bench.ours("simplify", model, simplified), "-q"], check=True)
    calls = bench.model(workloads.calls, nodes // 10)
    files = {"MODEL": model, "SIMPLIFIED": simplified, "CALLS": calls, "RESULT": bench.elsewhere}
    return [bench.program, *(files.get(word, word) for word in text.split())]


def scaling(bench: Bench) -> Iterator[Row]:
    for text in SCALED_COMMANDS:
        small, large = bench.measure({str(n): scaled_command(bench, text, n) for n in (10_000, 100_000)}).values()
        growth = f"{large.seconds / small.seconds:.1f}", f"{large.megabytes / small.megabytes:.1f}"
        yield [f"`{text.split()[0]}`", small, large, *growth]


TABLES: dict[tuple[str, ...], list[Part]] = {
    ("work", "onnxrw", "others", "ratio"): [
        small_model,
        embedded_weights,
        external_weights,
        retyping,
        large_folds,
        many_nodes,
        simplification,
        start_up,
    ],
    ("work", "input", "output", "onnxrw"): [
        odd_part("`grad` of an RNN unrolled for 250 steps", "grad", odd_workloads.unrolled_rnn, 250),
        odd_part("`simplify`, 64 Gathers of one stacked weight", "simplify", odd_workloads.stacked_weight, 64),
        odd_part("`simplify`, 4,000 folded tensors of 56 KB", "simplify", odd_workloads.many_folds, 4000),
        odd_part("`info`, a TreeEnsemble of 3,600 trees", "info", odd_workloads.tree_ensemble, 3600),
        odd_part("`convert`, a Split with 60,000 outputs", "convert --opset 18", odd_workloads.wide_split, 60_000),
    ],
    ("command", "10,000 nodes", "100,000 nodes", "times the time", "times the memory"): [scaling],
}


def table_line(cells: Row) -> str:
    return f"| {' | '.join(map(str, cells))} |\n"


def update(page: Path, header: str, rows: Sequence[str]) -> None:
    """In the table under `header`, each row replaces the one with its first cell, or else goes to the end."""
    lines = page.read_text(encoding="utf-8").splitlines(keepends=True)
    start = end = lines.index(header) + 2
    while end < len(lines) and lines[end].startswith("|"):
        end += 1
    lines[start:end] = {line.split("|")[1]: line for line in [*lines[start:end], *rows]}.values()
    page.write_text("".join(lines), encoding="utf-8")


def run_table(bench: Bench, heads: Sequence[str], parts: Sequence[Part], page: Path | None) -> None:
    print("\n" + table_line(heads) + "|---" * len(heads) + "|")
    for part in parts:
        rows = [table_line(row) for row in part(bench)]
        print("".join(rows), end="", flush=True)
        if page:
            update(page, table_line(heads), rows)


def main() -> None:
    names = [part.__name__ for parts in TABLES.values() for part in parts]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("meter", type=Path, help="the program built from measure.c")
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="the parts to run")
    parser.add_argument("--limit", type=int, default=30, metavar="SECONDS", help="for each process")
    parser.add_argument("--folder", type=Path, help="where to put the 10 GB of temporary files")
    parser.add_argument("--update", action="store_true", help="also put the rows into docs/benchmarks.md")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        bench = Bench(arguments.program.resolve(), arguments.meter.resolve(), Path(folder), arguments.limit)
        for heads, parts in TABLES.items():
            if chosen := [part for part in parts if part.__name__ in arguments.only]:
                run_table(bench, heads, chosen, PAGE if arguments.update else None)


if __name__ == "__main__":
    main()

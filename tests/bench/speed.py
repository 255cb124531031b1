"""Measures whole processes of onnxrw, cp and the Python tools, and prints tables of the results against our goals.

Run it through tools/bench. Exits with 1 if a goal is missed.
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

import peer_jobs
import workloads

Command = Sequence[str | Path]
Generator = Callable[[Path, int], None]

MOST_RUNS = 15
SECONDS_EACH = 4  # A command is repeated until it has had this long.
ARGUMENTS = {
    "hook": ["hook", "--node", workloads.PROBE],
    "leaky": ["apply", "-r", "leaky-relu-to-greater"],
    "inline": ["inline-functions"],
    "simplify": ["simplify"],
    "fold": ["simplify"],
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


@dataclass(frozen=True)
class Verdict:
    text: str
    is_met: bool

    def __str__(self) -> str:
        return f"{self.text}: {'pass' if self.is_met else '**miss**'}"


@dataclass(frozen=True)
class Row:
    cells: Sequence[object]
    verdicts: Sequence[Verdict]


def faster(ours: Cost, costs: dict[str, Cost], rivals: Sequence[str], goal: float) -> Verdict:
    rival = min(rivals, key=lambda name: costs[name].seconds)
    factor = costs[rival].seconds / ours.seconds
    return Verdict(f"{factor:.1f} times as fast as {rival} (goal {goal})", factor >= goal)


def at_most(measured: float, goal: float, unit: str) -> Verdict:
    return Verdict(f"{measured:.2f} {unit} (goal {goal})", measured <= goal)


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


def comparison(work: str, ours: Cost, others: dict[str, Cost], *verdicts: Verdict) -> Row:
    return Row([work, ours, "<br>".join(f"{name}: {cost}" for name, cost in others.items())], verdicts)


def small_model(bench: Bench) -> Iterator[Row]:
    ours, peers = bench.against_peers("hook", bench.model(workloads.mobilenet, 10))
    verdicts = faster(ours, peers, list(peers), 30), at_most(ours.megabytes, 8, "MB")
    yield comparison("`hook`, MobileNetV2", ours, peers, *verdicts)


def embedded_weights(bench: Bench) -> Iterator[Row]:
    model = bench.model(workloads.embedded, 400)
    for job, label in LABELS.items():
        costs = bench.measure({"onnxrw": bench.ours(job, model, bench.elsewhere), "cp": ["cp", model, bench.elsewhere]})
        ours = costs.pop("onnxrw")
        verdicts = at_most(ours.seconds / costs["cp"].seconds, 1.3, "of cp's time"), at_most(ours.megabytes, 16, "MB")
        yield comparison(f"{label}, 400 MB inline", ours, costs | bench.measure(bench.peers(job, model)), *verdicts)


def external_weights(bench: Bench) -> Iterator[Row]:
    """The peers sit this out: onnx alone would need over 8 GB of memory."""
    model = bench.model(workloads.external, 4000)
    copy: Command = ["cp", model, workloads.side_file(model), bench.elsewhere.parent]
    costs = bench.measure({job: bench.ours(job, model, bench.elsewhere) for job in LABELS} | {"cp": copy}, least_runs=7)
    cp = {"cp": costs["cp"]}
    for job, label in LABELS.items():
        ours = costs[job]
        verdicts = at_most(ours.seconds / costs["cp"].seconds, 1.3, "of cp's time"), at_most(ours.megabytes, 32, "MB")
        yield comparison(f"{label}, 4 GB external, to another folder", ours, cp, *verdicts)
    for job, ours in bench.measure({job: bench.ours(job, model, bench.beside) for job in LABELS}).items():
        verdicts = faster(ours, cp, ["cp"], 50), at_most(ours.megabytes, 32, "MB")
        yield comparison(f"{LABELS[job]}, 4 GB external, beside the input", ours, cp, *verdicts)
    workloads.side_file(model).unlink()


def many_nodes(bench: Bench) -> Iterator[Row]:
    for work, job, model, goal in [
        ("LeakyRelu rule, 100,000 nodes", "leaky", bench.model(workloads.chain, 100_000), 8),
        ("`inline-functions`, 10,000 calls", "inline", bench.model(workloads.calls, 10_000), 5),
    ]:
        ours, peers = bench.against_peers(job, model)
        fastest = min(peers.values(), key=lambda cost: cost.seconds)
        memory = at_most(ours.megabytes / fastest.megabytes, 0.5, "of its memory")
        yield comparison(work, ours, peers, faster(ours, peers, list(peers), goal), memory)


def simplification(bench: Bench) -> Iterator[Row]:
    ours, peers = bench.against_peers("simplify", bench.model(workloads.chain, 10_000))
    memory = at_most(ours.megabytes / peers["onnxslim"].megabytes, 0.1, "of onnxslim's memory")
    times = faster(ours, peers, ["onnxslim"], 100), faster(ours, peers, list(peers), 20)
    yield comparison("`simplify`, 10,000 nodes", ours, peers, *times, memory)


def folding(bench: Bench) -> Iterator[Row]:
    for work, generate in ("Transpose", workloads.transposed_weight), ("Cast to float16", workloads.halved_weight):
        model = bench.model(generate, 500)
        ours, peers = bench.against_peers("fold", model)
        yield comparison(f"`simplify`, a 500 MB {work}", ours, peers, faster(ours, peers, ["numpy"], 1))
        model.unlink()


def start_up(bench: Bench) -> Iterator[Row]:
    model = bench.model(workloads.chain, 10)
    for job, label in (LABELS | {"simplify": "`simplify`"}).items():
        costs = bench.measure({"onnxrw": bench.ours(job, model, bench.elsewhere), "cp": ["cp", model, bench.elsewhere]})
        ours = costs.pop("onnxrw")
        delay = at_most((ours.seconds - costs["cp"].seconds) * 1000, 5, "ms more than cp")
        yield comparison(f"start-up: {label}, 11 nodes", ours, costs, delay)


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
        time = at_most(large.seconds / small.seconds, 13, "times the time")
        memory = at_most(large.megabytes / small.megabytes, 11, "times the memory")
        yield Row([f"`{text.split()[0]}`", small, large], [time, memory])


TABLES: dict[tuple[str, ...], list[Callable[[Bench], Iterator[Row]]]] = {
    ("work", "onnxrw", "others"): [
        small_model,
        embedded_weights,
        external_weights,
        many_nodes,
        simplification,
        folding,
        start_up,
    ],
    ("command", "10,000 nodes", "100,000 nodes"): [scaling],
}


def print_table(bench: Bench, heads: Sequence[str], parts: Sequence[Callable[[Bench], Iterator[Row]]]) -> bool:
    """Returns whether every goal is met."""
    print("\n|", " | ".join(heads), "| result |\n" + "|---" * (len(heads) + 1) + "|")
    is_met = True
    for part in parts:
        for row in part(bench):
            print("|", " | ".join(map(str, row.cells)), "|", "<br>".join(map(str, row.verdicts)), "|", flush=True)
            is_met &= all(verdict.is_met for verdict in row.verdicts)
    return is_met


def main() -> int:
    names = [part.__name__ for parts in TABLES.values() for part in parts]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("meter", type=Path, help="the program built from measure.c")
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="the parts to run")
    parser.add_argument("--limit", type=int, default=30, metavar="SECONDS", help="for each process")
    parser.add_argument("--folder", type=Path, help="where to put the 9 GB of temporary files")
    arguments = parser.parse_args()
    is_met = True
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        bench = Bench(arguments.program.resolve(), arguments.meter.resolve(), Path(folder), arguments.limit)
        for heads, parts in TABLES.items():
            if chosen := [part for part in parts if part.__name__ in arguments.only]:
                is_met &= print_table(bench, heads, chosen)
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())

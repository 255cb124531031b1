"""Every built-in rule that replaces nodes, on empty, size-1, infinite and NaN inputs.

A rule's own examples are the models, as written, and the first also with its sizes opened. The judge is ONNX Runtime,
on the original or its `same_as`. An input that this cannot take, or on which onnx's reference evaluator disputes its
answer, proves nothing and is passed over.
"""

import contextlib
import faulthandler
import multiprocessing
import os
import re
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import yaml
from harness import ROOT, cli, write
from onnx.reference import ReferenceEvaluator
from test_convert import NEWEST_RUNNABLE

pytestmark = pytest.mark.filterwarnings("ignore")

FILES = {path.stem: yaml.load(path.read_text(), yaml.CSafeLoader) for path in sorted(ROOT.glob("rules/**/*.yaml"))}
PACKS = {stem: [rule for rule in file.get("rules", []) if "replace" in rule] for stem, file in FILES.items()}
OPSETS = [NEWEST_RUNNABLE, 24, 18, 11, onnx.defs.onnx_opset_version()]
ODD_NUMBERS = {"inf": np.inf, "-inf": -np.inf, "nan": np.nan}

# The words by which `assumes` excuses a kind of input. No other kind is excused.
EXCUSES = {
    "empty": r"\bempty\b",
    "inf": r"finite\b",
    "-inf": r"finite\b|minus infinity",
    "nan": r"(is|are) finite\b|\bis NaN\b",
}

# Where ONNX Runtime itself is at fault, and so is no judge.
NO_SUMMANDS = "a quantised product over an empty axis gives whatever was in memory"
FLOAT_LIMITS = "a Clip of float16 at opset 11 is run in float, with the limits of float"
NO_JUDGE = {
    ("dequantize-gemm", "empty"): NO_SUMMANDS,
    ("open-dynamic-quantize-matmul", "empty"): NO_SUMMANDS,
    ("open-matmul-integer-to-float", "empty"): NO_SUMMANDS,
    ("open-microsoft-qlinear-conv", "empty"): NO_SUMMANDS,
    ("open-qattention", "empty"): NO_SUMMANDS,
    ("open-qgemm", "empty"): NO_SUMMANDS,
    ("clip-11-down", "inf"): FLOAT_LIMITS,
    ("clip-11-down", "-inf"): FLOAT_LIMITS,
    (
        "max-pool-ceil-to-pads",
        "one",
    ): "the size of a pool whose window is larger than its input is rounded towards zero",
    ("open-dequantize-linear", "empty"): "too few scales for the blocks are read past their end",
    ("open-dequantize-linear", "one"): "too few scales for the blocks are read past their end",
}
# `convert` always finds a cheaper rule, so only `rules test` can run it.
OUTBID = {"dropout-10-up"}


def source_text(text, opset):
    if text.lstrip().startswith("<"):
        return text
    domains = set(re.findall(r"= ([\w.]+)\.[A-Z]\w*[<(]", text)) - {"ai.onnx"}
    imports = "".join(f', "{domain}": 1' for domain in sorted(domains))
    ir_version = max(8, onnx.helper.find_min_ir_version_for([onnx.helper.make_opsetid("", opset)]))
    name = "main" if text.lstrip().startswith("(") else ""
    return f'<ir_version: {ir_version}, opset_import: ["": {opset}{imports}]> {name} {text}'


def parsed(text, opset):
    """None if the example is no valid model at this opset. Only onnxrw reads all of its own syntax."""
    with contextlib.suppress(onnx.parser.ParseError):
        return onnx.parser.parse_model(source_text(text, opset))
    Path("example.onnxtxt").write_text(source_text(text, opset))
    outcome = cli("edit", "--strip", "example.onnxtxt", "-o", "-", code=(0, 1))
    return None if outcome.code else onnx.load_from_string(outcome.data)


def with_open_sizes(model):
    """A copy in which equal sizes above 1 are one symbol, so that it can be fed other ones."""
    copy = onnx.ModelProto.FromString(model.SerializeToString())
    for dim in (dim for info in copy.graph.input for dim in info.type.tensor_type.shape.dim):
        if dim.dim_value > 1:
            dim.dim_param = f"size{dim.dim_value}"
    for dim in (dim for info in copy.graph.output for dim in info.type.tensor_type.shape.dim):
        dim.Clear()
    del copy.graph.value_info[:]
    return copy


def runner_of(model):
    """A function from inputs to outputs, or None."""
    settings = onnxruntime.SessionOptions()
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    settings.intra_op_num_threads = 1
    try:
        session = onnxruntime.InferenceSession(model.SerializeToString(), settings)
    except Exception:
        return None
    return lambda inputs: session.run(None, inputs)


def reference_of(model):
    try:
        evaluator = ReferenceEvaluator(model)
    except Exception:
        return None
    return lambda inputs: evaluator.run(None, inputs)


def rewritten(rule, example, model):
    """None if the rule leaves the model alone."""
    if "step" in rule:
        Path("target.yaml").write_text(f"{{include: [{rule['name']}], require: {{}}}}")  # a target's rules win a tie
        command = ["convert", "--opset", rule["step"]["to"], "--target", "target.yaml", "--allow-approximate"]
    else:
        command = [
            "apply",
            "-r",
            rule["name"],
            *(f"--set={key}={value}" for key, value in example.get("with", {}).items()),
        ]
    outcome = cli(*command, write(model), "-o", "-", code=(0, 1))
    if outcome.code or not re.search(rf"(?m)^{rule['name']}  (converted|replaced) [1-9]", outcome.err):
        return None
    return onnx.load_from_string(outcome.data)


def runnable(model):
    """What is too new for ONNX Runtime is converted down. Some of its kernels are missing from its newest opset."""
    if all(entry.domain != "" or entry.version <= NEWEST_RUNNABLE for entry in model.opset_import):
        return runner_of(model)
    for opset in OPSETS[:2]:
        outcome = cli("convert", "--opset", opset, write(model), "-o", "-", code=(0, 1))
        runner = None if outcome.code else runner_of(onnx.load_from_string(outcome.data))
        if runner:
            return runner
    return None


def plain_inputs(model, sizes):
    random = np.random.default_rng(0)
    defaults = {tensor.name for tensor in model.graph.initializer}

    def size_of(dim):
        usual = int(dim.dim_param[4:]) if re.fullmatch(r"size\d+", dim.dim_param) else 3
        return dim.dim_value if dim.HasField("dim_value") else sizes.get(dim.dim_param, usual)

    def sample(tensor):
        shape, dtype = list(map(size_of, tensor.shape.dim)), onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        return np.array(random.normal(0, 1.5, shape) if dtype.kind == "f" else random.integers(0, 3, shape)).astype(
            dtype
        )

    return {info.name: sample(info.type.tensor_type) for info in model.graph.input if info.name not in defaults}


def odd_sizes(model):
    symbols = {dim.dim_param for info in model.graph.input for dim in info.type.tensor_type.shape.dim} - {""}
    for symbol in sorted(symbols):
        yield "empty", symbol, plain_inputs(model, {symbol: 0})
        yield "one", symbol, plain_inputs(model, {symbol: 1})


def odd_numbers(model):
    plain = plain_inputs(model, {})
    yield "plain", "inputs", plain
    for name, array in plain.items():
        for kind, number in ODD_NUMBERS.items() if array.dtype.kind == "f" and array.size else ():
            spoilt = array.copy()
            spoilt.flat[np.random.default_rng(1).integers(array.size, size=2)] = number
            yield kind, name, plain | {name: spoilt}


def agree(actual, expected, tolerance):
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(
            agree(*pair, tolerance) for pair in zip(actual, expected, strict=True)
        )
    actual, expected = np.asarray(actual), np.asarray(expected)
    if actual.shape != expected.shape or expected.dtype.kind != "f":
        return np.array_equal(actual, expected)
    slack = max(tolerance, 8 * float(np.finfo(expected.dtype).eps))
    return np.allclose(actual, expected, rtol=slack, atol=slack, equal_nan=True)


def attempt(runner, inputs):
    try:
        return runner(inputs)
    except Exception:
        return None


def attempt_apart(runner, feeds):
    """The results in order. They come from a child process, since ONNX Runtime crashes on some empty tensors."""
    if not feeds:
        return []
    ours, theirs = multiprocessing.Pipe(duplex=False)
    child = os.fork()
    if child == 0:
        faulthandler.disable()
        try:
            for inputs in feeds:
                theirs.send(attempt(runner, inputs))
        finally:
            os._exit(0)
    theirs.close()
    results = []
    with ours, contextlib.suppress(EOFError):
        while True:
            results.append(ours.recv())
    os.waitpid(child, 0)
    return (
        results if len(results) == len(feeds) else [*results, None, *attempt_apart(runner, feeds[len(results) + 1 :])]
    )


def results_of(runner, trials):
    empty = iter(attempt_apart(runner, [inputs for kind, _, inputs in trials if kind == "empty"]))
    return [next(empty) if kind == "empty" else attempt(runner, inputs) for kind, _, inputs in trials]


def is_excused(rule, kind):
    return (rule["name"], kind) in NO_JUDGE or (kind in EXCUSES and re.search(EXCUSES[kind], rule.get("assumes", "")))


def is_disputed(model, inputs, expected):
    """Whether the reference evaluator, which runs the original otherwise, refuses this input or disagrees on it."""
    reference = reference_of(model)
    if not reference or attempt(reference, plain_inputs(model, {})) is None:
        return False
    second = attempt(reference, inputs)
    return second is None or not agree(second, expected, 1e-3)


def differences(rule, model, before, after, trials):
    """Yields, for each trial that the original can take, how the rewritten model fails it, or None."""
    trials = [trial for trial in trials if not is_excused(rule, trial[0])]
    taken = [pair for pair in zip(trials, results_of(before, trials), strict=True) if pair[1] is not None]
    results = results_of(after, [trial for trial, _ in taken])
    for ((kind, where, inputs), expected), actual in zip(taken, results, strict=True):
        if actual is not None and agree(actual, expected, 3e-2 if rule.get("approximate") else 2e-4):
            yield None
        elif not is_disputed(model, inputs, expected):
            yield f"{kind} {where}: " + ("it cannot be run" if actual is None else "other results")


def opsets_of(rule, example):
    fixed = example.get("opset") or rule.get("step", {}).get("from") or rule.get("opset", [None, None])[1]
    return [fixed] if fixed else OPSETS


def try_model(rule, example, model, before, trials):
    result = before and rewritten(rule, example, model)
    after = result and runnable(result)
    return list(differences(rule, model, before, after, trials)) if after else []


def try_example(rule, example, opens_sizes):
    for opset in opsets_of(rule, example):
        model = parsed(example["model"], opset)
        meant = model and (parsed(example["same_as"], opset) if "same_as" in example else model)
        before = meant and runnable(meant)
        outcomes = before and try_model(rule, example, model, before, [*odd_numbers(model), *odd_sizes(model)])
        if outcomes and opens_sizes and meant is model:
            opened = with_open_sizes(model)
            outcomes += try_model(rule, example, opened, runner_of(opened), list(odd_sizes(opened)))
        if outcomes:
            return outcomes
    return []


def firing_examples(rule):
    """Those that have inputs. The others hold nothing that could be varied."""
    examples = [example if isinstance(example, dict) else {"model": example} for example in rule["examples"]]
    return [each for each in examples if each.get("fires", True) and not each["model"].lstrip().startswith("()")]


def try_rule(rule):
    return [found for i, example in enumerate(firing_examples(rule)) for found in try_example(rule, example, i == 0)]


@pytest.mark.parametrize("pack", [stem for stem, rules in PACKS.items() if rules])
def test_rules_keep_the_results_at_the_edges(pack):
    outcomes = {rule["name"]: try_rule(rule) for rule in PACKS[pack] if firing_examples(rule)}
    faults = sorted({f"{name}, {fault}" for name, found in outcomes.items() for fault in found if fault})
    assert not faults, "\n".join(faults)
    assert [name for name, found in outcomes.items() if not found and name not in OUTBID] == []

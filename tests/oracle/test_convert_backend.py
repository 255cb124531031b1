"""ONNX's node tests, taken down to older opsets. As a script, prints the tables of docs/convert.md."""

import collections
import fnmatch
import functools
import warnings

import numpy as np
import onnx
import onnx.version_converter
import pytest
from harness import backend_cases, cli, run
from onnx.reference import ReferenceEvaluator
from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as NoKernel
from test_convert import NEWEST_RUNNABLE

# The cases that are first refused on the way down to each opset, as globs. They stay refused below it.
REFUSED = {
    17: "averagepool_1d_dilations_same_* resize_downsample_sizes_nearest_not_smaller",
    13: "melweightmatrix roialign_aligned_true stft*",
    11: "",
}
DRAWING = {"Bernoulli", "Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"}
# Exporters write these inputs as constants, where the tests feed them.
SETTINGS = {"axes", "axis", "block_shape", "dft_length", "ends", "frame_length", "frame_step", "image_shape", "K", "k"}
SETTINGS |= {"pads", "roi", "scales", "shape", "size", "sizes", "split", "starts", "steps"}

Case = collections.namedtuple("Case", "name model inputs outputs")


def is_in_scope(test):
    """One standard operator, with results that chance does not decide, on tensors of the types that opset 11 has."""
    graph = test.model.graph
    dtypes = {info.type.tensor_type.elem_type for info in (*graph.input, *graph.output)}
    return (
        [entry.domain for entry in test.model.opset_import] == [""]
        and all(0 < dtype <= onnx.TensorProto.UINT64 and dtype != onnx.TensorProto.STRING for dtype in dtypes)
        and graph.node[0].op_type not in DRAWING | {"ImageDecoder"}
        and not any(word in test.name for word in ("_expanded", "training_dropout"))
    )


def as_case(test):
    model = onnx.ModelProto.FromString(test.model.SerializeToString())
    given, outputs = (
        [onnx.numpy_helper.to_array(item) if isinstance(item, onnx.TensorProto) else np.asarray(item) for item in part]
        for part in test.data_sets[0]
    )
    settings = set()
    for node in model.graph.node:
        formals = onnx.defs.get_schema(node.op_type, model.opset_import[0].version).inputs
        settings |= {name for name, formal in zip(node.input[1:], formals[1:], strict=False) if formal.name in SETTINGS}
    inputs = {}
    for info, array in zip(list(model.graph.input), given, strict=True):
        if info.name in settings:
            model.graph.initializer.append(onnx.numpy_helper.from_array(array, info.name))
            model.graph.input.remove(info)
        else:
            inputs[info.name] = array
    return Case(test.name, model, inputs, outputs)


@functools.cache
def cases():
    return [as_case(test) for test in backend_cases() if is_in_scope(test)]


def by_onnxrw(model, opset):
    outcome = cli("convert", "--opset", opset, feed=model.SerializeToString(), code=(0, 1))
    return None if outcome.code else onnx.load_from_string(outcome.data)


def by_onnx(model, opset):
    try:
        result = onnx.version_converter.convert_version(model, opset)
    except (RuntimeError, onnx.version_converter.ConvertError):
        return None
    result.ir_version = 8
    return result


def is_close(actual, expected):
    if actual.dtype != expected.dtype or actual.shape != expected.shape:
        return False
    if expected.dtype.kind != "f":
        return (actual == expected).all()
    slack = 1e-2 if expected.dtype == np.float16 else 1e-4
    return np.isclose(actual, expected, rtol=max(slack, 1e-3), atol=slack, equal_nan=True).all()


def gives_the_answer(model, case):
    try:
        try:
            results = run(model, case.inputs)
        except NoKernel:
            results = ReferenceEvaluator(model).run(None, case.inputs)
    except Exception:
        return False
    return all(is_close(np.asarray(result), answer) for result, answer in zip(results, case.outputs, strict=True))


def judge(converter, case, opset):
    result = converter(case.model, opset)
    if result is None:
        return "refused"
    try:
        onnx.checker.check_model(result, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return "wrong"
    if result.opset_import[0].version == opset and gives_the_answer(result, case):
        return "right"
    # A runtime that knows the original's opset, and misses its answer too, is no judge.
    is_known = case.model.opset_import[0].version <= NEWEST_RUNNABLE
    return "unjudged" if is_known and not gives_the_answer(case.model, case) else "wrong"


def score(converter, opset):
    verdicts = collections.defaultdict(list)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for case in cases():
            if case.model.opset_import[0].version > opset:
                verdicts[judge(converter, case, opset)].append(case)
    return verdicts


def share_right(verdicts):
    return len(verdicts["right"]) / sum(map(len, verdicts.values()))


def pinned_refusals(opset):
    names = [case.name for case in cases() if case.model.opset_import[0].version > opset]
    globs = [glob for first, text in REFUSED.items() if first >= opset for glob in text.split()]
    matches = {glob: fnmatch.filter(names, f"test_{glob}") for glob in globs}
    assert [glob for glob in globs if not matches[glob]] == []
    return {name for names in matches.values() for name in names}


@pytest.mark.parametrize("opset", REFUSED)
def test_none_is_wrong_and_only_the_pinned_are_refused(opset):
    verdicts = score(by_onnxrw, opset)
    assert [case.name for case in verdicts["wrong"]] == []
    assert len(verdicts["unjudged"]) <= 15
    assert {case.name for case in verdicts["refused"]} == pinned_refusals(opset)


def print_tables():
    print("| to opset | converter | right | refused | wrong | unjudged | share right |\n" + "|---" * 7 + "|")
    refused = {}
    for opset in REFUSED:
        ours = score(by_onnxrw, opset)
        refused[opset] = {case.name: case.model.graph.node[0].op_type for case in ours["refused"]}
        for name, verdicts in (("onnxrw", ours), ("onnx.version_converter", score(by_onnx, opset))):
            counts = " | ".join(str(len(verdicts[key])) for key in ("right", "refused", "wrong", "unjudged"))
            print(f"| {opset} | {name} | {counts} | {share_right(verdicts):.1%} |")
    print("\n| to opset | operators with cases that are first refused there |\n|---|---|")
    earlier = set()
    for opset, operators in refused.items():
        counts = collections.Counter(operator for name, operator in operators.items() if name not in earlier)
        listed = ", ".join(f"{operator} ({count})" for operator, count in sorted(counts.items()))
        print(f"| {opset} | {listed or 'none'} |")
        earlier |= set(operators)


if __name__ == "__main__":
    print_tables()

"""The constant evaluator, reached through `simplify`, against ONNX's node tests and ONNX Runtime."""

import re

import numpy as np
import onnx
import pytest
from harness import ROOT, assert_arrays_match, backend_cases, census, cli, model_of, rewrite, run, write
from onnx import numpy_helper

KERNELS = "".join(path.read_text() for path in (ROOT / "src/op").glob("*.c"))
CLAIMED = sorted(set(re.findall(r'\{"([A-Z]\w+)",[^{}]*\{(?:compute_|orw_resample)', KERNELS)))
# Forms of Resize that runtimes compute differently, or that the kernel leaves alone.
DISPUTED = re.compile(r"resize.*(crop|not_larger|not_smaller|tf_half|downsample_scales_.*align_corners)")
ORDINARY = {1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13, 16}


def as_tensor(value, name):
    tensor = onnx.TensorProto()
    tensor.CopyFrom(value if isinstance(value, onnx.TensorProto) else numpy_helper.from_array(np.asarray(value)))
    tensor.name = name
    return tensor


def is_computable(case):
    """Whether it has only tensors of ordinary types, or strings that are not cast."""
    graph = case.model.graph
    allowed = ORDINARY if graph.node[0].op_type.startswith("Cast") else ORDINARY | {onnx.TensorProto.STRING}
    return all(info.type.tensor_type.elem_type in allowed for info in (*graph.input, *graph.output))


def frozen(case):
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    model.ir_version = max(model.ir_version, 4)
    model.opset_import[0].version = max(model.opset_import[0].version, 9)  # earlier, a Constant holds only floats
    inputs = zip(case.data_sets[0][0], model.graph.input, strict=True)
    model.graph.initializer.extend(as_tensor(value, info.name) for value, info in inputs)
    del model.graph.input[:]
    return model


def folded_outputs(model):
    cli("simplify", write(model), "-o", "result.onnx")
    graph = onnx.load("result.onnx").graph
    assert {node.op_type for node in graph.node} == {"Constant"}, model.graph.name
    values = {node.output[0]: numpy_helper.to_array(node.attribute[0].t) for node in graph.node}
    return [values[info.name] for info in graph.output]


def test_the_list_of_operators_was_found():
    assert len(CLAIMED) > 100


@pytest.mark.parametrize("op_type", CLAIMED)
def test_node_tests_fold_to_their_expected_outputs(op_type):
    cases = [case for case in backend_cases() if [node.op_type for node in case.model.graph.node] == [op_type]]
    cases = [case for case in cases if is_computable(case) and not DISPUTED.search(case.name)]
    assert cases
    for case in cases:
        for actual, value in zip(folded_outputs(frozen(case)), case.data_sets[0][1], strict=True):
            expected = numpy_helper.to_array(as_tensor(value, ""))
            assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), case.name
            if expected.dtype.kind in "fV":
                tolerance = 2**-6 if expected.dtype.itemsize == 2 else 1e-4
                np.testing.assert_allclose(
                    actual.astype(float), expected.astype(float), rtol=tolerance, atol=1e-5, err_msg=case.name
                )
            else:
                np.testing.assert_array_equal(actual, expected, err_msg=case.name)


GRID = "float[2,3] a = {1, -2, 3, 4, 5, -6}"


@pytest.mark.parametrize(
    ("opset", "result", "constants", "call"),
    [
        (9, "float[1,2]", GRID, "Slice <starts = [1, -2], ends = [9, 3]> (a)"),
        (9, "float[3,4]", GRID, "Pad <pads = [1, 0, 0, 1], value = 7.0> (a)"),
        (9, "float[2,3]", GRID, "Clip <min = -1.0> (a)"),
        (11, "float[1,2,3,1]", GRID, "Unsqueeze <axes = [-1, 0]> (a)"),
        (11, "float[2]", GRID, "ReduceSum <axes = [1], keepdims = 0> (a)"),
        (13, "float[1,3]", GRID, "ReduceMean <axes = [0]> (a)"),
        (13, "float[2,2]", GRID + ", int64[4] p = {0, -2, 0, 1}", "Pad (a, p)"),
        (18, "int64[2]", "int64[2] a = {9007199254740993, -7}, int64[2] b = {1, 2}", "Div (a, b)"),
        (18, "int64", "int64[2] a = {9007199254740992, 9007199254740993}", "ArgMax <keepdims = 0> (a)"),
        (18, "bool[1]", "uint64[1] a = {18446744073709551615}, uint64[1] b = {1}", "Greater (a, b)"),
        (18, "uint64[1]", "uint64[1] a = {18446744073709551615}, uint64[1] b = {2}", "Div (a, b)"),
        (18, "uint8[2]", "uint8[2] a = {200, 3}", "Mul (a, a)"),
        (18, "int8[2]", "int64[2] a = {200, -129}", "Cast <to = 3> (a)"),
        (18, "int32[3]", "float[3] a = {-1.9, 0.5, 2.9}", "Cast <to = 6> (a)"),
        (18, "int32[1]", "int32[2] a = {-3, -4}", "ReduceMean (a)"),
        (18, "int64[2]", "int64[2] a = {-3, 0}, int64[2] b = {5, 0}", "Pow (a, b)"),
    ],
)
def test_old_opsets_and_integers_agree_with_the_runtime(opset, result, constants, call):
    model = model_of(f"() => ({result} y) <{constants}> {{ y = {call} }}", opset)
    assert_arrays_match(folded_outputs(model), run(model, {}))


@pytest.mark.parametrize(
    ("result", "constants", "call"),
    [
        ("int64", "int64 a = {1}, int64 b = {0}", "Div (a, b)"),
        ("int64", "int64 a = {1}, int64 b = {0}", "Mod (a, b)"),
        ("int32", "int32 a = {-2147483648}, int32 b = {-1}", "Div (a, b)"),
        ("int64", "int64 a = {3}, int64 b = {39}", "Pow (a, b)"),
        ("int32", "float a = {3e9}", "Cast <to = 6> (a)"),
        ("uint8", "float a = {-1}", "Cast <to = 2> (a)"),
        ("string", "float a = {1}", "Cast <to = 8> (a)"),
        ("int32[1]", "int32[2] a = {2147483647, 1}", "ReduceSum (a)"),
        ("float[1]", "float[2] a = {nan, 1}", "ReduceMax (a)"),
        ("float[2]", "float[2] a = {1, 2}, int64[2] i = {0, 0}", "ScatterElements (a, i, a)"),
    ],
)
def test_a_result_that_is_not_defined_is_left_to_the_runtime(result, constants, call):
    model = model_of(f"() => ({result} y) <{constants}> {{ y = {call} }}")
    assert census(rewrite(model, "simplify")) == {call.split()[0]: 1}


def test_an_index_out_of_range_is_reported_and_never_folded():
    path = write(model_of(f"() => (float[3] y) <{GRID}, int64 i = {{2}}> {{ y = Gather (a, i) }}"))
    assert "from -2 to 1, not 2" in cli("simplify", path, code=1).err
    cli("simplify", path, "--force", "-o", "forced.onnx")
    assert census(onnx.load("forced.onnx")) == {"Gather": 1}


@pytest.mark.parametrize("order", [(2, 1, 0), (0, 2, 1), (1, 0, 2)])
@pytest.mark.parametrize("dtype", ["float", "double"])
def test_a_large_transpose(order, dtype):
    weights = np.random.default_rng(0).normal(size=(67, 45, 130)).astype({"float": "f4", "double": "f8"}[dtype])
    model = model_of(f"() => ({dtype}[a,b,c] y) {{ y = Transpose <perm = {list(order)}> (w) }}")
    model.graph.initializer.append(as_tensor(weights, "w"))
    np.testing.assert_array_equal(folded_outputs(model)[0], weights.transpose(order), strict=True)


def test_every_float16_and_every_tie_between_two():
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16)
    exact = halves.astype(np.float64)
    ties = (exact + np.append(exact[1:], 65536)) / 2
    doubles = np.concatenate([exact, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), [5e-324, 1.7e308]])
    for source, name in ((halves, "double"), (doubles, "float16")):
        source = np.concatenate([source, -source])
        to = getattr(onnx.TensorProto, name.upper())
        model = model_of(f"() => ({name}[n] y) {{ y = Cast <to = {to}> (w) }}")
        model.graph.initializer.append(as_tensor(source, "w"))
        with np.errstate(over="ignore"):
            assert folded_outputs(model)[0].tobytes() == source.astype(name).tobytes()
